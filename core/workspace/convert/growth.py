"""The earlier result at the output, and whether a conversion keeps its splits and class ids."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...model.added_sources import AddedSource
from ...model.errors import StudioError
from ...model.job import Job
from ...model.labels import EarlierIds
from ...model.language import join_sentences, tr
from ...model.stage_options import WriteOptions
from ...output.destination import Destination
from ..events import Event
from .choices import Choices

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ...conversion.changes import ChangeCounts
    from ...images.source import ImageSource
    from ...model.sample_index import SampleIndex


class Planned(NamedTuple):
    """As much of a checked dataset as a plan needs."""

    task: str
    sample_index: SampleIndex
    moved: NDArray[np.int32]
    classes: dict[str, int]
    images: ImageSource


class BaseRequest(NamedTuple):
    """The records to compare with. `keep` is None while the user has not said whether they are the base."""

    path: Path
    keep: bool | None
    changed_at: int


class Earlier(NamedTuple):
    """What came of a request. `counts` are for the plan that came with it, and `sources` are those that the records had added."""

    request: BaseRequest
    is_kept: bool = False
    ids: EarlierIds = EarlierIds()
    shares: dict[str, float] | None = None
    counts: ChangeCounts | None = None
    sources: tuple[AddedSource, ...] = ()
    grouping: Mapping[str, str] = {}
    error: StudioError | None = None


class Growth:
    """`earlier` is None while there is no earlier result, or it has not been looked at. `changed` comes with the user's choice."""

    def __init__(self, choices: Choices) -> None:
        self.changed: Event[()] = Event()
        self._choices = choices
        self._earlier: Earlier | None = None
        self._chosen: tuple[Path, bool] | None = None
        self._held: Earlier | None = None

    @property
    def earlier(self) -> Earlier | None:
        earlier = self._earlier
        return earlier if earlier and earlier.request.path == self._path else None

    @property
    def keeps(self) -> bool:
        earlier = self.earlier
        return (
            earlier is not None
            and earlier.error is None
            and (earlier.is_kept if self._choice is None else self._choice)
        )

    @property
    def ids(self) -> EarlierIds:
        return self.earlier.ids if self.earlier and self.keeps else EarlierIds()

    @property
    def is_dealt(self) -> bool:
        """Whether the labels' own splits are replaced."""
        return bool(self._choices.values.split or (self.earlier and self.keeps and self.earlier.shares))

    @property
    def is_outdated(self) -> bool:
        """Whether the output has been written or removed since it was looked at."""
        return self.request() != (self.earlier and self.earlier.request)

    @property
    def is_news(self) -> bool:
        """Whether converting will change the earlier result, or will not do what a chosen split suggests."""
        earlier = self.earlier
        if earlier is None or earlier.counts is None:
            return earlier is not None
        shares = self._choices.values.split
        has_other_shares = bool(shares) and shares != earlier.shares
        return any(earlier.counts) or has_other_shares or bool(self.missing_grouping)

    @property
    def missing_sources(self) -> tuple[AddedSource, ...]:
        """The further sources of the earlier result, if the job has none and so lacks images."""
        earlier = self.earlier
        lacks_images = earlier and earlier.counts and earlier.counts.removed and not self._choices.values.add
        return earlier.sources if earlier and lacks_images else ()

    @property
    def missing_grouping(self) -> Mapping[str, str]:
        """The option by which the kept splits were grouped, if the job has none."""
        job = self._choices.values
        return (
            self.earlier.grouping if self.earlier and self.keeps and not (job.group_pattern or job.group_column) else {}
        )

    def job(self, job: Job) -> Job:
        """The job with the base that holds."""
        return job if self.earlier is None else replace(job, base=self._path if self.keeps else None)

    def request(self) -> BaseRequest | None:
        """None if there is nothing to compare with."""
        if self._held:
            return self._held.request
        job = self._choices.job
        path = self._path
        if job is None or path is None:
            return None
        if job.base:
            return BaseRequest(path, self._choice is not False, 0)
        destination = Destination.of(WriteOptions.of(job))
        try:
            return BaseRequest(path, self._choice, os.stat(destination.folder / destination.manifest_name).st_mtime_ns)
        except (OSError, ValueError):  # Converting will say if the output cannot be used.
            return None

    def take(self, earlier: Earlier | None) -> None:
        self._earlier = earlier

    def set_kept(self, keep: bool) -> None:
        """A fresh split has the earlier shares, unless the user has chosen some."""
        if not self._path:
            return
        self._chosen = (self._path, keep)
        if not keep and not self._choices.values.split and self.earlier and self.earlier.shares:
            self._choices.set(split=self.earlier.shares)
        self.changed.emit()

    def hold(self) -> None:
        """While records are written, the earlier result stays the same one, even if the output gets a new name."""
        self._held = self.earlier

    def release(self, is_written: bool) -> None:
        """A fresh split holds for one conversion. What that wrote is then kept in turn."""
        keeps = self.keeps
        held, self._held = self._held, None
        if is_written:
            self._chosen = None
        if held and is_written and (path := self._path):
            self._earlier = held._replace(request=held.request._replace(path=path), is_kept=keeps)

    def describe(self) -> str:
        """What converting will change. Empty if there is no earlier result."""
        earlier = self.earlier
        if earlier and earlier.error:
            return tr("Splits and class ids cannot be kept. {error}", error=earlier.error)
        counts = earlier and earlier.counts
        if not counts:
            return ""
        moved = tr("{count:,} moved to another split", count=counts.moved) if counts.moved else tr("none moved")
        sentences = [
            tr(
                "Since the earlier records: {added:image|images} added, {removed:,} removed, {relabelled:,} relabelled, {moved}.",
                added=counts.added,
                removed=counts.removed,
                relabelled=counts.relabelled,
                moved=moved,
            )
        ]
        if counts.renamed:
            sentences.append(tr("{count:image has|images have} a new name.", count=counts.renamed))
        if counts.new_ids:
            sentences.append(tr("{count:class gets|classes get} another id.", count=counts.new_ids))
        elif earlier and earlier.ids.classes:
            sentences.append(tr("Classes keep their ids."))
        return join_sentences(sentences)

    @property
    def _path(self) -> Path | None:
        if self._held:
            return self._held.request.path
        path = self._choices.values.base or self._choices.values.output
        return Path(path) if path else None

    @property
    def _choice(self) -> bool | None:
        return self._chosen[1] if self._chosen and self._chosen[0] == self._path else None
