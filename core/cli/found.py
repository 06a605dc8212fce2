"""The results of a search for bad data, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # These are imported late, so that a command starts sooner.
    from ..checking.near_copies import NearCopies
    from ..checking.search_report import SearchReport
    from ..model.findings import Suspect

_MAX_GROUPS = 10
_MAX_NAMES_IN_GROUP = 6
_MAX_SUSPECTS = 20


def search_lines(report: SearchReport) -> Iterator[str]:
    """A section for each kind that was searched for, also if it found nothing."""
    if report._near_copies:
        yield from _group_lines(report._near_copies)
    flaws = report._findings.flaws
    if flaws and not len(flaws.images):  # Any that there are, are among the problems.
        yield ""
        yield "Poor images: none"
    if report.suspects:
        yield from _suspect_lines(report.suspects)


def rest_lines(count: int, shown: int) -> Iterator[str]:
    if count > shown:
        yield f"  … and {count - shown:,} more (--json lists all)"


def _group_lines(near_copies: NearCopies) -> Iterator[str]:
    groups = near_copies.names()
    yield ""
    if not groups:
        yield "Near-duplicates: none"
        return
    yield f"Groups of near-duplicates: {len(groups):,}, with {len(near_copies.members):,} images (the largest first)"
    for names in groups[:_MAX_GROUPS]:
        more = f" and {len(names) - _MAX_NAMES_IN_GROUP:,} more" if len(names) > _MAX_NAMES_IN_GROUP else ""
        yield f"  {', '.join(names[:_MAX_NAMES_IN_GROUP])}{more}"
    yield from rest_lines(len(groups), _MAX_GROUPS)


def _suspect_lines(suspects: Sequence[Suspect]) -> Iterator[str]:
    yield ""
    yield f"The most doubtful tenth of the labels: {len(suspects):,}, the worst first. A clean set has such a tenth too."
    for suspect in suspects[:_MAX_SUSPECTS]:
        yield f"  {suspect.describe()}"
    yield from rest_lines(len(suspects), _MAX_SUSPECTS)
