"""LabelMe: a JSON file per image."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source
from ..documents import name_of, number, parse_json, side


class _File(Struct, rename="camel"):
    """Leaves out the embedded image, which is most of the file."""

    shapes: list[Any]
    image_path: str | None = None
    image_width: Any = None
    image_height: Any = None


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("{") and bool(re.search(r'"(shapes|imageData)"\s*:', head))


def _add_shape(row: Row, shape: Any) -> None:
    name, kind = name_of(shape.get("label")), name_of(shape.get("shape_type")).lower() or "polygon"
    points = [(number(x), number(y)) for x, y in shape["points"]]
    row.source_text = f"{name} {kind} {shape['points']}"[:200]
    if kind == "rectangle" and len(points) in (2, 4):
        # The points are in the order in which the mouse was dragged, so any order is right.
        across, down = zip(*points, strict=True)
        row.boxes = (Box(min(across), min(down), max(across), max(down), name),)
    elif kind == "circle":
        (x, y), radius = points[0], math.dist(*points)
        row.add_outline(tr_lazy("circle"), [(x - radius, y - radius), (x + radius, y + radius)], name)
    elif kind in ("line", "linestrip", "point", "points"):
        row.ignore_shape(kind)
    elif len(points) < 2:
        raise KeyError("points")
    else:
        row.add_outline(tr_lazy("polygon"), points, name)


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    def read_file(path: Path) -> Iterator[Row]:
        file = parse_json(path, context.encoding(path), _File)
        name, size = file.image_path or "", (side(file.image_width), side(file.image_height))
        if not file.shapes:
            yield Row(name=name, declared_size=size)
        for place, shape in enumerate(file.shapes):
            yield Row(name=name, declared_size=size).filled(_add_shape, shape, where=f"shapes[{place}]")

    return context.each_file(source, read_file)


FORMAT = LabelFormat("labelme", _sniff, _read, ".json")
