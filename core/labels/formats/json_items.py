"""A list whose items are JSON objects with an image and a class, a text or values: JSON Lines, or one array."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...tasks.regression import default_value_names
from ...tasks.value_text import decimal_mark
from ..context import ParseContext
from ..documents import parse_json
from ..fields import is_bookkeeping
from ..kept import as_cell
from ..rows import MAX_SOURCE_CHARACTERS, fill_row
from ..splits import split_name
from ..values import BadValue, parse_name
from .header import rank_of_title, role_of_title
from .value_rows import declare_values, set_so_many_values

_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*\{")
_MAX_KEYS_NAMED = 10


def is_array(head: str) -> bool:
    """Whether a file that starts with `head` is a JSON array of objects."""
    return bool(_ARRAY_OF_OBJECTS.match(head))


def read_array(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    """A row for each item of a JSON array."""
    items = parse_json(path, context.encoding(path), list[Any])
    for index, item in enumerate(items):
        row = LabelRow(source_text=str(item)[:MAX_SOURCE_CHARACTERS])
        yield fill_row(row, _add_item, item, context, path, location=f"[{index}]")


def add_line(context: ParseContext, path: Path, row: LabelRow, text: str) -> None:
    """Fill a row from a line of JSON Lines."""
    _add_item(row, msgspec.json.decode(text), context, path)


def _add_item(row: LabelRow, item: dict[str, Any], context: ParseContext, path: Path) -> None:
    options = context.options
    if context.kept.is_asked:
        context.kept.fill(row, item)
    keys = _keys_to_read(tuple(item.keys()), options.task, options.target_columns, context.kept.names)
    row.name = parse_name(item[keys.image])
    if keys.others:
        row.unused = tuple([key for key in keys.others if item[key] not in (None, "", [], {})])
    if keys.split:
        row.split = split_name(parse_name(item[keys.split]))
    if options.task == "regression" and not options.label_pattern:
        _add_values(row, [item.get(key) for key in keys.labels], keys.labels, context, path)
        return
    label = item[keys.labels[0]]
    if keys.is_text:
        row.text = parse_name(label)
        return
    row.classes = tuple(map(parse_name, label if isinstance(label, list) else [label]))
    context.task = "classification"
    if len(row.classes) > 1:
        context.multi_label = True


def _add_values(row: LabelRow, labels: list[Any], keys: Sequence[str], context: ParseContext, path: Path) -> None:
    """Each label is a number, or a list of them. The first item that has any says how many there are."""
    texts = [as_cell(value) for label in labels for value in (label if isinstance(label, list) else [label])]
    if any(texts) and not context.details.target_names:
        declare_values(context, keys if len(keys) == len(texts) else default_value_names(len(texts)), path)
    set_so_many_values(row, texts, len(context.details.target_names) or len(texts), decimal_mark(texts))


class _Keys(NamedTuple):
    """What each key of an object holds. The objects of a list mostly have the same keys, as a table's rows do."""

    image: str
    labels: tuple[str, ...]
    is_text: bool
    split: str | None
    others: tuple[str, ...]


@lru_cache(100)
def _keys_to_read(keys: tuple[str, ...], task: str | None, targets: tuple[str, ...], kept: tuple[str, ...]) -> _Keys:
    """The best key for each role, as if they were the titles of a table's columns. Raises BadValue without the two."""
    best_last = sorted(keys, key=rank_of_title, reverse=True)
    key_by_role = {role_of_title(key): key for key in best_last}
    image = key_by_role.get("image")
    split = key_by_role.get("split")
    free_keys = [key for key in best_last if key not in (image, split, *kept) and not is_bookkeeping(key)]
    label_by_role = {role_of_title(key): key for key in free_keys}
    is_text = "class" not in label_by_role or ("text" in label_by_role and task not in ("classification", "regression"))
    label = label_by_role.get("text" if is_text else "class")
    if task == "regression" and len(free_keys) == 1:
        label = free_keys[0]
    labels = targets or ((label,) if label else ())
    if not image or not labels:
        message = tr_lazy(
            "An object with the keys {keys} is not read. It needs one for its image and one for its label or text.",
            keys=", ".join(keys[:_MAX_KEYS_NAMED]),
        )
        raise BadValue(message)
    others = tuple(key for key in keys if key in free_keys and key not in labels)
    return _Keys(image=image, labels=labels, is_text=is_text, split=split, others=others)
