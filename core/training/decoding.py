"""A serialised record to an image and its target, in TensorFlow's graph."""

from typing import Any

import tensorflow as tf

from .recipe import Recipe

Tensor = Any
_DTYPES = {"int64": tf.int64, "float": tf.float32}


def feature_spec(recipe: Recipe) -> dict[str, Any]:
    keys, scalar, numbers = recipe.keys, tf.io.FixedLenFeature, tf.io.FixedLenSequenceFeature
    spec = {keys.image: scalar([], tf.string)}
    if recipe.wrapper == "numbers":
        spec[keys.image] = numbers([], tf.as_dtype(recipe.raw_dtype), allow_missing=True)
    if keys.raw and not recipe.raw_shape:
        spec |= {keys.height: scalar([], tf.int64), keys.width: scalar([], tf.int64)}
    if recipe.layout == "detection":
        corners = [keys.ymin, keys.xmin, keys.ymax, keys.xmax] if keys.xmin else [keys.bbox]
        spec |= {key: numbers([], tf.float32, allow_missing=True) for key in corners}
        spec |= {keys.box_label: numbers([], tf.int64, allow_missing=True)} if keys.box_label else {}
    elif recipe.layout == "ocr":
        spec[keys.text] = scalar([], tf.string)
    elif keys.label:
        spec[keys.label] = numbers([], _DTYPES[recipe.label_kind], allow_missing=True)
    elif keys.label_text:
        spec[keys.label_text] = scalar([], tf.string)
    return spec


def image_data(recipe: Recipe, features: dict[str, Tensor]) -> Tensor:
    data = features[recipe.keys.image]
    if recipe.wrapper == "base64":
        for plain, web_safe in (("^data:[^,]*,|\\s", ""), ("\\+", "-"), ("/", "_")):
            data = tf.strings.regex_replace(data, plain, web_safe)
        return tf.io.decode_base64(data)
    return data


def decode_image(recipe: Recipe, features: dict[str, Tensor]) -> Tensor:
    """Encoded pictures give uint8 RGB; raw pixels keep their channels and type."""
    keys, data, dtype = recipe.keys, image_data(recipe, features), tf.as_dtype(recipe.raw_dtype)
    if not keys.raw:
        return tf.ensure_shape(tf.io.decode_image(data, channels=3, expand_animations=False), [None, None, 3])
    if recipe.wrapper != "numbers":
        data = tf.io.parse_tensor(data, dtype) if recipe.wrapper == "tensor" else tf.io.decode_raw(data, dtype)
    height, width, channels = recipe.raw_shape or (features[keys.height], features[keys.width], recipe.raw_channels)
    if recipe.raw_planar:
        image = tf.transpose(tf.reshape(data, [channels, height, width]), [1, 2, 0])
    else:
        image = tf.reshape(data, [height, width, channels])
    image = image[..., ::-1] if recipe.raw_bgr else image
    return image if dtype == tf.uint8 else tf.cast(image, tf.float32 if dtype.is_floating else tf.uint8)


def decode_target(recipe: Recipe, features: dict[str, Tensor]) -> Tensor:
    keys = recipe.keys
    if recipe.layout == "detection":
        corners = [features[key] for key in (keys.ymin, keys.xmin, keys.ymax, keys.xmax) if key]
        boxes = tf.stack(corners, axis=1) if keys.xmin else tf.reshape(features[keys.bbox], [-1, 4])
        return {
            "boxes": boxes,
            "classes": features[keys.box_label] if keys.box_label else tf.ones(tf.shape(boxes)[:1], tf.int64),
        }
    if recipe.layout == "ocr" or (keys.label_text and not keys.label):
        return features[keys.text if recipe.layout == "ocr" else keys.label_text]
    if not keys.label:
        return tf.constant(-1, tf.int64)
    ids = tf.cast(features[keys.label], tf.int64)
    if recipe.multi_label:
        return tf.minimum(tf.reduce_sum(tf.one_hot(ids, recipe.class_count, dtype=tf.int64), axis=0), 1)
    return tf.argmax(ids) if recipe.one_hot else tf.reshape(ids, [])
