# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The fallback mode, which codes any pattern run by run."""

import cython

from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.limits import MAX_EXTENT

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.mixer import RUN, Mixer, combine_hash
    from lifecodec.shapes.runs import Builder, Cursor, Runs


class RunCoder:
    """Codes each run as its row delta, the gap before it, its length and its state."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        self._value_hash = self._run_hash = self._previous_run_hash = self._row_hash = 0

    def code_runs(self, runs: Runs | None, builder: Builder) -> None:
        """Encode `runs`, or decode into `builder` if `runs` is None."""
        mixer: Mixer = self._mixer
        cursor: Cursor = Cursor(Builder().finish() if runs is None else runs)
        self._begin_field(0)
        count: cython.longlong = mixer.code_unsigned(0 if runs is None else runs.count, MAX_EXTENT)
        if runs is None:
            builder.limits.check_runs(count)
        x: cython.longlong = 0
        y: cython.longlong = 0
        length: cython.longlong = 0
        state: cython.longlong = 0
        run_end: cython.longlong = 0
        row: cython.longlong = 0
        row_start: cython.longlong = 0
        i: cython.longlong
        for i in range(count):
            if runs is not None:
                index: cython.int = i & 255
                if not index:
                    cursor.read_block()
                x, y = cursor.xs[index], cursor.ys[index]
                length, state = cursor.lengths[index], cursor.states[index]
            self._begin_field(1)
            y = row + self._record_value(mixer.code_unsigned(y - row, MAX_EXTENT - row))
            if y > row:
                self._row_hash = 0
                self._begin_field(2)
                x = row_start + self._record_value(mixer.code_signed(x - row_start, MAX_EXTENT))
                if not 0 <= x <= MAX_EXTENT:
                    raise make_corruption_error()
                row_start = x
            else:
                self._begin_field(3)
                gap: cython.longlong = mixer.code_unsigned(x - run_end, MAX_EXTENT - run_end)
                x = run_end + self._record_value(gap)
            self._begin_field(4)
            length = 1 + self._record_value(mixer.code_unsigned(length - 1, MAX_EXTENT - x - 1))
            self._begin_field(5)
            state = 1 + self._record_value(mixer.code_unsigned(state - 1, 254))
            if runs is None:
                builder.add_run(x, y, length, state)
            run_end, row = x + length, y
            self._previous_run_hash, self._run_hash = self._run_hash, 0

    def _begin_field(self, field: cython.int) -> None:
        run_context: cython.int = combine_hash(field, self._run_hash)
        self._mixer.begin_element(RUN)
        self._mixer.add_context(field)
        self._mixer.add_context(combine_hash(field, self._value_hash))
        self._mixer.add_context(combine_hash(run_context, self._previous_run_hash))
        self._mixer.add_context(combine_hash(field, self._row_hash))

    def _record_value(self, value: cython.longlong) -> cython.longlong:
        self._value_hash = combine_hash(value >> 31, value)
        self._run_hash = combine_hash(self._run_hash, self._value_hash)
        self._row_hash = combine_hash(self._row_hash, self._value_hash)
        return value
