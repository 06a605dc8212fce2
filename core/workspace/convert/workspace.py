"""The Convert tab's workspace."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...model.disk import may_be_folder
from ...model.edits import SampleEdits
from ...model.errors import StudioError
from ...model.job import Job
from ...model.labels import LabelSet
from ...model.language import N_
from ...model.rivals import Rival
from ..events import MainLoop, disconnect_listeners
from ..finding.model_access import ModelAccess
from ..runner import Runner
from . import calls
from .added_sources import AddedSources
from .browsing import DatasetBrowsing
from .choices import Choices
from .conversion import Conversion
from .draft import DEFAULTS, EDIT_OPTIONS, values_of
from .editing import Editing
from .keeping.keeper import EditKeeper
from .keeping.kept_file import KeptDataset
from .keeping.sessions import Sessions
from .label_saving import LabelSaving
from .picking import Picking
from .preview import Preview
from .review import DatasetReview
from .search import DatasetSearch
from .target_formats import TargetFormats


class ConvertWorkspace:
    """All the state of the Convert tab: the `choices`, their `preview`, `editing` it, and its `conversion`."""

    def __init__(
        self, loop: MainLoop, preferences: dict[str, Any] | None = None, model: ModelAccess | None = None
    ) -> None:
        self.choices = Choices(preferences or {})
        self.target_formats = TargetFormats(self.choices)
        self.preview = Preview(loop, self.choices)
        self.growth = self.preview.growth
        self.added_sources = AddedSources(loop, self.choices, self.preview)
        self.keeper = EditKeeper(loop, self.choices, self.preview)
        self.editing = Editing(self.choices, self.preview)
        self.browsing = DatasetBrowsing(loop, self.preview)
        self.search = DatasetSearch(loop, model or ModelAccess(), self.browsing, self.choices, self.preview)
        self.review = DatasetReview(self.search, self.preview, self.editing)
        self.conversion = Conversion(loop, self.choices, self.preview, self.search)
        self.label_saving = LabelSaving(loop, self.choices, self.preview)
        self._report_writer = Runner(loop)
        self._sessions = Sessions(self.choices, self.preview, self.keeper)
        self._picking = Picking(self.choices, self._sessions, self.keeper.store)
        self._connect_parts()

    @property
    def has_edits(self) -> bool:
        return self.choices.draft.edit_count > 0

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether closing would lose edits of this or an earlier dataset, because they could not be written."""
        return self._sessions.has_unsaved

    def choose(self, images: Path | None, labels: list[Path]) -> None:
        """Take an image folder, or an image that stands for its folder, and the labels if there are any."""
        self._picking.choose(images, labels)

    def choose_folder(self, images: Path | None) -> None:
        """Take an image folder. The labels stay, unless they are those of the dataset that was open."""
        self._picking.choose_folder(images)

    def choose_labels(self, labels: list[Path], images: Path | None) -> None:
        """Take labels. The image folder is guessed from them, unless the user has named one."""
        self._picking.choose_labels(labels, images)

    def take_dropped(self, paths: list[Path]) -> None:
        """Each path is labels, an image folder, or an image that stands for its folder."""
        self._picking.take_dropped(paths)

    def move_to(self, folder: str) -> None:
        """Take a better image folder for the same labels."""
        self._picking.forget_guess()
        self._sessions.open(Path(folder), self.choices.values.label_paths, same_dataset=True)

    def switch_labels(self, labels: LabelSet) -> None:
        self._sessions.open_other_labels(labels)

    def choose_reading(self, rival: Rival) -> None:
        self.choices.edit(N_("Choose a reading"), **rival.options)

    def go_without_labels(self) -> None:
        """Take every image as it is, also where labels were picked that cannot be read."""
        if self.choices.values.label_paths:
            self._sessions.open(self.choices.values.image_folder, [])
        self.choices.edit(N_("Convert without labels"), task="unlabelled", format="none")

    def open_job(self, job: Job) -> None:
        """Show just what the job says. Other edits of its dataset stay kept, and are offered."""
        self._picking.forget_guess()
        self._sessions.open_job(job)

    def load_demo(self, folder: Path) -> Job:
        """The demo is a dataset like any other, so its edits come back."""
        from ...conversion.demo import make_demo

        job = make_demo(folder)
        self.new()
        self.choose(job.image_folder, list(job.label_paths))
        self.choices.set(masks=job.masks, find=job.find)
        self.choices.set_output(Path(job.output) if job.output else None)
        return job

    def new(self) -> None:
        """Empty the tab. The edits stay kept."""
        self._picking.forget_guess()
        self.target_formats.forget_task()
        self._sessions.open_nothing()

    def discard_edits(self) -> None:
        """Take back every edit, as one step that can be undone."""
        if self.has_edits and not self.conversion.runner.busy:
            self.choices.edit(N_("Discard edits"), sample_edits=SampleEdits(), **values_of(DEFAULTS, EDIT_OPTIONS))

    def last_edited(self) -> KeptDataset | None:
        """The dataset whose edits were kept last, of those whose image folder is still there."""
        return next((kept for kept in self.keeper.store.datasets() if may_be_folder(kept.images)), None)

    def reopen(self, kept: KeptDataset) -> None:
        """Open a dataset with these edits. The present ones stay kept."""
        self._picking.forget_guess()
        self._sessions.open_kept(kept)

    def whole_job(self) -> Job:
        """The job with every edit in it, as it is saved."""
        view = self.preview.view
        job = self.choices.sample_edits.written_into(
            self.growth.job(self.choices.values), None if view is None else view.labels
        )
        if view is not None and job.edits and not job.label_paths and view.task.has_boxes:
            # Edits count the boxes of these labels, and a later search might find others.
            found = view.labels.detected.labels
            return replace(job, labels=found.paths, format=found.format)
        return job

    def save_report(self, path: Path, done: Callable[[Path], object], failed: Callable[[StudioError], object]) -> None:
        """Write the checked dataset as a web page."""
        view = self.preview.view
        if view is not None and view.checked is not None:
            checked = replace(view.checked, findings=self.search.findings)
            arguments = (path, checked, self.preview.plan, self.conversion.report is not None)
            self._report_writer.start(calls.save_report, *arguments, done=done, failed=failed)

    def disconnect_listeners(self) -> None:
        """Let go of the widgets, so that new ones can show the same state."""
        preview = self.preview
        disconnect_listeners(self.choices, self.choices.history, preview, preview.runner, preview.edit_follower)
        disconnect_listeners(self.keeper, self.browsing, self.review, self.growth)
        self.search.disconnect_listeners()
        disconnect_listeners(self.conversion, self.conversion.runner, self.label_saving.runner)
        self._connect_parts()

    def close(self) -> None:
        """Stop all work, and wait for its processes."""
        self.keeper.close()
        self.conversion.close()
        self.search.close()
        self.preview.close()
        self.label_saving.close()
        self.browsing.close()
        self._report_writer.close()

    def _connect_parts(self) -> None:
        choices = self.choices
        preview = self.preview
        conversion = self.conversion
        choices.options_changed.connect(self.keeper.follow)  # First, so that an edit is safe whatever it then causes.
        choices.samples_edited.connect(self.keeper.follow)
        choices.sources_chosen.connect(preview.reload)
        choices.options_changed.connect(preview.follow)
        choices.samples_edited.connect(preview.follow)
        self.growth.changed.connect(preview.plan_again)
        self._connect_search()
        preview.labels_parsed.connect(self._sessions.recognise)
        preview.labels_parsed.connect(self._follow_task)
        preview.labels_parsed.connect(self._improve_guessed_folder)
        preview.view_changed.connect(self.browsing.follow_view)
        preview.failed.connect(self.browsing.follow_view)
        preview.summarised.connect(self.browsing.follow_plan)
        preview.restarted.connect(conversion.forget_result)
        preview.view_changed.connect(conversion.forget_result)
        preview.summarised.connect(conversion.go_on_soon)
        preview.failed.connect(conversion.go_on)
        conversion.runner.busy_changed.connect(lambda: self.browsing.spare_memory(conversion.runner.busy))
        conversion.runner.progressed.connect(conversion.note_progress)
        self.label_saving.runner.progressed.connect(self.label_saving.note_progress)
        conversion.runner.busy_changed.connect(lambda: choices.history.set_locked(conversion.runner.busy))

    def _connect_search(self) -> None:
        search = self.search
        preview = self.preview
        self.choices.options_changed.connect(search.follow_job)
        preview.restarted.connect(search.forget)
        preview.failed.connect(search.forget)
        preview.view_changed.connect(self.review.follow_view)
        preview.summarised.connect(search.follow_view)
        search.quick_changed.connect(lambda: preview.set_findings(search.quick))
        search.suspects_changed.connect(self.review.take_suspects)
        search.ended.connect(self.conversion.go_on)

    def _follow_task(self) -> None:
        if self.preview.view is not None:
            self.target_formats.follow_task(self.preview.view.task.name)

    def _improve_guessed_folder(self) -> None:
        view = self.preview.view
        is_guess = self._picking.folder_is_guessed and not self.has_edits
        if view is not None and is_guess and view.labels.detected.better_folder:
            self.move_to(view.labels.detected.better_folder)
