"""What else the labels could be written as, and the columns that options can name."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ...model.job import Job
from ...model.language import N_
from ...model.options import OPTIONS

if TYPE_CHECKING:
    from ...model.labels import Labels

_SEGMENTATION = "segmentation"
# These are listed with the fields that are not written, but have no value that a column could hold.
_KINDS_OF_LABEL = ("boxes", "text", "classes", "values", "mask", "target image", "segmentation", "keypoints")
# Each kind of label that is written only on request, with its title and its help.
OFFERS = {
    "masks": (OPTIONS["masks"].title, N_("Also write a mask for each box, for instance segmentation.")),
    "keypoints": (OPTIONS["keypoints"].title, N_("Also write each object's keypoints, for pose estimation.")),
    _SEGMENTATION: (
        N_("Write class masks"),
        N_("Write one mask for each image in place of the boxes, for semantic segmentation."),
    ),
}


class Offer(NamedTuple):
    """Whether a kind of label is written, and the options that change this."""

    is_taken: bool
    toggle: dict[str, Any]


def offers_for(labels: Labels, job: Job) -> dict[str, Offer]:
    """Those of the OFFERS that these labels have."""
    detected = labels.detected
    offers = {}
    for kind in detected.offers:
        is_taken = getattr(job, kind)
        offers[kind] = Offer(is_taken, {kind: not is_taken})
    formats = {label_set.format for label_set in (detected.labels, *detected.alternatives)}
    is_taken = job.task == _SEGMENTATION
    has_masks_beside = "masks" in formats and len(formats) > 1 and job.format != "masks"
    if "masks" in detected.offers or is_taken or has_masks_beside:
        offers[_SEGMENTATION] = Offer(is_taken, {"task": None if is_taken else _SEGMENTATION})
    return offers


def column_names(labels: Labels) -> list[str]:
    """A table's titles but that of its images. For other formats, the fields that are not written."""
    from ...labels.fields import column_name

    detected = labels.detected
    if not detected.column_titles:
        return [field.name for field in labels.unused if field.name not in _KINDS_OF_LABEL]
    is_titled = detected.settings.get("header_line")
    names = [(is_titled and title) or column_name(index) for index, title in enumerate(detected.column_titles)]
    roles = detected.settings.get("columns", ())
    return [name for name, role in zip(names, roles, strict=False) if role != "image"]
