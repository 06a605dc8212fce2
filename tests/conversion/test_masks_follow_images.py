"""Masks, keypoints and target images follow their image through resizing, padding, cropping and EXIF turns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making_masks import blocks, coco_object, mask_png, masked, tf_class_mask, tf_mask, tf_object_masks, write_coco
from PIL import Image

from making import codes, encoded, exif, photo, tf_records, write, write_photos
from tfrecord_studio import core
from tfrecord_studio.core.images.pixels import to_stored_frame
from tfrecord_studio.core.model.keypoints import flip_of
from tfrecord_studio.core.model.transform import Transform

RESIZINGS = [
    {},
    {"resize": (40, 40)},
    {"resize": (40, 40), "fit": "pad"},
    {"resize": (40, 40), "fit": "crop"},
    {"resize": (100, 70), "fit": "pad"},
    {"max_side": 32},
]
SQUARE = (8, 4, 28, 20)


def convert(folder, images, labels, **options):
    report = core.convert(core.Job(images, labels, folder / "out", shuffle=False, **options))
    return report, tf_records(folder / "out")


def rgb(data):
    import tensorflow as tf

    return tf.io.decode_image(data, channels=3).numpy()


def white_square():
    pixels = np.zeros((48, 64), np.uint8)
    pixels[SQUARE[1] : SQUARE[3], SQUARE[0] : SQUARE[2]] = 255
    return pixels


def turned(pixels, orientation):
    """A PNG that shows these pixels once it is turned upright."""
    return encoded(to_stored_frame(Image.fromarray(pixels), orientation).convert("RGB"), "PNG", exif=exif(orientation))


def assert_covers_the_white(mask, record):
    """Only a pixel that is about half on the square may be on either side."""
    grey = rgb(record["image/encoded"][0])[..., 0]
    assert mask.shape == grey.shape == (record["image/height"][0], record["image/width"][0])
    assert mask[grey > 200].all() and mask.any()
    assert not mask[grey < 55].any()


@pytest.mark.parametrize("resizing", RESIZINGS, ids=str)
def test_a_class_mask_stays_on_its_object_and_gains_no_class(tmp_path, resizing):
    write(tmp_path / "images" / "0.png", turned(white_square(), 1))
    write(tmp_path / "masks" / "0.png", mask_png(white_square() // 255 * 20, palette=True))
    _, [record] = convert(tmp_path, tmp_path / "images", tmp_path / "masks", format="masks", **resizing)
    mask = tf_class_mask(record)
    assert set(np.unique(mask)) == ({0, 20, 255} if resizing.get("fit") == "pad" else {0, 20})
    assert_covers_the_white(mask == 20, record)


def test_padding_is_ignored_in_a_class_mask_and_outside_an_object(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    labels = write_coco(tmp_path / "coco.json", [coco_object(0, 0, 64, 48, category=2)])
    _, [classes] = convert(tmp_path / "a", images, labels, task="segmentation", resize=(64, 64), fit="pad")
    _, [objects] = convert(tmp_path / "b", images, labels, masks=True, resize=(64, 64), fit="pad")
    assert tf_class_mask(classes)[:, 0].tolist() == [255] * 8 + [2] * 48 + [255] * 8
    assert tf_object_masks(objects)[0][:, 0].tolist() == [0] * 8 + [1] * 48 + [0] * 8


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("stored_frame", [False, True])
def test_a_mask_file_turns_with_its_image(tmp_path, orientation, stored_frame):
    write(tmp_path / "images" / "0.png", turned(white_square(), orientation))
    mask = to_stored_frame(Image.fromarray(white_square() // 255), orientation if stored_frame else 1)
    write(tmp_path / "masks" / "0.png", encoded(mask, "PNG"))
    options = {"format": "masks", "stored_frame": stored_frame and orientation <= 4}  # Else the mask's size tells.
    _, [record] = convert(tmp_path, tmp_path / "images", tmp_path / "masks", **options)
    assert np.array_equal(tf_class_mask(record), white_square() // 255)


@pytest.mark.parametrize(("orientation", "resizing"), [*zip(range(1, 9), RESIZINGS * 2, strict=False)], ids=str)
def test_an_objects_mask_and_keypoints_turn_and_scale_with_the_image(tmp_path, orientation, resizing):
    write(tmp_path / "images" / "0.png", turned(white_square(), orientation))
    stored = np.asarray(to_stored_frame(Image.fromarray(white_square()), orientation))
    rows, columns = np.nonzero(stored)
    corners = [int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1]
    centre = [(corners[0] + corners[2]) / 2, (corners[1] + corners[3]) / 2]
    annotation = coco_object(*corners, keypoints=[*centre, 2, 0, 0, 0, *centre, 1])
    labels = write_coco(tmp_path / "coco.json", [annotation], ["0.png"], stored.shape[::-1])
    options = {"masks": True, "keypoints": True, "stored_frame": True, **resizing}
    _, [record] = convert(tmp_path, tmp_path / "images", labels, **options)

    assert_covers_the_white(tf_object_masks(record)[0] == 1, record)
    assert record["image/object/keypoint/visibility"] == [2, 0, 1]
    assert record["image/object/keypoint/num"] == [2]
    for axis in "xy":
        middle = (record[f"image/object/bbox/{axis}min"][0] + record[f"image/object/bbox/{axis}max"][0]) / 2
        assert record[f"image/object/keypoint/{axis}"] == pytest.approx([middle, 0, middle], abs=0.01)


def test_what_is_cropped_away_takes_its_mask_and_keypoints_along(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    gone = coco_object(0, 0, 6, 6, keypoints=[1, 1, 2] * 3)
    halved = coco_object(0, 10, 16, 20, category=2, keypoints=[2, 12, 2, 12, 12, 2, 0, 0, 0])
    labels = write_coco(tmp_path / "coco.json", [gone, halved])
    report, [record] = convert(tmp_path, images, labels, masks=True, keypoints=True, resize=(48, 48), fit="crop")
    assert [mask.sum() for mask in tf_object_masks(record)] == [80]
    assert record["image/object/keypoint/visibility"] == [0, 2, 0]
    assert record["image/object/keypoint/x"] == pytest.approx([0, 4 / 48, 0])
    assert codes(report).count("keypoint-outside") == 1


def test_later_shapes_cover_earlier_ones_and_crowds_are_ignored(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"])
    shapes = [coco_object(0, 0, 20, 10), coco_object(10, 0, 30, 10, category=2), coco_object(40, 0, 50, 10, iscrowd=1)]
    labels = write_coco(tmp_path / "coco.json", shapes, ["0.jpg", "1.jpg"])
    _, [record, empty] = convert(tmp_path, images, labels, task="segmentation")
    assert tf_class_mask(record)[0, 5::10].tolist() == [1, 2, 2, 0, 255, 0]
    assert not tf_class_mask(empty).any()


def test_an_edited_box_keeps_its_mask_and_a_drawn_one_is_its_own(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    labels = write_coco(tmp_path / "coco.json", [coco_object(0, 0, 10, 10, keypoints=[5, 5, 2] * 3)])
    boxes = [{"name": "dog", "xmin": 20, "ymin": 20, "xmax": 24, "ymax": 25}, {"source": 0, "xmax": 30}]
    report, [record] = convert(tmp_path, images, labels, masks=True, keypoints=True, edits={"0.jpg": {"boxes": boxes}})
    assert [mask.sum() for mask in tf_object_masks(record)] == [20, 100]
    assert record["image/object/keypoint/visibility"] == [0, 0, 0, 2, 2, 2]
    assert codes(report) == ["box-moved-alone", "mask-from-box", "sample-edited"]


def test_edits_of_boxes_reach_the_class_mask(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    labels = write_coco(tmp_path / "coco.json", [coco_object(0, 0, 10, 10), coco_object(10, 0, 20, 10)])
    edits = {"0.jpg": {"boxes": [{"source": 1, "name": "dog"}]}}
    report, [record] = convert(tmp_path, images, labels, task="segmentation", edits=edits)
    assert tf_class_mask(record)[0, 5:30:10].tolist() == [0, 2, 0]
    assert "edit-stale" not in codes(report)


def test_a_mask_of_another_size_is_skipped_and_the_rest_written(tmp_path):
    images, masks = masked(tmp_path)
    write(masks / "1.png", mask_png(blocks(32, 24)))
    report, records = convert(tmp_path, images, masks)
    assert [record["image/filename"] for record in records] == [[b"0.jpg"], [b"2.jpg"]]
    [problem] = report.problems
    assert (problem.code, problem.message) == ("mask-misfit", "The mask is 32×24; the image is 64×48.")


def test_a_polygon_far_outside_is_refused_without_being_drawn(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"])
    far = coco_object(0, 0, 10, 10) | {"segmentation": [[0, 0, 1e9, 0, 1e9, 1e9]]}
    labels = write_coco(tmp_path / "coco.json", [far], ["0.jpg", "1.jpg"])
    report, records = convert(tmp_path, images, labels, masks=True)
    assert len(records) == 1 and "mask-misfit" in codes(report)


def test_class_edits_change_the_pixels(tmp_path):
    images, masks = masked(tmp_path, 1, palette=True)
    report, [record] = convert(tmp_path, images, masks, drop_classes=["1"], class_ids={"2": 7})
    assert np.array_equal(tf_class_mask(record), blocks(values=(255, 7)))
    assert codes(report) == ["pixels-left-out"]


def test_an_id_that_no_mask_can_hold_is_reported(tmp_path):
    images, masks = masked(tmp_path, 2)
    write(masks / "1.png", mask_png(blocks(values=(1,))))
    report, records = convert(tmp_path, images, masks, class_ids={"2": 300})
    assert len(records) == 1 and "class-id-large" in codes(report)


@pytest.mark.parametrize("resizing", RESIZINGS, ids=str)
def test_a_larger_target_image_stays_as_many_times_larger(tmp_path, resizing):
    write(tmp_path / "lr" / "0.png", turned(white_square(), 6))
    write(tmp_path / "hr" / "0.png", turned(white_square().repeat(2, 0).repeat(2, 1), 1))
    _, [record] = convert(tmp_path, tmp_path / "lr", tmp_path / "hr", task="pairs", **resizing)
    target = rgb(record["image/target/encoded"][0])
    assert target.shape[:2] == (2 * record["image/height"][0], 2 * record["image/width"][0])
    assert target.shape[:2] == (record["image/target/height"][0], record["image/target/width"][0])
    height, width, _ = target.shape
    assert_covers_the_white(target[..., 0].reshape(height // 2, 2, width // 2, 2).mean((1, 3)) > 127, record)


def test_target_images_are_checked_like_any_image(tmp_path):
    names = ["0.jpg", "1.jpg", "2.jpg"]
    images = write_photos(tmp_path / "noisy", names)
    targets = write_photos(tmp_path / "clean", names)
    write(targets / "1.jpg", encoded(photo())[:300])
    write(targets / "2.jpg", encoded(photo(48, 64)))
    report, records = convert(tmp_path, images, targets, task="pairs")
    assert [record["image/target/encoded"][0] for record in records] == [
        (targets / name).read_bytes() for name in ("0.jpg", "2.jpg")
    ]
    assert codes(report) == ["target-proportions", "target-unusable"]


@pytest.mark.parametrize("options", [{"task": "segmentation"}, {"masks": True}], ids=str)
def test_a_mask_that_is_not_stored_as_drawn_stops_the_conversion(tmp_path, monkeypatch, options):
    def spoiled(mask):
        return mask_png(np.ascontiguousarray(mask[::-1]))

    monkeypatch.setattr("tfrecord_studio.core.images.masks.encode_mask", spoiled)
    monkeypatch.setattr("tfrecord_studio.core.images.mask_files.encode_mask", spoiled)
    images = write_photos(tmp_path / "images", ["0.jpg"])
    labels = write_coco(tmp_path / "coco.json", [coco_object(*SQUARE)])
    with pytest.raises(core.StudioError) as raised:
        convert(tmp_path, images, labels, **options)
    assert raised.value.problem.code == "record-differs"
    assert not (tmp_path / "out" / "manifest.json").exists()


def test_a_palette_and_its_transparency_are_not_stored(tmp_path):
    images, masks = masked(tmp_path, 1)
    image = Image.fromarray(blocks())
    image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0] + [9] * 759)
    write(masks / "0.png", encoded(image, "PNG", transparency=0))
    _, [record] = convert(tmp_path, images, masks)
    [stored] = record["image/segmentation/class/encoded"]
    assert (stored[24:26], b"PLTE" in stored, b"tRNS" in stored) == (b"\x08\x00", False, False)
    assert np.array_equal(tf_mask(stored), blocks())


@given(st.integers(1, 8), st.integers(0, 30), st.integers(0, 20))
def test_the_stored_frame_is_the_reverse_of_upright(orientation, left, top):
    transform = Transform(source_size=(64, 48), scaled_size=(64, 48), size=(64, 48), orientation=orientation)
    corners = (left, top, left + 7, top + 3)
    assert transform.upright(transform.to_stored_frame(corners)) == corners


@pytest.mark.parametrize(
    ("names", "flip"),
    [
        (["nose", "left_eye", "right_eye"], (0, 2, 1)),
        (["RShoulder", "Neck", "LShoulder"], (2, 1, 0)),
        (["L_F_Paw", "R_F_Paw", "Tail"], (1, 0, 2)),
        (["eyeL", "eyeR", "l ear", "r ear"], (1, 0, 3, 2)),
        (["LEFT_EAR", "RIGHT_EAR", "top-left", "top-right"], (1, 0, 3, 2)),
        (["左眼", "右眼", "鼻子"], (1, 0, 2)),
        (["head", "tail"], None),
        (["0", "1"], None),
    ],
)
def test_sides_are_told_by_the_points_names(names, flip):
    assert flip_of(names) == flip
