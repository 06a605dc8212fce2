"""Lists with an image per line: Caffe's class ids, OCR texts in their many dialects, and boxes."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ...model.language import tr
from ...model.sample import Box
from ..documents import malformed, name_of, number
from ..label_map import read_label_map
from ..listing import IMAGE_EXTENSIONS, files_in, has_image_suffix
from ..reading import LabelFormat, Reading, Row, Source, stamp
from ..splits import split_name
from .columns import is_header, role_named

_PATH = rf".+?\.(?i:{'|'.join(IMAGE_EXTENSIONS)})"
_SPACED = re.compile(rf"""(?:"([^"]+)"|({_PATH})|(\S+))(?:\s+(.*))?""")
_QUOTED = re.compile(rf'({_PATH}),\s+"(.*)"')
_MJSYNTH = re.compile(r"(?:.*[/\\])?\d+_(.+?)(?:_(\d+))?\.\w+")
_BOXES = re.compile(r"(-?[\d.]+,){4}\S+(\s+(-?[\d.]+,){4}\S+)*")
_NUMBER = re.compile(r"[0-9]+")
_NAME_FILES = ("synsets.txt", "synset_words.txt", "classes.txt", "class_names.txt", "labels.txt", "names.txt")
_SAMPLE_LINES = 1000


def _most(verdicts: Iterable[object], share: float = 0.8) -> bool:
    found = list(map(bool, verdicts))
    return bool(found) and sum(found) >= share * len(found)


def _parts(text: str) -> tuple[str, str]:
    name, tab, rest = text.strip().partition("\t")
    if tab:
        return name.strip(), rest.strip()
    found = _SPACED.fullmatch(name)
    return (found[1] or found[2] or found[3], found[4] or "") if found else (name, "")


def _is_spelt_out(rests: list[str]) -> bool:
    """Characters parted by spaces, with <space> for a real one."""
    pieces = [rest.split(" ") for rest in rests if rest]
    return _most(all(len(piece) == 1 or piece == "<space>" for piece in each) for each in pieces) and _most(
        (len(each) > 1 for each in pieces), 0.5
    )


def _sniff(path: Path, head: str) -> bool:
    lines = [line.strip() for line in head.splitlines()[:200] if line.strip() and not line.startswith("#")]
    if not lines or "\0" in head:
        return False
    if _most(line.startswith("{") and line.endswith("}") for line in lines[:-1] or lines):
        return True
    if _most(map(_QUOTED.fullmatch, lines)) and path.suffix.lower() != ".csv":
        return True
    if any(is_header(re.split(r"\s*[\t,;|]\s*" if re.search("[\t,;|]", line) else " +", line)) for line in lines[:20]):
        return False
    names, rests = zip(*map(_parts, lines), strict=True)
    if _most(line.count("\t") == 1 for line in lines):
        return path.suffix.lower() not in (".tsv", ".csv") or _is_spelt_out(list(rests)) or rests[0].startswith("[")
    if _most(line.count("\t") > 1 for line in lines) or _most(re.search("[,;|]", name) for name in names):
        return False
    box_columns = _most(len(re.findall(r"(?<!\S)-?\d[\d.]*(?!\S)", rest)) >= 4 for rest in rests) and not _is_spelt_out(
        list(rests)
    )
    return not box_columns and (_most(map(has_image_suffix, names), 0.5) or _most(rests))


def _fill_from_json(row: Row) -> None:
    item = msgspec.json.decode(row.source)
    values: dict[str | None, Any] = {role_named(key): value for key, value in reversed(item.items())}
    row.name, row.split = name_of(values["image"]), split_name(name_of(values.get("split")))
    if "text" in values:
        row.text = name_of(values["text"])
    else:
        classes = values["class"]
        row.classes = tuple(map(name_of, classes if isinstance(classes, list) else [classes]))


def _fill_paddle_boxes(row: Row, rest: str) -> None:
    for item in msgspec.json.decode(rest, type=list[dict[str, Any]]):
        row.add_outline(tr("quadrilateral"), item["points"], "text")


def _caffe_names(reading: Reading, path: Path) -> dict[str, str]:
    beside = (file for file in files_in(path.parent) if file.name.lower() in _NAME_FILES or file.suffix == ".names")
    for file in () if reading.job.label_map else beside:
        ids = read_label_map(file) if file != path and file.stat().st_size else {}
        if ids and not any(has_image_suffix(_parts(name)[0]) for name in ids):
            reading.stamps[str(file)] = stamp(file)
            reading.declare_classes(ids)
            return {str(class_id): name for name, class_id in ids.items()}
    return {}


def _named(row: Row, number_text: str, names: dict[str, str]) -> str:
    if not names or not _NUMBER.fullmatch(number_text):
        return number_text
    if (name := names.get(number_text.lstrip("0") or "0")) is None:
        row.note("class-unknown", tr("Class {number} has no name in the list of classes.", number=number_text))
    return name or ""


