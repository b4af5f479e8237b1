"""What a front end, such as the web page, needs besides the functions of `lifecodec`."""

__lazy_modules__ = ["lifecodec.life.filtering", "lifecodec.writer.encoder"]

from lifecodec.containers.file_names import split_file_name
from lifecodec.errors import make_memory_error
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS
from lifecodec.life.filtering import identify_cached
from lifecodec.life.identification import get_simulation_error
from lifecodec.render.palette import FOREGROUND, PALETTE, to_palette_indices
from lifecodec.render.raster import Raster, rasterize, rasterize_window
from lifecodec.writer.encoder import Encoder, encode_file

__all__ = [
    "FOREGROUND",
    "FORMATS",
    "PALETTE",
    "WRITABLE_FORMATS",
    "Encoder",
    "Raster",
    "encode_file",
    "get_simulation_error",
    "identify_cached",
    "make_memory_error",
    "rasterize",
    "rasterize_window",
    "split_file_name",
    "to_palette_indices",
]
