"""Pascal VOC: an XML file per image, with an <object> for each box, in pixels."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..object_parts import keeps_masks
from ..rows import MAX_SOURCE_CHARACTERS, add_bounding_box, fill_row, rotate_about_centre
from ..split_lists import find_split_lists, with_listed_splits
from ..text import unreadable
from ..values import parse_dimension, parse_number
from ..xml_documents import root_tag
from ..xml_fields import XmlFields, read_xml

_BOOKKEEPING = frozenset(
    ("keyframe", "folder", "path", "source", "owner", "segmented", "verified", "date", "imagesize", "depth")
)
_SHAPE_TYPES = ("bndbox", "robndbox")  # roLabelImg repeats the shape's tag as the object's <type>.
_X_TAG = re.compile(r"x\d*")
_Y_TAG = re.compile(r"y\d*")


def _sniff(path: Path, head: str) -> bool:
    return root_tag(head) == "annotation"


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    list_folders = [folder / "ImageSets" / "Main" for folder in (source.path, source.path.parent)]
    rows = context.read_each_file(source, _read_file)
    return with_listed_splits(context, rows, find_split_lists(list_folders))


def _read_file(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    root = read_xml(context, path, _BOOKKEEPING)
    if root.element.tag != "annotation":
        root.ignore_all()
        raise unreadable(path, tr_lazy("This is not {format}.", format="Pascal VOC"), root.line)
    name = root.text("filename")
    size = _declared_size(root)
    objects = list(root.children("object"))  # All are about one image, so they may be accounted for together.
    for container in root.children("objects"):
        objects += container.children("object")
    if not objects:
        yield LabelRow(name=name, line=root.line, declared_size=size)
    is_from_labelimg = _is_from_labelimg(root)
    for fields in objects:
        row = fill_row(LabelRow(name=name, line=fields.line, declared_size=size), _add_object, fields)
        if row.boxes and fields.element.find("polygon") is not None:
            fill_row(row, _take_outline, fields, context)
        if is_from_labelimg and _touches_edge(row):
            fields.text("truncated")  # labelImg sets it by itself, so it says no more than the box does.
        yield row


def _declared_size(root: XmlFields) -> tuple[int, int] | None:
    size = root.child("size")
    if size is None:
        return None
    return parse_dimension(size.text("width")), parse_dimension(size.text("height"))


def _is_from_labelimg(root: XmlFields) -> bool:
    source = root.element.find("source")
    return source is not None and len(source) == 1 and source.findtext("database") == "Unknown"


def _touches_edge(row: LabelRow) -> bool:
    if not row.boxes or not row.declared_size:
        return False
    box = row.boxes[0]
    width, height = row.declared_size
    return box.xmin <= 1 or box.ymin <= 1 or box.xmax >= width or box.ymax >= height


def _add_object(row: LabelRow, fields: XmlFields) -> None:
    row.source_text = " ".join(" ".join(fields.element.itertext()).split())[:MAX_SOURCE_CHARACTERS]
    class_name = fields.text("name")
    difficult_text = fields.text("difficult").lower()
    difficult = (difficult_text in ("1", "true")) if difficult_text else None
    if fields.element.findtext("type") in _SHAPE_TYPES:
        fields.text("type")
    bndbox = fields.child("bndbox")
    if bndbox is None:
        _add_other_shape(row, fields, class_name)
    else:
        rotation = fields.user_field("rotation")  # CVAT saves the box as it was before it was turned.
        xmin, ymin, xmax, ymax = map(parse_number, bndbox.texts("xmin", "ymin", "xmax", "ymax"))
        degrees = parse_number(rotation) if rotation else 0
        if not degrees:
            box = Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=class_name, line=row.line, difficult=difficult)
            row.boxes = (box,)
            return
        add_bounding_box(row, tr_lazy("turned box"), rotate_about_centre((xmin, ymin, xmax, ymax), degrees), class_name)
    row.boxes = (replace(row.boxes[0], difficult=difficult),)


def _take_outline(row: LabelRow, fields: XmlFields, context: ParseContext) -> None:
    """Make a <polygon> beside an object's <bndbox> its mask. Roboflow writes both."""
    if fields.element.find("bndbox") is None or fields.element.find("polygon/*") is None:
        return
    context.offers.add("masks")
    polygon = fields.child("polygon") if keeps_masks(context.options) else None
    if polygon:
        outlined = LabelRow()
        _add_polygon(outlined, polygon, class_name="")
        row.boxes = (replace(row.boxes[0], mask=outlined.boxes[0].mask),)


def _add_other_shape(row: LabelRow, fields: XmlFields, class_name: str) -> None:
    if robndbox := fields.child("robndbox"):
        _add_rotated_box(row, robndbox, class_name)
    elif polygon := fields.child("polygon"):
        _add_polygon(row, polygon, class_name)
    else:
        raise KeyError("bndbox")


def _add_rotated_box(row: LabelRow, robndbox: XmlFields, class_name: str) -> None:
    """Add the box around roLabelImg's <robndbox>, whose angle is in radians."""
    centre_x, centre_y, width, height, radians = map(parse_number, robndbox.texts("cx", "cy", "w", "h", "angle"))
    corners = (centre_x - width / 2, centre_y - height / 2, centre_x + width / 2, centre_y + height / 2)
    add_bounding_box(row, tr_lazy("turned box"), rotate_about_centre(corners, math.degrees(radians)), class_name)


def _add_polygon(row: LabelRow, polygon: XmlFields, class_name: str) -> None:
    """Add the box around a <polygon>, whose points are <x1>, <y1> and so on, or a nested <x> and <y> each."""
    polygon.ignore_all()
    xs = [part.text for part in polygon.element.iter() if _X_TAG.fullmatch(part.tag)]
    ys = [part.text for part in polygon.element.iter() if _Y_TAG.fullmatch(part.tag)]
    add_bounding_box(row, tr_lazy("polygon"), zip(xs, ys, strict=True), class_name)


FORMAT = LabelFormat(name="voc", sniff=_sniff, read=_read, file_suffix=".xml")
