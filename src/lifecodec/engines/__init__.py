"""Simulation kernels and cycle detection, on runs and a `Rule`."""
