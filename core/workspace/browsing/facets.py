"""The facets by which a grid is filtered and sorted, and the words for their values."""

from collections.abc import Sequence
from typing import NamedTuple

from ...model.causes import ACTIONS, CAUSES
from ...model.language import N_, tr
from ...model.problem_list import CODE_NUMBERS
from .query import ANY_PROBLEM, NO_SPLIT, UNKNOWN_SIZE, Filter, Span, Value

SORTS = {
    "order": N_("Original order"),
    "name": N_("Name"),
    "class": N_("Class"),
    "split": N_("Split"),
    "problem": N_("Problem"),
    "size": N_("Size"),
    "boxes": N_("Number of boxes"),
}
_HEADINGS = {
    "class": N_("Classes"),
    "split": N_("Splits"),
    "problem": N_("Problems"),
    "status": N_("Status"),
    "size": N_("Image size (longer side)"),
    "boxes": N_("Boxes per image"),
}
# A problem is known by its image, so its filter also shows that image's sound boxes.
_HEADINGS_OF_OBJECTS = _HEADINGS | {"size": N_("Box size"), "problem": N_("Problems of their images")}
_STATUSES = {
    "skipped": N_("Will be skipped"),
    "left-out": N_("Left out"),
    "edited": N_("Edited by you"),
    "near-duplicate": N_("Has near-duplicates"),
}


class Facet(NamedTuple):
    """The values that a facet lists, each with the number of images or boxes that have it and pass the other filters.

    `others` are the causes that are about no sample. They cannot be filters, and their counts are of problems.
    """

    values: Sequence[Value] = ()
    counts: Sequence[int] = ()
    others: frozenset[Value] = frozenset()


def cause_rank(code: Value) -> tuple[int, int]:
    """Sorts any problem first, and then the causes from the gravest on."""
    if code == ANY_PROBLEM:
        return -1, 0
    return list(ACTIONS).index(CAUSES[str(code)].action), CODE_NUMBERS[str(code)]


def facet_title(facet: str, of_objects: bool) -> str:
    return tr((_HEADINGS_OF_OBJECTS if of_objects else _HEADINGS)[facet])


def value_title(facet: str, value: Value) -> str:
    if isinstance(value, Span):
        return _size_title(value) if facet == "size" else _boxes_title(value)
    if facet == "problem":
        return tr("With any problem") if value == ANY_PROBLEM else tr(CAUSES[value].title)
    if facet == "status":
        return tr(_STATUSES[value])
    if facet == "split" and value == NO_SPLIT:
        return tr("No split")
    return value or tr("No class")


def filter_title(one: Filter, of_objects: bool) -> str:
    """A filter in few words, for where its heading is not seen."""
    title = value_title(*one)
    return tr("Their image: {problem}", problem=title) if of_objects and one.facet == "problem" else title


def describe_filter(one: Filter, of_objects: bool) -> str:
    """A filter with its facet, such as "Classes: cat"."""
    return tr("{facet}: {value}", facet=facet_title(one.facet, of_objects), value=value_title(*one))


def _size_title(span: Span) -> str:
    if span == UNKNOWN_SIZE:
        return tr("Unknown size")
    if span.high is None:
        return tr("{low} px or more", low=span.low)
    if span.low == span.high:
        return tr("{size} px", size=span.low)
    if span.low == 1:
        return tr("Under {size} px", size=span.high + 1)
    return tr("{low}–{high} px", low=span.low, high=span.high)


def _boxes_title(span: Span) -> str:
    if span.high is None:
        return tr("{low} boxes or more", low=span.low)
    if span.high == 0:
        return tr("No boxes")
    if span.low == span.high:
        return tr("{n:box|boxes}", n=span.low)
    return tr("{low}–{high} boxes", low=span.low, high=span.high)
