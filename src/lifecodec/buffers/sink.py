"""Buffered output for hot loops that produce one byte at a time. The buffer fits the CPU cache."""

from io import BytesIO

import cython

from lifecodec.limits import Limits


class ByteSink:
    """The caller writes to `buffer`, tracks the offset, and flushes when it exceeds the threshold.

    `buffer` extends 8,192 bytes beyond `flush_threshold`, so no check is needed after each byte.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        if not cython.compiled:
            self.buffer = bytearray(20480)
        self.flush_threshold = 12288
        self._stream: BytesIO | None = None
        self._limits = limits
        self._staged_size = self._staging_capacity = 0

    def reserve_staging(self, capacity: int) -> None:
        """Let `stage` accept `capacity` bytes before it needs the GIL."""
        # Unlike `bytearray`, this does not touch the pages, so the unused ones cause no faults.
        self._staging, self._staging_capacity = BytesIO(bytes(capacity)).getbuffer(), capacity

    @cython.boundscheck(False)
    @cython.wraparound(False)
    @cython.initializedcheck(False)
    def stage(self, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Like `flush`, for a caller that may not hold the GIL."""
        start: cython.Py_ssize_t = self._staged_size
        if start + size >= self._staging_capacity:
            with cython.gil:
                return self.flush(size)
        _copy_buffer(self, self._staging, start, size)
        self._staged_size += size
        return 0

    def flush(self, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Append `buffer[:size]` to the output, and return the new offset, 0."""
        self.write(bytes(self.buffer[:size]))
        return 0

    def write(self, data: bytes | memoryview):  # type: ignore[no-untyped-def]
        """Append `data` to the output, bypassing `buffer`."""
        if self._stream is None:
            self._stream = BytesIO()
        if self._staged_size:
            self._stream.write(self._staging[: self._staged_size])
            self._staged_size = 0
        if self._limits is not None:
            self._limits.check_output(self._stream.tell() + len(data))
        self._stream.write(data)

    def clear(self) -> cython.void:
        self._stream, self._staged_size = None, 0

    def getvalue(self, size: cython.Py_ssize_t = 0) -> bytes:
        """Return the output followed by `buffer[:size]`, and clear the sink."""
        if self._stream is None:
            if self._staged_size:
                return bytes(self.getbuffer(size))
            chunk = self.buffer[:size]  # already bytes if compiled, where the call is slow
            return chunk if isinstance(chunk, bytes) else bytes(chunk)
        self.flush(size)
        data, self._stream = self._stream.getvalue(), None
        return data

    def getbuffer(self, size: cython.Py_ssize_t) -> memoryview:
        """Like `getvalue`, but do not copy staged output. The next `stage` overwrites the view."""
        if self._stream is not None or self._staged_size + size >= self._staging_capacity:
            self.flush(size)
            return memoryview(self.getvalue())
        self.stage(size)
        size, self._staged_size = self._staged_size, 0
        return memoryview(self._staging)[:size]

    def put_repeated(
        self, offset: cython.Py_ssize_t, count: cython.longlong, byte: cython.uchar
    ) -> cython.Py_ssize_t:
        """Write `count` copies of `byte` at `offset`, flushing as needed. Return the new offset."""
        i: cython.Py_ssize_t
        while count > 0:
            if offset > self.flush_threshold:
                offset = self.flush(offset)
            # A fixed 32 bytes compile to two vector stores. A variable length stalls the pipeline.
            for i in range(32):
                self.buffer[offset + i] = byte
            offset += min(count, 32)
            count -= 32
        return offset

    @cython.cdivision(True)
    def put_decimal(self, offset: cython.Py_ssize_t, value: cython.longlong) -> cython.Py_ssize_t:
        """Write `value` in decimal at `offset`, and return the new offset."""
        if value < 0:
            self.buffer[offset] = ord("-")
            offset += 1
            value = -value
        magnitude: cython.ulonglong = value
        if magnitude < 100_000_000:
            return _put_digits(self, offset, magnitude, 1)
        offset = self.put_decimal(offset, magnitude // 100_000_000)
        return _put_digits(self, offset, magnitude % 100_000_000, 8)


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
@cython.cdivision(True)
def _put_digits(
    sink: ByteSink, offset: cython.Py_ssize_t, value: cython.ulonglong, min_size: cython.int
) -> cython.Py_ssize_t:
    """Write a `value` below 10^8 with no branch, by dividing in lanes of 32, 16 and 8 bits."""
    hundreds_mask: cython.ulonglong = 0x0000007F0000007F
    tens_mask: cython.ulonglong = 0x000F000F000F000F
    digits: cython.ulonglong = value // 10000 | value % 10000 << 32
    quotients: cython.ulonglong = digits * 10486 >> 20 & hundreds_mask
    digits = quotients | digits - 100 * quotients << 16
    quotients = digits * 103 >> 10 & tens_mask
    digits = quotients | digits - 10 * quotients << 8
    size: cython.int = 1 + (value > 9) + (value > 99) + (value > 999) + (value > 9999)
    size = max(size + (value > 99999) + (value > 999999) + (value > 9999999), min_size)
    zeros: cython.ulonglong = 0x3030303030303030
    digits = (digits | zeros) >> 8 * (8 - size)
    i: cython.Py_ssize_t
    for i in range(8):
        sink.buffer[offset + i] = digits >> 8 * i & 255
    return offset + size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
@cython.boundscheck(False)
@cython.wraparound(False)
def _copy_buffer(
    sink: ByteSink, target: cython.uchar[::1], start: cython.Py_ssize_t, size: cython.Py_ssize_t
) -> cython.void:
    i: cython.Py_ssize_t
    for i in range(size):
        target[start + i] = sink.buffer[i]
