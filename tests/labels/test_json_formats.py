import json
from pathlib import Path

import pytest
from labels.project import coco

from tfrecord_studio.core.labels import text
from tfrecord_studio.core.labels.formats import FORMATS
from tfrecord_studio.core.model.errors import StudioError
from tfrecord_studio.core.model.options import FORMATS as FORMAT_TITLES

CAT = ("cat", 1, 2, 30, 40)
BBOX = {"bbox": [1, 2, 29, 38]}
COORDINATES = {"x": 15.5, "y": 21, "width": 29, "height": 38}


@pytest.mark.parametrize(
    "annotation, labels, codes",
    [
        (BBOX, [CAT], []),
        ({"bbox": ["1", "2", "29", "38"], "image_id": "1", "category_id": "1"}, [CAT], []),
        (BBOX | {"score": float("nan"), "segmentation": [[1, 2]]}, [CAT], []),
        (BBOX | {"area": [], "segmentation": {"counts": "x"}}, [CAT], []),
        ({"bbox": [], "segmentation": [[1, 9, 30, 2, 8, 40]]}, [CAT], ["shape-boxed"]),
        ({"bbox": [1, 2, 3]}, None, ["row-unreadable"]),
        ({"bbox": [1, 2, 3, 4, 90]}, None, ["row-unreadable"]),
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
    "fields, unused",
    [
        ({"id": 5, "segmentation": [], "ignore": 0, "attributes": {"occluded": False, "rotation": 0.0}}, []),
        ({"segmentation": [[]], "keypoints": [0, 0, 0], "num_keypoints": 0}, []),
        ({"segmentation": None, "attributes": {"keyframe": True}}, []),
        ({"segmentation": [[0, 0.5, 30, 2, 8, 40]]}, ["segmentation"]),
        ({"segmentation": {"counts": "eme3", "size": [48, 64]}}, ["segmentation"]),
        ({"keypoints": [0, 0, 0, 5, 5, 2], "num_keypoints": 1}, ["keypoints"]),
        ({"attributes": {"occluded": True, "colour": "red", "rotation": "left"}}, ["occluded", "colour", "rotation"]),
        ({"attributes": ["red"]}, ["attributes"]),
        ({"caption": "A cat.", "score": 0.9, "ignore": 1}, ["caption", "score", "ignore"]),
        ({"品种": "x", 'a "b"': 1, "class": 2, "": 3}, ["品种", 'a "b"', "class", ""]),
    ],
)
def test_coco_lists_an_annotations_other_fields_wherever_they_first_appear(project, fields, unused):
    annotations = [BBOX] * 500 + [BBOX | fields | {"image_id": image_id} for image_id in (2, 3, 3)]
    read = project.read(coco(annotations, images=[(1, "a.jpg"), (2, "b.jpg"), (3, "c.jpg")]), "coco.json")
    assert (read.unused, read.labels["b.jpg"]) == (dict.fromkeys(unused, 2), [CAT])


def test_coco_lists_an_images_fields_but_not_its_bookkeeping(project):
    document = coco([BBOX], images=[(1, "a.jpg"), (2, "b.jpg")]) | {"info": {"year": 2020}, "licenses": [{"id": 1}]}
    for image in document["images"]:
        image |= {"license": 1, "coco_url": "x", "flickr_url": "y", "date_captured": "2020", "extra": {"name": "z"}}
    assert project.read(document, "coco.json").unused == {}
    document["images"][1] |= {"weather": "rain", "extra": {"name": "z", "user_tags": ["night"]}}
    assert project.read(document, "coco.json").unused == {"weather": 1, "extra": 1}


def test_coco_lists_any_number_of_different_fields(project):
    read = project.read(coco([BBOX | {f"key{number}": 1} for number in range(200)]), "coco.json")
    assert read.unused == {f"key{number}": 1 for number in range(200)}


def test_a_coco_caption_beside_boxes_is_no_object(project):
    document = coco([BBOX])
    document["annotations"].append({"image_id": 1, "caption": "A cat."})
    read = project.read(document, "coco.json")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": [CAT]}, [], {"caption": 1})


@pytest.mark.parametrize(
    "parent, used_id, ids",
    [
        ("pets", 1, {"cat": 1, "dog": 2}),
        ("cat", 1, {"cat": 1, "dog": 2}),
        ("cat", 2, {"cat": 1, "dog": 2}),
        ("pets", 0, {"pets": 1, "cat": 2, "dog": 3}),
    ],
)
def test_roboflows_parent_category_is_a_class_only_if_it_has_boxes(project, parent, used_id, ids):
    document = coco([BBOX | {"category_id": used_id}], [(0, parent), (1, "cat"), (2, "dog")])
    for category in document["categories"]:
        category["supercategory"] = parent if category["id"] else "none"
    assert project.read(document, "coco.json").classes == ids


def test_an_unused_coco_category_that_is_not_everyones_parent_stays(project):
    document = coco([BBOX | {"category_id": 1}], [(0, "pet"), (1, "cat"), (2, "car")])
    document["categories"][1]["supercategory"] = "pet"
    assert project.read(document, "coco.json").classes == {"pet": 1, "cat": 2, "car": 3}


def test_cvats_rotation_turns_a_coco_box_but_not_a_mask(project):
    turned = {"bbox": [10, 45, 80, 10], "iscrowd": 1, "segmentation": [], "attributes": {"rotation": 90.0}}
    read = project.read(coco([turned]), "coco.json")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": [("cat", 45, 10, 55, 90)]}, ["shape-boxed"], {})
    assert read.samples[0].boxes[0].is_crowd
    read = project.read(coco([turned | {"segmentation": {"counts": [4, 9]}}]), "coco.json")
    assert (read.labels, read.unused) == ({"a.jpg": [("cat", 10, 45, 90, 55)]}, {"segmentation": 1, "rotation": 1})


@pytest.mark.parametrize(
    "categories, used_ids, classes",
    [
        ({}, [None, None], {"object": 1}),
        ({}, [1, 1], {"object": 1}),
        ({"categories": []}, [0, 0], {"object": 1}),
        ({"categories": [{"id": 1, "name": "cat"}]}, [None, None], {"object": 1}),
        ({"categories": [{"id": 1}]}, [1, 1], {"object": 1}),
        ({}, [3, 7], {"3": 3, "7": 7}),
    ],
)
def test_coco_boxes_without_class_names(project, categories, used_ids, classes):
    annotations = [{"image_id": 1, "category_id": one, "bbox": [at, 2, 9, 9]} for at, one in enumerate(used_ids)]
    read = project.read({"images": coco([])["images"], "annotations": annotations} | categories, "coco.json")
    assert (read.classes, len(read.labels["a.jpg"])) == (classes, 2)
    assert read.codes == (["guess-uncertain"] if "object" in classes else [])


@pytest.mark.parametrize(
    "image, info",
    [
        ({"coco_url": "http://images.cocodataset.org/val2017/a.jpg"}, {}),
        ({"file_name": "images/3/0a1b2c3d-a.jpg"}, {"contributor": "Label Studio"}),
    ],
)
def test_coco_images_as_lvis_and_label_studio_name_them(project, image, info):
    read = project.read(coco([BBOX]) | {"images": [{"id": 1} | image], "info": info}, "coco.json")
    assert (read.labels, read.codes) == ({"a.jpg": [CAT]}, [])


FILES_OF_EACH_KIND = {
    "coco": coco([BBOX]),
    "labelme": {"shapes": [], "imagePath": "a.jpg"},
    "createml": [{"image": "a.jpg", "annotations": []}],
    "label-studio": [{"data": {"image": "a.jpg"}, "annotations": []}],
    "captions": {"images": coco([])["images"], "annotations": [{"image_id": 1, "caption": "A cat."}]},
    "results": [BBOX | {"image_id": 1, "category_id": 1, "score": 0.5}],
    "table": "a.jpg,cat\n",
}


@pytest.mark.parametrize("name", ["coco", "labelme", "createml", "label-studio"])
def test_a_reader_says_that_a_file_is_not_its_own(project, name):
    for kind, content in FILES_OF_EACH_KIND.items():
        if kind != name:
            with pytest.raises(StudioError, match=f"This is not a {FORMAT_TITLES[name]} file"):
                project.read(content, "labels.json", format=name)


@pytest.mark.parametrize("name", ["coco", "labelme", "createml", "label-studio"])
def test_via_files_are_left_to_their_own_reader(name):
    region = {"shape_attributes": {"name": "rect"}, "region_attributes": {"annotation": "cat", "shapes": "round"}}
    image = {"filename": "a.jpg", "regions": [region], "file_attributes": {"coordinates": "north"}}
    for document in {"a.jpg12": image}, [image], {"_via_img_metadata": {"a.jpg12": image}}:
        assert not FORMATS[name].sniff(Path("via.json"), json.dumps(document))


@pytest.mark.parametrize(
    "content, words",
    [
        (json.dumps(coco([BBOX]), indent=1)[:-20], r"line \d+: The JSON cannot be read"),
        ("// exported\n" + json.dumps(coco([BBOX]), indent=1), "line 1: The JSON cannot be read"),
        ('{"images": [], "annotations": ' + "[" * 100_000, "JSON cannot be read"),
        (json.dumps(coco([BBOX]))[:-1], "may be cut short"),
        (json.dumps(coco([BBOX]))[:-5], "may be cut short"),
        ('{"images": [], "annotations": [] "categories": []}', "at character 34 of the line"),
        ({"images": [], "categories": []}, "annotations"),
        (coco([BBOX], [(1, "cat"), (1, "dog")]), "same id"),
        (coco([BBOX, BBOX | {"image_id": [1]}]), r"annotations\[1\]"),
        ({"version": 2}, "not recognised"),
        (json.dumps([1, 2], indent=1), "not recognised"),
    ],
    ids=range(11),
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
        ("rotation", [[8, 2], [30, 30], [23, 40], [1, 12]], CAT[1:], ["shape-boxed"]),
        ("ellipse", [[26, 10], [42, 22], [36, 30], [20, 18]], (22.456, 12.7889, 39.544, 27.2111), ["shape-boxed"]),
        ("mask", [[1, 2], [30, 40]], CAT[1:], ["shape-boxed"]),
        ("point", [[1, 2]], None, ["boxes-lost", "shape-ignored"]),
        ("rectangle", [[1, 2]], None, ["row-unreadable"]),
    ],
)
def test_labelme_shapes(project, kind, points, corners, codes):
    read = project.read({"shapes": [{"label": "cat", "shape_type": kind, "points": points}]}, "a.json")
    assert (read.labels, read.codes) == ({"a.jpg": [("cat", *corners)]} if corners else {}, codes)


