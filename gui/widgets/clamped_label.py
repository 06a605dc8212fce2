"""A label whose size does not depend on its text, so that a new text moves nothing."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QLabel, QSizePolicy, QStyle

from .controls import SPACING, tooltip

_MIN_WIDTH_PX = 40
_MAX_CHARACTERS = 2000


class ClampedLabel(QLabel):
    """Plain text on at most so many `lines`. What does not fit is elided, and the tooltip then has the whole text."""

    def __init__(self, lines: int = 1, look: str = "", elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__()
        self._line_count = lines
        self._elide = elide
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._own_tip = ""

    @property
    def is_cut(self) -> bool:
        return self._fit_lines()[1]

    def set_tip(self, text: str) -> None:
        """A tooltip that holds whether or not the text is cut."""
        self._own_tip = text

    def set_tone(self, tone: str | None) -> None:
        """Give it a banner's background, such as "warning", or with None none."""
        if tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)  # The style sheet does not notice a changed property by itself.

    def sizeHint(self) -> QSize:
        return QSize(_MIN_WIDTH_PX, self._line_count * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            whole_text = self.text()[:_MAX_CHARACTERS] if self.is_cut else ""
            self.setToolTip(tooltip(self._own_tip or whole_text))
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        lines, _ = self._fit_lines()
        line_height = self.fontMetrics().height()
        top = (self.height() - len(lines) * line_height) // 2
        with QPainter(self) as painter:
            for number, line in enumerate(lines):
                area = QRect(
                    SPACING if self.property("tone") else 0, top + number * line_height, self.width(), line_height
                )
                size = QSize(self.fontMetrics().horizontalAdvance(line), line_height)
                left = QStyle.alignedRect(self.layoutDirection(), self.alignment(), size, area).left()
                # On our own baseline, since Qt would lower a line that has Chinese in it until it is cut off.
                painter.drawText(left, area.top() + self.fontMetrics().ascent(), line)

    def _fit_lines(self) -> tuple[list[str], bool]:
        """The lines to draw, and whether they lack some of the text."""
        paragraphs = self.text()[:_MAX_CHARACTERS].split("\n")
        lines = [line for paragraph in paragraphs for line in self._wrapped(paragraph)]
        if len(lines) <= self._line_count:
            return [line.rstrip() for line in lines], False
        *whole_lines, _ = lines[: self._line_count]
        rest = "".join(lines[self._line_count - 1 :])
        last_line = self.fontMetrics().elidedText(rest, self._elide, self.width())
        return [*(line.rstrip() for line in whole_lines), last_line], last_line != rest

    def _wrapped(self, paragraph: str) -> list[str]:
        """The paragraph's lines. The last ends in a space, so that it can be joined to the next paragraph."""
        layout = QTextLayout(paragraph, self.font())
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        units = paragraph.encode("utf-16-le", "replace")  # Qt counts in UTF-16.
        lines = []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width())
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le"))
        layout.endLayout()
        lines[-1] += " "
        return lines
