"""Paths, directories, archives, compression and atomic writes, independent of any format."""
