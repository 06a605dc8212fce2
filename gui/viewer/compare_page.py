"""Comparing the open records with labels: each difference, with source line and record side by side."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...core.model.job import Job
from ...core.model.language import tr
from .. import jobs
from ..tasks import Runner
from ..widgets.browser import Browser
from ..widgets.controls import button, column, holder, label, page, row
from ..widgets.notices import Banner, OrHint
from ..widgets.path_field import PathField
from ..widgets.table import Table
from .session import Session

if TYPE_CHECKING:
    from ...core.inspection.compare import Comparison


class ComparePage(QWidget):
    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__()
        self._session, self._browser, self.runner = session, browser, Runner(self)
        self.comparison: Comparison | None = None
        self.images = PathField(tr("Image folder"), tr("Choose, type or drop a folder"), folder=True)
        self.labels = PathField(tr("Labels"), tr("A file or folder; found by itself if empty"), files=True, folder=True)
        self.labels.near = self.images
        self.start = button(tr("Compare with labels"), self._compare, primary=True)
        self.verdict, self.table = Banner(closable=False), Table(tr("Differences"))
        self.table.opened.connect(self._show_record)
        self.table.stepped.connect(self._show_sides)
        self._sides = label(wrap=True), label(wrap=True)
        sides = [
            column(label(title, "quiet"), side, None)
            for title, side in zip((tr("Source"), tr("Record")), self._sides, strict=True)
        ]
        self._hint = tr("Choose the images and labels that these records were made from, to see every difference.")
        self._pane = OrHint(holder(column((self.table, 1), row((sides[0], 1), (sides[1], 1)))), self._hint)
        inputs = row(label(tr("Image folder")), (self.images, 1), label(tr("Labels")), (self.labels, 1), self.start)
        self.setLayout(page(inputs, self.verdict, (self._pane, 1)))
        session.opened.connect(self._clear)
        session.indexed.connect(self._suggest)

    def _clear(self) -> None:
        self.runner.cancel()
        self.verdict.hide()
        self.start.setEnabled(False)
        self._pane.show_hint(self._hint)

    def _suggest(self) -> None:
        """Our manifest knows where the records came from."""
        self.start.setEnabled(True)
        if (records := self._session.records) is not None and (manifest := records.files[0].manifest):
            folder = records.files[0].path.parent
            self.images.show_paths([(folder / str(manifest.options.get("images", ""))).resolve()])
            self.labels.show_paths([(folder / str(path)).resolve() for path in manifest.options.get("labels", [])])

    def _compare(self) -> None:
        if not self.images.paths:
            self.verdict.say(tr("Choose an image folder first."))
            return
        self.verdict.hide()
        job = Job(self.images.paths[0], self.labels.paths)
        self.runner.start(jobs.compare, self._session.records, job, done=self._show, failed=self.verdict.fail)

    def _show(self, comparison: "Comparison") -> None:
        self.comparison, differences = comparison, comparison.differences

        def cells(place: int) -> tuple[object, ...]:
            difference = differences[place]
            return difference.problem.place, difference.source, difference.record, difference.problem.message

        widths = {tr("Where"): 30, tr("Source"): 36, tr("Record"): 36, tr("Difference"): 20}
        self.table.show_rows(widths, len(differences), cells)
        self.table.go_to(0)
        text = tr(
            "{matched:image|images} matched with records; {count:difference|differences}.",
            matched=comparison.matched,
            count=len(differences),
        )
        if len(comparison.left_out):
            text += " " + tr(
                "Not expected in the records: {count:,}, such as {example}",
                count=len(comparison.left_out),
                example=comparison.left_out[0].describe(),
            )
        self.verdict.say(text, "warning" if len(differences) else "good")
        self._pane.show_content(len(differences) > 0, tr("The records hold exactly what the labels say."))

    def _show_sides(self, place: int) -> None:
        if self.comparison and place >= 0:
            difference = self.comparison.differences[place]
            self._sides[0].setText(difference.source[:400] or "–")
            self._sides[1].setText(f"{difference.record[:400] or '–'}\n{difference.problem.message}")

    def _show_record(self, place: int) -> None:
        if self.comparison and (index := self.comparison.differences[place].problem.index) is not None:
            self._browser.reveal(index)
