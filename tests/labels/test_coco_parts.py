import numpy as np
import pytest
from labels.project import coco
from labels.shapes import SIZE, keypoints_of, masks_of, outline, rectangle, skeleton_of
from making_masks import coco_object, tf_class_mask, tf_object_masks

from making import codes, tf_records, write_photos
from tfrecord_studio.core import convert
from tfrecord_studio.core.images.shapes import encode_rle, rasterise
from tfrecord_studio.core.labels.run_lengths import parse_compressed_rle, rle_of_patch
from tfrecord_studio.core.labels.values import BadValue
from tfrecord_studio.core.model.errors import UsageError
from tfrecord_studio.core.model.known_skeletons import COCO_SKELETON

BOX = {"bbox": [10, 10, 20, 20]}
HANDS = {"id": 1, "name": "cat", "keypoints": ["nose", "left_hand", "right_hand"], "skeleton": [[1, 2], [1, 3]]}
POSED = coco_object(10, 10, 30, 30, keypoints=[11, 12, 2, 13, 14, 1, 5, 5, 0])


def read(project, annotations, categories=(HANDS,), **options):
    return project.read(coco(annotations) | {"categories": list(categories)}, "labels.json", **options)


def rle(counts, size=(48, 64)):
    return {"segmentation": {"size": size, "counts": counts}}


@pytest.mark.parametrize(
    "options, unused",
    [
        ({}, {"segmentation", "keypoints"}),
        ({"masks": True}, {"keypoints"}),
        ({"keypoints": True}, {"segmentation"}),
        ({"masks": True, "keypoints": True}, set()),
    ],
)
def test_parts_are_always_offered_and_either_kept_or_listed(project, options, unused):
    result = read(project, [POSED], **options)
    (box,) = result.samples[0].boxes
    assert result.detected.offers == {"masks", "keypoints"}
    assert set(result.unused) == unused
    assert (box.mask is not None, bool(box.keypoints)) == ("masks" in options, "keypoints" in options)
    assert result.codes == []


@pytest.mark.parametrize(
    "options, message",
    [
        ({"masks": True}, "no polygons or masks"),
        ({"task": "segmentation"}, "no polygons or masks"),
        ({"keypoints": True}, "no keypoints"),
        ({"masks": True, "task": "segmentation"}, "Only detection"),
        ({"keypoints": True, "task": "unlabelled"}, "Only detection"),
    ],
)
def test_asking_for_what_cannot_be_written_is_wrong_usage(project, options, message):
    plain = BOX | {"segmentation": [], "keypoints": [0] * 9}
    assert read(project, [plain]).detected.offers == set()
    with pytest.raises(UsageError, match=message):
        read(project, [plain], **options)


@pytest.mark.parametrize(
    "segmentation",
    [
        [outline(10, 10, 30, 30)],
        [outline(10, 10, 20, 30), outline(20, 10, 30, 30)],
        outline(10, 10, 30, 30),
        [[10, 10], [30, 10], [30, 30], [10, 30]],
        [[[10, 10], [30, 10], [30, 30], [10, 30]]],
        [list(map(str, outline(10, 10, 30, 30)))],
        {"size": [48, 64], "counts": [490, *[20, 28] * 19, 20, 1650]},
        {"size": [48.0, 64.0], "counts": encode_rle(rectangle(10, 10, 30, 30)).counts.decode()},
    ],
)
@pytest.mark.parametrize("box", [BOX, {}, {"bbox": []}, {"bbox": None}, {"bbox": [0, 0, 0, 0]}])
def test_each_form_of_a_segmentation_gives_its_pixels_and_its_box(project, segmentation, box):
    result = read(project, [box | {"segmentation": segmentation}], masks=True)
    assert np.array_equal(masks_of(result), [rectangle(10, 10, 30, 30)])
    assert result.labels == {"a.jpg": [("cat", 10, 10, 30, 30)]}
    assert result.codes == []


def test_a_polygon_of_two_points_is_left_out(project):
    result = read(project, [BOX | {"segmentation": [[1, 2, 40, 40], outline(10, 10, 30, 30)]}], masks=True)
    assert np.array_equal(masks_of(result), [rectangle(10, 10, 30, 30)])
    assert result.codes == ["shape-ignored"]


