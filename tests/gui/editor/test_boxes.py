import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from making import by_name, encoded, exif, tf_records, write, write_photos
from tfrecord_studio.core.model.status import Status
from tfrecord_studio.core.workspace.convert.editable import ImageRef
from tfrecord_studio.gui.editor.page import Stop

CAR = ("car", 20.25, 20.5, 120.75, 90.125)
DOG = ("dog", 50, 40, 80, 70)
ROWS = """filename,class,xmin,ymin,xmax,ymax
a.jpg,car,20.25,20.5,120.75,90.125
a.jpg,dog,50,40,80,70
b.jpg,dog,10,10,60,60
faulty.jpg,car,30,30,30,60
faulty.jpg,car,300,10,340,40
faulty.jpg,car,90,80,60,50
faulty.jpg,car,150,20,230,60
faulty.jpg,,10,70,40,90
faulty.jpg,dog,100,70,140,95
missing.jpg,dog,10,10,60,60
turned.jpg,dog,10,10,30,30
"""


def street(folder):
    images = write_photos(folder / "images", ["a.jpg", "b.jpg", "faulty.jpg", "new.jpg"], (200, 100))
    # Large, and stored on its side. Upright it is 1500×3000, with a white square from (300, 600) to (900, 1200).
    upright = Image.new("L", (1500, 3000))
    upright.paste(255, (300, 600, 900, 1200))
    write(images / "turned.jpg", encoded(upright.transpose(Image.Transpose.ROTATE_90), exif=exif(6)))
    return images, write(folder / "labels.csv", ROWS)


def yolo(folder):
    write(folder / "labels" / "a.txt", "0 0.5123457 0.5 0.3333333 0.4444444\n")
    return write_photos(folder / "images", ["a.jpg"], (200, 100)), folder / "labels"


@pytest.fixture
def user(labelling):
    labeller = labelling(street)
    labeller.open("a.jpg")
    return labeller


def test_a_drawn_box_stays_inside_and_its_class_is_offered_again(user):
    user.press("W")
    user.answer("bus")
    user.drag((150, 60), (202, 102))
    user.push(user.editor.draw_button)
    user.answer()
    user.drag((160, 30), (140, 10))
    assert user.boxes == [CAR, DOG, ("bus", 150, 60, 200, 100), ("bus", 140, 10, 160, 30)]
    assert user.selected == (3,)
    assert user.step_count == 2


def test_a_box_whose_class_is_cancelled_is_not_added(user):
    user.press("W")
    user.answer(key="Esc")
    user.drag((150, 60), (180, 90))
    assert (user.boxes, user.canvas.new_box, user.step_count) == ([CAR, DOG], None, 0)


def test_a_click_selects_the_smallest_box_and_changes_nothing(user):
    user.click(30, 30, slip_px=2)
    assert user.selected == (0,)
    user.click(60, 50)
    assert user.selected == user.editor.objects.table.selected_rows() == (1,)
    user.click(30, 30, Qt.KeyboardModifier.ControlModifier)
    assert user.selected == (0, 1)
    user.click(170, 50)
    assert user.selected == ()
    user.press("W")
    user.click(170, 50)
    assert user.step_count == 0


def test_dragging_moves_a_box_as_far_as_the_edge(user):
    user.drag((65, 55), (75, 2))
    assert user.boxes == [CAR, ("dog", 60, 0, 90, 30)]
    assert user.step_count == 1


def test_resizing_keeps_the_exact_values_of_the_other_edges(user):
    user.drag((120.75, 50), (150, 60))
    assert user.boxes[0] == ("car", 20.25, 20.5, 150, 90.125)
    user.drag((20.25, 20.5), (5, 10))
    assert user.boxes[0] == ("car", 5, 10, 150, 90.125)


def test_a_box_in_fractions_keeps_the_exact_values_of_the_other_edges(labelling):
    user = labelling(yolo)
    user.open()
    [(_, left, top, right, bottom)] = user.boxes
    user.drag((right, 50), (180, 50))
    assert user.view.sample(0).boxes[0].corners == (left, top, 180, bottom)
    assert left == pytest.approx(200 * (0.5123457 - 0.3333333 / 2), abs=1e-9)


def test_the_cursor_says_what_a_drag_would_do(user):
    shapes = Qt.CursorShape
    for place, shape in [
        ((65, 55), shapes.SizeAllCursor),
        ((50, 40), shapes.SizeFDiagCursor),
        ((80, 40), shapes.SizeBDiagCursor),
        ((80, 55), shapes.SizeHorCursor),
        ((65, 70), shapes.SizeVerCursor),
        ((170, 50), shapes.ArrowCursor),
    ]:
        user.hover(*place)
        assert user.canvas.cursor().shape() == shape, place


