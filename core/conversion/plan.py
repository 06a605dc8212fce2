"""Which sample goes where. A plan depends on inputs, options and seed, never on workers or timing."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..layouts import LAYOUTS
from ..model.errors import UsageError
from ..model.facts import Facts, Indices
from ..model.job import Job
from ..model.language import tr
from ..model.problem import Problem
from ..model.sample import Task
from .splitting import split_anew

SHARD_BYTES = 150_000_000
_UNIT_BYTES = 3_000_000
_MAX_UNIT_SAMPLES = 500
_BYTES_AROUND_A_PICTURE = 250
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


def _layout(job: Job, task: Task, facts: Facts) -> str:
    layout = job.layout or task
    if LAYOUTS[layout].task != task:
        raise UsageError(
            tr("The layout “{layout}” cannot hold the labels of the task “{task}”.", layout=layout, task=task)
        )
    if task != "ocr" and (job.charset or job.pad_text):
        raise UsageError(tr("A character set and a padded length are only for OCR."))
    kept = facts["kept"] > 0
    if layout == "raw" and kept.any() and (np.ptp(facts["width"][kept]) or np.ptp(facts["height"][kept])):
        raise UsageError(tr("Raw pixels need one size, and these images differ. Choose a size (--resize 227x227)."))
    return layout


def _declared_splits(facts: Facts, problems: list[Problem]) -> dict[str, Indices]:
    members = {
        name: np.flatnonzero((facts["kept"] > 0) & (facts["split"] == code)) for name, code in facts.splits.items()
    }
    splits = {name: samples for name, samples in members.items() if name}
    if len(undeclared := members.get(None, ())):
        if set(splits) - {"train"}:
            message = tr("{count:sample has|samples have} no split, and will be in train.", count=len(undeclared))
            problems.append(Problem("split-changed", message))
        splits["train"] = np.sort(np.concatenate([members[None], splits.get("train", members[None][:0])]))
    return splits


def _splits(job: Job, facts: Facts, problems: list[Problem]) -> dict[str, Indices]:
    kept = facts["kept"] > 0
    if not job.split or not kept.any():
        if job.group_pattern and not job.split:
            raise UsageError(tr("Keeping pictures together (--group-pattern) needs a split (--split)."))
        splits = _declared_splits(facts, problems)
    else:
        splits, unmatched = split_anew(facts, job.split, job.seed, job.group_pattern)
        if any(facts.splits):
            problems.append(Problem("split-changed", tr("The labels' own splits are replaced, as you asked.")))
        if unmatched:
            problems.append(
                Problem("split-changed", tr("The group pattern does not fit {count:name|names}.", count=unmatched))
            )
    for name, samples in splits.items():
        if not len(samples) and kept.any():
            problems.append(Problem("split-changed", tr("The split “{name}” is empty, and gets no file.", name=name)))
    return {
        name: splits[name]
        for name in sorted(splits, key=lambda name: not name.startswith("train"))
        if len(splits[name])
    }


def _record_bytes(job: Job, layout: str, facts: Facts) -> "np.ndarray":
    """Exact enough to size shards and to check for space."""
    pixels = facts["width"].astype(np.int64) * facts["height"]
    pictures = facts["bytes"].astype(np.int64)
    if layout == "raw":
        pictures = pixels * 3
    elif job.resize:
        pictures = (pixels * _BYTES_PER_ENCODED_PIXEL).astype(np.int64)
    elif job.max_side:
        shrunk = np.maximum(facts["width"], facts["height"]) == job.max_side
        pictures = np.where(shrunk, np.minimum(pictures, pixels * _BYTES_PER_ENCODED_PIXEL), pictures).astype(np.int64)
    sizes: np.ndarray = pictures + _BYTES_AROUND_A_PICTURE + _BYTES_PER_BOX * facts["boxes"]
    return sizes


def make_plan(job: Job, task: Task, facts: Facts) -> Plan:
    """Raises UsageError for options that do not fit the data."""
    plan = Plan(_layout(job, task, facts), [], [], [])
    splits, sizes = _splits(job, facts, plan.problems), _record_bytes(job, plan.layout, facts)
    for split, samples in splits.items():
        if job.shuffle:  # RandomState, unlike NumPy's newer generators, promises the same numbers for ever.
            samples = np.random.RandomState(job.seed).permutation(samples)
        total = int(sizes[samples].sum())
        count = 1 if job.single_file else min(len(samples), job.shards or math.ceil(total / SHARD_BYTES))
        work = max(total, int(facts["bytes"][samples].sum())) / len(samples)
        unit_samples = max(1, min(int(_UNIT_BYTES / work), _MAX_UNIT_SAMPLES))
        for number, some in enumerate(np.array_split(samples, count)):
            name = f"{split}-{number:05}-of-{count:05}.tfrecord"
            if job.single_file:
                file = Path(job.output or "")
                name = file.name if len(splits) == 1 else f"{file.stem}-{split}{file.suffix}"
            plan.shards.append(PlannedShard(name, split, some, unit_samples, int(sizes[some].sum())))
        chosen = np.zeros(len(facts), bool)
        chosen[samples] = True
        plan.splits.append(SplitSummary(split, len(samples), count, total, facts.class_counts(chosen)))
    return plan
