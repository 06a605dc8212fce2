"""COCO: one JSON file with images, annotations and categories. A box is [x, y, width, height] in pixels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from ...model.label_row import LabelRow
from ...model.language import N_, join_texts, tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..fields import other_fields
from ..object_parts import keeps_masks
from ..rows import note_malformed, note_unknown_class
from ..splits import split_name
from ..text import unreadable
from ..typed_items import ItemDecoder
from ..values import MALFORMED_ERRORS, explain_malformed, parse_dimension
from .coco_annotations import Annotation, PosedAnnotation, add_unused, parse_object
from .coco_categories import Category, Id, category_key, name_classes, normalise_id
from .coco_parts import PartsParser
from .json_format import JsonFormat
from .label_studio_names import ImageFinder

OWN_DESCRIPTION = "Exported by TFRecord Studio"  # In "info". Only then is an image's "split" known to be ours.

_COCO = JsonFormat(
    "COCO", N_("Such a file has lists of “images” and “annotations”, with a box or polygon for each object.")
)
_PREAMBLE = re.compile(r'\s*\{\s*"(info|licenses)"')
_TYPICAL_LIST = re.compile(r'"(images|annotations|categories)"\s*:\s*\[')
_LABEL_STUDIO_RESULT = re.compile(r'"result"\s*:\s*\[\s*\{')
_LONG_HEAD_CHARACTERS = 20_000
_BOOKKEEPING = ("license", "date_captured", "num_keypoints", "isbbox", "color")
_ROBOFLOW_BOOKKEEPING = frozenset(("name",))  # The image's name before the export.


class _Image(Struct, gc=False):
    """An item of "images". Fields of any type are checked later, so that a bad one costs one image."""

    id: Id = None
    file_name: Any = None
    coco_url: Any = None  # LVIS has no other name.
    width: Any = None
    height: Any = None
    extra: Any = None


class _OwnImage(_Image, gc=False):
    """An image in labels that we have saved."""

    split: str = ""


class _Entry(Struct, gc=False):
    """An image's row, and its boxes while they are collected. Each is named by its `category_key` until all are known.

    Annotations whose masks or keypoints are written wait `unparsed`, with their positions, until the row is given.
    Parsed, all of them together would take several times the memory of the file.
    """

    row: LabelRow
    boxes: list[Box] = []
    unparsed: list[tuple[int, Annotation]] = []


class _Document(Struct):
    """The parts of a COCO file that we read."""

    images: list[Raw]
    annotations: list[Raw]
    categories: list[Category] | None = None
    info: Any = None


def _sniff(path: Path, head: str) -> bool:
    if len(head) > _LONG_HEAD_CHARACTERS and _PREAMBLE.match(head):  # The lists may begin past the head.
        return True
    if path.suffix.lower() == ".jsonl" and "\n{" in head:  # An object on each line.
        return False
    lists = set(_TYPICAL_LIST.findall(head))
    is_one_images_file = lists == {"annotations"} and '"image_id"' not in head  # Many home-made formats have that list.
    has_coco_lists = bool(lists) and not is_one_images_file and not _LABEL_STUDIO_RESULT.search(head)
    return head.lstrip().startswith("{") and has_coco_lists


def _is_bookkeeping(name: str) -> bool:
    return name in _BOOKKEEPING or name.lower().endswith("url")


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """A row for each image, then one for each image id that only annotations have."""
    path = source.path
    document: _Document = _COCO.parse(context, path, _Document)
    info = document.info if isinstance(document.info, dict) else {}
    image_type = _OwnImage if info.get("description") == OWN_DESCRIPTION else _Image
    entries, entry_by_id = _read_images(context, path, document.images, image_type)
    used_keys, strays = _read_annotations(context, path, document.annotations, entry_by_id)
    class_names = name_classes(context, path, document.categories or [], used_keys)
    parts = PartsParser(context, path, document.categories or [])
    del document, entry_by_id  # The items keep the whole file in memory.

    rows: Iterable[LabelRow] = _finished_rows(context, entries, parts, class_names)
    if info.get("contributor") == "Label Studio":
        rows = list(rows)
        ImageFinder(context.matcher).rename(rows)
    yield from rows
    for image_id, indices in strays.items():
        yield _unknown_image_row(image_id, indices)


def _bad_item(path: Path, location: str, error: Exception) -> Exception:
    """The error for an item whose image cannot be told."""
    return unreadable(path, join_texts(location, explain_malformed(error), separator=": "))


def _read_images(
    context: ParseContext, path: Path, items: list[Raw], image_type: type[_Image]
) -> tuple[list[_Entry], dict[Id, _Entry]]:
    """An entry for each image, and the first entry of each id."""
    decode = ItemDecoder(image_type, _is_bookkeeping).decode
    entries = []
    entry_by_id: dict[Id, _Entry] = {}
    for index, item in enumerate(items):
        try:
            image, unused = decode(item)
        except MALFORMED_ERRORS as error:
            raise _bad_item(path, f"images[{index}]", error) from error
        row = _image_row(image, unused)
        if context.kept.is_asked:
            context.kept.fill(row, msgspec.json.decode(item))
        entry = _Entry(row)
        entries.append(entry)
        first_row = entry_by_id.setdefault(normalise_id(image.id), entry).row
        if image.id is None or first_row.name != row.name:
            message = tr_lazy("The image id {id} is missing, or shared with another image.", id=image.id)
            first_row.notes = row.notes = (("row-unreadable", message),)
    return entries, entry_by_id


def _image_row(image: _Image, unused: tuple[str, ...]) -> LabelRow:
    written_name = image.file_name or image.coco_url
    name = written_name.strip() if isinstance(written_name, str) else ""
    states_size = image.width is not None or image.height is not None
    size = (parse_dimension(image.width), parse_dimension(image.height)) if states_size else None
    if image.extra:
        is_from_roboflow = isinstance(image.extra, dict) and image.extra.keys() == _ROBOFLOW_BOOKKEEPING
        unused += () if is_from_roboflow else other_fields({"extra": image.extra}, used=frozenset())
    split = split_name(image.split) if isinstance(image, _OwnImage) else None
    source_text = f"id={image.id} file_name={name}"
    return LabelRow(name=name, source_text=source_text, split=split, declared_size=size, unused=unused)


def _read_annotations(
    context: ParseContext, path: Path, items: list[Raw], entry_by_id: dict[Id, _Entry]
) -> tuple[set[str], dict[Id, list[int]]]:
    """Give the entries their boxes.

    Returns the keys in use, and the positions of the annotations whose image id has no entry.
    """
    options = context.options
    has_parts = options.keypoints or keeps_masks(options)
    decode = ItemDecoder(PosedAnnotation if options.keypoints else Annotation, _is_bookkeeping).decode
    used_keys = set()
    strays = defaultdict(list)
    for index, item in enumerate(items):
        try:
            annotation, unused = decode(item)
        except MALFORMED_ERRORS as error:
            raise _bad_item(path, f"annotations[{index}]", error) from error
        key = category_key(annotation.category_id)
        is_object = key or not unused or annotation.has_shape  # Not a caption.
        if is_object:
            used_keys.add(key)
        entry = entry_by_id.get(annotation.image_id) or entry_by_id.get(normalise_id(annotation.image_id))
        if entry is None:
            strays[normalise_id(annotation.image_id)].append(index)
            continue
        row = entry.row
        if unused:
            add_unused(row, unused)
        if is_object and has_parts:
            entry.unparsed.append((index, annotation))
        elif is_object:
            try:  # Not `fill_row`, which would format a location for every annotation.
                entry.boxes.append(parse_object(row, annotation, key))
            except MALFORMED_ERRORS as error:
                note_malformed(row, error, location=f"annotations[{index}]")
    if items and not used_keys:
        raise _COCO.refusal(path)
    return used_keys, strays


def _finished_rows(
    context: ParseContext, entries: list[_Entry], parts: PartsParser, class_names: dict[str, str]
) -> Iterator[LabelRow]:
    """Each entry's row. The list is emptied on the way, to free what has been given."""
    entries.reverse()
    while entries:
        entry = entries.pop()
        row = entry.row
        for index, annotation in entry.unparsed:
            try:
                entry.boxes.append(parts.parse_object(row, annotation, category_key(annotation.category_id)))
            except MALFORMED_ERRORS as error:
                note_malformed(row, error, location=f"annotations[{index}]")
        if "segmentation" in row.unused:
            context.offers.add("masks")
        if "keypoints" in row.unused:
            context.offers.add("keypoints")
        yield _with_named_boxes(entry, class_names)


def _with_named_boxes(entry: _Entry, class_names: dict[str, str]) -> LabelRow:
    """The entry's row with its boxes, which get class names in place of their category keys."""
    row = entry.row
    row.boxes = tuple(entry.boxes)
    for box in row.boxes:
        name = class_names.get(box.name or "")
        if name is None and box.name:
            note_unknown_class(row, box.name)
        force_setattr(box, "name", name or "")  # Nobody else has the box yet, and copies of all would be slow.
    return row


def _unknown_image_row(image_id: Id, annotation_indices: list[int]) -> LabelRow:
    location = f"annotations[{annotation_indices[0]}]"
    message = tr_lazy(
        "No image has the id {id}, which {count:annotation names|annotations name}.",
        id=image_id,
        count=len(annotation_indices),
    )
    row = LabelRow(source_text=location)
    row.note("row-unreadable", join_texts(location, message, separator=": "))
    return row


FORMAT = LabelFormat(name="coco", sniff=_sniff, read=_read)
