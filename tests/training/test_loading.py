import os
import shutil

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from records.foreign import write_records
from training.sets import COUNT, FOREIGN, PIXELS, PNG, TEXTS, items, pixels_of, plain

from making import encoded, photo, write
from tfrecord_studio.core import Augment, Job, StudioError, UsageError, convert, load_dataset

IDS = [0, 1, 2, 0, 1, 2]


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        *((name, IDS) for name in ("classification", "shards", "gzip", "one file", "renamed")),
        ("multi-label", [[1, 0, 0], [1, 1, 0], [1, 0, 1]] * 2),
        *((name, [text.encode() for text in TEXTS]) for name in ("ocr", "ocr padded")),
    ],
)
def test_our_records_give_their_very_images_and_targets_in_order(ours, name, targets):
    dataset = load_dataset(ours(name))
    found = items(dataset)
    assert len(dataset) == COUNT
    assert [plain(target) for _, target in found] == targets
    for number, (image, _) in enumerate(found):
        np.testing.assert_array_equal(image, pixels_of(number), strict=True)


@pytest.mark.parametrize("name", ["raw", "raw renamed", "resized"])
def test_images_written_in_one_size_batch_with_a_static_shape(ours, name):
    dataset = load_dataset(ours(name), batch_size=COUNT)
    [(images, ids)] = items(dataset)
    assert dataset.element_spec[0].shape[1:] == (16, 24, 3)
    assert (images.dtype, ids.dtype, ids.tolist()) == (np.uint8, np.int64, IDS)
    assert np.abs(images[1] - np.asarray(Image.fromarray(pixels_of(1)).resize((24, 16)), int)).mean() < 2


@pytest.mark.parametrize("name", ["detection", "detection renamed"])
def test_boxes_are_fractions_with_y_first_and_padded_with_zeros(ours, name):
    [(images, target)] = items(load_dataset(ours(name), size=(8, 8), batch_size=COUNT))
    assert images.shape == (COUNT, 8, 8, 3)
    assert target["classes"].tolist() == [[0, 0], [2, 0], [3, 0], [1, 0], [2, 0], [3, 1]]
    np.testing.assert_allclose(target["boxes"][1], [[4 / 24, 8 / 48, 16 / 24, 20 / 48], [0, 0, 0, 0]], 1e-6)


def test_text_images_of_different_sizes_are_padded_with_black(ours):
    [(images, _)] = items(load_dataset(ours("ocr"), batch_size=COUNT))
    np.testing.assert_array_equal(images[1], np.pad(pixels_of(1), [(0, 16), (0, 0), (0, 0)]))


def test_a_split_a_pattern_and_a_list_choose_files(ours):
    def count(*arguments, **options):
        return len(items(load_dataset(*arguments, **options)))

    assert [count(ours("splits"), split=split) for split in ("train", "VAL", None)] == [3, 3, 6]
    assert count(ours("shards") / "train-0000[01]*") == 4
    assert count([ours("gzip"), ours("one file"), next(ours("shards").glob("*.tfrecord"))]) == 14


def test_a_folder_named_for_a_split_names_its_files_split(tmp_path):
    for label, split in enumerate(("train", "val")):
        write_records(tmp_path / split / "part.tfrecord", [{"image": PNG, "label": label}])
    assert [target for _, target in items(load_dataset(tmp_path, split="val"))] == [1]


def test_raw_files_of_two_sizes_load_together(ours, tmp_path):
    convert(
        Job(
            ours("raw").parent / "images", output=tmp_path / "other", layout="raw", resize=(16, 24), label_pattern="(.)"
        )
    )
    shapes = [image.shape for image, _ in items(load_dataset([ours("raw"), tmp_path / "other"]))]
    assert shapes == [(16, 24, 3)] * COUNT + [(24, 16, 3)] * COUNT


@pytest.mark.parametrize("name", FOREIGN)
def test_other_peoples_records_load_without_being_described(tmp_path, name):
    record, wanted = FOREIGN[name]
    [(image, target)] = items(load_dataset(write_records(tmp_path / "theirs", [record], "GZIP")))
    np.testing.assert_array_equal(image, PIXELS)
    assert plain(target) == wanted


@pytest.fixture
def shapeless(tmp_path):
    records = [{"img_raw": photo(64, 64, seed).tobytes(), "label": seed} for seed in range(3)]
    return write_records(tmp_path / "tutorial.tfrecords", records)


def test_raw_shape_is_obeyed_and_a_guess_is_said_to_be_one(shapeless):
    assert items(load_dataset(shapeless, raw_shape=(32, 128, 3)))[0][0].shape == (32, 128, 3)
    with pytest.warns(UserWarning, match=r"\(64, 64, 3\) is a guess"):
        np.testing.assert_array_equal(items(load_dataset(shapeless))[0][0], photo(64, 64))


@pytest.mark.parametrize(("shape", "needed"), [((227, 227, 3), 154587), ((32, 32, 3), 3072)])
def test_a_wrong_raw_shape_names_both_sizes_before_the_first_step(shapeless, shape, needed):
    with pytest.raises(UsageError, match=rf"needs {needed} bytes, but the records hold 12288.*\(64, 64, 3\)"):
        load_dataset(shapeless, raw_shape=shape)


