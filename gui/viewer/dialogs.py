"""The viewer's two dialogs: choosing keys, and exporting."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout, QWidget

from ...core.model.files import unused_path
from ...core.model.language import tr
from ...core.model.options import FORMATS
from ..widgets.controls import Choice, column, label, row
from ..widgets.path_field import PathField

if TYPE_CHECKING:
    from ...core.recordset.record_set import RecordSet


_BOX_ROLES = "xmin", "ymin", "xmax", "ymax", "bbox", "box_label", "box_text", "instance_masks"


class _Dialog(QDialog):
    def _fill(self, title: str, hint: str, content: QLayout) -> None:
        self.setWindowTitle(title)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(label(hint, "quiet", wrap=True), content, buttons, margin=14))


class KeysDialog(_Dialog):
    def __init__(
        self, parent: QWidget, found: Mapping[str, str], chosen: Mapping[str, str], keys: Iterable[str]
    ) -> None:
        from ...core.schema.roles import KEY_ROLES

        super().__init__(parent)
        self.roles: dict[str, Choice] = {}
        forms, offered = [QFormLayout(), QFormLayout()], {"": tr("None")} | {key: key for key in keys}
        for role, title in KEY_ROLES.items():
            guess = found.get(role)
            automatic = tr("Automatic") if role in chosen else tr("{guess} (automatic)", guess=guess or tr("None"))
            self.roles[role] = Choice(tr(title), lambda _: None, characters=30).offer(
                {None: automatic} | offered, chosen.get(role)
            )
            forms[role in _BOX_ROLES].addRow(label(tr(title)), self.roles[role])
        self._fill(tr("Choose keys"), tr("Say which feature holds what, where the guess is wrong."), row(*forms))

    @property
    def keys(self) -> dict[str, str]:
        return {role: box.value for role, box in self.roles.items() if box.value is not None}


class ExportDialog(_Dialog):
    def __init__(self, parent: QWidget, records: "RecordSet", filtered: int | None) -> None:
        from ...core.inspection.export_formats import formats_for

        super().__init__(parent)
        formats = {name: tr(FORMATS.get(name, "CSV")) for name in formats_for(records.schema.task)}
        scopes = {True: tr("The {count:,} that the filter shows", count=filtered)} if filtered is not None else {}
        self.format = Choice(tr("Format"), lambda _: None).offer(formats)
        self.scope = Choice(tr("Records"), lambda _: None).offer(
            scopes | {False: tr("All {count:,}", count=len(records))}
        )
        self.folder = PathField(tr("Folder"), tr("A new or empty folder"), folder=True)
        self.folder.setMinimumWidth(420)
        first: Path = records.files[0].path
        self.folder.show_paths([unused_path(first.parent / "exported")])
        form = QFormLayout()
        for title, control in ((tr("Records"), self.scope), (tr("Format"), self.format), (tr("Folder"), self.folder)):
            form.addRow(title, control)
        self._fill(tr("Export"), tr("Turns records back into image files and labels."), form)
