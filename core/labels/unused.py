"""Counting the samples that have each unused column or field."""

from array import array
from collections import defaultdict
from functools import cache

import numpy as np

from ..model.label_row import LabelRow
from ..model.unused import UnusedField
from ..tasks.spec import TaskSpec

# The attributes of a row that hold labels, each with its name as an unused field and its value without one.
_ROW_LABELS = {
    "boxes": ("boxes", ()),
    "text": ("text", None),
    "classes": ("classes", ()),
    "target": ("values", None),
    "mask": ("mask", None),
    "target_image": ("target image", None),
}


@cache
def _other_labels(own: frozenset[str]) -> list[tuple[str, str, object]]:
    return [(attribute, name, blank) for attribute, (name, blank) in _ROW_LABELS.items() if attribute not in own]


def drop_labels_of_other_tasks(row: LabelRow, task: TaskSpec) -> None:
    """Take off a row what the task does not write, and name it as unused."""
    for attribute, name, blank in _other_labels(task.row_labels):
        if getattr(row, attribute):
            row.unused += (name,)
            setattr(row, attribute, blank)


class UnusedTally:
    """The samples whose rows have unused fields. Rows mostly have the same ones, so they are kept by their set of names."""

    def __init__(self) -> None:
        self.samples_by_names: dict[tuple[str, ...], array[int]] = defaultdict(lambda: array("i"))

    def fields(self, chosen: range) -> list[UnusedField]:
        """Each field that one of the `chosen` samples has, in the order in which they were met."""
        groups_by_name = defaultdict(list)
        for names, samples in self.samples_by_names.items():
            for name in names:
                groups_by_name[name].append(samples)
        fields = []
        for name, groups in groups_by_name.items():
            samples_with_field = np.unique(np.frombuffer(b"".join(groups), np.int32))
            first, end = samples_with_field.searchsorted((chosen.start, chosen.stop))
            if end > first:
                fields.append(UnusedField(name, int(end - first)))
        return fields
