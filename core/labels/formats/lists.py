"""Lists with an image per line: Caffe's class ids, OCR texts in their many dialects, and boxes."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from ...model.language import tr_lazy
from ..context import LabelFormat, ParseContext, Row, Source
from ..listing import has_image_suffix
from ..text import peek_text
from . import json_items
from .header import is_header
from .list_dialects import IMAGE_PATH, SAMPLE_LINES, Fill, choose_dialect, is_spelt_out, most, name_and_rest

_QUOTED = re.compile(rf'({IMAGE_PATH}),\s+"(.*)"')  # ICDAR's: word_1.png, "Tiredness"
_TABLE_MARK = re.compile(r"\s*[\t,;|]\s*")
_LONE_NUMBER = re.compile(r"(?<!\S)-?\d[\d.]*(?!\S)")


def _is_comment(text: str) -> bool:
    return text.startswith("#") and not has_image_suffix(name_and_rest(text)[0])


def _has_header(lines: list[str]) -> bool:
    return any(is_header(_TABLE_MARK.split(line) if _TABLE_MARK.search(line) else line.split()) for line in lines[:20])


def _sniff(path: Path, head: str) -> bool:
    lines = [line.strip() for line in head.splitlines()[:200] if line.strip() and not _is_comment(line)]
    suffix = path.suffix.lower()
    if not lines or "\0" in head:
        return False
    whole_lines = lines[:-1] or lines  # The head may end within a line.
    if most((line.startswith("{") and line.endswith("}") for line in whole_lines), 0.5) or json_items.is_array(head):
        return suffix != ".json" or len(lines) > 1 or json_items.is_array(head)
    if suffix != ".csv" and most(map(_QUOTED.fullmatch, lines)):
        return True
    if _has_header(lines) or (suffix == ".csv" and lines[0].startswith('"') and '","' in head):
        return False
    names, rests = zip(*map(name_and_rest, lines), strict=True)
    if most(line.count("\t") == 1 for line in lines):
        return suffix not in (".tsv", ".csv") or is_spelt_out(rests) or rests[0].startswith("[")
    if most(line.count("\t") > 1 for line in lines) or most(map(_TABLE_MARK.search, names)):
        return False
    if most(len(_LONE_NUMBER.findall(rest)) >= 4 for rest in rests) and not is_spelt_out(rests):
        return False  # Boxes, in a table parted by spaces.
    return most(map(has_image_suffix, names), 0.5) or (most(rests) and not most(map(_TABLE_MARK.search, names), 0.5))


def _fill_quoted(row: Row, text: str) -> None:
    if found := _QUOTED.fullmatch(text.strip()):
        row.name, row.text = found[1], re.sub(r'\\(["\\])', r"\1", found[2])
    else:
        row.name, _, row.text = map(str.strip, text.partition(","))


def _fill_spaced(fill_rest: Fill, row: Row, text: str) -> None:
    row.name, rest = name_and_rest(text)
    fill_rest(row, rest)


def _line_reader(context: ParseContext, path: Path) -> Fill:
    sample = [text.strip() for _, text in islice(context.lines(path), SAMPLE_LINES) if not _is_comment(text)]
    if most((text.startswith("{") for text in sample), 0.5):
        return partial(json_items.fill_from_line, context=context)
    if most(map(_QUOTED.fullmatch, sample), 0.5):
        return _fill_quoted
    return partial(_fill_spaced, choose_dialect(context, path, list(map(name_and_rest, sample))))


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    path, context.task = source.path, "ocr"
    if json_items.is_array(peek_text(path, context.options.encoding)):
        yield from json_items.read_array(context, path)
        return
    fill = _line_reader(context, path)
    for line, text in context.lines(path):
        if _is_comment(text):
            context.note("row-ignored", tr_lazy("A title or comment: {text}", text=text[:80]), path, line)
        else:
            yield Row(name="", line=line, source_text=text).filled(fill, text)


FORMAT = LabelFormat("list", _sniff, _read)
