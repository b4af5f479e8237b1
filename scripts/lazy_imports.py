"""Emulate Python 3.15's `__lazy_modules__` on Pyodide's Python 3.14, by rewriting a module's AST.

Each lazy import moves into a module-level `__getattr__`, and each read of its name as a global
becomes an attribute access on the module. Relative and conditional imports stay eager.
"""

import ast
import dis
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType

# Hiding the statement while it runs lets `from package import submodule` in the package itself
# fall back to importing the submodule.
_RUNTIME_TEMPLATE = """
__current_module__ = __import__("sys").modules[__name__]
__lazy_statements__ = {statements!r}

def __getattr__(name):
    statement = __lazy_statements__.pop(name, None)
    if statement is None:
        raise AttributeError(f"module {{__name__!r}} has no attribute {{name!r}}")
    try:
        exec(statement, namespace := {{}})
    finally:
        __lazy_statements__[name] = statement
    return globals().setdefault(name, namespace[name])
"""
_GLOBAL_LOAD_OPNAMES = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}

type Position = tuple[int | None, int | None]


def rewrite_lazy_imports(source: bytes | str, file_name: str) -> ast.Module:
    """Return the AST of `source`, in which the imports listed in `__lazy_modules__` are lazy."""
    tree = ast.parse(source, file_name)
    statements = _extract_lazy_imports(tree)
    if not statements:
        return tree
    code = compile(tree, file_name, "exec", dont_inherit=True)
    if conflicts := _get_stored_names(code) & {"__getattr__", *statements}:
        raise ValueError(f"{file_name}: cannot emulate lazy imports: {conflicts} is also assigned")
    _GlobalLoadRewriter(set(_find_global_loads(code, set(statements)))).visit(tree)
    header_length = sum(map(_is_header_statement, tree.body[:2]))
    runtime = ast.parse(_RUNTIME_TEMPLATE.format(statements=statements))
    tree.body[header_length:header_length] = runtime.body
    return ast.fix_missing_locations(tree)


def _get_lazy_modules(tree: ast.Module) -> list[str]:
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name("__lazy_modules__")], value):
                return ast.literal_eval(value)
    return []


def _extract_lazy_imports(tree: ast.Module) -> dict[str, str]:
    """Remove the lazy imports from `tree`. Return the source code that binds each name."""
    lazy_modules = _get_lazy_modules(tree)
    statements: dict[str, str] = defaultdict(str)
    for node in list(tree.body):
        match node:
            case ast.Import(aliases):
                prefix = "import"
                lazy_aliases = [alias for alias in aliases if alias.name in lazy_modules]
            case ast.ImportFrom(module, aliases, 0) if module in lazy_modules:
                prefix = f"from {module} import"
                lazy_aliases = [alias for alias in aliases if alias.name != "*"]
            case _:
                continue
        for alias in lazy_aliases:
            bound_name = alias.asname or alias.name.partition(".")[0]
            statements[bound_name] += f"{prefix} {ast.unparse(alias)}\n"
            aliases.remove(alias)
        if not aliases:
            tree.body.remove(node)
    return dict(statements)


def _is_header_statement(node: ast.stmt) -> bool:
    """Return whether `node` is a docstring or a future import, which must precede other code."""
    match node:
        case ast.Expr(ast.Constant(str())) | ast.ImportFrom("__future__"):
            return True
    return False


def _get_stored_names(code: CodeType) -> set[str]:
    instructions = dis.get_instructions(code)
    return {op.argval for op in instructions if op.opname in ("STORE_NAME", "STORE_GLOBAL")}


def _find_global_loads(code: CodeType, names: set[str]) -> Iterator[Position]:
    """Yield the positions that read one of `names` as a global. The compiler resolves the scopes.

    Annotations are skipped: NamedTuple and dataclass then see forward references, and load nothing.
    """
    global_names = names - _get_stored_names(code)  # a class attribute shadows a global
    for instruction in dis.get_instructions(code):
        if instruction.opname in _GLOBAL_LOAD_OPNAMES and instruction.argval in global_names:
            yield instruction.positions.lineno, instruction.positions.col_offset
    for constant in code.co_consts:
        if isinstance(constant, CodeType) and constant.co_name != "__annotate__":
            yield from _find_global_loads(constant, names)


class _GlobalLoadRewriter(ast.NodeTransformer):
    def __init__(self, positions: set[Position]) -> None:
        self._positions = positions

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if (node.lineno, node.col_offset) not in self._positions:
            return node
        return ast.copy_location(ast.Attribute(ast.Name("__current_module__"), node.id), node)
