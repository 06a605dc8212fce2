"""The results of one annotation in Label Studio: regions in percent of the image, choices and texts.

A control is one input of the labelling page, such as a set of choices. Each result names the control that made it.
"""

import math
from collections import defaultdict
from typing import Any

from msgspec import Struct

from ...model.geometry import Size
from ...model.label_row import LabelRow
from ...model.language import Text, tr_lazy
from ...model.sample import Box
from ..fields import has_information, other_fields
from ..rows import Point, add_bounding_box, note_ignored_shape, rotate_rectangle
from ..values import parse_dimension, parse_name, parse_number
from .ellipses import Axes, add_ellipse

Result = dict[str, Any]

_SHAPES_WITH_BOX = ("rectangle", "polygon", "ellipse")
_SHAPES_WITHOUT_BOX = ("keypoint", "brush", "bitmask", "magicwand", "vector", "videorectangle")
_SHAPE_BY_TYPE = {shape + end: shape for shape in _SHAPES_WITH_BOX + _SHAPES_WITHOUT_BOX for end in ("", "labels")}
_ANSWER_KEYS = {"choices": "choices", "taxonomy": "taxonomy", "textarea": "text"}
_RESULT_FIELDS = frozenset(
    (
        *("id", "type", "value", "from_name", "to_name", "origin", "readonly", "hidden", "locked"),
        *("original_width", "original_height", "image_rotation", "item_index", "from_id", "to_id", "direction"),
    )
)
GEOMETRY = ("x", "y", "width", "height", "rotation", "radiusX", "radiusY", "points", "closed", "rle")
_VALUE_FIELDS = frozenset((*GEOMETRY, *_SHAPE_BY_TYPE, "labels"))
_LEVEL_SEPARATOR = " > "


class Answers(Struct):
    """What a task says about its image. The row has its boxes, and `choices` and `texts` are by control.

    `values` are those of a flat export, which does not say if they are choices, texts or the task's data. `why_blank` is
    set if the task has no annotation to go by. `is_further` marks each annotation of a task but the first.
    """

    row: LabelRow
    choices: dict[str, tuple[str, ...]] = {}
    texts: dict[str, tuple[str, ...]] = {}
    values: dict[str, tuple[str, ...]] = {}
    why_blank: Text = ""
    is_further: bool = False


def shape_of(value: dict[str, Any]) -> str | None:
    """The kind of region that a result's value describes, judging by its fields. None if it is about the whole image."""
    if "points" in value:
        return "polygon"
    if "radiusX" in value:
        return "ellipse"
    if "x" in value:
        return "rectangle" if "height" in value else "keypoint"
    return "brush" if "rle" in value else None


def is_region(result: Result) -> bool:
    return result["type"] in _SHAPE_BY_TYPE


def add_results(answers: Answers, results: list[Result]) -> None:
    """Take in an annotation's results. Raises one of the MALFORMED_ERRORS."""
    regions = []
    labels_by_region = defaultdict(list)  # A region's classes may be in results of their own, which have its id.
    for result in results:
        answers.row.unused += other_fields(result, _RESULT_FIELDS)
        result_type = result["type"]
        if result_type in _SHAPE_BY_TYPE:
            regions.append(result)
        elif result_type == "labels":
            labels_by_region[result.get("id")].append(result)
        else:
            _add_answer(answers, result)
    for region in regions:
        _add_region(answers.row, region, labels_by_region.get(region.get("id"), []))
    if labels_by_region:
        region_ids = {region.get("id") for region in regions}
        for region_id, labels in labels_by_region.items():
            if region_id not in region_ids:  # Then the labels' own copy of the shape is all there is.
                _add_region(answers.row, labels[0] | {"type": shape_of(labels[0]["value"]) or "labels"}, labels)


def _control_of(result: Result) -> str:
    return parse_name(result.get("from_name") or result["type"])


