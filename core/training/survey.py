"""Working out a recipe from the first records of a set."""

import warnings

from ..images.raw import RawShape, guess_shapes
from ..labels.splits import split_of_folders
from ..layouts.parsing import in_pixels, stated_size, stored_corners, values_of
from ..model.errors import StudioError, UsageError, from_os_error
from ..model.language import tr, tr_lazy
from ..records.example import Features
from ..recordset.finding import Records, find_record_files
from ..recordset.opening import Opener, first_records
from ..recordset.record_set import RecordFile
from ..recordset.view import SchemaOverrides, View
from .recipe import Pixels, Recipe, Size, Target


def _raw_shape(view: View, features: Features) -> RawShape | None:
    stored = view.stored(features)
    found = view.stated_shape(features, stored) or next(iter(view.candidates), None)
    if found and (chosen := view.chosen_shape) and chosen.size != len(stored.data):
        wider = chosen._replace(dtype=found.dtype)  # `raw_shape` has no way to say float32.
        return wider if wider.size == len(stored.data) else chosen
    return view.chosen_shape or found


def image_recipe(file: RecordFile, records: list[Features]) -> Recipe:
    """How to decode the images of a file that starts with these records. It has no target."""
    view, keys = file.view, file.view.keys
    imaged = [features for features in records if view.stored(features).form != "absent"]
    if not imaged or not keys.layout:
        raise StudioError(tr_lazy("These records hold no images to train on."), "picture-absent", file.path)
    fullest = max(imaged, key=lambda features: len(view.stored(features).data))
    recipe = Recipe(
        ((str(file.path), file.compression, file.split),), keys.layout, keys, wrapper=view.stored(fullest).wrapper
    )
    if not keys.raw:
        return recipe
    if (shape := _raw_shape(view, fullest)) is None:
        raise UsageError(
            tr_lazy("These raw pixels have no stored shape and differ in length, so they cannot be reshaped.")
        )
    states_size = not view.chosen_shape and stated_size(fullest, keys) == (shape.width, shape.height)
    return recipe._replace(
        size=None if states_size else (shape.height, shape.width),
        pixels=Pixels(shape.channels, shape.dtype, shape.bgr, shape.planar),
    )


def _require_whole_pixels(recipe: Recipe, view: View, records: list[Features]) -> None:
    for features in records:
        height, width = recipe.size or stated_size(features, recipe.keys)[::-1]
        shape, data = RawShape(height, width, *recipe.pixels), view.stored(features).data
        if shape.size != len(data):
            message = tr_lazy(
                "The shape {shape} needs {needed} bytes, but the records hold {found}.",
                shape=shape[:3], needed=shape.size, found=len(data),
            )  # fmt: skip
            known = filter(None, [view.stated_shape(features, view.stored(features)), *view.candidates])
            shapes = [one for one in known if one.size == len(data)] or (guess_shapes([data], None) if data else [])
            fitting = ", ".join(str(one[:3]) for one in shapes[:3])
            raise UsageError(
                f"{message} {tr_lazy('These would fit: {shapes}.', shapes=fitting)}" if fitting else message
            )


def _class_target(labels: list[list[float]], has_names: bool) -> Target:
    values, lengths = {value for label in labels for value in label}, set(map(len, labels))
    if not all(float(value).is_integer() for value in values):
        return "values"
    if max(lengths) <= 1:
        return "id"
    if len(lengths) > 1 or has_names or not values <= {0, 1}:
        return "ids"
    return "one-hot" if all(sum(label) == 1 for label in labels) else "values"


def _dtype(key: str, records: list[Features], usual: str) -> str:
    kinds = {features[key].kind for features in records if key in features}
    return "float32" if "float" in kinds else "int64" if "int64" in kinds else usual


def _with_target(recipe: Recipe, file: RecordFile, records: list[Features]) -> Recipe:
    keys = recipe.keys
    if recipe.layout == "detection":
        pixels = in_pixels([box for features in records for box in stored_corners(features, keys)])
        dtype = _dtype(recipe.corner_keys[0], records, "float32")
        return recipe._replace(target="pixel-boxes" if pixels else "boxes", target_dtype=dtype)
    if not keys.label:
        return recipe._replace(target="text" if recipe.label_key else "none")
    labels = [values_of(features, keys.label, "int64", "float") for features in records]
    target = "ids" if file.manifest and file.manifest.multi_label else _class_target(labels, bool(keys.label_text))
    ids = [] if target == "values" else [int(class_id) for label in labels for class_id in label]
    class_count = max([*file.view.names, *ids], default=-1) + 1
    return recipe._replace(target=target, target_dtype=_dtype(keys.label, records, "int64"), class_count=class_count)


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
    return bool(manifest and together and (manifest.layout == "raw" or manifest.options.get("resize")))


def _first_with_records(files: list[RecordFile]) -> tuple[RecordFile, list[Features]]:
    for file in files:
        if records := first_records(file.path, file.compression):
            return file, records
    raise StudioError(tr_lazy("No record can be read here."), "not-tfrecord", files[0].path)


def recipe_for(files: list[RecordFile]) -> Recipe:
    """The first file that has records speaks for all. Raises StudioError if they cannot be trained on."""
    files = [file for file in files if file.path.stat().st_size] or files
    first, records = _first_with_records(files)
    recipe, view = image_recipe(first, records), first.view
    for file in files:
        if (keys := file.view.keys).image and (keys.image, keys.layout) != (view.keys.image, recipe.layout):
            message = tr_lazy("This file has other keys than {name}. Load them one at a time.", name=first.path.name)
            raise UsageError(message, file=file.path)
    if holds_several(recipe, records):
        raise UsageError(tr_lazy("These records hold several images each, and training takes one."), file=first.path)
    if view.keys.raw:
        _require_whole_pixels(recipe, view, records)
    measured = (view.measure(features, view.stored(features)) for features in records)
    seen: set[Size] = {recipe.size} if recipe.size else {(height, width) for _, width, height in measured if width}
    return _with_target(recipe, first, records)._replace(
        files=tuple((str(file.path), file.compression, file.split) for file in files),
        size=min(seen) if len(seen) == 1 and _has_one_size(files) else recipe.size,
        seen_sizes=frozenset(seen),
        record_count=_written_count(files),
    )


def holds_several(recipe: Recipe, records: list[Features]) -> bool:
    """Whether a record holds a list of images, such as a video's frames."""
    images = filter(None, (features.get(recipe.keys.image) for features in records))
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
    if recipe.raw_shape and not raw_shape and any(file.view.candidates for file in chosen):
        message = tr_lazy(
            "The records state no shape, and {shape} is a guess. Pass raw_shape=.", shape=recipe.raw_shape
        )
        warnings.warn(str(message), stacklevel=3)
    if not recipe.record_count and all(file.manifest for file in chosen):  # TensorFlow can miss a cut.
        warnings.warn(tr("These files have changed since they were written. Inspect them."), stacklevel=3)
    return recipe
