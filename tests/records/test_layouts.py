import base64
import json
import random

import numpy as np
import pytest
from making_masks import mask_png
from querying.made import sequence_example
from records.foreign import detection, jpeg, opened_with

from making import codes, encoded, exif, photo, write
from tfrecord_studio.core import UsageError, inspect
from tfrecord_studio.core.images.masks import class_mask

JPEG = jpeg()
BOX = {"xmin": 16, "ymin": 12, "xmax": 32, "ymax": 36}
IMAGE = {"image/encoded": JPEG, "image/format": "jpeg", "image/height": 48, "image/width": 64}
IMAGENET_BOX = {key: value for key, value in detection().items() if "bbox" in key} | {"image/object/bbox/label": 7}
TFDS_BOX = [0.25, 0.25, 0.75, 0.5]


def one_class(class_id, name=None):
    return {"classes": [{"id": class_id, "name": name}]}


def one_box(class_id, name=None):
    return {"boxes": [BOX | {"id": class_id, "name": name}]}


LAYOUTS = {
    "object detection": (detection(), "detection", one_box(1, "cat") | {"name": "0.jpg"}),
    "no box keys": (IMAGE | {"image/source_id": "1"}, "detection", {}),
    "boxes in pixels": (detection([(16, 12, 32, 36)]), "detection", one_box(1, "cat")),
    "imagenet": (
        IMAGE | IMAGENET_BOX | {"image/class/label": 7, "image/class/text": "hen", "image/class/synset": "n01"},
        "classification",
        one_class(7, "hen") | one_box(7, "hen"),
    ),
    "slim flowers": (IMAGE | {"image/class/label": 0}, "classification", one_class(0)),
    "aster": ({"image/encoded": JPEG, "image/transcript": "猫 a", "image/source_id": "x"}, "ocr", {"text": "猫 a"}),
    "fsns": (IMAGE | {"image/text": "Rue", "image/class": [1, 2, 133], "image/orig_width": 30}, "ocr", {"text": "Rue"}),
    "image and label": ({"image": JPEG, "label": 3}, "classification", one_class(3)),
    "tfds voc": (
        {"image": JPEG, "labels": 4, "objects/bbox": TFDS_BOX, "objects/label": 4},
        "detection",
        one_class(4) | one_box(4),
    ),
    "home-made boxes": (
        {"img": JPEG, "x_min": 16, "y_min": 12, "x_max": 32, "y_max": 36, "classes": "cat"},
        "detection",
        one_box(None, "cat"),
    ),
    "any key": ({"zz": JPEG, "target": 2, "id": "a"}, "classification", one_class(2)),
    "base64": ({"b": base64.b64encode(JPEG), "label": "dog"}, "classification", one_class(None, "dog")),
    "base64 in lines": ({"b": base64.encodebytes(JPEG)}, "classification", {}),
    "data address": ({"b": b"data:image/jpeg;base64," + base64.b64encode(JPEG)}, "classification", {}),
    "a jpeg called img_raw": ({"img_raw": JPEG, "label": 1}, "classification", one_class(1)),
    "one-hot": ({"image": JPEG, "label": [0.0, 0.0, 1.0]}, "classification", one_class(2)),
    "label as bytes": ({"image": JPEG, "label": np.int64(5).tobytes()}, "classification", one_class(5)),
    "regression": ({"image": JPEG, "label": 0.75}, "regression", {"target": [0.75]}),
    "a bare image": (JPEG, "classification", {}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_foreign_layout_needs_no_key_names(tmp_path, name):
    record, layout, expected = LAYOUTS[name]
    opened = opened_with(tmp_path, record)
    expected = {
        "classes": [],
        "boxes": [],
        "text": None,
        "image": {"format": "jpeg", "width": 64, "height": 48},
    } | expected
    assert {key: opened[0].to_json()[key] for key in expected} == expected
    assert (opened.layout, opened[0].picture().size) == (layout, (64, 48))


@pytest.mark.parametrize(
    "first", [b"<html>Not found</html>", b"", bytes(range(256)) * 9], ids=["page", "empty", "junk"]
)
def test_a_broken_first_image_does_not_hide_the_others(tmp_path, first):
    opened = opened_with(tmp_path, {"image": first}, {"image": jpeg(1)}, {"image": jpeg(2)})
    assert [bool(record.picture()) for record in opened] == [False, True, True]


@pytest.mark.parametrize(
    ("file", "content", "record"),
    [
        ("label.labels.txt", "a\nb\nhen\n", {"image": JPEG, "label": 2}),
        ("objects-label.labels.txt", "a\nb\nhen\n", {"image": JPEG, "objects/bbox": TFDS_BOX, "objects/label": 2}),
        ("labels.txt", "0:a\n1:b\n2:hen\n", IMAGE | {"image/class/label": 2}),
        ("label_map.pbtxt", "item { id: 2 name: 'hen' }", detection(ids=[2], names=[])),
    ],
)
def test_names_come_from_a_file_beside_the_records(tmp_path, file, content, record):
    write(tmp_path / file, content)
    assert opened_with(tmp_path, record)[0].sample.caption == "hen"


def test_a_loaded_label_map_wins_over_the_one_beside(tmp_path):
    write(tmp_path / "labels.txt", "a\nb\n")
    opened = opened_with(tmp_path, {"image": JPEG, "label": 1}, label_map=write(tmp_path / "mine", "x\ny\n"))
    assert opened[0].sample.caption == "y"


def test_every_guess_can_be_overruled(tmp_path):
    record = {
        "image": JPEG,
        "thumb": jpeg(1, (32, 24)),
        "label": 1,
        "fine": 9,
        "p": [0.5, 0.5, 1.0, 1.0],
        "q": 4,
        "name": "n",
    }
    keys = {"image": "thumb", "label": "fine", "bbox": "p", "box_label": "q", "name": ""}
    shown = opened_with(tmp_path, record, keys=keys)[0]
    assert (shown.sample.name, shown.sample.caption, shown.picture().size) == ("", "9", (32, 24))
    assert [(box.corners, box.id) for box in shown.sample.boxes] == [((16, 12, 32, 24), 4)]
    assert shown.image_slots() == [("thumb", 0), ("image", 0)]


def test_chosen_corners_find_their_classes(tmp_path):
    keys = {"xmin": "l", "ymin": "t", "xmax": "r", "ymax": "b"}
    opened = opened_with(tmp_path, {"image": JPEG, "l": 16, "t": 12, "r": 32, "b": 36, "label": 3}, keys=keys)
    assert (opened.layout, opened[0].to_json()["boxes"]) == ("detection", one_box(3)["boxes"])


@pytest.mark.parametrize(
    ("keys", "words"), [({"label": "lable"}, "only image, label"), ({"colour": "x"}, "--key takes")]
)
def test_a_misspelt_key_or_role_is_refused(tmp_path, keys, words):
    with pytest.raises(UsageError, match=words):
        opened_with(tmp_path, {"image": JPEG, "label": 1}, keys=keys)


def mask(left, right):
    return np.repeat(np.array([[left, right]] * 48, np.uint8), 32, axis=1)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (
            {"image/segmentation/class/encoded": mask_png(mask(3, 255)), "image/segmentation/class/format": "png"},
            mask(3, 255),
        ),
        ({"segmentation_mask": mask_png(mask(1, 2))}, mask(1, 2)),
        ({"mask_raw": mask(0, 2).tobytes()}, mask(0, 2)),
    ],
    ids=["deeplab", "tfds", "raw"],
)
def test_a_mask_is_an_overlay_and_not_a_second_image(tmp_path, more, expected):
    record = opened_with(tmp_path, IMAGE | more)[0]
    assert np.array_equal(class_mask(record.sample), expected)
    assert record.image_slots() == [("image/encoded", 0)]


