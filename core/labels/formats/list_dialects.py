"""What follows the image's name in a list: a class id, a text, or boxes."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import ParseContext, Row, stamp
from ..documents import number
from ..label_map import read_label_map
from ..listing import IMAGE_EXTENSIONS, files_in, has_image_suffix

Fill = Callable[[Row, str], None]
SAMPLE_LINES = 1000
IMAGE_PATH = rf".+?\.(?i:{'|'.join(IMAGE_EXTENSIONS)})"
_SPACED = re.compile(rf"""(?:"([^"]+)"|({IMAGE_PATH})|(\S+))(?:\s+(.*))?""")
_MJSYNTH = re.compile(r"\d+_(.+?)(?:_(\d+))?\.\w+")
_BOXES = re.compile(r"(-?[\d.]+,){4}\S+(\s+(-?[\d.]+,){4}\S+)*")
_PADDLE_BOXES = re.compile(r"\[\s*(\{|\]$)")
_NAME_FILES = ("synsets.txt", "synset_words.txt", "classes.txt", "class_names.txt", "labels.txt", "names.txt")


def most(verdicts: Iterable[object], share: float = 0.8) -> bool:
    found = list(map(bool, verdicts))
    return bool(found) and sum(found) >= share * len(found)


def name_and_rest(text: str) -> tuple[str, str]:
    """A name ends at a tab, else at an image's extension, so it may hold spaces."""
    name, tab, rest = text.strip().partition("\t")
    if tab:
        return name.strip(), rest.strip()
    first, _, rest = name.partition(" ")
    if has_image_suffix(first):  # The usual line, without the slower pattern.
        return first, rest.lstrip()
    found = _SPACED.fullmatch(name)
    return (found[1] or found[2] or found[3], found[4] or "") if found else (name, "")


def is_spelt_out(rests: Iterable[str]) -> bool:
    """Characters parted by spaces, with <space> for a real one."""
    texts = [rest.replace("<space>", "_").split(" ") for rest in rests if rest]
    return most(max(map(len, text)) == 1 for text in texts) and most((len(text) > 1 for text in texts), 0.5)


def _names_beside(context: ParseContext, path: Path) -> dict[str, str]:
    """Class names by number, from a file such as Caffe's synsets.txt."""
    for file in [] if context.options.label_map else files_in(path.parent):
        if file != path and (file.name.lower() in _NAME_FILES or file.suffix == ".names") and file.stat().st_size:
            ids = read_label_map(file)
            if not any(has_image_suffix(name_and_rest(name)[0]) for name in ids):  # labels.txt may be another list.
                context.stamps[str(file)] = stamp(file)
                context.declare_classes(ids)
                return {str(class_id): name for name, class_id in ids.items()}
    return {}


def _class_name(row: Row, label: str, names: dict[str, str]) -> str:
    if not names or not label.isdecimal():
        return label
    if (name := names.get(label.lstrip("0") or "0")) is None:
        row.note("class-unknown", tr_lazy("Class {number} has no name in the list of classes.", number=label))
    return name or ""


def _fill_classes(names: dict[str, str], several: bool, row: Row, rest: str) -> None:
    labels = re.split(r"[\s,;|]+", rest) if several else [rest]
    row.classes = tuple([_class_name(row, label, names) for label in labels])


def _fill_boxes(names: dict[str, str], row: Row, rest: str) -> None:
    for *corners, label in (piece.split(",", 4) for piece in rest.split()):
        left, top, right, bottom = map(number, corners)
        row.boxes += (Box(left, top, right, bottom, _class_name(row, label, names), None, row.line),)


def _fill_paddle_boxes(row: Row, rest: str) -> None:
    for item in msgspec.json.decode(rest, type=list[dict[str, Any]]):
        row.add_outline(tr_lazy("quadrilateral"), item["points"], "text")


def _fill_text(row: Row, rest: str) -> None:
    row.text = rest


def _fill_spelt_text(row: Row, rest: str) -> None:
    row.text = rest.replace(" ", "").replace("<space>", " ")


def _mjsynth_parts(name: str) -> re.Match[str] | None:
    return _MJSYNTH.fullmatch(name.rpartition("/")[2].rpartition("\\")[2])


def _fill_text_from_name(row: Row, rest: str) -> None:
    found = _mjsynth_parts(row.name)
    row.text = found[1] if found and (not rest or rest.isdecimal()) else rest


def _is_mjsynth(name: str, rest: str, asked_for_text: bool) -> bool:
    if not (found := _mjsynth_parts(name)):
        return False
    if found[2]:
        return rest in ("", found[2])
    # 2007_000027.jpg is only a name.
    return not found[1].isdecimal() and (not rest or (asked_for_text and rest.isdecimal()))


def _all_numbers(context: ParseContext, path: Path, rests: list[str]) -> bool:
    """Looks at the whole file, as a sorted list of words starts with its numbers. One in a hundred may be a slip."""
    if not most(map(str.isdecimal, filter(None, rests)), 0.9):
        return False
    lines = islice(context.lines(path), None if context.listing.complete else SAMPLE_LINES)
    endings = (text.rsplit(None, 1)[-1] for _, text in lines if text[0] != "#")
    verdicts = [ending.isdecimal() or has_image_suffix(ending) for ending in endings]
    return verdicts.count(False) <= max(len(verdicts) // 100, len(verdicts) >= 20)


def choose_dialect(context: ParseContext, path: Path, sample: list[tuple[str, str]]) -> Fill:
    """Set the task, and return what fills a row from the rest of its line."""
    options, rests = context.options, [rest for _, rest in sample]
    context.task = "detection"
    if most(map(_PADDLE_BOXES.match, rests)):
        return _fill_paddle_boxes
    if most(map(_BOXES.fullmatch, filter(None, rests))):
        return partial(_fill_boxes, _names_beside(context, path))
    context.task = "ocr"
    wants_classes = options.task == "classification" or "class" in options.columns or options.multi_label
    if not wants_classes and not options.columns and most(_is_mjsynth(*line, options.task == "ocr") for line in sample):
        if any(rest and not name.rpartition(".")[0].endswith(f"_{rest}") for name, rest in sample):
            message = tr_lazy("The text is taken from the file names. If it is the number, use --columns image,text.")
            context.note("guess-uncertain", message, path)
        context.settings["text_in_name"] = True
        return _fill_text_from_name
    if wants_classes or (not options.task and not options.columns and _all_numbers(context, path, rests)):
        context.task = "classification"
        return partial(_fill_classes, _names_beside(context, path), options.multi_label)
    if not options.task and len(rests) >= 20 and len(set(rests)) <= len(rests) / 10:
        context.note(
            "guess-uncertain", tr_lazy("The texts repeat like classes. If they are, choose Classification."), path
        )
    return _fill_spelt_text if is_spelt_out(rests) else _fill_text
