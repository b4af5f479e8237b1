# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""LZ77 over runs, for lattices. Encoding and decoding take a few nanoseconds per run.

A token is a run as (dy, dx, length, state). dx is relative to the end of the previous run, or in a
new row to the start of the previous row. A phrase is a literal token or a (distance, length) match.
"""

import cython

from lifecodec.buffers.arrays import allocate_array, grow_array
from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.limits import MAX_EXTENT

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.buffers.bits import bit_length
    from lifecodec.formats.pack.entropy.mixer import RUN, Mixer, combine_hash
    from lifecodec.shapes.runs import Builder, Cursor, Runs

WINDOW_SIZE = 0x400000
# These two limit only the parser.
MAX_DISTINCT_TOKENS = 0x4000
MAX_CHAIN_LENGTH = 24


def estimate_repetition(runs: Runs) -> float:
    """Return the fraction of runs that end a repeated sequence of 30, from a 1/64 sample."""
    cursor: Cursor = Cursor(runs)
    fingerprints: list[int] = []
    fingerprint: cython.longlong = 0
    run_end: cython.longlong = 0
    i: cython.int
    while block_size := cursor.read_block():
        for i in range(block_size):
            gap: cython.longlong = cursor.xs[i] - run_end
            run_end = cursor.xs[i] + cursor.lengths[i]
            fingerprint -= fingerprint >> 58 << 58
            token: cython.longlong = ((gap & 0xFFF) << 12) + (cursor.lengths[i] & 0xFFF)
            fingerprint = 4 * fingerprint + token * 0x2F0B4C47
            if not (fingerprint >> 24) & 63:
                fingerprints.append(fingerprint)
    # A strictly periodic pattern may have no sampled fingerprint.
    return 1 - len(set(fingerprints)) / len(fingerprints) if fingerprints else 1.0


class PhraseParser:
    """A greedy hash-chain parser. It aborts early on a pattern that needs many phrases."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self._token_count = runs, 0
        self._tokens = allocate_array("q", 64)
        self._token_ids = allocate_array("H", 1)

    def parse_phrases(self, max_count: cython.longlong) -> list[tuple[int, ...]] | None:
        """Return the phrases, or None if there would be more than `max_count`."""
        if not self._tokenize_runs(min(max_count, MAX_DISTINCT_TOKENS)):
            return None
        token_ids: cython.ushort[::1] = self._token_ids
        run_count: cython.Py_ssize_t = len(token_ids)
        # The latest position of each token, and the predecessor of each position, both 1-based.
        heads: cython.int[::1] = allocate_array("i", self._token_count + 1)
        chain: cython.int[::1] = allocate_array("i", run_count + 1)
        phrases: list[tuple[int, ...]] = []
        last_distance: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        while index < run_count:
            distance: cython.Py_ssize_t = last_distance
            length: cython.Py_ssize_t = self._measure_match(index, distance) if distance else 0
            position: cython.Py_ssize_t = heads[token_ids[index]]
            for _ in range(MAX_CHAIN_LENGTH):
                new_distance: cython.Py_ssize_t = index + 1 - position
                if not position or new_distance > WINDOW_SIZE or index + length == run_count:
                    break
                if token_ids[index + length] == token_ids[position - 1 + length]:
                    new_length: cython.Py_ssize_t = self._measure_match(index, new_distance)
                    if new_length > length:
                        distance, length = new_distance, new_length
                position = chain[position]
            if length:
                phrases.append((distance, length))
                last_distance = distance
            else:
                phrases.append(tuple([self._tokens[4 * token_ids[index] + i] for i in range(4)]))
            if len(phrases) > max_count:
                return None
            for i in range(index, index + max(length, 1)):
                chain[i + 1], heads[token_ids[i]] = heads[token_ids[i]], i + 1
            index += max(length, 1)
        return phrases

    def _measure_match(
        self, start: cython.Py_ssize_t, distance: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        i: cython.Py_ssize_t = start
        while i < len(self._token_ids) and self._token_ids[i] == self._token_ids[i - distance]:
            i += 1
        return i - start

    def _tokenize_runs(self, max_token_count: cython.longlong) -> cython.bint:
        """Fill `_token_ids`. Return False if the distinct tokens exceed `max_token_count`."""
        cursor: Cursor = Cursor(self._runs)
        self._hash_table = allocate_array("i", 2 << bit_length(max_token_count))
        run_end: cython.longlong = 0
        y: cython.longlong = 0
        row_start: cython.longlong = 0
        run_count: cython.Py_ssize_t = 0
        i: cython.int
        token_id: cython.int
        while block_size := cursor.read_block():
            if run_count + block_size > len(self._token_ids):
                self._token_ids = grow_array(self._token_ids, 2 * run_count + block_size)
            for i in range(block_size):
                dy: cython.longlong = cursor.ys[i] - y
                dx: cython.longlong = cursor.xs[i] - (row_start if dy else run_end)
                row_start = cursor.xs[i] if dy or not run_count else row_start
                y, run_end = cursor.ys[i], cursor.xs[i] + cursor.lengths[i]
                token_id = self._intern_token(dy, dx, cursor.lengths[i], cursor.states[i])
                self._token_ids[run_count] = token_id
                run_count += 1
                if self._token_count > max_token_count:
                    return False
        self._token_ids = self._token_ids[:run_count]
        return True

    def _intern_token(
        self, dy: cython.longlong, dx: cython.longlong, length: cython.longlong, state: cython.int
    ) -> cython.int:
        """Return the 1-based ID of a token, adding it to `_hash_table` if it is new."""
        slot: cython.Py_ssize_t = combine_hash((dx ^ (dy & 0x7FFF) << 16) ^ state << 8, length)
        while True:
            slot = (slot + 1) & (len(self._hash_table) - 1)
            i: cython.Py_ssize_t = 4 * self._hash_table[slot]
            if not i:
                break
            is_equal: cython.bint = self._tokens[i] == dy and self._tokens[i + 1] == dx
            if is_equal and self._tokens[i + 2] == length and self._tokens[i + 3] == state:
                return self._hash_table[slot]
        self._token_count += 1
        self._hash_table[slot], i = self._token_count, 4 * self._token_count
        if i == len(self._tokens):
            self._tokens = grow_array(self._tokens, i)
        self._tokens[i], self._tokens[i + 1] = dy, dx
        self._tokens[i + 2], self._tokens[i + 3] = length, state
        return self._token_count


class PhraseCoder:
    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        # For each field of a phrase, the hashes of its last two values.
        self._last_hashes = allocate_array("i", 16)
        self._older_hashes = allocate_array("i", 16)

    def encode_phrases(self, run_count: cython.longlong, phrases: list[tuple[int, ...]]) -> None:
        position: cython.longlong = 0
        self._code_field(0, run_count, MAX_EXTENT)
        for phrase in phrases:
            self._code_phrase(phrase, position, run_count)
            position += phrase[1] if len(phrase) == 2 else 1

    def decode_phrases(self, builder: Builder) -> None:
        run_count: cython.longlong = self._code_field(0, 0, MAX_EXTENT)
        builder.limits.check_runs(run_count)
        # `window` is a ring buffer of the offsets in `tokens` of the recent runs.
        mask: cython.longlong = (1 << bit_length(min(run_count, WINDOW_SIZE - 1))) - 1
        window: cython.int[::1] = allocate_array("i", mask + 1)
        tokens: cython.longlong[::1] = allocate_array("q", 64)
        tokens_end: cython.Py_ssize_t = 0
        position: cython.longlong = 0
        x: cython.longlong = 0
        y: cython.longlong = 0
        row_start: cython.longlong = 0
        i: cython.longlong
        while position < run_count:
            phrase = self._code_phrase((0, 0, 1, 1), position, run_count)
            distance: cython.longlong = phrase[0] if len(phrase) == 2 else 0
            length: cython.longlong = phrase[1] if distance else 1
            if not distance:
                if tokens_end == len(tokens):
                    tokens = grow_array(tokens, tokens_end)
                for i in range(4):
                    tokens[tokens_end + i] = phrase[i]
                window[position & mask] = tokens_end
                tokens_end += 4
            for i in range(position, position + length):
                offset: cython.Py_ssize_t = window[(i - distance) & mask]
                window[i & mask] = offset
                if tokens[offset] or not i:
                    y += tokens[offset]
                    x = row_start = row_start + tokens[offset + 1]
                else:
                    x += tokens[offset + 1]
                if x < 0:
                    raise make_corruption_error()
                builder.add_run(x, y, tokens[offset + 2], tokens[offset + 3])
                x += tokens[offset + 2]
            position += length

    def _code_phrase(
        self, phrase: tuple[int, ...], position: cython.longlong, run_count: cython.longlong
    ) -> tuple[int, ...]:
        is_match: cython.bint = self._code_field(1, len(phrase) == 2, position > 0)
        if not is_match:
            dy = self._code_field(2, phrase[0], MAX_EXTENT)
            dx = self._code_field(3 + (dy > 0), phrase[1], MAX_EXTENT)
            length = 1 + self._code_field(5, phrase[2] - 1, MAX_EXTENT - 1)
            return dy, dx, length, 1 + self._code_field(6, phrase[3] - 1, 254)
        distance = 1 + self._code_field(7, phrase[0] - 1, min(position, WINDOW_SIZE) - 1)
        if self._code_field(8, phrase[1] == run_count - position, 1):
            return distance, run_count - position
        return distance, 1 + self._code_field(9, phrase[1] - 1, run_count - position - 2)

    def _code_field(
        self, field: cython.int, value: cython.longlong, max_value: cython.longlong
    ) -> cython.longlong:
        """Code `value` <= `max_value`. Only field 4, the dx of a new row, is signed."""
        mixer: Mixer = self._mixer
        mixer.begin_element(RUN)
        mixer.add_context(-1 - field)
        mixer.add_context(combine_hash(-1 - field, self._last_hashes[field]))
        mixer.add_context(combine_hash(-1 - field, self._older_hashes[field]))
        mixer.add_context(combine_hash(-1 - field, self._last_hashes[field - 1] if field else 0))
        if field == 4:
            value = mixer.code_signed(value, max_value)
        else:
            value = mixer.code_unsigned(value, max_value)
        self._older_hashes[field] = self._last_hashes[field]
        self._last_hashes[field] = combine_hash(value >> 31, value)
        return value
