"""CVAT for images: one XML file."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source, turned
from ..documents import line_of, number, parse_xml, side
from ..splits import split_name
from ..text import unreadable


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("<") and bool(re.search(r"<(\w+:)?annotations[\s>/]", head[:4000], re.IGNORECASE))


def _add_shape(row: Row, shape: Element) -> None:
    name = shape.get("label", "").strip()

    def numbers(*keys: str) -> list[float]:
        return [number(shape.attrib[key]) for key in keys]

    if shape.tag == "polygon":
        row.add_outline(
            tr_lazy("polygon"), (point.split(",") for point in shape.attrib["points"].strip("; ").split(";")), name
        )
        return
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
    elif shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        left, top, right, bottom = x - across, y - down, x + across, y + down
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        right, bottom = left + width, top + height
    else:
        row.ignore_shape(shape.tag)
        return
    degrees = number(shape.get("rotation") or 0)
    if shape.tag == "box" and not degrees:
        row.boxes = (Box(left, top, right, bottom, name, line=row.line),)
    else:
        points = turned((left, top, right, bottom), degrees, (left + right) / 2, (top + bottom) / 2)
        if shape.tag == "ellipse":  # It is narrower than its turned frame.
            sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
            dx, dy = math.hypot(across * cosine, down * sine), math.hypot(across * sine, down * cosine)
            points = [(x - dx, y - dy), (x + dx, y + dy)]
        row.add_outline(tr_lazy("turned box") if shape.tag == "box" else shape.tag, points, name)


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    root = parse_xml(source.path, context.encoding(source.path))
    if (track := root.find("track")) is not None:
        raise unreadable(source.path, tr_lazy("These are video tracks. Export as “CVAT for images”."), line_of(track))
    if {shape.tag for shape in root.iterfind("image/*")} == {"tag"} or context.options.task == "classification":
        context.task = "classification"
        context.multi_label = any(len(image.findall("tag")) > 1 for image in root.iterfind("image"))
    for image in root.iterfind("image"):
        name, size = image.get("name", "").strip(), (side(image.get("width")), side(image.get("height")))
        split = split_name(image.get("subset", "").replace("default", ""))
        tags = tuple(tag.get("label", "").strip() for tag in image.iterfind("tag"))
        if tags and context.task == "classification":
            yield Row(
                name=name,
                line=line_of(image),
                source_text=", ".join(tags),
                classes=tags,
                split=split,
                declared_size=size,
            )
            continue
        if not len(image):
            yield Row(name=name, line=line_of(image), split=split, declared_size=size)
        for shape in image:
            shown = " ".join(f"{key}={value}" for key, value in shape.items() if key[0] != "#")
            row = Row(
                name=name,
                line=line_of(shape),
                source_text=f"{shape.tag} {shown}"[:200],
                split=split,
                declared_size=size,
            )
            yield row.filled(_add_shape, shape)


FORMAT = LabelFormat("cvat", _sniff, _read)
