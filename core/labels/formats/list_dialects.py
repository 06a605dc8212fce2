"""The dialects of a list, which differ in the label after the image's name: a class id, a text, values or boxes."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ...model import disk
from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import ParseContext, Reading
from ..label_map import read_label_map
from ..listing import files_in, has_image_suffix
from ..rows import add_bounding_box, note_unknown_class
from ..sampling import most
from ..text import unreadable
from ..values import parse_number
from .list_lines import are_spaced_characters, split_line
from .list_readings import class_id_readings, label_readings
from .value_rows import list_value_parser

TextParser = Callable[[LabelRow, str], None]  # Fills a row from a line, or from the label in it.
SAMPLE_LINES = 1000

_MJSYNTH_NAME = re.compile(r"\d+_(?P<text>.+?)(?:_(?P<word_id>\d+))?\.\w+")  # 12_Hello_345.jpg
_BOXES = re.compile(r"(-?[\d.]+,){4}\S+(\s+(-?[\d.]+,){4}\S+)*")  # xmin,ymin,xmax,ymax,class and so on.
_PADDLE_BOXES = re.compile(r"\[\s*(\{|\]$)")  # PaddleOCR's JSON list of objects.
_PADDLE_ILLEGIBLE = ("###", "*")  # Its training ignores a box with such a text.
_CLASS_SEPARATOR = re.compile(r"[\s,;|]+")
_CLASS_FILES = ("synsets.txt", "synset_words.txt", "classes.txt", "class_names.txt", "labels.txt", "names.txt")
_MIN_LINES_FOR_STATISTICS = 20
_LINES_PER_TYPO = 100


def dialect_readings(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> list[Reading]:
    """The ways to read a list's labels, judging by the names and labels of its first lines.

    There are none to choose among if the job or the labels' own form settles it.
    """
    options = context.options
    labels = [label for _, label in sample]
    is_settled = options.task or options.columns or options.multi_label or options.label_pattern
    have_own_form = _are_paddle_boxes(labels) or _are_boxes(labels) or _are_images(labels)
    if is_settled or have_own_form or _is_mjsynth_list(context, sample):
        return []
    if _labels_are_class_ids(context, path, labels):
        return class_id_readings(context, path, sample)
    return label_readings(context, path, sample)


def choose_dialect(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> TextParser:
    """The parser for a list's labels, which is for texts unless their form or the options say otherwise. Sets the task."""
    options = context.options
    labels = [label for _, label in sample]
    if options.task == "regression" or "value" in options.columns:
        return list_value_parser(context, path, labels)
    if _are_paddle_boxes(labels):
        context.task = "detection"
        return partial(_add_paddle_boxes, context)
    if _are_boxes(labels):
        context.task = "detection"
        return partial(_add_boxes, _read_class_names_beside(context, path))
    if options.task == "classification" or "class" in options.columns or options.multi_label:
        context.task = "classification"
        return partial(_add_classes, _read_class_names_beside(context, path), options.multi_label)

    if not options.task and not options.columns and _are_images(labels):
        message = tr_lazy("Each line names a second image, such as a mask. Those are not written.")
        raise unreadable(path, message)

    context.task = "ocr"
    if not options.columns and _is_mjsynth_list(context, sample):
        if any(label and not name.rpartition(".")[0].endswith(f"_{label}") for name, label in sample):
            message = tr_lazy(
                "The text is taken from the file names. If it is the number, make that column the text[[ (--columns image,text)]]."
            )
            context.note("guess-uncertain", message, path)
        return _add_text_from_name
    if options.label_pattern and not options.task and _labels_are_class_ids(context, path, labels):
        context.task = "classification"
    return _add_spaced_characters if are_spaced_characters(labels) else _add_text


def _are_paddle_boxes(labels: list[str]) -> bool:
    return most(map(_PADDLE_BOXES.match, labels))


def _are_images(labels: list[str]) -> bool:
    return most(has_image_suffix(label) and " " not in label for label in labels)


def _are_boxes(labels: list[str]) -> bool:
    return most(_BOXES.fullmatch(label) for label in labels if label)


def _is_mjsynth_list(context: ParseContext, sample: list[tuple[str, str]]) -> bool:
    """Whether the texts are in the images' names, and the labels are only their numbers in a lexicon."""
    wants_text = context.options.task == "ocr"
    return most(_is_mjsynth_line(name, label, wants_text) for name, label in sample)


