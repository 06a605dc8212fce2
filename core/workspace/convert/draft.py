"""All that the user has chosen for one dataset, and what of it holds for the next."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from msgspec import Struct, field
from msgspec.structs import replace

from ...model.edits import SampleEdits
from ...model.errors import UsageError
from ...model.job import Job
from ...model.options import OPTIONS, READING
from ..history import Steps

DEFAULTS = Job(".")

# These say how someone likes to work rather than what one dataset is. The first are remembered between runs.
PREFERENCES = ("compression", "quality", "index", "workers")
_WAYS_OF_WORKING = (*PREFERENCES, "check", "strict", "scheduler")
_SAMPLE_EDITS = ("leave_out", "relabel", "edits")
# The edits that are options of the job.
EDIT_OPTIONS = ("drop_classes", "rename_classes", "class_ids", "drop_duplicates")
IMPORT_SETTINGS = tuple(
    option.field for option in READING if option.field not in (*_WAYS_OF_WORKING, *_SAMPLE_EDITS, *EDIT_OPTIONS)
)
_ABOUT_THE_LABELS = tuple(name for name in IMPORT_SETTINGS if name not in ("levels", "add"))
NAMING_COLUMNS = ("target_columns", "keep_columns", "group_column")
PARTS_OF_LABELS = ("masks", "keypoints", *NAMING_COLUMNS)  # What the labels must have if it is asked for.
_ABOUT_ONE_DATASET = ("output", *(name for name in OPTIONS if name not in _WAYS_OF_WORKING))
_ABOUT_WRITING = tuple(name for name in _ABOUT_ONE_DATASET if name not in (*IMPORT_SETTINGS, *EDIT_OPTIONS))


def values_of(job: Job, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(job, name) for name in names}


def chosen_values(job: Job, names: Iterable[str]) -> dict[str, Any]:
    """Those of the values that are not the defaults."""
    return {name: value for name, value in values_of(job, names).items() if value != getattr(DEFAULTS, name)}


class Draft(Struct, frozen=True):
    """The options, the edits and the history of one dataset. `values` has an output only if the user has named one."""

    values: Job = DEFAULTS
    has_images: bool = False
    sample_edits: SampleEdits = field(default_factory=SampleEdits)
    steps: Steps = Steps()

    @classmethod
    def of(cls, job: Job) -> Self:
        values = dataclasses.replace(job, **values_of(DEFAULTS, _SAMPLE_EDITS))
        return cls(values=values, has_images=True, sample_edits=SampleEdits.of(job))

    @property
    def edit_count(self) -> int:
        job = self.values
        samples = self.sample_edits
        of_samples = len(samples.left_out) + len(samples.relabelled) + len(samples.changed)
        of_classes = len(job.drop_classes) + len(job.rename_classes) + len(job.class_ids)
        return of_samples + of_classes + job.drop_duplicates

    @property
    def is_blank(self) -> bool:
        """Whether there are no edits, and nothing to undo or redo."""
        return not self.edit_count and not any(self.steps)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Raises UsageError."""
        return replace(self, values=dataclasses.replace(self.values, **options))

    def with_sources(self, images: Path | None, labels: Sequence[Path]) -> Self:
        return replace(self.with_options({"images": images or ".", "labels": labels}), has_images=images is not None)

    def without_edits(self) -> Self:
        cleared = self.with_options(values_of(DEFAULTS, EDIT_OPTIONS))
        return replace(cleared, sample_edits=SampleEdits(), steps=Steps())

    def for_other_labels(self) -> Self:
        """Guesses that were corrected for some labels do not hold for others."""
        return self.without_edits().with_options(values_of(DEFAULTS, _ABOUT_THE_LABELS))

    def for_unknown_labels(self) -> Self:
        """Without the options that ask for a part of the labels, which others may lack."""
        return self.with_options(values_of(DEFAULTS, PARTS_OF_LABELS))

    def for_other_dataset(self) -> Self:
        return self.without_edits().with_options(values_of(DEFAULTS, _ABOUT_ONE_DATASET))

    def resumed_from(self, present: "Draft") -> Self:
        """This earlier draft, with the user's present ways of working and what they have just chosen about writing."""
        resumed = self.with_options(values_of(present.values, _WAYS_OF_WORKING))
        just_chosen = chosen_values(present.values, _ABOUT_WRITING)
        if "group_pattern" in just_chosen:
            resumed = resumed.with_options({"group_column": None})
        try:
            return resumed.with_options(just_chosen)
        except UsageError:  # They contradict the earlier ones, as one file does shards.
            return resumed.with_options(values_of(present.values, _ABOUT_WRITING))
