"""Sample files for the archive tests, and functions that create and compare directory trees."""

import gzip
import os
import stat
from pathlib import Path

from support import GLIDER_RLE, GUN_RLE

GUN_BODY = GUN_RLE.split("\n")[1]
# Every one of these has its cells coded as a pattern.
PATTERN_FILES = {
    "glider.rle": GLIDER_RLE,
    "glider.cells": "!Name: Glider\r\n.O\r\n..O\r\nOOO\r\n",
    "styles/padded.rle": "x = 6, y = 5, rule = B3/S23\r\n$2bo3b$3bo2b2$b3o!",
    "styles/padded.cells": ".....\n.OO..\n.....\n.O.O.\n",
    "styles/dotted.cells": "OO....O\n.\n.\nO.O\n",
    "styles/repeated.rle": "#Cold\nx = 9, y = 4\nboobbo3bo$$3o$o!\n",
    "styles/marked.rle": "x = 7, y = 2\n2o2b2xy$z3b2o!\n",
    "styles/by character.rle": "x = 36, y = 9\n"
    + GUN_BODY[:41]
    + "\n"
    + GUN_BODY[41:82]
    + "\n"
    + GUN_BODY[82:],
    "styles/by run.rle": "x = 99, y = 3\r12bo13bo14b\r2o$15bo16bo\r$17b3o!\r",
    "styles/irregular.rle": "x=8,y=3\n2o3b1o$b\n  02ob$o2bo2b2o  \n2bo$3o2$\n!",
    "styles/history.rle": "x = 9, y = 2, rule = LifeHistory\n2A.3B2.C$.pA2yOD!\n",
    "styles/life105.lif": "#Life 1.05\n#P 0 0\n.*.....**\n..*\n***\n",
    "styles/life106.lif": "#Life 1.06\r\n-7 -2\r\n-6 -2\r\n0 -2\r\n-9 3\r\n12 3\r\n",
    "styles/bitmaps.mc": "[M2]\n$.*$..*$***$\n4 1 0 0 1\n.......*$\n4 3 0 1 0\n5 0 2 4 2\n"
    + "".join(f"{level} {level - 1} 0 0 {level - 1}\n" for level in range(6, 70)),
    "styles/states.mc": "[M2]\n#R LifeHistory\n1 0 5 2 0\n1 1 1 0 0\n2 1 2 0 1\n"
    + "".join(f"{level} 0 {level} 0 0\n" for level in range(3, 9)),
    "styles/mcell.mcl": "#MCell 4.20\n#GAME Life\n#L 2A3.A$.A2.3A$\n#L 2A5.2A$A.A\n",
    "styles/lowercase.txt": "oo....oo\no.o..o.o\n",
    "notes.txt": f"A post, with\n[code]\n{GLIDER_RLE}[/code]\nin its prose.\n",
}
OTHER_FILES = {
    "empty": "",
    "README.md": "# Patterns\n",
    "rules/Flip.rule": "@RULE Flip\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n",
    "broken/truncated.rle": "x = 3, y = 3\nbo$2b",
    "broken/nul.rle": b"x = 3, y = 3\n\0\1\2\3bo$2bo$3o!",
    "broken/overflow.rle": "x = 1, y = 1\n" + "9" * 40 + "o$o!\nx = 1, y = 1\nyXyX$A!",
    ".hidden/é 漢 [1].bin": b"\x87LPK\r\n\x1a\3" + bytes(range(256)),
    "glider.rle.gz": gzip.compress(GLIDER_RLE.encode(), mtime=0),
}
MTIME_NS = 1_234_567_890_123_456_700


def write_tree(root, files):
    """A name that ends in a slash is a directory."""
    for name, data in files.items():
        path = Path(root, name)
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(data.encode() if isinstance(data, str) else data)
    for index, path in enumerate(sorted(Path(root).rglob("*"), key=Path.as_posix)):
        os.utime(path, ns=(MTIME_NS, MTIME_NS + index * 10**9))


def read_tree(root):
    """Map each path to its content or link target, its executable bit and its mtime."""
    tree = {}
    for path in Path(root).rglob("*"):
        status = path.lstat()
        content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        key = path.relative_to(root).as_posix()
        tree[key] = content, status.st_mode & stat.S_IXUSR, status.st_mtime_ns
    return tree


def read_contents(root):
    return {path: item[0] for path, item in read_tree(root).items() if item[0] is not False}