def _is_mjsynth_line(name: str, label: str, wants_text: bool) -> bool:
    match = _match_mjsynth_name(name)
    if not match:
        return False
    if match["word_id"]:
        return label in ("", match["word_id"])
    if match["text"].isdecimal():  # 2007_000027.jpg is only a name.
        return False
    return not label or (wants_text and label.isdecimal())


def _match_mjsynth_name(name: str) -> re.Match[str] | None:
    base_name = name.rpartition("/")[2].rpartition("\\")[2]
    return _MJSYNTH_NAME.fullmatch(base_name)


def _labels_are_class_ids(context: ParseContext, path: Path, sample_labels: list[str]) -> bool:
    """Whether all labels are numbers, but for a few typos. It takes the whole file: sorted words start with numbers."""
    if not most((label.isdecimal() for label in sample_labels if label), min_share=0.9):
        return False
    max_lines = None if context.listing.complete else SAMPLE_LINES
    line_count = 0
    word_count = 0
    for _, text in islice(context.lines(path), max_lines):
        if text[0] == "#":
            continue
        line_count += 1
        last_word = text.rsplit(None, 1)[-1]
        if not last_word.isdecimal() and not has_image_suffix(last_word):
            word_count += 1
    if line_count < _MIN_LINES_FOR_STATISTICS:
        return word_count == 0
    return word_count <= max(1, line_count // _LINES_PER_TYPO)


def _read_class_names_beside(context: ParseContext, list_path: Path) -> dict[str, str]:
    """The class name of each id, which is a text here, from a file such as Caffe's synsets.txt. Empty if there is none."""
    if context.options.label_map:
        return {}
    for path in files_in(list_path.parent):
        is_class_file = path.name.lower() in _CLASS_FILES or path.suffix == ".names"
        if not is_class_file or path == list_path or not disk.file_size(path):
            continue
        class_ids = read_label_map(path, context=context)
        if any(has_image_suffix(split_line(name)[0]) for name in class_ids):  # labels.txt may be another list.
            continue
        context.record_stamp(path)
        context.declare_classes(class_ids)
        return {str(class_id): name for name, class_id in class_ids.items()}
    return {}


def _look_up_class(row: LabelRow, label: str, class_names: dict[str, str]) -> str:
    """The class that a label means. An id that `class_names` lacks gives "" and a note on the row."""
    if not class_names or not label.isdecimal():
        return label
    class_name = class_names.get(label.lstrip("0") or "0")
    if class_name is None:
        note_unknown_class(row, label)
        return ""
    return class_name


def _add_classes(class_names: dict[str, str], multi_label: bool, row: LabelRow, label: str) -> None:
    parts = _CLASS_SEPARATOR.split(label) if multi_label else [label]
    row.classes = tuple([_look_up_class(row, part, class_names) for part in parts])


def _add_boxes(class_names: dict[str, str], row: LabelRow, label: str) -> None:
    for box_text in label.split():
        *corners, class_label = box_text.split(",", 4)
        xmin, ymin, xmax, ymax = map(parse_number, corners)
        class_name = _look_up_class(row, class_label, class_names)
        row.boxes += (Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=class_name, line=row.line),)


def _add_paddle_boxes(context: ParseContext, row: LabelRow, label: str) -> None:
    for item in context.ledger.track(msgspec.json.decode(label, type=list[dict[str, Any]])):
        add_bounding_box(row, tr_lazy("quadrilateral"), item["points"], class_name="text")
        is_illegible = item.peek("transcription") in _PADDLE_ILLEGIBLE
        if is_illegible:
            item.ignore("transcription")
        if item.get("difficult") or is_illegible:
            row.boxes = (*row.boxes[:-1], replace(row.boxes[-1], difficult=True))


def _add_text(row: LabelRow, label: str) -> None:
    row.text = label


def _add_spaced_characters(row: LabelRow, label: str) -> None:
    row.text = label.replace(" ", "").replace("<space>", " ")


def _add_text_from_name(row: LabelRow, label: str) -> None:
    """Take the text from an MJSynth name, unless the line has a text of its own."""
    match = _match_mjsynth_name(row.name)
    if match and (not label or label.isdecimal()):
        row.text = match["text"]
    else:
        row.text = label
