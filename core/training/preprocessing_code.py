"""The code that takes records to batches of images and targets, written for one set of records.

This text is the only place where those steps are written: read_dataset.py contains it, and `load_dataset` and the
TensorFlow check run it. It uses nothing but `tf`. The label field supplies the lines about the target.
"""

from collections.abc import Iterable
from textwrap import indent

from ..layouts.field import FeatureSpec
from ..layouts.target_code import TargetCode, feature_code, from_base64, literal
from ..model.language import N_
from ..model.load_options import Augment, LoadOptions, Size
from .dataset_info import DatasetInfo, ImageSpec

_CROP_TOO_LARGE = N_("The crop is larger than an image. Choose a size.")

# A seed for each record, rather than a generator that they share, keeps parallel work repeatable.
_RANDOM_NUMBERS = """\
# From 0 to 1, for the crop's top and left, the flip, the brightness and the contrast.
random = tf.random.uniform([5]) if seed is None else tf.random.stateless_uniform([5], [seed, 0])"""

_CROP_IMAGE = f"""\
image_size = tf.shape(image)[:2]
fits = tf.debugging.assert_greater_equal(image_size, size, {literal(_CROP_TOO_LARGE)})
with tf.control_dependencies([fits]):  # Or the slice may fail first, with a message that helps nobody.
    room = image_size - size
corner = tf.minimum(tf.cast(random * tf.cast(room + 1, tf.float32), tf.int32), room)
image = tf.slice(image, [corner[0], corner[1], 0], [*size, image.shape[2]])"""

_FLIP_IMAGE = "image = tf.reverse(image, [1])"

_NORMALIZED = {
    "unit": "{name} / 255",
    "centered": "{name} / 255 - 0.5",
    "standardize": "tf.image.per_image_standardization({name})",
}


def indented(lines: Iterable[str]) -> str:
    """The lines that are not empty, one level further in. Each item may be several lines."""
    return indent("\n".join(filter(None, lines)), "    ")


def _function(signature: str, *body: str) -> str:
    return f"def {signature}:\n{indented(body)}"


def _size_code(size: Size) -> str:
    return f"{int(size[0])}, {int(size[1])}"


def _features(specs: Iterable[FeatureSpec]) -> str:
    parsers = {}
    for spec in specs:
        if spec.is_list:
            parsers[spec.key] = f"tf.io.FixedLenSequenceFeature([], tf.{spec.dtype}, allow_missing=True)"
        else:
            parsers[spec.key] = f"tf.io.FixedLenFeature([], tf.{spec.dtype})"
    entries = indented(f"{literal(key)}: {parser}," for key, parser in parsers.items())
    return f"FEATURES = {{\n{entries}\n}}"


def _decode_raw(image: ImageSpec, data: str) -> list[str]:
    pixel_format = image.pixel_format
    lines = []
    if image.wrapper != "numbers":
        decoder = "parse_tensor" if image.wrapper == "tensor" else "decode_raw"
        lines.append(f"pixels = tf.io.{decoder}({data}, tf.{pixel_format.dtype})")
        data = "pixels"
    match [feature_code(key) for key in image.size_keys]:
        case [height, width]:
            lines.append(f"height, width = {height}, {width}")
        case [shape]:
            height_position, width_position = image.size_positions
            lines.append(f"height, width = {shape}[{height_position}], {shape}[{width_position}]")
    size = _size_code(image.size) if image.size else "height, width"
    if pixel_format.is_volume:  # It is not trained on, so this only has to show that its slices are whole.
        lines.append(f"image = tf.reshape({data}, [-1, {size}, {pixel_format.channels}])")
    elif pixel_format.planar:
        lines.append(f"image = tf.transpose(tf.reshape({data}, [{pixel_format.channels}, {size}]), [1, 2, 0])")
    else:
        lines.append(f"image = tf.reshape({data}, [{size}, {pixel_format.channels}])")
    if pixel_format.bgr and pixel_format.channels > 1:
        lines.append("image = image[..., 2::-1]  # BGR to RGB")
    if pixel_format.dtype != image.decoded_dtype:
        lines.append(f"image = tf.cast(image, tf.{image.decoded_dtype})")
    return lines


def _decode_image(image: ImageSpec) -> list[str]:
    """Lines that set `image` from `features`. Image files give uint8 RGB; raw pixels keep their channels."""
    data = feature_code(image.field.image_key)
    lines = []
    if image.wrapper == "base64":
        lines.append(from_base64(data))
        data = "data"
    if image.field.raw:
        return lines + _decode_raw(image, data)
    size = _size_code(image.size) if image.size else "None, None"
    lines.append(f"image = tf.io.decode_image({data}, channels=3, expand_animations=False)")
    lines.append(f"image = tf.ensure_shape(image, [{size}, 3])")
    return lines


