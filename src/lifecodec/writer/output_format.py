"""Select the output format from a file name."""

__lazy_modules__ = ["mimetypes"]

import os
from mimetypes import MimeTypes

from lifecodec.containers.atomic_write import OutputTarget
from lifecodec.containers.file_names import split_file_name
from lifecodec.errors import Error
from lifecodec.formats.registry import find_format_by_extension

_UNSUPPORTED_EXTENSION_HINTS = {
    **dict.fromkeys((".zip", ".tar", ".tgz"), "archives are read-only; write a file or directory"),
    **dict.fromkeys((".png", ".svg", ".gif"), "use `lifecodec show` to render images"),
}

# Supplements the table of the mimetypes module.
_NON_PATTERN_EXTENSIONS = {
    *(".7z", ".db", ".docx", ".ini", ".ipynb", ".lua", ".md", ".npy", ".npz", ".ods"),
    *(".pkl", ".rar", ".rule", ".sqlite", ".table", ".toml", ".tree", ".webp", ".xlsx"),
    *(".yaml", ".yml"),
}


def resolve_output_format(target: OutputTarget, format: str | None) -> str:
    """Return `format` if it is set, else the format of the extension of `target`, else `rle`."""
    if not isinstance(target, str | os.PathLike):
        target = str(getattr(target, "name", ""))
    file_name = str(os.fspath(target))
    stem, extension, _ = split_file_name(file_name)
    if extension == ".txt" and stem.lower().endswith(".db"):
        extension = ".db.txt"
    if extension in _UNSUPPORTED_EXTENSION_HINTS:
        raise Error(f"cannot write {extension}: {_UNSUPPORTED_EXTENSION_HINTS[extension]}")
    if not format and is_non_pattern_extension(extension):
        message = f"{extension} is not a pattern file extension; specify the format, as with --to"
        raise Error(message).attach_location(file_name)
    inferred_format = find_format_by_extension(extension)
    return format or (inferred_format.name if inferred_format else "rle")


def is_non_pattern_extension(extension: str) -> bool:
    """Return True if `extension` is known to belong to another file type."""
    if extension in ("", ".txt", ".text", ".bin") or find_format_by_extension(extension):
        return False
    name = f"a{extension}"
    return extension in _NON_PATTERN_EXTENSIONS or bool(MimeTypes().guess_type(name, False)[0])
