"""Label Studio's JSON export: a list of tasks, with boxes in percent."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source, turned
from ..documents import name_of, number, parse_json, side
from ..listing import has_image_suffix

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def _sniff(path: Path, head: str) -> bool:
    return head.lstrip().startswith("[") and bool(re.search(r'"(result"\s*:\s*\[|data"\s*:\s*\{)', head))


def _image_name(context: ParseContext, data: dict[str, Any]) -> str:
    texts = [value for value in data.values() if isinstance(value, str)]
    address = next(
        (text for text in texts if has_image_suffix(text.partition("?")[0] if "?d=" not in text else text)), None
    )
    address = name_of(address or data["image"])
    name = address.partition("?d=")[2] or address.partition("?")[0]
    if "/" not in address:
        return address
    name = unquote(name)
    base = name.rpartition("/")[2]
    return name if context.matcher.knows(base) else _UPLOAD_PREFIX.sub("", base)


def _add_region(row: Row, region: dict[str, Any], names: list[Any]) -> None:
    value = region["value"]
    width, height = side(region.get("original_width")), side(region.get("original_height"))
    row.declared_size = (width, height) if width else row.declared_size
    for name in map(name_of, names or [None]):
        if region["type"].startswith("polygon"):
            row.add_outline(tr_lazy("polygon"), ((number(x) / 100, number(y) / 100) for x, y in value["points"]), name)
            continue
        left, top, across, down = (number(value[key]) / 100 for key in ("x", "y", "width", "height"))
        if not (degrees := number(value.get("rotation") or 0)):
            row.boxes += (Box(left, top, left + across, top + down, name),)
        elif width and height:  # It turns about its first corner, and in pixels.
            corners = left * width, top * height, (left + across) * width, (top + down) * height
            row.add_outline(
                tr_lazy("turned box"),
                ((x / width, y / height) for x, y in turned(corners, degrees, *corners[:2])),
                name,
            )
        else:
            raise KeyError("original_width")


def _add_results(row: Row, results: list[dict[str, Any]]) -> None:
    apart = {result.get("id"): result["value"]["labels"] for result in results if result["type"] == "labels"}
    for result in results:
        kind = result["type"]
        if kind.removesuffix("labels") in ("rectangle", "polygon"):
            _add_region(row, result, result["value"].get(kind) or apart.get(result.get("id"), []))
        elif kind == "choices":
            row.classes += tuple(map(name_of, result["value"]["choices"]))
        elif kind == "textarea":
            row.text = name_of(result["value"]["text"][0])
        elif kind not in ("labels", "relation"):
            row.ignore_shape(name_of(kind))


def _fill(row: Row, task: Any, context: ParseContext) -> None:
    row.name = _image_name(context, task["data"])
    row.source_text = f"{row.source_text} {task['data']}"[:200]
    done = [one for one in task.get("annotations", task.get("completions", [])) if not one.get("was_cancelled")]
    if done:
        _add_results(row, max(done, key=lambda one: bool(one.get("ground_truth")))["result"])
    else:
        row.note("label-blank", tr_lazy("Nobody has labelled this task."))
    if len(done) > 1:
        row.note(
            "row-repeated", tr_lazy("The task has several annotations; the ground truth or else the first is used.")
        )


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    tasks = enumerate(parse_json(source.path, context.encoding(source.path), list[Any]))
    rows = [
        Row(name="", source_text=f"[{at}]", fractions=True).filled(_fill, task, context, where=f"[{at}]")
        for at, task in tasks
    ]
    if not any(row.boxes for row in rows):
        if any(row.classes for row in rows):
            context.task, context.multi_label = "classification", any(len(row.classes) > 1 for row in rows)
        elif any(row.text for row in rows):
            context.task = "ocr"
    return iter(rows)


FORMAT = LabelFormat("label-studio", _sniff, _read)
