"""Each key's type, lengths and presence over all records."""

from PySide6.QtWidgets import QWidget

from ...core.model.language import tr
from ...core.workspace.viewer.records import OpenRecords
from ..widgets.controls import page
from ..widgets.notices import OrHint
from ..widgets.table import Table


class SchemaPage(QWidget):
    """A table with a row for each feature key that the audit has seen."""

    def __init__(self, records: OpenRecords) -> None:
        super().__init__()
        self._records = records
        self.table = Table(tr("Schema"))
        self._pane = OrHint(self.table, "")
        self.setLayout(page(self._pane))
        records.restarted.connect(self._show)
        records.audited.connect(self._show)
        self._show()

    def _show(self) -> None:
        report = self._records.report
        if report is None:
            self._pane.show_hint(tr("The schema appears when every record has been looked at."))
            return
        rows = []
        for key, summary in report.features.items():
            presence = f"{summary.records:,} ({summary.records / report.records:.0%})"
            rows.append((key, summary.type, summary.lengths, summary.byte_lengths, presence))
        widths = {
            tr("Key"): 44,
            tr("Type"): 12,
            tr("Values per record"): 20,
            tr("Bytes per value"): 22,
            tr("In records"): 12,
        }
        self.table.show_rows(widths, len(rows), rows.__getitem__)
        self._pane.show_content(bool(rows), tr("These records have no features."))
