"""`lifecodec show`. Images are decoded and compared with the cells."""

import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from PIL import Image, ImageSequence
from support import (
    COMMAND,
    ENVIRONMENT,
    GLIDER,
    GLIDER_RLE,
    ROOT,
    get_error_message,
    needs_bgolly,
    run_bgolly,
    run_cli,
    texts,
)

import lifecodec
from lifecodec.render.bitmap import encode_gif
from lifecodec.render.captions import get_display_width, wrap_caption
from lifecodec.render.fonts import render_text
from lifecodec.render.sheet import Sheet, build_tile

OBJECTS_PATH = ROOT / "examples" / "objects.sof"
SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
HISTORY_RLE = "x = 4, y = 2, rule = LifeHistory\nABCD$2BAF!"
BACKGROUND_RGB = (255, 255, 255)
CELL_SIZE = 25


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("LINES", "13")


def run_show(text, *options):
    result = run_cli("show", "-", *options, input=text.encode())
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout


def run_show_in_pty(text, **variables):
    pty = pytest.importorskip("pty")
    master_fd, slave_fd = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm", "NO_COLOR": "", "PYTHONIOENCODING": "utf-8"}
    command = [*COMMAND, "show", "-"]
    subprocess.run(command, input=text.encode(), stdout=slave_fd, env=environment | variables)
    with open(master_fd, "rb", buffering=0) as master, open(slave_fd, "wb", buffering=0) as slave:
        slave.write(b"\0")
        output = b""
        while not output.endswith(b"\0"):
            output += master.read(4096)
    return output[:-1].replace(b"\r", b"")


def get_cell_colors(image):
    """Return the center pixel's color for each cell that differs from the background."""
    image = image.convert("RGB")
    offset = CELL_SIZE + CELL_SIZE // 2
    colors = {
        (x, y): image.getpixel((x * CELL_SIZE + offset, y * CELL_SIZE + offset))
        for x in range(image.width // CELL_SIZE - 2)
        for y in range(image.height // CELL_SIZE - 2)
    }
    return {position: color for position, color in colors.items() if color != BACKGROUND_RGB}


def get_positions(pattern):
    return {(x, y) for x, y, _ in pattern.cells()}


@pytest.mark.parametrize(
    ("style", "expected"),
    [("blocks", " ▀▄\n▀▀▀\n"), ("braille", "⠬⠆\n"), ("ascii", ".O.\n..O\nOOO\n")],
)
def test_style_option_selects_glyphs(style, expected):
    assert run_show(GLIDER_RLE, "--style", style) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("40o", "▀" * 40),
        ("42o", "⠉" * 21),
        ("800000o", "⠉" * 40 + "\n(1:10000)"),
        ("o$" * 400, "⡇\n" * 10 + "(1:10)"),
        (f"{80 << 40}o", "⠉" * 40 + "\n(1:2^40)"),
        ("", "(empty)"),
    ],
    ids=range(6),
)
def test_output_is_scaled_to_terminal_size(cells, expected):
    assert run_show(f"x = 0, y = 0\n{cells}!") == expected + "\n"


def test_captions_align_with_text_blocks():
    assert run_show("2-2. (漢字)\n3. (Pe\u0301 \x1b[2J)\n1.\n").splitlines() == [
        "██     ▀▀▀          ▀",
        "漢字   Pe\u0301 \\x1b[2J   line:3",
    ]


def test_collection_wraps_and_includes_every_name():
    text = run_show("".join(f"2-2. (n{index})\n" for index in range(2500)))
    assert re.findall(r"n(\d+)", text) == [str(index) for index in range(2500)]
    assert max(map(len, text.splitlines())) <= 40


@given(texts)
def test_wrap_caption_respects_width_and_line_limits(name):
    lines = wrap_caption(name * 3, 18)
    assert len(lines) <= 2
    assert all(get_display_width(line) <= 18 for line in lines)


def test_style_falls_back_to_terminal_capabilities():
    assert run_show_in_pty("2-1. (né)", PYTHONIOENCODING="ascii") == b"OO\nO.\nn\\xe9\n"
    rle = "x = 0, y = 0\n80o!"
    expected = "▀" * 40 + "\n(1:2)\n"
    assert run_show_in_pty(rle, PYTHONIOENCODING="cp437", COLUMNS="40").decode("cp437") == expected
    assert run_show_in_pty(rle, TERM="linux", COLUMNS="40").decode() == expected


def test_dead_history_states_are_rendered_only_in_color():
    assert run_show_in_pty(HISTORY_RLE, NO_COLOR="1").decode() == run_show(HISTORY_RLE) == "▀ █\n"
    color_output = run_show_in_pty(HISTORY_RLE).decode()
    assert re.sub(r"\x1b\[[\d;]*m", "", color_output) == "▀█▄▀\n"
    assert len(set(re.findall(r"8;5;(\d+)", color_output))) == 4


def test_png_pixels_match_cells():
    run_show(GLIDER_RLE, "-o", "a.PNG")
    assert set(get_cell_colors(Image.open("a.PNG"))) == get_positions(GLIDER)


@pytest.mark.parametrize(("rule", "state_count"), [("LifeHistory", 6), ("/2/25", 24)])
def test_states_have_distinct_colors(rule, state_count):
    pattern = lifecodec.Pattern.from_cells([(x, 0, x + 1) for x in range(state_count)], rule)
    run_show(lifecodec.dumps(pattern, "rle"), "-o", "a.png")
    assert len(set(get_cell_colors(Image.open("a.png")).values())) == state_count


