"""Shared benchmark support: input data, timing, subprocesses and the result table."""

import gc
import gzip
import os
import random
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import lifecodec

type Command = Iterable[str | Path]

PROJECT_ROOT = Path(__file__).resolve().parent.parent
CORPUS_DIRECTORY = Path(os.environ.get("LIFECODEC_DATA", PROJECT_ROOT.parent / "shared")) / "corpus"
WORK_DIRECTORY = PROJECT_ROOT / "build" / "benchmark"
GOLLY_PATTERN_DIRECTORY = Path("/usr/share/golly/Patterns")
LIFECODEC_COMMAND = [sys.executable, "-m", "lifecodec"]
BGOLLY_COMMAND = ["bgolly", "-q", "-q", "-m", "0"]

missed_targets: list[str] = []
_has_table_header = False


def generate_soup_rows(side_length: int) -> list[str]:
    """Return the RLE rows of a seeded square soup at 50% density, without run counts."""
    rng, bit_to_tag = random.Random(1), str.maketrans("01", "bo")
    bit_rows = (f"{rng.getrandbits(side_length):0{side_length}b}" for _ in range(side_length))
    return [row.translate(bit_to_tag) for row in bit_rows]


def get_large_pattern_path(name: str, extension: str = ".rle") -> Path:
    """Create the file on first use. bgolly writes the RLE, so it is independent of lifecodec."""
    path = WORK_DIRECTORY / (name + extension)
    if path.exists():
        return path
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    if extension == ".mc":
        compressed_path = CORPUS_DIRECTORY / "large" / f"{name}.mc.gz"
        path.write_bytes(gzip.decompress(compressed_path.read_bytes()))
    elif name == "soup":
        input_path, body = WORK_DIRECTORY / "cells.rle", "$\n".join(generate_soup_rows(4096))
        input_path.write_text(f"x = 4096, y = 4096, rule = B3/S23\n{body}!\n")
        run_command([*BGOLLY_COMMAND, "-o", path, input_path])
    elif name == "ash":
        run_command([*BGOLLY_COMMAND[:-1], "1000", "-o", path, get_large_pattern_path("soup")])
    else:
        input_path = get_large_pattern_path(name, ".mc")
        run_command([*BGOLLY_COMMAND, "-a", "HashLife", "-o", path, input_path])
    return path


def get_lifewiki_directory() -> Path:
    """Return the directory of LifeWiki's pattern files, extracting them on first use."""
    directory = WORK_DIRECTORY / "lifewiki"
    if not directory.exists():
        with zipfile.ZipFile(CORPUS_DIRECTORY / "lifewiki.zip") as archive:
            archive.extractall(directory)
    return directory


def run_command(command: Command, check: bool = True) -> bytes:
    """Return the stdout of `command`, run against the lifecodec that this process imported."""
    environment = os.environ | {"PYTHONPATH": str(Path(lifecodec.__file__).parent.parent)}
    return subprocess.run([*command], capture_output=True, check=check, env=environment).stdout


def measure_seconds(function: Callable[..., object], *arguments: object, repeat: int = 5) -> float:
    """Return the minimum wall-clock time of `repeat` calls, excluding result deallocation."""
    min_seconds = float("inf")
    for _ in range(repeat):
        gc.collect()
        start_time = time.perf_counter()
        result = function(*arguments)
        min_seconds = min(min_seconds, time.perf_counter() - start_time)
        del result
    return min_seconds


def measure_peak_megabytes(command: Command) -> float:
    """Return the peak RSS of `command`. A new parent process excludes this process's memory."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
        "stdout=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run_command([sys.executable, "-c", script, *command])) * 1024 / 1e6


def verify_result(condition: object, description: object) -> None:
    if not condition:
        sys.exit(f"incorrect result: {description}")


def start_section(title: str) -> None:
    global _has_table_header
    _has_table_header = False
    print(f"\n### {title}", flush=True)


def report_target(
    title: str,
    value: float,
    *,
    minimum: float = float("-inf"),
    maximum: float | None = None,
    detail: str = "",
) -> None:
    """Print one row of the result table, and record `title` if `value` is out of bounds."""
    global _has_table_header
    if not _has_table_header:
        print("\n| Benchmark | Measured | Target | Detail |\n|---|---|---|---|")
        _has_table_header = True
    target = f"at least {minimum}" if maximum is None else f"at most {maximum}"
    if not (value >= minimum if maximum is None else value <= maximum):
        target += ", **missed**"
        missed_targets.append(title)
    print(f"| {title} | {value:.3g} | {target} | {detail} |", flush=True)
