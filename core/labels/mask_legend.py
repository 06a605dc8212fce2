"""The label map of a set of masks, which may give each class a colour as well as an id."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..model import disk
from ..model.errors import StudioError
from ..model.label_details import Colour
from ..model.language import tr_lazy
from .context import ParseContext
from .documents import parse_json
from .label_map import read_label_map, with_distinct_names
from .listing import files_in
from .text import peek_text, unreadable

_MAP_NAME = re.compile(
    r"label.?(map|colou?r|name)|class|colou?r.?map|^labels$|^codes$|^palette$|id2label", re.IGNORECASE
)
_MAP_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".pbtxt", ".names")
_IMAGE_NAME = re.compile(r"\.(jpe?g|png|bmp|tiff?)\b", re.IGNORECASE)
_MAX_NEARBY_BYTES = 1_000_000
_MAX_MAP_LINES = 260
_MAX_LINE_CHARACTERS = 1000  # The patterns take long to refuse more.
_PART_OF_COLOUR = re.compile(r"\d[,;\s]+\d|[:,;]\d")
_RGB = r"[(\[]?(?P<r>\d{1,3})[,;\s]+(?P<g>\d{1,3})[,;\s]+(?P<b>\d{1,3})[)\]]?"
_COLOUR = rf"\"?(?:{_RGB}|#(?P<hex>[0-9a-fA-F]{{6}}))\"?"
_LINES = tuple(map(re.compile, (
    rf"(?P<name>[^:]+):\s*(?:{_COLOUR})?(?::[^:]*){{2}}",  # CVAT adds a class's parts and actions.
    rf"(?P<id>\d{{1,5}})[,;\t]\s*(?P<name>.*?[^\d\s,;].*?)[,;\s]+{_COLOUR}[,;]*",
    rf"(?P<name>.+?)[:,;\s]+{_COLOUR}[:,;]*",
    rf"{_COLOUR}[,;\s]+(?P<name>.+)",  # As CamVid has it.
)))  # fmt: skip
_COLUMN_TITLES = {
    "name": ("name", "class", "class name", "class names", "label", "label name", "category"),
    "id": ("id", "index", "value", "pixel value", "class id", "label id"),
    "colour": ("color", "colour", "rgb", "hex", "color rgb"),
    "r": ("r", "red"),
    "g": ("g", "green"),
    "b": ("b", "blue"),
}


class Entry(NamedTuple):
    """A class of a label map. Without an `id`, its position is its id."""

    name: str
    id: int | None = None
    colour: Colour | None = None


class Legend(NamedTuple):
    """A label map's names by id, and its ids by colour. `is_given` says that the job names it."""

    path: Path
    names: dict[int, str]
    ids: dict[Colour, int]
    has_own_ids: bool
    is_given: bool = False

    def counted_from_one(self) -> "Legend":
        names = {class_id + 1: name for class_id, name in self.names.items()}
        return self._replace(names=names, ids={colour: class_id + 1 for colour, class_id in self.ids.items()})


def find_legends(context: ParseContext) -> Iterator[Legend]:
    """The job's label map, or else those in and beside the folders of the masks. Raises StudioError for the job's."""
    if context.options.label_map:
        yield read_legend(context, context.options.label_map)._replace(is_given=True)
        return
    folders = [folder for source in context.sources for folder in (source.path, source.path.parent)]
    root = context.listing.root
    if any(source.path == root for source in context.sources):  # Then the folder above is no part of the dataset.
        folders = [root]
    beside_masks = [Path(file).parent for source in context.sources for file in source.files[:1]]  # Roboflow's place.
    for folder in dict.fromkeys([*folders, root, *beside_masks]):
        for path in files_in(folder):
            if _is_named_as_map(path) and (legend := _nearby_legend(context, path)):
                yield legend


def _is_named_as_map(path: Path) -> bool:
    return path.suffix.lower() in _MAP_SUFFIXES and bool(_MAP_NAME.search(path.stem))


def seems_a_legend(path: Path) -> bool:
    """Whether a table or list is a label map, whose numbers only happen to be the names of images such as 1.jpg."""
    text = peek_text(path, None) if _is_named_as_map(path) else ""
    if not text or _IMAGE_NAME.search(text) or len(text.splitlines()) > _MAX_MAP_LINES:
        return False
    return path.stem.lower() != "labels" or text.lower().count("background") == 1


def _nearby_legend(context: ParseContext, path: Path) -> Legend | None:
    """None for a file that is about the images, and for one that cannot be read, which is noted."""
    try:
        if disk.file_size(path) > _MAX_NEARBY_BYTES or _IMAGE_NAME.search(peek_text(path, None)):
            return None
        return read_legend(context.for_trial({}), path)
    except OSError as error:
        context.note("labels-passed-over", error.strerror or "", path)
    except StudioError as error:
        context.note("labels-passed-over", error.problem.unworded, path, error.problem.line)
    return None


