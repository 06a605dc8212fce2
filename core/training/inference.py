"""Inferring a DatasetInfo from the first records of a set, and refusing sets that cannot be trained on."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..images.dimensions import axes_of
from ..images.raw import RawShape, guess_shapes
from ..layouts.field import FeatureSpec, values_of
from ..model.errors import StudioError, UsageError
from ..model.language import join_texts, tr_lazy
from ..model.load_options import Size
from ..model.manifest import Shard
from ..records.example import Features
from ..recordset.opening import first_records
from ..recordset.record_set import RecordFile
from ..schema.record_image import RecordImage
from ..schema.schema import Schema
from .dataset_info import DatasetInfo, ImageSpec, InputFile, PixelFormat
from .loadable import without_unloadable

_MAX_SUGGESTED_SHAPES = 3
_KINDS = {"string": "bytes", "float32": "float", "int64": "int64"}  # By TensorFlow's name for the type.


def _raw_shape(schema: Schema, image: RecordImage) -> RawShape | None:
    """The user's shape, or else the stated one, or else the likeliest."""
    byte_count = len(image.stored.data)
    chosen = schema.chosen_shape
    if not chosen:
        return image.expected_shape()
    found = image.stated_shape() or next(iter(schema.guessed_shapes), None)
    if found and chosen.size != byte_count:
        wider = chosen._replace(dtype=found.dtype)  # `raw_shape` has no way to say float32.
        return wider if wider.size == byte_count else chosen
    return chosen


