"""The edits that the user can make in the Convert tab. Each is one step that can be undone."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ...model.language import N_
from ...model.sample_ids import id_of
from .choices import Choices
from .preview import Preview

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class ClassRow(NamedTuple):
    """A class as the labels spell it, and what it is written as. `id` is None if it is not written."""

    spelling: str
    name: str
    id: int | None
    uses: int
    is_kept: bool


class Editing:
    """Edits of samples, which are named by their indices in the preview, and of classes."""

    def __init__(self, choices: Choices, preview: Preview) -> None:
        self._choices = choices
        self._preview = preview

    def leave_out(self, indices: ArrayLike) -> None:
        self._choices.edit(N_("Leave out"), sample_edits=self._choices.sample_edits.leave_out(self._ids(indices)))

    def relabel(self, indices: ArrayLike, name: str) -> None:
        """Give these samples, or all their boxes, another class."""
        self._choices.edit(
            N_("Change class"), sample_edits=self._choices.sample_edits.relabel(self._ids(indices), name)
        )

    def restore(self, indices: ArrayLike) -> None:
        """Take back every edit of these samples."""
        if self._preview.view is not None:
            ids = self._preview.view.labels.ids.all_of(indices)
            self._choices.edit(N_("Restore"), sample_edits=self._choices.sample_edits.restore(ids))

    def drop_duplicates(self) -> None:
        self._choices.edit(N_("Keep one of each duplicate"), drop_duplicates=True)

    def class_rows(self) -> list[ClassRow]:
        """Every class that the labels or the edits name, in the order of the ids."""
        view = self._preview.view
        if view is None:
            return []
        edits = view.dataset.edits.classes
        counts = view.labels.classes.counts
        final_names = {edits.renamed.get(spelling, spelling) for spelling in counts}
        spellings_by_name = {new: old for old, new in edits.renamed.items()}
        unused = [spellings_by_name.get(name, name) for name in view.classes if name not in final_names]
        rows = []
        for spelling in dict.fromkeys([*counts, *unused, *edits.dropped]):
            name = edits.renamed.get(spelling, spelling)
            is_kept = spelling not in edits.dropped and name not in edits.dropped
            rows.append(
                ClassRow(
                    spelling=spelling,
                    name=name,
                    id=view.classes.get(name),
                    uses=counts.get(spelling, 0),
                    is_kept=is_kept,
                )
            )
        return sorted(rows, key=lambda row: (row.id is None, row.id or 0, row.spelling))

    def keep_class(self, row: ClassRow, keep: bool) -> None:
        others = tuple(name for name in self._choices.values.drop_classes if name not in (row.spelling, row.name))
        self._choices.edit(N_("Keep or leave out a class"), drop_classes=others if keep else (*others, row.spelling))

    def rename_class(self, row: ClassRow, name: str) -> None:
        """A name that another class has merges the two. A blank one brings back the labels' own."""
        job = self._choices.values
        name = name.strip() or row.spelling
        renamed = {old: new for old, new in {**job.rename_classes, row.spelling: name}.items() if old != new}
        # What was chosen for the class goes with it to its new name.
        class_ids = dict(job.class_ids)
        if row.name in class_ids and name not in self._classes():
            class_ids[name] = class_ids.pop(row.name)
        sample_edits = self._choices.sample_edits.rename_class(row.name, name)
        self._choices.edit(N_("Rename a class"), rename_classes=renamed, class_ids=class_ids, sample_edits=sample_edits)

    def renumber_class(self, row: ClassRow, class_id: int) -> None:
        """A class that has this id gets the old id of the other."""
        if row.id is None:
            return
        swapped = {name: row.id for name, other_id in self._classes().items() if other_id == class_id}
        class_ids = {**self._choices.values.class_ids, **swapped, row.name: class_id}
        self._choices.edit(N_("Renumber a class"), class_ids=class_ids)

    def _classes(self) -> dict[str, int]:
        return {} if self._preview.view is None else self._preview.view.classes

    def _ids(self, indices: ArrayLike) -> NDArray[np.uint64]:
        """A row that names no image has no key, so no edit can name it."""
        import numpy as np

        if self._preview.view is None:
            return np.zeros(0, np.uint64)
        ids = self._preview.view.labels.ids.of(indices)
        named: NDArray[np.uint64] = ids[ids != np.uint64(id_of(""))]
        return named
