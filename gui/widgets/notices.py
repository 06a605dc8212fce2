"""Ways to tell the user something in place: a banner, and an empty pane's hint."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from ...core.model.language import tr
from ..desktop import open_file
from ..theme import icon
from .clamped_label import ClampedLabel
from .controls import button, column, holder, label, row, tab_through, tool
from .dialogs import tell

_BANNER_LINES = 2
_MAX_DIALOG_CHARACTERS = 3000
_BANNER_MARGINS_PX = (10, 2, 4, 2)  # Left, top, right, bottom.

_LOGO_SIDE_PX = 64
_HINT_MARGIN_PX = 16


class Banner(QFrame):
    """A message of two lines, with its remedies as buttons. It is hidden until it has something to say.

    A longer message is cut, and a button opens the whole of it. `changed` comes with each new message, and when it goes.
    """

    changed = Signal()

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._message = ClampedLabel(_BANNER_LINES)
        self._button_row = row()
        self._read_all = button(tr("Read all"), self._tell_whole_text)
        self._close_buttons = [tool("close", tr("Dismiss"), self.dismiss)] if closable else []
        layout = row((self._message, 1), self._read_all, self._button_row, *self._close_buttons)
        layout.setContentsMargins(*_BANNER_MARGINS_PX)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        """The message, or an empty text while the banner is hidden."""
        return "" if self.isHidden() else self._message.text()

    @property
    def tone(self) -> str:
        return str(self.property("tone"))

    def say(self, text: str, tone: str = "info", actions: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Show a message. `tone` is "info", "good", "warning" or "error". `actions` has each button's title and slot."""
        is_news = text != self.text
        self._message.setText(text)
        self.setAccessibleName(text)
        self.setProperty("tone", tone)
        self.style().polish(self)  # The style sheet does not notice a changed property by itself.
        self._remove_buttons()
        self._add_buttons(actions or {})
        self.show()
        if is_news:
            self.changed.emit()
        self._offer_whole_text()

    def reword(self, text: str) -> None:
        """Change only the text, so that a click on a button is not lost."""
        self._message.setText(text)
        self.setAccessibleName(text)

    def dismiss(self) -> None:
        """What the close button does."""
        self.hide()

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() == QEvent.Type.HideToParent:
            self.changed.emit()
        elif event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._offer_whole_text()
        return is_handled

    def saved(self, path: Path) -> None:
        """Say that a file was saved, and offer to open it."""
        self.say(tr("Saved: {path}", path=path), "good", {tr("Open it"): lambda: open_file(path)})

    def fail(self, error: Exception) -> None:
        self.say(str(error), "error")

    def _offer_whole_text(self) -> None:
        self._read_all.hide()  # The text may fit once it has this button's room.
        if layout := self.layout():
            layout.activate()
        self._read_all.setVisible(self._message.is_cut)

    def _tell_whole_text(self) -> None:
        text = self._message.text()
        tell(self, text if len(text) < _MAX_DIALOG_CHARACTERS else f"{text[:_MAX_DIALOG_CHARACTERS]}…")

    def _remove_buttons(self) -> None:
        while item := self._button_row.takeAt(0):
            old_button = item.widget()
            if old_button:
                old_button.hide()
                old_button.deleteLater()

    def _add_buttons(self, actions: Mapping[str, Callable[[], object]]) -> None:
        buttons = [button(title, slot) for title, slot in actions.items()]
        for new_button in buttons:
            self._button_row.addWidget(new_button)
            new_button.show()  # Now, not when Qt next comes round to it.
        all_buttons = (self._read_all, *buttons, *self._close_buttons)
        tab_through(*all_buttons)
        for one in all_buttons:  # Most hide the banner, and the focus would then fall on whatever control is next.
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)


class OrHint(QStackedWidget):
    """Shows its content, or a hint that says what to do to get some.

    The hint has `actions` below it. If it has a `title`, that stands above it, under the application's logo.
    """

    def __init__(self, content: QWidget, hint: str, title: str = "", *actions: QWidget) -> None:
        super().__init__()
        self._hint = label(hint, "quiet", wrap=True)
        labels = [self._hint]
        if title:
            logo = label()
            logo.setPixmap(icon("app").pixmap(_LOGO_SIDE_PX, _LOGO_SIDE_PX))
            labels = [logo, label(title, "title"), self._hint]
        for part in labels:
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        hint_layout = column(None, *labels, row(None, *actions, None), None, margin=_HINT_MARGIN_PX)
        self._hint_index = self.addWidget(holder(hint_layout))
        self._content_index = self.addWidget(content)

    def take_focus(self) -> None:
        """Give the keys to the content, or to the hint, which keeps them from a field that they would change."""
        if page := self.currentWidget():
            page.setFocus()

    def show_hint(self, hint: str | None = None) -> None:
        """Show this hint, or else the last one."""
        if hint is not None:
            self._hint.setText(hint)
        self.setCurrentIndex(self._hint_index)

    def show_content(self, filled: bool = True, hint: str | None = None) -> None:
        """Show the content if it is `filled`, and the hint otherwise."""
        if filled:
            self.setCurrentIndex(self._content_index)
        else:
            self.show_hint(hint)
