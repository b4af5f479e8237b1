"""The state of one worker: the loaded entries, the selection, and its current generation."""

__lazy_modules__ = ["lifecodec.frontend", "pickle"]

import pickle
import time

import lifecodec
from lifecodec import Entry, Identity, Pattern
from lifecodec.frontend import FOREGROUND, FORMATS, PALETTE, get_simulation_error, identify_cached
from page import description, rendering
from page.exporter import can_flatten, export_patterns, get_export_order, try_flatten
from page.loader import Loader, get_file_stem
from page.protocol import Payload, ProgressCallback, Source
from page.search import SearchIndex

# A larger selection is analyzed in a second worker, so that the viewer stays responsive.
_MAX_FOREGROUND_CELLS = 10_000
_PATTERN_OVERHEAD_CELLS = 20
_BATCH_SECONDS = 0.25


class Session:
    """Entries pass between workers as pickles. User input is never unpickled."""

    def __init__(self, on_progress: ProgressCallback) -> None:
        self._on_progress = on_progress
        self._current_pattern = Pattern.from_cells([])
        self._set_entries([])

    def get_config(self) -> Payload:
        palette = {"foregroundIndex": FOREGROUND, "colors": PALETTE}
        return {"palette": palette, "formats": list(FORMATS)}

    def load_source(self, source: Source) -> Payload:
        loader = Loader(source.get("format") or None, self._on_progress)
        self._set_entries(loader.entries)  # frees the previous entries before reading
        if "text" in source:
            loader.read_text(source["text"])
        elif "link" in source:
            loader.read_link(source["link"])
        elif "files" in source:
            loader.read_files(source["files"])
        else:
            loader.entries = pickle.loads(source["pickle"])
        self._set_entries(loader.entries)
        return loader.get_summary()

    def _set_entries(self, entries: list[Entry]) -> None:
        self._entries = self._selection = entries
        self._identities: list[Identity] = []
        self._search_index = SearchIndex(entries, self._identities)

    def select_entries(self, index: int | None = None) -> Payload:
        """Select the entry at `index`, or all entries if it is None."""
        self._selection = self._entries if index is None else [self._entries[index]]
        patterns = [entry.pattern for entry in self._selection]
        cell_count = sum(pattern.population + _PATTERN_OVERHEAD_CELLS for pattern in patterns)
        common_fields: Payload = {
            "needsBackgroundWorker": cell_count > _MAX_FOREGROUND_CELLS,
            "canFlatten": any(map(can_flatten, patterns)),
            "formats": get_export_order(len(patterns) > 1),
        }
        if len(patterns) > 1:
            root_paths = {entry.file.partition("/")[0] for entry in self._selection}
            name = get_file_stem(root_paths.pop()) if len(root_paths) == 1 else ""
            return common_fields | {"name": name or "Collection", "entryCount": len(patterns)}
        entry = self._selection[0]
        self._current_pattern = pattern = entry.pattern
        return common_fields | {
            "name": pattern.name or get_file_stem(entry.file) or "Unnamed pattern",
            "properties": description.describe_entry(entry),
            "comments": "\n".join(pattern.comments),
            "boundingBox": rendering.get_bounding_box(pattern, pattern.position),
            "simulationError": get_simulation_error(pattern),
        }

    def render_frame(self, viewport: list[float], zoom_level: int, step_count: int) -> Payload:
        if step_count:
            self._current_pattern = self._current_pattern.advance(step_count)
        origin = self._selection[0].pattern.position
        return rendering.render_frame(self._current_pattern, origin, viewport, zoom_level)

    def reset_generation(self) -> None:
        self._current_pattern = self._selection[0].pattern

    def identify_selection(self) -> Payload:
        return description.describe_identity(lifecodec.identify(self._selection[0].pattern))

    def export_selection(self, format: str, bare: bool) -> Payload:
        patterns = [entry.pattern for entry in self._selection]
        return export_patterns(patterns, format, bare, self._on_progress)

    def pickle_selection(self) -> bytes:
        return pickle.dumps(self._selection)

    def pickle_current_generation(self) -> bytes:
        return pickle.dumps([self._selection[0]._replace(pattern=self._current_pattern)])

    def flatten_selection(self) -> bytes:
        return pickle.dumps(
            [entry._replace(pattern=try_flatten(entry.pattern)) for entry in self._selection]
        )

    def split_selection(self) -> bytes | None:
        """Return the pickled parts, or None if the pattern is a single object."""
        (entry,) = self._selection
        parts = [entry._replace(pattern=part) for part in lifecodec.split(entry.pattern)]
        return pickle.dumps(parts) if len(parts) > 1 else None

    def identify_batch(self, start_index: int) -> bytes:
        """Identify entries for `_BATCH_SECONDS`, and return a pickle for `add_identities`."""
        identities, deadline = [], time.monotonic() + _BATCH_SECONDS
        for entry in self._entries[start_index:]:
            identities.append(identify_cached(entry.pattern, {}))
            if time.monotonic() > deadline:
                break
        return pickle.dumps((start_index, identities))

    def add_identities(self, batch: bytes) -> int:
        """Store a result of `identify_batch`, and return the number of identified entries."""
        start_index, identities = pickle.loads(batch)
        self._identities += identities[len(self._identities) - start_index :]
        return len(self._identities)

    def get_identified_count(self) -> int:
        return len(self._identities)

    def search_entries(self, query: str) -> list[int]:
        return self._search_index.find_matches(query)

    def render_cards(self, indices: list[int]) -> list[Payload]:
        return [self._render_card(index) for index in indices]

    def _render_card(self, index: int) -> Payload:
        pattern = self._entries[index].pattern
        identity = self._identities[index] if index < len(self._identities) else None
        if identity and identity.kind != "unidentified":
            subtitle = description.summarize_identity(identity)
        else:
            subtitle = f"{description.format_integer(pattern.population)} cells"
        name = pattern.name or (identity and identity.apgcode) or f"No. {index + 1:,}"
        return rendering.render_thumbnail(pattern) | {"name": name[:200], "subtitle": subtitle}