SHAPE = {"label": "cat", "shape_type": "rectangle", "points": [[1, 2], [30, 40]]}
BLANK_SHAPE_FIELDS = {"group_id": None, "description": "", "flags": {"hidden": False}, "mask": None, "score": None}


@pytest.mark.parametrize(
    "of_shape, of_file, unused",
    [
        (BLANK_SHAPE_FIELDS | {"difficult": False, "attributes": {}}, {"flags": {"night": False}, "checked": True}, []),
        ({"line_color": [0, 255, 0, 128], "direction": 1.2}, {"fillColor": [255, 0, 0, 128]}, []),
        ({"group_id": 0}, {}, ["group_id"]),
        ({"group_id": 2, "description": "asleep", "mask": "iVBOR"}, {}, ["group_id", "description", "mask"]),
        ({"flags": {"hidden": True}, "score": 0.8}, {}, ["flags", "score"]),
        ({}, {"flags": {"night": True}, "description": "A garden."}, ["flags", "description"]),
    ],
)
def test_labelme_lists_what_it_does_not_write(project, of_shape, of_file, unused):
    document = {"version": "5.4", "shapes": [SHAPE | of_shape], "imageData": "/9j/", "imageWidth": 64} | of_file
    read = project.read(document, "a.json")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": [CAT]}, [], dict.fromkeys(unused, 1))


