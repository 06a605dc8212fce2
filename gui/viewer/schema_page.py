"""Each key's type, lengths and presence over all records."""

from PySide6.QtWidgets import QWidget

from ...core.model.language import tr
from ..widgets.controls import page
from ..widgets.notices import OrHint
from ..widgets.table import Table
from .session import Session


class SchemaPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.table = session, Table(tr("Schema"))
        self._pane = OrHint(self.table, "")
        self.setLayout(page(self._pane))
        session.opened.connect(self._show)
        session.audited.connect(self._show)

    def _show(self) -> None:
        if not (report := self._session.report):
            self._pane.show_hint(tr("The schema appears when every record has been looked at."))
            return
        rows = [
            (key, one.type, one.lengths, one.byte_lengths, f"{one.records:,} ({one.records / report.records:.0%})")
            for key, one in report.features.items()
        ]
        widths = {
            tr("Key"): 44,
            tr("Type"): 12,
            tr("Values per record"): 20,
            tr("Bytes per value"): 22,
            tr("In records"): 12,
        }
        self.table.show_rows(widths, len(rows), rows.__getitem__)
        self._pane.show_content(bool(rows), tr("These records have no features."))
