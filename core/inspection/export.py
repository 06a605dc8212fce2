"""Records back to image files and labels."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ..images.limits import ImageError
from ..labels import splits
from ..labels.label_map import format_pbtxt
from ..model.errors import StudioError, UsageError
from ..model.files import require_no_link_loop
from ..model.language import Text, join_texts, tr_lazy
from ..model.packed import PackedList
from ..model.progress import Progress
from ..model.sample import DEFAULT_CLASS, DEFAULT_SPLIT, Box, Label, Sample
from ..model.transform import Transform
from ..output.destination import Destination
from ..output.stage import Stage
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from ..tasks.boxes import fit_boxes
from .class_ids import ClassIds, labels_of
from .export_boxes import boxes_have_no_class_key, has_corners, usable_boxes
from .export_formats import EXPORT_FORMATS, ExportFormat, details_of, formats_for
from .export_images import ExportedImage, read_images, read_label_image
from .export_labels import ExportedLabels
from .export_names import FileNames, split_name
from .export_parts import is_box_of_mask, keys_of_exported_parts, with_exported_parts
from .export_unused import UnusedFeatures
from .record_checks import odd_vector
from .report import CountedFile, RecordReport
from .staging import clear_stage


def _write_new_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(data)


class _Exporter:
    """Fills `folder`: with each record's images as it is added, and with the labels of all at the end."""

    def __init__(self, records: RecordSet, folder: Path, export_format: ExportFormat, report: RecordReport) -> None:
        self._records = records
        self._task = records.schema.task
        self._folder = folder
        self._image_folder = folder if export_format.class_folder else folder / "images"
        self._format = export_format
        self._details = export_format.holds(details_of(records))
        self._report = report
        self._has_splits = len({file.split or DEFAULT_SPLIT for file in records.files if file.records}) > 1
        self._names = FileNames(export_format.reserved_folder)
        self._class_ids = ClassIds(records, export_format.max_class_id)
        self._unused = UnusedFeatures(export_format, self._task)
        self._samples = PackedList(Sample)
        self._has_default_class = False
        self.record_count = 0

    def add(self, record: Record) -> None:
        sample = record.sample
        reserved_folder = self._format.reserved_folder
        # The export has a folder of that name already, so dropping it renames nothing.
        stored_name = sample.name.removeprefix(f"{reserved_folder}/") if reserved_folder else sample.name
        folders, stem, extension = split_name(stored_name, fallback=f"{record.index:06}")
        try:
            images = read_images(record, extension, self._format.image_extensions)
        except ImageError:
            self._note(record, "export-skipped", tr_lazy("Its image cannot be decoded."))
            return
        if not images and not (sample.boxes and sample.size and sample.name):
            self._note(record, "export-skipped", tr_lazy("It has no image."))
            return
        if self._task.has_boxes:
            sample = replace(sample, boxes=usable_boxes(record, partial(self._note, record)))
        labels = labels_of(sample, self._task)
        if self._format.mends_boxes and sample.boxes and sample.size:
            sample = self._with_mended_boxes(record, sample)
        if not sample.boxes and has_corners(record):  # The image would teach a model that nothing is there.
            self._note(record, "export-skipped", tr_lazy("None of its boxes is left."))
            return
        sample = with_exported_parts(record, sample, self._details, partial(self._note, record))

        split = self._split_of(record)
        folders = self._folders_for(record, folders, split)
        names = []
        for number, image in enumerate(images or [ExportedImage(b"", extension or "jpg")]):
            numbered_stem = f"{stem}_{number:03}" if len(images) > 1 else stem
            name = self._names.reserve(folders, numbered_stem, image.extension)
            if image.data:
                _write_new_file(self._image_folder / name, image.data)
            self._samples.append(replace(sample, name=name, split=split, mask=None))
            names.append(name)
        label_images = self._write_label_image(record, names[0])

        kept_part = stored_name.rpartition("/")[2] if self._format.class_folder else stored_name
        if not images:
            self._note(record, "picture-absent", tr_lazy("Only its labels are exported."))
        elif len(images) == 1 and not name.endswith(kept_part):
            self._note_renamed(record, sample.name, name)
        self._account_for(record, sample, labels, images + label_images)

    def finish(self) -> None:
        """Write the label files, and complete the report."""
        class_ids = self._class_ids.complete_table()
        boxes = self._records.schema.boxes
        # TFDS counts from 0, also where no exported box has that id.
        is_tfds = boxes and boxes.box_label_key.startswith("objects/")
        first_id = 0 if is_tfds or 0 in class_ids.values() else 1
        labels = ExportedLabels(
            task=self._task, samples=self._samples, class_ids=class_ids, first_id=first_id, details=self._details
        )
        for file in self._format.label_files(labels):
            file.write_into(self._folder)
        if class_ids:
            _write_new_file(self._folder / "label_map.pbtxt", format_pbtxt(class_ids).encode())
        self._report.problems.extend(self._class_ids.conflicts())
        self._report.unused = self._unused.fields()
        self._report.records = self.record_count

    def _write_label_image(self, record: Record, image_name: str) -> list[ExportedImage]:
        """Write the record's class mask or target image, if it has one, at its image's path in another folder."""
        if self._format.class_folder:  # That folder would be taken for a class.
            return []
        try:
            found = read_label_image(record)
        except ImageError:
            self._note(record, "export-incomplete", tr_lazy("Its mask or target image cannot be decoded."))
            return []
        if found is None:
            return []
        folder, image = found
        stem = image_name.rpartition(".")[0]
        _write_new_file(self._folder / folder / f"{stem}.{image.extension}", image.data)
        return [image]

    def _with_mended_boxes(self, record: Record, sample: Sample) -> Sample:
        size = (sample.width, sample.height)
        unchanged = Transform(source_size=size, scaled_size=size, size=size)
        boxes = fit_boxes(sample, unchanged, False, lambda code, message, _: self._note(record, code, message))
        return replace(sample, boxes=boxes)

    def _split_of(self, record: Record) -> str | None:
        if not self._has_splits:
            return None
        return splits.split_name(self._records.file_of(record.index).split or "") or DEFAULT_SPLIT

    def _folders_for(self, record: Record, stored_folders: list[str], split: str | None) -> list[str]:
        """The folders that lead to a record's images: its split's, and then its class's or those of its name."""
        split_folder = [split] if split else []
        if self._format.class_folder is None:
            return stored_folders if stored_folders[:1] == split_folder else split_folder + stored_folders
        sample = record.sample
        class_folder = self._names.class_folder(self._format.class_folder(sample))
        if sample.classes and class_folder != sample.caption:
            self._note_renamed(record, sample.caption, class_folder)
        return [*split_folder, class_folder]

    def _account_for(
        self, record: Record, sample: Sample, labels: tuple[Label | Box, ...], images: list[ExportedImage]
    ) -> None:
        """Count a record that is exported as `sample`, with its classes and what it leaves behind."""
        self._class_ids.add(labels, record.index)
        if labels and self._task.has_boxes and not self._has_default_class and boxes_have_no_class_key(record):
            self._has_default_class = True
            message = tr_lazy("No shape has a class, so every box is called “{name}”.", name=DEFAULT_CLASS)
            self._note(record, "export-default-class", message)
        lost_keys = [image.key for image in images if image.is_reduced]
        if fault := odd_vector(record):
            self._note(record, "vector-odd", fault)
            if not record.sample.target:
                lost_keys.append(record.schema.keys_by_role()["label"])
        if not all(map(self._class_ids.keeps, labels)):
            id_role = "box_label" if self._task.has_boxes else "label"
            lost_keys.append(record.schema.keys_by_role().get(id_role, ""))
        boxes = record.schema.boxes
        if self._format.masks_replace_boxes and boxes and not all(is_box_of_mask(box, sample) for box in sample.boxes):
            lost_keys += boxes.corner_keys
        self._unused.add(record, [*(image.key for image in images), *keys_of_exported_parts(record, sample)], lost_keys)
        self.record_count += 1

    def _note(self, record: Record, code: str, message: Text) -> None:
        self._report.problems.append(record.problem(code, message, record.sample.name))

    def _note_renamed(self, record: Record, name: str, new_name: str) -> None:
        self._note(record, "export-renamed", tr_lazy("“{name}” became “{new}”.", name=name, new=new_name))


