"""Writing exported samples' labels. A sample's name is its image's path under images/."""

import csv
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..model.packed import PackedList
from ..model.sample import Sample

Writer = Callable[[Path, PackedList[Sample], Mapping[str, int], str], None]
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _number(value: float) -> float:
    """Stored fractions have seven digits, so 174 px comes back as 173.99999."""
    rounded = round(value, 3)
    return int(rounded) if rounded == int(rounded) else rounded


def _write_beside(folder: Path, sample: Sample, suffix: str, text: str) -> None:
    path = folder / PurePosixPath(sample.name).with_suffix(suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def _csv(folder: Path, samples: PackedList[Sample], classes: Mapping[str, int], task: str) -> None:
    has_splits = any(sample.split for sample in samples)
    several = max(len(sample.classes) for sample in samples)
    titles = {
        "classification": ["label"] if several < 2 else [f"label{place}" for place in range(1, several + 1)],
        "detection": ["width", "height", "class", "xmin", "ymin", "xmax", "ymax"],
        "ocr": ["text"],
    }[task]
    with (folder / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["filename", *titles, *["split"] * has_splits])
        for sample in samples:
            rows: list[list[object]] = [[sample.text] if task == "ocr" else [label.title for label in sample.classes]]
            if task == "detection":
                size: list[object] = [sample.width, sample.height]
                rows = [[*size, box.title, *map(_number, box.corners)] for box in sample.boxes] or [size]
            writer.writerows(
                [sample.name, *row, *[""] * (len(titles) - len(row)), *[sample.split] * has_splits] for row in rows
            )


def _coco(folder: Path, samples: PackedList[Sample], classes: Mapping[str, int], task: str) -> None:
    categories = [{"id": class_id, "name": name} for name, class_id in classes.items()]
    for split in dict.fromkeys(sample.split for sample in samples):
        images: list[dict[str, object]] = []
        annotations: list[dict[str, object]] = []
        for sample in (sample for sample in samples if sample.split == split):
            images.append(
                {"id": len(images) + 1, "file_name": sample.name, "width": sample.width, "height": sample.height}
            )
            for box in sample.boxes:
                left, top, right, bottom = map(_number, box.corners)
                bbox = [left, top, _number(right - left), _number(bottom - top)]
                ids = {"id": len(annotations) + 1, "image_id": len(images), "category_id": classes[box.title]}
                annotations.append(ids | {"bbox": bbox, "area": bbox[2] * bbox[3], "iscrowd": int(bool(box.is_crowd))})
        document = json.dumps(
            {"images": images, "annotations": annotations, "categories": categories}, ensure_ascii=False
        )
        (folder / (f"instances_{split}.json" if split else "instances.json")).write_bytes(document.encode())


def _voc(folder: Path, samples: PackedList[Sample], classes: Mapping[str, int], task: str) -> None:
    def add(parent: Element, **values: object) -> Element:
        for tag, value in values.items():
            SubElement(parent, tag).text = _NOT_IN_XML.sub("?", str(value))
        return parent

    for sample in samples:
        root = add(Element("annotation"), filename=PurePosixPath(sample.name).name)
        add(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
        for box in sample.boxes:
            element = add(SubElement(root, "object"), name=box.title, difficult=int(bool(box.difficult)))
            xmin, ymin, xmax, ymax = map(_number, box.corners)
            add(SubElement(element, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
        indent(root)
        _write_beside(folder / "annotations", sample, ".xml", tostring(root, "unicode") + "\n")


def _yolo(folder: Path, samples: PackedList[Sample], classes: Mapping[str, int], task: str) -> None:
    indices = {name: index for index, name in enumerate(classes)}
    for sample in samples:
        lines = []
        for box in sample.boxes:
            left, top, right, bottom = sample.normalised(box)
            values = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
            lines.append(f"{indices[box.title]} " + " ".join(f"{value:.8f}" for value in values) + "\n")
        _write_beside(folder / "labels", sample, ".txt", "".join(lines))
    splits = {sample.split for sample in samples if sample.split}
    places = {split: f"images/{split}" for split in sorted(splits)} or {"train": "images"}
    entries = places | {"names": list(classes)}  # JSON's quoting is valid YAML.
    (folder / "data.yaml").write_bytes(
        "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in entries.items()).encode()
    )
    (folder / "classes.txt").write_bytes("".join(" ".join(name.splitlines()) + "\n" for name in classes).encode())


# Each format's writer, and the tasks that it can hold. Class folders need no label file.
EXPORT_FORMATS: dict[str, tuple[Writer | None, tuple[str, ...]]] = {
    "csv": (_csv, ("classification", "detection", "ocr")),
    "coco": (_coco, ("detection",)),
    "voc": (_voc, ("detection",)),
    "yolo": (_yolo, ("detection",)),
    "folders": (None, ("classification",)),
}
