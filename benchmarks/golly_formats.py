"""The other formats that Golly reads, measured against bgolly and against lifecodec's RLE."""

import gzip
import re
from operator import sub

import lifecodec
from benchmarks.harness import (
    BGOLLY_COMMAND,
    CORPUS_DIRECTORY,
    GOLLY_PATTERN_DIRECTORY,
    LIFECODEC_COMMAND,
    PROJECT_ROOT,
    WORK_DIRECTORY,
    get_large_pattern_path,
    measure_seconds,
    report_target,
    run_command,
    verify_result,
)
from lifecodec.formats.registry import WRITABLE_FORMATS, get_format

HASHLIFE_OPTIONS = ["-a", "HashLife"]
# Xlife is omitted: both programs read it with their Life 1.05 parser.
FORMATS = ("cells", "life105", "life106", "mc", "mcl", "dblife")


def main():
    benchmark_conversion_to_rle()
    benchmark_conversion_to_macrocell()
    benchmark_time_per_byte()
    benchmark_macrocell_loading()


def get_sample_path(name, format):
    """Return the path of a large pattern in `format`, creating the file on first use."""
    if format == "mc" and name != "soup":
        return get_large_pattern_path(name, ".mc")
    path = WORK_DIRECTORY / f"{name}-{format}{get_format(format).extensions[0]}"
    if path.exists():
        return path
    rle_path = get_large_pattern_path(name)
    body = rle_path.read_bytes().partition(b"\n")[2].rstrip(b"!\n")
    if format == "mc":
        run_command([*BGOLLY_COMMAND, *HASHLIFE_OPTIONS, "-o", path, rle_path])
    elif format == "mcl":
        lines = body.translate(bytes.maketrans(b"bo", b".A")).replace(b"\n", b"\n#L ")
        path.write_bytes(b"#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L " + lines + b"\n")
    elif format == "dblife":
        rows = body.replace(b"\n", b"").translate(bytes.maketrans(b"bo", b".O"))
        rows = re.sub(rb"(\d+)\$", lambda match: b"$" * int(match[1]), rows)
        path.write_bytes(b"! " + name.encode() + b"\n" + rows.replace(b"$", b"\n") + b"\n")
    else:
        lifecodec.write(path, lifecodec.read(rle_path), format)
    return path


def measure_conversion(input_path, extension, options):
    """Return lifecodec's and bgolly's times, after verifying that they write the same cells."""
    path, bgolly_path = (WORK_DIRECTORY / (stem + extension) for stem in ("lifecodec", "bgolly"))
    command = [*LIFECODEC_COMMAND, "convert", input_path, "-o", path, "--force"]
    bgolly_command = [*BGOLLY_COMMAND, *options, "-o", bgolly_path, input_path]
    run_command(command)
    run_command(bgolly_command)
    verify_result(lifecodec.read(path).bare() == lifecodec.read(bgolly_path).bare(), input_path)
    lifecodec_time = measure_seconds(run_command, command)
    return lifecodec_time, measure_seconds(run_command, bgolly_command, repeat=2)


def report_conversion(title, input_path, extension, options, startup_times=(0, 0)):
    times = measure_conversion(input_path, extension, options)
    lifecodec_time, bgolly_time = map(sub, times, startup_times, strict=True)
    detail = f"{lifecodec_time * 1000:.0f} ms against {bgolly_time * 1000:.0f} ms"
    report_target(f"{title}, times bgolly", bgolly_time / lifecodec_time, minimum=4, detail=detail)


def benchmark_conversion_to_rle():
    cases = [("soup", format) for format in FORMATS]
    cases += [("caterpillar", format) for format in ("life105", "life106", "mc")]
    for name, format in [*cases, ("gemini", "mc")]:
        path, options = get_sample_path(name, format), HASHLIFE_OPTIONS if format == "mc" else []
        report_conversion(f"{name}, {format} to RLE", path, ".rle", options)


def benchmark_conversion_to_macrocell():
    for name in ("soup", "caterpillar"):
        path = get_large_pattern_path(name)
        report_conversion(f"{name}, RLE to mc", path, ".mc", HASHLIFE_OPTIONS)
    startup_times = measure_conversion(
        PROJECT_ROOT / "examples/glider.rle", ".mc", HASHLIFE_OPTIONS
    )
    title, path = "gemini, RLE to mc, excluding start-up", get_large_pattern_path("gemini")
    report_conversion(title, path, ".mc", HASHLIFE_OPTIONS, startup_times)


def benchmark_time_per_byte():
    def measure_format(format):
        """Return the seconds per byte to read the soup into runs, and to write it."""
        path = soup_path if format == "rle" else get_sample_path("soup", format)
        data = path.read_bytes()
        verify_result(lifecodec.loads(data).bare() == soup.bare(), f"soup as {format}")
        times = {"read": measure_seconds(lambda: lifecodec.loads(data)._runs) / len(data)}
        if format in WRITABLE_FORMATS:
            size = len(lifecodec.dumps(soup, format))
            times["write"] = measure_seconds(lifecodec.dumps, soup, format) / size
        return times

    soup = lifecodec.read(soup_path := get_large_pattern_path("soup"))
    rle_times = measure_format("rle")
    for format in FORMATS:
        ratios = {name: time / rle_times[name] for name, time in measure_format(format).items()}
        detail = ", ".join(f"{name} {ratio:.2g}" for name, ratio in ratios.items())
        title = f"{format}, time for each byte over RLE's, at worst"
        report_target(title, max(ratios.values()), maximum=5, detail=detail)


def benchmark_macrocell_loading():
    """Exclude start-up: time lifecodec in process, and subtract bgolly's time on an empty file."""
    path, speedups = WORK_DIRECTORY / "info.mc", {}
    corpus_paths = (CORPUS_DIRECTORY / "large").glob("*.mc.gz")
    for source in sorted([*corpus_paths, *GOLLY_PATTERN_DIRECTORY.rglob("*.mc*")]):
        if not source.name.endswith((".mc", ".mc.gz")):
            continue
        data = source.read_bytes()
        data = gzip.decompress(data) if source.suffix == ".gz" else data
        # Below this size, the load time is less than the jitter of process start-up.
        if len(data) < 200_000:
            continue
        path.write_bytes(data)
        pattern, options = lifecodec.read(path), HASHLIFE_OPTIONS
        if pattern.max_state > 1:
            algorithm = "JvN" if pattern.rule.startswith("JvN") else "RuleLoader"
            options = ["-a", algorithm, "-s", f"{GOLLY_PATTERN_DIRECTORY.parent}/Rules/"]
        output = run_command(["bgolly", "-m", "0", *options, path])
        expected_population = int(output.split()[-1].replace(b",", b""))
        verify_result(pattern.population == expected_population, f"population of {source.name}")
        lifecodec_time = measure_seconds(lifecodec.read, path)
        bgolly_time = measure_seconds(run_command, [*BGOLLY_COMMAND, *options, path])
        path.write_text(f"[M2]\n#R {pattern.rule}\n")
        startup_time = measure_seconds(run_command, [*BGOLLY_COMMAND, *options, path])
        speedups[source.name] = (bgolly_time - startup_time) / lifecodec_time
    worst_file, max_speedup = min(speedups, key=speedups.get), max(speedups.values())
    title = "`info` on mc, times bgolly's loading, at worst"
    detail = f"{len(speedups)} files; the worst is {worst_file}, the best {max_speedup:.2g}"
    report_target(title, speedups[worst_file], minimum=1, detail=detail)
