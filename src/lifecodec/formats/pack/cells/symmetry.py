# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Code a symmetry group and its centre, whose coordinates are doubled to make them integers."""

import cython

if not cython.compiled:  # the .pxd file cimports these
    from lifecodec.formats.pack.entropy.mixer import CENTER, SYMMETRY, Mixer
    from lifecodec.shapes.transforms import transform_x, transform_y

# The subgroups of the square's symmetries. Bit t is set if the group contains transform t.
SYMMETRY_GROUPS = b"\x01\x03\x05\x11\x81\x09\x0f\x99\x69\xff"


class Symmetry:
    """A `group` of transforms about the centre (x, y)."""

    def __init__(self) -> None:
        self.group, self.x, self.y = 1, 0, 0

    def map_x(
        self, transform: cython.int, x: cython.longlong, y: cython.longlong
    ) -> cython.longlong:
        return self.x + transform_x(transform, x - self.x, y - self.y)

    def map_y(
        self, transform: cython.int, x: cython.longlong, y: cython.longlong
    ) -> cython.longlong:
        return self.y + transform_y(transform, x - self.x, y - self.y)

    def code_group(self, mixer: Mixer, context: cython.int, max_value: cython.longlong) -> None:
        """Code the group and its centre, whose coordinates are within `max_value` of 0."""
        mixer.begin_element(SYMMETRY)
        mixer.add_bias(context)
        mixer.add_context(context)
        index: cython.int = mixer.code_unsigned(SYMMETRY_GROUPS.index(self.group), 9)
        self.group = SYMMETRY_GROUPS[index]
        # With a single reflection, any point on its axis is a valid centre.
        x: cython.longlong = self.x + (self.y if index == 4 else -self.y if index == 3 else 0)
        y: cython.longlong = self.y
        self.x = self.y = 0
        context = 16 * context + index
        if index == 2 or index > 4:
            self.y = self._code_coordinate(mixer, y, context, -1, max_value)
        if index and index != 2:
            self.x = self._code_coordinate(mixer, x, context, abs(self.y), 2 * max_value)

    def _code_coordinate(
        self,
        mixer: Mixer,
        value: cython.longlong,
        context: cython.int,
        abs_y: cython.longlong,
        max_value: cython.longlong,
    ) -> cython.longlong:
        """Code the parity (whether the centre is on a cell) first. `abs_y` is -1 when coding y."""
        mixer.begin_element(CENTER)
        mixer.add_bias(4 * context + (2 if abs_y < 0 else abs_y & 1))
        parity: cython.int = mixer.code_symbol(value & 1, 1)
        mixer.begin_element(CENTER)
        mixer.add_bias(-2 - 2 * context - (abs_y < 0))
        mixer.add_bias(2 * min(abs_y >> 2, 12) + (context < 64))
        mixer.add_context(4 * abs_y + 2 * parity + (context < 64))
        return 2 * mixer.code_signed(value >> 1, max_value >> 1) + parity
