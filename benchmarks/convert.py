"""Speed and memory of the `convert` command, including process start-up."""

import sys
from statistics import geometric_mean

import lifecodec
from benchmarks.harness import (
    BGOLLY_COMMAND,
    LIFECODEC_COMMAND,
    PROJECT_ROOT,
    WORK_DIRECTORY,
    get_large_pattern_path,
    get_lifewiki_directory,
    measure_peak_megabytes,
    measure_seconds,
    report_target,
    run_command,
    verify_result,
)

OUTPUT_PATH, BGOLLY_OUTPUT_PATH = WORK_DIRECTORY / "lifecodec.rle", WORK_DIRECTORY / "bgolly.rle"


def main():
    benchmark_large_files()
    benchmark_many_files()
    command = [*LIFECODEC_COMMAND, "convert", PROJECT_ROOT / "examples/glider.rle", "--to", "sof"]
    verify_result(run_command(command).startswith(b"0111-021-3."), "SOF of the glider")
    convert_time = measure_seconds(run_command, command, repeat=30)
    import_time = measure_seconds(run_command, [sys.executable, "-c", "import click"], repeat=30)
    title = "A glider, time over `import click`"
    detail = f"{convert_time * 1000:.0f} ms against {import_time * 1000:.0f} ms"
    report_target(title, convert_time / import_time, maximum=1.5, detail=detail)


def convert_files(*input_paths):
    OUTPUT_PATH.unlink(missing_ok=True)
    return run_command([*LIFECODEC_COMMAND, "convert", *input_paths, "-o", OUTPUT_PATH])


def benchmark_large_files():
    speedups, memory_ratios, memory_details = {}, [], []
    for name in ("soup", "caterpillar", "gemini"):
        path = get_large_pattern_path(name)
        bgolly_command = [*BGOLLY_COMMAND, "-o", BGOLLY_OUTPUT_PATH, path]
        bgolly_time = measure_seconds(run_command, bgolly_command, repeat=2)
        convert_files(path)
        verify_result(OUTPUT_PATH.read_bytes() == BGOLLY_OUTPUT_PATH.read_bytes(), f"RLE of {name}")
        speedups[name] = bgolly_time / measure_seconds(convert_files, path)
        command = [*LIFECODEC_COMMAND, "convert", path, "-o", OUTPUT_PATH, "--force"]
        peak_megabytes = measure_peak_megabytes(command)
        memory_ratios.append(peak_megabytes / (50 + 6 * path.stat().st_size / 1e6))
        memory_details.append(f"{name} {peak_megabytes:.0f} MB")
    detail = ", ".join(f"{name} {speedup:.3g}" for name, speedup in speedups.items())
    mean_speedup = geometric_mean(speedups.values())
    report_target("RLE to RLE, times bgolly", mean_speedup, minimum=12, detail=detail)
    title = "RLE to RLE, peak memory over 50 MB + 6 times the input, at worst"
    report_target(title, max(memory_ratios), maximum=1, detail=", ".join(memory_details))


def benchmark_many_files():
    paths = sorted(get_lifewiki_directory().glob("*.rle"))
    convert_files(*paths)
    expected = list(map(lifecodec.read, paths))
    verify_result(list(lifecodec.read_all(OUTPUT_PATH)) == expected, "LifeWiki in one file")
    convert_time = measure_seconds(convert_files, *paths)
    script = f'for path; do {" ".join(BGOLLY_COMMAND)} -o "$0" "$path"; done'
    bgolly_command = ["bash", "-c", script, BGOLLY_OUTPUT_PATH, *paths]
    bgolly_time = measure_seconds(run_command, bgolly_command, False, repeat=1)
    title = "LifeWiki to one file, times a loop over bgolly"
    detail = f"{len(paths):,} files, {convert_time:.2f} s against {bgolly_time:.1f} s"
    report_target(title, bgolly_time / convert_time, minimum=15, detail=detail)
