"""Format detection and segmentation must take time linear in the length of the text."""

import io

import lifecodec
from benchmarks.harness import measure_seconds, report_target, verify_result

GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!"
PROSE = "It came out of a soup yesterday, and I doubt that it is new. " * 4

# Each maps a repeat count to the text and its expected pattern count.
TEXT_GENERATORS = {
    "Forum thread": lambda n: (f"{PROSE}\n[code]{GLIDER}[/code]\n" * n, n),
    "Web page": lambda n: ("<html>" + f"<p>{PROSE}</p><pre>{GLIDER}</pre>\n" * n, n),
    "RLE bodies on one line": lambda n: ("3o! " * n, n),
    "Truncated RLE with spaces": lambda n: ("bo$2bo$3o$ " * 10 * n + "...", 0),
    "Prose only": lambda n: (f"{PROSE}\n" * n, 0),
}


def count_patterns(data):
    return sum(1 for _ in lifecodec.read_all(io.BytesIO(data), on_error=lambda error: None))


def main():
    for name, generate_text in TEXT_GENERATORS.items():
        times = []
        for repeat_count in (500, 5000):
            text, expected_count = generate_text(repeat_count)
            verify_result(count_patterns(text.encode()) == expected_count, name)
            times.append(measure_seconds(count_patterns, text.encode()))
        title = f"{name}, time ratio for 10 times the text"
        detail = f"{len(text) / 1000:,.0f} KB in {1000 * times[1]:.0f} ms"
        report_target(title, times[1] / times[0], maximum=15, detail=detail)
