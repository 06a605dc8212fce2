"""Masks as training targets. They are resized to the nearest neighbour, since smoothing would invent classes."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..model.language import N_
from ..records.example import Features
from .field import values_of
from .mask_decoding import mask_decoder
from .target_code import TargetCode, feature_code, literal

_UNEQUAL = N_("A record does not have one mask for each of its boxes.")

_DECODE_CLASS_MASK = """\
size = tf.shape(image)[:2]
target = tf.reshape(decode_mask({data}, size), [size[0], size[1], 1])
target = tf.ensure_shape(target, [*image.shape[:2], 1])"""

_BATCH_CLASS_MASKS = """\
padding = tf.zeros([], dataset.element_spec[0].dtype), tf.constant({padding}, tf.uint8)  # Of the image, and of the mask.
return dataset.padded_batch(batch_size, padding_values=padding)"""

_DECODE_EACH = """\
stored = tf.boolean_mask({data}, {data} != b"")
masks = tf.cond(  # map_fn cannot stack nothing.
    tf.size(stored) > 0,
    lambda: tf.map_fn(lambda data: decode_mask(data, size), stored, fn_output_signature=tf.uint8) > 0,
    lambda: tf.zeros([0], tf.bool),
)"""

_STACK_OBJECT_MASKS = f"""\
shape = [tf.shape(boxes)[0], size[0], size[1]]
with tf.control_dependencies([tf.debugging.assert_equal(tf.size(masks), tf.reduce_prod(shape), {literal(_UNEQUAL)})]):
    masks = tf.reshape(tf.cast(masks, tf.uint8), shape)
target["masks"] = tf.ensure_shape(masks, [None, *image.shape[:2]])"""

_RESIZE_OBJECT_MASKS = """\
target["masks"] = tf.image.resize(target["masks"][..., None], image.shape[:2], "nearest")[..., 0]"""

_CROP_OBJECT_MASKS = """\
target = {**target, "masks": tf.slice(target["masks"], [0, corner[0], corner[1]], [-1, *size])}"""

_FLIP_OBJECT_MASKS = 'target = {**target, "masks": tf.reverse(target["masks"], [2])}'


def class_mask_target(key: str, records: Sequence[Features], *, padding: int) -> TargetCode:
    """Each pixel's class id, as [H, W, 1] uint8. `padding` fills up the smaller masks of a batch."""
    return TargetCode(
        decode=_DECODE_CLASS_MASK.format(data=feature_code(key)),
        definitions=mask_decoder(key, records),
        resize='target = tf.image.resize(target, image.shape[:2], "nearest")',
        crop="target = tf.slice(target, [corner[0], corner[1], 0], [*size, 1])",
        flip="target = tf.reverse(target, [1])",
        batch_any_size=_BATCH_CLASS_MASKS.format(padding=padding),
    )


def with_object_masks(target: TargetCode, key: str, records: Sequence[Features]) -> TargetCode:
    """Adds "masks" to the code of `box_target`: [N, H, W] uint8, with 1 inside an object and 0 outside."""
    definitions = target.definitions
    if any(values_of(features, key, "float") for features in records):
        decode = f"masks = {feature_code(key)} > 0.5"
    else:
        decode = _DECODE_EACH.format(data=feature_code(key))
        definitions += mask_decoder(key, records)
    return replace(
        target,
        decode="\n".join([target.decode, "size = tf.shape(image)[:2]", decode, _STACK_OBJECT_MASKS]),
        definitions=definitions,
        resize=_RESIZE_OBJECT_MASKS,
        crop=f"{_CROP_OBJECT_MASKS}\n{target.crop}",  # First, so that dropping boxes copies less.
        flip=target.flip and f"{target.flip}\n{_FLIP_OBJECT_MASKS}",
    )
