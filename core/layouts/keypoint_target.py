"""Keypoints as a part of the boxes' training target."""

from msgspec.structs import replace

from ..model.keypoints import Skeleton
from .target_code import TargetCode, feature_code


def with_keypoints(target: TargetCode, y_key: str, x_key: str, visibility_key: str, skeleton: Skeleton) -> TargetCode:
    """Adds `keypoints`, which is [N, K, 2] as y and x, and `visibility`, which is [N, K]."""
    count = len(skeleton.names)
    points = f"tf.stack([{feature_code(y_key)}, {feature_code(x_key)}], axis=1)"
    lines = [
        target.decode,
        f'target["keypoints"] = tf.reshape({points}, [-1, {count}, 2])',
        f'target["visibility"] = tf.reshape({feature_code(visibility_key)}, [-1, {count}])',
    ]
    return replace(target, decode="\n".join(lines))
