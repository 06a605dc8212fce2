"""A short script that reads one set of records with TensorFlow alone. Names enter it only through repr()."""

import os
from collections import defaultdict
from pathlib import Path

from .recipe import MIN_BOX_SHARE, Recipe, Treatment, compression_type

_LIST = "tf.io.FixedLenSequenceFeature([], tf.{}, allow_missing=True)"
_SCALAR = "tf.io.FixedLenFeature([], tf.{})"


def _names(names: list[str]) -> str:
    """A whole run of numbered shards is written as a loop."""
    start, _, end = names[0].partition(f"00000-of-{len(names):05}")
    if len(names) > 2 and names == [f"{start}{number:05}-of-{len(names):05}{end}" for number in range(len(names))]:
        return f"[{start!r} + f'{{number:05}}-of-{len(names):05}' + {end!r} for number in range({len(names)})]"
    return repr(names)


def _image_lines(recipe: Recipe, spec: dict[str, str]) -> list[str]:
    keys, dtype = recipe.keys, f"tf.{recipe.raw_dtype}"
    spec[keys.image] = _LIST.format(recipe.raw_dtype) if recipe.wrapper == "numbers" else _SCALAR.format("string")
    data = f"features[{keys.image!r}]"
    if recipe.wrapper == "base64":
        data = f"tf.io.decode_base64(tf.strings.regex_replace(tf.strings.regex_replace({data}, '[+]', '-'), '/', '_'))"
    if not keys.raw:
        return [
            f"image = tf.io.decode_image({data}, channels=3, expand_animations=False)",
            "image.set_shape([None, None, 3])",
        ]
    if recipe.wrapper != "numbers":
        data = f"tf.io.{'parse_tensor' if recipe.wrapper == 'tensor' else 'decode_raw'}({data}, {dtype})"
    sides: list[object] = list(recipe.raw_shape or ())
    if not sides:
        spec[keys.height] = spec[keys.width] = _SCALAR.format("int64")
        sides = [f"features[{keys.height!r}]", f"features[{keys.width!r}]", recipe.raw_channels]
    order = [sides[2], *sides[:2]] if recipe.raw_planar else sides
    lines = [f"image = tf.reshape({data}, [{', '.join(map(str, order))}])"]
    return (
        lines
        + ["image = tf.transpose(image, [1, 2, 0])"] * recipe.raw_planar
        + ["image = image[..., ::-1]  # BGR to RGB"] * recipe.raw_bgr
    )


def _target_lines(recipe: Recipe, spec: dict[str, str]) -> list[str]:
    keys = recipe.keys
    if recipe.layout == "detection":
        corners = [keys.ymin, keys.xmin, keys.ymax, keys.xmax] if keys.xmin else [keys.bbox]
        spec |= dict.fromkeys(corners, _LIST.format("float32")) | (
            {keys.box_label: _LIST.format("int64")} if keys.box_label else {}
        )
        return [
            f"corners = {corners!r}" if keys.xmin else "# Each box is ymin, xmin, ymax, xmax.",
            "boxes = tf.stack([features[key] for key in corners], axis=1)"
            if keys.xmin
            else f"boxes = tf.reshape(features[{keys.bbox!r}], [-1, 4])",
            f"classes = features[{keys.box_label!r}]"
            if keys.box_label
            else "classes = tf.ones(tf.shape(boxes)[:1], tf.int64)",
        ]
    if recipe.layout == "ocr" or (keys.label_text and not keys.label):
        key = keys.text if recipe.layout == "ocr" else keys.label_text
        spec[key] = _SCALAR.format("string")
        return [f"target = features[{key!r}]"]
    if not keys.label:
        return ["target = tf.constant(-1, tf.int64)  # These records have no label."]
    kind = "int64" if recipe.label_kind == "int64" else "float32"
    spec[keys.label] = (_LIST if recipe.multi_label or recipe.one_hot else _SCALAR).format(kind)
    if recipe.multi_label:
        return [
            f"target = tf.reduce_sum(tf.one_hot(features[{keys.label!r}], {recipe.class_count}, dtype=tf.int64), axis=0)"
        ]
    return [f"target = tf.argmax(features[{keys.label!r}])" if recipe.one_hot else f"target = features[{keys.label!r}]"]


def _geometry_lines(recipe: Recipe, treatment: Treatment) -> list[str]:
    lines, crop, has_boxes = [], treatment.augment.crop, recipe.layout == "detection"
    if treatment.size:
        lines.append(f"image = tf.image.resize(image, {list(treatment.size)})")
    if crop and has_boxes:
        lines += [
            f"whole, window = tf.shape(image)[:2], tf.constant({list(crop)})",
            "corner = tf.random.uniform([2], maxval=2**30, dtype=tf.int32) % (whole - window + 1)",
            f"image = tf.image.crop_to_bounding_box(image, corner[0], corner[1], {crop[0]}, {crop[1]})",
            "corner, window, whole = (tf.cast(tf.tile(pair, [2]), tf.float32) for pair in (corner, window, whole))",
            "moved = (boxes * whole - corner) / window",
            "boxes = tf.clip_by_value(moved, 0, 1)",
            "area, area_before = (tf.reduce_prod(each[:, 2:] - each[:, :2], axis=1) for each in (boxes, moved))",
            f"kept = area >= {MIN_BOX_SHARE} * area_before  # A box that is mostly cut away is dropped.",
            "boxes, classes = tf.boolean_mask(boxes, kept), tf.boolean_mask(classes, kept)",
        ]
    elif crop:
        lines.append(f"image = tf.image.random_crop(image, [{crop[0]}, {crop[1]}, image.shape[2]])")
    if treatment.augment.flip and has_boxes:
        lines += [
            "if tf.random.uniform([]) < 0.5:",
            "    image = tf.image.flip_left_right(image)",
            "    boxes = tf.stack([boxes[:, 0], 1 - boxes[:, 3], boxes[:, 2], 1 - boxes[:, 1]], axis=1)",
        ]
    elif treatment.augment.flip and recipe.layout != "ocr":
        lines.append("image = tf.image.random_flip_left_right(image)")
    return lines


