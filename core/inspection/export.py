"""Records back to image files and labels."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..images.render import encode
from ..labels.label_map import MAX_CLASS_ID, format_pbtxt
from ..layouts import LAYOUTS
from ..layouts.parsing import values_of
from ..layouts.stored import Stored
from ..model.errors import StudioError, UsageError
from ..model.language import Text, tr_lazy
from ..model.packed import PackedList
from ..model.progress import Progress
from ..model.sample import Sample
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .export_formats import EXPORT_FORMATS
from .export_names import Names, split_name
from .report import CountedFile, RecordReport

_EXTENSIONS = {
    "JPEG": ("jpg", "jpeg", "jpe", "jfif"),
    "MPO": ("jpg", "jpeg"),
    "TIFF": ("tif", "tiff"),
    "JPEG2000": ("jp2",),
}


def task_of(opened: RecordSet) -> str:
    return LAYOUTS[opened.layout or "classification"].task


def _image_file(record: Record, stored: Stored, given_extension: str) -> tuple[bytes, str]:
    """The content, and the given extension if it tells the truth. Raises ImageError."""
    if stored.form == "raw":
        data, kind = encode(record.view.draw(record.features, stored), "png"), "PNG"
    else:
        data, kind = stored.data, open_with_pillow(stored.data).format or ""
    fitting = _EXTENSIONS.get(kind, (kind.lower(),))
    return data, given_extension if given_extension.lower() in fitting else fitting[0]


def _with_flags(record: Record) -> Sample:
    boxes = list(record.sample.boxes)
    for flag in ("difficult", "is_crowd"):
        for place, value in enumerate(values_of(record.features, f"image/object/{flag}", "int64")[: len(boxes)]):
            boxes[place] = replace(boxes[place], **{flag: bool(value)})
    return replace(record.sample, boxes=tuple(boxes))


class _Exporter:
    """Writes the images, and gathers the samples under their new names."""

    def __init__(self, opened: RecordSet, folder: Path, by_class: bool, report: RecordReport) -> None:
        self._opened, self._folder, self._by_class, self._report = opened, folder, by_class, report
        self._several_splits = len({file.split or "train" for file in opened.files if file.records}) > 1
        self._names = Names()
        self._classes: dict[str, int | None] = {}
        self.samples, self.count = PackedList(Sample), 0

    def add(self, record: Record) -> None:
        sample = _with_flags(record)
        folders, stem, extension = split_name(sample.name, f"{record.index:06}")
        images = (record.view.stored(record.features, *place) for place in record.image_places())
        try:
            files = [_image_file(record, stored, extension) for stored in images if stored.data]
        except ImageError:
            self._note(record, "export-skipped", tr_lazy("Its image cannot be decoded."))
            return
        if not files and not (sample.boxes and sample.width and sample.name):
            self._note(record, "export-skipped", tr_lazy("It has no image."))
            return
        split = (self._opened.file_of(record.index).split or "train") if self._several_splits else None
        if self._by_class:
            folders = [self._class_folder(record)]
        if split and (self._by_class or folders[:1] != [split]):
            folders = [split, *folders]
        for place, (data, ending) in enumerate(files or [(b"", extension or "jpg")]):
            name = self._names.claim(folders, f"{stem}_{place:03}" if len(files) > 1 else stem, ending)
            self._write(name, data)
            self.samples.append(replace(sample, name=name, split=split))
        if not files:
            self._note(record, "picture-absent", tr_lazy("Only its labels are exported."))
        elif len(files) == 1 and not name.endswith(sample.name.rpartition("/")[2] if self._by_class else sample.name):
            self._note(record, "export-renamed", tr_lazy("“{name}” became “{new}”.", name=sample.name, new=name))
        for label in sample.labelled:
            self._classes.setdefault(label.title, label.id)
        self.count += 1

    def class_ids(self) -> dict[str, int]:
        """The records' own, if each class has a usable one to itself."""
        ids = {
            name: number for name, number in self._classes.items() if number is not None and 0 <= number <= MAX_CLASS_ID
        }
        if len(set(ids.values())) < len(self._classes):
            ids = {name: number for number, name in enumerate(sorted(self._classes), 1)}
        return dict(sorted(ids.items(), key=lambda pair: pair[1]))

    def _note(self, record: Record, code: str, message: Text) -> None:
        self._report.problems.append(record.problem(code, message, record.sample.name))

    def _class_folder(self, record: Record) -> str:
        classes = record.sample.classes
        folder = self._names.class_folder(classes[0].title if classes else "unlabelled")
        if classes and folder != record.sample.caption:
            self._note(
                record, "export-renamed", tr_lazy("“{name}” became “{new}”.", name=record.sample.caption, new=folder)
            )
        return folder

    def _write(self, name: str, data: bytes) -> None:
        if data:
            (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)


@contextmanager
def _whole_folder(output: Path) -> Iterator[Path]:
    """A hidden folder whose content becomes `output`'s at the end. An empty `output` stays the folder it is."""
    stage = (output if output.exists() else output.parent) / f".{os.urandom(4).hex()}.partial"
    stage.mkdir(parents=True)
    try:
        yield stage
        if stage.parent == output:
            for path in list(stage.iterdir()):
                path.rename(output / path.name)
        else:
            stage.rename(output)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def export_records(
    opened: RecordSet, output: Path, kind: str, indices: Iterable[int] | None, progress: Progress
) -> RecordReport:
    """`output` must be new or empty, and appears whole or not at all."""
    task, report = task_of(opened), RecordReport.of(opened)
    fitting = [name for name, (_, tasks) in EXPORT_FORMATS.items() if task in tasks]
    if kind not in fitting and len(opened):
        formats = ", ".join(fitting)
        raise UsageError(
            tr_lazy("These records can be exported as {formats}, not as {format}.", formats=formats, format=kind)
        )
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise StudioError(tr_lazy("Export needs a new or empty folder."), "output-exists", output)
    chosen = range(len(opened)) if indices is None else [int(index) for index in indices]
    by_class, output = kind == "folders", output.resolve()
    with _whole_folder(output) as stage:
        exporter = _Exporter(opened, stage if by_class else stage / "images", by_class, report)
        for done, record in enumerate(opened if indices is None else map(opened.__getitem__, chosen), 1):
            exporter.add(record)
            progress.report("export", done, len(chosen))
        if not exporter.count:
            reason = next((problem.message for problem in report.problems if problem.action == "skipped"), "")
            raise StudioError(f"{tr_lazy('There is nothing to export.')} {reason}".strip(), "nothing-to-write")
        classes = exporter.class_ids()
        if write_labels := EXPORT_FORMATS[kind][0]:
            write_labels(stage, exporter.samples, classes, task)
        if classes:
            (stage / "label_map.pbtxt").write_bytes(format_pbtxt(classes).encode())
    report.records, report.files = exporter.count, [CountedFile(output, exporter.count)]
    return report
