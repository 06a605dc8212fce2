"""Well-known datasets whose folders could be taken for something else."""

import numpy as np
import pytest
from making_masks import blocks, mask_png
from PIL import Image

from making import by_name, encoded, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, StudioError, check, convert

NUMBERS = range(21, 25)


def write_masks(folder, names, kind="PNG", values=(255,)):
    for name in names:
        write(folder / name, encoded(Image.fromarray(blocks(values=values)), kind))


@pytest.mark.parametrize("image_folder", [".", "images"])
def test_vessels_and_fields_of_view_are_not_chosen_between_in_silence(tmp_path, image_folder):
    root = tmp_path / "training"
    write_photos(root / "images", [f"{number}_training.jpg" for number in NUMBERS])
    write_masks(root / "1st_manual", [f"{number}_manual1.gif" for number in NUMBERS], "GIF")
    write_masks(root / "mask", [f"{number}_training_mask.gif" for number in NUMBERS], "GIF")
    with pytest.raises(StudioError, match="Both 1st_manual and mask go with the images"):
        check(Job(root / image_folder))
    assert check(Job(root / "images", root / "1st_manual")).written == 4


def test_tiff_masks_beside_their_images_make_no_patient_a_class(tmp_path):
    for patient in ("A", "B"):
        write_photos(tmp_path / "scans" / patient, [f"{patient}_{number}.tif" for number in NUMBERS])
        write_masks(tmp_path / "scans" / patient, [f"{patient}_{number}_mask.tif" for number in NUMBERS], "TIFF")
    report = check(Job(tmp_path / "scans"))
    assert (report.task, report.written) == ("segmentation", 8)


def test_folders_that_only_their_pixels_call_masks_are_asked_about(tmp_path):
    write_photos(tmp_path / "set" / "photo", [f"{number}.jpg" for number in NUMBERS])
    write_masks(tmp_path / "set" / "document", [f"{number}.png" for number in NUMBERS])
    with pytest.raises(StudioError) as raised:
        check(Job(tmp_path / "set"))
    assert raised.value.problem.code == "labels-ambiguous"
    assert check(Job(tmp_path / "set", format="folders")).classes == {"document": 0, "photo": 1}


def test_a_list_among_the_trimaps_names_the_photos(tmp_path):
    root = tmp_path / "pets"
    write_photos(root / "images", ["cat_1.jpg", "dog_1.jpg"])
    write_masks(root / "annotations" / "trimaps", ["cat_1.png", "dog_1.png"], values=(1, 3))
    convert(Job(root, write(root / "annotations" / "list.csv", "cat_1,cat\ndog_1,dog\n"), tmp_path / "out"))
    assert sorted(by_name(tf_records(tmp_path / "out"))) == ["images/cat_1.jpg", "images/dog_1.jpg"]


def test_class_names_in_each_splits_folder_are_used(tmp_path):
    for split in ("train", "valid"):
        write_photos(tmp_path / "set" / split, [f"{split}{number}.jpg" for number in NUMBERS])
        for number in NUMBERS:
            write(tmp_path / "set" / split / f"{split}{number}_mask.png", mask_png(blocks()))
        write(tmp_path / "set" / split / "_classes.csv", "Pixel Value, Class\n0, background\n1, crack\n2, hole\n")
    assert check(Job(tmp_path / "set")).classes == {"background": 0, "crack": 1, "hole": 2}


@pytest.mark.parametrize(("image", "target"), [("{}_hazy", "{}_GT"), ("rain-{}", "norain-{}"), ("{}_rain", "{}_clean")])
def test_restoration_sets_pair_by_their_usual_names(tmp_path, image, target):
    images = write_photos(tmp_path / "a", [f"{image.format(number)}.png" for number in NUMBERS])
    targets = write_photos(tmp_path / "b", [f"{target.format(number)}.png" for number in NUMBERS])
    convert(Job(images, targets, tmp_path / "out", task="pairs"))
    records = tf_records(tmp_path / "out")
    assert [record["image/encoded"] == record["image/target/encoded"] for record in records] == [True] * 4


def test_flags_that_never_change_are_not_taken_over_a_steering_angle(tmp_path):
    images = write_photos(tmp_path / "images", [f"{number}.jpg" for number in range(8)])
    rows = [f"{number}.jpg,{angle:.2f},1,0" for number, angle in enumerate(np.linspace(-0.9, 0.8, 8))]
    labels = write(tmp_path / "log.csv", "\n".join(["image,steering,throttle,brake", *rows]))
    with pytest.raises(StudioError, match="Numbers to predict in “steering”"):
        check(Job(images, labels))


def test_like_scenes_in_two_sizes_are_not_taken_for_a_fixed_cameras_classes(tmp_path):
    for number in NUMBERS:
        write(tmp_path / "set" / "high" / f"{number}.png", encoded(photo(), "PNG"))
        write(tmp_path / "set" / "low" / f"{number}.png", encoded(photo().reduce(2), "PNG"))
    with pytest.raises(StudioError, match="image pairs"):
        check(Job(tmp_path / "set"))


def test_a_table_of_colours_may_spell_decimals_and_names_its_wrong_row(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"])
    colours = np.array([[0, 0, 0], [128, 64, 128]], np.uint8)
    write(tmp_path / "masks" / "0.png", encoded(Image.fromarray(colours[blocks(values=(1,))]), "PNG"))
    table = "name,r,g,b\nsky,0.0,0.0,0.0\n\nroad,128.0,64.0,128.0\n"
    job = Job(images, tmp_path / "masks", label_map=write(tmp_path / "map.csv", table))
    assert check(job).classes == {"sky": 0, "road": 1}
    write(tmp_path / "map.csv", table + "car,N/A,0,142\n")
    with pytest.raises(StudioError, match="line 5: This row needs"):
        check(job)
