"""Which encoding label files are in. chardet decides; this module chooses which bytes it is given, and how often."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..model import disk
from ..model.encodings import Guess, decode_text, guess_encoding, is_unicode
from .sampling import sample_evenly

BLOCK_BYTES = 1 << 16

_MAX_SAMPLE_WORDS = 2000
_MAX_SAMPLE_FILES = 200
_MAX_UNCUT_BYTES = 4096

_ASCII = bytes(range(0x80))
_WORD_BYTES = bytes(range(ord("0"), 0x100))  # A character of several bytes has none but these.
# Letters with a byte past ASCII among them. The next byte may be part of its character; in GB18030, even a digit.
_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+(?:[\x81-\xfe]\d[\x81-\xfe]\d|[\x80-\xff][@-~]?[A-Za-z]*)++")
_OPENING = re.compile(rb"[ -~]{0,80}")


def _sample_blocks(blocks: Iterable[bytes]) -> bytes:
    """The bytes that tell encodings apart: each word that is not ASCII, once and on a line of its own. Empty if none is.

    chardet is made for prose, and a table's numbers and repeats mislead it. The start of the first line comes before
    the words, since a file may name its encoding there.
    """
    opening = b""
    words: dict[bytes, None] = {}
    seen_bytes = _ASCII
    for block in blocks:
        if not words:
            if b"\0" in block:  # Text in units of two or four bytes cannot be cut into words.
                return block[:_MAX_UNCUT_BYTES]
            opening = opening or _first_line(block)
        new_bytes = block.translate(None, seen_bytes)
        if new_bytes:  # Searching every block of a million rows would take seconds.
            seen_bytes += bytes(set(new_bytes))
            words |= dict.fromkeys(_WORD.findall(block))
        if len(words) >= _MAX_SAMPLE_WORDS:
            break
    return b"\n".join([opening, *words, b""]) if words else b""


def _first_line(block: bytes) -> bytes:
    match = _OPENING.match(block)
    return match[0] if match else b""


def sample_file(path: Path) -> bytes:
    """The `_sample_blocks` of a whole file."""
    return _sample_blocks(_read_blocks(path))


def sample_head(path: Path) -> bytes:
    """The `_sample_blocks` of a file's first BLOCK_BYTES."""
    return _sample_blocks(islice(_read_blocks(path), 1))


def _read_blocks(path: str | Path) -> Iterator[bytes]:
    """A file in pieces that end between words, where they can."""
    rest = b""
    with disk.open_file(path) as file:
        while new_bytes := file.read(BLOCK_BYTES):
            data = rest + new_bytes
            is_last = len(new_bytes) < BLOCK_BYTES
            block = data if is_last else data.rstrip(_WORD_BYTES) or data
            rest = data[len(block) :]
            yield block
    if rest:
        yield rest


def sample_set(files: Sequence[str]) -> bytes:
    """The joined sample of some of a set's files."""
    return _sample_files(sample_evenly(files, _MAX_SAMPLE_FILES))


def _sample_files(files: Iterable[str]) -> bytes:
    def blocks() -> Iterator[bytes]:
        for file in files:
            with suppress(OSError):  # Reading the set will report it.
                yield from _read_blocks(file)

    return _sample_blocks(blocks())


class SetEncodings:
    """The encodings of a set with a file per image, where one file holds too little text and a call for each is slow.

    Such a set has often been through several editors, so it may have Unicode files beside those in one other encoding.
    """

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._guesses: dict[str, Guess] = {}  # By encoding.
        joined = guess_encoding(sample_set(files))
        if is_unicode(joined.encoding):
            self._guesses[joined.encoding] = joined
        else:  # A mix spoils the joined sample.
            self._ask_apart(sample_evenly(files, _MAX_SAMPLE_FILES))
        self._has_asked_about_all = False

    def guess(self, path: Path) -> Guess:
        """The guess for one of the files. One that the set's encodings do not decode is asked about by itself."""
        known = self._best_known(path)
        if known:
            return known
        own = guess_encoding(sample_file(path))
        if is_unicode(own.encoding):
            self._guesses.setdefault(own.encoding, own)
        elif all(map(is_unicode, self._guesses)) and not self._has_asked_about_all:
            self._has_asked_about_all = True  # The sample missed such files, and there may be more of them.
            self._ask_apart(self._files_not_decoded())
            return self._best_known(path) or own
        return own

    def _best_known(self, path: Path) -> Guess | None:
        """The set's guess that decodes a file. If several do, the shortest text wins, as a wrong one splits characters."""
        data = disk.read_bytes(path)
        best = None
        best_length = len(data) + 1
        for guess in self._guesses.values():
            text = decode_text(data, guess.encoding)
            if text and len(text) < best_length:
                best = guess
                best_length = len(text)
        return best

    def _files_not_decoded(self) -> Sequence[str]:
        files = []
        for file in self._files:
            with suppress(OSError):
                if not self._best_known(Path(file)):
                    files.append(file)
        return sample_evenly(files, _MAX_SAMPLE_FILES)

    def _ask_apart(self, files: Sequence[str]) -> None:
        """Ask about each file, and then about those together that are not Unicode. That answer wins a tie."""
        other_files = []
        for file in files:
            own = guess_encoding(_sample_files([file]))
            if is_unicode(own.encoding):
                self._guesses.setdefault(own.encoding, own)
            else:
                other_files.append(file)
        if other_files:
            joined = guess_encoding(_sample_files(other_files))
            self._guesses = {joined.encoding: joined} | self._guesses
