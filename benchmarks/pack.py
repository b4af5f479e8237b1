"""The size and speed of `pack`. Every result is decoded and compared with its input.

The model's parameters were tuned on the LifeWiki files that `is_held_out` rejects, and on the
centipede, the pi calculator and the waterbear. Those of versions 2 and 3 were tuned on the ash, and
on the Golly files that it rejects. Each row that covers many files states which it reports on.
"""

import io
import lzma
import re
import zlib
from random import Random
from statistics import geometric_mean

import brotli
import numpy as np

import lifecodec
from benchmarks import harness
from benchmarks.harness import get_large_pattern_path, measure_seconds, report_target, verify_result
from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
from lifecodec.formats.pack.mode_selection import select_version_1_mode
from lifecodec.formats.pack.model import acquire_model
from lifecodec.shapes.nodes import NodeTable
from lifecodec.shapes.runs import Builder
from lifecodec.shapes.tree import Tree

LARGE_PATTERN_NAMES = ("caterpillar", "centipede", "gemini", "pi", "waterbear")


def is_held_out(name):
    """Split by name prefix, so that a pattern, its variants and its synthesis share one set."""
    return zlib.crc32(name[:4].encode()) % 2 == 1


def encode_pattern(pattern, format="pack"):
    data = lifecodec.dumps(pattern, format, bare=True)
    verify_result(lifecodec.loads(data) == pattern.bare(), f"{format} of {pattern!r}")
    return data


def get_rle_body(pattern):
    """Return the RLE of `pattern` without its header, line breaks or terminator."""
    text = lifecodec.dumps(pattern, "rle", bare=True)
    return "".join(re.split(r"(?m)^x = .*\n", text)[1].split()).rstrip("!").encode()


def compress_xz(data):
    return lzma.compress(data, preset=9)


def compress_raw_xz(data, preset=9):
    """Compress with no container, and with a dictionary no larger than `data` needs."""
    filters = [{"id": lzma.FILTER_LZMA2, "preset": preset, "dict_size": max(4096, len(data))}]
    return lzma.compress(data, lzma.FORMAT_RAW, filters=filters)


def measure_min_compressed_size(data):
    """Try deflate, xz and brotli at their highest levels, without containers."""
    return min(
        len(zlib.compress(data, 9, wbits=-15)),
        len(compress_raw_xz(data, 9 | lzma.PRESET_EXTREME)),
        len(brotli.compress(data, quality=11)),
    )


def benchmark_small_patterns():
    paths = sorted(harness.get_lifewiki_directory().rglob("*.rle"))
    files = [lifecodec.read_all(path) for path in paths if is_held_out(path.name)]
    patterns = [pattern.bare() for file in files for pattern in file if pattern.max_state == 1]
    bodies = [get_rle_body(pattern) for pattern in patterns]

    ratios = [
        measure_min_compressed_size(body) / len(encode_pattern(pattern))
        for pattern, body in zip(patterns, bodies, strict=True)
        if len(body) >= 100
    ]
    title = "Each alone, times smaller than the best of deflate, xz and brotli"
    detail = f"{len(ratios):,} LifeWiki patterns"
    report_target(title, geometric_mean(ratios), minimum=4, detail=detail)

    ratios = [
        len(encode_pattern(pattern, "nyb")) / len(encode_pattern(pattern, "pack-text"))
        for pattern in patterns
    ]
    title, detail = "`pack-text`, times shorter than `nyb`", f"{len(ratios):,} LifeWiki patterns"
    report_target(title, geometric_mean(ratios), minimum=2.5, detail=detail)

    lifecodec.write(file := io.BytesIO(), patterns, "pack")
    verify_result(list(lifecodec.read_all(io.BytesIO(file.getvalue()))) == patterns, "collection")
    pack_size, xz_size = len(file.getvalue()), len(compress_xz(b"\n".join(bodies)))
    title = "One collection, times smaller than `xz -9`"
    detail = f"{pack_size:,} against {xz_size:,} bytes"
    report_target(title, xz_size / pack_size, minimum=3, detail=detail)


