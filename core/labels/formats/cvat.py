"""CVAT for images: one XML file, with an <image> for each image and its shapes, in pixels, inside."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ...model.stage_options import ReadOptions
from ..context import LabelFormat, ParseContext, Source
from ..object_parts import keeps_masks, paints_shapes
from ..rows import MAX_SOURCE_CHARACTERS, add_bounding_box, fill_row, note_ignored_shape, rotate_about_centre
from ..run_lengths import parse_runs, rle_of_patch
from ..splits import split_name
from ..text import unreadable
from ..values import is_number, parse_dimension, parse_number
from ..xml_documents import root_tag
from ..xml_fields import XmlFields, read_xml
from .ellipses import add_ellipse, turned_axes
from .shape_groups import join_groups

_BOOKKEEPING = frozenset(("id", "meta", "source", "z_order", "task_id", "job_id", "keyframe"))
_TYPICAL_TAG = re.compile(r"<(\w+:)?(meta|image|track)[\s>/]", re.IGNORECASE)
_NO_SUBSET = "default"
_NO_GROUP = "0"


def _sniff(path: Path, head: str) -> bool:
    return root_tag(head) == "annotations" and bool(_TYPICAL_TAG.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    root = read_xml(context, source.path, _BOOKKEEPING)
    if track := root.child("track"):
        raise unreadable(source.path, tr_lazy("These are video tracks. Export as “CVAT for images”."), track.line)
    images = root.element.findall("image")
    shape_kinds = {shape.tag for image in images for shape in image}
    if shape_kinds == {"tag"} or context.options.task == "classification":  # A <tag> is a class of the whole image.
        context.task = "classification"
        context.multi_label = any(len(image.findall("tag")) > 1 for image in images)
    if "mask" in shape_kinds:
        context.offers.add("masks")  # Also if none can be read, so that each says why.
    tags_are_classes = context.task == "classification" and "tag" in shape_kinds
    shared_names = _names_in_several_subsets(images)
    for image in root.children("image"):
        row = _row_for_image(image, shared_names)
        if tags_are_classes:
            row.classes = tuple(tag.attribute("label") for tag in image.children("tag"))
            row.source_text = ", ".join(row.classes)
            yield row
        else:
            yield from _rows_for_shapes(image, row, context.options) or [row]


def _names_in_several_subsets(images: list[Element]) -> set[str]:
    first_subsets: dict[str, str] = {}
    names = set()
    for image in images:
        if subset := image.get("subset"):
            name = image.get("name", "").strip()
            if first_subsets.setdefault(name, subset) != subset:
                names.add(name)
    return names


def _row_for_image(image: XmlFields, shared_names: set[str]) -> LabelRow:
    """A row without labels. A project's export has its images under images/SUBSET, which tells equal names apart."""
    name = image.attribute("name")
    subset = image.attribute("subset")
    return LabelRow(
        name=f"{subset}/{name}" if subset and name in shared_names else name,
        line=image.line,
        split=None if subset == _NO_SUBSET else split_name(subset),
        declared_size=(parse_dimension(image.attribute("width")), parse_dimension(image.attribute("height"))),
    )


def _rows_for_shapes(image: XmlFields, image_row: LabelRow, options: ReadOptions) -> list[LabelRow]:
    """A row for each of an image's shapes or, with object masks, for each group of them. Its tags stay unused."""
    readers = _READERS_WITH_MASKS if keeps_masks(options) else _SHAPE_READERS
    shapes = list(image.children_except("tag"))
    if paints_shapes(options):
        shapes.sort(key=_layer)
    rows = []
    for shape in shapes:
        kind = shape.element.tag
        attributes = " ".join(map("=".join, shape.element.items()))
        row = LabelRow(
            name=image_row.name,
            line=shape.line,
            source_text=f"{kind} {attributes}"[:MAX_SOURCE_CHARACTERS],
            split=image_row.split,
            declared_size=image_row.declared_size,
        )
        add_shape = readers.get(kind)
        if add_shape:
            fill_row(row, add_shape, shape, shape.attribute("label"))
        else:
            note_ignored_shape(row, kind)
            shape.ignore_all()
        rows.append(row)
    return join_groups(rows, map(_group, shapes)) if options.masks else rows


def _layer(shape: XmlFields) -> float:
    """A shape covers those of lower layers."""
    z_order = shape.attribute("z_order")
    return parse_number(z_order) if is_number(z_order) else 0


def _group(shape: XmlFields) -> str:
    group = shape.attribute("group_id")
    return "" if group == _NO_GROUP else group


def _add_box(row: LabelRow, shape: XmlFields, class_name: str) -> None:
    degrees = _rotation_degrees(shape)
    xmin, ymin, xmax, ymax = map(parse_number, shape.attributes("xtl", "ytl", "xbr", "ybr"))
    if degrees:
        add_bounding_box(row, tr_lazy("turned box"), rotate_about_centre((xmin, ymin, xmax, ymax), degrees), class_name)
    else:
        row.boxes = (Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=class_name, line=row.line),)


def _add_polygon(row: LabelRow, shape: XmlFields, class_name: str) -> None:
    """Add the box around points such as "1,2;3,4;5,6"."""
    (text,) = shape.attributes("points")
    points = [point.split(",") for point in text.strip("; ").split(";")]
    add_bounding_box(row, tr_lazy("polygon"), points, class_name)


def _add_ellipse(row: LabelRow, shape: XmlFields, class_name: str) -> None:
    radians = math.radians(_rotation_degrees(shape))
    centre_x, centre_y, radius_x, radius_y = map(parse_number, shape.attributes("cx", "cy", "rx", "ry"))
    add_ellipse(row, tr_lazy("ellipse"), (centre_x, centre_y), turned_axes(radius_x, radius_y, radians), class_name)


def _add_box_of_mask(row: LabelRow, shape: XmlFields, class_name: str) -> None:
    degrees = _rotation_degrees(shape)
    left, top, width, height = map(parse_number, shape.attributes("left", "top", "width", "height"))
    corners = rotate_about_centre((left, top, left + width, top + height), degrees)
    add_bounding_box(row, tr_lazy("mask"), corners, class_name)


def _add_mask(row: LabelRow, shape: XmlFields, class_name: str) -> None:
    """Add a mask, whose runs go along the rows of the rectangle around it."""
    left, top, width, height = (
        round(parse_number(text)) for text in shape.attributes("left", "top", "width", "height")
    )
    (text,) = shape.attributes("rle")
    runs = parse_runs(text.replace(",", " ").split(), (width, height))
    patch = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)
    mask = rle_of_patch(patch, left, top, row.declared_size)
    add_bounding_box(row, tr_lazy("mask"), [(left, top), (left + width, top + height)], class_name, mask)


def _rotation_degrees(shape: XmlFields) -> float:
    rotation = shape.attribute("rotation")
    return parse_number(rotation) if rotation else 0


_SHAPE_READERS = {"box": _add_box, "polygon": _add_polygon, "ellipse": _add_ellipse, "mask": _add_box_of_mask}
_READERS_WITH_MASKS = _SHAPE_READERS | {"mask": _add_mask}

FORMAT = LabelFormat(name="cvat", sniff=_sniff, read=_read)
