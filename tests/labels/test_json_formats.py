import json

import pytest
from labels.project import coco

from tfrecord_studio.core.labels import text
from tfrecord_studio.core.model.errors import StudioError

CAT = ("cat", 1, 2, 30, 40)
BBOX = {"bbox": [1, 2, 29, 38]}


@pytest.mark.parametrize(
    "annotation, labels, codes",
    [
        (BBOX, [CAT], []),
        ({"bbox": ["1", "2", "29", "38"], "image_id": "1", "category_id": "1"}, [CAT], []),
        (BBOX | {"score": float("nan"), "segmentation": [[1, 2]]}, [CAT], []),
        (BBOX | {"area": [], "segmentation": {"counts": "x"}}, [CAT], []),
        ({"bbox": [], "segmentation": [[1, 9, 30, 2, 8, 40]]}, [CAT], ["shape-boxed"]),
        ({"bbox": [1, 2, 3]}, None, ["row-unreadable"]),
        ({}, None, ["row-unreadable"]),
        (BBOX | {"category_id": 9}, None, ["class-unknown"]),
        (BBOX | {"image_id": 9}, [], ["row-unreadable"]),
    ],
)
def test_coco_annotations(project, annotation, labels, codes):
    read = project.read(coco([annotation]), "coco.json")
    assert (read.labels.get("a.jpg"), read.codes) == (labels, codes)


@pytest.mark.parametrize(
    "categories, ids",
    [
        ([(18, "dog"), (3, "car")], {"car": 3, "dog": 18}),
        ([(0, "dog"), (1, "car")], {"dog": 1, "car": 2}),
        ([(1, "dog"), (0, "dog")], {"dog": 1}),
        ([("d", "dog"), ("c", "car")], {"dog": 1}),
        ([(1, "dog"), (2, None)], {"dog": 1}),
    ],
)
def test_coco_ids_are_kept_but_never_zero(project, categories, ids):
    read = project.read(coco([BBOX], categories, [(20180000001, "a.jpg")]), "coco.json")
    assert (read.classes, read.samples[0].boxes[0].id) == (ids, ids["dog"])


def test_coco_keeps_crowd_and_area(project):
    box = project.read(coco([BBOX | {"iscrowd": 1, "area": 12.5}]), "coco.json").samples[0].boxes[0]
    assert (box.is_crowd, box.area) == (True, 12.5)


def test_coco_images_that_share_an_id_are_both_skipped(project):
    read = project.read(coco([BBOX], images=[(1, "a.jpg"), (1, "b.jpg"), (2, "c.jpg")]), "coco.json")
    assert (read.labels, read.codes) == ({"c.jpg": []}, ["row-unreadable"] * 2)


def test_coco_is_recognised_behind_a_long_preamble(project):
    assert project.read({"info": "x" * 100_000} | coco([BBOX]), "coco.json").labels == {"a.jpg": [CAT]}


@pytest.mark.parametrize(
    "content, words",
    [
        (json.dumps(coco([BBOX]), indent=1)[:-20], r"line \d+: The JSON cannot be read"),
        ("// exported\n" + json.dumps(coco([BBOX]), indent=1), "line 1: The JSON cannot be read"),
        ('{"images": [], "annotations": ' + "[" * 100_000, "JSON cannot be read"),
        ({"images": [], "categories": []}, "annotations"),
        (coco([BBOX], [(1, "cat"), (1, "dog")]), "same id"),
        ({"version": 2}, "not recognised"),
        (json.dumps([1, 2], indent=1), "not recognised"),
    ],
    ids=range(7),
)
def test_json_that_holds_no_labels_is_refused_with_the_cause(project, content, words):
    with pytest.raises(StudioError, match=words):
        project.read(content, "labels.json")


@pytest.mark.parametrize("limit", ["MAX_LABEL_BYTES", "MAX_LINE_CHARACTERS"])
def test_a_file_past_a_limit_is_refused(project, monkeypatch, limit):
    monkeypatch.setattr(text, limit, 20)
    with pytest.raises(StudioError, match=r"up to|a line has over"):
        project.read("a.jpg," + "x" * 30)


