"""Parsing JSON and YAML safely. A broken file raises a StudioError that names the line."""

import codecs
import json
from pathlib import Path
from typing import Any

import msgspec

from ..model import disk
from ..model.language import Text, tr_lazy
from .text import read_text, too_large, unreadable

JSON_SUFFIXES = (".json", ".jsonl")
YAML_SUFFIXES = (".yaml", ".yml")
MAX_YAML_BYTES = 5_000_000


def parse_json(path: Path, encoding: str, expected_type: Any = Any) -> Any:
    """The file's content, which msgspec checks against `expected_type`."""
    try:
        return _decode_json(path, encoding, expected_type)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise unreadable(path, tr_lazy("The JSON cannot be read: {error}", error=_json_fault(error)), line) from error


def _json_fault(error: Exception) -> Text:
    """A whole file is often one line, so the column matters too."""
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated string"):
        return tr_lazy("It ends too early, so the file may be cut short.")
    return tr_lazy(
        "{reason}, at character {column:,} of the line.", reason=error.msg.removesuffix(" at"), column=error.colno
    )


def _decode_json(path: Path, encoding: str, expected_type: Any) -> Any:
    data = disk.read_bytes(path) if encoding == "utf-8" else read_text(path, encoding).encode()
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    try:
        return msgspec.json.decode(memoryview(data)[start:], type=expected_type)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        # Python's own parser takes the NaN that Python programs write, and its errors have a line.
        strict_json = msgspec.json.encode(json.loads(read_text(path, encoding)))
        return msgspec.json.decode(strict_json, type=expected_type)


def parse_yaml(path: Path, encoding: str) -> Any:
    """The file's content. Every scalar stays text, so the classes `no` and `007` survive, and no tag builds an object."""
    import yaml

    if disk.file_size(path) > MAX_YAML_BYTES:
        raise too_large(path, "5 MB (YAML)")
    try:
        return yaml.load(read_text(path, encoding), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = getattr(error, "problem", error)
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else None
        raise unreadable(path, tr_lazy("The YAML cannot be read: {error}.", error=reason), line) from error
