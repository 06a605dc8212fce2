"""The tf.data pipeline behind `load_dataset`: it reads the files, and runs the preprocessing code on their records."""

import os
from typing import Any

import tensorflow as tf

from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.load_options import LoadOptions
from .dataset_info import DatasetInfo, compression_type
from .preprocessing_code import preprocessing_code

_MAX_OPEN_SHARDS = 8
# No function here branches on a tensor. AutoGraph would spend a second rewriting them, and finds no generated source.
without_autograph = tf.autograph.experimental.do_not_convert


def run_code(code: str) -> dict[str, Any]:
    """Run generated code, and return what it defines, by name."""
    names = {"tf": tf, "__name__": "read_dataset"}
    exec(compile(code, "<read_dataset>", "exec"), names)
    return names


def _require_fitting_sizes(info: DatasetInfo, load_options: LoadOptions) -> None:
    if load_options.size:
        return
    for size in sorted(info.seen_sizes):
        load_options.require_room_to_crop(size)
    can_be_batched = len(info.seen_sizes) <= 1 or info.has_one_size(load_options) or info.target.batch_any_size
    if load_options.batch_size and not can_be_batched:
        raise UsageError(tr_lazy("The images differ in size, so a batch needs [[size=(height, width)||a size]]."))


def _read_records(info: DatasetInfo, load_options: LoadOptions) -> tf.data.Dataset:
    """The serialised records, shuffled and repeated."""
    paths = [os.fsencode(file.path) for file in info.files]  # TensorFlow refuses a str that is not UTF-8.
    compressions = [compression_type(file.compression) for file in info.files]
    files = tf.data.Dataset.from_tensor_slices((paths, compressions))
    read = without_autograph(lambda path, compression: tf.data.TFRecordDataset(path, compression))
    if load_options.shuffle:
        open_shards = min(_MAX_OPEN_SHARDS, len(paths))
        files = files.shuffle(len(paths), load_options.seed)
        records = files.interleave(read, open_shards, num_parallel_calls=open_shards)
    else:
        records = files.flat_map(read)
    if info.record_count:
        # So that len() works, and Keras knows how long an epoch is. With assert_cardinality instead, a caller's
        # ignore_errors() would spin for ever on a damaged file.
        records = records.repeat().take(info.record_count)
    if load_options.shuffle:
        # Before decoding, while a record is small, and before repeating, so that epochs do not mix.
        records = records.shuffle(load_options.shuffle, load_options.seed)
    return records if load_options.epochs == 1 else records.repeat(load_options.epochs)


def build_dataset(info: DatasetInfo, load_options: LoadOptions) -> tf.data.Dataset:
    """A dataset of (image, target). Raises UsageError if the options do not fit the sizes of the first images."""
    _require_fitting_sizes(info, load_options)
    defined = run_code(preprocessing_code(info, load_options))
    records = _read_records(info, load_options)
    if load_options.augments:
        seeds = tf.data.Dataset.random(load_options.seed, rerandomize_each_iteration=True)
        records = tf.data.Dataset.zip(records, seeds)
    dataset = records.map(without_autograph(defined["parse"]), num_parallel_calls=tf.data.AUTOTUNE)
    if load_options.batch_size:
        dataset = without_autograph(defined["make_batches"])(dataset, load_options.batch_size)
    return dataset.prefetch(tf.data.AUTOTUNE)
