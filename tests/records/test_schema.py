"""One schema serves the viewer, the audit, export and load_dataset."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from records.foreign import detection, jpeg, write_records
from training.sets import script_loader

from making import classified, codes, encoded, write
from tfrecord_studio.core import (
    Augment,
    Job,
    StudioError,
    UsageError,
    convert,
    export,
    inspect,
    load_dataset,
    open_records,
)
from tfrecord_studio.core.conversion.sidecars import sidecar_files
from tfrecord_studio.core.layouts.encoder import RecordEncoder
from tfrecord_studio.core.layouts.field import Content, FeatureSpec, Field, FieldOptions, text_of
from tfrecord_studio.core.layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from tfrecord_studio.core.layouts.layout import Layout
from tfrecord_studio.core.layouts.target_code import PADDED_BATCH, TargetCode, feature_code
from tfrecord_studio.core.model.load_options import LoadOptions
from tfrecord_studio.core.model.manifest import Manifest, Shard
from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.core.model.stage_options import WriteOptions
from tfrecord_studio.core.records.example import Feature
from tfrecord_studio.core.tasks import LAYOUTS, TASKS
from tfrecord_studio.core.tasks.spec import TaskSpec
from tfrecord_studio.core.training.inference import infer_dataset_info
from tfrecord_studio.core.training.reader_code import reader_code

# The stored labels, the classes that they mean, and load_dataset's targets.
LABELS = {
    "two classes, one-hot": ([[1, 0], [0, 1]], [["0"], ["1"]], [0, 1]),
    "one-hot floats": ([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], [["2"], ["0"]], [2, 0]),
    "multi-hot": ([[1, 1, 1], [0, 1, 0]], [["0", "1", "2"], ["1"]], [[1, 1, 1], [0, 1, 0]]),
    "lists of ids": ([[0, 1], [1], [2]], [["0", "1"], ["1"], ["2"]], [[1, 1, 0], [0, 1, 0], [0, 0, 1]]),
    "ids that look one-hot": ([[0, 0, 1], [2]], [["0", "0", "1"], ["2"]], [[1, 1, 0], [0, 0, 1]]),
    "int64 as bytes": ([np.int64(5).tobytes(), np.int64(300).tobytes()], [["5"], ["300"]], [5, 300]),
    "int32 as bytes": ([np.int32(0).tobytes(), np.int32(-1).tobytes()], [["0"], ["-1"]], [0, -1]),
    "uint8 as bytes": ([bytes([3]), bytes([9]), bytes([65])], [["3"], ["9"], ["65"]], [3, 9, 65]),
    "names as long as an int32": ([b"bird", b"fish"], [["bird"], ["fish"]], [b"bird", b"fish"]),
    "two classes, one-hot floats": ([[1.0, 0.0], [0.0, 1.0]], [["0"], ["1"]], [0, 1]),
    "one-hot of one class only": ([[1, 0], [1, 0]], [["0"], ["0"]], [0, 0]),
    "one-hot and a record without": ([[1, 0], np.array([], int), [0, 1]], [["0"], [], ["1"]], [0, -1, 1]),
    "one-hot and one id": ([*[[1, 0], [0, 1]] * 5, 1], [*[["0"], ["1"]] * 5, ["1"]], [*[0, 1] * 5, 1]),
    "pairs of ids": ([[1, 0], [0, 2]], [["1", "0"], ["0", "2"]], [[1, 1, 0], [1, 0, 1]]),
    "ids 0 and 1, alone and together": (
        [[0, 1], [1, 0], [1]],
        [["0", "1"], ["1", "0"], ["1"]],
        [[1, 1], [1, 1], [0, 1]],
    ),
    "whole floats": ([3.0, 0.0], [["3"], ["0"]], [3, 0]),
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
    assert [np.asarray(target).tolist() for target in targets(path)] == expected_targets


@pytest.mark.parametrize(
    ("labels", "names", "classes", "expected_targets"),
    [
        ([[1, 0], [0, 1]], ["cat", "dog"], [[(0, "cat")], [(1, "dog")]], [0, 1]),
        ([[0.0, 0.0, 1.0]], ["hen"], [[(2, "hen")]], [2]),
        ([[1, 0, 1]], [["cat", "hen"]], [[(0, "cat"), (2, "hen")]], [[1, 0, 1]]),
        ([[1, 0]], [["dog", "cat"]], [[(1, "dog"), (0, "cat")]], [[1, 1]]),
    ],
    ids=["one-hot", "one-hot floats", "multi-hot", "a name for each id"],
)
def test_names_beside_a_label_tell_a_vector_from_ids(tmp_path, labels, names, classes, expected_targets):
    pairs = enumerate(zip(labels, names, strict=True))
    records = [{"image": jpeg(seed), "label": label, "label_name": name} for seed, (label, name) in pairs]
    path = write_records(tmp_path / "a", records)
    assert [[(label.id, label.name) for label in record.sample.classes] for record in open_records(path)] == classes
    assert [target.tolist() for target in targets(path)] == expected_targets
    assert codes(inspect(path)) == []


@pytest.mark.parametrize("keeps_manifest", [True, False])
def test_our_images_that_all_have_both_classes_are_not_one_hot(tmp_path, keeps_manifest):
    images, _ = classified(tmp_path, 2)
    labels = write(tmp_path / "tags.csv", "file,label\n0000.jpg,cat\n0000.jpg,dog\n0001.jpg,dog\n0001.jpg,cat\n")
    convert(Job(images, labels, tmp_path / "out", multi_label=True))
    if not keeps_manifest:
        (tmp_path / "out" / "manifest.json").unlink()
    assert [sorted(names) for names in titles(open_records(tmp_path / "out"))] == [["cat", "dog"]] * 2
    assert [target.tolist() for target in targets(tmp_path / "out")] == [[1, 1]] * 2


def test_one_hot_labels_are_exported_into_the_folders_of_their_classes(tmp_path):
    write(tmp_path / "classes.txt", "cat\ndog\n")
    export(with_labels(tmp_path / "a", [[1, 0], [0, 1]]), tmp_path / "out", "folders")
    assert (tmp_path / "out" / "cat" / "000000.jpg").read_bytes() == jpeg(0)
    assert (tmp_path / "out" / "dog" / "000001.jpg").read_bytes() == jpeg(1)


@pytest.mark.parametrize(
    "values",
    [[[0.23], [1.0], [-7.5]], [[0.1, 0.9], [1.0, 0.0]], [[1e-9], [1234567.5]]],
    ids=["one", "two", "far apart"],
)
def test_a_float_label_is_a_value_and_no_class(tmp_path, values):
    path = with_labels(tmp_path / "a", values)
    shown = [record.to_json() for record in open_records(path)]
    assert [(one["target"], one["classes"]) for one in shown] == [(value, []) for value in values]
    assert [list(map(float, row)) for row in exported_rows(path, tmp_path / "out")] == values
    assert not (tmp_path / "out" / "label_map.pbtxt").exists()
    np.testing.assert_array_equal(np.array(targets(path)), np.array(values, np.float32), strict=True)
    with pytest.raises(UsageError, match="as csv, not as folders"):
        export(path, tmp_path / "folders", "folders")


def test_a_value_after_many_whole_labels_is_never_cut_to_an_id(tmp_path):
    import tensorflow as tf

    path = with_labels(tmp_path / "a", [*[0.0] * 100, 0.23])
    last = open_records(path)[-1].sample
    assert (last.caption, last.classes) == ("0.23", ())
    assert exported_rows(path, tmp_path / "out")[-2:] == [["0"], ["0.23"]]
    with pytest.raises(tf.errors.InvalidArgumentError, match="no whole number"):
        targets(path)


def test_two_classes_after_many_one_hot_labels_are_never_cut_to_one(tmp_path):
    import tensorflow as tf

    path = with_labels(tmp_path / "a", [*[[0, 1]] * 100, [0, 0], [1, 1]])
    assert titles(open_records(path))[-3:] == [["1"], [], ["0", "1"]]
    assert [target for _, target in load_dataset(path).take(101).as_numpy_iterator()][-2:] == [1, -1]
    with pytest.raises(tf.errors.InvalidArgumentError, match="several classes"):
        targets(path)


@pytest.mark.parametrize("odd", ["cat", 0.5])
def test_a_first_record_of_another_type_does_not_decide_what_the_label_is(tmp_path, odd):
    path = with_labels(tmp_path / "a", [odd, 4, 5])
    assert titles(open_records(path))[1:] == [["4"], ["5"]]
    with pytest.raises(StudioError, match=r"“label” is \w+ in record 0, and int64 in others"):
        load_dataset(path)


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


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([[0, 0, 1], [0, 1, 0], None], [2, 1, -1]),
        ([[0.0, 0.0, 1.0], [0.0, 1.0, 0.0], np.array([], float)], [2, 1, -1]),
        ([[0, 0, 1], [0, 1, 0], 7], [2, 1, 7]),
        ([[1, 1, 0], [0, 1, 0], None], [[1, 1, 0], [0, 1, 0], [0, 0, 0]]),
        ([[1, 1, 0], [0, 1, 0], 2], [[1, 1, 0], [0, 1, 0], [0, 0, 1]]),
        ([np.int64(5).tobytes(), b""], [5, -1]),
    ],
)
def test_a_label_that_is_absent_or_does_not_fit_its_file_does_not_stop_a_batch(tmp_path, labels, expected):
    records = [{"image": jpeg()} if label is None else {"image": jpeg(), "label": label} for label in labels]
    [(_, target)] = load_dataset(write_records(tmp_path / "a", records), batch_size=3).as_numpy_iterator()
    assert target.tolist() == expected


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


def write_with_manifest(folder, task, records, monkeypatch):
    """Register a task, and write records and the manifest that a conversion for it would."""
    [layout] = task.layouts
    monkeypatch.setitem(TASKS, task.name, task)
    monkeypatch.setitem(LAYOUTS, layout.name, layout)
    path = write_records(folder / "a.tfrecord", records)
    shard = Shard(path=path.name, split="train", records=len(records), bytes=path.stat().st_size, xxh3_128="")
    manifest = Manifest(
        task=task.name, layout=layout.name, multi_label=False, options={}, classes={}, shards=[shard], companions=[]
    )
    (folder / "manifest.json").write_bytes(manifest.to_bytes())
    return path, sidecar_files(manifest, FieldOptions(), WriteOptions.of(Job(folder, output=folder)), None)


def test_a_new_task_needs_only_its_own_module(tmp_path, monkeypatch):
    [layout] = Captioning.layouts
    sample = Sample(name="a.jpg", size=(64, 48), text="a cat")
    encoder = RecordEncoder.of(layout, FieldOptions())
    [head] = encoder.heads([Content(sample, jpeg(), "jpeg", 1)])
    payload = head + jpeg()
    other_sample = Sample(name="a.jpg", size=(64, 48), text="a dog")
    assert list(encoder.read_back([payload] * 2, [sample, other_sample]).differences) == [1]

    path, files = write_with_manifest(tmp_path / "in", Captioning(), [payload], monkeypatch)
    for keys in ({}, {"height": ""}):
        records = open_records(path, keys=keys)
        assert (records.layout, records[0].sample) == ("captioning", sample)
    assert exported_rows(path, tmp_path / "out") == [["a cat"]]
    assert targets(path) == [b"a cat"]

    assert sorted(files) == ["dataset_info.json", "features.json", "read_dataset.py"]
    assert json.loads(files["dataset_info.json"])["supervisedKeys"]["tuple"]["items"][1] == {"featureKey": "says"}
    assert b'target = features["says"]' in files["read_dataset.py"]
    load = script_loader(path.parent / "read_dataset.py", files["read_dataset.py"])
    [(_, captions)] = load(shuffle=0).as_numpy_iterator()
    assert captions.tolist() == [b"a cat"]


class PixelClassField(Field, frozen=True):
    key: str

    def describe(self):
        return [FeatureSpec(key=self.key, dtype="string", holds="image", channels=1, is_target=True)]

    def target_code(self, class_names, records):
        return TargetCode(
            decode=f"target = tf.io.decode_png({feature_code(self.key)}, channels=1)",
            resize='target = tf.image.resize(target, image.shape[:2], "nearest")',
            crop="target = tf.image.crop_to_bounding_box(target, corner[0], corner[1], *size)",
            flip="target = tf.reverse(target, [1])",
            batch_any_size=PADDED_BATCH,
        )


class Segmentation(TaskSpec):
    """A task whose target must follow every change to its image's geometry."""

    name = "segmentation"
    layouts = (Layout(name=name, fields=(IMAGE_FILE, PixelClassField("pixel classes"))),)
    label_field = PixelClassField

    def merge(self, sample, rows, context):
        return sample


