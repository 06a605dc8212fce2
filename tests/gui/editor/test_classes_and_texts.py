from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from making import write, write_photos
from tfrecord_studio.core.model.status import Status

NAMES = ["a.jpg", "b.jpg", "c.jpg", "new.jpg"]


def pets(folder):
    return write_photos(folder / "images", NAMES), write(folder / "labels.csv", "a.jpg,cat\nb.jpg,dog\nc.jpg,dog\n")


def tags(folder):
    return pets(folder)


def words(folder):
    rows = "a.jpg\tSTOP\nb.jpg\tExit\nc.jpg\tOpen\n"
    return write_photos(folder / "images", NAMES, (96, 24)), write(folder / "labels.txt", rows)


def texts(user):
    return [user.view.sample(index).text for index in range(len(user.view))]


def test_classes_are_chosen_by_digit_by_click_and_by_name(labelling):
    user = labelling(pets)
    user.open()
    user.press("2", "9", "D")
    classes = user.editor.classes.list
    user.push(classes.viewport(), classes.visualRect(classes.model().index(0)).center())
    user.answer("goat")
    user.press("D", "Return", "D", "1")
    assert [user.view.sample(index).caption for index in range(4)] == ["dog", "cat", "goat", "cat"]


def test_an_image_with_several_classes_gains_and_loses_them(labelling):
    user = labelling(tags, multi_label=True)
    user.open()
    user.press("2")
    assert user.view.sample(0).caption == "cat, dog"
    user.press("1")
    assert user.view.sample(0).caption == "dog"


def test_bringing_an_image_back_keeps_its_edits_and_restoring_does_not(labelling):
    user = labelling(pets)
    user.open()
    details = user.editor.details
    user.press("2")
    user.push(details.leave_out)
    assert user.view.status(0) is Status.LEFT_OUT
    user.wait(lambda: details.bring_back.width() == details.restore.width())
    user.push(details.bring_back)
    assert (user.view.status(0), user.sample.classes) == (Status.WRITTEN, ("dog",))
    user.push(details.restore)
    assert (user.sample.classes, details.restore.isEnabled()) == (("cat",), False)


def test_an_image_moves_to_a_usual_or_a_new_split(labelling):
    user = labelling(pets)
    user.open()
    split = user.editor.details.split
    split.pick("val")
    user.press("D")
    user.answer("holdout")
    split.activated.emit(split.count() - 1)
    assert [user.view.sample(index).split for index in range(2)] == ["val", "holdout"]
    assert split.currentText() == "holdout"


def test_letters_type_and_enter_saves_and_goes_on(labelling):
    user = labelling(words, task="ocr")
    user.open()
    user.type(" dawn 12")
    user.press("Return", "Ctrl+A")
    user.type("Way")
    user.press("PgDown", "PgDown")
    user.type("New")
    user.press("Return")
    assert texts(user) == ["STOP dawn 12", "Way", "Open", "New"]


def test_typed_text_is_saved_before_a_shortcut_and_on_closing(labelling):
    user = labelling(words, task="ocr")
    user.open()
    user.type("!")
    user.press("Ctrl+Return")
    assert (texts(user)[0], user.menu_keys, user.editor.position) == ("STOP!", ["Ctrl+Return"], 0)
    user.type("?")
    user.press("Esc")
    assert (texts(user)[0], user.closed_at, user.step_count) == ("STOP!?", [0], 1)


def test_undo_in_the_field_is_the_workspaces(labelling):
    user = labelling(words, task="ocr")
    user.open()
    user.type("!!")
    user.press("Ctrl+Z")
    assert user.editor.text.text() == texts(user)[0] == "STOP"
    user.press("Ctrl+Y")
    assert user.editor.text.text() == texts(user)[0] == "STOP!!"


def test_the_field_keeps_the_focus_and_takes_chinese_from_an_input_method(labelling):
    user = labelling(words, task="ocr")
    user.open()
    field = user.editor.text
    user.click(10, 10)
    assert user.window.focusWidget() is field
    QApplication.sendEvent(field, QInputMethodEvent("ting", []))
    user.workspace.editing.leave_out([2])  # The view changes while the word is being composed.
    chosen = QInputMethodEvent()
    chosen.setCommitString("停")
    QApplication.sendEvent(field, chosen)
    user.wait(lambda: texts(user)[0] == "STOP停")
