"""What went wrong with one input, as a value."""

import os
from typing import Any

from msgspec import Struct

from .causes import CAUSES, Action
from .language import Message, Text, join_texts, tr, tr_lazy

MAX_QUOTED_CHARACTERS = 80  # Of a user's text, in a message.
_JSON_KEYS = ("code", "action", "message", "file", "line", "image", "record", "offset", "remedy")


def describe_place(
    file: str | None, line: int | None = None, record: int | None = None, offset: int | None = None
) -> Message:
    """Where something stands, such as "labels.csv, line 41". It is worded as an empty text if nothing is known."""
    parts: list[Text] = []
    if file:
        parts.append(os.path.basename(file))
    if line is not None:
        parts.append(tr_lazy("line {line}", line=line))
    if record is not None:
        parts.append(tr_lazy("record {record}", record=record))
    if offset is not None:
        parts.append(tr_lazy("offset {offset}", offset=offset))
    return join_texts(*parts, separator=", ")


class _UnwordedProblem(Struct, frozen=True, array_like=True, gc=False):
    code: str
    message: Text
    file: str | None = None
    line: int | None = None
    image: str | None = None
    record: int | None = None
    offset: int | None = None
    index: int | None = None


class Problem(_UnwordedProblem, frozen=True, array_like=True, gc=False):
    """Something that is wrong with one input: its code, what happened, and where.

    Lines count from 1, and `record` counts from 0 within `file`. `index` is the place of the sample or record among all.
    The message is stored with its arguments, and is worded each time that it is read.
    """

    @property  # type: ignore[misc] # It shadows the field, which must keep its released name.
    def message(self) -> str:
        return str(self.unworded)

    @property
    def unworded(self) -> Text:
        """The message as it is stored, to be put into another problem."""
        return super().message

    @property
    def action(self) -> Action:
        return CAUSES[self.code].action

    @property
    def cause(self) -> str:
        return tr(CAUSES[self.code].title)

    @property
    def remedy(self) -> str:
        return tr(CAUSES[self.code].remedy)

    @property
    def place(self) -> str:
        return str(describe_place(self.file, self.line, self.record, self.offset))

    def says(self, template: str) -> bool:
        """Whether the message is made from this text of the catalogue."""
        return isinstance(self.unworded, Message) and self.unworded.template == template

    def describe(self) -> str:
        """One line that says where, about which image, and what happened."""
        return ": ".join(map(str, self._description_parts()))

    @property
    def unworded_description(self) -> Text:
        """What `describe` says, to be put into another problem."""
        return join_texts(*self._description_parts(), separator=": ")

    def _description_parts(self) -> list[Text]:
        image = self.image if self.image and self.image not in self.message else None
        return [part for part in (self.place, image, self.unworded) if part]

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}
