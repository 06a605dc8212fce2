"""The Model Garden's own decoders read our masks.

tf-models-official needs a TensorFlow of its own. To run this, set MODEL_GARDEN_PYTHON to the Python of an environment
that has the package.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from training.shaped_sets import convert_shaped

from tfrecord_studio.core import Job, convert

PYTHON = os.environ.get("MODEL_GARDEN_PYTHON") or (find_spec("official") and sys.executable)
pytestmark = pytest.mark.skipif(not PYTHON, reason="tf-models-official is not installed")

POLYGONS = ("labelformat/polygons/YOLOv8/images", "labelformat/polygons/COCO/instances.json")
# Each is an image folder, its labels and the options.
CORPUS_SETS = {
    "voc": ("labelformat/voc-masks/JPEGImages", "labelformat/voc-masks/SegmentationClass", {}),
    "camvid": ("camvid/images_prepped_train", "camvid/annotations_prepped_train", {}),
    "polygons": (*POLYGONS, {"masks": True}),
    "rle": ("coco-rle/input_images", "coco-rle/panoptic_coco_detection_format.json", {"masks": True}),
    "people": ("coco-keypoints", "coco-keypoints/test_coco.json", {"masks": True, "keypoints": True}),
}


def read_with_model_garden(*outputs):
    script = Path(__file__).with_name("model_garden_reader.py")
    return json.loads(subprocess.check_output([PYTHON, "-I", script, *outputs], text=True).splitlines()[-1])


def test_the_model_garden_finds_the_pixels_that_real_labels_have(corpus, tmp_path):
    for name, (images, labels, options) in CORPUS_SETS.items():
        convert(Job(corpus / images, corpus / labels, tmp_path / name, **options))
    voc, camvid, polygons, rle, people = read_with_model_garden(*(tmp_path / name for name in CORPUS_SETS))
    assert voc == {"0": 273_413, "1": 35_671, "15": 866, "255": 13_550}
    assert (camvid["1"], sum(camvid.values())) == (334_340, 5 * 480 * 360)
    assert polygons == [2_238, 6_950, 35_664]
    assert (len(rle), sum(rle)) == (50, 493_779)
    assert len(people) == 14


def test_the_model_garden_reads_painted_masks_and_images_without_objects(tmp_path):
    outputs = [convert_shaped(tmp_path / name, name) for name in ("painted masks", "objects")]
    assert read_with_model_garden(*outputs) == [{"0": 3432, "1": 160, "2": 120}, [80, 80, 120]]
