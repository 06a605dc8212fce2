"""“Label comes from”: a column, the folder, or a part of the name, without a regular expression in sight."""

import re

from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.model.labels import DetectedFormat
from ...core.model.language import tr
from ...core.workspace.choices import Choices
from ..widgets.controls import Choice, label, named, row, set_quietly, spinner

_MARKS = ("_", "-", ".", " ")
_MAX_NUMBER = 40


def first_characters(count: int) -> str:
    return rf"^(.{{{count}}})"


def piece_of_name(number: int, mark: str) -> str:
    mark = re.escape(mark)
    return rf"^(?:[^{mark}]*{mark}){{{number - 1}}}([^{mark}]*?)(?:{mark}|\.\w+$)"


def _understood(pattern: str) -> tuple[str, int, str]:
    """The plain choice that a pattern stands for, with its number and mark."""
    for number in range(1, _MAX_NUMBER + 1):
        if pattern == first_characters(number):
            return "first", number, "_"
        for mark in _MARKS:
            if pattern == piece_of_name(number, mark):
                return "piece", number, mark
    return "pattern", 1, "_"


class LabelOrigin(QWidget):
    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self._choices = choices
        self._detected: DetectedFormat | None = None
        self.kind = Choice(
            tr("Label comes from"), self._choose, tr("Where each image's class or text is taken from."), 19
        )
        self.number = spinner(
            tr("Which piece, or how many characters"), 1, _MAX_NUMBER, lambda _: self._set_pattern(self.kind.value)
        )
        self.number.setToolTip(self.number.accessibleName())
        self.mark = Choice(tr("Pieces are parted by"), lambda _: self._set_pattern("piece"), tr("Pieces are parted by"))
        self.pattern = named(
            QLineEdit(),
            tr("Name pattern"),
            tr("A regular expression whose first group is the label, found in the file's name."),
        )
        self.pattern.editingFinished.connect(lambda: choices.set(label_pattern=self.pattern.text() or None))
        self.setLayout(row(label(tr("Label comes from")), self.kind, self.number, self.mark, self.pattern))
        choices.options_changed.connect(self._show)
        self._show()

    def recognise(self, detected: DetectedFormat | None) -> None:
        self._detected = detected
        self._show()

    def _roles(self) -> list[str]:
        return list(self._detected.settings.get("columns", ())) if self._detected else []

    def _show(self) -> None:
        job, found, roles = self._choices.values, self._detected, self._roles()
        in_folders = (job.format or (found.labels.format if found else None)) == "folders"
        kinds: dict[str | int, str] = {"labels": tr("The label file")}
        current: str | int = "folders" if in_folders else "labels"
        if found and sum(role in ("class", "text") for role in roles) == 1:
            usable = (place for place, role in enumerate(roles) if role in ("class", "text", "ignore", "id"))
            kinds = {
                place: tr("Column {number}: {title}", number=place + 1, title=found.column_titles[place][:30])
                for place in usable
            }
            current = next(place for place, role in enumerate(roles) if role in ("class", "text"))
        kinds |= {
            "folders": tr("The image's folder"),
            "first": tr("The name's first characters"),
            "piece": tr("A piece of the name"),
            "pattern": tr("A pattern (advanced)"),
        }
        number, mark = 1, "_"
        if job.label_pattern:
            current, number, mark = _understood(job.label_pattern)
        self.kind.offer(kinds, current)
        self.mark.offer({mark: tr("by “{mark}”", mark=mark) for mark in _MARKS}, mark)
        set_quietly(self.number, number)
        self.pattern.setText(job.label_pattern or "")
        self.number.setVisible(current in ("first", "piece"))
        self.mark.setVisible(current == "piece")
        self.pattern.setVisible(current == "pattern")

    def _choose(self, kind: str | int) -> None:
        job = self._choices.values
        label_format = None if job.format in ("folders", "filename") else job.format
        if isinstance(kind, int):
            roles = self._roles()
            role = "text" if "text" in roles else "class"
            columns = [role if place == kind else "ignore" if old == role else old for place, old in enumerate(roles)]
            self._choices.set(columns=columns, label_pattern=None)
        elif kind == "folders":
            self._choices.set(format="folders", label_pattern=None)
        elif kind == "labels":
            others = [other.format for other in self._detected.alternatives] if self._detected else []
            in_folders = self._detected and self._detected.labels.format == "folders"
            self._choices.set(format=others[0] if others and in_folders else label_format, label_pattern=None)
        else:
            set_quietly(self.number, 3 if kind == "first" else 1)
            self._set_pattern(kind)

    def _set_pattern(self, kind: str) -> None:
        job, number = self._choices.values, self.number.value()
        patterns = {"first": first_characters(number), "piece": piece_of_name(number, self.mark.value)}
        self._choices.set(
            label_pattern=patterns.get(kind, r"^(\D+)"),
            format=job.format if job.label_paths and job.format != "folders" else None,
        )
