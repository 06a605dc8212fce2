"""LabelMe and X-AnyLabeling: a JSON file per image, with shapes whose points are in pixels, or flags as its classes."""

import base64
import math
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...images.limits import ImageError
from ...model.label_row import LabelRow
from ...model.language import N_, tr_lazy
from ...model.masks import Rle
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..fields import Fields, has_information, other_fields
from ..object_parts import keeps_masks, paints_shapes
from ..rows import MAX_SOURCE_CHARACTERS, Point, add_bounding_box, fill_row, note_ignored_shape
from ..run_lengths import rle_of_patch
from ..values import BadValue, parse_dimension, parse_name, parse_number
from .ellipses import Axes, add_ellipse, turned_axes
from .json_format import JsonFormat, as_source_text, read_own_files
from .shape_groups import join_groups

_LABELME = JsonFormat("LabelMe", N_("Such a file is about one image, and has a list of “shapes”."))
_TYPICAL_KEY = re.compile(r'"(shapes"\s*:\s*\[|imageData"\s*:)')
_SHAPES_WITHOUT_AREA = ("line", "linestrip", "point", "points")
# What a shape is called in its note, if it is not a polygon. The points of all these enclose it.
_SHAPE_TITLES = {"rotation": N_("turned box"), "oriented_rectangle": N_("turned box"), "mask": N_("mask")}
_IGNORED_CLASS = "__ignore__"  # LabelMe's own scripts paint it as 255, as we do a crowd.
_FILE_BOOKKEEPING = ("version", "imageData", "lineColor", "fillColor", "checked")
# The "direction" of a turned shape only repeats what its points say.
_SHAPE_FIELDS = frozenset(
    ("label", "shape_type", "points", "difficult", "direction", "locked", "line_color", "fill_color")
)


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("{") and bool(_TYPICAL_KEY.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """The rows, for classification if the set has flags and no box. So they are held back until the first box."""
    rows = read_own_files(context, source, _read_file)
    first_rows = []
    for row in rows:
        first_rows.append(row)
        if row.boxes:
            break
    else:
        if any(row.classes for row in first_rows):
            context.task = "classification"
            context.multi_label = context.multi_label or any(len(row.classes) > 1 for row in first_rows)
            yield from first_rows
            return
    for row in chain(first_rows, rows):
        if row.classes:
            row.classes = ()
            row.unused += ("flags",)
        yield row


def _read_file(context: ParseContext, path: Path) -> list[LabelRow]:
    """A row for each shape, or one if there is none. The first has the image's flags as its classes."""
    document: Fields = _LABELME.load(context, path, dict[str, Any])
    shapes = document.peek("shapes")
    if not isinstance(shapes, list):
        raise _LABELME.refusal(path)
    document.ignore("shapes", *_FILE_BOOKKEEPING)
    image_path = document.get("imagePath")
    name = image_path if isinstance(image_path, str) else ""
    size = (parse_dimension(document.get("imageWidth")), parse_dimension(document.get("imageHeight")))
    rows = []
    for index, shape in enumerate(shapes):
        row = LabelRow(name=name, declared_size=size)
        rows.append(fill_row(row, _add_shape, shape, context, location=f"shapes[{index}]"))
    if context.options.masks:
        rows = join_groups(rows, map(_group, shapes))
    rows = rows or [LabelRow(name=name, declared_size=size)]
    flags = document.peek("flags")
    if isinstance(flags, dict):
        document.ignore("flags")
        rows[0].classes = tuple(flag.strip() for flag, value in flags.items() if has_information(value))
    if context.kept.is_asked:
        context.kept.fill_from_items(rows[0], context.ledger.items)
    rows[0].unused += context.ledger.settle()
    return rows


def _group(shape: Any) -> str:
    group = shape.get("group_id") if isinstance(shape, dict) else None
    return "" if group is None else str(group)


def _add_shape(row: LabelRow, shape: dict[str, Any], context: ParseContext) -> None:
    options = context.options
    class_name = parse_name(shape.get("label"))
    shape_type = parse_name(shape.get("shape_type")).lower() or "polygon"
    points = [(parse_number(x), parse_number(y)) for x, y in shape["points"]]
    row.source_text = f"{class_name} {shape_type} {as_source_text(shape['points'])}"[:MAX_SOURCE_CHARACTERS]
    used = _SHAPE_FIELDS | {"group_id"} if options.masks else _SHAPE_FIELDS
    if shape_type == "mask" and keeps_masks(options):
        context.offers.add("masks")  # Also if none can be read, so that each says why.
        add_bounding_box(row, tr_lazy("mask"), points, class_name, _parse_mask(row, shape["mask"], points[0]))
        used |= {"mask"}
    else:
        _add_box(row, shape_type, points, class_name)
    row.unused = other_fields(shape, used) + row.unused
    if shape.get("group_id") == 0 and not options.masks:  # A group like any other: the default is null.
        row.unused += ("group_id",)
    if row.boxes and class_name == _IGNORED_CLASS and paints_shapes(options):
        row.boxes = (replace(row.boxes[0], is_crowd=True),)
    if row.boxes and "difficult" in shape and has_information(shape["difficult"]):
        row.boxes = (replace(row.boxes[0], difficult=True),)


def _parse_mask(row: LabelRow, text: str, top_left: Point) -> Rle:
    """A shape's mask, which is a PNG file of the rectangle around it, in Base64."""
    from ...images.pixels import decode_with_pillow  # Other labels need no Pillow, which is slow to import.

    try:
        patch = decode_with_pillow(base64.b64decode(text)).convert("L")
    except (ImageError, ValueError, TypeError) as error:
        raise BadValue(tr_lazy("The shape's “mask” is not an image.")) from error
    left, top = top_left
    return rle_of_patch(np.asarray(patch), int(left), int(top), row.declared_size)


def _add_box(row: LabelRow, shape_type: str, points: list[Point], class_name: str) -> None:
    if shape_type == "rectangle" and len(points) in (2, 4):
        # The points are in the order in which the mouse was dragged, so any order is right.
        xs, ys = zip(*points, strict=True)
        row.boxes = (Box(xmin=min(xs), ymin=min(ys), xmax=max(xs), ymax=max(ys), name=class_name),)
    elif shape_type == "circle":  # Its centre, and a point on its edge.
        radius = math.dist(*points)
        add_ellipse(row, tr_lazy("circle"), points[0], turned_axes(radius, radius), class_name)
    elif shape_type == "ellipse" and len(points) == 4:
        add_ellipse(row, tr_lazy("ellipse"), *_ellipse_in_frame(points), class_name)
    elif shape_type in _SHAPES_WITHOUT_AREA:
        note_ignored_shape(row, shape_type)
    elif len(points) < 2:
        raise KeyError("points")
    else:
        add_bounding_box(row, tr_lazy(_SHAPE_TITLES.get(shape_type, N_("polygon"))), points, class_name)


def _ellipse_in_frame(corners: list[Point]) -> tuple[Point, Axes]:
    """The centre and the axes of the ellipse that fills a turned rectangle, whose corners are in order."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners
    centre = ((x0 + x2) / 2, (y0 + y2) / 2)
    first_axis = ((x1 - x0) / 2, (y1 - y0) / 2)
    second_axis = ((x3 - x0) / 2, (y3 - y0) / 2)
    return centre, (first_axis, second_axis)


FORMAT = LabelFormat(name="labelme", sniff=_sniff, read=_read, file_suffix=".json")
