"""Which sample goes where. A plan depends on inputs, options and seed, never on workers or timing."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..layouts import LAYOUTS
from ..model.errors import UsageError
from ..model.job import Job
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample import Task
from ..model.sample_index import Indices, SampleIndex
from .splitting import split_anew

SHARD_BYTES = 150_000_000
_UNIT_BYTES = 3_000_000
_MAX_UNIT_SAMPLES = 500
_BYTES_AROUND_A_IMAGE = 250
_BYTES_PER_BOX = 30
_BYTES_PER_ENCODED_PIXEL = 1.0


class PlannedShard(NamedTuple):
    name: str
    split: str
    samples: Indices
    unit_samples: int
    estimated_bytes: int


class SplitSummary(NamedTuple):
    name: str
    samples: int
    shards: int
    estimated_bytes: int
    class_counts: dict[str, int]


@dataclass
class Plan:
    layout: str
    shards: list[PlannedShard]
    splits: list[SplitSummary]
    problems: list[Problem]


def _layout(job: Job, task: Task, sample_index: SampleIndex) -> str:
    layout = job.layout or task
    if LAYOUTS[layout].task != task:
        raise UsageError(
            tr_lazy("The layout “{layout}” cannot hold the labels of the task “{task}”.", layout=layout, task=task)
        )
    if task != "ocr" and (job.charset or job.pad_text):
        raise UsageError(tr_lazy("A character set and a padded length are only for OCR."))
    kept = sample_index["kept"] > 0
    if layout == "raw" and kept.any() and (np.ptp(sample_index["width"][kept]) or np.ptp(sample_index["height"][kept])):
        raise UsageError(
            tr_lazy("Raw pixels need one size, and these images differ. Choose a size (--resize 227x227).")
        )
    return layout


def _declared_splits(sample_index: SampleIndex, problems: list[Problem]) -> dict[str, Indices]:
    members = {
        name: np.flatnonzero((sample_index["kept"] > 0) & (sample_index["split"] == code))
        for name, code in sample_index.splits.items()
    }
    splits = {name: samples for name, samples in members.items() if name}
    if len(undeclared := members.get(None, ())):
        if set(splits) - {"train"}:
            message = tr_lazy("{count:sample has|samples have} no split, and will be in train.", count=len(undeclared))
            problems.append(Problem("split-changed", message))
        splits["train"] = np.sort(np.concatenate([members[None], splits.get("train", members[None][:0])]))
    return splits


def _splits(job: Job, sample_index: SampleIndex, problems: list[Problem]) -> dict[str, Indices]:
    kept = sample_index["kept"] > 0
    if not job.split or not kept.any():
        if job.group_pattern and not job.split:
            raise UsageError(tr_lazy("Keeping images together (--group-pattern) needs a split (--split)."))
        splits = _declared_splits(sample_index, problems)
    else:
        splits, unmatched = split_anew(sample_index, job.split, job.seed, job.group_pattern)
        if any(sample_index.splits):
            problems.append(Problem("split-changed", tr_lazy("The labels' own splits are replaced, as you asked.")))
        if unmatched:
            problems.append(
                Problem("split-changed", tr_lazy("The group pattern does not fit {count:name|names}.", count=unmatched))
            )
    for name, samples in splits.items():
        if not len(samples) and kept.any():
            problems.append(
                Problem("split-changed", tr_lazy("The split “{name}” is empty, and gets no file.", name=name))
            )
    return {
        name: splits[name]
        for name in sorted(splits, key=lambda name: not name.startswith("train"))
        if len(splits[name])
    }


def _record_bytes(job: Job, layout: str, sample_index: SampleIndex) -> "np.ndarray":
    """Exact enough to size shards and to check for space."""
    pixels = sample_index["width"].astype(np.int64) * sample_index["height"]
    images = sample_index["bytes"].astype(np.int64)
    if layout == "raw":
        images = pixels * 3
    elif job.resize:
        images = (pixels * _BYTES_PER_ENCODED_PIXEL).astype(np.int64)
    elif job.max_side:
        shrunk = np.maximum(sample_index["width"], sample_index["height"]) == job.max_side
        images = np.where(shrunk, np.minimum(images, pixels * _BYTES_PER_ENCODED_PIXEL), images).astype(np.int64)
    sizes: np.ndarray = images + _BYTES_AROUND_A_IMAGE + _BYTES_PER_BOX * sample_index["boxes"]
    return sizes


def make_plan(job: Job, task: Task, sample_index: SampleIndex) -> Plan:
    """Raises UsageError for options that do not fit the data."""
    plan = Plan(_layout(job, task, sample_index), [], [], [])
    splits, sizes = _splits(job, sample_index, plan.problems), _record_bytes(job, plan.layout, sample_index)
    for split, samples in splits.items():
        if job.shuffle:  # RandomState, unlike NumPy's newer generators, promises the same numbers for ever.
            samples = np.random.RandomState(job.seed).permutation(samples)
        total = int(sizes[samples].sum())
        count = 1 if job.single_file else min(len(samples), job.shards or math.ceil(total / SHARD_BYTES))
        work = max(total, int(sample_index["bytes"][samples].sum())) / len(samples)
        unit_samples = max(1, min(int(_UNIT_BYTES / work), _MAX_UNIT_SAMPLES))
        for number, some in enumerate(np.array_split(samples, count)):
            name = f"{split}-{number:05}-of-{count:05}.tfrecord"
            if job.single_file:
                file = Path(job.output or "")
                name = file.name if len(splits) == 1 else f"{file.stem}-{split}{file.suffix}"
            plan.shards.append(PlannedShard(name, split, some, unit_samples, int(sizes[some].sum())))
        chosen = np.zeros(len(sample_index), bool)
        chosen[samples] = True
        plan.splits.append(SplitSummary(split, len(samples), count, total, sample_index.class_counts(chosen)))
    return plan
