cimport cython

from lifecodec.life.separation.cluster cimport Cluster
from lifecodec.shapes.islands cimport Islands
from lifecodec.shapes.runs cimport Builder, Runs


@cython.final
cdef class Separator:
    cdef Islands _islands
    cdef readonly bint has_puffer
    cdef readonly tuple origin
    cdef long long _radius
    cdef Builder _builder
    cdef object _rule, _classifier, _simulation, _shape, _pattern_classification, _fleet_cost

    cdef Cluster _create_cluster(self, object runs)
