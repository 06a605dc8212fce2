"""Putting together two sets of edits of one dataset, such as those of two windows."""

from typing import Any

from ....model.edits import SampleEdits
from ....model.sample_ids import without_repeats
from ..draft import Draft


def _has_all_left_out(ours: SampleEdits, theirs: SampleEdits) -> bool:
    import numpy as np

    our_ids = np.asarray(ours.left_out, np.uint64)
    their_ids = np.asarray(theirs.left_out, np.uint64)
    if len(their_ids) > len(our_ids):
        return False
    return np.array_equal(our_ids.take(our_ids.searchsorted(their_ids), mode="clip"), their_ids)


def contains(ours: Draft, theirs: Draft) -> bool:
    """Whether each of their edits is one of ours too."""
    return (
        set(theirs.values.drop_classes) <= set(ours.values.drop_classes)
        and theirs.values.rename_classes.items() <= ours.values.rename_classes.items()
        and theirs.values.class_ids.items() <= ours.values.class_ids.items()
        and theirs.values.drop_duplicates <= ours.values.drop_duplicates
        and theirs.sample_edits.changed.items() <= ours.sample_edits.changed.items()
        and theirs.sample_edits.relabelled.items() <= ours.sample_edits.relabelled.items()
        and _has_all_left_out(ours.sample_edits, theirs.sample_edits)
    )


def merged(ours: Draft, theirs: Draft) -> dict[str, Any]:
    """The values of a step that adds their edits to ours. Where both have changed a sample or a class, ours hold."""
    our_job = ours.values
    their_job = theirs.values
    ids_in_use = set(our_job.class_ids.values())
    their_ids = {name: class_id for name, class_id in their_job.class_ids.items() if class_id not in ids_in_use}
    return {
        "sample_edits": _merged_samples(ours.sample_edits, theirs.sample_edits),
        "drop_classes": tuple(dict.fromkeys([*our_job.drop_classes, *their_job.drop_classes])),
        "rename_classes": {**their_job.rename_classes, **our_job.rename_classes},
        "class_ids": {**their_ids, **our_job.class_ids},
        "drop_duplicates": our_job.drop_duplicates or their_job.drop_duplicates,
    }


def _merged_samples(ours: SampleEdits, theirs: SampleEdits) -> SampleEdits:
    def is_free(sample_id: int) -> bool:
        return sample_id not in ours.changed and sample_id not in ours.relabelled

    together = SampleEdits(
        left_out=ours.left_out,
        relabelled={key: name for key, name in theirs.relabelled.items() if is_free(key)} | dict(ours.relabelled),
        changed={key: edit for key, edit in theirs.changed.items() if is_free(key)} | dict(ours.changed),
        based_on={key: basis for key, basis in theirs.based_on.items() if is_free(key)} | dict(ours.based_on),
        keys={**theirs.keys, **ours.keys},
    )
    return together.leave_out(without_repeats(theirs.left_out))
