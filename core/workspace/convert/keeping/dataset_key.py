"""Recognising a dataset, however it was picked."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ....model.job import absolute
from ....model.labels import LabelSet


def real_path(path: Path) -> str:
    """What is the same for every spelling of a path."""
    try:
        return os.path.normcase(os.path.realpath(absolute(path)))
    except ValueError:  # A null character, which no real path has.
        return str(path)


def real_paths(paths: Iterable[Path]) -> tuple[str, ...]:
    return tuple(sorted(set(map(real_path, paths))))


class DatasetKey(Struct, frozen=True):
    """An image folder and its labels, by their real paths.

    `picked` are the label paths that the user named, if any. `labels` are those that were read, in `format`; class
    folders have none. Until they have been read, `labels` are the picked ones and `format` is None.
    """

    images: str = ""
    picked: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    format: str | None = None

    @classmethod
    def of(cls, images: Path | None, labels: Iterable[Path]) -> Self:
        picked = real_paths(labels)
        return cls(images=real_path(images) if images else "", picked=picked, labels=picked)

    def as_read(self, labels: LabelSet) -> Self:
        return replace(self, labels=real_paths(labels.paths), format=labels.format)

    def answers_to(self, wanted: "DatasetKey") -> bool:
        """Whether this is the dataset that was picked or, once `wanted` has a format, the one that was read."""
        if self.images != wanted.images:
            return False
        if wanted.labels:
            return wanted.labels in (self.labels, self.picked)
        return not (self.labels if wanted.format else self.picked)

    def shares_labels_with(self, other: "DatasetKey") -> bool:
        return not set(self.labels).isdisjoint(other.labels)
