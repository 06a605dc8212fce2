"""Keeping a checked dataset in step with the user's choices, by redoing only the stages that a change touches."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from msgspec import structs

from ...model.edits import Edits
from ...model.errors import StudioError
from ...model.findings import Findings
from ...model.job import Job
from ...model.labels import Labels
from ...model.stage_options import ReadOptions, TransformOptions, WriteOptions
from ..events import Event, MainLoop, Timer
from ..runner import Runner
from . import calls
from .calls import ParsedLabels, SampleSplits, Summary
from .choices import Choices
from .edit_follower import EditFollower
from .growth import Growth
from .label_watcher import LabelWatcher

if TYPE_CHECKING:
    from ...checking.checked import CheckedDataset, ImageCheck
    from ...conversion.plan import Plan
    from ...inspection.statistics import Chart
    from .dataset_view import DatasetView

_SECONDS_TO_SETTLE = 0.12  # Two quick changes start one process.


def _checked_options(job: Job) -> TransformOptions:
    """The JPEG quality changes nothing that the check finds."""
    options = TransformOptions.of(job)
    return structs.replace(options, resizing=options.resizing._replace(quality=0))


class Preview:
    """What would be written. `view` comes once the labels are parsed and is replaced at each change; `plan` comes last.

    The old ones stay on show while new ones are made, and `current` says whether they fit the choices. Edits and writing
    options read no file, transform options look at the images again, and only reading options and `reload` parse again.
    """

    def __init__(self, loop: MainLoop, choices: Choices, taken_labels: frozenset[Path] | None = None) -> None:
        """The preview of one further source is given the labels that the others have taken, and ends with the check."""
        self.restarted: Event[()] = Event()  # The labels are about to be parsed, or the images to be checked.
        self.labels_parsed: Event[()] = Event()
        self.view_changed: Event[()] = Event()
        self.summarised: Event[()] = Event()  # There are new charts, and a new plan or error.
        self.failed: Event[()] = Event()  # There is no view any more; `error` says why, if there is a job.
        self.changed_on_disk: Event[()] = Event()
        self.view: DatasetView | None = None
        self.charts: list[Chart] = []
        self.plan: Plan | None = None
        self.splits: SampleSplits | None = None
        self.error: StudioError | None = None
        self.labels_are_outdated = False
        self.runner = Runner(loop)
        self.edit_follower = EditFollower(loop, self._take_edited, self._summarise_soon)
        self.growth = Growth(choices)
        self._taken_labels = taken_labels
        self._loop = loop
        self._choices = choices
        self._summariser = Runner(loop)
        self._start_timer = Timer(loop, _SECONDS_TO_SETTLE, self._start)
        self._summary_timer = Timer(loop, _SECONDS_TO_SETTLE, self._summarise)
        self._watcher: LabelWatcher | None = None
        self._followed: Job | None = None
        self._edits = Edits()
        self._labels: Labels | None = None  # None while they must be parsed.
        self._checked: CheckedDataset | None = None  # What edits are applied to. It is shown only once it is counted.
        self._edit_error: StudioError | None = None

    @property
    def checking(self) -> bool:
        """Whether the counts on show are about to change."""
        return self._start_timer.active or self.runner.busy or self.edit_follower.busy

    @property
    def working(self) -> bool:
        return self.checking or self._summary_timer.active or self._summariser.busy

    @property
    def has_labels(self) -> bool:
        """Whether the labels on show are whole, and are those of the choices."""
        return self._labels is not None

    @property
    def current(self) -> bool:
        return not self.working and self.view is not None and self.view.checked is not None and self.error is None

    def clear(self) -> None:
        """Take the view away, since another dataset is about to be read."""
        self._fail(None)

    def reload(self) -> None:
        """Parse the label files again."""
        self._labels = None
        self.labels_are_outdated = False
        self.edit_follower.stop_making()
        self._stop_watching()
        self._restart()

    def follow(self) -> None:
        """Do what the choices' latest change calls for."""
        before = self._followed
        job = self._choices.job
        self._followed = job
        if job is None or before is None:
            return
        is_edited = self._edits != self._choices.edits
        has_failed = self.view is None and not self.checking
        if ReadOptions.of(job) != ReadOptions.of(before) or (has_failed and (is_edited or job != before)):
            self.reload()
        elif _checked_options(job) != _checked_options(before):
            self._restart()
        if is_edited:
            self.edit_follower.stop_making()
        if self._take_earlier_ids() or is_edited or bool(job.split) != bool(before.split):
            self._apply_edits()
        elif WriteOptions.of(job) != WriteOptions.of(before) or job.base != before.base:
            self._summarise_soon()

    def plan_again(self) -> None:
        """The earlier result has changed, or whether it is kept."""
        if self._take_earlier_ids():
            self._apply_edits()
        else:
            self._summarise_soon()

    def set_findings(self, findings: Findings) -> None:
        """They hold until the images are checked again."""
        if self._checked is not None:
            self._checked = replace(self._checked, findings=findings)
            self._apply_edits()

    def add_label_maps(self, label_maps: Mapping[str, Mapping[str, int]]) -> None:
        """Hold later edits against these too, such as the one that a conversion has just written."""
        if self._labels is not None and self._labels.classes.label_map is None:
            nearby_maps = {**self._labels.classes.nearby_maps, **label_maps}
            classes = structs.replace(self._labels.classes, nearby_maps=nearby_maps)
            self._labels = structs.replace(self._labels, classes=classes)

    def close(self) -> None:
        self.edit_follower.stop_making()
        self._stop_work()
        self._start_timer.stop()
        self._stop_watching()
        self.runner.close()
        self.edit_follower.close()
        self._summariser.close()

    def _take_earlier_ids(self) -> bool:
        """Give the labels the ids that are kept. Returns whether the view is then outdated."""
        if self._labels is None or self.view is None:
            return False
        from ...dataset import resolve

        is_outdated = self._checked is not None and self._checked.keeps_splits == self.growth.is_dealt
        if self._labels.classes.earlier == self.growth.ids:
            return is_outdated
        self._labels = self._labels.with_earlier_ids(self.growth.ids)
        with suppress(StudioError):  # Applying the edits will show it.
            has_same_ids = resolve(self._labels, self._edits, self.view.dataset).classes == self.view.classes
            return is_outdated or not has_same_ids or self._edit_error is not None
        return True

    def _stop_work(self) -> None:
        self.runner.cancel()
        self.edit_follower.cancel()
        self._summariser.cancel()
        self._summary_timer.stop()

    def _stop_watching(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def _restart(self) -> None:
        self._stop_work()
        self._followed = self._choices.job
        self.error = None
        self._start_timer.start()
        self.restarted.emit()

    def _start(self) -> None:
        job = self._choices.job
        if job is None:
            self._fail(None)
            return
        edits = self._choices.edits
        done = partial(self._take_check, edits)
        if self._labels is not None:
            self.runner.start(calls.check, job, self._labels, edits, done=done, failed=self._fail)
            return
        arguments = (job, edits, self._taken_labels or frozenset())
        self.runner.start(calls.parse_and_check, *arguments, done=done, failed=self._fail, offered=self._take_labels)
        # What showing the labels needs is imported while the process starts, and not on the main loop.
        Thread(target=import_module, args=(f"{__package__}.dataset_view",), daemon=True).start()

    def _take_labels(self, parsed: ParsedLabels) -> None:
        from ...dataset import resolve
        from .dataset_view import DatasetView

        labels = parsed.labels.with_earlier_ids(self.growth.ids)
        if labels.is_complete:
            self._labels = labels
            self._watcher = LabelWatcher(self._loop, labels.stamps, self._notice_change_on_disk)
        elif self.view is not None and self.view.labels.is_complete and self.view.labels.is_same_set(labels):
            return  # Showing the first rows again would lose the user's filter and place.
        self.edit_follower.stop_making()
        self.edit_follower.cancel()
        try:
            dataset = resolve(labels, self._choices.edits)
        except StudioError as error:
            self._fail(error)
            return
        if self.view is not None and labels.is_complete:  # Only the old labels know the samples that have gone.
            self._choices.remember_keys(self.view.labels.keys_of(dataset.unmatched_ids))
        self._edits = self._choices.edits
        self._checked = None
        self.view = DatasetView.of(dataset, TransformOptions.of(self._choices.values), parsed.problems)
        self.plan = None
        self.splits = None
        self.charts = []
        self.labels_parsed.emit()
        self.view_changed.emit()

    def _take_check(self, edits: Edits, image_check: ImageCheck) -> None:
        """The check was made under `edits`, and the user may have made more since."""
        from ...checking.checked import CheckedDataset
        from ...dataset import resolve

        if self.view is None or self._labels is None:
            return
        self._checked = CheckedDataset(resolve(self._labels, edits, self.view.dataset), image_check)
        self._apply_edits()

    def _apply_edits(self) -> None:
        from ...dataset import resolve

        self._edits = self._choices.edits
        view = self.view
        if view is None:
            return
        self._summariser.cancel()
        self._summary_timer.stop()
        try:
            dataset = resolve(view.labels if self._labels is None else self._labels, self._edits, view.dataset)
        except StudioError as error:
            self.edit_follower.cancel()
            self._edit_error = error
            self._take_summary(Summary(self.charts, None, error))
            return
        self._edit_error = None
        self.error = None
        if dataset.added != view.dataset.added:
            self.splits = None  # They are of other samples.
        self.view = replace(view, dataset=dataset)
        if self._checked is not None:
            self.edit_follower.start(replace(self._checked, keeps_splits=not self.growth.is_dealt), dataset)
        if self._checked is None or self.edit_follower.takes_long:
            self.view_changed.emit()

    def _take_edited(self, checked: CheckedDataset) -> None:
        if self.view is not None:
            self._checked = checked
            self.view = replace(self.view, checked=checked, rules=checked.image_check.rules)
            self._summarise_soon()
            self.view_changed.emit()

    def _summarise_soon(self) -> None:
        if self._taken_labels is None and not self.checking and not self._edit_error:
            self._summariser.cancel()
            self._summary_timer.start()

    def _summarise(self) -> None:
        if dataset := None if self.view is None else self.view.for_planning():
            arguments = (self._choices.values, dataset, self.growth.request())
            self._summariser.start(
                calls.summarise,
                *arguments,
                done=self._take_summary,
                failed=lambda error: self._take_summary(Summary([], None, error)),
            )

    def _take_summary(self, summary: Summary) -> None:
        if summary.plan:
            self.growth.take(summary.earlier)
            if self._take_earlier_ids():  # Only this summary has told which ids are kept.
                self._apply_edits()
                return
        self.charts, self.plan, self.error, self.splits, _ = summary
        self.summarised.emit()

    def _fail(self, error: StudioError | None) -> None:
        self.edit_follower.stop_making()
        self._stop_work()
        self._stop_watching()
        self._labels = None
        self._checked = None
        self.view = None
        self.plan = None
        self.splits = None
        self.charts = []
        self.growth.take(None)
        self.error = error
        self.failed.emit()

    def _notice_change_on_disk(self) -> None:
        self.labels_are_outdated = True
        self.changed_on_disk.emit()
