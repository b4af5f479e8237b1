"""The emulation of `__lazy_modules__` that the page's build applies to each module."""

import sys
from types import ModuleType

import pytest

from scripts.lazy_imports import rewrite_lazy_imports


@pytest.fixture
def load_package(tmp_path):
    """Execute rewritten source as the package `sample`, whose submodules are `one` and `two`."""
    for index, name in enumerate(("one", "two"), 1):
        (tmp_path / f"{name}.py").write_text(f"VALUE = {index}\nclass Base: pass")

    def execute_source(source):
        package = sys.modules["sample"] = ModuleType("sample")
        package.__path__ = [str(tmp_path)]
        header = '"""Doc."""\n__lazy_modules__ = ["sample", "sample.one", "sample.two", "absent"]\n'
        exec(compile(rewrite_lazy_imports(header + source, "sample"), "", "exec"), vars(package))
        return package

    yield execute_source
    for name in ("sample", "sample.one", "sample.two"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("from sample.one import VALUE", "VALUE"),
        ("from sample.one import Base, VALUE as alias", "[alias for _ in 'é'][0]"),
        ("from sample.one import VALUE", "(lambda: next(VALUE for _ in 'a'))()"),
        ("from sample import one", "one.VALUE"),
        ("import os, sample.one as alias", "os and alias.VALUE"),
        ("import sample.one\nimport sample.two", "sample.two.VALUE - sample.one.VALUE"),
    ],
)
def test_global_name_is_imported_on_first_use(load_package, statement, expression):
    package = load_package(f"{statement}\ndef get_value(): return {expression}")
    assert "sample.one" not in sys.modules
    assert package.get_value() == 1
    assert package.__doc__ == "Doc."


def test_module_attribute_is_imported_and_cached(load_package):
    package = load_package("from sample.one import VALUE")
    assert "VALUE" not in vars(package)
    assert package.VALUE == vars(package)["VALUE"] == 1
    assert not hasattr(package, "undefined")


def test_shadowing_names_and_annotations_do_not_trigger_import(load_package):
    package = load_package(
        "from absent import name\n"
        "from typing import NamedTuple\n"
        "class Record(NamedTuple): field: name\n"
        "class Holder: name = 1; value = name\n"
        "def get_values(name): return [name, (lambda: name)(), *[name for name in [3]]]"
    )
    assert package.get_values(2) == [2, 2, 3]
    assert package.Holder.value == 1


def test_class_pattern_resolves_lazy_name(load_package):
    source = "from sample.one import Base\ndef is_base(x):\n match x:\n  case Base(): return True"
    package = load_package(source)
    assert not package.is_base(0)
    assert package.is_base(package.Base())


def test_import_error_is_raised_on_each_use(load_package):
    package = load_package("import absent\ndef get_module(): return absent")
    for _ in range(2):
        with pytest.raises(ModuleNotFoundError):
            package.get_module()


@pytest.mark.parametrize("statement", ["absent = None", "def __getattr__(name): pass"])
def test_conflicting_assignment_is_rejected(load_package, statement):
    with pytest.raises(ValueError, match="is also assigned"):
        load_package(f"import absent\n{statement}")
