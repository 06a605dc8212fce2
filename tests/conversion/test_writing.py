import csv
import json
import os
import shutil
import sys
from dataclasses import replace
from itertools import combinations
from threading import Event

import numpy as np
import pytest
import simplejpeg
from PIL import Image

from making import by_name, classified, codes, encoded, photo, tf_pixels, tf_records, write, write_photos
from tfrecord_studio.core import Cancelled, Job, Refused, StudioError, UsageError, check, convert
from tfrecord_studio.core.checking import unit as checking
from tfrecord_studio.core.checking.check import _unit_sizes
from tfrecord_studio.core.cli.printing import ProgressBars
from tfrecord_studio.core.conversion import plan, units
from tfrecord_studio.core.images.probe import digest_of
from tfrecord_studio.core.images.source import FolderImages
from tfrecord_studio.core.images.unchanged import read_checked_image
from tfrecord_studio.core.layouts import encoder
from tfrecord_studio.core.layouts.field import Content, FieldOptions
from tfrecord_studio.core.model.sample import Box, Sample
from tfrecord_studio.core.output import background_disk
from tfrecord_studio.core.output.chunk_offsets import ChunkOffsets
from tfrecord_studio.core.output.shard_writer import ShardWriter, payloads_in
from tfrecord_studio.core.records.columns import as_columns, as_records
from tfrecord_studio.core.records.framing import framed
from tfrecord_studio.core.tasks import LAYOUTS


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def job(tmp_path):
    return Job(*classified(tmp_path), tmp_path / "out")


def test_frames_equal_tensorflows():
    assert framed([b"abc"]).hex() == "0300000000000000b099490e6162636e57f121"


def test_sorted_classes_are_mixed_and_the_bytes_do_not_depend_on_workers(tmp_path):
    job = Job(*classified(tmp_path, 200), tmp_path / "one", shards=4, workers=1)
    for file in convert(job).files:
        labels = [record["image/class/label"][0] for record in tf_records(file.path)]
        assert 15 <= sum(labels) <= 35 and np.count_nonzero(np.diff(labels)) > 12
    convert(replace(job, output=tmp_path / "three", workers=3))
    convert(replace(job, output=tmp_path / "other", seed=1))
    assert contents(tmp_path / "one") == contents(tmp_path / "three") != contents(tmp_path / "other")


@pytest.mark.parametrize(
    "options", [{}, {"layout": "raw"}, {"rename_keys": {"image/encoded": "图" * 50}}, {"compression": "zlib"}]
)
def test_chunks_give_the_same_bytes_whether_written_in_place_or_appended(job, tmp_path, monkeypatch, options):
    monkeypatch.setattr(plan, "_MAX_CHUNK_SAMPLES", 2)
    convert(replace(job, **options))
    honest = ChunkOffsets.claim

    def late_for_some(offsets, number, size):
        offset = honest(offsets, number, size)
        return offset if number % 2 else None

    monkeypatch.setattr(ChunkOffsets, "claim", late_for_some)
    convert(replace(job, output=tmp_path / "mixed", workers=2, **options))
    assert contents(tmp_path / "mixed") == contents(job.output)
    assert len(tf_records(job.output, compression=options.get("compression", "").upper())) == 10


def test_a_chunks_offset_is_known_once_all_before_it_have_a_size():
    offsets = ChunkOffsets("none")
    assert [offsets.claim(2, 300), offsets.claim(0, 100), offsets.claim(1, 20)] == [None, 0, 100]
    assert [offsets.claim(3, 4), offsets.claim(1, 20), offsets.claim(4, 5)] == [420, 100, 424]


def test_shards_differ_by_at_most_one_record_and_never_are_empty(job, tmp_path):
    report = convert(replace(job, shards=4))
    assert [(file.path.name, len(tf_records(file.path))) for file in report.files] == [
        (f"train-0000{number}-of-00004.tfrecord", count) for number, count in enumerate((3, 3, 2, 2))
    ]
    assert len(convert(replace(job, shards=99, output=tmp_path / "many")).files) == 10


