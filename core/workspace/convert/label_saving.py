"""Saving the corrected labels from the window: what to offer, and the work in a child process."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...model.disk import on_disk
from ...model.errors import Cancelled, StudioError, as_studio_errors
from ...model.files import unused_path
from ...model.language import tr, tr_lazy
from ...model.progress import Progress, ProgressEvent
from ..events import MainLoop, Timer
from ..runner import Runner
from .choices import Choices
from .preview import Preview

if TYPE_CHECKING:  # These are imported late, so that the window opens sooner.
    from ...checking.checked import CheckedDataset
    from ...conversion.corrected.result import SavedLabels as SavedLabels
    from ...conversion.corrected.target import Target
    from ...model.job import Job

_SECONDS_BETWEEN_TRIES = 0.05
_NAME_ENDING = "_corrected"  # It sorts after the labels' own name, so that a search still finds those first.


def _is_writable(folder: Path) -> bool:
    return os.access(folder, os.W_OK)


def _save(job: Job, checked: CheckedDataset, target: Target, progress: Progress) -> SavedLabels:
    from ...conversion.corrected.save import save_corrected_labels

    return save_corrected_labels(job, checked, target, progress)


def _remove_stage(target: Target, progress: Progress | None = None) -> None:
    from ...conversion.corrected.save import remove_stage

    remove_stage(target)


class LabelSaving:
    """Saves the labels that are on show, with their edits. The user may go on editing meanwhile."""

    def __init__(self, loop: MainLoop, choices: Choices, preview: Preview) -> None:
        self.runner = Runner(loop)
        self._choices = choices
        self._preview = preview
        self._unfinished: Target | None = None  # Its stage may exist.
        self._failed: Callable[[StudioError], object] = lambda _: None
        self._error: StudioError | None = None
        self._is_publishing = False
        self._clean_up_timer = Timer(loop, _SECONDS_BETWEEN_TRIES, self._clean_up)

    @property
    def busy(self) -> bool:
        return self._unfinished is not None

    def why_not_now(self) -> str | None:
        """What must happen before labels can be saved. None if they can."""
        from ...conversion.corrected.formats import why_not_savable
        from ...conversion.corrected.target import only_one_source

        view = self._preview.view
        if self.busy:
            return tr("The labels are still being saved.")
        if view is None and not self._preview.checking:
            return tr("There are no labels to save.")
        if view is None or view.checked is None or self._preview.checking:
            return tr("The labels can be saved once the check has ended.")
        if view.labels.detected.is_ambiguous:
            return tr("First choose how the labels are read.")
        if view.labels.added:
            return str(only_one_source())
        if reason := why_not_savable(view.checked.dataset.task):
            return str(reason)
        if self._preview.error and view.checked.dataset.edits != self._choices.edits:
            return str(self._preview.error)
        return None

    def formats(self) -> dict[str, str]:
        """The title of each format that fits the task, by the format's name. The best comes first."""
        from ...conversion.corrected.formats import formats_for

        dataset = self._checked().dataset
        formats = formats_for(dataset.task, dataset.labels.detected.labels.format, dataset.labels.details)
        return {one.name: tr(one.title) for one in formats}

    def warning(self, format_name: str) -> str:
        """What to know before saving in a format: that masks or keypoints would be lost. Empty if they would not."""
        from ...conversion.corrected.formats import SAVE_FORMATS, lost_shapes

        return "\n".join(map(str, lost_shapes(self._checked().dataset.labels, SAVE_FORMATS[format_name])))

    def suggested_path(self, format_name: str, folder: Path | None = None) -> Path:
        """An unused path in `folder`. Without one it is beside the labels, or else as near them as it may be."""
        from ...conversion.corrected.target import Target

        job = self._choices.values
        labels = self._checked().dataset.labels
        sources = labels.detected.labels.paths
        stem = sources[0].stem if len(sources) == 1 and sources[0] != job.image_folder else "labels"
        name = f"{stem}{_NAME_ENDING}{self._ending(format_name)}"
        if folder:
            return unused_path(folder / name)
        source = on_disk(sources[0] if sources else job.image_folder)
        if source.suffix in (".yaml", ".yml"):  # Label files are looked for all over its folder.
            source = source.parent
        for parent in filter(_is_writable, source.parents):
            path = unused_path(parent / name)
            try:
                Target(path, format_name).require_usable(job, labels)
            except StudioError:
                continue
            return path
        return unused_path(Path.home() / name)

    def with_ending(self, path: Path, format_name: str) -> Path:
        """A path that was meant for another format, with the ending that suits this one."""
        from ...conversion.corrected.formats import SAVE_FORMATS

        endings = [save_format.suffix for save_format in SAVE_FORMATS.values()]
        stem = path.stem if path.suffix.lower() in endings else path.name
        return path.parent / f"{stem}{self._ending(format_name)}"

    def would_replace(self, path: Path, format_name: str) -> bool:
        """Whether something stands at the path. Raises StudioError if the labels cannot go there in any case."""
        from ...conversion.corrected.target import Target

        with as_studio_errors():
            target = Target.of(path, format_name)
            target.require_usable(self._choices.values, self._checked().dataset.labels)
            target.require_room(may_replace=True)
            return bool(target.existing_names())

    def start(
        self,
        path: Path,
        format_name: str,
        overwrite: bool,
        *,
        done: Callable[[SavedLabels], object],
        failed: Callable[[StudioError], object],
    ) -> None:
        """Ends in `done` or in `failed`, which gets Cancelled after `cancel`."""
        from ...conversion.corrected.target import Target

        target = Target.of(path, format_name)
        job = replace(self._preview.growth.job(self._choices.values), overwrite=overwrite)
        checked = replace(self._checked())  # A copy has no cached values, which the child need not be sent.
        self._unfinished = target
        self._failed = failed
        self._error = None
        self._is_publishing = False
        self.runner.start(_save, job, checked, target, done=partial(self._end, done), failed=self._stop)

    def cancel(self) -> None:
        """It has no effect once the labels are getting their name."""
        if self.busy and self._error is None and not self._is_publishing:
            self._stop(Cancelled(tr_lazy("Cancelled."), "cancelled"))

    def note_progress(self, event: ProgressEvent) -> None:
        self._is_publishing = event.stage == "publish"

    def close(self) -> None:
        self._clean_up_timer.stop()
        self.runner.close()
        if self._unfinished:
            with suppress(StudioError, OSError):  # Nobody is left to tell, and the next run clears the stage.
                _remove_stage(self._unfinished)

    def _checked(self) -> CheckedDataset:
        view = self._preview.view
        if view is None or view.checked is None:
            raise StudioError(tr_lazy("There are no labels to save."))
        return view.checked

    def _ending(self, format_name: str) -> str:
        """The ending of a file, or none for a folder. Other tools want a file for each split, unless it is a table."""
        from ...conversion.corrected.formats import SAVE_FORMATS

        has_splits = self._preview.growth.is_dealt or any(self._checked().sample_index.used_split_names)
        if has_splits and format_name != "csv":
            return ""
        return SAVE_FORMATS[format_name].suffix or ""

    def _stop(self, error: StudioError) -> None:
        """A process that is stopped, or dies, cannot remove its stage. Another does, before the error is passed on."""
        self._error = error
        self.runner.cancel()
        self._clean_up()

    def _clean_up(self) -> None:
        if not self.runner.idle:  # The stopped process still holds the stage's lock.
            self._clean_up_timer.start()
            return

        def finish(_: object) -> None:
            self._end(self._failed, self._error)

        if self._unfinished and self._unfinished.destination.stage.exists():
            self.runner.start(_remove_stage, self._unfinished, done=finish, failed=finish)
        else:
            finish(None)

    def _end(self, listener: Callable[[Any], object], outcome: object) -> None:
        self._unfinished = None
        listener(outcome)
