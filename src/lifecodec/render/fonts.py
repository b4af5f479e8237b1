"""Rasterize text, with font fallback."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from lifecodec.render.palette import FOREGROUND
from lifecodec.render.sheet import FONT_SIZE, LINE_HEIGHT

# Pillow's built-in font ("") covers little beyond ASCII. The others are system fonts.
_FONTS = (
    "",
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc"),  # Linux
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf"),  # Windows
    "Arial Unicode.ttf",  # macOS
)
_GRAY_TO_PALETTE = bytes(round(level * FOREGROUND / 255) for level in range(256))


def render_text(text: str, max_width: int) -> Image.Image:
    """Render one line in the palette's grays. A missing glyph is escaped, as in `\\u6f22`."""
    name = next((name for name in _FONTS if all(_has_glyph(name, char) for char in text)), None)
    if name is None:
        name = max(_FONTS, key=lambda name: sum(_has_glyph(name, char) for char in text))
        text = "".join(char if _has_glyph(name, char) else ascii(char)[1:-1] for char in text)
    font = _load_font(name)
    assert font is not None
    image = Image.new("L", (int(font.getlength(text)) + 2, LINE_HEIGHT))
    ImageDraw.Draw(image).text((1, FONT_SIZE), text, 255, font, anchor="ls")
    if image.width > max_width:
        image = image.resize((max_width, LINE_HEIGHT))
    return Image.frombytes("P", image.size, image.tobytes().translate(_GRAY_TO_PALETTE))


@cache
def _load_font(name: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont | None:
    try:
        return ImageFont.truetype(name, FONT_SIZE) if name else ImageFont.load_default(FONT_SIZE)
    except OSError:
        return None


@cache
def _has_glyph(font_name: str, char: str) -> bool:
    """Compare with U+10FFFF, because a font renders all missing characters as the same glyph."""
    font = _load_font(font_name)
    if font is None:
        return False
    return char.isascii() or bytes(font.getmask(char)) != bytes(font.getmask("\U0010ffff"))
