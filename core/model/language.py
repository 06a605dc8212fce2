"""The wording of everything a user reads. The English text is the key into a catalogue.

One text serves the command line and the window. What is only for the command line stands in double square brackets, as
in "Replace it[[ (--overwrite)]].", and "[[this||that]]" gives the window words of its own. The choice is made in the
template, before its fields are filled in, so it never touches a user's own text.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from numbers import Integral
from string import Formatter
from typing import Any

from msgspec import Struct

# Child processes inherit the variable, so that what they word is in the window's language.
LANGUAGE_VARIABLE = "TFRECORD_STUDIO_LANGUAGE"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_COMMAND_LINE_PART = re.compile(r"\[\[(?P<typed>.*?)(?:\|\|(?P<shown>.*?))?\]\]")
_SENTENCES = ""  # The template of a message whose fields are sentences, to be joined as their language does.
_FLAG = re.compile("--[a-z][-a-z]*")
# Child processes do not inherit this. So the files that they write are worded as the command line's are, and what they
# have to tell the window must reach it as a `Message`.
_is_for_window = False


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


def word_for_window(is_for_window: bool) -> None:
    """Say whether this process shows its texts in the window, or on the command line."""
    global _is_for_window
    _is_for_window = is_for_window


@cache
def for_command_line(template: str) -> str:
    return _COMMAND_LINE_PART.sub(r"\g<typed>", template)


@cache
def for_window(template: str) -> str:
    return _COMMAND_LINE_PART.sub(r"\g<shown>", template)


def tr(template: str, /, **fields: object) -> str:
    """Translate a literal, or a text marked with `N_`, and fill in its fields."""
    template = _catalogue(current_language()).get(template, template)
    if "[[" in template:
        template = for_window(template) if _is_for_window else for_command_line(template)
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
        if self.template == _SENTENCES:
            return join_sentences(str(part) for _, part in self.fields)
        return tr(self.template, **dict(self.fields))

    def parts(self) -> "Iterator[Message]":
        """This message, and all that are put into it."""
        yield self
        for _, value in self.fields:
            if isinstance(value, Message):
                yield from value.parts()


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


def typed_or_shown(typed: Text, shown: Text) -> Message:
    """One thing as it is typed on the command line, or as the window shows it."""
    return Message("[[{typed}||{shown}]]", (("typed", typed), ("shown", shown)))


def values_in(text: Text, field: str) -> list[str]:
    """What a text and its parts have in the field of this name, such as the classes that it is about."""
    parts = text.parts() if isinstance(text, Message) else ()
    return [str(value) for part in parts for name, value in part.fields if name == field]


def flags_in(text: Text) -> set[str]:
    """The flags of the options that a text refers to. They are taken from its templates, never from a user's words."""
    parts = text.parts() if isinstance(text, Message) else ()
    return {flag for part in parts for flag in _FLAG.findall(part.template)}


def join_sentences(sentences: Iterable[str]) -> str:
    """Those that are not empty, one after another. Chinese has no space after its marks."""
    return "".join(one if one.endswith(("。", "？")) else f"{one} " for one in sentences if one).rstrip()


def join_texts(*parts: Text | None, separator: str = " ") -> Message:
    """The parts that are not empty, one after another, without wording any of them."""
    fields = {f"part{number}": part for number, part in enumerate(parts) if part}
    template = _SENTENCES if separator == " " else separator.join(f"{{{name}}}" for name in fields)
    return Message(template, tuple(fields.items()))
