"""Step 4: which reader the records are for, and where they go."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.model.language import N_, tr
from ...core.workspace.convert.choices import Choices
from ..widgets.controls import Choice, label, row
from ..widgets.path_field import PathField
from .option_editors import OptionEditor

_READERS = {
    "classification": N_("Keras and tf.data"),
    "raw": N_("Tutorial code (img_raw, label)"),
    "detection": N_("Object Detection API"),
    "ocr": N_("OCR (ASTER, attention_ocr)"),
}
_TUTORIAL_SIZE = 227, 227


class OutputBar(QWidget):
    def __init__(self, choices: Choices, more: QWidget) -> None:
        super().__init__()
        self._choices, self._task = choices, "classification"
        self.reader = Choice(tr("Target format"), self._choose_reader, tr("The code that will read the records."))
        self.resize_to, self.split = OptionEditor("resize", choices, 7), OptionEditor("split", choices, 14)
        self.output = PathField(
            tr("Output"), tr("A folder, or one file ending in .tfrecord"), "outputPath", folder=True
        )
        self.output.chosen.connect(lambda paths: choices.set_output(paths[0] if paths else None))
        self.setLayout(
            row(
                label(tr("Target format"), "strong"),
                self.reader,
                self.resize_to.widget,
                label(tr("Split")),
                self.split.widget,
                label(tr("Output"), "strong"),
                (self.output, 1),
                more,
            )
        )
        choices.options_changed.connect(self._show)
        self._show()

    def show_task(self, task: str) -> None:
        self._task, layout = task, self._choices.values.layout
        if layout == "raw" and task != "classification":
            self._choices.set(layout=None, resize=None)
        self._show()

    def _show(self) -> None:
        job, has_boxes = self._choices.values, self._task == "detection"
        readers = {name: tr(title) for name, title in _READERS.items() if (name == "detection") == has_boxes}
        self.reader.offer(readers, job.layout or self._task)
        self.resize_to.widget.setVisible(job.layout == "raw")
        self.output.show_paths([job.output] if job.output else [])

    def _choose_reader(self, reader: str) -> None:
        job = self._choices.values
        wanted = "classification" if reader == "raw" else reader
        task = job.task if wanted == self._task else wanted
        if reader == "raw":  # Tutorials read one plain file.
            self._choices.set(
                task=task,
                layout="raw",
                resize=job.resize or _TUTORIAL_SIZE,
                max_side=None,
                compression="none",
                shards=None,
            )
            if not self._choices.values.single_file and (output := self._choices.values.output):
                self._choices.set_output(Path(output) / "train.tfrecord")
        else:
            self._choices.set(task=task, layout=None, resize=None if job.layout == "raw" else job.resize)
