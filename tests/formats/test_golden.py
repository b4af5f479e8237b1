"""Files written by past releases must always load identically. Add files, but never modify one."""

from pathlib import Path

import pytest
from support import get_fields, parse_picture

import lifecodec

GOLDEN_PATHS = sorted(filter(Path.is_file, (Path(__file__).parent / "golden").iterdir()))
EXPECTED_PATTERN = parse_picture(
    "o.o.o.o.o.o" + "." * 90 + "ooo",
    *"....",
    ".oo",
    rule="B36/S23:T200,200",
    position=(-7, 12),
    generation=30,
    name="Wow! (é)",
    author="A. Author",
    comments=["Rule: B3/S23", "", "  C:\\new"],
)


@pytest.mark.parametrize("path", GOLDEN_PATHS, ids=lambda path: path.name)
def test_golden_file_yields_expected_cells_and_metadata(path):
    assert get_fields(lifecodec.read(path)) == get_fields(EXPECTED_PATTERN)
