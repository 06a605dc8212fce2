"""What a label format is, and what its reader is given."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from ..model import disk
from ..model.encodings import GUESSED_ENCODING, SAMPLE_SETTING, Guess, decode_text, excerpt, guess_encoding, is_unicode
from ..model.errors import StudioError, UsageError
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.label_row import LabelRow
from ..model.language import Text, tr_lazy
from ..model.problem import MAX_QUOTED_CHARACTERS, Problem
from ..model.progress import Progress
from ..model.stage_options import ReadOptions
from .encoding import SetEncodings, sample_file, sample_set
from .fields import Ledger
from .kept import KeptColumns
from .listing import Listing
from .matching import Matcher
from .text import read_lines, require_label_size

T = TypeVar("T")

FORMATS_WITHOUT_FILES = ("folders", "filename", "none")


class Source(NamedTuple):
    """Labels in one format: the file at `path` or, for a format with a file per image, the `files` under it."""

    format: str
    path: Path
    files: Sequence[str] = ()


def stamp(path: str | Path) -> tuple[int, int]:
    """A file's size in bytes and modification time in nanoseconds, to tell later if it has changed. Zeros if it is gone."""
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


@dataclass
class ParseContext:
    """The state of one parse. Readers get their text from it, and leave in it what they learn about the whole set."""

    options: ReadOptions
    listing: Listing
    matcher: Matcher
    task: str = "detection"  # What the labels turned out to be for.
    multi_label: bool = False  # Whether some row has several classes.
    own_ids: dict[str, int] = field(default_factory=dict)  # The class ids that the label files give, by class name.
    settings: dict[str, Any] = field(default_factory=dict)  # The values used, guessed or not, by option name.
    details: LabelDetails = NO_DETAILS
    offers: set[str] = field(default_factory=set)  # As in DetectedFormat.
    sources: Sequence[Source] = ()  # All that are being read, once they are chosen.
    progress: Progress = field(default_factory=Progress)  # For a reader that has long work to do before its first row.
    column_titles: list[str] = field(default_factory=list)
    kept_indices: list[int] = field(default_factory=list)  # Of a table's kept columns and its group column.
    notes: list[Problem] = field(default_factory=list)  # Problems that belong to no row.
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)  # The `stamp` of each file read, by path.
    ledger: Ledger = field(default_factory=Ledger)
    after_reading: Callable[[], None] | None = None  # A check that must wait until the source's `settings` are known.
    _guess_in_set: Callable[[Path], Guess] | None = None  # While a set with a file per image is being read.
    _noted_encodings: set[str] = field(default_factory=set)
    _remembered: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def kept(self) -> KeptColumns:
        return KeptColumns(self.options)

    def for_trial(self, options: Mapping[str, Any]) -> "ParseContext":
        """A context in which to try a reading with these options. What is learnt there does not come back here."""
        trial_options = replace(self.options, **options)
        return ParseContext(trial_options, self.listing, self.matcher, _remembered=self._remembered)

    def remember(self, key: object, compute: Callable[[], T]) -> T:
        """The result of slow work, which is done once for this parse and all its trials."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: T = self._remembered[key]
        return result

    def record_stamp(self, path: Path) -> None:
        """Remember that the labels depend on this file. `encoding` and `lines` do so by themselves."""
        watched = disk.on_disk(path)
        self.stamps[str(watched)] = stamp(watched)

    def encoding(self, path: Path) -> str:
        """The encoding to read a file with: the job's, or else a guess. Raises StudioError if the file is too large."""
        self._admit(path)
        if self._guess_in_set:
            guess = self._guess_in_set(path)
        elif self.options.encoding:
            guess = Guess(self.options.encoding, self._sample(path))
        else:
            guess = guess_encoding(self._sample(path))
        self._report_encoding(guess, path)
        return guess.encoding

    def class_file_encoding(self, path: Path) -> str:
        """Like `encoding`, but the job's holds only if it decodes the file, which often comes from another program."""
        self._admit(path)
        sample = self._sample(path)
        named = self.options.encoding
        guess = Guess(named, sample) if named and decode_text(sample, named) else guess_encoding(sample)
        self._report_encoding(guess, path)
        return guess.encoding

    def _admit(self, path: Path) -> None:
        if disk.split_at_archive(path):
            self.record_stamp(path)
            size = disk.file_size(path)
        else:
            size, _ = self.stamps[str(path)] = stamp(path)
        require_label_size(path, size)

    def _sample(self, path: Path) -> bytes:
        return self.remember(("encoding sample", path), lambda: sample_file(path))

    def _report_encoding(self, guess: Guess, path: Path) -> None:
        """Note each guess but Unicode once. `settings` keeps the first such, or else the first with a sample."""
        encoding, sample = guess
        is_doubtful = not is_unicode(encoding) and encoding != self.options.encoding
        if is_doubtful and encoding not in self._noted_encodings:
            message = tr_lazy(GUESSED_ENCODING, encoding=encoding, sample=excerpt(sample, encoding))
            self.note("guess-uncertain", message, path)
            if not self._noted_encodings:
                self.settings.pop(SAMPLE_SETTING, None)
            self._noted_encodings.add(encoding)
        if SAMPLE_SETTING not in self.settings:
            self.settings["encoding"] = self.options.encoding or encoding
            if sample:
                self.settings[SAMPLE_SETTING] = sample

    def lines(self, path: Path) -> Iterator[tuple[int, str]]:
        """The number, from 1, and the text of each line that is not blank."""
        for line, text in enumerate(read_lines(path, self.encoding(path)), 1):
            if text and not text.isspace():
                yield line, text.rstrip("\n")

    def note(self, code: str, message: Text, path: Path | None = None, line: int | None = None) -> None:
        """Report a problem that belongs to no row."""
        file = str(path) if path else None
        self.notes.append(Problem(code=code, message=message, file=file, line=line))

    def note_comment(self, text: str, path: Path, line: int) -> None:
        """Report that a line was passed over as a title or a comment."""
        message = tr_lazy("A title or comment: {text}", text=text[:MAX_QUOTED_CHARACTERS])
        self.note("row-ignored", message, path, line)

    def declare_classes(self, ids: Mapping[str, int]) -> None:
        """Add the class ids that a label file gives.

        Where two files disagree, the first wins and the names decide: a new class whose id is taken gets a free one.
        """
        taken = set(self.own_ids.values())
        for name, class_id in ids.items():
            if name in self.own_ids:
                continue
            if class_id in taken:
                class_id = max(*taken, *ids.values()) + 1
            self.own_ids[name] = class_id
            taken.add(class_id)

    def read_each_file(self, source: Source, read_file: "FileReader") -> Iterator[LabelRow]:
        """The rows of a source with a file per image, each with its `file` set.

        A broken file costs only its own image. A file without rows stands for an image without boxes.
        """
        self._guess_in_set = self._guesser_for(source)
        for file in source.files:
            try:
                rows = list(read_file(self, Path(file))) or [LabelRow()]
            except StudioError as error:
                rows = [_unreadable_row(error.problem.unworded, error.problem.line)]
            except OSError as error:
                rows = [_unreadable_row(error.strerror or str(error))]
            for row in rows:
                row.file = file
                yield row
        self._guess_in_set = None

    def _guesser_for(self, source: Source) -> Callable[[Path], Guess]:
        """What gives each file of a set its encoding. A trial, which reads fewer of the files, has its own."""
        key = ("set encoding", self.options.encoding, source.path, *source.files[:1], len(source.files))
        if self.options.encoding:
            named = Guess(self.options.encoding, self.remember(key, lambda: sample_set(source.files)))
            return lambda _: named
        return self.remember(key, lambda: SetEncodings(source.files)).guess


