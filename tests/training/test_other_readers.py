import json
import socket
import subprocess
import sys

import numpy as np
import pytest
from training.sets import CLASSES, COUNT, OURS, TEXTS, converted, pixels_of, source
from training.shaped_sets import enlarged, image_of, mask_of

from making import by_name, codes, tf_records, write, write_photos
from tfrecord_studio.core import Job, UsageError, convert

LABEL_KEYS = {"renamed": "类别-1", "raw": "label", "raw renamed": "b"}


@pytest.fixture
def tfds_builder(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("tensorflow-datasets went to the network"))
    import tensorflow_datasets as tfds

    monkeypatch.setattr(tfds.core.utils.gcs_utils, "_is_gcs_disabled", True)
    return tfds.builder_from_directory


@pytest.mark.parametrize("name", [name for name, (_, options) in OURS.items() if "compression" not in options])
def test_tensorflow_datasets_loads_a_folder_with_class_names_and_counts(tfds_builder, ours, name):
    kind, options = OURS[name]
    builder = tfds_builder(ours(name))
    counts = {split: info.num_examples for split, info in builder.info.splits.items()}
    examples = {one["image/filename"]: one for one in builder.as_dataset(split="all").as_numpy_iterator()}
    assert counts == ({"train": 3, "val": 3} if name == "splits" else {"train": COUNT})
    assert len(examples) == COUNT
    second = examples[b"1.png"]
    image = second[next(key for key in ("image/encoded", "img_raw", "a", "it's") if key in second)]
    assert image.shape == ((16, 24, 3) if "resize" in options else pixels_of(1).shape)
    if kind == "texts":
        assert second["image/transcript"].decode() == TEXTS[1]
    else:
        key = "image/object/class/label" if kind == "boxes" else LABEL_KEYS.get(name, "image/class/label")
        names = builder.info.features[key].names
        assert names[-3:] == CLASSES
        assert CLASSES[1] in [names[class_id] for class_id in np.ravel(second[key])]


def test_tensorflow_datasets_keeps_ids_with_gaps_and_names_that_it_would_merge(tfds_builder, tmp_path):
    renamed = dict(zip(CLASSES, ["a b", "a\nb", "c"], strict=True))
    output = converted(tmp_path, "classes", rename_classes=renamed, class_ids={"c": 5})
    builder = tfds_builder(output)
    ids = [int(label) for _, label in builder.as_dataset(split="train", as_supervised=True)]
    assert ids == [record["image/class/label"][0] for record in tf_records(output)]
    assert builder.info.features["image/class/label"].str2int("c") == 5


@pytest.mark.parametrize(
    ("name", "target"),
    [("class masks", mask_of(2)[..., None]), ("pairs", enlarged(image_of(2))), ("values", [2.5, -3])],
    ids=["class masks", "pairs", "values"],
)
def test_tensorflow_datasets_pairs_an_image_with_its_target(tfds_builder, shaped, name, target):
    *_, last = tfds_builder(shaped(name)).as_dataset(split="train", as_supervised=True).as_numpy_iterator()
    np.testing.assert_array_equal(last[0], image_of(2))
    np.testing.assert_array_equal(last[1], target)


def tfds_column(builder, key):
    return [example[key] for example in builder.as_dataset(split="train").as_numpy_iterator()]


def test_tensorflow_datasets_loads_objects_masks_and_keypoints(tfds_builder, shaped):
    builder = tfds_builder(shaped("objects"))
    masks = tfds_column(builder, "image/object/mask")
    assert list(map(len, masks)) == [0, 1, 2]
    np.testing.assert_array_equal(masks[2][1, ..., 0], mask_of(2) == 2)
    assert tfds_column(builder, "image/object/keypoint/visibility")[1].tolist() == [2, 2, 1]


def test_tensorflow_datasets_loads_kept_columns_and_unlabelled_images(tfds_builder, shaped):
    assert [cells.tolist() for cells in tfds_column(tfds_builder(shaped("values")), "meta/site")] == [
        [b"x"],
        [],
        [b"y"],
    ]
    np.testing.assert_array_equal(tfds_column(tfds_builder(shaped("unlabelled")), "image/encoded")[1], image_of(1))


def test_the_tfrecord_package_reads_by_our_index(tmp_path):
    output = converted(tmp_path, "boxes", index=True, shards=2)
    # In a process of its own, since its protobuf messages clash with TensorFlow's.
    code = """if True:
        import glob, json, pathlib
        from tfrecord.reader import tfrecord_loader
        from tfrecord.tools.tfrecord2idx import create_index
        for path in sorted(glob.glob("*.tfrecord")):
            create_index(path, "theirs")
            assert pathlib.Path("theirs").read_text() == pathlib.Path(path + ".idx").read_text()
            for worker in range(3):
                for record in tfrecord_loader(path, path + ".idx", shard=(worker, 3)):
                    print(json.dumps([bytes(record["image/filename"]).decode(), record["image/object/class/label"].tolist()]))
    """
    lines = subprocess.check_output([sys.executable, "-c", code], cwd=output, text=True).splitlines()
    wanted = [[name, record["image/object/class/label"]] for name, record in by_name(tf_records(output)).items()]
    assert list(map(json.loads, lines)) == wanted


def test_ocr_output_lists_its_characters(ours):
    assert (ours("ocr") / "charset.txt").read_text(encoding="utf-8").split("\n")[:-1] == sorted(set("".join(TEXTS)))


def test_padded_ids_spell_the_text_in_the_numbered_character_set(ours):
    lines = (ours("ocr padded") / "charset.txt").read_text(encoding="utf-8").splitlines()
    characters = {int(code): character for code, character in (line.split("\t") for line in lines)}
    for text, record in zip(TEXTS, tf_records(ours("ocr padded")), strict=True):
        assert [characters[code] for code in record["image/class"]] == [*text] + ["<nul>"] * (8 - len(text))
        assert record["image/unpadded_class"] == record["image/class"][: len(text)]


def test_text_outside_a_given_character_set_or_length_is_reported(tmp_path):
    images = write_photos(tmp_path / "images", ["1.jpg", "2.jpg", "3.jpg"])
    labels = write(tmp_path / "labels.csv", "filename,text\n1.jpg,ba\n2.jpg,a猫\n3.jpg,abab\n")
    charset = write(tmp_path / "charset.txt", "5\ta\n7\tb\n9\t<nul>\n")
    report = convert(Job(images, labels, tmp_path / "records", charset=charset, pad_text=3))
    assert [problem.image for problem in report.problems] == ["2.jpg", "3.jpg"], codes(report)
    assert "猫" in next(iter(report.problems)).message
    assert [record["image/class"] for record in tf_records(tmp_path / "records")] == [[7, 5, 9]]


def test_renaming_keys_changes_nothing_else(ours):
    new = OURS["renamed"][1]["rename_keys"]
    usual = [{new.get(key, key): values for key, values in one.items()} for one in tf_records(ours("classification"))]
    assert tf_records(ours("renamed")) == usual


@pytest.mark.parametrize(
    ("keys", "message"), [({"img": "x"}, "no key “img”"), ({"image/height": "image/width"}, "same key")]
)
def test_a_renaming_that_cannot_work_is_refused(tmp_path, keys, message):
    with pytest.raises(UsageError, match=message):
        convert(Job(*source(tmp_path, "classes"), tmp_path / "records", rename_keys=keys))
