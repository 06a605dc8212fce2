"""The line above a grid that shows groups of near-duplicates."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...core.model.language import join_sentences, tr
from .clamped_label import ClampedLabel
from .controls import button, row

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.workspace.browsing.found import GroupCounts


class GroupsBar(QWidget):
    """Says what there is to weed out, and has a button for that."""

    keep_best_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.text = ClampedLabel(2)
        tip = tr("Leave out all but the largest and soundest image, in every group whose labels agree.")
        self.keep_best = button(tr("Keep the best of each"), self.keep_best_asked.emit, tip)
        self.setLayout(row((self.text, 1), self.keep_best))
        self.hide()

    def show_counts(self, counts: GroupCounts | None) -> None:
        """None hides it."""
        self.setVisible(counts is not None)
        if counts is None:
            return
        if counts.surplus:
            sentences = [tr("Keeping the best of each group leaves out {n:image|images}.", n=counts.surplus)]
        else:
            sentences = [] if counts.disagreeing else [tr("No group has more than one image left to be written.")]
        if counts.disagreeing:
            sentences.append(
                tr("The labels differ within {n:group|groups}, where you must choose.", n=counts.disagreeing)
            )
        self.text.setText(join_sentences(sentences))
        self.keep_best.setEnabled(counts.surplus > 0)
