"""`identify` from RLE in other rules, for each source of the corpus's objects, against lifeweb."""

import lifecodec
from benchmarks.harness import verify_result
from benchmarks.lifeweb import apply_to_texts, iter_object_sources, report_speedup

LIFEWEB_EXPRESSION = "getApgcode(identifyPeriodic(parse(text).shrinkToFit(), 1000, false, false))"


def main():
    for source, rows in iter_object_sources():
        texts = [row["rle"] for row in rows]
        periods = [item.period for item in apply_to_texts(lifecodec.identify, texts)]
        verify_result(periods == [row["period"] for row in rows], source)
        report_speedup(source, texts, lifecodec.identify, LIFEWEB_EXPRESSION, pass_count=3)


if __name__ == "__main__":
    main()
