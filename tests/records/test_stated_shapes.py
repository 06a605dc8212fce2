"""Raw pixels with their channels first, volumes, and images whose channels are not their file's."""

import numpy as np
import pytest
from PIL import Image
from records.foreign import jpeg, tensor, write_records

from making import codes, photo, tf_records
from tfrecord_studio.core import UsageError, export, inspect, load_dataset, open_records, repair, verify
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.training.tensorflow_check import read_with_tensorflow


def shaped(values, key="data"):
    return {key: values.tobytes(), "shape": list(values.shape), "label": 1}


def loaded(path):
    return [image for image, _ in load_dataset(path).as_numpy_iterator()]


ORDERS = {
    "channels first": ("RGB", lambda values: values.transpose(2, 0, 1)),
    "channels first, in a batch": ("RGB", lambda values: values.transpose(2, 0, 1)[None]),
    "channels last, in a batch": ("RGB", lambda values: values[None]),
    "one channel first": ("L", lambda values: values[None]),
    "no channel": ("L", lambda values: values),
}


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@pytest.mark.parametrize("order", ORDERS)
def test_pixels_are_drawn_exported_and_loaded_by_their_stated_shape(tmp_path, order, dtype):
    mode, arrange = ORDERS[order]
    images = [np.asarray(photo(*size).convert(mode)) for size in [(64, 64), (40, 24)]]
    path = write_records(tmp_path / "a", [shaped(arrange(image).astype(dtype)) for image in images])
    report = verify(path)
    assert (codes(report), report.verified) == ([], True)
    export(path, tmp_path / "out")
    for record, image, trained_on in zip(open_records(path), images, loaded(path), strict=True):
        np.testing.assert_array_equal(record.picture(), image)
        np.testing.assert_array_equal(Image.open(tmp_path / "out" / "images" / f"{record.index:06}.png"), image)
        np.testing.assert_array_equal(trained_on, np.atleast_3d(image))


def test_an_image_file_may_state_its_shape_with_the_channels_first(tmp_path):
    assert codes(inspect(write_records(tmp_path / "a", [{"image": jpeg(), "shape": [3, 48, 64]}]))) == []


def scan(seed=0, slices=9):
    """A volume whose slices all differ, and each of which runs from -1000 to 1040."""
    values = np.stack([np.asarray(photo(40, 32, seed + number).convert("L"), np.int16) for number in range(slices)])
    values[:, 0, :2] = 0, 255
    return values * 8 - 1000


def middle_slice(volume):
    return (volume[len(volume) // 2] + 1000) // 8


SIDES = {"height": 32, "width": 40}
VOLUMES = {
    "slices first": shaped,
    "slices last": lambda volume: shaped(volume.transpose(1, 2, 0)),
    "a channel after": lambda volume: shaped(volume[..., None]),
    "a channel before": lambda volume: shaped(volume[None]),
    "under any key": lambda volume: shaped(volume, "ct"),
    "int32": lambda volume: shaped(volume.astype(np.int32)),
    "float32": lambda volume: shaped(volume.astype(np.float32)),
    "a named type": lambda volume: shaped(volume.astype(np.float16)) | {"dtype": "float16"},
    "unsigned": lambda volume: shaped((volume + 1000).astype(np.uint16) * 32),
    "a list": lambda volume: {"data": volume.ravel(), "shape": list(volume.shape)},
    "tensor": lambda values: {"data": tensor(values)},
    "depth, first": lambda volume: {"volume": volume.tobytes(), "depth": len(volume)} | SIDES,
    "depth, last": lambda volume: {"volume": volume.transpose(1, 2, 0).tobytes(), "depth": len(volume)} | SIDES,
    "depth and channels": lambda volume: {"volume": volume.tobytes(), "depth": len(volume), "channels": 1} | SIDES,
}


@pytest.mark.parametrize("name", VOLUMES)
def test_a_volume_is_drawn_by_its_middle_slice_and_is_sound(tmp_path, name):
    volumes = [scan(), scan(seed=20, slices=6)]
    path = write_records(tmp_path / "a", map(VOLUMES[name], volumes))
    opened = open_records(path)
    for record, volume in zip(opened, volumes, strict=True):
        np.testing.assert_array_equal(record.picture(), middle_slice(volume))
    report = verify(opened)
    assert (codes(report), report.verified) == ([], True)
    assert read_with_tensorflow(opened.files, Progress()).problems == []
    with pytest.raises(UsageError, match="hold volumes"):
        load_dataset(path)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 1, 2), (0, 3, 1, 2), (1, 2, 0, 3)])
def test_frames_in_colour_are_drawn_by_the_middle_one_also_in_a_chosen_shape(tmp_path, order):
    frames = np.stack([photo(40, 32, seed) for seed in range(7)])
    path = write_records(tmp_path / "a", [shaped(frames.transpose(order))])
    record = open_records(path)[0]
    np.testing.assert_array_equal(record.picture(), frames[3])
    np.testing.assert_array_equal(open_records(path, raw_shape=str(record.image.drawn_shape()))[0].picture(), frames[3])


def test_a_volume_that_lacks_bytes_is_named_and_not_padded(tmp_path):
    records = [shaped(scan()), shaped(scan(1)) | {"data": scan(1)[:-1].tobytes()}]
    path = write_records(tmp_path / "a", records)
    [problem] = inspect(path).problems
    assert (problem.code, problem.record) == ("raw-length", 1)
    assert "32x40x1,int16,slices=9 needs 23,040" in problem.message
    assert codes(repair(path, tmp_path / "b")) == ["raw-length"]


