"""Compare lifecodec with lifeweb, on RLE strings of which most have a rule of their own."""

import json
import subprocess
import zipfile
from itertools import groupby
from operator import itemgetter

import lifecodec
from benchmarks.harness import CORPUS_DIRECTORY, measure_seconds, report_target
from benchmarks.rules import GOLLY_DIRECTORY
from lifecodec.rules import compiler, parser

# Prints the minimum seconds of `pass_count` passes over the RLE strings on standard input.
SCRIPT_TEMPLATE = """
const {{ identify, identifyPeriodic, getApgcode, parse }} = await import(process.argv[1]);
const texts = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const times = Array.from({{ length: {pass_count} }}, () => {{
  const start = performance.now();
  for (const text of texts) {expression};
  return (performance.now() - start) / 1000;
}});
console.log(Math.min(...times));
"""


def iter_object_sources():
    """Yield the name of each source of the corpus's verified objects, and its rows."""
    with zipfile.ZipFile(CORPUS_DIRECTORY / "rules.zip") as archive:
        rows = list(map(json.loads, archive.read("objects.jsonl").splitlines()))
    for source, group in groupby(sorted(rows, key=itemgetter("source")), itemgetter("source")):
        yield f"`{source}`", list(group)


def apply_to_texts(function, texts):
    """Call `function` on each pattern. No rule stays cached from an earlier pass."""
    for module in parser, compiler:
        for value in vars(module).values():
            getattr(value, "cache_clear", bool)()
    return [function(lifecodec.loads(text)) for text in texts]


def report_speedup(source, texts, function, expression, pass_count):
    """Time `function` against the JavaScript `expression`, in which `text` is an RLE string."""
    seconds = measure_seconds(apply_to_texts, function, texts)
    script = SCRIPT_TEMPLATE.format(expression=expression, pass_count=pass_count)
    module_url = (GOLLY_DIRECTORY.parent / "lifeweb" / "index.js").as_uri()
    command = ["node", "--input-type=module", "-e", script, module_url]
    lifeweb_seconds = float(subprocess.check_output(command, input=json.dumps(texts), text=True))
    times = (f"{1000 * time / len(texts):.3g} ms" for time in (seconds, lifeweb_seconds))
    report_target(
        f"{source}, times lifeweb",
        lifeweb_seconds / seconds,
        minimum=20,
        detail=f"{len(texts)} objects; {' against '.join(times)} each",
    )
