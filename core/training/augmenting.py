"""Resizing, augmenting and normalising one image, with its boxes following."""

import tensorflow as tf

from ..model.language import tr
from ..model.load_options import Augment, LoadOptions, Size
from .decoding import Tensor
from .recipe import MIN_BOX_SHARE, Recipe

RANDOM_NUMBERS = 5  # Crop top, crop left, flip, brightness, contrast.


def _area(boxes: Tensor) -> Tensor:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _boxes_in_window(target: Tensor, corner: Tensor, window: Tensor, whole: Tensor) -> Tensor:
    corner, window, whole = (tf.tile(tf.cast(pair, tf.float32), [2]) for pair in (corner, window, whole))
    moved = (target["boxes"] * whole - corner) / window
    clipped = tf.clip_by_value(moved, 0.0, 1.0)
    # A box that fills much of the window stays, however much of a large object lies outside.
    kept = _area(clipped) > MIN_BOX_SHARE * tf.minimum(_area(moved), 1.0)
    return {"boxes": tf.boolean_mask(clipped, kept), "classes": tf.boolean_mask(target["classes"], kept)}


def _cropped(image: Tensor, target: Tensor, crop: Size, chance: Tensor) -> tuple[Tensor, Tensor]:
    whole, window = tf.shape(image)[:2], tf.constant(crop, tf.int32)
    fits = tf.debugging.assert_greater_equal(whole, window, tr("The crop is larger than an image. Choose a size."))
    with tf.control_dependencies([fits]):  # Else the slice may fail first, with a message that helps nobody.
        room = whole - window
    corner = tf.minimum(tf.cast(chance * tf.cast(room + 1, tf.float32), tf.int32), room)
    image = tf.slice(image, [corner[0], corner[1], 0], [*crop, image.shape[2]])
    return image, _boxes_in_window(target, corner, window, whole) if isinstance(target, dict) else target


def _flipped(image: Tensor, target: Tensor, flip: Tensor) -> tuple[Tensor, Tensor]:
    if isinstance(target, dict):
        top, left, bottom, right = tf.unstack(target["boxes"], axis=1)
        mirrored = tf.stack([top, 1 - right, bottom, 1 - left], axis=1)
        target = target | {"boxes": tf.where(flip, mirrored, target["boxes"])}
    return tf.cond(flip, lambda: tf.reverse(image, [1]), lambda: image), target


def _recoloured(image: Tensor, augment: Augment, chance: Tensor) -> Tensor:
    image = tf.cast(image, tf.float32)
    if augment.brightness:
        image += (2 * chance[0] - 1) * augment.brightness
    if augment.contrast:
        low, high = augment.contrast
        image = tf.raw_ops.AdjustContrastv2(images=image, contrast_factor=low + chance[1] * (high - low))
    return tf.clip_by_value(image, 0.0, 255.0)


def _normalised(image: Tensor, normalize: str) -> Tensor:
    image = tf.cast(image, tf.float32)
    if normalize == "standardize":
        return tf.image.per_image_standardization(image)
    return image / 255 - 0.5 if normalize == "centered" else image / 255


def treat(
    image: Tensor, target: Tensor, chance: Tensor, recipe: Recipe, load_options: LoadOptions
) -> tuple[Tensor, Tensor]:
    """`chance` has this image's random numbers, from 0 to 1. Being given them keeps parallel work repeatable."""
    augment, dtype = load_options.augment, image.dtype
    if load_options.size:
        image = tf.image.resize(image, load_options.size)
    if augment.crop:
        image, target = _cropped(image, target, augment.crop, chance[:2])
    if augment.flip and recipe.may_flip:
        image, target = _flipped(image, target, chance[2] < 0.5)
    if augment.brightness or augment.contrast:
        image = _recoloured(image, augment, chance[3:])
    if load_options.normalize:
        return _normalised(image, load_options.normalize), target
    return image if image.dtype == dtype else tf.cast(image + 0.5, dtype), target
