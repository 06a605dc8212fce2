"""The metadata with which `tfds.builder_from_directory` loads a folder of ours."""

import json
import re
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from ..labels.label_map import names_by_id, with_distinct_names
from ..layouts.field import FeatureSpec
from ..layouts.layout import describe_fields
from ..model.geometry import Size
from ..model.manifest import Manifest, Shard
from ..schema.schema import Schema

Json = dict[str, Any]
MAX_LISTED_ID = 1_000_000  # A list of names has a line for every id, used or not.
_PACKAGE = "tensorflow_datasets.core.features"
_ANY_LENGTH = -1
_FIT_FOR_A_FILE_NAME = re.compile(r"\w[\w/. -]{0,60}")


def _node(python_class: str, body: str, **content: Any) -> Json:
    return {"pythonClassName": f"{_PACKAGE}.{python_class}", body: content}


def _tensor(dtype: str, dimensions: list[int], encoding: str = "none") -> Json:
    return _node("tensor_feature.Tensor", "tensor", dtype=dtype, encoding=encoding, shape={"dimensions": dimensions})


def _feature(spec: FeatureSpec, class_names: list[str] | None, image_size: Size | None) -> Json:
    if spec.holds == "pixels" and image_size:
        width, height = image_size
        return _tensor("uint8", [height, width, spec.channels], encoding="bytes")
    if spec.holds == "image":
        dimensions = [_ANY_LENGTH, _ANY_LENGTH, spec.channels]
        node = _node("image_feature.Image", "image", dtype="uint8", shape={"dimensions": dimensions})
    elif spec.holds == "class-ids" and class_names is not None:
        node = _node("class_label_feature.ClassLabel", "classLabel", numClasses=len(class_names))
    else:
        return _tensor(spec.dtype, [_ANY_LENGTH] if spec.is_list else [])
    return _node("sequence_feature.Sequence", "sequence", feature=node, length=_ANY_LENGTH) if spec.is_list else node


def _class_names(classes: Mapping[str, int]) -> list[str] | None:
    """A name for each id; None if the ids are too high for that."""
    if max(classes.values(), default=0) > MAX_LISTED_ID:
        return None
    # TFDS strips each line, skips blank ones and refuses repeats, any of which would shift the ids.
    names = (name.strip() or "(unused)" for name in names_by_id(classes))
    return list(with_distinct_names((name, class_id) for class_id, name in enumerate(names)))


def _split(name: str, all_shards: list[Shard]) -> Json:
    shards = [shard for shard in all_shards if shard.split == name]
    return {
        "name": name,
        "shardLengths": [shard.records for shard in shards],
        "numBytes": sum(shard.bytes for shard in shards),
        "filepathTemplate": "{SPLIT}-{SHARD_X_OF_Y}.{FILEFORMAT}",
    }


def _dataset_info(manifest: Manifest, schema: Schema) -> Json:
    split_names = dict.fromkeys(shard.split for shard in manifest.shards)
    splits = [_split(name, manifest.shards) for name in split_names]
    info: Json = {"name": "records", "version": "1.0.0", "fileFormat": "tfrecord", "splits": splits}
    target_keys = [spec.key for spec in describe_fields(schema.fields) if spec.is_target]
    if len(target_keys) == 1:  # `as_supervised` gives pairs.
        items = [{"featureKey": key} for key in (schema.image.image_key, *target_keys)]
        info["supervisedKeys"] = {"tuple": {"items": items}}
    return info


def tfds_files(manifest: Manifest, schema: Schema, shared_size: Size | None) -> dict[str, str]:
    """The files by name. `shared_size` is that of every image, if they have one."""
    class_names = _class_names(manifest.classes)
    files = {}
    features = {}
    for spec in sorted(describe_fields(schema.fields), key=attrgetter("key")):
        if spec.optional:  # TFDS wants every feature in every record.
            continue
        features[spec.key] = _feature(spec, class_names, shared_size)
        if spec.holds == "class-ids" and class_names is not None and _FIT_FOR_A_FILE_NAME.fullmatch(spec.key):
            files[f"{spec.key.replace('/', '.')}.labels.txt"] = "".join(f"{name}\n" for name in class_names)
    features_dict = _node("features_dict.FeaturesDict", "featuresDict", features=features)
    files["dataset_info.json"] = json.dumps(_dataset_info(manifest, schema), indent=2)
    files["features.json"] = json.dumps(features_dict, indent=2)
    return files
