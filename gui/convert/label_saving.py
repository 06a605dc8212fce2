"""Saving the corrected labels: the dialog, and the result in a banner."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QWidget
from shiboken6 import isValid

from ...core.model.errors import Cancelled, StudioError
from ...core.model.language import join_sentences, tr
from ...core.workspace.convert.label_saving import LabelSaving
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..desktop import show_in_folder
from ..widgets.controls import column, label, row, tool
from ..widgets.dialogs import ask, tell
from ..widgets.notices import Banner
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice

if TYPE_CHECKING:
    from ...core.workspace.convert.label_saving import SavedLabels

_MARGIN_PX = 14
_MIN_PATH_WIDTH_PX = 500


def save_corrected_labels(parent: QWidget, workspace: ConvertWorkspace, banner: Banner) -> None:
    """Ask for a format and a path, save there in a child process, and say in the banner how it went."""
    saving = workspace.label_saving
    if obstacle := saving.why_not_now():
        banner.say(obstacle)
        return
    dialog = SaveLabelsDialog(parent, saving)
    if dialog.exec():
        done = partial(_show_result, banner)
        failed = partial(_show_failure, banner)
        saving.start(dialog.path.paths[0], dialog.format.value, dialog.overwrite, done=done, failed=failed)
        banner.say(tr("Saving the labels…"), actions={tr("Cancel"): saving.cancel})
    dialog.deleteLater()


class SaveLabelsDialog(QDialog):
    """Asks for a format and a path. It stays open, and says why, until the labels can go there."""

    def __init__(self, parent: QWidget, saving: LabelSaving) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Save corrected labels"))
        self._saving = saving
        self.overwrite = False
        self.format = Choice(tr("Format"), self._follow_format).offer(saving.formats())
        self.path = PathField(tr("Save as"), tr("A new file or folder"))
        self.path.setMinimumWidth(_MIN_PATH_WIDTH_PX)
        self._suggestion = saving.suggested_path(self.format.value)
        self.path.show_paths([self._suggestion])
        self.warning = label(look="strong", wrap=True)
        self.fault = label(wrap=True)
        self.fault.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.path.edit.textChanged.connect(self.fault.clear)

        form = QFormLayout()
        form.addRow(tr("Format"), row(self.format, None))
        form.addRow(tr("Save as"), row((self.path, 1), tool("folder", tr("Choose a folder"), self._pick_folder)))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = tr("Saves the labels with all your edits. Your own files are not changed, and no image is copied.")
        self.setLayout(
            column(label(hint, "quiet", wrap=True), form, self.warning, self.fault, buttons, margin=_MARGIN_PX)
        )
        self._warn_of_losses()

    def accept(self) -> None:
        paths = self.path.paths
        if len(paths) != 1:
            self.fault.setText(tr("Name one file or folder."))
            return
        try:
            self.overwrite = self._saving.would_replace(paths[0], self.format.value)
        except StudioError as error:
            self.fault.setText(error.problem.message)
            return
        question = tr("{path} exists. Replace it?", path=paths[0])
        if not self.overwrite or ask(self, question, {True: tr("Replace")}, tr("Cancel")):
            super().accept()

    def _follow_format(self, format_name: str) -> None:
        """Suggest a path for the format. A folder that the user chose stays, and so does a name that they typed."""
        typed = self.path.paths[0] if self.path.paths else self._suggestion
        if typed.name == self._suggestion.name:
            self._suggest_in(typed.parent if typed != self._suggestion else None)
        else:
            self.path.show_paths([self._saving.with_ending(typed, format_name)])
        self.fault.clear()
        self._warn_of_losses()

    def _warn_of_losses(self) -> None:
        warning = self._saving.warning(self.format.value)
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))

    def _pick_folder(self) -> None:
        start = self.path.paths[0].parent if self.path.paths else self._suggestion.parent
        if folder := QFileDialog.getExistingDirectory(self, tr("Choose a folder"), str(start)):
            self._suggest_in(Path(folder))

    def _suggest_in(self, folder: Path | None) -> None:
        path = self._saving.suggested_path(self.format.value, folder)
        self._suggestion = self._suggestion.with_name(path.name) if folder else path
        self.path.choose([path])


def _show_result(banner: Banner, saved: SavedLabels) -> None:
    sentences = [
        tr("The labels of {count:image|images} were saved as {name}.", count=saved.samples, name=saved.path.name)
    ]
    remarks = saved.remarks()
    if saved.not_saved:
        sentences.append(tr("Those of {count:image|images} could not be saved.", count=saved.not_saved))
    elif remarks:
        sentences.append(tr("They lack some details of the original labels."))
    if saved.needs_options:
        remarks.append("\n".join([tr("When you open them, choose these settings:"), *saved.settings()]))
        sentences.append(tr("Opening them takes import settings."))
    if not isValid(banner):  # The window was built anew meanwhile.
        tell(QApplication.activeWindow(), "\n\n".join([*sentences, *remarks]))
        return
    actions: dict[str, Callable[[], object]] = {}
    if remarks:
        actions[tr("Details")] = partial(tell, banner, "\n\n".join([str(saved.path), *remarks]))
    actions[tr("Show in folder")] = partial(show_in_folder, saved.path)
    banner.say(join_sentences(sentences), "warning" if remarks else "good", actions)


def _show_failure(banner: Banner, error: StudioError) -> None:
    if not isValid(banner):
        tell(QApplication.activeWindow(), str(error))
    elif isinstance(error, Cancelled):
        banner.say(tr("Saving the labels was cancelled."))
    else:
        banner.fail(error)
