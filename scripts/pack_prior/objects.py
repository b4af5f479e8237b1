"""Life objects from seeded soups and searches. A shape is a frozenset of (x, y)."""

from collections import Counter
from functools import cache

# A board is a bitboard of 64 rows of 64 bits, with a dead border.
BOARD_MASK = sum((2**62 - 1) << 64 * y + 1 for y in range(1, 63))
INTERIOR_MASK = sum((2**58 - 1) << 64 * y + 3 for y in range(3, 61))
SYMMETRY_GROUPS = (
    (0, 1), (0, 2), (0, 3), (0, 4), (0, 7), (0, 1, 2, 3), (0, 3, 4, 7), (0, 3, 5, 6), range(8),
)  # fmt: skip
NEIGHBOR_OFFSETS = [(i, j) for j in (-1, 0, 1) for i in (-1, 0, 1) if i or j]


def transform_cell(transform, x, y):
    if transform & 4:
        x, y = y, x
    return -x if transform & 1 else x, -y if transform & 2 else y


def translate_cells(cells, dx, dy):
    return frozenset([(x + dx, y + dy) for x, y in cells])


def normalize_cells(cells):
    return translate_cells(cells, -min(x for x, _ in cells), -min(y for _, y in cells))


def transform_shape(shape, transform):
    return normalize_cells([transform_cell(transform, x, y) for x, y in shape])


@cache
def canonicalize_shape(shape):
    return min((transform_shape(shape, transform) for transform in range(8)), key=sorted)


def get_size(shape):
    return max(x for x, _ in shape) + 1, max(y for _, y in shape) + 1


def symmetrize_cells(cells, group, x_parity, y_parity):
    """Return the orbit of `cells` under `group`. A parity of 1 shifts the centre by half a cell."""
    y_parity = x_parity if max(group) > 3 else y_parity
    points = [(2 * x + x_parity, 2 * y + y_parity) for x, y in cells]
    images = [transform_cell(transform, x, y) for transform in group for x, y in points]
    return frozenset([(x >> 1, y >> 1) for x, y in images])


def parse_shape(rows):
    return frozenset(
        (x, y) for y, row in enumerate(rows.split()) for x, cell in enumerate(row) if cell == "o"
    )


def make_board(cells):
    """Return a board with the origin at its centre."""
    return sum(1 << 64 * (y + 32) + x + 32 for x, y in cells if abs(x) < 31 and abs(y) < 31)


@cache
def _decode_board(board):
    bits = bin(board)[:1:-1]
    cells, index = [], -1
    while (index := bits.find("1", index + 1)) >= 0:
        cells.append((index & 63, index >> 6))
    return normalize_cells(cells)


def extract_shape(board):
    top = (board & -board).bit_length() - 1 >> 6
    return _decode_board(board >> 64 * top)


def advance_board(board, generations=1):
    for _ in range(generations):
        # Bit-sliced sums: of the two horizontal neighbours, and of the rows of three cells.
        left, right = board << 1, board >> 1
        side_low, side_high = left ^ right, left & right
        low, high = side_low ^ board, side_high | side_low & board
        north_low, south_low, north_high, south_high = low << 64, low >> 64, high << 64, high >> 64
        carry = north_low & south_low | (north_low ^ south_low) & side_low
        overflow = north_high & south_high | side_high & carry
        is_two_or_three = (north_high ^ south_high ^ side_high ^ carry) & ~overflow
        board = is_two_or_three & (north_low ^ south_low ^ side_low | board) & BOARD_MASK
    return board


def find_clusters(board):
    """Yield the clusters of cells within distance 2, except for those at the border."""
    while board:
        cluster, dilation = 0, board & -board
        while dilation != cluster:
            cluster = dilation
            for shift in (1, 1, 64, 64):
                dilation = (dilation | dilation << shift | dilation >> shift) & BOARD_MASK
            dilation &= board
        board ^= cluster
        if cluster & INTERIOR_MASK == cluster:
            yield cluster


