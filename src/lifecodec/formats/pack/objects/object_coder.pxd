cimport cython

from lifecodec.buffers.bits cimport bit_length
from lifecodec.formats.pack.cells.dictionary cimport GROUP, ShapeDictionary
from lifecodec.formats.pack.cells.shape_coder cimport ShapeCoder
from lifecodec.formats.pack.entropy.mixer cimport MORE_OBJECTS, Mixer
from lifecodec.formats.pack.objects.literals cimport LiteralCoder
from lifecodec.formats.pack.objects.matches cimport ObjectMatchModel
from lifecodec.formats.pack.objects.object_graph cimport MAX_COORDINATE, ObjectGraph, X, Y
from lifecodec.formats.pack.objects.object_queue cimport ObjectQueue


@cython.final
cdef class ObjectCoder:
    cdef Mixer _mixer
    cdef ShapeDictionary _shapes
    cdef readonly ObjectGraph graph
    cdef readonly ObjectQueue queue
    cdef LiteralCoder _literal_coder
    cdef ObjectMatchModel _match_model

    cdef bint _code_predictions(self, int literal_count) except? -1
    cdef _code_literal(self)
