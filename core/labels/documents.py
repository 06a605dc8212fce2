"""Parsing JSON, XML and YAML safely, with errors that name the line."""

import math
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import msgspec

from ..model.language import Text, tr_lazy
from .text import read_text, unreadable

MAX_XML_DEPTH = 100
MAX_YAML_BYTES = 5_000_000
_LINE = "#line"  # No real attribute can have this name.
_DECIMAL = re.compile(r"\s*[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?\s*")
MALFORMED = (KeyError, TypeError, ValueError, IndexError, AttributeError, OverflowError, RecursionError)


class BadValue(ValueError):
    """A value in a label file that cannot be used. Its argument is a text for the user."""


def explain(error: Exception) -> Text:
    """What to tell the user when a part of unexpected shape raised one of MALFORMED."""
    if isinstance(error, KeyError):
        return tr_lazy("“{key}” is missing.", key=error.args[0])
    if isinstance(error, BadValue):
        text: Text = error.args[0]
        return text
    return tr_lazy("A value has the wrong form ({error}).", error=error)


def number(value: Any) -> float:
    """A finite number, also from a text with a decimal comma or full-width digits."""
    try:
        result = float(value)
    except (ValueError, TypeError):
        text = unicodedata.normalize("NFKC", str(value)).replace(",", ".")
        result = float(text) if _DECIMAL.fullmatch(text) else math.nan
    if not -1e12 < result < 1e12 or value is True or value is False:
        raise BadValue(tr_lazy("“{value}” is not a number.", value="" if value is None else str(value)[:60]))
    return result


def is_number(text: str) -> bool:
    try:
        number(text)
    except BadValue:
        return False
    return True


def side(value: Any, read: Callable[[Any], float] = number) -> int:
    """A declared width or height; 0 if it is unusable, since the image's own is what counts."""
    try:
        return min(max(0, round(read(value))), 2**31)
    except (BadValue, OverflowError):
        return 0


def name_of(value: Any) -> str:
    """A class or file name from a parsed document, where it may have become a number."""
    if isinstance(value, dict | list):
        raise TypeError(type(value).__name__)
    return "" if value is None else str(value).strip()


def parse_json(path: Path, encoding: str, shape: Any = Any) -> Any:
    data = path.read_bytes() if encoding == "utf-8" else read_text(path, encoding).encode()
    start = 3 if data.startswith(b"\xef\xbb\xbf") else 0
    try:
        try:
            return msgspec.json.decode(memoryview(data)[start:], type=shape)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            import json  # It takes the NaN that Python programs write, and its errors have a line.

            return msgspec.json.decode(msgspec.json.encode(json.loads(read_text(path, encoding))), type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        message = tr_lazy("The JSON cannot be read: {error}", error=getattr(error, "msg", error))
        raise unreadable(path, message, getattr(error, "lineno", None)) from error


def parse_xml(path: Path, encoding: str) -> Element:
    """Tags lose their prefix and their case. Entities are refused, never expanded."""
    parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

    def start(tag: str, attributes: dict[str, Any]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise expat.ExpatError(tr_lazy("more than {limit} levels of nesting", limit=MAX_XML_DEPTH))
        attributes[_LINE] = parser.CurrentLineNumber + blank_lines
        builder.start(tag.rpartition(":")[2].lower(), attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2].lower())

    def refuse_entity(*_: object) -> None:
        raise expat.ExpatError(tr_lazy("it uses entities, which are not expanded"))

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    text = read_text(path, encoding)
    blank_lines = text.count("\n", 0, len(text) - len(text := text.lstrip()))
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code) if hasattr(error, "code") else error
        line = parser.CurrentLineNumber + blank_lines
        raise unreadable(path, tr_lazy("The XML cannot be read: {error}.", error=reason), line) from error
    return builder.close()


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def parse_yaml(path: Path, encoding: str) -> Any:
    """Every scalar stays text, so the classes `no` and `007` survive, and no tag builds an object."""
    import yaml

    if path.stat().st_size > MAX_YAML_BYTES:
        raise unreadable(path, tr_lazy("Label files may have up to {limit}.", limit="5 MB (YAML)"))
    try:
        return yaml.load(read_text(path, encoding), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        message = tr_lazy("The YAML cannot be read: {error}.", error=getattr(error, "problem", error))
        raise unreadable(path, message, mark.line + 1 if mark else None) from error
