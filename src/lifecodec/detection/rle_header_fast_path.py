# cython: boundscheck=False, wraparound=False
"""The RLE header with Golly's exact spacing. `rle_header.py` would dominate a small pattern."""

import cython

from lifecodec.rules import LIFE

if not cython.compiled:  # the .pxd file cimports this
    from lifecodec.text.scans import has_only_rle_cells

_LIFE = cython.declare(str, LIFE)
_LIFE_BYTES = cython.declare(bytes, LIFE.encode())


def has_standard_start(head: bytes) -> bool:
    """Return True for a standard header after any `#` lines but MCell's, or for bodies alone."""
    offset: cython.Py_ssize_t = 0
    while offset + 1 < len(head) and head[offset] == ord("#") and head[offset + 1] not in b"Mm":
        while offset < len(head) and head[offset] != ord("\n"):
            offset += 1
        offset += 1
    if find_standard_header_end(head, offset):
        return True
    if not head or head[0] not in b"0123456789bo" or not has_only_rle_cells(head):
        return False
    return 0 <= head.find(b"$") < head.find(b"!") and b"o" in head


def find_standard_header_end(data: bytes, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the line at `offset` if it is a standard header, and otherwise 0."""
    offset = _skip_size(data, offset, b"x = ")
    if not (offset and (offset := _skip_size(data, offset, b", y = "))):
        return 0
    start: cython.Py_ssize_t = _skip_key(data, offset, b", rule = ")
    offset = start
    has_comma: cython.bint = False
    while start and offset < len(data) and data[offset] > 32 and data[offset] not in b"<$!":
        has_comma |= data[offset] == ord(",")
        if has_comma and data[offset] == ord("="):  # another setting follows the rule
            return 0
        offset += 1
    is_line_end: cython.bint = start < offset < len(data) and data[offset] in b"\r\n"
    return offset if is_line_end and data[offset - 1] != ord(",") else 0


def parse_standard_header(
    data: bytes, offset: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> tuple[int, int, str]:
    """Return the width, height and rule."""
    x_end: cython.Py_ssize_t = _skip_digits(data, offset + 4)
    y_end: cython.Py_ssize_t = _skip_digits(data, x_end + 6)
    is_life: cython.bint = end == y_end + 15 == _skip_key(data, y_end + 9, _LIFE_BYTES)
    rule = _LIFE if is_life else data[y_end + 9 : end].decode("utf-8")
    return _parse_decimal(data, offset + 4, x_end), _parse_decimal(data, x_end + 6, y_end), rule


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _skip_key(data: bytes, offset: cython.Py_ssize_t, key: bytes) -> cython.Py_ssize_t:
    """Return the offset after `key`, or 0 if it is not at `offset`."""
    if offset + len(key) > len(data):
        return 0
    differences: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(len(key)):
        differences |= data[offset + i] ^ key[i]
    return 0 if differences else offset + len(key)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _skip_digits(data: bytes, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while offset < len(data) and ord("0") <= data[offset] <= ord("9"):
        offset += 1
    return offset


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _skip_size(data: bytes, offset: cython.Py_ssize_t, key: bytes) -> cython.Py_ssize_t:
    """Return the offset after `key` and a number of up to 18 digits, or 0 if either is missing."""
    start: cython.Py_ssize_t = _skip_key(data, offset, key)
    offset = _skip_digits(data, start)
    return offset if 0 < start < offset <= start + 18 else 0


@cython.cfunc
@cython.exceptval(check=False)
def _parse_decimal(
    data: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.longlong:
    value: cython.longlong = 0
    i: cython.Py_ssize_t
    for i in range(start, end):
        value = 10 * value + data[i] - ord("0")
    return value
