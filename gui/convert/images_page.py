"""The preview's thumbnails, the chosen sample's source, and the buttons that edit samples."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QInputDialog, QPlainTextEdit

from ...core.model.causes import ACTIONS, CAUSES
from ...core.model.language import tr
from ...core.model.problem import describe_place
from ...core.model.sample import show_size
from ...core.model.status import Status
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..desktop import show_in_folder
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.controls import button, column, holder, label, named, row, tool
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, to_qimage

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView, DrawnSample

_MAX_ROWS_SHOWN = 50
_DETAIL_PERCENT = 30


def _thumbnail(drawn: DrawnSample, badge: str = "") -> Thumbnail:
    image = to_qimage(drawn.image) if drawn.image else None
    return Thumbnail(sample=drawn.sample, image=image, hint=drawn.hint, badge=badge)


def _sample_thumbnail(view: DatasetView, index: int, side: int) -> Thumbnail:
    return _thumbnail(view.draw(index, side), badge="" if view.status(index) is Status.WRITTEN else tr("Skipped"))


def _unlabelled_thumbnail(view: DatasetView, number: int, side: int) -> Thumbnail:
    return _thumbnail(view.draw_unlabelled(number, side))


class ImagesPage(Browser):
    """The grid of a dataset's samples. `edit_buttons` holds all that is locked during a conversion."""

    def __init__(self, settings: Settings, workspace: ConvertWorkspace) -> None:
        super().__init__(settings, "previewGrid")
        self._workspace = workspace
        self._view: DatasetView | None = None
        editing = workspace.editing
        history = workspace.choices.history

        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Source lines and problems"))
        self.notes.setMinimumHeight(40)
        self._name = label(look="strong")
        self._name.setMinimumWidth(40)
        self._selected = label(look="quiet")
        self._selected.setMinimumWidth(10)
        self.leave_out = button(
            tr("Leave out"),
            lambda: editing.leave_out(self.grid.selected()),
            tr("Do not write the selected images. Your files stay as they are."),
        )
        self.relabel = button(
            tr("Change class…"), self._ask_class, tr("Give the selected images, or all their boxes, another class.")
        )
        self.restore = button(
            tr("Restore"),
            lambda: editing.restore(self.grid.selected()),
            tr("Take back your edits of the selected images."),
        )
        select_all = button(tr("Select all"), self.grid.selectAll, tr("Select every image that the filter shows."))
        self._undo = button(tr("Undo"), history.undo)
        delete_key = QShortcut(QKeySequence.StandardKey.Delete, self.grid, self.leave_out.click)
        delete_key.setContext(Qt.ShortcutContext.WidgetShortcut)

        folder_button = tool("folder", tr("Show in folder"), self._show_in_folder)
        heading = row((self._name, 1), *self.image.zoom_buttons(), folder_button)
        self.edit_buttons = holder(
            row(select_all, self.leave_out, self.relabel, self.restore, self._undo, (self._selected, 1))
        )
        self.add_parts(column(heading, (self.image, 3), (self.notes, 1)), _DETAIL_PERCENT, self.edit_buttons)
        self.thumbnail_shown.connect(self._describe)
        self.grid.selection_changed.connect(self._enable_buttons)
        history.changed.connect(self._enable_buttons)
        self._enable_buttons()

    def show_view(self, view: DatasetView | None) -> None:
        """The filter and the place are kept if these are the samples that were on show."""
        earlier = self._view
        self._view = view
        if view is None:
            return
        same_images = earlier is not None and len(earlier) == len(view) and earlier.labels.is_same_set(view.labels)
        self.show_thumbnails(ThumbnailSource(len(view), partial(_sample_thumbnail, view)), same_images)
        if view.sample_index is not None:
            self.set_sample_index(view.sample_index, view.problems)
        self._enable_buttons()

    def show_cause(self, code: str) -> None:
        view = self._view
        if code != "image-unlabelled" or view is None:
            super().show_cause(code)
            return
        source = ThumbnailSource(len(view.labels.unlabelled), partial(_unlabelled_thumbnail, view))
        self.show_other(tr(CAUSES[code].title), source)

    def change_class(self, name: str) -> None:
        self._workspace.editing.relabel(self.grid.selected(), name)

    def _ask_class(self) -> None:
        classes = [] if self._view is None else list(self._view.classes)
        name, agreed = QInputDialog.getItem(self, tr("Change class"), tr("Choose a class, or type a new one:"), classes)
        if agreed and name.strip():
            self.change_class(name.strip())

    def _describe(self, index: int, thumbnail: Thumbnail | None) -> None:
        if thumbnail is None:
            self._name.clear()
            self.notes.clear()
            return
        sample = thumbnail.sample
        lines = []
        if self._view is not None and not self.showing_other:
            lines += [
                f"{tr(ACTIONS[problem.action])}: {problem.message}" for problem in self._view.problems.about(index)
            ]
            for source in self._view.rows(index, _MAX_ROWS_SHOWN):
                place = str(describe_place(source.file, source.line))
                if place:
                    lines.append(f"{place}: {source.source_text}" if source.source_text else place)
        if thumbnail.image and sample.size:
            lines.append(f"{sample.name}, {show_size(sample.size)}")
        self._name.setText(sample.name.rpartition("/")[2])
        self.notes.setPlainText("\n".join(lines))

    def _show_in_folder(self) -> None:
        if self.image.thumbnail and self._view is not None:
            show_in_folder(self._view.labels.image_folder / self.image.thumbnail.sample.name)

    def _enable_buttons(self) -> None:
        choices = self._workspace.choices
        count = 0 if self.showing_other else self.grid.selected_count()
        self._selected.setText(tr("{count:,} selected", count=count) if count > 1 else "")
        self.leave_out.setEnabled(count > 0)
        self.restore.setEnabled(count > 0 and bool(choices.sample_edits))
        self.relabel.setEnabled(count > 0 and self._view is not None and self._view.task.has_classes)
        self._undo.setEnabled(choices.history.next_undo is not None)
