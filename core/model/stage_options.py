"""The part of a job that each stage takes. A stage must run again only when its own part has changed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from .findings import NEAR_DUPLICATES
from .job import Job
from .options import FINDING_KINDS
from .transform import ResizeOptions

_LAYOUTS_THAT_SETTLE_THE_TASK = ("ocr", "segmentation", "regression", "pairs", "unlabelled")


def _values_from(job: Job, part: type[Struct], **given: Any) -> dict[str, Any]:
    """A value for each field of `part`: the one given, or else the job's of the same name."""
    return {name: getattr(job, name) for name in part.__struct_fields__ if name not in given} | given


def resize_options(job: Job) -> ResizeOptions:
    return ResizeOptions(
        resize=job.resize,
        fit=job.fit,
        max_side=job.max_side,
        quality=job.quality,
        raw=job.layout == "raw",
        levels=job.levels,
    )


class AddedOptions(Struct, frozen=True):
    """How a further source is read. Its renaming comes before its classes are merged with the others."""

    reading: "ReadOptions"
    stored_frame: bool
    rename_classes: Mapping[str, str]


class ReadOptions(Struct, frozen=True):
    """Where the images and labels are, and how the labels are parsed. None means "recognise it"."""

    image_folder: Path
    label_paths: tuple[Path, ...]
    task: str | None
    format: str | None
    encoding: str | None
    separator: str | None
    header_line: int | None
    sheet: str | None
    columns: tuple[str, ...]
    box_format: str | None
    box_units: str | None
    multi_label: bool
    label_pattern: str | None
    label_map: Path | None
    start: int
    count: int | None
    masks: bool
    keypoints: bool
    target_columns: tuple[str, ...]
    keep_columns: tuple[str, ...]
    group_column: str | None
    added: tuple[AddedOptions, ...] = ()
    taken_labels: frozenset[Path] = frozenset()  # Another source's, which a search beside the images must pass by.

    @classmethod
    def of(cls, job: Job) -> Self:
        # One file can serve several tasks, so a layout that only one of them has settles which.
        task = job.task or (job.layout if job.layout in _LAYOUTS_THAT_SETTLE_THE_TASK else None)
        if job.target_columns:
            task = task or "regression"
        added = tuple(
            AddedOptions(**_values_from(other, AddedOptions, reading=cls.of(other)))
            for other in map(job.job_of, job.added_sources)
        )
        taken = frozenset(path for source in added for path in source.reading.label_paths)
        return cls(**_values_from(job, cls, task=task, added=added, taken_labels=taken))


class TransformOptions(Struct, frozen=True):
    """How images are checked, and how they and their labels are fitted into records."""

    resizing: ResizeOptions
    stored_frame: bool
    check: str
    charset: Path | None
    pad_text: int | None

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(**_values_from(job, cls, resizing=resize_options(job)))


class FindOptions(Struct, frozen=True):
    """Which kinds of bad data are searched for, each once. `model` is a folder that spares the download."""

    kinds: tuple[str, ...]
    model: Path | None = None
    workers: int | None = None

    @classmethod
    def of(cls, job: Job) -> Self:
        needed = [NEAR_DUPLICATES] if job.drop_near_duplicates else []
        kinds = tuple(kind for kind in FINDING_KINDS if kind in (*job.find, *needed))
        return cls(**_values_from(job, cls, kinds=kinds))


class WriteOptions(Struct, frozen=True):
    """How the checked samples are divided, ordered and stored."""

    output: Path | None
    single_file: bool
    layout: str | None
    shuffle: bool
    seed: int
    split: Mapping[str, float]
    group_pattern: str | None
    group_column: str | None
    shards: int | None
    compression: str
    index: bool
    rename_keys: Mapping[str, str]

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(**_values_from(job, cls))
