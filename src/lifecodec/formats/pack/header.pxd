from lifecodec.formats.pack.entropy.mixer cimport FIELD, MODE, TEXT, Mixer, combine_hash

cdef int TERMINATOR
