cdef long long transform_x(int transform, long long x, long long y) noexcept
cdef long long transform_y(int transform, long long x, long long y) noexcept
cdef int compose_transforms(int outer, int inner) noexcept
cdef int invert_transform(int transform) noexcept
