"""A conversion as the window runs it: asked for, confirmed, written, and reported."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...conversion.saving import save_job_file
from ...model.errors import StudioError
from ...model.findings import NEAR_DUPLICATES
from ...model.job import Job
from ...model.language import tr
from ...model.progress import ProgressEvent
from ...model.stage_options import WriteOptions
from ...model.status import Status
from ...output.destination import Destination
from ..events import Event, MainLoop, Timer
from ..runner import Runner
from . import calls
from .choices import Choices
from .label_watcher import LabelSweep
from .preview import Preview
from .search import DatasetSearch

if TYPE_CHECKING:
    from ...conversion.report import Report

EarlierOutput = Literal["overwrite", "backup", "rename"]
_WARN_ABOVE_SHARE = 0.05
_MAX_CLASSES_NAMED = 5
_SECONDS_BETWEEN_TRIES = 0.05


class Conversion:
    """After `request`, `ready` comes once the preview is current. Its listener asks the user, and then calls `start`."""

    def __init__(self, loop: MainLoop, choices: Choices, preview: Preview, search: DatasetSearch) -> None:
        self.changed: Event[()] = Event()
        self.ready: Event[()] = Event()
        self.starting: Event[Path] = Event()  # With the folder whose files may be replaced.
        self.finished: Event[()] = Event()
        self.failed: Event[StudioError] = Event()
        self.runner = Runner(loop)
        self.report: Report | None = None
        self.left_out = 0  # How many of the report's skipped images the user wanted left out.
        self.waiting = False  # For the check to end.
        self.publishing = False  # It is too late to cancel, since the files are getting their names.
        self.resume = False
        self._choices = choices
        self._preview = preview
        self._search = search
        self._retry = Timer(loop, _SECONDS_BETWEEN_TRIES, self.go_on)
        self._next_step = Timer(loop, 0, self.go_on)
        self._sweep: LabelSweep | None = None

    @property
    def busy(self) -> bool:
        return self.runner.busy or self.waiting

    @property
    def possible(self) -> bool:
        """Whether there is something to write, or may be once the check has ended."""
        view = self._preview.view
        if self._choices.job is None or view is None or self._preview.error or view.labels.detected.is_ambiguous:
            return False
        return self._preview.checking or view.checked is None or view.count(Status.WRITTEN) > 0

    @property
    def files(self) -> list[Path]:
        """The shards that were written."""
        return [file.path for file in self.report.files] if self.report else []

    def can_resume(self) -> bool:
        return self.possible and not self.busy and self._destination().has_finished_shards()

    def replaces_output(self) -> bool:
        return bool(self._destination().earlier_files())

    def warnings(self) -> list[str]:
        """What the user should hear before converting. Their own edits are no news."""
        view = self._preview.view
        if view is None or self.resume:
            return []
        warnings = []
        if self._sweep and self._sweep.found_change:
            warnings.append(tr("The labels have changed on disk. Until you reload, the ones shown here are converted."))
        skipped = view.count(Status.SKIPPED)
        if skipped > _WARN_ABOVE_SHARE * len(view):
            warnings.append(tr("{skipped:,} of {total:,} images would be skipped.", skipped=skipped, total=len(view)))
            warnings.append(view.likely_cause() or "")
        if vanished := view.problems.groups().get("class-vanished"):
            warnings += [problem.message for problem in vanished.first(_MAX_CLASSES_NAMED)]
        plan = self._preview.plan
        if plan and self._preview.growth.keeps:  # No earlier image is moved to fill a split.
            empty = [name for name in plan.shares if name not in plan.sample_counts()]
            warnings += [tr("The split “{name}” is empty, and gets no file.", name=name) for name in empty]
        return warnings

    def request(self, resume: bool = False) -> None:
        self.waiting = True
        self.resume = resume
        self._sweep = None
        if self._preview.growth.is_outdated:
            self._preview.plan_again()
        self._search.resume_for_conversion()
        self.go_on()

    def go_on(self) -> None:
        """If a request is waiting and nothing holds it up any more, say that it is ready."""
        if self._preview.working or self._search.quick_runner.busy:  # Near-duplicates decide the splits.
            self._sweep = None  # Its labels may be about to be replaced.
        elif self.waiting:
            if not self.runner.idle:  # A cancelled run still holds the output's lock.
                self._retry.start()
                return
            if not self._advance_sweep():
                self._next_step.start()
                self.changed.emit()
                return
            self.waiting = False
            if self._preview.current and self.possible:
                self.changed.emit()
                self.ready.emit()
        self.changed.emit()

    def go_on_soon(self) -> None:
        """`ready` leads to a question, so the event's other listeners must have had their turn."""
        if self.waiting:
            self._next_step.start()
        else:
            self.go_on()

    def start(self, earlier_output: EarlierOutput | None = None) -> None:
        """Write the labels and edits that are on show. `earlier_output` says what to do if the output exists."""
        view = self._preview.view
        if view is None:
            return
        self._preview.growth.hold()
        if earlier_output == "rename":
            self._choices.set_output(self._destination().unused_output())
        job = replace(
            self._preview.growth.job(self._choices.values),
            find=tuple(
                kind for kind in self._choices.values.find if kind == NEAR_DUPLICATES
            ),  # The rest change no record.
            model=None,
            resume=self.resume,
            overwrite=earlier_output == "overwrite",
            backup=earlier_output == "backup",
        )
        self.forget_result()
        self.left_out = view.count(Status.LEFT_OUT)
        self.publishing = False
        self.starting.emit(self._destination().folder)
        self.runner.start(calls.convert, job, view.labels, view.dataset.edits, done=self._finish, failed=self._fail)

    def save_job(self, job: Job, path: Path) -> None:
        """Write a job file, unless the job reads `path`. Raises StudioError."""
        view = self._preview.view
        save_job_file(job, path, None if view is None else view.labels)

    def cancel(self) -> None:
        self.waiting = False
        if self.runner.busy:
            self.runner.cancel()
            self._release(is_written=False)
        self.changed.emit()

    def forget_result(self) -> None:
        if self.report:
            self.report = None
            self.changed.emit()

    def note_progress(self, event: ProgressEvent) -> None:
        if event.stage == "publish":
            self.publishing = True
            self.changed.emit()

    def close(self) -> None:
        self._retry.stop()
        self._next_step.stop()
        self.runner.close()

    def _advance_sweep(self) -> bool:
        """Look for a change of the labels that the user has not been told of yet. True once that is settled."""
        view = self._preview.view
        if view is None or (self._sweep is None and self._preview.labels_are_outdated):
            return True
        self._sweep = self._sweep or LabelSweep(view.labels.stamps)
        return self._sweep.advance()

    def _destination(self) -> Destination:
        return Destination.of(WriteOptions.of(self._choices.values))

    def _finish(self, result: tuple[Report, dict[str, dict[str, int]]]) -> None:
        self.report, label_maps = result
        self.publishing = False
        self._preview.add_label_maps(label_maps)
        self._release(is_written=True)
        self.finished.emit()

    def _fail(self, error: StudioError) -> None:
        self.publishing = False
        self._release(is_written=False)
        self.failed.emit(error)

    def _release(self, is_written: bool) -> None:
        self._preview.growth.release(is_written)
        if self._preview.growth.is_outdated:
            self._preview.plan_again()
