"""A tiny Keras model learns from each kind of output. It could not if a target parted from its image on the way."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from making_masks import coco_object, mask_png, write_coco
from training.shaped_sets import enlarged, png

from making import write
from tfrecord_studio.core import Augment, Job, convert, load_dataset

SIDE = 16
SQUARE = 6
CORNERS = np.random.default_rng(0).integers(1, SIDE - SQUARE, (32, 2)).tolist()  # Left and top.
NAMES = [f"{number}.png" for number in range(len(CORNERS))]
MOVE = Augment(crop=(12, 12), flip=True)


def square(left, top):
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[top : top + SQUARE, left : left + SQUARE] = 1
    return mask


def scene(left, top):
    """A white square on black."""
    return np.dstack([square(left, top) * 255] * 3)


def write_folder(folder, make):
    for name, corner in zip(NAMES, CORNERS, strict=True):
        write(folder / name, make(*corner))
    return folder


def write_objects(folder):
    """The nose is at the middle of the square's top edge, and a hand at each of its lower corners."""
    annotations = []
    for number, (left, top) in enumerate(CORNERS, 1):
        right, bottom = left + SQUARE, top + SQUARE
        joints = [left + SQUARE / 2, top, 2, right, bottom, 2, left, bottom, 2]
        annotations.append(coco_object(left, top, right, bottom, image_id=number, keypoints=joints))
    return write_coco(folder / "coco.json", annotations, NAMES, (SIDE, SIDE))


@pytest.fixture
def loaded(tmp_path):
    def convert_and_load(labels, augment=None, **options):
        images = write_folder(tmp_path / "images", lambda *corner: png(scene(*corner)))
        convert(Job(images, labels, tmp_path / "records", **options))
        records = tmp_path / "records"
        return load_dataset(records, batch_size=32, epochs=None, normalize="unit", augment=augment, seed=0)

    keras.utils.set_random_seed(0)
    return convert_and_load


def trained_loss(dataset, loss, *stack, rate=0.1):
    """The loss of a model of these layers, in the last of its few epochs."""
    model = keras.Sequential(list(stack))
    model.compile(keras.optimizers.Adam(rate), loss, jit_compile=False)
    return model.fit(dataset, steps_per_epoch=15, epochs=8, verbose=0, shuffle=False).history["loss"][-1]


def linear(count):
    return layers.Reshape((SIDE * SIDE * 3,)), layers.Dense(count, kernel_initializer="zeros")


def test_a_model_learns_class_masks(loaded, tmp_path):
    masks = write_folder(tmp_path / "masks", lambda *corner: mask_png(square(*corner), palette=True))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=255)
    assert trained_loss(loaded(masks, MOVE, task="segmentation"), loss, layers.Conv2D(2, 1)) < 0.02


def test_a_model_learns_object_masks(loaded, tmp_path):
    dataset = loaded(write_objects(tmp_path), Augment(flip=True), masks=True)
    dataset = dataset.map(lambda images, target: (images, target["masks"][:, 0, ..., None]))
    assert trained_loss(dataset, keras.losses.BinaryCrossentropy(from_logits=True), layers.Conv2D(1, 1)) < 0.05


def test_a_model_learns_keypoints_from_flipped_images(loaded, tmp_path):
    """If the hands were not swapped, the loss could not fall below 0.011."""
    dataset = loaded(write_objects(tmp_path), Augment(flip=True), keypoints=True)
    dataset = dataset.map(lambda images, target: (images, tf.reshape(target["keypoints"], [-1, 6])))
    assert trained_loss(dataset, "mse", *linear(6), rate=0.002) < 0.003


def test_a_model_learns_values(loaded, tmp_path):
    rows = [f"{name},{left / SIDE},{top / SIDE}\n" for name, (left, top) in zip(NAMES, CORNERS, strict=True)]
    dataset = loaded(
        write(tmp_path / "values.csv", "".join(["file,left,top\n", *rows])), target_columns=["left", "top"]
    )
    assert trained_loss(dataset, "mse", *linear(2), rate=0.002) < 0.002  # The mean alone gives 0.025.


def test_a_model_learns_larger_target_images(loaded, tmp_path):
    targets = write_folder(tmp_path / "targets", lambda *corner: png(enlarged(255 - scene(*corner))))
    dataset = loaded(targets, MOVE, task="pairs")
    assert trained_loss(dataset, "mse", layers.UpSampling2D(), layers.Conv2D(3, 1)) < 0.001


def test_a_model_learns_to_reproduce_unlabelled_images(loaded):
    dataset = loaded(None, MOVE, task="unlabelled").map(lambda images: (images, images))
    assert trained_loss(dataset, "mse", layers.Conv2D(3, 1)) < 0.001
