"""LabelMe: a JSON file per image, with shapes whose points are in pixels."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..documents import parse_json
from ..rows import MAX_SOURCE_CHARACTERS, add_bounding_box, fill_row, note_ignored_shape
from ..values import parse_dimension, parse_name, parse_number

_TYPICAL_KEY = re.compile(r'"(shapes|imageData)"\s*:')
_SHAPES_WITHOUT_AREA = ("line", "linestrip", "point", "points")


class _Document(Struct, rename="camel"):
    """The parts of a LabelMe file that we read. The embedded image, which is most of the file, is not among them."""

    shapes: list[Any]
    image_path: str | None = None
    image_width: Any = None
    image_height: Any = None


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("{") and bool(_TYPICAL_KEY.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    return context.read_each_file(source, _read_file)


def _read_file(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    document: _Document = parse_json(path, context.encoding(path), _Document)
    name = document.image_path or ""
    size = (parse_dimension(document.image_width), parse_dimension(document.image_height))
    if not document.shapes:
        yield LabelRow(name=name, declared_size=size)
    for index, shape in enumerate(document.shapes):
        row = LabelRow(name=name, declared_size=size)
        yield fill_row(row, _add_shape, shape, location=f"shapes[{index}]")


def _add_shape(row: LabelRow, shape: dict[str, Any]) -> None:
    class_name = parse_name(shape.get("label"))
    shape_type = parse_name(shape.get("shape_type")).lower() or "polygon"
    points = [(parse_number(x), parse_number(y)) for x, y in shape["points"]]
    row.source_text = f"{class_name} {shape_type} {shape['points']}"[:MAX_SOURCE_CHARACTERS]
    if shape_type == "rectangle" and len(points) in (2, 4):
        # The points are in the order in which the mouse was dragged, so any order is right.
        xs, ys = zip(*points, strict=True)
        row.boxes = (Box(xmin=min(xs), ymin=min(ys), xmax=max(xs), ymax=max(ys), name=class_name),)
    elif shape_type == "circle":  # Its centre, and a point on its edge.
        centre_x, centre_y = points[0]
        radius = math.dist(*points)
        extremes = [(centre_x - radius, centre_y - radius), (centre_x + radius, centre_y + radius)]
        add_bounding_box(row, tr_lazy("circle"), extremes, class_name)
    elif shape_type in _SHAPES_WITHOUT_AREA:
        note_ignored_shape(row, shape_type)
    elif len(points) < 2:
        raise KeyError("points")
    else:
        add_bounding_box(row, tr_lazy("polygon"), points, class_name)


FORMAT = LabelFormat(name="labelme", sniff=_sniff, read=_read, file_suffix=".json")
