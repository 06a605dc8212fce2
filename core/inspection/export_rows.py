"""Labels with a line for each image or box: a CSV file, and a list of OCR texts."""

import csv
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from ..model.label_details import LabelDetails
from ..model.sample import Sample
from ..model.spreadsheet import escape_cell
from .class_ids import labels_of
from .export_labels import ExportedLabels, LabelFile, titles_unlike

_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel garbles Chinese.
_FurtherColumns = dict[str, Callable[[Any], object]]  # Each title, and what gives a box or a class its cell.


class _Echo:
    """A file that hands back what is written, so that a csv.writer gives each row as a text."""

    def write(self, text: str) -> str:
        return text


def held_by_csv(details: LabelDetails) -> LabelDetails:
    return LabelDetails(target_names=details.target_names, meta=details.meta)


def csv_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    yield LabelFile("labels.csv", Table(labels).lines())


def list_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """A list for each split. A line is a name, a tab and a text, as PaddleOCR reads it."""
    if labels.one_file:
        yield LabelFile("labels.txt", map(_list_line, labels.samples))
        return
    for split in labels.splits():
        yield LabelFile(f"{split or 'labels'}.txt", map(_list_line, labels.in_split(split)))


def _list_line(sample: Sample) -> str:
    return f"{sample.name}\t{sample.text}\n"


class Table:
    """The CSV file of some labels. Its `titles` end in `kept_titles`, which are those of the kept columns."""

    def __init__(self, labels: ExportedLabels) -> None:
        self._labels = labels
        self._further_columns = _further_columns(labels) if labels.own_images else {}
        self._has_splits = any(sample.split for sample in labels.samples)
        split_title = ["split"] if self._has_splits else []
        self.label_titles = labels.task.csv_columns(labels.samples)
        if len(labels.details.target_names) == len(self.label_titles):
            self.label_titles = titles_unlike(labels.details.target_names, ["filename", *split_title], prefix="target/")
        own_titles = ["filename", *self.label_titles, *self._further_columns, *split_title]
        self.kept_titles = titles_unlike(labels.details.meta, own_titles, prefix="meta/")
        self.titles = own_titles + self.kept_titles

    def lines(self) -> Iterator[str]:
        format_row = csv.writer(_Echo()).writerow
        yield _BYTE_ORDER_MARK + format_row(map(escape_cell, self.titles))
        for sample in self._labels.samples:
            for row in self._rows(sample):
                yield format_row(map(escape_cell, row))

    def _rows(self, sample: Sample) -> Iterator[list[object]]:
        task = self._labels.task
        split_cell = [sample.split] if self._has_splits else []
        row_labels = labels_of(sample, task) if self._further_columns else ()
        rows = task.csv_rows(sample)
        if not task.has_boxes:  # The label is repeated for each value of a kept column.
            rows *= max([1, *map(len, sample.meta)])
            row_labels *= len(rows)
        for number, (cells, label) in enumerate(zip_longest(rows, row_labels)):
            blanks = [""] * (len(self.label_titles) - len(cells))
            further_cells = [cell_of(label) if label else "" for cell_of in self._further_columns.values()]
            kept_cells = [_kept_cell(values, number) for values in sample.meta] or [""] * len(self.kept_titles)
            yield [sample.name, *cells, *blanks, *further_cells, *split_cell, *kept_cells]


def _kept_cell(values: tuple[str, ...], row_number: int) -> str:
    """One value is the whole image's, and so stands in each of its rows."""
    if len(values) == 1:
        return values[0]
    return values[row_number] if row_number < len(values) else ""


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
