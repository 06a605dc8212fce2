"""The whole list of the edits that no longer apply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from ...core.model.language import tr
from ..widgets.controls import button, column, label, named, row

if TYPE_CHECKING:
    from ...core.model.stale_edits import StaleEdit

_SIZE = QSize(640, 440)
_MARGIN_PX = 12
_INDENT = "    "


def _list_by_reason(edits: Sequence[StaleEdit]) -> str:
    keys_by_reason: dict[object, list[str]] = {}
    for edit in edits:
        keys_by_reason.setdefault(edit.reason, []).append(edit.key)
    paragraphs = []
    for reason, keys in keys_by_reason.items():
        names = [key for key in keys if key]
        if nameless := len(keys) - len(names):
            names.append(tr("{count:image|images} whose names were not kept", count=nameless))
        paragraphs.append(f"\n{_INDENT}".join([str(reason), *names]))
    return "\n\n".join(paragraphs)


class StaleEditsDialog(QDialog):
    """Names each edit's image under its reason, as text that can be copied. It is accepted to discard them."""

    def __init__(self, parent: QWidget, edits: Sequence[StaleEdit]) -> None:
        super().__init__(parent)
        title = tr("Edits that do not apply")
        self.setWindowTitle(title)
        self.names = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), title)
        self.names.setPlainText(_list_by_reason(edits))
        hint = tr("These edits are not applied. They stay kept, and apply again if the labels are as they were.")
        close = button(tr("Close"), self.reject, primary=True)
        buttons = row(None, button(tr("Discard these"), self.accept), close)
        self.setLayout(column(label(hint, wrap=True), (self.names, 1), buttons, margin=_MARGIN_PX))
        close.setDefault(True)
        self.resize(_SIZE)
