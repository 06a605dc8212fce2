"""Parsing JSON, XML and YAML safely. A broken file raises a StudioError that names the line."""

import codecs
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import msgspec

from ..model.language import tr_lazy
from .text import read_text, too_large, unreadable

JSON_SUFFIXES = (".json", ".jsonl")
YAML_SUFFIXES = (".yaml", ".yml")
MAX_XML_DEPTH = 100
MAX_YAML_BYTES = 5_000_000
LINE_ATTRIBUTE = "#line"  # Where an XML element keeps its line. No real attribute can have this name.


def parse_json(path: Path, encoding: str, expected_type: Any = Any) -> Any:
    """The file's content, which msgspec checks against `expected_type`."""
    try:
        return _decode_json(path, encoding, expected_type)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        reason = getattr(error, "msg", error)
        line = getattr(error, "lineno", None)
        raise unreadable(path, tr_lazy("The JSON cannot be read: {error}", error=reason), line) from error


def _decode_json(path: Path, encoding: str, expected_type: Any) -> Any:
    data = path.read_bytes() if encoding == "utf-8" else read_text(path, encoding).encode()
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    try:
        return msgspec.json.decode(memoryview(data)[start:], type=expected_type)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        import json  # It takes the NaN that Python programs write, and its errors have a line.

        strict_json = msgspec.json.encode(json.loads(read_text(path, encoding)))
        return msgspec.json.decode(strict_json, type=expected_type)


def parse_xml(path: Path, encoding: str) -> Element:
    """The root element. Tags are in lower case and without their prefix. Entities are refused, never expanded."""
    whole_text = read_text(path, encoding)
    text = whole_text.lstrip()  # The parser allows no space before the XML declaration.
    skipped_lines = whole_text.count("\n", 0, len(whole_text) - len(text))
    parser = expat.ParserCreate()
    builder = TreeBuilder()
    depth = 0

    def start_element(tag: str, attributes: dict[str, Any]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            raise expat.ExpatError(tr_lazy("more than {limit} levels of nesting", limit=MAX_XML_DEPTH))
        attributes[LINE_ATTRIBUTE] = parser.CurrentLineNumber + skipped_lines
        builder.start(tag.rpartition(":")[2].lower(), attributes)

    def end_element(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2].lower())

    parser.StartElementHandler = start_element
    parser.EndElementHandler = end_element
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    parser.SkippedEntityHandler = _refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code) if hasattr(error, "code") else error  # Our own errors have no code.
        line = parser.CurrentLineNumber + skipped_lines
        raise unreadable(path, tr_lazy("The XML cannot be read: {error}.", error=reason), line) from error
    return builder.close()


def _refuse_entity(*_: object) -> None:
    raise expat.ExpatError(tr_lazy("it uses entities, which are not expanded"))


def line_of(element: Element) -> int:
    """The line, from 1, on which an element from `parse_xml` starts."""
    return int(element.attrib[LINE_ATTRIBUTE])


def parse_yaml(path: Path, encoding: str) -> Any:
    """The file's content. Every scalar stays text, so the classes `no` and `007` survive, and no tag builds an object."""
    import yaml

    if path.stat().st_size > MAX_YAML_BYTES:
        raise too_large(path, "5 MB (YAML)")
    try:
        return yaml.load(read_text(path, encoding), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = getattr(error, "problem", error)
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else None
        raise unreadable(path, tr_lazy("The YAML cannot be read: {error}.", error=reason), line) from error
