"""Remedies that merge classes, leave them out or keep them. Each changes any number of classes in one step."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ...model.language import N_, Text, tr, values_in
from ...model.problem import Problem
from ..remedies import Actions, short_name
from .choices import Choices

if TYPE_CHECKING:
    from .dataset_view import DatasetView

_CLASSES_LOOKED_AT = 50  # To choose the buttons. A click then takes them all.


class _Suspect(NamedTuple):
    """A class that a problem is about, and the class that was probably meant."""

    name: str
    likely: str | None


def _suspect(code: str, message: Text, classes: Collection[str]) -> _Suspect:
    if code == "class-similar":
        return _Suspect(values_in(message, "rare")[0], values_in(message, "common")[0])
    name, *suggested = values_in(message, "name")
    numbers = re.findall("[0-9]+", name)[:1] if code == "class-odd" else []
    candidates = [*suggested, *values_in(message, "usual"), *numbers]
    return _Suspect(name, next((other for other in candidates if other in classes), None))


def _suspects(view: DatasetView, code: str, problem: Problem | None) -> Iterator[_Suspect]:
    """Each class once. A refused class has a problem for every use, so those are taken from the class table."""
    messages: Iterable[Text]
    if problem:
        messages = [problem.unworded]
    elif code in ("class-unknown", "class-odd"):
        messages = (message for refusal, message in view.dataset.class_table.refusals.values() if refusal == code)
    else:
        group = view.problems.groups()[code]
        messages = (group[number].unworded for number in range(len(group)))
    return (_suspect(code, message, view.classes) for message in messages)


def merging(choices: Choices, view: DatasetView, code: str, problem: Problem | None) -> Actions:
    """Merge the classes of a problem, or of all problems with its code, into those that were probably meant."""
    first = list(islice(_suspects(view, code, problem), _CLASSES_LOOKED_AT))
    likely = next((suspect.likely for suspect in first if suspect.likely), None)
    if likely is None:
        return {}
    title = (
        tr("Merge into “{name}”", name=short_name(likely)) if len(first) == 1 else tr("Merge into the likely classes")
    )
    return {title: lambda: _merge(choices, view, _suspects(view, code, problem))}


def leaving_out(choices: Choices, view: DatasetView, code: str, problem: Problem | None) -> Actions:
    """Leave out the classes of a problem, or of all problems with its code."""

    def leave_out() -> None:
        names = [suspect.name for suspect in _suspects(view, code, problem)]
        dropped = tuple(dict.fromkeys([*choices.values.drop_classes, *names]))
        choices.edit(N_("Leave out classes"), drop_classes=dropped)

    first = list(islice(_suspects(view, code, problem), 2))
    if len(first) == 1:
        return {tr("Leave out “{name}”", name=short_name(first[0].name)): leave_out}
    return {tr("Leave these classes out"): leave_out} if first else {}


def keeping(choices: Choices, view: DatasetView, problem: Problem | None) -> Actions:
    """Bring back the classes that a problem's sample has lost, or all that are left out."""
    dropped = list(choices.values.drop_classes)
    if problem and problem.index is not None:
        names = set(values_in(problem.unworded, "name"))
        if not names:  # All its boxes are gone.
            names = {box.name or "" for row in view.rows(problem.index, _CLASSES_LOOKED_AT) for box in row.boxes}
        names |= {choices.values.rename_classes.get(name, name) for name in names}
        dropped = [name for name in dropped if name in names]
    if not dropped:
        return {}
    title = tr("Keep “{name}”", name=short_name(dropped[0])) if len(dropped) == 1 else tr("Keep these classes")
    return {title: partial(_keep, choices, set(dropped))}


def _keep(choices: Choices, names: set[str]) -> None:
    still_dropped = tuple(name for name in choices.values.drop_classes if name not in names)
    choices.edit(N_("Keep or leave out a class"), drop_classes=still_dropped)


def _merge(choices: Choices, view: DatasetView, suspects: Iterable[_Suspect]) -> None:
    likely = {suspect.name: suspect.likely for suspect in suspects if suspect.likely}

    def final(name: str) -> str:
        """The likely class may itself look like a commoner one."""
        return final(likely[name]) if name in likely else name

    spellings = filter(view.dataset.class_table.is_spelling, likely)
    renamed = {name: name for name in spellings} | dict(choices.values.rename_classes)
    sample_edits = choices.sample_edits
    for name in likely:
        sample_edits = sample_edits.rename_class(name, final(name))
    choices.edit(
        N_("Merge classes"),
        rename_classes={old: final(new) for old, new in renamed.items() if old != final(new)},
        class_ids={name: class_id for name, class_id in choices.values.class_ids.items() if name not in likely},
        sample_edits=sample_edits,
    )
