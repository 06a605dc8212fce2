"""Records back to image files and labels. Stored names are untrusted."""

import os
import shutil
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from ..images.limits import Fault
from ..images.pixels import open_with_pillow
from ..images.render import encode
from ..labels.label_map import MAX_CLASS_ID, format_pbtxt
from ..labels.listing import has_image_suffix
from ..layouts import LAYOUTS
from ..layouts.parsing import values_of
from ..layouts.stored import Stored
from ..model.errors import StudioError, UsageError
from ..model.files import safe_name
from ..model.language import tr
from ..model.packed import Packed
from ..model.sample import Sample, Task
from ..model.watch import Watch
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .export_formats import EXPORT_FORMATS
from .report import CountedFile, RecordReport

_MAX_FOLDER_DEPTH = 6
_JPEG_SUFFIXES = ("jpg", "jpeg", "jpe", "jfif")


def task_of(opened: RecordSet) -> Task:
    return LAYOUTS[opened.layout or "classification"].task


class _Exporter:
    def __init__(self, opened: RecordSet, folder: Path, by_class: bool, report: RecordReport) -> None:
        self._opened, self._folder, self._by_class, self._report = opened, folder, by_class, report
        self._several_splits = len({file.split for file in opened.files if file.records}) > 1
        self._taken: set[str] = set()
        self._spelling: dict[str, str] = {}
        self.samples, self.count = Packed(Sample), 0
        self.classes: dict[str, int | None] = {}

    def _note(self, record: Record, code: str, message: str) -> None:
        self._report.problems.append(record.problem(code, message, record.sample.name))

    def _claim(self, folders: list[str], stem: str, extension: str) -> str:
        """A path whose stem no other has, even where case and accents' form count for nothing."""
        path = ""
        for folder in folders:
            folder += "_" * has_image_suffix(folder)  # Else a picture could have the name of a folder.
            path = self._spelling.setdefault(_folded(f"{path}{folder}/"), f"{path}{folder}/")
        stems = (f"{path}{stem}" if number == 1 else f"{path}{stem}-{number}" for number in count(1))
        free = next(candidate for candidate in stems if _folded(candidate) not in self._taken)
        self._taken.add(_folded(free))
        return f"{free}.{extension}"

    def _class_folder(self, record: Record) -> str:
        title = record.sample.classes[0].title if record.sample.classes else "unlabelled"
        if title not in self._spelling:  # "Cat" and "cat" must stay two classes on Windows too.
            self._spelling[title] = self._claim([], safe_name(title), "")[:-1]
        if self._spelling[title] != title or len(record.sample.classes) > 1:
            self._note(
                record,
                "export-renamed",
                tr("“{name}” became “{new}”.", name=record.sample.caption, new=self._spelling[title]),
            )
        return self._spelling[title]

    def _file(self, record: Record, stored: Stored) -> tuple[bytes, str]:
        if stored.form == "raw":
            return encode(record.view.draw(record.features, stored), "png"), "png"
        kind = (open_with_pillow(stored.data).format or "").lower()
        return stored.data, {"jpeg": "jpg", "mpo": "jpg", "jpeg2000": "jp2"}.get(kind, kind)

    def add(self, record: Record) -> None:
        sample = record.sample
        try:
            files = [
                self._file(record, stored)
                for place in record.picture_places()
                if (stored := record.view.stored(record.features, *place)).data
            ]
        except Fault:
            self._note(record, "export-skipped", tr("Its picture cannot be decoded."))
            return
        if not files and not (sample.boxes and sample.width and sample.name):
            self._note(record, "export-skipped", tr("It has no picture."))
            return
        *folders, base = [safe_name(part) for part in sample.name.replace("\\", "/").split("/") if part.strip(". ")][
            -_MAX_FOLDER_DEPTH:
        ] or [f"{record.index:06}"]
        stem, _, given = base.rpartition(".") if has_image_suffix(base) else (base, "", "")
        split = (self._opened.file_of(record.index).split or "train") if self._several_splits else None
        if self._by_class:
            folders = [self._class_folder(record)]
        folders = [safe_name(split), *folders] if split and folders[:1] != [split] else folders
        for place, (data, extension) in enumerate(files or [(b"", given or "jpg")]):
            keeps = given.lower() == extension or (extension == "jpg" and given.lower() in _JPEG_SUFFIXES)
            name = self._claim(folders, f"{stem}_{place:03}" if len(files) > 1 else stem, given if keeps else extension)
            if data:
                path = self._folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.write(data)
            self.samples.append(replace(self._with_flags(record), name=name, split=split))
        if not files:
            self._note(record, "picture-absent", tr("Only its labels are exported."))
        elif (
            len(files) == 1
            and sample.name
            and not name.endswith(sample.name.rpartition("/")[2] if self._by_class else sample.name)
        ):
            self._note(record, "export-renamed", tr("“{name}” became “{new}”.", name=sample.name, new=name))
        self.count += 1

    def _with_flags(self, record: Record) -> Sample:
        sample, boxes = record.sample, list(record.sample.boxes)
        for flag in ("difficult", "is_crowd"):
            for place, value in enumerate(values_of(record.features, f"image/object/{flag}", "int64")[: len(boxes)]):
                boxes[place] = replace(boxes[place], **{flag: bool(value)})
        for label in (*sample.classes, *boxes):
            self.classes.setdefault(label.title, label.id)
        return replace(sample, boxes=tuple(boxes))

    def class_ids(self) -> dict[str, int]:
        """The records' own, if each class has a usable one to itself."""
        ids = {
            name: class_id
            for name, class_id in self.classes.items()
            if class_id is not None and 0 <= class_id <= MAX_CLASS_ID
        }
        if len(set(ids.values())) < len(self.classes):
            ids = {name: class_id for class_id, name in enumerate(sorted(self.classes), 1)}
        return dict(sorted(ids.items(), key=lambda pair: pair[1]))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def export_records(
    opened: RecordSet, output: Path, kind: str, indices: Iterable[int] | None, watch: Watch
) -> RecordReport:
    """`output` must be new or empty, and appears whole or not at all."""
    task, report = task_of(opened), RecordReport.of(opened)
    fitting = [name for name, (_, tasks) in EXPORT_FORMATS.items() if task in tasks]
    if kind not in fitting:
        raise UsageError(
            tr("These records can be exported as {formats}, not as {format}.", formats=", ".join(fitting), format=kind)
        )
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise StudioError(tr("Export needs a new or empty folder."), "output-exists", output)
    write_labels, output = EXPORT_FORMATS[kind][0], output.resolve()
    stage = (output if output.exists() else output.parent) / f".{os.urandom(4).hex()}.partial"
    stage.mkdir(parents=True)
    try:
        exporter = _Exporter(opened, stage / "images" if write_labels else stage, not write_labels, report)
        chosen = range(len(opened)) if indices is None else [int(index) for index in indices]
        for done, record in enumerate(opened if indices is None else map(opened.__getitem__, chosen), 1):
            exporter.add(record)
            watch.report("export", done, len(chosen))
        if not exporter.count:
            reason = next((problem.message for problem in report.problems), "")
            raise StudioError(f"{tr('There is nothing to export.')} {reason}", "nothing-to-write")
        if write_labels:
            write_labels(stage, exporter.samples, exporter.class_ids(), task)
        if exporter.classes:
            (stage / "label_map.pbtxt").write_bytes(format_pbtxt(exporter.class_ids()).encode())
        if stage.parent == output:
            for path in list(stage.iterdir()):
                path.rename(output / path.name)
        else:
            stage.rename(output)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
    report.records, report.files = exporter.count, [CountedFile(output, exporter.count)]
    return report
