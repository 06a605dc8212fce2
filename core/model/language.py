"""Translation of everything a user reads. The English text is the key into a catalogue."""

import json
import os
from functools import cache
from numbers import Integral
from string import Formatter
from typing import Any

from msgspec import Struct

# Child processes inherit the variable, so that what they word is in the window's language.
LANGUAGE_VARIABLE = "TFRECORD_STUDIO_LANGUAGE"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}


class _CountingFormatter(Formatter):
    """A formatter that also takes `{n:box|boxes}`, which gives "1 box" or "1,200 boxes"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" not in format_spec:
            return format(value, format_spec)
        singular, plural = format_spec.split("|")
        return f"{value:,} {singular if value == 1 else plural}"


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en" or language not in LANGUAGES:
        return {}
    from importlib.resources import files

    path = files("tfrecord_studio.resources") / "i18n" / f"{language}.json"
    return dict(json.loads(path.read_bytes()))


def current_language() -> str:
    return os.environ.get(LANGUAGE_VARIABLE, "en")


def set_language(language: str) -> None:
    os.environ[LANGUAGE_VARIABLE] = language


def tr(template: str, /, **fields: object) -> str:
    """Translate a literal, or a text marked with `N_`, and fill in its fields."""
    template = _catalogue(current_language()).get(template, template)
    if not fields:
        return template
    if "|" in template:
        return _CountingFormatter().format(template, **fields)
    return template.format(**fields)


def N_(template: str) -> str:
    """Mark a text in a table for the catalogue, as gettext does. `tr` translates it when it is shown."""
    return template


class Message(Struct, frozen=True, array_like=True, gc=False):
    """A text that is not worded yet. `str` words it, in the language that holds at that moment."""

    template: str
    fields: "tuple[tuple[str, str | int | float | Message], ...]"

    def __str__(self) -> str:
        return tr(self.template, **dict(self.fields))


Text = str | Message


def _storable(value: object) -> str | int | float | Message:
    if isinstance(value, str | Message):
        return value
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Integral) and not isinstance(value, bool) and abs(int(value)) < 2**63:
        return int(value)
    return str(value)


def tr_lazy(template: str, /, **fields: object) -> Message:
    """Like `tr`, for a text that is kept and shown later, as a problem's is."""
    return Message(template, tuple([(name, _storable(value)) for name, value in fields.items()]))


def join_texts(*parts: Text | None, separator: str = " ") -> Message:
    """The parts that are not empty, one after another, without wording any of them."""
    fields = {f"part{number}": part for number, part in enumerate(parts) if part}
    template = separator.join(f"{{{name}}}" for name in fields)
    return Message(template, tuple(fields.items()))
