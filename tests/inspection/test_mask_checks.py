import numpy as np
import pytest
from making_masks import CLASS_MASK, OBJECT_MASK
from PIL import Image
from records.foreign import detection, jpeg, tensor, write_records

from making import codes, encoded, photo
from tfrecord_studio.core import export, verify


def ids(width=64, height=48):
    return np.random.default_rng(0).integers(0, 3, (height, width), np.uint8)


def mask_file(width=64, height=48, mode="L", kind="PNG"):
    return encoded(Image.fromarray(ids(width, height)).convert(mode), kind)


CLASS_MASKS = {
    "grey": (mask_file, []),
    "one bit": (lambda: mask_file(mode="1"), []),
    "16 bits": (lambda: encoded(Image.fromarray(ids().astype(np.uint16)), "PNG"), []),
    "empty": (lambda: b"", []),
    "smaller": (lambda: mask_file(32, 24), ["mask-size"]),
    "turned": (lambda: mask_file(48, 64), ["mask-size"]),
    "a smaller jpeg": (lambda: mask_file(32, 24, kind="JPEG"), ["mask-size"]),
    "palette": (lambda: mask_file(mode="P"), ["mask-colour"]),
    "gif": (lambda: mask_file(mode="P", kind="GIF"), ["mask-colour"]),
    "rgb": (lambda: mask_file(mode="RGB"), ["mask-colour"]),
    "rgba": (lambda: mask_file(mode="RGBA"), ["mask-colour"]),
    "smaller and rgb": (lambda: mask_file(32, 24, "RGB"), ["mask-colour", "mask-size"]),
    "cut in its header": (lambda: mask_file()[:20], ["picture-undecodable"]),
    "cut in its pixels": (lambda: mask_file()[:200], ["picture-undecodable"]),
    "raw": (lambda: ids().tobytes(), []),
    "raw int32": (lambda: ids().astype(np.int32).tobytes(), []),
    "raw one-hot": (lambda: np.eye(3, dtype=np.uint8)[ids()].tobytes(), []),
    "raw bits": (lambda: np.packbits(ids() > 5).tobytes(), []),
    "raw and smaller": (lambda: ids(32, 24).tobytes(), ["mask-size"]),
    "raw colours": (lambda: (128 * np.eye(3, dtype=np.uint8))[ids()].tobytes(), ["mask-colour"]),
    "tensor": (lambda: tensor(ids()[..., None]), []),
    "tensor with three planes": (lambda: tensor(np.eye(3, dtype=np.uint8)[ids()]), []),
    "turned tensor": (lambda: tensor(ids(48, 64)), ["mask-size"]),
    "run lengths": (lambda: b"12 3 40 17 300 8", []),
    "a file name": (lambda: b"masks/0001.png", []),
}


@pytest.mark.parametrize("name", CLASS_MASKS)
def test_a_class_mask_must_be_grey_and_of_its_images_size(tmp_path, name):
    make_mask, expected = CLASS_MASKS[name]
    records = [{"image/encoded": jpeg(seed), CLASS_MASK: mask} for seed, mask in enumerate([mask_file(), make_mask()])]
    report = verify(write_records(tmp_path / "a", records))
    assert codes(report) == expected
    assert all(problem.record == 1 and CLASS_MASK in problem.message for problem in report.problems)
    assert report.verified == (set(expected) <= {"mask-colour"})


@pytest.mark.parametrize("key", ["segmentation_mask", "mask"])
def test_a_mask_is_held_against_the_real_size_and_not_the_stated_one(tmp_path, key):
    record = {"image": jpeg(), "height": 24, "width": 32, key: mask_file(32, 24)}
    messages = {one.code: one.message for one in verify(write_records(tmp_path / "a", [record])).problems}
    assert messages["mask-size"] == f"“{key}” is 32×24; the image is 64×48."


def with_two_boxes(masks, seed=0):
    return detection([(0.1, 0.1, 0.5, 0.5)] * 2, [1, 1], ["cat"] * 2, seed, {OBJECT_MASK: masks})


def floats(count, width=64, height=48):
    return np.ones(count * width * height)


@pytest.mark.parametrize(
    ("masks", "expected"),
    [
        ([mask_file()] * 2, []),
        ([mask_file(mode="RGB"), b""], []),
        (floats(2), []),
        (ids(64, 96).tobytes(), []),
        ([mask_file()], ["lists-unequal"]),
        ([mask_file()] * 3, ["lists-unequal"]),
        (floats(1), ["lists-unequal"]),
        ([mask_file(), mask_file(28, 28)], ["mask-size"]),
        (floats(2, 28, 28), ["mask-size"]),
    ],
    ids=["png", "rgb or empty", "floats", "raw stack", "one", "three", "floats of one", "smaller", "smaller floats"],
)
def test_each_box_has_one_mask_of_the_images_size(tmp_path, masks, expected):
    report = verify(write_records(tmp_path / "a", [with_two_boxes(masks)]))
    assert (codes(report), report.verified) == (expected, "mask-size" not in expected)


@pytest.mark.parametrize(
    ("first", "expected"), [([mask_file()] * 2, ["lists-unequal"]), ([b"", b""], [])], ids=["masks", "placeholders"]
)
def test_boxes_lack_their_masks_only_if_other_boxes_have_some(tmp_path, first, expected):
    records = [with_two_boxes(first), with_two_boxes(None, seed=1), detection([], [], [], seed=2)]
    assert codes(verify(write_records(tmp_path / "a", records))) == expected


@pytest.mark.parametrize("key", ["label", "annotation", "gt"])
def test_a_mask_under_a_labels_name_is_audited_and_is_no_further_image(tmp_path, key):
    masks = [mask_file(), mask_file(32, 24)]
    path = write_records(tmp_path / "a", [{"image": jpeg(seed), key: mask} for seed, mask in enumerate(masks)])
    assert codes(verify(path)) == ["mask-size"]
    assert export(path, tmp_path / "out").unused == []
    assert len(list((tmp_path / "out/masks").iterdir())) == 2
    assert len(list((tmp_path / "out/images").iterdir())) == 2


def test_a_larger_photo_under_a_labels_name_is_no_mask(tmp_path):
    record = {"image": jpeg(), "label": encoded(photo(128, 96), "PNG")}
    assert codes(verify(write_records(tmp_path / "a", [record]))) == []


@pytest.mark.parametrize("junk", [b"junk", bytes(range(256))])
def test_a_mask_that_is_no_file_among_files_is_undecodable(tmp_path, junk):
    masks = [junk, mask_file(), mask_file(), b""]
    records = [{"image/encoded": jpeg(seed), CLASS_MASK: mask} for seed, mask in enumerate(masks)]
    [problem] = verify(write_records(tmp_path / "a", records)).problems
    assert (problem.code, problem.record, CLASS_MASK in problem.message) == ("picture-undecodable", 0, True)


@pytest.mark.parametrize("key", ["mask", CLASS_MASK, OBJECT_MASK])
def test_a_mask_whose_key_the_first_records_lack_is_audited(tmp_path, key):
    records = [{"image": jpeg(seed)} for seed in range(102)]
    records[100][key] = mask_file()
    records[101][key] = mask_file(32, 24)
    [problem] = verify(write_records(tmp_path / "a", records)).problems
    assert (problem.code, problem.record) == ("mask-size", 101)
