"""One schema serves the viewer, the audit, export and load_dataset."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from records.foreign import detection, jpeg, write_records

from making import classified, codes
from tfrecord_studio.core import Job, convert, export, inspect, load_dataset, open_records
from tfrecord_studio.core.conversion.sidecars import sidecar_files
from tfrecord_studio.core.layouts.encoder import RecordEncoder
from tfrecord_studio.core.layouts.field import FeatureSpec, Field, FieldOptions, text_of
from tfrecord_studio.core.layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from tfrecord_studio.core.layouts.layout import Layout
from tfrecord_studio.core.model.manifest import Manifest, Shard
from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.core.model.stage_options import WriteOptions
from tfrecord_studio.core.records.example import Feature
from tfrecord_studio.core.tasks import LAYOUTS, TASKS
from tfrecord_studio.core.tasks.spec import TaskSpec

# The stored labels, the classes that they mean, and load_dataset's targets.
LABELS = {
    "two classes, one-hot": ([[1, 0], [0, 1]], [["0"], ["1"]], [0, 1]),
    "one-hot floats": ([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], [["2"], ["0"]], [2, 0]),
    "multi-hot": ([[1, 1, 1], [0, 1, 0]], [["0", "1", "2"], ["1"]], [[1, 1, 1], [0, 1, 0]]),
    "lists of ids": ([[0, 1], [1], [2]], [["0", "1"], ["1"], ["2"]], [[1, 1, 0], [0, 1, 0], [0, 0, 1]]),
    "ids that look one-hot": ([[0, 0, 1], [2]], [["0", "0", "1"], ["2"]], [[1, 1, 0], [0, 0, 1]]),
    "values": ([0.5, 1.0], [["0.5"], ["1"]], [[0.5], [1.0]]),
}


def with_labels(path, labels):
    return write_records(path, [{"image": jpeg(seed), "label": label} for seed, label in enumerate(labels)])


def titles(records):
    return [[label.title for label in record.sample.classes] for record in records]


def exported_rows(records, folder):
    """The cells after each file name, without the blank ones."""
    export(records, folder)
    _, *rows = csv.reader((folder / "labels.csv").read_text("utf-8-sig").splitlines())
    return [[cell for cell in row[1:] if cell] for row in rows]


def targets(path):
    return [target for _, target in load_dataset(path).as_numpy_iterator()]


@pytest.mark.parametrize("name", LABELS)
def test_the_viewer_export_and_load_dataset_agree_about_a_label(tmp_path, name):
    stored, classes, expected_targets = LABELS[name]
    path = with_labels(tmp_path / "a", stored)
    assert titles(open_records(path)) == exported_rows(path, tmp_path / "out") == classes
    assert [target.tolist() for target in targets(path)] == expected_targets


def test_they_agree_that_a_tiny_box_among_boxes_in_pixels_is_in_pixels(tmp_path):
    boxes = [(16, 12, 32, 36), (0, 0, 2, 24), (8, 6, 16, 12)]
    path = write_records(tmp_path / "a", [detection([box], seed=seed) for seed, box in enumerate(boxes)])
    assert open_records(path)[1].sample.boxes[0].corners == (0, 0, 2, 24)
    assert exported_rows(path, tmp_path / "out")[1] == ["64", "48", "cat", "0", "0", "2", "24"]
    assert targets(path)[1]["boxes"].tolist() == [[0, 0, 24 / 48, 2 / 64]]
    assert codes(inspect(path)) == ["box-in-pixels"] * 3


@pytest.mark.parametrize(
    ("labels", "last"),
    [
        ([[0, 0, 1], [0, 1, 0], 7], ["7"]),
        ([[0, 0, 1], [0, 1, 0], np.array([], int)], []),
        ([*[3] * 100, [0, 0, 1]], ["2"]),
    ],
    ids=["an id among vectors", "no label among vectors", "a vector after many ids"],
)
def test_a_label_that_does_not_fit_its_file_is_shown_as_what_it_is(tmp_path, labels, last):
    found = titles(open_records(with_labels(tmp_path / "a", labels)))
    assert found[0] in (["2"], ["3"]) and found[-1] == last


@pytest.mark.parametrize("most_are_pixels", [False, True])
def test_a_box_in_other_units_than_its_files_is_drawn_in_its_place(tmp_path, most_are_pixels):
    pixels = detection([(16, 12, 32, 36)])
    records = open_records(
        write_records(tmp_path / "a", [pixels, detection(), pixels if most_are_pixels else detection()])
    )
    assert {record.sample.boxes[0].corners for record in records} == {(16, 12, 32, 36)}


@pytest.fixture
def ours(tmp_path):
    job = Job(*classified(tmp_path, 2), tmp_path / "out", shuffle=False)
    convert(replace(job, rename_keys={"image/class/label": "q", "image/class/text": "r", "image/filename": "text"}))
    return job.output


def test_our_records_are_read_by_their_manifest_and_the_user_still_wins(ours):
    sample = open_records(ours)[1].sample
    assert (sample.name, sample.caption, sample.classes[0].id, sample.text) == ("0001.jpg", "dog", 1, None)
    assert open_records(ours, keys={"name": "image/format"})[1].sample.caption == "dog"
    as_text = open_records(ours, keys={"label": "", "text": "r"})
    assert (as_text.layout, as_text[1].sample.text, as_text[1].sample.classes) == ("ocr", "dog", ())


def test_a_manifest_does_not_speak_for_a_file_that_took_its_shards_name(ours, tmp_path):
    shutil.copy(write_records(tmp_path / "a", [detection()]), next(ours.glob("*.tfrecord")))
    records = open_records(ours)
    assert (records.layout, records[0].sample.caption, codes(records)) == ("detection", "cat", ["manifest-mismatch"])


class CaptionField(Field, frozen=True):
    key: str

    def describe(self):
        return [FeatureSpec(key=self.key, dtype="string", is_target=True)]

    def encode(self, content, features):
        features[self.key] = Feature("bytes", [content.sample.text.encode()])

    def decode(self, features, size, class_names):
        return {"text": text_of(features, self.key)}


class Captioning(TaskSpec):
    """A task that no other module has heard of."""

    name = "captioning"
    layouts = (Layout(name=name, fields=(FILE_NAME, IMAGE_FILE, IMAGE_SIZE, CaptionField("says"))),)
    label_field = CaptionField

    def merge(self, sample, rows, context):
        return sample

    def csv_columns(self, samples):
        return ["caption"]

    def csv_rows(self, sample):
        return [[sample.text]]


def test_a_new_task_needs_only_its_own_module(tmp_path, monkeypatch):
    [layout] = Captioning.layouts
    monkeypatch.setitem(TASKS, Captioning.name, Captioning())
    monkeypatch.setitem(LAYOUTS, layout.name, layout)
    sample = Sample(name="a.jpg", size=(64, 48), text="a cat")
    encoder = RecordEncoder.of(layout, FieldOptions())
    payload = encoder.head(sample, jpeg(), "jpeg", 1, len(jpeg())) + jpeg()
    other_sample = Sample(name="a.jpg", size=(64, 48), text="a dog")
    assert [bool(found.difference) for found in encoder.read_back([payload] * 2, [sample, other_sample])] == [
        False,
        True,
    ]

    path = write_records(tmp_path / "in" / "a.tfrecord", [payload])
    shard = Shard(path=path.name, split="train", records=1, bytes=path.stat().st_size, xxh3_128="")
    manifest = Manifest(
        task=Captioning.name,
        layout=layout.name,
        multi_label=False,
        options={},
        classes={},
        shards=[shard],
        companions=[],
    )
    (path.parent / "manifest.json").write_bytes(manifest.to_bytes())
    for keys in ({}, {"height": ""}):
        records = open_records(path, keys=keys)
        assert (records.layout, records[0].sample) == ("captioning", sample)
    assert exported_rows(path, tmp_path / "out") == [["a cat"]]
    assert targets(path) == [b"a cat"]

    files = sidecar_files(manifest, FieldOptions(), WriteOptions.of(Job(tmp_path, output=path.parent)), None)
    assert sorted(files) == ["dataset_info.json", "features.json", "read_dataset.py"]
    assert json.loads(files["dataset_info.json"])["supervisedKeys"]["tuple"]["items"][1] == {"featureKey": "says"}
    assert b'target = features["says"]' in files["read_dataset.py"]
