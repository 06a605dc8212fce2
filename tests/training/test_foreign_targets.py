"""Masks, keypoints and target images in other people's records."""

import base64

import numpy as np
import pytest
import tensorflow as tf
from making_masks import CLASS_MASK, mask_png
from PIL import Image, PngImagePlugin
from records.foreign import tensor, write_records
from training.sets import items, plain
from training.shaped_sets import enlarged, image_of, mask_of, png

from making import encoded
from tfrecord_studio.core import Augment, load_dataset, open_records
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.training.tensorflow_check import read_with_tensorflow

IMAGE = {"image/encoded": png(image_of(2))}
MASK = mask_of(2)
OBJECT_MASKS = np.stack([MASK == 1, MASK == 2]).astype(np.uint8)
BOXES = IMAGE | {
    "image/object/bbox/ymin": [0.0, 0.25],
    "image/object/bbox/xmin": [0.0, 0.5],
    "image/object/bbox/ymax": [0.25, 0.75],
    "image/object/bbox/xmax": [0.5, 1.0],
    "image/object/class/label": [1, 2],
}
BOX_TARGET = {"boxes": [[0, 0, 0.25, 0.5], [0.25, 0.5, 0.75, 1]], "classes": [1, 2]}
POINTS = {"image/object/keypoint/x": [0.25, np.nan, 0.5, 0.75], "image/object/keypoint/y": [0.125, np.nan, 0.5, 0.5]}


def small_palette_png():
    """Two bits to a pixel, a transparent colour, and a comment that has the name of the pixels' chunk in it."""
    image = Image.fromarray(MASK)
    image.putpalette([9, 9, 9, 200, 0, 0, 0, 0, 200])
    comment = PngImagePlugin.PngInfo()
    comment.add_text("split", "VALIDATION")
    return encoded(image, "PNG", bits=2, transparency=0, pnginfo=comment)


CLASS_MASKS = {
    "grey": png(MASK),
    "palette": mask_png(MASK, palette=True),
    "small palette": small_palette_png(),
    "grey as RGB": png(np.dstack([MASK] * 3)),
    "16 bits": png(MASK.astype(np.uint16)),
    "base64": base64.b64encode(png(MASK)),
    "bytes": MASK.tobytes(),
    "int32": MASK.astype("i4").tobytes(),
    "int64": MASK.astype("i8").tobytes(),
    "float32": MASK.astype("f4").tobytes(),
    "tensor": tensor(MASK.astype("i4")),
}


@pytest.mark.parametrize("form", CLASS_MASKS)
def test_a_class_mask_gives_its_ids_however_it_is_stored(tmp_path, form):
    path = write_records(tmp_path / "a", [IMAGE | {CLASS_MASK: CLASS_MASKS[form]}])
    [(_, mask)] = items(load_dataset(path))
    np.testing.assert_array_equal(mask, MASK[..., None], strict=True)


def test_palette_masks_and_grey_ones_may_be_mixed_and_keep_255(tmp_path):
    outlined = np.where(MASK == 2, 255, MASK).astype(np.uint8)
    records = [IMAGE | {CLASS_MASK: mask_png(outlined, palette)} for palette in (False, True)]
    [(_, masks)] = items(load_dataset(write_records(tmp_path / "a", records), batch_size=2))
    np.testing.assert_array_equal(masks[..., 0], [outlined, outlined])


def test_black_and_white_masks_are_not_padded_with_white(tmp_path):
    records = [{"image/encoded": png(image_of(n)), CLASS_MASK: png((mask_of(n) == 1) * np.uint8(255))} for n in (1, 2)]
    [(_, masks)] = items(load_dataset(write_records(tmp_path / "a", records), batch_size=2))
    assert (masks == 255).sum(axis=(1, 2, 3)).tolist() == [80, 80]


