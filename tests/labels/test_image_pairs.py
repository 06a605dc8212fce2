"""Finding masks and target images, telling them from class folders, and giving each its image."""

from pathlib import Path

import numpy as np
import pytest
from labels.project import coco, voc
from PIL import Image

from making import write_photos
from tfrecord_studio.core.model.errors import StudioError
from tfrecord_studio.core.model.labels import LabelSet


def draw(project, photos=(), masks=()):
    """Three images for each pattern: noise for a photo, and two flat areas for a mask."""
    noise = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    for patterns, pixels in ((photos, noise), (masks, np.tri(32, dtype=np.uint8))):
        for path in (project.root / pattern.format(number) for pattern in patterns for number in range(3)):
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
    return project


def pairs_of(read):
    """The name of each image's mask or target, from the root of the project."""
    files = {sample.name: (sample.mask or sample.target_image).file for sample in read.samples}
    return {name: Path(file.path).as_posix().split("/set/")[1] for name, file in files.items()}


@pytest.mark.parametrize(
    "image, mask, others",
    [
        ("a/{}.png", "b/{}_mask.png", []),
        ("{}.jpg", "{}.png", []),
        ("{}_sat.jpg", "{}_mask.png", []),
        ("images/{}.JPG", "masks/{}.JPG.png", []),
        ("images/img_{}.jpg", "masks/mask_{}.bmp", []),
        ("train/{}.png", "train_labels/{}_L.png", []),
        ("benign/b{}.png", "benign/b{}_mask.png", []),
        ("JPEGImages/{}.jpg", "SegmentationClass/{}.png", ["SegmentationObject/{}.png"]),
        (
            "leftImg8bit/x/{}_leftImg8bit.png",
            "gtFine/x/{}_gtFine_labelIds.png",
            ["gtFine/x/{}_gtFine_color.png", "gtFine/x/{}_gtFine_instanceIds.png"],
        ),
    ],
)
@pytest.mark.parametrize("labels", [(), "set"])
def test_a_root_with_images_and_masks_is_read_unasked(project, image, mask, others, labels):
    draw(project, [f"set/{image}"], [f"set/{name}" for name in (mask, *others)])
    read = project.open(labels, "set")
    assert (read.task, read.format) == ("segmentation", "masks")
    assert pairs_of(read) == {image.format(number): mask.format(number) for number in range(3)}
    assert read.codes == ["labels-passed-over"] * bool(others)
    assert not list(read.dataset.labels.unlabelled)
    assert project.open(labels, "set", format="folders").task == "classification"


@pytest.mark.parametrize(
    "image, target",
    [
        ("train/input/{}.png", "train/target/{}.png"),
        ("DIV2K_train_LR_bicubic/X2/{}x2.png", "DIV2K_train_HR/{}.png"),
        ("noisy/{}.jpg", "gt/{}.png"),
    ],
)
def test_a_root_with_inputs_and_targets_is_read_as_pairs(project, image, target):
    read = draw(project, [f"set/{image}", f"set/{target}"]).open(images="set")
    assert (read.task, read.codes) == ("pairs", [])
    assert pairs_of(read) == {image.format(number): target.format(number) for number in range(3)}


@pytest.mark.parametrize("first, second", [("images/{}.jpg", "masks/{}.jpg"), ("blur/{}.png", "sharp/{}.png")])
def test_folders_that_could_be_either_are_asked_about(project, first, second):
    for pattern in (first, second):
        write_photos(project.root / "set", [pattern.format(number) for number in range(3)])
    with pytest.raises(StudioError, match=r"--format masks, or --format pairs.*--format folders") as raised:
        project.open(images="set")
    assert raised.value.problem.code == "labels-ambiguous"
    assert pairs_of(project.open(images="set", format="pairs"))[first.format(0)] == second.format(0)
    assert len(project.open(images="set", format="folders").labels) == 6


def test_classes_called_noisy_and_clean_stay_classes(project):
    write_photos(project.root / "set", [f"{name}/{number}.jpg" for name in ("noisy", "clean") for number in range(3)])
    assert project.open(images="set").classes == {"clean": 0, "noisy": 1}
    assert pairs_of(project.open(images="set", task="pairs"))["noisy/1.jpg"] == "clean/1.jpg"


