"""Scoring a reading against the data. A score is a sum of points, and only the difference between two scores counts.

Three points are about "twenty times as likely". Nothing is gained for fitting; points are lost for each thing that the
reading would have us believe and that real datasets rarely do.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from ..model.causes import CAUSES
from ..model.geometry import Size
from ..model.label_row import LabelRow
from ..model.sample import Box
from .image_sizes import ImageSizes
from .values import is_number

_POINTS_FOR_NAMES = 12
_POINTS_PER_MISFIT = 1.5
_MAX_POINTS_FOR_MISFITS = 25
_POINTS_PER_UNUSED_FIELD = 0.25
_MAX_POINTS_FOR_UNUSED = 1.5
_EDGE_TOLERANCE = 0.02  # Of the image's side. Boxes that are drawn by hand overshoot a little.
_EDGE_TOLERANCE_PX = 1

_MIN_USES_TO_REPEAT = 6
_USES_FOR_CERTAINTY = 18
_PLAUSIBLE_CLASS_SHARE = 0.35  # So many classes for each use of one are nothing unusual.
_MAX_POINTS_FOR_UNIQUE_CLASSES = 6
_POINTS_FOR_ONE_CLASS = 2
_POINTS_FOR_DECIMAL_CLASSES = 3
_MIN_IMAGES_PER_REPEATED_TEXT = 4
_POINTS_FOR_REPEATED_TEXTS = 2
_POINTS_FOR_IMAGE_SHAPE = 4
_MIN_WORD_CHARACTERS = 3


class Trial(NamedTuple):
    """What a reading makes of the first rows, which may be all.

    `rows_by_image` has the rows whose image was found, by its name. If `rows_add_up`, an image may be on several rows.
    """

    rows: list[LabelRow]
    rows_by_image: Mapping[str, list[LabelRow]]
    has_all_rows: bool
    rows_add_up: bool


def score(trial: Trial, sizes: ImageSizes) -> float:
    """How well the rows fit the images, and how much they look like labels for their task. At most 0."""
    rows = trial.rows
    found_count = sum(map(len, trial.rows_by_image.values()))
    lost = _POINTS_FOR_NAMES * (1 - found_count / len(rows))
    lost += _points_for_misfits(sum(map(_is_ruled_out, rows)), len(rows))
    unused_names = {name for row in rows for name in row.unused}
    lost += min(_MAX_POINTS_FOR_UNUSED, _POINTS_PER_UNUSED_FIELD * len(unused_names))

    if any(row.boxes for row in rows):
        lost += _points_against_boxes(trial, sizes)
    elif any(row.text for row in rows):
        lost += _points_against_repeated_images(trial) + _points_against_texts(trial, sizes)
    else:
        lost += _points_against_repeated_images(trial) + _points_against_classes(trial, sizes)
    return -lost


def are_mostly_decimals(names: Collection[str]) -> bool:
    """Whether half or more of these class names are numbers with a fraction, as measured values are."""
    whole_or_words = [name for name in names if not is_number(name) or _is_whole(name)]
    return bool(names) and 2 * len(whole_or_words) <= len(names)


def _is_whole(number: str) -> bool:
    whole_part, _, fraction = number.replace(",", ".").partition(".")
    return whole_part.lstrip("+-").isdecimal() and not fraction.strip("0")


def _points_for_misfits(count: int, total: int) -> float:
    """One misfit among few is weak evidence, and so are a few among many."""
    return min(_POINTS_PER_MISFIT * count, _MAX_POINTS_FOR_MISFITS * count / max(1, total))


def _is_ruled_out(row: LabelRow) -> bool:
    return any(CAUSES[code].action == "skipped" for code, _ in row.notes)


def _points_against_boxes(trial: Trial, sizes: ImageSizes) -> float:
    """Boxes lie inside their images. Those whose image was measured tell more than the others, and so count alone."""
    fits = []
    for image, rows in trial.rows_by_image.items():
        for row in rows:
            size = (1, 1) if row.fractions else sizes.of(image)
            if size:
                fits += [_is_inside(box, size) for box in row.boxes]
    boxes = [box for row in trial.rows for box in row.boxes]
    if not fits:
        fits = [_is_in_order(box) and min(box.xmin, box.ymin) >= -_EDGE_TOLERANCE_PX for box in boxes]
    return _points_for_misfits(fits.count(False), len(fits)) + _points_against_names([box.name or "" for box in boxes])


def _is_in_order(box: Box) -> bool:
    return box.xmin < box.xmax and box.ymin < box.ymax


def _is_inside(box: Box, size: Size) -> bool:
    width, height = size
    starts_inside = min(box.xmin / width, box.ymin / height) >= -_EDGE_TOLERANCE
    ends_inside = max(box.xmax / width, box.ymax / height) <= 1 + _EDGE_TOLERANCE
    return _is_in_order(box) and starts_inside and ends_inside


def _points_against_repeated_images(trial: Trial) -> float:
    """An image has one class or one text, and so one row."""
    if trial.rows_add_up:
        return 0
    row_counts = Counter((row.name, row.split) for row in trial.rows if row.classes or row.text or row.target)
    repeated_count = sum(count > 1 for count in row_counts.values())
    return _points_for_misfits(repeated_count, len(row_counts))


def _points_against_names(names: Sequence[str]) -> float:
    """Classes repeat, and are seldom numbers with decimals. `names` has each use of a class."""
    distinct_names = set(names)
    lost = _POINTS_FOR_DECIMAL_CLASSES if are_mostly_decimals(distinct_names) else 0.0
    if len(names) >= _MIN_USES_TO_REPEAT:
        excess = max(0, len(distinct_names) / len(names) - _PLAUSIBLE_CLASS_SHARE) / (1 - _PLAUSIBLE_CLASS_SHARE)
        certainty = min(1, len(names) / _USES_FOR_CERTAINTY)
        lost += _MAX_POINTS_FOR_UNIQUE_CLASSES * certainty * excess
    return lost


def _points_against_classes(trial: Trial, sizes: ImageSizes) -> float:
    names = [name for row in trial.rows for name in row.classes if name]
    lost = _points_against_names(names)
    # The first rows of a file that is sorted by class have one class too.
    if trial.has_all_rows and len(names) > 1 and len(set(names)) == 1:
        lost += _POINTS_FOR_ONE_CLASS
    if sizes.are_word_crops(trial.rows_by_image):
        lost += _POINTS_FOR_IMAGE_SHAPE
    return lost


def _points_against_texts(trial: Trial, sizes: ImageSizes) -> float:
    """Texts vary, and an image of a word is about as wide as the word is long."""
    texts = [row.text for row in trial.rows if row.text]
    lost = 0.0
    if len(texts) >= _MIN_IMAGES_PER_REPEATED_TEXT * len(set(texts)):
        lost += _POINTS_FOR_REPEATED_TEXTS
    if sizes.are_word_crops(trial.rows_by_image) is False:
        are_words = median(map(len, texts)) >= _MIN_WORD_CHARACTERS
        lost += _POINTS_FOR_IMAGE_SHAPE if are_words else _POINTS_FOR_IMAGE_SHAPE / 2
    return lost
