"""A dataset whose images have been probed."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..dataset import Dataset, ResolvedSample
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
from .findings import Copies, class_problems
from .group_leaks import add_group_leaks
from .label_problems import add_general_problems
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
    """

    dataset: Dataset
    image_check: ImageCheck
    keeps_splits: bool = True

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
        if not self.dataset.edits.drop_duplicates:
            return self._index_with_copies
        status = self._index_with_copies.status.copy()
        status[self._copies.is_copy] = Status.LEFT_OUT
        return replace(self._index_with_copies, status=status)

    @cached_property
    def problems(self) -> ProblemList:
        """Every problem: of the label files, of single samples, and across samples."""
        dataset = self.dataset
        problems = dataset.labels.problems.copy()
        problems.add_section(self._sample_problems())
        left_out = np.flatnonzero(dataset.left_out)
        problems.add_group("left-out", left_out, partial(_left_out_problem, dataset, left_out))
        add_general_problems(problems, dataset)
        self._copies.add_problems(problems, dropped=dataset.edits.drop_duplicates, leaks_matter=self.keeps_splits)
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


def _left_out_problem(dataset: Dataset, indices: Indices, number: int) -> Problem:
    return dataset.left_out_problem(int(indices[number]))


class _SampleProblems:
    """Makes the problem of a row by checking its sample again, so that only codes need to be kept."""

    def __init__(self, checked: CheckedDataset, rows: Ragged) -> None:
        self._checked = checked
        self._rows = rows
        self._latest: tuple[range, tuple[Problem, ...]] = (
            range(0),
            (),
        )  # A sample's problems are mostly read together.

    def __call__(self, row: int) -> Problem:
        rows, problems = self._latest
        if row not in rows:
            index = int(self._rows.samples[row])
            found = self._rows.rows_of(index)
            rows = range(found.start, found.stop)
            problems = self._checked[index].problems[-len(rows) :]  # Being left out comes first, and is listed apart.
            self._latest = (rows, problems)
        return self._checked.dataset.with_whole_path(problems[row - rows.start])
