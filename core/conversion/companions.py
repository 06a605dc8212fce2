"""The files that go beside the shards."""

import csv
import io
from collections.abc import Iterable

from ..checking.check import Checked
from ..labels.label_map import format_charset, format_pbtxt, names_by_id
from ..layouts.keys import recognise_keys
from ..model.job import Job
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..records.example import Features
from ..training.reader_code import reader_code
from ..training.recipe import Recipe, Treatment
from .tfds import tfds_files
from .units import Encoding

_COLUMNS = "action", "code", "file", "line", "image", "message", "remedy"
_MAX_LISTED_ID = 1_000_000


def problems_csv(problems: Iterable[Problem]) -> bytes:
    """With a byte order mark, without which Excel garbles Chinese; and with no cell that it would run as a formula."""
    buffer = io.BytesIO()
    with io.TextIOWrapper(buffer, "utf-8-sig", "backslashreplace", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(_COLUMNS)
        for problem in problems:
            cells = (getattr(problem, column) for column in _COLUMNS)
            writer.writerow(
                f"'{cell}" if str(cell).startswith(("=", "+", "-", "@", "\t", "\r")) else cell for cell in cells
            )
        text.flush()
        return buffer.getvalue()


def companion_files(
    job: Job, checked: Checked, encoding: Encoding, manifest: Manifest, example: Features
) -> dict[str, bytes]:
    """By name, without a single file's prefix. `example` is one of the records."""
    dataset, facts, files = checked.dataset, checked.facts, {}
    if dataset.task == "ocr":
        files["charset.txt"] = format_charset(encoding.charset, numbered=bool(job.pad_text))
    elif dataset.task == "detection" or max(dataset.classes.values()) > _MAX_LISTED_ID:
        files["label_map.pbtxt"] = format_pbtxt(dataset.classes)
    else:
        files["classes.txt"] = "".join(f"{name}\n" for name in names_by_id(dataset.classes))
    if not job.single_file and job.compression == "none":
        files |= tfds_files(manifest, example, job.rename_keys)

    sizes = [facts[side][facts["kept"] > 0] for side in ("height", "width")]
    size = (int(sizes[0][0]), int(sizes[1][0])) if all((side == side[0]).all() for side in sizes) else None
    recipe = Recipe(
        tuple((shard.path, job.compression, shard.split) for shard in manifest.shards),
        manifest.layout,
        recognise_keys([example], job.rename_keys),
        raw_shape=(*size, 3) if size and manifest.layout == "raw" else None,
        class_count=max(dataset.classes.values(), default=-1) + 1,
        multi_label=dataset.multi_label,
    )
    treatment = Treatment(
        size=None if size or dataset.task != "classification" else (224, 224), batch_size=32, shuffle=1000
    )
    files["read_dataset.py"] = reader_code(recipe, treatment, folder=None)
    return {name: content.encode() for name, content in files.items()}
