"""Parse a macrocell file: its comments, its timeline, and the trees that its nodes form."""

import re
from collections.abc import Iterator
from typing import Any

from lifecodec.detection.magic_lines import MACROCELL_MAGIC
from lifecodec.errors import Error, ParseError, TruncatedError
from lifecodec.formats.macrocell.node_reader import NodeReader
from lifecodec.formats.protocol import ParserEvents, Stop, Suspendable
from lifecodec.formats.records import ParseContext, make_record
from lifecodec.formats.recovery import reject_joined_file, skip_malformed_file
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import UNSTATED_RULE, normalize_rule, parse_rule
from lifecodec.shapes.tree import Tree
from lifecodec.text.comment_fields import build_pattern
from lifecodec.text.hash_comments import extract_fields
from lifecodec.text.line_buffer import LineBuffer
from lifecodec.text.normalization import normalize_text
from lifecodec.text.regex import compile_regex

_TIMELINE = r"#FRAMES +([0-9]{1,9})(?: +([0-9]{1,4000}) +([0-9]{1,99})(?:\^([0-9]{1,4}))?)?"
# Only the start of a file has a magic line directly above the rule.
_PROGRAM_HEADER = r"\[M2\] \(.*+\n(?:#CLL.*+\n)?#R "
# These write each node directly after its last new child, and a root that has children.
_KNOWN_WRITER = rf"(?=\S++ \((?:golly|lifecodec)){_PROGRAM_HEADER}"


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    while buffer.has_data():
        line, reader = buffer.skip_empty_lines(), _FileReader(buffer)
        try:
            yield from reader.read_file()
        except Error as error:
            yield buffer.attach_position(error)
            yield from skip_malformed_file(buffer, MACROCELL_MAGIC, r"[\d.*$]++(?: \d|\n)|#FRAME")
        else:
            if truncation_error := reader.get_truncation_error():
                yield truncation_error
            else:
                for pattern in reader.build_patterns(context.limits):
                    yield make_record(pattern, line)
        if not buffer.data.startswith(b"[M2]", buffer.pos):
            return


