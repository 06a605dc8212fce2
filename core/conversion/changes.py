"""How a planned output differs from earlier records, as far as hashes tell."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..growing.matching import Match
from ..model.label_marks import UNKNOWN_LABELS
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample_index import Indices, SampleIndex
from .plan import Plan


class ChangeCounts(NamedTuple):
    """Of images, but for `new_ids`, which counts the classes that get another id. A renamed image is neither added nor removed."""

    added: int
    removed: int
    renamed: int
    relabelled: int
    moved: int
    new_ids: int


class Changes:
    """A *place* counts the written samples, as in a Match."""

    def __init__(self, match: Match, sample_index: SampleIndex, plan: Plan, classes: Mapping[str, int]) -> None:
        self.match = match
        self._sample_index = sample_index
        self._plan = plan
        earlier = match.base.ids.classes
        self.new_ids = {
            name: (earlier[name], classes[name])
            for name in sorted(earlier.keys() & classes.keys())
            if earlier[name] != classes[name]
        }
        self._split_names = [split.name for split in plan.splits]
        self._splits = plan.split_numbers(len(sample_index))[match.written]

    def relabelled(self, or_unknown: bool = False) -> Indices:
        kept = self.match.kept
        old = self.match.base.label_marks[self.match.partners[kept]]
        differs = old != self._sample_index.label_mark[self.match.written[kept]]
        places: Indices = kept[differs if or_unknown else differs & (old != UNKNOWN_LABELS)]
        return places

    def with_other_image(self) -> Indices:
        kept = self.match.kept
        old = self.match.base.image_hashes[self.match.partners[kept]]
        places: Indices = kept[old != self.match.image_hashes[kept]]
        return places

    def moved(self) -> Indices:
        base = self.match.base
        kept = self.match.kept
        names = self._split_names
        renumbered = np.array([names.index(name) if name in names else -1 for name in base.split_names], np.int32)
        places: Indices = kept[renumbered[base.splits[self.match.partners[kept]]] != self._splits[kept]]
        return places

    def record_indices(self) -> Indices:
        """For each place, the index that its record will have."""
        indices = np.zeros(len(self._sample_index), np.int64)
        order = self._plan.record_order()
        indices[order] = np.arange(len(order))
        places: Indices = indices[self.match.written]
        return places

    def split_at(self, place: int) -> str:
        return str(self._split_names[self._splits[place]])

    def counts(self) -> ChangeCounts:
        match = self.match
        return ChangeCounts(
            added=len(match.written) - len(match.kept),
            removed=len(match.base.names) - len(match.kept),
            renamed=int(np.count_nonzero(match.is_renamed)),
            relabelled=len(self.relabelled()),
            moved=len(self.moved()),
            new_ids=len(self.new_ids),
        )

    def problems(self) -> Iterator[Problem]:
        """What spoils an experiment that was begun on the earlier records."""
        moved = len(self.moved())
        if moved or self.new_ids:
            message = tr_lazy(
                "Compared with the earlier records, {moved:image has|images have} moved to another split, "
                "and {ids:class id has|class ids have} changed.",
                moved=moved,
                ids=len(self.new_ids),
            )
            yield Problem("earlier-not-kept", message)
