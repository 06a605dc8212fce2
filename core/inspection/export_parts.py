"""A record's object masks, keypoints and kept columns, as an export holds them."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace
from pycocotools import mask as coco

from ..images.limits import ImageError
from ..images.masks import object_mask
from ..images.shapes import as_coco_rle, encode_rle
from ..layouts.field import values_of
from ..model.geometry import show_corners, show_size
from ..model.label_details import LabelDetails
from ..model.language import Text, tr_lazy
from ..model.masks import Polygons, Rle
from ..model.sample import Box, Sample
from ..recordset.record import Record

_SAME_BOX_PX = 2
_Note = Callable[[str, Text], None]  # Takes a problem's code and its message.


def with_exported_parts(record: Record, sample: Sample, details: LabelDetails, note: _Note) -> Sample:
    """The sample with just the parts that `details` name. Masks become run-length encodings."""
    own = record.schema.details
    if not (own or details):
        return sample
    has_keypoints = own.skeleton and details.skeleton and own.skeleton.names == details.skeleton.names
    boxes = [
        replace(
            box,
            mask=_run_lengths(box, sample, note) if details.masks else None,
            keypoints=box.keypoints if has_keypoints else (),
        )
        for box in sample.boxes
    ]
    cells = dict(zip(own.meta, sample.meta, strict=False))
    return replace(sample, boxes=tuple(boxes), meta=tuple(cells.get(name, ()) for name in details.meta))


def _run_lengths(box: Box, sample: Sample, note: _Note) -> Rle | None:
    if box.mask is None:
        return None
    corners = show_corners(box.corners)
    try:
        mask = encode_rle(object_mask(box.mask, sample))
    except ImageError:
        note("export-incomplete", tr_lazy("The mask of the box {box} cannot be decoded.", box=corners))
        return None
    if sample.size and mask.size != sample.size:
        message = tr_lazy(
            "The mask of the box {box} is {mask}; the image is {image}.",
            box=corners,
            mask=show_size(mask.size),
            image=show_size(sample.size),
        )
        note("export-incomplete", message)
        return None
    return mask


def keys_of_exported_parts(record: Record, sample: Sample) -> Iterator[str]:
    """The keys of the record's masks, and those of its keypoints, if the exported `sample` has all of them."""
    if not sample.boxes:
        return
    masks = record.schema.object_masks
    if masks and all(isinstance(box.mask, Rle) for box in sample.boxes):
        files = values_of(record.packed_features, masks.instance_masks_key, "bytes")
        if len(files) <= len(record.sample.boxes):
            yield masks.instance_masks_key
    keypoints = record.schema.keypoints
    if keypoints and all(box.keypoints for box in sample.boxes):
        yield from (spec.key for spec in keypoints.describe())


def is_box_of_mask(box: Box, sample: Sample) -> bool:
    """Whether a reader that takes the bounds of the mask gets the box. Pixels only come near a drawn outline."""
    if not (isinstance(box.mask, Polygons | Rle) and sample.size):
        return True
    left, top, width, height = coco.toBbox(as_coco_rle(box.mask, sample.size))
    bounds = (left, top, left + width, top + height)
    return not width or all(abs(one - other) <= _SAME_BOX_PX for one, other in zip(box.corners, bounds, strict=True))
