"""The middle of the Convert tab: its pages or, while there are none, a welcome or a question."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from ...core.model.added_sources import SourceError
from ...core.model.language import tr
from ...core.workspace.convert.picking import lacks_images
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.controls import button, column, holder, row
from ..widgets.notices import OrHint
from ..widgets.pages import Pages
from .rivals_page import RivalsPage

_MAX_NAME_CHARACTERS = 40


class Middle(QStackedWidget):
    """Shows the `pages` once there are labels, the `rivals` if those can be read in several ways, and else a hint."""

    folder_asked = Signal()
    demo_asked = Signal()
    label_files_asked = Signal()
    label_folder_asked = Signal()
    import_settings_asked = Signal()

    def __init__(self, workspace: ConvertWorkspace, pages: Pages) -> None:
        super().__init__()
        self._workspace = workspace
        self._preview = workspace.preview
        self._pages = pages
        self.rivals = RivalsPage(workspace.choose_reading)
        choose_folder = button(tr("Choose the image folder…"), self.folder_asked.emit, primary=True)
        demo = button(tr("Try the demo"), self.demo_asked.emit)
        self._continue = button(tr("Continue"), self._reopen_last_edited)
        self._first_steps = holder(column(row(None, choose_folder, demo, None), row(None, self._continue, None)))
        choose_labels = button(tr("Choose label files…"), self.label_files_asked.emit, primary=True)
        origin = button(tr("Say where the label comes from…"), self.import_settings_asked.emit)
        folder_tip = tr("A folder of label files, of masks, or of target images.")
        choose_label_folder = button(tr("Choose a folder of labels…"), self.label_folder_asked.emit, folder_tip)
        without_labels = button(
            tr("Convert without labels"), workspace.go_without_labels, tr("Write the images alone.")
        )
        label_steps = row(None, choose_labels, choose_label_folder, None)
        self._next_steps = holder(column(label_steps, row(None, origin, without_labels, None)))
        title = tr("From labelled images to TFRecord files")
        self._pane = OrHint(pages, "", title, self._first_steps, self._next_steps)
        self.addWidget(self._pane)
        self.addWidget(self.rivals)

        self._preview.restarted.connect(self._show_restart)
        self._preview.labels_parsed.connect(self._show_labels)
        self._preview.view_changed.connect(lambda: self.rivals.setEnabled(True))
        self._preview.failed.connect(self._show_hint)
        pages.bar.tabBarClicked.connect(self.show_pages)
        self._show_labels()

    def show_rivals(self) -> None:
        view = self._preview.view
        if view is not None and view.labels.detected.tie:
            self.rivals.show_tie(view.labels.detected.tie, view.labels.image_folder)
            self.setCurrentWidget(self.rivals)

    def show_pages(self) -> None:
        """Leave the rivals, unless one of them must be chosen first."""
        view = self._preview.view
        if view is None or not view.labels.detected.is_ambiguous:
            self._leave_rivals()

    def _leave_rivals(self) -> None:
        self.setCurrentWidget(self._pane)

    def _show_restart(self) -> None:
        self.rivals.setEnabled(False)  # They may be those of other labels.
        if self._preview.view is None:
            self._show_hint()

    def _show_labels(self) -> None:
        view = self._preview.view
        if view is None:
            self._show_hint()
            return
        self._pane.show_content()
        self._leave_rivals()
        self._pages.bar.setVisible(not view.labels.detected.is_ambiguous)
        if view.labels.detected.is_ambiguous:
            self.show_rivals()

    def _show_hint(self) -> None:
        needs_folder = lacks_images(self._workspace.choices.job, self._preview.error)
        is_of_added_source = isinstance(self._preview.error, SourceError)
        if needs_folder:
            hint = tr(
                "Choose or drop a folder of images or a ZIP archive, and its label file if it has one.\n"
                "You will see the labels on the images before anything is written."
            )
            self._offer_last_edited()
        elif is_of_added_source:
            hint = tr("A further source cannot be used. Change or remove it.")
        elif self._preview.error:
            hint = tr("Choose the labels for these images, or say where the label of each comes from.")
        else:
            hint = tr("Reading the labels…")
        self._first_steps.setVisible(needs_folder)
        self._next_steps.setVisible(not needs_folder and self._preview.error is not None and not is_of_added_source)
        self._pane.show_hint(hint)
        self._leave_rivals()
        self._pages.bar.hide()

    def _offer_last_edited(self) -> None:
        kept = self._workspace.last_edited()
        self._continue.setVisible(kept is not None)
        if kept:
            name = "/".join(kept.images.parts[-2:])[-_MAX_NAME_CHARACTERS:]
            text = tr("Continue with {name} ({count:edit|edits})", name=name, count=kept.edit_count)
            self._continue.setText(text.replace("&", "&&"))

    def _reopen_last_edited(self) -> None:
        if kept := self._workspace.last_edited():
            self._workspace.reopen(kept)
