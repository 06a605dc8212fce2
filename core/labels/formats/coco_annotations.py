"""One annotation of a COCO file, and the box that it gives."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from ...model.label_row import LabelRow
from ...model.language import Text, tr_lazy
from ...model.sample import Box
from ..fields import other_fields
from ..rows import Point, add_bounding_box, rotate_about_centre
from ..typed_items import raw_has_information
from ..values import BadValue, is_number, parse_number
from .coco_categories import Id

_BOX_VALUES = 4
_NUMBER_TYPES = (int, float)
_MAX_PLAIN_AREA = 1e9  # Plain areas and boxes skip `parse_number`, which is slow for millions of them.
_NOTHING = Raw(b"[]")
Pixels = Annotated[float, Meta(gt=-(2**31), lt=2**31)]
_decode_plain_bbox = msgspec.json.Decoder(tuple[Pixels, Pixels, Pixels, Pixels]).decode
_CVAT_BOOKKEEPING = frozenset(("keyframe",))


class Annotation(Struct, gc=False):
    """An item of "annotations". Polygons are most of a COCO file, and stay unparsed unless they are needed."""

    image_id: Id = None
    category_id: Id = None
    bbox: Raw = _NOTHING
    area: Any = None
    iscrowd: Any = None
    segmentation: Raw = _NOTHING
    attributes: Any = None

    @property
    def has_shape(self) -> bool:
        """Whether it has a box or a segmentation, be that usable or not."""
        return self.bbox != _NOTHING or self.segmentation != _NOTHING


class PosedAnnotation(Annotation, gc=False):
    """An annotation whose keypoints are written. Otherwise they are among its unused fields."""

    keypoints: Raw = _NOTHING


def add_unused(row: LabelRow, names: tuple[str, ...]) -> None:
    """List these fields as unused, once for the image however many of its annotations have them."""
    for name in names:
        if name not in row.unused:
            row.unused += (name,)


def parse_object(row: LabelRow, annotation: Annotation, key: str) -> Box:
    """An annotation's box, with `key` as its name. Its notes and unused fields go on the row.

    Raises one of the MALFORMED_ERRORS.
    """
    if "segmentation" not in row.unused and raw_has_information(annotation.segmentation):
        row.unused += ("segmentation",)
    is_crowd = None if annotation.iscrowd is None else annotation.iscrowd not in (0, "0")
    area = annotation.area
    if type(area) is not float or not 0.0 <= area < _MAX_PLAIN_AREA:
        area = parse_number(area) if type(area) in _NUMBER_TYPES else None
    degrees = _read_attributes(row, annotation) if annotation.attributes else 0
    try:
        x, y, width, height = _decode_plain_bbox(annotation.bbox)
    except msgspec.ValidationError:
        values = msgspec.json.decode(annotation.bbox)
        if not values:
            box = box_around(row, tr_lazy("polygon"), _polygon_points(annotation.segmentation))
            return replace(box, name=key, is_crowd=is_crowd, area=area)
        x, y, width, height = _parse_bbox(values)
    if degrees:
        box = box_around(row, tr_lazy("turned box"), rotate_about_centre((x, y, x + width, y + height), degrees))
        return replace(box, name=key, is_crowd=is_crowd, area=area)
    return Box(xmin=x, ymin=y, xmax=x + width, ymax=y + height, name=key, is_crowd=is_crowd, area=area)


def _parse_bbox(values: Any) -> list[float]:
    """The numbers of a box that may be given as texts, or be malformed."""
    if not isinstance(values, list) or len(values) != _BOX_VALUES:
        raise BadValue(tr_lazy("A “bbox” is a list of four numbers: left, top, width and height."))
    return [parse_number(value) for value in values]


def box_around(row: LabelRow, shape: Text, points: list[Point]) -> Box:
    """The bounding box of a shape, which is noted on the row but not added to it."""
    scratch = LabelRow()
    add_bounding_box(scratch, shape, points, class_name="")
    row.notes += scratch.notes
    return scratch.boxes[0]


def _read_attributes(row: LabelRow, annotation: Annotation) -> float:
    """List CVAT's attributes of an object as unused, and return the degrees by which its box is turned about its centre."""
    attributes = annotation.attributes
    if type(attributes) is not dict:
        attributes = {"attributes": attributes}
    if not any(attributes.values()):
        return 0
    degrees = 0.0
    # The box of a polygon or a mask is already around the turned shape.
    if is_number(attributes.get("rotation", 0)) and not raw_has_information(annotation.segmentation):
        degrees = parse_number(attributes.pop("rotation", 0))
    add_unused(row, other_fields(attributes, used=_CVAT_BOOKKEEPING))
    return degrees


def _polygon_points(segmentation: Raw) -> list[Point]:
    """The points of an annotation's polygons, each of which is [x, y, x, y, ...]."""
    polygons = msgspec.json.decode(segmentation)
    if not polygons or not isinstance(polygons, list):
        raise KeyError("bbox")
    values = [value for polygon in polygons for value in polygon]
    return list(zip(values[::2], values[1::2], strict=True))
