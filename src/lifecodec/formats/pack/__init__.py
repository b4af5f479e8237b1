"""The `pack` formats: adaptive context models that drive a binary arithmetic coder.

docs/pack-specification.md defines them. Constants outside `mode_selection` are part of the format.

    container, blocks   a .lpk file: patterns and their source files, in checksummed blocks
    text                a pack-text line
    mode_selection      the encoder's choice of coding mode
    model               one pattern: its `header`, then its cells in one of the modes
    rule_names          a long rule name in the header
    prior               the initial weights and built-in shapes
    entropy/            the arithmetic coder, and the mixer that maps contexts to probabilities

The coding modes:

    objects/, cells/    dictionary shapes, predicted by a match model or coded as literals
    grid/               raster order, for wires, tapes, multi-state and chaotic patterns
    lz77                LZ77 over runs, for lattices
    quadtree            a macrocell quadtree, unexpanded
    bernoulli_coder     independent cells, for soups
    run_matches         runs with match models, for sparse or one-dimensional repetition
    runs                the fallback of version 1

A `code_*` function both encodes and decodes: it takes the value to encode, which a decoder
ignores, and returns the coded value.
"""
