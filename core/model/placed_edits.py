"""Finding the image that each edit names, and telling whether the edit still fits that image's labels."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace
from numpy.typing import NDArray

from .id_map import IdMap
from .labels import Labels
from .language import Text, tr_lazy
from .ragged import with_values
from .sample_edit import SampleEdit

_NO_IMAGE = -1


class PlacedEdits(Struct, frozen=True, kw_only=True, eq=False):
    """The edits of boxes, classes, texts and splits, laid on the labels. Images are given by their numbers.

    `by_image` has the edits whose labels hold, and `unfit` says by id why those of others do not. Either kind moves its image:
    `splits` counts into `split_names` for each image, and is 0 for one that stays. `unplaced` has the edits that name no single
    image, with a reason unless they name none at all. `aliases` leads from a sample's own id to the other one that an edit has.
    """

    changed: IdMap[SampleEdit] = IdMap()
    based_on: IdMap[int] = IdMap()
    by_image: IdMap[SampleEdit] = IdMap()
    splits: NDArray[np.uint32]
    split_names: tuple[str | None, ...] = (None,)
    unfit: dict[int, Text] = {}
    unplaced: dict[int, Text | None] = {}
    aliases: dict[int, int] = {}
    class_uses: Counter[str] = field(default_factory=Counter)  # The classes that `by_image` names, as it spells them.
    labelled: list[int] = []  # The unlabelled images in `by_image`, sorted.

    def split_of(self, image: int) -> str | None:
        return self.split_names[self.splits.item(image)]


def _why_unfit(labels: Labels, image: int, edit: SampleEdit, based_on: int | None) -> Text | None:
    for name in ("boxes", "classes", "text"):
        if name != labels.edited_field and getattr(edit, name) is not None:
            if not labels.edited_field:
                return tr_lazy("It has “{field}”, but the labels of this task cannot be edited.", field=name)
            return tr_lazy("It has “{field}”, but this task takes “{ours}”.", field=name, ours=labels.edited_field)
    if edit.classes and not labels.multi_label and len(set(edit.classes)) > 1:
        return tr_lazy("It has several classes, but these labels have one class for each image.")
    if based_on is not None:
        if based_on != labels.summary(image).digest:
            return tr_lazy("The image's labels have changed since the edit was made.")
    elif sources := [box.source for box in edit.boxes or () if box.source is not None]:
        count = len(labels.summary(image).box_classes)
        if max(sources) >= count:
            return tr_lazy(
                "It names the source {source}, but the labels have {count:box|boxes}, counted from 0.",
                source=max(sources),
                count=count,
            )
    return None


def _find_images(labels: Labels, ids: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """The one image that each id names, if any, and how many answer to it. A bare name is the key of a sample without a split."""
    images, counts = labels.ids.find(ids)
    places = np.repeat(np.arange(len(ids)), counts)
    is_meant = (counts[places] == 1) | (labels.ids.of(images) == ids[places])
    found = np.full(len(ids), _NO_IMAGE, np.int32)
    found[places[is_meant]] = images[is_meant]
    found[np.bincount(places[is_meant], minlength=len(ids)) > 1] = _NO_IMAGE
    return found, counts


def _with_splits(placed: PlacedEdits, images: NDArray[np.int32], edits: list[SampleEdit | None]) -> PlacedEdits:
    numbers = {name: number for number, name in enumerate(placed.split_names)}
    splits = [numbers.setdefault(edit.split, len(numbers)) if edit else 0 for edit in edits]
    return replace(
        placed, splits=with_values(placed.splits, images, np.array(splits, np.uint32)), split_names=tuple(numbers)
    )


def _with_labels(
    placed: PlacedEdits, labels: Labels, ids: list[int], images: list[int], edits: list[SampleEdit | None]
) -> PlacedEdits:
    """Each image gets the labels of its edit if they fit, in place of any that it had. They must be in the labels' order."""
    gone = placed.by_image.common_keys(images)
    class_uses = placed.class_uses.copy()
    class_uses.subtract(name for image in gone for name in placed.by_image[image].class_names)
    unfit = dict(placed.unfit)
    for edit_id in unfit.keys() & ids:
        del unfit[edit_id]
    fitting = {}
    for edit_id, image, edit in zip(ids, images, edits, strict=True):
        if edit is None or not edit.has_labels:
            continue
        if reason := _why_unfit(labels, image, edit, placed.based_on.get(edit_id)):
            unfit[edit_id] = reason
        else:
            fitting[image] = edit
    class_uses.update(name for edit in fitting.values() for name in edit.class_names)
    labelled = set(placed.labelled).difference(gone).union(image for image in fitting if image >= len(labels))
    return replace(
        placed,
        by_image=placed.by_image.updated(fitting, without=set(gone) - fitting.keys()),
        unfit=unfit,
        class_uses=+class_uses,
        labelled=sorted(labelled),
    )


def place_edits(
    labels: Labels, changed: Mapping[int, SampleEdit], based_on: Mapping[int, int], earlier: PlacedEdits | None = None
) -> PlacedEdits:
    """With what was placed `earlier` on the same labels, the work grows only with the edits that differ from those."""
    if earlier is None or earlier.aliases:  # Two edits may then name one sample, and neither can be placed alone.
        earlier = PlacedEdits(splits=np.zeros(len(labels) + len(labels.unlabelled), np.uint32))
    placed = replace(earlier, changed=IdMap.of(changed), based_on=IdMap.of(based_on))
    edits = {edit_id: placed.changed.get(edit_id) for edit_id in placed.based_on.changes_since(earlier.based_on)}
    edits |= placed.changed.changes_since(earlier.changed)
    if not edits:
        return placed
    ids = np.fromiter(edits, np.uint64, len(edits))
    order = np.argsort(ids)  # Sorted ids are found several times quicker.
    ids = ids[order]
    values = np.fromiter(edits.values(), object, len(edits))[order]
    images, counts = _find_images(labels, ids)

    unplaced = {edit_id: reason for edit_id, reason in placed.unplaced.items() if edit_id not in edits}
    for place in np.flatnonzero(images == _NO_IMAGE).tolist():
        if values[place] is not None:
            shared_name = tr_lazy("Several samples have this name. Add the split to it, as in a.jpg@val.")
            unplaced[ids.item(place)] = shared_name if counts[place] else None
    aliases = {}
    found = np.flatnonzero(images != _NO_IMAGE)
    for place in found[labels.ids.of(images[found]) != ids[found]].tolist():
        if earlier.changed:
            return place_edits(labels, changed, based_on)
        own_id = labels.ids.of(images[place]).item()
        aliases[own_id] = own_id if own_id in edits else ids.item(place)
        if own_id in edits:
            unplaced[ids.item(place)] = tr_lazy("Another edit names the same sample.")
            images[place] = _NO_IMAGE
    placed = replace(placed, unplaced=unplaced, aliases=aliases)

    found = np.flatnonzero(images != _NO_IMAGE)
    found = found[np.argsort(images[found])]
    found_edits = values[found].tolist()
    placed = _with_splits(placed, images[found], found_edits)
    return _with_labels(placed, labels, ids[found].tolist(), images[found].tolist(), found_edits)
