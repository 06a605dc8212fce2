"""What describes one option of a job, and how its value is typed as text."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .errors import wrong_option_value

Kind = Literal[
    "switch",  # On or off.
    "choice",  # One of the option's choices.
    "number",  # An integer within the option's limits.
    "text",
    "file",
    "size",  # 227x227
    "list",  # Choices with commas: image,class
    "shares",  # train=80,val=20
    "names",  # NAME
    "pairs",  # OLD=NEW
    "ids",  # NAME=ID
]
# The kinds whose flag is given once per item.
REPEATED: tuple[Kind, ...] = ("names", "pairs", "ids")
MAX_NUMBER = 2**31 - 1


class Option(NamedTuple):
    """One field of `Job`, as the command line and the window present it.

    `title` and `help` are keys of the catalogue. `choices` maps each value to its title, and `limits` holds the lowest
    and the highest number.
    """

    field: str
    flag: str
    kind: Kind
    title: str
    help: str
    choices: Mapping[Any, str] = {}
    limits: tuple[int, int] = (0, MAX_NUMBER)
    metavar: str | None = None


def _parse_pairs(items: list[str], parse_value: Callable[[str], object]) -> dict[str, object]:
    pairs = {}
    for item in items:
        # The search starts after the first character, so that a class called "=1+1" can be named.
        equals = item.index("=", 1)
        pairs[item[:equals]] = parse_value(item[equals + 1 :])
    return pairs


def _parse(kind: Kind, typed: Any) -> Any:
    """Convert what was typed. Raises ValueError."""
    match kind:
        case "number":
            return int(typed)
        case "file":
            return Path(typed)
        case "size":
            width, height = re.split("[xX×*]", typed)
            return int(width), int(height)
        case "list":
            return tuple(part.strip() for part in typed.split(","))
        case "shares":
            items = [part.strip() for part in re.split("[,，]", typed)]
            return _parse_pairs(items, float)
        case "names":
            return tuple(typed)
        case "pairs":
            return _parse_pairs(typed, str)
        case "ids":
            return _parse_pairs(typed, int)
        case _:
            return typed


def parse_option(option: Option, typed: Any) -> Any:
    """The job's value for what was typed: a text, or a list of texts for a repeated option. Raises UsageError."""
    try:
        return _parse(option.kind, typed)
    except ValueError as error:
        raise wrong_option_value(option.flag, option.metavar or "N", typed) from error


def spell_option(option: Option, value: Any) -> list[str]:
    """The reverse of `parse_option`: a text for each use of the flag."""
    if value is None or value in ((), {}):
        return []
    match option.kind:
        case "size":
            return [f"{value[0]}x{value[1]}"]
        case "list":
            return [",".join(value)]
        case "shares":
            return [",".join(f"{name}={share:.15g}" for name, share in value.items())]
        case "names":
            return list(value)
        case "pairs" | "ids":
            return [f"{old}={new}" for old, new in value.items()]
        case _:
            return [str(value)]
