"""The job as the user has chosen it so far, and their edits. Every control reads from here and writes to here."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from ...model.edits import Edits, SampleEdits
from ...model.errors import StudioError, UsageError
from ...model.job import Job
from ...model.options import READING
from ..events import Event
from ..history import History, Step, Values

# These say how someone likes to work rather than what one dataset is, and so are remembered between runs.
_PREFERENCES = ("compression", "quality", "index", "workers")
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
_DEFAULTS = Job(".")


def default_output(images: Path, single_file: bool) -> Path:
    """An output beside the images, or in the home folder if that place is read-only."""
    parent = images.parent
    is_writable = os.access(parent, os.W_OK) and parent.stat().st_mode & 0o222
    name = images.name or "images"
    return (parent if is_writable else Path.home()) / (f"{name}.tfrecord" if single_file else f"{name}-records")


class Choices:
    """The options in `values`, the edits of single samples in `sample_edits`, and the history of both.

    `values` never has `leave_out` or `relabel`, since those name samples by their keys rather than by their ids.
    """

    def __init__(self, preferences: dict[str, Any]) -> None:
        self.options_changed: Event[()] = Event()
        self.samples_edited: Event[()] = Event()
        self.sources_chosen: Event[()] = Event()
        self.refused: Event[StudioError] = Event()
        self.history = History(self._apply)
        self.values = _DEFAULTS
        self.sample_edits = SampleEdits()
        self._has_images = False
        self._output_is_chosen = False
        remembered = {name: value for name, value in preferences.items() if name in _PREFERENCES}
        with suppress(UsageError, TypeError):  # The settings were edited by hand, and the defaults will do.
            self.values = replace(_DEFAULTS, **remembered)

    @property
    def job(self) -> Job | None:
        """The options, once there is an image folder."""
        return self.values if self._has_images else None

    @property
    def edits(self) -> Edits:
        return structs.replace(Edits.of(self.values), samples=self.sample_edits)

    def preferences(self) -> dict[str, Any]:
        return {name: getattr(self.values, name) for name in _PREFERENCES}

    def set(self, **options: Any) -> None:
        """Change options. A value that a job cannot have is not taken, and `refused` says why."""
        self._apply(options)

    def edit(self, title: str, **values: Any) -> None:
        """Change options or `sample_edits` as one step that can be undone. `title` is marked with `N_`."""
        before = {name: self.sample_edits if name == "sample_edits" else getattr(self.values, name) for name in values}
        if before != values:
            self.history.do(Step(title, before, values))

    def remember_keys(self, keys: Mapping[int, str]) -> None:
        """Keep the keys behind these sample ids, so that their edits can be named and saved without the labels."""
        self.sample_edits = structs.replace(self.sample_edits, keys={**self.sample_edits.keys, **keys})

    def set_output(self, output: Path | None) -> None:
        """Without an output, one is made up from the image folder's name."""
        self._output_is_chosen = output is not None
        self.set(output=output)

    def set_sources(self, images: Path | None, labels: list[Path], same_dataset: bool = False) -> None:
        """Guesses that were corrected for other labels, and edits of other images, do not carry over."""
        outdated: tuple[str, ...] = ()
        if self._has_images and images != self.values.image_folder and not same_dataset:
            outdated = _ABOUT_ONE_DATASET
            self.sample_edits = SampleEdits()
            self.history.clear()
        elif tuple(labels) != self.values.label_paths:
            outdated = _ABOUT_ONE_LABEL_FILE
        self._has_images = images is not None
        self._take_sources(
            {name: getattr(_DEFAULTS, name) for name in outdated} | {"images": images or ".", "labels": labels}
        )

    def load(self, job: Job) -> None:
        self.history.clear()
        self.sample_edits = SampleEdits.of(job)
        self._has_images = True
        self._output_is_chosen = job.output is not None
        self._take_sources(
            {field.name: getattr(job, field.name) for field in fields(job)} | {"leave_out": (), "relabel": {}}
        )

    def _take_sources(self, options: Values) -> None:
        self._take_options(options)
        self.sources_chosen.emit()
        self.options_changed.emit()

    def _apply(self, values: Values) -> None:
        options = dict(values)
        self.sample_edits = options.pop("sample_edits", self.sample_edits)
        if not options:
            self.samples_edited.emit()
            return
        error = self._take_options(options)
        self.options_changed.emit()  # After a refusal too, so that the controls go back to the values that hold.
        if error:
            self.refused.emit(error)

    def _take_options(self, options: Values) -> UsageError | None:
        try:
            if self._output_is_chosen:
                self.values = replace(self.values, **options)
                return None
            without_output: dict[str, Any] = {**options, "output": None}  # The made-up one may not fit the options.
            job = replace(self.values, **without_output)
            if self._has_images:
                job = replace(job, output=default_output(job.image_folder, job.layout == "raw" and not job.shards))
            self.values = job
        except UsageError as error:
            return error
        return None
