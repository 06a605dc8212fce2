"""Recording which fields of a label file a reader uses. Whatever it does not ask for is listed as unused."""

from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any, Protocol

# Names of fields that say nothing about what an image shows, in lower case and without punctuation.
_BOOKKEEPING = frozenset(
    (
        *("id", "uuid", "imageid", "annotationid"),
        *("width", "height", "depth", "channels", "imagewidth", "imageheight", "imagedepth", "filesize"),
        *("version", "createdat", "updatedat"),
    )
)
# What tools write for a field that nobody filled in.
_DEFAULT_TEXTS = frozenset(("", "0", "0.0", "0.00", "false", "none", "null", "unknown", "unspecified", "undefined"))


def is_bookkeeping(name: str) -> bool:
    """Whether a field of this name only links items, declares a size or describes the tool."""
    return name.lower().replace("_", "").replace("-", "") in _BOOKKEEPING


def column_name(index: int) -> str:
    """What a column without a title is called."""
    return f"column {index + 1}"


def has_information(value: object) -> bool:
    """Whether a field's value says anything. Zero, false, blanks, and lists or objects of nothing else are defaults."""
    if isinstance(value, str):
        return value.strip().lower() not in _DEFAULT_TEXTS
    if not value or not isinstance(value, dict | list):
        return bool(value)
    pending: list[object] = [value]  # A file may nest deeper than Python can recurse.
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list):
            pending += part
        elif has_information(part):
            return True
    return False


def other_fields(values: Mapping[str, Any], used: AbstractSet[str]) -> tuple[str, ...]:
    """The names of an object's fields that say something and are not `used`.

    For the many small objects inside an item, this is several times quicker than making `Fields` of each.
    """
    if values.keys() <= used:
        return ()
    names = []
    for name, value in values.items():
        if value and name not in used and has_information(value) and not is_bookkeeping(name):
            names.append(name)
    return tuple(names)


class Item(Protocol):
    """A part of a label file that knows which of its fields were read."""

    def unused_names(self) -> Iterable[str]: ...

    def take(self, name: str) -> list[object]:
        """The values of the fields with this name, which then count as used."""


class Ledger:
    """The items that a reader has looked into since it gave its last row. They are about that row's image."""

    def __init__(self) -> None:
        self.items: list[Item] = []

    def track(self, value: Any) -> Any:
        """A parsed JSON value, with an object as `Fields` and a list of objects as a list of them."""
        if type(value) is dict:
            return Fields(value, self)
        if type(value) is list and value and type(value[0]) is dict:
            for index, item in enumerate(value):  # In place, so that a long list is not held twice.
                if type(item) is dict:
                    value[index] = Fields(item, self)
        return value

    def settle(self) -> tuple[str, ...]:
        """The names of the items' unused fields. The ledger is then empty."""
        names: list[str] = []
        for item in self.items:
            names += item.unused_names()
        self.items.clear()
        return tuple(dict.fromkeys(names)) if names else ()


class Fields(dict[str, Any]):
    """A JSON object. A field counts as used once `[]` or `get` has asked for it.

    `in`, `keys`, `values`, `items` and `peek` only look. An object that nobody asks for anything is not accounted for, so
    choose among objects with `peek`, and say what was passed over.
    """

    __slots__ = ("_ledger", "_used")

    def __init__(self, values: Mapping[str, Any], ledger: Ledger) -> None:
        dict.__init__(self, values)
        self._ledger = ledger
        self._used: list[str] = []

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self.get(name)

    def get(self, name: str, default: Any = None) -> Any:
        if not self._used:
            self._ledger.items.append(self)
        self._used.append(name)
        value = dict.get(self, name, default)
        if type(value) in (dict, list) and name in self:
            value = self[name] = self._ledger.track(value)
        return value

    def peek(self, name: str, default: Any = None) -> Any:
        """A field's value, without counting it as used."""
        return dict.get(self, name, default)

    def ignore(self, *names: str) -> None:
        """Say that these fields are the tool's own bookkeeping."""
        if not self._used:
            self._ledger.items.append(self)
        self._used += names

    def take(self, name: str) -> list[object]:
        self._used.append(name)
        return [self.peek(name)] if name in self else []

    def unused_names(self) -> list[str]:
        return list(other_fields(self, set(self._used)))
