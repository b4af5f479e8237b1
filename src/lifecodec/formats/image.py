"""Parse a PNG, BMP or GIF image. A pixel is a live cell unless it is white or transparent."""

import warnings
from io import BytesIO
from typing import Any

import cython

from lifecodec.detection.magic_lines import get_image_type
from lifecodec.errors import Error, LimitError, ParseError, UnknownFormatError
from lifecodec.formats.protocol import ParserEvents
from lifecodec.formats.records import ParseContext
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import UNSTATED_RULE
from lifecodec.shapes.runs import Builder
from lifecodec.text.line_buffer import LineBuffer

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.records import make_record

# Pillow stores a colour pixel in this many bytes.
_PIXEL_SIZE = 4
# Pixels are converted in strips of about this many, which fit in the processor's cache.
_STRIP_PIXEL_COUNT = 2**17


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    try:
        yield make_record(_read_pattern(buffer, context), 1)
    except Error as error:
        raise error.attach_location(None, 1, 1) from None


def _read_pattern(buffer: LineBuffer, context: ParseContext) -> Pattern:
    image_type = get_image_type(buffer.head)
    if image_type is None:
        raise UnknownFormatError("expected a PNG, BMP or GIF image")
    image, is_animated = _load_image(b"".join(buffer.iter_raw_chunks()), image_type, context.limits)
    builder: Builder = context.reset_builder()
    width, height = image.size
    strip_height = max(1, _STRIP_PIXEL_COUNT // width)
    table = _build_state_table(image)
    for top in range(0, height, strip_height):
        strip = image.crop((0, top, width, min(height, top + strip_height)))
        _add_rows(builder, _get_pixel_bytes(strip), table, width, top)
    runs = builder.finish()
    comments = ("The first frame of an animated image",) if is_animated else ()
    return Pattern(runs, (builder.left, builder.top), UNSTATED_RULE, comments=comments)


def _load_image(data: bytes, image_type: str, limits: Limits) -> tuple[Any, bool]:
    """Return the decoded first frame, and whether there are more."""
    try:
        from PIL import Image, UnidentifiedImageError  # noqa: PLC0415 (the web page has no Pillow)
    except ImportError:
        raise Error(f"reading a {image_type} image requires Pillow") from None
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(BytesIO(data), formats=[image_type])
            limits.check_unpacked(image.width * image.height * _PIXEL_SIZE)
            is_animated = getattr(image, "is_animated", False)
            image.verify()  # the checksums of a PNG; the image must then be opened again
            image = Image.open(BytesIO(data), formats=[image_type])
            image.load()
    except Image.DecompressionBombError:
        max_pixel_count = 2 * (Image.MAX_IMAGE_PIXELS or 0)
        raise LimitError(f"the image exceeds the limit of {max_pixel_count:,} pixels") from None
    except LimitError, MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise many types for corrupt data
        detail = "invalid header" if isinstance(error, UnidentifiedImageError) else error
        raise ParseError(f"the {image_type} image is corrupt or truncated: {detail}") from None
    return image, is_animated


def _build_state_table(image: Any) -> bytes:
    """Map each byte that `_get_pixel_bytes` returns to a state."""
    if image.mode not in ("1", "L", "P", "I;16"):
        return bytes([0] + [1] * 255)
    if image.mode == "I;16":
        return bytes([1] * 255 + [0])
    # One pixel of each value, with the palette and transparency of `image`.
    samples = image.crop((0, 0, 256, 1))
    samples = samples.convert("L") if image.mode == "1" else samples
    samples.frombytes(bytes(range(256)))
    return bytes([value > 0 for value in _compute_mask(samples)])


def _get_pixel_bytes(image: Any) -> bytes:
    """Return one byte per pixel."""
    if image.mode == "I;16":  # Pillow's conversions would clip the values to 255
        return image.tobytes("raw", "I;16B")[::2]
    if image.mode == "1":
        return image.tobytes("raw", "L")
    return image.tobytes() if image.mode in ("L", "P") else _compute_mask(image)


def _compute_mask(image: Any) -> bytes:
    """Return one byte per pixel, which is 0 if the pixel is white or transparent."""
    has_alpha: cython.bint = image.has_transparency_data
    mode = "RGBA" if has_alpha else "RGB"
    image = image if image.mode == mode else image.convert(mode)
    pixels: bytes = image.tobytes("raw", "RGBA" if has_alpha else "RGBX")
    mask: bytearray = bytearray(len(pixels) // 4)
    _fill_mask(mask, pixels, 0 if has_alpha else 255)
    return bytes(mask)


@cython.cfunc
@cython.boundscheck(False)
@cython.wraparound(False)
def _fill_mask(
    mask: cython.uchar[::1], pixels: cython.const[cython.uchar][::1], min_alpha: cython.uchar
) -> cython.void:
    i: cython.Py_ssize_t
    for i in range(len(mask)):
        darkest: cython.uchar = pixels[4 * i] & pixels[4 * i + 1] & pixels[4 * i + 2]
        mask[i] = (darkest != 255) & (pixels[4 * i + 3] | min_alpha != 0)


@cython.cfunc
@cython.boundscheck(False)
@cython.wraparound(False)
def _add_rows(
    builder: Builder, pixels: bytes, table: bytes, width: cython.Py_ssize_t, top: cython.longlong
) -> cython.void:
    offset: cython.Py_ssize_t = 0
    y: cython.longlong = top
    i: cython.Py_ssize_t
    while offset < len(pixels):
        x: cython.Py_ssize_t = 0
        while x < width:
            bits: cython.ulonglong = 0
            for i in range(min(64, width - x)):
                index: cython.uchar = pixels[offset + x + i]
                state: cython.ulonglong = table[index]
                bits |= state << i
            if bits:
                builder.add_bits(x, y, bits)
            x += 64
        offset, y = offset + width, y + 1
