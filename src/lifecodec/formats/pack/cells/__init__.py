"""Shapes: their dictionary, their symmetry, and the cell-by-cell coder of a new one."""