def test_a_slice_is_taken_in_the_labels_order_and_keeps_the_ids(job):
    report = convert(replace(job, start=6, count=3, shuffle=False))
    records = tf_records(job.output)
    assert list(by_name(records)) == ["0006.jpg", "0007.jpg", "0008.jpg"]
    assert (report.total, records[0]["image/class/label"]) == (3, [1])


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
@pytest.mark.parametrize("resize_options", [{}, {"resize": (20, 10)}, {"layout": "raw"}])
def test_one_file_made_of_many_parts_is_read_whole_by_tensorflow(
    job, tmp_path, monkeypatch, compression, resize_options
):
    monkeypatch.setattr(plan, "_MAX_CHUNK_SAMPLES", 3)
    convert(replace(job, output=tmp_path / "x.record", compression=compression, shuffle=False, **resize_options))
    records = tf_records(tmp_path / "x.record", compression=compression.upper().replace("NONE", ""))
    assert list(by_name(records)) == [f"{number:04}.jpg" for number in range(10)]
    assert {"x.manifest.json", "x.classes.txt", "x.read_dataset.py"} < set(os.listdir(tmp_path))
    if compression == "zlib":
        import zlib

        assert len(zlib.decompress((tmp_path / "x.record").read_bytes())) > 1000  # The joined checksum holds.


@pytest.mark.parametrize(
    ("options", "size", "box"),
    [
        ({"resize": (20, 20)}, (20, 20), (8, 5, 12, 15)),
        ({"resize": (40, 40), "fit": "pad"}, (40, 40), (16, 15, 24, 25)),
        ({"resize": (20, 20), "fit": "crop"}, (20, 20), (6, 5, 14, 15)),
        ({"max_side": 40}, (40, 20), (16, 5, 24, 15)),
        ({"max_side": 500}, (80, 40), (32, 10, 48, 30)),
    ],
)
def test_boxes_follow_resizing(tmp_path, options, size, box):
    image = Image.new("RGB", (80, 40))
    image.paste("white", (32, 10, 48, 30))
    write(tmp_path / "in" / "a.png", encoded(image, "PNG"))
    convert(Job(tmp_path / "in", write(tmp_path / "l.csv", "a.png,32,10,48,30,x\n"), tmp_path / "out", **options))
    [record] = tf_records(tmp_path / "out")
    drawn = Image.fromarray(tf_pixels(record)[..., 0] > 128)
    assert (drawn.size, drawn.getbbox()) == (size, box)
    corners = [record[f"image/object/bbox/{key}"][0] for key in ("xmin", "ymin", "xmax", "ymax")]
    assert np.multiply(corners, size * 2) == pytest.approx(box)


@pytest.mark.parametrize(
    "options",
    [{"layout": "raw"}, {"layout": "detection"}, {"rename_keys": {"nope": "x"}}, {"pad_text": 5}],
)
def test_options_that_do_not_fit_the_data_write_nothing(job, options):
    write(job.image_folder / "0000.jpg", encoded(photo(30, 30)))
    with pytest.raises(UsageError):
        convert(replace(job, **options))
    assert sorted(os.listdir(job.output.parent)) == ["images", "labels.csv"]


def test_nothing_to_write_says_what_was_looked_for_and_where(job, tmp_path):
    with pytest.raises(Refused) as refusal:
        convert(replace(job, labels=write(tmp_path / "l.csv", "x.jpg,cat\ny.jpg,dog\n")))
    assert "x.jpg" in str(refusal.value) and str(job.images) in str(refusal.value)
    assert codes(refusal.value.report).count("image-missing") == 2 and not job.output.exists()


def test_strict_refuses_repairs_but_not_the_users_own_edits(job):
    assert check(replace(job, strict=True, leave_out=["0001.jpg"])).written == 9
    write(job.image_folder / "0000.jpg", encoded(photo(), "BMP"))
    with pytest.raises(Refused, match="Strict"):
        convert(replace(job, strict=True))
    assert not job.output.exists()


def test_odd_class_names_are_exact_and_source_ids_are_small_unique_decimals(tmp_path):
    names = ["50", "007", "NA", "猫", "it's", "<b>x</b>", "=1+1"]
    images = write_photos(tmp_path / "in", [f"road_{number}.jpg" for number in range(7)])
    rows = "".join(f"road_{number}.jpg,1,2,30,40,{name}\n" for number, name in enumerate(names))
    convert(Job(images, write(tmp_path / "l.csv", rows), tmp_path / "out", shuffle=False))
    records, label_map = tf_records(tmp_path / "out"), (tmp_path / "out" / "label_map.pbtxt").read_text("utf-8")
    assert [record["image/object/class/text"][0].decode() for record in records] == names
    assert [int(record["image/source_id"][0]) for record in records] == [1, 2, 3, 4, 5, 6, 7]
    for name, record in zip(names, records, strict=True):
        assert f'id: {record["image/object/class/label"][0]}\n  name: "{name}"' in label_map


