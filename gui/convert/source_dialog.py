"""The dialog of “Add source…”: the two picks for a further source, and its own import settings."""

from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QWidget

from ...core.model.added_sources import INHERITED_OPTIONS, OWN_OPTIONS
from ...core.model.language import N_, tr
from ...core.model.rivals import Rival
from ...core.workspace.convert.added_sources import SourceDraft
from ..widgets.controls import CAPTION_SPACING, SPACING, button, column, holder, label, row
from ..widgets.path_field import PathField
from .option_panels import ReadingPanel
from .rivals_page import RivalsPage
from .summary import summary_of

_SIZE_PX = (620, 360)
_SIZE_WITH_MORE_PX = (980, 560)
_MAX_CLASSES_NAMED = 30


class SourceDialog(QDialog):
    """Once it is accepted, the draft's `source` is what the user has chosen."""

    def __init__(self, draft: SourceDraft, parent: QWidget) -> None:
        super().__init__(parent)
        self._draft = draft
        is_new = draft.choices.job is None
        self.setWindowTitle(tr("Add a source") if is_new else tr("Change a source"))
        self.images = PathField(
            tr("Image folder"), tr("A folder or a ZIP archive"), "sourceImagesPath", folder=True, archive=True
        )
        self.labels = PathField(
            tr("Labels"), tr("Looked for if left empty"), "sourceLabelsPath", files=True, folder=True
        )
        self.labels.near = self.images
        self.recognised = label(wrap=True)
        self.warning = label(look="strong", wrap=True)
        self.rivals = RivalsPage(self._choose_reading)
        self.settings = ReadingPanel(draft.choices, draft.preview, only=(*OWN_OPTIONS, *INHERITED_OPTIONS))
        self._settings_switch = button(tr("Import settings"), self._toggle_settings, icon_name="adjust")
        self.confirm = button(tr("Add") if is_new else tr("Apply"), self.accept, primary=True)
        self.confirm.setObjectName("addSourceConfirmButton")
        self._lay_out()

        self.images.chosen.connect(self._take_paths)
        self.labels.chosen.connect(self._take_paths)
        self.settings.close_asked.connect(self._toggle_settings)
        draft.choices.refused.connect(lambda error: self.warning.setText(str(error)))
        for event in (draft.preview.labels_parsed, draft.preview.failed):
            event.connect(self._show_reading)
        for event in (draft.preview.restarted, draft.preview.view_changed, draft.preview.failed):
            event.connect(self._refresh)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return applies a path, and must not also press a button."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        picks = column(label(tr("Image folder"), "strong"), self.images, label(tr("Labels"), "strong"), self.labels)
        picks.setSpacing(CAPTION_SPACING)
        left = column(picks, self.recognised, self.warning, (self.rivals, 100), None)
        buttons = row(self._settings_switch, None, self.confirm, button(tr("Cancel"), self.reject))
        self.setLayout(column((row((holder(left), 1), self.settings), 1), buttons, margin=2 * SPACING))
        self.rivals.hide()
        self.resize(*_SIZE_PX)

    def _make_room(self) -> None:
        """It grows around its middle, so that its buttons stay on the screen."""
        geometry = QRect(QPoint(), self.size().expandedTo(QSize(*_SIZE_WITH_MORE_PX)))
        geometry.moveCenter(self.geometry().center())
        self.setGeometry(geometry)

    def _toggle_settings(self) -> None:
        self.settings.setVisible(self.settings.isHidden())
        self._make_room()

    def _take_paths(self, _: list[Path]) -> None:
        self._draft.choose(next(iter(self.images.paths), None), self.labels.paths)

    def _choose_reading(self, rival: Rival) -> None:
        self._draft.choices.edit(N_("Choose a reading"), **rival.options)

    def _show_reading(self) -> None:
        view = self._draft.preview.view
        detected = None if view is None else view.labels.detected
        self.settings.recognise(detected, self._draft.preview.error)
        self.rivals.setVisible(bool(detected and detected.is_ambiguous))
        if view is not None and detected and detected.tie and detected.is_ambiguous:
            self.rivals.show_tie(detected.tie, view.labels.image_folder)
            self._make_room()

    def _refresh(self) -> None:
        job = self._draft.choices.job
        self.images.show_paths([job.images] if job else [])
        self.labels.show_paths(self._draft.choices.values.label_paths)
        self.recognised.setText(self._recognised_text())
        self.warning.setText(self._draft.warning())
        self.confirm.setEnabled(self._draft.source is not None)
        self._settings_switch.setEnabled(job is not None)

    def _recognised_text(self) -> str:
        preview = self._draft.preview
        if self._draft.choices.job is None:
            return tr("Choose more images, and their labels in any format. Classes are merged by name.")
        if preview.view is None:
            return "" if preview.error else tr("Reading the labels…")
        if preview.view.labels.detected.is_ambiguous:
            return tr("First choose how the labels are read.")
        names = list(preview.view.classes)
        classes = ", ".join(names[:_MAX_CLASSES_NAMED]) + (", …" if len(names) > _MAX_CLASSES_NAMED else "")
        return "\n".join([*summary_of(preview.view), classes])
