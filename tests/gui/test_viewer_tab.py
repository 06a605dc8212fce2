import json

import psutil
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog
from records.foreign import flip, write_records

from making import by_name, classified, encoded, photo, tf_records, write
from tfrecord_studio.core import Job, convert, open_records


@pytest.fixture
def records(tmp_path):
    convert(Job(*classified(tmp_path, 12), tmp_path / "out", shuffle=False, shards=2, compression="gzip"))
    return tmp_path / "out"


def test_stepping_filtering_copying_and_saving(user, records, tmp_path, saving_to):
    page = user.viewer.browser
    user.view(records / "train-00000-of-00002.tfrecord")
    user.press(user.viewer.banner, "Open them together")
    assert len(user.audited()) == 12
    user.qtbot.keyClick(page.grid, Qt.Key.Key_End)
    user.qtbot.keyClick(page.grid, Qt.Key.Key_Left)
    user.press(page, "Previous record")
    user.wait(lambda: page.record.index == 9)
    page.go_to.setValue(7)
    user.wait(lambda: page.record.index == 7)
    page.copy_json()
    assert json.loads(QApplication.clipboard().text())["classes"] == [{"id": 1, "name": "dog"}]
    saving_to(tmp_path / "saved.jpg")
    page.save_image()
    assert (tmp_path / "saved.jpg").read_bytes() == (tmp_path / "images" / "0007.jpg").read_bytes()
    page.browsing.toggle("class", "dog")
    user.qtbot.keyClicks(page.bar.filters.search, "001")
    user.wait(lambda: page.tiles.shown is not None and page.grid.shown.tolist() == [10, 11])
    assert user.viewer.schema.table.rows.cells(0)[:5:4] == ["image/class/label", "12 (100%)"]

    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().accept())
    user.viewer.saving.export()
    user.wait(lambda: "2 records were written" in user.viewer.saving.banner.text)
    assert sorted(path.name for path in (records / "exported" / "images").iterdir()) == ["0010.jpg", "0011.jpg"]


def test_damage_is_named_and_a_repaired_copy_is_saved(user, tmp_path, saving_to):
    path = write_records(tmp_path / "x.tfrecord", [{"image": encoded(photo(seed=n)), "label": n} for n in range(10)])
    flip(path, open_records(path)[3].offset + 40)
    assert len(user.view(path)) == 9
    assert "record 3" in user.viewer.banner.text
    saving_to(tmp_path / "repaired.tfrecord")
    user.press(user.viewer.banner, "Save a repaired copy…")
    user.wait(lambda: "9 records were written" in user.viewer.saving.banner.text)
    assert [record["label"][0] for record in tf_records(tmp_path / "repaired.tfrecord")] == [0, 1, 2, 4, 5, 6, 7, 8, 9]


def test_an_empty_file_says_how_it_may_have_come_about(user, tmp_path):
    user.view(write(tmp_path / "x.tfrecord", b""))
    assert "skipped every image" in user.viewer.banner.text


def test_a_chosen_raw_shape_and_chosen_keys_are_remembered(user, tmp_path):
    path = write_records(
        tmp_path / "x.tfrecord", [{"img_raw": photo(64, 64, n).tobytes(), "label": 0, "n": n} for n in range(4)]
    )
    viewer = user.viewer
    user.view(path)
    user.wait(lambda: len(viewer.shapes.buttons) > 1 and viewer.shapes.isVisible())
    user.qtbot.wait(50)
    assert all(button.height() >= button.iconSize().height() for button in viewer.shapes.buttons)
    assert viewer.shapes.buttons[0].isChecked() and viewer.browser.record.sample.width == 64
    red, _, blue = photo(64, 64, 0).getpixel((0, 0))
    viewer.shapes.bgr.click()
    user.audited()

    def choose():
        dialog = QApplication.activeModalWidget()
        dialog.roles["label"].pick("n")
        dialog.accept()

    QTimer.singleShot(0, choose)
    viewer.choose_keys()
    user.audited()
    viewer.workspace.open([])
    opened = user.view(path)
    assert opened[3].sample.classes[0].id == 3
    assert opened[0].picture().getpixel((0, 0))[::2] == (blue, red)


