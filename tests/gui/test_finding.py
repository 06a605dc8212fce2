"""Finding bad data as a user does it, in both tabs."""

import pytest
from PIL import Image, ImageFilter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from making import by_name, encoded, scene, shapes, tf_records, wait_for_ever, write
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.findings import weights


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    """The model has not been downloaded, and cannot be."""
    monkeypatch.setattr(weights, "downloaded_weights", lambda: None)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def spoiled(tmp_path):
    images = {
        "a-small.jpg": scene(0).reduce(2),
        "b.jpg": scene(1),
        "soft.jpg": scene(2).filter(ImageFilter.GaussianBlur(3)),
        "a.jpg": scene(0),
        "b-dog.jpg": scene(1).reduce(2),
        "softer.jpg": scene(3).filter(ImageFilter.GaussianBlur(9)),
        "blank.jpg": Image.new("RGB", (320, 240), "grey"),
    }
    for name, image in images.items():
        write(tmp_path / "images" / name, encoded(image, quality=95))
    rows = "".join(f"{name},{'dog' if 'dog' in name else 'cat'}\n" for name in images)
    return tmp_path / "images", write(tmp_path / "labels.csv", f"image,class\n{rows}")


def settle(user):
    workspace = user.window.current_tab.workspace
    user.wait(lambda: not (workspace.search.busy or workspace.browsing.busy or user.convert.preview.working))


def find(user, *answers):
    user.answers[:] = answers
    settle(user)
    user.click(user.window.current_tab.finding.button)
    settle(user)
    return user.window.current_tab.finding.banner


def names_on_show(user):
    settle(user)
    browser = user.window.current_tab.browser
    tiles = [browser.tiles.tile_at(position) for position in range(browser.grid.cells.count)]
    return [browser.browsing.shown_index.name(browser.tiles.place_of(tile)[0]) for tile in tiles]


def press(user, key):
    user.window.activateWindow()
    user.wait(user.window.current_tab.review.queue.hasFocus)
    user.qtbot.keyClick(user.window.current_tab.review.queue, key)
    settle(user)


def test_groups_stand_side_by_side_and_one_click_keeps_the_best(user, spoiled, no_model):
    user.pick(*spoiled)
    banner = find(user, "Search without it")
    assert "88 MB" in user.asked[0]
    assert banner.text == "2 groups of near-duplicates. 3 poor images."
    user.press(banner, "Poor images")
    assert names_on_show(user) == ["softer.jpg", "soft.jpg", "blank.jpg"]
    user.press(banner, "Near-duplicates")
    assert names_on_show(user) == ["a.jpg", "a-small.jpg", "b.jpg", "b-dog.jpg"]
    browser = user.convert.browser
    marks = [browser.browsing.shown_found.group_mark(index)[:3] for index in browser.tiles.shown]
    assert marks == [(1, True, False), (1, False, False), (2, True, False), (2, False, True)]
    assert not user.convert.workspace.has_edits

    user.click(browser.groups.keep_best)
    settle(user)
    assert not browser.groups.keep_best.isEnabled()
    assert browser.groups.text.text() == "The labels differ within 1 group, where you must choose."
    written = by_name(tf_records(*(file.path for file in user.write().files)))
    assert {path.name for path in spoiled[0].iterdir()} - written.keys() == {"a-small.jpg"}
    user.convert.choices.history.undo()
    assert not user.convert.workspace.has_edits


def test_nothing_is_searched_if_the_question_is_cancelled(user, spoiled, no_model):
    user.pick(*spoiled)
    assert (find(user, "Cancel").text, user.convert.choices.values.find) == ("", ())


def test_after_a_failed_download_the_other_findings_stand_and_a_folder_can_be_chosen(
    user, spoiled, model_folder, no_model, monkeypatch
):
    user.pick(*spoiled)
    banner = find(user, "Download it")
    assert banner.text.startswith("The model is not available. 2 groups of near-duplicates. 3 poor images. The model")
    user.click_count("status", "near-duplicate")
    assert len(names_on_show(user)) == 4
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(model_folder))
    user.answers[:] = ["Choose its folder…"]
    user.press(banner, "Get the model…")
    settle(user)
    assert banner.text.endswith("1 doubtful label.")
    user.close()
    user.start()
    assert user.viewer.workspace.search.model.folder == model_folder


