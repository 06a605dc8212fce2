"""Run-length encoded masks from label files. pycocotools trusts the runs that it is given, so they are checked here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from ..images.shapes import as_coco_rle
from ..model.geometry import Corners, Size, show_size
from ..model.job import MAX_PIXELS
from ..model.language import tr_lazy
from ..model.masks import Rle
from .values import BadValue, parse_number

Runs = NDArray[np.int64]  # Lengths of runs outside and inside the object by turns, starting outside.

# In COCO's compressed text, a number is a few characters of five bits each, the lowest first.
_FIRST_CHARACTER = ord("0")
_BITS = 5
_SIGN = 0x10
_CONTINUES = 0x20
_MAX_CHARACTERS = 6


def _require_usable_size(size: Size) -> None:
    if min(size) <= 0 or size[0] * size[1] > MAX_PIXELS:
        raise BadValue(tr_lazy("A mask cannot be {size} pixels.", size=show_size(size)))


def _damaged(size: Size) -> BadValue:
    return BadValue(tr_lazy("The mask's run lengths do not add up to {size} pixels.", size=show_size(size)))


def _require_whole_image(runs: NDArray[Any], size: Size) -> None:
    _require_usable_size(size)
    if runs.sum() != size[0] * size[1] or runs.min() < 0 or (runs % 1).any():
        raise _damaged(size)


def parse_runs(values: Sequence[Any], size: Size) -> Runs:
    """The runs of a mask of this size. Raises BadValue if they do not cover it exactly."""
    runs = np.array([parse_number(value) for value in values])
    _require_whole_image(runs, size)
    return runs.astype(np.int64)


def rle_of_runs(runs: Runs, size: Size) -> Rle:
    """A mask from runs that go down the columns, as COCO's do."""
    width, height = size
    compressed = coco.frPyObjects({"size": [height, width], "counts": runs.tolist()}, height, width)
    return Rle(size, compressed["counts"])


def parse_compressed_rle(text: str, size: Size) -> Rle:
    """A mask from COCO's compressed text. Raises BadValue if that is damaged."""
    counts = text.encode()
    codes = np.frombuffer(counts, np.uint8).astype(np.int64) - _FIRST_CHARACTER
    if not counts or codes.min() < 0 or codes.max() >= 2 * _CONTINUES or codes[-1] & _CONTINUES:
        raise _damaged(size)
    ends = np.flatnonzero(codes < _CONTINUES)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > _MAX_CHARACTERS:
        raise _damaged(size)
    starts = ends - lengths + 1
    shifts = _BITS * (np.arange(len(codes)) - np.repeat(starts, lengths))
    runs = np.add.reduceat((codes % _CONTINUES) << shifts, starts)
    runs -= np.where(codes[ends] & _SIGN, 1 << (_BITS * lengths), 0)
    # From the fourth on, each number is the difference from the last run of its kind.
    runs[1::2] = runs[1::2].cumsum()
    runs[2::2] = runs[2::2].cumsum()
    _require_whole_image(runs, size)
    return Rle(size, counts)


def corners_of_rle(rle: Rle) -> Corners:
    left, top, width, height = coco.toBbox(as_coco_rle(rle, rle.size)).tolist()
    return left, top, left + width, top + height


def rle_of_patch(patch: NDArray[Any], left: int, top: int, size: Size | None) -> Rle:
    """A mask of an image's declared size that is empty but for a patch, which is cut to fit. Raises BadValue."""
    if not size or not all(size):
        raise BadValue(tr_lazy("A mask needs the width and the height of its image, which the file does not give."))
    _require_usable_size(size)
    width, height = size
    inside = patch[max(0, -top) : max(0, height - top), max(0, -left) : max(0, width - left)] != 0
    columns, rows = np.diff(inside.T, prepend=False, append=False).nonzero()
    changes = (columns + max(0, left)) * height + rows + max(0, top)
    return rle_of_runs(np.diff(changes, prepend=0, append=width * height), size)
