"""Labels with a line for each image or box: a CSV file, and a list of OCR texts."""

import csv
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from ..model.sample import Sample
from ..model.spreadsheet import escape_cell
from .class_ids import labels_of
from .export_labels import ExportedLabels, LabelFile

_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel garbles Chinese.
_FurtherColumns = dict[str, Callable[[Any], object]]  # Each title, and what gives a box or a class its cell.


class _Echo:
    """A file that hands back what is written, so that a csv.writer gives each row as a text."""

    def write(self, text: str) -> str:
        return text


def csv_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    yield LabelFile("labels.csv", _csv_lines(labels))


def list_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """A list for each split. A line is a name, a tab and a text, as PaddleOCR reads it."""
    if labels.one_file:
        yield LabelFile("labels.txt", map(_list_line, labels.samples))
        return
    for split in labels.splits():
        yield LabelFile(f"{split or 'labels'}.txt", map(_list_line, labels.in_split(split)))


def _list_line(sample: Sample) -> str:
    return f"{sample.name}\t{sample.text}\n"


def _csv_lines(labels: ExportedLabels) -> Iterator[str]:
    task = labels.task
    columns = task.csv_columns(labels.samples)
    further_columns = _further_columns(labels) if labels.own_images else {}
    split_column = ["split"] if any(sample.split for sample in labels.samples) else []
    format_row = csv.writer(_Echo()).writerow
    yield _BYTE_ORDER_MARK + format_row(["filename", *columns, *further_columns, *split_column])
    for sample in labels.samples:
        split_cell = [sample.split] if split_column else []
        row_labels = labels_of(sample, task) if further_columns else ()
        for cells, label in zip_longest(task.csv_rows(sample), row_labels):
            blanks = [""] * (len(columns) - len(cells))
            further_cells = [cell_of(label) if label else "" for cell_of in further_columns.values()]
            yield format_row(map(escape_cell, [sample.name, *cells, *blanks, *further_cells, *split_cell]))


def _further_columns(labels: ExportedLabels) -> _FurtherColumns:
    """The columns for the class ids and the flags, if they say anything. An export has a label map instead."""
    if not labels.task.has_classes:
        return {}
    used_ids: dict[str, int | None] = {}
    has_difficult = has_crowds = has_several_classes = False
    for sample in labels.samples:
        used_ids.update((label.title, label.id) for label in sample.labelled)
        has_difficult |= any(box.difficult is not None for box in sample.boxes)
        has_crowds |= any(box.is_crowd is not None for box in sample.boxes)
        has_several_classes |= len(sample.classes) > 1
    columns: _FurtherColumns = {}
    if not has_several_classes and not _follow_from_names(used_ids, labels.first_id):
        columns["class_id"] = lambda label: label.id
    if has_difficult:
        columns["difficult"] = lambda box: 1 if box.difficult else 0
    if has_crowds:
        columns["is_crowd"] = lambda box: 1 if box.is_crowd else 0
    return columns


def _follow_from_names(class_ids: dict[str, int | None], first_id: int) -> bool:
    """Whether a reader finds these ids by itself. It takes numbers as their own ids, and counts other names in order."""
    if any(name.isdecimal() for name in class_ids):
        return all(name == str(class_id) for name, class_id in class_ids.items())
    return class_ids == {name: class_id for class_id, name in enumerate(sorted(class_ids), first_id)}
