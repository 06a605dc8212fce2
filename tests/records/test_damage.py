import gzip
import io
import random
import struct
import tracemalloc
import zipfile
import zlib
from itertools import accumulate
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from records.foreign import flip, labelled, write_records

from making import codes, new_folder, write
from tfrecord_studio.core import Cancelled, StudioError, open_records
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.records import framing, stream
from tfrecord_studio.core.records.framing import crc32c, mask

PACK = {"none": bytes, "gzip": lambda data: gzip.compress(data, mtime=0), "zlib": zlib.compress}


def framed(*payloads):
    return framing.framed(payloads)


def payloads_in(path):
    return [record.payload for record in open_records(path)]


@pytest.fixture
def ten(tmp_path):
    path = write_records(tmp_path / "ten.tfrecord", labelled())
    return path, [record.offset for record in open_records(path)]


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_compression_is_recognised_from_the_content(tmp_path, compression):
    opened = open_records(write_records(tmp_path / "a.tfrecord", labelled(), compression))
    assert opened.files[0].compression == (compression.lower() or "none")
    assert [record.sample.classes[0].id for record in opened] == list(range(10))
    assert not codes(opened)


@pytest.mark.parametrize("length", [35_615, 40_056, 0x088B1F])
def test_a_plain_file_may_start_with_a_magic_number(tmp_path, length):
    assert payloads_in(write_records(tmp_path / "a", [bytes(length)])) == [bytes(length)]


def test_a_damaged_start_that_looks_like_zlib_hides_no_record(tmp_path):
    assert payloads_in(write(tmp_path / "a", b"\x78\x9c\xff\xff\xff" + framed(b"a", b"b"))) == [b"a", b"b"]


@pytest.mark.parametrize(("within", "word"), [(100, "data"), (1, "length"), (9, "length"), (-1, "data")])
def test_one_changed_byte_costs_one_record_and_is_named(ten, within, word):
    path, offsets = ten
    flip(path, offsets[3 + (within < 0)] + within)
    opened = open_records(path)
    assert [(record.number, record.sample.classes[0].id) for record in opened] == [(n, n) for n in range(10) if n != 3]
    [problem] = opened.problems
    assert (problem.code, problem.file, problem.record, problem.offset) == ("record-damaged", str(path), 3, offsets[3])
    assert word in problem.message


@pytest.mark.parametrize("within", [5, 12, 300, -2])
def test_a_cut_inside_a_record_is_reported(ten, within):
    path, offsets = ten
    path.write_bytes(path.read_bytes()[: offsets[7 + (within < 0)] + within])
    opened = open_records(path)
    assert (len(opened), [(one.code, one.record, one.offset) for one in opened.problems]) == (
        7,
        [("file-cut", 7, offsets[7])],
    )


def zipped():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "a")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "not-tfrecord", "Git LFS"),
        (b"<!DOCTYPE html><html>Sign in</html>", "not-tfrecord", "web page"),
        (PACK["gzip"](b"<html>Sign in</html>"), "not-tfrecord", "web page"),
        (zipped(), "not-tfrecord", "ZIP"),
        (b"x^2 is no ZLIB stream, though it starts like one", "not-tfrecord", "no record"),
        (b"", "file-empty", "skipped every image"),
        (PACK["zlib"](b""), "file-empty", "skipped every image"),
    ],
    ids=["lfs", "html", "gzipped html", "zip", "text", "empty", "compressed empty"],
)
def test_an_impostor_is_called_what_it_is(tmp_path, content, code, words):
    opened = open_records(write(tmp_path / "a.tfrecord", content))
    assert (len(opened), codes(opened)) == (0, [code])
    assert words in opened.problems[0].message


@pytest.mark.parametrize("compression", PACK)
@pytest.mark.parametrize("length", [2**31 - 1, 2**40, 2**64 - 1])
def test_a_false_length_with_a_true_checksum_allocates_nothing(tmp_path, compression, length):
    header = struct.pack("<QI", length, mask(crc32c(struct.pack("<Q", length))))
    path = write(tmp_path / "a", PACK[compression](framed(b"a") + header + framed(b"b")))
    open_records(path)  # So that imports are not counted.
    tracemalloc.start()
    found, peak = payloads_in(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [b"a", b"b"]
    assert peak < 10_000_000


def test_a_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "EXPANSION_FLOOR_BYTES", 1_000_000)
    opened = open_records(write(tmp_path / "bomb.tfrecord", gzip.compress(bytes(20_000_000))))
    assert codes(opened) == ["file-too-large"]
    assert "expands to more than" in opened.problems[0].message