def test_downsampling_preserves_density_and_isolated_cells():
    run_show("x = 0, y = 0\n" + "100o$" * 100 + "9599$9699bo!", "-o", "a.png", "--size", 100)
    image = Image.open("a.png").convert("L")
    assert image.size == (100, 100)
    assert image.getpixel((1, 1)) < 50 < image.getpixel((97, 97)) < 160
    assert image.getpixel((50, 50)) == 255


def test_svg_paths_match_cells():
    run_show(GLIDER_RLE, "-o", "a.svg")
    path = ElementTree.parse("a.svg").find(f".//{SVG_NAMESPACE}path[@fill]").get("d")
    runs = [map(int, run) for run in re.findall(r"M(\d+) (\d+)H(\d+)", path)]
    cells = {(x - 1, y - 1) for start, y, end in runs for x in range(start, end)}
    assert cells == get_positions(GLIDER)


def test_svg_escapes_names():
    names = ["</text><script>", "a & \"b\" 'c'", "Жук 漢字"]
    patterns = [GLIDER.replace(name=name) for name in [*names, "\x01\uffff"]]
    lifecodec.write("all.rle", patterns)
    assert run_cli("show", "all.rle", "-o", "a.svg").exit_code == 0
    elements = ElementTree.parse("a.svg").iter(f"{SVG_NAMESPACE}text")
    assert [element.text for element in elements][:3] == names


@given(texts)
def test_notebook_svg_is_well_formed(name):
    root = ElementTree.fromstring(GLIDER.replace(name=name + "\x02]]><a>")._repr_svg_())
    tags = {element.tag.removeprefix(SVG_NAMESPACE) for element in root.iter()}
    assert tags == {"svg", "rect", "g", "title", "path"}


def test_ipython_formatter_returns_svg():
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    assert formatter.format(GLIDER)[0]["image/svg+xml"].startswith("<svg ")


def test_non_ascii_characters_have_distinct_glyphs():
    assert len({render_text(char, 200).tobytes() for char in "éöЖλ漢字\U00013000"}) == 7


@pytest.mark.parametrize("extension", ["svg", "png", "gif"])
def test_overwriting_output_requires_force(extension, tmp_path):
    path = tmp_path / f"a.{extension}"
    path.write_text("original")
    result = run_cli("show", OBJECTS_PATH, "-o", path)
    assert (result.exit_code, path.read_text()) == (1, "original")
    assert "--force" in result.stderr
    assert run_cli("show", "-", "-o", path, "--force", input="Dear all,").exit_code == 1
    assert path.read_text() == "original"
    assert run_cli("show", OBJECTS_PATH, "-o", path, "--force").exit_code == 0
    assert path.stat().st_size > 1000
    assert os.listdir() == [path.name]


@pytest.mark.parametrize("extension", ["svg", "png"])
def test_empty_pattern_produces_image(extension):
    run_show("x = 0, y = 0\n!", "-o", f"a.{extension}")
    assert os.path.getsize(f"a.{extension}")


def test_malformed_input_does_not_abort_contact_sheet(tmp_path):
    (tmp_path / "bad.rle").write_text("x = 1, y = 1\n?!")
    result = run_cli("show", "bad.rle", OBJECTS_PATH, "-o", "a.svg")
    assert result.exit_code == 1
    assert result.stderr.startswith("lifecodec: bad.rle, line 2")
    assert len(ElementTree.parse("a.svg").findall(f".//{SVG_NAMESPACE}title")) == 12


@needs_bgolly
def test_gif_frames_match_golly():
    run_show(GLIDER_RLE, "-o", "a.gif")
    frames = [set(get_cell_colors(frame)) for frame in ImageSequence.Iterator(Image.open("a.gif"))]
    assert len(frames) == 4
    for generation, position in enumerate([(0, 0), (0, 1), (0, 1), (1, 1)]):
        expected = lifecodec.loads(run_bgolly(GLIDER_RLE, ".rle", "-m", generation))
        assert frames[generation] == get_positions(expected.replace(position=position))


def test_gif_frame_count_is_lcm_of_periods():
    run_show("3.\n021412-21412-021412.\n2-2.\n", "-o", "a.gif")
    assert Image.open("a.gif").n_frames == 30
    assert Image.open("a.gif").info["duration"] == 200


def test_gif_rejects_period_lcm_above_frame_limit():
    tiles = [build_tile([GLIDER] * period, "", 20) for period in (101, 103)]
    assert "10,000 frames" in get_error_message(encode_gif, Sheet(tiles))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1.", ["-o", "a.gif"], "line 1: no period: pattern does not repeat"),
        (GLIDER_RLE, ["-o", "a.gif", "--max-generations", 3], "within 3 generations"),
        ("2-2.\n" * 100, ["-o", "a.png", "--size", 8000], "use a smaller --size"),
        (GLIDER_RLE, ["-o", "a.jpg"], ".svg, .png or .gif"),
    ],
    ids=range(4),
)
def test_error_creates_no_output_file(text, options, message):
    result = run_cli("show", "-", *options, input=text)
    assert result.exit_code
    assert message in result.stderr
    assert not os.listdir()


def test_readme_image_is_up_to_date():
    """Text rendering varies with Pillow's version, so compare only the first row of tiles."""
    run_cli("show", OBJECTS_PATH, "-o", "a.png")
    actual, expected = Image.open("a.png"), Image.open(ROOT / "docs" / "images" / "objects.png")
    assert actual.size == expected.size
    box = 0, 0, actual.width, 90
    assert actual.convert("RGB").crop(box).tobytes() == expected.convert("RGB").crop(box).tobytes()