def test_a_search_can_be_cancelled_and_started_again(user, spoiled, no_model):
    user.pick(*spoiled)
    user.convert.finding.menu.aboutToShow.emit()
    user.choose(user.convert.finding.menu, "Poor images")
    user.click(user.find("cancelButton"))
    settle(user)
    assert (user.convert.choices.values.find, len(user.convert.preview.view.problems)) == ((), 0)
    assert find(user, "Search without it").text.endswith("3 poor images.")


def test_converting_does_not_wait_for_the_model_which_can_then_still_be_cancelled(user, spoiled):
    user.pick(*spoiled)
    search = user.convert.workspace.search
    search.runners[1].start(wait_for_ever, done=print, failed=print)
    assert user.write().written == 7
    user.click(user.find("cancelButton"))
    assert not search.busy


def test_the_review_accepts_keeps_and_leaves_out_by_one_key_each(user, tmp_path, seen_shapes):
    user.pick(*shapes(tmp_path, 30, wrong={7: "ring", 12: "stripes", 21: "ring"}))
    user.press(find(user), "Review")
    page = user.convert.review
    accepted, kept, left_out = user.convert.workspace.review.suspects
    assert {accepted.image, kept.image, left_out.image} == {"7.jpg", "12.jpg", "21.jpg"}
    assert page.question.text() == f"“{accepted.class_name}” or “{accepted.suggestion}”?"
    user.wait(lambda: page.image.thumbnail and page.image.thumbnail.sample.name == accepted.image)
    assert (user.asked, user.convert.workspace.has_edits) == ([], False)
    for key in (Qt.Key.Key_Y, Qt.Key.Key_N, Qt.Key.Key_Delete):
        press(user, key)
    job = user.convert.workspace.whole_job()
    assert (dict(job.relabel), list(job.leave_out)) == ({accepted.image: accepted.suggestion}, [left_out.image])
    assert "Review (0)" in user.page_titles()

    user.convert.choices.history.undo()
    user.window.choose_language("zh_CN")
    user.wait(lambda: "复核 (1)" in user.page_titles())
    assert (user.convert.pages.currentWidget(), user.convert.review.current) == (user.convert.review, 2)


def test_records_are_searched_reviewed_and_sorted_by_likeness(user, tmp_path, seen_shapes):
    images, labels = shapes(tmp_path, wrong={7: "ring"})
    write(images / "2.jpg", encoded(Image.open(images / "0.jpg").reduce(2), quality=95))
    convert(Job(images, labels, tmp_path / "records", shuffle=False))
    user.view(tmp_path / "records")
    banner = find(user)
    user.press(banner, "Near-duplicates")
    assert names_on_show(user) == ["0.jpg", "2.jpg"]
    user.click(user.viewer.browser.groups.keep_best)
    assert user.viewer.workspace.editing.edited.left_out.nonzero()[0].tolist() == [2]
    user.press(banner, "Review")
    assert user.viewer.review.question.text() == "“ring” or “stripes”?"
    press(user, Qt.Key.Key_Y)
    assert user.viewer.workspace.editing.edited.label_edits(range(user.viewer.workspace.records.count)) == {
        7: {0: "stripes"}
    }

    user.viewer.browser.reveal(5)
    settle(user)
    user.choose(user.tile_menu(5), "Find similar")
    shown = names_on_show(user)
    assert (shown[0], set(shown[:10])) == ("5.jpg", {f"{number}.jpg" for number in range(1, 20, 2)})
    user.press(user.viewer.browser, "Remove the filter “Like 5.jpg”")
    assert names_on_show(user)[:2] == ["0.jpg", "1.jpg"]
