"""A difference between two sets of records, as text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .found import rest_lines

if TYPE_CHECKING:  # It is imported late, so that a command starts sooner.
    from ..inspection.diff import Diff

_MAX_LISTED = 20


def _section(title: str, count: int, first: Sequence[str]) -> Iterator[str]:
    if count:
        yield ""
        yield f"{title}: {count:,}"
        yield from (f"  {line}" for line in first[:_MAX_LISTED])
    yield from rest_lines(count, _MAX_LISTED)


def diff_lines(diff: Diff) -> Iterator[str]:
    changed = [f"{change.name}: {', '.join(change.keys)}" for change in diff.changed[:_MAX_LISTED]]
    moved = [f"{move.name}: from {move.old_split} to {move.new_split}" for move in diff.moved[:_MAX_LISTED]]
    classes = [f"{name}: from {old} to {new}" for name, (old, new) in diff.classes.items()]
    yield f"Records with the same features: {diff.same:,}"
    yield from _section("Added", len(diff.added), diff.added)
    yield from _section("Removed", len(diff.removed), diff.removed)
    yield from _section("Changed", len(diff.changed), changed)
    yield from _section("Moved to another split", len(diff.moved), moved)
    yield from _section("Classes with another id", len(classes), classes)
    if not diff.differs:
        yield "Nothing differs."
