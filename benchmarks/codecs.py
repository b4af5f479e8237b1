"""Decoding and encoding speed of RLE, SOF and nybble RLE through the API."""

import json
from collections import deque
from statistics import geometric_mean

import lifelib

import lifecodec
from benchmarks.harness import (
    CORPUS_DIRECTORY,
    WORK_DIRECTORY,
    get_large_pattern_path,
    measure_seconds,
    report_target,
    verify_result,
)

PATTERN_NAMES = ("soup", "ash", "caterpillar", "gemini")
FORMATS = ("sof", "sof-short", "nyb", "nyb-hex", "nyb-bin")
LINE_COUNT = 1_000_000


def main():
    session = lifelib.load_rules("b3s23")
    read_times, write_times = {}, {}
    for name in PATTERN_NAMES:
        text = get_large_pattern_path(name).read_text()
        pattern = lifecodec.loads(text)
        verify_result(lifecodec.dumps(pattern, "rle") == text, f"{name} differs from Golly's RLE")
        # A lifetree caches its nodes, so each repetition needs a new one.
        trees = [session.lifetree(n_layers=1, memory=4000) for _ in range(2)]
        read_times["lifelib", name] = min(
            measure_seconds(tree.pattern, text, repeat=1) for tree in trees
        )
        lifelib_pattern = trees[0].pattern(text)
        verify_result(lifelib_pattern.population == pattern.population, f"population of {name}")
        write_times["lifelib", name] = measure_seconds(lifelib_pattern.rle_string, repeat=1)
        del lifelib_pattern, trees
        for format in ("rle", *FORMATS):
            if name == "gemini" and "sof" in format:
                continue
            data = lifecodec.dumps(pattern, format)
            verify_result(lifecodec.loads(data) == pattern, f"round trip of {name} as {format}")
            read_times[format, name] = measure_seconds(lifecodec.loads, data)
            write_times[format, name] = measure_seconds(lifecodec.dumps, pattern, format)

    report_ratio("`loads` of RLE, times python-lifelib", read_times, "lifelib", minimum=50)
    report_ratio("`dumps` to RLE, times python-lifelib", write_times, "lifelib", minimum=220)
    for format in FORMATS:
        maximum = 1.5 if "sof" in format else 1.2
        report_ratio(f"Decoding `{format}`, time over RLE's", read_times, format, maximum=maximum)
    for format in FORMATS:
        maximum = 1.5 if "sof" in format else 2
        report_ratio(f"Encoding `{format}`, time over RLE's", write_times, format, maximum=maximum)
    benchmark_short_lines()


def report_ratio(title, times, codec, **bounds):
    """Report the geometric mean of `codec`'s time divided by lifecodec's RLE time."""
    ratios = {
        name: times[codec, name] / times["rle", name]
        for name in PATTERN_NAMES
        if (codec, name) in times
    }
    format = "rle" if codec == "lifelib" else codec
    detail = ", ".join(
        f"{name} {ratio:.3g} ({times[format, name] * 1000:.0f} ms)"
        for name, ratio in ratios.items()
    )
    report_target(title, geometric_mean(ratios.values()), detail=detail, **bounds)


def benchmark_short_lines():
    patterns = list(lifecodec.read_all(CORPUS_DIRECTORY / "census.txt"))[:10_000]
    lines = [json.dumps({"name": f"g{i:06}", "w": 13, "h": 1234}) for i in range(LINE_COUNT)]
    verify_result({len(line) for line in lines} == {39}, "JSON lines must have 39 characters")
    (WORK_DIRECTORY / "lines.json").write_text("\n".join(lines) + "\n")

    def read_json():
        with open(WORK_DIRECTORY / "lines.json") as file:
            deque(map(json.loads, file), 0)

    json_time = measure_seconds(read_json, repeat=3)
    for format in ("sof", "nyb"):
        path = WORK_DIRECTORY / f"lines.{format}"
        expected = [pattern.replace(name=f"g{i:06}") for i, pattern in enumerate(patterns)]
        lifecodec.write(path, expected)
        verify_result(list(lifecodec.read_all(path)) == expected, f"round trip of {format} lines")
        path.write_bytes(path.read_bytes() * (LINE_COUNT // len(patterns)))
        read_time = measure_seconds(lambda path=path: deque(lifecodec.read_all(path), 0), repeat=3)
        title = f"`read_all` of a million named `{format}` lines, time over `json.loads`"
        detail = f"{read_time:.2f} s against {json_time:.2f} s"
        report_target(title, read_time / json_time, maximum=1.5, detail=detail)
