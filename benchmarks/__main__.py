"""`python -m benchmarks [PART...]`. The exit status is 1 if a target is missed."""

# Each part has its own third-party dependencies, so only the selected parts are loaded.
__lazy_modules__ = ["benchmarks"]

import compileall
import sys

import lifecodec
from benchmarks import (
    analyze,
    archive,
    codecs,
    convert,
    curator_formats,
    everything,
    golly_formats,
    identify,
    pack,
    pages,
    rule_objects,
    rules,
    sizes,
    split,
    web,
)
from benchmarks.harness import missed_targets, start_section

PART_RUNNERS = {
    "codecs": lambda: codecs.main(),
    "pages": lambda: pages.main(),
    "convert": lambda: convert.main(),
    "golly_formats": lambda: golly_formats.main(),
    "curator_formats": lambda: curator_formats.main(),
    "identify": lambda: identify.main(),
    "rules": lambda: rules.main(),
    "rule_objects": lambda: rule_objects.main(),
    "analyze": lambda: analyze.main(),
    "split": lambda: split.main(),
    "pack": lambda: pack.main(),
    "archive": lambda: archive.main(),
    "sizes": lambda: sizes.main(),
    "web": lambda: web.main(),
    "everything": lambda: everything.main(),
}

# An installed package has precompiled bytecode, so the timed subprocesses need it too.
compileall.compile_dir(lifecodec.__path__[0], quiet=1)
for part_name in sys.argv[1:] or PART_RUNNERS:
    start_section(part_name)
    PART_RUNNERS[part_name]()
sys.exit(bool(missed_targets))
