# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A binary arithmetic coder that both encodes and decodes."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.errors import ParseError


def make_corruption_error() -> ParseError:
    return ParseError("the pack data is corrupt or truncated")


class ArithmeticCoder:
    """An encoder, or a decoder of `codeword` if that is not None.

    A decoder also re-encodes its bits, so `flush_codeword` returns the canonical form of its input.
    """

    def __init__(self, codeword: bytes | None = None) -> None:
        self.is_decoder = codeword is not None
        self.byte_count = self._low = self._recorded_count = self._available_count = 0
        self._is_recording = self._is_transcoder = self.is_binarizer = False
        self._output = allocate_array("B", 64)
        self._input: bytes = (codeword or b"") + bytes(5)
        self._range = 1
        self._range <<= 40
        self._code_offset = int.from_bytes(self._input[:5])

    def code_bit(self, bit: cython.int, probability: cython.int) -> cython.int:
        """Code `bit`. `probability` is that of a 1, in units of 1/65536, and must not be 0."""
        if self._is_recording:
            bit = self._record_bit(bit, probability)
            if self.is_binarizer or self._is_transcoder:
                return bit
        split_point: cython.longlong = (self._range >> 16) * probability
        if self.is_decoder:
            bit = self._code_offset < split_point
        if bit:
            self._range = split_point
        else:
            self._range -= split_point
            self._low += split_point
            if self.is_decoder:
                self._code_offset -= split_point
        while not self._range >> 32:
            self._shift_byte()
            if self.is_decoder:
                offset: cython.Py_ssize_t = self.byte_count + 4
                if offset >= len(self._input):
                    raise make_corruption_error()
                self._code_offset = self._code_offset << 8 | self._input[offset]
        return bit

    def start_recording(self, is_binarizer: cython.bint = False) -> None:
        """Keep each bit that this encoder gets from now on, with its probability.

        A binarizer does not code the bits, so a model may skip their prediction.
        """
        self._is_recording, self._recording = True, allocate_array("i", 64)
        self.is_binarizer = is_binarizer

    def start_transcoding(self) -> None:
        """Supply the recorded bits to a decoding model, and record its probabilities instead."""
        self._available_count, self._recorded_count = self._recorded_count, 0
        self.is_binarizer, self._is_transcoder = False, True

    def replay_recording(self, source: ArithmeticCoder) -> bool:
        """Code the recorded bits of `source`. A decoder returns False if it reads other bits."""
        i: cython.Py_ssize_t
        for i in range(source._recorded_count):
            bit: cython.int = source._recording[i] & 1
            if self.code_bit(bit, source._recording[i] >> 1) != bit:
                return False
        return True

    def _record_bit(self, bit: cython.int, probability: cython.int) -> cython.int:
        if self._is_transcoder:
            if self._recorded_count == self._available_count:
                raise make_corruption_error()
            bit = self._recording[self._recorded_count] & 1
        elif self._recorded_count == len(self._recording):
            self._recording = grow_array(self._recording, self._recorded_count)
        self._recording[self._recorded_count] = 2 * probability + (bit != 0)
        self._recorded_count += 1
        return bit

    def copy(self) -> ArithmeticCoder:
        """Return a snapshot of this encoder, for rollback."""
        clone: ArithmeticCoder = ArithmeticCoder()
        clone._output = grow_array(self._output[: self.byte_count + 1], self.byte_count + 1)
        clone.byte_count, clone._low, clone._range = self.byte_count, self._low, self._range
        return clone

    def flush_codeword(self, digit_bits: cython.int) -> tuple[bytes, int]:
        """Return the codeword and its length in bits, a multiple of `digit_bits`.

        It is the shortest that decodes identically with any suffix, so the code is prefix-free.
        """
        bit_count: cython.longlong = (8 * self.byte_count - 1 + digit_bits) // digit_bits
        bit_count *= digit_bits
        while True:
            step: cython.longlong = 1
            step <<= 40 + 8 * self.byte_count - bit_count
            start: cython.longlong = (self._low + step - 1) // step * step
            if start + step <= self._low + self._range:
                break
            bit_count += digit_bits
        self._low, self._range = start, 0
        self._shift_byte()
        while 8 * self.byte_count < bit_count:
            self._shift_byte()
        return bytes(self._output[: (bit_count + 7) // 8]), bit_count

    def _shift_byte(self) -> None:
        high_bits: cython.longlong = self._low >> 32
        offset: cython.Py_ssize_t = self.byte_count
        carry: cython.longlong = high_bits >> 8
        while carry:
            offset -= 1
            carry += self._output[offset]
            self._output[offset] = carry & 255
            carry >>= 8
        if self.byte_count == len(self._output):
            self._output = grow_array(self._output, self.byte_count)
        self._output[self.byte_count] = high_bits & 255
        self.byte_count += 1
        self._low = (self._low - (high_bits << 32)) << 8
        self._range <<= 8
