"""Which sample goes where. A plan depends on inputs, options and seed, never on workers or timing."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..growing.matching import Match
from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample_index import Indices, SampleIndex
from ..model.stage_options import TransformOptions, WriteOptions
from ..model.transform import ResizeOptions
from ..tasks.spec import TaskSpec
from .splitting import split_samples

SHARD_BYTES = 150_000_000
_PLAIN_CHUNK_BYTES = 6_000_000
_COMPRESSED_CHUNK_BYTES = 3_000_000  # Another size would change the bytes of the shards that a job writes.
_MAX_CHUNK_SAMPLES = 500
_BYTES_AROUND_AN_IMAGE = 250
_BYTES_PER_BOX = 30
_BYTES_PER_RAW_PIXEL = 3


class PlannedShard(NamedTuple):
    """A shard's name, and the indices of its samples in their order. A worker takes `chunk_samples` at a time."""

    name: str
    split: str
    samples: Indices
    chunk_samples: int
    estimated_bytes: int

    @property
    def chunk_count(self) -> int:
        return math.ceil(len(self.samples) / self.chunk_samples)

    def chunks(self) -> Iterator[list[int]]:
        for first in range(0, len(self.samples), self.chunk_samples):
            yield self.samples[first : first + self.chunk_samples].tolist()


class SplitSummary(NamedTuple):
    """What a split will hold."""

    name: str
    samples: int
    shards: int
    estimated_bytes: int
    class_counts: dict[str, int]


@dataclass(frozen=True)
class Plan:
    """The shards to write. `problems` says how the splits differ from those that were given."""

    layout: str
    shards: list[PlannedShard]
    splits: list[SplitSummary]
    problems: list[Problem]
    shares: Mapping[str, float]  # Those that the samples were dealt by, if they were.

    def sample_counts(self) -> dict[str, int]:
        return {split.name: split.samples for split in self.splits}

    def record_order(self) -> Indices:
        """The written samples in the order in which their records are opened, which is by the shards' names."""
        return np.concatenate([shard.samples for shard in sorted(self.shards, key=lambda shard: shard.name)])

    def split_numbers(self, count: int) -> NDArray[np.unsignedinteger]:
        """For each of `count` samples, the place of its split in `splits`, or their number if it is not written."""
        places = {split.name: place for place, split in enumerate(self.splits)}
        numbers = np.full(count, len(places), np.min_scalar_type(len(places)))
        for shard in self.shards:
            numbers[shard.samples] = places[shard.split]
        return numbers


def _layout(task: TaskSpec, sample_index: SampleIndex, transform: TransformOptions, options: WriteOptions) -> str:
    names = [layout.name for layout in task.layouts]
    layout = options.layout or names[0]
    if layout not in names:
        message = tr_lazy(
            "The layout “{layout}” cannot hold the labels of the task “{task}”.", layout=layout, task=task.name
        )
        raise UsageError(message)
    if not task.has_text and (transform.charset or transform.pad_text):
        raise UsageError(tr_lazy("A character set and a padded length are only for OCR."))
    if transform.resizing.raw and sample_index.written.any() and not sample_index.shared_size():
        raise UsageError(
            tr_lazy("Raw pixels need one size, and these images differ. Choose a size[[ (--resize 227x227)]].")
        )
    return layout


def _record_bytes(sample_index: SampleIndex, resizing: ResizeOptions) -> NDArray[np.int64]:
    """Each record's size, exact enough to size shards and to check for space. An encoded pixel takes about a byte."""
    pixels = sample_index.width.astype(np.int64) * sample_index.height
    image_bytes = sample_index.file_bytes.astype(np.int64)
    if resizing.raw:
        image_bytes = pixels * _BYTES_PER_RAW_PIXEL
    elif resizing.resize:
        image_bytes = pixels
    elif resizing.max_side:
        is_shrunk = np.maximum(sample_index.width, sample_index.height) == resizing.max_side
        image_bytes = np.where(is_shrunk, np.minimum(image_bytes, pixels), image_bytes)
    return image_bytes + _BYTES_AROUND_AN_IMAGE + _BYTES_PER_BOX * sample_index.box_count


def shard_names(options: WriteOptions, split: str, is_only_split: bool, count: int) -> list[str]:
    if not (options.single_file and options.output):
        return [f"{split}-{number:05}-of-{count:05}.tfrecord" for number in range(count)]
    if is_only_split:
        return [options.output.name]
    return [f"{options.output.stem}-{split}{options.output.suffix}"]


def make_plan(
    task: TaskSpec,
    sample_index: SampleIndex,
    moved: NDArray[np.int32],
    transform: TransformOptions,
    options: WriteOptions,
    earlier: Match | None = None,
) -> Plan:
    """Divide the written samples into splits and shards. `moved` and `earlier` are as for `split_samples`.

    Raises UsageError for options that do not fit the data.
    """
    layout = _layout(task, sample_index, transform, options)
    splits, problems, shares = split_samples(sample_index, moved, options, earlier)
    record_bytes = _record_bytes(sample_index, transform.resizing)
    chunk_bytes = _PLAIN_CHUNK_BYTES if options.compression == "none" else _COMPRESSED_CHUNK_BYTES
    shards = []
    summaries = []
    for split, samples in splits.items():
        if options.shuffle:  # RandomState, unlike NumPy's newer generators, promises the same numbers for ever.
            samples = np.random.RandomState(options.seed).permutation(samples)
        written_bytes = int(record_bytes[samples].sum())
        read_bytes = int(sample_index.file_bytes[samples].sum())
        bytes_per_sample = max(written_bytes, read_bytes) / len(samples)
        chunk_samples = max(1, min(int(chunk_bytes / bytes_per_sample), _MAX_CHUNK_SAMPLES))
        shard_count = min(len(samples), options.shards or math.ceil(written_bytes / SHARD_BYTES))
        names = shard_names(options, split, len(splits) == 1, shard_count)
        for name, members in zip(names, np.array_split(samples, len(names)), strict=True):
            estimated_bytes = int(record_bytes[members].sum())
            shard = PlannedShard(
                name=name, split=split, samples=members, chunk_samples=chunk_samples, estimated_bytes=estimated_bytes
            )
            shards.append(shard)
        is_member = np.zeros(len(sample_index), bool)
        is_member[samples] = True
        summary = SplitSummary(
            name=split,
            samples=len(samples),
            shards=len(names),
            estimated_bytes=written_bytes,
            class_counts=sample_index.class_counts_among(is_member),
        )
        summaries.append(summary)
    return Plan(layout=layout, shards=shards, splits=summaries, problems=problems, shares=shares)
