"""Separate a pattern into independent objects."""
