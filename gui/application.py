"""Starting Qt and the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ..core.model.job import absolute
from .crashes import CrashReporter
from .window import MainWindow


def prepare_process() -> None:
    sys.setswitchinterval(0.001)  # Each call from Qt into Python waits this long while a thread is busy.
    gc.freeze()  # Qt's many objects would make each full collection a visible pause.


def run_window(paths: list[str], demo: bool) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("TFRecord Studio")
    application.setDesktopFileName("tfrecord-studio")
    CrashReporter().install()
    for number in (signal.SIGINT, signal.SIGTERM):  # Either ends us at once; our processes follow.
        signal.signal(number, signal.SIG_DFL)
    prepare_process()
    window = MainWindow()
    window.show()
    opened: list[Path] = list(map(absolute, paths))
    if opened:
        QTimer.singleShot(0, lambda: window.open_demo(opened[0]) if demo else window.open_paths(opened))
    return application.exec()
