"""An exception that nobody caught becomes a dialog and a line in the log, and the app lives on."""

import faulthandler
import logging
import platform
import sys
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from ..core.model.errors import StudioError, from_os_error
from ..core.model.folders import log_folder
from ..core.model.language import tr
from .widgets.dialogs import tell


def log_path() -> Path:
    return log_folder() / "tfrecord-studio.log"


class CrashDialog(QMessageBox):
    def __init__(self, details: str) -> None:
        super().__init__(QMessageBox.Icon.Critical, "TFRecord Studio", "", parent=QApplication.activeWindow())
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(tr("Something went wrong that should not have. Your files are unchanged, and you can go on."))
        self.setInformativeText(tr("The details are also in {path}", path=log_path()))
        self.setDetailedText(details)
        self.addButton(QMessageBox.StandardButton.Close)
        copy = self.addButton(tr("Copy details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))


class CrashReporter:
    def __init__(self) -> None:
        self.dialog: CrashDialog | None = None

    def install(self) -> None:
        handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", errors="replace")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
        if handler.stream:
            faulthandler.enable(handler.stream)
        sys.excepthook = self.report

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        details = (
            f"{platform.platform()}, Python {platform.python_version()}\n{''.join(traceback.format_exception(error))}"
        )
        logging.getLogger(__name__).error("%s", details)
        if isinstance(error, StudioError | OSError):  # These explain themselves.
            tell(QApplication.activeWindow(), str(from_os_error(error) if isinstance(error, OSError) else error))
        elif not (self.dialog and self.dialog.isVisible()):  # An error in painting comes again at every repaint.
            self.dialog = CrashDialog(details)
            self.dialog.show()