def benchmark_large_patterns():
    size_ratios, encode_ratios, decode_ratios = {}, {}, {}
    for name in LARGE_PATTERN_NAMES:
        rle = get_large_pattern_path(name).read_bytes()
        data = encode_pattern(pattern := lifecodec.loads(rle).bare())
        nodes = re.sub(rb"(?m)^#[CND].*\n", b"", get_large_pattern_path(name, ".mc").read_bytes())
        xz_sizes = [len(compress_xz(nodes))]
        xz_time = measure_seconds(
            lambda rle, sizes: sizes.append(len(compress_xz(rle))), rle, xz_sizes, repeat=2
        )
        size_ratios[name] = min(xz_sizes) / len(data)
        encode_ratios[name] = measure_seconds(lifecodec.dumps, pattern, "pack", repeat=2) / xz_time
        decode_ratios[name] = measure_seconds(lifecodec.loads, data, repeat=2) / xz_time

    def report_mean(title, ratios, **bounds):
        detail = ", ".join(f"{name} {ratio:.3g}" for name, ratio in ratios.items())
        report_target(title, geometric_mean(ratios.values()), detail=detail, **bounds)

    report_mean(
        "Large patterns, times smaller than RLE.xz or macrocell.xz", size_ratios, minimum=11
    )
    report_target("The least of those", min(size_ratios.values()), minimum=1.5)
    report_mean("Packing them, against the time of `xz -9`", encode_ratios, maximum=1)
    report_mean("Unpacking them, against the time of `xz -9`", decode_ratios, maximum=1)


def compute_entropy(symbols):
    """Return the bytes that `symbols` need if they are independent."""
    counts = np.unique(symbols, return_counts=True)[1]
    return -(counts * np.log2(counts / symbols.size)).sum() / 8


def is_noise(pattern, xz_size):
    """Return True if neither xz nor two neighbours explain a tenth of the cells' entropy."""
    if not 2**10 <= pattern.width * pattern.height <= 2**20:
        return False
    cells = np.pad(pattern.to_numpy().astype(np.int32), ((1, 0), (1, 0)))
    states, contexts = cells[1:, 1:], 256 * cells[1:, :-1] + cells[:-1, 1:]
    conditional_entropy = compute_entropy(256 * contexts + states) - compute_entropy(contexts)
    return min(conditional_entropy, xz_size) > 0.9 * compute_entropy(states) > 0


def benchmark_golly_patterns():
    ratios, multistate_ratios, pack_time, xz_time = [], [], 0, 0
    entries = lifecodec.read_entries(harness.GOLLY_PATTERN_DIRECTORY, on_error=lambda error: None)
    for pattern, file, *_ in entries:
        if not 2000 <= pattern.population <= 3_000_000:
            continue
        pattern = lifecodec.Pattern(pattern._shape, rule=pattern.rule)
        body, macrocell = get_rle_body(pattern), lifecodec.dumps(pattern, "mc").encode()
        xz_size = min(len(compress_raw_xz(body)), len(compress_raw_xz(macrocell)))
        name = file.rpartition("/")[2].replace(" ", "_")
        ratio = xz_size / len(encode_pattern(pattern))
        if not is_noise(pattern, xz_size):
            ratios.append((ratio, name))
        if pattern.max_state > 1:
            multistate_ratios.append((ratio, name))
            pack_time += measure_seconds(lifecodec.dumps, pattern, "pack", repeat=2)
            xz_time += measure_seconds(compress_raw_xz, body, repeat=2)
    held_out_ratios = [ratio for ratio, name in multistate_ratios if is_held_out(name)]
    mean = geometric_mean(ratio for ratio, _ in multistate_ratios)
    title = "Golly's multi-state patterns, times smaller than RLE.xz or macrocell.xz"
    detail = f"{len(held_out_ratios)} held out; {mean:.3g} on all {len(multistate_ratios)}"
    report_target(title, geometric_mean(held_out_ratios), minimum=2.5, detail=detail)
    min_ratio, name = min(ratios)
    detail = f"{name}, of {len(ratios)}"
    title = "The least of all Golly's patterns, noise excepted"
    report_target(title, min_ratio, minimum=1.3, detail=detail)
    title = "Packing the multi-state ones, against the time of `xz -9`"
    detail = f"{pack_time:.2f} s against {xz_time:.2f} s"
    report_target(title, pack_time / xz_time, maximum=10, detail=detail)


