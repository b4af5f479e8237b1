"""The metadata of stamp sheets, and its assignment to their parts."""
