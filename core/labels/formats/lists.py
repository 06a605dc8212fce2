"""Lists with an image per line: Caffe's class ids, OCR texts in their many dialects, values and boxes."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ...model.label_row import LabelRow
from ..context import LabelFormat, ParseContext, Reading, Source
from ..listing import has_image_suffix
from ..rows import fill_row
from ..sampling import most
from ..text import peek_text
from . import json_items
from .header import is_header
from .list_dialects import SAMPLE_LINES, TextParser, choose_dialect, dialect_readings
from .list_lines import IMAGE_PATH_PATTERN, are_spaced_characters, is_comment, split_line
from .list_readings import as_values
from .value_columns import are_fractions, settles_labels

_QUOTED_LINE = re.compile(rf'(?P<name>{IMAGE_PATH_PATTERN}),\s+"(?P<text>.*)"')  # ICDAR's: word_1.png, "Tiredness"
# PaddleOCR gives one text to several images so: ["a.jpg", "b.jpg"], a tab, and the text.
_SEVERAL_NAMES = re.compile(r'\[(?P<names>\s*"[^"]+"\s*(,\s*"[^"]+"\s*)*)\](?P<rest>\t.*)')
_QUOTED_NAME = re.compile(r'"([^"]+)"')
_ESCAPED_CHARACTER = re.compile(r'\\(["\\])')
_CELL_SEPARATOR = re.compile(r"\s*[\t,;|]\s*")
_LONE_NUMBER = re.compile(r"(?<!\S)-?\d[\d.]*(?!\S)")
_JSON_FRACTION = re.compile(r'"\s*:[\s\[]*-?\d+\.\d')
_LINES_TO_SNIFF = 200
_MAX_HEADER_LINE = 20
_BOX_VALUES = 4


def _sniff(path: Path, head: str) -> bool:
    first_lines = head.splitlines()[:_LINES_TO_SNIFF]
    lines = [line.strip() for line in first_lines if line.strip() and not is_comment(line)]
    suffix = path.suffix.lower()
    if not lines or "\0" in head:
        return False
    if json_items.is_array(head):
        return True
    if _are_json_objects(lines):
        return suffix != ".json" or len(lines) > 1  # One object in a .json file is a document of another kind.
    if suffix != ".csv" and most(_QUOTED_LINE.fullmatch(line) for line in lines):
        return True
    has_quoted_cells = suffix == ".csv" and lines[0].startswith('"') and '","' in head
    if has_quoted_cells or _has_header(lines):
        return False
    return _are_names_with_labels(lines, suffix)


def _are_json_objects(lines: list[str]) -> bool:
    whole_lines = lines[:-1] or lines  # The head may end within a line.
    return most((line.startswith("{") and line.endswith("}") for line in whole_lines), min_share=0.5)


def _has_header(lines: list[str]) -> bool:
    for line in lines[:_MAX_HEADER_LINE]:
        cells = _CELL_SEPARATOR.split(line) if _CELL_SEPARATOR.search(line) else line.split()
        if is_header(cells):
            return True
    return False


def _are_names_with_labels(lines: list[str], suffix: str) -> bool:
    """Whether the lines are a name and a label each, and not the rows of a table without a header."""
    names, labels = zip(*map(split_line, lines), strict=True)
    if most(line.count("\t") == 1 for line in lines):
        is_named_as_table = suffix in (".tsv", ".csv")
        return not is_named_as_table or are_spaced_characters(labels) or labels[0].startswith("[")
    separator_in_name = [_CELL_SEPARATOR.search(name) for name in names]
    if most(line.count("\t") > 1 for line in lines) or most(separator_in_name):
        return False
    if most(map(_has_spaced_name_in_cell, names, lines)):
        return False
    has_box_columns = most(len(_LONE_NUMBER.findall(label)) >= _BOX_VALUES for label in labels)
    if has_box_columns and not are_spaced_characters(labels):
        return False  # A table whose separator is the space.
    if most(map(has_image_suffix, names), min_share=0.5):
        return True
    return most(labels) and not most(separator_in_name, min_share=0.5)


def _has_spaced_name_in_cell(name: str, line: str) -> bool:
    """Whether what was taken for the name is only the first word of a cell, as in "my cat.jpg,cat"."""
    return not has_image_suffix(name) and any(has_image_suffix(cell.strip()) for cell in re.split("[,;|]", line)[:-1])


def _readings(context: ParseContext, source: Source) -> list[Reading]:
    head = peek_text(source.path, context.options.encoding)
    if json_items.is_array(head):
        return _json_readings(context, source, head)
    sample = _first_lines(context, source.path)
    if _are_json_lines(sample):
        return _json_readings(context, source, head)
    if _are_quoted_lines(sample):
        return []
    return dialect_readings(context, source.path, [split_line(text) for text in sample])


def _json_readings(context: ParseContext, source: Source, head: str) -> list[Reading]:
    """Values, if the labels are fractions. The `head` spares most files a second parse."""
    if settles_labels(context.options) or not _JSON_FRACTION.search(head):
        return []
    labels = [name for row in islice(_read(context, source), SAMPLE_LINES) for name in row.classes]
    return [as_values()] if are_fractions(labels) else []


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    path = source.path
    context.task = "ocr"  # Unless the dialect or a JSON item says otherwise.
    if json_items.is_array(peek_text(path, context.options.encoding)):
        yield from json_items.read_array(context, path)
        return
    add_line = _choose_line_parser(context, path)
    for line, text in context.lines(path):
        if text[0] == "#" and is_comment(text):
            context.note_comment(text, path, line)
        elif text[0] == "[" and (several := _SEVERAL_NAMES.fullmatch(text)):
            for name in _QUOTED_NAME.findall(several["names"]):
                yield fill_row(LabelRow(line=line, source_text=text), add_line, name + several["rest"])
        else:
            yield fill_row(LabelRow(line=line, source_text=text), add_line, text)


def _first_lines(context: ParseContext, path: Path) -> list[str]:
    first_lines = islice(context.lines(path), SAMPLE_LINES)
    return [text.strip() for _, text in first_lines if not is_comment(text)]


def _are_json_lines(sample: list[str]) -> bool:
    return most((text.startswith("{") for text in sample), min_share=0.5)


def _are_quoted_lines(sample: list[str]) -> bool:
    return most(map(_QUOTED_LINE.fullmatch, sample), min_share=0.5)


def _choose_line_parser(context: ParseContext, path: Path) -> TextParser:
    sample = _first_lines(context, path)
    if _are_json_lines(sample):
        return partial(json_items.add_line, context, path)
    if _are_quoted_lines(sample):
        return _add_quoted_line
    add_label = choose_dialect(context, path, [split_line(text) for text in sample])
    return partial(_add_name_and_label, add_label)


def _add_quoted_line(row: LabelRow, text: str) -> None:
    match = _QUOTED_LINE.fullmatch(text.strip())
    if match:
        row.name = match["name"]
        row.text = _ESCAPED_CHARACTER.sub(r"\1", match["text"])
    else:
        name, _, label = text.partition(",")
        row.name = name.strip()
        row.text = label.strip()


def _add_name_and_label(add_label: TextParser, row: LabelRow, text: str) -> None:
    row.name, label = split_line(text)
    add_label(row, label)


FORMAT = LabelFormat(name="list", sniff=_sniff, read=_read, readings=_readings)
