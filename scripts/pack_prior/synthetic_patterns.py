"""Synthetic patterns that imitate real ones: composed of objects, with repetition and symmetry."""

from itertools import accumulate, product
from math import isqrt

from objects import (
    SYMMETRY_GROUPS,
    advance_board,
    extract_shape,
    generate_still_lifes,
    get_size,
    list_generations,
    make_board,
    normalize_cells,
    parse_shape,
    run_soups,
    symmetrize_cells,
    transform_shape,
    translate_cells,
)

GLIDER, BLOCK, EATER = map(parse_shape, (".o. ..o ooo", "oo oo", "oo.. o.o. ..o. ..oo"))
LWSS = parse_shape(".o..o o.... o...o oooo.")
MWSS = parse_shape("...o.. .o...o o..... o....o ooooo.")
HWSS = parse_shape("...oo.. .o....o o...... o.....o oooooo.")
REACTIONS = (
    ".oo oo. .o.",  # R-pentomino
    "o.oo ooo. .o..",  # B-heptomino
    "ooo o.o o.o",  # pi-heptomino
    "o.. ooo o.o ..o",  # Herschel
    "oo.. ..o. ...o ...o ...o ..o. oo..",  # queen bee
    "ooo .o.",  # T-tetromino
    "..o.. .o.o. o...o .o.o. ..o..",  # honey farm
    "oooooooooo",
)
DIRECTIONS = [(i, j) for i in range(-3, 4) for j in range(-3, 4) if 3 in (abs(i), abs(j))]


def list_phases(shapes, generation_count):
    return [phase for shape in shapes for phase in list_generations(shape, generation_count)]


