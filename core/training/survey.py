"""Working out a recipe from record files."""

from ..images.raw import RawShape
from ..layouts.parsing import values_of
from ..model.errors import StudioError, UsageError
from ..model.language import tr
from ..records.example import Features
from ..recordset.finding import Records, find_record_files
from ..recordset.opening import Opener, first_records
from ..recordset.record_set import RecordFile
from ..recordset.view import Hints
from .recipe import Recipe


def _with_raw_shape(recipe: Recipe, file: RecordFile, records: list[Features]) -> Recipe:
    view, stored = file.view, max((file.view.stored(features) for features in records), key=lambda one: len(one.data))
    features = next(features for features in records if view.stored(features) == stored)
    shape = view.expected_shape(features, stored)
    if (
        shape
        and view.chosen_shape
        and shape.dtype == "uint8"
        and (guessed := view.stated_shape(features, stored) or next(iter(view.candidates), None))
    ):
        wider = shape._replace(dtype=guessed.dtype)  # `raw_shape` has no way to say float32.
        shape = wider if wider.size == len(stored.data) else shape
    if shape is None:
        raise UsageError(tr("These raw pixels have no stored shape and differ in length, so they cannot be reshaped."))
    if shape.size != len(stored.data):
        fitting = ", ".join(str(tuple(other[:3])) for other in view.candidates[:3])
        message = tr(
            "The shape {shape} needs {needed} bytes, but the records hold {found}.",
            shape=tuple(shape[:3]), needed=shape.size, found=len(stored.data),
        )  # fmt: skip
        raise UsageError(f"{message} {tr('These would fit: {shapes}.', shapes=fitting)}" if fitting else message)
    in_each_record = not view.chosen_shape and not file.manifest and view.keys.height and view.keys.width
    return recipe._replace(
        raw_shape=None if in_each_record else (shape.height, shape.width, shape.channels),
        raw_channels=shape.channels,
        raw_dtype=shape.dtype,
        raw_bgr=shape.bgr,
        raw_planar=shape.planar,
    )


def recipe_for(files: list[RecordFile]) -> Recipe:
    """The first file that has records speaks for all."""
    file, records = next(
        ((file, found) for file in files if (found := first_records(file.path, file.compression))), (None, [])
    )
    if file is None or not file.view.keys.image or not (layout := file.view.keys.layout):
        raise StudioError(tr("These records hold no pictures to train on."), "picture-absent", files[0].path)
    view, keys, manifest = file.view, file.view.keys, file.manifest
    if all(view.stored(features).form == "absent" for features in records):
        raise StudioError(tr("These records hold no pictures to train on."), "picture-absent", file.path)
    ids = [values_of(features, keys.label, "int64") for features in records]
    multi_label = manifest.multi_label if manifest else len(set(map(len, ids))) > 1
    recipe = Recipe(
        tuple((str(one.path), one.compression, one.split) for one in files),
        layout,
        keys,
        class_count=max([*view.names, *(class_id for some in ids for class_id in some)], default=-1) + 1,
        multi_label=multi_label,
        one_hot=not multi_label and len(values_of(records[0], keys.label, "int64", "float")) > 1,
        wrapper=view.stored(records[0]).wrapper,
        label_kind=next(
            (features[keys.label].kind or "int64" for features in records if keys.label in features), "int64"
        ),
        sizes_differ=len({view.measure(features, view.stored(features))[1:] for features in records}) > 1,
    )
    return _with_raw_shape(recipe, file, records) if keys.raw else recipe


def survey(records: Records, split: str | None, raw_shape: tuple[int, ...] | None) -> Recipe:
    shape = RawShape.parse("x".join(map(str, raw_shape))) if raw_shape else None
    opener = Opener(Hints(raw_shape=shape))
    files = [opener.describe(path) for path in find_record_files(records)]
    chosen = [file for file in files if split is None or file.split == split.lower()]
    if not chosen:
        splits = ", ".join(sorted({file.split or "-" for file in files}))
        raise UsageError(tr("There is no split “{split}”, only: {splits}.", split=split, splits=splits))
    return recipe_for(chosen)
