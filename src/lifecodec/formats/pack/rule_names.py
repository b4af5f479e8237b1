"""Code a long rule name by letter frequency, in version 3. The prior expects B/S notation."""

from lifecodec.formats.pack.entropy.coder import make_corruption_error
from lifecodec.formats.pack.entropy.mixer import Mixer
from lifecodec.formats.pack.header import code_parameter

_MAX_LENGTH = 255
# The lowercase letters are in the order of their frequency in English.
_ALPHABET = b"etaoinsrlhdcumfpgwybvkxjqzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-:,"
_FREQUENCIES = [64] * 9 + [32] * 5 + [16] * 6 + [4] * 32 + [8] * 14
_TERMINATOR_FREQUENCY = 48


class RuleNameCoder:
    def __init__(self, mixer: Mixer) -> None:
        self._mixer, self.previous_name = mixer, b""

    def code_name(self, rule: bytes) -> bytes | None:
        """Code whether `rule` is a long name. If so code it, and otherwise return None."""
        if not code_parameter(self._mixer, 14, _is_long_name(rule), 1):
            return None
        if not code_parameter(self._mixer, 15, rule == self.previous_name, 1):
            name = b""
            while character := self._code_character(rule[len(name) : len(name) + 1]):
                name += character
                if len(name) > _MAX_LENGTH:
                    raise make_corruption_error()
            self.previous_name = name
        return self.previous_name

    def _code_character(self, character: bytes) -> bytes:
        """`character` is empty for the terminator."""
        total = sum(_FREQUENCIES) + _TERMINATOR_FREQUENCY
        for index, frequency in enumerate(_FREQUENCIES):
            candidate = _ALPHABET[index : index + 1]
            if self._mixer.coder.code_bit(candidate == character, 65536 * frequency // total):
                return candidate
            total -= frequency
        return b""


def _is_long_name(rule: bytes) -> bool:
    if len(rule) > _MAX_LENGTH or rule.translate(None, _ALPHABET):
        return False
    return len(rule) - len(rule.translate(None, _ALPHABET[:26])) >= max(10, len(rule) / 2)