def test_overwriting_replaces_only_what_the_old_manifest_lists(job):
    convert(replace(job, shards=3))
    write(job.output / "notes.txt", "mine")
    with pytest.raises(StudioError, match="exists"):
        convert(job)
    convert(replace(job, overwrite=True))
    assert [path.name for path in job.output.glob("*.tfrecord")] == ["train-00000-of-00001.tfrecord"]
    assert (job.output / "notes.txt").read_text() == "mine"


def test_a_strangers_file_is_never_replaced_and_a_manifest_cannot_point_outside(job, tmp_path):
    theirs = write(job.output / "classes.txt", "mine")
    with pytest.raises(StudioError, match="in the way"):
        convert(replace(job, overwrite=True))
    theirs.rename(tmp_path / "precious.txt")
    convert(job)
    manifest = json.loads((job.output / "manifest.json").read_text())
    manifest["companions"].append("../precious.txt")
    write(job.output / "manifest.json", json.dumps(manifest))
    convert(replace(job, overwrite=True))
    assert (tmp_path / "precious.txt").read_text() == "mine"


def test_output_inside_the_image_folder_is_not_taken_for_input(tmp_path):
    images = write_photos(tmp_path / "in", ["cat/a.jpg", "dog/b.jpg"])
    first = convert(Job(images, output=images / "records"))
    again = convert(Job(images, output=images / "records", overwrite=True))
    assert (again.classes, codes(again)) == (first.classes, [])


