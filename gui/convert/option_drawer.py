"""The place at the right edge in which one panel of options at a time opens."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.controls import button, row
from .option_panels import OptionPanel, ReadingPanel, WritingPanel


class OptionDrawer(QWidget):
    """The `reading` and the `writing` panel, and a button for each, which the tab lays out. `toggled` says if one is open."""

    toggled = Signal(bool)

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self.reading = ReadingPanel(workspace.choices, workspace.preview)
        self.writing = WritingPanel(workspace.choices, workspace.preview)
        self._switches: dict[OptionPanel, QPushButton] = {}
        reading_tip = tr("Correct the task, format, encoding, columns and more.")
        self.reading_switch = self._add_switch(self.reading, tr("Import settings"), reading_tip)
        writing_tip = tr("Size, shuffling, shards, compression and more.")
        self.writing_switch = self._add_switch(self.writing, tr("More options"), writing_tip)
        self.setLayout(row(self.reading, self.writing))
        self.hide()

    def show_panel(self, wanted: OptionPanel | None) -> None:
        """Open this panel and close the other. None closes both."""
        # What gives way goes first. Beside the panel, if only for a moment, it would widen the window for good.
        self.hide()
        self.toggled.emit(wanted is not None)
        for panel, switch in self._switches.items():
            switch.setChecked(panel is wanted)
            panel.setVisible(panel is wanted)
        self.setVisible(wanted is not None)

    def show_setting(self, field: str) -> None:
        """Open the panel that has this field of the job. The import settings have those without an editor, such as `columns`."""
        panel = self.writing if field in self.writing.editors else self.reading
        self.show_panel(panel)
        if field in panel.editors:
            panel.focus_on(field)

    def _add_switch(self, panel: OptionPanel, title: str, tip: str) -> QPushButton:
        switch = button(title, lambda: self.show_panel(panel if switch.isChecked() else None), tip, "adjust")
        switch.setCheckable(True)
        self._switches[panel] = switch
        panel.close_asked.connect(partial(self.show_panel, None))
        return switch
