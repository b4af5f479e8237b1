"""`identify` measured against python-lifelib, and three commands against `info`."""

import json
import random

import lifelib

import lifecodec
from benchmarks.harness import (
    CORPUS_DIRECTORY,
    LIFECODEC_COMMAND,
    WORK_DIRECTORY,
    get_lifewiki_directory,
    measure_seconds,
    report_target,
    run_command,
    verify_result,
)
from lifecodec import Pattern
from lifecodec.shapes.transforms import SQUARE_TRANSFORMS

ARCHIVE_PATH = CORPUS_DIRECTORY / "lifewiki.zip"
NON_LIFE_RULES = ("b36s23", "b3678s34678", "b2-as12", "b3s2-i34q")
# Period times bounding box area. python-lifelib takes minutes on some objects above this.
MAX_CELL_GENERATIONS = 5_000_000


def main():
    life_tree = lifelib.load_rules("b3s23").lifetree(n_layers=1)
    verify_non_life_rules(lifelib.load_rules(*NON_LIFE_RULES).lifetree(n_layers=1))
    benchmark_census(life_tree)
    benchmark_lifewiki_objects(life_tree)
    benchmark_identify_command()
    benchmark_find()
    benchmark_dedupe()


def compute_apgcodes(texts):
    loads, identify = lifecodec.loads, lifecodec.identify
    return [identify(loads(text)).apgcode for text in texts]


def compute_lifelib_apgcodes(tree, texts):
    return [tree.pattern(text, "b3s23").apgcode for text in texts]


def randomize_object(pattern, rng):
    """Advance `pattern` by 0 to 8 generations and apply a random transform."""
    phases = list(lifecodec.phases(pattern))
    a, b, c, d = rng.choice(SQUARE_TRANSFORMS)
    cells = phases[rng.randrange(9) % len(phases)].cells()
    return Pattern.from_cells([(a * x + b * y, c * x + d * y) for x, y, _ in cells], pattern.rule)


def report_speedup(title, tree, texts, minimum):
    lifecodec_time = measure_seconds(compute_apgcodes, texts, repeat=3)
    lifelib_time = measure_seconds(compute_lifelib_apgcodes, tree, texts, repeat=2)
    rates = (f"{len(texts) / time:,.0f}" for time in (lifecodec_time, lifelib_time))
    detail = "{:,} objects; {} a second against {}".format(len(texts), *rates)
    speedup = lifelib_time / lifecodec_time
    report_target(f"{title}, times python-lifelib", speedup, minimum=minimum, detail=detail)


def benchmark_census(tree):
    apgcodes, rng = (CORPUS_DIRECTORY / "census.txt").read_text().split(), random.Random(1)
    patterns = (randomize_object(lifecodec.loads(apgcode), rng) for apgcode in apgcodes)
    texts = [lifecodec.dumps(pattern, "rle", bare=True) for pattern in patterns]
    verify_result(compute_apgcodes(texts) == apgcodes, "census apgcodes")
    verify_result(compute_lifelib_apgcodes(tree, texts) == apgcodes, "python-lifelib's apgcodes")
    report_speedup("identify from RLE, census", tree, texts, 5)
    texts = [tree.pattern(text, "b3s23").rle_string() for text in texts]
    verify_result(compute_apgcodes(texts) == apgcodes, "census apgcodes from python-lifelib's RLE")
    report_speedup("identify from python-lifelib's RLE, census", tree, texts, 10)


def benchmark_lifewiki_objects(tree):
    texts = []
    for path in sorted(get_lifewiki_directory().rglob("*.rle")):
        for pattern in lifecodec.read_all(path):
            identity = lifecodec.identify(pattern)
            if pattern.rule != "B3/S23" or identity.kind not in ("oscillator", "spaceship"):
                continue
            if identity.period * pattern.width * pattern.height <= MAX_CELL_GENERATIONS:
                texts.append(lifecodec.dumps(pattern, "rle", bare=True))
    expected = compute_lifelib_apgcodes(tree, texts)
    verify_result(compute_apgcodes(texts) == expected, "apgcodes of LifeWiki's objects")
    report_speedup("identify from RLE, LifeWiki's oscillators and spaceships", tree, texts, 1)


def verify_non_life_rules(tree):
    """Compare both programs' identification of the ash of small soups."""
    rng = random.Random(1)
    for rule in NON_LIFE_RULES:
        apgcodes = set()
        for _ in range(2000):
            rows = ("".join(rng.choices("bo", k=6)) for _ in range(6))
            ash = tree.pattern("$".join(rows) + "!", rule)[300]
            identity = lifecodec.identify(lifecodec.loads(ash.rle_string()))
            if identity.apgcode and ash.nonempty() and max(ash.getrect()[2:]) <= 40:
                actual = identity.apgcode, identity.period, identity.displacement
                verify_result(actual == (ash.apgcode, ash.period, ash.displacement), actual)
                apgcodes.add(identity.apgcode)
        verify_result(
            len(apgcodes) >= 20, f"{len(apgcodes)} objects in {rule}, expected 20 or more"
        )


def report_time_over_info(title, command, maximum):
    command_time = measure_seconds(run_command, command, False, repeat=3)
    info_command = [*LIFECODEC_COMMAND, "info", ARCHIVE_PATH]
    info_time = measure_seconds(run_command, info_command, False, repeat=3)
    ratio, detail = command_time / info_time, f"{command_time:.2f} s against {info_time:.2f} s"
    report_target(f"{title}, time over info", ratio, maximum=maximum, detail=detail)


def benchmark_identify_command():
    command = [*LIFECODEC_COMMAND, "identify", ARCHIVE_PATH, "--json"]
    rows = map(json.loads, run_command(command, check=False).splitlines())
    results = {row["file"].rpartition("/")[2]: (row["kind"], row["period"]) for row in rows}
    verify_result(results["p184gun.rle"] == ("gun", 184), "the period of a gun")
    verify_result(results["puffer2.rle"] == ("puffer", 140), "the period of a puffer")
    report_time_over_info("identify of LifeWiki", command, 20)


def benchmark_find():
    command = [*LIFECODEC_COMMAND, "find", "bo$2bo$3o!", ARCHIVE_PATH, "--whole", "--json"]
    files = {json.loads(line)["file"] for line in run_command(command, check=False).splitlines()}
    expected = {f"{ARCHIVE_PATH}/glider.rle", f"{ARCHIVE_PATH}/glider.cells"}
    verify_result(expected <= files, "glider matches")
    report_time_over_info("find --whole of a glider in LifeWiki", command, 2)


def benchmark_dedupe():
    output_path = WORK_DIRECTORY / "distinct.rle"
    command = [*LIFECODEC_COMMAND, "dedupe", ARCHIVE_PATH, "-o", output_path, "--force"]
    expected = b"5,690 patterns: 3,155 distinct, 2,535 merged\n"
    verify_result(run_command(command, check=False).endswith(expected), "duplicate count")
    report_time_over_info("dedupe of LifeWiki", command, 5)
