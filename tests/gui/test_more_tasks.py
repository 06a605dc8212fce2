"""Masks, keypoints, values, pairs and unlabelled images, from the pick to the viewer."""

import numpy as np
from making_masks import blocks, coco_object, mask_png, masked, tf_class_mask, tf_object_masks, write_coco
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from making import tf_records, write, write_photos


def tile(user, condition, grid_name="previewGrid"):
    """The first tile, once it meets the condition."""
    grid = user.find(grid_name)
    user.wait(lambda: grid.thumbnail_at(0) and condition(grid.thumbnail_at(0)))
    return grid.thumbnail_at(0)


def tick(user, kind):
    box = user.convert.sources.offers[kind]
    assert box.isVisible()
    user.qtbot.keyClick(box, Qt.Key.Key_Space)
    return user.settle()


def offered(user):
    return {kind: box.isChecked() for kind, box in user.convert.sources.offers.items() if box.isVisible()}


def written(user, output):
    user.type("outputPath", output)
    user.settle()
    user.write()
    return tf_records(*output.glob("*.tfrecord"))


def test_one_click_writes_masks_or_keypoints_and_they_follow_their_boxes(user, tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    objects = [coco_object(4, 4, 30, 30, keypoints=[9, 9, 2, 20, 20, 1, 0, 0, 0]), coco_object(40, 10, 60, 40, 2)]
    user.pick(images, write_coco(tmp_path / "coco.json", objects))
    assert offered(user) == {"masks": False, "keypoints": False, "segmentation": False}
    assert tick(user, "segmentation").task.name == "segmentation"
    assert [entry.title for entry in tile(user, lambda shown: shown.legend).legend] == ["Background", "cat", "dog"]

    user.convert.sources.offers["keypoints"].click()
    tick(user, "masks")
    assert offered(user) == {"masks": True, "keypoints": True, "segmentation": False}
    user.wait(lambda: "Keypoints: ● 1 visible, ○ 1 hidden" in user.convert.browser.notes.lines)

    user.open_page("Objects")
    cat = tile(user, lambda shown: len(shown.sample.boxes) == 1)
    box = cat.sample.boxes[0]
    assert (box.keypoints[0].x - box.xmin, box.keypoints[0].y - box.ymin) == (5, 5)
    assert cat.mask.size() == cat.image.size()
    assert [cat.mask.pixelColor(x, 15).alpha() > 0 for x in (1, 15)] == [False, True]

    user.double_click_tile(0)
    editor = user.convert.editor
    user.wait(lambda: editor.canvas.fixed and editor.image.selected)
    assert editor.canvas.fixed.mask.pixelColor(15, 15).alpha()
    editor.image.delete()
    user.wait(lambda: not editor.canvas.fixed.mask.pixelColor(15, 15).alpha())
    editor.close_page()
    [record] = written(user, tmp_path / "out")
    assert [mask.sum() for mask in tf_object_masks(record)] == [20 * 30]


def test_a_mask_folder_is_drawn_with_a_legend_and_offers_no_change_of_class(user, tmp_path):
    images, masks = masked(tmp_path)
    user.convert.open_paths([masks, images])
    assert user.settle().task.name == "segmentation"
    assert user.convert.choices.values.label_paths == (masks,)
    browser = user.convert.browser
    user.wait(lambda: any("1 (12%), 2 (12%)" in line for line in browser.notes.lines))
    assert not offered(user) and not browser.relabel.isVisible()
    user.choose(user.tile_menu(0), "Move to split", "val")
    user.settle()
    user.choose(user.tile_menu(1), "Leave out")
    user.settle()
    user.wait(lambda: "You left this image out." in browser.notes.lines)

    user.double_click_tile(2)
    editor = user.convert.editor
    user.wait(lambda: editor.canvas.fixed)
    user.qtbot.keyClick(editor.canvas, Qt.Key.Key_1)
    assert user.convert.choices.history.next_undo.title == "Leave out"
    assert not editor.classes.isVisible() and not editor.draw_button.isVisible()
    editor.close_page()

    records = written(user, tmp_path / "out")
    assert len(records) == 2 and np.array_equal(tf_class_mask(records[0]), blocks())
    user.view(tmp_path / "out")
    assert tile(user, lambda shown: shown.mask, "recordsGrid").legend[1].title == "1"


def test_columns_are_chosen_from_the_titles_and_shown_in_the_inspector(user, tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"])
    user.pick(images, write(tmp_path / "a.csv", "image,label,age,site,patient\n0.jpg,a,31,007,p\n1.jpg,b,45,008,q\n"))
    user.convert.options.show_setting("target_columns")
    editors = user.convert.options.reading.editors
    assert not editors["masks"].widget.isVisible()
    for field, column in {"target_columns": "age", "keep_columns": "site", "group_column": "patient"}.items():
        assert editors[field].widget.isVisible()
        editors[field].widget.pick(column)
    assert user.settle().task.name == "regression"
    assert tile(user, lambda shown: shown.sample.target).sample.caption == "31"
    user.wait(lambda: {"age = 31", "meta/site = 007", "Group: p"} <= set(user.convert.browser.notes.lines))

    user.convert.choices.history.undo()
    assert user.convert.choices.values.group_column is None
    user.convert.choices.history.redo()

    editors["keep_columns"].widget.pick("site")
    editors["task"].widget.pick("classification")
    assert user.settle().classes == {"a": 0, "b": 1}
    job = user.convert.choices.values
    assert (job.target_columns, job.keep_columns, job.group_column) == ((), (), "patient")


def test_a_folder_without_images_asks_for_another_and_keeps_no_guess(user, tmp_path):
    images = write_photos(tmp_path / "a" / "images", ["0.jpg"])
    user.pick(images, write(tmp_path / "a" / "labels.csv", "0.jpg,cat\n"))
    guess = user.convert.options.reading.editors["format"].widget
    assert "Table" in guess.currentText()
    empty = tmp_path / "b" / "empty"
    empty.mkdir(parents=True)
    assert user.pick(empty) is None
    offered = [button.text() for button in user.convert.middle.findChildren(QPushButton) if button.isVisible()]
    assert offered == ["Choose the image folder…", "Try the demo"]
    assert "Table" not in guess.currentText()


def test_a_folder_without_labels_is_converted_alone_or_paired_with_another(user, tmp_path):
    names = ["0.jpg", "1.jpg"]
    assert user.pick(write_photos(tmp_path / "a" / "small", names, (32, 24))) is None
    user.press(user.convert.middle, "Convert without labels")
    assert len(user.settle()) == 2
    assert "Classes" not in user.page_titles()

    user.type("labelsPath", write_photos(tmp_path / "b" / "HR", names))
    assert user.settle().task.name == "pairs"
    assert tile(user, lambda shown: shown.is_pair).image.height() == 48
    user.double_click_tile(0)
    canvas = user.convert.editor.canvas
    user.wait(lambda: canvas.fixed)
    assert canvas.extent[0] > 2 * 64


def test_a_doubt_about_numbers_or_folders_is_answered_in_one_click(user, tmp_path):
    names = [f"{number}.jpg" for number in range(30)]
    rows = "".join(f"{name},{20 + number}\n" for number, name in enumerate(names))
    user.pick(write_photos(tmp_path / "a" / "images", names), write(tmp_path / "a" / "ages.csv", f"image,age\n{rows}"))
    user.press(user.convert.banner, "Write them as values")
    assert user.settle().sample(1).target == (21,)

    for folder in ("blurred", "sharp"):
        write_photos(tmp_path / "b" / folder, names[:4])
    assert user.pick(tmp_path / "b") is None
    user.press(user.convert.banner, "They are pairs")
    assert user.settle().sample(0).target_image.file.path.endswith("0.jpg")


def test_masks_are_not_asked_of_the_next_dataset_even_if_no_image_was_found(user, tmp_path):
    write_photos(tmp_path / "a" / "set", ["other.jpg"])
    write_coco(tmp_path / "a" / "set" / "coco.json", [coco_object(4, 4, 30, 30)])
    user.pick(tmp_path / "a" / "set")
    tick(user, "masks")
    view = user.pick(write_photos(tmp_path / "b" / "pets", ["cat/0.jpg", "dog/1.jpg"]))
    assert view.task.name == "classification"


def test_the_problems_of_masks_have_remedies_but_none_in_the_editor(user, tmp_path):
    images, masks = masked(tmp_path)
    write(masks / "2.png", mask_png(blocks(32, 32)))
    user.pick(images, masks)
    assert list(user.convert.remedies("mask-misfit", None)) == ["Leave this image out"]
    user.convert.workspace.editing.set_class_kept("2", False)
    user.settle()
    tile(user, lambda shown: [entry.title for entry in shown.legend] == ["0", "1", "Ignored"])
    user.convert.remedies("pixels-left-out", None)["Keep “2”"]()
    assert "2" in user.settle().classes
