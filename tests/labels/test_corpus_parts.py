"""The masks and keypoints of real label files, as TensorFlow reads them."""

from collections import Counter

import pytest
from making_masks import tf_object_masks

from making import tf_records
from tfrecord_studio.core import Job, convert

POLYGON_IMAGES = "labelformat/polygons/YOLOv8/images"


def records_of(corpus, tmp_path, images, labels, **options):
    convert(Job(corpus / images, [corpus / labels], output=tmp_path / "out", **options))
    return tf_records(tmp_path / "out")


def pixel_counts(records):
    return sorted(int(mask.sum()) for record in records for mask in tf_object_masks(record))


@pytest.mark.parametrize(
    "labels", ["COCO/instances.json", "COCO/instances_with_binary_mask.json", "YOLOv8/dataset.yaml"]
)
def test_polygons(corpus, tmp_path, labels):
    records = records_of(corpus, tmp_path, POLYGON_IMAGES, f"labelformat/polygons/{labels}", masks=True)
    assert pixel_counts(records) == [2238, 6950, 35664]


def test_compressed_runs(corpus, tmp_path):
    labels = "coco-rle/panoptic_coco_detection_format.json"
    records = records_of(corpus, tmp_path, "coco-rle/input_images", labels, masks=True)
    counts = pixel_counts(records)
    assert (len(counts), sum(counts)) == (50, 493_779)
    assert sum(sum(record["image/object/is_crowd"]) for record in records) == 3


def test_keypoints(corpus, tmp_path):
    records = records_of(corpus, tmp_path, "coco-keypoints", "coco-keypoints/test_coco.json", keypoints=True)
    visibilities = Counter(value for record in records for value in record["image/object/keypoint/visibility"])
    assert visibilities == {2: 164, 1: 17, 0: 14 * 17 - 181}
    assert [count for record in records for count in record["image/object/keypoint/num"]].count(0) == 2
