"""COCO: one JSON file with images, annotations and categories. A box is [x, y, width, height] in pixels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ...model.label_row import LabelRow
from ...model.language import join_texts, tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..documents import parse_json
from ..label_map import MAX_CLASS_ID, with_distinct_names
from ..rows import add_bounding_box, note_malformed, note_unknown_class
from ..text import unreadable
from ..values import MALFORMED_ERRORS, parse_dimension, parse_name, parse_number

_Id = int | float | str | None

_PREAMBLE = re.compile(r'\s*\{\s*"(info|licenses)"')
_TYPICAL_LIST = re.compile(r'"(images|annotations|categories)"\s*:\s*\[')
_LONG_HEAD_CHARACTERS = 20_000
_MAX_ID_DIGITS = 29


class _Image(Struct, gc=False):
    """An item of "images". Here and below, fields of any type are checked later, so that a bad one costs one image."""

    id: _Id = None
    file_name: Any = None
    width: Any = None
    height: Any = None


class _Annotation(Struct, gc=False):
    """An item of "annotations". Polygons are most of a COCO file, and stay unparsed unless the box is missing."""

    image_id: _Id = None
    category_id: _Id = None
    bbox: Any = None
    area: Any = None
    iscrowd: Any = None
    segmentation: Raw = Raw(b"null")


class _Category(Struct):
    """An item of "categories"."""

    id: int | float | str
    name: str | int | float | None = None


class _Document(Struct):
    """The parts of a COCO file that we read."""

    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def _sniff(path: Path, head: str) -> bool:
    if len(head) > _LONG_HEAD_CHARACTERS and _PREAMBLE.match(head):  # The lists may begin past the head.
        return True
    return head.lstrip().startswith("{") and bool(_TYPICAL_LIST.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """A row for each image, then one for each image id that only annotations have."""
    document: _Document = parse_json(source.path, context.encoding(source.path), _Document)
    class_names = _read_categories(context, source.path, document)
    annotation_indices: dict[_Id, list[int]] = defaultdict(list)
    for index, annotation in enumerate(document.annotations):
        annotation_indices[_normalise_id(annotation.image_id)].append(index)
    file_names: dict[_Id, set[str]] = defaultdict(set)
    for image in document.images:
        file_names[_normalise_id(image.id)].add(str(image.file_name))

    for image in document.images:
        image_id = _normalise_id(image.id)
        row = _image_row(image)
        if image_id is None or len(file_names[image_id]) > 1:
            message = tr_lazy("The image id {id} is missing, or shared with another image.", id=image.id)
            row.note("row-unreadable", message)
        for index in annotation_indices.pop(image_id, []):
            try:  # Not `fill_row`, which would format a location for every annotation.
                _add_annotation(row, document.annotations[index], class_names)
            except MALFORMED_ERRORS as error:
                note_malformed(row, error, location=f"annotations[{index}]")
        yield row
    for image_id, indices in annotation_indices.items():
        yield _unknown_image_row(image_id, indices)


def _normalise_id(value: _Id) -> _Id:
    """An id of digits as a number. Some tools write an id as 7 in one list and as "7" in another."""
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MAX_ID_DIGITS:
        return int(value)
    return value


def _read_categories(context: ParseContext, path: Path, document: _Document) -> dict[_Id, str]:
    """The class name of each category id. The ids are declared as class ids, if all of them can be."""
    categories = [(parse_name(category.name), _normalise_id(category.id)) for category in document.categories]
    distinct_ids = {category_id for _, category_id in categories}
    if len(distinct_ids) < len(set(categories)):
        raise unreadable(path, tr_lazy("Two categories have the same id."))

    used_ids = {_normalise_id(annotation.category_id) for annotation in document.annotations}
    used_names = {name for name, category_id in categories if category_id in used_ids}
    names: dict[_Id, str] = {}
    for name, category_id in categories:
        # Roboflow repeats a class's name in an unused parent category.
        is_unused_namesake = name in used_names and category_id not in used_ids
        if name and not is_unused_namesake:
            names[category_id] = name

    classes = []
    for category_id, name in names.items():
        if not (isinstance(category_id, int | float) and 0 <= category_id <= MAX_CLASS_ID):
            return names
        classes.append((name, int(category_id)))
    class_ids = with_distinct_names(classes)
    context.declare_classes(class_ids)
    return {class_id: name for name, class_id in class_ids.items()}


def _image_row(image: _Image) -> LabelRow:
    name = image.file_name.strip() if isinstance(image.file_name, str) else ""
    size = (parse_dimension(image.width), parse_dimension(image.height))
    return LabelRow(name=name, source_text=f"id={image.id} file_name={name}", declared_size=size)


def _unknown_image_row(image_id: _Id, annotation_indices: list[int]) -> LabelRow:
    location = f"annotations[{annotation_indices[0]}]"
    message = tr_lazy(
        "No image has the id {id}, which {count:annotation names|annotations name}.",
        id=image_id,
        count=len(annotation_indices),
    )
    row = LabelRow(source_text=location)
    row.note("row-unreadable", join_texts(location, message, separator=": "))
    return row


def _add_annotation(row: LabelRow, annotation: _Annotation, class_names: dict[_Id, str]) -> None:
    class_name = class_names.get(_normalise_id(annotation.category_id))
    if class_name is None and annotation.category_id is not None:
        note_unknown_class(row, annotation.category_id)
    if not annotation.bbox:
        _add_segmentation(row, annotation.segmentation, class_name or "")
        return
    values = annotation.bbox if isinstance(annotation.bbox, list) else []
    x, y, width, height = map(parse_number, values)
    is_crowd = None if annotation.iscrowd is None else annotation.iscrowd not in (0, "0")
    area = parse_number(annotation.area) if isinstance(annotation.area, int | float) else None
    row.boxes += (Box(xmin=x, ymin=y, xmax=x + width, ymax=y + height, name=class_name, is_crowd=is_crowd, area=area),)


def _add_segmentation(row: LabelRow, segmentation: Raw, class_name: str) -> None:
    """Add the box around an annotation's polygons, each of which is [x, y, x, y, ...]."""
    polygons = msgspec.json.decode(segmentation)
    if not polygons or not isinstance(polygons, list):
        raise KeyError("bbox")
    values = [value for polygon in polygons for value in polygon]
    points = zip(values[::2], values[1::2], strict=True)
    add_bounding_box(row, tr_lazy("polygon"), points, class_name)


FORMAT = LabelFormat(name="coco", sniff=_sniff, read=_read)
