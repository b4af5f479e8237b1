"""Parse the files of Mirek Wojtowicz's MCell: `#` keywords, with an RLE body in the `#L` lines."""

import re
from math import inf

from lifecodec.detection.magic_lines import MCELL_MAGIC
from lifecodec.errors import Error
from lifecodec.formats.protocol import ParserEvents, Stop, Suspendable
from lifecodec.formats.records import ParseContext, make_record
from lifecodec.formats.recovery import reject_joined_file, skip_malformed_file
from lifecodec.formats.rle.scanner import scan_cells
from lifecodec.pattern import Pattern
from lifecodec.rules import normalize_rule, parse_rule
from lifecodec.shapes.runs import Builder
from lifecodec.text.comment_fields import Fields, build_pattern, trim_comment
from lifecodec.text.line_buffer import LineBuffer, make_buffer
from lifecodec.text.regex import compile_regex

_BODY_LINES = re.compile(rb"(?:[ \t]*+#L(?![a-z]{2}).*+\n)++")
_KEYWORD_LINE = re.compile(r"#(GAME|RULE|BOARD|WRAP|GOLLY|N|[Dd](?!IV\b)|)(.*)")
_LATER_BODY_LINE = r"(?:\s*+(?!#L |#MCell)\S.*+){0,99}+\s*+#L "
_CELL_LINE = r"(?:L )?(?=\S*?(?:\$|\d[.A-X]\S))(?:[\d.$A-X]|[a-j](?=[A-X]))++"
_PROGRAM_HEADER = r"#MCell \d.*+\n#(?:GAME|RULE) "
_RLE_CHARACTERS = b"0123456789.$ABCDEFGHIJKLMNOPQRSTUVWX \t\n"
_INVALID_BODY_CHARACTER = r"[^\d.$A-X \t\n](?<![a-j!])|[a-j](?!\s*+[A-X])|!(?!\s*+\Z)"
_TO_RLE_PREFIXES = bytes.maketrans(b"abcdefghij", b"pqrstuvwxy")
# MCell's rule tables that have a name in Golly. The longer tables of HistoricalLife number their
# marked states differently from LifeHistory.
_LIFE_TABLE = "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1"
_HISTORY_TABLE = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_TO_HISTORY_STATES = bytes.maketrans(b"\3\5\10", b"\5\3\4")


def parse(buffer: LineBuffer, context: ParseContext) -> ParserEvents:
    while buffer.has_data():
        line = buffer.skip_empty_lines()
        body = None
        try:
            settings, comments, body = yield from _read_lines(buffer)
            builder = context.reset_builder()
            _scan_body(body, builder, line)
            pattern = _assemble_pattern(builder, settings, comments)
        except Error as error:
            yield buffer.attach_position(error)
            if body is None:
                yield from skip_malformed_file(buffer, MCELL_MAGIC, "#[LD] |#[A-Z]{3}")
        else:
            yield make_record(pattern, line)
        if not compile_regex(r"\s*+(?i:#MCell)").match(buffer.data, buffer.pos):
            return


def _read_lines(buffer: LineBuffer) -> Suspendable[tuple[dict[str, str], list[str], bytes]]:
    """Return the settings, comments and body. The body preserves lines and columns for errors."""
    settings: dict[str, str] = {}
    comments, body_lines = [], []
    has_magic_line = is_after_body = is_in_comment = is_in_file = False
    end = inf
    while buffer.window_start + buffer.pos < end and buffer.has_data():
        if lines := _BODY_LINES.match(buffer.data, buffer.pos):
            reject_joined_file(buffer, b"#MCell", "", lines.end())
            body_lines.append(lines[0].replace(b"#L", b"  "))
            buffer.pos, is_after_body, is_in_comment, is_in_file = lines.end(), True, False, True
            continue
        if is_after_body:
            is_after_body = False
            is_body_complete = not compile_regex(_LATER_BODY_LINE).match(buffer.data, buffer.pos)
            if is_body_complete and (boundary := (yield Stop.UNRECOGNIZED_TEXT)):
                end = buffer.window_start + boundary.offset
                continue
        line = buffer.data[buffer.pos : buffer.find_line_end()].decode().strip()
        if line[:6].lower() == "#mcell":
            if has_magic_line:
                break
            has_magic_line = True
        elif match := _KEYWORD_LINE.fullmatch(line):
            if "#MCell" in line:
                reject_joined_file(buffer, b"#MCell", _PROGRAM_HEADER, buffer.find_line_end())
            keyword, text = match.groups()
            is_in_comment = keyword in ("D", "d")
            if keyword in ("D", "d", ""):
                comments.append(trim_comment(text))
            elif keyword == "BOARD" and not re.fullmatch(r"\s*[0-9]{1,18}\s*x\s*[0-9]{1,18}", text):
                raise buffer.make_error("expected a board size such as '#BOARD 200x100'")
            else:
                prefix = settings.get(keyword, "") if keyword == "RULE" else ""
                settings[keyword] = prefix + text.strip()
        elif line:
            # Cells that lost their `#L`, and the text after a truncated file, are not comments.
            is_in_file = is_in_file or _has_later_body_line(buffer)
            if not (is_in_comment and is_in_file) or re.fullmatch(_CELL_LINE, line):
                raise buffer.make_error("expected an MCell keyword, such as #L or #D")
            comments.append(line)
        buffer.readline()
        body_lines.append(b"\n")
    return settings, comments, b"".join(body_lines)


