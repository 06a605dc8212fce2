"""`infer_schema`: the one place where it is decided what a file's records hold."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..images.raw import shared_shapes, usual_pixel_type
from ..layouts.class_field import ClassField
from ..layouts.field import Field, FieldOptions, find_field
from ..layouts.layout import describe_fields
from ..layouts.mask_fields import ClassMaskField
from ..layouts.stored import stored_image
from ..model.errors import UsageError
from ..model.label_details import NO_DETAILS
from ..model.manifest import Manifest
from ..records.example import Feature, Features
from ..tasks import DEFAULT_TASK, LAYOUTS, TASKS
from ..tasks.regression import Regression
from .float_labels import FLOAT_CLASSIFICATION, has_float_ids
from .guessing import guess_fields
from .image_keys import find_class_mask, find_image_keys
from .record_image import RecordImage
from .roles import guess_roles, settle_roles, target_roles
from .schema import Schema, SchemaOverrides

_MAX_GUESSED_SHAPES = 24


def infer_schema(records: Sequence[Features], overrides: SchemaOverrides, manifest: Manifest | None = None) -> Schema:
    """The schema of a file that starts with these records.

    With our manifest, it has the fields of the layout that was written. Otherwise they are guessed. The user's
    overrides win in both cases.
    """
    written = _written_schema(records, manifest) if manifest else None
    schema = written
    if schema is None or overrides.keys:
        fields = _find_fields(records, overrides.keys, written)
        schema = _with_nearest_layout(fields, written)
    class_names = overrides.class_names
    if manifest and not class_names:
        class_names = {class_id: name for name, class_id in manifest.classes.items()}
    seen_keys = tuple(sorted(set().union(*records)))
    schema = replace(schema, class_names=class_names, chosen_shape=overrides.raw_shape, seen_keys=seen_keys)
    if written and manifest:
        schema = replace(schema, written_details=manifest.details or NO_DETAILS)
    return _with_raw_shapes(schema, records) if schema.image.raw else schema


def _written_schema(records: Sequence[Features], manifest: Manifest) -> Schema | None:
    """The schema that a manifest tells; None if it is not about these records, or is from a release that knows more."""
    if manifest.task not in TASKS or manifest.layout not in LAYOUTS:
        return None
    options = FieldOptions(
        rename_keys=manifest.options.get("rename_keys") or {},
        multi_label=manifest.multi_label,
        pad_text=manifest.options.get("pad_text"),
        details=manifest.details or NO_DETAILS,
    )
    try:
        fields = LAYOUTS[manifest.layout].fields_for(options)
    except UsageError:
        return None
    schema = Schema(task=TASKS[manifest.task], layout=manifest.layout, fields=fields)
    keys = [schema.image.image_key]
    if schema.label:
        keys.append(schema.label.describe()[0].key)
    return schema if all(any(key in features for features in records) for key in keys) else None


def _find_fields(records: Sequence[Features], chosen: Mapping[str, str], written: Schema | None) -> list[Field]:
    """The fields under the user's choices. A written field stays as it is, unless one of its keys has changed."""
    columns: dict[str, list[Feature]] = defaultdict(list)
    for features in records:
        for key, feature in features.items():
            columns[key].append(feature)
    image_keys = find_image_keys(columns)
    if written is None:
        found = guess_roles(columns, image_keys, chosen)
        free_keys = [key for key in image_keys if key not in (*found.values(), *chosen.values())]
        found["class_mask"] = found["class_mask"] or find_class_mask(
            columns, free_keys, found["height"], found["width"]
        )
        files = [key for key in free_keys if any(stored_image(one).form == "encoded" for one in columns[key])]
        found |= target_roles({**found, **chosen}, files, columns)
        keys = settle_roles(found, chosen, columns)
        return guess_fields(records, keys, image_keys)

    unchosen = {role: key for role, key in written.keys_by_role().items() if key not in chosen.values()}
    keys = settle_roles(unchosen, chosen, columns)
    kept = [field for field in written.fields if _has_these_keys(field, keys)]
    guessed = guess_fields(records, keys, image_keys)
    return kept + [field for field in guessed if not any(_overlap(field, other) for other in kept)]


def _overlap(guessed: Field, written: Field) -> bool:
    """Whether they are of one kind, or read one key in two ways, as whole values might be taken for class ids."""
    keys = [spec.key for spec in describe_fields([guessed, written])]
    return isinstance(written, type(guessed)) or (isinstance(guessed, ClassField) and len(set(keys)) < len(keys))


def _has_these_keys(field: Field, keys: Mapping[str, str]) -> bool:
    return all(keys.get(role, key) == key for role, key in field.keys_by_role().items())


def _with_nearest_layout(fields: list[Field], written: Schema | None) -> Schema:
    if written and not written.task.nearest_layout(written.fields):  # Only a manifest can tell this task.
        return replace(written, fields=tuple(fields))
    other_tasks = [task for task in TASKS.values() if task is not DEFAULT_TASK]
    classification = FLOAT_CLASSIFICATION if has_float_ids(fields) else DEFAULT_TASK
    masks = find_field(fields, ClassMaskField)
    # Beside the image's own class, as in TFDS's pets, a mask is only drawn.
    mask_is_label = masks and masks.is_readable and not find_field(fields, ClassField)
    deciding = [field for field in fields if mask_is_label or field is not masks]
    for task in [TASKS[Regression.name], *other_tasks, classification]:
        if layout := task.nearest_layout(deciding):
            return Schema(task=task, layout=layout.name, fields=tuple(fields))
    return Schema(task=DEFAULT_TASK, layout=None, fields=tuple(fields))


def _with_raw_shapes(schema: Schema, records: Sequence[Features]) -> Schema:
    """The schema with what the first records' raw pixels have in common."""
    stated = []
    shapeless = []
    for features in records:
        image = RecordImage(schema, features)
        if image.stored.form != "raw":
            continue
        pixels = image.stated_pixels()
        if pixels and pixels.shape():
            stated.append(pixels)
        else:
            shapeless.append(image.stored)
    shapes = shared_shapes([stored.data for stored in shapeless], shapeless[0].dtype) if shapeless else []
    return replace(schema, guessed_shapes=tuple(shapes[:_MAX_GUESSED_SHAPES]), pixel_type=usual_pixel_type(stated))
