"""Working out a recipe from the first records of a set."""

import warnings

from ..images.raw import RawShape, guess_shapes
from ..labels.splits import split_of_folders
from ..layouts.field import values_of
from ..model.errors import StudioError, UsageError, from_os_error
from ..model.language import tr, tr_lazy
from ..model.load_options import Size
from ..records.example import Features
from ..recordset.finding import Records, find_record_files
from ..recordset.opening import Opener, first_records
from ..recordset.record_set import RecordFile
from ..schema.record_image import RecordImage
from ..schema.schema import Schema, SchemaOverrides
from .recipe import Pixels, Recipe


def _raw_shape(schema: Schema, image: RecordImage) -> RawShape | None:
    stored = image.stored
    found = image.stated_shape() or next(iter(schema.guessed_shapes), None)
    if found and (chosen := schema.chosen_shape) and chosen.size != len(stored.data):
        wider = chosen._replace(dtype=found.dtype)  # `raw_shape` has no way to say float32.
        return wider if wider.size == len(stored.data) else chosen
    return schema.chosen_shape or found


def image_recipe(file: RecordFile, records: list[Features]) -> Recipe:
    """How to decode the images of a file that starts with these records."""
    schema = file.schema
    imaged = [features for features in records if RecordImage(schema, features).stored.form != "absent"]
    if not imaged or not schema.layout:
        raise StudioError(tr_lazy("These records hold no images to train on."), "picture-absent", file.path)
    fullest = max(imaged, key=lambda features: len(RecordImage(schema, features).stored.data))
    image = RecordImage(schema, fullest)
    recipe = Recipe(((str(file.path), file.compression, file.split),), schema, wrapper=image.stored.wrapper)
    if not schema.image.raw:
        return recipe
    if (shape := _raw_shape(schema, image)) is None:
        raise UsageError(
            tr_lazy("These raw pixels have no stored shape and differ in length, so they cannot be reshaped.")
        )
    states_size = not schema.chosen_shape and schema.shape.stated_size(fullest) == (shape.width, shape.height)
    return recipe._replace(
        size=None if states_size else (shape.height, shape.width),
        pixels=Pixels(shape.channels, shape.dtype, shape.bgr, shape.planar),
    )


def _require_whole_pixels(recipe: Recipe, records: list[Features]) -> None:
    schema = recipe.schema
    for features in records:
        height, width = recipe.size or (schema.shape.stated_size(features) or (0, 0))[::-1]
        image = RecordImage(schema, features)
        shape, data = RawShape(height, width, *recipe.pixels), image.stored.data
        if shape.size != len(data):
            message = tr_lazy(
                "The shape {shape} needs {needed} bytes, but the records hold {found}.",
                shape=shape[:3], needed=shape.size, found=len(data),
            )  # fmt: skip
            known = filter(None, [image.stated_shape(), *schema.guessed_shapes])
            shapes = [one for one in known if one.size == len(data)] or (guess_shapes([data], None) if data else [])
            fitting = ", ".join(str(one[:3]) for one in shapes[:3])
            raise UsageError(
                f"{message} {tr_lazy('These would fit: {shapes}.', shapes=fitting)}" if fitting else message
            )


def _class_count(schema: Schema, records: list[Features]) -> int:
    """One more than the highest id that is named, or is in these records."""
    ids = list(schema.class_names)
    if schema.classes and schema.classes.form in ("id", "ids"):
        for features in records:
            ids += map(int, values_of(features, schema.classes.label_key, "int64", "float"))
    return max(ids, default=-1) + 1


def _written_count(files: list[RecordFile]) -> int | None:
    """What the manifests say, if every file still has the length that it was written with."""
    manifests = {file.manifest_path: (file.path.parent, file.manifest) for file in files if file.manifest}
    counts = {
        (folder / shard.path, shard.bytes): shard.records for folder, one in manifests.values() for shard in one.shards
    }
    found = [counts.get((file.path, file.path.stat().st_size)) for file in files]
    return None if None in found else sum(filter(None, found))


def _has_one_size(files: list[RecordFile]) -> bool:
    """Whether one conversion of ours gave all these images the same size."""
    manifest = files[0].manifest
    together = len({file.manifest_path for file in files}) == 1
    return bool(manifest and together and (files[0].schema.image.raw or manifest.options.get("resize")))


def _first_with_records(files: list[RecordFile]) -> tuple[RecordFile, list[Features]]:
    for file in files:
        if records := first_records(file.path, file.compression):
            return file, records
    raise StudioError(tr_lazy("No record can be read here."), "not-tfrecord", files[0].path)


def recipe_for(files: list[RecordFile]) -> Recipe:
    """The first file that has records speaks for all. Raises StudioError if they cannot be trained on."""
    files = [file for file in files if file.path.stat().st_size] or files
    first, records = _first_with_records(files)
    recipe, schema = image_recipe(first, records), first.schema
    for file in files:
        image_key = file.schema.image.image_key
        if image_key and (image_key, file.schema.layout) != (schema.image.image_key, schema.layout):
            message = tr_lazy("This file has other keys than {name}. Load them one at a time.", name=first.path.name)
            raise UsageError(message, file=file.path)
    if holds_several(recipe, records):
        raise UsageError(tr_lazy("These records hold several images each, and training takes one."), file=first.path)
    if schema.image.raw:
        _require_whole_pixels(recipe, records)
    headers = filter(None, (RecordImage(schema, features).header() for features in records))
    seen: set[Size] = {recipe.size} if recipe.size else {(header.size[1], header.size[0]) for header in headers}
    return recipe._replace(
        class_count=_class_count(schema, records),
        files=tuple((str(file.path), file.compression, file.split) for file in files),
        size=min(seen) if len(seen) == 1 and _has_one_size(files) else recipe.size,
        seen_sizes=frozenset(seen),
        record_count=_written_count(files),
    )


def holds_several(recipe: Recipe, records: list[Features]) -> bool:
    """Whether a record holds a list of images, such as a video's frames."""
    images = filter(None, (features.get(recipe.schema.image.image_key) for features in records))
    return any(one.steps is not None or (one.kind == "bytes" and len(one.values) > 1) for one in images)


def survey(records: Records, split: str | None, raw_shape: tuple[int, ...] | None) -> Recipe:
    opener = Opener(SchemaOverrides(raw_shape=RawShape.parse("x".join(map(str, raw_shape))) if raw_shape else None))
    try:
        files = [opener.describe(path) for path in find_record_files(records)]
    except OSError as error:
        raise from_os_error(error) from error
    for file in files:
        file.split = file.split or split_of_folders([file.path.parent.name])
    chosen = [file for file in files if split is None or file.split == split.lower()]
    if not chosen:
        splits = ", ".join(sorted({file.split or "-" for file in files}))
        raise UsageError(tr_lazy("There is no split “{split}”, only: {splits}.", split=split, splits=splits))
    recipe = recipe_for(chosen)
    if recipe.raw_shape and not raw_shape and any(file.schema.guessed_shapes for file in chosen):
        message = tr_lazy(
            "The records state no shape, and {shape} is a guess. Pass raw_shape=.", shape=recipe.raw_shape
        )
        warnings.warn(str(message), stacklevel=3)
    if not recipe.record_count and all(file.manifest for file in chosen):  # TensorFlow can miss a cut.
        warnings.warn(tr("These files have changed since they were written. Inspect them."), stacklevel=3)
    return recipe