def build_from_rows(rows, row_step=1, indent_step=0):
    """Each row is a list of (gap, length, state). Row i starts at x = i * `indent_step`."""
    builder = Builder()
    for index, row in enumerate(rows):
        x = index * indent_step
        for gap, length, state in row:
            builder.add_run(x + gap, index * row_step, length, state)
            x += gap + length
    return lifecodec.Pattern(builder.finish())


def generate_families(run_count):
    """Yield the name and pattern of each synthetic family, with about `run_count` runs."""
    random, side = Random(run_count), int(run_count**0.5)

    def make_runs(count, max_gap=4, max_length=3, max_state=1):
        maxima = max_gap, max_length, max_state
        return [tuple(random.randint(1, maximum) for maximum in maxima) for _ in range(count)]

    def make_phrases(*maxima):
        words = [make_runs(random.randint(4, 40), *maxima) for _ in range(12)]
        return [run for word in random.choices(words, k=run_count // 22) for run in word]

    def add_defects(row):
        return [make_runs(1)[0] if random.random() < 0.01 else run for run in row]

    def wrap_rows(runs, length):
        return [runs[start : start + length] for start in range(0, len(runs), length)]

    yield "one row", build_from_rows([make_phrases()])
    yield "thin rows", build_from_rows(wrap_rows(make_phrases(), run_count // 8), 200)
    yield "column", build_from_rows(wrap_rows(make_phrases(), 1))
    yield "diagonal", build_from_rows(wrap_rows(make_phrases(), 1), indent_step=1)
    yield "wrapped rows", build_from_rows(wrap_rows(make_phrases(), side))
    yield "long runs", build_from_rows(wrap_rows(make_phrases(4, 10**6), side))
    yield "medium runs", build_from_rows(wrap_rows(make_phrases(99, 99), side))
    yield "sparse", build_from_rows(wrap_rows(make_phrases(10**4, 1), side), 1000)
    yield "huge box", build_from_rows(wrap_rows(make_phrases(10**12, 2), side), 10**12)
    yield "255 states", build_from_rows(wrap_rows(make_phrases(2, 2, 255), side))
    yield "sparse states", build_from_rows(wrap_rows(make_phrases(500, 2, 255), side), 50)
    for name, max_state in ("noise tiles", 1), ("multi-state tiles", 24):
        tile = [make_runs(side // 4, max_state=max_state) for _ in range(side // 4)]
        yield name, build_from_rows([row * 4 for row in tile] * 4)
    rows = [make_runs(side, 3000, 3000) for _ in range(4)]
    yield "shuffled rows", build_from_rows(random.choices(rows, k=side))
    yield "repeated row", build_from_rows([make_runs(run_count // 3)] * 3, 7, 5)
    unit = make_runs(7)
    yield "defects", build_from_rows([add_defects(unit * (side // 7)) for _ in range(side)], 2)
    yield "triangle", build_from_rows([[(0, 1 + i, 1)] for i in range(run_count)])
    for name, states in ("tree", [0, 1]), ("multi-state tree", range(6)):
        table, nodes = NodeTable(), states
        for level in range(1, 17):
            count = min(4**level, run_count // 100)
            nodes = [table.add_node(level, *random.choices(nodes, k=4)) for _ in range(count)]
        yield name, lifecodec.Pattern(Tree(table, nodes[-1]))


def generate_corpus_patterns():
    archives = [
        harness.CORPUS_DIRECTORY / f"{name}.zip" for name in ("lifewiki", "mcell", "stamps")
    ]
    for path in harness.GOLLY_PATTERN_DIRECTORY, *archives:
        for pattern, file, *_ in lifecodec.read_entries(path, on_error=lambda error: None):
            if 0 < pattern.population <= 3_000_000:
                yield file.rpartition("/")[2], lifecodec.Pattern(pattern._shape)


def measure_xz_size(pattern):
    """Return the smaller size of the RLE body and, for a tree, the macrocell file."""
    texts = [lifecodec.dumps(pattern, "mc").encode()] if isinstance(pattern._shape, Tree) else []
    if not texts or pattern.population <= 3_000_000:
        texts.append(get_rle_body(pattern))
    return min(len(compress_raw_xz(text)) for text in texts)


def benchmark_worst_patterns():
    """Both sides get the cells alone, and only `pack` pays for a container and a checksum."""
    real, tiny, noise, generated = [], [], [], []
    for name, pattern in generate_corpus_patterns():
        xz_size = measure_xz_size(pattern)
        group = tiny if xz_size < 64 else noise if is_noise(pattern, xz_size) else real
        if group is tiny:
            xz_size = len(lzma.compress(get_rle_body(pattern), preset=0))
        group.append((xz_size / len(encode_pattern(pattern)), name))
    for run_count in 1000, 100_000:
        for name, pattern in generate_families(run_count):
            ratio = measure_xz_size(pattern) / len(encode_pattern(pattern))
            generated.append((ratio, f"{name}, {run_count:,} runs"))
    for title, ratios, minimum in (
        ("Worst real pattern, times smaller than xz, noise excepted", real, 1.3),
        ("Worst of those under 64 bytes in xz, against a whole `.xz` file", tiny, 1.3),
        ("Worst noise", noise, 1),
        ("Worst generated pattern", generated, 1.3),
    ):
        ratio, name = min(ratios)
        report_target(title, ratio, minimum=minimum, detail=f"{name}, of {len(ratios):,}")


def measure_command_seconds(*arguments, **options):
    return measure_seconds(harness.run_command, [*harness.LIFECODEC_COMMAND, *arguments], **options)


def benchmark_fast_modes():
    rows = "$".join(["2o3b" * 1414] * 2)
    lattice = lifecodec.loads("4$".join([rows] * 1414) + "!", "rle")
    ash = lifecodec.read(get_large_pattern_path("ash"))
    for name, pattern in ("the ash", ash), ("2 million blocks", lattice):
        data = encode_pattern(pattern)
        xz_time = measure_seconds(compress_raw_xz, get_rle_body(pattern), repeat=2)
        encode_time = measure_seconds(lifecodec.dumps, pattern, "pack", repeat=2)
        decode_time = measure_seconds(lifecodec.loads, data, repeat=2)
        title = f"Packing or unpacking {name}, against the time of `xz -9`"
        detail = f"{encode_time:.2f} and {decode_time:.2f} s against {xz_time:.2f} s"
        detail += f"; {len(data):,} bytes"
        report_target(title, max(encode_time, decode_time) / xz_time, maximum=1.5, detail=detail)
        if pattern is ash:
            plan = select_version_1_mode(model := acquire_model(), pattern)
            model.encode_pattern(coder := ArithmeticCoder(), pattern.bare(), plan, 1)
            report_target("Its size, over version 1's", len(data) / coder.byte_count, maximum=1.03)
    times = []
    for extension in ".lpt", ".rle":
        lifecodec.write(path := harness.WORK_DIRECTORY / f"lattice{extension}", lattice)
        times.append(measure_command_seconds("info", path))
    title = "`info` on those blocks as a string, over RLE"
    detail = f"{1000 * times[0]:.0f} against {1000 * times[1]:.0f} ms"
    report_target(title, times[0] / times[1], maximum=2, detail=detail)


def benchmark_soup():
    size = len(encode_pattern(lifecodec.read(get_large_pattern_path("soup"))))
    detail = f"{size:,} bytes"
    report_target("The soup, bits a cell", 8 * size / 4096**2, maximum=1.03, detail=detail)


def benchmark_startup():
    source, times = harness.PROJECT_ROOT / "examples" / "glider.rle", []
    for extension in ".sof", ".lpk":
        output = harness.WORK_DIRECTORY / f"glider{extension}"
        times.append(measure_command_seconds("convert", source, "-o", output, "--force", repeat=30))
        verify_result(lifecodec.read(output) == lifecodec.read(source), output.name)
    title = "Packing a glider, whole process, against SOF"
    detail = f"{1000 * times[1]:.0f} against {1000 * times[0]:.0f} ms"
    report_target(title, times[1] / times[0], maximum=1.5, detail=detail)


def main():
    benchmark_small_patterns()
    benchmark_large_patterns()
    benchmark_golly_patterns()
    benchmark_worst_patterns()
    benchmark_fast_modes()
    benchmark_soup()
    benchmark_startup()