def test_escape_cancels_the_drag_then_deselects_then_closes(user):
    user.drag((65, 55), (100, 55), midway=lambda: user.press("Esc"))
    assert (user.boxes, user.selected) == ([CAR, DOG], (1,))
    user.press("Esc")
    assert (user.selected, user.closed_at) == ((), [])
    user.press("Esc")
    assert user.closed_at == [0]


def test_a_run_of_nudges_is_one_step(user):
    user.press("Tab", "Tab", "Right", "Right", "Shift+Down")
    user.hold("Right")
    user.hold("Right")
    assert user.boxes == [CAR, ("dog", 54, 50, 84, 80)]
    user.press("Ctrl+Z")
    assert (user.boxes, user.selected, user.editor.position) == ([CAR, DOG], (1,), 0)
    user.press("Ctrl+Shift+Z", "Ctrl+Left")
    assert user.boxes[1] == ("dog", 54, 50, 83, 80)


def test_only_the_chosen_boxes_change_class_are_copied_or_deleted(user):
    user.answer("ca")
    user.double_click(60, 50)
    assert [box[0] for box in user.boxes] == ["car", "car"]
    user.press("Ctrl+D")
    user.answer("cow")
    user.press("Ctrl+E")
    assert user.boxes == [CAR, ("car", 50, 40, 80, 70), ("cow", 54, 44, 84, 74)]
    user.click(30, 30)
    user.press("Del")
    assert [box.name for box in user.view.sample(0).boxes] == ["car", "cow"]


def test_the_context_menu_acts_on_the_box_under_the_mouse(user):
    point = user.on_canvas(60, 50).toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, user.canvas.mapToGlobal(point))
    QApplication.sendEvent(user.canvas, event)
    menu = QApplication.activePopupWidget()
    [delete] = [action for action in menu.actions() if action.text().startswith("Delete")]
    delete.trigger()
    menu.close()
    assert user.boxes == [CAR]


def test_a_box_is_added_and_placed_by_keys_alone(user):
    user.answer("dog")
    user.press("W", "Return", "Tab", "Tab")  # Past the last box to the list, and on to the corners.
    for value in ("5", "6.5", "999"):
        user.type(value)
        user.press("Tab")
    assert user.boxes == [CAR, DOG, ("dog", 5, 6.5, 200, 67)]
    assert user.editor.objects.coordinates[2].text() == "200"


def test_a_corner_that_is_being_typed_goes_to_its_own_image(user):
    user.click(60, 50)
    user.push(user.editor.objects.coordinates[0])
    user.press("Ctrl+A")
    user.type("45")
    user.push(user.editor.next_button)
    assert user.view.sample(0).boxes[1].corners == (45, 40, 80, 70)
    assert list(user.view.edited) == [0]


