"""The review of doubtful classes: the queue, the worst first, beside one label with its image."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from ...core.model.language import N_, tr
from ...core.workspace.finding.review import OPEN, Review, Verdict
from ...core.workspace.remedies import short_name
from ..background import Background
from ..editor.keys import CHANGE_CLASS, Binding, key_names
from ..widgets.browser import Browser
from ..widgets.clamped_label import ClampedLabel
from ..widgets.class_picker import ask_class
from ..widgets.composing import composed
from ..widgets.controls import SPACING, button, column, holder, row
from ..widgets.image_view import ImageView
from ..widgets.object_tiles import object_thumbnail
from ..widgets.table import Table
from ..widgets.thumbnails import Thumbnail

ACCEPT = Binding(N_("Accept the suggested class"), ("Y",))
KEEP = Binding(N_("Keep the present class"), ("N",))
LEAVE_OUT = Binding(N_("Leave out the image, or delete the box"), ("Del", "Backspace"))
_IMAGE_SIDE_PX = 1600
_QUEUE_WIDTH_PX = 400
_MIN_BUTTON_WIDTH_PX = 120
_DOUBTFUL_SCORE = 0.5


def review_keys() -> list[tuple[str, str]]:
    return [(key_names(binding), tr(binding.title)) for binding in (ACCEPT, KEEP, LEAVE_OUT)]


def _verdict_title(verdict: Verdict, is_box: bool) -> str:
    titles = {
        "open": "",
        "kept": tr("Kept"),
        "changed": f"→ {verdict.class_name}",
        "left-out": tr("Deleted") if is_box else tr("Left out"),
    }
    return titles[verdict.kind]


def _draw(draw: Callable[[int, int], Thumbnail], index: int, box: int | None) -> tuple[Thumbnail, Thumbnail | None]:
    """The whole image, and its box close up."""
    whole = replace(draw(index, _IMAGE_SIDE_PX), payload=None)
    close_up = None if box is None else object_thumbnail(whole, len(whole.sample.classes) + box, _IMAGE_SIDE_PX)
    return replace(composed(whole), focus=box), close_up


class ReviewPage(QWidget):
    """Each answer goes on to the next open label. `image_asked` has a sample's index."""

    image_asked = Signal(int)

    def __init__(self, review: Review, browser: Browser) -> None:
        super().__init__()
        self._review = review
        self._browser = browser
        self.queue = Table(tr("Doubtful labels"))
        self.question = ClampedLabel(look="title")
        self.details = ClampedLabel(2, "quiet")
        self.image = ImageView()
        self.close_up = ImageView()
        self._loader = Background(self)
        self._loader.ready.connect(lambda _key, drawn: self._show_images(*drawn))
        self.accept = self._answer_button(ACCEPT, self._accept)
        self.keep = self._answer_button(KEEP, self._keep)
        self.leave_out = self._answer_button(LEAVE_OUT, self._leave_out)
        self.other = self._answer_button(CHANGE_CLASS, self._ask_class)

        answers = column(row((self.accept, 1), (self.keep, 1)), row((self.other, 1), (self.leave_out, 1)))
        label = column(self.question, self.details, (row((self.close_up, 2), (self.image, 3)), 1), answers)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=SPACING)
        splitter.addWidget(self.queue)
        splitter.addWidget(holder(label))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([_QUEUE_WIDTH_PX, 1])
        self.setLayout(row(splitter))
        self.setFocusProxy(self.queue)

        self.queue.stepped.connect(self._show_label)
        self.queue.opened.connect(self._open_image)
        browser.samples_changed.connect(self._show_label)
        review.replaced.connect(self._show_queue)
        review.changed.connect(self._follow_verdicts)
        self._show_queue()

    @property
    def current(self) -> int:
        return self.queue.currentIndex().row()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_label()
        self.queue.setFocus()

    def _answer_button(self, binding: Binding, answer: Callable[[int], object]) -> QPushButton:
        control = button(tr(binding.title), lambda: answer(self.current), tr(binding.title))
        control.setMinimumWidth(_MIN_BUTTON_WIDTH_PX)  # Or a long class would widen the window.
        control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that the arrow keys stay with the queue.
        for key in binding.keys:
            shortcut = QShortcut(QKeySequence(key), self, control.click, autoRepeat=False)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        return control

    def _accept(self, row: int) -> None:
        self._change_class(row, self._review.suspects[row].suggestion)

    def _ask_class(self, row: int) -> None:
        if name := ask_class(self, self._review.class_ids()):
            self._change_class(row, name)

    def _change_class(self, row: int, name: str) -> None:
        if name == self._review.suspects[row].class_name:
            self._keep(row)
        else:
            self._answer(row, partial(self._review.change_class, name=name))

    def _keep(self, row: int) -> None:
        self._answer(row, self._review.keep)

    def _leave_out(self, row: int) -> None:
        self._answer(row, self._review.leave_out)

    def _answer(self, row: int, answer: Callable[[int], object]) -> None:
        answer(row)
        following = self._review.next_open(row)
        if self._review.verdict(row) != OPEN and following is not None:  # An edit can be refused.
            self.queue.go_to(following)

    def _open_image(self, row: int) -> None:
        index, _ = self._review.place_of(row)
        if index is not None:
            self.image_asked.emit(index)

    def _cells(self, row: int) -> Sequence[object]:
        suspect = self._review.suspects[row]
        answer = _verdict_title(self._review.verdict(row), is_box=suspect.box is not None)
        return f"{suspect.score:.2f}", suspect.class_name, suspect.suggestion, answer

    def _show_queue(self) -> None:
        widths = {tr("Doubt"): 6, tr("Class"): 13, tr("Suggested"): 13, tr("Your answer"): 10}
        self.queue.show_rows(widths, len(self._review.suspects), self._cells)
        if self._review.suspects:
            self.queue.go_to(self._review.next_open() or 0)
        self._show_label()

    def _follow_verdicts(self, rows: Sequence[int]) -> None:
        self.queue.refresh()
        if self._review.verdict(rows[0]) == OPEN:  # An answer has been undone.
            self.queue.go_to(rows[0])
        self._show_label()

    def _show_label(self) -> None:
        row = self.current
        if not self.isVisible() or not 0 <= row < len(self._review.suspects):
            self._loader.forget()
            return
        suspect = self._review.suspects[row]
        self.question.setText(tr("“{name}” or “{suggestion}”?", name=suspect.class_name, suggestion=suspect.suggestion))
        self.details.setText(f"{suspect.image}\n{self._advice(row)}")
        self._offer_answers(row)
        index, box = self._review.place_of(row)
        if index is None:
            self._show_images(None, None)
        else:
            self._loader.replace(partial(_draw, self._browser.samples.thumbnail, index, box))

    def _advice(self, row: int) -> str:
        if not self._review.open_count:
            return tr("Every label in the queue has been answered.")
        if self._review.verdict(row) != OPEN:
            return tr("You have answered this one. Another answer replaces that.")
        if self._review.suspects[row].score < _DOUBTFUL_SCORE:
            return tr("From here on, the present class is more likely right than wrong.")
        return tr("Nothing changes until you answer.")

    def _offer_answers(self, row: int) -> None:
        suspect = self._review.suspects[row]
        titles = {
            self.accept: (tr("Accept “{name}”", name=short_name(suspect.suggestion)), ACCEPT),
            self.keep: (tr("Keep “{name}”", name=short_name(suspect.class_name)), KEEP),
            self.leave_out: (tr("Leave out") if suspect.box is None else tr("Delete box"), LEAVE_OUT),
            self.other: (tr("Another class…"), CHANGE_CLASS),
        }
        for control, (title, binding) in titles.items():
            control.setText(f"{title}  ({key_names(binding)})".replace("&", "&&"))

    def _show_images(self, whole: Thumbnail | None, close_up: Thumbnail | None) -> None:
        self.image.show_thumbnail(whole)
        self.close_up.show_thumbnail(close_up)
        self.close_up.setVisible(close_up is not None)
