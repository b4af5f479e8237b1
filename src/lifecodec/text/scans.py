# cython: boundscheck=False, wraparound=False
"""Linear scans over the bytes of a text."""

import cython


def count_line_ends(
    data: bytes, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    total: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    while start < end:
        # A one-byte sum is vectorized, and ten times as fast as bytes.count.
        block_end: cython.Py_ssize_t = min(start + 240, end)
        block_count: cython.uchar = 0
        for i in range(start, block_end):
            block_count += data[i] == ord("\n")
        total += block_count
        start = block_end
    return total


def is_normalized(data: bytes) -> cython.bint:
    """Return True if `data` is ASCII that ends in LF, with no control character but tab and LF."""
    has_special: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(len(data)):
        character: cython.uchar = data[i]
        has_special |= (character > 127) | ((character < 32) & (character != 9) & (character != 10))
    return not has_special and data[len(data) - 1] == ord("\n")


def has_control_characters(data: bytes) -> cython.bint:
    """White space and backspace do not count."""
    has_control: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(len(data)):
        character: cython.uchar = data[i]
        has_control |= (character < 8) | ((character > 13) & (character < 32))
    return has_control


def has_only_rle_cells(data: bytes) -> cython.bint:
    """Return True if `data` has only line ends and the characters of two-state RLE bodies."""
    has_other: cython.uchar = 0
    i: cython.Py_ssize_t
    for i in range(len(data)):
        character: cython.uchar = data[i]
        is_digit: cython.uchar = (character >= ord("0")) & (character <= ord("9"))
        is_cell: cython.uchar = (character == ord("b")) | (character == ord("o"))
        is_separator: cython.uchar = (character == ord("$")) | (character == ord("!"))
        has_other |= 1 ^ (is_digit | is_cell | is_separator | (character == ord("\n")))
    return not has_other


def skip_comments(data: bytes, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the offset of the first row: text that is not white space or a `#` or `!` line."""
    while offset < len(data):
        character: cython.uchar = data[offset]
        if character in b" \t\n\f":
            offset += 1
        # MCell stores its cells in `#` lines, so its first line counts as a row.
        elif character not in b"#!" or (data[offset + 1] in b"Mm" and _is_mcell(data, offset)):
            break
        else:
            while offset < len(data) and data[offset] != ord("\n"):
                offset += 1
    return offset


@cython.cfunc
def _is_mcell(data: bytes, offset: cython.Py_ssize_t) -> cython.bint:
    return data[offset : offset + 7].lower().rstrip() == b"#mcell"


def make_alphabet(dead: bytes, live: bytes) -> bytes:
    """Map each character to 0 for a dead cell, 1 for a live cell, or 2 for anything else."""
    return bytes([0 if byte in dead else 1 if byte in live else 2 for byte in range(256)])


def is_grid_row(
    data: bytes, offset: cython.Py_ssize_t, alphabet: bytes, has_counts: cython.bint
) -> cython.bint:
    """Test the first eight characters: a word or RLE may start with a cell, but not with eight."""
    end: cython.Py_ssize_t = offset + 8
    while offset < end and (
        alphabet[data[offset]] < 2 or (has_counts and ord("0") <= data[offset] <= ord("9"))
    ):
        offset += 1
    if offset == end or data[offset] == ord("\n"):
        return True
    return data[offset] == ord(" ") and data[offset + 1] in b" \n"
