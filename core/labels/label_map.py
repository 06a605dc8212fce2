"""Label maps (.pbtxt, or a name per line) and character sets: reading and writing them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model import disk
from ..model.encodings import guess_encoding
from ..model.language import tr_lazy
from .class_lines import parse_class_lines
from .encoding import sample_file
from .text import read_text, require_label_size, unreadable

if TYPE_CHECKING:
    from .context import ParseContext

MAX_CLASS_ID = 2**31 - 2

_PBTXT_ITEM = re.compile(r"^\s*item\s*:?\s*[{<]", re.MULTILINE)
_NUMBERED_CHARACTER = re.compile(r"(?P<id>\d{1,9})\t(?P<character>.*)")
_CONTROL_CHARACTER_ESCAPES = {code: f"\\{code:03o}" for code in range(ord(" "))}
_PBTXT_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', **_CONTROL_CHARACTER_ESCAPES}


def read_label_map(
    path: Path, wanted: Collection[str] = (), *, context: ParseContext | None = None, ids_are_positions: bool = False
) -> dict[str, int]:
    """The id of each class name, as the file has them. Raises StudioError if it is unreadable or names no class.

    `wanted` are the names that the labels use. They decide between the `name` and `display_name` of a .pbtxt's item, and
    whether "1 euro" is a name or a numbered line. `context` is that of the labels that the file is read with: it gives
    the job's encoding, and takes the notes. `ids_are_positions` is for a format such as YOLO, which has a name per line.
    """
    text = _read_with_unix_newlines(path, context)
    if _PBTXT_ITEM.search(text):
        classes = _classes_in_pbtxt(path, text, wanted)
    else:
        classes, is_doubtful = parse_class_lines(text, wanted, ids_are_positions)
        if is_doubtful and context:
            _note_doubtful_numbers(context, path, *classes[0])
    if not classes:
        raise unreadable(path, tr_lazy("This label map names no class."))
    return with_distinct_names(classes)


def with_distinct_names(classes: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The id of each name, where a name with several ids gets the id added: ImageNet has two classes called crane."""
    distinct_classes = dict.fromkeys(classes)
    name_counts = Counter(name for name, _ in distinct_classes)
    ids = {}
    for name, class_id in distinct_classes:
        distinct_name = name if name_counts[name] == 1 else f"{name} ({class_id})"
        ids[distinct_name] = class_id
    return ids


def _read_with_unix_newlines(path: Path, context: ParseContext | None = None) -> str:
    if not disk.is_file(path):
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    require_label_size(path, disk.file_size(path))
    encoding = context.class_file_encoding(path) if context else guess_encoding(sample_file(path)).encoding
    return re.sub("\r+\n|\r", "\n", read_text(path, encoding))


def _note_doubtful_numbers(context: ParseContext, path: Path, first_name: str, first_id: int) -> None:
    message = tr_lazy(
        "Each line starts with a number, which could be an id or part of the name. The first is read as the class "
        "“{name}” with id {id}. If that is wrong, list only the names, or use a .pbtxt label map.",
        name=first_name,
        id=first_id,
    )
    if all(note.unworded != message for note in context.notes):  # A file may be read for each split.
        context.note("guess-uncertain", message, path)


def _classes_in_pbtxt(path: Path, text: str, wanted: Collection[str]) -> list[tuple[str, int]]:
    classes = []
    for item in _parse_pbtxt_items(path, text):
        name = _choose_name(item.name, item.display_name, wanted)
        if not (name and item.HasField("id") and 0 <= item.id <= MAX_CLASS_ID):
            raise unreadable(path, tr_lazy("Every item of a label map needs a name, and an id of 0 or more."))
        classes.append((name, item.id))
    return classes


def _choose_name(name: str, display_name: str, wanted: Collection[str]) -> str:
    """The `display_name` if only that is wanted, or if the name is missing or a code such as /m/01g317."""
    if not display_name or name in wanted:
        return name
    if display_name in wanted or not name or name.startswith("/"):
        return display_name
    return name


def _parse_pbtxt_items(path: Path, text: str) -> Any:
    from google.protobuf import text_format

    try:
        return text_format.Parse(text, _new_label_map_message(), allow_unknown_field=True).item
    except (text_format.ParseError, RecursionError) as error:
        line = error.GetLine() if isinstance(error, text_format.ParseError) else None
        raise unreadable(path, tr_lazy("The label map cannot be read: {error}", error=error), line) from error


def _new_label_map_message() -> Any:
    """An empty protobuf message with the fields that we need of the Object Detection API's StringIntLabelMap."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    Field = descriptor_pb2.FieldDescriptorProto
    proto_file = descriptor_pb2.FileDescriptorProto(name="label_map.proto")
    item_type = proto_file.message_type.add(name="Item")
    item_type.field.add(name="name", number=1, type=Field.TYPE_STRING)
    item_type.field.add(name="id", number=2, type=Field.TYPE_INT32)
    item_type.field.add(name="display_name", number=3, type=Field.TYPE_STRING)
    map_type = proto_file.message_type.add(name="Map")
    map_type.field.add(name="item", number=1, label=Field.LABEL_REPEATED, type_name=".Item")
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(proto_file.SerializeToString())
    message_class = message_factory.GetMessageClass(pool.FindMessageTypeByName("Map"))
    return message_class()


def format_pbtxt(classes: Mapping[str, int]) -> str:
    """The text of a label map for the Object Detection API."""
    items = []
    for name, class_id in classes.items():
        escaped_name = name.translate(_PBTXT_ESCAPES)
        items.append(f'item {{\n  id: {class_id}\n  name: "{escaped_name}"\n}}\n')
    return "".join(items)


def names_by_id(classes: Mapping[str, int]) -> list[str]:
    """A one-line name for each id from 0, blank where an id is unused."""
    id_count = max(classes.values(), default=-1) + 1
    names = [""] * id_count
    for name, class_id in classes.items():
        names[class_id] = " ".join(name.splitlines())
    return names


def read_charset(path: Path) -> dict[str, int]:
    """The id of each character, from a file with a character per line, or with attention_ocr's id, tab and character.

    Longer entries, such as <nul>, keep their id.
    """
    lines = _read_with_unix_newlines(path).rstrip("\n").split("\n")
    matches = [_NUMBERED_CHARACTER.fullmatch(line) for line in lines]
    numbered = [(int(match["id"]), match["character"]) for match in matches if match]
    entries = numbered if all(matches) else list(enumerate(lines))
    charset = {}
    for character_id, entry in reversed(entries):  # So that a repeated character keeps its first id.
        character = " " if entry in ("", "<space>") else entry
        charset[character] = character_id
    return charset


def format_charset(charset: Mapping[str, int], numbered: bool) -> str:
    """The text of a character set, in the order of its ids. If `numbered`, each line starts with the id and a tab."""
    characters = sorted(charset, key=lambda character: charset[character])
    if numbered:
        return "".join(f"{charset[character]}\t{character}\n" for character in characters)
    return "".join(f"{character}\n" for character in characters)
