"""Synthetic names, comments and rules. The strings are training data, and must not change."""

CATEGORIES = (
    "oscillator", "spaceship", "still life", "gun", "puffer", "rake", "methuselah",
    "eater", "reflector", "conduit", "wick", "agar", "hassler", "shuttle", "breeder",
    "glider synthesis", "induction coil", "fuse",
)  # fmt: skip
OBJECT_NAMES = (
    "glider", "block", "beehive", "blinker", "loaf", "boat", "ship", "tub", "pond", "toad",
    "beacon", "pulsar", "pentadecathlon", "queen bee", "honey farm", "traffic light", "Herschel",
    "pi-heptomino", "R-pentomino", "lightweight spaceship", "snake", "long hook", "table", "tail",
    "spark",
)  # fmt: skip
MONTHS = "January February March April May June July August September October November December"
COMMENT_TEMPLATES = (
    "A period {number} {category} that was found in {month} {year}.",
    "The smallest known {category} with period {number}, in terms of its minimum population.",
    "An orthogonal c/{digit} {category}, discovered on {month} {number}, {year}.",
    "This pattern is made of two copies of the {object_a}, "
    "and stabilizes after {number} generations.",
    "A {number}-cell {category} which can be constructed from {digit} gliders.",
    "The first diagonal {category} to be found; "
    "it uses a reaction between a {object_a} and a {object_b}.",
    "Glider synthesis of {object_a} on {object_b}",
    "https://conwaylife.com/wiki/{page}",
    "https://www.conwaylife.com/patterns/{file}.rle",
    "www.conwaylife.com/wiki/index.php?title={page}",
)
RULES = (
    "B36/S23", "B2/S", "B3678/S34678", "B2-a/S12", "B38/S23", "LifeHistory", "LifeSuper", "345/2/4",
    "WireWorld",
)  # fmt: skip


def generate_metadata(random):
    """Return random keyword arguments for `Pattern.replace`."""

    def generate_number():
        return random.randrange(2, random.choice((10, 60, 400)))

    def generate_comment():
        return random.choice(COMMENT_TEMPLATES).format(
            number=generate_number(),
            digit=random.randint(2, 9),
            category=random.choice(CATEGORIES),
            object_a=object_name,
            object_b=random.choice(OBJECT_NAMES),
            month=random.choice(MONTHS.split()),
            year=random.randint(1970, 2025),
            page=name.replace(" ", "_"),
            file=name.replace(" ", "").lower(),
        )

    def generate_word():
        return "".join(
            random.choice("bcdfghjklmnprstvwz") + random.choice("aeiouy")
            for _ in range(random.randint(2, 3))
        )

    object_name = random.choice(OBJECT_NAMES)
    prefix = random.choice(("", f"p{generate_number()} "))
    name = f"{prefix}{object_name.capitalize()} {random.choice(CATEGORIES)}"
    fields = (
        ("rule", 0.3, random.choice((*RULES, f"B3/S23:T{generate_number()},{generate_number()}"))),
        ("position", 0.3, (-generate_number(), random.choice((-1, -1, 1)) * generate_number())),
        ("generation", 0.1, generate_number()),
        ("name", 0.6, name),
        ("author", 0.4, f"{generate_word()} {generate_word()}".title()),
        ("comments", 0.6, [generate_comment() for _ in range(random.randint(1, 3))]),
    )
    return {field: value for field, probability, value in fields if random.random() < probability}
