"""End-to-end tests of the page in Chromium."""

import gzip
import io
import random
import re
import zipfile
from itertools import cycle, islice
from urllib.parse import quote

import pytest
from browser import (
    DIST_DIRECTORY,
    WEB_DIRECTORY,
    paste_text,
    serve_directory,
    upload_file,
    wait_for_exports,
    wait_for_frame,
)
from playwright.sync_api import expect

import lifecodec
from lifecodec.formats.registry import FORMATS, WRITABLE_FORMATS

EXAMPLE_PATTERNS = list(lifecodec.read_all(WEB_DIRECTORY.parent / "examples" / "objects.sof"))
GLIDER_RLE = "#N Glider\n#C Found in 1969.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
GLIDER = lifecodec.loads(GLIDER_RLE)


def get_property(page, label):
    return page.locator(f'#properties dt:text-is("{label}") + dd')


def get_export_row(page, format):
    return page.locator(f'#exports li[data-format="{format}"]')


def read_clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def download_file(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def get_painted_bounds(page):
    """Return the pixel bounds of the cells on the canvas, excluding the lighter gridlines."""
    return page.evaluate(
        """() => {
            const { width, height } = picture;
            const { data } = picture.getContext("2d").getImageData(0, 0, width, height);
            const box = [width, height, 0, 0];
            for (let i = 0; i < width * height; i++) {
                if (data[4 * i + 3] < 100 || data[4 * i] > 100) continue;
                const x = i % width, y = Math.floor(i / width);
                box.splice(0, 4, Math.min(box[0], x), Math.min(box[1], y), Math.max(box[2], x), y);
            }
            return box;
        }"""
    )


def generate_soup_rle(size):
    rng, bit_to_tag = random.Random(1), str.maketrans("01", "bo")
    rows = [f"{rng.getrandbits(size):0{size}b}".translate(bit_to_tag) for _ in range(size)]
    return f"x = {size}, y = {size}\n" + "$\n".join(rows) + "!\n"


def test_paste_shows_properties_and_exports(page):
    paste_text(page, GLIDER_RLE)
    wait_for_exports(page)
    expect(page.locator("#name")).to_have_text("Glider")
    expect(page.locator("#kind")).to_have_text("Spaceship")
    expected_properties = {
        "Period": "4",
        "Speed": "c/4 diagonal",
        "apgcode": "xq4_153",
        "Rule": "B3/S23",
    }
    for label, value in expected_properties.items():
        expect(get_property(page, label)).to_have_text(value)
    for bare in (False, True):
        page.get_by_label("Bare" if bare else "With notes").check()
        wait_for_exports(page)
        for format in WRITABLE_FORMATS:
            data = lifecodec.dumps(GLIDER, format, bare=bare)
            expect(get_export_row(page, format).locator(".length")).to_have_text(str(len(data)))
            lifecodec.write(file := io.BytesIO(), GLIDER, format, bare=bare)
            name = "Glider" + FORMATS[format].extensions[0]
            if format in ("rle", "sof", "pack"):  # Chromium limits consecutive downloads
                button = get_export_row(page, format).get_by_text("Download")
                assert download_file(page, button) == (name, file.getvalue())
            if isinstance(data, str):
                page.get_by_label(f"Copy {format}", exact=True).click()
                assert read_clipboard(page) == data
        expect(get_export_row(page, "pack").locator(".badge")).to_have_text("shortest")
        expect(get_export_row(page, "apgcode")).to_contain_text(
            "phase" if bare else "drops names, comments"
        )


def test_unsupported_format_shows_export_error(page):
    paste_text(page, "x = 3, y = 2, rule = LifeHistory\n3A$B.B!")
    wait_for_exports(page)
    expect(get_export_row(page, "sof")).to_contain_text("two states, got max_state=2; “Live")
    page.get_by_role("button", name="Live cells only").click()
    expect(get_export_row(page, "sof").locator("code")).to_have_text("3.")
    paste_text(page, "x = 2, y = 1, rule = JvN29\nAB!")
    expect(page.get_by_label("Play")).to_be_disabled()
    paste_text(page, "x = 2, y = 2, rule = /2/3\nBA$BA!")
    expect(page.get_by_label("Play")).to_be_enabled()


def test_viewer_pans_zooms_steps_and_plays(open_tab):
    page = open_tab("#3o!")
    wait_for_frame(page)
    left, top, right, bottom = get_painted_bounds(page)
    assert right - left > 3 * (bottom - top) > 30
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(350, 320)
    page.mouse.up()
    assert get_painted_bounds(page) == [left + 50, top + 20, right + 50, bottom + 20]
    page.keyboard.press("f")
    assert get_painted_bounds(page) == [left, top, right, bottom]
    page.keyboard.press("+")
    assert get_painted_bounds(page)[2] - get_painted_bounds(page)[0] > 1.4 * (right - left)
    page.keyboard.press(".")
    expect(page.locator("#caption")).to_have_text("Generation 1 · 3 cells")
    left, top, right, bottom = get_painted_bounds(page)
    assert bottom - top > 3 * (right - left)
    page.keyboard.press(" ")
    expect(page.locator("#caption")).to_have_text(re.compile(r"Generation \d\d"))
    page.keyboard.press("r")
    expect(page.locator("#caption")).to_have_text("Generation 0 · 3 cells")
    page.get_by_label("Step").click()
    page.get_by_role("button", name="Use this generation").click()
    expect(get_property(page, "Size")).to_have_text("1 \u00d7 3")


def test_link_and_history_navigation_restore_pattern(page, server):
    page.get_by_role("link", name="Pulsar").click()
    expect(get_property(page, "Period")).to_have_text("3")
    paste_text(page, GLIDER_RLE)
    expect(get_property(page, "Period")).to_have_text("4")
    wait_for_exports(page)
    page.get_by_role("button", name="Copy link").click()
    link = read_clipboard(page)
    assert link == page.url == f"{server.url}#lp1zBZS%20%28Glider%29%20%21Found%20in%201969%2E"
    assert lifecodec.loads(f"Look at {link}, now.").comments == GLIDER.comments
    page.go_back()
    expect(page.locator("#name")).to_have_text("Pulsar")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    page.go_forward()
    page.go_forward()
    expect(page.get_by_label("Pattern text")).to_have_value(GLIDER_RLE)
    page.reload()
    expect(page.locator("#comments")).to_have_text("Found in 1969.")
    assert not any("lp1" in path for path, _ in server.requests)


def test_url_fragment_accepts_every_single_line_format(page, server):
    for format in [name for name in WRITABLE_FORMATS if FORMATS[name].is_single_line]:
        rule = "B36/S23" if FORMATS[format].is_periodic_only else "345/2/4"
        text = lifecodec.dumps(GLIDER.replace(rule=rule), format)
        for fragment in (text, quote(text, safe="")):
            page.goto(f"{server.url}#2o$2o!")
            expect(page.locator("#kind")).to_have_text("Still life")
            page.goto(f"{server.url}#{fragment}")
            expect(get_property(page, "Rule")).to_have_text(rule)
            expect(get_property(page, "Population")).to_have_text("5")


def test_parse_error_highlights_position_and_preserves_input(page):
    text = "x = 3, y = 3\nbo$2b?$3o!"
    page.get_by_label("Pattern text").fill(text)
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column 6: unexpected")
    expect(page.locator("mark")).to_have_text("?")
    expect(page.get_by_label("Pattern text")).to_have_value(text)
    page.get_by_label("Pattern text").fill("OO.")
    expect(page.get_by_role("alert")).to_contain_text("specify the format, under “Read as”")
    page.get_by_label("Read as").select_option("cells")
    expect(get_property(page, "Population")).to_have_text("2")
    expect(page.get_by_role("alert")).to_be_empty()


def test_html_in_metadata_is_escaped(page):
    markup = '<img src=x onerror="document.title=1"><b>bold</b>'
    rle = lifecodec.dumps(GLIDER.replace(name=markup, author=markup, comments=markup), "rle")
    paste_text(page, rle * 2)
    expect(page.locator("#cards b").first).to_have_text(markup)
    page.locator("#cards .card").first.click()
    wait_for_exports(page)
    for locator in (page.locator("#name"), page.locator("#comments"), get_property(page, "Author")):
        expect(locator).to_have_text(markup)
    assert page.locator("main img").count() == 0


def test_dropped_zip_reports_invalid_and_skipped_members(page):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a/block.rle", "x = 2, y = 2\n2o$2o!")
        archive.writestr("a/broken.rle", "x = 2, y = 2\n2o$2?!")
        archive.writestr("glider.rle.gz", gzip.compress(GLIDER_RLE.encode()))
        archive.writestr("read me.txt", "Hello there")
    transfer = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "patterns.zip"));
            return transfer;
        }""",
        list(data.getvalue()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})
    expect(page.locator("#cards b")).to_have_text(["block", "Glider"])
    expect(page.get_by_role("alert")).to_contain_text("patterns.zip/a/broken.rle, line 2, column 5")
    expect(page.get_by_role("alert")).to_contain_text("patterns.zip/read me.txt")


def test_dropped_directory_is_read_recursively(page, tmp_path):
    lifecodec.write(f"{tmp_path}/patterns/inner/", EXAMPLE_PATTERNS)
    (tmp_path / "patterns" / "notes.txt").write_text("Hello there")
    drag_data = {"items": [], "files": [str(tmp_path / "patterns")], "dragOperationsMask": 1}
    cdp_session = page.context.new_cdp_session(page)
    for event_type in ("dragEnter", "dragOver", "drop"):
        cdp_session.send(
            "Input.dispatchDragEvent", {"type": event_type, "x": 99, "y": 99, "data": drag_data}
        )
    expect(page.locator("#cards b")).to_have_text(
        sorted(pattern.name for pattern in EXAMPLE_PATTERNS)
    )
    expect(page.get_by_role("alert")).to_contain_text("patterns/notes.txt")


def test_pinch_gesture_zooms_viewer(open_tab):
    page = open_tab("#2o$2o!", has_touch=True)
    wait_for_frame(page)
    left, _, right, _ = get_painted_bounds(page)
    cdp_session, center_x = page.context.new_cdp_session(page), 20 + (left + right) // 2
    for event_type, radius in ("touchStart", 100), ("touchMove", 75), ("touchMove", 50):
        touch_points = [
            {"x": center_x + sign * radius, "y": 340, "id": sign + 1} for sign in (-1, 1)
        ]
        cdp_session.send(
            "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": touch_points}
        )
    page.evaluate("new Promise(requestAnimationFrame)")
    assert get_painted_bounds(page)[2] - get_painted_bounds(page)[0] == pytest.approx(
        (right - left) / 2, abs=3
    )


def test_large_collection_is_virtualized_and_searchable(page):
    templates = islice(cycle(EXAMPLE_PATTERNS), 5000)
    patterns = [pattern.replace(name=f"{pattern.name} {i}") for i, pattern in enumerate(templates)]
    lifecodec.write(file := io.BytesIO(), patterns, "sof")
    upload_file(page, "many.sof", file.getvalue())
    expect(page.locator("#match-count")).to_have_text("5,000 patterns")
    page.locator("#cards .card").first.focus()
    page.keyboard.press("End")
    expect(page.locator(".card:focus b")).to_have_text("Octagon 2 4999")
    assert page.locator("#cards .card").count() < 100
    page.keyboard.press("Enter")
    expect(get_property(page, "Period")).to_have_text("5")
    page.go_back()
    expect(page.locator(".card:focus b")).to_be_in_viewport()
    for query, count in {"PULSAR": 417, "p2": 834, "xq4_153": 416, "2o$obo$o!": 416}.items():
        page.get_by_label("Search").fill("nothing")
        expect(page.locator("#match-count")).to_have_text("0 of 5,000 patterns")
        page.get_by_label("Search").fill(query)
        expect(page.locator("#match-count")).to_have_text(f"{count} of 5,000 patterns")


def test_stamp_sheet_is_split_and_downloaded_as_sof(page):
    sheet = lifecodec.stamp(EXAMPLE_PATTERNS)
    paste_text(page, lifecodec.dumps(sheet, "rle"))
    page.get_by_role("button", name="Split into objects").click()
    expect(page.locator("#match-count")).to_have_text("12 patterns")
    _, data = download_file(page, page.get_by_role("button", name="Save as SOF"))
    lifecodec.write(file := io.BytesIO(), lifecodec.split(sheet), "sof")
    assert data == file.getvalue()
    assert all(f"({pattern.name})".encode() in data for pattern in EXAMPLE_PATTERNS)


def test_background_task_is_cancellable_and_does_not_block_viewer(page):
    upload_file(page, "soup.rle", generate_soup_rle(1500).encode())
    wait_for_exports(page)
    page.get_by_role("button", name="Split into objects").click()
    expect(page.locator("#progress")).to_contain_text("Splitting")
    page.get_by_label("Step").click()
    expect(page.locator("#caption")).to_contain_text("Generation 1 ")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("Cancelled")
    expect(page.locator("#progress")).to_be_hidden()
    expect(page.locator("#name")).to_have_text("soup")
    paste_text(page, GLIDER_RLE)
    expect(page.locator("#kind")).to_have_text("Spaceship")


def test_cancelled_load_preserves_input(page):
    blocked_routes = []
    page.route("**/*.wasm", blocked_routes.append)
    page.reload()
    paste_text(page, GLIDER_RLE)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_label("Pattern text")).to_have_value(GLIDER_RLE)
    page.unroute_all(behavior="ignoreErrors")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#kind")).to_have_text("Spaceship")


def test_exceeded_limit_shows_browser_hint(page):
    nodes = "".join(f"{level} {level - 3} 0 {level - 3} {level - 3}\n" for level in range(4, 41))
    paste_text(page, "[M2]\n*$**$\n" + nodes)
    wait_for_frame(page)
    wait_for_exports(page)
    expect(get_export_row(page, "mc").get_by_text("Copy")).to_be_enabled()
    expect(get_export_row(page, "rle")).to_contain_text("too large for a browser")
    upload_file(page, "bomb.rle.gz", gzip.compress(b"\n" * (2**28 + 1), 1))
    expect(page.get_by_role("alert")).to_contain_text("too large for a browser")


def test_page_works_offline_after_first_visit(open_tab):
    with serve_directory() as server:
        page = open_tab(url=server.url)
        page.wait_for_function("() => navigator.serviceWorker.controller")
        paths = [path for path, status in server.requests if status == 200]
    files = [DIST_DIRECTORY / (path or "index.html") for path in paths]
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) <= 8_000_000
    page.goto("about:blank")
    page.goto(f"{server.url}#xq4_153")
    expect(page.locator("#kind")).to_have_text("Spaceship")


def test_empty_view_renders_without_javascript(open_tab):
    page = open_tab(java_script_enabled=False)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    assert page.locator(".examples a").count() == 6


@pytest.mark.parametrize("example", ["Gosper", "A collection"])
def test_mobile_layout_fits_viewport_in_dark_mode(open_tab, example):
    device = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    page = open_tab(color_scheme="dark", **device)
    page.get_by_role("link", name=example).tap()
    expect(page.locator("#picture[data-drawn], #cards canvas").first).to_be_in_viewport()
    wait_for_exports(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 19, 18)")