FileReader = Callable[[ParseContext, Path], Iterable[LabelRow]]


def _unreadable_row(message: Text, line: int | None = None) -> LabelRow:
    row = LabelRow(line=line)
    row.note("row-unreadable", message)
    return row


def _with_kept_columns(context: ParseContext, source: Source, rows: Iterable[LabelRow]) -> Iterator[LabelRow]:
    """The rows with their `meta` and `group`. Raises UsageError if no row has had one of the job's columns."""
    kept = context.kept
    if context.options.target_columns and source.format not in ("table", "list"):
        message = tr_lazy("Columns to predict[[ (--target-column)]] need a table, or a list of JSON objects.")
        raise UsageError(message, file=source.path)
    if context.options.target_columns and context.options.label_pattern:
        raise UsageError(
            tr_lazy("Values come either from a pattern[[ (--label-pattern)]] or from columns[[ (--target-column)]].")
        )
    row = None
    for row in rows:
        kept.fill_from_items(row, context.ledger.items)
        if row.name or row.file:  # A row of units or totals is never written.
            kept.widen_types(row)
        types = kept.types
        if types != context.details.meta:  # At once, since a preview takes only the first rows.
            context.details = replace(context.details, meta=types)
        yield row
    if row:
        kept.require_found(source.path)
    if rounding := kept.rounding():
        context.note("guess-uncertain", rounding, source.path)


class Reading(NamedTuple):
    """One way in which a format could read a source.

    `options` are the job's options that choose it, beside the format's name. `support` is what the file itself says for
    or against it, by its titles or the pattern of its numbers, in the points of `evidence`: 0 is plausible, and -3 is
    about twenty times less so. How the rows then fit the images is scored by `evidence`, and is no part of it.
    """

    title: Text
    options: Mapping[str, Any] = {}
    support: float = 0
    needs_consent: bool = False  # Then it is offered to the user, but never taken unasked.


class LabelFormat(NamedTuple):
    """One label format: how to recognise it and how to read it.

    `sniff` gets a file's path and its first 64 kB as text, and must be cheap. `read` reports a bad row as a note on that
    row, and raises StudioError only if the whole source is unreadable. It sets the context's task before the row that
    needs it, and is done with an image's fields before it gives the next image's row.

    A format whose files can be mistaken has `readings`, which gives those that are possible for a source, if any. They
    compete with each other, and with those of the other formats that have the same `file_suffix`.
    """

    name: str
    sniff: Callable[[Path, str], bool]
    read: Callable[[ParseContext, Source], Iterable[LabelRow]]
    file_suffix: str | None = None  # Set for a format with one file per image.
    readings: Callable[[ParseContext, Source], Iterable[Reading]] | None = None

    def rows(self, context: ParseContext, source: Source) -> Iterator[LabelRow]:
        """The rows that `read` gives, each with the fields that it left unused."""
        open_items = context.ledger.items
        rows = self.read(context, source)
        for row in _with_kept_columns(context, source, rows) if context.kept.is_asked else rows:
            if open_items:
                row.unused += context.ledger.settle()
            yield row
        if context.after_reading:
            context.after_reading()
            context.after_reading = None
