"""The second image of a pair as a training target. It shows what the image shows, and stays as many times larger."""

from collections.abc import Sequence

from ..records.example import Features
from .mask_decoding import stored_under
from .target_code import PADDED_BATCH, TargetCode, feature_code, from_base64

_DECODE = """\
target = tf.io.decode_image({data}, channels=3, expand_animations=False)
decoded_size = tf.shape(image)[:2]"""

_TARGET_SIZE = '''\
def target_size(target, old_size, new_size):
    """The target's size once its image goes from one size to the other."""
    sides, old, new = (tf.cast(size, tf.float32) for size in (tf.shape(target)[:2], old_size, new_size))
    ratio = sides / old
    # 101 pixels are twice 50, but for rounding. Taken exactly, the targets of a batch would differ in size.
    whole = tf.where(ratio >= 1, tf.round(ratio), 1 / tf.round(1 / ratio))
    ratio = tf.where(tf.abs(sides - whole * old) < tf.maximum(whole, 1), whole, ratio)
    return tf.maximum(tf.cast(tf.round(new * ratio), tf.int32), 1)'''

_RESIZE = "target = tf.image.resize(target, target_size(target, decoded_size, tf.shape(image)[:2]))"

_CROP = """\
# The crop's edges may fall inside the target's pixels. Where they do not, this is an exact slice.
new_size = target_size(target, image_size, size)
zoom = new_size / size
scale = tf.cast(zoom / (tf.shape(target)[:2] / image_size), tf.float32)
shift = tf.cast(-zoom * tf.cast(corner, tf.float64), tf.float32)
target = tf.raw_ops.ScaleAndTranslate(
    images=target[None], size=new_size, scale=scale, translation=shift, kernel_type="triangle", antialias=False
)[0]
target = tf.ensure_shape(target, [None, None, 3])"""


def pair_target(key: str, records: Sequence[Features]) -> TargetCode:
    """An RGB image. Batches are always padded, since images of one size may have targets of several."""
    decode = _DECODE.format(data=feature_code(key))
    if any(stored.wrapper == "base64" for stored in stored_under(key, records)):
        decode = f"{from_base64(feature_code(key))}\n{_DECODE.format(data='data')}"
    return TargetCode(
        decode=decode,
        definitions=(_TARGET_SIZE,),
        resize=_RESIZE,
        crop=_CROP,
        flip="target = tf.reverse(target, [1])",
        is_image=True,
        batch=PADDED_BATCH,
        batch_any_size=PADDED_BATCH,
    )
