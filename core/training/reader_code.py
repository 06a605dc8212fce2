"""A short script that reads one set of records with TensorFlow alone. Names enter it only through `_quoted`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model.load_options import LoadOptions
from .recipe import MIN_BOX_SHARE, Recipe, compression_type

Lines = Iterator[str]

_SCRIPT = '''\
"""Reads these records with TensorFlow alone. Run it to see one batch, or import load()."""

from pathlib import Path

import tensorflow as tf

FOLDER = {folder}
FILES = {{
{files}
}}
FEATURES = {{
{features}
}}


def parse(record):
    features = tf.io.parse_single_example(record, FEATURES)
{parsing}

{helpers}
def load(split={split}, batch_size={batch_size}, shuffle={shuffle}):
    paths = [str(FOLDER / name) for name in FILES[split]]
{reading}
    if shuffle:  # Before batching, or only the order of whole batches would change.
        dataset = dataset.shuffle(shuffle)
    dataset = dataset.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
    return dataset.{batching}.prefetch(tf.data.AUTOTUNE)


if __name__ == "__main__":
    images, target = next(iter(load()))
    print("images", images.shape, images.dtype.name)
{printing}
'''
_CROP_WITH_BOXES = f"""
def random_crop(image, boxes, classes, size):
    room = tf.shape(image)[:2] - size
    top = tf.random.uniform([], 0, room[0] + 1, tf.int32)
    left = tf.random.uniform([], 0, room[1] + 1, tf.int32)
    in_pixels = boxes * tf.cast(tf.tile(tf.shape(image)[:2], [2]), tf.float32)
    moved = (in_pixels - tf.cast([top, left, top, left], tf.float32)) / [*size, *size]
    boxes = tf.clip_by_value(moved, 0, 1)
    area, whole_area = (tf.reduce_prod(each[:, 2:] - each[:, :2], axis=1) for each in (boxes, moved))
    kept = area > {MIN_BOX_SHARE} * tf.minimum(whole_area, 1)  # A box that is mostly cut away is dropped.
    return tf.image.crop_to_bounding_box(image, top, left, *size), boxes[kept], classes[kept]

"""
_FLIP_WITH_BOXES = """
def random_flip(image, boxes):
    flip = tf.random.uniform([]) < 0.5
    top, left, bottom, right = tf.unstack(boxes, axis=1)
    mirrored = tf.stack([top, 1 - right, bottom, 1 - left], axis=1)
    return tf.where(flip, image[:, ::-1], image), tf.where(flip, mirrored, boxes)

"""
_FIT_BOXES = """
def fit_boxes_to_padding(images, target, sizes):
    shares = tf.cast(sizes / tf.shape(images)[1:3], tf.float32)
    return images, {**target, "boxes": target["boxes"] * tf.tile(shares, [1, 2])[:, None]}

