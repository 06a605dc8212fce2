"""DINOv2's forward pass in TensorFlow, over the weights as they are published. Only a child process imports this."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from safetensors.numpy import load_file

from .crops import CROP_SIDE
from .weights import LAYERS, WIDTH

_Tensor = Any
_Weights = dict[str, _Tensor]  # By the names that they are published under.

_HEADS = 6
_PATCH_SIDE = 14
_PATCHES_PER_SIDE = CROP_SIDE // _PATCH_SIDE
_TRAINED_PATCHES_PER_SIDE = 37
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)


def _patch_weights() -> NDArray[np.float32]:
    """A bell over the patches, since a subject is mostly in the middle and its surroundings at the rim."""
    from_middle = (2 * np.arange(_PATCHES_PER_SIDE) + 1) / _PATCHES_PER_SIDE - 1
    bell = np.exp(-2 * from_middle**2)
    weights: NDArray[np.float32] = np.outer(bell, bell).ravel().astype(np.float32) / np.float32(bell.sum() ** 2)
    return weights


def _as_tensor(values: NDArray[np.floating]) -> _Tensor:
    """PyTorch has a matrix's or a kernel's outputs first, and TensorFlow has them last.

    As variables they are not copied into the graph, again and again as that is optimised.
    """
    axes = {2: (1, 0), 4: (2, 3, 1, 0)}.get(values.ndim, range(values.ndim))
    return tf.Variable(values.transpose(*axes).astype(np.float32), trainable=False)


def _part(weights: _Weights, name: str) -> _Weights:
    """The weights of one part of the network, by their names within it."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): values for key, values in weights.items() if key.startswith(prefix)}


def _embedded(pixels: _Tensor, weights: _Weights) -> _Tensor:
    """The class token and a token for each patch, each with its position."""
    patches = tf.nn.conv2d(pixels, weights["patch_embeddings.projection.weight"], _PATCH_SIDE, "VALID")
    patches += weights["patch_embeddings.projection.bias"]
    class_token = tf.tile(weights["cls_token"], (tf.shape(pixels)[0], 1, 1))
    tokens = tf.concat([class_token, tf.reshape(patches, (-1, _PATCHES_PER_SIDE**2, WIDTH))], axis=1)
    return tokens + weights["position_embeddings"]


def _dense(tokens: _Tensor, weights: _Weights) -> _Tensor:
    matrix = weights["weight"]
    rows = tf.nn.bias_add(tf.reshape(tokens, (-1, matrix.shape[0])) @ matrix, weights["bias"])
    return tf.reshape(rows, (-1, tokens.shape[1], matrix.shape[1]))


def _normalised(tokens: _Tensor, weights: _Weights) -> _Tensor:
    mean, variance = tf.nn.moments(tokens, -1, keepdims=True)
    scaled = (tokens - mean) * tf.math.rsqrt(variance + 1e-6)
    return scaled * weights["weight"] + weights["bias"]


def _attention(tokens: _Tensor, weights: _Weights) -> _Tensor:
    head_width = WIDTH // _HEADS

    def by_head(name: str) -> _Tensor:
        projected = _dense(tokens, _part(weights, f"attention.{name}"))
        return tf.transpose(tf.reshape(projected, (-1, tokens.shape[1], _HEADS, head_width)), (0, 2, 1, 3))

    scores = tf.matmul(by_head("query") * head_width**-0.5, by_head("key"), transpose_b=True)
    mixed = tf.transpose(tf.nn.softmax(scores) @ by_head("value"), (0, 2, 1, 3))
    return _dense(tf.reshape(mixed, (-1, tokens.shape[1], WIDTH)), _part(weights, "output.dense"))


def _layer(tokens: _Tensor, weights: _Weights) -> _Tensor:
    attended = _attention(_normalised(tokens, _part(weights, "norm1")), _part(weights, "attention"))
    tokens += attended * weights["layer_scale1.lambda1"]
    hidden = tf.nn.gelu(_dense(_normalised(tokens, _part(weights, "norm2")), _part(weights, "mlp.fc1")))
    return tokens + _dense(hidden, _part(weights, "mlp.fc2")) * weights["layer_scale2.lambda1"]


def _fitted_to_crops(positions: _Tensor) -> _Tensor:
    """The class token's position, and those of the patches, of which a crop has fewer than a training image had."""
    trained = tf.reshape(positions[0, 1:], (_TRAINED_PATCHES_PER_SIDE, _TRAINED_PATCHES_PER_SIDE, WIDTH))
    fitted = tf.image.resize(trained, (_PATCHES_PER_SIDE, _PATCHES_PER_SIDE), "bicubic")
    return tf.concat([positions[0, :1], tf.reshape(fitted, (-1, WIDTH))], axis=0)


def _features(weights: _Weights, crops: _Tensor) -> _Tensor:
    layer = tf.function(_layer, autograph=False)  # So it is traced once: the layers differ in their weights alone.
    pixels = (tf.cast(crops, tf.float32) / 255 - _MEAN) / _DEVIATION
    tokens = _embedded(pixels, _part(weights, "embeddings"))
    for number in range(LAYERS):
        tokens = layer(tokens, _part(weights, f"encoder.layer.{number}"))
    tokens = _normalised(tokens, _part(weights, "layernorm"))
    return tf.stack([tokens[:, 0], tf.einsum("npd,p->nd", tokens[:, 1:], _patch_weights())], axis=1)


@cache
def _compiled(file: Path) -> Callable[[NDArray[np.uint8]], _Tensor]:
    weights = {name: _as_tensor(values) for name, values in load_file(file).items()}
    weights["embeddings.position_embeddings"] = _fitted_to_crops(weights["embeddings.position_embeddings"])
    crops = tf.TensorSpec((None, CROP_SIDE, CROP_SIDE, 3), tf.uint8)
    compiled: Callable[[NDArray[np.uint8]], _Tensor] = tf.function(
        partial(_features, weights), input_signature=[crops], autograph=False
    )
    return compiled


def features_of_crops(file: Path, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
    """For each RGB crop, its class token and a weighted mean of its patches' tokens."""
    return np.asarray(_compiled(file)(crops))
