"""How much faster `load_dataset` is than the pipeline that people write by hand.

python tests/benchmarks/loader_speed.py PHOTOS_FOLDER
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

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
    """Images per second, and milliseconds of CPU time per image."""
    wall, cpu = time.perf_counter(), time.process_time()
    count = sum(len(images) for images, _ in dataset)
    return count / (time.perf_counter() - wall), 1000 * (time.process_time() - cpu) / count


def main(photos_folder):
    """Prints a table row, and returns how many times as fast `load_dataset` is."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    photos = Path(photos_folder)
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "records")
        written = convert(Job(photos / "images", photos / "labels.csv", records, count=IMAGES, shards=4)).written
        datasets = plain_dataset(records), our_dataset(records)
        _warm_up, *runs = ([one_pass(dataset) for dataset in datasets] for _ in range(1 + RUNS))
    (plain, plain_cpu), (ours, our_cpu) = (map(median, zip(*passes, strict=True)) for passes in zip(*runs, strict=True))
    print("| Workload | Plain `map(parse).batch()` | `load_dataset` | Ratio |\n|---|---|---|---|")
    print(
        f"| {written:,} photos, decoded and augmented | {plain:,.0f} images/s ({plain_cpu:.2f} ms CPU each) "
        f"| {ours:,.0f} images/s ({our_cpu:.2f} ms CPU each) | {ours / plain:.2f} |"
    )
    return ours / plain


if __name__ == "__main__":
    main(sys.argv[1])
