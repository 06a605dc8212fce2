import numpy as np
import pytest
from labels.shapes import keypoints_of, rectangle, skeleton_of
from making_masks import tf_object_masks

from making import codes, tf_records, write_photos
from tfrecord_studio.core import convert
from tfrecord_studio.core.model.errors import StudioError, UsageError
from tfrecord_studio.core.model.known_skeletons import COCO_SKELETON

BOX = "0 .5 .5 .4 .4"
TRIPLES = f"{BOX} .4 .4 2 .6 .6 1 0 0 0"
POINTS = [(0.4, 0.4, 2), (0.6, 0.6, 1), (0, 0, 0)]
SQUARE = "0 .25 .25 .5 .25 .5 .5 .25 .5"


def read(project, lines, yaml=None, names="[cat, dog]", **options):
    project.touch("images/a.jpg").add({"labels/a.txt": lines})
    if yaml is not None:
        project.add({"data.yaml": f"names: {names}\n{yaml}"})
    return project.open("labels", **options)


def test_polygons_become_masks_and_a_box_among_them_is_its_own(project):
    write_photos(project.images, ["a.jpg"])
    project.add({"labels/a.txt": f"{SQUARE}\n1 .75 .75 .25 .25\n"})
    report = convert(project.job("labels", output=project.root / "out", masks=True))
    masks = tf_object_masks(*tf_records(project.root / "out"))
    assert np.array_equal(masks, [rectangle(16, 12, 32, 24), rectangle(40, 30, 56, 42)])
    assert codes(report) == ["mask-from-box"]


def test_unasked_a_polygon_is_only_offered(project):
    result = read(project, SQUARE)
    assert (result.samples[0].boxes[0].mask, result.codes) == (None, ["shape-boxed"])
    assert result.detected.offers == {"masks"}


@pytest.mark.parametrize("yaml", [None, "kpt_shape: [3, 3]"])
def test_unasked_keypoints_are_only_offered(project, yaml):
    result = read(project, TRIPLES, yaml)
    assert (keypoints_of(result), result.unused, result.detected.offers) == ([[]], {"keypoints": 1}, {"keypoints"})


@pytest.mark.parametrize(
    "line, shape, points, unused",
    [
        (TRIPLES, [3, 3], POINTS, {}),
        (f"{BOX} .4 .4 2.000000 .6 .6 1.000000", [2, 3], POINTS[:2], {}),
        (f"{TRIPLES} .91", [3, 3], POINTS, {"confidence": 1}),
        (f"{BOX} .4 .4 .6 .6 0 0", [3, 2], [(0.4, 0.4, 2), (0.6, 0.6, 2), (0, 0, 0)], {}),
        (f"{BOX} .4 .4 .6 .6 -1 -1 .5 .5", [4, 2], [(0.4, 0.4, 2), (0.6, 0.6, 2), (0, 0, 0), (0.5, 0.5, 2)], {}),
        (f"{BOX} .4 .4 .97 .6 .6 .02", [2, 3], [(0.4, 0.4, 2), (0, 0, 0)], {"keypoint confidence": 1}),
    ],
)
@pytest.mark.parametrize("is_described", [True, False])
def test_keypoints_are_read_with_or_without_a_yaml(project, line, shape, points, unused, is_described):
    result = read(project, line, f"kpt_shape: {shape}" if is_described else None, keypoints=True)
    assert (keypoints_of(result), result.unused) == ([points], unused)
    assert result.samples[0].boxes[0].corners == pytest.approx((0.3, 0.3, 0.7, 0.7))
    assert ("guess-uncertain" in result.codes) == (shape[1] == 2 and not is_described)


def test_asking_for_masks_or_keypoints_settles_lines_that_can_be_both(project):
    lines = "\n".join(f"{BOX} .4 .{digit} .6 .6 .5 .4" for digit in (41, 42, 43))
    with pytest.raises(StudioError, match="polygon"):
        read(project, lines)
    assert len(keypoints_of(read(project, lines, keypoints=True))[0]) == 3
    assert len(read(project, lines, masks=True).samples[0].boxes[0].mask.outlines[0]) == 10