def test_a_search_through_junk_can_be_cancelled(tmp_path):
    (cancel := Event()).set()
    with pytest.raises(Cancelled):
        open_records(write(tmp_path / "junk.tfrecord", b"junk" * 1000), cancel=cancel)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (PACK["gzip"](framed(b"a")) + PACK["gzip"](b"") + PACK["gzip"](framed(b"b")) + bytes(99), []),
        (PACK["zlib"](framed(b"a")) + PACK["zlib"](framed(b"b")), ["tensorflow-refused"]),
        (PACK["gzip"](framed(b"a", b"b"))[:-8], ["file-cut"]),
        (PACK["gzip"](framed(b"a", b"b")) + b"junk", ["record-damaged"]),
    ],
    ids=["gzip members", "two zlib streams", "no trailer", "trailing junk"],
)
def test_odd_ends_of_compressed_data_lose_nothing(tmp_path, content, expected):
    opened = open_records(write(tmp_path / "a", content))
    assert ([record.payload for record in opened], codes(opened)) == ([b"a", b"b"], expected)


def test_records_stored_inside_a_damaged_record_are_not_taken_for_the_files_own(tmp_path):
    flip(path := write(tmp_path / "a", framed(b"a", b"before" + framed(b"inner", b"most"), b"c")), 17 + 13)
    assert payloads_in(path) == [b"a", b"c"]


def test_a_record_that_moved_up_into_a_shortened_one_is_found(tmp_path):
    data = framed(b"x" * 100, b"b", b"c")
    assert payloads_in(write(tmp_path / "a", data[:20] + data[20 + 17 :])) == [b"b", b"c"]


def test_a_file_that_changes_after_indexing_is_not_believed(ten):
    opened = open_records(ten[0])
    flip(ten[0], ten[1][2] + 50)
    for read in (lambda: opened[2], lambda: list(opened)):
        with pytest.raises(StudioError, match="changed since"):
            read()


@pytest.mark.parametrize("indexed_elsewhere", [False, True])
def test_a_jump_in_a_gzip_file_does_not_inflate_from_the_start(tmp_path, indexed_elsewhere):
    payloads = [bytes([number]) * 300_000 for number in range(60)]
    opened = open_records(path := write(tmp_path / "a", gzip.compress(framed(*payloads), 1)))
    if indexed_elsewhere:
        vars(opened).update(opened.__getstate__())
        opened.prepare_jumps(Progress())
    flip(path, 0)  # Now nothing can be read from the start.
    assert [opened[index].payload for index in (59, 20, 40)] == [payloads[59], payloads[20], payloads[40]]


@st.composite
def record_payloads(draw):
    """Different from each other; empty, small, and larger than the first block; noise and runs."""
    source = random.Random(draw(st.integers(0, 2**32)))
    sizes = draw(st.lists(st.sampled_from([0, 1, 7, 40, 40, 300, 5000, 150_000]), min_size=1, max_size=12))
    bodies = [source.randbytes(size) if source.random() < 0.6 else bytes(size) for size in sizes]
    return list(dict.fromkeys(body and b"%d" % place + body for place, body in enumerate(bodies)))


def harm(draw, data, near):
    """Flip, cut, insert or remove: anywhere, and often `near` the places where records meet."""
    start = draw(st.integers(0, len(data)) | st.builds(int.__add__, st.sampled_from(near), st.integers(-5, 13)))
    start = min(max(start, 0), len(data))
    kind = draw(st.sampled_from(["flip", "cut", "insert", "remove"]))
    end = {"flip": start + 1, "cut": len(data)}.get(kind, start)
    new = draw(st.binary(min_size=1, max_size=40)) if kind == "insert" else b""
    if kind == "remove":
        end += draw(st.integers(1, 400))
    if kind == "flip":
        new = bytes(byte ^ draw(st.integers(1, 255)) for byte in data[start:end])
    return data[:start] + new + data[end:]


@settings(max_examples=250)
@given(record_payloads(), st.integers(1, 3), st.data())
def test_every_record_left_whole_is_recovered_and_no_altered_one(tmp_path, payloads, blows, data):
    damaged = framed(*payloads)
    edges = list(accumulate((len(payload) + 16 for payload in payloads), initial=0))
    for _ in range(blows):
        damaged = harm(data.draw, damaged, edges)
    opened = open_records(write(new_folder(tmp_path) / "a", damaged))
    survivors = [payload for payload in payloads if framed(payload) in damaged]
    assert [record.payload for record in opened] == survivors
    assert bool(codes(opened)) == (damaged != framed(*survivors) or not damaged)


@settings(max_examples=200)
@given(record_payloads(), st.sampled_from(["gzip", "zlib"]), st.data())
def test_every_compressed_record_before_the_damage_is_recovered(tmp_path, payloads, compression, data):
    whole = PACK[compression](framed(*payloads))
    damaged = harm(data.draw, whole, [0, len(whole) - 8])
    shared = next((place for place, (a, b) in enumerate(zip(whole, damaged, strict=False)) if a != b), len(damaged))
    intact = len(zlib.decompressobj(47).decompress(whole[:shared]))
    before = sum(end <= intact for end in accumulate(len(payload) + 16 for payload in payloads))
    opened = open_records(write(new_folder(tmp_path) / "a", damaged))
    found = [record.payload for record in opened]
    assert found[:before] == payloads[:before]
    assert set(found) <= set(payloads)
    assert found == payloads or codes(opened)