class PatternGenerator:
    """`pool_scale` is proportional to the number of objects that patterns are composed from."""

    def __init__(self, random, pool_scale):
        self.random = random
        census, self.active_shapes = run_soups(random, 8 * pool_scale)
        self.ash = sorted(census, key=sorted)
        self.ash_weights = list(accumulate(isqrt(100 * census[shape]) for shape in self.ash))
        walks = [generate_still_lifes(random, 4 + i % 40) for i in range(pool_scale)]
        self.still_lifes = [shape for walk in walks for shape in walk]
        self.reactions = list_phases(map(parse_shape, REACTIONS), 32)
        self.gliders = list_generations(GLIDER, 2)
        self.spaceships = list_phases((LWSS, MWSS, HWSS, LWSS), 2)

    def generate_pattern(self):
        weights = {
            self.sample_still_life: 10,
            self.sample_ash: 3,
            self.sample_active_shape: 8,
            self.generate_oscillator: 14,
            self.generate_spaceship: 10,
            self.generate_circuit: 22,
            self.generate_synthesis: 10,
            self.generate_copies: 6,
            self.generate_wick: 3,
            self.generate_soup: 1,
        }
        (generator,) = self.random.choices(list(weights), weights.values())
        return self.randomize_orientation(normalize_cells(generator()))

    def generate_component(self):
        weights = {
            lambda: BLOCK: 20,
            lambda: EATER: 16,
            self.sample_ash: 20,
            self.sample_still_life: 10,
            self.perturb_still_life: 5,
            self.sample_active_shape: 12,
            lambda: self.random.choice(self.reactions): 7,
            lambda: self.random.choice(self.gliders): 8,
            lambda: self.random.choice(self.spaceships): 2,
        }
        (generator,) = self.random.choices(list(weights), weights.values())
        return self.randomize_orientation(generator())

    def randomize_orientation(self, shape):
        return transform_shape(shape, self.random.randrange(8))

    def sample_still_life(self):
        return self.random.choice(self.still_lifes)

    def sample_ash(self):
        return self.random.choices(self.ash, cum_weights=self.ash_weights)[0]

    def sample_active_shape(self):
        return self.random.choice(self.active_shapes)

    def generate_soup(self):
        side, density = self.random.choice((5, 8, 16, 16, 24)), self.random.choice((0.3, 0.5, 0.5))
        square = product(range(side), repeat=2)
        return {(0, 0)} | {cell for cell in square if self.random.random() < density}

    def perturb_still_life(self):
        """Return a still life with a local disturbance, which resembles a typical oscillator."""
        cells = self.sample_still_life()
        x, y = self.random.choice(sorted(cells))
        flips = {(self.random.randint(-1, 1), self.random.randint(-1, 1)) for _ in range(2)}
        board = make_board(translate_cells(cells, -x, -y) ^ flips)
        board = advance_board(board, self.random.randint(1, 3))
        return extract_shape(board) if board else cells

    def attach_shape(self, cells, shape, gap):
        """Add `shape` to `cells` in a random direction, at a distance of about `gap`."""
        x, y = self.random.choice(sorted(cells))
        dx, dy = self.random.choice(DIRECTIONS)
        width, height = get_size(shape)
        offsets = range(-gap, gap + 1) if gap < 3 else (-2, 0, 2)
        dilation = {(u + i, v + j) for u, v in shape for i in offsets for j in offsets}
        distance, padding = 0, max(0, gap - 2)
        while True:
            distance += 1
            u, v = x - width // 2 + distance * dx // 3, y - height // 2 + distance * dy // 3
            if not any((u + i, v + j) in cells for i, j in dilation):
                return cells | translate_cells(shape, u + padding * dx // 3, v + padding * dy // 3)

    def assemble_components(self, count, generator, gaps):
        components = [cells := generator()]
        for _ in range(count - 1):
            if self.random.random() < 0.2:
                components.append(self.randomize_orientation(self.random.choice(components)))
            else:
                components.append(generator())
            cells = self.attach_shape(cells, components[-1], self.random.choice(gaps))
        return normalize_cells(cells)

    def add_symmetry(self, cells, probability, groups=SYMMETRY_GROUPS):
        """Symmetrize `cells` with `probability`, and then mutate one result in four."""
        random = self.random
        if random.random() >= probability:
            return cells
        group = random.choice(groups)
        offset = random.randint(-3, 2), random.randint(-3, 3)
        if len(group) == 2 and max(group) < 4:
            offset = (offset[0], -get_size(cells)[1] // 2) if group[1] != 2 else (0, offset[1])
        cells = translate_cells(cells, *offset)
        domain = [(x, y) for x, y in cells if group[1] == 2 or x >= 0]
        domain = [(x, y) for x, y in domain if (len(group) == 2 and group[1] != 2) or y >= 0]
        domain = [(x, y) for x, y in domain if 4 not in group or x >= y]
        cells = symmetrize_cells(domain or cells, group, random.randrange(2), random.randrange(2))
        return self.mutate_cells(cells) if random.random() < 0.25 else cells

    def mutate_cells(self, cells):
        random = self.random
        if random.random() < 0.5:
            return self.attach_shape(cells, self.generate_component(), random.choice((1, 2, 3)))
        x, y = random.choice(sorted(cells))
        flips = {(x + random.randint(-1, 1), y + random.randint(-1, 1)) for _ in range(3)}
        return cells ^ flips or cells

    def generate_oscillator(self):
        generators = self.perturb_still_life, self.perturb_still_life, self.generate_component
        generator, count = self.random.choice(generators), self.random.randint(1, 4)
        cells = self.assemble_components(
            count, lambda: self.randomize_orientation(generator()), (1, 1, 1, 2, 3)
        )
        return self.add_symmetry(cells, 0.6)

    def generate_spaceship(self):
        """Return a cluster of active shapes, which resembles a large spaceship."""
        count = self.random.randint(1, 5)
        cells = self.assemble_components(
            count, lambda: self.randomize_orientation(self.sample_active_shape()), (1, 1, 2)
        )
        return self.add_symmetry(cells, 0.6, ((0, 1), (0, 1), (0, 4)))

    def generate_circuit(self):
        count = self.random.choice((2, 3, 4, 5, 6, 8, 12, 20))
        gaps = 1, 2, 2, 3, 3, 4, 5, 7, 10, 14
        cells = self.assemble_components(count, self.generate_component, gaps)
        return self.add_symmetry(cells, 0.35)

    def generate_synthesis(self):
        """Return a row of synthesis steps: gliders that approach a still life, which mutates."""
        random, cells, target, left = self.random, set(), self.sample_still_life(), 0
        for _ in range(random.choice((1, 1, 1, 2, 4, 8))):
            step_cells, radius = target, random.choice((4, 8, 16, 30))
            for _ in range(random.randint(2, 9)):
                transform, distance = random.randrange(4), random.randint(5, 5 + radius)
                x, y = distance + random.randint(-5, 5), distance + random.randint(-5, 5)
                x, y = x if transform & 1 else -x, y if transform & 2 else -y
                glider = transform_shape(random.choice(list_generations(GLIDER, 4)), transform)
                glider = translate_cells(glider, x, y)
                probes = product(glider, (-2, 0, 2), (-2, 0, 2))
                if not any((u + i, v + j) in step_cells for (u, v), i, j in probes):
                    step_cells |= glider
            cells |= translate_cells(step_cells, left, 0)
            left += 2 * radius + random.randint(25, 40)
            target = self.mutate_cells(target)
        return cells

    def generate_copies(self):
        """Return copies of up to three circuits, scattered or in a line, some of them mutated."""
        random = self.random
        units = [
            self.randomize_orientation(normalize_cells(self.generate_circuit()))
            for _ in range(random.randint(1, 3))
        ]
        cells = units[0]
        if random.random() < 0.5:
            for _ in range(random.randint(1, 6)):
                unit = self.randomize_orientation(random.choice(units))
                unit = normalize_cells(self.mutate_cells(unit)) if random.random() < 0.4 else unit
                cells = self.attach_shape(cells, unit, random.choice((2, 4, 8, 20)))
            return cells
        unit = random.choice((units[0], self.generate_component(), random.choice(self.gliders)))
        dx = get_size(unit)[0] + random.randint(2, 20)
        dy = random.choice((0, dx, random.randint(-20, 20)))
        for i in range(1, random.randint(3, 20)):
            copy = self.mutate_cells(unit) if random.random() < 0.15 else unit
            cells |= translate_cells(copy, i * dx, i * dy)
        return cells

    def generate_wick(self):
        """Return one unit tiled in a line or a grid, densely enough to form a single cluster."""
        random = self.random
        generators = self.perturb_still_life, self.sample_active_shape, self.sample_still_life
        unit = self.randomize_orientation(random.choice(generators)())
        width, height = random.randint(2, 9), random.randint(2, 9)
        unit = [(x, y) for x, y in unit if x < width and y < height] or [(0, 0)]
        skew, row_count = random.choice((0, 0, height)), random.choice((1, 1, random.randint(2, 6)))
        indices = product(range(random.randint(3, 12)), range(row_count))
        tiles = [translate_cells(unit, i * width, i * skew + j * height) for i, j in indices]
        return self.mutate_cells(self.mutate_cells(frozenset().union(*tiles)))
