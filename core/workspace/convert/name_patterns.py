"""Regular expressions that take a label from an image's name, for users who would rather not write one.

The label is each pattern's first group.
"""

import re
from typing import Literal, NamedTuple

NameRuleKind = Literal["first", "piece", "pattern"]

SEPARATORS = ("_", "-", ".", " ")
MAX_NUMBER = 40
_UP_TO_FIRST_DIGIT = r"^(\D+)"


def first_characters(count: int) -> str:
    """The pattern for a name's first `count` characters."""
    return rf"^(.{{{count}}})"


def piece_of_name(number: int, separator: str) -> str:
    """The pattern for one piece of a name that is split at `separator`. Pieces count from 1, and have no extension."""
    escaped = re.escape(separator)
    earlier_pieces = rf"(?:[^{escaped}]*{escaped}){{{number - 1}}}"
    piece = rf"([^{escaped}]*?)"
    separator_or_extension = rf"(?:{escaped}|\.\w+$)"
    return f"^{earlier_pieces}{piece}{separator_or_extension}"


class NameRule(NamedTuple):
    """Which part of a name is the label: the "first" `number` characters, or the "piece" with that `number`.

    The kind "pattern" stands for any other regular expression.
    """

    kind: NameRuleKind
    number: int = 1
    separator: str = SEPARATORS[0]

    def to_pattern(self) -> str:
        """The rule as a regular expression. For the kind "pattern", it is an example for the user to start from."""
        if self.kind == "first":
            return first_characters(self.number)
        if self.kind == "piece":
            return piece_of_name(self.number, self.separator)
        return _UP_TO_FIRST_DIGIT


def recognise_pattern(pattern: str) -> NameRule:
    """The rule that gives this pattern."""
    for number in range(1, MAX_NUMBER + 1):
        if pattern == first_characters(number):
            return NameRule("first", number)
        for separator in SEPARATORS:
            if pattern == piece_of_name(number, separator):
                return NameRule("piece", number, separator)
    return NameRule("pattern")
