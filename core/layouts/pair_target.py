"""The second image of a pair as a training target."""

from collections.abc import Sequence

from ..records.example import Features
from .target_code import TargetCode, feature_code


def pair_target(key: str, records: Sequence[Features]) -> TargetCode:
    return TargetCode(
        decode=f"target = tf.io.decode_image({feature_code(key)}, channels=3, expand_animations=False)",
        flip="target = tf.reverse(target, [1])",
    )
