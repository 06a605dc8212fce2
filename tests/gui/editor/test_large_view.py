import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.gui.background import Background
from tfrecord_studio.gui.editor.large_view import LargeView
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail

SIDE = 3200


@pytest.fixture
def view(qtbot):
    view = LargeView()
    view.asked = []

    def thumbnail_at(position, max_side):
        view.asked.append(position)
        side = min(SIDE, max_side)
        image = QImage(side, side // 4, QImage.Format.Format_RGB32)
        image.fill(0)
        return Thumbnail(Sample(name=f"{position}.jpg", size=(SIDE, SIDE // 4)), image)

    view.resize(800, 500)
    view.show()
    view.open(1_000_000, thumbnail_at, 10)
    qtbot.waitUntil(lambda: all(map(view._is_loaded, (9, 10, 11, 12))))
    yield view
    view.close()
    for background in view.findChildren(Background):
        background.shut_down()


def test_the_neighbours_are_ready_before_they_are_asked_for(qtbot, view):
    assert view.asked == [10, 11, 12, 9]
    qtbot.keyClick(view.image, Qt.Key.Key_D)
    assert (view.name.text(), view.counter.text()) == ("11.jpg", "12 of 1,000,000")
    with qtbot.waitSignal(view.closed) as closed:
        qtbot.keyClick(view.image, Qt.Key.Key_Escape)
    assert (closed.args, view.image.image) == ([11], None)


def test_zooming_in_loads_more_pixels(qtbot, view):
    view.image.zoom(4)
    frame = view.image.frame
    qtbot.waitUntil(lambda: view.image.image.width() == SIDE)
    assert view.image.frame == frame
