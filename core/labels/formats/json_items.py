"""A list whose items are JSON objects with an image and a class or text: JSON Lines, or one array."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from ...model.language import tr_lazy
from ..context import ParseContext, Row
from ..documents import name_of, parse_json
from ..splits import split_name
from ..text import unreadable
from .header import RANKS, plain, role_named


def is_array(head: str) -> bool:
    return bool(re.match(r"\s*\[\s*\{", head))


@lru_cache(100)
def _keys_by_role(keys: tuple[str, ...]) -> dict[str | None, str]:
    return {role_named(key): key for key in sorted(keys, key=lambda key: -RANKS.get(plain(key), 0))}


def _fill(row: Row, item: Any, context: ParseContext) -> None:
    values = {role: item[key] for role, key in _keys_by_role(tuple(item.keys())).items()}
    row.name, row.split = name_of(values["image"]), split_name(name_of(values.get("split")))
    if "class" not in values or ("text" in values and context.options.task != "classification"):
        row.text = name_of(values["text"])
    else:
        classes = values["class"]
        row.classes = tuple(map(name_of, classes if isinstance(classes, list) else [classes]))
        context.task = "classification"
        context.multi_label |= len(row.classes) > 1


def fill_from_line(row: Row, text: str, context: ParseContext) -> None:
    _fill(row, msgspec.json.decode(text), context)


def read_array(context: ParseContext, path: Path) -> Iterator[Row]:
    items = parse_json(path, context.encoding(path), list[Any])
    if re.search("'(rectangle|polygon)labels'", str(items[:20])):
        raise unreadable(path, tr_lazy("This is Label Studio's JSON-MIN. Export as “JSON”."))
    for place, item in enumerate(items):
        yield Row(name="", source_text=str(item)[:200]).filled(_fill, item, context, where=f"[{place}]")
