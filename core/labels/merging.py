"""Making one entry out of all the rows about an image, with the user's decisions applied."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from ..model.causes import CAUSES
from ..model.dataset import Entry
from ..model.job import Job
from ..model.label_row import LabelRow
from ..model.language import Text, tr_lazy
from ..model.problem import Problem, describe_place
from ..model.problem_list import ProblemList
from ..model.sample import Box, Label, Sample, Task, known_size, show_corners
from .classes import ClassTable


def _places(rows: list[LabelRow], labels: list[str]) -> str:
    spots = (describe_place(row.file, row.line) for row in rows)
    return "; ".join(f"“{label}” ({spot})" for label, spot in list(zip(labels, spots, strict=True))[:10])


class Merger:
    def __init__(
        self, job: Job, task: Task, table: ClassTable, multi_label: bool, problems: ProblemList, folder: str
    ) -> None:
        self._job, self._task, self._table, self._multi_label, self._problems = job, task, table, multi_label, problems
        self._folder = folder
        self._left_out = set(job.leave_out)
        self._unmet = {*job.leave_out, *job.relabel}
        self._index, self._ruled_out = -1, False

    def _report(self, code: str, message: Text, row: LabelRow) -> None:
        """Once an image is ruled out, only further unreadable rows are worth a word."""
        if not self._ruled_out or code == "row-unreadable":
            self._problems.append(
                Problem(
                    code,
                    message,
                    row.file and os.path.join(self._folder, row.file),
                    row.line,
                    row.name or None,
                    index=self._index,
                )
            )
            self._ruled_out |= CAUSES[code].action == "skipped"

    def merge(self, rows: list[LabelRow]) -> Entry:
        self._index, self._ruled_out, first = self._index + 1, False, rows[0]
        self._unmet.discard(first.name)
        if first.name in self._left_out:
            self._report("left-out", tr_lazy("You left this image out."), first)
        new_class = self._job.relabel.get(first.name) if self._task != "ocr" else None
        for row in rows:
            for code, message in row.notes:
                repeated = code == "name-matched" and row is not first and (code, message) in first.notes
                if not repeated and not (new_class and code == "label-blank"):
                    self._report(code, message, row)
        classes: tuple[Label, ...] = ()
        boxes: tuple[Box, ...] = ()
        text = None
        if self._task == "detection":
            boxes = self._boxes(rows, new_class)
        elif self._task == "ocr":
            text = self._text(rows)
        else:
            classes = (self._table.label(new_class),) if new_class else self._classes(rows)
        if new_class:
            self._report("class-changed", tr_lazy("You changed the class to “{name}”.", name=new_class), first)
        fractions = bool(boxes) and any(row.fractions for row in rows)
        size = known_size(*first.declared_size) if first.declared_size else None
        sample = Sample(
            name=first.name,
            classes=classes,
            boxes=boxes,
            text=text,
            split=first.split,
            size=size,
            fractions=fractions,
            file=first.file,
            line=first.line,
        )
        return Entry(sample, self._ruled_out, self._ruled_out, declared_size=first.declared_size)

    def unused_options(self) -> Iterator[Problem]:
        """A misspelt image name in an option must not pass unseen. A slice leaves out names by itself."""
        if not (self._job.start or self._job.count):
            for name in sorted(self._unmet):
                yield Problem("wrong-usage", tr_lazy("No label names this image."), image=name)

    def _agree(self, rows: list[LabelRow], labels: list[str]) -> None:
        if len(set(labels)) > 1:
            self._report("label-conflict", tr_lazy("It is labelled {labels}.", labels=_places(rows, labels)), rows[0])
        elif len(rows) > 1:
            self._report("row-repeated", tr_lazy("The same label is given again; the image is written once."), rows[1])

    def _text(self, rows: list[LabelRow]) -> str | None:
        if len(rows) > 1:
            self._agree(rows, [row.text or "" for row in rows])
        if not rows[0].text:
            self._report("label-blank", tr_lazy("The text is empty."), rows[0])
        return rows[0].text

    def _classes(self, rows: list[LabelRow]) -> tuple[Label, ...]:
        table, dropped = self._table, None
        labels: dict[Label, None] = {}
        for row in rows:
            for name in row.classes:
                if name in table.labels:
                    labels[table.labels[name]] = None
                elif name in table.refusals:
                    self._report(*table.refusals[name], row)
                elif name:
                    dropped = name
        if len(rows) > 1 and not self._job.multi_label and not (self._multi_label and not labels):
            titles = [
                ", ".join(table.labels[name].title if name in table.labels else name for name in row.classes)
                for row in rows
            ]
            if len(named := [(row, title) for row, title in zip(rows, titles, strict=True) if title]) > 1:
                self._agree([row for row, _ in named], [title for _, title in named])
        if not labels and dropped:
            self._report("left-out", tr_lazy("The class “{name}” is left out.", name=dropped), rows[0])
        elif not labels:
            self._report("label-blank", tr_lazy("The class is blank."), rows[0])
        return tuple(labels)

    def _boxes(self, rows: list[LabelRow], new_class: str | None) -> tuple[Box, ...]:
        table, boxes, seen = self._table, [], set()
        for row in rows:
            for box in row.boxes:
                if label := table.label(new_class) if new_class else table.labels.get(box.name or ""):
                    boxes.append(replace(box, name=label.name, id=label.id))
                    if (identity := (box.corners, label.id)) in seen:
                        self._report(
                            "row-repeated", tr_lazy("The box {box} is given twice.", box=show_corners(box.corners)), row
                        )
                    seen.add(identity)
                elif box.name in table.refusals:
                    self._report(*table.refusals[box.name], row)
                    boxes.append(box)
                elif box.name:
                    self._report("box-left-out", tr_lazy("The class “{name}” is left out.", name=box.name), row)
                else:
                    self._report(
                        "box-unnamed", tr_lazy("The box {box} has no class.", box=show_corners(box.corners)), row
                    )
        if len(rows) > 1 and len({row.fractions for row in rows if row.boxes}) > 1:
            self._report(
                "label-conflict", tr_lazy("Its boxes are in pixels in one place and in fractions in another."), rows[0]
            )
        if not boxes and any(row.boxes or any(code == "shape-ignored" for code, _ in row.notes) for row in rows):
            on_purpose = all(row.boxes and all(box.name for box in row.boxes) for row in rows)
            self._report("left-out" if on_purpose else "boxes-lost", tr_lazy("None of its boxes is left."), rows[0])
        return tuple(boxes)
