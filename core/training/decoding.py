"""A serialised record to an image and its target, in TensorFlow's graph."""

from typing import Any

import tensorflow as tf

from ..model.language import tr
from .recipe import Recipe

Tensor = Any


def _spec(recipe: Recipe) -> dict[str, Any]:
    return {
        key: tf.io.FixedLenSequenceFeature([], spec.dtype, allow_missing=True)
        if spec.is_list
        else tf.io.FixedLenFeature([], spec.dtype)
        for key, spec in recipe.features().items()
    }


def parse(record: Tensor, recipe: Recipe) -> dict[str, Tensor]:
    return dict(tf.io.parse_single_example(record, _spec(recipe)))


def _raw_image(data: Tensor, features: dict[str, Tensor], recipe: Recipe) -> Tensor:
    shape, pixels = recipe.schema.shape, recipe.pixels
    if recipe.wrapper != "numbers":
        data = (tf.io.parse_tensor if recipe.wrapper == "tensor" else tf.io.decode_raw)(data, pixels.dtype)
    if recipe.size:
        height, width = recipe.size
    elif shape.height_key and shape.width_key:
        height, width = features[shape.height_key], features[shape.width_key]
    else:
        height, width = features[shape.shape_key][0], features[shape.shape_key][1]
    if pixels.planar:
        image = tf.transpose(tf.reshape(data, [pixels.channels, height, width]), [1, 2, 0])
    else:
        image = tf.reshape(data, [height, width, pixels.channels])
    if pixels.bgr and pixels.channels > 1:
        image = image[..., 2::-1]
    return tf.cast(image, pixels.decoded_dtype)


def decode_image(features: dict[str, Tensor], recipe: Recipe) -> Tensor:
    """Encoded images give uint8 RGB; raw pixels keep their channels."""
    data = features[recipe.schema.image.image_key]
    if recipe.wrapper == "base64":
        for plain, web_safe in (("^data:[^,]*,|\\s", ""), ("[+]", "-"), ("/", "_")):
            data = tf.strings.regex_replace(data, plain, web_safe)
        data = tf.io.decode_base64(data)
    if recipe.schema.image.raw:
        return _raw_image(data, features, recipe)
    image = tf.io.decode_image(data, channels=3, expand_animations=False)
    return tf.ensure_shape(image, [*(recipe.size or (None, None)), 3])


def smallest_of_several(record: Tensor, recipe: Recipe) -> Tensor:
    """Decodes every image in an Example's list or a SequenceExample's steps; the fewest values that one has."""
    key, listed = recipe.schema.image.image_key, {recipe.schema.image.image_key: tf.io.VarLenFeature(tf.string)}
    in_list, in_steps = (
        tf.io.parse_single_example(record, listed),
        tf.io.parse_single_sequence_example(record, None, listed)[1],
    )
    sides = _spec(recipe)
    del sides[key]
    features = tf.io.parse_single_example(record, sides) if sides else {}
    images = tf.concat([in_list[key].values, in_steps[key].values], axis=0)
    sizes = tf.map_fn(
        lambda image: tf.size(decode_image(features | {key: image}, recipe)), images, fn_output_signature=tf.int32
    )
    return tf.reduce_min(sizes) * tf.sign(tf.size(sizes))


def _boxes(features: dict[str, Tensor], image: Tensor, recipe: Recipe) -> dict[str, Tensor]:
    corners = tf.stack([features[key] for key in recipe.corner_keys], axis=1)
    boxes = tf.cast(tf.reshape(corners, [-1, 4]), tf.float32)
    if recipe.target == "pixel-boxes":
        boxes /= tf.cast(tf.tile(tf.shape(image)[:2], [2]), tf.float32)
    classes = features[recipe.label_key] if recipe.label_key else tf.ones(tf.shape(boxes)[:1], tf.int64)
    return {"boxes": boxes, "classes": classes}


def _multi_hot(ids: Tensor, class_count: int) -> Tensor:
    message = tr("A class id is higher than those seen so far. Put a classes.txt beside the records.")
    tf.debugging.assert_less(ids, tf.constant(class_count, tf.int64), message)
    return tf.minimum(tf.reduce_sum(tf.one_hot(ids, class_count, dtype=tf.int64), axis=0), 1)


def decode_target(features: dict[str, Tensor], image: Tensor, recipe: Recipe) -> Tensor:
    if recipe.has_boxes:
        return _boxes(features, image, recipe)
    stored = features.get(recipe.label_key)
    match recipe.target:
        case "none":
            return tf.constant(-1, tf.int64)
        case "id":
            return tf.cast(stored, tf.int64)
        case "ids":
            return _multi_hot(tf.cast(stored, tf.int64), recipe.class_count)
        case "one-hot":
            return tf.argmax(stored)
    return stored
