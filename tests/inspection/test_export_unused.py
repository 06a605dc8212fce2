"""An export names every feature that it leaves behind."""

import numpy as np
import pytest
import tensorflow as tf
from records.foreign import detection, feature, jpeg, write_records

from making import classified, photo, write
from tfrecord_studio.core import Job, convert, export
from tfrecord_studio.core.inspection.export_formats import EXPORT_FORMATS, ExportFormat
from tfrecord_studio.core.inspection.export_labels import LabelFile

BOX_FORMATS = ["csv", "coco", "voc", "yolo"]
DIFFICULT, CROWD, AREA = (f"image/object/{name}" for name in ("difficult", "is_crowd", "area"))
CORNER_KEYS = [f"image/object/bbox/{corner}" for corner in ("xmin", "ymin", "xmax", "ymax")]


def unused(folder, records, kind="csv", **options):
    return dict(export(write_records(folder / "a", records), folder / "out", kind, **options).unused)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("csv", [DIFFICULT, CROWD, AREA]),
        ("yolo", [DIFFICULT, CROWD, AREA]),
        ("coco", [DIFFICULT]),
        ("voc", [CROWD, AREA]),
    ],
)
def test_a_format_lists_the_flags_that_it_has_no_place_for(tmp_path, kind, keys):
    plain = detection(more={DIFFICULT: 0, CROWD: 0, AREA: 16 * 24.0})
    flagged = detection(seed=1, more={DIFFICULT: 1, CROWD: 1, AREA: 100.0})
    assert unused(tmp_path, [plain, flagged], kind) == dict.fromkeys(keys, 1)


@pytest.mark.parametrize("kind", BOX_FORMATS)
def test_unknown_features_are_counted_in_the_exported_records(tmp_path, kind):
    more = {"image/class/label": 5, "image/source_id": "scan-x", "thumb": jpeg(size=(8, 8))}
    records = [detection(seed=n, more=more | {"age": n, "site": ["", "north"][n % 2]}) for n in range(5)]
    assert unused(tmp_path, records, kind, indices=[0, 1, 2]) == dict.fromkeys([*more, "age"], 3) | {"site": 1}


@pytest.mark.parametrize("kind", BOX_FORMATS)
def test_bookkeeping_and_defaults_are_not_listed(tmp_path, kind):
    more = {"image/source_id": "17", "image/key/sha256": "ab" * 32, "image/colorspace": "RGB", "image/channels": 3}
    more |= {"image/object/view": "Unspecified", "image/object/truncated": 0, "image/object/weight": 1.0, AREA: 0.125}
    assert unused(tmp_path, [detection(more=more), detection(seed=1)], kind) == {}


@pytest.mark.parametrize(
    ("labels", "options", "kinds"),
    [
        ("file,label\n0000.jpg,cat\n0001.jpg,dog\n", {}, ["csv", "folders"]),
        ("file,label\n0000.jpg,cat\n0001.jpg,dog\n", {"layout": "raw"}, ["csv", "folders"]),
        ("file,text\n0000.jpg,one\n0001.jpg,two\n", {"task": "ocr", "pad_text": 8}, ["csv"]),
        ("file,class,xmin,ymin,xmax,ymax\n0000.jpg,cat,1,2,30,40\n0001.jpg,dog,1,2,64,48\n", {}, BOX_FORMATS),
        (
            "file,class,xmin,ymin,xmax,ymax\n0000.jpg,cat,1,2,30,40\n0001.jpg,dog,1,2,30,40\n",
            {"rename_keys": {"image/key/sha256": "k", "image/format": "f", "image/object/class/label": "c"}},
            ["csv"],
        ),
    ],
)
def test_our_own_plain_records_list_nothing(tmp_path, labels, options, kinds):
    images, path = classified(tmp_path, 2)
    convert(Job(images, write(path, labels), tmp_path / "records", **options))
    assert [export(tmp_path / "records", tmp_path / kind, kind).unused for kind in kinds] == [[]] * len(kinds)


@pytest.mark.parametrize(
    ("labels", "lost_in_folders"),
    [([[3, 0], [2], [1]], 1), ([[1, 1, 0], [0, 1, 0], [1, 0, 1]], 2), ([[1, 0], [0, 1]], 0)],
)
@pytest.mark.parametrize("kind", ["csv", "folders"])
def test_a_folder_holds_only_the_first_class(tmp_path, labels, lost_in_folders, kind):
    found = unused(tmp_path, [{"image": jpeg(n), "label": label} for n, label in enumerate(labels)], kind)
    assert found == ({"label": lost_in_folders} if kind == "folders" and lost_in_folders else {})


