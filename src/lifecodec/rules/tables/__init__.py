"""Rules that an `@TABLE` or `@TREE` section defines.

`table_parser` and `tree_parser` give an `Automaton`, which reads a neighborhood one cell at a time.
A `DecisionTree` caches its steps for the kernel, and a `Diagram` is its canonical form.
"""
