"""Keeping and sharing a job: its file, its command line and its report."""

from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

from ...core.model.errors import StudioError
from ...core.model.inputs import named_inputs, require_not_input
from ...core.model.job_file import command_line, load_job
from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..settings import Recent, Settings
from ..widgets.dialogs import ask_save_path
from ..widgets.notices import Banner


class Saving:
    """The Convert tab's commands that open or save a file. Each says in the banner how it went."""

    def __init__(self, settings: Settings, workspace: ConvertWorkspace, banner: Banner) -> None:
        self._settings = settings
        self._workspace = workspace
        self._banner = banner
        self._opened_job_files: list[Path] = []
        if error := settings.take_load_error():
            banner.fail(error)

    def open_job(self, path: Path) -> None:
        try:
            self._workspace.open_job(load_job(path))
        except StudioError as error:
            self._banner.fail(error)
        else:
            self._opened_job_files = [path]
            self._settings.add_recent(Recent("job", (str(path),)))

    def pick_job(self) -> None:
        if self._workspace.conversion.busy:
            return
        path, _ = QFileDialog.getOpenFileName(self._banner, tr("Open a job…"), "", "*.toml")
        if path:
            self.open_job(Path(path))

    def save_job(self) -> None:
        if not self._has_job():
            return
        path = ask_save_path(self._banner, tr("Save the job…"), self._beside_images("job.toml"))
        if not path:
            return
        try:
            self._workspace.conversion.save_job(self._workspace.whole_job(), path)
        except StudioError as error:
            self._banner.fail(error)
        else:
            self._settings.add_recent(Recent("job", (str(path),)))
            self._banner.say(tr("Saved: {path}", path=path), "good")

    def copy_command(self) -> None:
        if self._has_job():
            QApplication.clipboard().setText(command_line(self._workspace.whole_job()))
            self._banner.say(tr("The command line is on the clipboard."), "good")

    def save_report(self) -> None:
        preview = self._workspace.preview
        if preview.view is None or preview.view.checked is None or preview.checking:
            self._banner.say(tr("A report can be saved once the check has ended."))
            return
        path = ask_save_path(self._banner, tr("Save a report…"), self._beside_images("report.html"))
        if not path:
            return
        try:  # The files that were found unasked are many, and the process that writes the page looks at those.
            require_not_input(path, [*named_inputs(self._workspace.choices.values), *self._opened_job_files])
        except StudioError as error:
            self._banner.fail(error)
        else:
            self._workspace.save_report(path, done=self._banner.saved, failed=self._banner.fail)

    def _beside_images(self, name: str) -> Path:
        return self._workspace.choices.values.image_folder.parent / name

    def _has_job(self) -> bool:
        if self._workspace.choices.job is None:
            self._banner.say(tr("Choose an image folder first."))
            return False
        return True
