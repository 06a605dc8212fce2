"""The values of a regression as people write them: with a decimal point or comma, and perhaps with thousands marks."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ..layouts.value_field import MAX_FLOAT32, MAX_LABEL_NUMBERS, as_float32
from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.problem import MAX_QUOTED_CHARACTERS

_THOUSANDS_MARKS = {".": ", '’", ",": ". '’"}  # By decimal mark.
_NUMBER = r"[-+]?(?=[.,]?[0-9])([0-9]*|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+)([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"
_PATTERNS = {mark: re.compile(_NUMBER.format(mark=mark, thousands=_THOUSANDS_MARKS[mark])) for mark in ".,"}
_TO_PYTHON = {mark: str.maketrans(mark, ".", _THOUSANDS_MARKS[mark]) for mark in ".,"}


def meanings(text: str) -> dict[str, float]:
    """The number that a text means under each decimal mark that it can have. 1,200 has two, and a word has none."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return {mark: float(text.translate(_TO_PYTHON[mark])) for mark in ".," if _PATTERNS[mark].fullmatch(text)}


def decimal_mark(texts: Iterable[str], separator_name: str | None = None) -> str | None:
    """The decimal mark of numbers that belong together, in a table with this separator. None if they do not tell."""
    numbers = {text: marks for text in texts if (marks := meanings(text))}
    certain = {mark for marks in numbers.values() if len(marks) == 1 for mark in marks}
    if certain:
        return certain.pop() if len(certain) == 1 else None
    has_commas = any("," in text for text in numbers)
    if separator_name != "semicolon":
        return None if has_commas else "."
    # Spreadsheets separate by semicolons where the comma is the decimal mark, so there 950 and 1.200 may both be whole.
    if has_commas or all(map(str.isdecimal, numbers)):
        return ","
    return None if any(map(str.isdecimal, numbers)) else "."


def set_values(row: LabelRow, texts: Sequence[str], mark: str | None, titles: Sequence[str] = ()) -> None:
    """Give a row these values as float32, or else a note about the first that is odd. Blanks alone give neither."""
    if not any(texts):
        return
    if len(texts) > MAX_LABEL_NUMBERS:
        row.note("value-odd", tr_lazy("An image can have at most {limit:,} values.", limit=MAX_LABEL_NUMBERS))
        return
    values = []
    for place, text in enumerate(texts):
        numbers = meanings(text)
        possible = {numbers[mark]} if mark in numbers else set(numbers.values())
        if reason := _why_odd(text[:MAX_QUOTED_CHARACTERS], possible):
            row.note("value-odd", join_texts(titles[place] if titles else "", reason, separator=": "))
            return
        values.append(as_float32(possible.pop()))
    row.target = tuple(values)


def _why_odd(text: str, possible: set[float]) -> Text | None:
    if not text:
        return tr_lazy("The value is blank.")
    if not possible:
        return tr_lazy("“{value}” is not a number.", value=text)
    if len(possible) > 1:
        return tr_lazy("“{value}” could be a fraction or a thousand. Remove the thousands marks.", value=text)
    if max(map(abs, possible)) > MAX_FLOAT32:
        return tr_lazy("“{value}” is too large for a 32-bit float.", value=text)
    return None
