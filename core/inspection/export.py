"""Records back to image files and labels."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..labels.label_map import MAX_CLASS_ID, format_pbtxt
from ..model.errors import StudioError, UsageError
from ..model.language import Text, join_texts, tr_lazy
from ..model.packed import PackedList
from ..model.progress import Progress
from ..model.sample import Sample
from ..output.destination import Destination
from ..output.stage import Stage
from ..recordset.image_source import RecordImages
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .export_formats import EXPORT_FORMATS, ExportedLabels, formats_for
from .export_names import FileNames, split_name
from .report import CountedFile, RecordReport

# By Pillow's name for a format, its extensions, the default first. Any other format is its own extension.
_EXTENSIONS = {
    "JPEG": ("jpg", "jpeg", "jpe", "jfif"),
    "MPO": ("jpg", "jpeg"),
    "TIFF": ("tif", "tiff"),
    "JPEG2000": ("jp2",),
}


class _ExportedImage(NamedTuple):
    """An image file's content and extension. It has no content if only its labels are exported."""

    data: bytes
    extension: str


def _true_extension(data: bytes, stored_extension: str) -> str:
    """The stored extension if it tells the truth, or else the format's own. Raises ImageError."""
    image_format = open_with_pillow(data).format or ""
    fitting = _EXTENSIONS.get(image_format, (image_format.lower(),))
    return stored_extension if stored_extension.lower() in fitting else fitting[0]


class _Exporter:
    """Writes the images into `folder`, and gathers the samples under their new names."""

    def __init__(self, records: RecordSet, folder: Path, class_folders: bool, report: RecordReport) -> None:
        self._records = records
        self._source = RecordImages(records)
        self._folder = folder
        self._class_folders = class_folders
        self._report = report
        self._has_splits = len({file.split or "train" for file in records.files if file.records}) > 1
        self._names = FileNames()
        self._stored_ids: dict[str, int | None] = {}
        self.samples = PackedList(Sample)
        self.record_count = 0

    def add(self, record: Record) -> None:
        sample = record.sample
        folders, stem, extension = split_name(sample.name, fallback=f"{record.index:06}")
        try:
            images = self._read_images(record, extension)
        except ImageError:
            self._note(record, "export-skipped", tr_lazy("Its image cannot be decoded."))
            return
        if not images and not (sample.boxes and sample.size and sample.name):
            self._note(record, "export-skipped", tr_lazy("It has no image."))
            return

        split = (self._records.file_of(record.index).split or "train") if self._has_splits else None
        if self._class_folders:
            folders = [self._class_folder(record)]
        if split and (self._class_folders or folders[:1] != [split]):
            folders = [split, *folders]
        for number, image in enumerate(images or [_ExportedImage(b"", extension or "jpg")]):
            numbered_stem = f"{stem}_{number:03}" if len(images) > 1 else stem
            name = self._names.reserve(folders, numbered_stem, image.extension)
            self._write(name, image.data)
            self.samples.append(replace(sample, name=name, split=split))

        kept_part = sample.name.rpartition("/")[2] if self._class_folders else sample.name
        if not images:
            self._note(record, "picture-absent", tr_lazy("Only its labels are exported."))
        elif len(images) == 1 and not name.endswith(kept_part):
            self._note_renamed(record, sample.name, name)
        for label in sample.labelled:
            self._stored_ids.setdefault(label.title, label.id)
        self.record_count += 1

    def class_ids(self) -> dict[str, int]:
        """Each class's id, in the order of the ids. They are the records' own, if each has a usable one to itself."""
        ids = {}
        for name, class_id in self._stored_ids.items():
            if class_id is not None and 0 <= class_id <= MAX_CLASS_ID:
                ids[name] = class_id
        if len(set(ids.values())) < len(self._stored_ids):
            ids = {name: class_id for class_id, name in enumerate(sorted(self._stored_ids), 1)}
        return {name: ids[name] for name in sorted(ids, key=ids.__getitem__)}

    def _read_images(self, record: Record, stored_extension: str) -> list[_ExportedImage]:
        images = []
        for slot in record.image_slots():
            data = self._source.read(self._source.name_of(record, slot)).data
            if data:
                images.append(_ExportedImage(data, _true_extension(data, stored_extension)))
        return images

    def _class_folder(self, record: Record) -> str:
        sample = record.sample
        folder = self._names.class_folder(sample.classes[0].title if sample.classes else "unlabelled")
        if sample.classes and folder != sample.caption:
            self._note_renamed(record, sample.caption, folder)
        return folder

    def _write(self, name: str, data: bytes) -> None:
        if not data:
            return
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(data)

    def _note(self, record: Record, code: str, message: Text) -> None:
        self._report.problems.append(record.problem(code, message, record.sample.name))

    def _note_renamed(self, record: Record, name: str, new_name: str) -> None:
        self._note(record, "export-renamed", tr_lazy("“{name}” became “{new}”.", name=name, new=new_name))


def _require_fitting_format(records: RecordSet, format_name: str) -> None:
    fitting = formats_for(records.schema.task)
    if format_name not in fitting and len(records):
        message = tr_lazy(
            "These records can be exported as {formats}, not as {format}.",
            formats=", ".join(fitting),
            format=format_name,
        )
        raise UsageError(message)


def _require_empty(output: Path, stage_folder: Path) -> None:
    """The stage does not count. It lies inside the output if it cannot lie beside it."""
    if not os.path.lexists(output):
        return
    if not output.is_dir() or any(path != stage_folder for path in output.resolve().iterdir()):
        raise StudioError(tr_lazy("Export needs a new or empty folder."), "output-exists", output)


def export_records(
    records: RecordSet, output: Path, format_name: str, indices: Iterable[int] | None, progress: Progress
) -> RecordReport:
    """Write the images and labels of all records, or of some. `output` must be new or empty, and is filled at once."""
    _require_fitting_format(records, format_name)
    destination = Destination(output.resolve(), single_file=False)
    _require_empty(output, destination.stage)
    report = RecordReport.of(records)
    chosen = range(len(records)) if indices is None else [int(index) for index in indices]
    export_format = EXPORT_FORMATS.get(format_name)
    write_labels = export_format.write_labels if export_format else None
    with Stage(destination) as stage:
        _require_empty(output, destination.stage)  # Another job may have published before we had the lock.
        stage.clear()
        image_folder = stage.new / "images" if write_labels else stage.new
        exporter = _Exporter(records, image_folder, class_folders=write_labels is None, report=report)
        for done, record in enumerate(records if indices is None else map(records.__getitem__, chosen), 1):
            exporter.add(record)
            progress.report("export", done, len(chosen))
        if not exporter.record_count:
            reason = next((problem.unworded for problem in report.problems if problem.action == "skipped"), None)
            raise StudioError(join_texts(tr_lazy("There is nothing to export."), reason), "nothing-to-write")
        class_ids = exporter.class_ids()
        if write_labels:
            write_labels(stage.new, ExportedLabels(records.schema.task, exporter.samples, class_ids))
        if class_ids:
            stage.add("label_map.pbtxt", format_pbtxt(class_ids).encode())
        stage.publish(new=sorted(os.listdir(stage.new)), old=[])
    report.records = exporter.record_count
    report.files = [CountedFile(destination.output, exporter.record_count)]
    return report
