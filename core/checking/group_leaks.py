"""Groups, such as a patient's images, that lie in more than one of the labels' own splits."""

from functools import partial

import numpy as np

from ..dataset import Dataset
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import NO_GROUP, Indices, SampleIndex, first_equal


def add_group_leaks(problems: ProblemList, dataset: Dataset, sample_index: SampleIndex) -> None:
    """List each written sample that is in another split than the first of its group."""
    grouped = np.flatnonzero(sample_index.written & (sample_index.group != NO_GROUP))
    if not len(grouped):
        return
    firsts = grouped[first_equal(sample_index.group[grouped])]
    splits = sample_index.written_splits()
    leaks = splits[grouped] != splits[firsts]
    strays = grouped[leaks]
    problems.add_group("group-leak", strays, partial(_problem, dataset, sample_index, strays, firsts[leaks]))


def _problem(dataset: Dataset, sample_index: SampleIndex, strays: Indices, firsts: Indices, row: int) -> Problem:
    stray = strays.item(row)
    first = firsts.item(row)
    message = tr_lazy(
        "It is in {ours}, and “{name}” of the same group “{group}” is in {theirs}.",
        ours=sample_index.split_name(stray) or DEFAULT_SPLIT,
        name=sample_index.name(first),
        group=dataset[stray].sample.group,
        theirs=sample_index.split_name(first) or DEFAULT_SPLIT,
    )
    return dataset.problem(stray, "group-leak", message)
