"""Scaling of every format, function and command, on six workloads at two sizes.

A table cell gives nanoseconds per byte for the larger input. In parentheses is the ratio to the
same figure for an input a tenth of the size: about 1 means linear time.
"""

import io
import pickle
import random
from collections import deque
from functools import partial

import numpy as np

import lifecodec
from benchmarks.harness import (
    LIFECODEC_COMMAND,
    WORK_DIRECTORY,
    measure_peak_megabytes,
    measure_seconds,
    run_command,
    verify_result,
)
from lifecodec import Pattern
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS

BASE_POPULATION = 50_000
INPUT_PATH = WORK_DIRECTORY / "in.rle"
FUNCTIONS = {
    "`cells`": lambda pattern: deque(pattern.cells(), 0),
    "`cells`, `from_cells`": lambda pattern: Pattern.from_cells(pattern.cells()),
    "`to_numpy`, `from_numpy`": lambda pattern: Pattern.from_numpy(pattern.to_numpy()),
    "`flatten`": lambda pattern: pattern.replace(rule="LifeHistory").flatten(),
    "pickle, `==`, `hash`": lambda pattern: pickle.loads(pickle.dumps(pattern)) in {pattern},
    "`identify`": lifecodec.identify,
    "notebook SVG": Pattern._repr_svg_,
}
COMMANDS = {
    "`convert`": ["convert", INPUT_PATH],
    "`convert --to apgcode`": ["convert", INPUT_PATH, "--to", "apgcode"],
    "`convert --canonical`": ["convert", INPUT_PATH, "--canonical"],
    "`info`": ["info", INPUT_PATH],
    "`identify`": ["identify", INPUT_PATH],
    "`find`": ["find", "xq4_153", INPUT_PATH],
    "`dedupe`": ["dedupe", INPUT_PATH, "-o", WORK_DIRECTORY / "out.rle", "--force"],
    "`show`": ["show", INPUT_PATH],
    "`show -o x.png`": ["show", INPUT_PATH, "-o", WORK_DIRECTORY / "out.png", "--force"],
    "`show -o x.svg`": ["show", INPUT_PATH, "-o", WORK_DIRECTORY / "out.svg", "--force"],
}


def generate_workloads(population):
    """Return named lists of patterns, each with about `population` live cells in total."""
    rng, numpy_rng = random.Random(population), np.random.default_rng(population)
    size = int((3 * population) ** 0.5)
    objects = [lifecodec.loads(text) for text in ("2-2.", "011-021-3.", "3.", "012-121-012.")]
    positions = [(rng.randrange(8 * size), rng.randrange(8 * size)) for _ in range(population // 5)]
    sparse_cells = [(x + i, y + j) for x, y in positions for i, j, _ in rng.choice(objects).cells()]
    row = numpy_rng.random((1, 2 * population)) < 0.5
    states = numpy_rng.integers(0, 40, (size, size)) * (numpy_rng.random((size, size)) < 1 / 3)
    return {
        "soup": [Pattern.from_numpy(numpy_rng.random((size, size)) < 1 / 3)],
        "sparse": [Pattern.from_cells(sparse_cells).bare()],
        "row": [Pattern.from_numpy(row)],
        "column": [Pattern.from_numpy(row.T)],
        "multi-state": [Pattern.from_numpy(states, "/2/40")],
        "tiny": [
            Pattern.from_numpy(numpy_rng.random((4, 4)) < 0.6) for _ in range(population // 50)
        ],
    }


def encode_files(patterns, format):
    """Return one file for a collection format, and otherwise one file per pattern."""
    if not FORMATS[format].is_collection:
        return [lifecodec.dumps(pattern, format) for pattern in patterns]
    file = io.BytesIO()
    lifecodec.write(file, patterns, format)
    return [file.getvalue()]


def decode_files(files, format):
    if FORMATS[format].is_collection:
        return list(lifecodec.read_all(io.BytesIO(files[0]), format))
    patterns = [lifecodec.loads(data, format) for data in files]
    deque((pattern._runs for pattern in patterns), 0)
    return patterns


def write_input_file(patterns):
    """Write `patterns` to INPUT_PATH and return its size in bytes."""
    lifecodec.write(INPUT_PATH, patterns)
    return INPUT_PATH.stat().st_size


def measure_format(format, patterns):
    files = encode_files(patterns, format)
    verify_result(decode_files(files, format) == patterns, f"round trip through {format}")
    size = sum(map(len, files))
    write_time = measure_seconds(encode_files, patterns, format, repeat=2)
    return write_time / size, measure_seconds(decode_files, files, format, repeat=2) / size


def measure_function(function, patterns):
    elapsed_time = measure_seconds(lambda: [function(pattern) for pattern in patterns], repeat=2)
    return [elapsed_time / write_input_file(patterns)]


def measure_command(arguments, patterns):
    size = write_input_file(patterns)
    return [measure_seconds(run_command, [*LIFECODEC_COMMAND, *arguments], False, repeat=1) / size]


def print_table(heading, measure_times, subjects, small_workloads, large_workloads):
    """`measure_times(subject, patterns)` returns one or more times, in seconds per byte."""
    print(f"\n| {heading} | {' | '.join(small_workloads)} |")
    print("|" + "---|" * (len(small_workloads) + 1))
    for title, subject in subjects.items():
        columns, measure_subject = [], partial(measure_times, subject)
        for name, patterns in small_workloads.items():
            try:
                pairs = zip(
                    measure_subject(patterns), measure_subject(large_workloads[name]), strict=True
                )
                columns.append(" / ".join(f"{b * 1e9:.3g} ({b / a:.1f})" for a, b in pairs))
            except lifecodec.Error:
                columns.append("-")
        print(f"| {title} | {' | '.join(columns)} |", flush=True)


def main():
    workloads = generate_workloads(BASE_POPULATION), generate_workloads(10 * BASE_POPULATION)
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    formats = {f"`{name}`": name for name in WRITABLE_FORMATS if not FORMATS[name].is_periodic_only}
    print_table("Write / read, per byte of the format", measure_format, formats, *workloads)
    print_table("Function, per byte of RLE", measure_function, FUNCTIONS, *workloads)
    print_table("Whole process, per byte of RLE", measure_command, COMMANDS, *workloads)

    peaks, sof_path = [], WORK_DIRECTORY / "in.sof"
    for line_count in (100_000, 1_000_000):
        sof_path.write_text("011-021-3. (Glider)\n" * line_count)
        peaks.append(f"{measure_peak_megabytes([*LIFECODEC_COMMAND, 'convert', sof_path]):.0f} MB")
    print(f"\n`convert` peaks at {peaks[0]} on 100,000 lines, and {peaks[1]} on a million.")
