"""What a conversion needs to know about earlier records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..layouts.encoder import RecordEncoder
from ..model.added_sources import AddedSource
from ..model.labels import EarlierIds
from ..model.problem import Problem
from ..model.transform import ResizeOptions
from .sample_list import SampleList


class BaseFile(NamedTuple):
    path: Path
    split: str
    records: int


@dataclass(frozen=True, eq=False)
class Base:
    """Earlier records. A record's *number* is its place among those of all `files`.

    `task` is empty for other people's records. `shares` are those that the splits were dealt by, if they were.
    `stored_as` says how the images were stored, where only the hashes of the stored ones are known. `encoding` is all that
    decided a record's features besides its sample, if a conversion wrote it.
    """

    files: Sequence[BaseFile]
    samples: SampleList
    task: str
    ids: EarlierIds
    shares: Mapping[str, float]
    stored_as: ResizeOptions | None = None
    encoding: tuple[RecordEncoder, ResizeOptions] | None = None
    problems: Sequence[Problem] = ()
    added_sources: tuple[AddedSource, ...] = ()
    grouping: Mapping[str, str] = field(default_factory=dict)  # The option by which groups were kept together.

    @property
    def names(self) -> list[str]:
        """A record without a name has an empty one."""
        return self.samples.names

    @property
    def image_hashes(self) -> NDArray[np.uint64]:
        return np.frombuffer(self.samples.image_hashes, "<u8")

    @property
    def label_marks(self) -> NDArray[np.uint64]:
        return np.frombuffer(self.samples.label_marks, "<u8")

    @cached_property
    def split_names(self) -> list[str]:
        return list(dict.fromkeys(file.split for file in self.files if file.records))

    @cached_property
    def splits(self) -> NDArray[np.int32]:
        """For each record, the place of its split in `split_names`."""
        files = [file for file in self.files if file.records]
        numbers = np.array([self.split_names.index(file.split) for file in files], np.int32)
        return numbers.repeat([file.records for file in files])

    def ids_for(self, task: str) -> EarlierIds:
        """A model for another task has no use for them."""
        return self.ids if self.task in ("", task) else EarlierIds()

    def title_of(self, number: int) -> str:
        """A record's name, or else its place, as a diff gives it."""
        if name := self.names[number]:
            return name
        for file in self.files:
            if number < file.records:
                break
            number -= file.records
        return f"{file.path.name}#{number}"
