"""What describes one option of a job, and how its value is typed as text."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .errors import UsageError, wrong_option_value
from .language import N_, Text, tr_lazy, typed_or_shown
from .levels import show_level
from .pairs import known_reading, readings, spell_pair

Kind = Literal[
    "switch",  # On or off.
    "choice",  # One of the option's choices.
    "number",  # An integer within the option's limits.
    "text",
    "file",
    "size",  # 227x227
    "range",  # 0:4095
    "list",  # Choices with commas: image,class
    "shares",  # train=80,val=20
    "names",  # NAME
    "pairs",  # OLD=NEW
    "ids",  # NAME=ID
    "sources",  # IMAGES [LABELS]
    "records",  # An output, which unlike a file may be replaced.
]
# The kinds whose flag is given once per item.
REPEATED: tuple[Kind, ...] = ("names", "pairs", "ids", "sources")
PATH_KINDS: tuple[Kind, ...] = ("file", "records")
MAX_NUMBER = 2**31 - 1
# What the window says that a kind takes, where the command line shows its metavar.
_FORMS = {
    "number": N_("a whole number"),
    "size": N_("a width and a height, such as 227x227"),
    "range": N_("two numbers, such as 0:4095"),
    "shares": N_("names with their shares, such as train 80%, val 20%"),
}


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

    @property
    def mention(self) -> Text:
        """How a message names the option: by its flag, or by the title of its control."""
        return typed_or_shown(self.flag, tr_lazy("“{title}”", title=tr_lazy(self.title)))

    def wrong_form(self, given: object, metavar: str | None = None) -> UsageError:
        """The error for something that is no value of the option's kind."""
        in_words = tr_lazy(_FORMS.get(self.kind, N_("pairs of names")))
        return wrong_option_value(self.mention, typed_or_shown(metavar or self.metavar or "N", in_words), given)


def _parse(kind: Kind, typed: Any, is_known: Callable[[str], bool] | None) -> Any:
    """Convert what was typed. Raises ValueError."""
    match kind:
        case "number":
            return int(typed)
        case "file" | "records":
            return Path(typed)
        case "sources":
            if any(len(paths) > 2 for paths in typed):
                raise ValueError
            return [{"images": images, "labels": labels} for images, *labels in typed]
        case "size":
            width, height = re.split("[xX×*]", typed)
            return int(width), int(height)
        case "range":
            low, high = re.split("[:：]", typed)
            return float(low), float(high)
        case "list":
            return tuple(part.strip() for part in re.split("[,，]", typed))
        case "shares":
            pairs = [readings(part.strip())[0] for part in re.split("[,，]", typed)]
            return {name: float(share) for name, share in pairs}
        case "names":
            return tuple(typed)
        case "pairs":
            return dict(known_reading(item, is_known) if is_known else readings(item)[0] for item in typed)
        case "ids":
            pairs = [readings(item)[-1] for item in typed]  # A number has no "=" of its own.
            return {name: int(number) for name, number in pairs}
        case _:
            return typed


def parse_option(option: Option, typed: Any, is_known: Callable[[str], bool] | None = None) -> Any:
    """The job's value for what was typed: a text, or a list of texts for a repeated option. Raises UsageError.

    A pair with several "=" is divided after the key that `is_known`. Without that function, it is divided at the first.
    """
    try:
        return _parse(option.kind, typed, is_known)
    except UsageError:  # It is a ValueError too, and says more.
        raise
    except ValueError as error:
        raise option.wrong_form(typed) from error


def spell_option(option: Option, value: Any) -> list[str]:
    """The reverse of `parse_option`: a text for each use of the flag."""
    if value is None or value in ((), {}):
        return []
    match option.kind:
        case "size":
            return [f"{value[0]}x{value[1]}"]
        case "range":
            return [":".join(map(show_level, value))]
        case "list":
            return [",".join(value)]
        case "shares":
            return [",".join(f"{name}={share:.15g}" for name, share in value.items())]
        case "names":
            return list(value)
        case "pairs" | "ids":
            return [spell_pair(old, str(new)) for old, new in value.items()]
        case _:
            return [str(value)]
