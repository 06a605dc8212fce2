"""The tf.data pipeline behind `load_dataset`."""

import tensorflow as tf

from ..model.errors import UsageError
from ..model.language import tr
from .augmenting import RANDOM_NUMBERS, treat
from .decoding import Tensor, decode_image, decode_target, feature_spec
from .recipe import Augment, Recipe, Treatment, compression_type

_OPEN_SHARDS = 8


def _padded_with_boxes_following(images: Tensor, target: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
    shares = tf.cast(sizes, tf.float32) / tf.cast(tf.shape(images)[1:3], tf.float32)
    return images, target | {"boxes": target["boxes"] * tf.tile(shares, [1, 2])[:, None]}


def build_dataset(recipe: Recipe, treatment: Treatment) -> Tensor:
    size = treatment.augment.crop or treatment.size or recipe.raw_shape
    classifying = recipe.layout in ("classification", "raw")
    if treatment.batch_size and classifying and recipe.sizes_differ and not size:
        raise UsageError(tr("The pictures differ in size, so a batch needs size=(height, width)."))
    seed, spec = treatment.seed, feature_spec(recipe)

    files = tf.data.Dataset.from_tensor_slices(
        ([path for path, _, _ in recipe.files], [compression_type(compression) for _, compression, _ in recipe.files])
    )
    if treatment.shuffle:
        files = files.shuffle(len(recipe.files), seed)
    # Without shuffling, records come in the order in which they were written.
    open_shards = min(_OPEN_SHARDS, len(recipe.files)) if treatment.shuffle else 1
    records = files.interleave(
        tf.data.TFRecordDataset, open_shards, num_parallel_calls=open_shards if open_shards > 1 else None
    )
    if treatment.shuffle:  # Before decoding, while a record is small, and before repeating, so that epochs do not mix.
        records = records.shuffle(treatment.shuffle, seed)
    records = records.repeat(treatment.epochs)

    def prepare(record: Tensor, number: Tensor = None) -> tuple[Tensor, Tensor]:
        features = tf.io.parse_single_example(record, spec)
        chance = None if number is None else tf.random.stateless_uniform([RANDOM_NUMBERS], [number, 0])
        return treat(decode_image(recipe, features), decode_target(recipe, features), chance, recipe, treatment)

    if treatment.augment != Augment():
        records = tf.data.Dataset.zip(records, tf.data.Dataset.random(seed, rerandomize_each_iteration=True))
    dataset = records.map(prepare, num_parallel_calls=tf.data.AUTOTUNE)
    if treatment.batch_size and classifying:
        dataset = dataset.batch(treatment.batch_size)
    elif treatment.batch_size and (size or recipe.layout == "ocr"):
        dataset = dataset.padded_batch(treatment.batch_size)
    elif treatment.batch_size:
        dataset = dataset.map(lambda image, target: (image, target, tf.shape(image)[:2]))
        dataset = dataset.padded_batch(treatment.batch_size).map(_padded_with_boxes_following)
    return dataset.prefetch(tf.data.AUTOTUNE)