@pytest.mark.parametrize(
    "photos, masks",
    [
        (["set/cat/{}.jpg", "set/dog/{}.jpg"], []),
        (["set/cat/{}.jpg", "set/dog/{}.png"], []),
        (["set/mask/{}.png", "set/no_mask/{}.png"], []),
        (["set/mask/mask_{}.png", "set/face/{}.png"], []),
        (["set/low/{}.jpg", "set/high/{}.jpg"], []),
        (["set/with_mask/{}.jpg", "set/face/{}.jpg"], []),
        (["set/label/images/{}.jpg", "set/bottle/images/{}.jpg"], []),
        ([], ["set/circle/{}.png", "set/square/{}.png"]),
        (["set/photo/p{}.jpg"], ["set/logo/l{}.png"]),
    ],
)
def test_class_folders_gain_no_question(project, photos, masks):
    read = draw(project, photos, masks).open(images="set")
    assert (len(read.labels), len(read.classes), read.codes) == (6, 2, [])


@pytest.mark.parametrize("labels", [(), "set/masks", "set"])
def test_masks_beside_the_image_folder_are_found(project, labels):
    read = draw(project, ["set/images/x/{}.jpg"], ["set/masks/x/{}.png"]).open(labels, "set/images")
    assert (pairs_of(read)["x/1.jpg"], read.codes) == ("masks/x/1.png", [])


def test_a_named_folder_of_photos_holds_targets(project):
    read = draw(project, ["set/a/{}.jpg", "set/b/{}.png"]).open("set/b", "set/a")
    assert (read.task, pairs_of(read)["2.jpg"]) == ("pairs", "b/2.png")


def test_one_target_serves_the_inputs_of_several_scales(project):
    draw(project, ["set/lr/X2/{}x2.png", "set/lr/X4/{}x4.png", "set/hr/{}.png"])
    pairs = pairs_of(project.open("set/hr", "set/lr"))
    assert (len(pairs), pairs["X2/1x2.png"], pairs["X4/1x4.png"]) == (6, "hr/1.png", "hr/1.png")


def test_class_folders_keep_their_place_before_masks_beside_them(project):
    draw(project, ["images/cat/c{}.jpg", "images/dog/d{}.jpg"], ["masks/c{}.png", "masks/d{}.png"])
    read = project.open()
    assert (read.task, read.codes) == ("classification", ["guess-uncertain"])
    assert [other.format for other in read.detected.alternatives] == ["masks"]
    assert len(project.open(task="segmentation").samples) == 6


def test_namesakes_in_subfolders_keep_their_own_masks(project):
    draw(project, ["set/images/cat/{}.jpg", "set/images/dog/{}.jpg"], ["set/masks/cat/{}.png", "set/masks/dog/{}.png"])
    (project.root / "set/images/cat/1.jpg").unlink()
    (project.root / "set/masks/dog/1.png").unlink()
    read = project.open("set/masks", "set/images")
    assert pairs_of(read) == {f"{pet}/{n}.jpg": f"masks/{pet}/{n}.png" for pet in ("cat", "dog") for n in (0, 2)}
    assert read.codes == ["image-missing", "mask-missing"]
    assert read.problem("mask-missing").image == "dog/1.jpg"
    assert read.problem("image-missing").file.endswith("1.png")


def test_a_mask_that_fits_two_images_is_given_to_neither(project):
    draw(project, ["images/cat/{}.jpg", "images/dog/{}.jpg"], ["masks/{}.png"])
    read = project.open("masks")
    assert not read.samples
    assert "cat/0.jpg, dog/0.jpg" in read.problem("image-ambiguous").message


def test_an_image_without_a_target_is_skipped(project):
    draw(project, ["set/a/{}.jpg", "set/b/{}.png"]).touch("set/a/extra.jpg")
    read = project.open("set/b", "set/a")
    assert (len(read.samples), read.codes) == (3, ["target-missing"])


def test_two_versions_of_the_masks_are_not_mixed(project):
    draw(project, ["set/images/{}.jpg"], ["set/masks/{}.png", "set/masks_old/{}.png"])
    with pytest.raises(StudioError, match="Both masks and masks_old go with the images"):
        project.open(images="set")
    read = project.open("set/masks_old", "set")
    assert (pairs_of(read)["images/0.jpg"], read.codes) == ("masks_old/0.png", ["labels-passed-over"])


@pytest.mark.parametrize("labels", [(), ["set/train/masks", "set/val/masks"]])
def test_one_name_in_two_splits_gives_two_samples(project, labels):
    draw(
        project,
        ["set/train/images/{}.jpg", "set/val/images/{}.jpg"],
        ["set/train/masks/{}.png", "set/val/masks/{}.png"],
    )
    read = project.open(labels, "set")
    assert (len(read.samples), read.codes) == (6, [])
    assert (read.splits["val/images/1.jpg"], pairs_of(read)["val/images/1.jpg"]) == ("val", "val/masks/1.png")


