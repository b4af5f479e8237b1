"""Render the example cards of the empty page. They are links, so they show before Pyodide loads."""

from pathlib import Path

import lifecodec
from lifecodec import Pattern
from page.exporter import LINK_FORMAT, export_patterns

GOSPER_GUN_RLE = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
    "11bo3bo$12b2o!"
)
MIN_VIEW_BOX_SIZE = 9


def render_example_cards() -> str:
    objects = list(lifecodec.read_all(Path(__file__).parent.parent / "examples" / "objects.sof"))
    objects_by_name = {pattern.name: pattern for pattern in objects}
    gun = lifecodec.loads(GOSPER_GUN_RLE).replace(name="Gosper glider gun")
    stamp_sheet = _arrange_in_grid(objects, 3, 17).replace(name="A stamp sheet")
    collection_preview = _arrange_in_grid(objects, 2, 6)
    cards = [
        _render_card("Glider", "a c/4 spaceship", [objects_by_name["Glider"]]),
        _render_card("Pulsar", "a period 3 oscillator", [objects_by_name["Pulsar"]]),
        _render_card("Copperhead", "a c/10 spaceship", [objects_by_name["Copperhead"]]),
        _render_card("Gosper glider gun", "press play", [gun]),
        _render_card(
            "A collection", f"{len(objects)} objects to search", objects, collection_preview
        ),
        _render_card("A stamp sheet", "split it into objects", [stamp_sheet]),
    ]
    return "".join(cards)


def _arrange_in_grid(patterns: list[Pattern], column_count: int, spacing: int) -> Pattern:
    """Center the first `column_count ** 2` patterns on the points of a square grid."""
    return Pattern.from_cells(
        (
            x + spacing * (index % column_count) - pattern.width // 2,
            y + spacing * (index // column_count) - pattern.height // 2,
        )
        for index, pattern in enumerate(patterns[: column_count**2])
        for x, y, _ in pattern.cells()
    )


def _render_card(
    title: str, subtitle: str, patterns: list[Pattern], preview: Pattern | None = None
) -> str:
    link = export_patterns(patterns, LINK_FORMAT, False, print)["link"]
    preview = preview or patterns[0]
    size = max(preview.width + 2, preview.height + 2, MIN_VIEW_BOX_SIZE)
    left = preview.position[0] - (size - preview.width) / 2
    top = preview.position[1] - (size - preview.height) / 2
    path = "".join(f"M{x} {y}h.9v.9h-.9z" for x, y, _ in preview.cells())
    svg = f'<svg viewBox="{left} {top} {size} {size}" aria-hidden="true"><path d="{path}"/></svg>'
    return f'<a class="card" href="#{link}">{svg}<b>{title}</b><small>{subtitle}</small></a>'
