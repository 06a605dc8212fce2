"""The job as the user has chosen it so far. Every control reads from here and writes to here."""

import os
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from ...core.model.errors import UsageError
from ...core.model.job import Job
from ...core.model.options import READING

# Options that say how someone likes to work rather than what one dataset is, and so are remembered.
_HABITS = ("compression", "quality", "index", "workers")
_ABOUT_ONE_DATASET = (
    *(option.field for option in READING if option.field not in ("check", "strict")),
    "charset",
    "pad_text",
    "rename_keys",
)
_ABOUT_ONE_LABEL_FILE = (
    "task",
    "format",
    "encoding",
    "separator",
    "header_line",
    "sheet",
    "columns",
    "box_format",
    "box_units",
    "label_pattern",
)


def default_output(images: Path, single_file: bool) -> Path:
    """Beside the images, or in the home folder if that place is read-only."""
    parent = images.parent
    if not (os.access(parent, os.W_OK) and parent.stat().st_mode & 0o222):
        parent = Path.home()
    return parent / (f"{images.name or 'images'}.tfrecord" if single_file else f"{images.name or 'images'}-records")


class _Decision(QUndoCommand):
    def __init__(self, choices: "Choices", title: str, values: dict[str, Any]) -> None:
        super().__init__(title)
        self._choices, self._after = choices, values
        self._before = {name: getattr(choices.values, name) for name in values}

    def redo(self) -> None:
        self._choices.set(**self._after)

    def undo(self) -> None:
        self._choices.set(**self._before)


class Choices(QObject):
    """`changed` has the set of changed fields; `refused` says why a value was not taken."""

    changed = Signal(object)
    refused = Signal(object)

    def __init__(self, parent: QObject, habits: dict[str, Any]) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self)
        self.values = self._defaults = Job(".")
        self._has_images = self._output_chosen = False
        try:
            self.values = replace(self.values, **{name: value for name, value in habits.items() if name in _HABITS})
        except (UsageError, TypeError):  # Settings that were edited by hand.
            self.values = self._defaults

    @property
    def job(self) -> Job | None:
        return self.values if self._has_images else None

    def habits(self) -> dict[str, Any]:
        return {name: getattr(self.values, name) for name in _HABITS}

    def set(self, **values: Any) -> None:
        self._take(values)

    def decide(self, title: str, **values: Any) -> None:
        """A change that can be undone."""
        if any(getattr(self.values, name) != value for name, value in values.items()):
            self.undo.push(_Decision(self, title, values))

    def set_output(self, output: Path | None) -> None:
        self._output_chosen = output is not None
        self.set(output=output)

    def set_sources(self, images: Path | None, labels: list[Path], same_dataset: bool = False) -> None:
        """Guesses that were corrected for other labels, and decisions about other images, do not carry over."""
        other_images = self._has_images and images != self.values.image_folder and not same_dataset
        other_labels = tuple(labels) != self.values.label_paths
        stale: tuple[str, ...] = _ABOUT_ONE_LABEL_FILE if other_labels else ()
        if other_images:
            stale = _ABOUT_ONE_DATASET
            self.undo.clear()
        self._has_images = images is not None
        self._take(
            {name: getattr(self._defaults, name) for name in stale} | {"images": images or ".", "labels": labels},
            {"images"},
        )

    def load(self, job: Job) -> None:
        self.undo.clear()
        self._has_images, self._output_chosen = True, job.output is not None
        self._take({field.name: getattr(job, field.name) for field in fields(job)}, {"images"})

    def _take(self, values: dict[str, Any], announced: Iterable[str] = ()) -> None:
        old = self.values
        try:
            new = replace(old, **(values if self._output_chosen else values | {"output": None}))
            if self._has_images and not self._output_chosen:
                new = replace(new, output=default_output(new.image_folder, new.layout == "raw" and not new.shards))
        except UsageError as error:
            self.changed.emit(frozenset())  # The controls go back to the values that hold.
            self.refused.emit(error)
            return
        self.values = new
        self.changed.emit(
            frozenset(announced)
            | {field.name for field in fields(new) if getattr(new, field.name) != getattr(old, field.name)}
        )