def test_problems_csv_is_inert_in_a_spreadsheet(job, tmp_path):
    convert(replace(job, labels=write(tmp_path / "l.csv", "0000.jpg,猫\n=cmd().jpg,猫\n"), count=2))
    with (job.output / "problems.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["code"], row["line"], row["image"]) == ("image-missing", "2", "'=cmd().jpg") and row["remedy"]


def plant_fault(monkeypatch, key, change):
    """Have `change` alter the last record's list under a key, just before the records are serialised."""
    honest = encoder.encode_before_images

    def faulty(columns, image_key, image_sizes):
        records = as_records(columns, len(image_sizes))
        change(records[-1][key].values)
        return honest(as_columns(records), image_key, image_sizes)

    monkeypatch.setattr(encoder, "encode_before_images", faulty)


def change_last(values):
    values[-1] = values[-1][:-1] + b"x" if isinstance(values[-1], bytes) else int(not values[-1])


@pytest.mark.parametrize("change", [change_last, list.clear])
@pytest.mark.parametrize(
    ("task", "key"),
    [
        ("classification", "image/class/label"),
        ("classification", "image/class/text"),
        ("classification", "image/filename"),
        ("ocr", "image/filename"),
        ("ocr", "image/transcript"),
        ("ocr", "image/width"),
        ("ocr", "image/height"),
    ],
)
def test_a_record_that_differs_from_its_source_never_gets_a_final_name(job, monkeypatch, task, key, change):
    plant_fault(monkeypatch, key, change)
    with pytest.raises(StudioError, match="not read back"):
        convert(replace(job, task=task))
    assert not job.output.exists()


@pytest.mark.parametrize("error", [-1, 1])
def test_a_chunk_that_misses_its_place_never_gets_a_final_name(job, monkeypatch, error):
    monkeypatch.setattr(plan, "_MAX_CHUNK_SAMPLES", 5)
    honest = ChunkOffsets.claim
    monkeypatch.setattr(ChunkOffsets, "claim", lambda offsets, number, size: honest(offsets, number, size + error))
    with pytest.raises(StudioError, match="not read back"):
        convert(job)
    assert not job.output.exists()


@pytest.mark.parametrize("offset", [0, None], ids=["in place", "appended"])
@pytest.mark.parametrize("change", [lambda data: data[:-1], lambda data: data[:50] + bytes(9) + data[59:]])
def test_a_chunk_that_the_disk_does_not_keep_never_gets_a_final_name(job, monkeypatch, offset, change):
    monkeypatch.setattr(ChunkOffsets, "claim", lambda *_: offset)
    monkeypatch.setattr(units, "write_in_pieces", lambda file, data: file.write(change(data)))
    with pytest.raises(StudioError, match="not read back"):
        convert(job)
    assert not job.output.exists()


@pytest.mark.parametrize("offset", [0, None], ids=["in place", "appended"])
@pytest.mark.parametrize("task", ["classification", "ocr"])
def test_a_record_with_another_image_never_gets_a_final_name(job, monkeypatch, task, offset):
    monkeypatch.setattr(ChunkOffsets, "claim", lambda *_: offset)
    honest = units.read_checked_image
    monkeypatch.setattr(units, "read_checked_image", lambda *file: honest(*file)[:-1] + b"x")
    with pytest.raises(StudioError, match="holds another image"):
        convert(replace(job, task=task))
    assert not job.output.exists()


@pytest.mark.parametrize("change", [lambda data: data + b"x", lambda data: data[:-1], lambda data: data[::-1]])
def test_a_file_that_has_changed_since_its_check_is_not_taken(tmp_path, change):
    data = b"an image"
    images = FolderImages(str(tmp_path))
    write(tmp_path / "a.jpg", data)
    assert read_checked_image(images, "a.jpg", digest_of(data), len(data)) == data
    write(tmp_path / "a.jpg", change(data))
    with pytest.raises(StudioError, match="has changed"):
        read_checked_image(images, "a.jpg", digest_of(data), len(data))


FLAGS_AND_AREA = {"difficult": False, "is_crowd": True, "area": 123.4}
BOX_KEYS = ["bbox/xmin", "bbox/ymin", "bbox/xmax", "bbox/ymax", "class/label", "class/text"]


@pytest.mark.parametrize("change", [change_last, list.clear])
@pytest.mark.parametrize(
    ("name", "extras"),
    [(name, {}) for name in BOX_KEYS] + [(name, FLAGS_AND_AREA) for name in (*BOX_KEYS, *FLAGS_AND_AREA)],
)
def test_reading_back_compares_all_that_a_box_has(monkeypatch, name, extras, change):
    boxes = (
        Box(xmin=1, ymin=2, xmax=30, ymax=40, name="cat", id=1, **extras),
        Box(xmin=5, ymin=6, xmax=7, ymax=8, name="dog", id=2),
    )
    sample = Sample(name="a.jpg", size=(64, 48), boxes=boxes)
    record_encoder = encoder.RecordEncoder.of(LAYOUTS["detection"], FieldOptions())

    def difference():
        heads = record_encoder.heads([Content(sample, b"", "jpeg", 1)])
        return record_encoder.read_back(heads, [sample]).differences.get(0)

    assert difference() is None
    plant_fault(monkeypatch, f"image/object/{name}", change)
    assert difference()


def test_reading_back_sees_a_box_that_has_gone_to_the_next_record():
    first, second = (Box(xmin=left, ymin=2, xmax=30, ymax=40, name="cat", id=1) for left in (1, 5))
    record_encoder = encoder.RecordEncoder.of(LAYOUTS["detection"], FieldOptions())

    def samples(*box_lists):
        return [Sample(name="a.jpg", size=(64, 48), boxes=boxes) for boxes in box_lists]

    written = samples((first,), (second,), ())
    heads = record_encoder.heads([Content(sample, b"", "jpeg", 1) for sample in written])
    assert record_encoder.read_back(heads, written).differences == {}
    assert set(record_encoder.read_back(heads, samples((first, second), (), ())).differences) == {0, 1}
    assert set(record_encoder.read_back(heads, samples((), (), ())).differences) == {0, 1}


def test_a_chunk_with_any_byte_changed_or_missing_is_not_read_back():
    payloads = [b"first", b"", b"third"]
    data = framed(payloads)
    assert payloads_in(data, "none") == payloads
    record_ends = (0, 21, 37)
    for place in range(len(data)):
        assert payloads_in(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :], "none") is None
        assert (payloads_in(data[:place], "none") is None) == (place not in record_ends)


