"""Golly 5 as a reference. `LIFECODEC_PEERS` names a directory with its build in `golly/`."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import NO_CORPUS

from lifecodec import dumps

GOLLY_DIRECTORY = Path(os.environ.get("LIFECODEC_PEERS", "peers"), "golly").absolute()

# Like the corpus, it is not part of the project.
needs_golly = pytest.mark.skipif(
    os.name == "nt" or not (GOLLY_DIRECTORY / "golly_step").exists(), reason=f"{NO_CORPUS}: Golly 5"
)


def run_golly(pattern, generations):
    """Return the population after each step, and the last (x, y, state) cells in row-major order.

    `pattern` may be RLE text. Return None if Golly rejects it.
    """
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "in.rle")
        path.write_text(pattern if isinstance(pattern, str) else dumps(pattern, "rle"))
        command = [GOLLY_DIRECTORY / "golly_step", f"{GOLLY_DIRECTORY}/Rules/", path]
        result = subprocess.run(
            [*command, str(generations)], capture_output=True, text=True, cwd=directory, check=False
        )
    if result.returncode:
        return None
    populations, *cells = result.stdout.splitlines()
    return list(map(int, populations.split())), [tuple(map(int, row.split())) for row in cells]
