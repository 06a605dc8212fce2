"""Keeping and sharing a job: its file, its command line and its report."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QFileDialog

from ...core.model.errors import StudioError
from ...core.model.job_file import command_line, load_job, save_job
from ...core.model.language import tr
from .. import jobs
from ..settings import Recent, Settings
from ..tasks import Runner
from ..widgets.dialogs import ask_save_path
from ..widgets.notices import Banner
from .choices import Choices
from .preview import Preview
from .run_bar import RunBar


class Saving(QObject):
    def __init__(self, settings: Settings, choices: Choices, preview: Preview, run: RunBar, banner: Banner) -> None:
        super().__init__(banner)
        self._settings, self._choices, self._preview, self._run = settings, choices, preview, run
        self._banner, self._reporter = banner, Runner(self)

    def open_job(self, path: Path) -> None:
        try:
            self._choices.load(load_job(path))
        except StudioError as error:
            self._banner.fail(error)
        else:
            self._settings.add_recent(Recent("job", (str(path),)))

    def pick_job(self) -> None:
        if not self._run.busy and (
            path := QFileDialog.getOpenFileName(self._banner, tr("Open a job…"), "", "*.toml")[0]
        ):
            self.open_job(Path(path))

    def save_job(self) -> None:
        job = self._choices.values
        if self._has_job() and (
            path := ask_save_path(self._banner, tr("Save the job…"), job.image_folder.parent / "job.toml")
        ):
            save_job(job, path)
            self._settings.add_recent(Recent("job", (str(path),)))
            self._banner.say(tr("Saved: {path}", path=path), "good")

    def copy_command(self) -> None:
        if self._has_job():
            QApplication.clipboard().setText(command_line(self._choices.values))
            self._banner.say(tr("The command line is on the clipboard."), "good")

    def save_report(self) -> None:
        job, checked = self._preview.job, self._preview.checked
        if not (job and checked):
            self._banner.say(tr("A report can be saved once the check has ended."))
        elif path := ask_save_path(self._banner, tr("Save a report…"), job.image_folder.parent / "report.html"):
            self._reporter.start(
                jobs.save_dataset_report,
                path,
                job,
                checked,
                self._preview.plan,
                self._run.report is not None,
                done=self._banner.saved,
                failed=self._banner.fail,
            )

    def _has_job(self) -> bool:
        if not self._choices.job:
            self._banner.say(tr("Choose an image folder first."))
        return self._choices.job is not None
