"""PNG, BMP and GIF images as patterns."""

import io
import random
import struct
import sys
import zlib

import pytest
from PIL import Image
from support import GLIDER, get_error_message, read_with_errors, run_cli

from lifecodec import Limits, Pattern, loads, read, read_all

WHITE = (255, 255, 255, 255)


def draw_cells(pattern, size=(3, 3), color=(0, 0, 0, 255), background=WHITE):
    image = Image.new("RGBA", size, background)
    for x, y, _ in pattern.cells():
        image.putpixel((x, y), color)
    return image


def encode_image(image, image_type="PNG", **options):
    image.save(file := io.BytesIO(), image_type, **options)
    return file.getvalue()


@pytest.mark.parametrize("image_type", ["PNG", "BMP", "GIF"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_each_pixel_is_one_cell_at_its_coordinates(image_type, mode):
    glider = GLIDER.replace(position=(62, 2))
    data = encode_image(draw_cells(glider, (70, 6)).convert("RGB").convert(mode), image_type)
    assert loads(data) == glider


@pytest.mark.parametrize("color", [(254, 255, 255, 255), (255, 255, 254, 255), (9, 99, 0, 1)])
def test_any_visible_color_but_white_is_live(color):
    assert loads(encode_image(draw_cells(GLIDER, color=color))) == GLIDER


@pytest.mark.parametrize("image_type", ["PNG", "GIF"])
def test_transparent_pixel_is_dead(image_type):
    image = draw_cells(GLIDER, color=(255, 0, 0, 255), background=(0, 0, 0, 0))
    assert loads(encode_image(image, image_type)) == GLIDER


def test_16_bit_gray_is_not_clipped_to_white():
    image = Image.frombytes("I;16", (3, 1), struct.pack("<3H", 40_000, 65_535, 300))
    assert loads(encode_image(image)) == loads("obo!")


def test_animation_yields_first_frame_with_comment():
    frames = [draw_cells(GLIDER), draw_cells(GLIDER.flip())]
    pattern = loads(encode_image(frames[0], "GIF", save_all=True, append_images=frames[1:]))
    assert (pattern, pattern.comments) == (GLIDER, ("The first frame of an animated image",))


def test_image_is_read_only_if_named(tmp_path):
    rng = random.Random(1)
    soup = Pattern.from_cells((rng.randrange(700), rng.randrange(400)) for _ in range(9000))
    (tmp_path / "soup.bmp").write_bytes(encode_image(draw_cells(soup, (700, 400)), "BMP"))
    for image_type in ("png", "bmp", "gif"):
        (tmp_path / f"a.{image_type}").write_bytes(encode_image(draw_cells(GLIDER), image_type))
    skipped = []
    assert list(read_all(tmp_path, on_skip=lambda file, line: skipped.append(file))) == []
    assert len(skipped) == 4
    assert read(tmp_path / "soup.bmp") == soup
    assert "population 5" in run_cli("info", "-", input=(tmp_path / "a.gif").read_bytes()).stdout


@pytest.mark.parametrize("image_type", ["PNG", "BMP", "GIF"])
def test_truncated_image_is_one_error_or_complete(image_type):
    data = encode_image(draw_cells(GLIDER), image_type)
    for length in range(20, len(data)):
        actual, errors = read_with_errors(data[:length])
        assert (actual, len(errors)) in (([], 1), ([GLIDER], 0))
        assert all(f"the {image_type} image is corrupt or truncated" in text for text in errors)


def test_png_checksum_is_verified():
    data = bytearray(encode_image(draw_cells(GLIDER)))
    data[-13] ^= 1
    assert "corrupt or truncated" in get_error_message(loads, data)


def test_oversized_image_is_refused_before_decoding():
    data = bytearray(encode_image(draw_cells(GLIDER)))
    assert "Limits.unpacked=30 " in get_error_message(loads, data, limits=Limits(unpacked=30))
    data[16:24] = struct.pack(">2I", 100_000, 100_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    assert "exceeds the limit of 178,956,970 pixels" in get_error_message(loads, data)


def test_missing_pillow_is_reported(monkeypatch):
    data = encode_image(draw_cells(GLIDER))
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert "reading a PNG image requires Pillow" in get_error_message(loads, data)