@pytest.mark.parametrize("images", ["set", "set/JPEGImages"])
def test_a_voc_root_is_detection_until_its_masks_are_asked_for(project, images):
    draw(project, ["set/JPEGImages/{}.jpg"], ["set/SegmentationClass/{}.png", "set/SegmentationObject/{}.png"])
    project.add({f"set/Annotations/{n}.xml": voc(f"{n}.jpg", ("cat", 1, 2, 9, 8), size=(32, 32)) for n in range(3)})
    project.add({"set/ImageSets/Segmentation/train.txt": "0\n1\n", "set/ImageSets/Segmentation/val.txt": "2\n"})
    boxes = project.open(images=images)
    assert (boxes.task, len(boxes.samples), list(boxes.dataset.labels.unlabelled)) == ("detection", 3, [])
    assert boxes.detected.alternatives[-1] == LabelSet("masks", (project.root / "set/SegmentationClass",))

    project.touch("set/JPEGImages/for_boxes_only.jpg")
    masks = project.open(images=images, task="segmentation")
    assert list(masks.splits.values()) == ["train", "train", "val"]
    assert {name.split("/")[0] for name in pairs_of(masks).values()} == {"SegmentationClass"}
    assert "mask-missing" not in masks.codes


def test_mask_folders_named_for_splits_are_read_together(project):
    draw(project, ["images/a{}.jpg", "images/b{}.jpg"], ["masks_train/a{}.png", "masks_val/b{}.png"])
    read = project.open()
    assert (list(read.splits.values()), read.codes) == (["train"] * 3 + ["val"] * 3, [])


def test_copies_of_the_images_among_label_files_are_no_targets(project):
    draw(project, ["images/{}.jpg", "saved/{}.jpg", "odd/{}.jpg"])
    project.add({f"saved/{n}.xml": voc(f"{n}.jpg", ("cat", 1, 2, 9, 8), size=(32, 32)) for n in range(3)})
    project.add({f"odd/{n}.json": {"things": []} for n in range(3)})
    read = project.open("saved")
    assert (read.format, read.detected.alternatives) == ("voc", [])
    with pytest.raises(StudioError, match="in no format that is read"):
        project.open("odd")


def test_another_split_under_the_named_root_holds_no_targets(project):
    with pytest.raises(StudioError, match="holds no labels"):
        draw(project, ["set/train/{}.jpg", "set/val/{}.jpg"]).open("set", "set/train")


def test_masks_win_over_labels_nearby_that_name_other_images(project):
    draw(project, ["images/{}.jpg"], ["masks/{}.png"]).add({"other.json": coco([{"bbox": [1, 1, 5, 5]}])})
    assert project.open().format == "masks"


@pytest.mark.parametrize(
    "name, text",
    [
        ("classes.txt", "0 background\n1 cat\n"),
        ("labels.txt", "0 background\n1 cat\n"),
        ("labelmap.txt", "background:0,0,0::\ncat:200,0,0::\n"),
        ("masks/_classes.csv", "Pixel Value, Class\n0, background\n1, cat\n"),
    ],
)
@pytest.mark.parametrize("images", ["set", "set/images"])
def test_a_label_map_is_no_table_about_images_named_by_numbers(project, name, text, images):
    read = draw(project, ["set/images/{}.jpg"], ["set/masks/{}.png"]).add({f"set/{name}": text}).open(images=images)
    assert (read.format, read.classes, read.codes) == ("masks", {"background": 0, "cat": 1}, [])


def test_masks_cannot_serve_another_task(project):
    with pytest.raises(StudioError, match="Masks are for segmentation"):
        draw(project, ["images/{}.jpg"], ["masks/{}.png"]).open("masks", task="detection")


def test_one_mask_file_is_no_set_of_labels(project):
    with pytest.raises(StudioError, match="choose their folder"):
        draw(project, ["images/{}.jpg"], ["masks/{}.png"]).open("masks/0.png")


def test_without_labels_every_image_is_taken_with_its_split(project):
    project.touch("images/train/a.jpg", "images/val/a.jpg", "images/b.jpg").add({"images/labels.csv": "b.jpg,cat\n"})
    read = project.open(task="unlabelled")
    assert (read.format, read.splits) == ("none", {"b.jpg": None, "train/a.jpg": "train", "val/a.jpg": "val"})
    assert project.open(format="none").task == "unlabelled"
    with pytest.raises(StudioError, match="This task needs labels"):
        project.open(format="none", task="detection")


def test_masks_can_choose_the_unlabelled_images(project):
    draw(project, ["images/{}.jpg"], ["masks/{}.png"]).touch("images/extra.jpg")
    read = project.open("masks", task="unlabelled")
    assert (list(read.labels), read.unused, read.codes) == (["0.jpg", "1.jpg", "2.jpg"], {"mask": 3}, [])


def test_a_folder_without_labels_names_the_way_out(project):
    with pytest.raises(StudioError, match="--task unlabelled"):
        project.touch("images/a.jpg").open()