def read_legend(context: ParseContext, path: Path) -> Legend:
    """Raises StudioError if the file is no label map."""
    if not disk.is_file(path):
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    encoding = context.class_file_encoding(path)
    try:
        if path.suffix.lower() == ".json":
            entries = _entries_in_json(parse_json(path, encoding, Any))
        else:
            lines = list(context.for_trial({"encoding": encoding}).lines(path))
            entries = _entries_in_table(path, lines) or _entries_in_lines(path, lines)
    except (ValueError, TypeError, KeyError, AttributeError, csv.Error) as error:
        message = tr_lazy("This is no label map. It needs a name for each class, with its id or its colour.")
        raise unreadable(path, message) from error
    if not entries:
        ids = read_label_map(path, context=context)
        are_positions = path.suffix != ".pbtxt" and min(ids.values()) == 0
        return Legend(path, {class_id: name for name, class_id in ids.items()}, {}, has_own_ids=not are_positions)
    return _legend(path, entries)


def _legend(path: Path, entries: list[Entry]) -> Legend:
    ids_by_name: dict[str, int] = {}  # A class may have a line for each of several colours.
    classes = []
    ids: dict[Colour, int] = {}
    for name, own_id, colour in entries:
        class_id = ids_by_name.setdefault(name, len(ids_by_name)) if own_id is None else own_id
        classes.append((name, class_id))
        if colour:
            ids.setdefault(colour, class_id)
    names = {class_id: name for name, class_id in reversed(with_distinct_names(classes).items())}
    return Legend(path, names, ids, has_own_ids=entries[0].id is not None)


def _colour(parts: Iterable[Any]) -> Colour:
    """Raises ValueError unless these are three numbers from 0 to 255."""
    red, green, blue = bytes(map(_whole_number, parts))
    return red, green, blue


def _colour_in(text: str) -> Colour:
    text = text.strip()
    return _colour(bytes.fromhex(text[1:]) if text.startswith("#") else re.findall(r"\d+", text))


def _entries_in_json(content: Any) -> list[Entry]:
    """A list of names, names by id, or ids or colours by name."""
    if isinstance(content, list):
        content = dict(enumerate(content))
    entries = []
    for key, value in content.get("id2label", content).items():
        if isinstance(value, list) or str(value).startswith("#"):
            entries.append(Entry(key.strip(), colour=_colour_in(str(value))))
        elif isinstance(value, str):
            entries.append(Entry(value, int(key)))
        else:
            entries.append(Entry(key.strip(), int(value)))
    if not entries:
        raise ValueError("no classes")
    return entries


def _entries_in_table(path: Path, lines: list[tuple[int, str]]) -> list[Entry]:
    """The rows under the titles of a table. Empty if the file has no such titles."""
    texts = [text for _, text in lines]
    for start, header in enumerate(texts[:3]):  # A heading may come first.
        separator = max(",;\t", key=header.count)
        titles, *rows = csv.reader(texts[start:], delimiter=separator, skipinitialspace=True)
        plain_titles = [" ".join(re.findall(r"[a-z]+", title.lower())) for title in titles]
        columns = {
            role: plain_titles.index(title)
            for role, known in _COLUMN_TITLES.items()
            for title in reversed(known)
            if title in plain_titles
        }
        if "name" in columns and len(columns) > 1:
            numbered_rows = zip(lines[start + 1 :], rows, strict=False)
            return [
                _row_entry(path, line, row, columns) for (line, _), row in numbered_rows if any(map(str.strip, row))
            ]
    return []


def _row_entry(path: Path, line: int, row: list[str], columns: dict[str, int]) -> Entry:
    cells = {role: "".join(row[column : column + 1]).strip() for role, column in columns.items()}
    try:
        return _entry(cells)
    except ValueError as error:
        message = tr_lazy("This row needs a name, with a whole number as its id or three from 0 to 255 as its colour.")
        raise unreadable(path, message, line) from error


def _whole_number(text: str) -> int:
    """Also 128.0, as a spreadsheet may spell it. Raises ValueError."""
    number = float(text)
    if not number.is_integer():
        raise ValueError(text)
    return int(number)


def _entry(cells: dict[str, Any]) -> Entry:
    """Raises ValueError for a class without a name, or with a part of a colour."""
    name = cells["name"].strip().strip('"')
    if not name:
        raise ValueError("no name")
    colour = None
    if any(map(cells.get, "rgb")):
        colour = _colour(cells[channel] for channel in "rgb")
    elif cells.get("hex"):
        colour = _colour(bytes.fromhex(cells["hex"]))
    elif cells.get("colour"):
        colour = _colour_in(cells["colour"])
    class_id = _whole_number(cells["id"]) if cells.get("id") else None
    return Entry(name, class_id, colour)


def _entries_in_lines(path: Path, lines: list[tuple[int, str]]) -> list[Entry]:
    """A class with its colour on each line, but for comments and a title. Empty if no line is like that."""
    entries: list[Entry] = []
    bad_lines = []
    for line, text in lines:
        text = text.strip()
        if text.startswith("# ") or not text.strip(",;"):
            continue
        patterns = _LINES if len(text) <= _MAX_LINE_CHARACTERS else ()
        match = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)
        is_title = not entries and not _PART_OF_COLOUR.search(text)  # A class that was passed over would shift the ids.
        if match:
            entries.append(_entry(match.groupdict()))
        elif not is_title and not text.startswith("#"):
            bad_lines.append(line)
    if entries and bad_lines:
        raise unreadable(path, tr_lazy("This line has no name with a colour, as in “road:128,64,128”."), bad_lines[0])
    return entries
