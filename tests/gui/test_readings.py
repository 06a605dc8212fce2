import numpy as np
from PIL import Image

from making import by_name, encoded, tf_records, write, write_photos

NAMES = [f"{number}.jpg" for number in range(6)]


def table(tmp_path, header, cells):
    images = write_photos(tmp_path / "images", NAMES, (100, 100))
    rows = [f"{name},{cells[number % len(cells)]}" for number, name in enumerate(NAMES)]
    return images, write(tmp_path / "labels.csv", "\n".join([header, *rows]))


def test_a_tie_draws_its_rivals_on_the_same_images_and_one_click_chooses(user, tmp_path):
    user.pick(*table(tmp_path, "file,label,x,y,w,h", ["cat,0.5,0.5,0.2,0.2"]))
    views = user.convert.middle.rivals.image_views
    user.wait(lambda: all(view.thumbnail.image for view in views))
    assert user.convert.middle.rivals.isVisible() and not user.find("convertButton").isEnabled()
    assert [view.thumbnail.sample.name for view in views] == NAMES[:3] * 2
    assert [view.thumbnail.sample.boxes[0].xmin for view in views] == [0.5] * 3 + [0.4] * 3
    assert "2 ways" in user.convert.banner.text and "--" not in user.convert.banner.text

    centres = user.convert.preview.view.labels.detected.tie.rivals[1]
    user.press(user.convert.middle.rivals, f"Read it this way: {centres.title}")
    user.settle()
    assert user.find("previewGrid").isVisible() and user.convert.banner.text == ""
    user.write()
    [xmin] = by_name(tf_records(tmp_path / "images-records"))["0.jpg"]["image/object/bbox/xmin"]
    assert round(xmin, 5) == 0.4

    user.convert.choices.history.undo()
    user.settle()
    assert user.convert.middle.rivals.isVisible()


def test_a_likely_reading_can_be_converted_or_compared_with_its_rival(user, tmp_path):
    user.pick(*table(tmp_path, "", ["cat,indoors", "dog,outdoors"]))
    assert user.find("convertButton").isEnabled() and not user.convert.middle.rivals.isVisible()
    user.press(user.convert.banner, "Compare")
    user.press(user.convert.middle.rivals, "Read it this way: Label in column 3")
    assert set(user.settle().classes) == {"indoors", "outdoors"}


def test_unused_columns_are_named_before_and_after_converting(user, tmp_path):
    user.pick(*table(tmp_path, "file,label,patient", ["cat,p1", "dog,"]))
    assert user.convert.sources.unused.isVisible() and user.convert.sources.unused.text() == "Not written: patient (3)"
    user.write()
    assert "Not written: patient (3)." in user.convert.run.result.text


def test_the_banner_asks_about_an_encoding_that_is_not_unicode_and_offers_the_others(user, tmp_path):
    images, labels = table(tmp_path, "file,label", ["кошка", "собака", "лошадь"])
    write(labels, labels.read_text("utf-8"), "cp1251")
    user.pick(images, labels)
    banner = user.convert.banner
    assert "кошка" in banner.text and "--" not in banner.text
    user.press(banner, "Other encodings…")
    menu = user.convert.options.reading.encodings
    assert menu.isVisible() and len(menu.actions()) > 1
    menu.close()
    user.press(banner, "Yes")
    assert banner.text == ""


def test_the_banner_sets_the_levels_of_images_that_would_be_flat(user, tmp_path):
    values = np.linspace(100, 850, 32 * 32).astype(np.uint16).reshape(32, 32)
    write(tmp_path / "images" / "a.png", encoded(Image.fromarray(values), "PNG"))
    user.pick(tmp_path / "images", write(tmp_path / "labels.csv", "a.png,cat"))
    user.press(user.convert.banner, "Use the images' own range")
    assert "depth-lost" not in user.settle().problems.groups()
    assert user.convert.choices.values.levels == (100, 850)


def test_folders_that_may_hold_masks_become_classes_with_one_click(user, tmp_path):
    write_photos(tmp_path / "set" / "images", NAMES)
    write_photos(tmp_path / "set" / "masks", NAMES)
    assert user.pick(tmp_path / "set") is None
    user.press(user.convert.banner, "Take the folders as classes")
    assert set(user.settle().classes) == {"images", "masks"}


def test_a_table_that_gives_no_labels_still_offers_its_columns(user, tmp_path):
    images, labels = table(tmp_path, "file,head_x,head_y,tail_x,tail_y", ["10,20,60,70"])
    assert user.pick(images, labels) is None
    user.press(user.convert.banner, "Import settings")
    for index, role in enumerate(["x1", "y1", "x2", "y2"], 1):
        user.convert.options.reading.roles[index].pick(role)
        view = user.settle()
    assert view.task.name == "detection"
    user.pick(images, write(tmp_path / "broken.json", "{"))
    assert user.convert.options.reading.roles == []
