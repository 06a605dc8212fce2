"""CreateML: a JSON list with an item per image, whose boxes are given by their centres, in pixels.

[{"image": "a.jpg", "annotations": [{"label": "cat", "coordinates": {"x": 30, "y": 20, "width": 10, "height": 8}}]}]
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...model.label_row import LabelRow
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..documents import parse_json
from ..rows import MAX_SOURCE_CHARACTERS, fill_row
from ..values import parse_name, parse_number

_TYPICAL_KEY = re.compile(r'"(coordinates|annotations?)"\s*:')


def _sniff(path: Path, head: str) -> bool:
    """Whether a file that starts with `head` is in this format."""
    return head.lstrip().startswith("[") and bool(_TYPICAL_KEY.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """A row for each image."""
    if source.files:  # labelImg saves a list per image, so a folder of them is one set.
        return context.read_each_file(source, _read_file)
    return _read_file(context, source.path)


def _read_file(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    items = parse_json(path, context.encoding(path), list[Any])
    for index, item in enumerate(items):
        row = LabelRow(source_text=str(item)[:MAX_SOURCE_CHARACTERS])
        yield fill_row(row, _add_item, item, location=f"[{index}]")


def _add_item(row: LabelRow, item: dict[str, Any]) -> None:
    """Give the row its image and boxes. `fill_row` turns a missing key or a bad value into a note on the row."""
    # Tools differ in what they call these two keys.
    row.name = parse_name(item.get("imagefilename") or item["image"])
    annotations = item["annotation"] if "annotation" in item else item["annotations"]
    for annotation in annotations:
        row.boxes += (_parse_box(annotation),)


def _parse_box(annotation: dict[str, Any]) -> Box:
    coordinates = annotation["coordinates"]
    centre_x = parse_number(coordinates["x"])
    centre_y = parse_number(coordinates["y"])
    width = parse_number(coordinates["width"])
    height = parse_number(coordinates["height"])
    return Box(
        xmin=centre_x - width / 2,
        ymin=centre_y - height / 2,
        xmax=centre_x + width / 2,
        ymax=centre_y + height / 2,
        name=parse_name(annotation.get("label")),
    )


FORMAT = LabelFormat(name="createml", sniff=_sniff, read=_read)
