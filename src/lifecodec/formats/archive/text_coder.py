# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Context mixing for text. A byte that continues a long match costs one binary decision."""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.formats.pack.entropy.table import allocate_large_table

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.archive.text_mixer import TextMixer
    from lifecodec.formats.pack.entropy.coder import ArithmeticCoder
    from lifecodec.formats.pack.entropy.mixer import combine_hash

MIN_FLAG_LENGTH = 12
MAX_MATCH_LENGTH = 32
HASH_MASK = 2**20 - 1
LITERAL, FLAG = range(2)  # the kinds of bit


class TextCoder:
    """Codes NUL-terminated strings, and adapts to each."""

    def __init__(self, coder: ArithmeticCoder) -> None:
        self._coder, self._mixer = coder, TextMixer(coder)
        self._history = allocate_array("B", 1024)
        self._size = MAX_MATCH_LENGTH  # leading zeros make every context valid
        self._positions = allocate_large_table(HASH_MASK + 1)
        self._hashes = allocate_array("i", 21)  # of the last 0 to 20 bytes
        self._match = self._match_length = self._miss_history = 0
        self._anchor = self._local_match = self._local_length = 0
        # Hashes. `_field` covers the line's separators so far, and the bytes after the last one.
        self._word = self._previous_word = self._line = self._field = self._separators = 0

    def code_string(self, text: bytes, max_length: cython.int) -> bytes:
        """Code `text`, which has no NUL. A decoder passes an empty `text`."""
        start: cython.int = self._size
        length: cython.int = 0
        while self._code_byte(text[length] if length < len(text) else 0):
            length += 1
            if length > max_length:
                raise make_corruption_error()
        return bytes(self._history[start : start + length])

    def _code_byte(self, byte: cython.int) -> cython.int:
        predicted: cython.int = self._history[self._match]
        if self._match_length < MIN_FLAG_LENGTH:
            byte = self._code_literal(byte, predicted, self._match_length)
        elif self._code_flag(byte == predicted, predicted):
            byte = predicted
        else:
            byte = self._code_literal(byte, predicted, MIN_FLAG_LENGTH)
        self._miss_history = (2 * self._miss_history + (byte != predicted)) & 0xFFFF
        self._match_length = (byte == predicted) * min(self._match_length + 1, MAX_MATCH_LENGTH)
        self._match += 1
        self._append_byte(byte)
        if not self._coder.is_binarizer:
            self._update_local_match(byte)
        return byte

    def _code_flag(self, bit: cython.int, predicted: cython.int) -> cython.int:
        if self._coder.is_binarizer:
            return self._coder.code_bit(bit, 32768)
        mixer: TextMixer = self._mixer
        local_state: cython.int = 2 * self._local_length
        local_state += self._history[self._local_match] == predicted
        mixer.contexts[0] = self._hashes[1]
        mixer.contexts[1] = self._hashes[3]
        mixer.contexts[2] = self._hashes[6]
        mixer.contexts[3] = self._hashes[20]
        mixer.contexts[4] = self._line
        mixer.contexts[5] = self._field
        mixer.contexts[6] = self._word
        mixer.contexts[7] = local_state
        mixer.contexts[8] = self._history[self._local_match] + 256 * min(self._local_length, 8)
        mixer.contexts[9] = combine_hash(self._word, self._previous_word)
        mixer.contexts[10] = self._miss_history + (self._match_length << 16)
        mixer.select_group(32 + predicted)
        return mixer.code_bit(bit, 0, FLAG, 128 + local_state, 256 + self._match_length, 0)

    def _code_literal(
        self, byte: cython.int, predicted: cython.int, state: cython.int
    ) -> cython.int:
        """`state` is the match length, or `MIN_FLAG_LENGTH` if `predicted` has been excluded."""
        shift: cython.int
        if self._coder.is_binarizer:
            for shift in range(7, -1, -1):
                self._coder.code_bit(byte >> shift & 1, 32768)
            return byte
        mixer: TextMixer = self._mixer
        local_byte: cython.int = self._history[self._local_match]
        mixer.contexts[0] = self._hashes[1]
        mixer.contexts[1] = self._hashes[2]
        mixer.contexts[2] = self._hashes[3]
        mixer.contexts[3] = self._hashes[4]
        mixer.contexts[4] = combine_hash(predicted, self._separators)
        mixer.contexts[5] = self._word
        mixer.contexts[6] = combine_hash(self._word, self._previous_word)
        mixer.contexts[7] = combine_hash(local_byte, self._separators)
        mixer.contexts[8] = predicted + 256 * state
        mixer.contexts[9] = self._field
        mixer.contexts[10] = local_byte + 256 * min(self._local_length, 8)
        character_class: cython.int = self._history[self._size - 1] & 0x78
        character_class += 128 * (self._word > 255)
        node: cython.int = 1
        nibble_node: cython.int = 1
        for shift in range(7, -1, -1):
            if shift & 3 == 3:
                mixer.select_group(node)
                nibble_node = 1
            weight_set: cython.int = shift < 4
            match_input: cython.int = 0
            if (256 + predicted) >> (shift + 1) == node:
                weight_set = 2 + 4 * state + min(self._miss_history >> state & 7, 3)
                match_input = 512 * (predicted >> shift & 1) - 256
            min_length: cython.int = state if match_input and state < MIN_FLAG_LENGTH else 0
            min_length = max(min_length, 2)
            if (256 + local_byte) >> (shift + 1) == node and self._local_length >= min_length:
                weight_set = 64 + 2 * min(self._local_length, 20) + (match_input != 0)
                match_input = 512 * (local_byte >> shift & 1) - 256
            second_set: cython.int = character_class + shift
            bit: cython.int = byte >> shift & 1
            bit = mixer.code_bit(bit, nibble_node, LITERAL, weight_set, second_set, match_input)
            node, nibble_node = 2 * node + bit, 2 * nibble_node + bit
        return node - 256

    def _append_byte(self, byte: cython.int) -> cython.int:
        order: cython.int
        if self._size + 1 == len(self._history):
            self._history = grow_array(self._history, self._size + 1)
        self._history[self._size] = byte
        self._size += 1
        for order in range(20, 0, -1):
            previous_hash: cython.longlong = self._hashes[order - 1]
            self._hashes[order] = (previous_hash * 773 + byte + 1) & 0x7FFFFFFF
        if byte <= ord("\n"):
            self._line = self._field = self._separators = 0
        else:
            self._line = combine_hash(self._line, byte)
            if byte == ord(" ") or byte == ord(",") or byte == ord(".") or byte == ord("/"):
                if self._history[self._size - 2] != byte:
                    self._separators = combine_hash(self._separators, byte)
                self._field = self._separators
            else:
                self._field = combine_hash(self._field, byte)
        if ord("a") <= byte | 32 <= ord("z"):
            self._word = combine_hash(self._word, byte | 32)
        else:
            if self._word > 255:
                self._previous_word = self._word
            self._word = byte
        self._update_match(combine_hash(20, self._hashes[20]))
        self._update_match(combine_hash(10, self._hashes[10]))
        self._update_match(combine_hash(5, self._hashes[5]))
        return 0

    def _update_local_match(self, byte: cython.int) -> cython.void:
        """Search after the anchor, to follow a distant copy of the text across small edits."""
        position: cython.int
        if self._local_length >= 8 and self._history[self._local_match] == byte:
            self._local_match += 1
            self._local_length = min(self._local_length + 1, MAX_MATCH_LENGTH)
        elif self._anchor:
            self._local_match, self._local_length = self._anchor, 0
            for position in range(self._anchor, min(self._anchor + 512, self._size)):
                if self._history[position - 1] == byte:
                    length: cython.int = self._measure_match(position)
                    if length > self._local_length:
                        self._local_match, self._local_length = position, length
        if self._local_length >= 8 and byte >= ord("A"):
            self._anchor = self._local_match
        elif self._match_length >= 14 and self._size - self._match > 65536:
            self._anchor = self._match

    def _update_match(self, context: cython.int) -> cython.void:
        """Switch to the last occurrence of `context` if its match is longer."""
        candidate: cython.int = self._positions[context & HASH_MASK]
        self._positions[context & HASH_MASK] = self._size
        if candidate and candidate != self._size and self._match_length < MAX_MATCH_LENGTH:
            length: cython.int = self._measure_match(candidate)
            if length > self._match_length:
                self._match, self._match_length = candidate, length

    def _measure_match(self, position: cython.int) -> cython.int:
        length: cython.int = 0
        while (
            length < MAX_MATCH_LENGTH
            and self._history[position - 1 - length] == self._history[self._size - 1 - length]
        ):
            length += 1
        return length
