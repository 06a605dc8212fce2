"""The Viewer tab's dialogs for choosing keys, and for exporting."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout, QWidget

from ...core.model.language import tr
from ..widgets.controls import column, label, row
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice

if TYPE_CHECKING:
    from ...core.workspace.viewer.record_view import KeyRole

_MARGIN_PX = 14
_KEY_WIDTH_CHARACTERS = 30
_MIN_FOLDER_WIDTH_PX = 420


def fill_dialog(dialog: QDialog, title: str, hint: str, content: QLayout) -> None:
    """Lay a dialog out: the hint, the content, and OK and Cancel."""
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(label(hint, "quiet", wrap=True), (content, 1), buttons, margin=_MARGIN_PX))


class KeysDialog(QDialog):
    """Lets the user pick one of `feature_keys` for each role. `chosen` has what they picked before, by role."""

    def __init__(
        self, parent: QWidget, roles: Iterable[KeyRole], feature_keys: Iterable[str], chosen: Mapping[str, str]
    ) -> None:
        super().__init__(parent)
        self.roles: dict[str, Choice] = {}
        keys = {"": tr("None")} | {key: key for key in feature_keys}
        image_form = QFormLayout()
        box_form = QFormLayout()
        for role in roles:
            guess = tr("{guess} (automatic)", guess=role.key or tr("None"))
            automatic = tr("Automatic") if role.name in chosen else guess  # Under a choice, the guess is not known.
            choice = Choice(role.title, lambda _: None, characters=_KEY_WIDTH_CHARACTERS)
            choice.offer({None: automatic} | keys, chosen.get(role.name))
            self.roles[role.name] = choice
            form = box_form if role.is_about_boxes else image_form
            form.addRow(label(role.title), choice)
        hint = tr("Say which feature holds what, where the guess is wrong.")
        fill_dialog(self, tr("Choose keys"), hint, row(image_form, box_form))

    @property
    def keys(self) -> dict[str, str]:
        """The key for each role that is not left automatic. An empty one stands for "None"."""
        return {role: choice.value for role, choice in self.roles.items() if choice.value is not None}


class ExportDialog(QDialog):
    """Asks which records to export, in which format, and where. `filtered_count` is None if there is no filter."""

    def __init__(
        self, parent: QWidget, *, formats: Mapping[str, str], folder: Path, total_count: int, filtered_count: int | None
    ) -> None:
        super().__init__(parent)
        scopes = {}
        if filtered_count is not None:
            scopes[True] = tr("The {count:,} that the filter shows", count=filtered_count)
        scopes[False] = tr("All {count:,}", count=total_count)
        self.only_filtered = Choice(tr("Records"), lambda _: None).offer(scopes)
        self.format = Choice(tr("Format"), lambda _: None).offer(formats)
        self.folder = PathField(tr("Folder"), tr("A new or empty folder"), folder=True)
        self.folder.setMinimumWidth(_MIN_FOLDER_WIDTH_PX)
        self.folder.show_paths([folder])
        form = QFormLayout()
        form.addRow(tr("Records"), self.only_filtered)
        form.addRow(tr("Format"), self.format)
        form.addRow(tr("Folder"), self.folder)
        fill_dialog(self, tr("Export"), tr("Turns records back into image files and labels."), form)
