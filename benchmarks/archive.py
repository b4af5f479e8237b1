"""Byte-exact archives against `tar.xz`. Times are those of whole processes, on all cores."""

import filecmp
import random
import shutil
import zipfile
from pathlib import Path
from statistics import median
from zlib import crc32

from benchmarks.harness import (
    CORPUS_DIRECTORY,
    LIFECODEC_COMMAND,
    WORK_DIRECTORY,
    measure_peak_megabytes,
    measure_seconds,
    report_target,
    run_command,
    verify_result,
)

DIRECTORY = WORK_DIRECTORY / "archive"
ARCHIVE_PATH, OUTPUT_DIRECTORY = DIRECTORY / "a.lpk", DIRECTORY / "output"
CONVERT_COMMAND = [*LIFECODEC_COMMAND, "convert", "--force"]
# The halves divide the files by the checksum of their stem. The text model was tuned on one.
STEM_PARITIES = {"all": (0, 1), "tuning half": (1,), "held-out half": (0,)}
MEMBER_SAMPLE_SIZE = 9


def unpack_collection(name: str, part: str) -> tuple[Path, list[str]]:
    """Return the directory, and the paths of its files."""
    shutil.rmtree(DIRECTORY, ignore_errors=True)
    with zipfile.ZipFile(CORPUS_DIRECTORY / f"{name}.zip") as archive:
        paths = [
            path
            for path in archive.namelist()
            if crc32(Path(path).stem.encode()) % 2 in STEM_PARITIES[part]
        ]
        archive.extractall(DIRECTORY / name, paths)
    return DIRECTORY / name, paths


def measure_extraction(*options: str) -> float:
    shutil.rmtree(OUTPUT_DIRECTORY, ignore_errors=True)
    command = [*CONVERT_COMMAND, ARCHIVE_PATH, "-o", f"{OUTPUT_DIRECTORY}/", *options]
    return measure_seconds(run_command, command, repeat=1)


def report_collection(name: str, part: str) -> None:
    source, paths = unpack_collection(name, part)
    tar_path, title = DIRECTORY / "a.tar.xz", f"`{name}`, {part}"
    tar_command = ["tar", "--sort=name", "-I", "xz -9", "-cf", tar_path, "-C", source, "."]
    tar_seconds = measure_seconds(run_command, tar_command, repeat=1)
    create_command = [*CONVERT_COMMAND, source, "-o", ARCHIVE_PATH]
    create_seconds = measure_seconds(run_command, create_command, repeat=1)
    extract_seconds = measure_extraction()
    verify_result(filecmp.cmpfiles(source, OUTPUT_DIRECTORY, paths, False)[0] == paths, title)
    size, tar_size = ARCHIVE_PATH.stat().st_size, tar_path.stat().st_size
    detail = f"{size:,} against {tar_size:,} bytes"
    report_target(f"{title}: times smaller than tar.xz", tar_size / size, minimum=4, detail=detail)
    if part != "all":
        return
    for action, seconds in (("creating", create_seconds), ("extracting", extract_seconds)):
        detail = f"{seconds:.1f} against {tar_seconds:.1f} s"
        label = f"{title}: {action}, time over creating tar.xz"
        report_target(label, seconds / tar_seconds, maximum=1.5, detail=detail)
    sample = random.Random(1).sample(paths, MEMBER_SAMPLE_SIZE)
    ratios = [measure_extraction("--member", path) / extract_seconds for path in sample]
    detail = f"the median of {len(sample)} random files; the maximum is {max(ratios):.2f}"
    report_target(f"{title}: one file, time over all", median(ratios), maximum=0.3, detail=detail)


def measure_memory(megabytes: int) -> tuple[float, float]:
    """Return the peak memory of creating and of extracting an archive of one large file."""
    shutil.rmtree(DIRECTORY, ignore_errors=True)
    (source := DIRECTORY / "input").mkdir(parents=True)
    with (source / "large.bin").open("wb") as file:
        file.writelines(random.Random(index).randbytes(10**4) * 100 for index in range(megabytes))
    return (
        measure_peak_megabytes([*CONVERT_COMMAND, source, "-o", ARCHIVE_PATH]),
        measure_peak_megabytes([*CONVERT_COMMAND, ARCHIVE_PATH, "-o", f"{OUTPUT_DIRECTORY}/"]),
    )


def report_memory() -> None:
    rows = zip(("creating", "extracting"), measure_memory(100), measure_memory(400), strict=True)
    for action, small, large in rows:
        title = f"Peak memory of {action} 400 MB, over that of 100 MB"
        report_target(
            title, large / small, maximum=1.2, detail=f"{large:.0f} against {small:.0f} MB"
        )


def main() -> None:
    for name in ("stamps", "lifewiki"):
        for part in STEM_PARITIES:
            report_collection(name, part)
    report_memory()
