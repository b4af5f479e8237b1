"""Serialize a macrocell file."""

from lifecodec.buffers.sink import ByteSink
from lifecodec.formats.macrocell.node_writer import put_nodes
from lifecodec.limits import Limits
from lifecodec.pattern import Pattern
from lifecodec.rules import parse_rule
from lifecodec.shapes.tree import Tree
from lifecodec.text.comment_fields import encode_comment_fields
from lifecodec.text.hash_comments import format_comment_lines


def serialize(pattern: Pattern, limits: Limits) -> bytes:
    # Golly selects the leaf type by the rule, not by the states in use.
    is_two_state = parse_rule(pattern.rule).state_count == 2 and pattern.max_state <= 1
    # Without this line, python-lifelib interprets the states as its bit planes.
    numbering_lines = [] if is_two_state else ["#CLL state-numbering golly"]
    lines = ["[M2] (lifecodec)", *numbering_lines, f"#R {pattern.rule}"]
    if pattern.generation:
        lines.append(f"#G {pattern.generation}")
    comments = encode_comment_fields(pattern, ("rule", "position", "generation"))
    sink = ByteSink(limits)
    sink.write("\n".join([*lines, *format_comment_lines("#C", comments), ""]).encode())
    # The root is centered on the origin, except that Golly numbers its rows from 1.
    x, y = pattern.position[0], pattern.position[1] - 1
    radius = max(-x, -y, x + pattern.width, y + pattern.height, 8)
    level = (radius - 1).bit_length() + 1
    half_size = 1 << level >> 1
    tree = Tree.from_shape(pattern._shape, x + half_size, y + half_size, level)
    put_nodes(sink, tree, is_two_state)
    return sink.getvalue()