def _element(target: TargetCode) -> str:
    """The variables that make up one element of the dataset."""
    return "image, target" if target.decode else "image"


def _change_geometry(target: TargetCode, load_options: LoadOptions) -> tuple[list[str], list[str]]:
    """The lines that resize, crop and flip, and the functions that they call."""
    augment = load_options.augment
    element = _element(target)
    lines = []
    functions = []
    if load_options.size:
        lines += [f"image = tf.image.resize(image, [{_size_code(load_options.size)}])", target.resize]
    if augment.crop:
        lines.append(f"{element} = crop({element}, [{_size_code(augment.crop)}], random[:2])")
        functions.append(_function(f"crop({element}, size, random)", _CROP_IMAGE, target.crop, f"return {element}"))
    if augment.flip and target.flip is not None:
        lines.append(f"{element} = tf.cond(random[2] < 0.5, lambda: flip({element}), lambda: ({element}))")
        functions.append(_function(f"flip({element})", _FLIP_IMAGE, target.flip, f"return {element}"))
    return lines, functions


def _jitter_colours(name: str, augment: Augment) -> list[str]:
    lines = []
    if augment.brightness:
        lines.append(f"{name} += (2 * random[3] - 1) * {float(augment.brightness)}  # Brightness.")
    if augment.contrast:
        low, high = map(float, augment.contrast)
        lines.append(f"{name} = tf.image.adjust_contrast({name}, {low} + random[4] * ({high} - {low}))")
    if lines:
        lines.append(f"{name} = tf.clip_by_value({name}, 0.0, 255.0)")
    return lines


def _change_values(name: str, decoded_dtype: str, load_options: LoadOptions, *, is_resampled: bool) -> list[str]:
    """The lines that change an image's brightness and contrast, and normalise it or go back to the decoded type."""
    lines = _jitter_colours(name, load_options.augment)
    if load_options.normalize:
        lines.append(f"{name} = {_NORMALIZED[load_options.normalize].format(name=name)}")
    if decoded_dtype == "float32":
        return lines
    if lines and not is_resampled:  # Resampling gives floats already.
        lines.insert(0, f"{name} = tf.cast({name}, tf.float32)")
    if (lines or is_resampled) and not load_options.normalize:
        lines.append(f"{name} = tf.cast({name} + 0.5, tf.uint8)  # Rounded to the nearest level.")
    return lines


def _change_all_values(info: DatasetInfo, load_options: LoadOptions) -> list[str]:
    is_resized = bool(load_options.size)
    lines = _change_values("image", info.image.decoded_dtype, load_options, is_resampled=is_resized)
    if info.target.is_image:
        is_resampled = is_resized or bool(load_options.augment.crop)
        lines += _change_values("target", "uint8", load_options, is_resampled=is_resampled)
    return lines


def _batch(info: DatasetInfo, load_options: LoadOptions) -> str:
    if info.target.batch_any_size and not info.has_one_size(load_options):
        return info.target.batch_any_size
    return info.target.batch


def preprocessing_code(info: DatasetInfo, load_options: LoadOptions) -> str:
    """Code that defines FEATURES, `parse(record)` and `make_batches(dataset, batch_size)`.

    If the options augment, `parse` also takes a `seed` for its random numbers.
    """
    geometry, geometry_functions = _change_geometry(info.target, load_options)
    parse = _function(
        "parse(record, seed=None)" if load_options.augments else "parse(record)",
        "features = tf.io.parse_single_example(record, FEATURES)",
        *_decode_image(info.image),
        info.target.decode,
        _RANDOM_NUMBERS if load_options.augments else "",
        *geometry,
        *_change_all_values(info, load_options),
        f"return {_element(info.target)}",
    )
    features = _features([*info.image.features(), *info.target_features])
    make_batches = _function("make_batches(dataset, batch_size)", _batch(info, load_options))
    return "\n\n\n".join([features, parse, *info.target.definitions, *geometry_functions, make_batches])


def image_decoding_code(image: ImageSpec) -> str:
    """Code that defines FEATURES and `decode_image(features)`, with the lines that `parse` decodes an image with."""
    decode_image = _function("decode_image(features)", *_decode_image(image), "return image")
    return "\n\n\n".join([_features(image.features()), decode_image])


def file_decoding_code(is_base64: bool) -> str:
    """Code that defines `decode_file(data)`, which decodes any image file."""
    unwrap = from_base64("data") if is_base64 else ""
    return _function("decode_file(data)", unwrap, "return tf.io.decode_image(data, expand_animations=False)")
