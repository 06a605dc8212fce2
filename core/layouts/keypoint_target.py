"""Keypoints as a part of the boxes' training target: "keypoints", [N, K, 2] as y and x, and "visibility", [N, K].

A point of visibility 0 lies at 0, 0, whatever happens to its image.
"""

from msgspec.structs import replace

from ..model.keypoints import VISIBLE, Skeleton
from ..model.language import N_
from .box_target import batch_with_padding
from .target_code import TargetCode, feature_code, literal

_UNEQUAL = N_("A record does not have the same keypoints for each of its boxes.")

_WITH_KEYPOINTS = '''\
def with_keypoints(target, points, visibility):
    """A point that is not labelled gets the place 0, 0."""
    points = tf.where(visibility[..., None] > 0, points, 0.0)
    return {**target, "keypoints": points, "visibility": visibility}'''

_DECODE = """\
y, x = {y}, {x}
visibility = {visibility}
counts = [tf.size(y), tf.size(x), tf.size(visibility)]
with tf.control_dependencies([tf.debugging.assert_equal(counts, {count} * tf.shape(boxes)[0], {message})]):
    points = tf.reshape(tf.stack([y, x], axis=1), [-1, {count}, 2])
    visibility = tf.reshape(tf.where(tf.math.is_finite(y + x), visibility, 0), [-1, {count}])
target = with_keypoints(target, points, visibility)"""

_CROP = """\
points = (target["keypoints"] * scale[:2] - offset[:2]) / window[:2]
is_inside = tf.reduce_all((points >= 0) & (points <= 1), axis=2)
target = with_keypoints(target, points, tf.where(is_inside, target["visibility"], 0))"""

_FLIP = """\
other_side = {flip}  # A mirrored left hand is a right hand.
y, x = tf.unstack(tf.gather(target["keypoints"], other_side, axis=1), axis=2)
target = with_keypoints(target, tf.stack([y, 1 - x], axis=2), tf.gather(target["visibility"], other_side, axis=1))"""

_FITTED_TO_PADDING = '"keypoints": target["keypoints"] * shares[:, None, None]'


def with_keypoints(target: TargetCode, y_key: str, x_key: str, visibility_key: str, skeleton: Skeleton) -> TargetCode:
    """Adds keypoints to the code of `box_target`. Without a `visibility_key`, every finite point is visible."""
    all_visible = f"tf.fill(tf.shape(x), tf.constant({VISIBLE}, tf.int64))"
    decode = _DECODE.format(
        y=feature_code(y_key),
        x=feature_code(x_key),
        visibility=feature_code(visibility_key) if visibility_key else all_visible,
        count=len(skeleton.names),
        message=literal(_UNEQUAL),
    )
    flip = None if skeleton.flip is None else _FLIP.format(flip=list(skeleton.flip))
    return replace(
        target,
        decode=f"{target.decode}\n{decode}",
        definitions=(*target.definitions, _WITH_KEYPOINTS),
        crop=f"{target.crop}\n{_CROP}",
        flip=flip and f"{target.flip}\n{flip}",
        batch_any_size=batch_with_padding(_FITTED_TO_PADDING),
    )
