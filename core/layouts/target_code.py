"""A training target, as the TensorFlow code that a label field adds to read_dataset.py.

`load_dataset` runs the same code. It is text, so that a conversion can write it without importing TensorFlow.
"""

from msgspec import Struct

PLAIN_BATCH = "return dataset.batch(batch_size)"
PADDED_BATCH = "return dataset.padded_batch(batch_size)"


class TargetCode(Struct, frozen=True, kw_only=True):
    """How a target is made, follows its image and is batched. Each step is lines of Python that may use `tf`.

    A step that is empty leaves the target as it is. Positions and sizes are in pixels, with y first.
    """

    # Sets `target` from the parsed `features` and the decoded `image`. If it is empty, the images come alone.
    decode: str
    # Functions and constants that the steps use.
    definitions: tuple[str, ...] = ()
    # Changes `target` to fit the resized `image`.
    resize: str = ""
    # Changes `target` to fit a crop of `size` at `corner`, from an image of `image_size`.
    crop: str = ""
    # Mirrors `target` from left to right. With None, images are never mirrored.
    flip: str | None = ""
    # Whether the target is an RGB image, whose values change as the image's do. Resizing and cropping make it float32.
    is_image: bool = False
    # Returns `dataset` in batches of `batch_size`.
    batch: str = PLAIN_BATCH
    # The same for images that differ in size. With None, those cannot be batched.
    batch_any_size: str | None = None
    # Prints the shape and type of a batch's `target`.
    show: str = 'print("target", target.shape, target.dtype.name)'


IMAGES_ALONE = TargetCode(decode="", show="")
NO_TARGET = TargetCode(decode="target = tf.constant(-1, tf.int64)  # These records have no label.")


def literal(text: str) -> str:
    """A text as a Python literal, in double quotes where possible. Keys and file names enter code only through this."""
    quoted = repr(text)
    return quoted if '"' in quoted else f'"{quoted[1:-1]}"'


def feature_code(key: str) -> str:
    """The expression for a parsed feature."""
    return f"features[{literal(key)}]"


def from_base64(text: str) -> str:
    """Lines that set `data` to the bytes that the expression `text` spells, in either alphabet."""
    return rf"""text = tf.strings.regex_replace({text}, r"^data:[^,]*,|\s", "")
web_safe = tf.strings.regex_replace(tf.strings.regex_replace(text, "[+]", "-"), "/", "_")
data = tf.io.decode_base64(web_safe)"""
