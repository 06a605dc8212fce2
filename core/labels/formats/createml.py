"""CreateML: one JSON list, whose boxes are given by their centres."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source
from ..documents import name_of, number, parse_json


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("[") and bool(re.search(r'"(coordinates|annotations?)"\s*:', head))


def _fill(row: Row, item: Any) -> None:
    row.name = name_of(item.get("imagefilename") or item["image"])
    for annotation in item["annotation"] if "annotation" in item else item["annotations"]:
        x, y, width, height = (number(annotation["coordinates"][key]) for key in ("x", "y", "width", "height"))
        corners = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        row.boxes += (Box(*corners, name_of(annotation.get("label"))),)


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    def read_file(path: Path) -> Iterator[Row]:
        for place, item in enumerate(parse_json(path, context.encoding(path), list[Any])):
            yield Row(name="", source_text=str(item)[:200]).filled(_fill, item, where=f"[{place}]")

    # labelImg saves such a list per image, so a folder of them is one set.
    return context.each_file(source, read_file) if source.files else read_file(source.path)


FORMAT = LabelFormat("createml", _sniff, _read)
