"""`Pattern.advance` on random soups, measured against Golly 5 and python-lifelib.

`LIFECODEC_PEERS` names a directory with Golly 5's build in `golly/`. To run a part of the table:
`python -m benchmarks.rules life b0 --sides 512 --generations 100`.
"""

__lazy_modules__ = ["lifelib"]

import argparse
import os
import random
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import lifelib

import lifecodec
from benchmarks.harness import (
    WORK_DIRECTORY,
    generate_soup_rows,
    measure_seconds,
    report_target,
    verify_result,
)

GOLLY_DIRECTORY = Path(os.environ.get("LIFECODEC_PEERS", "peers"), "golly").absolute()
SIDE_LENGTHS, GENERATION_COUNTS = (512, 1024), (100, 1000)


class Row(NamedTuple):
    rule: str
    minimum: float
    algorithms: tuple[str, ...]
    """Golly's algorithms that run the rule, with the one that is expected to be fastest first."""
    lifelib_rule: str | None = None
    soup_tags: str | None = None
    """The RLE tags of the soup's states, if they are not only 0 and 1."""


QUICKLIFE_OR_HASHLIFE = "QuickLife", "HashLife"
ROWS = {
    "life": Row("B3/S23", 2, QUICKLIFE_OR_HASHLIFE, "b3s23"),
    "b0": Row("B03/S23", 2, ("QuickLife",), "b03s23"),
    "hexagonal": Row("B2/S34H", 2, QUICKLIFE_OR_HASHLIFE, "b2s34h"),
    "torus": Row("B3/S23:T{side},{side}", 1, ("QuickLife",)),
    "isotropic": Row("B3/S2-i34q", 1, QUICKLIFE_OR_HASHLIFE, "b3s2-i34q"),
    "generations": Row("345/2/4", 10, ("Generations",), "g4b2s345"),
    "history": Row("LifeHistory", 10, ("Super",)),
    "wireworld": Row("WireWorld", 5, ("RuleLoader",), soup_tags=".ABC"),
    "range2": Row("R2,C2,S6-9,B7-8", 3, ("Larger than Life",), "r2b7t8s7t10"),
    "range5": Row("R5,C0,M1,S34..58,B34..45,NM", 3, ("Larger than Life",), "r5b34t45s34t58"),
}


def main(
    names=ROWS,
    side_lengths=SIDE_LENGTHS,
    generation_counts=GENERATION_COUNTS,
    includes_lifelib=True,
):
    for name in names:
        for side_length in side_lengths:
            for generations in generation_counts:
                # python-lifelib's HashLife takes minutes on a long chaotic run.
                is_short = generations == min(generation_counts)
                benchmark_soup(name, side_length, generations, includes_lifelib and is_short)


def write_soup(row, side_length):
    if row.soup_tags:
        rng = random.Random(1)
        lines = ["".join(rng.choices(row.soup_tags, k=side_length)) for _ in range(side_length)]
    else:
        lines = generate_soup_rows(side_length)
    WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
    path, body = WORK_DIRECTORY / "rule_soup.rle", "$\n".join(lines)
    path.write_text(f"x = {side_length}, y = {side_length}, rule = {row.rule}\n{body}!\n")
    return path


def run_golly(path, algorithm, generations, *options, timeout=None):
    """Return the seconds between bgolly's timestamps after loading and after the last step."""
    command = [GOLLY_DIRECTORY / "bgolly", "-b", "-q", "-s", f"{GOLLY_DIRECTORY}/Rules/"]
    command += ["-a", algorithm, "-m", str(generations), "-i", str(generations), *options, path]
    output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=timeout)
    lines = [line.split() for line in output.stdout.splitlines()]
    times = [float(line[0]) for line in lines if len(line) == 2 and line[0][0].isdigit()]
    return times[-1] - times[0]


def measure_best_times(path, pattern, row, generations, actual):
    """Verify that Golly's result is `actual`. Return the times of lifecodec and of Golly's best.

    The programs take turns, on each processor in turn, so that a slow one affects both alike.
    """
    output_path, algorithm = WORK_DIRECTORY / "rule_soup_result.rle", row.algorithms[0]
    times = {algorithm: [run_golly(path, algorithm, generations, "-o", output_path)]}
    expected = lifecodec.read(output_path)
    verify_result(actual.bare() == expected.bare(), f"{row.rule} after {generations} generations")
    for other in row.algorithms[1:]:
        with suppress(subprocess.TimeoutExpired):  # the timeout includes loading
            timeout = 2 * times[algorithm][0] + 0.3
            times[other] = [run_golly(path, other, generations, timeout=timeout)]
    algorithm = min(times, key=times.get)
    own_times = [measure_seconds(pattern.advance, generations, repeat=2)]
    processors = sorted(os.sched_getaffinity(0))
    for turn in range(min(10, int(2 / times[algorithm][0]))):
        os.sched_setaffinity(0, [processors[turn % len(processors)]])
        times[algorithm].append(run_golly(path, algorithm, generations))
        own_times.append(measure_seconds(pattern.advance, generations, repeat=1))
    os.sched_setaffinity(0, processors)
    return {"lifecodec": min(own_times), algorithm: min(times[algorithm])}


def measure_lifelib(pattern, row, generations, actual):
    """It memoizes its results, so each run needs a new tree."""
    tree = lifelib.load_rules(row.lifelib_rule).lifetree()
    # It does not run a hexagonal rule that it reads from a header.
    body = lifecodec.dumps(pattern, "rle", bare=True).partition("\n")[2]
    soup = tree.pattern(body, row.lifelib_rule)
    seconds = measure_seconds(soup.advance, generations, repeat=1)
    result = lifecodec.loads(soup.advance(generations).rle_string())
    verify_result(result.population == actual.population, f"python-lifelib in {row.rule}")
    return seconds


def benchmark_soup(name, side_length, generations, includes_lifelib):
    row = ROWS[name]._replace(rule=ROWS[name].rule.format(side=side_length))
    path = write_soup(row, side_length)
    pattern = lifecodec.read(path)
    actual = pattern.advance(generations)
    times = measure_best_times(path, pattern, row, generations, actual)
    seconds, golly_seconds = times.values()
    if includes_lifelib and row.lifelib_rule:
        times["python-lifelib"] = measure_lifelib(pattern, row, generations, actual)
    megacells = side_length**2 * generations / 1e6
    rates = ", ".join(f"{program} {megacells / time:,.0f}" for program, time in times.items())
    report_target(
        f"{row.rule}, side {side_length:,}, {generations:,} generations, times Golly",
        golly_seconds / seconds,
        minimum=row.minimum,
        detail=f"million cells a second: {rates}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=ROWS)
    parser.add_argument("--sides", nargs="+", type=int, default=SIDE_LENGTHS)
    parser.add_argument("--generations", nargs="+", type=int, default=GENERATION_COUNTS)
    parser.add_argument("--lifelib", action="store_true", help="it compiles each rule on first use")
    arguments = parser.parse_args()
    main(arguments.names or ROWS, arguments.sides, arguments.generations, arguments.lifelib)
