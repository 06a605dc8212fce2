"""Prints, as JSON, what the Model Garden's own decoders find in outputs. The arguments are folders of records.

It imports nothing of ours, so that it can run in an environment with the TensorFlow that the Model Garden needs.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import tensorflow as tf
from official.vision.dataloaders import segmentation_input, tf_example_decoder


def class_pixels(records):
    """How many pixels have each value."""
    counts = Counter()
    for example in records.map(segmentation_input.Decoder().decode):
        size = [int(example["image/height"]), int(example["image/width"])]
        _, labels = segmentation_input.Parser(output_size=size).parse_fn(is_training=False)(example)
        counts.update(tf.reshape(tf.cast(labels["masks"], tf.int32), [-1]).numpy().tolist())
    return counts


def object_pixels(records):
    """How many pixels each object has."""
    counts = []
    for example in records.map(tf_example_decoder.TfExampleDecoder(include_mask=True).decode).as_numpy_iterator():
        masks = example["groundtruth_instance_masks"]
        assert masks.shape == (len(example["groundtruth_boxes"]), *example["image"].shape[:2])
        counts += masks.sum(axis=(1, 2)).astype(int).tolist()
    return sorted(counts)


def read(folder):
    records = tf.data.TFRecordDataset(sorted(map(str, folder.glob("*.tfrecord"))))
    task = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["task"]
    return class_pixels(records) if task == "segmentation" else object_pixels(records)


if __name__ == "__main__":
    print(json.dumps([read(Path(folder)) for folder in sys.argv[1:]]))