"""
_PRINT_TARGET = ['print("target", target.shape, target.dtype.name)']
_PRINT_BOXES = ["for name, values in target.items():", "    print(name, values.shape, values.dtype.name)"]
_NORMALISED = {
    "unit": "image / 255",
    "centered": "image / 255 - 0.5",
    "standardize": "tf.image.per_image_standardization(image)",
}


def _quoted(text: str) -> str:
    literal = repr(text)
    return literal if '"' in literal else f'"{literal[1:-1]}"'


def _listed(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _indented(lines: Iterable[str]) -> str:
    return "\n".join(f"    {line}" for line in lines)


def _feature(key: str) -> str:
    return f"features[{_quoted(key)}]"


def _file_list(names: list[str]) -> str:
    """A whole run of numbered shards is written as a loop."""
    count = len(names)
    pattern = names[0].replace(f"00000-of-{count:05}", f"{{number:05}}-of-{count:05}", 1)
    is_plain = _quoted(pattern) == f'"{pattern}"' and not set(names[0]) & set("{}")
    if count > 2 and is_plain and names == [pattern.format(number=number) for number in range(count)]:
        return f'[f"{pattern}" for number in range({count})]'
    if count > 2:
        return "[\n" + "".join(f"        {_quoted(name)},\n" for name in names) + "    ]"
    return _listed(map(_quoted, names))


def _features(recipe: Recipe) -> Lines:
    for key, spec in recipe.features().items():
        if spec.is_list:
            yield f"{_quoted(key)}: tf.io.FixedLenSequenceFeature([], tf.{spec.dtype}, allow_missing=True),"
        else:
            yield f"{_quoted(key)}: tf.io.FixedLenFeature([], tf.{spec.dtype}),"


def _raw_image(recipe: Recipe, data: str) -> Lines:
    shape, pixels = recipe.schema.shape, recipe.pixels
    if recipe.wrapper != "numbers":
        yield f"pixels = tf.io.{'parse_tensor' if recipe.wrapper == 'tensor' else 'decode_raw'}({data}, tf.{pixels.dtype})"
        data = "pixels"
    if not recipe.size and shape.height_key and shape.width_key:
        yield f"height, width = {_feature(shape.height_key)}, {_feature(shape.width_key)}"
    elif not recipe.size:
        yield f"height, width = {_feature(shape.shape_key)}[0], {_feature(shape.shape_key)}[1]"
    sides = recipe.size or ("height", "width")
    if pixels.planar:
        yield f"image = tf.transpose(tf.reshape({data}, {_listed([pixels.channels, *sides])}), [1, 2, 0])"
    else:
        yield f"image = tf.reshape({data}, {_listed([*sides, pixels.channels])})"
    if pixels.bgr and pixels.channels > 1:
        yield "image = image[..., 2::-1]  # BGR to RGB"
    if pixels.dtype != pixels.decoded_dtype:
        yield f"image = tf.cast(image, tf.{pixels.decoded_dtype})"


def _image(recipe: Recipe) -> Lines:
    data = _feature(recipe.schema.image.image_key)
    if recipe.wrapper == "base64":
        yield f'text = tf.strings.regex_replace({data}, r"^data:[^,]*,|\\s", "")'
        yield 'data = tf.io.decode_base64(tf.strings.regex_replace(tf.strings.regex_replace(text, "[+]", "-"), "/", "_"))'
        data = "data"
    if recipe.schema.image.raw:
        yield from _raw_image(recipe, data)
        return
    yield f"image = tf.io.decode_image({data}, channels=3, expand_animations=False)"
    yield f"image = tf.ensure_shape(image, {_listed([*(recipe.size or (None, None)), 3])})"


def _boxes(recipe: Recipe) -> Lines:
    if len(recipe.corner_keys) > 1:
        for name, key in zip(("ymin", "xmin", "ymax", "xmax"), recipe.corner_keys, strict=True):
            yield f"{name} = {_feature(key)}"
        yield "boxes = tf.stack([ymin, xmin, ymax, xmax], axis=1)"
    else:
        yield f"boxes = tf.reshape({_feature(recipe.corner_keys[0])}, [-1, 4])  # ymin, xmin, ymax, xmax"
    if recipe.target_dtype != "float32":
        yield "boxes = tf.cast(boxes, tf.float32)"
    if recipe.target == "pixel-boxes":
        yield "boxes /= tf.cast(tf.tile(tf.shape(image)[:2], [2]), tf.float32)  # From pixels to fractions."
    yield f"classes = {_feature(recipe.label_key) if recipe.label_key else 'tf.ones(tf.shape(boxes)[:1], tf.int64)'}"


def _target(recipe: Recipe) -> Lines:
    stored = _feature(recipe.label_key)
    ids = stored if recipe.target_dtype == "int64" else f"tf.cast({stored}, tf.int64)"
    match recipe.target:
        case "none":
            yield "target = tf.constant(-1, tf.int64)  # These records have no label."
        case "id":
            yield f"target = {ids}"
        case "ids":
            yield f"marks = tf.one_hot({ids}, {recipe.class_count}, dtype=tf.int64)"
            yield "target = tf.minimum(tf.reduce_sum(marks, axis=0), 1)  # A 1 for each of the image's classes."
        case "one-hot":
            yield f"target = tf.argmax({stored})"
        case "text" | "values":
            yield f"target = {stored}"
        case _:
            yield from _boxes(recipe)


def _geometry(recipe: Recipe, load_options: LoadOptions) -> Lines:
    crop, flip = load_options.augment.crop, load_options.augment.flip and recipe.may_flip
    if load_options.size:
        yield f"image = tf.image.resize(image, {_listed(load_options.size)})"
    if crop and recipe.has_boxes:
        yield f"image, boxes, classes = random_crop(image, boxes, classes, {_listed(crop)})"
    elif crop:
        yield f"image = tf.image.random_crop(image, {_listed([*crop, 'image.shape[2]'])})"
    if flip and recipe.has_boxes:
        yield "image, boxes = random_flip(image, boxes)"
    elif flip:
        yield "image = tf.image.random_flip_left_right(image)"


def _colours(recipe: Recipe, load_options: LoadOptions) -> Lines:
    brightness, contrast = load_options.augment.brightness, load_options.augment.contrast
    if not load_options.size and (brightness or contrast or load_options.normalize):
        yield "image = tf.cast(image, tf.float32)"
    if brightness:
        yield f"image += tf.random.uniform([], -{brightness:g}, {brightness:g})  # Brightness."
    if contrast:
        yield f"image = tf.image.adjust_contrast(image, tf.random.uniform([], {contrast[0]:g}, {contrast[1]:g}))"
    if brightness or contrast:
        yield "image = tf.clip_by_value(image, 0, 255)"
    if load_options.normalize:
        yield f"image = {_NORMALISED[load_options.normalize]}"
    elif (load_options.size or brightness or contrast) and recipe.pixels.decoded_dtype == "uint8":
        yield "image = tf.cast(tf.round(image), tf.uint8)"


def _reading(kinds: dict[str, str]) -> Lines:
    """`kinds` has the compression of each file's name."""
    if len(distinct := set(kinds.values())) == 1:
        compression = f", {_quoted(kind)}" if (kind := distinct.pop()) else ""
        yield f"dataset = tf.data.TFRecordDataset(paths{compression}, num_parallel_reads=4 if shuffle else None)"
        return
    yield f"compression = {{{', '.join(f'{_quoted(name)}: {_quoted(kind)}' for name, kind in kinds.items())}}}"
    yield "dataset = tf.data.Dataset.from_tensor_slices((paths, [compression[name] for name in FILES[split]]))"
    yield "dataset = dataset.flat_map(tf.data.TFRecordDataset)"


