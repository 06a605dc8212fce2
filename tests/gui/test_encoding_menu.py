from PySide6.QtCore import Qt

from making import write, write_photos


def pick(user, tmp_path, text, encoding):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    view = user.pick(images, write(tmp_path / "l.csv", text, encoding))
    user.click(user.convert.options.reading_switch)
    return view


def previews(menu):
    return {action.data(): action.text().partition("\t")[2] for action in menu.actions()}


def choose(user, encoding):
    menu = user.convert.options.reading.encodings
    user.press(user.convert.options.reading, "Other encodings…")
    [action] = [action for action in menu.actions() if action.data() == encoding]
    user.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    return user.settle()


def test_a_guess_is_asked_about_and_one_click_takes_another_encoding(user, tmp_path):
    pick(user, tmp_path, "a.jpg,кошка\nb.jpg,собака\n", "cp1251")
    menu = user.convert.options.reading.encodings
    assert menu.question == "The text is read as Cyrillic (Windows-1251): “кошка собака”. Is that right?"
    assert previews(menu)["cp1252"] == "êîøêà ñîáàêà" and not {"utf-8", "utf-16"} & set(previews(menu))
    assert set(choose(user, "cp1252").classes) == {"êîøêà", "ñîáàêà"}
    assert (menu.question, previews(menu)["cp1251"]) == ("", "кошка собака")
    user.convert.choices.history.undo()
    assert set(user.settle().classes) == {"кошка", "собака"}


def test_utf8_is_not_asked_about_but_has_the_other_encodings_unless_it_is_ascii(user, tmp_path):
    assert list(pick(user, tmp_path, "a.jpg,猫\nb.jpg,猫\n", "gbk").classes) == ["è"]
    menu = user.convert.options.reading.encodings
    assert menu.question == ""
    assert list(choose(user, "gb18030").classes) == ["猫"]
    pick(user, tmp_path / "other", "a.jpg,cat\nb.jpg,dog\n", "ascii")
    assert menu.isEmpty()


def test_after_a_wrong_encoding_those_that_decode_the_file_are_offered(user, tmp_path):
    pick(user, tmp_path, "a.jpg,汽车\nb.jpg,行人\n", "gbk")
    user.convert.choices.set(encoding="utf-8")
    assert user.settle() is None
    user.convert.options.reading.recognise(None, user.convert.preview.error)
    assert "utf-8" not in previews(user.convert.options.reading.encodings)
    assert set(choose(user, "gb18030").classes) == {"汽车", "行人"}
