"""Primitives for hot loops: growable arrays, bit operations, a byte sink, union-find, a pool."""
