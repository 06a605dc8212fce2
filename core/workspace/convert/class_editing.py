"""The edits of whole classes that the user can make in the Convert tab. Each is one step that can be undone."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from ...model.edits import Edits, SampleEdits
from ...model.errors import UsageError
from ...model.language import N_
from .choices import Choices
from .preview import Preview


class ClassRow(NamedTuple):
    """A class as the labels or the edits spell it, and what it is written as. `id` is None if it is not written."""

    spelling: str
    name: str
    id: int | None
    uses: int
    is_kept: bool


class ClassEditing:
    """A class is given either as one row, or by its final name, which stands for all the rows that are merged into it."""

    def __init__(self, choices: Choices, preview: Preview) -> None:
        self._choices = choices
        self._preview = preview

    def class_rows(self) -> list[ClassRow]:
        """Every class that the labels or the edits name, in the order of the ids. A class precedes those merged into it."""
        view = self._preview.view
        if view is None:
            return []
        edits = view.dataset.edits.classes
        table = view.dataset.class_table
        spellings = dict.fromkeys([*view.labels.classes.counts, *sorted(table.edited_labels)])
        final_names = {edits.renamed.get(spelling, spelling) for spelling in spellings}
        spellings_by_name = {new: old for old, new in edits.renamed.items()}
        unused = [spellings_by_name.get(name, name) for name in view.classes if name not in final_names]
        spellings |= dict.fromkeys([*unused, *edits.dropped])
        uses = view.class_uses.copy()
        for name in [name for name in uses if name not in spellings]:  # Samples are relabelled with a final name.
            uses[table.spelling_of(name)] += uses.pop(name)
        rows = []
        for spelling in spellings:
            name = edits.renamed.get(spelling, spelling)
            is_kept = not edits.drops(spelling)
            rows.append(
                ClassRow(spelling=spelling, name=name, id=view.classes.get(name), uses=uses[spelling], is_kept=is_kept)
            )
        return sorted(rows, key=lambda row: (row.id is None, row.id or 0, row.spelling != row.name, row.spelling))

    def spelled_alike(self) -> dict[str, str]:
        """With several sources, each class whose name differs only by case or spacing from one with a lower id, with that name."""
        from ...checking.across_samples import spelled_alike

        view = self._preview.view
        return dict(spelled_alike(view.classes)) if view is not None and view.labels.added else {}

    def merge_spelled_alike(self) -> None:
        merged = self.spelled_alike()
        job = self._choices.values
        renamed = {
            **job.rename_classes,
            **{row.spelling: merged[row.name] for row in self.class_rows() if row.name in merged},
        }
        sample_edits = self._choices.sample_edits
        for name, new_name in merged.items():
            sample_edits = sample_edits.rename_class(name, new_name)
        self._edit(
            N_("Merge classes"),
            rename_classes={old: new for old, new in renamed.items() if old != new},
            class_ids={name: class_id for name, class_id in job.class_ids.items() if name not in merged},
            sample_edits=sample_edits,
        )

    def keep_class(self, row: ClassRow, keep: bool) -> None:
        self._keep([row], keep)

    def set_class_kept(self, name: str, keep: bool) -> None:
        self._keep(self._rows_named(name), keep)

    def rename_class(self, row: ClassRow, name: str) -> None:
        """A name that another class has merges the two. A blank one brings back the labels' own."""
        self._rename([row], name)

    def rename(self, name: str, new_name: str) -> None:
        self._rename(self._rows_named(name), new_name)

    def renumber_class(self, row: ClassRow, class_id: int) -> None:
        """A class that has this id gets the old id of the other."""
        if row.id is None:
            return
        swapped = {name: row.id for name, other_id in self._classes().items() if other_id == class_id}
        class_ids = {**self._choices.values.class_ids, **swapped, row.name: class_id}
        self._choices.edit(N_("Renumber a class"), class_ids=class_ids)

    def _keep(self, rows: Sequence[ClassRow], keep: bool) -> None:
        names = {name for row in rows for name in (row.spelling, row.name)}
        others = tuple(name for name in self._choices.values.drop_classes if name not in names)
        dropped = others if keep else (*others, *(row.spelling for row in rows))
        self._edit(N_("Keep or leave out a class"), drop_classes=dropped)

    def _rename(self, rows: Sequence[ClassRow], name: str) -> None:
        view = self._preview.view
        if view is None or not rows:
            return
        job = self._choices.values
        old_name = rows[0].name
        name = name.strip()
        # A class that only `relabel` has is renamed there alone, or the job would name a class that nothing has.
        spelled = [row.spelling for row in rows if view.dataset.class_table.is_spelling(row.spelling)]
        renamed = {**job.rename_classes, **{spelling: name or spelling for spelling in spelled}}
        name = name or rows[0].spelling
        # What was chosen for the class goes with it to its new name.
        class_ids = dict(job.class_ids)
        if old_name in class_ids and name not in view.classes:
            class_ids[name] = class_ids.pop(old_name)
        elif name != old_name and len(rows) == len(self._rows_named(old_name)):
            class_ids.pop(old_name, None)
        self._edit(
            N_("Rename a class"),
            rename_classes={old: new for old, new in renamed.items() if old != new},
            class_ids=class_ids,
            sample_edits=self._choices.sample_edits.rename_class(old_name, name),
        )

    def _edit(self, title: str, **values: Any) -> None:
        """Make a step that changes which classes there are. A chosen id that would then be another's is given up in it."""
        class_ids = values.get("class_ids", self._choices.values.class_ids)
        if class_ids and not self._has_distinct_ids(values):
            fewer = ({name: class_ids[name] for name in class_ids if name != given_up} for given_up in class_ids)
            values["class_ids"] = next(
                (ids for ids in fewer if self._has_distinct_ids(values | {"class_ids": ids})), {}
            )
        self._choices.edit(title, **values)

    def _has_distinct_ids(self, values: dict[str, Any]) -> bool:
        from ...dataset import resolve

        options = dict(values)
        sample_edits = options.pop("sample_edits", self._choices.sample_edits)
        view = self._preview.view
        edits = replace(Edits.of(dataclasses.replace(self._choices.values, **options)), samples=sample_edits)
        try:
            if view is not None:
                resolve(view.labels, edits, view.dataset)
        except UsageError:
            return False
        return True

    def _options_after(self, sample_edits: SampleEdits, names: Iterable[str]) -> dict[str, Any]:
        """The class options that must change in a step that gives the classes `names` to samples, or takes some away.

        New classes are numbered by name, so an earlier one keeps its id only if that is chosen. And what was chosen for a class
        that only edits have must go with its last use, or the job would name a class that nothing has.
        """
        from ...dataset import resolve

        view = self._preview.view
        if view is None:
            return {}
        job = self._choices.values
        table = view.dataset.class_table
        class_ids = dict(job.class_ids)
        if new_names := {name.strip() for name in names if name} - view.classes.keys():
            class_ids |= {name: view.classes[name] for name in table.new_names if name > min(new_names)}
        gone = table.only_in_edits & {*class_ids, *job.rename_classes, *job.drop_classes}
        if gone:
            edits = Edits(samples=sample_edits, classes=replace(view.dataset.edits.classes, ids={}))
            gone -= resolve(view.labels, edits, view.dataset).class_table.only_in_edits
        options = {
            "class_ids": {name: class_id for name, class_id in class_ids.items() if name not in gone},
            "rename_classes": {old: new for old, new in job.rename_classes.items() if old not in gone},
            "drop_classes": tuple(name for name in job.drop_classes if name not in gone),
        }
        return {option: value for option, value in options.items() if value != getattr(job, option)}

    def _rows_named(self, name: str) -> list[ClassRow]:
        return [row for row in self.class_rows() if row.name == name]

    def _classes(self) -> dict[str, int]:
        return {} if self._preview.view is None else self._preview.view.classes
