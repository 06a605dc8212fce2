"""Masks as training targets."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..records.example import Features
from .target_code import TargetCode, feature_code


def class_mask_target(key: str, records: Sequence[Features]) -> TargetCode:
    """[H, W, 1] uint8."""
    return TargetCode(
        decode=f"target = tf.io.decode_png({feature_code(key)}, channels=1)",
        resize='target = tf.image.resize(target, image.shape[:2], "nearest")',
        crop="target = tf.slice(target, [corner[0], corner[1], 0], [*size, 1])",
        flip="target = tf.reverse(target, [1])",
    )


def with_object_masks(target: TargetCode, key: str, records: Sequence[Features]) -> TargetCode:
    """Adds `masks`, which is [N, H, W] uint8."""
    decode = f'target["masks"] = tf.map_fn(lambda png: tf.io.decode_png(png, 1)[..., 0], {feature_code(key)}, tf.uint8)'
    return replace(target, decode=f"{target.decode}\n{decode}")
