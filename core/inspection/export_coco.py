"""Labels as pycocotools reads them."""

import json
import math
from collections.abc import Iterable, Iterator

from ..labels.formats.coco import OWN_DESCRIPTION
from ..model.sample import Box, Sample
from ..tasks.boxes import round_pixels
from .export_labels import ExportedLabels, LabelFile


def coco_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """A file for each split. The JSON is ASCII, because pycocotools opens it in the system's encoding."""
    for split in [None] if labels.one_file else labels.splits():
        name = f"instances_{split}.json" if split else "instances.json"
        yield LabelFile(name, _document(labels, split))


def _document(labels: ExportedLabels, split: str | None) -> Iterator[str]:
    def numbered_samples() -> Iterator[tuple[int, Sample]]:
        return enumerate(labels.samples if labels.one_file else labels.in_split(split), 1)

    categories = (
        {"id": class_id, "name": name, "supercategory": "none"} for name, class_id in labels.class_ids.items()
    )
    yield f'{{"info": {json.dumps({"description": OWN_DESCRIPTION})}, "licenses": [], "images": '
    yield from _array(_image(labels, image_id, sample) for image_id, sample in numbered_samples())
    yield ', "annotations": '
    yield from _array(_annotations(labels, numbered_samples()))
    yield ', "categories": '
    yield from _array(categories)
    yield "}"


def _array(items: Iterable[dict[str, object]]) -> Iterator[str]:
    yield "["
    separator = ""
    for item in items:
        yield separator + json.dumps(item)
        separator = ", "
    yield "]"


def _image(labels: ExportedLabels, image_id: int, sample: Sample) -> dict[str, object]:
    image = {"id": image_id, "file_name": sample.name, "width": sample.width, "height": sample.height}
    if labels.own_images and sample.split:
        image["split"] = sample.split
    return image


def _annotations(labels: ExportedLabels, numbered_samples: Iterable[tuple[int, Sample]]) -> Iterator[dict[str, object]]:
    boxes = ((image_id, box) for image_id, sample in numbered_samples for box in sample.boxes)
    for annotation_id, (image_id, box) in enumerate(boxes, 1):  # COCOeval takes 0 for "no match".
        yield {
            "id": annotation_id,
            "image_id": image_id,
            "category_id": labels.class_ids[box.title],
            **_geometry(box),
            "iscrowd": 1 if box.is_crowd else 0,
        }


def _geometry(box: Box) -> dict[str, object]:
    """The stored area comes first, since it is the mask's, by which COCOeval tells small objects from large ones."""
    left, top, right, bottom = map(round_pixels, box.corners)
    width = round_pixels(right - left)
    height = round_pixels(bottom - top)
    area = box.area if box.area and 0 < box.area < math.inf else width * height
    return {"bbox": [left, top, width, height], "area": area, "segmentation": []}
