"""What the user has changed, as an overlay on labels that never change."""

import dataclasses
from array import array
from collections.abc import Collection, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Self

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from .id_map import IdMap
from .job import Job
from .sample_edit import SampleEdit
from .sample_ids import id_of, without_repeats

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

    from .labels import Labels


def _as_array(ids: "NDArray[np.uint64]") -> "array[int]":
    return array("Q", ids.tobytes())


def _among(ids: Collection[int], chosen: "NDArray[np.uint64]") -> "NDArray[np.bool_]":
    """Whether each of `ids` is among `chosen`, which are sorted."""
    import numpy as np

    values = np.asarray(ids, np.uint64) if isinstance(ids, array) else np.fromiter(ids, np.uint64, len(ids))
    return np.not_equal(chosen.searchsorted(values, "left"), chosen.searchsorted(values, "right"))


class SampleEdits(Struct, frozen=True):
    """Edits of single samples, by sample id.

    `left_out` is sorted. `relabelled` has each sample's new class. `keys` has the key behind each id that came from a
    job or from earlier labels, so that an edit which fits no sample can still be reported and saved.

    `changed` has the edits of boxes, classes, texts and splits. For each that was made in the window, `based_on` has a hash
    of the sample's labels as they were then. Both may be any mapping, and become an IdMap when they are changed.
    """

    left_out: "array[int]" = field(default_factory=lambda: array("Q"))
    relabelled: Mapping[int, str] = {}
    keys: Mapping[int, str] = {}
    changed: Mapping[int, SampleEdit] = {}
    based_on: Mapping[int, int] = {}

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(
            left_out=array("Q", sorted(set(map(id_of, job.leave_out)))),
            relabelled={id_of(key): name for key, name in job.relabel.items()},
            keys={id_of(key): key for key in (*job.leave_out, *job.relabel, *job.edits)},
            changed=IdMap.of({id_of(key): msgspec.convert(edit, SampleEdit) for key, edit in job.edits.items()}),
        )

    def __bool__(self) -> bool:
        return bool(self.left_out or self.relabelled or self.changed)

    def leave_out(self, ids: "NDArray[np.uint64]") -> Self:
        import numpy as np

        together = np.concatenate([np.asarray(self.left_out, np.uint64), ids])
        return replace(self, left_out=_as_array(without_repeats(together)))

    def relabel(self, ids: "NDArray[np.uint64]", name: str) -> Self:
        return replace(self, relabelled={**self.relabelled, **dict.fromkeys(ids.tolist(), name)})

    def bring_back(self, ids: "NDArray[np.uint64]") -> Self:
        """Leave out none of these ids, which must be sorted."""
        import numpy as np

        return replace(self, left_out=_as_array(np.asarray(self.left_out, np.uint64)[~_among(self.left_out, ids)]))

    def without_relabelling(self, ids: "NDArray[np.uint64]") -> Self:
        """Take back the new classes of these ids, which must be sorted."""
        is_chosen = _among(self.relabelled, ids)
        if not is_chosen.any():
            return self
        return replace(self, relabelled=dict(compress(self.relabelled.items(), (~is_chosen).tolist())))

    def changed_among(self, ids: "NDArray[np.uint64]") -> list[int]:
        """Those of these ids, which must be sorted, that are in `changed`."""
        return list(compress(self.changed, _among(self.changed, ids).tolist()))

    def change(self, edits: Mapping[int, SampleEdit], based_on: Mapping[int, int] | None = None) -> Self:
        """Replace these samples' edits. One that names nothing is removed."""
        empty = [sample_id for sample_id, edit in edits.items() if edit.split is None and not edit.has_labels]
        digests = IdMap.of(self.based_on)
        digests = digests.updated(based_on) if based_on else digests
        baseless = [sample_id for sample_id in digests.common_keys(edits) if not edits[sample_id].has_labels]
        return replace(
            self, changed=IdMap.of(self.changed).updated(edits, empty), based_on=digests.updated({}, baseless)
        )

    def without_changes(self, ids: Collection[int]) -> Self:
        changed = IdMap.of(self.changed).updated({}, ids)
        return replace(self, changed=changed, based_on=IdMap.of(self.based_on).updated({}, ids))

    def without_stale_changes(self, labels: "Labels") -> Self:
        """Only as much of `changed` as holds for these labels."""
        if not self.changed:
            return self
        from .placed_edits import place_edits

        placed = place_edits(labels, self.changed, self.based_on)
        moves = {sample_id: SampleEdit(split=self.changed[sample_id].split) for sample_id in placed.unfit}
        unplaced = [sample_id for sample_id, reason in placed.unplaced.items() if reason or labels.is_whole]
        return self.change(moves).without_changes(unplaced)

    def rename_class(self, old: str, new: str) -> Self:
        """Samples that were given the class `old` get `new`."""
        relabelled = {sample_id: new if name == old else name for sample_id, name in self.relabelled.items()}
        return replace(self, relabelled=relabelled)

    def written_into(self, job: Job, labels: "Labels | None") -> Job:
        """The job with these edits under their samples' keys, as a job file and the command line name them.

        A job cannot say which labels an edit was made for, so one that does not hold for `labels` is not put into it.
        """
        keys = dict(self.keys)
        changed = self.changed
        if labels is not None:
            changed = self.without_stale_changes(labels).changed
            edited = (*self.left_out, *self.relabelled, *changed)
            keys |= labels.keys_of([sample_id for sample_id in edited if sample_id not in keys])
        edits = {keys[sample_id]: edit for sample_id, edit in changed.items() if sample_id in keys}
        left_out = set(self.left_out)
        return dataclasses.replace(
            job,
            leave_out=[key for sample_id, key in keys.items() if sample_id in left_out],
            relabel={keys[sample_id]: name for sample_id, name in self.relabelled.items() if sample_id in keys},
            edits=msgspec.to_builtins(dict(sorted(edits.items()))),
        )


class ClassEdits(Struct, frozen=True):
    """Edits of whole classes, by name. Two classes that are renamed alike are merged."""

    dropped: tuple[str, ...] = ()
    renamed: Mapping[str, str] = {}
    ids: Mapping[str, int] = {}

    def drops(self, name: str) -> bool:
        """Whether a class is left out under this name, or under the one that it is renamed to."""
        return name in self.dropped or self.renamed.get(name) in self.dropped

    def is_new_name_of_dropped(self, name: str) -> bool:
        return any(self.renamed.get(dropped) == name for dropped in self.dropped)


class Edits(Struct, frozen=True):
    """All that the user has changed. `resolve` applies it to the labels."""

    samples: SampleEdits = field(default_factory=SampleEdits)
    classes: ClassEdits = field(default_factory=ClassEdits)
    drop_duplicates: bool = False
    drop_near_duplicates: bool = False

    @classmethod
    def of(cls, job: Job) -> Self:
        classes = ClassEdits(dropped=tuple(job.drop_classes), renamed=job.rename_classes, ids=job.class_ids)
        return cls(
            samples=SampleEdits.of(job),
            classes=classes,
            drop_duplicates=job.drop_duplicates,
            drop_near_duplicates=job.drop_near_duplicates,
        )

    @property
    def changes_labels(self) -> bool:
        return bool(self.samples or self.classes.dropped or self.classes.renamed)
