"""The ways in which the words or numbers after a list's names could be meant: as a text, classes, values or columns."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mode

from ...model.language import tr_lazy
from ..context import ParseContext, Reading
from ..image_sizes import ImageSizes
from ..sampling import most
from ..splits import SPLIT_WORDS
from ..values import is_number
from .class_lists import MIN_SUPPORT_TO_OFFER, support_for_lists
from .value_columns import are_fractions, settles_labels
from .value_rows import split_values

# In the points of `evidence`.
_FOR_WORDS_AS_TEXT = 4  # Most lists of words are made for OCR.
_FOR_IDS_AS_TEXT = -2
_FOR_REPEATS_WITHIN_A_LIST = -6
_FOR_LATER_COLUMNS = -1
_FOR_ONE_HOT = 1

_MAX_SHARE_OF_DISTINCT_CLASSES = 0.7
_MIN_LINES_TO_VARY = 6
_MAX_COLUMNS_TRIED = 3


def as_text(support: float = 0, needs_consent: bool = False) -> Reading:
    return Reading(tr_lazy("The text in the image"), {"task": "ocr"}, support, needs_consent)


def as_classes() -> Reading:
    return Reading(tr_lazy("One class per image"), {"task": "classification"})


def as_values() -> Reading:
    return Reading(tr_lazy("Numbers to predict"), {"task": "regression"})


def class_id_readings(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> list[Reading]:
    """For whole numbers. They are classes, unless they hardly repeat and the images are lines of text."""
    labels = [label for _, label in sample]
    vary = len(labels) >= _MIN_LINES_TO_VARY and not _repeat(labels)
    if vary and _are_word_crops(context, path, sample):
        return [as_classes(), as_text(_FOR_IDS_AS_TEXT)]
    return [as_classes()]


def label_readings(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> list[Reading]:
    """For any other labels. `sample` has the name and the label of the first lines."""
    labels = [label for _, label in sample if label]
    if not settles_labels(context.options) and _are_values(labels) and not _are_word_crops(context, path, sample):
        return [as_values()]
    are_numbers = most(all(map(is_number, label.split())) for label in labels)
    columns = list(_column_readings(sample, are_numbers))
    if not (are_numbers or columns or _repeat(labels)):
        are_few_photos = len(labels) < _MIN_LINES_TO_VARY and _are_photos(context, path, sample)
        return [as_text(_FOR_WORDS_AS_TEXT), as_classes()] if are_few_photos else [as_text()]
    if _are_word_crops(context, path, sample):
        return [as_text()]
    readings = [as_text(needs_consent=True) if are_numbers else as_text(_FOR_WORDS_AS_TEXT), *columns]
    if not (are_numbers and any(" " in label for label in labels)):
        readings.append(as_classes())
    support = support_for_lists(labels)
    if support is not None and support > MIN_SUPPORT_TO_OFFER:
        word_lists = [label.split() for label in labels]
        if any(len(set(words)) < len(words) for words in word_lists):
            support += _FOR_REPEATS_WITHIN_A_LIST
        options = {"task": "classification", "multi_label": True}
        # Equally many values on every line are more often columns.
        readings.append(Reading(tr_lazy("Several classes per image"), options, min(support, 0) if columns else support))
    return readings


def _are_values(labels: list[str]) -> bool:
    """Whether each label is equally many numbers, and no column of them could be a class id."""
    rows = list(map(split_values, labels))
    usual_count = mode(map(len, rows)) if rows else 0
    usual_rows = [row for row in rows if len(row) == usual_count]
    return 2 * len(usual_rows) > len(rows) and all(
        are_fractions(list(cells)) for cells in zip(*usual_rows, strict=True)
    )


def _repeat(labels: list[str]) -> bool:
    return len(set(labels)) <= _MAX_SHARE_OF_DISTINCT_CLASSES * len(labels)


def _are_word_crops(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> bool:
    return bool(ImageSizes.shared(context, path).are_word_crops(name for name, _ in sample))


def _are_photos(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> bool:
    return ImageSizes.shared(context, path).are_photos(name for name, _ in sample)


def _column_readings(sample: list[tuple[str, str]], are_numbers: bool) -> Iterator[Reading]:
    """The list as a table with the class in one column, if each line has the same columns of numbers or splits."""
    rows = [label.split() for _, label in sample]
    has_spaced_names = any(" " in name for name, _ in sample)
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2 or has_spaced_names:
        return
    columns = list(zip(*rows, strict=True))
    roles = ["split" if all(cell.lower() in SPLIT_WORDS for cell in cells) else "ignore" for cells in columns]
    has_numbers = len(rows) >= _MIN_LINES_TO_VARY and any(all(map(is_number, cells)) for cells in columns)
    if not (are_numbers or has_numbers or "split" in roles):
        return
    table = {"format": "table", "separator": "space", "header_line": 0}
    if all(cell in ("0", "1") for cells in columns for cell in cells):
        one_hot = {**table, "columns": ("image", *("onehot" for _ in columns))}
        yield Reading(tr_lazy("A class in each column, marked 0 or 1"), one_hot, _FOR_ONE_HOT, needs_consent=True)
    class_indices = [index for index, role in enumerate(roles) if role == "ignore"]
    for index in class_indices[:_MAX_COLUMNS_TRIED]:
        all_roles = ("image", *roles[:index], "class", *roles[index + 1 :])
        yield Reading(
            title=tr_lazy("Label in {column}", column=tr_lazy("column {number}", number=index + 2)),
            options={**table, "columns": all_roles},
            support=0 if index == class_indices[0] else _FOR_LATER_COLUMNS,
            needs_consent=True,
        )
