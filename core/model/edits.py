"""What the user has changed, as an overlay on labels that never change."""

import dataclasses
from array import array
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from msgspec import Struct, field
from msgspec.structs import replace

from .job import Job
from .sample_edit import SampleEdit
from .sample_ids import id_of, without_repeats

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

    from .labels import Labels


def _as_array(ids: "NDArray[np.uint64]") -> "array[int]":
    return array("Q", ids.tobytes())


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
            keys={id_of(key): key for key in (*job.leave_out, *job.relabel)},
        )

    def __bool__(self) -> bool:
        return bool(self.left_out or self.relabelled or self.changed)

    def leave_out(self, ids: "NDArray[np.uint64]") -> Self:
        import numpy as np

        together = np.concatenate([np.asarray(self.left_out, np.uint64), ids])
        return replace(self, left_out=_as_array(without_repeats(together)))

    def relabel(self, ids: "NDArray[np.uint64]", name: str) -> Self:
        return replace(self, relabelled={**self.relabelled, **dict.fromkeys(ids.tolist(), name)})

    def restore(self, ids: "NDArray[np.uint64]") -> Self:
        """Take back every edit of these ids, which must be sorted."""
        import numpy as np

        def are_kept(edited: "NDArray[np.uint64]") -> "NDArray[np.bool_]":
            return np.equal(ids.searchsorted(edited, "left"), ids.searchsorted(edited, "right"))

        left_out = np.asarray(self.left_out, np.uint64)
        relabelled = np.fromiter(self.relabelled, np.uint64, len(self.relabelled))
        return replace(
            self,
            left_out=_as_array(left_out[are_kept(left_out)]),
            relabelled={kept: self.relabelled[kept] for kept in relabelled[are_kept(relabelled)].tolist()},
        )

    def rename_class(self, old: str, new: str) -> Self:
        """Samples that were given the class `old` get `new`."""
        relabelled = {sample_id: new if name == old else name for sample_id, name in self.relabelled.items()}
        return replace(self, relabelled=relabelled)

    def written_into(self, job: Job, labels: "Labels | None") -> Job:
        """The job with these edits under their samples' keys, as a job file and the command line name them."""
        keys = dict(self.keys)
        if labels is not None:
            keys |= labels.keys_of([edited for edited in (*self.left_out, *self.relabelled) if edited not in keys])
        left_out = set(self.left_out)
        return dataclasses.replace(
            job,
            leave_out=[key for sample_id, key in keys.items() if sample_id in left_out],
            relabel={keys[sample_id]: name for sample_id, name in self.relabelled.items() if sample_id in keys},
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

    @classmethod
    def of(cls, job: Job) -> Self:
        classes = ClassEdits(dropped=tuple(job.drop_classes), renamed=job.rename_classes, ids=job.class_ids)
        return cls(samples=SampleEdits.of(job), classes=classes, drop_duplicates=job.drop_duplicates)
