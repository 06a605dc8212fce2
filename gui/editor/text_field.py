"""The field in which an OCR text is corrected."""

from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from ...core.model.language import tr
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import named
from . import keys

_FONT_SCALE = 1.6
_MAX_CHARACTERS = 2**30  # Qt's default would cut a long text short.


class TextField(QLineEdit):
    """Each change is a draft of the open image. Undo and redo are the workspace's, not the field's own."""

    def __init__(self, image: OpenImage) -> None:
        super().__init__(maxLength=_MAX_CHARACTERS)
        named(self, tr("Text"))
        self._image = image
        self.setPlaceholderText(tr("Type the text that the image shows"))
        self.setStyleSheet(f"font-size: {round(self.fontInfo().pixelSize() * _FONT_SCALE)}px")
        self.textEdited.connect(image.type_text)
        image.changed.connect(self._follow)

    def finish_typing(self) -> None:
        """Take in what an input method is still composing, and save."""
        if self.hasFocus():
            QGuiApplication.inputMethod().commit()
        self._image.save_draft()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if keys.is_pressed(keys.UNDO, event) or keys.is_pressed(keys.REDO, event):
            event.ignore()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._image.save_draft()

    def _follow(self) -> None:
        text = self._image.sample.text or ""
        if text != self.text():  # Setting it would move the cursor, and end an input method's composing.
            self.setText(text)
        if self.isReadOnly() == self._image.can_edit:
            self.setReadOnly(not self._image.can_edit)
