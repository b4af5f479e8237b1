"""Large RLE, SOF and nybble RLE are processed in pieces, which must not change any result."""

import io
import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import pytest
from support import COMPILED, ENVIRONMENT, run_interpreted

import lifecodec
from lifecodec import Limits, Pattern, dumps, limits, loads
from lifecodec.buffers import parallel
from lifecodec.buffers.sink import ByteSink
from lifecodec.formats.rle.serializer import serialize_lazily
from lifecodec.shapes.pieces import serialize_pieces
from lifecodec.shapes.runs import Builder

FORMATS = ["rle", "sof", "sof-short", "nyb", "nyb-hex", "nyb-bin"]
SEEDS = range(30 if COMPILED else 2)
NO_SPLITTING = 2**28


@pytest.fixture
def configure(monkeypatch):
    def set_values(piece_size, worker_count):
        monkeypatch.setattr(limits, "PIECE_SIZE", piece_size)
        monkeypatch.setattr(parallel, "get_worker_count", lambda: worker_count)

    return set_values


@pytest.fixture
def piece_counts(monkeypatch):
    """The number of pieces that each call of `map_in_order` has yielded and been resumed after."""
    counts = []

    def count_pieces(items, process):
        counts.append(0)
        for result in parallel.map_in_order(items, process):
            yield result
            counts[-1] += 1

    monkeypatch.setattr("lifecodec.shapes.pieces.map_in_order", count_pieces)
    return counts


def generate_pattern(rng, max_state=1, max_gap=70_000):
    """Mix short, medium and long records, at the start of a row and within it."""
    builder, y = Builder(), 0
    for _ in range(60):
        x = rng.choice([0, 0, 1, 300])
        for _ in range(rng.choice([1, 2, 12])):
            length = rng.choice([1, 1, 1, 1, 2, 9, 255, 256])
            builder.add_run(x, y, length, rng.randint(1, max_state))
            x += length + rng.choice([1] * 30 + [0, 2, 10, 79, 1000] * 5 + [max_gap])
        y += rng.choice([1, 1, 1, 2, 4, 256])
    rule = "B3/S23" if max_state == 1 else "B3/S23/C256"
    return Pattern(builder.finish(), (0, 0), rule, None, None, (), 0)


def encode(pattern, format):
    data = dumps(pattern, format)
    return data if isinstance(data, bytes) else data.encode()


def read_outcome(data, format, **options):
    """Return every field of the result's runs, or the error's type, message and position."""
    try:
        pattern = loads(data, format, **options)
    except lifecodec.Error as error:
        return type(error), str(error), error.line, error.column
    return pattern._runs.__reduce__()[1], pattern.position, pattern.comments


def corrupt(rng, data):
    offset = rng.randrange(len(data))
    insertions = [b"", b"0", b"$", b"!", b"?", b"+", b"-", b".", b"=", b" ", b"\n", b"\r\n", b"\0"]
    insertions += [b"\n#C text\n", b"pA", b"X", b"f11", b"f1100", b"d9d9d91", b"9" * 20, b"\xdd"]
    suffix = data[offset + rng.randrange(3) :] if rng.random() < 0.9 else b""
    return data[:offset] + rng.choice(insertions) + suffix


@pytest.mark.parametrize("format", FORMATS)
def test_pieces_give_same_bytes_and_records(format, configure, piece_counts):
    for seed in SEEDS:
        rng = random.Random(seed)
        pattern = generate_pattern(rng, rng.choice([1, 3, 23, 255]) if format == "rle" else 1)
        configure(NO_SPLITTING, 1)
        data = encode(pattern, format)
        expected = read_outcome(data, format)
        assert expected[0] == pattern._runs.__reduce__()[1]
        for worker_count in (1, 3):
            configure(rng.choice([6, 25, 100]), worker_count)
            piece_counts.clear()
            assert encode(pattern, format) == data
            assert read_outcome(data, format) == expected
            assert pattern.max_state > 23 or (len(piece_counts) > 1 and min(piece_counts[:2]) > 1)


@pytest.mark.parametrize("format", FORMATS)
def test_pieces_larger_than_sink_buffer_give_same_result(format, configure):
    """Their output is staged, and in the sparse rows of SOF it exceeds the staging capacity."""
    text = "x = 0, y = 0\n" + ("ob2o" * 50 + "$") * 100 + "o900b" * 9 + "$o" * 4000 + "!"
    configure(NO_SPLITTING, 1)
    pattern = loads(text)
    data = encode(pattern, format)
    configure(2**14, 3)
    assert encode(pattern, format) == data
    assert read_outcome(data, format)[0] == pattern._runs.__reduce__()[1]


