"""The light and the dark look, and the icons."""

from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

_COLOURS = {
    "window": ("#f4f5f8", "#1b1e25"),
    "base": ("#ffffff", "#252932"),
    "raised": ("#eceef3", "#2f3440"),
    "line": ("#d3d8e1", "#414857"),
    "text": ("#1c2330", "#e6e9ef"),
    "quiet": ("#5b6577", "#a0a9ba"),
    "faint": ("#9aa3b2", "#6b7485"),
    "accent": ("#2563eb", "#3b76f0"),
    "chosen": ("#dbe7fe", "#2a3d66"),
    "good": ("#ddf5e4", "#1d3d2a"),
    "warning": ("#fdf1d3", "#453819"),
    "error": ("#fde3e1", "#4d2426"),
}
_SHEET = Template("""
QLineEdit, QComboBox, QAbstractSpinBox { background: $base; border: 1px solid $line; border-radius: 6px;
    padding: 4px 6px; min-height: 18px; }
QComboBox { padding-right: 4px; combobox-popup: 0; }
QComboBox QLineEdit { border: none; padding: 0; min-height: 0; background: transparent; }
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: none; width: 20px; }
QComboBox::down-arrow, QAbstractSpinBox::down-arrow { image: url("$icons/down.svg"); width: 13px; height: 13px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 13px; height: 13px; }
QPushButton, QToolButton { background: $base; border: 1px solid $line; border-radius: 6px; padding: 5px 11px;
    min-height: 16px; }
QToolButton { padding: 4px; } QLineEdit QToolButton { border: none; padding: 0; background: none; }
QPushButton:hover, QToolButton:hover { background: $raised; }
QPushButton:checked, QToolButton:checked, QPushButton:pressed { background: $chosen; }
QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus, QPushButton:focus, QToolButton:focus,
    QAbstractItemView:focus { border-color: $accent; }
QPushButton::menu-indicator { image: url("$icons/down.svg"); width: 13px; height: 13px;
    subcontrol-origin: padding; subcontrol-position: center right; right: 6px; }
QPushButton[menu="true"] { padding-right: 22px; }
QPushButton[primary="true"] { background: $accent; border-color: $accent; color: white; font-weight: 600;
    padding: 7px 22px; }
QPushButton[primary="true"]:focus, QPushButton[primary="true"]:hover { border-color: $text; }
QPushButton:disabled, QComboBox:disabled, QLineEdit:disabled { background: $window; border-color: $line; color: $faint; }
QCheckBox::indicator, QTableView::indicator { width: 14px; height: 14px; border: 1px solid $faint; border-radius: 4px;
    background: $base; }
QCheckBox::indicator:checked, QTableView::indicator:checked { background: $accent; border-color: $accent;
    image: url("$icons/tick.svg"); }
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { padding: 6px 14px; border: none; border-bottom: 2px solid transparent; color: $quiet; }
QTabBar::tab:selected { color: $text; border-color: $accent; }
QTabBar::tab:hover, QTabBar::tab:selected:focus { background: $raised; }
QTableView, QListView, QPlainTextEdit, QGraphicsView { background: $base; border: 1px solid $line; border-radius: 6px; }
QTableView, QListView { selection-background-color: $chosen; selection-color: $text; outline: none; }
QListWidget::item { padding: 5px; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: $quiet; border: none; border-bottom: 1px solid $line;
    padding: 4px; }
QScrollArea { border: none; }
QScrollBar { background: transparent; } QScrollBar:vertical { width: 12px; } QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $line; border-radius: 4px; margin: 2px; min-height: 28px; min-width: 8px; }
QScrollBar::handle:hover { background: $faint; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: transparent; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QLabel[look="quiet"] { color: $quiet; } QLabel[look="strong"] { font-weight: 600; }
QLabel[look="title"] { font-size: 17px; font-weight: 600; }
QFrame[tone] { border-radius: 6px; background: $chosen; } QFrame[tone="good"] { background: $good; }
QFrame[tone="warning"] { background: $warning; } QFrame[tone="error"] { background: $error; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QFileDialog #backButton { qproperty-icon: url("$icons/previous.svg"); }
QFileDialog #forwardButton { qproperty-icon: url("$icons/next.svg"); }
QFileDialog #toParentButton { qproperty-icon: url("$icons/up.svg"); }
QToolTip { background: $base; color: $text; border: 1px solid $line; padding: 4px; }
""")
_ROLES = {
    "window": ("Window",),
    "base": ("Base", "Button", "ToolTipBase", "Light"),
    "raised": ("AlternateBase",),
    "line": ("Mid", "Dark"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "quiet": ("PlaceholderText",),
    "accent": ("Highlight", "Accent", "Link"),
}
_ICONS = files("tfrecord_studio.resources") / "icons"


def icon_path(name: str) -> str:
    return str(_ICONS / f"{name}.svg")


@cache
def icon(name: str) -> QIcon:
    return QIcon(icon_path(name))


def apply_theme(choice: str) -> None:
    """`choice` is light, dark, or "" for the system's."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        return
    dark = choice == "dark" or (not choice and application.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    colours = {name: pair[dark] for name, pair in _COLOURS.items()}
    sheet = _SHEET.substitute(colours, icons=str(_ICONS).replace("\\", "/"))
    if sheet == application.styleSheet():
        return
    palette = QPalette(QColor(colours["window"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(colours[name]))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours["faint"]))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(sheet)
