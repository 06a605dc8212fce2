"""Which record goes into which new file."""

import math
from typing import NamedTuple

import numpy as np

from ..conversion.plan import SHARD_BYTES, shard_names
from ..conversion.splitting import split_samples
from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import Indices
from ..model.stage_options import WriteOptions
from ..recordset.record_set import RecordSet
from .survey import Survey


class PlannedFile(NamedTuple):
    """`indices` are its records, in their order."""

    name: str
    split: str
    indices: Indices
    estimated_bytes: int


def _present_splits(records: RecordSet, indices: Indices) -> dict[str, Indices]:
    file_numbers = np.searchsorted(np.cumsum([file.records for file in records.files]), indices, "right")
    names = np.array([file.split or DEFAULT_SPLIT for file in records.files])
    splits = {name: indices[(names == name)[file_numbers]] for name in dict.fromkeys(names.tolist())}
    return {name: members for name, members in splits.items() if len(members)}


def _splits(records: RecordSet, survey: Survey, options: WriteOptions) -> tuple[dict[str, Indices], list[Problem]]:
    indices = survey.indices
    if options.split:
        assert survey.sample_index is not None
        splits, problems, _ = split_samples(survey.sample_index, np.zeros(0, np.int32), options)
        ascending = np.sort(indices)
        return {name: indices[np.isin(indices, ascending[members])] for name, members in splits.items()}, problems
    if options.group_pattern:
        raise UsageError(tr_lazy("Keeping images together[[ (--group-pattern)]] needs a split[[ (--split)]]."))
    splits = _present_splits(records, indices)
    if not options.single_file or len(splits) == 1:
        return splits, []
    message = tr_lazy("The splits {names} are merged, since the output is one file.", names=", ".join(splits))
    return {DEFAULT_SPLIT: indices}, [Problem("split-changed", message)]


def plan_files(records: RecordSet, survey: Survey, options: WriteOptions) -> tuple[list[PlannedFile], list[Problem]]:
    """The files, and how their splits differ from what might be expected."""
    splits, problems = _splits(records, survey, options)
    sizes = np.concatenate([np.diff(edges) for edges in records.edges()])
    files = []
    for split, indices in splits.items():
        if options.shuffle:
            indices = np.random.RandomState(options.seed).permutation(indices)
        count = min(len(indices), options.shards or math.ceil(sizes[indices].sum() / SHARD_BYTES))
        names = shard_names(options, split, len(splits) == 1, count)
        for name, members in zip(names, np.array_split(indices, len(names)), strict=True):
            files.append(PlannedFile(name, split, members, int(sizes[members].sum())))
    return files, problems
