"""Write plaintext."""

import cython

from lifecodec.buffers.sink import ByteSink
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.shapes.runs import Cursor, Runs
from lifecodec.text.comment_fields import encode_comment_fields
from lifecodec.text.hash_comments import fold_long_lines


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    comments = encode_comment_fields(pattern)
    if not pattern.population:  # ordinary comments alone would not be detected as plaintext
        comments.insert(0, "Position: 0,0")
    lines = [f"!{' ' * line[:1].isspace()}{line}\n" for line in fold_long_lines(comments)]
    header = "".join(lines).encode()
    hint = "plaintext grows with the bounding box, so use rle or mc"
    limits.check_output(len(header) + (pattern.width + 1) * pattern.height, hint)
    runs: Runs = pattern._runs
    sink: ByteSink = ByteSink()
    sink.write(header)
    cursor: Cursor = Cursor(runs)
    offset: cython.Py_ssize_t = 0
    x: cython.longlong = 0
    y: cython.longlong = 0
    i: cython.int
    while run_count := cursor.read_block():
        for i in range(run_count):
            while y < cursor.ys[i]:
                offset = sink.put_repeated(offset, runs.width - x, ord("."))
                offset = sink.put_repeated(offset, 1, ord("\n"))
                x, y = 0, y + 1
            offset = sink.put_repeated(offset, cursor.xs[i] - x, ord("."))
            offset = sink.put_repeated(offset, cursor.lengths[i], ord("O"))
            x = cursor.xs[i] + cursor.lengths[i]
    offset = sink.put_repeated(offset, runs.width - x, ord("."))
    return sink.getvalue(sink.put_repeated(offset, runs.height > 0, ord("\n")))