def test_comparing_shows_the_source_line_beside_the_record(user, records, tmp_path):
    labels = tmp_path / "labels.csv"
    write(labels, labels.read_text().replace("0002.jpg,cat", "0002.jpg,dog"))
    user.view(records)
    page = user.viewer.compare
    page.start.click()
    user.wait(lambda: user.viewer.workspace.comparing.comparison)
    where, source, record, _ = page.table.rows.cells(0)
    assert page.table.rows.count == 1
    assert (where, source) == ("labels.csv, line 3", "0002.jpg, dog") and "cat" in record
    places = {
        name: f"{file.name}, record {number}"
        for file in records.glob("*.tfrecord")
        for number, name in enumerate(by_name(tf_records(file, compression="GZIP")))
    }
    assert page._record_side.text().splitlines()[0] == places["0002.jpg"]


def test_comparing_says_that_edits_were_applied(user, tmp_path):
    convert(Job(*classified(tmp_path), tmp_path / "out", relabel={"0002.jpg": "dog"}))
    user.view(tmp_path / "out")
    page = user.viewer.compare
    page.start.click()
    user.wait(lambda: user.viewer.workspace.comparing.comparison)
    assert page.result.text.endswith(
        "0 differences. The edits that the records were written with were applied to the labels first."
    )


def test_training_page_shows_tensorflows_batch_and_survives_its_crash(fresh_children, user, records):
    others = set(psutil.Process().children())
    user.view(records)
    page = user.viewer.training
    user.viewer.pages.setCurrentWidget(page)
    user.wait(lambda: "(12, 224, 224, 3) uint8" in page.shapes.text() and page.code.toPlainText())
    [tensorflow] = set(psutil.Process().children()) - others
    page.normalize.pick("centered")
    user.wait(lambda: "float32" in page.shapes.text() and "- 0.5" in page.code.toPlainText())
    assert set(psutil.Process().children()) - others == {tensorflow}
    tensorflow.suspend()
    user.viewer.verify_button.click()
    tensorflow.kill()
    user.wait(lambda: "ended unexpectedly" in user.viewer.tensorflow_banner.text)


def test_classes_that_look_alike_lead_to_the_dialog_that_renames_them(user, tmp_path):
    report = convert(Job(*classified(tmp_path, classes=("cat", "Cat")), tmp_path / "records"))
    user.view(report.files[0].path)
    assert next(iter(user.viewer.remedies("class-similar", None))) == "Save these records as…"


def test_the_sentence_does_not_call_masks_or_bare_images_classification(user, tmp_path):
    stored_image, mask = encoded(photo()), encoded(photo().convert("L"), "PNG")
    user.view(
        write_records(
            tmp_path / "a.tfrecord", [{"image/encoded": stored_image, "image/segmentation/class/encoded": mask}]
        )
    )
    assert "Images with masks" in user.viewer.sentence.text()
    user.view(write_records(tmp_path / "b.tfrecord", [{"image/encoded": stored_image}]))
    assert "no labels recognised" in user.viewer.sentence.text()


def test_a_file_without_records_opens_on_its_problems(user, records, tmp_path):
    user.view(write(tmp_path / "page.tfrecord", "<!DOCTYPE html><html><body>Sign in</body></html>"))
    assert "web page" in user.viewer.banner.text
    assert user.viewer.pages.currentWidget() is user.viewer.problems
    user.view(records)
    assert user.viewer.pages.currentWidget() is user.viewer.browser


def test_a_file_that_is_no_label_map_is_refused_in_the_banner(user, records, tmp_path, monkeypatch):
    user.view(records)
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(write(tmp_path / "x.pbtxt", "item { id: ")), "")
    )
    user.viewer._load_label_map()
    assert user.viewer.banner.text and not user.window.settings.record_choices
