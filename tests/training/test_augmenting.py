import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from records.foreign import write_records
from training.sets import COUNT, FOREIGN, PIXELS, items, pixels_of, white_area

from making import encoded
from tfrecord_studio.core import Augment, UsageError, load_dataset

MILD = PIXELS // 4 + 96  # Far enough from black and white that nothing is clipped.
EVERYTHING = Augment(crop=(12, 12), flip=True, brightness=63, contrast=(0.2, 1.8))


def preprocessed(folder, pixels, epochs=40, **options):
    path = write_records(folder / "one", [{"image": encoded(Image.fromarray(pixels), "PNG"), "label": 0}])
    return np.stack([image for image, _ in items(load_dataset(path, epochs=epochs, seed=1, **options))])


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"normalize": "unit"}, PIXELS / 255),
        ({"normalize": "centered"}, PIXELS / 255 - 0.5),
        ({"normalize": "standardize"}, (PIXELS - PIXELS.mean()) / PIXELS.std()),
        ({"normalize": "unit", "size": (16, 20)}, PIXELS.reshape(16, 2, 20, 2, 3).mean((1, 3)) / 255),
    ],
)
def test_normalising_gives_these_floats(tmp_path, options, wanted):
    [image] = preprocessed(tmp_path, PIXELS, 1, **options)
    assert image.dtype == np.float32
    np.testing.assert_allclose(image, wanted, atol=1e-4)


def test_a_crop_is_any_window_of_the_image_edges_included(tmp_path):
    windows = {PIXELS[top : top + 31, left : left + 38].tobytes() for top in range(2) for left in range(3)}
    assert {image.tobytes() for image in preprocessed(tmp_path, PIXELS, augment=Augment(crop=(31, 38)))} == windows


def test_about_half_are_mirrored(tmp_path):
    images = [image.tobytes() for image in preprocessed(tmp_path, PIXELS, 100, augment=Augment(flip=True))]
    assert set(images) == {PIXELS.tobytes(), PIXELS[:, ::-1].tobytes()}
    assert 35 < images.count(PIXELS.tobytes()) < 65


def test_text_is_never_mirrored(ours):
    for number, (image, _) in enumerate(items(load_dataset(ours("ocr"), epochs=4, augment=Augment(flip=True)))):
        np.testing.assert_array_equal(image, pixels_of(number % COUNT))


def test_brightness_shifts_a_whole_image_by_up_to_so_many_levels(tmp_path):
    images = preprocessed(tmp_path, MILD, augment=Augment(brightness=63))
    shifts = (images.astype(int) - MILD).reshape(len(images), -1)
    assert images.dtype == np.uint8
    assert np.ptp(shifts, axis=1).max() <= 1
    assert -63 <= shifts.min() < -45 < 45 < shifts.max() <= 63


def test_contrast_scales_each_channel_about_its_mean(tmp_path):
    images = preprocessed(tmp_path, MILD, augment=Augment(contrast=(0.2, 1.8)), normalize="unit") * 255
    mean = MILD.mean((0, 1))
    factors = (images - mean).std((1, 2, 3)) / (MILD - mean).std()
    np.testing.assert_allclose(images, mean + factors[:, None, None, None] * (MILD - mean), atol=0.01)
    assert 0.2 <= factors.min() < 0.5 < 1.5 < factors.max() <= 1.8


def test_values_are_clipped_rather_than_wrapped_around(tmp_path):
    images = preprocessed(tmp_path, np.full((8, 8, 3), 250, np.uint8), augment=Augment(brightness=63))
    assert (images.min() >= 250 - 63, images.max()) == (True, 255)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"augment": Augment(flip=True)},
        {"augment": Augment(crop=(20, 22), flip=True)},
        {"augment": Augment(crop=(70, 70)), "size": (96, 96)},
    ],
)
def test_boxes_stay_on_their_objects_through_crops_flips_and_padding(ours, options):
    dataset = load_dataset(ours("detection"), batch_size=COUNT, epochs=8, seed=0, **options)
    boxed = [
        pair
        for images, target in items(dataset)
        for pair in zip(images, target["boxes"][:, 0], strict=True)
        if pair[1].any()
    ]
    assert len(boxed) > 20
    for image, box in boxed:
        np.testing.assert_allclose(box, white_area(image), atol=0.015)


def test_a_box_that_is_mostly_cut_away_goes_with_its_class(ours):
    found = items(load_dataset(ours("detection"), epochs=30, seed=0, augment=Augment(crop=(16, 16))))
    shares = {True: [], False: []}
    for image, target in found:
        assert len(target["boxes"]) == len(target["classes"])
        shares[bool(len(target["boxes"]))].append((image[..., 0] > 127).sum() / 144)
    assert 0 < max(shares[False]) <= 0.25 <= min(shares[True])


def test_a_crop_inside_a_large_object_keeps_its_box(tmp_path):
    whole = {f"image/object/bbox/{axis}{end}": value for axis in "xy" for end, value in (("min", 0.0), ("max", 1.0))}
    path = write_records(tmp_path / "one", [FOREIGN["Object Detection API"][0] | whole])
    [(_, target)] = items(load_dataset(path, augment=Augment(crop=(8, 8))))
    assert target["boxes"].tolist() == [[0, 0, 1, 1]]


def test_a_seed_repeats_every_batch_and_yet_each_pass_differs(ours):
    def two_passes(seed):
        dataset = load_dataset(ours("shards"), batch_size=4, shuffle=6, augment=EVERYTHING, seed=seed)
        return [[images.tobytes() for images, _ in items(dataset)] for _ in range(2)]

    first, second = two_passes(0)
    assert [first, second] == two_passes(0) != two_passes(1)
    assert first != second


@pytest.mark.parametrize("shuffle", [6, True])
def test_shuffling_comes_before_batching_and_never_mixes_epochs(ours, shuffle):
    dataset = load_dataset(ours("resized"), batch_size=3, shuffle=shuffle, epochs=None, seed=0)
    batches = [frozenset(image.tobytes() for image in images) for images, _ in items(dataset.take(10))]
    assert dataset.cardinality() == tf.data.INFINITE_CARDINALITY
    assert all(len(one | other) == COUNT for one, other in zip(batches[::2], batches[1::2], strict=True))
    assert len(set(batches)) > 2


@pytest.mark.parametrize(
    "parts", [{"crop": 24}, {"crop": (0, 4)}, {"brightness": -1}, {"contrast": 1.8}, {"contrast": (2, 1)}]
)
def test_a_wrong_augment_says_which_part(parts):
    with pytest.raises(UsageError, match=f"{next(iter(parts))} takes"):
        Augment(**parts)