def _colour_lines(recipe: Recipe, treatment: Treatment) -> list[str]:
    augment, lines = treatment.augment, []
    if augment.brightness:
        lines.append(f"image += tf.random.uniform([], {-augment.brightness}, {augment.brightness})")
    if augment.contrast:
        lines.append(
            f"image = tf.image.adjust_contrast(image, tf.random.uniform([], {augment.contrast[0]}, {augment.contrast[1]}))"
        )
    if lines:
        lines.append("image = tf.clip_by_value(image, 0, 255)")
    if not treatment.size and (lines or treatment.normalize):
        lines.insert(0, "image = tf.cast(image, tf.float32)")
    if treatment.normalize:
        formulas = {
            "unit": "image / 255",
            "centered": "image / 255 - 0.5",
            "standardize": "tf.image.per_image_standardization(image)",
        }
        lines.append(f"image = {formulas[treatment.normalize]}")
    elif (lines or treatment.size) and not recipe.raw_dtype.startswith("float"):
        lines.append("image = tf.cast(tf.round(image), tf.uint8)")
    return lines


def reader_code(recipe: Recipe, treatment: Treatment, folder: Path | None) -> str:
    """Without `folder`, the recipe's files are names beside the script."""
    splits = defaultdict(list)
    for path, _, split in recipe.files:
        splits[split or "train"].append(
            os.path.relpath(path, folder) if folder and Path(path).is_relative_to(folder) else path
        )
    spec: dict[str, str] = {}
    body = (
        _image_lines(recipe, spec)
        + _target_lines(recipe, spec)
        + _geometry_lines(recipe, treatment)
        + _colour_lines(recipe, treatment)
    )
    batching, rescaling = "batch" if recipe.layout in ("classification", "raw") else "padded_batch", []
    if recipe.layout != "detection":
        body.append("return image, target")
    elif treatment.size or treatment.augment.crop:
        body.append("return image, {'boxes': boxes, 'classes': classes}")
    else:
        body.append("return image, {'boxes': boxes, 'classes': classes}, tf.shape(image)[:2]")
        rescaling = [
            "def fit_boxes_to_padding(images, target, sizes):",
            "    shares = tf.cast(sizes / tf.shape(images)[1:3], tf.float32)",
            "    return images, {**target, 'boxes': target['boxes'] * tf.tile(shares, [1, 2])[:, None]}",
            "",
            "",
        ]
    lines = [
        '"""Reads these records with TensorFlow alone. Run it to see one batch, or import load()."""',
        "",
        "from pathlib import Path",
        "",
        "import tensorflow as tf",
        "",
        f"FOLDER = Path({str(folder)!r})" if folder else "FOLDER = Path(__file__).resolve().parent",
        "FILES = {",
        *(f"    {split!r}: {_names(names)}," for split, names in splits.items()),
        "}",
        "FEATURES = {",
        *(f"    {key!r}: {kind}," for key, kind in spec.items()),
        "}",
        "",
        "",
        "def parse(record):",
        "    features = tf.io.parse_single_example(record, FEATURES)",
        *(f"    {line}" for line in body),
        "",
        "",
        *rescaling,
        f"def load(split={next(iter(splits))!r}, batch_size={treatment.batch_size or 32}, shuffle={treatment.shuffle}):",
        "    paths = [str(FOLDER / name) for name in FILES[split]]",
        f"    dataset = tf.data.TFRecordDataset(paths, {compression_type(recipe.files[0][1])!r}, num_parallel_reads=4)",
        "    if shuffle:  # Before batching, or only the order of whole batches would change.",
        "        dataset = dataset.shuffle(shuffle)",
        "    dataset = dataset.map(parse, num_parallel_calls=tf.data.AUTOTUNE)",
        f"    return dataset.{batching}(batch_size){'.map(fit_boxes_to_padding)' * bool(rescaling)}.prefetch(tf.data.AUTOTUNE)",
        "",
        "",
        "if __name__ == '__main__':",
        "    images, target = next(iter(load()))",
        "    print('images', images.shape, images.dtype.name)",
        *(
            ["    for name, values in target.items():", "        print(name, values.shape, values.dtype.name)"]
            if recipe.layout == "detection"
            else ["    print('target', target.shape, target.dtype.name)"]
        ),
    ]
    return "\n".join(lines) + "\n"
