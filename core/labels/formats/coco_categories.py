"""Which of a COCO file's categories are classes, and what they are called."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from ...model.language import tr_lazy
from ..context import ParseContext
from ..label_map import MAX_CLASS_ID, with_distinct_names
from ..text import unreadable
from ..values import parse_name

Id = int | float | str | None

_MAX_ID_DIGITS = 29
_ROBOFLOW_PARENT_ID = "0"


class Category(Struct):
    """An item of "categories"."""

    id: int | float | str
    name: str | int | float | None = None
    supercategory: Any = None
    keypoints: Any = None
    skeleton: Any = None
    flip_idx: Any = None  # Not COCO's own. It is as in YOLO, for points whose names do not tell their sides.


def normalise_id(value: Id) -> Id:
    """An id of digits as a number. Some tools write an id as 7 in one list and as "7" in another."""
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MAX_ID_DIGITS:
        return int(value)
    return value


@lru_cache(10_000)
def category_key(category_id: Id) -> str:
    """A category's id as a text that is the same for 7, 7.0 and "7". It is "" for an annotation without a category."""
    value = normalise_id(category_id)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def name_classes(
    context: ParseContext, path: Path, categories: list[Category], used_keys: Collection[str]
) -> dict[str, str]:
    """The class name of each `category_key`, given those that annotations use. Declares the ids, if all can be class ids."""
    if set(used_keys) == {""}:
        return {}
    names = _listed_names(path, categories, used_keys) or _names_without_list(context, used_keys)
    if not all(name and _is_class_id(key) for key, name in names.items()):
        return names
    class_ids = with_distinct_names((name, int(key)) for key, name in names.items())
    context.declare_classes(class_ids)
    return {str(class_id): name for name, class_id in class_ids.items()}


def _is_class_id(key: str) -> bool:
    return key.isdecimal() and len(key) <= _MAX_ID_DIGITS and int(key) <= MAX_CLASS_ID


def _listed_names(path: Path, categories: list[Category], used_keys: Collection[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for category in categories:
        name = parse_name(category.name)
        if names.setdefault(category_key(category.id), name) != name:
            raise unreadable(path, tr_lazy("Two categories have the same id."))
    if _ROBOFLOW_PARENT_ID not in used_keys and _has_parent_of_all(categories):
        del names[_ROBOFLOW_PARENT_ID]
    # Of two categories with one name, an unused one is no class.
    used_names = {name for key, name in names.items() if key in used_keys}
    return {key: name for key, name in names.items() if name and (key in used_keys or name not in used_names)}


def _has_parent_of_all(categories: list[Category]) -> bool:
    """Whether category 0 is the supercategory of all others. Roboflow puts the project's name there."""
    parents = [category for category in categories if category_key(category.id) == _ROBOFLOW_PARENT_ID]
    others = [category for category in categories if category_key(category.id) != _ROBOFLOW_PARENT_ID]
    return bool(parents and others) and all(category.supercategory == parents[0].name for category in others)


def _names_without_list(context: ParseContext, used_keys: Collection[str]) -> dict[str, str]:
    """Where no category has a name, another split may give it. Else ids that differ are names, and a lone id says nothing."""
    known_names = {str(class_id): name for name, class_id in context.own_ids.items()}
    keys = sorted(key for key in used_keys if key)
    if len(keys) == 1 and not known_names:
        return {keys[0]: ""}
    return {key: known_names.get(key, key) for key in keys}
