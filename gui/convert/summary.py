"""What was recognised, in a few words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.model.causes import CAUSES, EDIT_CODES
from ...core.model.disk import folder_name
from ...core.model.labels import LabelSet
from ...core.model.language import tr
from ...core.model.options import FORMATS, TASKS
from ...core.model.problem_list import ProblemList
from ...core.model.unused import UnusedField, describe_unused
from ...core.workspace.convert.growth import Growth

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView

_MAX_FILES_NAMED = 3
_MAX_SOURCE_CHARACTERS = 14
_MAX_UNUSED_NAMED = 8
_MAX_UNUSED_IN_TIP = 200


def labels_title(labels: LabelSet) -> str:
    title = tr(FORMATS[labels.format])
    names = ", ".join(path.name for path in labels.paths[:_MAX_FILES_NAMED])
    return f"{title}: {names}" if names else title


def summary_of(view: DatasetView) -> tuple[str, str]:
    """What the labels are, and how much they hold."""
    labels = view.labels
    source = f"{tr(TASKS[labels.task])}  ·  {labels_title(labels.detected.labels)}"
    encoding = labels.detected.settings.get("encoding", "utf-8")
    if encoding != "utf-8":
        source += f" ({encoding})"
    if not labels.is_complete:
        return source, tr("the first rows; reading on…")
    counts = [tr("{count:image|images}", count=len(view))]
    if labels.detected.is_ambiguous:
        return source, counts[0]
    if view.task.has_boxes:
        box_count = labels.box_count if view.sample_index is None else len(view.sample_index.classes.values)
        counts.append(tr("{count:box|boxes}", count=box_count))
    if view.task.has_classes:
        counts.append(tr("{count:class|classes}", count=len(view.classes)))
    if labels.details.target_names:
        counts.append(tr("values: {names}", names=", ".join(labels.details.target_names)))
    return source, ", ".join(counts)


def unused_sentence(unused: Sequence[UnusedField]) -> str:
    """The first columns and fields that are not written. Empty if there are none."""
    return tr("Not written: {fields}", fields=describe_unused(unused, _MAX_UNUSED_NAMED)) if unused else ""


def unused_tip(unused: Sequence[UnusedField]) -> str:
    explanation = tr("The labels have these columns or fields, each for so many images. The records will not.")
    return f"{explanation}\n{describe_unused(unused, _MAX_UNUSED_IN_TIP)}"


def source_title(images: Path) -> str:
    name = folder_name(images)
    half = _MAX_SOURCE_CHARACTERS // 2
    return name if len(name) <= _MAX_SOURCE_CHARACTERS else f"{name[:half]}…{name[1 - half :]}"


def other_split_title(growth: Growth) -> str:
    """Of the button that changes whether the earlier splits and ids are kept."""
    return tr("Split afresh") if growth.keeps else tr("Keep splits and ids")


def merge_offer(merged: Mapping[str, str]) -> str:
    pairs = ", ".join(f"“{name}” → “{new_name}”" for name, new_name in islice(merged.items(), _MAX_UNUSED_NAMED))
    more = ", …" if len(merged) > _MAX_UNUSED_NAMED else ""
    return tr("Some class names differ only by case or spacing: {pairs}", pairs=pairs + more)


def problems_title(problems: ProblemList) -> str:
    """The title of the Problems page. Notes change nothing that is written, so they are counted apart.

    The user's own edits are listed on the page, but are not counted, or fixing a label would raise the count.
    """
    found = {code: len(group) for code, group in problems.groups().items() if code not in EDIT_CODES}
    notes = sum(count for code, count in found.items() if CAUSES[code].action == "noted")
    faults = sum(found.values()) - notes
    counts = []
    if faults:
        counts.append(f"{faults:,}")
    if notes:
        counts.append(tr("{count:note|notes}", count=notes))
    return f"{tr('Problems')} ({' + '.join(counts)})" if counts else tr("Problems")
