"""Labels as pycocotools reads them."""

import json
import math
import re
from collections.abc import Iterable, Iterator

from ..labels.formats.coco import OWN_DESCRIPTION
from ..model.keypoints import Skeleton, flip_of, labelled_count
from ..model.label_details import LabelDetails, MetaType
from ..model.masks import Polygons, Rle
from ..model.sample import Box, Sample
from ..tasks.boxes import round_pixels
from .export_labels import ExportedLabels, LabelFile, all_keypoints, titles_unlike

_IMAGE_FIELDS = ("id", "file_name", "width", "height", "split")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def held_by_coco(details: LabelDetails) -> LabelDetails:
    return LabelDetails(masks=details.masks, skeleton=details.skeleton, meta=details.meta)


def kept_field_names(details: LabelDetails) -> list[str]:
    """What the kept columns are called as fields of an image."""
    return titles_unlike(details.meta, _IMAGE_FIELDS, prefix="meta/")


def coco_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """A file for each split. The JSON is ASCII, because pycocotools opens it in the system's encoding."""
    for split in [None] if labels.one_file else labels.splits():
        name = f"instances_{split}.json" if split else "instances.json"
        yield LabelFile(name, _document(labels, split))


def _document(labels: ExportedLabels, split: str | None) -> Iterator[str]:
    def numbered_samples() -> Iterator[tuple[int, Sample]]:
        return enumerate(labels.samples if labels.one_file else labels.in_split(split), 1)

    skeleton = _skeleton(labels.details.skeleton) if labels.details.skeleton else {}
    categories = (
        {"id": class_id, "name": name, "supercategory": "none", **skeleton}
        for name, class_id in labels.class_ids.items()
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


def _skeleton(skeleton: Skeleton) -> dict[str, object]:
    """COCO counts the points from 1. It has no place for their sides, so YOLO's is added where the names do not tell."""
    fields: dict[str, object] = {
        "keypoints": skeleton.names,
        "skeleton": [[start + 1, end + 1] for start, end in skeleton.edges],
    }
    if skeleton.flip and skeleton.flip != flip_of(skeleton.names):
        fields["flip_idx"] = skeleton.flip
    return fields


def _image(labels: ExportedLabels, image_id: int, sample: Sample) -> dict[str, object]:
    image = {"id": image_id, "file_name": sample.name, "width": sample.width, "height": sample.height}
    if labels.own_images and sample.split:
        image["split"] = sample.split
    if labels.details.meta:
        image.update(_kept_fields(labels.details, sample))
    return image


def _kept_fields(details: LabelDetails, sample: Sample) -> Iterator[tuple[str, object]]:
    """A column with several values gives a list, and a blank one no field."""
    for name, dtype, cells in zip(kept_field_names(details), details.meta.values(), sample.meta, strict=False):
        if values := [_json_value(cell, dtype) for cell in cells]:
            yield name, values[0] if len(values) == 1 else values


def _json_value(cell: str, dtype: MetaType) -> object:
    """A number, if its column has numbers and it is spelt as JSON has them."""
    return json.loads(cell) if dtype != "string" and _JSON_NUMBER.fullmatch(cell) else cell


def _annotations(labels: ExportedLabels, numbered_samples: Iterable[tuple[int, Sample]]) -> Iterator[dict[str, object]]:
    skeleton = labels.details.skeleton
    boxes = ((image_id, box) for image_id, sample in numbered_samples for box in sample.boxes)
    for annotation_id, (image_id, box) in enumerate(boxes, 1):  # COCOeval takes 0 for "no match".
        yield {
            "id": annotation_id,
            "image_id": image_id,
            "category_id": labels.class_ids[box.title],
            **_geometry(box),
            **(_keypoints(box, skeleton) if skeleton else {}),
            "iscrowd": 1 if box.is_crowd else 0,
        }


def _geometry(box: Box) -> dict[str, object]:
    """The stored area comes first, since it is the mask's, by which COCOeval tells small objects from large ones."""
    left, top, right, bottom = map(round_pixels, box.corners)
    width = round_pixels(right - left)
    height = round_pixels(bottom - top)
    area = box.area if box.area and 0 < box.area < math.inf else _mask_area(box) or width * height
    return {"bbox": [left, top, width, height], "area": area, "segmentation": _segmentation(box)}


def _mask_area(box: Box) -> float:
    if isinstance(box.mask, Polygons):
        return round_pixels(sum(map(_area_inside, box.mask.outlines)))
    if isinstance(box.mask, Rle):
        from pycocotools import mask as coco  # Late, since the window imports this module.

        from ..images.shapes import as_coco_rle

        return int(coco.area(as_coco_rle(box.mask, box.mask.size)))
    return 0


def _area_inside(outline: tuple[float, ...]) -> float:
    """By the shoelace formula."""
    xs = outline[::2]
    ys = outline[1::2]
    return abs(sum(xs[place - 1] * ys[place] - xs[place] * ys[place - 1] for place in range(len(xs)))) / 2


def _segmentation(box: Box) -> object:
    """Polygons are not rounded, since the least change may move their edge over a pixel."""
    if isinstance(box.mask, Rle):
        width, height = box.mask.size
        return {"size": [height, width], "counts": box.mask.counts.decode("ascii")}
    return box.mask.outlines if isinstance(box.mask, Polygons) else []


def _keypoints(box: Box, skeleton: Skeleton) -> dict[str, object]:
    points = all_keypoints(box, skeleton)
    return {
        "keypoints": [
            value for point in points for value in (round_pixels(point.x), round_pixels(point.y), point.visibility)
        ],
        "num_keypoints": labelled_count(points),
    }
