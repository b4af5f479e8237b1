"""The grid modes: raster order, for wires, tapes, multi-state and chaotic patterns."""
