"""`load_dataset`, which imports TensorFlow only when it is called."""

from typing import Any

from ..model.load_options import DEFAULT_SHUFFLE, Augment, LoadOptions
from ..recordset.finding import Records
from .survey import survey


def load_dataset(
    records: Records,
    *,
    split: str | None = None,
    size: tuple[int, int] | None = None,
    raw_shape: tuple[int, int, int] | None = None,
    batch_size: int | None = None,
    shuffle: int = 0,
    epochs: int | None = 1,
    normalize: str | None = None,
    augment: Augment | None = None,
    seed: int | None = None,
) -> Any:
    """A `tf.data.Dataset` of (image, target) from a file, a pattern, a folder or a list of those.

    `size` is (height, width), and `raw_shape` (height, width, channels) for raw pixels whose record states none.
    `shuffle` is a buffer size; `epochs=None` repeats for ever. Images are resized, cropped, flipped, changed in
    brightness and contrast, and then normalised ("unit", "centered" or "standardize"); they are uint8 until then.
    The target is an int64 id (multi-hot if multi-label), a string for OCR, or {"boxes": [N, 4] as ymin, xmin, ymax,
    xmax from 0 to 1, "classes": [N]}. Raises StudioError, before any step, for files or arguments that cannot work.
    """
    buffer = DEFAULT_SHUFFLE if shuffle is True else shuffle  # A buffer of 1 would shuffle nothing.
    load_options = LoadOptions(size, batch_size, buffer, epochs, normalize, augment or Augment(), seed)
    recipe = survey(records, split, raw_shape)
    from .pipeline import build_dataset

    return build_dataset(recipe, load_options)
