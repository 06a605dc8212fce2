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
from ..tasks import Runner
from ..theme import icon
from .controls import button, column, holder, label, row, tab_through, tool

_MAX_BANNER_CHARACTERS = 600
_BETWEEN = "  ·  "


class Banner(QFrame):
    """A message with its remedies as buttons. The tone is info, good, warning or error."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._text, self._buttons = label(wrap=True), row()
        self._dismiss = [tool("close", tr("Dismiss"), self.hide)] if closable else []
        layout = row((self._text, 1), self._buttons, *self._dismiss)
        layout.setContentsMargins(10, 5, 5, 5)
        self.setLayout(layout)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, text: str, tone: str = "info", actions: Mapping[str, Callable[[], object]] | None = None) -> None:
        self._text.setText(text if len(text) < _MAX_BANNER_CHARACTERS else f"{text[:_MAX_BANNER_CHARACTERS]}…")
        self.setAccessibleName(text)
        self.setProperty("tone", tone)
        self.style().polish(self)
        while (item := self._buttons.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        buttons = [button(title, slot) for title, slot in (actions or {}).items()]
        for made in buttons:
            self._buttons.addWidget(made)
            made.show()  # Now, not when Qt next comes round to it.
        tab_through(*self._dismiss, *buttons, *self._dismiss)
        self.show()

    def saved(self, path: Path) -> None:
        self.say(tr("Saved: {path}", path=path), "good", {tr("Open it"): lambda: open_file(path)})

    def fail(self, error: Exception) -> None:
        self.say(str(error), "error")


class OrHint(QStackedWidget):
    """Shows its content, or says what to do to get some."""

    def __init__(self, content: QWidget, hint: str, title: str = "", *actions: QWidget) -> None:
        super().__init__()
        self._hint = label(hint, "quiet", wrap=True)
        image, heading = label(), label(title, "title")
        image.setPixmap(icon("app").pixmap(64, 64))
        for part in (image, heading, self._hint):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = [image, heading] if title else []
        self.addWidget(holder(column(None, *top, self._hint, row(None, *actions, None), None, margin=16)))
        self.addWidget(content)

    def show_hint(self, hint: str | None = None) -> None:
        if hint is not None:
            self._hint.setText(hint)
        self.setCurrentIndex(0)

    def show_content(self, filled: bool = True, hint: str | None = None) -> None:
        if filled:
            self.setCurrentIndex(1)
        else:
            self.show_hint(hint)


class ProgressLine(QWidget):
    """Stage, count, rate and time left of whichever of its runners last reported. Hidden while none is busy."""

    def __init__(self, *runners: Runner | Activity) -> None:
        super().__init__()
        self._runners, self._bar, self.caption = runners, QProgressBar(), label(look="quiet")
        self._stage, self._started, self._first = "", 0.0, 0
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName(tr("Progress"))
        self.caption.setMinimumWidth(60)
        self.setLayout(row(self._bar, (self.caption, 1)))
        for runner in runners:
            runner.progressed.connect(self._show)
            runner.busy_changed.connect(self._restart)
        self.hide()

    def _restart(self) -> None:
        self._stage = ""
        self._bar.setRange(0, 0)
        self.caption.setText(tr("Starting…"))
        self.setVisible(any(runner.busy for runner in self._runners))

    def _show(self, progress: ProgressEvent) -> None:
        stage, done, total = progress
        if stage != self._stage:
            self._stage, self._started, self._first = stage, time.monotonic(), done
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)
        parts = [tr(STAGES[stage])]
        if total:
            parts.append(
                f"{100 * done // total}%" if stage == "index" else tr("{done:,} of {total:,}", done=done, total=total)
            )
        if total and done > self._first and (elapsed := time.monotonic() - self._started) > 0.3:
            rate = (done - self._first) / elapsed
            minutes, seconds = divmod(round((total - done) / rate), 60)
            parts += [tr("{rate:,.0f} per second", rate=rate)] * (stage != "index")
            parts.append(tr("{time} left", time=f"{minutes}:{seconds:02}"))
        while len(parts) > 1 and self.fontMetrics().horizontalAdvance(_BETWEEN.join(parts)) > self.caption.width():
            del parts[max(1, len(parts) - 2)]  # The stage and the time left stay longest.
        self.caption.setText(_BETWEEN.join(parts))
