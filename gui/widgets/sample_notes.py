"""What the inspector says about one image: its problems, each with its remedies, and plain facts."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from ...core.model.causes import ACTIONS, EDIT_CODES
from ...core.model.colours import LegendEntry
from ...core.model.language import tr
from ...core.model.problem import Problem
from ...core.workspace.remedies import Remedies
from .controls import button, column, holder, label, named, row

_MAX_PROBLEMS = 8
_MAX_REMEDIES = 3
_MAX_LINE_CHARACTERS = 400
_MIN_SHARE_SHOWN = 0.01
_SPACING_PX = 4
_WORD_CHARACTERS = 24
_ZERO_WIDTH_SPACE = "\u200b"
_WORD_JOINER = "\u2060"


def _text(text: str, look: str = "") -> QWidget:
    """A label that wraps even within a long word, such as a path or a row of a table."""
    words = text[:_MAX_LINE_CHARACTERS].replace("\t", "  ").split(" ")
    breakable = (_ZERO_WIDTH_SPACE.join(word) if len(word) > _WORD_CHARACTERS else word for word in words)
    control = label(" ".join(breakable), look, wrap=True)
    control.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)  # A copy would hold those spaces.
    return control


def problem_line(problem: Problem) -> str:
    """What is done about a problem, and what it is. What the user has done needs no heading."""
    if problem.code in EDIT_CODES:
        return str(problem.message)
    return f"{tr(ACTIONS[problem.action])}: {problem.message}"


def _legend_words(entry: LegendEntry) -> str:
    share = "<1%" if entry.share < _MIN_SHARE_SHOWN else f"{entry.share:.0%}"
    return f"{entry.title[:_WORD_CHARACTERS]} ({share})"


def _legend_label(legend: Sequence[LegendEntry]) -> QWidget:
    """Each class of a mask after its colour. A line breaks only between two classes."""
    parts = []
    for entry in legend:
        mark = "▨" if entry.is_ignored else "□"
        if entry.colour:
            mark = f'<span style="color: {entry.colour}">■</span>'
        unbreakable = _WORD_JOINER.join(_legend_words(entry).replace(" ", "\N{NO-BREAK SPACE}"))
        parts.append(f"{mark}&nbsp;{html.escape(unbreakable)}")
    control = label(" &nbsp; ".join(parts), wrap=True)
    control.setTextFormat(Qt.TextFormat.RichText)
    control.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    return named(control, tr("Legend"), tr("The classes in the mask, each with its share of the pixels."))


class SampleNotes(QScrollArea):
    """`remedies` gives the buttons for a problem, from its code and the problem itself. `lines` has the texts on show."""

    def __init__(self, remedies: Remedies) -> None:
        super().__init__()
        named(self, tr("Source lines and problems"))
        self._remedies = remedies
        self.lines: list[str] = []
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_notes(self, problems: Sequence[Problem], facts: Sequence[str], legend: Sequence[LegendEntry] = ()) -> None:
        layout = column()
        layout.setSpacing(_SPACING_PX)
        self.lines = []
        offered: set[str] = set()
        for problem in problems[:_MAX_PROBLEMS]:
            self.lines.append(problem_line(problem))
            layout.addWidget(_text(self.lines[-1], "" if problem.action == "noted" else "strong"))
            for title, remedy in list(self._remedies(problem.code, problem).items())[:_MAX_REMEDIES]:
                if title not in offered:
                    offered.add(title)
                    layout.addLayout(row(button(title, remedy, tip=problem.remedy), None))
        if len(problems) > _MAX_PROBLEMS:
            facts = [tr("… and {count:,} more", count=len(problems) - _MAX_PROBLEMS), *facts]
        if legend:
            self.lines.append(", ".join(map(_legend_words, legend)))
            layout.addWidget(_legend_label(legend))
        self.lines += facts
        for fact in facts:
            layout.addWidget(_text(fact, "quiet"))
        layout.addStretch()
        if earlier := self.takeWidget():
            earlier.deleteLater()  # Not at once, since one of its buttons may be what has called us.
        self.setWidget(holder(layout))
