"""Every option of a job, described once for the command line, the window and job files."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .errors import UsageError
from .language import N_, tr_lazy

Kind = Literal["switch", "choice", "number", "text", "file", "size", "list", "shares", "names", "pairs", "ids"]


class Option(NamedTuple):
    """`names`, `pairs` and `ids` are given once per item on the command line; `list` and `shares` take commas."""

    field: str
    flag: str
    kind: Kind
    title: str
    help: str
    choices: Mapping[Any, str] = {}
    limits: tuple[int, int] = (0, 2**31 - 1)
    metavar: str | None = None


TASKS = {"classification": N_("Classification"), "detection": N_("Detection"), "ocr": N_("OCR")}
FORMATS = {
    "table": N_("Table"),
    "list": N_("List"),
    "folders": N_("Class folders"),
    "filename": N_("File names"),
    "voc": "Pascal VOC",
    "coco": "COCO",
    "yolo": "YOLO",
    "labelme": "LabelMe",
    "cvat": "CVAT",
    "label-studio": "Label Studio",
    "createml": "CreateML",
    "icdar": "ICDAR 2015",
}
ROLES = {
    "ignore": N_("Not used"),
    "image": N_("Image"),
    "class": N_("Class"),
    "text": N_("Text"),
    "split": N_("Split"),
    "x1": N_("Left, or centre x"),
    "y1": N_("Top, or centre y"),
    "x2": N_("Right, or box width"),
    "y2": N_("Bottom, or box height"),
    "box": N_("Four box numbers"),
    "width": N_("Image width"),
    "height": N_("Image height"),
    "id": N_("Class id"),
    "onehot": N_("A class, marked 0 or 1"),
    "confidence": N_("Confidence (0 means absent)"),
    "difficult": N_("Difficult"),
    "crowd": N_("Crowd"),
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}

# fmt: off
READING = (
    Option("task", "--task", "choice", "Task", "What the model should learn. Recognised when left out.", TASKS),
    Option("format", "--format", "choice", "Format", "The kind of label file. Recognised when left out.", FORMATS),
    Option("encoding", "--encoding", "text", "Encoding",
           "The labels' text encoding, such as utf-8, gb18030 or big5. Set it if names look garbled.", metavar="NAME"),
    Option("separator", "--separator", "choice", "Separator", "What stands between a table's columns.",
           {"comma": N_("Comma"), "semicolon": N_("Semicolon"), "tab": N_("Tab"), "space": N_("Space"),
            "pipe": N_("Vertical bar")}),
    Option("header_line", "--header-line", "number", "Header line",
           "The line that names a table's columns; 0 if there is none."),
    Option("sheet", "--sheet", "text", "Sheet", "The workbook's sheet that holds the labels.", metavar="NAME"),
    Option("columns", "--columns", "list", "Columns", "Each column's role, in order.", ROLES, metavar="ROLE,..."),
    Option("box_format", "--box-format", "choice", "Box numbers", "What the four numbers of a table's box mean.",
           {"corners": N_("Left, top, right, bottom"), "xywh": N_("Left, top, width, height"),
            "center": N_("Centre x, centre y, width, height")}),
    Option("box_units", "--box-units", "choice", "Box units", "Whether boxes count pixels, or run from 0 to 1.",
           {"pixels": N_("Pixels"), "fractions": N_("Fractions of the image")}),
    Option("stored_frame", "--stored-frame", "switch", "Boxes ignore EXIF rotation",
           "The boxes were drawn on photos as they are stored, not turned upright."),
    Option("multi_label", "--multi-label", "switch", "Several classes per image",
           "An image may have several classes, in one cell or on several lines."),
    Option("label_pattern", "--label-pattern", "text", "Name pattern",
           "A regular expression whose first group is the label, found in the file's name.", metavar="REGEX"),
    Option("label_map", "--label-map", "file", "Label map",
           "Class names and ids to use: a .pbtxt file, or a name per line.", metavar="FILE"),
    Option("drop_classes", "--drop-class", "names", "Leave out classes", "Leave a class out on purpose.", metavar="NAME"),
    Option("rename_classes", "--rename-class", "pairs", "Rename classes",
           "Rename a class. Two classes with one name are merged.", metavar="OLD=NEW"),
    Option("class_ids", "--class-id", "ids", "Class ids", "Give a class another id.", metavar="NAME=ID"),
    Option("leave_out", "--leave-out", "names", "Leave out images", "Leave an image out on purpose.", metavar="IMAGE"),
    Option("relabel", "--relabel", "pairs", "Change classes", "Give an image, or all its boxes, another class.",
           metavar="IMAGE=CLASS"),
    Option("drop_duplicates", "--drop-duplicates", "switch", "Keep one of each duplicate",
           "Of files with identical bytes, write only the first."),
    Option("start", "--start", "number", "Skip the first", "Pass over this many samples, in the labels' order."),
    Option("count", "--count", "number", "Take at most", "Take only this many samples.", limits=(1, 2**31 - 1)),
    Option("check", "--check", "choice", "Image check",
           "The full check decodes every image. The quick one looks only at headers and end markers.",
           {"full": N_("Full"), "quick": N_("Quick")}),
    Option("strict", "--strict", "switch", "Strict", "Write nothing if anything would be skipped, dropped or repaired."),
)
WRITING = (
    Option("layout", "--layout", "choice", "Layout", "The keys that each record gets. By default, the task's own.",
           {**TASKS, "raw": N_("Raw pixels")}),
    Option("resize", "--resize", "size", "Resize to", "Give every image this size, such as 227x227. Boxes follow.",
           metavar="WxH"),
    Option("fit", "--fit", "choice", "Fit", "How an image with other proportions gets that size.",
           {"stretch": N_("Stretch"), "pad": N_("Pad with black"), "crop": N_("Crop the middle")}),
    Option("max_side", "--max-side", "number", "Longest side",
           "Shrink larger images to this many pixels, keeping their proportions.", limits=(1, 65500)),
    Option("quality", "--quality", "number", "JPEG quality", "Used only for images that must be encoded again.",
           limits=(1, 100)),
    Option("shuffle", "--shuffle", "switch", "Shuffle", "Mix the samples, so that every batch holds many classes."),
    Option("seed", "--seed", "number", "Seed", "The same seed gives the same order and the same splits."),
    Option("split", "--split", "shares", "Split",
           "Divide the samples anew, each class in proportion, such as train=80,val=20.", metavar="NAME=SHARE,..."),
    Option("group_pattern", "--group-pattern", "text", "Keep together",
           "A regular expression. Images whose paths give the same first group stay in one split.", metavar="REGEX"),
    Option("shards", "--shards", "number", "Shards", "Files per split. By default each holds about 150 MB.",
           limits=(1, 99999)),
    Option("compression", "--compression", "choice", "Compression", "Worth it for raw pixels, hardly for JPEG or PNG.",
           {"none": N_("None"), "gzip": "GZIP", "zlib": "ZLIB"}),
    Option("index", "--index", "switch", "Write index files", "Offset files for NVIDIA DALI and the tfrecord package."),
    Option("charset", "--charset", "file", "Character set",
           "OCR: a character per line, or id, tab, character. Other characters are reported.", metavar="FILE"),
    Option("pad_text", "--pad-text", "number", "Padded text length",
           "OCR: add character ids padded to this length, as attention_ocr reads them.", limits=(1, 10000)),
    Option("rename_keys", "--rename-key", "pairs", "Rename keys",
           "Store a feature under the key that your reading code uses, such as image/encoded=image.", metavar="OLD=NEW"),
)
RUNNING = (
    Option("workers", "--workers", "number", "Workers", "Processes to work with. By default, one per core.",
           limits=(1, 1024)),
    Option("scheduler", "--scheduler", "text", "Cluster", "A Dask scheduler whose workers share your folders.",
           metavar="ADDRESS"),
    Option("resume", "--resume", "switch", "Resume", "Keep the finished shards of an interrupted run."),
    Option("overwrite", "--overwrite", "switch", "Replace", "Replace earlier output."),
    Option("backup", "--backup", "switch", "Keep a backup", "Replace earlier output, and keep it in a backup folder."),
)
# fmt: on
OPTIONS = {option.field: option for option in READING + WRITING + RUNNING}
REPEATED: tuple[Kind, ...] = ("names", "pairs", "ids")


def _pairs(items: list[str], value: Callable[[str], object]) -> dict[str, object]:
    # The first "=" after the start parts them, so that a class called "=1+1" can be named.
    return {item[: (at := item.index("=", 1))]: value(item[at + 1 :]) for item in items}


def _size(text: str) -> tuple[int, int]:
    width, height = map(int, re.split("[xX×*]", text))
    return width, height


_PARSERS: dict[Kind, Callable[[Any], object]] = {
    "number": int,
    "file": Path,
    "size": _size,
    "list": lambda text: tuple(part.strip() for part in text.split(",")),
    "shares": lambda text: _pairs([part.strip() for part in re.split("[,，]", text)], float),
    "names": tuple,
    "pairs": lambda items: _pairs(items, str),
    "ids": lambda items: _pairs(items, int),
}


def parse_option(option: Option, typed: Any) -> Any:
    """The job's value for what was typed: a text, or a list of texts for a repeated option."""
    try:
        return _PARSERS[option.kind](typed) if option.kind in _PARSERS else typed
    except ValueError as error:
        message = tr_lazy(
            "{option} takes {form}, not “{typed}”.", option=option.flag, form=option.metavar or "N", typed=typed
        )
        raise UsageError(message) from error


def spell_option(option: Option, value: Any) -> list[str]:
    """The reverse of `parse_option`: a text for each use of the flag."""
    if value is None or value in ((), {}):
        return []
    if option.kind == "size":
        return ["{}x{}".format(*value)]
    if option.kind == "shares":
        return [",".join(f"{name}={share:.15g}" for name, share in value.items())]
    if option.kind == "list":
        return [",".join(value)]
    if option.kind in ("pairs", "ids"):
        return [f"{old}={new}" for old, new in value.items()]
    return list(value) if option.kind == "names" else [str(value)]
