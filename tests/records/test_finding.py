import json
from collections import Counter
from pathlib import Path

import pytest
from records.foreign import labelled, write_records

from making import classified, codes, write
from tfrecord_studio.core import Job, StudioError, convert, inspect, open_records
from tfrecord_studio.core.recordset.finding import find_record_files, sibling_shards


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("猫[1]", ["a[1].tfrecord", "b.record", "nameless"]),
        ("猫[1]/a[1].tfrecord", ["a[1].tfrecord"]),
        ("猫[1]/*.record", ["b.record"]),
        ("tfds", ["x-train.tfrecord-00000-of-00001"]),
    ],
)
def test_a_file_a_pattern_or_a_folder_names_record_files(tmp_path, given, expected):
    for name in (
        "猫[1]/a[1].tfrecord",
        "猫[1]/b.record",
        "猫[1]/nameless",
        "tfds/x/1.0.0/x-train.tfrecord-00000-of-00001",
    ):
        write_records(tmp_path / name, [b"a"])
    for name in ("README", "b.record.idx", "._b.record", "label_map.pbtxt"):
        write(tmp_path / "猫[1]" / name, "0 17\n")
    assert [path.name for path in find_record_files(tmp_path / given)] == expected


@pytest.mark.parametrize(
    ("given", "words"), [(".", "no record files"), ("*.record", "no such file"), ("a/b", "no such file")]
)
def test_finding_nothing_is_an_error(tmp_path, given, words):
    with pytest.raises(StudioError, match=words):
        open_records(tmp_path / given)


@pytest.mark.parametrize(("present", "missing"), [((0, 1, 3), [2]), ((1, 2, 4), [3]), ((1, 2, 3, 4), [])])
def test_siblings_are_offered_and_missing_shards_named(tmp_path, present, missing):
    def shard(number):
        return tmp_path / f"coco2017-{number:05}-of-00004.tfrecord"

    paths = [write_records(shard(number), [b"a"]) for number in present]
    assert sibling_shards(paths[:1])[0] == paths[1:]
    assert [(one.code, Path(one.file)) for one in open_records(tmp_path).problems] == [
        ("shard-missing", shard(n)) for n in missing
    ]


def test_an_empty_first_shard_does_not_hide_the_layout(tmp_path):
    write_records(tmp_path / "a-00000-of-00002", [])
    write_records(tmp_path / "a-00001-of-00002", labelled(2))
    opened = open_records(tmp_path)
    assert (opened[-1].sample.caption, codes(opened)) == ("1", ["file-empty"])


def cut_between_records(shards):
    shards[0].write_bytes(shards[0].read_bytes()[: open_records(shards[0])[-1].offset])


HARMS = {
    "untouched": (lambda shards: None, ""),
    "cut between records": (cut_between_records, "5 records were written, but 4 can be read"),
    "replaced": (lambda shards: shards[0].write_bytes(shards[1].read_bytes()), "not what was written"),
    "deleted": (lambda shards: shards[1].unlink(), "it is gone"),
    "manifest cut": (
        lambda shards: write(shards[0].with_name("manifest.json"), '{"generator": "tfrecord-studio",'),
        "damaged",
    ),
}


@pytest.mark.parametrize("name", HARMS)
def test_our_shards_are_held_against_their_manifest(tmp_path, name):
    harm, words = HARMS[name]
    harm([file.path for file in convert(Job(*classified(tmp_path), tmp_path / "out", shards=2)).files])
    report = inspect(tmp_path / "out")
    assert [words in one.message for one in report.problems if one.code == "manifest-mismatch"] == [True] * bool(words)
    assert report.verified == (not words)


def test_someone_elses_manifest_is_ignored(tmp_path):
    write(tmp_path / "manifest.json", json.dumps({"shards": 3}))
    assert not codes(open_records(write_records(tmp_path / "a.record", labelled(1))))


@pytest.mark.parametrize(
    ("name", "layout", "records", "boxes", "findings"),
    [
        ("raccoon/test.record", "detection", [40], 44, {}),
        ("voc100/tfrecord", "detection", [100], 273, {"picture-absent": 100}),
        ("datumaro/tfrecord", "detection", [1, 1, 1], 4, {"class-id-zero": 1}),
        ("records-imagenet", "classification", [64, 64, 64], 64, {"shard-missing": 7}),
        ("records-tfds", "classification", [25], 0, {}),
        ("cats-goats/records", "raw", [0, 2], 0, {"file-empty": 1}),
        ("records-nonimage", None, [4, 4], 0, {}),
    ],
)
def test_a_corpus_set_opens_with_no_options(corpus, name, layout, records, boxes, findings):
    opened = open_records(corpus / name)
    assert (opened.layout, [file.records for file in opened.files]) == (layout, records)
    assert sum(len(record.sample.boxes) for record in opened) == boxes
    report = inspect(opened)
    copies = ("image-duplicate", "duplicate-conflict", "split-leak")  # Datumaro's fixtures share one image.
    assert Counter(code for code in codes(report) if code not in copies) == findings
    assert report.verified


def test_the_corpus_records_hold_what_their_authors_wrote(corpus):
    def samples(name):
        return [record.sample for record in open_records(corpus / name)]

    voc = Counter(box.name for sample in samples("voc100/tfrecord") for box in sample.boxes)
    assert (len(voc), voc["person"], voc["cat"]) == (20, 91, 5)
    assert {sample.classes[0].id for sample in samples("records-imagenet")} == set(range(10))
    assert [(one.width, one.height, one.classes[0].id) for one in samples("cats-goats/records")] == [
        (800, 600, 1),
        (320, 213, 0),
    ]
    assert {len(record.image_slots()) for record in open_records(corpus / "records-tfds")} == {40}
    assert [len(record.features) for record in open_records(corpus / "records-nonimage")] == [3] * 4 + [6] * 4
