"""How much faster `load_dataset` is than the pipeline that people write by hand.

python tests/benchmarks/run.py DATA --only loader
"""

import os
import tempfile
import time
from pathlib import Path
from statistics import median

from measuring import print_row

from tfrecord_studio.core import Augment, Job, convert, load_dataset

IMAGES, RUNS, BATCH = 1500, 5, 32
SIZE, CROP, BRIGHTNESS, CONTRAST = (256, 256), (224, 224), 63, (0.2, 1.8)


def plain_dataset(records):
    import tensorflow as tf

    spec = {
        "image/encoded": tf.io.FixedLenFeature([], tf.string),
        "image/class/label": tf.io.FixedLenFeature([], tf.int64),
    }

    def parse(record):
        features = tf.io.parse_single_example(record, spec)
        image = tf.image.resize(tf.io.decode_jpeg(features["image/encoded"], channels=3), SIZE)
        image = tf.image.random_flip_left_right(tf.image.random_crop(image, [*CROP, 3]))
        image = tf.image.random_contrast(tf.image.random_brightness(image, BRIGHTNESS), *CONTRAST)
        return tf.clip_by_value(image, 0, 255) / 255, features["image/class/label"]

    return tf.data.TFRecordDataset(sorted(map(str, records.glob("*.tfrecord")))).map(parse).batch(BATCH)


def our_dataset(records):
    """It also shuffles, which the plain one is spared."""
    augment = Augment(crop=CROP, flip=True, brightness=BRIGHTNESS, contrast=CONTRAST)
    return load_dataset(records, size=SIZE, batch_size=BATCH, shuffle=1000, normalize="unit", augment=augment)


def one_pass(dataset):
    """Images per second."""
    start = time.perf_counter()
    count = sum(len(images) for images, _ in dataset)
    return count / (time.perf_counter() - start)


def main(photos_folder):
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    photos = Path(photos_folder)
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "records")
        convert(Job(photos / "images", photos / "labels.csv", records, count=IMAGES, shards=4))
        datasets = plain_dataset(records), our_dataset(records)
        _warm_up, *runs = ([one_pass(dataset) for dataset in datasets] for _ in range(1 + RUNS))
    plain, ours = map(median, zip(*runs, strict=True))
    print_row(
        "`load_dataset`, against plain `map(parse).batch()`",
        f"{ours:,.0f} images/s",
        f"{plain:,.0f} images/s",
        f"{ours / plain:.2f}× as fast",
        "1.5×",
    )
