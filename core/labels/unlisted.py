"""Accounting for the images that a listing passes over: hidden ones, those without an image's extension, and unsafe
entries of an archive.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model import disk
from ..model.encodings import excerpt, is_unicode
from ..model.files import printable
from ..model.language import tr_lazy
from ..model.problem import Problem
from .context import ParseContext
from .listing import Listing, has_image_suffix

# JPEG, PNG, GIF, WebP, TIFF, BMP, HEIF and AVIF, JPEG 2000.
_IMAGE_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}|.{4}ftyp(hei[cx]|mif1|avif)|\0\0\0\x0cjP  ",
    re.DOTALL,
)
_SIGNATURE_BYTES = 12
_TEXT_SUFFIXES = (".txt", ".xml", ".json")
_FILES_TO_TRY = 200  # If so many files with one suffix are no images, the others are not opened.
_MAX_HIDDEN_FILES = 20_000


def is_image_by_content(path: Path) -> bool:
    """Whether a file starts as an image does. Raises OSError, as for a broken link."""
    if disk.is_special(path) or path.suffix.lower() in _TEXT_SUFFIXES:
        return False
    with disk.open_file(path) as file:
        return bool(_IMAGE_SIGNATURE.match(file.read(_SIGNATURE_BYTES)))


def cannot_open(path: Path, error: OSError) -> Problem:
    message = tr_lazy("This link leads nowhere.") if os.path.islink(path) else error.strerror or ""
    return Problem(code="file-error", message=message, file=printable(str(path)))


def unlisted_images(context: ParseContext) -> Iterator[Problem]:
    """A problem for each such image that no label has taken, for each hidden folder of them, and for each broken link."""
    listing = context.listing
    reported = {note.file for note in context.notes}
    misses_by_suffix: dict[str, int] = defaultdict(int)
    for name in _unlisted_names(listing):
        suffix = name.rpartition("/")[2].rpartition(".")[2] if "." in name else ""
        if misses_by_suffix[suffix] >= _FILES_TO_TRY or context.matcher.has_image(name):
            continue
        path = listing.root / name
        if str(path) in reported:
            continue
        try:
            problem = _problem_of(context, name)
        except OSError as error:
            problem = cannot_open(path, error)
        if problem:
            yield problem
        else:
            misses_by_suffix[suffix] += 1


def archive_problems(paths: Iterable[Path]) -> Iterator[Problem]:
    """The entries that are not read, and a guess at the names' encoding, for each archive that these paths lead into."""
    for archive in dict.fromkeys(found[0] for found in map(disk.in_archive, paths) if found):
        for name, reason in archive.skipped:
            yield Problem("entry-skipped", reason, file=archive.path, image=name)
        if not is_unicode(archive.names_encoding):
            message = tr_lazy(
                "The names in the archive are read as {encoding}: “{sample}”. If that is garbled, unpack it first.",
                encoding=archive.names_encoding,
                sample=excerpt(archive.names_sample, archive.names_encoding),
            )
            yield Problem("guess-uncertain", message, file=archive.path)


def _unlisted_names(listing: Listing) -> Iterator[str]:
    yield from listing.passed_over
    for folder, names in listing.other_files.items():
        yield from (folder + name for name in names if not name.endswith(_TEXT_SUFFIXES))


def _problem_of(context: ParseContext, name: str) -> Problem | None:
    path = context.listing.root / name
    if disk.is_folder(path) and not disk.is_zip(path):
        hidden = Listing(path, limit=_MAX_HIDDEN_FILES)
        if all(context.matcher.has_image(f"{name}/{image}") for image in hidden.images):
            return None
        message = tr_lazy("This folder is hidden, so its images are left out. Rename it to include them.")
    elif not is_image_by_content(path) and not has_image_suffix(name):
        return None
    elif path.name.startswith("."):
        message = tr_lazy("This image is hidden, and no label names it. Rename it to include it.")
    else:
        message = tr_lazy("This file is an image, though not by its extension, and no label names it.")
    return Problem(code="image-unlabelled", message=message, image=printable(name))
