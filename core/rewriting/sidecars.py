"""The manifest of rewritten records, and the files that go beside them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from ..conversion.sidecars import class_list
from ..layouts.field import FieldOptions
from ..layouts.layout import describe_fields
from ..model.manifest import Manifest, Shard
from ..model.rewriting import Rewriting
from ..recordset.key_shapes import KeyShape
from ..recordset.opening import Opener
from ..recordset.record_set import RecordSet
from ..schema.schema import SchemaOverrides
from ..training.any_reader import any_reader_code
from ..training.inference import class_ids_of

SCRIPT_NAME = "read_dataset.py"
_CHARSET_NAME = "charset.txt"
# Of a conversion's options, these say what its records hold. The others are about its sources, or about its files.
_ABOUT_THE_RECORDS = (
    "layout",
    "resize",
    "fit",
    "max_side",
    "quality",
    "levels",
    "pad_text",
    "multi_label",
    "masks",
    "keypoints",
    "rename_keys",
)


def _about_the_records(manifest: Manifest) -> Manifest:
    options = {name: value for name, value in manifest.options.items() if name in _ABOUT_THE_RECORDS}
    return structs.replace(manifest, options=options, classes={}, shards=[], companions=[])


def _our_layout(records: RecordSet, options: Rewriting) -> Manifest | None:
    """What the inputs' manifests agree on, if they are all ours and the records will still be as it says."""
    manifests = [file.manifest and _about_the_records(file.manifest) for file in records.files if file.records]
    manifest = manifests[0]
    schema = records.schema
    needed = {schema.image.image_key, *(spec.key for spec in schema.target_features())}
    if (
        not manifest
        or not manifest.layout
        or manifests.count(manifest) < len(manifests)
        or needed & set(options.drop_keys)
    ):
        return None
    # The manifest maps the layout's own keys to those that are stored.
    earlier = {stored: own for own, stored in manifest.options.get("rename_keys", {}).items()}
    stored_keys = [spec.key for spec in describe_fields(schema.fields)]
    renamed = {earlier.get(key, key): options.rename_keys.get(key, key) for key in stored_keys}
    if len(set(renamed.values())) < len(renamed):  # A key has taken the name of one that was dropped.
        return None
    renamed = {own: stored for own, stored in renamed.items() if own != stored}
    kept = {name: value for name, value in manifest.options.items() if name != "rename_keys"}
    return structs.replace(manifest, options=kept | ({"rename_keys": renamed} if renamed else {}))


def manifest_for(records: RecordSet, options: Rewriting, classes: dict[str, int], shards: list[Shard]) -> Manifest:
    """Other people's records get one without a task and a layout, so that their keys are still recognised as before."""
    blank = Manifest(task="", layout="", multi_label=False, options={}, classes={}, shards=[], companions=[])
    manifest = _our_layout(records, options) or blank
    written = manifest.options | {"compression": options.compression}
    return structs.replace(manifest, options=written, classes=classes, shards=shards)


def class_files(records: RecordSet, classes: dict[str, int]) -> dict[str, bytes]:
    """The list of the classes, or of the characters, by its name without a single file's prefix."""
    task = records.schema.task
    if not task.has_text:
        ids = set(classes.values())
        can_be_listed = bool(ids) and min(ids) >= 0 and len(ids) == len(classes)
        files = class_list(task, classes, FieldOptions()) if can_be_listed else {}
        return {name: content.encode() for name, content in files.items()}
    file = records.files[0]
    names = [name for name in (file.manifest.file_names if file.manifest else ()) if name.endswith(_CHARSET_NAME)]
    path = file.path.with_name(names[0]) if names else None
    return {_CHARSET_NAME: path.read_bytes()} if path and path.is_file() else {}


def script_for(folder: Path, records: RecordSet, shards: list[Shard], shapes: Mapping[str, KeyShape]) -> bytes:
    """The reading script for the shards that lie in `folder` with their manifest."""
    opener = Opener(SchemaOverrides(raw_shape=records.schema.chosen_shape))
    files = [replace(opener.describe(folder / shard.path), records=shard.records) for shard in shards]
    return any_reader_code(files, shapes, class_ids_of(files), folder=None).encode()