@pytest.mark.parametrize(
    "bad, code, message",
    [
        ({}, "mask-missing", "has no mask"),
        ({"segmentation": [[1, 2, 40, 40]]}, "mask-missing", "has no mask"),
        ({"segmentation": [[1, 2, 40, 40, 7, 8, 9]]}, "row-unreadable", "an x without its y"),
        ({"segmentation": [[1, 2, 40, 40, 1e11, 8]]}, "mask-misfit", "far outside"),
        ({"segmentation": "mask.png"}, "row-unreadable", "annotations[1]"),
        (rle([10, 10]), "row-unreadable", "do not add up to 64×48"),
        (rle([3000, 3000]), "row-unreadable", "do not add up"),
        (rle([-10, 3082]), "row-unreadable", "do not add up"),
        (rle([0.5, 3071.5]), "row-unreadable", "do not add up"),
        (rle([]), "row-unreadable", "do not add up"),
        (rle("oooooooooooo0"), "row-unreadable", "do not add up"),
        (rle("猫"), "row-unreadable", "do not add up"),
        (rle([0, 10**10], size=(10**5, 10**5)), "row-unreadable", "cannot be"),
        (rle([5, 95], size=(10, 10)), "mask-misfit", "10×10"),
    ],
)
def test_a_bad_mask_costs_only_its_image(project, bad, code, message):
    document = coco([POSED, BOX | bad | {"image_id": 2}], images=((1, "a.jpg"), (2, "b.jpg")))
    report = project.check(document, "labels.json", images=("a.jpg", "b.jpg"), masks=True)
    (problem,) = [problem for problem in report.problems if problem.action == "skipped"]
    assert (problem.code, problem.image) == (code, "b.jpg")
    assert message in problem.message


def test_compressed_runs_are_accepted_only_if_they_cover_the_image():
    random = np.random.default_rng(0)
    for share in (0, 0.001, 0.05, 0.5, 1):
        encoded = encode_rle(random.random(SIZE[::-1]) < share)
        text = encoded.counts.decode()
        assert parse_compressed_rle(text, SIZE) == encoded
        for damaged in (text[:-1], text + "o", "1" + text + "1"):
            with pytest.raises(BadValue):
                parse_compressed_rle(damaged, SIZE)


def test_a_patch_is_pasted_wherever_it_lies():
    random = np.random.default_rng(0)
    for _ in range(200):
        patch = random.random(random.integers(1, 70, 2)) < random.choice([0.5, 1])
        left, top = map(int, random.integers(-80, 80, 2))
        canvas = np.zeros((300, 300), np.uint8)
        canvas[100 + top :, 100 + left :][: len(patch), : patch.shape[1]] = patch
        assert np.array_equal(rasterise(rle_of_patch(patch, left, top, SIZE), SIZE), canvas[100:148, 100:164])


def test_tensorflow_reads_object_masks_and_the_painted_class_mask(project):
    crowd = {"bbox": [0, 0, 1, 48], "iscrowd": 1} | rle([0, 48, 3024])
    document = coco([POSED, coco_object(20, 20, 40, 40, 7), crowd], categories=((1, "cat"), (7, "dog")))
    write_photos(project.images, ["a.jpg"])
    project.add({"labels.json": document})
    convert(project.job("labels.json", output=project.root / "objects", masks=True))
    report = convert(project.job("labels.json", output=project.root / "classes", task="segmentation"))

    cat, dog, people = rectangle(10, 10, 30, 30), rectangle(20, 20, 40, 40), rectangle(0, 0, 1, 48)
    assert np.array_equal(tf_object_masks(*tf_records(project.root / "objects")), [cat, dog, people])
    assert np.array_equal(tf_class_mask(*tf_records(project.root / "classes")), np.where(dog, 7, cat) + 255 * people)
    assert codes(report) == []


def test_keypoints_and_their_skeleton_are_read(project):
    result = read(project, [POSED, {"bbox": [1, 1, 5, 5]}], keypoints=True)
    assert keypoints_of(result) == [[(11, 12, 2), (13, 14, 1), (0, 0, 0)], []]
    skeleton = skeleton_of(result)
    assert (skeleton.names, skeleton.edges, skeleton.flip) == (tuple(HANDS["keypoints"]), ((0, 1), (0, 2)), (0, 2, 1))


