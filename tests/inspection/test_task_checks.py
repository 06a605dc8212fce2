"""The audit of masks, keypoints and target images."""

import numpy as np
import pytest
from making_masks import CLASS_MASK, blocks, mask_png
from records.foreign import detection, jpeg, write_records

from making import codes
from tfrecord_studio.core import inspect, verify
from tfrecord_studio.core.inspection.statistics import statistics_json


def damaged(data):
    """The same length, header and end, with one bit of the pixels turned."""
    place = data.index(b"IDAT") + 12
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


@pytest.mark.parametrize("key", [CLASS_MASK, "image/object/mask"])
def test_a_mask_that_is_damaged_in_its_middle_fails_verification(tmp_path, key):
    masks = [mask_png(blocks()), damaged(mask_png(blocks()))]
    report = verify(write_records(tmp_path / "a", [detection(seed=n, more={key: [masks[n]]}) for n in range(2)]))
    assert [(problem.code, problem.record) for problem in report.problems] == [("picture-undecodable", 1)]
    assert not report.verified


def test_the_statistics_count_the_images_that_have_each_class(tmp_path):
    masks = [blocks(values=(1, 2)), blocks(values=(1, 255))]
    records = [{"image/encoded": jpeg(n), CLASS_MASK: mask_png(mask)} for n, mask in enumerate(masks)]
    report = inspect(write_records(tmp_path / "a", records))
    assert statistics_json(report._sample_index)["classes"] == {"0": 2, "1": 2, "2": 1}


SOUND_POINTS = {"x": [0.1, 0.2], "y": [0.3, 0.4], "visibility": [2, 1], "text": ["head", "tail"], "num": [2]}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"y": [0.3]}, ["lists-unequal"]),
        ({"visibility": [2, 1, 2]}, ["lists-unequal"]),
        ({"num": [1, 1]}, ["lists-unequal"]),
        ({"x": [0.1] * 3, "y": [0.1] * 3, "visibility": [2] * 3, "text": list("abc")}, ["lists-unequal"]),
        ({"x": [12.0, 30.0]}, ["keypoint-out-of-range"]),
        ({"y": [0.3, -0.2]}, ["keypoint-out-of-range"]),
        ({"x": [0.1, -1.0], "visibility": [2, 0]}, []),
        ({"x": [0.1, np.inf]}, ["value-not-finite"]),
    ],
)
def test_keypoints_must_fit_their_boxes_and_lie_in_the_image(tmp_path, change, expected):
    records = [
        detection(seed=seed, more={f"image/object/keypoint/{name}": values for name, values in points.items()})
        for seed, points in enumerate([SOUND_POINTS, SOUND_POINTS, SOUND_POINTS | change])
    ]
    report = inspect(write_records(tmp_path / "a", records))
    assert [(problem.code, problem.record) for problem in report.problems] == [(code, 2) for code in expected]


@pytest.mark.parametrize(
    ("target", "stated_size", "expected"),
    [
        (jpeg(5, (128, 96)), (128, 96), []),
        (jpeg(5, (128, 96)), (64, 48), ["size-differs"]),
        (jpeg(5, (48, 64)), (48, 64), ["target-proportions"]),
        (jpeg(5)[:300], (64, 48), ["picture-undecodable"]),
        (b"no image at all", (64, 48), ["picture-undecodable"]),
        (b"", (64, 48), ["picture-absent"]),
    ],
    ids=["twice as large", "misstated", "turned", "cut", "text", "empty"],
)
def test_a_target_image_must_decode_and_have_its_size(tmp_path, target, stated_size, expected):
    def pair(seed, data, size):
        stated = {"image/target/width": size[0], "image/target/height": size[1]}
        return {"image/encoded": jpeg(seed), "image/target/encoded": data, **stated}

    records = [pair(0, jpeg(4), (64, 48)), pair(1, target, stated_size)]
    assert codes(inspect(write_records(tmp_path / "a", records))) == expected
    assert codes(inspect(write_records(tmp_path / "b", records[::-1]))) == expected


def test_a_value_that_is_not_finite_is_found(tmp_path):
    records = [{"image/encoded": jpeg(n), "image/target": [1.0, value]} for n, value in enumerate([2.0, np.nan])]
    assert codes(inspect(write_records(tmp_path / "a", records))) == ["value-not-finite"]
