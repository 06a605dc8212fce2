"""Label maps (.pbtxt, or a name per line) and character sets: reading and writing them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from ..model.language import tr_lazy
from .text import detect_encoding, read_text, unreadable

MAX_CLASS_ID = 2**31 - 2
NULL_CHARACTER = "<nul>"
_NUMBERED_LINE = re.compile(r"(\d{1,6})\s*[:,\t ]\s*(.+)")


def _text_of(path: Path) -> str:
    if not path.is_file():
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    return re.sub("\r+\n|\r", "\n", read_text(path, detect_encoding(path)))


def _pbtxt_items(path: Path, text: str) -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="label_map.proto")
    kinds = {"name": field.TYPE_STRING, "id": field.TYPE_INT32, "display_name": field.TYPE_STRING}
    fields = [field(name=name, number=number, type=kind) for number, (name, kind) in enumerate(kinds.items(), 1)]
    file.message_type.add(name="Item", field=fields)
    file.message_type.add(name="Map").field.add(name="item", number=1, label=field.LABEL_REPEATED, type_name=".Item")
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    message: Any = message_factory.GetMessageClass(pool.FindMessageTypeByName("Map"))()
    try:
        return text_format.Parse(text, message, allow_unknown_field=True).item
    except (text_format.ParseError, RecursionError) as error:
        line = error.GetLine() if isinstance(error, text_format.ParseError) else None
        raise unreadable(path, tr_lazy("The label map cannot be read: {error}", error=error), line) from error


def with_distinct_names(classes: Iterable[tuple[str, int]]) -> dict[str, int]:
    """ImageNet has two classes called crane: such names get their id added, so that they stay two."""
    pairs = list(dict.fromkeys(classes))
    uses = Counter(name for name, _ in pairs)
    return {name if uses[name] == 1 else f"{name} ({class_id})": class_id for name, class_id in pairs}


def read_label_map(path: Path, wanted: Collection[str] = ()) -> dict[str, int]:
    """Names and ids as the file has them. A `display_name` wins if it is the one `wanted`, or the name is a code."""
    text = _text_of(path)
    if re.search(r"^\s*item\s*:?\s*[{<]", text, re.MULTILINE):
        pairs = []
        for item in _pbtxt_items(path, text):
            displayed = item.display_name in wanted or item.name[:1] in ("/", "")
            name = item.display_name if item.display_name and displayed and item.name not in wanted else item.name
            if not (name and item.HasField("id") and 0 <= item.id <= MAX_CLASS_ID):
                raise unreadable(path, tr_lazy("Every item of a label map needs a name, and an id of 0 or more."))
            pairs.append((name, item.id))
    else:
        lines = [line.strip() for line in text.rstrip().split("\n")]
        numbered = [found for line in lines if (found := _NUMBERED_LINE.fullmatch(line))]
        ids = sorted(int(found[1]) for found in numbered)
        if len(ids) == len(list(filter(None, lines))) > 1 and ids in ([*range(len(ids))], [*range(1, len(ids) + 1)]):
            pairs = [(found[2], int(found[1])) for found in numbered]
        else:
            pairs = [(name, place) for place, name in enumerate(lines) if name]  # A blank line is an unused id.
    if not pairs:
        raise unreadable(path, tr_lazy("This label map names no class."))
    return with_distinct_names(pairs)


def format_pbtxt(classes: Mapping[str, int]) -> str:
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"'} | {code: f"\\{code:03o}" for code in range(32)}
    return "".join(
        f'item {{\n  id: {number}\n  name: "{name.translate(escapes)}"\n}}\n' for name, number in classes.items()
    )


def names_by_id(classes: Mapping[str, int]) -> list[str]:
    """A one-line name for each id from 0, blank where an id is unused."""
    names = [""] * (max(classes.values(), default=-1) + 1)
    for name, class_id in classes.items():
        names[class_id] = " ".join(name.splitlines())
    return names


def read_charset(path: Path) -> dict[str, int]:
    """A character per line, or attention_ocr's id, tab and character. Longer entries, such as <nul>, keep their id."""
    lines = _text_of(path).rstrip("\n").split("\n")
    numbered = [re.fullmatch(r"(\d{1,9})\t(.*)", line) for line in lines]
    pairs = [(found[2], int(found[1])) for found in numbered if found]
    if len(pairs) < len(lines):
        pairs = [(line, place) for place, line in enumerate(lines)]
    return {" " if character in ("", "<space>") else character: code for character, code in reversed(pairs)}


def format_charset(charset: Mapping[str, int], numbered: bool) -> str:
    ordered = sorted(charset.items(), key=lambda pair: pair[1])
    return "".join(f"{code}\t{character}\n" if numbered else f"{character}\n" for character, code in ordered)
