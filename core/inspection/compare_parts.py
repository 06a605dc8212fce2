"""Comparing a record's masks and kept columns with their source. These are too large, or too rare, to keep for every record."""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np
from msgspec.structs import replace

from ..images.limits import ImageError
from ..images.masks import class_mask, copied_class_mask, object_mask
from ..images.shapes import Mask
from ..layouts.field import NO_CLASS_NAMES
from ..layouts.meta_field import MetaField
from ..model.comparison import Mismatch, matched_boxes
from ..model.geometry import show_corners, show_size
from ..model.label_details import MetaType
from ..model.language import Text, join_texts, tr_lazy
from ..model.masks import IGNORE, PaintedMask, Polygons, StoredMask
from ..model.sample import Box, Sample
from ..recordset.record import Record


def _differing_pixels(expected: Mask, found: Mask, edges_may_shift: bool) -> int:
    """If `edges_may_shift`, a pixel may have the value of any of its neighbours."""
    differs = expected != found
    if edges_may_shift and differs.any():
        height, width = found.shape
        padded = np.pad(expected, 1, "edge")
        for top, left in product(range(3), repeat=2):
            differs &= padded[top : top + height, left : left + width] != found
    return int(np.count_nonzero(differs))


def _mask_difference(expected: Sample, box: Box | None, found: Mask | None, ours: bool) -> Text | None:
    """How the pixels from a record differ from those of a box's mask, or else of the sample's class mask."""
    if found is None:
        return tr_lazy("The record has no mask that can be read.")
    height, width = found.shape
    size = (width, height)
    if ours and expected.size and size != expected.size:
        return tr_lazy(
            "The mask is {mask}; the image is {image}.", mask=show_size(size), image=show_size(expected.size)
        )
    source = box.mask if box else expected.mask
    wanted = object_mask(box.mask, expected, size) if box and box.mask else class_mask(expected, size)
    assert wanted is not None
    # Other programs resize, and fill polygons, in their own ways.
    edges_may_shift = not ours and (size != expected.size or isinstance(source, Polygons | PaintedMask))
    count = _differing_pixels(wanted, found, edges_may_shift)
    return tr_lazy("The mask differs in {count:pixel|pixels}.", count=count) if count else None


def _stored_pixels(found: Sample, box: Box | None) -> Mask | None:
    try:
        if box is None:
            return class_mask(found)
        return object_mask(box.mask, found) if box.mask else None
    except ImageError:
        return None


def mask_differences(expected: Sample, found: Sample, ours: bool, tolerance: float) -> Iterator[Mismatch]:
    """Each mask that differs. Boxes are matched within `tolerance`; one without a match has its own difference."""
    is_copy = isinstance(found.mask, StoredMask) and found.mask.data == copied_class_mask(expected)  # Spares decoding.
    if expected.mask and not is_copy:
        pixels = _stored_pixels(found, None)
        is_white_a_class = any(label.id == IGNORE for label in found.classes)
        if pixels is not None and is_white_a_class:  # We read such mask files as 0 and 1.
            pixels = np.where(pixels == IGNORE, np.uint8(1), pixels)
        if difference := _mask_difference(expected, None, pixels, ours):
            yield Mismatch(difference)
    for box, match in matched_boxes(expected, found, ours, tolerance):
        if box and box.mask and match:
            difference = _mask_difference(expected, box, _stored_pixels(found, match), ours)
            if difference:
                yield Mismatch(join_texts(show_corners(box.corners), difference, separator=": "), box, match)


def column_differences(
    expected: Sample, record: Record, columns: Mapping[str, MetaType], new_keys: Mapping[str, str]
) -> Iterator[Text]:
    """Each of the labels' kept `columns` that the record does not hold. `new_keys` are the renamed ones."""
    features = record.packed_features
    for (name, dtype), cells in zip(columns.items(), expected.meta, strict=False):
        field = MetaField.of({name: record.schema.details.meta.get(name, dtype)}).renamed(new_keys)
        try:
            is_same = field.differing_key(features, replace(expected, meta=(cells,))) is None
        except ValueError:  # The record has numbers, and the column no longer does.
            is_same = False
        if not is_same:
            [stored] = field.decode(features, None, NO_CLASS_NAMES)["meta"]
            yield tr_lazy(
                "“{name}” is “{found}”, not “{wanted}”.", name=name, found=", ".join(stored), wanted=", ".join(cells)
            )
