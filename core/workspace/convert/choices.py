"""The job as the user has chosen it so far, and their edits. Every control reads from here and writes to here."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from ...model.disk import folder_name, on_disk
from ...model.edits import Edits, SampleEdits
from ...model.errors import StudioError, UsageError
from ...model.job import Job
from ..events import Event
from ..history import History, Step, Values
from .consequences import with_consequences
from .draft import DEFAULTS, PREFERENCES, Draft


def default_output(images: Path, single_file: bool) -> Path:
    """An output beside the images, or in the home folder if that place is read-only."""
    images = on_disk(images)
    parent = images.parent
    is_writable = os.access(parent, os.W_OK) and parent.stat().st_mode & 0o222
    name = folder_name(images) or "images"
    return (parent if is_writable else Path.home()) / (f"{name}.tfrecord" if single_file else f"{name}-records")


class Choices:
    """The options in `values`, the edits of single samples in `sample_edits`, and the history of both.

    `values` never has `leave_out`, `relabel` or `edits`, since those name samples by their keys rather than by their ids.
    """

    def __init__(self, preferences: dict[str, Any]) -> None:
        self.options_changed: Event[()] = Event()
        self.samples_edited: Event[()] = Event()
        self.sources_chosen: Event[()] = Event()
        self.refused: Event[StudioError] = Event()
        self.history = History(self._apply)
        self.values = DEFAULTS
        self.sample_edits = SampleEdits()
        self._has_images = False
        self._output_is_chosen = False
        remembered = {name: value for name, value in preferences.items() if name in PREFERENCES}
        with suppress(UsageError, TypeError):  # The settings were edited by hand, and the defaults will do.
            self.values = replace(DEFAULTS, **remembered)

    @property
    def job(self) -> Job | None:
        """The options, once there is an image folder."""
        return self.values if self._has_images else None

    @property
    def edits(self) -> Edits:
        return structs.replace(Edits.of(self.values), samples=self.sample_edits)

    @property
    def draft(self) -> Draft:
        """Everything that is chosen now. A made-up output is not part of it."""
        return Draft(
            values=self.values if self._output_is_chosen else replace(self.values, output=None),
            has_images=self._has_images,
            sample_edits=self.sample_edits,
            steps=self.history.steps,
        )

    def preferences(self) -> dict[str, Any]:
        return {name: getattr(self.values, name) for name in PREFERENCES}

    def set(self, **options: Any) -> None:
        """Change options, and unset those that contradict them. A wrong value is not taken, and `refused` says why."""
        self._apply(with_consequences(self.values, options))

    def edit(self, title: str, **values: Any) -> None:
        """Change options or `sample_edits` as one step that can be undone. `title` is marked with `N_`."""
        values = with_consequences(self.values, values)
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

    def take(self, draft: Draft, reload: bool = True) -> None:
        """Replace everything that is chosen. Without `reload`, labels are parsed again only if the options call for it."""
        self.values = draft.values
        self.sample_edits = draft.sample_edits
        self._has_images = draft.has_images
        self._output_is_chosen = draft.values.output is not None
        self._take_options({})
        self.history.replace_steps(draft.steps)
        if reload:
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