@pytest.mark.parametrize("total", [0, 1, 7, 49, 4000, 1_000_000])
@pytest.mark.parametrize(("mean_bytes", "workers"), [(0, 1), (2e3, 2), (1.2e5, 100), (9e8, 4)])
def test_the_units_of_a_check_hold_every_sample_and_never_grow(total, mean_bytes, workers):
    sizes = list(_unit_sizes(total, mean_bytes, workers))
    assert sum(sizes) == total and sizes == sorted(sizes, reverse=True)
    assert len(sizes) >= min(total, 4)
    assert all(size == 1 or (0 < size <= 2000 and size * mean_bytes <= 32e6) for size in sizes)


@pytest.mark.parametrize("key", ["image/class", "image/unpadded_class"])
def test_wrong_character_ids_never_get_a_final_name(job, monkeypatch, key):
    plant_fault(monkeypatch, key, change_last)
    with pytest.raises(StudioError, match=f"not read back as written. {key}:"):
        convert(replace(job, task="ocr", pad_text=5))
    assert not job.output.exists()


def test_only_what_has_been_read_back_leaves_the_systems_cache(job, monkeypatch):
    steps, take_in = [], ShardWriter.take_in
    monkeypatch.setattr(plan, "_MAX_CHUNK_SAMPLES", 2)
    monkeypatch.setattr(background_disk, "_BYTES_BETWEEN_SYNCS", 1)
    monkeypatch.setattr(ShardWriter, "take_in", lambda it, chunk: steps.append(("read", it.size)) or take_in(it, chunk))
    monkeypatch.setattr(os, "POSIX_FADV_DONTNEED", 4, raising=False)
    monkeypatch.setattr(os, "posix_fadvise", lambda file, start, end, _: steps.append(("forget", end)), raising=False)
    assert convert(job).written == 10
    assert {step for step, _ in steps} == {"read", "forget"}
    for (first, end), (second, start) in combinations(steps, 2):
        assert (first, second) != ("forget", "read") or end <= start


def test_probed_images_are_remembered_until_a_file_changes(job, monkeypatch):
    probed, honest = [], checking.probe_image
    monkeypatch.setattr(checking, "probe_image", lambda data, **options: probed.append(data) or honest(data, **options))
    check(job)
    write(job.image_folder / "0003.jpg", b"")
    report = convert(job)
    assert (len(probed), report.written) == (11, 9)


def test_each_class_that_looks_like_another_is_placed_at_its_first_sample(tmp_path):
    images = write_photos(tmp_path / "images", [f"{number}.jpg" for number in range(8)])
    classes = ["dog", "cat", "Dog", "cat", "Cat", "dog", "dog", "Dog"]
    labels = write(tmp_path / "labels.csv", "".join(f"{number}.jpg,{name}\n" for number, name in enumerate(classes)))
    problems = check(Job(images, labels, task="classification")).problems
    assert sorted(problem.index for problem in problems if problem.code == "class-similar") == [2, 4]


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ("0.jpg,dog\n1.jpg,dog\n2.jpg,Dog\n", ("1 image", "2 images")),
        ("0.jpg,1,1,9,9,dog\n0.jpg,9,9,20,20,dog\n1.jpg,1,1,9,9,Dog\n", ("1 box", "2 boxes")),
    ],
)
def test_classes_that_look_alike_say_what_is_counted(tmp_path, rows, counts):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg", "2.jpg"])
    problems = check(Job(images, write(tmp_path / "labels.csv", rows))).problems
    [message] = [problem.message for problem in problems if problem.code == "class-similar"]
    assert message == "“Dog” ({}) looks like “dog” ({}).".format(*counts)


def test_a_change_that_file_times_hide_is_still_noticed(job, monkeypatch):
    monkeypatch.setattr("tfrecord_studio.core.images.source._stamp_from_times", lambda status: (0, 0, 0))
    check(job)
    write(job.image_folder / "0009.jpg", b"<html>")
    report = convert(replace(job, shards=4, shuffle=False))
    assert (codes(report), report.resumed_shards) == (["image-not-picture"], 0)


def test_a_damaged_cache_costs_only_time(job):
    check(job)
    from tfrecord_studio.core.model.folders import cache_folder

    [database] = cache_folder().glob("*.sqlite")
    write(database, b"no database" * 100)
    assert convert(job).written == 10


def test_too_little_space_is_said_before_writing(job, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: shutil._ntuple_diskusage(1, 1, 1000))
    with pytest.raises(StudioError, match="only 1 kB is free"):
        convert(job)


