# cython: boundscheck=False, wraparound=False
"""Count the runs of a huge RLE body without storing them, so that its refusal takes no memory."""

from collections.abc import Iterable

import cython

from lifecodec.limits import Limits

# Counts, white space and the prefixes of high states are ignored, which can only merge runs.
_IGNORED_BYTES = bytes(range(256)).translate(None, b"bo.$!#=ABCDEFGHIJKLMNOPQRSTUVWX")
_NORMALIZE_TAGS = bytes.maketrans(b"bo$#=", b".A.!!")


def check_run_count(body_chunks: Iterable[bytes], limits: Limits) -> None:
    """Raise `LimitError` if the body that `body_chunks` starts with certainly has too many runs."""
    run_count: cython.longlong = 0
    previous: cython.uchar = ord(".")
    chunk: bytes
    i: cython.Py_ssize_t
    for chunk in body_chunks:
        tags: bytes = chunk.translate(_NORMALIZE_TAGS, _IGNORED_BYTES)
        end: cython.Py_ssize_t = tags.find(b"!")
        for i in range(len(tags) if end < 0 else end):
            tag: cython.uchar = tags[i]
            run_count += (tag != previous) & (tag != ord("."))
            previous = tag
        limits.check_runs(run_count)
        if end >= 0:
            return
