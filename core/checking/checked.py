"""A dataset whose images have been probed."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset, ResolvedSample
from ..model.findings import NO_FINDINGS, Findings
from ..model.image_info import ProbedImage
from ..model.language import tr_lazy
from ..model.levels import Levels, levels_covering
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.problem_list import CODE_NUMBERS, ProblemList, Section
from ..model.ragged import Ragged
from ..model.sample_index import Indices, SampleIndex
from ..model.status import Status
from ..tasks.contexts import ALWAYS_REPORTED
from .across_samples import Copies, class_problems
from .flaws import add_flaws
from .group_leaks import add_group_leaks
from .label_problems import add_general_problems
from .near_copies import NearCopies
from .sample import CheckRules, check_sample


class ImageCheck(NamedTuple):
    """What a check pass found, apart from the labels that it was made for.

    `images` has None for an image that was not opened. `sample_index` is the index as it would be if no sample were left
    out or moved. Those edits are only masks over it, which is why they are instant.
    """

    rules: CheckRules
    decoded: bool
    images: PackedList[ProbedImage | None]
    sample_index: SampleIndex


@dataclass(frozen=True, eq=False)
class CheckedDataset:
    """A dataset with what its images hold, as a sequence of samples as they will be written.

    `keeps_splits` is false if the job divides the samples anew, so that a copy in two of the labels' splits does no harm.
    `findings` are those of a search for bad data, and hold under any edits.
    """

    dataset: Dataset
    image_check: ImageCheck
    keeps_splits: bool = True
    findings: Findings = NO_FINDINGS

    def __len__(self) -> int:
        return len(self.dataset)

    def __getitem__(self, index: int) -> ResolvedSample:
        return self.dataset.finished(index, self.check(index))

    def check(self, index: int) -> ResolvedSample:
        """One sample, as it would be if it were neither left out nor moved."""
        resolved = self.dataset.merge(index, self.dataset.rows(index))
        return check_sample(index, resolved, self.images[index], self.image_check.rules)

    @property
    def images(self) -> PackedList[ProbedImage | None]:
        return self.image_check.images

    @property
    def written(self) -> int:
        return self.sample_index.count(Status.WRITTEN)

    @cached_property
    def sample_index(self) -> SampleIndex:
        """The index with every edit applied."""
        if self.near_copies and self.dataset.edits.drop_near_duplicates:
            return _leaving_out(self._index_with_near_copies, self.near_copies.surplus)
        return self._index_with_near_copies

    @cached_property
    def near_copies(self) -> NearCopies | None:
        """The groups of near-duplicates, if they have been looked for. They include those that the job drops."""
        found = self.findings.near_duplicates
        if found is None:
            return None
        return NearCopies(self._index_with_near_copies, found.merits[self._image_numbers], self.dataset.problem)

    @cached_property
    def problems(self) -> ProblemList:
        """Every problem: of the label files, of single samples, and across samples."""
        dataset = self.dataset
        problems = dataset.labels.problems.copy()
        problems.add_section(self._sample_problems())
        left_out = np.flatnonzero(dataset.left_out)
        problems.add_group("left-out", left_out, partial(_left_out_problem, dataset, left_out))
        add_general_problems(problems, dataset)
        self._copies.add_problems(
            problems,
            dropped=dataset.edits.drop_duplicates,
            leaks_matter=self.keeps_splits,
            written=self.sample_index.written,
        )
        self._add_findings(problems)
        if self.keeps_splits:
            add_group_leaks(problems, dataset, self.sample_index)
        problems.extend(class_problems(self.sample_index, expected=dataset.classes))
        if not self.image_check.decoded:
            problems.append(Problem("check-quick", tr_lazy("Only the images' headers and end markers were checked.")))
        return problems

    @cached_property
    def covering_levels(self) -> Levels | None:
        """The levels that clip no value of any 16-bit or float image that is written. None if there is no such image."""
        ranges = self.sample_index.value_ranges
        values = ranges.values[self.sample_index.written.take(ranges.samples)]
        return levels_covering(values.min().item(), values.max().item()) if len(values) else None

    @cached_property
    def _index_with_copies(self) -> SampleIndex:
        status = self.image_check.sample_index.status.copy()
        status[self.dataset.left_out] = Status.LEFT_OUT
        value_names = self.dataset.labels.details.target_names
        sample_index = replace(
            self.image_check.sample_index, status=status, class_ids=self.dataset.classes, value_names=value_names
        )
        return self._with_moves(sample_index)

    @cached_property
    def _index_with_near_copies(self) -> SampleIndex:
        sample_index = self._index_with_copies
        if self.dataset.edits.drop_duplicates:
            sample_index = _leaving_out(sample_index, np.flatnonzero(self._copies.is_copy))
        found = self.findings.near_duplicates
        return sample_index if found is None else replace(sample_index, near_group=found.groups[self._image_numbers])

    @cached_property
    def _image_numbers(self) -> NDArray[np.int32]:
        return self.dataset.images_of(np.arange(len(self)))

    def _add_findings(self, problems: ProblemList) -> None:
        if self.near_copies:
            dropped = self.dataset.edits.drop_near_duplicates
            self.near_copies.add_problems(problems, dropped=dropped, leaks_matter=self.keeps_splits)
        if flaws := self.findings.flaws:
            indices = self.dataset.indices_of(flaws.images)
            indices[~self.sample_index.written.take(indices)] = -1
            add_flaws(problems, flaws, indices, self.dataset.problem)
        problems.extend(self.findings.problems)

    def _with_moves(self, sample_index: SampleIndex) -> SampleIndex:
        moved = self.dataset.moved
        if not len(moved):
            return sample_index
        placed = self.dataset.placed
        targets = placed.splits[self.dataset.images_of(moved)]
        numbers = {name: number for number, name in enumerate(sample_index.split_names)}
        renumbered = np.zeros(len(placed.split_names), np.uint32)
        for target in np.flatnonzero(np.bincount(targets)).tolist():
            renumbered[target] = numbers.setdefault(placed.split_names[target], len(numbers))
        split = sample_index.split.copy()
        split[moved] = renumbered[targets]
        return replace(sample_index, split=split, split_names=list(numbers))

    @cached_property
    def _copies(self) -> Copies:
        return Copies(self._index_with_copies, self.dataset.problem)

    def _sample_problems(self) -> Section:
        rows = self.image_check.sample_index.problems
        is_shown = ~self.dataset.left_out.take(rows.samples) | (rows.values == CODE_NUMBERS[ALWAYS_REPORTED])
        if not is_shown.all():
            rows = Ragged(rows.samples[is_shown], rows.values[is_shown])
        # A copy has none of our cached values, so that the list of problems does not lead back to itself.
        return Section(rows.values, rows.samples, _SampleProblems(replace(self), rows))


def _leaving_out(sample_index: SampleIndex, indices: Indices) -> SampleIndex:
    status = sample_index.status.copy()
    status[indices] = Status.LEFT_OUT
    return replace(sample_index, status=status)


def _left_out_problem(dataset: Dataset, indices: Indices, number: int) -> Problem:
    return dataset.left_out_problem(int(indices[number]))


class _SampleProblems:
    """Makes the problem of a row by checking its sample again, so that only codes need to be kept."""

    def __init__(self, checked: CheckedDataset, rows: Ragged) -> None:
        self._checked = checked
        self._rows = rows
        # A sample's problems are mostly read together.
        self._latest: tuple[range, tuple[Problem, ...]] = (
            range(0),
            (),
        )

    def __call__(self, row: int) -> Problem:
        rows, problems = self._latest
        if row not in rows:
            index = int(self._rows.samples[row])
            found = self._rows.rows_of(index)
            rows = range(found.start, found.stop)
            problems = self._checked[index].problems[-len(rows) :]  # Being left out comes first, and is listed apart.
            self._latest = (rows, problems)
        return self._checked.dataset.with_whole_path(problems[row - rows.start])