@pytest.mark.parametrize(
    "lines, option",
    [(BOX, "masks"), (BOX, "keypoints"), (f"{BOX} .91 7", "keypoints"), (TRIPLES, "masks"), (SQUARE, "keypoints")],
)
def test_parts_are_never_invented(project, lines, option):
    with pytest.raises(UsageError, match="These labels have no"):
        read(project, lines, **{option: True})


@pytest.mark.parametrize(
    "yaml, names, flip, noted",
    [
        ("flip_idx: [0, 2, 1]", ("0", "1", "2"), (0, 2, 1), []),
        ("flip_idx: [0, 1, 2]", ("0", "1", "2"), (0, 1, 2), []),
        ("flip_idx: [1, 2, 0]", ("0", "1", "2"), None, ["guess-uncertain", "keypoint-sides-unknown"]),
        ("flip_idx: [0, 1]", ("0", "1", "2"), None, ["guess-uncertain", "keypoint-sides-unknown"]),
        ("kpt_names: {0: [l_eye, r_eye, nose]}", ("l_eye", "r_eye", "nose"), (1, 0, 2), []),
        ("kpt_names: {cat: [l_eye, r_eye, nose]}", ("l_eye", "r_eye", "nose"), (1, 0, 2), []),
        ("kpt_names: [a, b, c]\nflip_idx: [2, 1, 0]", ("a", "b", "c"), (2, 1, 0), []),
    ],
)
def test_names_and_sides_come_from_the_yaml(project, yaml, names, flip, noted):
    result = read(project, TRIPLES, f"kpt_shape: [3, 3]\n{yaml}", keypoints=True)
    assert (skeleton_of(result).names, skeleton_of(result).flip, result.codes) == (names, flip, noted)


def test_classes_with_other_points_share_one_skeleton(project):
    yaml = "kpt_shape: [2, 3]\nflip_idx: [0, 1]\nkpt_names: {0: [nose, tail], 1: [paw, nose]}"
    result = read(project, "1 .5 .5 .4 .4 .4 .4 2 .6 .6 1", yaml, keypoints=True)
    assert skeleton_of(result).names == ("nose", "tail", "paw")
    assert keypoints_of(result) == [[(0.6, 0.6, 1), (0, 0, 0), (0.4, 0.4, 2)]]


@pytest.mark.parametrize(
    "yaml, names, noted",
    [(f"flip_idx: {list(COCO_SKELETON.flip)}", "[skier]", []), ("", "[person]", ["guess-uncertain"])],
)
def test_seventeen_points_like_cocos_get_its_skeleton(project, yaml, names, noted):
    result = read(project, BOX + " .4 .4 2" * 17, f"kpt_shape: [17, 3]\n{yaml}", names, keypoints=True)
    assert (skeleton_of(result), result.codes) == (COCO_SKELETON, noted)


def test_a_line_with_too_few_points_is_explained(project):
    result = read(project, f"{TRIPLES}\n{BOX} .4 .4 2", "kpt_shape: [3, 3]", keypoints=True)
    assert "3 numbers, where 9" in result.problem("row-unreadable").message


@pytest.mark.parametrize(
    "yaml, message",
    [("kpt_shape: [3, 3]\nkpt_names: [a, b]", "2 names for 3 keypoints"), ("kpt_shape: [999999999, 3]", "at most")],
)
def test_a_yaml_that_cannot_be_right_is_refused(project, yaml, message):
    with pytest.raises(StudioError, match=message):
        read(project, TRIPLES, yaml, keypoints=True)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_may_end_in_any_way(project, line_end):
    assert keypoints_of(read(project, f"{TRIPLES}{line_end}" * 2, keypoints=True)) == [POINTS, POINTS]
