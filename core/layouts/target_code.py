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

    # Sets `target` from the parsed `features` and the decoded `image`.
    decode: str
    # Changes `target` to fit the resized `image`.
    resize: str = ""
    # Changes `target` to fit a crop of `size` at `corner`, from an image of `image_size`.
    crop: str = ""
    # Mirrors `target` from left to right. With None, images are never mirrored.
    flip: str | None = ""
    # Returns `dataset` in batches of `batch_size`.
    batch: str = PLAIN_BATCH
    # The same for images that differ in size. With None, those cannot be batched.
    batch_any_size: str | None = None
    # Prints the shape and type of a batch's `target`.
    show: str = 'print("target", target.shape, target.dtype.name)'


NO_TARGET = TargetCode(decode="target = tf.constant(-1, tf.int64)  # These records have no label.")


def literal(text: str) -> str:
    """A text as a Python literal, in double quotes where possible. Keys and file names enter code only through this."""
    quoted = repr(text)
    return quoted if '"' in quoted else f'"{quoted[1:-1]}"'


def feature_code(key: str) -> str:
    """The expression for a parsed feature."""
    return f"features[{literal(key)}]"