def _is_mjsynth(name: str, rest: str, asked_for_text: bool) -> bool:
    found = _MJSYNTH.fullmatch(name)
    if not found:
        return False
    if found[2]:
        return rest in ("", found[2])
    # 2007_000027.jpg is only a name.
    return not found[1].isdecimal() and (not rest or (asked_for_text and rest.isdecimal()))


def _all_numbers(reading: Reading, path: Path, sample: list[str]) -> bool:
    """Looks at the whole file, as a sorted list of words starts with its numbers. One in a hundred may be a slip."""
    if not _most(map(_NUMBER.fullmatch, filter(None, sample)), 0.9):
        return False
    lines = islice(reading.lines(path), None if reading.listing.complete else _SAMPLE_LINES)
    return _most((text.rstrip()[-1].isdigit() or has_image_suffix(text.rstrip()) for _, text in lines), 0.99) or (
        len(sample) >= 20 and sum(not _NUMBER.fullmatch(rest) for rest in sample) == 1 and len(sample) < _SAMPLE_LINES
    )


def _dialect(reading: Reading, path: Path, sample: list[tuple[str, str]]) -> Callable[[Row, str], None]:
    """Set the task, and return what fills a row from the rest of its line."""
    job, rests = reading.job, [rest for _, rest in sample]
    spelt_out = _is_spelt_out(rests) and not job.multi_label

    def boxes(row: Row, rest: str) -> None:
        for *corners, label in (piece.split(",", 4) for piece in rest.split()):
            left, top, right, bottom = map(number, corners)
            row.boxes += (Box(left, top, right, bottom, _named(row, label, names), None, row.line),)

    def classes(row: Row, rest: str) -> None:
        row.classes = tuple(
            _named(row, label, names) for label in (re.split(r"[\s,;|]+", rest) if job.multi_label else [rest])
        )

    def text_in_name(row: Row, rest: str) -> None:
        found = _MJSYNTH.fullmatch(row.name)
        row.text = found[1] if found and (not rest or rest.isdecimal()) else rest

    def text(row: Row, rest: str) -> None:
        pieces = rest.split(" ") if spelt_out else [rest]
        row.text = "".join(" " if piece == "<space>" else piece for piece in pieces)

    if _most(re.match(r"\[\s*(\{|\]$)", rest) for rest in rests):
        return _fill_paddle_boxes
    if _most(map(_BOXES.fullmatch, filter(None, rests))):
        names = _caffe_names(reading, path)
        return boxes
    reading.task = "ocr"
    if (
        job.task != "classification"
        and not job.columns
        and _most(_is_mjsynth(*line, job.task == "ocr") for line in sample)
    ):
        if any(rest and not name.rpartition(".")[0].endswith(f"_{rest}") for name, rest in sample):
            message = tr("The text is taken from the file names. If it is the number, use --columns image,text.")
            reading.note("guess-uncertain", message, path)
        reading.settings["text_in_name"] = True
        return text_in_name
    wants_classes = job.task == "classification" or "class" in job.columns or job.multi_label
    if wants_classes or (job.task is None and not job.columns and _all_numbers(reading, path, rests)):
        reading.task, names = "classification", _caffe_names(reading, path)
        return classes
    if job.task is None and len(rests) >= 20 and len(set(rests)) <= len(rests) / 10:
        reading.note("guess-uncertain", tr("The texts repeat like classes. If they are, choose Classification."), path)
    return text


def _read(reading: Reading, source: Source) -> Iterator[Row]:
    path = source.path
    sample = [text.strip() for _, text in islice(reading.lines(path), _SAMPLE_LINES) if not text.startswith("#")]
    as_json, quoted = _most((text.startswith("{") for text in sample), 0.5), _most(map(_QUOTED.fullmatch, sample), 0.5)
    fill = None if as_json or quoted else _dialect(reading, path, list(map(_parts, sample)))
    if not fill:
        reading.task = "ocr"
    for line, text in reading.lines(path):
        row = Row("", line, text)
        if text.startswith("#") and not has_image_suffix(_parts(text)[0]):
            reading.note("row-ignored", tr("A title or comment: {text}", text=text[:80]), path, line)
            continue
        with malformed() as fault:
            if fill:
                row.name, rest = _parts(text)
                fill(row, rest)
            elif as_json:
                _fill_from_json(row)
                if row.classes:
                    reading.task, reading.multi_label = "classification", reading.multi_label or len(row.classes) > 1
            else:
                row.name, _, rest = text.strip().partition(",")
                found = _QUOTED.fullmatch(text.strip())
                row.name, row.text = (
                    (found[1], re.sub(r'\\(["\\])', r"\1", found[2])) if found else (row.name, rest.strip())
                )
        yield row.note("row-unreadable", fault.message) if fault.message else row


FORMAT = LabelFormat("list", _sniff, _read)
