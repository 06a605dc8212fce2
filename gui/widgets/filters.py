"""The controls that narrow a grid down to some of its images."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from ...core.model.causes import CAUSES
from ...core.model.language import tr
from ...core.model.problem_list import ProblemList
from .controls import Choice, button, named

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices, SampleIndex

    Condition = Callable[[], Indices]  # Gives the sorted indices of the images that meet it.

_ANY_PROBLEM = "any"
_MAX_CLASSES_OFFERED = 3000
_TYPING_PAUSE_MS = 200
_MIN_CONTROL_WIDTH_PX = 100
_MAX_TITLE_WIDTH_PX = 240


def meeting_all(conditions: list[Condition]) -> Indices:
    """The sorted indices of the images that meet every condition. There must be at least one."""
    import numpy as np

    indices = conditions[0]()
    for condition in conditions[1:]:
        indices = np.intersect1d(indices, condition(), assume_unique=True)
    return indices


class Filters(QObject):
    """A class, a problem and a search text, and one further condition that another page may set.

    `changed` and `clear_asked` are emitted only for what the user does.
    """

    changed = Signal()
    clear_asked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sample_index: SampleIndex | None = None
        self._problems = ProblemList()
        self._further_condition: Condition | None = None
        self.classes = Choice(tr("Class"), self._tell_of_change, tr("Show only this class."), characters=11)
        self.causes = Choice(
            tr("Problem"), self._tell_of_change, tr("Show only images with this problem."), characters=13
        )
        self.search = named(QLineEdit(), tr("Find"), tr("Show only images whose name or text holds this."))
        self.search.setPlaceholderText(tr("Find a name or text"))
        self.search.setClearButtonEnabled(True)
        self._typing_pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing_pause.timeout.connect(self.changed)
        self.search.textEdited.connect(lambda: self._typing_pause.start())
        self.clear_button = button(tr("Clear filters"), self.clear_asked.emit, tr("Show all images again."), "close")
        for control in (self.classes, self.causes, self.clear_button):
            control.setMinimumWidth(_MIN_CONTROL_WIDTH_PX)  # They give way to a side panel.

    def offer(self, sample_index: SampleIndex | None, problems: ProblemList) -> None:
        """Offer the classes and problems that there are. Without an index, the controls are disabled."""
        self._sample_index = sample_index
        self._problems = problems
        names = sorted(sample_index.class_counts)[:_MAX_CLASSES_OFFERED] if sample_index else []
        # A filter that an edit has emptied stays, or the next "Select all" would take every image.
        if self.classes.value is not None and self.classes.value not in names:
            names.append(self.classes.value)
        self.classes.offer({None: tr("All classes")} | {name: name for name in names}, self.classes.value)
        self.classes.setVisible(bool(names) or not sample_index)

        causes = {None: tr("All images"), _ANY_PROBLEM: tr("With any problem")}
        for code, group in problems.groups().items():
            if group.is_about_samples:
                causes[code] = tr(CAUSES[code].title)
        if self.causes.value not in causes:
            causes[self.causes.value] = tr(CAUSES[self.causes.value].title)
        self.causes.offer(causes, self.causes.value)
        for control in (self.classes, self.causes, self.search):
            control.setEnabled(sample_index is not None)

    def conditions(self) -> list[Condition]:
        """What an image must meet to be shown. The conditions may be evaluated on any thread."""
        conditions = [self._further_condition] if self._further_condition else []
        if not self._sample_index:
            return conditions
        if self.classes.value is not None:
            conditions.append(partial(self._sample_index.with_class, self.classes.value))
        if self.causes.value is not None:
            code = None if self.causes.value == _ANY_PROBLEM else self.causes.value
            conditions.append(partial(self._problems.samples, code))
        text = self.search.text().strip()
        if text:
            conditions.append(partial(self._sample_index.search, text))
        return conditions

    def reset(self, title: str = "", condition: Condition | None = None) -> None:
        """Clear every filter, but for `condition`. The button that clears it shows its `title`."""
        self._further_condition = condition
        self.classes.setCurrentIndex(0)
        self.causes.setCurrentIndex(0)
        self.search.clear()
        metrics = self.clear_button.fontMetrics()
        shortened = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, _MAX_TITLE_WIDTH_PX)
        self.clear_button.setText(shortened.replace("&", "&&") or tr("Clear filters"))

    def with_cause(self, code: str) -> Condition:
        """The condition of having this problem, among the problems that are on offer when it is evaluated."""
        return lambda: self._problems.samples(code)

    def _tell_of_change(self, _value: object) -> None:
        self.changed.emit()
