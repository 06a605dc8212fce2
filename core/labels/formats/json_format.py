"""Reading the files of a JSON format, where a file in another format is told from one that is only broken."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ...model.errors import StudioError
from ...model.label_row import LabelRow
from ...model.language import Text, join_texts, tr_lazy
from ..context import FileReader, ParseContext, Source
from ..documents import parse_json
from ..rows import MAX_SOURCE_CHARACTERS
from ..text import peek_text


class OtherFormatError(StudioError):
    """A label file is not in the format that it was to be read in."""


class JsonFormat(NamedTuple):
    """A format's title, and a sentence that says what its files look like."""

    title: str
    description: str

    def load(self, context: ParseContext, path: Path, expected_type: Any) -> Any:
        """Like `parse`, but with objects as `Fields`."""
        return context.ledger.track(self.parse(context, path, expected_type))

    def parse(self, context: ParseContext, path: Path, expected_type: Any) -> Any:
        """A file's content. Raises OtherFormatError if it is no JSON or of another type, and StudioError if it is broken."""
        encoding = context.encoding(path)
        try:
            return parse_json(path, encoding, expected_type)
        except StudioError as error:
            if isinstance(error.__cause__, msgspec.ValidationError):
                raise self.refusal(path, detail=f"({error.__cause__})") from error
            start = peek_text(path, context.options.encoding).lstrip()
            if start and not start.startswith(("{", "[")):
                raise self.refusal(path) from error
            raise

    def refusal(self, path: Path, detail: Text = "") -> OtherFormatError:
        """The error to raise for a file in another format."""
        message = join_texts(
            tr_lazy("This is not a {format} file.", format=self.title),
            tr_lazy(self.description),
            tr_lazy("Choose another file, or another format[[ (--format)]]."),
            detail,
        )
        return OtherFormatError(message, "labels-unreadable", path)


def as_source_text(value: object) -> str:
    """The start of a parsed value as JSON, for a row's `source_text`."""
    return msgspec.json.encode(value).decode()[:MAX_SOURCE_CHARACTERS]


def read_own_files(context: ParseContext, source: Source, read_file: FileReader) -> Iterator[LabelRow]:
    """`context.read_each_file`, which ends with an OtherFormatError if every file gave one."""
    refused_count = 0
    last_refusal = None

    def read_and_count(context: ParseContext, path: Path) -> list[LabelRow]:
        nonlocal refused_count, last_refusal
        try:
            return list(read_file(context, path))
        except OtherFormatError as error:
            refused_count += 1
            last_refusal = error
            raise

    yield from context.read_each_file(source, read_and_count)
    if last_refusal and refused_count == len(source.files):
        raise last_refusal
