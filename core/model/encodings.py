"""The text encodings that label files are recognised in, and how a sample of a file looks in each."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .errors import StudioError
from .language import N_, Text

# By Python's name for each.
ENCODINGS = {
    "utf-8": N_("Unicode (UTF-8)"),
    "utf-16": N_("Unicode (UTF-16)"),
    "utf-16-le": N_("Unicode (UTF-16 LE)"),
    "utf-16-be": N_("Unicode (UTF-16 BE)"),
    "utf-32": N_("Unicode (UTF-32)"),
    "utf-32-le": N_("Unicode (UTF-32 LE)"),
    "utf-32-be": N_("Unicode (UTF-32 BE)"),
    "gb18030": N_("Simplified Chinese (GBK)"),
    "cp950": N_("Traditional Chinese (Big5)"),
    "cp932": N_("Japanese (Shift-JIS)"),
    "cp949": N_("Korean (Windows-949)"),
    "cp1250": N_("Central European (Windows-1250)"),
    "cp1251": N_("Cyrillic (Windows-1251)"),
    "cp1252": N_("Western European (Windows-1252)"),
}
SAMPLE_SETTING = "encoding_sample"  # The key in `DetectedFormat.settings` of the bytes that an encoding is judged by.
GUESSED_ENCODING = N_(
    "The text is read as {encoding}: “{sample}”. If that is garbled, name the encoding[[ (--encoding)]]."
)

_PRINTABLE_ASCII_OR_NEWLINE = re.compile("[ -~\n]")
_MAX_EXCERPT_CHARACTERS = 40
_CANDIDATES = ("ascii", "utf-8-sig", *ENCODINGS)
# The codec for those of chardet's answers that are not in ENCODINGS. None means "no text", which reading will point at.
_CODECS = {"ascii": "utf-8", "utf-8-sig": "utf-8", "big5hkscs": "cp950", None: "utf-8"}


class Guess(NamedTuple):
    """An encoding, and the sample that it was judged by."""

    encoding: str
    sample: bytes


@lru_cache(maxsize=200)
def guess_encoding(sample: bytes) -> Guess:
    """chardet's best answer, however unsure it is."""
    import chardet

    answer = chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"]
    return Guess(_CODECS.get(answer) or str(answer), sample)


class WrongEncoding(StudioError):
    """A file does not decode. `sample` has those of its bytes that an encoding is judged by."""

    sample = b""

    @classmethod
    def of(cls, message: Text, path: Path, line: int | None, sample: bytes) -> "WrongEncoding":
        error = cls(message, "labels-unreadable", path, line)
        error.sample = sample
        return error


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf")


def decode_text(data: bytes, encoding: str) -> str | None:
    """The text that the bytes are in this encoding, or None if they are no text in it."""
    try:
        text = data.decode(encoding)
    except UnicodeError:
        return None
    # Nearly any bytes decode as UTF-16, and UTF-16 decodes as nearly anything, but never to a label file's punctuation.
    is_text = "\0" not in text and _PRINTABLE_ASCII_OR_NEWLINE.search(text)
    return text if is_text else None


def excerpt(sample: bytes, encoding: str) -> str:
    """The first words of a sample that are not ASCII, as this encoding reads them. Empty if there are none."""
    words = sample.decode(encoding, "replace").replace("\ufeff", "").split()
    text = " ".join(word for word in words if not word.isascii())
    return text if len(text) <= _MAX_EXCERPT_CHARACTERS else f"{text[:_MAX_EXCERPT_CHARACTERS]}…"


def previews(sample: bytes) -> dict[str, str]:
    """The `excerpt` in each encoding that can decode the sample."""
    return {encoding: excerpt(sample, encoding) for encoding in ENCODINGS if decode_text(sample, encoding)}
