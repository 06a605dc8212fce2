"""Which values a facet lists. That never depends on the filters, so that rows stay where they are."""

from bisect import insort
from collections.abc import Collection, Mapping

from ...model.causes import CAUSES, EDIT_CODES
from .columns import Columns
from .facets import Facet, cause_rank
from .natural import natural_key
from .query import ANY_PROBLEM, Value

# The status lists the images that have these. A class that is left out is no image's own edit.
_LISTED_AS_STATUS = frozenset(EDIT_CODES) - {"box-left-out"} | {"image-near-duplicate"}


def list_facet(columns: Columns, facet: str, counts: Mapping[Value, int], kept: Collection[Value]) -> Facet:
    """The values that occur and tell something, and the `kept` ones, which are or were chosen."""
    totals = columns.by_facet[facet].totals
    listed = {value for value, total in totals.items() if total}
    listed.update(kept)
    listed -= _needless(columns, facet, listed).difference(kept)
    values = [value for value in totals if value in listed]
    gone = [value for value in kept if value not in totals]
    for value in gone:
        insort(values, value, key=lambda one: natural_key(str(one)))
    if facet != "problem":
        return Facet(values, [counts.get(value, 0) for value in values])

    groups = columns.source.problems.groups()
    others: dict[Value, int] = {code: len(groups[code]) for code in groups if not totals[code] and code not in listed}
    values = sorted([*values, *others], key=cause_rank)
    return Facet(values, [others.get(value) or counts.get(value, 0) for value in values], frozenset(others))


def _needless(columns: Columns, facet: str, listed: set[Value]) -> set[Value]:
    """The values that would only repeat another row, or the number of all images."""
    if facet == "problem":
        causes = listed - {*EDIT_CODES, *_LISTED_AS_STATUS, ANY_PROBLEM}
        are_all_skipped = columns.by_facet[facet].totals[ANY_PROBLEM] == columns.by_facet["status"].totals["skipped"]
        return {*_LISTED_AS_STATUS, ANY_PROBLEM} if len(causes) < 2 or are_all_skipped else {*_LISTED_AS_STATUS}
    if facet == "status":
        return _needless_statuses(columns)
    if facet == "boxes":
        return set() if columns.has_boxes else set(listed)
    if facet in ("split", "size") and len(listed) == 1:
        return set(listed)
    return set()


def _needless_statuses(columns: Columns) -> set[Value]:
    needless: set[Value] = set()
    statuses = columns.by_facet["status"]
    totals = columns.by_facet["problem"].totals
    skipping = [code for code, cause in CAUSES.items() if cause.action == "skipped" and code not in EDIT_CODES]
    if any(totals.get(code) == statuses.totals["skipped"] for code in skipping):
        needless.add("skipped")
    if (statuses.having(["edited"]) == statuses.having(["left-out"])).all():
        needless.add("edited")
    return needless
