"""Resizing, augmenting and normalising one image, with its boxes following."""

import tensorflow as tf

from .decoding import Tensor
from .recipe import MIN_BOX_SHARE, Recipe, Treatment

RANDOM_NUMBERS = 5  # Crop top, crop left, flip, brightness, contrast.


def _area(boxes: Tensor) -> Tensor:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def _boxes_in_window(target: Tensor, corner: Tensor, window: Tensor, whole: Tensor) -> Tensor:
    corner, window, whole = (tf.tile(tf.cast(pair, tf.float32), [2]) for pair in (corner, window, whole))
    moved = (target["boxes"] * whole - corner) / window
    clipped = tf.clip_by_value(moved, 0.0, 1.0)
    kept = (_area(clipped) >= MIN_BOX_SHARE * _area(moved)) & (_area(clipped) > 0)
    return {"boxes": tf.boolean_mask(clipped, kept), "classes": tf.boolean_mask(target["classes"], kept)}


def treat(image: Tensor, target: Tensor, chance: Tensor, recipe: Recipe, treatment: Treatment) -> tuple[Tensor, Tensor]:
    """`chance` has this image's random numbers, from 0 to 1. Being given them keeps the step pure and parallel."""
    augment, dtype, has_boxes = treatment.augment, image.dtype, recipe.layout == "detection"
    if treatment.size:
        # The kernel reads bytes itself; tf.image.resize would first make a float copy of the whole picture.
        image = tf.raw_ops.ResizeBilinear(images=image[None], size=treatment.size, half_pixel_centers=True)[0]
    if augment.crop:
        whole, window = tf.shape(image)[:2], tf.constant(augment.crop)
        room = tf.debugging.assert_greater_equal(whole, window, "The crop is larger than the picture; pass size=.")
        with tf.control_dependencies([room]):
            corner = tf.minimum(tf.cast(chance[:2] * tf.cast(whole - window + 1, tf.float32), tf.int32), whole - window)
        image = tf.ensure_shape(
            tf.slice(image, [corner[0], corner[1], 0], [*augment.crop, -1]), [*augment.crop, image.shape[2]]
        )
        target = _boxes_in_window(target, corner, window, whole) if has_boxes else target
    if augment.flip and recipe.layout != "ocr":
        unflipped, flip = image, chance[2] < 0.5
        image = tf.cond(flip, lambda: tf.reverse(unflipped, [1]), lambda: unflipped)
        if has_boxes:
            top, left, bottom, right = tf.unstack(target["boxes"], axis=1)
            target = target | {
                "boxes": tf.where(flip, tf.stack([top, 1 - right, bottom, 1 - left], axis=1), target["boxes"])
            }
    if augment.brightness or augment.contrast:
        image = tf.cast(image, tf.float32)
        if augment.contrast:  # It commutes with the brightness, since it scales about the mean.
            low, high = augment.contrast
            image = tf.raw_ops.AdjustContrastv2(images=image, contrast_factor=low + chance[4] * (high - low))
        if augment.brightness:
            image += (2 * chance[3] - 1) * augment.brightness
        image = tf.clip_by_value(image, 0.0, 255.0)
    if treatment.normalize == "standardize":
        return tf.image.per_image_standardization(tf.cast(image, tf.float32)), target
    if treatment.normalize:
        image = tf.cast(image, tf.float32) / 255
        return (image - 0.5 if treatment.normalize == "centered" else image), target
    return (image if image.dtype == dtype else tf.cast(image + 0.5, dtype)), target
