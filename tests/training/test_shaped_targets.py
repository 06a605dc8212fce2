"""Our own masks, keypoints, values, pairs and unlabelled images, as `load_dataset` and read_dataset.py give them."""

import runpy

import numpy as np
import pytest
from training.sets import items, script_loader
from training.shaped_sets import LEVEL, SHAPED, classes_of, enlarged, image_of, joints_of, mask_of
from training.test_reader_code import assert_same, loader_for

from tfrecord_studio.core import Augment, UsageError, load_dataset, open_records
from tfrecord_studio.core.model.load_options import LoadOptions
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.training.inference import infer_dataset_info
from tfrecord_studio.core.training.tensorflow_check import first_batch, read_with_tensorflow
from tfrecord_studio.core.workspace.viewer.batch_view import BatchView

MOVE = Augment(crop=(20, 22), flip=True)
EVERYTHING = Augment(crop=(20, 22), flip=True, brightness=40, contrast=(0.5, 1.5))


def many(records, augment, **options):
    return items(load_dataset(records, augment=augment, epochs=15, seed=0, **options))


@pytest.mark.parametrize("name", ["class masks", "painted masks"])
def test_a_class_mask_is_its_ids_and_follows_crops_and_flips(shaped, name):
    for number, (_, mask) in enumerate(items(load_dataset(shaped(name)))):
        np.testing.assert_array_equal(mask, mask_of(number)[..., None], strict=True)
    for image, mask in many(shaped(name), MOVE):
        np.testing.assert_array_equal(mask, image[..., :1] // LEVEL)


def test_a_resized_mask_has_no_new_classes_and_a_known_shape(shaped):
    dataset = load_dataset(shaped("class masks"), size=(80, 64))
    assert dataset.element_spec[1].shape == (80, 64, 1)
    np.testing.assert_array_equal(items(dataset)[2][1][..., 0], enlarged(mask_of(2)))


def test_colours_and_normalising_never_change_a_mask(shaped):
    moved = many(shaped("class masks"), MOVE)
    changed = many(shaped("class masks"), EVERYTHING, normalize="standardize")
    for (_, wanted), (_, mask) in zip(moved, changed, strict=True):
        np.testing.assert_array_equal(mask, wanted, strict=True)


def test_a_batch_pads_masks_with_ignored_pixels(shaped):
    [(images, masks)] = items(load_dataset(shaped("class masks"), batch_size=3, normalize="unit"))
    assert masks.shape == (3, 40, 48, 1)
    np.testing.assert_array_equal(masks == 255, images[..., 2:] == 0)


def test_each_box_has_its_mask_and_keypoints(shaped):
    for number, (image, target) in enumerate(items(load_dataset(shaped("objects")))):
        classes = classes_of(number)
        joints = np.reshape([joints_of(class_id) for class_id in classes], (-1, 3, 3))
        np.testing.assert_array_equal(target["masks"], mask_of(number) == np.reshape(classes, (-1, 1, 1)))
        np.testing.assert_allclose(target["keypoints"] * image.shape[:2], joints[..., [1, 0]], atol=1e-4)
        np.testing.assert_array_equal(target["visibility"], joints[..., 2])


def assert_objects_are_on(image, target):
    height, width = image.shape[:2]
    for number in np.flatnonzero(target["classes"]):
        class_id = target["classes"][number]
        inside = image[..., 0] == class_id * LEVEL
        np.testing.assert_array_equal(target["masks"][number], inside)
        points, visibility = target["keypoints"][number], target["visibility"][number]
        assert not points[visibility == 0].any()
        found = {(int(y * height), int(x * width)) for y, x in points[visibility > 0]}
        assert found == set(zip(*np.nonzero(inside & (image[..., 1] > 0)), strict=True))


@pytest.mark.parametrize("augment", [MOVE, Augment(flip=True)], ids=["cropped", "padded"])
def test_masks_and_keypoints_stay_on_their_objects_and_go_with_their_boxes(shaped, augment):
    box_counts = set()
    for images, targets in many(shaped("objects"), augment, batch_size=3):
        box_counts.add(np.count_nonzero(targets["classes"]))
        for number, image in enumerate(images):
            assert_objects_are_on(image, {name: values[number] for name, values in targets.items()})
    assert (min(box_counts) < 3) == bool(augment.crop)


def test_a_flip_makes_the_left_hand_the_right_one(shaped):
    seen = set()
    for image, target in many(shaped("objects"), Augment(flip=True))[2::3]:
        is_flipped = not np.array_equal(image, image_of(2))
        rows, columns = (target["keypoints"][0] * image.shape[:2]).astype(int).T
        seen.add((is_flipped, tuple(image[rows, columns, 1]), tuple(target["visibility"][0])))
    assert seen == {(False, (60, 120, 180), (2, 2, 1)), (True, (60, 180, 120), (2, 1, 2))}


def test_object_masks_are_resized_even_where_there_are_none(shaped):
    dataset = load_dataset(shaped("objects"), size=(80, 64))
    empty, _, full = (target["masks"] for _, target in items(dataset))
    assert dataset.element_spec[1]["masks"].shape.as_list() == [None, 80, 64]
    assert empty.shape == (0, 80, 64)
    np.testing.assert_array_equal(full[1], enlarged(mask_of(2) == 2))


def test_values_are_a_float32_vector_of_known_length(shaped):
    dataset = load_dataset(shaped("values"), size=(24, 24), augment=EVERYTHING, batch_size=3)
    assert dataset.element_spec[1].shape.as_list() == [None, 2]
    np.testing.assert_array_equal(items(dataset)[0][1], np.float32([[0.5, -1], [1.5, -2], [2.5, -3]]), strict=True)


@pytest.mark.parametrize(
    ("augment", "options"),
    [(Augment(), {}), (MOVE, {}), (EVERYTHING, {"normalize": "centered"}), (MOVE, {"normalize": "standardize"})],
)
def test_a_target_image_stays_twice_its_image_whatever_happens_to_that(shaped, augment, options):
    for image, target in many(shaped("pairs"), augment, **options):
        assert target.dtype == image.dtype
        np.testing.assert_allclose(target, enlarged(image), atol=1e-3)


@pytest.mark.parametrize(("options", "size"), [({}, (80, 96)), ({"size": (9, 7)}, (18, 14))])
def test_a_batch_of_targets_is_twice_as_large_as_its_images(shaped, options, size):
    [(_, targets)] = items(load_dataset(shaped("pairs"), batch_size=3, **options))
    assert (targets.shape, targets.dtype) == ((3, *size, 3), np.uint8)


def test_unlabelled_images_come_alone(shaped):
    np.testing.assert_array_equal(items(load_dataset(shaped("unlabelled")))[1], image_of(1))
    assert many(shaped("unlabelled"), EVERYTHING, batch_size=3)[0].shape == (3, 20, 22, 3)
    with pytest.raises(UsageError, match="differ in size"):
        load_dataset(shaped("unlabelled"), batch_size=3)


@pytest.mark.parametrize("name", SHAPED)
def test_the_script_agrees_with_load_dataset_and_prints_its_batch(shaped, capsys, name):
    script = shaped(name) / "read_dataset.py"
    size = (224, 224) if name in ("values", "unlabelled") else None
    assert_same(script_loader(script)(shuffle=0), load_dataset(shaped(name), size=size, batch_size=32))
    runpy.run_path(str(script), run_name="__main__")
    assert len(capsys.readouterr().out.splitlines()) == {"objects": 6, "unlabelled": 1}.get(name, 2)


@pytest.mark.parametrize("name", ["class masks", "objects", "pairs", "unlabelled"])
def test_the_windows_script_augments_with_tensorflow_alone(shaped, tmp_path, name):
    options = {"size": (24, 24), "augment": EVERYTHING, "batch_size": 3}
    dataset = loader_for(shaped(name), tmp_path, **options)()
    assert dataset.element_spec == load_dataset(shaped(name), **options).element_spec
    assert len(items(dataset)) == 1


@pytest.mark.parametrize("name", ["class masks", "objects", "pairs"])
def test_tensorflow_decodes_all_that_we_write(shaped, name):
    report = read_with_tensorflow(open_records(shaped(name)).files, Progress())
    assert (report.records, report.images, report.problems) == (3, 3, [])


def test_the_class_list_of_painted_masks_starts_with_the_background(shaped):
    assert (shaped("painted masks") / "classes.txt").read_text().splitlines() == ["background", "cat", "dog"]


def batch_view(records, **options):
    record_set = open_records(records)
    images, target = first_batch(infer_dataset_info(record_set.files), LoadOptions(batch_size=3, **options))
    schema = record_set.schema
    return BatchView(images, target, options.get("normalize"), schema.class_names, schema.task.has_classes)


def test_the_training_page_shows_a_batchs_class_masks(shaped):
    sample = batch_view(shaped("painted masks"), size=(40, 32)).sample(2)
    assert (sample.mask.data, sample.mask.raw_size, sample.caption) == (mask_of(2).tobytes(), (32, 40), "cat, dog")


def test_the_training_page_shows_a_batchs_objects_but_not_its_padding(shaped):
    batch = batch_view(shaped("objects"), size=(24, 48))
    [box] = batch.sample(1).boxes
    assert box.mask.data == mask_of(1).tobytes()
    assert [(round(point.x * 48, 3), round(point.y * 24, 3), point.visibility) for point in box.keypoints] == joints_of(
        1
    )
    assert batch.draw_target(1, 100) is None


def test_the_training_page_shows_target_images_as_they_were_before_normalising(shaped):
    batch = batch_view(shaped("pairs"), normalize="centered")
    np.testing.assert_allclose(np.asarray(batch.draw_target(2, 100), int)[:, :64], enlarged(image_of(2)), atol=1)
    assert batch.sample(2).caption == ""


def test_the_training_page_shows_unlabelled_images_without_a_target(shaped):
    batch = batch_view(shaped("unlabelled"), size=(8, 8))
    assert "target" not in batch.describe()
    assert (batch.sample(0).caption, batch.draw_target(0, 8)) == ("", None)