@pytest.mark.parametrize(
    ("usual", "odd", "message"),
    [
        ("grey", CLASS_MASKS["palette"], "no 8-bit grey PNG"),
        ("grey", png(MASK.T), "another size"),
        ("palette", png(image_of(2)), "holds colours"),
        ("palette", png(MASK * np.uint16(200)), "above 255"),
    ],
    ids=["palette", "size", "colours", "deep"],
)
def test_a_later_mask_that_would_give_wrong_ids_stops_the_epoch(tmp_path, usual, odd, message):
    records = [IMAGE | {CLASS_MASK: mask} for mask in [CLASS_MASKS[usual]] * 100 + [odd]]
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        items(load_dataset(write_records(tmp_path / "a", records)))


@pytest.mark.parametrize(
    "mask", [png(image_of(2)), encoded(Image.fromarray(MASK * 100)), png(MASK[::2])], ids=["colours", "JPEG", "size"]
)
def test_images_whose_masks_hold_no_ids_load_without_a_label_and_with_a_warning(tmp_path, mask):
    with pytest.warns(UserWarning, match=f"nothing from {CLASS_MASK}"):
        [(_, target)] = items(load_dataset(write_records(tmp_path / "a", [IMAGE | {CLASS_MASK: mask}])))
    assert target == -1


@pytest.mark.parametrize(("labels", "target"), [({"label": 7}, 7), (BOXES, BOX_TARGET)], ids=["a class", "boxes"])
def test_a_class_mask_does_not_replace_the_records_other_labels(tmp_path, labels, target):
    path = write_records(tmp_path / "a", [IMAGE | labels | {CLASS_MASK: png(MASK)}])
    assert plain(items(load_dataset(path))[0][1]) == target


@pytest.mark.parametrize(
    "masks",
    [
        [png(mask * 255) for mask in OBJECT_MASKS],
        [mask_png(mask, palette=True) for mask in OBJECT_MASKS],
        OBJECT_MASKS.ravel().astype(float).tolist(),
        [mask.tobytes() for mask in OBJECT_MASKS],
        OBJECT_MASKS.tobytes(),
    ],
    ids=["0 and 255", "palette", "floats", "bytes", "one stack"],
)
def test_object_masks_give_0_and_1_however_they_are_stored(tmp_path, masks):
    path = write_records(tmp_path / "a", [BOXES | {"image/object/mask": masks}, IMAGE])
    [(_, target), (_, without_boxes)] = items(load_dataset(path))
    np.testing.assert_array_equal(target.pop("masks"), OBJECT_MASKS, strict=True)
    assert plain(target) == BOX_TARGET
    assert without_boxes["masks"].shape == (0, *MASK.shape)


@pytest.mark.parametrize(
    "odd",
    [
        {"image/object/mask": [png(MASK)]},
        {"image/object/mask": [png(MASK), png(MASK.T)]},
        {"image/object/mask": [png(MASK), b"masks/2.png"]},
        POINTS | {"image/object/keypoint/visibility": [2]},
        POINTS | {"image/object/keypoint/x": [4.0, 9.0, 20.0, 25.0]},
    ],
    ids=["one mask short", "size", "no image", "visibility short", "pixels"],
)
def test_boxes_load_without_masks_or_keypoints_that_do_not_fit_them(tmp_path, odd):
    with pytest.warns(UserWarning, match="nothing from image/object/"):
        [(_, target)] = items(load_dataset(write_records(tmp_path / "a", [BOXES | odd])))
    assert plain(target) == BOX_TARGET


