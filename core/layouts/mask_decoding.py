"""The code of `decode_mask(data, size)`, which gives the numbers of one stored mask as uint8."""

from collections.abc import Sequence
from textwrap import indent

import numpy as np

from ..model.language import N_
from ..model.masks import IGNORE
from ..records.example import Features
from .stored import StoredImage, stored_image
from .target_code import from_base64, literal

_WRONG_SIZE = N_("A mask has another size than its image.")
_NOT_GREY = N_("A mask is no 8-bit grey PNG, though those of the first records are.")
_NOT_IDS = N_("A mask holds colours, or numbers above 255.")

_PNG_TYPE = slice(24, 26)  # The bit depth and the colour type.
_PLAIN_GREY = b"\x08\x00"
_RAW_DTYPES = ("float64", "float32", "int64", "int32", "uint16")  # The widest first.

_DECODE_GREY = f"""\
# TensorFlow would turn a palette's indices into other numbers, without a word.
tf.debugging.assert_equal(tf.strings.substr(data, 24, 2), {_PLAIN_GREY!r}, {literal(_NOT_GREY)})
mask = tf.io.decode_png(data, channels=1)"""

_WITH_GREY_PALETTE = r'''def with_grey_palette(png):
    """TensorFlow gives a palette's colours. With a palette of all greys, those are its indices."""

    def next_chunk(start):
        length = tf.io.decode_raw(tf.strings.substr(png, start, 4), tf.int32, little_endian=False)[0]
        return [start + 12 + tf.abs(length)]

    header_end = 33
    [start] = tf.while_loop(lambda start: tf.strings.substr(png, start + 4, 4) != b"IDAT", next_chunk, [header_end])
    palette = b"\0\0\3\0PLTE" + bytes(level for level in range(256) for _ in "rgb") + b"\xe2\xb0\x5d\x7d"
    return tf.strings.substr(png, 0, header_end) + palette + tf.strings.substr(png, start, -1)'''

_DECODE_ANY_PNG = rf"""is_deep = tf.strings.substr(data, 24, 1) == b"\x10"
has_palette = tf.strings.substr(data, 25, 1) == b"\x03"
png = tf.cond(has_palette, lambda: with_grey_palette(data), lambda: data)
levels = tf.cast(tf.io.decode_png(png, channels=3, dtype=tf.uint16), tf.int32) // tf.where(is_deep, 1, 257)
are_ids = tf.reduce_all((levels == levels[..., :1]) & (levels <= 255))
tf.debugging.assert_equal(are_ids, True, {literal(_NOT_IDS)})
mask = tf.cast(levels[..., :1], tf.uint8)"""

_RETURN_IF_FITTING = f"""\
with tf.control_dependencies([tf.debugging.assert_equal(tf.shape(mask)[:2], size, {literal(_WRONG_SIZE)})]):
    return tf.identity(mask)"""


def stored_under(key: str, records: Sequence[Features]) -> list[StoredImage]:
    """The images or masks that these records have under a key."""
    values = [features[key] for features in records if key in features and features[key].kind == "bytes"]
    found = (stored_image(feature, number) for feature in values for number in range(len(feature.values)))
    return [stored for stored in found if stored.form != "absent"]


def _holds_ids(data: bytes, dtype: str) -> bool:
    if len(data) % np.dtype(dtype).itemsize:
        return False
    values = np.frombuffer(data, dtype)
    return bool(0 <= values.min() <= values.max() <= IGNORE and (values == values.round()).all())


def _raw_dtype(masks: list[StoredImage]) -> str:
    """The type of raw masks. Read in too wide a type, neighbouring pixels make numbers that are no ids."""
    drawn = [mask.data for mask in masks if mask.data.strip(b"\0")]
    fitting = (dtype for dtype in _RAW_DTYPES if drawn and all(_holds_ids(data, dtype) for data in drawn))
    return next(fitting, "uint8")


def mask_decoder(key: str, records: Sequence[Features]) -> tuple[str, ...]:
    """The functions for masks like those of the first records. A file gives [H, W, 1], and raw pixels any shape."""
    masks = stored_under(key, records)
    files = [mask for mask in masks if mask.form == "encoded"]
    lines = [from_base64("data")] if masks and masks[0].wrapper == "base64" else []
    helpers = []
    if masks and masks[0].wrapper == "tensor":
        lines.append(f"return tf.cast(tf.io.parse_tensor(data, tf.{masks[0].dtype}), tf.uint8)")
    elif 2 * len(files) < len(masks):
        lines.append(f"return tf.cast(tf.io.decode_raw(data, tf.{_raw_dtype(masks)}), tf.uint8)")
    elif all(file.data[_PNG_TYPE] == _PLAIN_GREY for file in files):
        lines += [_DECODE_GREY, _RETURN_IF_FITTING]
    else:
        lines += [_DECODE_ANY_PNG, _RETURN_IF_FITTING]
        helpers.append(_WITH_GREY_PALETTE)
    body = indent("\n".join(lines), "    ")
    return f"def decode_mask(data, size):\n{body}", *helpers
