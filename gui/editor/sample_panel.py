"""The part of the side panel that every task has: what becomes of the image, its problems, and its split."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from ...core.model.geometry import show_size
from ...core.model.language import N_, tr
from ...core.model.sample import USUAL_SPLITS
from ...core.model.status import Status
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.clamped_label import ClampedLabel
from ..widgets.controls import button, column, label, named, row
from ..widgets.dialogs import ask_text
from ..widgets.sample_notes import problem_line
from ..widgets.value_boxes import Choice
from .stepping_page import keep_focus_on_click

_NEW_SPLIT = object()
_SPLIT_CHARACTERS = 8
_PROBLEM_LINES = 4
_STATUS_TITLES = {
    Status.WRITTEN: N_("Will be written"),
    Status.SKIPPED: N_("Will be skipped"),
    Status.LEFT_OUT: N_("Left out"),
    None: N_("Has no labels yet"),
}


class SamplePanel(QWidget):
    """Its height never changes, so that the list above it stays where it is."""

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        self._image = image
        self.status = ClampedLabel(look="strong")
        self.problems = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Problems"))
        self.problems.setFixedHeight((_PROBLEM_LINES + 1) * self.fontMetrics().height())
        self.split = Choice(tr("Split"), self._choose_split, tr("Move this image to a split."), _SPLIT_CHARACTERS)
        self.split.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, D would choose a split that starts with d.
        self.leave_out = button(
            tr("Leave out"),
            lambda: image.set_left_out(True),
            tr("Do not write this image. Your files stay as they are."),
        )
        self.bring_back = button(tr("Bring back"), lambda: image.set_left_out(False), tr("Write this image again."))
        self.restore = button(tr("Take back the edits"), image.restore, tr("Take back all your edits of this image."))
        keep_focus_on_click(self.leave_out, self.bring_back, self.restore)
        split_row = row(label(tr("Split"), "quiet"), (self.split, 1))
        buttons = row((self.leave_out, 1), (self.bring_back, 1), (self.restore, 1))
        self.setLayout(column(self.status, self.problems, split_row, buttons))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        image.changed.connect(self._follow)

    def _follow(self) -> None:
        image = self._image
        sample = image.sample
        facts = [tr(_STATUS_TITLES[sample.status])]
        if sample.is_edited:
            facts.append(tr("Edited"))
        if sample.size:
            facts.append(show_size(sample.size))
        self.status.setText("  ·  ".join(facts))
        problems = "\n".join(map(problem_line, image.problems()))
        self.problems.setPlaceholderText(tr("No problems.") if image.is_checked else tr("Not checked yet."))
        if problems != self.problems.toPlainText():
            self.problems.setPlainText(problems)

        is_sample = image.can_edit and sample.status is not None
        self._offer_splits()
        self.split.setEnabled(is_sample)
        self.leave_out.setVisible(not sample.is_left_out)
        self.bring_back.setVisible(sample.is_left_out)
        self.leave_out.setEnabled(is_sample)
        self.bring_back.setEnabled(is_sample)
        self.restore.setEnabled(image.can_edit and (sample.is_edited or sample.is_left_out))

    def _offer_splits(self) -> None:
        image = self._image
        own = image.sample.split or None
        planned = None if own else image.planned_split
        titles: dict[object, str] = {None: tr("Automatic ({split})", split=planned) if planned else tr("Automatic")}
        titles |= {name: name for name in (*image.split_names, *USUAL_SPLITS, own) if name}
        titles[_NEW_SPLIT] = tr("New split…")
        self.split.offer(titles, own)

    def _choose_split(self, choice: object) -> None:
        if choice is _NEW_SPLIT:
            if name := ask_text(self, tr("The new split's name:")):
                self._image.move_to_split(name)
        else:
            self._image.move_to_split(choice if isinstance(choice, str) else None)
        self._offer_splits()