def test_long_rows_are_split_at_same_positions(configure):
    """Splitting skips short records in blocks, and must compute the x of the rows after them."""
    rng = random.Random(4)
    rows = [
        "".join(f"{rng.choice([1, 255, 256, 65535])}b{rng.choice([1, 255])}o" for _ in range(size))
        for size in [15, 16, 17, 1, 1, 100, 33, 300, 2, 64]
    ]
    configure(NO_SPLITTING, 1)
    pattern = loads("x = 0, y = 0\n" + "$".join(rows) + "!")
    expected = dumps(pattern, "rle")
    for piece_size in (64, 68, 200, 1000):
        configure(piece_size, 1)
        assert dumps(pattern, "rle") == expected


def test_lazy_rle_has_same_bytes_in_complete_lines(configure):
    body = ("ob2o" * 50 + "$") * 400
    pattern = loads(f"#N rows\nx = 0, y = 0, rule = Test\n{body}!\n@RULE Test\n@TABLE\n")
    expected = encode(pattern, "rle")
    configure(2**14, 3)
    chunks = [chunk for chunk in serialize_lazily(pattern, Limits()) if chunk]
    assert b"".join(chunks) == expected
    assert len(chunks) > 3
    assert all(chunk.endswith(b"\n") for chunk in chunks)
    assert serialize_lazily(pattern, Limits(output=len(expected) - 1)) is None


def test_abandoned_generator_is_closed_silently_at_exit():
    script = """
from lifecodec.buffers import parallel
parallel.get_worker_count = lambda: 3
results = parallel.map_in_order(range(100), hex)
print(next(results))
"""
    assert run_script(script) == [b"0x0"]


def test_convert_streams_same_bytes_and_enforces_output_limit(tmp_path):
    pattern = loads("#N rows\nx = 0, y = 0\n" + ("ob2o" * 50 + "$") * 800 + "!")
    assert len(pattern._runs.records) > limits.PIECE_SIZE
    input_path, output_path = tmp_path / "input.rle", tmp_path / "output.rle"
    input_path.write_bytes(encode(pattern, "rle"))

    def run_convert(*arguments):
        command = [sys.executable, "-m", "lifecodec", "convert", input_path, *arguments]
        return subprocess.run(command, capture_output=True, env=ENVIRONMENT, timeout=60)

    assert run_convert().stdout == input_path.read_bytes()
    assert run_convert("--bare").stdout == encode(pattern.bare(), "rle")
    assert b"exceeds" in run_convert("-o", output_path, "--max-output", "100000").stderr
    assert not output_path.exists()
    assert run_convert("-o", output_path).returncode == 0
    assert output_path.read_bytes() == input_path.read_bytes()


def test_counts_of_every_digit_count_are_written():
    for count in [10**exponent + delta for exponent in range(1, 19) for delta in (-1, 0, 7)]:
        assert dumps(loads(f"x = 0, y = 0\no{count}bo!"), "rle").endswith(f"\no{count}bo!\n")


@pytest.mark.parametrize("format", FORMATS)
def test_pieces_give_same_errors(format, configure):
    error_count = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        configure(NO_SPLITTING, 1)
        max_gap = 1000 if "sof" in format else 70_000
        valid_data = encode(generate_pattern(rng, max_gap=max_gap), format)
        for _ in range(5):
            data = corrupt(rng, valid_data)
            configure(NO_SPLITTING, 1)
            expected = read_outcome(data, format)
            error_count += isinstance(expected[0], type)
            configure(rng.choice([6, 25, 100]), 1)
            single_threaded = read_outcome(data, format)
            configure(limits.PIECE_SIZE, 3)
            assert read_outcome(data, format) == single_threaded
            # A limit is checked after each block of steps, and pieces move the block boundaries.
            size = 1 if expected[0] is lifecodec.LimitError else None
            assert single_threaded[:size] == expected[:size]
    assert error_count


