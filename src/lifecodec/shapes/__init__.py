"""The two representations of cells, runs and quadtrees, with their builders and conversions."""
