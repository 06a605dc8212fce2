"""The bar that says which code the records are for, how they are split, and where they go."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.controls import label, row
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice
from .option_editors import OptionEditor


class OutputBar(QWidget):
    """The target format, the split and the output, with the button `more` at the end."""

    def __init__(self, workspace: ConvertWorkspace, more: QWidget) -> None:
        super().__init__()
        self._choices = workspace.choices
        self._growth = workspace.growth
        self._target_formats = workspace.target_formats
        self.target_format = Choice(
            tr("Target format"), self._target_formats.choose, tr("The code that will read the records.")
        )
        self.resize_to = OptionEditor("resize", self._choices, 7)
        self.split = OptionEditor("split", self._choices, 14)
        self.output = PathField(
            tr("Output"), tr("A folder, or one file ending in .tfrecord"), "outputPath", folder=True
        )
        self.output.chosen.connect(self._choose_output)
        self.setLayout(
            row(
                label(tr("Target format"), "strong"),
                self.target_format,
                self.resize_to.widget,
                label(tr("Split")),
                self.split.widget,
                label(tr("Output"), "strong"),
                (self.output, 1),
                more,
            )
        )
        self._choices.options_changed.connect(self._show)
        for event in (workspace.preview.labels_parsed, workspace.preview.summarised, workspace.preview.failed):
            event.connect(self._show)
        self._show()

    def _show(self) -> None:
        titles = {layout: tr(title) for layout, title in self._target_formats.offered.items()}
        self.target_format.offer(titles, self._target_formats.chosen)
        self.resize_to.widget.setVisible(self._target_formats.needs_size)
        self.split.set_unset_title(tr("As before") if self._growth.keeps and self._growth.is_dealt else None)
        output = self._choices.values.output
        self.output.show_paths([output] if output else [])

    def _choose_output(self, paths: list[Path]) -> None:
        self._choices.set_output(paths[0] if paths else None)
