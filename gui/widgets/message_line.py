"""The one place in a tab where messages and progress appear. Its size never changes."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from ...core.model.language import tr
from .clamped_label import ClampedLabel
from .controls import button, holder, row
from .notices import Banner

_STATUS_WIDTH_CHARACTERS = 44
_TEXT_LINES = 2
_GRAVITY = {"info": 0, "good": 0, "warning": 1, "error": 2}
_PADDING_PX = 6
_BUTTON_PADDING_PX = 26
_MIN_HEIGHT_PX = 34  # A banner's buttons need this much.


class MessageLine(QWidget):
    """Shows one of its banners at a time, the newest first, or else a quiet `hint`. `status` has a fixed place beside it.

    `replies` answer what the user has just done. `remarks` come unasked, and so do not push a graver message aside. While
    several banners have something to say, a button steps through them.
    """

    def __init__(self, replies: Sequence[Banner], remarks: Sequence[Banner], status: QWidget) -> None:
        super().__init__()
        banners = (*replies, *remarks)
        self._remarks = remarks
        self.hint = ClampedLabel(_TEXT_LINES, "quiet")
        self._speaking: list[Banner] = []  # The one on show comes first.
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._hint_page = holder(row(self.hint))
        self._stack.addWidget(self._hint_page)
        # A banner hides itself when it has nothing to say, so the stack must hide a page around it instead.
        self._pages = {banner: holder(row(banner)) for banner in banners}
        self._next = button(tr("Next message"), self._show_next, tr("Next message"))
        self._next.setFixedWidth(self.fontMetrics().horizontalAdvance("+0") + _BUTTON_PADDING_PX)
        self._next.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        keeps_room = self._next.sizePolicy()
        keeps_room.setRetainSizeWhenHidden(True)  # Or it would take the place of a button that the mouse is over.
        self._next.setSizePolicy(keeps_room)
        for banner, page in self._pages.items():
            self._stack.addWidget(page)
            banner.changed.connect(partial(self._follow, banner))
        status.setFixedWidth(_STATUS_WIDTH_CHARACTERS * self.fontMetrics().horizontalAdvance("0"))
        self.setLayout(row((self._stack, 1), self._next, status))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for banner in reversed(banners):
            self._follow(banner)

    @property
    def current(self) -> Banner | None:
        """The banner that is on show."""
        return self._speaking[0] if self._speaking else None

    def sizeHint(self) -> QSize:
        text_height = _TEXT_LINES * self.fontMetrics().height() + _PADDING_PX
        return QSize(super().sizeHint().width(), max(text_height, _MIN_HEIGHT_PX))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _follow(self, banner: Banner) -> None:
        others = [other for other in self._speaking if other is not banner]
        if banner.text:
            is_remark = banner in self._remarks
            graver = takewhile(lambda other: is_remark and _GRAVITY[other.tone] > _GRAVITY[banner.tone], others)
            others.insert(len(list(graver)), banner)
        self._speaking = others
        self._show_current()

    def _show_next(self) -> None:
        self._speaking = [*self._speaking[1:], *self._speaking[:1]]
        self._show_current()

    def _show_current(self) -> None:
        waiting = len(self._speaking) - 1
        self._next.setText(f"+{waiting}")
        self._next.setVisible(waiting > 0)
        self._stack.setCurrentWidget(self._pages[self.current] if self.current else self._hint_page)
