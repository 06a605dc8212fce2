"""Pascal VOC: an XML file per image."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source
from ..documents import line_of, number, parse_xml, side
from ..split_lists import lists_in, with_listed_splits
from ..text import unreadable

_CORNERS = "xmin", "ymin", "xmax", "ymax"


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"<(\w+:)?annotation[\s>/]", head[:4000], re.IGNORECASE))


def _text(element: Element, tag: str) -> str:
    return (element.findtext(tag) or "").strip()


def _add_object(row: Row, element: Element) -> None:
    name, box, polygon = _text(element, "name"), element.find("bndbox"), element.find("polygon")
    row.source_text = " ".join(filter(None, (text.strip() for text in element.itertext())))[:200]
    if box is not None:
        values = {child.tag: child.text for child in box}
        xmin, ymin, xmax, ymax = (number(values[tag]) for tag in _CORNERS)
        difficult = _text(element, "difficult").lower()
        row.boxes = (
            Box(xmin, ymin, xmax, ymax, name, None, row.line, difficult in ("1", "true") if difficult else None),
        )
    elif polygon is not None:
        across, down = (
            [part.text for part in polygon.iter() if re.fullmatch(rf"{axis}\d*", part.tag)] for axis in "xy"
        )
        row.add_outline(tr_lazy("polygon"), zip(across, down, strict=True), name)
    else:
        raise KeyError("bndbox")


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    def read_file(path: Path) -> Iterator[Row]:
        root = parse_xml(path, context.encoding(path))
        if root.tag != "annotation":
            raise unreadable(path, tr_lazy("This is not {format}.", format="Pascal VOC"), line_of(root))
        name = _text(root, "filename")
        declared = root.find("size")
        size = None if declared is None else (side(_text(declared, "width")), side(_text(declared, "height")))
        objects = root.findall("object") + root.findall("objects/object")
        if not objects:
            yield Row(name=name, line=line_of(root), declared_size=size)
        for element in objects:
            yield Row(name=name, line=line_of(element), declared_size=size).filled(_add_object, element)

    lists = lists_in(folder / "ImageSets" / "Main" for folder in (source.path, source.path.parent))
    return with_listed_splits(context, context.each_file(source, read_file), lists)


FORMAT = LabelFormat("voc", _sniff, _read, ".xml")
