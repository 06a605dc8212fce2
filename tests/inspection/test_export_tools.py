"""Exports keep the rules of the tools that read them: Ultralytics, pycocotools and the readers of Pascal VOC."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from PIL import Image
from records.foreign import detection, jpeg, write_records

from making import codes, encoded, photo, write
from tfrecord_studio.core import Job, convert, export


def exported(folder, records, kind, **options):
    return export(write_records(folder / "a", records), folder / "out", kind, **options)


def data_yaml(folder):
    return yaml.safe_load((folder / "data.yaml").read_text("utf-8"))


def yolo_rows(folder, key="train"):
    """The label lines of each image under a key of data.yaml, from the file in which Ultralytics looks for them."""
    entry = data_yaml(folder)[key]
    rows = {}
    for image_folder in [entry] if isinstance(entry, str) else entry:
        assert (folder / image_folder).is_dir()
        for image in (folder / image_folder).rglob("*.*"):
            before, _, after = image.as_posix().rpartition("/images/")
            lines = Path(before, "labels", after).with_suffix(".txt").read_text().splitlines()
            rows[image.name] = [[float(word) for word in line.split()] for line in lines]
    return rows


def with_classes(*classes):
    return [detection(ids=[class_id], names=[name], seed=n) for n, (class_id, name) in enumerate(classes)]


@pytest.mark.parametrize(
    ("splits", "expected"),
    [
        (["train"], {"train": ["train"], "val": ["train"]}),
        (["test"], {"train": ["test"], "val": ["test"]}),
        (["train", "val", "test"], {"train": ["train"], "val": ["val"], "test": ["test"]}),
        (["training", "dev", "validation"], {"train": ["training"], "val": ["dev", "validation"]}),
        (["train", "test"], {"train": ["train"], "val": ["train"], "test": ["test"]}),
        (["eval", "testing"], {"train": [], "val": ["eval"], "test": ["testing"]}),
    ],
)
def test_yolo_has_train_and_val_under_the_keys_that_ultralytics_knows(tmp_path, splits, expected):
    for split in splits:
        write_records(tmp_path / "in" / f"{split}.record", [detection(more={"image/filename": f"{split}.jpg"})])
    export(tmp_path / "in", tmp_path / "out", "yolo")
    output = (tmp_path / "out").rename(tmp_path / "moved")
    assert data_yaml(output).keys() == {*expected, "nc", "names"}
    assert {key: sorted(name.removesuffix(".jpg") for name in yolo_rows(output, key)) for key in expected} == expected
    assert ("the same images" in (output / "data.yaml").read_text()) == (expected["train"] == expected["val"])


@pytest.mark.parametrize(
    ("classes", "indices", "names", "numbers"),
    [
        ([(2, "ant"), (1, "cat")], None, ["cat", "ant"], [1, 0]),
        ([(1, "cat"), (4, "dog")], None, ["cat", "class_1", "class_2", "dog"], [0, 3]),
        ([(1, "cat"), (2, "dog")], [1], ["class_0", "dog"], [1]),
        ([(0, "cat"), (2, "dog")], None, ["cat", "class_1", "dog"], [0, 2]),
        ([(2, "class_0")], None, ["class_0_unused", "class_0"], [1]),
        ([(1, "no"), (2, "007"), (3, "a\x85b: #\x7f")], None, ["no", "007", "a\x85b: #\x7f"], [0, 1, 2]),
    ],
)
def test_yolo_numbers_are_the_ids_counted_from_0(tmp_path, classes, indices, names, numbers):
    exported(tmp_path, with_classes(*classes), "yolo", indices=indices)
    config = data_yaml(tmp_path / "out")
    assert (config["names"], config["nc"]) == (names, len(names))
    assert [rows[0][0] for _, rows in sorted(yolo_rows(tmp_path / "out").items())] == numbers


def test_tfds_counts_from_0_even_if_no_box_has_that_id(tmp_path):
    exported(tmp_path, [{"image": jpeg(), "objects/bbox": [0.1, 0.1, 0.5, 0.5], "objects/label": 2}], "yolo")
    assert yolo_rows(tmp_path / "out")["000000.jpg"][0][0] == 2


@pytest.mark.parametrize("kind", ["yolo", "coco"])
def test_converting_a_slice_again_gives_the_ids_of_the_whole_set(tmp_path, kind):
    ids = {"cat": 1, "dog": 3, "hen": 4}
    items = [f'item {{ id: {class_id} name: "{name}" }}\n' for name, class_id in {"background": 0, **ids}.items()]
    write(tmp_path / "in" / "label_map.pbtxt", "".join(items))
    path = write_records(tmp_path / "in" / "a.record", with_classes((1, "cat"), (3, "dog"), (4, "hen")))
    export(path, tmp_path / "out", kind, indices=[1])
    assert convert(Job(tmp_path / "out", output=tmp_path / "again")).classes.items() >= ids.items()


def test_yolo_gives_a_huge_id_a_new_number_and_says_so(tmp_path):
    report = exported(tmp_path, with_classes((1, "cat"), (2_000_000_000, "dog")), "yolo")
    assert (data_yaml(tmp_path / "out")["names"], report.unused) == (["cat", "dog"], [("image/object/class/label", 1)])


def test_yolo_names_a_class_even_if_there_is_no_box(tmp_path):
    exported(tmp_path, [detection([], [], [])], "yolo")
    assert (data_yaml(tmp_path / "out")["names"], yolo_rows(tmp_path / "out")) == (["class_0"], {"0.jpg": []})


def test_ultralytics_finds_every_image_and_its_labels(tmp_path):
    records = [
        detection(more={"image/filename": "data/images/a.jpg"}),
        detection(more={"image/filename": "b.jfif"}),
        detection(more={"image/filename": "images/d.jpg"}),
        detection(more={"image/filename": "c.gif", "image/encoded": encoded(photo(), "GIF")}),
    ]
    assert codes(exported(tmp_path, records, "yolo")) == ["export-renamed"] * 3
    assert sorted(yolo_rows(tmp_path / "out")) == ["a.jpg", "b.jpg", "c.png", "d.jpg"]
    assert Image.open(tmp_path / "out/images/c.png").format == "PNG"


BAD_BOXES = [(0.5, 0.75, 0.25, 0.25), (-0.5, 0.5, 1.25, 1.0), (0.5, 0.5, 0.5, 0.75)]


@pytest.mark.parametrize("kind", ["yolo", "coco", "voc"])
def test_boxes_that_a_tool_would_refuse_are_mended_and_reported(tmp_path, kind):
    records = [detection(BAD_BOXES, [1] * 3, ["cat"] * 3), detection(BAD_BOXES[2:], seed=1)]
    report = exported(tmp_path, records, kind)
    assert codes(report) == ["box-clipped", "box-empty", "box-empty", "box-swapped", "export-skipped"]
    again = convert(Job(tmp_path / "out", output=tmp_path / "again"))
    assert (again.written, again.boxes.written, codes(again)) == (1, 2, [])


def test_coco_has_all_that_pycocotools_asks_for(tmp_path):
    flags = {"image/object/area": 100.0, "image/object/is_crowd": 1}
    exported(tmp_path, [detection(ids=[7], names=["猫"]), detection(ids=[3], seed=1, more=flags)], "coco")
    document = json.loads((tmp_path / "out/instances.json").read_text("ascii"))
    assert (type(document["info"]), document["licenses"]) == (dict, [])
    assert [(one["id"], one["name"], one["supercategory"]) for one in document["categories"]] == [
        (3, "cat", "none"),
        (7, "猫", "none"),
    ]
    shared = {"bbox": [16, 12, 16, 24], "segmentation": []}
    assert document["annotations"] == [
        {"id": 1, "image_id": 1, "category_id": 7, "area": 384, "iscrowd": 0, **shared},
        {"id": 2, "image_id": 2, "category_id": 3, "area": 100, "iscrowd": 1, **shared},
    ]


def test_voc_has_the_tags_that_the_object_detection_api_asks_for(tmp_path):
    exported(tmp_path, [detection(more={"image/filename": "x/a.jpg"})], "voc")
    root = ElementTree.parse(tmp_path / "out/annotations/x/a.xml").getroot()
    assert (tmp_path / "out" / root.findtext("folder") / root.findtext("filename")).is_file()
    tags = ["name", "pose", "truncated", "difficult", "bndbox/xmin"]
    assert [root.findtext(f"object/{tag}") for tag in tags] == ["cat", "Unspecified", "0", "0", "16"]