def run_soups(random, soup_count):
    """Run soups, three in four symmetric. Return a census of their ash, and their active shapes."""
    census, active_shapes = Counter(), []
    for i in range(soup_count):
        side = random.choice((4, 5, 6, 8, 10))
        cells = [(x, y) for x in range(side) for y in range(side) if random.random() < 0.45]
        if i % 4:
            group = random.choice(SYMMETRY_GROUPS)
            cells = symmetrize_cells(cells, group, random.randrange(2), random.randrange(2))
        board = make_board(cells)
        for generations in (random.randrange(3, 12), random.randrange(8, 40), 40):
            board = advance_board(board, generations)
            clusters = [cluster for cluster in find_clusters(board) if cluster.bit_count() > 7]
            active_shapes += map(extract_shape, clusters)
        for shape in map(extract_shape, find_clusters(advance_board(board, 150 + i % 7))):
            if is_periodic(shape):
                census[canonicalize_shape(shape)] += 1
    return census, active_shapes


@cache
def is_periodic(shape):
    width, height = get_size(shape)
    board = make_board(translate_cells(shape, -width // 2, -height // 2))
    for _ in range(30):
        board = advance_board(board)
        if board.bit_count() == len(shape) and extract_shape(board) == shape:
            return True
    return False


def list_generations(shape, generation_count):
    """Return the first `generation_count` generations of a small `shape`."""
    boards = [make_board(shape)]
    for _ in range(generation_count - 1):
        boards.append(advance_board(boards[-1]))
    return [extract_shape(board) for board in boards if board]


def complete_still_life(random, cells, max_additions):
    """Return a still life of `cells` and up to `max_additions` more, or None after 300 attempts."""
    states = dict.fromkeys(cells, 1)
    counts = Counter((x + i, y + j) for x, y in cells for i, j in NEIGHBOR_OFFSETS)
    remaining_attempts = 300

    def is_unstable(cell):
        return counts[cell] not in (2, 3) if states.get(cell) else counts[cell] == 3

    def search_additions(changed_cells, budget):
        nonlocal remaining_attempts
        unstable_cells = [cell for cell in dict.fromkeys(changed_cells) if is_unstable(cell)]
        if not unstable_cells:
            return True
        if not budget or any(states.get(cell) and counts[cell] > 3 for cell in unstable_cells):
            return False
        x, y = unstable_cells[0]
        window = [(x + i, y + j) for i, j in [*NEIGHBOR_OFFSETS, (0, 0)]]
        candidates = [cell for cell in window if cell not in states]
        random.shuffle(candidates)
        for cell in candidates:
            remaining_attempts -= 1
            if remaining_attempts > 0 and counts[cell] < 4:
                neighbors = [(cell[0] + i, cell[1] + j) for i, j in NEIGHBOR_OFFSETS]
                states[cell] = 1
                counts.update(neighbors)
                if search_additions([*unstable_cells, cell, *neighbors], budget - 1):
                    return True
                counts.subtract(neighbors)
            states[cell] = 0
        for cell in candidates:
            del states[cell]
        return False

    if search_additions(sorted([*counts, *cells]), max_additions):
        return frozenset(cell for cell, state in states.items() if state)
    return None


def generate_still_lifes(random, step_count):
    """Run a random walk over still lifes: each step erases a square, adds a cell and completes."""
    still_lifes, cells = [], frozenset([(0, 0), (1, 0), (0, 1), (1, 1)])
    for _ in range(step_count):
        x, y = random.choice(sorted(cells))
        radius = random.choice((0, 1, 1, 2))
        seed_cells = {(u, v) for u, v in cells if max(abs(u - x), abs(v - y)) >= radius}
        seed_cells.add((x + random.randint(-2, 2), y + random.randint(-2, 2)))
        for max_additions in (3, 6, 9):
            if still_life := complete_still_life(random, sorted(seed_cells), max_additions):
                if clusters := list(find_clusters(make_board(translate_cells(still_life, -x, -y)))):
                    cells = extract_shape(max(clusters, key=int.bit_count))
                    still_lifes.append(cells)
                break
    return still_lifes
