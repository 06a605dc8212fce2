"""The dialog that saves corrected labels, and what the banner says afterwards."""

import pytest
from making_masks import coco_object, write_coco
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from making import write, write_photos
from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
from tfrecord_studio.gui.convert import label_saving
from tfrecord_studio.gui.convert.label_saving import SaveLabelsDialog, save_corrected_labels
from tfrecord_studio.gui.main_loop import QtLoop
from tfrecord_studio.gui.widgets.notices import Banner

PATIENCE_MS = 90_000


@pytest.fixture
def banner(qtbot):
    qtbot.addWidget(made := Banner())
    return made


@pytest.fixture
def workspace(qtbot, banner, tmp_path):
    rows = "file,xmin,ymin,xmax,ymax,class,camera\na.jpg,1,2,30,40,cat,left\ngone.jpg,1,2,30,40,cat,left\n"
    made = ConvertWorkspace(QtLoop(banner))
    made.choose(write_photos(tmp_path / "photos", ["a.jpg"]), [write(tmp_path / "boxes.csv", rows)])
    qtbot.waitUntil(lambda: made.preview.current, timeout=PATIENCE_MS)
    yield made
    made.close()


def test_the_dialog_suggests_paths_and_stays_open_until_one_will_do(workspace, banner, tmp_path, monkeypatch):
    dialog = SaveLabelsDialog(banner, workspace.label_saving)
    assert (dialog.format.value, dialog.path.paths) == ("csv", [tmp_path / "boxes_corrected.csv"])
    dialog.format.pick("voc")
    assert dialog.path.paths == [tmp_path / "boxes_corrected"]
    dialog.path.edit.setText(str(tmp_path / "boxes"))
    dialog.format.pick("csv")
    dialog.accept()
    assert (dialog.result(), "is an input" in dialog.fault.text()) == (0, True)

    dialog.path.edit.setText(str(write(tmp_path / "old.csv", "old")))
    for answer in (None, True):
        monkeypatch.setattr(label_saving, "ask", lambda *_, answer=answer: answer)
        dialog.accept()
        assert dialog.result() == bool(answer)
    assert dialog.overwrite


def test_the_dialog_warns_before_masks_are_lost(workspace, banner, qtbot, tmp_path):
    workspace.choose(
        tmp_path / "photos", [write_coco(tmp_path / "shapes.json", [coco_object(1, 2, 30, 40)], ["a.jpg"])]
    )
    qtbot.waitUntil(lambda: workspace.preview.current, timeout=PATIENCE_MS)
    assert "Write object masks" in SaveLabelsDialog(banner, workspace.label_saving).warning.text()

    workspace.choices.set(masks=True)
    qtbot.waitUntil(lambda: workspace.preview.current, timeout=PATIENCE_MS)
    dialog = SaveLabelsDialog(banner, workspace.label_saving)
    assert (dialog.format.value, dialog.warning.text()) == ("coco", "")
    dialog.format.pick("voc")
    assert dialog.warning.text() == "The masks are lost in Pascal VOC. COCO keeps them."


def test_the_banner_says_what_was_saved_and_what_was_not(workspace, banner, qtbot, tmp_path, monkeypatch):
    def choose_yolo():
        dialog = QApplication.activeModalWidget()
        dialog.format.pick("yolo")
        dialog.accept()

    QTimer.singleShot(0, choose_yolo)
    save_corrected_labels(banner, workspace, banner)
    assert banner.text == "Saving the labels…"
    told = []
    monkeypatch.setattr(label_saving, "tell", lambda _, text: told.append(text))
    qtbot.waitUntil(lambda: not workspace.label_saving.busy, timeout=PATIENCE_MS)
    assert banner.text == "The labels of 1 image were saved as boxes_corrected. Those of 1 image could not be saved."
    assert (tmp_path / "boxes_corrected" / "labels" / "a.txt").is_file()
    next(button for button in banner.findChildren(QPushButton) if button.text() == "Details").click()
    assert "gone.jpg" in told[0] and "camera (2)" in told[0]