def test_boxes_beside_an_images_class_are_listed(tmp_path):
    record = {"image/encoded": jpeg(), "image/class/label": 4, "image/object/bbox/label": 4}
    record |= dict(zip(CORNER_KEYS, (0.1, 0.2, 0.5, 0.6), strict=True))
    assert unused(tmp_path, [record]) == dict.fromkeys([*CORNER_KEYS, "image/object/bbox/label"], 1)


def test_a_value_that_the_labels_have_no_room_for_is_listed(tmp_path):
    records = [detection(), detection(names=["cat", "dog"], seed=1)]
    assert unused(tmp_path, records) == {"image/object/class/text": 1}


def test_feature_lists_are_listed_but_not_the_frames_that_are_written(tmp_path):
    steps = {"frames": [feature(jpeg(0)), feature(jpeg(1))], "reward": [feature(0.0), feature(0.5)]}
    lists = {key: {"feature": features} for key, features in steps.items()}
    record = tf.train.SequenceExample(feature_lists={"feature_list": lists}).SerializeToString()
    assert unused(tmp_path, [record]) == {"reward": 1}
    assert len(list((tmp_path / "out/images").iterdir())) == 2


def test_a_new_format_gets_its_list_unasked(tmp_path, monkeypatch):
    def crowds(labels):
        flags = [box.is_crowd for sample in labels.samples for box in sample.boxes]
        return [LabelFile("crowds.txt", str(flags))]

    monkeypatch.setitem(EXPORT_FORMATS, "crowds", ExportFormat(fits=lambda task: True, label_files=crowds))
    found = unused(tmp_path, [detection(more={CROWD: 1})], "crowds")
    assert found.keys() == {*CORNER_KEYS, "image/object/class/label", "image/object/class/text"}


def test_a_volume_is_listed_because_only_one_slice_is_exported(tmp_path):
    record = {"data": bytes(range(256)) * 36, "shape": [9, 32, 32], "label": 1}
    assert unused(tmp_path, [record]) == {"data": 1}


PIXELS = np.asarray(photo(16, 12))
RAW_VALUES = {
    "8-bit floats": (PIXELS.astype("f4"), False),
    "divided by 255": (PIXELS / np.float32(255), False),
    "divided by 255, in 16 bits": ((PIXELS / 255).astype("f2"), False),
    "opaque": (np.asarray(photo(16, 12).convert("RGBA")), False),
    "stretched": (PIXELS.astype("f4") * 13.7 - 1000, True),
    "finer than 8 bits": (PIXELS / 300, True),
    "deep": (PIXELS.astype("i4") * 100, True),
    "transparent": (np.dstack([PIXELS, PIXELS[..., 0]]), True),
}


@pytest.mark.parametrize("name", RAW_VALUES)
def test_raw_pixels_are_listed_if_8_bits_do_not_hold_them(tmp_path, name):
    values, is_listed = RAW_VALUES[name]
    record = {"image": values.tobytes(), "shape": list(values.shape), "dtype": values.dtype.name}
    assert unused(tmp_path, [record]) == ({"image": 1} if is_listed else {})


def test_a_list_of_floats_that_is_stretched_is_listed(tmp_path):
    assert unused(tmp_path, [{"image": PIXELS.ravel() * 13.7, "height": 12, "width": 16}]) == {"image": 1}


@pytest.mark.parametrize(
    ("more", "is_listed"),
    [
        ({"height": 48, "width": 64, "depth": 3, "format": "JPEG", "shape": [48, 64, 3]}, False),
        ({"rows": 48, "cols": 64, "channels": 3, "file_format": ".jpg"}, False),
        ({"height": 170, "width": 12.5, "depth": 107, "format": "xray", "shape": 2}, True),
        ({"plant_height": 20, "leaf_width": 5}, True),
    ],
)
def test_a_size_or_format_is_bookkeeping_only_if_it_is_the_images(tmp_path, more, is_listed):
    assert unused(tmp_path, [{"image": jpeg(), "label": 1, **more}]).keys() == (more.keys() if is_listed else set())