@pytest.mark.parametrize(
    "kind, points, corners, codes",
    [
        ("rectangle", [[30, 2], [1, 40]], CAT[1:], []),
        ("Rectangle", [[1, 2], [30, 2], [30, 40], [1, 40]], CAT[1:], []),
        (None, [[1, 9], [30, 2], [8, 40]], CAT[1:], ["shape-boxed"]),
        ("circle", [[20, 20], [23, 24]], (15, 15, 25, 25), ["shape-boxed"]),
        ("point", [[1, 2]], None, ["boxes-lost", "shape-ignored"]),
        ("rectangle", [[1, 2]], None, ["row-unreadable"]),
    ],
)
def test_labelme_shapes(project, kind, points, corners, codes):
    read = project.read({"shapes": [{"label": "cat", "shape_type": kind, "points": points}]}, "a.json")
    assert (read.labels, read.codes) == ({"a.jpg": [("cat", *corners)]} if corners else {}, codes)


def test_createml_boxes_are_centred_and_one_broken_file_of_a_set_costs_one_image(project):
    box = {"label": "cat", "coordinates": {"x": 15.5, "y": 21, "width": 29, "height": 38}}
    project.touch("images/a.jpg", "images/b.jpg", "images/c.jpg").add({"images/c.json": "[{"})
    read = project.add(
        {f"images/{stem}.json": [{"image": f"{stem}.jpg", "annotations": [box]}] for stem in "ab"}
    ).open()
    assert (read.labels, read.codes) == ({"a.jpg": [CAT], "b.jpg": [CAT]}, ["row-unreadable"])


def task(*results, image="a.jpg", **more):
    return {"data": {"image": image}, "annotations": [{"result": list(results)}]} | more


def region(kind, **value):
    return {"id": "r", "type": kind, "original_width": 100, "original_height": 100, "value": value}


RECTANGLE = {"x": 10, "y": 20, "width": 30, "height": 10}


@pytest.mark.parametrize(
    "results, label",
    [
        ([region("rectanglelabels", **RECTANGLE, rectanglelabels=["cat"])], [("cat", 0.1, 0.2, 0.4, 0.3)]),
        ([region("rectangle", **RECTANGLE), region("labels", labels=["cat"])], [("cat", 0.1, 0.2, 0.4, 0.3)]),
        ([region("rectanglelabels", **RECTANGLE, rotation=90, rectanglelabels=["cat"])], [("cat", 0, 0.2, 0.1, 0.5)]),
        ([region("polygonlabels", points=[[10, 20], [40, 30]], polygonlabels=["cat"])], [("cat", 0.1, 0.2, 0.4, 0.3)]),
        ([region("choices", choices=["cat", "dog"])], "cat+dog"),
        ([region("textarea", text=["two words"])], "two words"),
    ],
)
def test_label_studio_results(project, results, label):
    assert project.read([task(*results)], "export.json").labels == {"a.jpg": label}


@pytest.mark.parametrize(
    "address",
    ["/data/upload/3/0a1b2c3d-a%20b.jpg", "/data/local-files/?d=pets/a%20b.jpg", "s3://pets/a%20b.jpg?sign=1"],
)
def test_label_studio_addresses_find_the_file(project, address):
    assert list(project.read([task(image=address)], "export.json", ["a b.jpg"]).labels) == ["a b.jpg"]


@pytest.mark.parametrize("annotations", [[], [{"was_cancelled": True, "result": []}]])
def test_a_label_studio_task_that_nobody_labelled_is_not_an_empty_image(project, annotations):
    read = project.read([task(annotations=annotations), task(image="b.jpg")], "export.json")
    assert (read.labels, read.codes) == ({"b.jpg": []}, ["label-blank"])


def test_label_studios_short_export_is_refused_rather_than_misread(project):
    item = {"image": "a.jpg", "label": [RECTANGLE | {"rectanglelabels": ["cat"]}], "annotation_id": 1}
    with pytest.raises(StudioError, match="JSON-MIN"):
        project.read([item], "export.json")
