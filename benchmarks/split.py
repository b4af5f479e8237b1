"""`split` and `find`, measured against python-lifelib and against `info`."""

from collections import Counter

import lifelib

import lifecodec
from benchmarks.harness import (
    CORPUS_DIRECTORY,
    LIFECODEC_COMMAND,
    WORK_DIRECTORY,
    generate_soup_rows,
    get_large_pattern_path,
    get_lifewiki_directory,
    measure_seconds,
    report_target,
    run_command,
    verify_result,
)

QUERY_APGCODES = "xs7_178c", "xq4_153", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"


def convert_from_lifelib(lifelib_pattern):
    pattern = lifecodec.loads(lifelib_pattern.rle_string())
    return pattern.replace(position=lifelib_pattern.bounding_box[:2])


def load_settled_ash(tree, size):
    path = WORK_DIRECTORY / f"settled-{size}.mc"
    if not path.exists():
        WORK_DIRECTORY.mkdir(parents=True, exist_ok=True)
        tree.pattern("$".join(generate_soup_rows(size)) + "!")[40_000].save(str(path))
    return tree.load(str(path))


def verify_split(ash, lifelib_ash):
    """Verify that the parts partition `ash` and evolve independently. Return the part count."""
    parts = lifecodec.split(ash)
    cells = Counter(cell for part in parts for cell in part.cells())
    verify_result(cells == Counter(ash.cells()), "each cell must be in exactly one part")
    for generations in (1, 6):
        actual = sorted(cell for part in parts for cell in part.advance(generations).cells())
        expected = sorted(convert_from_lifelib(lifelib_ash[generations]).cells())
        verify_result(actual == expected, "parts must evolve independently")
    return len(parts)


def benchmark_split(tree, size):
    lifelib_ash = load_settled_ash(tree, size)
    ash = convert_from_lifelib(lifelib_ash)
    part_count = verify_split(ash, lifelib_ash)
    lifelib_time = measure_seconds(lambda: (lifelib_ash + lifelib_ash[1]).components(), repeat=2)
    split_time = measure_seconds(lifecodec.split, ash)
    detail = f"{part_count:,} objects, {1000 * split_time:.0f} ms against {lifelib_time:.2f} s"
    title = f"`split` of settled ash, {size} x {size}, times python-lifelib"
    report_target(title, lifelib_time / split_time, minimum=100, detail=detail)


def benchmark_find(tree):
    ash = lifecodec.read(get_large_pattern_path("ash")).bare()
    lifelib_ash = tree.pattern(lifecodec.dumps(ash, "rle"))
    halo = tree.pattern("3o$3o$3o!").shift(-1, -1)
    queries = [lifecodec.loads(apgcode) for apgcode in QUERY_APGCODES]
    phases = [phase for query in queries for phase in lifecodec.phases(query)]
    variants = {variant.bare() for phase in phases for variant in phase.orientations()}
    lifelib_queries = [tree.pattern(lifecodec.dumps(variant, "rle")) for variant in variants]
    lifelib_results = []

    def run_lifelib_queries():
        lifelib_results.extend(lifelib_ash.match(query, halo=halo) for query in lifelib_queries)

    def find_positions():
        return [match.position for query in queries for match in lifecodec.find(query, ash)]

    lifelib_time = measure_seconds(run_lifelib_queries, repeat=1)
    # python-lifelib tests one generation, so it also matches objects about to be destroyed.
    candidates = Counter((x, y) for result in lifelib_results for x, y in result.coords().tolist())
    positions = Counter(find_positions())
    match_count = positions.total()
    verify_result(0.8 * candidates.total() < match_count and positions <= candidates, "matches")
    find_time = measure_seconds(find_positions)
    detail = f"{match_count:,} matches, {1000 * find_time:.0f} ms against {lifelib_time:.0f} s"
    title = "`find` of an eater, a glider and a pulsar in ash, times python-lifelib"
    report_target(title, lifelib_time / find_time, minimum=300, detail=detail)


def benchmark_stamp_collections():
    archive_path, sof_path = CORPUS_DIRECTORY / "stamps.zip", WORK_DIRECTORY / "stamps.sof"
    commands = {
        "info": ["info", archive_path],
        "find": ["find", "xp15_4r4z4r4", archive_path],
        "split": ["split", archive_path, "-o", sof_path, "--force"],
        "find_in_sof": ["find", "xp15_4r4z4r4", sof_path],
    }
    times = dict.fromkeys(commands, float("inf"))
    # The commands are interleaved because the machine's speed drifts.
    for name, arguments in 5 * list(commands.items()):
        elapsed_time = measure_seconds(run_command, [*LIFECODEC_COMMAND, *arguments], repeat=1)
        times[name] = min(times[name], elapsed_time)
    populations = [
        sum(pattern.flatten().population for pattern in lifecodec.read_all(path))
        for path in (archive_path, sof_path)
    ]
    verify_result(populations[0] == populations[1], "total population of the SOF output")
    for name, title, maximum in (
        ("find", "`find` of a pentadecathlon in `stamps.zip`", 3),
        ("split", "`split` of `stamps.zip` to SOF", 25),
        ("find_in_sof", "`find` of a pentadecathlon in that SOF", 3),
    ):
        ratio = times[name] / times["info"]
        detail = f"{times[name]:.2f} s against {times['info']:.2f} s"
        report_target(f"{title}, time over `info`", ratio, maximum=maximum, detail=detail)


def benchmark_lifewiki():
    directory, output_path = get_lifewiki_directory(), WORK_DIRECTORY / "lifewiki-parts.rle"
    output_path.unlink(missing_ok=True)
    info_time = measure_seconds(run_command, [*LIFECODEC_COMMAND, "info", directory], False)
    command = [*LIFECODEC_COMMAND, "split", directory, "-o", output_path, "--force"]
    split_time = measure_seconds(run_command, command, False, repeat=1)
    part_count = sum(1 for _ in lifecodec.read_all(output_path))
    verify_result(part_count > len(list(directory.rglob("*.rle"))), "number of parts")
    detail = f"{part_count:,} parts, {split_time:.1f} s against {info_time:.2f} s"
    title = "`split` of LifeWiki, time over `info`"
    report_target(title, split_time / info_time, maximum=40, detail=detail)


def main():
    tree = lifelib.load_rules("b3s23").lifetree()
    for size in (768, 2430):
        benchmark_split(tree, size)
    benchmark_find(tree)
    benchmark_stamp_collections()
    benchmark_lifewiki()
