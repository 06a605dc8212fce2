"""The Viewer tab's workspace."""

from __future__ import annotations

import dataclasses
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...model.errors import StudioError
from ...model.language import N_
from ..browsing.browsing import Browsing
from ..events import MainLoop, disconnect_listeners
from ..finding.model_access import ModelAccess
from ..runner import Runner
from .comparing import Comparing
from .diffing import Diffing
from .editing import RecordEditing
from .overrides import Overrides, RememberedOverrides
from .querying import Querying
from .records import OpenRecords
from .review import RecordReview
from .search import RecordSearch
from .tensorflow_check import TensorFlowCheck
from .training import Training
from .writing import Writing

if TYPE_CHECKING:
    from ...model.sample_index import SampleIndex
    from ..browsing.found import Found


def _folder_or_files(files: list[Path]) -> list[Path]:
    """The files' folder, if opening it means just these files."""
    from ...recordset.finding import find_record_files

    folder = files[0].parent
    with suppress(StudioError, OSError):
        if len(files) > 1 and set(find_record_files(folder)) == set(files):
            return [folder]
    return files


class ViewerWorkspace:
    """All the state of the Viewer tab: the open `records`, and the parts that each do one thing with them.

    The user's overrides are kept in `overrides_by_path`. `runners` are those that show progress and can be cancelled.
    """

    def __init__(
        self, loop: MainLoop, overrides_by_path: dict[str, Overrides] | None = None, model: ModelAccess | None = None
    ) -> None:
        self._remembered = RememberedOverrides({} if overrides_by_path is None else overrides_by_path)
        self._tensorflow = Runner(loop, persistent=True)  # Importing TensorFlow takes seconds, so one process does it.
        self.records = OpenRecords(loop)
        self.browsing = Browsing(loop)
        self.tensorflow_check = TensorFlowCheck(self.records, self._tensorflow)
        self.training = Training(loop, self.records, self._tensorflow)
        self.comparing = Comparing(loop, self.records)
        self.diffing = Diffing(loop, self.records)
        self.querying = Querying(loop, self.records, self.browsing)
        self.editing = RecordEditing(self.records)
        self.writing = Writing(loop, self.records, self.editing)
        self.search = RecordSearch(loop, model or ModelAccess(), self.browsing, self.records, self.editing)
        self.review = RecordReview(self.search, self.editing)
        parts = (self.records, self.comparing, self.diffing, self.querying, self.writing)
        self.runners = (self._tensorflow, *(part.runner for part in parts), *self.search.runners)
        self._connect_parts()

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    def open(self, paths: list[Path]) -> None:
        """Open record files, folders or patterns, with the overrides that they had before. No paths open nothing."""
        overrides = self._remembered.recall(paths[0]) if paths else Overrides()
        self.records.open(paths, overrides)

    def open_with_siblings(self) -> None:
        self.open_files(sorted([*self.records.files, *self.records.siblings]))

    def open_files(self, files: list[Path]) -> None:
        self.open(_folder_or_files(files))

    def open_written(self, files: list[Path]) -> None:
        """Open what a conversion has just written, which earlier overrides do not fit, and have TensorFlow read it."""
        paths = _folder_or_files(files)
        self._remembered.forget(paths[0])
        self.open(paths)
        self.tensorflow_check.starts_when_indexed = True

    def release(self, folder: Path) -> None:
        """Stop reading the files in a folder, since they are about to be replaced."""
        if any(file.parent == folder for file in self.records.files):
            self.open([])

    def set_keys(self, keys: dict[str, str]) -> None:
        """Read the records with this feature key for each role. An empty key means that no feature has the role."""
        self._reopen_with(replace(self.records.overrides, keys=keys))

    def set_raw_shape(self, text: str) -> None:
        """Draw raw pixels in a shape such as "64x64x3,bgr", or guess again if it is empty. Raises StudioError."""
        from ...images.raw import RawShape

        if text:
            RawShape.parse(text)  # A text that is no shape must not be remembered.
        self._reopen_with(replace(self.records.overrides, raw_shape=text or None))

    def set_label_map(self, path: Path) -> None:
        """Name the classes by a label map. Raises StudioError."""
        from ...labels.label_map import read_label_map

        read_label_map(path)  # A file that is no label map must not be remembered.
        self._reopen_with(replace(self.records.overrides, label_map=str(path)))

    def keep_best_of_groups(self) -> None:
        found = self._found(self.editing.edited.sample_index) if self.editing.edited else None
        if found and found.copies:
            self.editing.leave_out(found.copies.surplus, N_("Keep the best of each"))

    def cancel(self) -> None:
        """Stop all work. What has been found so far stays."""
        if self._tensorflow.busy:
            self.tensorflow_check.note_stopped()
            self.training.note_stopped()
        self.search.cancel()
        for runner in self.runners:
            runner.cancel()

    def disconnect_listeners(self) -> None:
        """Let go of the widgets, so that new ones can show the same state."""
        disconnect_listeners(self.records, self.tensorflow_check, self.training, self.comparing, self.writing)
        disconnect_listeners(self.diffing, self.querying, self.editing, self.editing.history)
        disconnect_listeners(self.browsing, self.search, self.review, *self.runners)
        self._connect_parts()

    def close(self) -> None:
        """Stop all work, and wait for its processes."""
        self.cancel()  # All of them first, so that they end side by side.
        self.records.close()
        self.browsing.close()
        self.training.close()
        for runner in self.runners:
            runner.close()

    def _connect_parts(self) -> None:
        records = self.records
        records.restarted.connect(self.editing.put_aside)
        records.restarted.connect(self.querying.reset)
        records.restarted.connect(self.diffing.reset)
        records.restarted.connect(partial(self._browse_records, same_images=False))
        records.indexed.connect(partial(self._browse_records, same_images=True))
        records.audited.connect(self.editing.take_up)
        self.editing.changed.connect(partial(self._browse_records, same_images=True))
        self.editing.changed.connect(self.review.follow_edits)
        records.searched.connect(partial(self._browse_records, same_images=True))
        records.restarted.connect(self.search.forget)
        self.search.quick_changed.connect(self._report_findings)
        self.search.suspects_changed.connect(self._report_findings)
        self.search.suspects_changed.connect(self.review.take_suspects)
        records.restarted.connect(self._tensorflow.cancel)
        records.restarted.connect(self.tensorflow_check.reset)
        records.restarted.connect(self.training.reset)
        records.restarted.connect(self.comparing.reset)
        records.indexed.connect(self.comparing.take_sources_from_manifest)
        records.indexed.connect(self.training.fit_choices_to_records)
        records.indexed.connect(self.tensorflow_check.start_if_asked)
        self._tensorflow.progressed.connect(self.tensorflow_check.note_progress)

    def _browse_records(self, same_images: bool) -> None:
        edited = self.editing.edited
        if edited is None:
            self.browsing.set_data(None, self.records.problems, same_images=same_images)
            return
        self.browsing.set_data(
            edited.sample_index,
            self.records.problems,
            edited=edited.is_edited.nonzero()[0],
            found=self._found(edited.sample_index),
            same_images=same_images,
        )

    def _found(self, sample_index: SampleIndex) -> Found | None:
        from ...checking.near_copies import NearCopies
        from ..browsing.found import Found

        findings = self.search.quick
        view = self.records.view
        if view is None or not findings.kinds:
            return None
        copies = None
        if near := findings.near_duplicates:
            copies = NearCopies(
                dataclasses.replace(sample_index, near_group=near.groups), near.merits, view.record_set.problem
            )
        return Found(findings, sample_index, copies)

    def _report_findings(self) -> None:
        if self.records.report:
            self.records.set_findings(self.search.findings)

    def _reopen_with(self, overrides: Overrides) -> None:
        paths = self.records.paths
        if paths:
            self._remembered.remember(paths[0], overrides)
            self.records.open(paths, overrides)