@pytest.mark.parametrize(
    ("usual", "message"),
    [({"image/object/mask": [png(MASK)] * 2}, "one mask for each"), (POINTS, "same keypoints for each")],
    ids=["masks", "keypoints"],
)
def test_a_later_record_whose_boxes_lack_their_parts_stops_the_epoch(tmp_path, usual, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        items(load_dataset(write_records(tmp_path / "a", [BOXES | usual] * 100 + [BOXES])))


def test_files_with_masks_and_files_without_load_together_as_boxes(tmp_path):
    write_records(tmp_path / "train.record", [BOXES | {"image/object/mask": [png(MASK)] * 2}])
    write_records(tmp_path / "val.record", [BOXES])
    with pytest.warns(UserWarning, match="nothing from image/object/mask"):
        assert [plain(target) for _, target in items(load_dataset(tmp_path))] == [BOX_TARGET] * 2
    assert "masks" in items(load_dataset(tmp_path, split="train"))[0][1]


def test_keypoints_without_visibility_are_visible_unless_they_are_nan(tmp_path):
    [(_, target)] = items(load_dataset(write_records(tmp_path / "a", [BOXES | POINTS])))
    points = [[[0.125, 0.25], [0, 0]], [[0.5, 0.5], [0.5, 0.75]]]
    assert plain(target) == BOX_TARGET | {"keypoints": points, "visibility": [[2, 0], [2, 2]]}


def test_images_are_not_flipped_if_the_sides_of_their_keypoints_are_unknown(tmp_path):
    path = write_records(tmp_path / "a", [BOXES | POINTS])
    with pytest.warns(UserWarning, match="left and right"):
        dataset = load_dataset(path, augment=Augment(flip=True), epochs=12, seed=0)
    assert all(np.array_equal(image, image_of(2)) for image, _ in items(dataset))


def pair(image, target):
    return {"image/encoded": png(image), "image/target/encoded": png(target)}


def test_a_target_image_may_be_base64(tmp_path):
    target = enlarged(image_of(2))
    path = write_records(tmp_path / "a", [IMAGE | {"image/target/encoded": base64.b64encode(png(target))}])
    np.testing.assert_array_equal(items(load_dataset(path))[0][1], target)


def ramp(height, width):
    """Red rises from left to right and green from top to bottom, alike at any resolution."""
    y, x = np.mgrid[:height, :width] + 0.5
    return np.dstack([x / width * 240, y / height * 240, 0 * x]).round().astype(np.uint8)


@pytest.mark.parametrize(("sides", "cropped"), [((12, 12), (5, 5)), ((36, 36), (15, 15)), ((99, 97), (40, 40))])
def test_crops_stay_aligned_where_their_edges_fall_inside_the_targets_pixels(tmp_path, sides, cropped):
    path = write_records(tmp_path / "a", [pair(ramp(24, 24), ramp(*sides))])
    for image, target in items(load_dataset(path, augment=Augment(crop=(10, 10)), epochs=12, seed=0)):
        assert target.shape[:2] == cropped
        assert target.mean((0, 1)) == pytest.approx(image.mean((0, 1)), abs=1)  # A pixel is 10 levels.


def test_targets_that_are_twice_as_large_but_for_rounding_get_one_size(tmp_path):
    path = write_records(tmp_path / "a", [pair(ramp(10, 10), ramp(side, side)) for side in (19, 20, 21)])
    assert {target.shape for _, target in items(load_dataset(path, size=(50, 30)))} == {(100, 60, 3)}


@pytest.mark.parametrize(
    ("base", "key", "count"),
    [(IMAGE, CLASS_MASK, 1), (BOXES, "image/object/mask", 2), (IMAGE, "image/target/encoded", 1)],
    ids=["class mask", "object mask", "target image"],
)
def test_tensorflow_names_the_record_whose_mask_or_target_it_cannot_decode(tmp_path, base, key, count):
    whole = [png(MASK)] * count
    cut = [*whole[1:], png(MASK)[:60]]
    path = write_records(tmp_path / "a", [base | {key: files} for files in (whole, whole, cut, whole)])
    report = read_with_tensorflow(open_records(path).files, Progress())
    assert (report.records, report.images) == (4, 4)
    assert [(problem.record, key in problem.message) for problem in report.problems] == [(2, True)]


def test_tensorflow_does_not_take_raw_masks_for_broken_files(tmp_path):
    path = write_records(tmp_path / "a", [IMAGE | {CLASS_MASK: MASK.tobytes()}])
    assert read_with_tensorflow(open_records(path).files, Progress()).problems == []
