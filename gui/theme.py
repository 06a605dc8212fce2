"""The light and the dark look, and the icons."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from .. import resources
from .style_sheet import STYLE_SHEET

_ICON_FOLDER = Path(resources.__file__).with_name("icons")  # Style sheets need real paths.
_ICON_SIDE_PX = 16
_FADED_SIDE_PX = 2 * _ICON_SIDE_PX  # For dense screens.
_DISABLED_OPACITY = 0.35


class _Colours(NamedTuple):
    """The colours of one theme, as "#rrggbb"."""

    window: str
    base: str  # Behind fields, buttons and views.
    raised: str  # Behind what the mouse is over, and in place of a missing image.
    line: str
    text: str
    quiet: str  # Secondary text.
    faint: str  # Disabled text.
    accent: str
    selection: str
    good: str  # This and the next two are behind notices.
    warning: str
    error: str


_LIGHT = _Colours(
    window="#f4f5f8",
    base="#ffffff",
    raised="#eceef3",
    line="#d3d8e1",
    text="#1c2330",
    quiet="#5b6577",
    faint="#9aa3b2",
    accent="#2563eb",
    selection="#dbe7fe",
    good="#ddf5e4",
    warning="#fdf1d3",
    error="#fde3e1",
)
_DARK = _Colours(
    window="#1b1e25",
    base="#252932",
    raised="#2f3440",
    line="#414857",
    text="#e6e9ef",
    quiet="#a0a9ba",
    faint="#6b7485",
    accent="#3b76f0",
    selection="#2a3d66",
    good="#1d3d2a",
    warning="#453819",
    error="#4d2426",
)


def icon_path(name: str) -> str:
    return str(_ICON_FOLDER / f"{name}.svg")


def icon_image(name: str, side_px: int) -> QImage:
    """An icon's pixels, for a launcher. This needs no application."""
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(side_px, side_px, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(icon_path(name)).render(painter)
    return image


@cache
def icon(name: str) -> QIcon:
    """Qt's own disabled look is a lighter grey, which in the dark theme stands out more than the enabled one."""
    enabled = QIcon(icon_path(name))
    faded = QPixmap(_FADED_SIDE_PX, _FADED_SIDE_PX)
    faded.fill(Qt.GlobalColor.transparent)
    with QPainter(faded) as painter:
        painter.setOpacity(_DISABLED_OPACITY)
        enabled.paint(painter, faded.rect())
    small = faded.scaled(_ICON_SIDE_PX, _ICON_SIDE_PX, mode=Qt.TransformationMode.SmoothTransformation)
    for state in (QIcon.State.Off, QIcon.State.On):
        enabled.addPixmap(small, QIcon.Mode.Disabled, state)
        enabled.addPixmap(faded, QIcon.Mode.Disabled, state)
    return enabled


def apply_theme(choice: str) -> None:
    """Style the whole application. `choice` is "light", "dark", or empty to follow the system."""
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        return
    is_system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    is_dark = choice == "dark" if choice else is_system_dark
    colours = _DARK if is_dark else _LIGHT
    icon_folder = str(_ICON_FOLDER).replace("\\", "/")
    style_sheet = STYLE_SHEET.substitute(colours._asdict(), icons=icon_folder)
    if style_sheet == application.styleSheet():
        return
    application.setPalette(_palette(colours))
    application.setStyleSheet(style_sheet)


def _palette(colours: _Colours) -> QPalette:
    """The palette, for whatever the style sheet does not cover."""
    Role = QPalette.ColorRole
    text_roles = [Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText]
    colours_and_roles = [
        (colours.window, [Role.Window]),
        (colours.base, [Role.Base, Role.Button, Role.ToolTipBase, Role.Light]),
        (colours.raised, [Role.AlternateBase]),
        (colours.line, [Role.Mid, Role.Dark]),
        (colours.text, text_roles),
        (colours.quiet, [Role.PlaceholderText]),
        (colours.accent, [Role.Highlight, Role.Accent, Role.Link]),
        ("white", [Role.HighlightedText]),
    ]
    palette = QPalette(QColor(colours.window))
    for colour, roles in colours_and_roles:
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours.faint))
    return palette
