"""`analyze` from RLE against lifeweb's `identify`, on samples of the corpus's objects."""

from contextlib import suppress

import lifecodec
from benchmarks.harness import get_lifewiki_directory, verify_result
from benchmarks.lifeweb import apply_to_texts, iter_object_sources, report_speedup

SAMPLE_SIZE = 20
LIFEWEB_EXPRESSION = "identify(parse(text), 1000, false, false)"


def load_lifewiki_objects():
    """Only small objects in Life, since lifeweb takes seconds for each large one."""
    for path in sorted(get_lifewiki_directory().rglob("*.rle"))[::10]:
        if path.stat().st_size < 1000:
            with suppress(lifecodec.Error):
                pattern = lifecodec.read(path)
                next(lifecodec.phases(pattern, max_generations=60))
                if pattern.rule == "B3/S23":
                    yield lifecodec.dumps(pattern.bare(), "rle")


def iter_sources():
    yield "LifeWiki", list(load_lifewiki_objects())
    for source, rows in iter_object_sources():
        yield source, [row["rle"] for row in rows]


def main():
    for source, all_texts in iter_sources():
        texts = all_texts[:: max(1, len(all_texts) // SAMPLE_SIZE)][:SAMPLE_SIZE]
        analyses = apply_to_texts(lifecodec.analyze, texts)
        verify_result(all(item.mod and item.max_rule for item in analyses), source)
        report_speedup(source, texts, lifecodec.analyze, LIFEWEB_EXPRESSION, pass_count=2)


if __name__ == "__main__":
    main()
