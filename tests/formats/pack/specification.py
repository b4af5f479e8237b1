"""The reference decoder in docs/pack-specification.md, and checks of its portability to C."""

import ast
import operator
import re
from functools import cache

from support import ROOT

SPECIFICATION = (ROOT / "docs" / "pack-specification.md").read_text("utf-8")
DECODER_SOURCE = "\n".join(re.findall(r"(?ms)^```py\n(.*?)^```$", SPECIFICATION))

_BITWISE_OPERATORS = ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor
_OPERATOR_NAMES = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Mod: "mod"}
_OPERATOR_NAMES |= {ast.FloorDiv: "floordiv", ast.LShift: "lshift", ast.RShift: "rshift"}


def find_ambiguous_operands(source):
    """Yield unparenthesized operands whose precedence differs in C, or is easily misread."""
    lines = source.splitlines()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare():
                operands, outer_operator = [node.left, *node.comparators], ast.Compare
            case ast.BinOp():
                operands, outer_operator = [node.left, node.right], type(node.op)
            case ast.UnaryOp(op=ast.Not()):
                operands, outer_operator = [node.operand], ast.Compare
            case _:
                continue
        for operand in operands:
            if not isinstance(operand, ast.BinOp) or isinstance(operand.op, ast.Pow):
                continue
            is_arithmetic = outer_operator not in (*_BITWISE_OPERATORS, ast.Compare)
            is_associative = outer_operator is type(operand.op) in _BITWISE_OPERATORS[2:]
            prefix = lines[operand.lineno - 1][: operand.col_offset]
            suffix = lines[operand.end_lineno - 1][operand.end_col_offset :]
            is_parenthesized = prefix.endswith("(") and suffix.startswith(")")
            if not (is_arithmetic or is_associative or is_parenthesized):
                yield operand


def _apply_c_operator(name, left, right):
    result = getattr(operator, name)(left, right)
    if isinstance(result, int):
        assert -(2**63) <= result < 2**63, (name, left, right)
        assert name not in ("floordiv", "mod", "lshift") or min(left, right) >= 0, (name, left)
        assert not name.endswith("shift") or right < 64
    return result


class _OperatorInstrumenter(ast.NodeTransformer):
    def visit_FunctionDef(self, node):
        return node if node.name == "hash_values" else self.generic_visit(node)

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if type(node.op) not in _OPERATOR_NAMES:
            return node
        name = ast.Constant(_OPERATOR_NAMES[type(node.op)])
        return ast.Call(ast.Name("_apply_c_operator"), [name, node.left, node.right])


@cache
def load_decoder(check_c_semantics=False):
    """Return its namespace. `check_c_semantics` fails any operation whose result differs in C."""
    tree, namespace = ast.parse(DECODER_SOURCE), {"_apply_c_operator": _apply_c_operator}
    if check_c_semantics:
        tree = ast.fix_missing_locations(_OperatorInstrumenter().visit(tree))
    exec(compile(tree, "specification", "exec"), namespace)
    return namespace
