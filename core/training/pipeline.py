"""The tf.data pipeline behind `load_dataset`."""

import tensorflow as tf

from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.load_options import Augment, LoadOptions
from .augmenting import RANDOM_NUMBERS, treat
from .decoding import Tensor, decode_image, decode_target, parse
from .recipe import Recipe, compression_type

_OPEN_SHARDS = 8
# No function here branches on a tensor, and AutoGraph would spend a second rewriting them all.
as_written = tf.autograph.experimental.do_not_convert


def _require_fitting_sizes(recipe: Recipe, load_options: LoadOptions) -> None:
    if load_options.size:
        return
    for size in sorted(recipe.seen_sizes):
        load_options.require_room_to_crop(size)
    if (
        load_options.batch_size
        and recipe.sizes_differ
        and not (load_options.augment.crop or recipe.needs_padding(load_options))
    ):
        raise UsageError(tr_lazy("The images differ in size, so a batch needs size=(height, width)."))


def _records(recipe: Recipe, load_options: LoadOptions) -> Tensor:
    paths, compressions, _ = zip(*recipe.files, strict=True)
    files = tf.data.Dataset.from_tensor_slices((list(paths), list(map(compression_type, compressions))))
    read = as_written(lambda path, compression: tf.data.TFRecordDataset(path, compression))
    if load_options.shuffle:
        open_shards = min(_OPEN_SHARDS, len(paths))
        records = files.shuffle(len(paths), load_options.seed).interleave(
            read, open_shards, num_parallel_calls=open_shards
        )
    else:
        records = files.flat_map(read)
    if recipe.record_count:
        # So that len() works, and Keras knows how long an epoch is. With assert_cardinality instead, a caller's
        # ignore_errors() would spin for ever on a damaged file.
        records = records.repeat().take(recipe.record_count)
    if (
        load_options.shuffle
    ):  # Before decoding, while a record is small, and before repeating, so that epochs do not mix.
        records = records.shuffle(load_options.shuffle, load_options.seed)
    return records if load_options.epochs == 1 else records.repeat(load_options.epochs)


@as_written  # type: ignore[untyped-decorator]
def _fit_boxes_to_padding(images: Tensor, target: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    shares = tf.cast(sizes / tf.shape(images)[1:3], tf.float32)
    return images, target | {"boxes": target["boxes"] * tf.tile(shares, [1, 2])[:, None]}


def _batched(dataset: Tensor, recipe: Recipe, load_options: LoadOptions) -> Tensor:
    if recipe.has_boxes and recipe.needs_padding(load_options):
        sized = dataset.map(as_written(lambda image, target: (image, target, tf.shape(image)[:2])))
        return sized.padded_batch(load_options.batch_size).map(_fit_boxes_to_padding)
    if recipe.has_boxes or recipe.needs_padding(load_options):
        return dataset.padded_batch(load_options.batch_size)
    return dataset.batch(load_options.batch_size)


def build_dataset(recipe: Recipe, load_options: LoadOptions) -> Tensor:
    def prepare(record: Tensor, number: Tensor = None) -> tuple[Tensor, Tensor]:
        features = parse(record, recipe)
        image = decode_image(features, recipe)
        chance = None if number is None else tf.random.stateless_uniform([RANDOM_NUMBERS], [number, 0])
        return treat(image, decode_target(features, image, recipe), chance, recipe, load_options)

    _require_fitting_sizes(recipe, load_options)
    records = _records(recipe, load_options)
    if load_options.augment != Augment():
        records = tf.data.Dataset.zip(
            records, tf.data.Dataset.random(load_options.seed, rerandomize_each_iteration=True)
        )
    dataset = records.map(as_written(prepare), num_parallel_calls=tf.data.AUTOTUNE)
    if load_options.batch_size:
        dataset = _batched(dataset, recipe, load_options)
    return dataset.prefetch(tf.data.AUTOTUNE)
