"""Translation of everything a user reads. The English text is the key into a catalogue."""

import json
import os
from functools import cache
from string import Formatter
from typing import Any

# Child processes inherit the variable, so their messages come in the window's language.
LANGUAGE_VARIABLE = "TFRECORD_STUDIO_LANGUAGE"
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}


class _CountingFormatter(Formatter):
    """Adds `{n:box|boxes}`, which gives "1 box" or "1,200 boxes"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            return f"{value:,} {format_spec.split('|')[int(value != 1)]}"
        return format(value, format_spec)


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en" or language not in LANGUAGES:
        return {}
    from importlib.resources import files

    return dict(json.loads(files("tfrecord_studio.resources").joinpath(f"i18n/{language}.json").read_bytes()))


def current_language() -> str:
    return os.environ.get(LANGUAGE_VARIABLE, "en")


def set_language(language: str) -> None:
    os.environ[LANGUAGE_VARIABLE] = language


def tr(template: str, /, **fields: object) -> str:
    """Translate a literal, or a text marked with `later`, and fill in its fields."""
    template = _catalogue(current_language()).get(template, template)
    if not fields:
        return template
    return _CountingFormatter().format(template, **fields) if "|" in template else template.format(**fields)


def N_(template: str) -> str:
    """Mark a text in a table for the catalogue; `tr` translates it when it is shown."""
    return template
