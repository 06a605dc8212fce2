"""The main window: two tabs, and what passes between them."""

from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QTabWidget

from ..core.model.folders import data_folder
from ..core.model.language import set_language, tr
from ..core.workspace.convert.workspace import ConvertWorkspace
from ..core.workspace.paths import is_records
from .background import Background
from .convert.tab import ConvertTab
from .main_loop import QtLoop
from .menus import Menus, WindowCommands
from .settings import Recent, Settings
from .tasks import Runner
from .theme import apply_theme, icon
from .viewer.tab import ViewerTab
from .widgets.dialogs import ask, tell
from .widgets.path_field import dropped_paths

_ROOM_FOR_FRAME = QSize(4, 40)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        self._loop = QtLoop(self)
        self._convert_workspace = ConvertWorkspace(self._loop, self.settings.options)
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
        self.convert = ConvertTab(self.settings, self._convert_workspace)
        self.viewer = ViewerTab(self.settings)
        self.tabs.addTab(self.convert, icon("convert"), tr("Convert"))
        self.tabs.addTab(self.viewer, icon("view"), tr("Viewer"))
        self.setCentralWidget(self.tabs)
        self.convert.demo_asked.connect(self.open_demo)
        conversion = self._convert_workspace.conversion
        conversion.starting.connect(self.viewer.release)
        conversion.finished.connect(lambda: self.viewer.open_written(conversion.files))
        self.convert.run.viewer_asked.connect(self._view_written)
        self.viewer.verdict.spoke.connect(self.convert.run.show_tensorflow)
        commands = WindowCommands(
            open_recent=self.open_recent,
            open_demo=self.open_demo,
            choose_theme=self.choose_theme,
            choose_language=self.choose_language,
        )
        self._menus = Menus(
            self, tabs=self.tabs, convert=self.convert, viewer=self.viewer, settings=self.settings, commands=commands
        )

    @property
    def current_tab(self) -> ConvertTab | ViewerTab:
        return self.viewer if self.tabs.currentIndex() else self.convert

    def _view_written(self, files: list[Path]) -> None:
        if not self.viewer.shows(files):
            self.viewer.open_written(files)
        self.tabs.setCurrentWidget(self.viewer)

    def open_paths(self, paths: list[Path]) -> None:
        """Record files, a job file, or an image folder and labels: whatever the paths turn out to be."""
        if paths[0].suffix.lower() != ".toml" and (self.current_tab is self.viewer or all(map(is_records, paths))):
            self.tabs.setCurrentWidget(self.viewer)
            self.viewer.open(paths)
        elif not self._convert_workspace.conversion.busy:
            self.tabs.setCurrentWidget(self.convert)
            self.convert.open_paths(paths)

    def open_recent(self, item: Recent) -> None:
        self.tabs.setCurrentWidget(self.viewer if item.kind == "records" else self.convert)
        paths = list(map(Path, item.paths))
        if item.kind != "dataset":
            self.open_paths(paths)
        elif not self._convert_workspace.conversion.busy:
            self._convert_workspace.choose(paths[0], paths[1:])

    def open_demo(self, folder: Path | None = None) -> None:
        if self._convert_workspace.conversion.busy:
            return
        job = self._convert_workspace.load_demo(folder or data_folder() / "demo")
        self.tabs.setCurrentWidget(self.convert)
        if job.output and Path(job.output).exists():
            self.viewer.open([Path(job.output)])

    def choose_theme(self, theme: str) -> None:
        self.settings.theme = theme
        apply_theme(theme)

    def _follow_system_theme(self) -> None:
        apply_theme(self.settings.theme)

    def choose_language(self, language: str) -> None:
        self.settings.language = language
        if self._convert_workspace.conversion.busy:
            tell(self, tr("The language changes at the next start, since a conversion is running."))
        else:
            QTimer.singleShot(0, self, self._rebuild)  # Not from within the menu that is about to go.

    def _rebuild(self) -> None:
        records = self.viewer.path.paths
        tab = self.tabs.currentIndex()
        self._convert_workspace.disconnect_listeners()
        self._stop_work()
        self._build()
        self.tabs.setCurrentIndex(tab)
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
        if self._convert_workspace.conversion.busy or self.viewer.saving.runner.busy:
            question = tr("A job is still running. Stop it and close? Earlier output stays as it is.")
            if ask(self, question, {"stop": tr("Stop and close")}, tr("Keep working")) is None:
                event.ignore()
                return
        self.settings.geometry = bytes(self.saveGeometry().data())
        self.settings.options = self.convert.choices.preferences()
        self.settings.save()
        self._convert_workspace.close()
        self._stop_work()
        event.accept()
