from lifecodec.buffers.union_find cimport UnionFind


cdef class InteractionTracker:
    cdef UnionFind label_sets
    cdef long long work_budget
    cdef long long[::1] costs

    cdef reset(self, rule, long long generation, int label_count)
    cdef int add_run(self, long long x, long long y, long long length, int state, int label) except -1
    cdef run_generations(self, long long generations)
    cdef tuple get_envelope(self, int root)
