"""VGG Image Annotator (VIA): one file for all images. Its users name the attributes, so we must find the class among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...tasks import TASKS
from ..context import LabelFormat, ParseContext, Source
from ..fields import Fields
from ..rows import MAX_SOURCE_CHARACTERS, fill_row
from ..text import unreadable
from ..values import MALFORMED_ERRORS, parse_name
from .via_files import CSV_SHAPE_TITLE, VERSION_3_CSV_START, Entry, read_project
from .via_shapes import add_shape

_TYPICAL_KEY = re.compile(
    r'"(_via_settings|_via_img_metadata|shape_attributes|file_attributes|base64_img_data|vid_list)"\s*:'
)
_IMAGE_BOOKKEEPING = ("size", "fileref", "base64_img_data")
# What the name of an attribute says, from the likeliest class to the least likely.
_CLASS_NAME = re.compile(r"(object[ _-]?)?(class(es)?|labels?|category)([ _-]?(name|id))?|类别|标签", re.IGNORECASE)
_LIKELY_CLASS_NAME = re.compile(r".*(class|label|categor|type|kind|species|object).*", re.IGNORECASE)
_FREE_TEXT_NAME = re.compile(r"text|transcription|caption|description|(comment|note|remark)s?|.*url|id", re.IGNORECASE)
_MAX_OTHERS_SHOWN = 5
_HEADER_WITHIN_CHARACTERS = 2000


def _sniff(path: Path, head: str) -> bool:
    head = head.lstrip()
    if head.startswith(("{", "[")):
        return bool(_TYPICAL_KEY.search(head))
    return head.startswith(VERSION_3_CSV_START) or bool(CSV_SHAPE_TITLE.search(head[:_HEADER_WITHIN_CHARACTERS]))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """A row for each entry. The file attributes are the labels if there are no regions, or the task has no boxes."""
    project = read_project(context, source.path)
    file_attributes, region_attributes = _all_attributes(project.entries)
    of_files = _ranked_names(file_attributes)
    wants_boxes = context.options.task is None or "boxes" in TASKS[context.options.task].row_labels
    has_boxes = bool(region_attributes) and (wants_boxes or not of_files)
    if has_boxes:
        candidates = [name for name in _ranked_names(region_attributes) if not _FREE_TEXT_NAME.fullmatch(name)]
    elif of_files:
        candidates = of_files
        context.task = "classification"
    else:
        raise unreadable(source.path, tr_lazy("No image in this VIA file has a region or an attribute."))
    _note_choice(context, source.path, candidates)

    class_attribute = candidates[0] if candidates else ""
    reader = _ImageReader(context, class_attribute, project.option_titles.get(class_attribute, {}), has_boxes)
    for entry in project.entries:
        yield fill_row(LabelRow(line=entry.line), reader.add_image, entry.image, location=entry.location)


def _regions(regions: Any) -> list[Any]:
    """An image's regions. Version 1 has an object whose keys are 0, 1 and so on, and a deleted one can be null."""
    return [region for region in (regions.values() if isinstance(regions, dict) else regions) if region]


def _all_attributes(entries: list[Entry]) -> tuple[list[Any], list[Any]]:
    """The attributes of each file, and those of each region."""
    of_files = []
    of_regions = []
    for entry in entries:
        with suppress(*MALFORMED_ERRORS):  # Its row will report it.
            of_files.append(entry.image.get("file_attributes"))
            of_regions += [region.get("region_attributes") for region in _regions(entry.image["regions"])]
    return of_files, of_regions


def _values(value: Any) -> list[str]:
    """What an attribute says: its text, or the options that are ticked."""
    if isinstance(value, dict):
        names = [option for option, is_ticked in value.items() if is_ticked]
    else:
        names = value if isinstance(value, list) else [value]
    return list(filter(None, map(parse_name, names)))


def _ranked_names(all_attributes: Iterable[Any]) -> list[str]:
    """The attributes that are ever filled in, the likeliest class first.

    Their names decide. Then comes the one that is filled in most often, and then the one whose values repeat.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    use_counts: Counter[str] = Counter()
    for attributes in all_attributes:
        with suppress(*MALFORMED_ERRORS):  # Its row will report it.
            for name, value in attributes.items():
                values = _values(value)
                counts[name].update(values)
                use_counts[name] += bool(values)

    def rank(name: str) -> tuple[int, ...]:
        return (
            not _CLASS_NAME.fullmatch(name),
            not _LIKELY_CLASS_NAME.fullmatch(name),
            bool(_FREE_TEXT_NAME.fullmatch(name)),
            -use_counts[name],
            name.lower() != "name",
            max(counts[name].values()) == 1,
        )

    return sorted((name for name, count in use_counts.items() if count), key=rank)


def _note_choice(context: ParseContext, path: Path, candidates: list[str]) -> None:
    """Say which attribute is the class, unless it is the only one, or the only one that is called so."""
    if len(candidates) <= 1 or sum(bool(_CLASS_NAME.fullmatch(name)) for name in candidates) == 1:
        return
    chosen, *others = candidates
    message = tr_lazy(
        "The attribute “{name}” is taken as the class, and not {others}. To take another, rename it to “class” in VIA.",
        name=chosen,
        others=", ".join(f"“{name}”" for name in others[:_MAX_OTHERS_SHOWN]),
    )
    context.note("guess-uncertain", message, path)


class _ImageReader:
    """Fills rows from the images of one file."""

    def __init__(
        self, context: ParseContext, class_attribute: str, option_titles: Mapping[str, str], has_boxes: bool
    ) -> None:
        self._context = context
        self._class_attribute = class_attribute
        self._option_titles = option_titles
        self._has_boxes = has_boxes

    def add_image(self, row: LabelRow, values: dict[str, Any]) -> None:
        image = Fields(values, self._context.ledger)
        row.name = parse_name(image["filename"])
        row.source_text = f"{row.name} {image.peek('file_attributes') or image.peek('regions')}"[:MAX_SOURCE_CHARACTERS]
        image.ignore(*_IMAGE_BOOKKEEPING)
        file_attributes = image.get("file_attributes")
        if not self._has_boxes:
            row.classes = tuple(self._classes(file_attributes))
            self._context.multi_label |= len(row.classes) > 1
            return
        if file_attributes:
            file_attributes.ignore()  # None is used, so each is listed by its own name.
        for region in _regions(image["regions"]):
            region = self._context.ledger.track(region)
            for class_name in self._classes(region.get("region_attributes")) or [""]:
                add_shape(row, _shape_of(region), class_name)

    def _classes(self, attributes: Fields | None) -> list[str]:
        values = _values(attributes.get(self._class_attribute)) if attributes else []
        return [self._option_titles.get(value, value) for value in values]


def _shape_of(region: Fields) -> Any:
    """A region's shape. Its fields are all coordinates, so they are not accounted for one by one."""
    if "shape_attributes" not in region:
        raise KeyError("shape_attributes")
    region.ignore("shape_attributes")
    return region.peek("shape_attributes")


FORMAT = LabelFormat(name="via", sniff=_sniff, read=_read)