@pytest.mark.parametrize("format", FORMATS)
def test_limits_are_exact_for_any_worker_count(format, configure):
    pattern = generate_pattern(random.Random(1))
    data, run_count = encode(pattern, format), pattern._runs.count
    outcomes = []
    for worker_count in (1, 3):
        configure(25, worker_count)
        assert loads(data, limits=Limits(runs=run_count)) == pattern
        assert len(dumps(pattern, format, limits=Limits(output=len(data)))) == len(data)
        for runs in (run_count // 2, run_count - 1):
            outcomes.append(read_outcome(data, format, limits=Limits(runs=runs)))
        for output in (len(data) // 2, len(data) - 1):
            with pytest.raises(lifecodec.LimitError) as error:
                dumps(pattern, format, limits=Limits(output=output))
            outcomes.append((error.type, str(error.value)))
    assert outcomes[:4] == outcomes[4:]
    assert {outcome[0] for outcome in outcomes} == {lifecodec.LimitError}


class FailingStream(io.RawIOBase):
    """Raises `OSError` after `data`."""

    def __init__(self, data):
        self.source = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        if size := self.source.readinto(buffer):
            return size
        raise OSError("read failed")


def make_padded_rle(row_count):
    """Each row takes a kilobyte, so that the body spans many windows and is quick to scan."""
    return b"x = 0, y = 0\n" + (b"ob2o$" + b" " * 1018 + b"\r\n") * row_count


def test_stream_is_read_ahead_by_bounded_size(configure):
    configure(2**14, 3)
    rows = make_padded_rle(200)
    stream = FailingStream(rows + b"?" + rows.partition(b"\n")[2] * 20)
    with pytest.raises(lifecodec.ParseError, match="unexpected character") as error:
        lifecodec.read(stream, "rle")
    assert (error.value.line, error.value.column) == (202, 1)
    assert stream.source.tell() < 1_000_000


def test_read_error_is_raised_after_earlier_parse_error(configure):
    configure(2**17, 3)
    rows = make_padded_rle(500)
    with pytest.raises(lifecodec.ParseError, match="unexpected character"):
        lifecodec.read(FailingStream(rows[:150_000] + b"?" + rows[150_000:]), "rle")
    with pytest.raises(OSError, match="read failed"):
        lifecodec.read(FailingStream(rows), "rle")


def test_line_numbers_continue_after_split_body(configure):
    configure(2**14, 3)
    patterns = lifecodec.read_all(io.BytesIO(make_padded_rle(400) + b"!\nx = 1, y = 1\no?!\n"))
    with pytest.raises(lifecodec.ParseError) as error:
        assert [pattern.population for pattern in patterns] == [1200]
    assert (error.value.line, error.value.column) == (404, 2)


def test_results_are_yielded_in_order_until_closed(configure):
    configure(1, 3)
    thread_count, items = threading.active_count(), iter(range(1000))
    with closing(parallel.map_in_order(items, hex)) as generator:
        results = list(islice(generator, 50))
    assert results == [hex(item) for item in range(50)]
    assert next(items) < 70
    assert threading.active_count() == thread_count


def test_worker_exception_is_raised_in_order(configure):
    configure(1, 3)
    results = []
    with pytest.raises(ZeroDivisionError):
        results.extend(parallel.map_in_order([4, 2, 0, 1], lambda item: 4 // item))
    assert results == [1, 2]


def test_interrupt_stops_workers(configure):
    configure(1, 3)
    thread_count, runs = threading.active_count(), generate_pattern(random.Random(3))._runs
    pieces = serialize_pieces(runs, ByteSink, lambda sink, cursor: b"")
    # A shell starts background jobs with SIGINT ignored.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), pieces as results:
            for _ in results:
                signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert threading.active_count() == thread_count


def test_calling_thread_works_alone_if_no_thread_starts(configure, monkeypatch):
    def refuse_start(thread):
        raise RuntimeError("can't start new thread")

    pattern = generate_pattern(random.Random(2))
    configure(25, 3)
    monkeypatch.setattr(threading.Thread, "start", refuse_start)
    assert loads(dumps(pattern, "rle")) == pattern


def test_concurrent_calls_are_independent(configure):
    patterns = [generate_pattern(random.Random(seed)) for seed in range(len(FORMATS) * 2)]
    configure(25, 3)
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(loads, executor.map(dumps, patterns, FORMATS * 2))) == patterns


ROUND_TRIP_SCRIPT = f"""
import atexit, os, sys
import lifecodec
from lifecodec.buffers import parallel

def check_round_trips():
    pattern = lifecodec.loads("x = 0, y = 0\\n" + "ob2o12b300o$2bo3$" * 40 + "o!")
    formats = {FORMATS}
    print(all(lifecodec.loads(lifecodec.dumps(pattern, f)) == pattern for f in formats), flush=True)

lifecodec.limits.PIECE_SIZE, parallel.get_worker_count = 25, lambda: 3
check_round_trips()
"""


def run_script(script):
    command = [sys.executable, "-W", "error", "-c", script]
    result = subprocess.run(command, capture_output=True, env=ENVIRONMENT, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout.split()


def test_uncompiled_code_splits_in_same_way():
    assert run_interpreted(ROUND_TRIP_SCRIPT).split() == [b"True"]


def test_calls_work_at_exit_and_after_fork():
    script = ROUND_TRIP_SCRIPT + "atexit.register(check_round_trips)\n"
    has_fork = hasattr(os, "fork")
    script += "if os.fork(): os.wait()" if has_fork else ""
    assert run_script(script) == [b"True"] * (2 + has_fork)


def test_small_patterns_import_no_thread_support():
    script = f"""
import sys, lifecodec
pattern = lifecodec.loads("x = 0, y = 0\\n" + "ob2o$" * 999 + "o!")
for format in {FORMATS}:
    lifecodec.loads(lifecodec.dumps(pattern, format))
print("lifecodec.buffers.parallel" in sys.modules)
"""
    assert run_script(script) == [b"False"]
