"""Adding, changing and removing further sources. Each is one step that can be undone."""

from dataclasses import replace
from pathlib import Path

from ...model.added_sources import INHERITED_OPTIONS, OWN_OPTIONS, AddedSource
from ...model.job import Job
from ...model.language import N_, join_sentences, tr
from ...model.status import Status
from ..events import MainLoop
from ..paths import image_folder_for
from .choices import Choices
from .draft import DEFAULTS, Draft, values_of
from .preview import Preview


class SourceDraft:
    """A further source while it is being chosen. It has `choices` and a `preview` of its own, as a whole dataset has."""

    def __init__(self, loop: MainLoop, job: Job, source: AddedSource | None, taken_labels: frozenset[Path]) -> None:
        self._job = job
        self.choices = Choices({})
        self.preview = Preview(loop, self.choices, taken_labels)
        self.choices.sources_chosen.connect(self.preview.reload)
        self.choices.options_changed.connect(self.preview.follow)
        self.choices.take(Draft(values=job.job_of(source or {"images": "."}), has_images=source is not None))

    @property
    def source(self) -> AddedSource | None:
        """The source as a job holds it, once its labels have been read in one way."""
        view = self.preview.view
        values = self.choices.values
        if view is None or not self.preview.has_labels or view.labels.detected.is_ambiguous:
            return None
        differing = [name for name in INHERITED_OPTIONS if getattr(values, name) != getattr(self._job, name)]
        return values_of(values, ("images", "labels", *OWN_OPTIONS, *differing))

    def choose(self, images: Path | None, labels: list[Path]) -> None:
        """Without an image folder, the labels suggest one. Settings that were made for other files are dropped."""
        images = images or (image_folder_for(labels[0]) if labels else None)
        values = replace(self.choices.values, **values_of(DEFAULTS, OWN_OPTIONS))
        self.preview.clear()
        self.choices.take(Draft(values=values).with_sources(images, labels))

    def warning(self) -> str:
        """Why the source cannot be read, or why images of it will be skipped. Empty if there is nothing to say."""
        view = self.preview.view
        if view is None:
            return str(self.preview.error or "")
        if skipped := view.count(Status.SKIPPED):
            count = tr("{skipped:,} of {total:,} images would be skipped.", skipped=skipped, total=len(view))
            return join_sentences([count, view.likely_cause() or ""])
        return ""

    def close(self) -> None:
        self.preview.close()


class AddedSources:
    """A source's *number* is its place among the job's further sources."""

    def __init__(self, loop: MainLoop, choices: Choices, preview: Preview) -> None:
        self._loop = loop
        self._preview = preview
        self._choices = choices

    def draft(self, number: int | None) -> SourceDraft:
        """Of this source, or with None of a new one. The caller closes it."""
        job = self._choices.values
        read = [] if self._preview.view is None else self._preview.view.labels.sources
        others = [source for place, source in enumerate(read, -1) if place != number]
        taken = frozenset(job.label_paths).union(*(source.detected.labels.paths for source in others))
        return SourceDraft(self._loop, job, None if number is None else job.added_sources[number], taken)

    def add(self, *sources: AddedSource) -> None:
        self._choices.edit(N_("Add a source"), add=(*self._choices.values.added_sources, *sources))

    def change(self, number: int, source: AddedSource) -> None:
        sources = list(self._choices.values.added_sources)
        sources[number] = source
        self._choices.edit(N_("Change a source"), add=replace(DEFAULTS, add=sources).add)

    def remove(self, number: int) -> None:
        sources = self._choices.values.added_sources
        self._choices.edit(N_("Remove a source"), add=(*sources[:number], *sources[number + 1 :]))