def test_raw_shape_serves_float_pixels_too(tmp_path):
    path = write_records(tmp_path / "x", [{"img_raw": (PIXELS / 255).astype("f4").tobytes(), "label": 0}])
    np.testing.assert_allclose(items(load_dataset(path, raw_shape=(32, 40, 3)))[0][0], PIXELS / 255, 1e-6)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("classification", {"batch_size": 2}, "differ in size"),
        ("classification", {"size": 224}, "size takes"),
        ("classification", {"size": (0, 4)}, "size takes"),
        ("classification", {"normalize": True}, "unit, centered, standardize"),
        ("classification", {"batch_size": 0}, "batch_size takes"),
        ("classification", {"epochs": 0}, "epochs takes"),
        ("classification", {"shuffle": -1}, "shuffle takes"),
        ("classification", {"augment": Augment(crop=(30, 30))}, r"larger than the images, \(24, 48\)"),
        ("classification", {"size": (8, 8), "augment": Augment(crop=(9, 8))}, "larger than the images"),
        ("splits", {"split": "test"}, "only: train, val"),
        ("raw", {"raw_shape": (8, 8, 3)}, r"needs 192 bytes, but the records hold 1152.*\(16, 24, 3\)"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_step(ours, name, options, message):
    with pytest.raises(UsageError, match=message):
        load_dataset(ours(name), **options)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([[]], "No record"),
        ([[{"price": 1.5}]], "no images"),
        ([[{"frames": [PNG, PNG]}]], "several images"),
        ([[{"image": PNG}], [{"photo": PNG}]], "other keys"),
        ([[{"image": PNG, "label": 1}], [{"image": PNG, "text": b"a"}]], "other keys"),
    ],
)
def test_files_that_cannot_be_trained_on_say_why(tmp_path, files, message):
    paths = [write_records(tmp_path / f"{number}.tfrecord", records) for number, records in enumerate(files)]
    with pytest.raises(StudioError, match=message):
        load_dataset(paths)


def test_a_shard_cut_where_tensorflow_would_not_notice_is_warned_of(ours, tmp_path):
    shard = next(shutil.copytree(ours("classification"), tmp_path / "copy").glob("*.tfrecord"))
    os.truncate(shard, int.from_bytes(shard.read_bytes()[:8], "little") + 16)
    with pytest.warns(UserWarning, match="have changed"):
        assert len(items(load_dataset(shard))) == 1


def test_damage_stops_an_epoch_unless_errors_are_ignored(ours, tmp_path):
    shard = min(shutil.copytree(ours("shards"), tmp_path / "copy").glob("*.tfrecord"))
    write(shard, shard.read_bytes()[:-8] + bytes(8))
    with pytest.raises(tf.errors.DataLossError):
        items(load_dataset(shard.parent))
    assert len({image.tobytes() for image, _ in items(load_dataset(shard.parent).ignore_errors())}) == COUNT - 1


@pytest.mark.parametrize("colour", [(255, 216, 255), (65, 65, 65), (0, 0, 0)])
def test_raw_pixels_that_look_like_a_jpeg_or_like_text_are_pixels(tmp_path, colour):
    write(tmp_path / "images" / "a" / "0.png", encoded(Image.new("RGB", (8, 8), colour), "PNG"))
    convert(Job(tmp_path / "images", output=tmp_path / "records", layout="raw", format="folders"))
    [(image, _)] = items(load_dataset(tmp_path / "records"))
    np.testing.assert_array_equal(image, np.full((8, 8, 3), colour))


def test_a_tiny_keras_model_learns_far_better_than_chance(tmp_path):
    import keras

    noise = np.random.default_rng(0)
    for number in range(90):
        pixels = noise.integers(0, 150, (20 + number % 5, 24, 3), np.uint8)
        pixels[..., number % 3] += 80
        write(tmp_path / "images" / "rgb"[number % 3] / f"{number}.jpg", encoded(Image.fromarray(pixels)))
    convert(Job(tmp_path / "images", output=tmp_path / "records", split={"train": 2, "val": 1}, shards=2))
    usual = {"records": tmp_path / "records", "batch_size": 10, "normalize": "centered", "seed": 0}
    augment = Augment(crop=(12, 12), flip=True, brightness=20, contrast=(0.8, 1.2))
    training = load_dataset(split="train", size=(16, 16), shuffle=60, augment=augment, **usual)

    keras.utils.set_random_seed(0)
    layers = keras.layers
    model = keras.Sequential(
        [layers.Conv2D(8, 3, activation="relu"), layers.GlobalAvgPool2D(), layers.Dense(3, "softmax")]
    )
    model.compile(keras.optimizers.Adam(0.05), "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(training, epochs=4, shuffle=False, verbose=0)
    assert model.evaluate(load_dataset(split="val", size=(12, 12), **usual), verbose=0)[1] > 0.9