def test_a_sequence_example_lists_every_feature_and_shows_its_frames(tmp_path):
    lists = {"frames": [jpeg(1), jpeg(2)], "speed": [[1.0, 2.0]] * 3}
    record = opened_with(tmp_path, sequence_example({"label": 4}, lists))[0]
    features = record.to_json()["features"]
    assert {key: (one["count"], one.get("steps")) for key, one in features.items()} == {
        "frames": (2, 2),
        "label": (1, None),
        "speed": (6, 3),
    }
    assert (record.picture().size, record.sample.caption) == ((64, 48), "4")


def test_a_record_with_no_image_has_its_long_values_summarised(tmp_path):
    sound = random.Random(0).randbytes(6400)
    values = {"audio": sound, "embedding": [0.5] * 5000, "story": "Once upon a time. " * 100, "odd": float("nan")}
    opened = opened_with(tmp_path, values)
    shown = json.loads(json.dumps(opened[0].to_json(), allow_nan=False))
    assert (opened.layout, shown["image"], opened[0].picture(), codes(inspect(opened))) == (
        None,
        None,
        None,
        ["value-not-finite"],
    )
    assert shown["features"]["audio"] == {"type": "bytes", "count": 1, "values": [{"bytes": 6400}]}
    assert (shown["features"]["embedding"]["count"], len(shown["features"]["embedding"]["values"])) == (5000, 1000)


def test_a_payload_that_is_no_example_is_shown_as_it_is(tmp_path):
    opened = opened_with(tmp_path, b'{"a": 1}', b"\xff\x00\xfe")
    assert [record.to_json()["features"]["(payload)"]["values"] for record in opened] == [['{"a": 1}'], [{"bytes": 3}]]


def test_boxes_are_listed_when_the_image_is_absent(tmp_path):
    shown = opened_with(tmp_path, detection(more={"image/encoded": b""}))[0].to_json()
    assert (shown["image"], shown["boxes"]) == (None, one_box(1, "cat")["boxes"])


def test_a_image_is_drawn_as_tensorflow_decodes_it_and_not_turned(tmp_path):
    assert opened_with(tmp_path, {"image": encoded(photo(40, 20), exif=exif(6))})[0].picture().size == (40, 20)
