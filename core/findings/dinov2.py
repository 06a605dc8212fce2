"""DINOv2's forward pass in TensorFlow, over the weights as they are published. Only a child process imports this."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from safetensors.numpy import load_file

from .crops import CROP_SIDE
from .weights import LAYERS, WIDTH

_Tensor = Any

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


class _Network:
    """A vision transformer. Its parts have the names of their weights."""

    def __init__(self, file: Path) -> None:
        self._weights = {name: _as_tensor(values) for name, values in load_file(file).items()}

    def features(self, crops: _Tensor) -> _Tensor:
        tokens = self._embedded((tf.cast(crops, tf.float32) / 255 - _MEAN) / _DEVIATION)
        for number in range(LAYERS):
            tokens = self._layer(tokens, f"encoder.layer.{number}")
        tokens = self._normalised(tokens, "layernorm")
        return tf.stack([tokens[:, 0], tf.einsum("npd,p->nd", tokens[:, 1:], _patch_weights())], axis=1)

    def _embedded(self, pixels: _Tensor) -> _Tensor:
        """The class token and a token for each patch, each with its position."""
        kernel = self._weights["embeddings.patch_embeddings.projection.weight"]
        patches = tf.nn.conv2d(pixels, kernel, _PATCH_SIDE, "VALID")
        patches += self._weights["embeddings.patch_embeddings.projection.bias"]
        positions = self._weights["embeddings.position_embeddings"][0]
        grid = tf.reshape(positions[1:], (_TRAINED_PATCHES_PER_SIDE, _TRAINED_PATCHES_PER_SIDE, WIDTH))
        patches += tf.image.resize(grid, (_PATCHES_PER_SIDE, _PATCHES_PER_SIDE), "bicubic")
        class_token = tf.tile(self._weights["embeddings.cls_token"] + positions[0], (tf.shape(pixels)[0], 1, 1))
        return tf.concat([class_token, tf.reshape(patches, (-1, _PATCHES_PER_SIDE**2, WIDTH))], axis=1)

    def _layer(self, tokens: _Tensor, name: str) -> _Tensor:
        attended = self._attention(self._normalised(tokens, f"{name}.norm1"), f"{name}.attention")
        tokens += attended * self._weights[f"{name}.layer_scale1.lambda1"]
        hidden = tf.nn.gelu(self._dense(self._normalised(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        return tokens + self._dense(hidden, f"{name}.mlp.fc2") * self._weights[f"{name}.layer_scale2.lambda1"]

    def _attention(self, tokens: _Tensor, name: str) -> _Tensor:
        head_width = WIDTH // _HEADS

        def by_head(part: str) -> _Tensor:
            projected = self._dense(tokens, f"{name}.attention.{part}")
            return tf.transpose(tf.reshape(projected, (-1, tokens.shape[1], _HEADS, head_width)), (0, 2, 1, 3))

        scores = tf.matmul(by_head("query") * head_width**-0.5, by_head("key"), transpose_b=True)
        mixed = tf.transpose(tf.nn.softmax(scores) @ by_head("value"), (0, 2, 1, 3))
        return self._dense(tf.reshape(mixed, (-1, tokens.shape[1], WIDTH)), f"{name}.output.dense")

    def _dense(self, tokens: _Tensor, name: str) -> _Tensor:
        matrix = self._weights[f"{name}.weight"]
        rows = tf.nn.bias_add(tf.reshape(tokens, (-1, matrix.shape[0])) @ matrix, self._weights[f"{name}.bias"])
        return tf.reshape(rows, (-1, tokens.shape[1], matrix.shape[1]))

    def _normalised(self, tokens: _Tensor, name: str) -> _Tensor:
        mean, variance = tf.nn.moments(tokens, -1, keepdims=True)
        scaled = (tokens - mean) * tf.math.rsqrt(variance + 1e-6)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


@cache
def _compiled(file: Path) -> Callable[[NDArray[np.uint8]], _Tensor]:
    crops = tf.TensorSpec((None, CROP_SIDE, CROP_SIDE, 3), tf.uint8)
    compiled: Callable[[NDArray[np.uint8]], _Tensor] = tf.function(
        _Network(file).features, input_signature=[crops], autograph=False
    )
    return compiled


def features_of_crops(file: Path, crops: NDArray[np.uint8]) -> NDArray[np.float32]:
    """For each RGB crop, its class token and a weighted mean of its patches' tokens."""
    return np.asarray(_compiled(file)(crops))