def _exceed_bytes(images: list[bytes], dtype: str) -> bool:
    """Whether any of these wide integers lies outside 0 to 255."""
    if dtype not in ("int32", "int64"):
        return False
    arrays = (np.frombuffer(data, dtype, len(data) // np.dtype(dtype).itemsize) for data in images)
    return any((values != values.astype(np.uint8)).any() for values in arrays)


def infer_image_spec(file: RecordFile, records: list[Features]) -> ImageSpec:
    """How to decode the images of a file that starts with these records. Raises StudioError if that cannot be done."""
    schema = file.schema
    with_images = [features for features in records if RecordImage(schema, features).stored.form != "absent"]
    if not with_images or not schema.layout:
        raise StudioError(tr_lazy("These records hold no images to train on."), "picture-absent", file.path)
    largest = max(with_images, key=lambda features: len(RecordImage(schema, features).stored.data))
    image = RecordImage(schema, largest)
    spec = ImageSpec(field=schema.image, shape=schema.shape, wrapper=image.stored.wrapper)
    if not schema.image.raw:
        return spec
    shape = _raw_shape(schema, image)
    if shape is None:
        raise UsageError(
            tr_lazy("These raw pixels have no stored shape and differ in length, so they cannot be reshaped.")
        )
    states_size = not schema.chosen_shape and schema.shape.stated_size(largest) == (shape.width, shape.height)
    axes = axes_of(tuple(values_of(largest, schema.shape.shape_key, "int64")))
    pixel_format = PixelFormat(
        channels=shape.channels,
        dtype=shape.dtype,
        bgr=shape.bgr,
        planar=shape.planar,
        is_volume=shape.slices > 1,
        exceeds_bytes=_exceed_bytes(
            [RecordImage(schema, features).stored.data for features in with_images], shape.dtype
        ),
    )
    return replace(
        spec,
        size=None if states_size else (shape.height, shape.width),
        size_positions=(axes.height, axes.width) if axes else spec.size_positions,
        pixel_format=pixel_format,
    )


def holds_several_images(image_key: str, records: list[Features]) -> bool:
    """Whether a record holds a list of images, such as a video's frames."""
    images = [features[image_key] for features in records if image_key in features]
    return any(image.steps is not None or (image.kind == "bytes" and len(image.values) > 1) for image in images)


def _wrong_shape_error(shape: RawShape, image: RecordImage, schema: Schema) -> UsageError:
    data = image.stored.data
    message = tr_lazy(
        "The shape {shape} needs {needed} bytes, but the records hold {found}.",
        shape=(shape.height, shape.width, shape.channels),
        needed=shape.size,
        found=len(data),
    )
    known = [image.stated_shape(), *schema.guessed_shapes]
    fitting = [other for other in known if other and other.size == len(data)]
    if data and not fitting:
        fitting = guess_shapes([data], None)
    if not fitting:
        return UsageError(message)
    listed = ", ".join(str((other.height, other.width, other.channels)) for other in fitting[:_MAX_SUGGESTED_SHAPES])
    return UsageError(join_texts(message, tr_lazy("These would fit: {shapes}.", shapes=listed)))


def _require_whole_pixels(spec: ImageSpec, schema: Schema, records: list[Features]) -> None:
    """Raise UsageError unless each record's raw pixels fill their shape exactly."""
    for features in records:
        stated_width, stated_height = schema.shape.stated_size(features) or (0, 0)
        height, width = spec.size or (stated_height, stated_width)
        shape = RawShape(height=height, width=width, channels=spec.pixel_format.channels, dtype=spec.pixel_format.dtype)
        image = RecordImage(schema, features)
        if shape.size != len(image.stored.data):
            raise _wrong_shape_error(shape, image, schema)


def _require_one_type(specs: list[FeatureSpec], file: RecordFile, records: list[Features]) -> None:
    """Raise StudioError if one of a file's first records has a key in another type than it will be parsed in."""
    for number, features in enumerate(records):
        for spec in specs:
            kind = features[spec.key].kind if spec.key in features else None
            expected = _KINDS.get(spec.dtype, kind)
            if kind and kind != expected:
                message = tr_lazy(
                    "“{key}” is {type} in record {number}, and {usual} in others.",
                    key=spec.key,
                    type=kind,
                    number=number,
                    usual=expected,
                )
                raise StudioError(message, "schema-differs", file.path)


def _require_same_keys(files: list[RecordFile], first: RecordFile) -> None:
    expected = (first.schema.image.image_key, first.schema.layout)
    for file in files:
        image_key = file.schema.image.image_key
        if image_key and (image_key, file.schema.layout) != expected:
            message = tr_lazy("This file has other keys than {name}. Load them one at a time.", name=first.path.name)
            raise UsageError(message, file=file.path)


def _image_sizes(schema: Schema, records: list[Features]) -> set[Size]:
    """The heights and widths of the images whose headers can be read."""
    sizes = set()
    for features in records:
        header = RecordImage(schema, features).header()
        if header:
            width, height = header.size
            sizes.add((height, width))
    return sizes


def _written_in_one_size(files: list[RecordFile]) -> bool:
    """Whether one conversion of ours gave all these images the same size."""
    manifest = files[0].manifest
    if manifest is None or not manifest.layout or len({file.manifest_path for file in files}) > 1:
        return False
    return files[0].schema.image.raw or bool(manifest.options.get("resize"))


def _written_record_count(files: list[RecordFile]) -> int | None:
    """The number of records that the manifests give, if every file still has the length that it was written with."""
    manifests = {file.manifest_path: (file.path.parent, file.manifest) for file in files if file.manifest}
    shards: dict[tuple[Path, int], Shard] = {}
    for folder, manifest in manifests.values():
        shards |= {(folder / shard.path, shard.bytes): shard for shard in manifest.shards}
    total = 0
    for file in files:
        shard = shards.get((file.path, file.path.stat().st_size))
        if shard is None:
            return None
        total += shard.records
    return total


def _first_with_records(files: list[RecordFile]) -> tuple[RecordFile, list[Features]]:
    for file in files:
        records = first_records(file.path, file.compression)
        if records:
            return file, records
    raise StudioError(tr_lazy("No record can be read here."), "not-tfrecord", files[0].path)


def input_files(files: list[RecordFile]) -> tuple[InputFile, ...]:
    return tuple(InputFile(str(file.path), file.compression, file.split, file.records) for file in files)


def class_ids_of(files: list[RecordFile]) -> dict[str, int]:
    """The classes that a manifest or a label map names."""
    return {name: class_id for file in reversed(files) for class_id, name in file.schema.class_names.items()}


def infer_dataset_info(files: list[RecordFile]) -> DatasetInfo:
    """How to read these files, going by the first that has records. Raises StudioError if they cannot be trained on."""
    files = [file for file in files if file.path.stat().st_size] or files
    first, records = _first_with_records(files)
    schema = without_unloadable(first.schema, records, [file.schema for file in files])
    image = infer_image_spec(first, records)
    _require_same_keys(files, first)
    if holds_several_images(schema.image.image_key, records):
        raise UsageError(tr_lazy("These records hold several images each, and training takes one."), file=first.path)
    if image.pixel_format.is_volume:
        raise UsageError(tr_lazy("These records hold volumes, and training takes flat images."), file=first.path)
    target_features = schema.target_features()
    _require_one_type([*image.features(), *target_features], first, records)
    if schema.image.raw:
        _require_whole_pixels(image, schema, records)
    seen_sizes = {image.size} if image.size else _image_sizes(schema, records)
    if len(seen_sizes) == 1 and _written_in_one_size(files):
        [shared_size] = seen_sizes
        image = replace(image, size=shared_size)
    return DatasetInfo(
        files=input_files(files),
        image=image,
        target=schema.target_code(records),
        target_features=target_features,
        left_out_keys=tuple(spec.key for spec in first.schema.target_features() if spec not in target_features),
        seen_sizes=frozenset(seen_sizes),
        record_count=_written_record_count(files),
        class_ids=class_ids_of(files),
    )
