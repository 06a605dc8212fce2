"""`load_dataset`, which imports TensorFlow only when it is called."""

import warnings
from typing import Any

from ..images.raw import RawShape
from ..labels.splits import split_of_folders
from ..model.errors import UsageError, from_os_error
from ..model.language import tr, tr_lazy
from ..model.load_options import DEFAULT_SHUFFLE, Augment, LoadOptions
from ..recordset.finding import Records, find_record_files
from ..recordset.opening import Opener
from ..recordset.record_set import RecordFile
from ..schema.schema import SchemaOverrides
from .dataset_info import DatasetInfo
from .inference import infer_dataset_info

_CALLER_STACK_LEVEL = 3  # From a function that `load_dataset` calls.


def _find_files(records: Records, split: str | None, raw_shape: tuple[int, ...] | None) -> list[RecordFile]:
    """The files of a split, or all of them. Raises StudioError if there are none."""
    chosen_shape = RawShape.parse("x".join(map(str, raw_shape))) if raw_shape else None
    opener = Opener(SchemaOverrides(raw_shape=chosen_shape))
    try:
        files = [opener.describe(path) for path in find_record_files(records)]
    except OSError as error:
        raise from_os_error(error) from error
    for file in files:
        file.split = file.split or split_of_folders([file.path.parent.name])
    chosen = [file for file in files if split is None or file.split == split.lower()]
    if not chosen:
        splits = ", ".join(sorted({file.split or "-" for file in files}))
        raise UsageError(tr_lazy("There is no split “{split}”, only: {splits}.", split=split, splits=splits))
    return chosen


def _warn_of_guessed_shape(info: DatasetInfo, files: list[RecordFile]) -> None:
    image = info.image
    if image.field.raw and image.size and any(file.schema.guessed_shapes for file in files):
        shape = (*image.size, image.pixel_format.channels)
        message = tr("The records state no shape, and {shape} is a guess.[[ Pass raw_shape=.]]", shape=shape)
        warnings.warn(message, stacklevel=_CALLER_STACK_LEVEL)


def _warn_of_changed_files(info: DatasetInfo, files: list[RecordFile]) -> None:
    """Warn if a file is not as long as its manifest says, because TensorFlow can miss a cut."""
    if not info.record_count and all(file.manifest for file in files):
        message = tr("These files have changed since they were written. Inspect them.")
        warnings.warn(message, stacklevel=_CALLER_STACK_LEVEL)


def _warn_about_target(info: DatasetInfo, augment: Augment, files: list[RecordFile]) -> None:
    if info.left_out_keys:
        warnings.warn(str(info.describe_left_out()), stacklevel=_CALLER_STACK_LEVEL)
    if augment.flip and info.target.flip is None and any(file.schema.details.skeleton for file in files):
        message = tr("No image is flipped, because the records do not say which keypoints are left and right.")
        warnings.warn(message, stacklevel=_CALLER_STACK_LEVEL)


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

    The target is an int64 id (multi-hot if multi-label), a string for OCR, [K] float32 values, an [H, W, 1] uint8 class
    mask, a second image, or {"boxes": [N, 4] as ymin, xmin, ymax, xmax from 0 to 1, "classes": [N]}. Where the records
    have them, that also holds "masks" [N, H, W], "keypoints" [N, K, 2] as y and x, and "visibility" [N, K]. Unlabelled
    records give images alone. Raises StudioError, before any step, for files or arguments that cannot work.
    """
    load_options = LoadOptions(
        size=size,
        batch_size=batch_size,
        shuffle=DEFAULT_SHUFFLE if shuffle is True else shuffle,  # A buffer of 1 would shuffle nothing.
        epochs=epochs,
        normalize=normalize,
        augment=augment or Augment(),
        seed=seed,
    )
    files = _find_files(records, split, raw_shape)
    info = infer_dataset_info(files)
    if not raw_shape:
        _warn_of_guessed_shape(info, files)
    _warn_of_changed_files(info, files)
    _warn_about_target(info, load_options.augment, files)
    from .pipeline import build_dataset

    return build_dataset(info, load_options)
