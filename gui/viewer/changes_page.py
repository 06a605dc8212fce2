"""What has changed since an earlier version of the open records, with each record before and after."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..background import Background
from ..widgets.composing import composed
from ..widgets.controls import SPACING, button, column, holder, label, page, row
from ..widgets.image_view import ImageView
from ..widgets.notices import Banner, OrHint
from ..widgets.path_field import PathField
from ..widgets.table import Table
from ..widgets.thumbnails import Thumbnail, thumbnail_of

if TYPE_CHECKING:
    from ...core.workspace.viewer.record_set_view import RecordSetView

_IMAGE_SIDE_PX = 1200
_LIST_AND_SIDES_HEIGHTS = (2000, 5000)  # Only the ratio counts.
_DIFFERS = "≠ "


def _load(view: RecordSetView, index: int, keys: tuple[str, ...]) -> Thumbnail:
    """Its payload has a row for each feature, those with the `keys` first."""
    drawn = view.draw(index, _IMAGE_SIDE_PX)
    features = {one.key: one.values for one in drawn.record.feature_rows()} if drawn.record else {}
    differing = [(_DIFFERS + key, features.get(key, tr("(absent)"))) for key in keys]
    thumbnail = composed(thumbnail_of(drawn, ClassColours()))
    thumbnail.payload = [*differing, *(pair for pair in features.items() if pair[0] not in keys)]
    return thumbnail


class _Side(QWidget):
    """One record with its features, or a hint if this side lacks it."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.image = ImageView()
        self.features = Table(title)
        self._loader = Background(self)
        self._loader.ready.connect(lambda _key, thumbnail: self._show(thumbnail))
        self._pane = OrHint(holder(column((self.image, 3), (self.features, 2))), "")
        self.setLayout(column(label(title, "strong"), (self._pane, 1)))

    def show_record(self, view: RecordSetView | None, index: int | None, keys: tuple[str, ...], otherwise: str) -> None:
        if view is None or index is None:
            self._loader.forget()
            self._pane.show_hint(otherwise)
        else:
            self._loader.replace(partial(_load, view, index, keys))

    def _show(self, thumbnail: Thumbnail) -> None:
        rows = thumbnail.payload
        self.image.show_thumbnail(thumbnail)
        self.image.setVisible(bool(thumbnail.image or thumbnail.sample.boxes))
        self.features.show_rows({tr("Key"): 26, tr("Value"): 10}, len(rows), rows.__getitem__)
        self._pane.show_content()


class ChangesPage(QWidget):
    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._diffing = workspace.diffing
        self._records = workspace.records
        self.old_path = PathField(tr("Earlier records"), tr("Files, a folder, or train-*"), files=True, folder=True)
        self.old_path.show_paths(self._diffing.old_paths)
        self.start = button(tr("Compare"), self._compare, primary=True)
        self.result = Banner(closable=False)
        self.table = Table(tr("Differences"))
        self.before = _Side(tr("Before"))
        self.after = _Side(tr("After"))
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=SPACING)
        splitter.addWidget(self.table)
        splitter.addWidget(holder(row((self.before, 1), (self.after, 1))))
        splitter.setSizes(_LIST_AND_SIDES_HEIGHTS)
        self._pane = OrHint(splitter, "")
        inputs = row(label(tr("Earlier records")), (self.old_path, 1), self.start)
        self.setLayout(page(inputs, self.result, (self._pane, 1)))

        self.old_path.chosen.connect(self._compare)
        self.table.stepped.connect(self._show_sides)
        self._records.restarted.connect(self._show_diff)
        self._records.indexed.connect(self._show_diff)
        self._diffing.finished.connect(self._show_diff)
        self._diffing.failed.connect(self.result.fail)
        self._show_diff()

    def _compare(self) -> None:
        if self.old_path.paths:
            self.result.hide()
            self._diffing.start(self.old_path.paths)
        else:
            self.result.say(tr("Choose the earlier records first."))

    def _show_diff(self) -> None:
        diff = self._diffing.diff
        self.start.setEnabled(self._records.is_indexed)
        widths = {tr("Difference"): 12, tr("Name"): 40, tr("Details"): 20}
        self.table.show_rows(widths, self._diffing.count, lambda number: self._diffing.difference(number)[:3])
        if diff is None:
            self.result.hide()
            self._pane.show_hint(
                tr("Choose an earlier version of these records, to see what was added, removed, changed or moved.")
            )
            return
        text = tr(
            "{same:,} the same, {changed:,} changed, {added:,} added, {removed:,} removed, {moved:,} in another split.",
            same=diff.same,
            changed=len(diff.changed),
            added=len(diff.added),
            removed=len(diff.removed),
            moved=len(diff.moved),
        )
        if diff.classes:
            text += " " + tr("{count:class has|classes have} another id.", count=len(diff.classes))
        if len(diff.problems):
            text += " " + tr("Not all could be read: {problem}", problem=diff.problems[0].describe())
        self.result.say(text, "warning" if diff.differs or len(diff.problems) else "good")
        self._pane.show_content(diff.differs, tr("Nothing differs."))
        self.table.go_to(0)

    def _show_sides(self, number: int) -> None:
        if not 0 <= number < self._diffing.count:
            return
        difference = self._diffing.difference(number)
        is_about_record = difference.old is not None or difference.new is not None
        hint = (
            tr("The record is not there.") if is_about_record else tr("A model that knows one id misreads the other.")
        )
        self.before.show_record(self._diffing.old, difference.old, difference.keys, hint)
        self.after.show_record(self._records.view, difference.new, difference.keys, hint)
