"""The formats in which exported labels are written."""

import csv
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..layouts.class_field import ClassField
from ..model.packed import PackedList
from ..model.sample import Sample
from ..tasks.boxes import round_pixels
from ..tasks.spec import TaskSpec

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class ExportedLabels(NamedTuple):
    """What a format is given to write. A sample's name is its image's path under images/."""

    task: TaskSpec
    samples: PackedList[Sample]
    class_ids: Mapping[str, int]


class ExportFormat(NamedTuple):
    """Which tasks a format can hold, and what writes its label files. Without those, images go into class folders."""

    fits: Callable[[TaskSpec], bool]
    write_labels: Callable[[Path, ExportedLabels], None] | None


def _write_label_file(folder: Path, sample: Sample, suffix: str, text: str) -> None:
    path = folder / PurePosixPath(sample.name).with_suffix(suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _write_csv(folder: Path, labels: ExportedLabels) -> None:
    columns = labels.task.csv_columns(labels.samples)
    split_column = ["split"] if any(sample.split for sample in labels.samples) else []
    with (folder / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["filename", *columns, *split_column])
        for sample in labels.samples:
            split_cell = [sample.split] if split_column else []
            for cells in labels.task.csv_rows(sample):
                blanks = [""] * (len(columns) - len(cells))
                writer.writerow([sample.name, *cells, *blanks, *split_cell])


def _coco_document(labels: ExportedLabels, split: str | None) -> dict[str, object]:
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    for sample in labels.samples:
        if sample.split != split:
            continue
        image_id = len(images) + 1
        images.append({"id": image_id, "file_name": sample.name, "width": sample.width, "height": sample.height})
        for box in sample.boxes:
            left, top, right, bottom = map(round_pixels, box.corners)
            width = round_pixels(right - left)
            height = round_pixels(bottom - top)
            annotation = {
                "id": len(annotations) + 1,
                "image_id": image_id,
                "category_id": labels.class_ids[box.title],
                "bbox": [left, top, width, height],
                "area": width * height,
                "iscrowd": 1 if box.is_crowd else 0,
            }
            annotations.append(annotation)
    categories = [{"id": class_id, "name": name} for name, class_id in labels.class_ids.items()]
    return {"images": images, "annotations": annotations, "categories": categories}


def _write_coco(folder: Path, labels: ExportedLabels) -> None:
    for split in dict.fromkeys(sample.split for sample in labels.samples):
        name = f"instances_{split}.json" if split else "instances.json"
        (folder / name).write_bytes(json.dumps(_coco_document(labels, split), ensure_ascii=False).encode())


def _with_children(parent: Element, **texts: object) -> Element:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_IN_XML.sub("?", str(text))
    return parent


def _write_voc(folder: Path, labels: ExportedLabels) -> None:
    for sample in labels.samples:
        root = _with_children(Element("annotation"), filename=PurePosixPath(sample.name).name)
        _with_children(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
        for box in sample.boxes:
            element = _with_children(SubElement(root, "object"), name=box.title, difficult=1 if box.difficult else 0)
            xmin, ymin, xmax, ymax = map(round_pixels, box.corners)
            _with_children(SubElement(element, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
        indent(root)
        _write_label_file(folder / "annotations", sample, ".xml", tostring(root, "unicode") + "\n")


def _write_yolo(folder: Path, labels: ExportedLabels) -> None:
    names = list(labels.class_ids)
    indices = {name: index for index, name in enumerate(names)}
    for sample in labels.samples:
        lines = []
        for box in sample.boxes:
            left, top, right, bottom = sample.normalised(box)
            centre_and_size = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
            numbers = " ".join(f"{value:.8f}" for value in centre_and_size)
            lines.append(f"{indices[box.title]} {numbers}\n")
        _write_label_file(folder / "labels", sample, ".txt", "".join(lines))

    splits = sorted({sample.split for sample in labels.samples if sample.split})
    image_folders = {split: f"images/{split}" for split in splits} or {"train": "images"}
    entries = image_folders | {"names": names}
    # JSON's quoting is valid YAML.
    config = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in entries.items())
    (folder / "data.yaml").write_bytes(config.encode())
    class_list = "".join(" ".join(name.splitlines()) + "\n" for name in names)
    (folder / "classes.txt").write_bytes(class_list.encode())


EXPORT_FORMATS = {
    "csv": ExportFormat(lambda task: True, _write_csv),
    "coco": ExportFormat(lambda task: task.has_boxes, _write_coco),
    "voc": ExportFormat(lambda task: task.has_boxes, _write_voc),
    "yolo": ExportFormat(lambda task: task.has_boxes, _write_yolo),
    "folders": ExportFormat(lambda task: task.label_field is ClassField, None),
}


def formats_for(task: TaskSpec) -> list[str]:
    """The names of the formats that can hold a task's labels."""
    return [name for name, export_format in EXPORT_FORMATS.items() if export_format.fits(task)]
