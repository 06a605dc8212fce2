"""The edits that do not apply to the labels as they are now, each with its reason."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .edits import SampleEdits
from .labels import Labels
from .language import Text, join_texts, tr_lazy
from .placed_edits import PlacedEdits
from .problem import Problem
from .problem_list import ProblemList


class StaleEdit(NamedTuple):
    """An edit that does not apply. `key` is empty if nothing is known of its image but the id."""

    key: str
    reason: Text
    id: int


def _describe_unmatched(edits: SampleEdits, sample_id: int) -> Text:
    """What an edit was to do, and why it may name no sample."""
    if sample_id in edits.changed:
        edit = tr_lazy("No sample and no image has this name, so its edit cannot be applied.")
    elif new_name := edits.relabelled.get(sample_id):
        edit = tr_lazy("No label names this image, so it cannot be given the class “{name}”.", name=new_name)
    else:
        edit = tr_lazy("No label names this image, so it cannot be left out.")
    hint = tr_lazy("It may have been moved or removed. An edit names an image by its path in the image folder.")
    return join_texts(edit, hint)


def stale_edits(
    labels: Labels, edits: SampleEdits, placed: PlacedEdits, unmatched_ids: Collection[int]
) -> list[StaleEdit]:
    """Sorted by key. A slice, or the first rows of a large set, leaves out images by itself, so those do not count."""
    if not labels.is_complete:
        return []
    reasons = {sample_id: _describe_unmatched(edits, sample_id) for sample_id in unmatched_ids if labels.is_whole}
    reasons |= {sample_id: reason for sample_id, reason in placed.unplaced.items() if reason}
    reasons |= placed.unfit
    keys = labels.keys_of(sample_id for sample_id in reasons if sample_id not in edits.keys)
    stale = [
        StaleEdit(edits.keys.get(sample_id) or keys.get(sample_id, ""), reason, sample_id)
        for sample_id, reason in reasons.items()
    ]
    return sorted(stale, key=lambda edit: (edit.key, edit.id))


def add_stale_problems(
    problems: ProblemList, labels: Labels, stale: Sequence[StaleEdit], unmatched_ids: Collection[int]
) -> None:
    """An edit that names no image is wrong usage, like any option that names nothing."""
    for edit in stale:
        if edit.key and edit.id in unmatched_ids:
            problems.append(Problem("wrong-usage", edit.reason, image=edit.key))
        elif edit.key:
            message = tr_lazy("The edit of “{key}” is not applied. {reason}", key=edit.key, reason=edit.reason)
            images, _ = labels.ids.find([edit.id])
            index = next((image for image in images.tolist() if image < len(labels)), None)
            problems.append(Problem("edit-stale", message, image=edit.key, index=index))
    if nameless := sum(not edit.key for edit in stale):
        message = tr_lazy("{count:edited image is|edited images are} no longer in the labels.", count=nameless)
        problems.append(Problem("wrong-usage", message))
