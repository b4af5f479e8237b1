"""Nybble RLE: alternating runs in 16 symbols, as text, base64 or binary."""
