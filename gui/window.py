"""The main window: two tabs, and what passes between them."""

import os
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget

from ..core.model.folders import data_folder
from ..core.model.language import set_language, tr
from .background import Background
from .convert.tab import ConvertTab
from .menus import build_menus
from .settings import Recent, Settings
from .tasks import Runner
from .theme import apply_theme, icon
from .viewer.tab import ViewerTab
from .widgets.dialogs import ask, tell
from .widgets.path_field import dropped_paths

_FILES_LOOKED_AT = 200
_ROOM_FOR_FRAME = QSize(4, 40)


def _holds_records(path: Path) -> bool:
    from ..core.labels.listing import has_image_suffix
    from ..core.recordset.finding import is_record_file

    if not path.is_dir():
        return is_record_file(path) or not path.exists()  # What does not exist is a pattern.
    with os.scandir(path) as found:
        entries = list(islice(found, _FILES_LOOKED_AT))
    if any(has_image_suffix(entry.name) or (entry.is_dir() and entry.name[0] != ".") for entry in entries):
        return False
    return any(is_record_file(Path(entry)) for entry in entries)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        self._qt_texts = QTranslator(self)
        self.setWindowTitle("TFRecord Studio")
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._build()
        apply_theme(self.settings.theme)  # Afterwards: under a style sheet, each nesting polishes every widget again.
        if not self.restoreGeometry(self.settings.geometry):
            self.resize(
                (self.screen().availableSize() - _ROOM_FOR_FRAME)
                .boundedTo(QSize(1280, 860))
                .expandedTo(QSize(1000, 600))
            )

    def _build(self) -> None:
        language = self.settings.language or ("zh_CN" if QLocale.system().uiLanguages()[0].startswith("zh") else "en")
        set_language(language)
        QApplication.removeTranslator(self._qt_texts)
        if self._qt_texts.load(f"qtbase_{language}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            QApplication.installTranslator(self._qt_texts)
        self.tabs = QTabWidget()
        self.tabs.setObjectName("tabs")
        self.convert, self.viewer = ConvertTab(self.settings), ViewerTab(self.settings)
        self.tabs.addTab(self.convert, icon("convert"), tr("Convert"))
        self.tabs.addTab(self.viewer, icon("view"), tr("Viewer"))
        self.setCentralWidget(self.tabs)
        self.convert.demo_asked.connect(self.open_demo)
        self.convert.run.starting.connect(self.viewer.release)
        self.convert.run.written.connect(self.viewer.open_written)
        self.convert.run.viewer_asked.connect(self._view_written)
        self.viewer.verdict.spoke.connect(self.convert.run.show_tensorflow)
        build_menus(self)

    @property
    def current_tab(self) -> ConvertTab | ViewerTab:
        return self.viewer if self.tabs.currentIndex() else self.convert

    def _view_written(self, files: list[Path]) -> None:
        if not self.viewer.shows(files):
            self.viewer.open_written(files)
        self.tabs.setCurrentWidget(self.viewer)

    def open_paths(self, paths: list[Path]) -> None:
        """Record files, a job file, or an image folder and labels: whatever the paths turn out to be."""
        if paths[0].suffix.lower() != ".toml" and (self.current_tab is self.viewer or all(map(_holds_records, paths))):
            self.tabs.setCurrentWidget(self.viewer)
            self.viewer.open(paths)
        elif not self.convert.run.busy:
            self.tabs.setCurrentWidget(self.convert)
            self.convert.open_paths(paths)

    def open_recent(self, item: Recent) -> None:
        self.tabs.setCurrentWidget(self.viewer if item.kind == "records" else self.convert)
        paths = list(map(Path, item.paths))
        if item.kind != "dataset":
            self.open_paths(paths)
        elif not self.convert.run.busy:
            self.convert.sources.choose(paths[0], paths[1:])

    def open_demo(self, folder: Path | None = None) -> None:
        from ..core.conversion.demo import make_demo

        if self.convert.run.busy:
            return
        job = make_demo(folder or data_folder() / "demo")
        self.tabs.setCurrentWidget(self.convert)
        self.convert.choices.load(job)
        if job.output and Path(job.output).exists():
            self.viewer.open([Path(job.output)])

    def choose_theme(self, theme: str) -> None:
        self.settings.theme = theme
        apply_theme(theme)

    def _follow_system_theme(self) -> None:
        apply_theme(self.settings.theme)

    def choose_language(self, language: str) -> None:
        self.settings.language = language
        if self.convert.run.busy:
            tell(self, tr("The language changes at the next start, since a conversion is running."))
        else:
            QTimer.singleShot(0, self, self._rebuild)  # Not from within the menu that is about to go.

    def _rebuild(self) -> None:
        job, records, tab = self.convert.choices.job, self.viewer.path.paths, self.tabs.currentIndex()
        self._stop_work()
        self._build()
        self.tabs.setCurrentIndex(tab)
        if job:
            self.convert.choices.load(job)
        if records:
            self.viewer.open(records)

    def _stop_work(self) -> None:
        self.viewer.session.close()
        for timer in self.tabs.findChildren(QTimer):
            timer.stop()
        for runner in self.findChildren(Runner):
            runner.cancel()
        for runner in self.findChildren(Runner):
            runner.shut_down()
        for background in self.findChildren(Background):
            background.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := dropped_paths(event):
            self.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.convert.run.busy or self.viewer.saving.runner.busy:
            question = tr("A job is still running. Stop it and close? Earlier output stays as it is.")
            if ask(self, question, {"stop": tr("Stop and close")}, tr("Keep working")) is None:
                event.ignore()
                return
        self.settings.geometry = bytes(self.saveGeometry().data())
        self.settings.options = self.convert.choices.habits()
        self.settings.save()
        self._stop_work()
        event.accept()
