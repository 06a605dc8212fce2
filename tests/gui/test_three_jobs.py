"""Each job from picking to viewing, checked by TensorFlow."""

import pytest

from making import by_name, tf_records, write, write_photos


def open_in_viewer(user):
    user.press(user.convert.run.result, "Open in viewer")
    assert user.window.tabs.currentWidget() is user.viewer
    return user.audited()


def test_classification_from_the_first_characters_of_the_name_for_tutorial_code(user, tmp_path):
    import tensorflow as tf

    assert user.pick(write_photos(tmp_path / "photos", ["001a.jpg", "002b.jpg", "010c.png"])) is None
    assert "No labels were found" in user.convert.banner.text
    user.convert.options.reading.origin.kind.pick("first")
    assert user.settle().classes == {"001": 1, "002": 2, "010": 10}
    user.convert.output.target_format.pick("raw")
    user.settle()
    assert user.thumbnail("previewGrid").sample.width == 227
    assert user.find("convertButton").text() == "Convert 3 of 3"
    assert [file.path for file in user.write().files] == [tmp_path / "photos.tfrecord"]

    spec = {"label": tf.io.FixedLenFeature([], tf.int64), "img_raw": tf.io.FixedLenFeature([], tf.string)}
    parsed = [
        tf.io.parse_single_example(record, spec)
        for record in tf.data.TFRecordDataset(str(tmp_path / "photos.tfrecord"))
    ]
    assert sorted(int(one["label"]) for one in parsed) == [1, 2, 10]
    assert tf.reshape(tf.io.decode_raw(parsed[0]["img_raw"], tf.uint8), [227, 227, 3]).numpy().std() > 10
    assert open_in_viewer(user).layout == "raw"
    assert user.thumbnail("recordsGrid").image is not None


@pytest.mark.tensorflow_reads_output
def test_detection_from_absolute_paths_with_tensorflows_own_tick(user, tmp_path):
    images = write_photos(tmp_path / "far" / "images", ["a.jpg", "b.jpg"])
    rows = f"{images}/a.jpg,8,6,32,24,dog\n{images}/b.jpg,0,0,16,12,cat\n{images}/a.jpg,1,2,30,40,cat\n"
    user.type("labelsPath", write(tmp_path / "labels" / "boxes.csv", rows))
    assert user.settle().labels.box_count == 3  # The labels alone have filled in the folder.
    assert [box.name for box in user.thumbnail("previewGrid").sample.boxes] == ["dog", "cat"]
    assert user.convert.rows.table.rows.cells(1)[-1] == "cat [1] (1, 2, 30, 40)"
    user.type("outputPath", tmp_path / "out")
    assert user.write().boxes.written == 3
    user.wait(lambda: "read 2 records and decoded 2 images" in user.convert.run.result.text)

    [record] = [record for record in tf_records(tmp_path / "out") if record["image/filename"][0].endswith(b"a.jpg")]
    assert record["image/object/bbox/xmin"][0] == 0.125
    assert record["image/object/class/label"] == [2, 1]
    assert len(open_in_viewer(user)) == 2
    shown = [user.viewer.browser.features.rows.cells(row) for row in range(user.viewer.browser.features.rows.count)]
    assert any(" px = (" in line for line, _, _ in shown)
    assert {key for key, _, _ in shown} >= set(record)


def test_ocr_from_an_mjsynth_list_with_a_space_in_a_name(user, tmp_path):
    images = write_photos(tmp_path / "words", ["1/1/1_stoled oversend.jpg", "2/3/7_Lube_45484.jpg"], (100, 31))
    user.pick(images, write(tmp_path / "list.txt", "./1/1/1_stoled oversend.jpg\n./2/3/7_Lube_45484.jpg 45484\n"))
    assert user.thumbnail("previewGrid").sample.text == "stoled oversend"
    user.write()
    records = by_name(tf_records(tmp_path / "words-records"))
    assert records["2/3/7_Lube_45484.jpg"]["image/transcript"] == [b"Lube"]
    open_in_viewer(user)
    assert {user.thumbnail("recordsGrid", place).sample.text for place in (0, 1)} == {"stoled oversend", "Lube"}


def test_raccoon_equals_its_authors_record(user, corpus, tmp_path):
    user.pick(corpus / "raccoon" / "images", corpus / "raccoon" / "test_labels.csv")
    user.type("outputPath", tmp_path / "out")
    report = user.write()
    assert (report.written, report.boxes.written) == (40, 44)
    ours, theirs = by_name(tf_records(tmp_path / "out")), by_name(tf_records(corpus / "raccoon" / "test.record"))
    assert ours.keys() == theirs.keys()
    for name, record in theirs.items():
        for key in (key for key in record if key == "image/encoded" or key.startswith("image/object")):
            assert ours[name][key] == (pytest.approx(record[key]) if "bbox" in key else record[key])
