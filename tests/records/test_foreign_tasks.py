"""Other people's records with masks, keypoints, target images and values."""

import base64

import numpy as np
import pytest
from making_masks import CLASS_MASK, OBJECT_MASK, blocks, mask_png
from records.foreign import detection, jpeg, opened_with, tensor, write_records

from making import photo, write
from tfrecord_studio.core import load_dataset
from tfrecord_studio.core.images.masks import class_mask, object_mask
from tfrecord_studio.core.model.known_skeletons import COCO_SKELETON
from tfrecord_studio.core.workspace.viewer.record_view import RecordView

TWO_BOXES = {"boxes": [(0, 0, 0.25, 0.5), (0.5, 0.75, 1, 1)], "ids": (1, 2), "names": ("cat", "dog")}


def keypoints(x, y, **lists):
    return {f"image/object/keypoint/{name}": values for name, values in {"x": x, "y": y, **lists}.items()}


CLASS_MASK_FORMS = {
    "grey": mask_png,
    "palette": lambda mask: mask_png(mask, palette=True),
    "base64": lambda mask: base64.b64encode(mask_png(mask)),
    "bytes": lambda mask: mask.tobytes(),
    "int64 bytes": lambda mask: mask.astype(np.int64).tobytes(),
    "float32 bytes": lambda mask: mask.astype(np.float32).tobytes(),
    "tensor": lambda mask: tensor(mask.astype(np.int32)[..., None]),
}


@pytest.mark.parametrize("form", CLASS_MASK_FORMS)
def test_a_class_mask_in_any_form_gives_its_pixels_and_classes(tmp_path, form):
    mask = blocks(values=(3, 255))
    opened = opened_with(tmp_path, {"image": jpeg(), "mask": CLASS_MASK_FORMS[form](mask)})
    assert opened.layout == "segmentation"
    assert np.array_equal(class_mask(opened[0].sample), mask)
    shown = opened[0].to_json()
    assert shown["mask"] == {"values": {"0": 2304, "3": 384, "255": 384}}
    assert [label["id"] for label in shown["classes"]] == [0, 3]


def test_white_is_a_class_in_a_set_of_black_and_white_masks(tmp_path):
    opened = opened_with(tmp_path, {"image": jpeg(), "mask": mask_png(blocks(values=[255]))})
    assert [label.id for label in opened[0].sample.classes] == [0, 255]


def test_a_label_map_beside_the_records_names_the_classes_of_masks(tmp_path):
    write(tmp_path / "label_map.pbtxt", 'item { id: 1 name: "road" } item { id: 2 name: "sky" }')
    opened = opened_with(tmp_path, {"image/encoded": jpeg(), CLASS_MASK: mask_png(blocks())})
    assert [label.name for label in opened[0].sample.classes] == ["road", "sky"]


def test_a_mask_beside_a_class_leaves_the_records_a_classification(tmp_path):
    opened = opened_with(tmp_path, {"image": jpeg(), "label": 7, "segmentation_mask": mask_png(blocks())})
    assert opened.layout == "classification"
    assert [label.id for label in opened[0].sample.classes] == [7]
    assert np.array_equal(class_mask(opened[0].sample), blocks())


def test_the_path_of_a_mask_is_no_mask(tmp_path):
    opened = opened_with(tmp_path, {"image": jpeg(), "mask": "masks/1.png"})
    assert opened.layout == "classification"
    assert "mask" not in opened[0].to_json()


def test_a_broken_mask_is_shown_as_null(tmp_path):
    records = [{"image": jpeg(), "mask": data} for data in (mask_png(blocks()), mask_png(blocks())[:60])]
    shown = opened_with(tmp_path, *records)[1].to_json()
    assert (shown["mask"], shown["classes"]) == (None, [])


OBJECT_MASK_FORMS = {
    "files": lambda masks: [mask_png(255 * mask) for mask in masks],
    "floats": lambda masks: masks.ravel().astype(float),
    "bytes": lambda masks: [mask.tobytes() for mask in masks],
    "one stack": lambda masks: masks.tobytes(),
    "one tensor": tensor,
}


