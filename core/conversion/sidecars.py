"""The files that go beside the shards."""

import csv
import io
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from ..labels.label_map import format_charset, format_pbtxt, names_by_id
from ..layouts.keys import recognise_keys
from ..model.files import whole_file
from ..model.job import Job
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sample_index import SampleIndex
from ..records.example import Features
from ..training.reader_code import reader_code
from ..training.recipe import USUAL_SHUFFLE, LoadOptions, Recipe, Target
from .tfds import MAX_LISTED_ID, tfds_files

if TYPE_CHECKING:
    from ..checking.check import Checked
    from .units import RecordEncoder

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


def _reader_script(job: Job, sample_index: SampleIndex, manifest: Manifest, example: Features) -> str:
    heights, widths = (sample_index[side][sample_index["kept"] > 0] for side in ("height", "width"))
    uniform = (heights == heights[0]).all() and (widths == widths[0]).all()
    recipe = Recipe(
        tuple((shard.path, job.compression, shard.split) for shard in manifest.shards),
        manifest.layout,
        recognise_keys([example], job.rename_keys),
        target="ids" if manifest.multi_label and manifest.task == "classification" else _TARGETS[manifest.task],
        target_dtype="float32" if manifest.task == "detection" else "int64",
        class_count=max(manifest.classes.values(), default=-1) + 1,
        size=(int(heights[0]), int(widths[0])) if uniform else None,
    )
    size = _USUAL_SIZE if manifest.task == "classification" and not uniform else None
    return reader_code(recipe, LoadOptions(size, shuffle=USUAL_SHUFFLE), folder=None)


def sidecar_files(
    job: Job, checked: "Checked", encoder: "RecordEncoder", manifest: Manifest, example: Features
) -> dict[str, bytes]:
    """By name, without a single file's prefix. `example` is one of the records."""
    files = {}
    if manifest.task == "ocr":
        files["charset.txt"] = format_charset(encoder.charset, numbered=bool(job.pad_text))
    elif manifest.task == "detection" or max(manifest.classes.values()) > MAX_LISTED_ID:
        files["label_map.pbtxt"] = format_pbtxt(manifest.classes)
    else:
        files["classes.txt"] = "".join(f"{name}\n" for name in names_by_id(manifest.classes))
    if not job.single_file and job.compression == "none":
        files |= tfds_files(manifest, example, job.rename_keys)
    files["read_dataset.py"] = _reader_script(job, checked.sample_index, manifest, example)
    return {name: content.encode() for name, content in files.items()}
