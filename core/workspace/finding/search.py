"""The search for bad data as a tab runs it: in the background, with the quick kinds first."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from ...model.errors import StudioError
from ...model.findings import NEAR_DUPLICATES, NO_FINDINGS, QUALITY, WRONG_LABELS, Findings, Likeness, Suspect
from ...model.language import tr_lazy
from ...model.problem import Problem
from ...model.stage_options import FindOptions
from ..browsing.browsing import Browsing
from ..browsing.query import Ordering
from ..events import Event, MainLoop, disconnect_listeners
from ..runner import Runner
from . import calls
from .calls import OpenSource
from .model_access import ModelAccess


class Search:
    """Finds the `wanted` kinds. A subclass says what is searched, and calls `go_on` when that is ready.

    `quick` has the findings that need no model, and `suspects` comes later. `failure` says why something that was asked
    for has no result, and `needs_model` that it waits for the user's word about the model.
    """

    def __init__(self, loop: MainLoop, model: ModelAccess, browsing: Browsing) -> None:
        self.quick_changed: Event[()] = Event()
        self.suspects_changed: Event[()] = Event()
        self.ended: Event[()] = Event()  # A stage has given its result, has failed, or cannot start.
        self.model = model
        self.quick_runner = Runner(loop)
        self._label_runner = Runner(loop)
        self._likeness_runner = Runner(loop)
        self.runners = (self.quick_runner, self._label_runner, self._likeness_runner)
        self.wanted: tuple[str, ...] = ()
        self.quick = NO_FINDINGS
        self.suspects: Sequence[Suspect] | None = None
        self.failure: Problem | None = None
        self.needs_model = False
        self._browsing = browsing
        self._tried: set[str] = set()

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    @property
    def findings(self) -> Findings:
        return replace(self.quick, suspects=self.suspects)

    @property
    def kinds(self) -> list[str]:
        """The kinds that can be found in this data. There are none if there is no data."""
        raise NotImplementedError

    def _source(self) -> OpenSource | None:
        """None while the data is not ready."""
        raise NotImplementedError

    def _workers(self) -> int | None:
        return None

    def _image_of(self, index: int) -> int:
        return index

    def _by_samples(self, likeness: Likeness) -> Likeness:
        """With the index of each image's sample in place of its number."""
        return likeness

    def start(self, kinds: Collection[str]) -> None:
        """Search for these kinds anew. What has been found of the others stays."""
        self._tried.difference_update(kinds)
        if WRONG_LABELS in kinds:
            self._label_runner.cancel()
        self.failure = None
        self.want((*self.wanted, *kinds))

    def want(self, kinds: Collection[str]) -> None:
        self.wanted = tuple(dict.fromkeys(kinds))
        self.go_on()

    def go_on(self) -> None:
        """Start on what is wanted and has not been tried."""
        open_source = self._source()
        untried = set(self.wanted) - self._tried
        if open_source is None or not untried:
            return
        quick_kinds = tuple(kind for kind in (NEAR_DUPLICATES, QUALITY) if kind in self.wanted)
        if not untried.isdisjoint(quick_kinds):
            self._run(self.quick_runner, open_source, quick_kinds, self._take_quick)
        elif not self.quick_runner.busy:
            self._start_on_labels(open_source)

    def find_similar(self, index: int, place: int | None) -> None:
        """Sort the grid by likeness to a sample, or to the box at `place` in it. The model must be settled."""
        open_source = self._source()
        sample_index = self._browsing.shown_index
        if not self.kinds:
            self._fail(StudioError(tr_lazy("This image cannot be searched, so nothing can be compared with it.")))
            return
        if open_source is None or sample_index is None or index >= len(sample_index):
            self._fail(StudioError(tr_lazy("The images are still being checked. Try again in a moment.")))
            return
        name = sample_index.name(index).rpartition("/")[2] or f"#{index}"

        def sort(likeness: Likeness) -> None:
            self._browsing.clear()  # Filters would hide most of what is alike.
            self._browsing.order_by(Ordering(tr_lazy("Like {name}", name=name), *self._by_samples(likeness)))

        self.failure = None
        arguments = (open_source, self._image_of(index), place, self.model.folder)
        self._likeness_runner.start(calls.likeness, *arguments, done=sort, failed=self._fail)

    def cancel(self) -> None:
        """Stop, and want only what has been found. The cache keeps the work that was done."""
        for runner in self.runners:
            runner.cancel()
        self.needs_model = False
        self._tried = set(self.findings.kinds)
        self.wanted = tuple(self.findings.kinds)

    def forget(self) -> None:
        """The data is about to change. What is wanted stays wanted."""
        for runner in self.runners:
            runner.cancel()
        self._tried.clear()
        self.quick = NO_FINDINGS
        self.suspects = None
        self.failure = None
        self.needs_model = False
        self.suspects_changed.emit()
        self.ended.emit()

    def disconnect_listeners(self) -> None:
        disconnect_listeners(self, *self.runners)

    def close(self) -> None:
        for runner in self.runners:
            runner.close()

    def _start_on_labels(self, open_source: OpenSource) -> None:
        self.needs_model = WRONG_LABELS in self.kinds and not self.model.is_settled
        if self.needs_model:
            self._tried.add(WRONG_LABELS)
            self.ended.emit()
        else:
            self._run(self._label_runner, open_source, (WRONG_LABELS,), self._take_suspects)

    def _run(
        self, runner: Runner, open_source: OpenSource, kinds: tuple[str, ...], done: Callable[[Findings], object]
    ) -> None:
        self._tried.update(kinds)
        options = FindOptions(kinds, self.model.folder, self._workers())
        runner.start(calls.search, open_source, options, done=partial(self._end, done), failed=self._fail)

    def _end(self, take: Callable[[Findings], object], findings: Findings) -> None:
        take(findings)
        self.go_on()
        self.ended.emit()

    def _take_quick(self, findings: Findings) -> None:
        self.quick = findings
        self.quick_changed.emit()

    def _take_suspects(self, findings: Findings) -> None:
        self.suspects = findings.suspects
        general = [problem for problem in findings.problems if not problem.image]
        self.failure = general[0] if general and not findings.suspects else None
        if unsearched := [problem for problem in findings.problems if problem.image]:
            self._take_quick(self.quick.with_problems(*unsearched))
        self.suspects_changed.emit()

    def _fail(self, error: StudioError) -> None:
        self.failure = error.problem
        self.ended.emit()
