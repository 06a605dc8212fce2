"""The files that go beside the shards."""

import csv
import io
from operator import attrgetter
from pathlib import Path

from ..checking.checked import CheckedDataset
from ..growing.sample_list import SampleList, as_bytes
from ..labels.label_map import format_charset, format_pbtxt, names_by_id
from ..layouts.field import FieldOptions
from ..layouts.mask_fields import ClassMaskField
from ..model.earlier_ids import retired_ids
from ..model.files import whole_file
from ..model.geometry import Size
from ..model.manifest import Manifest, Shard
from ..model.masks import BACKGROUND
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.spreadsheet import escape_cell
from ..model.stage_options import WriteOptions
from ..schema.schema import Schema
from ..tasks import LAYOUTS, TASKS
from ..tasks.spec import TaskSpec
from ..training.dataset_info import DatasetInfo, ImageSpec, InputFile
from ..training.reader_code import default_load_options, reader_code
from .plan import Plan
from .tfds import MAX_LISTED_ID, tfds_files

_COLUMNS = ("action", "code", "file", "line", "image", "message", "remedy")
_BACKGROUND_NAME = "background"


def write_problems(path: Path, problems: ProblemList, progress: Progress) -> None:
    """Write problems.csv, with no cell that Excel would run as a formula."""
    with whole_file(path) as file:
        # Without a byte order mark, Excel garbles Chinese.
        text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(_COLUMNS)
        total = len(problems)
        for done, cells in enumerate(map(attrgetter(*_COLUMNS), problems), start=1):
            writer.writerow(map(escape_cell, cells))
            progress.report("problems", done, total)
        text.detach()


def class_list(task: TaskSpec, classes: dict[str, int], options: FieldOptions) -> dict[str, str]:
    """The file that names the task's classes or characters, if it has any."""
    if task.has_text:
        return {"charset.txt": format_charset(options.charset, numbered=bool(options.pad_text))}
    if not task.has_classes:
        return {}
    if task.label_field is ClassMaskField and BACKGROUND not in classes.values():
        # Shapes are painted on it. A class of that name keeps its id.
        classes = {_BACKGROUND_NAME: BACKGROUND} | classes
    if task.has_boxes or max(classes.values(), default=0) > MAX_LISTED_ID:
        return {"label_map.pbtxt": format_pbtxt(classes)}
    return {"classes.txt": "".join(f"{name}\n" for name in names_by_id(classes))}


def _reader_script(manifest: Manifest, schema: Schema, compression: str, shared_size: Size | None) -> str:
    height_and_width = (shared_size[1], shared_size[0]) if shared_size else None
    info = DatasetInfo(
        files=tuple(InputFile(shard.path, compression, shard.split, shard.records) for shard in manifest.shards),
        image=ImageSpec(field=schema.image, shape=schema.shape, size=height_and_width),
        target=schema.target_code(),
        target_features=schema.target_features(),
        class_ids=manifest.classes,
    )
    return reader_code(info, default_load_options(info), folder=None)


def sidecar_files(
    manifest: Manifest, field_options: FieldOptions, options: WriteOptions, shared_size: Size | None
) -> dict[str, bytes]:
    """The files by name, without a single file's prefix. `shared_size` is that of every image, if they have one."""
    fields = LAYOUTS[manifest.layout].fields_for(field_options)
    class_names = {class_id: name for name, class_id in manifest.classes.items()}
    schema = Schema(task=TASKS[manifest.task], layout=manifest.layout, fields=fields, class_names=class_names)
    files = class_list(schema.task, manifest.classes, field_options)
    if not options.single_file and options.compression == "none":
        files |= tfds_files(manifest, schema, shared_size)
    files["read_dataset.py"] = _reader_script(manifest, schema, options.compression, shared_size)
    return {name: content.encode() for name, content in files.items()}


def sample_list(checked: CheckedDataset, plan: Plan, shards: list[Shard]) -> SampleList:
    order = plan.record_order()
    sample_index = checked.sample_index
    return SampleList(
        shards=[shard.xxh3_128 for shard in shards],
        shares={name: float(share) for name, share in plan.shares.items()},
        retired_ids=retired_ids(checked.dataset.labels.classes.earlier, checked.dataset.classes),
        names=sample_index.names(order),
        image_hashes=as_bytes(sample_index.image_hash[order]),
        label_marks=as_bytes(sample_index.label_mark[order]),
    )