def _chosen_format(records: RecordSet, format_name: str) -> ExportFormat:
    """Any records can be exported as "csv", which is the default. A table of nothing but names is left out."""
    fitting = formats_for(records)
    if format_name == "csv" and "csv" not in fitting:
        format_name = fitting[0]
    if format_name not in (fitting if len(records) else EXPORT_FORMATS):
        message = tr_lazy(
            "These records can be exported as {formats}, not as {format}.",
            formats=", ".join(fitting),
            format=format_name,
        )
        raise UsageError(message)
    return EXPORT_FORMATS[format_name]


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
    export_format = _chosen_format(records, format_name)
    require_no_link_loop(output)
    destination = Destination(output.resolve(), single_file=False)
    _require_empty(output, destination.stage)
    report = RecordReport.of(records)
    chosen = range(len(records)) if indices is None else [range(len(records))[index] for index in indices]
    with Stage(destination) as stage:
        _require_empty(output, destination.stage)  # Another job may have published before we had the lock.
        clear_stage(stage)
        exporter = _Exporter(records, stage.new, export_format, report)
        for done, record in enumerate(records.take(chosen), 1):
            exporter.add(record)
            progress.report("export", done, len(chosen))
        if not exporter.record_count:
            reason = next((problem.unworded for problem in report.problems if problem.action == "skipped"), None)
            raise StudioError(join_texts(tr_lazy("There is nothing to export."), reason), "nothing-to-write")
        exporter.finish()
        stage.publish(new=sorted(os.listdir(stage.new)), old=[])
    report.files = [CountedFile(destination.output, exporter.record_count)]
    return report