@pytest.mark.parametrize(
    "pairs, edges, noted",
    [([[0, 1], [0, 2]], ((0, 1), (0, 2)), []), ([[1, 4]], (), ["guess-uncertain"]), ("x", (), ["guess-uncertain"])],
)
def test_a_skeleton_may_count_from_zero_and_a_wrong_one_is_noted(project, pairs, edges, noted):
    result = read(project, [POSED], [HANDS | {"skeleton": pairs}], keypoints=True)
    assert (skeleton_of(result).edges, result.codes) == (edges, noted)


def test_categories_and_splits_share_one_skeleton_by_name(project):
    ears = {"id": 2, "name": "dog", "keypoints": ["left_ear", "right_ear", "nose"], "skeleton": [[1, 3]]}
    dog = BOX | {"category_id": 2, "keypoints": [16, 24, 2, 32, 12, 2, 8, 6, 1]}
    write_photos(project.images, ["a.jpg", "b.jpg"])
    project.add({"train.json": coco([POSED]) | {"categories": [HANDS]}})
    project.add({"val.json": coco([dog], images=((1, "b.jpg"),)) | {"categories": [ears]}})
    files = ["train.json", "val.json"]

    skeleton = skeleton_of(project.open(files, keypoints=True))
    assert skeleton.names == ("nose", "left_hand", "right_hand", "left_ear", "right_ear")
    assert (skeleton.edges, skeleton.flip) == (((0, 1), (0, 2), (3, 0)), (0, 2, 1, 4, 3))
    convert(project.job(files, output=project.root / "out", keypoints=True))
    train, val = tf_records(project.root / "out")
    assert train["image/object/keypoint/visibility"] == [2, 1, 0, 0, 0]
    assert val["image/object/keypoint/visibility"] == [1, 0, 0, 2, 2]
    assert val["image/object/keypoint/x"] == [0.125, 0, 0, 0.25, 0.5]


def test_one_category_with_unknown_sides_forbids_mirroring(project):
    corners = {"id": 2, "name": "card", "keypoints": ["a", "b"]}
    result = read(project, [POSED], [HANDS, corners], keypoints=True)
    assert (skeleton_of(result).flip, result.codes) == (None, ["keypoint-sides-unknown"])
    result = read(project, [POSED], [HANDS, corners | {"flip_idx": [1, 0]}], keypoints=True)
    assert (skeleton_of(result).flip, result.codes) == ((0, 2, 1, 4, 3), [])


def test_points_of_one_name_stay_apart(project):
    result = read(project, [POSED], [HANDS | {"keypoints": ["eye", "eye", ""]}], keypoints=True)
    assert skeleton_of(result).names == ("eye", "eye_1", "2")


@pytest.mark.parametrize("name, noted", [("person", "guess-uncertain"), ("tiger", "keypoint-sides-unknown")])
def test_seventeen_unnamed_points_are_cocos_only_for_people(project, name, noted):
    result = read(project, [BOX | {"keypoints": [15, 15, 2] * 17}], [{"id": 1, "name": name}], keypoints=True)
    assert (skeleton_of(result) == COCO_SKELETON, result.codes) == (name == "person", [noted])


def test_a_missing_box_is_the_one_around_the_labelled_keypoints(project):
    result = read(project, [{"keypoints": POSED["keypoints"]}], keypoints=True)
    assert (result.labels, result.codes) == ({"a.jpg": [("cat", 11, 12, 13, 14)]}, ["shape-boxed"])


@pytest.mark.parametrize(
    "keypoints, message",
    [
        ([1, 2, 2], "3 numbers, where 9"),
        ([1, 2, 3] * 3, "0, 1 or 2, and not 3"),
        ([1, None, 2] * 3, "not a number"),
        ({"nose": 1}, "wrong form"),
    ],
)
def test_bad_keypoints_are_explained(project, keypoints, message):
    result = read(project, [BOX | {"keypoints": keypoints}], keypoints=True)
    assert message in result.problem("row-unreadable").message


def test_keypoints_do_not_matter_unless_they_are_written(project):
    document = coco([BOX | {"keypoints": "?"}]) | {"categories": [HANDS | {"keypoints": 3}]}
    assert project.read(document, "labels.json").labels == {"a.jpg": [("cat", 10, 10, 30, 30)]}


def test_an_images_field_can_be_kept(project):
    document = coco([BOX])
    document["images"][0]["video"] = "v7"
    result = project.read(document, "labels.json", keep_columns=["video"])
    assert (result.samples[0].meta, result.unused) == ((("v7",),), {})
