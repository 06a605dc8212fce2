"""Keeping and sharing a job: its file, its corrected labels, its command line and its report."""

from pathlib import Path

from PySide6.QtWidgets import QApplication, QFileDialog

from ...core.model.disk import on_disk
from ...core.model.errors import StudioError
from ...core.model.inputs import named_inputs, require_not_input
from ...core.model.job_file import NeedsJobFile, command_line, load_job
from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..settings import Recent, Settings
from ..widgets.dialogs import ask, ask_save_path
from ..widgets.notices import Banner
from .label_saving import save_corrected_labels


class Saving:
    """The Convert tab's commands that open or save a file. Each says in its `banner` how it went."""

    def __init__(self, settings: Settings, workspace: ConvertWorkspace) -> None:
        self._settings = settings
        self._workspace = workspace
        self.banner = Banner()
        self._opened_job_files: list[Path] = []
        workspace.choices.sources_chosen.connect(self.banner.hide)
        if error := settings.take_load_error():
            self.banner.fail(error)

    def open_job(self, path: Path) -> None:
        try:
            self._workspace.open_job(load_job(path))
        except StudioError as error:
            self.banner.fail(error)
        else:
            self._opened_job_files = [path]
            self._settings.add_recent(Recent("job", (str(path),)))

    def pick_job(self) -> None:
        if self._workspace.conversion.busy:
            return
        path, _ = QFileDialog.getOpenFileName(self.banner, tr("Open a job…"), "", "*.toml")
        if path:
            self.open_job(Path(path))

    def save_job(self) -> Path | None:
        """Returns the job file, if one was saved."""
        if not self._has_job():
            return None
        path = ask_save_path(self.banner, tr("Save the job…"), self._beside_images("job.toml"))
        if not path:
            return None
        try:
            self._workspace.conversion.save_job(self._workspace.whole_job(), path)
        except StudioError as error:
            self.banner.fail(error)
            return None
        self._settings.add_recent(Recent("job", (str(path),)))
        self.banner.say(tr("Saved: {path}", path=path), "good")
        return path

    def save_labels(self) -> None:
        if self._has_job():
            save_corrected_labels(self.banner.window(), self._workspace, self.banner)

    @property
    def can_discard_edits(self) -> bool:
        return self._workspace.has_edits and not self._workspace.conversion.busy

    def discard_edits(self) -> None:
        question = tr("Discard all your edits of this dataset? Undo brings them back until the window is closed.")
        if ask(self.banner, question, {"discard": tr("Discard edits")}, tr("Cancel")):
            self._workspace.discard_edits()

    def copy_command(self, job_file: Path | None = None) -> None:
        if not self._has_job():
            return
        try:
            command = command_line(self._workspace.whole_job(), job_file)
        except NeedsJobFile:
            message = tr(
                "A command line cannot hold these edits. Save the job, and the command that runs it is copied."
            )
            self.banner.say(message, "info", {tr("Save the job…"): self._save_job_and_copy_command})
        else:
            QApplication.clipboard().setText(command)
            self.banner.say(tr("The command line is on the clipboard."), "good")

    def save_report(self) -> None:
        preview = self._workspace.preview
        if preview.view is None or preview.view.checked is None or preview.checking:
            self.banner.say(tr("A report can be saved once the check has ended."))
            return
        path = ask_save_path(self.banner, tr("Save a report…"), self._beside_images("report.html"))
        if not path:
            return
        try:  # The files that were found unasked are many, and the process that writes the page looks at those.
            require_not_input(path, [*named_inputs(self._workspace.choices.values), *self._opened_job_files])
        except StudioError as error:
            self.banner.fail(error)
        else:
            self._workspace.save_report(path, done=self.banner.saved, failed=self.banner.fail)

    def _save_job_and_copy_command(self) -> None:
        if path := self.save_job():
            self.copy_command(path)

    def _beside_images(self, name: str) -> Path:
        return on_disk(self._workspace.choices.values.images).parent / name

    def _has_job(self) -> bool:
        if self._workspace.choices.job is None:
            self.banner.say(tr("Choose an image folder first."))
            return False
        return True
