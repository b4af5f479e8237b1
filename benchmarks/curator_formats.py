"""Glider databases, apgsearch logs, JSON and images, against RLE of the same patterns."""

import io
import random
from functools import partial

from PIL import Image

import lifecodec
from benchmarks.harness import CORPUS_DIRECTORY, measure_seconds, report_target, verify_result
from lifecodec import Pattern

FIELD_COMMENTS = ("GliderDB: period 1, moves (0, 0), size 1 x 1", "Rule range: B3/S23 to B3/S23")


def encode_patterns(format: str, patterns: list[Pattern]) -> bytes:
    if format == "gliderdb":  # with these comments, the serializer does not simulate
        patterns = [pattern.replace(comments=FIELD_COMMENTS) for pattern in patterns]
    lifecodec.write(file := io.BytesIO(), patterns, format)
    return file.getvalue()


def encode_log(apgcodes: list[str]) -> bytes:
    table = "".join(f"{code} {10**8 // rank}\n" for rank, code in enumerate(apgcodes, 1))
    samples = "".join(f"{code} {rank} {7 * rank}\n" for rank, code in enumerate(apgcodes, 1))
    header = "@RULE b3s23\n@SYMMETRY C1\n"
    return f"{header}\n@CENSUS TABLE\n{table}\n@SAMPLE_SOUPIDS\n{samples}".encode()


def encode_image(image_type: str, mode: str, image: Image.Image) -> bytes:
    image.convert(mode).save(file := io.BytesIO(), image_type)
    return file.getvalue()


def generate_soup_image(height: int) -> Image.Image:
    return Image.frombytes("1", (2048, height), random.Random(1).randbytes(256 * height))


def read_patterns(data: bytes) -> list[Pattern]:
    return list(lifecodec.read_all(io.BytesIO(data)))


def report_reader(title: str, data: bytes, tenth_data: bytes) -> None:
    """`tenth_data` has a tenth of the patterns or cells of `data`."""
    patterns = [pattern.bare() for pattern in read_patterns(data)]
    rle_data = encode_patterns("rle", patterns)
    verify_result(patterns and read_patterns(rle_data) == patterns, title)
    seconds, tenth_seconds, rle_seconds = (
        measure_seconds(read_patterns, text) for text in (data, tenth_data, rle_data)
    )
    speed, rle_speed = len(data) / seconds / 1e6, len(rle_data) / rle_seconds / 1e6
    detail = f"{speed:.0f} and {rle_speed:.0f} MB/s; {seconds / rle_seconds:.1f} times the time"
    report_target(f"{title}, bytes/s over RLE's", speed / rle_speed, minimum=0.2, detail=detail)
    growth = seconds / tenth_seconds
    report_target(f"{title}, time ratio for 10 times the size", growth, maximum=15)


def main() -> None:
    apgcodes = (CORPUS_DIRECTORY / "census.txt").read_text("ascii").split()[:50_000]
    report_reader("apgsearch log", encode_log(apgcodes), encode_log(apgcodes[::10]))
    objects = read_patterns("\n".join(apgcodes).encode())
    images = [generate_soup_image(height) for height in (4000, 400)]
    soups = [read_patterns(encode_image("BMP", "1", image)) for image in images]
    for format in ("gliderdb", "json", "jsonl"):
        encode = partial(encode_patterns, format)
        report_reader(f"`{format}`, small objects", encode(objects), encode(objects[::10]))
        report_reader(f"`{format}`, soup", *map(encode, soups))
    for image_type, mode in (("PNG", "1"), ("PNG", "RGB"), ("BMP", "RGB"), ("GIF", "L")):
        encode = partial(encode_image, image_type, mode)
        report_reader(f"{image_type} in mode {mode}, soup", *map(encode, images))