def test_x_anylabelings_difficult_is_kept(project):
    shapes = [SHAPE | {"difficult": True}, SHAPE | {"label": "dog", "difficult": False}]
    read = project.read({"shapes": shapes}, "a.json")
    assert ([bool(box.difficult) for box in read.samples[0].boxes], read.unused) == ([True, False], {})


def test_labelme_flags_are_the_classes_unless_the_set_has_boxes(project):
    flags = {"a": {"cat": True, "dog": False}, "b": {"cat": True, "dog": True}, "c": {"cat": False, "dog": False}}
    project.touch("images/a.jpg", "images/b.jpg", "images/c.jpg")
    read = project.add({f"images/{stem}.json": {"flags": flags[stem], "shapes": []} for stem in "abc"}).open()
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": "cat", "b.jpg": "cat+dog"}, ["label-blank"], {})
    read = project.add({"images/c.json": {"shapes": [SHAPE | {"label": "car"}]}}).open()
    assert (read.task, read.labels["a.jpg"], read.classes, read.unused) == ("detection", [], {"car": 1}, {"flags": 2})


@pytest.mark.parametrize(
    "content",
    [{"shapes": [SHAPE | {"label": ""}]}, [{"image": "a.jpg", "annotations": [{"coordinates": COORDINATES}]}]],
)
def test_shapes_without_labels_get_the_default_class(project, content):
    assert project.read(content, "a.json").labels == {"a.jpg": [("object", *CAT[1:])]}


def test_createml_lists_what_it_does_not_write(project):
    box = {"label": "cat", "type": "rectangle", "coordinates": COORDINATES}
    items = [
        {"image": "a.jpg", "verified": True, "annotations": [box]},
        {"imagefilename": "b.jpg", "place": "garden", "annotation": [box | {"confidence": 0.5}] * 2},
    ]
    assert project.read(items, "labels.json").unused == {"place": 1, "confidence": 1}


def test_createml_annotations_that_are_names_are_classes(project):
    items = [{"filename": "a.jpg", "annotations": ["pot", "aloe"]}, {"filename": "b.jpg", "annotations": ["pot"]}]
    read = project.read(items, "labels.json")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": "pot+aloe", "b.jpg": "pot"}, [], {})


def test_createml_boxes_are_centred_and_one_broken_file_of_a_set_costs_one_image(project):
    box = {"label": "cat", "coordinates": COORDINATES}
    project.touch("images/a.jpg", "images/b.jpg", "images/c.jpg").add({"images/c.json": "[{"})
    read = project.add(
        {f"images/{stem}.json": [{"image": f"{stem}.jpg", "annotations": [box]}] for stem in "ab"}
    ).open()
    assert (read.labels, read.codes) == ({"a.jpg": [CAT], "b.jpg": [CAT]}, ["row-unreadable"])
