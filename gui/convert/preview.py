"""Keeping a checked dataset in step with the user's choices."""

import os
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.model.dataset import Dataset
from ...core.model.errors import StudioError
from ...core.model.job import Job
from ...core.model.options import READING, WRITING
from .. import jobs
from ..background import Background
from ..tasks import Runner
from .choices import Choices

if TYPE_CHECKING:
    from ...core.checking.check import Checked
    from ...core.conversion.plan import Plan
    from ...core.inspection.statistics import Chart

_CHANGE_THE_CHECK = {"images", "labels", "layout", "resize", "fit", "max_side", "charset", "pad_text"} | {
    option.field for option in READING if option.field != "strict"
}
_CHANGE_THE_PLAN = {"output", *(option.field for option in WRITING)}
_FILES_PER_LOOK = 2000


def _any_changed(stamps: jobs.Stamps, first: int) -> bool:
    for place in range(first, first + min(len(stamps), _FILES_PER_LOOK)):
        path, *stamp = stamps[place % len(stamps)]
        try:
            status = os.stat(path)
        except OSError:
            return True
        if [status.st_size, status.st_mtime_ns] != stamp:
            return True
    return False


def _import_ahead() -> None:
    """What thumbnails need, while the child process starts and not on the window's thread."""
    import_module("...core.checking.images", __package__)


class Preview(QObject):
    """`dataset` comes when the labels are read, `checked` when the images are, and `plan` last.

    The old ones stay on show while new ones are made; `current` says whether they fit the choices.
    """

    restarted = Signal()
    labels_read = Signal()
    images_checked = Signal()
    planned = Signal()
    failed = Signal(object)
    labels_changed = Signal()

    def __init__(self, parent: QObject, choices: Choices) -> None:
        super().__init__(parent)
        self._choices = choices
        self.job: Job | None = None
        self.dataset: Dataset | None = None
        self.checked: Checked | None = None
        self.charts: list[Chart] = []
        self.plan: Plan | None = None
        self.error: StudioError | None = None
        self.runner, self._planner = Runner(self), Runner(self)
        self._pause = QTimer(self, singleShot=True, interval=120)  # Two quick changes make one preview.
        self._pause.timeout.connect(self._start)
        self._stamps: jobs.Stamps | None = None
        self._looked, self._looking = 0, Background(self)
        self._looking.ready.connect(self._tell_of_change)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._look_at_label_files)
        choices.changed.connect(self._follow)

    @property
    def working(self) -> bool:
        return self._pause.isActive() or self.runner.busy or self._planner.busy

    @property
    def current(self) -> bool:
        return not self.working and self.checked is not None and self.error is None

    def reload(self) -> None:
        self.runner.cancel()
        self._planner.cancel()
        self._clock.stop()
        self._looking.forget()
        self.error = None
        self._pause.start()
        self.restarted.emit()

    def _follow(self, changed: frozenset[str]) -> None:
        if changed & _CHANGE_THE_CHECK:
            self.reload()
        elif changed & _CHANGE_THE_PLAN and self.checked and not (self._pause.isActive() or self.runner.busy):
            self._make_plan()

    def _start(self) -> None:
        if job := self._choices.job:
            self._looking.request("import", _import_ahead)
            self.runner.start(
                jobs.preview,
                job,
                done=self._take_checked,
                failed=self._fail,
                partial=lambda read: self._take_labels(job, *read),
            )
        else:
            self._fail(None)

    def _take_labels(self, job: Job, dataset: Dataset, stamps: jobs.Stamps) -> None:
        self.job, self.dataset, self._stamps, self.checked, self.plan = job, dataset, stamps, None, None
        self._clock.start()
        self.labels_read.emit()

    def _take_checked(self, result: tuple["Checked", list["Chart"]]) -> None:
        self.checked, self.charts = result
        if self.dataset:
            self.dataset = replace(self.checked.dataset, lines=self.dataset.lines)
        self._make_plan()
        self.images_checked.emit()

    def _make_plan(self) -> None:
        if self.checked:
            self.error = None
            task, sample_index = self.checked.dataset.task, self.checked.sample_index
            self._planner.start(
                jobs.plan, self._choices.values, task, sample_index, done=self._take_plan, failed=self._refuse_plan
            )

    def _take_plan(self, plan: "Plan") -> None:
        self.plan = plan
        self.planned.emit()

    def _refuse_plan(self, error: StudioError) -> None:
        self.plan, self.error = None, error
        self.planned.emit()

    def _fail(self, error: StudioError | None) -> None:
        self.job = self.dataset = self.checked = self.plan = None
        self.error = error
        self.failed.emit(error)

    def _look_at_label_files(self) -> None:
        if stamps := self._stamps:
            first, self._looked = self._looked, self._looked + _FILES_PER_LOOK
            self._looking.request(None, lambda: _any_changed(stamps, first))

    def _tell_of_change(self, _: object, changed: bool) -> None:
        if changed:
            self._clock.stop()
            self.labels_changed.emit()
