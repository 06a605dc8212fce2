"""Label files as text, whatever their encoding and whatever the system's locale."""

import codecs
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import Text, tr_lazy

MAX_LABEL_BYTES = 4_000_000_000
MAX_LINE_CHARACTERS = 10_000_000
_BLOCK_BYTES = 1 << 22
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CANDIDATES = ["gb18030", "big5", "cp932", "cp1252"]
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
# Files that declare the first of a pair often use characters that only the second has.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "iso8859-1": "cp1252", "big5": "cp950"}


def unreadable(path: Path, message: Text, line: int | None = None) -> StudioError:
    return StudioError(message, "labels-unreadable", path, line)


def _block_that_is_no_utf8(path: Path) -> bytes | None:
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            try:
                decoder.decode(block, final=len(block) < _BLOCK_BYTES)
            except UnicodeDecodeError:
                return block
    return None


def is_utf8(path: Path) -> bool:
    return _block_that_is_no_utf8(path) is None


def _widened(encoding: str) -> str:
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def _guess(data: bytes, candidates: list[str]) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=candidates, no_match_encoding=candidates[-1])["encoding"]
    return _widened(found or "utf-8")  # None means binary, which reading will point at.


def _guess_legacy(data: bytes) -> str:
    as_utf8 = data.decode(errors="replace")
    if len(re.findall("[\u0080-\ufffc]", as_utf8)) > 4 * as_utf8.count("\ufffd"):
        return "utf-8"  # With a few bad bytes, which reading will point at.
    return _guess(b"\n".join(line for line in data.splitlines() if not line.isascii()), _CANDIDATES)


def shared_legacy_encoding(paths: Sequence[Path]) -> str | None:
    """The encoding of those files of a set that are not UTF-8. One file alone holds too little text to tell."""
    blocks = [_block_that_is_no_utf8(path) for path in paths[:: len(paths) // 200 + 1] if path.is_file()]
    pooled = b"\n".join(block for block in blocks if block and b"\0" not in block)
    return _guess_legacy(pooled) if pooled else None


def _is_likelier_gbk(utf8: bytes) -> bool:
    """Whether valid UTF-8 is better read as a few Chinese characters: a lone è as 猫, or ë beside Ƥ as 毛 and 皮."""
    text = utf8.decode(errors="ignore")
    letters = set(re.findall("[^\0-\x7f]", text))
    in_a_word = re.search("[A-Za-z0-9][^\0-\x7f]|[^\0-\x7f][A-Za-z0-9]", text)
    if in_a_word or not 0 < len(letters) <= 4 or not all(letter.encode()[1] >= 0xA1 for letter in letters):
        return False
    return any("\u0100" <= letter < "\u0370" for letter in letters) or letters == {"è"}


def detect_encoding(path: Path, legacy: str | None = None, head_only: bool = False) -> str:
    with path.open("rb") as file:
        head = file.read(1 << 16)
        if file.seek(0, 2) > MAX_LABEL_BYTES:
            raise unreadable(path, tr_lazy("Label files may have up to {limit}.", limit=show_bytes(MAX_LABEL_BYTES)))
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if head.count(0) > len(head) // 8:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    if head_only or (len(head) < 1 << 16 and head.isascii()):
        return "utf-8"
    block = _block_that_is_no_utf8(path)
    # 猫 in GBK is also è in UTF-8, so a file with only such pairs follows its declaration or its neighbours.
    if block is None and max(head) >= 0xE0:
        return "utf-8"
    if declared := _DECLARATION.match(head):
        try:
            if not (encoding := _widened(declared[1].decode())).startswith(("utf", "ascii")):
                return "utf-8" if block is None and encoding == "cp1252" else encoding
        except LookupError as error:
            raise unreadable(
                path, tr_lazy("There is no encoding called “{name}”.", name=declared[1].decode()), 1
            ) from error
    if block is None:
        return legacy if legacy and legacy != "cp1252" else "gb18030" if _is_likelier_gbk(head) else "utf-8"
    return legacy or _guess_legacy(block)


def _undecodable(path: Path, encoding: str) -> StudioError:
    with path.open(encoding=encoding, errors="replace") as file:
        line = next((number for number, text in enumerate(file, 1) if "\ufffd" in text), None)
    return unreadable(
        path, tr_lazy("This is not {encoding} text. Name the encoding (--encoding).", encoding=encoding), line
    )


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(encoding).lstrip("\ufeff")
    except UnicodeError as error:
        raise _undecodable(path, encoding) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Each with a "\\n" at its end, whichever line break the file uses."""
    try:
        with path.open(encoding=encoding) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS or "\0" in line:
                    raise unreadable(
                        path, tr_lazy("This is no text file, or a line has over 10 million characters."), number
                    )
                yield line.strip("\ufeff\x1a")  # Joined files have marks inside; DOS ends with ^Z.
    except UnicodeError as error:
        raise _undecodable(path, encoding) from error


def peek_text(path: Path, encoding: str | None) -> str:
    """The start of a file, decoded well enough to recognise its format."""
    with path.open("rb") as file:
        head = file.read(1 << 16)
    return head.decode(encoding or detect_encoding(path, head_only=True), "replace").lstrip("\ufeff")
