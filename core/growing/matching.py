"""Which sample is which of the earlier records: by its name or, if it was renamed, by its content."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..images.source import ImageSource
from ..model.pairing import UNPAIRED, Pairs
from ..model.progress import Progress
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_ids import id_of
from ..model.sample_index import Indices, SampleIndex
from .base import Base
from .stored_hashes import stored_hashes

_MARKS = np.dtype([(name, np.uint64) for name in ("name", "image", "split")])


@dataclass(frozen=True, eq=False)
class Match:
    """How the `written` samples relate to a base. The lists and arrays here have an item for each of those.

    `partners` has the number of the record that a sample was, or UNPAIRED. `splits` counts into the base's split names, and
    is UNPAIRED for a sample that is free to go anywhere.
    """

    base: Base
    written: Indices
    names: list[str]
    image_hashes: NDArray[np.uint64]  # Of the kind that the base has.
    partners: Indices
    splits: NDArray[np.int32]
    is_renamed: NDArray[np.bool_]

    @cached_property
    def kept(self) -> Indices:
        """The places of the samples that have a record, under whatever name."""
        return np.flatnonzero(self.partners != UNPAIRED)


def _marks(
    names: list[str], images: NDArray[np.uint64], splits: NDArray[Any], split_names: Iterable[str]
) -> NDArray[np.void]:
    marks = np.zeros(len(names), _MARKS)
    marks["name"] = np.fromiter(map(id_of, names), np.uint64, len(names))
    marks["image"] = images
    marks["split"] = np.fromiter(map(id_of, split_names), np.uint64).take(splits)
    return marks


def _first_with(old: NDArray[np.uint64], new: NDArray[np.uint64]) -> Indices:
    """For each new value, the place of an old one that equals it, or UNPAIRED."""
    if not len(old) or not len(new):
        return np.full(len(new), UNPAIRED)
    order = np.argsort(old, kind="stable")
    places = order[old[order].searchsorted(new).clip(max=len(old) - 1)]
    return np.where(old[places] == new, places, UNPAIRED)


def match_samples(base: Base, sample_index: SampleIndex, images: ImageSource | None, progress: Progress) -> Match:
    """Without `images`, a renamed image is not recognised in records that have it resized and list no samples."""
    written = np.flatnonzero(sample_index.written)
    names = sample_index.names(written)
    declared = (name or DEFAULT_SPLIT for name in sample_index.split_names)
    old = _marks(base.names, base.image_hashes, base.splits, base.split_names)
    new = _marks(names, sample_index.image_hash[written], sample_index.split[written], declared)
    if images and base.stored_as:
        unknown = np.flatnonzero(~np.isin(new["image"], old["image"]))
        files = [(names[place], new["image"].item(place)) for place in unknown.tolist()]
        new["image"][unknown] = stored_hashes(files, images, base.stored_as, progress)

    # Content goes before a name alone, because renumbered files take each other's names.
    pairs = Pairs(old, new)
    for fields in (("name", "image", "split"), ("name", "image"), ("image",), ("name", "split"), ("name",)):
        pairs.pair_by(fields)

    # What is left may be a copy of an earlier image, or have the name of one that was renamed.
    examples = pairs.partners.copy()
    for field in ("image", "name"):
        free = np.flatnonzero(examples == UNPAIRED)
        examples[free] = _first_with(old[field], new[field][free])
    splits = np.append(base.splits, np.int32(UNPAIRED))[examples]
    old_names = np.append(old["name"], np.uint64(id_of("")))[pairs.partners]
    is_renamed = (old_names != new["name"]) & (old_names != np.uint64(id_of("")))
    return Match(base, written, names, new["image"], pairs.partners, splits, is_renamed)
