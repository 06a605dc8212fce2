"""The metadata with which `tfds.builder_from_directory` loads a folder of ours."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..labels.label_map import names_by_id, with_distinct_names
from ..model.manifest import Manifest
from ..records.example import Features

MAX_LISTED_ID = 1_000_000  # A list of names has a line for every id, used or not.
_PACKAGE = "tensorflow_datasets.core.features"
_DTYPES = {"bytes": "string", "int64": "int64", "float": "float32"}
_ONLY_IN_SOME_RECORDS = ("image/object/difficult", "image/object/is_crowd", "image/object/area")
_LABELS = ("image/class/label", "label", "image/object/class/label")
_SUPERVISED = {
    "classification": ("image/encoded", "image/class/label"),
    "raw": ("img_raw", "label"),
    "ocr": ("image/encoded", "image/transcript"),
}


def _node(kind: str, body: str, **content: Any) -> dict[str, Any]:
    return {"pythonClassName": f"{_PACKAGE}.{kind}", body: content}


def _tensor(dtype: str, dimensions: list[int], encoding: str = "none") -> dict[str, Any]:
    return _node("tensor_feature.Tensor", "tensor", dtype=dtype, encoding=encoding, shape={"dimensions": dimensions})


def _class_names(classes: Mapping[str, int]) -> list[str]:
    """TFDS strips each line, skips blank ones and refuses repeats, any of which would shift the ids."""
    names = (name.strip() or "(unused)" for name in names_by_id(classes))
    return list(with_distinct_names((name, class_id) for class_id, name in enumerate(names)))


def tfds_files(manifest: Manifest, example: Features, renamed: Mapping[str, str]) -> dict[str, str]:
    """`example` is one of the records, under its stored keys."""
    usual = {new: old for old, new in renamed.items()}
    files, nodes = {}, {}
    for key, feature in sorted(example.items()):
        role, dtype = usual.get(key, key), _DTYPES[feature.kind or "bytes"]
        is_list = role.startswith("image/object/") or role in ("image/class", "image/unpadded_class")
        is_list |= manifest.multi_label and role in (*_LABELS, "image/class/text")
        if role == "image/encoded":
            nodes[key] = _node("image_feature.Image", "image", dtype="uint8", shape={"dimensions": [-1, -1, 3]})
        elif role == "img_raw":
            sides = [example[renamed.get(side, side)].values[0] for side in ("image/height", "image/width")]
            nodes[key] = _tensor("uint8", [*sides, 3], "bytes")
        elif role in _LABELS and max(manifest.classes.values(), default=0) <= MAX_LISTED_ID:
            names = _class_names(manifest.classes)
            nodes[key] = _node("class_label_feature.ClassLabel", "classLabel", numClasses=len(names))
            if is_list:
                nodes[key] = _node("sequence_feature.Sequence", "sequence", feature=nodes[key], length=-1)
            if re.fullmatch(r"\w[\w/. -]{0,60}", key):  # It becomes a file name.
                files[f"{key.replace('/', '.')}.labels.txt"] = "".join(f"{name}\n" for name in names)
        elif role not in _ONLY_IN_SOME_RECORDS:
            nodes[key] = _tensor(dtype, [-1] if is_list else [])
    splits = [
        {
            "name": split,
            "shardLengths": [shard.records for shard in manifest.shards if shard.split == split],
            "numBytes": sum(shard.bytes for shard in manifest.shards if shard.split == split),
            "filepathTemplate": "{SPLIT}-{SHARD_X_OF_Y}.{FILEFORMAT}",
        }
        for split in dict.fromkeys(shard.split for shard in manifest.shards)
    ]
    info: dict[str, Any] = {"name": "records", "version": "1.0.0", "fileFormat": "tfrecord", "splits": splits}
    if pair := _SUPERVISED.get(manifest.layout):
        info["supervisedKeys"] = {"tuple": {"items": [{"featureKey": renamed.get(key, key)} for key in pair]}}
    files["dataset_info.json"] = json.dumps(info, indent=2)
    files["features.json"] = json.dumps(_node("features_dict.FeaturesDict", "featuresDict", features=nodes), indent=2)
    return files
