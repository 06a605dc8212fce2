"""Label files as text, whatever their encoding and whatever the system's locale.

A legacy encoding is one from before Unicode, such as GBK or Windows-1252.
"""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import Text, tr_lazy
from .sampling import sample_evenly

MAX_LABEL_BYTES = 4_000_000_000
MAX_LINE_CHARACTERS = 10_000_000
ENCODING_SAMPLE_FILES = 200

_HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LEGACY_ENCODINGS = ["gb18030", "big5", "cp932", "cp1252"]
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
# Files that declare the first of a pair often use characters that only the second has.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "iso8859-1": "cp1252", "big5": "cp950"}
_UTF8_THREE_BYTE_LEAD = 0xE0  # From here on, a byte starts a character of three or four bytes.
_GB2312_MIN_TRAIL_BYTE = 0xA1
_MAX_AMBIGUOUS_LETTERS = 4
_MIN_VALID_PER_INVALID = 4  # With more valid characters than this to each bad byte, a file is damaged UTF-8.


def unreadable(path: Path, message: Text, line: int | None = None) -> StudioError:
    """The error to raise for a label file that cannot be read at all."""
    return StudioError(message, "labels-unreadable", path, line)


def too_large(path: Path, limit: str) -> StudioError:
    """The error to raise for a label file over a size limit, which is given with its unit."""
    return unreadable(path, tr_lazy("Label files may have up to {limit}.", limit=limit))


def read_text(path: Path, encoding: str) -> str:
    """The whole file, without a byte order mark. Raises StudioError if it is in another encoding."""
    try:
        return path.read_bytes().decode(encoding).lstrip("\ufeff")
    except UnicodeError as error:
        raise _wrong_encoding(path, encoding) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, ending in "\\n" whichever line break it uses. Raises StudioError if it is no such text."""
    try:
        with path.open(encoding=encoding) as file:
            read_line = partial(file.readline, MAX_LINE_CHARACTERS)
            for line, text in enumerate(iter(read_line, ""), 1):
                if len(text) == MAX_LINE_CHARACTERS or "\0" in text:
                    message = tr_lazy("This is no text file, or a line has over 10 million characters.")
                    raise unreadable(path, message, line)
                yield text.strip("\ufeff\x1a")  # Joined files have byte order marks inside; DOS ends with ^Z.
    except UnicodeError as error:
        raise _wrong_encoding(path, encoding) from error


def peek_text(path: Path, encoding: str | None) -> str:
    """The start of a file, decoded well enough to recognise its format."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = encoding or detect_encoding(path, head_only=True)
    return head.decode(encoding, "replace").lstrip("\ufeff")


def _wrong_encoding(path: Path, encoding: str) -> StudioError:
    """The error to raise for a file that does not decode, with the first line that does not."""
    with path.open(encoding=encoding, errors="replace") as file:
        bad_lines = (line for line, text in enumerate(file, 1) if "\ufffd" in text)
        first_bad_line = next(bad_lines, None)
    message = tr_lazy("This is not {encoding} text. Name the encoding (--encoding).", encoding=encoding)
    return unreadable(path, message, first_bad_line)


def detect_encoding(path: Path, legacy: str | None = None, head_only: bool = False) -> str:
    """Guess a file's encoding. Raises StudioError if the file is too large, or declares an unknown one.

    `legacy` is the encoding of the file's neighbours. With `head_only`, all but UTF-16 and UTF-32 is taken as UTF-8.
    """
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        size_bytes = file.seek(0, os.SEEK_END)
    if size_bytes > MAX_LABEL_BYTES:
        raise too_large(path, show_bytes(MAX_LABEL_BYTES))
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    if head.count(0) > len(head) // 8:  # In UTF-16, one byte of each ASCII character is zero.
        is_little_endian = head[1::2].count(0) > head[::2].count(0)
        return "utf-16-le" if is_little_endian else "utf-16-be"
    if head_only or (len(head) < _HEAD_BYTES and head.isascii()):
        return "utf-8"
    return _utf8_or_legacy_encoding(path, head, legacy)