def reader_code(recipe: Recipe, load_options: LoadOptions, folder: Path | None) -> str:
    """Without `folder`, the recipe's files are names beside the script. Epochs and seed are left to its user."""
    splits, kinds = defaultdict(list), {}
    for path, compression, split in recipe.files:
        name = Path(path).relative_to(folder).as_posix() if folder and Path(path).is_relative_to(folder) else path
        splits[split or "train"].append(name)
        kinds[name] = compression_type(compression)

    helpers, returned = "", "image, target"
    batching = (
        "padded_batch(batch_size)" if recipe.has_boxes or recipe.needs_padding(load_options) else "batch(batch_size)"
    )
    if recipe.has_boxes:
        helpers = _CROP_WITH_BOXES * bool(load_options.augment.crop) + _FLIP_WITH_BOXES * bool(
            load_options.augment.flip
        )
        returned = 'image, {"boxes": boxes, "classes": classes}'
        if recipe.needs_padding(load_options):
            helpers += _FIT_BOXES
            returned += ", tf.shape(image)[:2]"
            batching += ".map(fit_boxes_to_padding)"
    steps = [*_image(recipe), *_target(recipe), *_geometry(recipe, load_options), *_colours(recipe, load_options)]
    return _SCRIPT.format(
        folder=f"Path({_quoted(str(folder))})" if folder else "Path(__file__).resolve().parent",
        files=_indented(f"{_quoted(split)}: {_file_list(names)}," for split, names in splits.items()),
        features=_indented(_features(recipe)),
        parsing=_indented([*steps, f"return {returned}"]),
        helpers=helpers,
        split=_quoted("train" if "train" in splits else next(iter(splits))),
        batch_size=load_options.batch_size or 32,
        shuffle=load_options.shuffle,
        reading=_indented(_reading(kinds)),
        batching=batching,
        printing=_indented(_PRINT_BOXES if recipe.has_boxes else _PRINT_TARGET),
    )
