"""What the labels of several sources must agree on, to go into one set of records."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..model.disk import folder_name
from ..model.errors import UsageError
from ..model.label_details import LabelDetails, MetaType
from ..model.labels import Labels
from ..model.language import Text, tr_lazy
from ..model.masks import BACKGROUND
from ..model.options import TASKS
from ..model.problem import Problem

_WIDEST_LAST: tuple[MetaType, ...] = ("int64", "float32", "string")


def _why_unfit(first: Labels, added: Labels) -> Text | None:
    if added.task != first.task:
        return tr_lazy(
            "Its labels seem to be for another task ({theirs}) than the first source's ({ours}). Choose one[[ (--task)]].",
            theirs=tr_lazy(TASKS[added.task]),
            ours=tr_lazy(TASKS[first.task]),
        )
    if added.classes.first_id < first.classes.first_id:
        return tr_lazy("Mask images cannot be added to drawn shapes. Make the masks the first source.")
    ours, theirs = (labels.details.skeleton.names if labels.details.skeleton else () for labels in (first, added))
    if ours != theirs:
        return tr_lazy("Its keypoints are not those of the first source, or have another order.")
    if len(added.details.target_names) != len(first.details.target_names):
        return tr_lazy("It has another number of values to predict than the first source.")
    return None


def require_fit(first: Labels, added: Labels) -> None:
    """Raises UsageError if the added labels cannot go with the first source's."""
    if reason := _why_unfit(first, added):
        raise UsageError(reason)


def joined_details(parts: Sequence[Labels]) -> LabelDetails:
    """The first source's details, with every source's mask colours, and kept columns of a type that holds all cells."""
    details = parts[0].details
    meta = {
        name: max((part.details.meta.get(name, kind) for part in parts), key=_WIDEST_LAST.index)
        for name, kind in details.meta.items()
    }
    colours = dict(details.mask_colours)
    for part in parts[1:]:
        for name, own in part.details.mask_colours.items():
            colours[name] = tuple(dict.fromkeys(colours.get(name, ()) + own))
    return replace(details, meta=meta, mask_colours=colours)


def value_order(first: Labels, added: Labels) -> list[int] | None:
    """The place of each of the first source's values among the added one's, if they have the same names."""
    ours, theirs = ([name.casefold() for name in labels.details.target_names] for labels in (first, added))
    return list(map(theirs.index, ours)) if sorted(set(ours)) == sorted(theirs) else None


def _background_of(labels: Labels) -> str | None:
    is_masks = labels.detected.labels.format == "masks"
    return next((name for name, value in labels.classes.own_ids.items() if is_masks and value == BACKGROUND), None)


def doubts_about(first: Labels, added: Labels, names: Sequence[str]) -> Iterator[Problem]:
    """Where merging by name may not be what the user means. `names` are the added classes, after their own renaming."""
    source = folder_name(added.image_folder)
    are_numbers = [all(map(str.isdecimal, own)) for own in (first.classes.label_map or first.classes.counts, names)]
    if names and first.classes.counts and are_numbers[0] != are_numbers[1] and first.classes.label_map is None:
        message = tr_lazy(
            "Of “{first}” and “{added}”, one names its classes and one only numbers them, so none are merged. "
            "A label map gives numbers their names.",
            first=folder_name(first.image_folder),
            added=source,
        )
        yield Problem("guess-uncertain", message)
    ours = _background_of(first)
    theirs = _background_of(added)
    if ours and theirs and ours not in names:
        message = tr_lazy(
            "The background is “{theirs}” in “{added}” and “{ours}” in the first source. Merge them, if they are one class.",
            theirs=theirs,
            added=source,
            ours=ours,
        )
        yield Problem("guess-uncertain", message)
    if value_order(first, added) is None:
        message = tr_lazy(
            "The columns of “{added}” have other names, so {theirs} are taken for {ours}, in this order.",
            theirs=", ".join(added.details.target_names),
            added=source,
            ours=", ".join(first.details.target_names),
        )
        yield Problem("guess-uncertain", message)
