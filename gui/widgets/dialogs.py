"""Questions and messages, always as plain text."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "TFRecord Studio", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def tell(parent: QWidget | None, text: str) -> None:
    box = _box(parent, QMessageBox.Icon.NoIcon, text)
    box.exec()
    box.deleteLater()


def ask(parent: QWidget, question: str, answers: Mapping[str, str], refusal: str) -> str | None:
    """The key of the answer given; None for the refusal, which Enter and Escape give."""
    box = _box(parent, QMessageBox.Icon.Question, question)
    keys = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): key for key, text in answers.items()}
    box.setDefaultButton(box.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return next((key for button, key in keys.items() if button is box.clickedButton()), None)


def ask_save_path(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """The dialog itself asks before it names a file that exists."""
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), f"*{suggestion.suffix};;*")
    return Path(chosen) if chosen else None
