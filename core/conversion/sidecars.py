"""The files that go beside the shards."""

import csv
import io
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from ..labels.label_map import format_charset, format_pbtxt, names_by_id
from ..layouts.encoder import RecordEncoder
from ..layouts.keys import recognise_keys
from ..model.files import whole_file
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sample import Sample, Size
from ..model.stage_options import WriteOptions
from ..records.example import Features
from ..training.reader_code import reader_code
from ..training.recipe import USUAL_SHUFFLE, LoadOptions, Recipe, Target
from .tfds import MAX_LISTED_ID, tfds_files

_COLUMNS = "action", "code", "file", "line", "image", "message", "remedy"
_FORMULA_STARTS = set("=+-@\t\r")
_TARGETS: dict[str, Target] = {"classification": "id", "detection": "boxes", "ocr": "text"}
_USUAL_SIZE = 224, 224


def write_problems(path: Path, problems: Iterable[Problem], progress: Progress) -> None:
    """With a byte order mark, without which Excel garbles Chinese; and with no cell that it would run as a formula."""
    with whole_file(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(_COLUMNS)
        for cells in map(attrgetter(*_COLUMNS), problems):
            writer.writerow([f"'{cell}" if str(cell)[:1] in _FORMULA_STARTS else cell for cell in cells])
            progress.stop_if_cancelled()
        text.detach()


def _reader_script(options: WriteOptions, size: Size | None, manifest: Manifest, example: Features) -> str:
    uniform = size is not None
    recipe = Recipe(
        tuple((shard.path, options.compression, shard.split) for shard in manifest.shards),
        manifest.layout,
        recognise_keys([example], options.rename_keys),
        target="ids" if manifest.multi_label and manifest.task == "classification" else _TARGETS[manifest.task],
        target_dtype="float32" if manifest.task == "detection" else "int64",
        class_count=max(manifest.classes.values(), default=-1) + 1,
        size=(size[1], size[0]) if size else None,
    )
    resized = _USUAL_SIZE if manifest.task == "classification" and not uniform else None
    return reader_code(recipe, LoadOptions(resized, shuffle=USUAL_SHUFFLE), folder=None)


def sidecar_files(
    manifest: Manifest, encoder: RecordEncoder, options: WriteOptions, *, example: Sample, shared_size: Size | None
) -> dict[str, bytes]:
    """The files by name, without a single file's prefix. `shared_size` is that of every image, if they have one."""
    is_raw = manifest.layout == "raw"
    record = encoder.features(example, bytes(16) if is_raw else b"\xff\xd8\xff", "raw" if is_raw else "jpeg", 1)
    files = {}
    if manifest.task == "ocr":
        files["charset.txt"] = format_charset(encoder.charset, numbered=bool(encoder.pad_text))
    elif manifest.task == "detection" or max(manifest.classes.values()) > MAX_LISTED_ID:
        files["label_map.pbtxt"] = format_pbtxt(manifest.classes)
    else:
        files["classes.txt"] = "".join(f"{name}\n" for name in names_by_id(manifest.classes))
    if not options.single_file and options.compression == "none":
        files |= tfds_files(manifest, record, options.rename_keys)
    files["read_dataset.py"] = _reader_script(options, shared_size, manifest, record)
    return {name: content.encode() for name, content in files.items()}