def _utf8_or_legacy_encoding(path: Path, head: bytes, legacy: str | None) -> str:
    invalid_block = _first_invalid_utf8_block(path)
    is_valid_utf8 = invalid_block is None
    # 猫 in GBK is also è in UTF-8, so a file with only such pairs follows its declaration or its neighbours.
    if is_valid_utf8 and max(head) >= _UTF8_THREE_BYTE_LEAD:
        return "utf-8"
    declared = _declared_legacy_encoding(path, head)
    if declared:
        return "utf-8" if is_valid_utf8 and declared == "cp1252" else declared
    if invalid_block is not None:
        return legacy or _guess_legacy_encoding(invalid_block)
    if legacy and legacy != "cp1252":
        return legacy
    return "gb18030" if _is_likelier_gbk(head) else "utf-8"


def shared_legacy_encoding(paths: Sequence[Path]) -> str | None:
    """The encoding of those files of a set that are not UTF-8. One file alone holds too little text to tell."""
    blocks = []
    for path in sample_evenly(paths, ENCODING_SAMPLE_FILES):
        block = _first_invalid_utf8_block(path) if path.is_file() else None
        if block and b"\0" not in block:
            blocks.append(block)
    return _guess_legacy_encoding(b"\n".join(blocks)) if blocks else None


def is_utf8(path: Path) -> bool:
    return _first_invalid_utf8_block(path) is None


def _first_invalid_utf8_block(path: Path) -> bytes | None:
    decoder = codecs.getincrementaldecoder("utf-8")()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            try:
                decoder.decode(block, final=len(block) < _BLOCK_BYTES)
            except UnicodeDecodeError:
                return block
    return None


def _superset_of(encoding: str) -> str:
    """Python's name for an encoding, or for the larger one that stands in for it. Raises LookupError."""
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def _declared_legacy_encoding(path: Path, head: bytes) -> str | None:
    """The encoding in an XML declaration, unless that is Unicode or ASCII."""
    declaration = _XML_DECLARATION.match(head)
    if not declaration:
        return None
    name = declaration[1].decode()
    try:
        encoding = _superset_of(name)
    except LookupError as error:
        raise unreadable(path, tr_lazy("There is no encoding called “{name}”.", name=name), line=1) from error
    return None if encoding.startswith(("utf", "ascii")) else encoding


def _guess_legacy_encoding(data: bytes) -> str:
    """The encoding of bytes that are not valid UTF-8."""
    as_utf8 = data.decode(errors="replace")
    valid_count = len(re.findall("[\u0080-\ufffc]", as_utf8))
    invalid_count = as_utf8.count("\ufffd")
    if valid_count > _MIN_VALID_PER_INVALID * invalid_count:
        return "utf-8"  # With a few bad bytes, which reading will point at.

    import chardet

    non_ascii = b"\n".join(line for line in data.splitlines() if not line.isascii())
    guess = chardet.detect(non_ascii, include_encodings=_LEGACY_ENCODINGS, no_match_encoding="cp1252")
    return _superset_of(guess["encoding"] or "utf-8")  # None means binary, which reading will point at.


def _is_likelier_gbk(utf8: bytes) -> bool:
    """Whether valid UTF-8 is better read as a few Chinese characters: a lone è as 猫, or ë beside Ƥ as 毛 and 皮."""
    text = utf8.decode(errors="ignore")
    letters = set(re.findall("[^\0-\x7f]", text))
    if not 0 < len(letters) <= _MAX_AMBIGUOUS_LETTERS:
        return False
    is_part_of_a_word = re.search("[A-Za-z0-9][^\0-\x7f]|[^\0-\x7f][A-Za-z0-9]", text)
    if is_part_of_a_word:
        return False
    if any(letter.encode()[1] < _GB2312_MIN_TRAIL_BYTE for letter in letters):
        return False
    has_rare_letter = any("\u0100" <= letter < "\u0370" for letter in letters)  # Between Latin-1 and Greek.
    return has_rare_letter or letters == {"è"}
