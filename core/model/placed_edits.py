"""Finding the image that each edit names, and telling whether the edit still fits that image's labels."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .id_map import IdMap
from .labels import Labels
from .language import Text, tr_lazy
from .sample_edit import SampleEdit


class PlacedEdits(NamedTuple):
    """The edits of boxes, classes, texts and splits, laid on the labels.

    `by_image` has what holds of each edit, by its image's number. An edit whose labels do not fit still moves its sample;
    `unfit` says why they do not, by id. `unplaced` has the edits that name no single image, with a reason unless they name none
    at all. `aliases` leads from a sample's own id to the other one under which its edit is kept.
    """

    by_image: dict[int, SampleEdit]
    unfit: dict[int, Text]
    unplaced: dict[int, Text | None]
    aliases: dict[int, int]
    class_names: set[str]  # As the edits spell them.
    added: list[int]  # The sorted numbers of the unlabelled images that have become samples.


def _why_unfit(labels: Labels, image: int, edit: SampleEdit, based_on: int | None) -> Text | None:
    for field in ("boxes", "classes", "text"):
        if field != labels.edited_field and getattr(edit, field) is not None:
            return tr_lazy("It has “{field}”, but this task takes “{ours}”.", field=field, ours=labels.edited_field)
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
    """The one image that each id names, or -1, and how many answer to it. A bare name is also the key of a sample without a split."""
    images, counts = labels.ids.find(ids)
    places = np.repeat(np.arange(len(ids)), counts)
    is_meant = (counts[places] == 1) | (labels.ids.of(images) == ids[places])
    found = np.full(len(ids), -1, np.int32)
    found[places[is_meant]] = images[is_meant]
    found[np.bincount(places[is_meant], minlength=len(ids)) > 1] = -1
    return found, counts


def place_edits(labels: Labels, changed: Mapping[int, SampleEdit], based_on: Mapping[int, int]) -> PlacedEdits:
    edits = IdMap.of(changed)
    digests = IdMap.of(based_on).as_dict()
    ids = np.fromiter(edits, np.uint64, len(edits))
    values = np.fromiter(edits.values(), object, len(edits))
    order = np.argsort(ids)  # Sorted ids are found several times quicker.
    ids = ids[order]
    values = values[order]
    images, counts = _find_images(labels, ids)

    shared_name = tr_lazy("Several samples have this name. Add the split to it, as in a.jpg@val.")
    unplaced: dict[int, Text | None] = {
        ids.item(place): shared_name if counts[place] else None for place in np.flatnonzero(images < 0).tolist()
    }
    aliases = {}
    found = np.flatnonzero(images >= 0)
    for place in found[labels.ids.of(images[found]) != ids[found]].tolist():
        own_id = labels.ids.of(images[place]).item()
        if own_id in edits:
            unplaced[ids.item(place)] = tr_lazy("Another edit names the same sample.")
            images[place] = -1
        else:
            aliases[own_id] = ids.item(place)

    found = np.flatnonzero(images >= 0)
    found = found[np.argsort(images[found])]  # Rows are read quickest in their order.
    by_image: dict[int, SampleEdit] = dict(zip(images[found].tolist(), values[found].tolist(), strict=True))
    with_labels = [
        (image, edit_id, edit)
        for (image, edit), edit_id in zip(by_image.items(), ids[found].tolist(), strict=True)
        if edit.boxes is not None or edit.classes is not None or edit.text is not None
    ]
    unfit = {}
    class_names: set[str] = set()
    added = []
    first_unlabelled = len(labels)
    for image, edit_id, edit in with_labels:
        reason = _why_unfit(labels, image, edit, digests.get(edit_id))
        if reason is None:
            class_names.update(edit.class_names)
            if image >= first_unlabelled:
                added.append(image)
            continue
        unfit[edit_id] = reason
        if edit.split is None:
            del by_image[image]
        else:
            by_image[image] = SampleEdit(split=edit.split)
    if not labels.is_whole:  # All slices must agree on the classes.
        class_names.update(name for edit_id in unplaced for name in edits[edit_id].class_names)
    return PlacedEdits(by_image, unfit, unplaced, aliases, class_names, added[labels.slice_of_added])
