import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from tfrecord_studio.gui.widgets.class_picker import ClassPicker

CLASSES = {"carpet": 1, "car": 2, "Dog": 3, "potted plant": None}
UP, DOWN = Qt.Key.Key_Up, Qt.Key.Key_Down


@pytest.mark.parametrize(
    ("current", "typed", "keys", "expected"),
    [
        ("Dog", "", [], "Dog"),
        ("Dog", "", [DOWN, DOWN], "potted plant"),
        ("Dog", "ca", [], "car"),  # The shortest that starts so.
        ("Dog", "dog", [], "Dog"),
        ("Dog", "dog", [UP, UP], "dog"),  # The new class is always the first row.
        ("", "plant", [], "plant"),
        ("", "plant", [DOWN], "potted plant"),
        ("", " <b>bus</b> ", [], "<b>bus</b>"),
        ("gone", "", [], "gone"),
        ("Dog", "  ", [], None),
    ],
)
def test_enter_takes_the_highlighted_class(qtbot, current, typed, keys, expected):
    parent = QWidget()
    qtbot.addWidget(parent)
    picker = ClassPicker(parent, CLASSES, current)
    picker.show()
    qtbot.keyClicks(picker.field, typed)
    for key in [*keys, Qt.Key.Key_Return]:
        qtbot.keyClick(picker.field, key)
    assert (picker.name, bool(picker.result())) == (expected, expected is not None)
