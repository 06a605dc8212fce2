"""Label Studio's JSON export: a list of tasks, one for each image, with boxes in percent."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box, Size
from ..context import LabelFormat, ParseContext, Source
from ..documents import parse_json
from ..listing import has_image_suffix
from ..rows import MAX_SOURCE_CHARACTERS, add_bounding_box, fill_row, note_ignored_shape, rotate_rectangle
from ..values import parse_dimension, parse_name, parse_number

_TYPICAL_KEY = re.compile(r'"(result"\s*:\s*\[|data"\s*:\s*\{)')
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # Label Studio puts it before the name of an uploaded file.
_LOCAL_FILE_QUERY = "?d="  # As in /data/local-files/?d=images/a.jpg.


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("[") and bool(_TYPICAL_KEY.search(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    rows = []
    for index, task in enumerate(parse_json(source.path, context.encoding(source.path), list[Any])):
        location = f"[{index}]"
        row = LabelRow(source_text=location, fractions=True)
        rows.append(fill_row(row, _add_task, task, context, location=location))
    if not any(row.boxes for row in rows):
        if any(row.classes for row in rows):
            context.task = "classification"
            context.multi_label = any(len(row.classes) > 1 for row in rows)
        elif any(row.text for row in rows):
            context.task = "ocr"
    return iter(rows)


def _add_task(row: LabelRow, task: dict[str, Any], context: ParseContext) -> None:
    row.name = _image_name(context, _image_url(task["data"]))
    row.source_text = f"{row.source_text} {task['data']}"[:MAX_SOURCE_CHARACTERS]
    all_annotations = task.get("annotations", task.get("completions", []))
    annotations = [annotation for annotation in all_annotations if not annotation.get("was_cancelled")]
    if not annotations:
        row.note("label-blank", tr_lazy("Nobody has labelled this task."))
        return
    ground_truths = [annotation for annotation in annotations if annotation.get("ground_truth")]
    chosen = (ground_truths or annotations)[0]
    _add_results(row, chosen["result"])
    if len(annotations) > 1:
        message = tr_lazy("The task has several annotations; the ground truth or else the first is used.")
        row.note("row-repeated", message)


def _image_url(data: dict[str, Any]) -> str:
    """The value in a task's data that leads to an image. Each project names that key as it likes."""
    for value in data.values():
        if isinstance(value, str):
            path = value if _LOCAL_FILE_QUERY in value else value.partition("?")[0]
            if has_image_suffix(path):
                return value.strip()
    return parse_name(data["image"])


def _image_name(context: ParseContext, url: str) -> str:
    if "/" not in url:
        return url
    quoted_path = url.partition(_LOCAL_FILE_QUERY)[2] or url.partition("?")[0]
    path = unquote(quoted_path)
    base_name = path.rpartition("/")[2]
    return path if context.matcher.knows(base_name) else _UPLOAD_PREFIX.sub("", base_name)


def _add_results(row: LabelRow, results: list[dict[str, Any]]) -> None:
    # A region's classes may be in a result of their own, which has the region's id.
    classes_by_id = {result.get("id"): result["value"]["labels"] for result in results if result["type"] == "labels"}
    for result in results:
        result_type = result["type"]
        if result_type.removesuffix("labels") in ("rectangle", "polygon"):
            classes = result["value"].get(result_type) or classes_by_id.get(result.get("id"), [])
            _add_region(row, result, classes)
        elif result_type == "choices":
            row.classes += tuple(map(parse_name, result["value"]["choices"]))
        elif result_type == "textarea":
            row.text = parse_name(result["value"]["text"][0])
        elif result_type not in ("labels", "relation"):
            note_ignored_shape(row, parse_name(result_type))


def _add_region(row: LabelRow, region: dict[str, Any], classes: list[Any]) -> None:
    """Add a box for each class of a rectangle or polygon, or one without a class."""
    shape = region["value"]
    image_width = parse_dimension(region.get("original_width"))
    image_height = parse_dimension(region.get("original_height"))
    if image_width:
        row.declared_size = (image_width, image_height)
    for class_name in map(parse_name, classes or [""]):
        if region["type"].startswith("polygon"):
            points = [(parse_number(x) / 100, parse_number(y) / 100) for x, y in shape["points"]]
            add_bounding_box(row, tr_lazy("polygon"), points, class_name)
        else:
            _add_rectangle(row, shape, class_name, (image_width, image_height))


def _add_rectangle(row: LabelRow, shape: dict[str, Any], class_name: str, image_size: Size) -> None:
    xmin = parse_number(shape["x"]) / 100
    ymin = parse_number(shape["y"]) / 100
    xmax = xmin + parse_number(shape["width"]) / 100
    ymax = ymin + parse_number(shape["height"]) / 100
    degrees = parse_number(shape.get("rotation") or 0)
    if not degrees:
        row.boxes += (Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=class_name),)
        return
    # It rotates about its first corner, and in pixels.
    image_width, image_height = image_size
    if not (image_width and image_height):
        raise KeyError("original_width")
    corners_px = (xmin * image_width, ymin * image_height, xmax * image_width, ymax * image_height)
    points_px = rotate_rectangle(corners_px, degrees, pivot=corners_px[:2])
    points = [(x / image_width, y / image_height) for x, y in points_px]
    add_bounding_box(row, tr_lazy("turned box"), points, class_name)


FORMAT = LabelFormat(name="label-studio", sniff=_sniff, read=_read)