def masked_noise(height, width):
    """A record whose image is white where its mask is 1."""
    mask = np.random.default_rng(0).integers(0, 2, (height, width), np.uint8)
    image = Image.fromarray(mask * 255)
    return {"image/encoded": encoded(image, "PNG"), "pixel classes": encoded(Image.fromarray(mask), "PNG")}


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({}, (16, 16)),
        ({"augment": Augment(crop=(5, 6), flip=True)}, (5, 6)),
        ({"size": (16, 16), "augment": Augment(crop=(10, 12), flip=True)}, (10, 12)),
    ],
)
def test_a_new_tasks_target_follows_its_image_in_load_dataset_and_the_script(tmp_path, monkeypatch, options, size):
    records = [masked_noise(8, 16), masked_noise(16, 8)] * 8
    path, files = write_with_manifest(tmp_path, Segmentation(), records, monkeypatch)
    code = files["read_dataset.py"]
    if options:
        code = reader_code(infer_dataset_info(open_records(path).files), LoadOptions(**options), tmp_path)
    load = script_loader(tmp_path / "read_dataset.py", code)
    for dataset in (load_dataset(path, batch_size=32, **options), load(shuffle=0)):
        [(images, masks)] = dataset.as_numpy_iterator()
        assert masks.shape == (len(records), *size, 1)
        np.testing.assert_array_equal(masks, images[..., :1] > 127)
