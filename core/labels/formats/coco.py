"""COCO: one JSON file with images, annotations and categories."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source
from ..documents import name_of, number, parse_json, side
from ..label_map import MAX_CLASS_ID, with_distinct_names
from ..text import unreadable

_Id = int | float | str | None


class _Image(Struct, gc=False):
    id: _Id = None
    file_name: Any = None
    width: Any = None
    height: Any = None


class _Annotation(Struct, gc=False):
    """Outlines are most of a COCO file, and stay unparsed unless the box is missing."""

    image_id: _Id = None
    category_id: _Id = None
    bbox: Any = None
    area: Any = None
    iscrowd: Any = None
    segmentation: Raw = Raw(b"null")


class _Category(Struct):
    id: int | float | str
    name: str | int | float | None = None


class _File(Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def _sniff(path: Path, head: str) -> bool:
    if len(head) > 20_000 and re.match(r'\s*\{\s*"(info|licenses)"', head):  # The lists may begin past the head.
        return True
    return head.lstrip().startswith("{") and bool(re.search(r'"(images|annotations|categories)"\s*:\s*\[', head))


def _key(value: _Id) -> _Id:
    """Some tools write an id as 7 in one list and as "7" in another."""
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 30 else value


def _class_names(context: ParseContext, path: Path, file: _File) -> dict[_Id, str]:
    used = {_key(annotation.category_id) for annotation in file.annotations}
    pairs = [(name_of(category.name), _key(category.id)) for category in file.categories]
    if len({key for _, key in pairs}) < len(set(pairs)):
        raise unreadable(path, tr_lazy("Two categories have the same id."))
    # Roboflow repeats a class's name in an unused parent category.
    used_names = {name for name, key in pairs if key in used}
    pairs = [(name, key) for name, key in pairs if name and (key in used or name not in used_names)]
    numbered = [(name, int(key)) for name, key in pairs if isinstance(key, int | float) and 0 <= key <= MAX_CLASS_ID]
    if len(numbered) < len(pairs):
        return {key: name for name, key in pairs}
    context.declare_classes(ids := with_distinct_names(numbered))
    return {key: name for name, key in ids.items()}


def _add_annotation(row: Row, annotation: _Annotation, names: dict[_Id, str]) -> None:
    name = names.get(_key(annotation.category_id))
    if name is None and annotation.category_id is not None:
        row.note(
            "class-unknown",
            tr_lazy("Class {number} has no name in the list of classes.", number=annotation.category_id),
        )
    if annotation.bbox:
        left, top, width, height = map(number, annotation.bbox[:] if isinstance(annotation.bbox, list) else ())
        crowd = None if annotation.iscrowd is None else annotation.iscrowd not in (0, "0")
        area = number(annotation.area) if isinstance(annotation.area, int | float) else None
        row.boxes += (Box(left, top, left + width, top + height, name, None, None, None, crowd, area),)
        return
    outlines = msgspec.json.decode(annotation.segmentation)
    if not outlines or not isinstance(outlines, list):
        raise KeyError("bbox")
    values = [value for outline in outlines for value in outline]
    row.add_outline(tr_lazy("polygon"), zip(values[::2], values[1::2], strict=True), name or "")


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    file: _File = parse_json(source.path, context.encoding(source.path), _File)
    names = _class_names(context, source.path, file)
    places: dict[_Id, list[int]] = defaultdict(list)
    for place, annotation in enumerate(file.annotations):
        places[_key(annotation.image_id)].append(place)
    file_names: dict[_Id, set[str]] = defaultdict(set)
    for image in file.images:
        file_names[_key(image.id)].add(str(image.file_name))

    for image in file.images:
        own = places.pop(key := _key(image.id), [])
        name = image.file_name.strip() if isinstance(image.file_name, str) else ""
        row = Row(
            name=name,
            line=None,
            source_text=f"id={image.id} file_name={name}",
            declared_size=(side(image.width), side(image.height)),
        )
        if key is None or len(file_names[key]) > 1:
            row.note(
                "row-unreadable", tr_lazy("The image id {id} is missing, or shared with another image.", id=image.id)
            )
        for place in own:
            row.filled(_add_annotation, file.annotations[place], names, where=f"annotations[{place}]")
        yield row
    for key, own in places.items():
        message = tr_lazy(
            "No image has the id {id}, which {count:annotation names|annotations name}.", id=key, count=len(own)
        )
        yield Row(name="", line=None, source_text=f"annotations[{own[0]}]").note(
            "row-unreadable", f"annotations[{own[0]}]: {message}"
        )


FORMAT = LabelFormat("coco", _sniff, _read)
