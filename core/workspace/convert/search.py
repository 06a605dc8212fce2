"""The Convert tab's search. What it is to find is part of the job, so a saved job and the command line find the same."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...model.findings import NEAR_DUPLICATES, QUALITY, WRONG_LABELS, Findings, Likeness
from ...model.stage_options import FindOptions
from ..browsing.browsing import Browsing
from ..events import MainLoop
from ..finding import calls
from ..finding.calls import OpenSource
from ..finding.model_access import ModelAccess
from ..finding.search import Search
from .choices import Choices
from .preview import Preview

if TYPE_CHECKING:
    from ...dataset import Dataset


class DatasetSearch(Search):
    """`ranked` is the dataset under the edits that it had when the suspects were found."""

    def __init__(
        self, loop: MainLoop, model: ModelAccess, browsing: Browsing, choices: Choices, preview: Preview
    ) -> None:
        super().__init__(loop, model, browsing)
        self.ranked: Dataset | None = None
        self._being_ranked: Dataset | None = None
        self._choices = choices
        self._preview = preview
        self._job_options = FindOptions(())

    @property
    def kinds(self) -> list[str]:
        view = self._preview.view
        if view is None or view.labels.detected.is_ambiguous:
            return []
        has_classes = view.task.has_classes and bool(view.task.edited_field) and len(view.classes) > 1
        return [NEAR_DUPLICATES, QUALITY, *([WRONG_LABELS] if has_classes else [])]

    def start(self, kinds: Collection[str]) -> None:
        super().start(kinds)
        self._write_into_job()

    def cancel(self) -> None:
        super().cancel()
        self._write_into_job()

    def follow_job(self) -> None:
        options = FindOptions.of(self._choices.values)
        earlier = self._job_options
        self._job_options = options
        if options.model and options.model != earlier.model:
            self.model.folder = Path(options.model)
        if options.kinds != earlier.kinds:
            self.want(options.kinds)

    def follow_view(self) -> None:
        """Suspects name their classes, so they are ranked again when one is renamed, merged or left out."""
        view = self._preview.view
        if view is not None and self._being_ranked and WRONG_LABELS in self._tried:
            now = view.dataset.edits.classes
            then = self._being_ranked.edits.classes
            if (now.renamed, now.dropped) != (then.renamed, then.dropped):
                self._tried.discard(WRONG_LABELS)
        self.go_on()

    def resume_for_conversion(self) -> None:
        """A job that drops near-duplicates needs them, even if their search was cancelled."""
        self.want((*self.wanted, *self._job_options.kinds))

    def forget(self) -> None:
        self.ranked = self._being_ranked = None
        super().forget()

    def _write_into_job(self) -> None:
        model = self.model.folder if WRONG_LABELS in self.wanted else None
        self._choices.set(find=self.wanted, model=model)

    def _source(self) -> OpenSource | None:
        view = self._preview.view
        if view is None or view.checked is None or self._preview.checking or not self.kinds:
            return None
        return partial(calls.dataset_source, replace(view.checked))  # A copy has no cached values to be sent.

    def _workers(self) -> int | None:
        return self._choices.values.workers

    def _image_of(self, index: int) -> int:
        view = self._preview.view
        return index if view is None else view.dataset.image_of(index)

    def _by_samples(self, likeness: Likeness) -> Likeness:
        view = self._preview.view
        return likeness if view is None else likeness._replace(images=view.dataset.indices_of(likeness.images))

    def _start_on_labels(self, open_source: OpenSource) -> None:
        view = self._preview.view
        assert view is not None and view.checked is not None  # There is a source.
        self._being_ranked = view.checked.dataset
        super()._start_on_labels(open_source)

    def _take_suspects(self, findings: Findings) -> None:
        self.ranked = self._being_ranked
        super()._take_suspects(findings)
