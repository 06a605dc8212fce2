"""What the command line and its web page say of masks, keypoints and pairs."""

import base64
import io
import re

import pytest
from making_masks import CLASS_MASK, blocks, coco_object, mask_png, write_coco
from PIL import Image
from records.foreign import jpeg, write_records

from making import write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.cli.main import run


@pytest.fixture
def labelled(tmp_path):
    """The arguments for one object with an outline, a visible and a hidden keypoint, and one that is not labelled."""
    images = write_photos(tmp_path / "images", ["0.jpg"], (64, 48))
    person = coco_object(10, 10, 40, 40, keypoints=[16, 12, 2, 32, 24, 1, 0, 0, 0])
    return [str(images), "--labels", str(write_coco(tmp_path / "coco.json", [person]))]


def images_on(page, kind):
    files = re.findall(rf"data:image/{kind};base64,([\w+/=]+)", page.read_text())
    return [Image.open(io.BytesIO(base64.b64decode(file))) for file in files]


def test_the_summary_names_the_flags_that_would_write_masks_and_keypoints(labelled, capsys):
    run(["check", *labelled])
    printed = capsys.readouterr().out
    assert all(flag in printed for flag in ("--masks", "--task segmentation", "--keypoints"))


def test_the_summary_names_what_is_written(labelled, capsys):
    run(["check", *labelled, "--masks", "--keypoints"])
    printed = capsys.readouterr().out
    assert "Masks: one for each box\nKeypoints: 3 for each box (nose, left_hand, right_hand)" in printed
    assert "--masks" not in printed and "--keypoints" not in printed


def test_the_page_draws_object_masks_and_labelled_keypoints(tmp_path, labelled):
    page = tmp_path / "page.html"
    run(["check", *labelled, "--masks", "--keypoints", "--report", str(page)])
    [layer] = images_on(page, "png")
    assert layer.convert("RGBA").getbbox() == (10, 10, 40, 40)
    assert re.findall(r"<line [^>]*>", page.read_text()) == ['<line x1="25.0%" y1="25.0%" x2="50.0%" y2="50.0%"/>']
    assert re.findall(r'<circle [^>]*fill="([#\w]+)"', page.read_text()) == ["#fff", "none"]


def test_the_page_has_a_legend_for_class_masks_whose_names_stay_text(tmp_path):
    records = write_records(tmp_path / "a", [{"image/encoded": jpeg(), CLASS_MASK: mask_png(blocks(values=(1, 255)))}])
    (tmp_path / "label_map.pbtxt").write_text('item { id: 1 name: "<b>road" }')
    run(["inspect", str(records), "--report", str(tmp_path / "page.html")])
    assert re.findall(r"</i>([^<]+)</span>", (tmp_path / "page.html").read_text()) == ["&lt;b&gt;road", "Ignored"]


def test_the_page_shows_both_images_of_a_pair(tmp_path):
    records = write_records(tmp_path / "a", [{"image/encoded": jpeg(), "image/target/encoded": jpeg(1, (128, 96))}])
    run(["inspect", str(records), "--report", str(tmp_path / "page.html")])
    assert [image.size for image in images_on(tmp_path / "page.html", "jpeg")] == [(64, 48), (128, 96)]


def test_each_value_of_our_records_has_a_chart_under_its_name(tmp_path, capsys):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"], (64, 48))
    table = write(tmp_path / "labels.csv", "file,angle,speed\n0.jpg,0.5,20\n1.jpg,0.7,30\n")
    convert(Job(images, table, tmp_path / "out", target_columns=["angle", "speed"]))
    run(["inspect", str(tmp_path / "out")])
    printed = capsys.readouterr().out
    assert "angle" in printed and "speed" in printed
