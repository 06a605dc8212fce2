"""Boxes as a training target: {"boxes": [N, 4] as ymin, xmin, ymax, xmax from 0 to 1, "classes": [N]}."""

from .target_code import PADDED_BATCH, TargetCode, feature_code

_MIN_BOX_SHARE = 0.25  # A box with less of its area left after a crop no longer shows its object.

_CROP = f"""\
scale, offset, window = (tf.tile(tf.cast(pair, tf.float32), [2]) for pair in (image_size, corner, size))
moved = (target["boxes"] * scale - offset) / window
clipped = tf.clip_by_value(moved, 0.0, 1.0)
area, full_area = (tf.reduce_prod(boxes[:, 2:] - boxes[:, :2], axis=1) for boxes in (clipped, moved))
# A box that is mostly cut away is dropped, unless it fills much of the crop.
kept = area > {_MIN_BOX_SHARE} * tf.minimum(full_area, 1.0)
target = {{name: tf.boolean_mask(values, kept) for name, values in {{**target, "boxes": clipped}}.items()}}"""

_FLIP = """\
ymin, xmin, ymax, xmax = tf.unstack(target["boxes"], axis=1)
target = {**target, "boxes": tf.stack([ymin, 1 - xmax, ymax, 1 - xmin], axis=1)}"""

_BATCH_ANY_SIZE = """\
def fit_to_padding(images, target, sizes):
    shares = tf.cast(sizes / tf.shape(images)[1:3], tf.float32)
    return images, {{**target, {fitted}}}

dataset = dataset.map(lambda image, target: (image, target, tf.shape(image)[:2]))
return dataset.padded_batch(batch_size).map(fit_to_padding)"""

_FITTED_BOXES = '"boxes": target["boxes"] * tf.tile(shares, [1, 2])[:, None]'

_SHOW = """\
for name, values in target.items():
    print(name, values.shape, values.dtype.name)"""


def batch_with_padding(*fitted: str) -> str:
    """Lines that batch images of any size. `fitted` are further entries of the target, scaled by each image's `shares`."""
    return _BATCH_ANY_SIZE.format(fitted=", ".join([_FITTED_BOXES, *fitted]))


def box_target(corner_keys: list[str], class_key: str, *, dtype: str, in_pixels: bool) -> TargetCode:
    """The code for corners of `dtype` under four keys or one. Without a `class_key`, every box has class 1."""
    if len(corner_keys) == 1:
        lines = [f"boxes = tf.reshape({feature_code(corner_keys[0])}, [-1, 4])  # ymin, xmin, ymax, xmax"]
    else:
        corners = zip(("ymin", "xmin", "ymax", "xmax"), corner_keys, strict=True)
        lines = [f"{name} = {feature_code(key)}" for name, key in corners]
        lines.append("boxes = tf.stack([ymin, xmin, ymax, xmax], axis=1)")
    if dtype != "float32":
        lines.append("boxes = tf.cast(boxes, tf.float32)")
    if in_pixels:
        lines.append("boxes /= tf.cast(tf.tile(tf.shape(image)[:2], [2]), tf.float32)  # From pixels to fractions.")
    classes = feature_code(class_key) if class_key else "tf.ones(tf.shape(boxes)[:1], tf.int64)"
    lines.append(f'target = {{"boxes": boxes, "classes": {classes}}}')
    return TargetCode(
        decode="\n".join(lines),
        crop=_CROP,
        flip=_FLIP,
        batch=PADDED_BATCH,
        batch_any_size=batch_with_padding(),
        show=_SHOW,
    )