def test_the_list_selects_boxes_and_leaves_the_other_keys_to_the_editor(user):
    table = user.editor.objects.table
    user.push(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    user.press("Down", "Down")
    assert (user.selected, user.step_count) == ((1,), 0)
    user.press("Del", "D")
    assert (len(user.view.sample(0).boxes), user.sample.name) == (1, "b.jpg")


def test_faulty_boxes_are_listed_with_their_problems_and_can_be_fixed(user):
    user.open("faulty.jpg")
    rows = user.editor.objects.table.model()
    faults = [rows.index(row, 1).data().partition("⚠ ")[2] for row in range(rows.rowCount())]
    titles = ["without area", "outside the image", "corners reversed", "partly outside", "without a class"]
    assert faults == [*(f"Box {title}" for title in titles), ""]
    assert "has no area" in user.editor.details.problems.toPlainText()
    user.press("Ctrl+A")
    user.push(user.editor.objects.mend_button)
    user.answer("dog")
    user.double_click(25, 80)
    assert user.boxes[:5] == [
        ("car", 30, 30, 40, 60),
        ("car", 160, 10, 200, 40),
        ("car", 60, 50, 90, 80),
        ("car", 150, 20, 200, 60),
        ("dog", 10, 70, 40, 90),
    ]
    assert not [problem for problem in user.editor.image.problems() if problem.action != "noted"]


def test_the_boxes_of_a_missing_image_can_be_given_another_class(user):
    user.open("missing.jpg")
    assert user.canvas.hint
    assert not user.editor.draw_button.isEnabled()
    user.answer("car")
    user.press("Tab", "Ctrl+E")
    assert user.boxes == [("car", 10, 10, 60, 60)]


def test_an_unlabelled_image_can_be_marked_as_empty(user):
    user.open("new.jpg")
    user.push(user.editor.objects.empty_button)
    assert (user.sample.status, user.boxes) == (Status.WRITTEN, [])
    user.press("Ctrl+Z")
    assert user.sample.status is None


def test_zoom_keeps_the_point_under_the_mouse_and_outlasts_an_undo(user):
    user.press("Tab", "Right")
    point = user.on_canvas(60, 50)
    control = Qt.KeyboardModifier.ControlModifier
    turn = (QPoint(), QPoint(0, 240), Qt.MouseButton.NoButton, control, Qt.ScrollPhase.NoScrollPhase, False)
    fitted = user.canvas.frame
    QApplication.sendEvent(user.canvas, QWheelEvent(point, QPointF(), *turn))
    user.history.undo()
    assert user.canvas.frame.width() == pytest.approx(fitted.width() * 1.25**2)
    assert user.canvas.to_image(point) == pytest.approx((60, 50))
    assert user.selected == (0,)
    user.press("Ctrl++", "Ctrl+-", "Ctrl+F", "Ctrl+S")
    assert user.canvas.frame == fitted
    assert user.menu_keys == ["Ctrl+S"]


def test_dragging_the_background_pans(user):
    target = user.on_canvas(150, 40)
    user.drag((170, 50), (150, 40))
    assert user.canvas.to_image(target) == pytest.approx((170, 50), abs=0.5)


def test_a_large_turned_image_is_shown_upright_and_sharpened_on_zooming(user):
    user.open("turned.jpg")
    assert user.canvas.extent == (1500, 3000)
    assert user.canvas.image.height() < 3000
    seen = user.canvas.grab().toImage()
    places = [(320, 620), (880, 1180), (280, 620), (880, 1220)]
    assert [seen.pixelColor(user.on_canvas(*place).toPoint()).red() > 127 for place in places] == [1, 1, 0, 0]
    user.canvas.zoom(8)
    frame = user.canvas.frame
    user.wait(lambda: user.canvas.image.height() == 3000)
    assert user.canvas.frame == frame


def test_an_undo_on_another_image_goes_there(user):
    user.press("Tab", "Del", "D")
    user.history.undo()
    assert (user.sample.name, user.boxes) == ("a.jpg", [CAR, DOG])
    assert user.editor.hint.text() == "Undone on this image: Delete boxes"


def test_an_undo_of_a_step_from_the_grid_is_told(user):
    user.workspace.editing.leave_out([1])
    user.push(user.editor.undo_button)
    assert user.editor.hint.text() == "Undone on other images: Leave out"


def test_stops_keep_their_boxes_when_an_earlier_one_is_deleted(user):
    user.open_stops([Stop(ImageRef(0), 0), Stop(ImageRef(0), 1), Stop(ImageRef(1), 7)])
    user.press("Del", "D")
    assert [user.boxes[position] for position in user.selected] == [DOG]
    user.press("D")
    user.loaded()
    assert user.selected == ()


def test_an_image_is_never_shown_with_the_boxes_of_another(user):
    user.editor.go_to(4)
    assert (user.sample.name, user.canvas.image, user.boxes) == ("turned.jpg", None, [])
    user.hold("D")  # A held key waits for the next image.
    assert user.editor.position == 4
    user.press("A", "Left", "PgUp")
    user.loaded()
    assert (user.editor.counter.text(), user.canvas.extent) == ("2 of 6", (200, 100))
    assert user.boxes == [("dog", 10, 10, 60, 60)]


def test_the_editor_closes_when_the_labels_are_parsed_again(user):
    user.press("D")
    user.workspace.preview.reload()
    user.settle()
    assert user.closed_at == [1]


def test_tensorflow_reads_the_fixes_and_nothing_changes_while_they_are_written(user, tmp_path):
    user.drag((80, 70), (100, 80))
    user.answer("cat")
    user.press("Ctrl+E")
    user.open("new.jpg")
    user.press("W")
    user.answer()
    user.drag((20, 10), (60, 50))
    user.open("turned.jpg")
    user.press("Tab", "Del", "W")
    user.answer("square")
    user.drag((300, 600), (900, 1200))
    user.workspace.choices.set_output(tmp_path / "records")
    user.settle()
    user.workspace.conversion.start()
    user.press("Del", "Right", "W")
    assert (len(user.boxes), user.canvas.is_drawing, user.step_count) == (1, False, 5)
    user.wait(lambda: not user.workspace.conversion.busy)
    assert user.editor.draw_button.isEnabled()

    records = by_name(tf_records(tmp_path / "records"))

    def last_box(name):
        corners = [records[name][f"image/object/bbox/{key}"][-1] for key in ("xmin", "ymin", "xmax", "ymax")]
        return records[name]["image/object/class/text"], corners

    assert last_box("a.jpg") == ([b"car", b"cat"], pytest.approx([0.25, 0.4, 0.5, 0.8]))
    assert last_box("new.jpg") == ([b"cat"], pytest.approx([0.1, 0.1, 0.3, 0.5]))
    assert last_box("turned.jpg") == ([b"square"], pytest.approx([0.2, 0.2, 0.6, 0.4], abs=0.004))
