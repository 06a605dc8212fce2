"""A list whose items are JSON objects with an image and a class or text: JSON Lines, or one array."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ..context import ParseContext
from ..documents import parse_json
from ..rows import MAX_SOURCE_CHARACTERS, fill_row
from ..splits import split_name
from ..text import unreadable
from ..values import parse_name
from .header import rank_of_title, role_of_title

_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")
_LABEL_STUDIO_KEY = re.compile("'(rectangle|polygon)labels'")
_SAMPLE_ITEMS = 20


def is_array(head: str) -> bool:
    """Whether a file that starts with `head` is a JSON array of objects."""
    return bool(_ARRAY_OF_OBJECTS.match(head))


def read_array(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    """A row for each item of a JSON array."""
    items = parse_json(path, context.encoding(path), list[Any])
    if _LABEL_STUDIO_KEY.search(str(items[:_SAMPLE_ITEMS])):
        raise unreadable(path, tr_lazy("This is Label Studio's JSON-MIN. Export as “JSON”."))
    for index, item in enumerate(items):
        row = LabelRow(source_text=str(item)[:MAX_SOURCE_CHARACTERS])
        yield fill_row(row, _add_item, item, context, location=f"[{index}]")


def add_line(context: ParseContext, row: LabelRow, text: str) -> None:
    """Fill a row from a line of JSON Lines."""
    _add_item(row, msgspec.json.decode(text), context)


def _add_item(row: LabelRow, item: dict[str, Any], context: ParseContext) -> None:
    key_by_role = _key_by_role(tuple(item.keys()))
    values = {role: item[key] for role, key in key_by_role.items()}
    name = parse_name(values["image"])
    split = parse_name(values.get("split"))
    row.name = name
    row.split = split_name(split)
    prefers_text = "text" in values and context.options.task != "classification"
    if prefers_text or "class" not in values:
        row.text = parse_name(values["text"])
        return
    classes = values["class"] if isinstance(values["class"], list) else [values["class"]]
    row.classes = tuple(map(parse_name, classes))
    context.task = "classification"
    if len(row.classes) > 1:
        context.multi_label = True


@lru_cache(100)
def _key_by_role(keys: tuple[str, ...]) -> dict[str | None, str]:
    """The best of an object's keys for each role, as if they were the titles of a table's columns."""
    best_last = sorted(keys, key=rank_of_title, reverse=True)
    return {role_of_title(key): key for key in best_last}
