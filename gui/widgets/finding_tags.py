"""What a tile says of the finding that it is shown for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...core.model.causes import CAUSES
from ...core.model.language import tr
from ...core.workspace.browsing.query import Query

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.workspace.browsing.found import Found

_GROUP_COLOURS = ("#2c6bea", "#d97706", "#008769")
_FLAW_COLOUR = "#475569"


class Tag(NamedTuple):
    """With `has_band`, the colour also tints the tile, and so runs on behind its neighbours of the same group."""

    title: str
    colour: str
    has_band: bool = False


Tags = Callable[[int], Tag | None]  # By a sample's index.


def _group_tag(found: Found, index: int) -> Tag | None:
    mark = found.group_mark(index)
    if mark is None:
        return None
    parts = [f"#{mark.group}", tr("best") * mark.is_best, tr("other labels") * mark.has_other_labels, mark.split]
    return Tag(" · ".join(filter(None, parts)), _GROUP_COLOURS[mark.group % len(_GROUP_COLOURS)], has_band=True)


def _flaw_tag(found: Found, index: int) -> Tag | None:
    code = found.flaw_of(index)
    return Tag(tr(CAUSES[code].title), _FLAW_COLOUR) if code else None


def tags_for(found: Found | None, query: Query) -> Tags | None:
    if found and query.shows_groups:
        return partial(_group_tag, found)
    return partial(_flaw_tag, found) if found and query.shows_flaws else None