def _add_answer(answers: Answers, result: Result) -> None:
    """Keep a choice or a text about the whole image. Any other result is unused."""
    control = _control_of(result)
    key = _ANSWER_KEYS.get(result["type"])
    if key is None or shape_of(result["value"]):
        if has_information(result.get("value", True)):  # A relation has no value.
            answers.row.unused += (control,)
        return
    given = result["value"][key]
    entries = tuple(map(_parse_entry, given if isinstance(given, list) else [given]))
    by_control = answers.texts if key == "text" else answers.choices
    by_control[control] = by_control.get(control, ()) + tuple(filter(None, entries))


def _parse_entry(entry: object) -> str:
    """A text or a choice. A nested choice is the path to it."""
    if isinstance(entry, list):
        return _LEVEL_SEPARATOR.join(map(parse_name, entry))
    return parse_name(entry)


def _add_region(row: LabelRow, region: Result, labels: list[Result]) -> None:
    """Add a box for each class of a region, or one without a class."""
    region_type = region["type"]
    shape = _SHAPE_BY_TYPE.get(region_type)
    if shape not in _SHAPES_WITH_BOX:
        note_ignored_shape(row, region_type)
        return
    value = region["value"]
    row.unused += other_fields(value, _VALUE_FIELDS)
    classes = value.get(region_type)
    if not classes:
        classes = [name for result in labels for name in result["value"]["labels"]] or [""]
    elif labels:
        row.unused += tuple(map(_control_of, labels))
    size: tuple[Any, Any] = (region.get("original_width"), region.get("original_height"))
    if size != row.declared_size:  # Each region repeats it.
        size = (parse_dimension(size[0]), parse_dimension(size[1]))
        if size[0]:
            row.declared_size = size
    for class_name in map(parse_name, classes if isinstance(classes, list) else [classes]):
        if shape == "rectangle":
            _add_rectangle(row, value, class_name, size)
        elif shape == "ellipse":
            add_ellipse(row, tr_lazy("ellipse"), *_parse_ellipse(value, size), class_name)
        else:
            points = [(parse_number(x) / 100, parse_number(y) / 100) for x, y in value["points"]]
            add_bounding_box(row, tr_lazy("polygon"), points, class_name)


def _add_rectangle(row: LabelRow, value: dict[str, Any], class_name: str, image_size: Size) -> None:
    xmin = parse_number(value["x"]) / 100
    ymin = parse_number(value["y"]) / 100
    xmax = xmin + parse_number(value["width"]) / 100
    ymax = ymin + parse_number(value["height"]) / 100
    degrees = parse_number(value["rotation"]) if value.get("rotation") else 0
    if not degrees:
        row.boxes += (Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=class_name),)
        return
    # It rotates about its first corner, and in pixels.
    image_width, image_height = _require_size(image_size)
    corners_px = (xmin * image_width, ymin * image_height, xmax * image_width, ymax * image_height)
    points_px = rotate_rectangle(corners_px, degrees, pivot=corners_px[:2])
    points = [(x / image_width, y / image_height) for x, y in points_px]
    add_bounding_box(row, tr_lazy("turned box"), points, class_name)


def _parse_ellipse(value: dict[str, Any], image_size: Size) -> tuple[Point, Axes]:
    """An ellipse's centre and axes, in fractions. It rotates about its centre (x, y), and in pixels."""
    centre = (parse_number(value["x"]) / 100, parse_number(value["y"]) / 100)
    radius_x = parse_number(value["radiusX"]) / 100
    radius_y = parse_number(value["radiusY"]) / 100
    radians = math.radians(parse_number(value.get("rotation") or 0))
    image_width, image_height = _require_size(image_size) if radians else (1, 1)
    aspect = image_width / image_height
    first_axis = (radius_x * math.cos(radians), radius_x * math.sin(radians) * aspect)
    second_axis = (-radius_y * math.sin(radians) / aspect, radius_y * math.cos(radians))
    return centre, (first_axis, second_axis)


def _require_size(image_size: Size) -> Size:
    if not all(image_size):
        raise KeyError("original_width")
    return image_size
