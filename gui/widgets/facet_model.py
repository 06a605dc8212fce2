"""The rows of a FacetList: a heading for each facet, and under it the values with their counts."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, Qt

from ...core.model.causes import ACTIONS, CAUSES
from ...core.model.colours import ACTION_COLOURS, ClassColours
from ...core.model.language import tr
from ...core.workspace.browsing.browsing import Browsing
from ...core.workspace.browsing.facets import facet_title, value_title
from ...core.workspace.browsing.query import Value
from .controls import tooltip
from .table import ROOT, Index

Role = Qt.ItemDataRole

_HEADING = -1
_HINT = -2


class Row(NamedTuple):
    """What one row shows. An "other" is a cause that cannot be a filter."""

    kind: Literal["heading", "hint", "filter", "other"]
    facet: str
    title: str
    value: Value = ""
    amount: int | None = None
    colour: str = ""
    is_chosen: bool = False  # For a heading: one of its values is.
    is_folded: bool = False


class FacetModel(QAbstractListModel):
    """A row is worded only when it is asked for, since there may be tens of thousands of classes."""

    def __init__(self, browsing: Browsing, facet_keys: Sequence[str], parent: QObject) -> None:
        super().__init__(parent)
        self._browsing = browsing
        self._facet_keys = facet_keys
        self._facets = browsing.facets
        self._colours = ClassColours()
        self._class_ids: Mapping[str, int | None] = {}
        self._folded = {"boxes", "size"}  # Few users need these, and the classes need their room.
        self._places: list[tuple[str, int]] = []  # A facet, and a place among its values or _HEADING or _HINT.
        self._layout: list[object] = []  # What the places were made from.

    def refresh(self) -> None:
        """Follow the counts and the filters. The model is reset only if other rows are listed."""
        self._facets = self._browsing.facets
        sample_index = self._browsing.shown_index
        if "class" in self._facet_keys and sample_index and sample_index.class_ids is not self._class_ids:
            self._class_ids = sample_index.class_ids
            self._colours = ClassColours(self._class_ids)
        layout: list[object] = [
            (self._values(facet), facet in self._folded, self._hint(facet)) for facet in self._facet_keys
        ]
        if layout == self._layout:
            if self._places:
                self.dataChanged.emit(self.index(0), self.index(len(self._places) - 1))
            return
        self.beginResetModel()
        self._layout = layout
        self._places = [(facet, place) for facet in self._facet_keys for place in self._places_of(facet)]
        self.endResetModel()

    def set_folded(self, facet: str, folded: bool) -> None:
        self._folded = self._folded | {facet} if folded else self._folded - {facet}
        self.refresh()

    def row(self, number: int) -> Row:
        facet, place = self._places[number]
        chosen = self._browsing.query.chosen(facet)
        if place == _HINT:
            return Row("hint", facet, self._hint(facet))
        if place == _HEADING:
            title = facet_title(facet, self._browsing.shows_objects)
            return Row("heading", facet, title, is_chosen=bool(chosen), is_folded=facet in self._folded)
        listed = self._facets[facet]
        value = listed.values[place]
        return Row(
            kind="other" if value in listed.others else "filter",
            facet=facet,
            title=value_title(facet, value),
            value=value,
            amount=listed.counts[place],
            colour=self._colour(facet, value),
            is_chosen=value in chosen,
        )

    def find(self, row: Row) -> QModelIndex:
        """Where this row is now, or else its heading. The index is invalid if that has gone too."""
        if (row.facet, _HEADING) not in self._places:
            return QModelIndex()
        number = self._places.index((row.facet, _HEADING))
        values = self._values(row.facet)
        if row.amount is not None and row.facet not in self._folded and row.value in values:
            number += 1 + values.index(row.value)
        return self.index(number)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._places)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.AccessibleTextRole, Role.CheckStateRole):
            return None
        row = self.row(index.row())
        if role == Role.DisplayRole:
            return row.title
        if role == Role.CheckStateRole:
            state = Qt.CheckState.Checked if row.is_chosen else Qt.CheckState.Unchecked
            return state if row.kind == "filter" else None
        return tooltip(self._describe(row)) if role == Role.ToolTipRole else self._describe(row)

    def match(self, start: Index, role: int, value: Any, hits: int = 1, flags: Any = None) -> list[QModelIndex]:
        """The next row that starts with what the user types. Qt's own search would word every row."""
        typed = str(value).casefold()
        for number in chain(range(start.row(), len(self._places)), range(start.row())):
            facet, place = self._places[number]
            if place >= 0 and value_title(facet, self._facets[facet].values[place]).casefold().startswith(typed):
                return [self.index(number)]
        return []

    def _values(self, facet: str) -> Sequence[Value]:
        return self._facets[facet].values if facet in self._facets else ()

    def _places_of(self, facet: str) -> Sequence[int]:
        count = len(self._values(facet))
        if not count and not self._hint(facet):
            return ()
        if facet in self._folded:
            return (_HEADING,)
        return (_HEADING, *range(count)) if count else (_HEADING, _HINT)

    def _hint(self, facet: str) -> str:
        """What stands in place of a facet's values. Without a hint, an empty facet is not shown at all."""
        if facet not in ("class", "problem") or self._values(facet):
            return ""
        if self._browsing.shown_index is None:
            return tr("Not counted yet")
        return tr("No classes") if facet == "class" else tr("No problems were found")

    def _colour(self, facet: str, value: Value) -> str:
        if facet == "class":
            return self._colours.of(str(value))
        if facet == "problem" and value in CAUSES:
            return ACTION_COLOURS[CAUSES[str(value)].action]
        return ""

    def _describe(self, row: Row) -> str:
        if row.kind == "heading" and row.is_folded:
            return tr("{title} (folded)", title=row.title)
        if row.amount is None:
            return row.title
        title = row.title
        if row.facet == "problem" and row.value in CAUSES:
            title = tr("{title} ({action})", title=title, action=tr(ACTIONS[CAUSES[str(row.value)].action]))
        if row.kind == "other":
            amount = f"{row.amount:,}"
        elif self._browsing.shows_objects:
            amount = tr("{n:box|boxes}", n=row.amount)
        else:
            amount = tr("{n:image|images}", n=row.amount)
        return tr("{title}: {amount}", title=title, amount=amount)
