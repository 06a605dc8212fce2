"""The differences between the open records and their labels, each with its source line and record side by side."""

from PySide6.QtWidgets import QWidget

from ...core.model.language import Text, tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.browser import Browser
from ..widgets.controls import button, column, holder, label, page, row
from ..widgets.notices import Banner, OrHint
from ..widgets.path_field import PathField
from ..widgets.table import Table

_MAX_SIDE_CHARACTERS = 400


def _shortened(text: str) -> str:
    return text[:_MAX_SIDE_CHARACTERS] or "–"


def _lines(*texts: Text) -> str:
    return "\n".join(filter(None, map(str, texts)))


class ComparePage(QWidget):
    """Asks for images and labels, and lists the differences. Opening one shows its record in `browser`."""

    def __init__(self, workspace: ViewerWorkspace, browser: Browser) -> None:
        super().__init__()
        self._comparing = workspace.comparing
        self._browser = browser
        self.images = PathField(tr("Image folder"), tr("Choose, type or drop a folder"), folder=True)
        self.labels = PathField(tr("Labels"), tr("A file or folder; found by itself if empty"), files=True, folder=True)
        self.labels.near = self.images
        self.start = button(tr("Compare with labels"), self._compare, primary=True)
        inputs = row(label(tr("Image folder")), (self.images, 1), label(tr("Labels")), (self.labels, 1), self.start)

        self.result = Banner(closable=False)
        self.table = Table(tr("Differences"))
        self._source_side = label(wrap=True)
        self._record_side = label(wrap=True)
        source_column = column(label(tr("Source"), "quiet"), self._source_side, None)
        record_column = column(label(tr("Record"), "quiet"), self._record_side, None)
        differences = column((self.table, 1), row((source_column, 1), (record_column, 1)))
        self._pane = OrHint(holder(differences), "")
        self.setLayout(page(inputs, self.result, (self._pane, 1)))

        self.table.opened.connect(self._show_record)
        self.table.stepped.connect(self._show_sides)
        workspace.records.restarted.connect(self._clear)
        workspace.records.indexed.connect(self._offer_start)
        self._comparing.finished.connect(self._show_comparison)
        self._comparing.failed.connect(self.result.fail)
        self._clear()
        if workspace.records.is_indexed:
            self._offer_start()
            self._show_comparison()

    def _clear(self) -> None:
        self.result.hide()
        self.start.setEnabled(False)
        hint = tr("Choose the images and labels that these records were made from, to see every difference.")
        self._pane.show_hint(hint)

    def _offer_start(self) -> None:
        self.start.setEnabled(True)
        if self._comparing.image_folder:
            self.images.show_paths([self._comparing.image_folder])
            self.labels.show_paths(self._comparing.label_paths)

    def _compare(self) -> None:
        if not self.images.paths:
            self.result.say(tr("Choose an image folder first."))
            return
        self.result.hide()
        self._comparing.start(self.images.paths[0], self.labels.paths)

    def _show_comparison(self) -> None:
        comparison = self._comparing.comparison
        if comparison is None:
            return
        differences = comparison.differences
        count = len(differences)

        def cells(index: int) -> tuple[str, ...]:
            difference = differences[index]
            place = str(difference.source_place) or str(difference.record_place)
            return place, difference.source, difference.record, difference.problem.message

        widths = {tr("Where"): 26, tr("Source"): 26, tr("Record"): 26, tr("How the record differs"): 24}
        self.table.show_rows(widths, count, cells)
        self.table.go_to(0)
        text = tr(
            "{matched:image|images} matched with records; {count:difference|differences}.",
            matched=comparison.matched,
            count=count,
        )
        agreement = tr("The records hold exactly what the labels say.")
        if comparison.with_edits:
            text += " " + tr("The edits that the records were written with were applied to the labels first.")
            agreement = tr("The records hold exactly what the edited labels say.")
        left_out = comparison.left_out
        if len(left_out):
            text += " " + tr(
                "Skipped or left out, and so not looked for: {count:,}, such as {example}",
                count=len(left_out),
                example=left_out[0].describe(),
            )
        self.result.say(text, "warning" if count else "good")
        self._pane.show_content(count > 0, agreement)

    def _show_sides(self, index: int) -> None:
        comparison = self._comparing.comparison
        if comparison is None or index < 0:
            return
        difference = comparison.differences[index]
        self._source_side.setText(_lines(difference.source_place, _shortened(difference.source)))
        self._record_side.setText(
            _lines(difference.record_place, _shortened(difference.record), difference.problem.message)
        )

    def _show_record(self, index: int) -> None:
        comparison = self._comparing.comparison
        record_index = None if comparison is None else comparison.differences[index].problem.index
        if record_index is not None:
            self._browser.reveal(record_index)
