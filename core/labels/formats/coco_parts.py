"""The mask and the keypoints of a COCO annotation, for a job that writes them."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from ...model.keypoints import UNLABELLED, Keypoint, Skeleton
from ...model.label_row import LabelRow
from ...model.language import join_texts, tr_lazy
from ...model.masks import Polygons, Rle
from ...model.sample import Box
from ..context import ParseContext
from ..object_parts import NO_OUTLINE, keeps_masks
from ..run_lengths import corners_of_rle, parse_compressed_rle, parse_runs, rle_of_runs
from ..skeletons import (
    ClassKeypoints,
    add_skeleton,
    are_confidences,
    named_skeleton,
    parse_flip,
    parse_names,
    unnamed_skeleton,
)
from ..text import unreadable
from ..typed_items import raw_has_information
from ..values import MALFORMED_ERRORS, BadValue, explain_malformed, parse_dimension, parse_number
from .coco_annotations import Annotation, Pixels, PosedAnnotation, add_unused, box_around, parse_object
from .coco_categories import Category, category_key

_KEYPOINT_VALUES = 3
_decode_plain_polygons = msgspec.json.Decoder(tuple[tuple[Pixels, ...], ...]).decode
_decode_plain_numbers = msgspec.json.Decoder(list[Pixels]).decode


class PartsParser:
    """Parses the annotations of one file. Making it adds its categories' keypoints to the dataset's skeleton."""

    def __init__(self, context: ParseContext, path: Path, categories: list[Category]) -> None:
        self._context = context
        self._path = path
        self._keeps_masks = keeps_masks(context.options)
        self._categories = {category_key(category.id): category for category in categories}
        self._keypoints: dict[str, ClassKeypoints] = {}
        for key, category in self._categories.items():
            if context.options.keypoints and category.keypoints:
                self._keypoints[key] = add_skeleton(context, self._skeleton_of(category))

    def parse_object(self, row: LabelRow, annotation: Annotation, key: str) -> Box:
        """Like `coco_annotations.parse_object`. A missing box is taken from the parts."""
        has_segmentation = raw_has_information(annotation.segmentation)
        mask = None
        if has_segmentation and self._keeps_masks:
            self._context.offers.add("masks")
            mask = _parse_segmentation(annotation.segmentation)
        keypoints: tuple[Keypoint, ...] = ()
        if isinstance(annotation, PosedAnnotation) and raw_has_information(annotation.keypoints):
            self._context.offers.add("keypoints")
            keypoints = self._parse_keypoints(row, annotation.keypoints, key)
        if not raw_has_information(annotation.bbox):
            annotation = _with_bbox(row, annotation, mask, () if has_segmentation else keypoints)
        box = parse_object(row, annotation, key)
        if not self._keeps_masks:
            return replace(box, keypoints=keypoints)
        row.unused = tuple(name for name in row.unused if name != "segmentation")
        return replace(box, mask=mask or box.mask or NO_OUTLINE, keypoints=keypoints)

    def _parse_keypoints(self, row: LabelRow, raw: Raw, key: str) -> tuple[Keypoint, ...]:
        try:
            values = _decode_plain_numbers(raw)
        except msgspec.ValidationError:
            values = _flat_numbers(msgspec.json.decode(raw))
        if key not in self._keypoints:
            if len(values) % _KEYPOINT_VALUES:
                raise BadValue(tr_lazy("“keypoints” has an x, a y and a visibility for each point."))
            category = self._categories.get(key)
            class_name = str(category.name or "") if category else ""
            skeleton = unnamed_skeleton(self._context, self._path, len(values) // _KEYPOINT_VALUES, class_name)
            self._keypoints[key] = add_skeleton(self._context, skeleton)
        if are_confidences(values[2::_KEYPOINT_VALUES]):
            add_unused(row, ("keypoint confidence",))
        return self._keypoints[key].parse(values, _KEYPOINT_VALUES)

    def _skeleton_of(self, category: Category) -> Skeleton:
        try:
            names = parse_names(category.keypoints)
        except MALFORMED_ERRORS as error:
            message = join_texts("categories", "keypoints", explain_malformed(error), separator=": ")
            raise unreadable(self._path, message) from error
        try:
            edges = _parse_edges(category.skeleton or [], len(names))
        except MALFORMED_ERRORS:
            edges = ()
            message = tr_lazy(
                "The “skeleton” of “{name}” does not fit its keypoints, and is not used.", name=category.name
            )
            self._context.note("guess-uncertain", message, self._path)
        return named_skeleton(names, edges, parse_flip(self._context, self._path, category.flip_idx, len(names)))


def _parse_edges(pairs: Any, count: int) -> tuple[tuple[int, int], ...]:
    """COCO counts the points from 1, but some datasets count from 0."""
    edges = [(int(start), int(end)) for start, end in pairs]
    numbers = {number for edge in edges for number in edge}
    first = 0 if 0 in numbers else 1
    if not numbers <= set(range(first, first + count)):
        raise IndexError(numbers)
    return tuple((start - first, end - first) for start, end in edges)


def _flat_numbers(values: Any) -> list[float]:
    """A list of numbers that may be given as texts, or as a list for each point."""
    if not isinstance(values, list):
        raise TypeError(type(values).__name__)
    return [parse_number(number) for value in values for number in (value if isinstance(value, list) else [value])]


def _parse_segmentation(raw: Raw) -> Polygons | Rle:
    try:
        outlines = _decode_plain_polygons(raw)
    except msgspec.ValidationError:
        value = msgspec.json.decode(raw)
        if isinstance(value, dict):
            return _parse_rle(value)
        outlines = tuple(tuple(_flat_numbers(one)) for one in (value if isinstance(value[0], list) else [value]))
    if len(outlines) > 1 and all(len(outline) == 2 for outline in outlines):  # One polygon, as a list of points.
        outlines = (tuple(value for point in outlines for value in point),)
    if any(len(outline) % 2 for outline in outlines):
        raise BadValue(tr_lazy("A polygon has an x without its y."))
    return Polygons(outlines)


def _parse_rle(rle: dict[str, Any]) -> Rle:
    height, width = map(parse_dimension, rle["size"])
    size = (width, height)
    if isinstance(rle["counts"], str):
        return parse_compressed_rle(rle["counts"], size)
    return rle_of_runs(parse_runs(rle["counts"], size), size)


def _with_bbox(
    row: LabelRow, annotation: Annotation, mask: Polygons | Rle | None, keypoints: tuple[Keypoint, ...]
) -> Annotation:
    """The annotation with the box around its mask, or else around its keypoints."""
    labelled = [(point.x, point.y) for point in keypoints if point.visibility != UNLABELLED]
    if isinstance(mask, Rle):
        left, top, right, bottom = corners_of_rle(mask)
    elif mask:
        points = [point for outline in mask.outlines for point in zip(outline[::2], outline[1::2], strict=True)]
        left, top, right, bottom = box_around(row, tr_lazy("polygon"), points).corners
    elif labelled:
        left, top, right, bottom = box_around(row, tr_lazy("set of keypoints"), labelled).corners
    else:
        return annotation
    return replace(annotation, bbox=Raw(msgspec.json.encode([left, top, right - left, bottom - top])))