def _has_later_body_line(buffer: LineBuffer) -> bool:
    next_line_regex = compile_regex(rf"(?m)^[ \t]*+(?:(#L )|{MCELL_MAGIC})")
    while not (match := next_line_regex.search(buffer.data, buffer.pos)):
        if not buffer.extend_window():
            return False
    return bool(match[1])


def _scan_body(body: bytes, builder: Builder, first_line: int) -> None:
    """MCell's prefixes for high states are `a` to `j`, where RLE has `p` to `y`."""
    try:
        if body.translate(None, _RLE_CHARACTERS):
            if match := compile_regex(_INVALID_BODY_CHARACTER).search(body):
                body_buffer = LineBuffer(iter([body]))
                body_buffer.data = body
                raise body_buffer.make_character_error(match.start(), "in cell data")
            body = body.translate(_TO_RLE_PREFIXES)
        scan_cells(make_buffer(body), builder)
    except Error as error:
        error.shift_line(first_line)
        raise


def _assemble_pattern(builder: Builder, settings: dict[str, str], comments: list[str]) -> Pattern:
    runs = builder.finish()
    x, y = builder.left, builder.top
    rule = normalize_rule(_translate_rule(settings))
    if settings.get("GOLLY"):
        comments += [f"{key} {settings[key]}" for key in ("GAME", "RULE") if settings.get(key)]
    if settings.get("RULE", "").startswith(_HISTORY_TABLE + ",") and rule == "LifeHistory":
        runs = runs.map_states(_TO_HISTORY_STATES)[0]
    elif 0 < (state_count := parse_rule(rule).state_count) <= runs.max_state:
        # MCell stores a cell's age as its state. As in Golly, a state outside the rule is live.
        runs = runs.map_states(bytes(range(state_count)).ljust(256, b"\1"))[0]
    if "BOARD" in settings and ":" not in rule:
        width, height = map(int, settings["BOARD"].split("x"))
        rule += f":{'P' if settings.get('WRAP', '0') == '0' else 'T'}{width},{height}"
        # Golly draws the body at the board's top left, including blanks, and then centers it.
        dx, dy = int((width + 1 - runs.width) / 2), int((height + 1 - runs.height) / 2)
        is_moved = dx > 0 or dy > 0
        x, y = x - width // 2 + dx * is_moved, y - height // 2 + dy * is_moved
    fields: Fields = {"rule": rule, "name": settings["N"]} if settings.get("N") else {"rule": rule}
    return build_pattern(runs, (x, y), comments, **fields)


def _translate_rule(settings: dict[str, str]) -> str:
    """Return Golly's name for the rule, or else a name that contains MCell's game and rule."""
    game, rule = settings.get("GAME") or "Life", settings.get("RULE", "")
    if settings.get("GOLLY"):
        return settings["GOLLY"]
    if rule == _LIFE_TABLE or rule.startswith(_HISTORY_TABLE):
        return "Life" if rule == _LIFE_TABLE else "LifeHistory"
    if game.lower() == "life" or (rule and game.lower() in ("generations", "larger than life")):
        return rule
    if game.lower() == "vote for life" and re.fullmatch("[0-9]+", rule):
        # The total includes the cell itself.
        survival = "".join(str(int(total) - 1) for total in rule if total != "0")
        return f"B{rule.replace('9', '')}/S{survival}"
    return f"MCell-{''.join(game.title().split())}-{''.join(rule.split())}".rstrip(",-")