def test_listing_the_problems_shows_progress(job):
    for name in ("a", "b", "c"):
        write(job.images / f"broken/{name}.jpg", "no image")
    events = []
    convert(job, progress=events.append)
    assert events[-2:] == [("problems", 3, 3), ("publish", 0, 0)]


def test_cancelling_keeps_the_earlier_output(job):
    convert(job)
    before, cancel = contents(job.output), Event()
    with pytest.raises(Cancelled):
        convert(
            replace(job, overwrite=True, seed=1),
            cancel=cancel,
            progress=lambda step: step.stage == "write" and cancel.set(),
        )
    assert contents(job.output) == before


def test_a_file_that_cannot_move_as_on_windows_leaves_the_earlier_output_whole(job, monkeypatch):
    convert(replace(job, shards=2))
    before, honest, refused = contents(job.output), os.replace, []

    def replace_unless_open(source, destination):
        if destination == job.output / "classes.txt" and not refused:
            refused.append(source)
            raise PermissionError(13, "The file is in use", str(destination))
        honest(source, destination)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    with pytest.raises(StudioError, match="in use"):
        convert(replace(job, overwrite=True))
    assert contents(job.output) == before


@pytest.mark.parametrize(
    "options", [{"resize": (20, 20), "layout": "raw"}, {"max_side": 30}, {"max_side": 999}], ids=str
)
def test_checking_by_resizing_finds_the_same_damage_and_writes_the_same_bytes(tmp_path, options):
    noise = encoded(Image.effect_noise((64, 48), 90).convert("RGB"), quality=100, subsampling="4:4:4")
    files = {"a/0.jpg": noise, "a/copy.jpg": noise, "b/0.jpg": encoded(photo()), "b/bad.jpg": noise[:900] + noise[-2:]}
    for name, content in files.items():
        write(tmp_path / "images" / name, content)
    first = convert(Job(tmp_path / "images", output=tmp_path / "1", **options))
    # A resumed job decodes every image before it writes any.
    second = convert(Job(tmp_path / "images", output=tmp_path / "2", resume=True, **options))
    assert [problem.image for problem in first.problems if problem.action == "skipped"] == ["b/bad.jpg"]
    assert first.files[0].path.read_bytes() == second.files[0].path.read_bytes()
    assert len(tf_records(first.files[0].path)) == 3


def damaged_within():
    """A JPEG whose header and end marker are sound."""
    noise = encoded(Image.effect_noise((64, 48), 90).convert("RGB"), quality=100)
    return noise[:900] + noise[-2:]


def test_a_sound_jpeg_that_is_resized_is_decoded_once(job, monkeypatch):
    decoded, honest = [], simplejpeg.decode_jpeg
    monkeypatch.setattr(simplejpeg, "decode_jpeg", lambda *args, **more: decoded.append(1) or honest(*args, **more))
    assert convert(replace(job, resize=(20, 20), layout="raw")).written == len(decoded) == 10


def test_damage_in_a_late_shard_of_resized_images_gives_what_a_check_beforehand_does(job, tmp_path):
    write(job.image_folder / "0009.jpg", damaged_within())
    job = replace(job, resize=(20, 20), shards=4, shuffle=False, workers=2)
    report = convert(job)
    assert (codes(report), report.resumed_shards) == (["image-damaged"], 0)
    convert(replace(job, output=tmp_path / "checked", resume=True))
    assert contents(job.output) == contents(tmp_path / "checked")
    assert len(tf_records(job.output)) == 9


def test_a_damaged_image_is_named_even_if_its_boxes_keep_it_from_being_resized(tmp_path):
    images = write_photos(tmp_path / "images", ["good.jpg"])
    write(images / "bad.jpg", damaged_within())
    labels = write(tmp_path / "boxes.csv", "good.jpg,1,1,20,20,cat\nbad.jpg,500,500,600,600,cat\n")
    assert "image-damaged" in codes(convert(Job(images, labels, tmp_path / "out", resize=(20, 20))))


def test_the_terminal_says_why_a_conversion_starts_again(job, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    write(job.image_folder / "0009.jpg", damaged_within())
    convert(replace(job, resize=(20, 20)), progress=ProgressBars())
    assert "An image could not be written; checking all" in capsys.readouterr().err
