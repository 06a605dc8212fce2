"""Questions and messages, always as plain text."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

Answer = TypeVar("Answer")


def _message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "TFRecord Studio", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def tell(parent: QWidget | None, text: str) -> None:
    """Show a message, and wait until it is closed."""
    box = _message_box(parent, QMessageBox.Icon.NoIcon, text)
    box.exec()
    box.deleteLater()


def ask(parent: QWidget, question: str, answers: Mapping[Answer, str], refusal: str) -> Answer | None:
    """Ask a question, with a button for each text in `answers` and one for `refusal`.

    Returns the key of the answer, or None for the refusal, which Enter and Escape also give.
    """
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    buttons = {key: box.addButton(text, QMessageBox.ButtonRole.AcceptRole) for key, text in answers.items()}
    refusal_button = box.addButton(refusal, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(refusal_button)
    box.exec()
    box.deleteLater()
    for key, button in buttons.items():
        if button is box.clickedButton():
            return key
    return None


def ask_save_path(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """Ask where to save a file. None if cancelled. The dialog itself asks before it names a file that exists."""
    name_filters = f"*{suggestion.suffix};;*"
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), name_filters)
    return Path(chosen) if chosen else None


def ask_text(parent: QWidget, question: str, suggestion: str = "") -> str | None:
    """Ask for one line of text. None if cancelled or blank. `question` is taken for markup, so it holds no user's text."""
    text, agreed = QInputDialog.getText(parent, "TFRecord Studio", question, text=suggestion)
    return text.strip() if agreed and text.strip() else None