@pytest.mark.parametrize("form", OBJECT_MASK_FORMS)
def test_each_box_gets_its_mask_in_any_form(tmp_path, form):
    masks = np.stack([blocks(values=(1, 0)), blocks(values=[1])])
    opened = opened_with(tmp_path, detection(**TWO_BOXES, more={OBJECT_MASK: OBJECT_MASK_FORMS[form](masks)}))
    sample = opened[0].sample
    assert opened.schema.details.masks
    assert np.array_equal([object_mask(box.mask, sample) for box in sample.boxes], masks)
    assert [box["mask_pixels"] for box in opened[0].to_json()["boxes"]] == [384, 768]


def test_masks_without_boxes_are_still_drawn(tmp_path):
    opened = opened_with(tmp_path, {"image/encoded": jpeg(), OBJECT_MASK: [mask_png(blocks(values=(1, 0)))]})
    [box] = RecordView(opened, 0).draw(64).sample.boxes
    assert box.corners == (0, 0, 16, 24)
    assert box.mask


def test_keys_that_are_always_empty_give_no_masks_or_keypoints(tmp_path):
    empty = np.array([], float)
    opened = opened_with(tmp_path, detection(more={OBJECT_MASK: empty, **keypoints(empty, empty)}))
    assert not opened.schema.details
    assert not any("mask" in spec.key or "keypoint" in spec.key for spec in opened.schema.target_features())


def test_keypoints_are_shown_in_pixels_with_their_names(tmp_path):
    points = keypoints(
        [0.5, 0.0, 0.25, 1.0], [0.25, 0.0, 0.5, 1.0], visibility=[2, 0, 1, 2], text=["l_eye", "r_eye"] * 2
    )
    opened = opened_with(tmp_path, detection(**TWO_BOXES, more=points))
    assert opened.schema.details.skeleton.flip == (1, 0)
    assert opened[0].to_json()["boxes"][1]["keypoints"] == [
        {"name": "l_eye", "x": 16, "y": 24, "visibility": 1},
        {"name": "r_eye", "x": 64, "y": 48, "visibility": 2},
    ]


def test_cocos_names_bring_its_edges(tmp_path):
    points = keypoints([0.5] * 17, [0.5] * 17, text=list(COCO_SKELETON.names))
    assert opened_with(tmp_path, detection(more=points)).schema.details.skeleton == COCO_SKELETON


def test_the_user_can_name_the_keys_of_keypoints(tmp_path):
    record = detection(more={"us": [0.5, 0.25], "vs": [0.5, 1.0]})
    opened = opened_with(tmp_path, record, keys={"keypoint_x": "us", "keypoint_y": "vs"})
    assert [(point.x, point.y) for point in opened[0].sample.boxes[0].keypoints] == [(32, 24), (16, 48)]
    assert opened.schema.details.skeleton.names == ("0", "1")


@pytest.mark.parametrize(("key", "keys"), [("image/target/encoded", {}), ("sharp", {"target_image": "sharp"})])
def test_a_target_image_makes_a_pair(tmp_path, key, keys):
    opened = opened_with(tmp_path, {"image/encoded": jpeg(), key: jpeg(1, (128, 96))}, keys=keys)
    assert opened.layout == "pairs"
    assert opened[0].to_json()["target_image"] == {"format": "jpeg", "width": 128, "height": 96}
    assert RecordView(opened, 0).draw(200).target.size == (128, 96)


def test_beside_a_class_a_target_is_a_further_image(tmp_path):
    opened = opened_with(tmp_path, {"image": jpeg(), "label": 1, "target_image": jpeg(1)})
    assert opened.layout == "classification"
    assert opened[0].image_slots() == [("image", 0), ("target_image", 0)]


def test_whole_numbers_under_image_target_are_values(tmp_path):
    record = {"image/encoded": jpeg(), "image/target": [25.0, 1.0], "meta/site": "007", "meta/visit": 2}
    opened = opened_with(tmp_path, record)
    assert opened[0].to_json()["target"] == [25, 1]
    assert opened[0].sample.meta == (("007",), ("2",))
    assert opened.schema.details.meta == {"site": "string", "visit": "int64"}


def test_raw_bytes_of_the_images_size_under_label_are_its_mask(tmp_path):
    record = {"image": photo().tobytes(), "label": blocks().tobytes(), "height": 48, "width": 64}
    [(_, target)] = load_dataset(write_records(tmp_path / "a.tfrecord", [record])).as_numpy_iterator()
    assert np.array_equal(target[..., 0], blocks())
