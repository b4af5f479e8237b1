"""A damaged container is reported, and yields only patterns that its checksums confirm."""

import io
import random
import zipfile
from contextlib import suppress

import pytest
from support import BLOCK_RLE, GLIDER_RLE

import lifecodec
from lifecodec import Pattern
from lifecodec.limits import CHUNK_SIZE


class UnseekableStream(io.BytesIO):
    """Makes `zipfile` write each member's sizes after its data."""

    def seek(self, *arguments):
        raise io.UnsupportedOperation


def build_zip(member_count, stream_type=io.BytesIO):
    with zipfile.ZipFile(stream := stream_type(), "w", zipfile.ZIP_DEFLATED) as archive:
        for length in range(1, member_count + 1):
            archive.writestr(f"{length}o", f"x = {length}, y = 1\n{length}o!")
    return stream.getvalue()


def flip_bit(data, bit_index):
    damaged_data = bytearray(data)
    damaged_data[bit_index // 8] ^= 1 << bit_index % 8
    return damaged_data


def read_populations_and_errors(data):
    errors = []
    patterns = lifecodec.read_all(io.BytesIO(data), on_error=errors.append)
    return [pattern.population for pattern in patterns], [str(error) for error in errors]


@pytest.mark.parametrize("stream_type", [io.BytesIO, UnseekableStream])
def test_zip_with_wrong_comment_length_is_reported_and_read(stream_type):
    data = build_zip(100, stream_type)
    data = flip_bit(data, 8 * (data.index(b"PK\1\2") + 33) + 7)
    populations, (message,) = read_populations_and_errors(data)
    assert populations == list(range(1, 101))
    assert "the central directory has 1 entries, but its entry count is 100" in message


@pytest.mark.parametrize("stream_type", [io.BytesIO, UnseekableStream])
def test_truncated_zip_yields_complete_members(stream_type):
    data = build_zip(5, stream_type)
    populations, errors = read_populations_and_errors(data[: data.rindex(b"PK\3\4") + 35])
    assert (populations, bool(errors)) == ([1, 2, 3, 4], True)


@pytest.mark.filterwarnings("ignore:Overlapped entries")
def test_no_bit_flip_in_zip_directory_hides_a_member():
    data = build_zip(3)
    for bit_index in range(8 * data.index(b"PK\1\2"), 8 * len(data)):
        populations, errors = read_populations_and_errors(flip_bit(data, bit_index))
        assert populations == [1, 2, 3] or errors, bit_index


def test_zip64_entry_count_is_accepted(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 2)
    data = build_zip(3)
    data = data[:-14] + b"\xff" * 4 + data[-10:]
    assert read_populations_and_errors(data) == ([1, 2, 3], [])


@pytest.mark.parametrize("max_buffered_size", [0, 2**25])
def test_long_zip_member_with_wrong_checksum_yields_no_pattern(monkeypatch, max_buffered_size):
    monkeypatch.setattr("lifecodec.containers.archives._MAX_IN_MEMORY_SIZE", max_buffered_size or 1)
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(
            "long.rle", GLIDER_RLE + f"#C {'a' * 999}\n{BLOCK_RLE}" * (CHUNK_SIZE // 300)
        )
        archive.writestr("short.rle", BLOCK_RLE)
    data = stream.getvalue()
    assert read_populations_and_errors(data) == ([5] + [4] * (CHUNK_SIZE // 300 + 1), [])
    populations, (message,) = read_populations_and_errors(data.replace(b"$3o!", b"$2o!"))
    assert (populations, "long.rle" in message) == ([4], True)


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2", ".zst"])
def test_bit_flip_in_compressed_output_never_yields_another_pattern(tmp_path, suffix):
    soup = Pattern.from_cells(divmod(i, 12) for i in random.Random(1).sample(range(144), 70))
    lifecodec.write(path := tmp_path / f"soup.rle{suffix}", soup)
    data = path.read_bytes()
    for bit_index in range(8 * len(data)):
        with suppress(lifecodec.Error):
            assert lifecodec.loads(flip_bit(data, bit_index), "rle") == soup, bit_index