def test_a_depth_in_bits_makes_no_volume(tmp_path):
    image = photo(40, 32)
    path = write_records(tmp_path / "a", [{"image": image.tobytes(), "depth": 24} | SIDES])
    assert (open_records(path)[0].picture().tobytes(), codes(inspect(path))) == (image.tobytes(), [])


@pytest.mark.parametrize("dtype", ["int16", "int32"])
def test_signed_pixels_are_loaded_with_their_values_though_the_first_image_has_no_negative_one(tmp_path, dtype):
    images = [(scan()[0] + 1000).astype(dtype), scan()[1].astype(dtype)]
    path = write_records(tmp_path / "a", [shaped(image[..., None]) for image in images])
    np.testing.assert_array_equal(np.array(loaded(path))[..., 0], images)


def test_negative_values_are_drawn_dark_after_many_volumes_without_any(tmp_path):
    path = write_records(tmp_path / "a", [*[shaped(scan(slices=2) + 1000)] * 100, shaped(scan())])
    np.testing.assert_array_equal(open_records(path)[-1].picture(), middle_slice(scan()))


CONTENTS = {
    "photo": lambda seed: photo(64, 64, seed),
    "noise": lambda seed: Image.fromarray(np.random.default_rng(seed).integers(1, 256, (64, 64, 3), np.uint8)),
    "flat": lambda seed: Image.new("RGB", (64, 64), (200, 10 + seed * 20, 30)),
}
STATEMENTS = {
    "nothing": lambda image: {},
    "size": lambda image: {"height": 64, "width": 64},
    "three channels": lambda image: {"height": 64, "width": 64, "channels": 3},
    "its own shape": lambda image: {"shape": list(np.atleast_3d(image).shape)},
}


def assert_named_and_never_padded(path, position, words):
    report = verify(path)
    assert ([(one.code, one.record) for one in report.problems], report.verified) == ([("raw-length", position)], False)
    assert words in report.problems[0].message and "stripped" not in report.problems[0].message
    repaired = path.with_name("repaired")
    assert codes(repair(path, repaired)) == ["raw-length"]
    assert tf_records(repaired) == tf_records(path)


@pytest.mark.parametrize(("count", "position"), [(5, 3), (5, 0), (2, 0)])
@pytest.mark.parametrize("statement", STATEMENTS)
@pytest.mark.parametrize("content", CONTENTS)
def test_a_grey_image_among_rgb_ones_is_named_drawn_and_never_padded(tmp_path, content, statement, count, position):
    images = [CONTENTS[content](seed) for seed in range(count)]
    images[position] = images[position].convert("L")
    path = write_records(tmp_path / "a", [{"img_raw": one.tobytes()} | STATEMENTS[statement](one) for one in images])
    assert_named_and_never_padded(path, position, "grey (64x64x1)")
    np.testing.assert_array_equal(open_records(path)[position].picture(), images[position])
    with pytest.raises(UsageError, match="needs 12288 bytes"):
        load_dataset(path)


@pytest.mark.parametrize("statement", ["nothing", "size"])
@pytest.mark.parametrize(
    ("usual_mode", "odd", "words"),
    [
        ("RGB", photo(64, 64, 9).convert("L").tobytes()[:-7], "grey"),
        ("RGB", photo(80, 80, 9).convert("L").tobytes(), "grey (80x80x1)"),
        ("RGB", photo(64, 64, 9).convert("LA").tobytes(), "64x64x3 needs"),
        ("RGB", photo(64, 64, 9).convert("RGBA").tobytes(), "RGBA (64x64x4)"),
        ("RGBA", photo(64, 64, 9).tobytes(), "RGB (64x64x3)"),
        ("L", photo(64, 64, 9).tobytes(), "RGB (64x64x3)"),
    ],
    ids=["grey and stripped", "grey and larger", "grey with alpha", "rgba", "rgb among rgba", "rgb among grey"],
)
def test_no_image_with_other_channels_is_padded(tmp_path, statement, usual_mode, odd, words):
    images = [*[photo(64, 64, seed).convert(usual_mode).tobytes() for seed in range(4)], odd]
    path = write_records(tmp_path / "a", [{"img_raw": data} | STATEMENTS[statement](None) for data in images])
    assert_named_and_never_padded(path, 4, words)


@pytest.mark.parametrize("statement", ["nothing", "size"])
@pytest.mark.parametrize("kept_bytes", [2000, 8192, 9000])
def test_an_rgb_image_that_is_mostly_black_gets_its_zeros_back(tmp_path, statement, kept_bytes):
    whole = [np.maximum(photo(64, 64, seed), 1).tobytes() for seed in range(4)]
    whole[2] = whole[2][:kept_bytes].ljust(len(whole[2]), b"\0")
    records = [{"img_raw": data.rstrip(b"\0")} | STATEMENTS[statement](None) for data in whole]
    assert codes(repair(write_records(tmp_path / "a", records), tmp_path / "b")) == ["raw-padded"]
    assert [record["img_raw"][0] for record in tf_records(tmp_path / "b")] == whole


def test_a_file_of_grey_images_is_sound(tmp_path):
    records = [{"img_raw": photo(40, 32, seed).convert("L").tobytes()} | SIDES for seed in range(3)]
    assert codes(verify(write_records(tmp_path / "a", records))) == []
