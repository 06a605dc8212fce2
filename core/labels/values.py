"""Parsing single values of a label file, and explaining those that are malformed."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ..model.language import Text, tr_lazy
from ..model.problem import MAX_QUOTED_CHARACTERS

# What Python raises when parsed data has another structure than the code expects.
MALFORMED_ERRORS = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError, RecursionError)

_MAX_NUMBER = 1e12
_MIN_NUMBER = -_MAX_NUMBER
_MAX_DIMENSION_PX = 2**31
# No digit can be matched in two ways, or a long run of them would take minutes to refuse.
_DECIMAL = re.compile(r"\s*[-+]?([0-9]*\.)?[0-9]+([eE][-+]?[0-9]+)?\s*")


class BadValue(ValueError):
    """A value in a label file that cannot be used. Its argument is a text for the user."""


def explain_malformed(error: Exception) -> Text:
    """What to tell the user about one of the MALFORMED_ERRORS."""
    if isinstance(error, KeyError):
        return tr_lazy("“{key}” is missing.", key=error.args[0])
    if isinstance(error, BadValue):
        message: Text = error.args[0]
        return message
    return tr_lazy("A value has the wrong form ({error}).", error=error)


def parse_number(value: Any) -> float:
    """A finite number, also from a text with a decimal comma or full-width digits. Raises BadValue."""
    try:
        number = float(value)
    except (ValueError, TypeError):
        text = unicodedata.normalize("NFKC", str(value)).replace(",", ".")
        number = float(text) if _DECIMAL.fullmatch(text) else math.nan
    if not _MIN_NUMBER < number < _MAX_NUMBER or value is True or value is False:
        quoted = "" if value is None else str(value)[:MAX_QUOTED_CHARACTERS]
        raise BadValue(tr_lazy("“{value}” is not a number.", value=quoted))
    return number


def is_number(text: str) -> bool:
    try:
        parse_number(text)
    except BadValue:
        return False
    return True


def parse_dimension(value: Any, parse: Callable[[Any], float] = parse_number) -> int:
    """A declared width or height in pixels. An unusable one is 0 and no error, since the image's own is what counts."""
    try:
        pixels = round(parse(value))
    except (BadValue, OverflowError):
        return 0
    return min(max(0, pixels), _MAX_DIMENSION_PX)


def parse_name(value: Any) -> str:
    """A class or file name from a parsed document, where it may have become a number. "" for None."""
    if isinstance(value, dict | list):
        raise TypeError(type(value).__name__)
    return "" if value is None else str(value).strip()