class _FileReader:
    def __init__(self, buffer: LineBuffer) -> None:
        self._buffer, self._nodes = buffer, NodeReader(buffer)
        self._comments: list[str] = []
        self._magic_line = b""
        self._frame_count, self._first_generation, self._generation_step = 0, 0, 1
        self._frames: list[tuple[int, int]] = []  # frame index, node number

    def read_file(self) -> Suspendable[None]:
        buffer = self._buffer
        try:
            while self._nodes.read_nodes():
                if buffer.data[buffer.pos] == ord("#"):
                    if not (yield from self._read_comments()):
                        break
                elif not buffer.data.startswith(b"[M2]", buffer.pos):
                    raise buffer.make_character_error(buffer.pos, "in a macrocell file")
                elif self._magic_line:
                    break
                else:
                    self._magic_line = self._read_line()
        except ParseError:  # `pos` is still at the start of the line
            may_end = self._nodes.node_count and buffer.data[buffer.pos] != ord("#")
            is_joined = compile_regex(r"[\d .*$]*+\[M2\]").match(buffer.data, buffer.pos)
            if is_joined or not (may_end and (yield Stop.UNRECOGNIZED_TEXT)):
                raise

    def _read_comments(self) -> Suspendable[bool]:
        """Read consecutive `#` lines. Return False if the segment ends after them."""
        buffer = self._buffer
        if self._read_timeline_line():
            return True
        boundary = (yield Stop.UNRECOGNIZED_TEXT) if self._nodes.node_count else None
        end = boundary.offset if boundary else max(buffer.find_first_row(), buffer.pos + 1)
        while buffer.pos < end and buffer.data[buffer.pos] != ord("!"):
            if buffer.data[buffer.pos] != ord("#"):
                buffer.pos += 1
            elif not self._read_timeline_line():
                self._comments.append(self._read_line().decode())
        return not boundary

    def _read_line(self) -> bytes:
        """Read a comment or the magic line, in which a file that follows a truncated one starts."""
        buffer = self._buffer
        reject_joined_file(buffer, b"[M2]", _PROGRAM_HEADER, buffer.find_line_end())
        return buffer.readline()

    def _read_timeline_line(self) -> bool:
        """Read `#FRAMES count start step` or `#FRAME index node`, or return False."""
        buffer = self._buffer
        if not buffer.data.startswith(b"#FRAME", buffer.pos):
            return False
        line = buffer.data[buffer.pos : buffer.find_line_end()].decode().replace(",", "").rstrip()
        if match := re.fullmatch(_TIMELINE, line):
            count, start, base, exponent = match.groups("")
            if (digit_count := len(base) * int(exponent or 1)) > 3000:
                message = f"the timeline step has up to {digit_count:,} digits; the limit is 3,000"
                raise buffer.make_error(message)
            self._frame_count, self._first_generation = int(count), int(start or 0)
            self._generation_step = int(base or 1) ** int(exponent or 1)
        elif match := re.fullmatch(r"#FRAME +([0-9]{1,9}) +([0-9]{1,9})", line):
            if int(match[2]) > self._nodes.node_count:
                raise buffer.make_error(f"node {match[2]} is used before it is defined")
            self._frames.append((int(match[1]), int(match[2])))
        else:
            return False
        buffer.readline()
        return True

    def get_truncation_error(self) -> Error | None:
        header = "".join([self._magic_line.decode(), *self._comments[:2]])
        is_writer_known = bool(re.match(_KNOWN_WRITER, header))
        if len(self._frames) < self._frame_count:
            message = f"the timeline has {len(self._frames):,} of its {self._frame_count:,} frames"
        elif not self._frames and not self._nodes.is_last_node_root(is_writer_known):
            message = "the last node is not the root of the others"
        elif not self._nodes.node_count and self._ends_in_mid_line():
            message = "the file has no nodes, and ends in mid-line"
        else:
            return None
        error = TruncatedError(f"{message}; the file may be truncated")
        return self._buffer.attach_position(error, self._buffer.pos - 1)

    def _ends_in_mid_line(self) -> bool:
        """The window always ends in a line end, so this tests the raw input, if `head` is all."""
        buffer = self._buffer
        if buffer.has_data() or buffer.head.rstrip(b"\0\x1a").endswith((b"\n", b"\r")):
            return False
        last_line = buffer.data[buffer.data.rfind(b"\n", 0, -1) + 1 :]
        size = buffer.window_start + len(buffer.data)
        return bool(last_line.strip()) and len(normalize_text(buffer.head)) == size

    def build_patterns(self, limits: Limits) -> Iterator[Pattern]:
        """Yield each frame, and then the last node unless it is a frame."""
        fields: dict[str, Any] = {"position": None}  # so that a position line is a comment
        comments = extract_fields(self._comments, fields)
        fields.setdefault("rule", UNSTATED_RULE)
        is_lifelib = fields.get("state_numbering") == "lifelib"
        state_map = _get_lifelib_state_map(fields["rule"]) if is_lifelib else None
        start, step = self._first_generation, self._generation_step
        roots = [(node_number, start + index * step) for index, node_number in self._frames]
        if self._nodes.node_count not in dict(roots):
            roots.append((self._nodes.node_count, fields.get("generation", 0)))
        for node_number, generation in roots:
            level, node = self._nodes.get_node(node_number)
            tree = Tree(self._nodes.table, node, limits)
            tree = tree.map_states(state_map)[0] if state_map else tree
            half_side = 1 << level >> 1
            position = tree.left - half_side, tree.top + 1 - half_side
            fields.update(position=position, generation=generation)
            yield build_pattern(tree, position, comments, **fields)


def _get_lifelib_state_map(rule_string: str) -> bytes | None:
    """Map python-lifelib's states, which are bit planes, to Golly's."""
    rule = parse_rule(normalize_rule(rule_string))
    if rule.base_rule and rule_string.endswith("History"):
        # The planes are: live, previously live, and marked.
        marked_states = [4 if state % 2 == 0 else 5 if state & 4 else 3 for state in range(4, 256)]
        return bytes([0, 1, 2, 1, *marked_states])
    if rule.state_count > 2:  # the planes are: live, dying, and the remaining generations
        dying_states = [max(2, rule.state_count - 1 - state // 4) for state in range(256)]
        return bytes(dying_states[state] if state % 4 == 2 else state % 4 for state in range(256))
    return None
