"""Ways to tell the user something in place: a banner, an empty pane's hint, and progress."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QStackedWidget, QWidget

from ...core.model.language import tr
from ...core.model.progress import STAGES, ProgressEvent
from ...core.workspace.runner import Activity
from ..desktop import open_file
from ..theme import icon
from .controls import button, column, holder, label, row, tab_through, tool

_MAX_BANNER_CHARACTERS = 600
_BANNER_MARGINS_PX = (10, 5, 5, 5)  # Left, top, right, bottom.

_LOGO_SIDE_PX = 64
_HINT_MARGIN_PX = 16

_BAR_WIDTH_PX = 160
_BAR_STEPS = 1000
_MIN_CAPTION_WIDTH_PX = 60
_MIN_SECONDS_FOR_RATE = 0.3
_STAGE_IN_BYTES = "index"  # Its counts would mean little to the user, so it shows a percentage and no rate.
_PART_SEPARATOR = "  ·  "


class Banner(QFrame):
    """A message with its remedies as buttons. It is hidden until it has something to say."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._message = label(wrap=True)
        self._button_row = row()
        self._close_buttons = [tool("close", tr("Dismiss"), self.hide)] if closable else []
        layout = row((self._message, 1), self._button_row, *self._close_buttons)
        layout.setContentsMargins(*_BANNER_MARGINS_PX)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        """The message, or an empty text while the banner is hidden."""
        return "" if self.isHidden() else self._message.text()

    def say(self, text: str, tone: str = "info", actions: Mapping[str, Callable[[], object]] | None = None) -> None:
        """Show a message. `tone` is "info", "good", "warning" or "error". `actions` has each button's title and slot."""
        shortened = text if len(text) < _MAX_BANNER_CHARACTERS else f"{text[:_MAX_BANNER_CHARACTERS]}…"
        self._message.setText(shortened)
        self.setAccessibleName(text)
        self.setProperty("tone", tone)
        self.style().polish(self)  # The style sheet does not notice a changed property by itself.
        self._remove_buttons()
        self._add_buttons(actions or {})
        self.show()

    def saved(self, path: Path) -> None:
        """Say that a file was saved, and offer to open it."""
        self.say(tr("Saved: {path}", path=path), "good", {tr("Open it"): lambda: open_file(path)})

    def fail(self, error: Exception) -> None:
        self.say(str(error), "error")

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
        # The buttons first join the close button in the tab order, which then moves behind them.
        tab_through(*self._close_buttons, *buttons, *self._close_buttons)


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


class ProgressLine(QWidget):
    """Stage, count, rate and time left of whichever of its activities last reported. Hidden while none is busy."""

    def __init__(self, *activities: Activity) -> None:
        super().__init__()
        self._activities = activities
        self._stage = ""
        self._stage_start_time = 0.0
        self._done_at_stage_start = 0

        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(_BAR_WIDTH_PX)
        self._bar.setAccessibleName(tr("Progress"))
        self.caption = label(look="quiet")
        self.caption.setMinimumWidth(_MIN_CAPTION_WIDTH_PX)
        self.setLayout(row(self._bar, (self.caption, 1)))

        for activity in activities:
            activity.progressed.connect(self._show)
            activity.busy_changed.connect(self._restart)
        self._show_start()
        if not self._is_busy():  # Otherwise it appears with its parent. Showing it now would make it a window.
            self.hide()

    def _is_busy(self) -> bool:
        return any(activity.busy for activity in self._activities)

    def _restart(self) -> None:
        self._show_start()
        self.setVisible(self._is_busy())

    def _show_start(self) -> None:
        self._stage = ""
        self._set_bar(done=0, total=0)
        self.caption.setText(tr("Starting…"))

    def _show(self, progress: ProgressEvent) -> None:
        if progress.stage != self._stage:
            self._stage = progress.stage
            self._stage_start_time = time.monotonic()
            self._done_at_stage_start = progress.done
        self._set_bar(progress.done, progress.total)
        parts = [tr(STAGES[progress.stage])]
        if progress.total:
            parts.append(_count_text(progress))
            parts += self._speed_texts(progress)
        self._set_caption(parts)

    def _set_bar(self, done: int, total: int) -> None:
        if total:
            self._bar.setRange(0, _BAR_STEPS)
            self._bar.setValue(_BAR_STEPS * done // total)
        else:
            self._bar.setRange(0, 0)  # This makes it a busy indicator.
            self._bar.setValue(0)

    def _speed_texts(self, progress: ProgressEvent) -> list[str]:
        """The rate and the time left, once the stage has run for long enough to tell."""
        elapsed_seconds = time.monotonic() - self._stage_start_time
        done_since_start = progress.done - self._done_at_stage_start
        if done_since_start <= 0 or elapsed_seconds <= _MIN_SECONDS_FOR_RATE:
            return []
        rate = done_since_start / elapsed_seconds
        seconds_left = round((progress.total - progress.done) / rate)
        minutes, seconds = divmod(seconds_left, 60)
        time_left = tr("{time} left", time=f"{minutes}:{seconds:02}")
        if progress.stage == _STAGE_IN_BYTES:
            return [time_left]
        return [tr("{rate:,.0f} per second", rate=rate), time_left]

    def _set_caption(self, parts: list[str]) -> None:
        """Show as many whole parts as fit. The first and the last, which are the stage and the time left, stay longest."""
        while len(parts) > 2 and not self._fits(parts):
            parts = [*parts[:-2], parts[-1]]
        if not self._fits(parts):
            parts = parts[:1]
        self.caption.setText(_PART_SEPARATOR.join(parts))

    def _fits(self, parts: list[str]) -> bool:
        return self.fontMetrics().horizontalAdvance(_PART_SEPARATOR.join(parts)) <= self.caption.width()


def _count_text(progress: ProgressEvent) -> str:
    if progress.stage == _STAGE_IN_BYTES:
        return f"{100 * progress.done // progress.total}%"
    return tr("{done:,} of {total:,}", done=progress.done, total=progress.total)
