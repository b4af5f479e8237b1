"""Entropy coding: the arithmetic coder, the context mixer and their tables."""
