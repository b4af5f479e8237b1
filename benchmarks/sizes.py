"""The size of real patterns in each format, without metadata, as a table and a chart."""

import lzma
from statistics import geometric_mean

import brotli
from matplotlib.figure import Figure

import lifecodec
from benchmarks.harness import (
    PROJECT_ROOT,
    get_large_pattern_path,
    get_lifewiki_directory,
    verify_result,
)

FORMATS = ("rle", "sof", "sof-short", "nyb", "nyb-bin", "pack-text", "pack")
LARGE_PATTERN_NAMES = ("waterbear", "centipede", "pi", "gemini", "caterpillar")
RAW_XZ_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6}]


def measure_sizes(pattern, include_brotli):
    """Return the byte count in each format that stays within the limits, and as compressed RLE."""
    sizes = {}
    for format in FORMATS:
        try:
            data = lifecodec.dumps(pattern, format)
        except lifecodec.LimitError:
            continue
        verify_result(lifecodec.loads(data, format) == pattern, f"round trip through {format}")
        sizes[format] = len(data)
    rle = lifecodec.dumps(pattern, "rle").encode()
    sizes["rle + xz"] = len(lzma.compress(rle, lzma.FORMAT_RAW, filters=RAW_XZ_FILTERS))
    if include_brotli:
        sizes["rle + brotli"] = len(brotli.compress(rle))
    return sizes


def main():
    paths = sorted(get_lifewiki_directory().glob("*.rle"))
    patterns = [lifecodec.read(path).bare() for path in paths]
    samples = [measure_sizes(pattern, True) for pattern in patterns if pattern.max_state == 1]
    complete_samples = [sizes for sizes in samples if len(sizes) == len(FORMATS) + 2]
    ratios = {
        name: geometric_mean(sizes[name] / sizes["rle"] for sizes in complete_samples)
        for name in complete_samples[0]
    }
    columns = [*FORMATS, "rle + xz"]
    print(f"\n| Bytes | {' | '.join(f'`{name}`' for name in columns)} |\n|{'---|' * 9}")
    title = f"{len(complete_samples):,} LifeWiki patterns, relative to RLE"
    print(f"| {title} | {' | '.join(f'{ratios[name]:.2f}' for name in columns)} |")
    for name in LARGE_PATTERN_NAMES:
        sizes = measure_sizes(lifecodec.read(get_large_pattern_path(name)).bare(), False)
        values = [f"{sizes[column]:,}" if column in sizes else "over limit" for column in columns]
        print(f"| {name} | {' | '.join(values)} |", flush=True)
    excluded_count = len(samples) - len(complete_samples)
    print(f"\nExcluded as too sparse for SOF: {excluded_count} LifeWiki patterns.")
    draw_chart(ratios, len(complete_samples))


def draw_chart(ratios, pattern_count):
    names = sorted(ratios, key=ratios.get)
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    colors = ["#9aa0a6" if name.startswith("rle") else "#1f6fb2" for name in names]
    bars = axes.barh(names, [100 * ratios[name] for name in names], color=colors)
    axes.bar_label(bars, fmt="%.0f%%", padding=3)
    axes.set_title(f"Size relative to RLE: {pattern_count:,} LifeWiki patterns", loc="left")
    axes.xaxis.set_visible(False)
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(PROJECT_ROOT / "docs/images/sizes.png", dpi=100, metadata={"Software": None})
