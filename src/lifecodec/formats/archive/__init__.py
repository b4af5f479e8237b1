"""The byte-exact archive: version 3 of a `.lpk` file. docs/archive-specification.md defines it.

    frames              checksummed frames, which can be found after damage
    index, pieces       the list of every piece of every file
    block_encoder       a block of pieces, verified by its decoder
    block_decoder
    text_coder          the model of a block's paths and templates
    text_mixer          its predictor
    templates           a file's text, with a directive in place of each body of cells
    layout              a directive, and the text that it renders
    cell_text           cells to and from RLE or plaintext
    coordinate_lists    cells to and from Life 1.06
    macrocell_text      a quadtree to and from macrocell
    analysis            the encoder's search for bodies and layouts

No module here uses a parser or a serializer of another format, because those may change.
"""
