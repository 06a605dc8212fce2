"""The progress of long work, in one line."""

import time

from PySide6.QtWidgets import QProgressBar, QWidget

from ...core.model.language import tr
from ...core.model.progress import BYTE_STAGES, STAGES, ProgressEvent
from ...core.workspace.runner import Activity
from .controls import column, label

_BAR_STEPS = 1000
_MIN_CAPTION_WIDTH_PX = 60
_SPACING_PX = 2
_MIN_SECONDS_FOR_RATE = 0.3
_PART_SEPARATOR = "  ·  "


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
        self._bar.setAccessibleName(tr("Progress"))
        self.caption = label(look="quiet")
        self.caption.setMinimumWidth(_MIN_CAPTION_WIDTH_PX)
        layout = column(None, self.caption, self._bar, None)
        layout.setSpacing(_SPACING_PX)
        self.setLayout(layout)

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
        if progress.stage in BYTE_STAGES:  # Such counts mean little to the user.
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
    if progress.stage in BYTE_STAGES:
        return f"{100 * progress.done // progress.total}%"
    return tr("{done:,} of {total:,}", done=progress.done, total=progress.total)
