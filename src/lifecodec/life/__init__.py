"""Analysis of patterns: identification, separation, search, deduplication and layout."""

__lazy_modules__ = ["lifecodec.life.canonical_form", "lifecodec.life.identification"]

from lifecodec.life.canonical_form import canonical
from lifecodec.life.identification import Identity, identify, phases

__all__ = ["Identity", "canonical", "identify", "phases"]
