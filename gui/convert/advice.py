"""The banner over the preview: one message at a time, with its remedy as a button."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from ...core.model.dataset import Dataset, LabelSet
from ...core.model.errors import StudioError
from ...core.model.language import tr
from ..desktop import open_file
from ..widgets.notices import Banner
from .choices import Choices
from .preview import Preview
from .sources import Sources


class Advice(Banner):
    adjusting_asked = Signal()

    def __init__(self, choices: Choices, preview: Preview, sources: Sources) -> None:
        super().__init__()
        self._choices, self._preview, self._sources = choices, preview, sources
        choices.refused.connect(self.fail)
        preview.restarted.connect(self.hide)
        preview.planned.connect(self._advise)
        preview.failed.connect(self._explain)

    def _advise(self) -> None:
        """The one thing most worth saying: an error, the likely cause of mass failure, or a guess to confirm."""
        checked, plan = self._preview.checked, self._preview.plan
        if not (checked and plan):
            if self._preview.error:
                self.fail(self._preview.error)
            return
        problems, folder = checked.dataset.problems, checked.dataset.detected.better_folder
        groups, adjust = problems.groups(), {tr("Import settings"): self.adjusting_asked.emit}
        failing = len(checked.sample_index) - checked.written - len(groups.get("left-out", ()))
        if (2 * failing >= len(checked.sample_index) or folder) and (cause := checked.likely_cause()):
            self.say(
                cause, "warning", {tr("Use that folder"): partial(self._sources.move_to, folder)} if folder else adjust
            )
        elif not len(checked.sample_index):
            self.say(tr("The labels, or the slice taken of them, name no image."), "warning", adjust)
        elif "guess-uncertain" in groups:
            self.say(
                f"{groups['guess-uncertain'][0].message} {tr('Does the preview look right?')}",
                "info",
                {tr("Yes"): self.hide} | adjust,
            )
        elif "label-map-differs" in groups:
            other = groups["label-map-differs"][0]
            self.say(other.describe(), "warning", {tr("Use its ids"): partial(self._choices.set, label_map=other.file)})
        elif labels := self._label_file_passed_over(checked.dataset):
            self.say(
                tr(
                    "The folders' names are taken as the classes, but {name} fits these images too.",
                    name=labels.paths[0].name,
                ),
                "info",
                {tr("Use that file"): partial(self._sources.switch_labels, labels)},
            )
        elif plan.problems:
            self.say(" ".join(problem.message for problem in plan.problems))
        else:
            self.hide()

    def _label_file_passed_over(self, dataset: Dataset) -> LabelSet | None:
        job, found = self._choices.values, dataset.detected
        if found.labels.format != "folders" or job.format or job.leave_out or job.relabel:
            return None
        return next((other for other in found.alternatives if other.paths), None)

    def _explain(self, error: StudioError | None) -> None:
        if error:
            actions: dict[str, Callable[[], object]] = {tr("Choose label files…"): self._sources.labels.pick_files}
            if error.problem.code == "labels-unreadable" and error.problem.file and Path(error.problem.file).is_file():
                actions = {
                    tr("Open label file"): partial(open_file, error.problem.file),
                    tr("Reload"): self._preview.reload,
                }
            if self._choices.undo.canUndo():
                actions[tr("Undo")] = self._choices.undo.undo
            self.say(str(error), "warning" if error.problem.code == "nothing-to-write" else "error", actions)
