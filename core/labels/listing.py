"""One walk over a folder: its images, and the other files that might be labels."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..model import disk
from ..model.errors import StudioError
from ..model.files import printable
from ..model.manifest import MANIFEST_NAME, read_manifest
from ..model.progress import Progress

IMAGE_EXTENSIONS = (
    "jpg", "jpeg", "jpe", "jfif", "png", "bmp", "gif", "webp", "tif", "tiff", "avif", "heic", "heif", "ppm", "pgm", "jp2",
)  # fmt: skip
_IMAGE_SUFFIXES = tuple(f".{extension}" for extension in IMAGE_EXTENSIONS)
_SYSTEM_NAMES = {
    "__macosx",
    "thumbs.db",
    "desktop.ini",
    "@eadir",
    "$recycle.bin",
    "system volume information",
    "__pycache__",
}
# Hidden files and folders that systems and tools make. They may hold images, but never the user's only copy.
_HIDDEN_LITTER = re.compile(
    r"\.(_.*|ds_store|git|svn|hg|dvc|venv|cache|idea|vscode|ipynb_checkpoints|appledouble|thumbnails|@__thumb"
    r"|trash(es|-\d+)?|spotlight-v100|fseventsd|temporaryitems)",
    re.IGNORECASE | re.DOTALL,
)


def has_image_suffix(name: str) -> bool:
    return name.lower().endswith(_IMAGE_SUFFIXES)


def _own_output(folder: Path, names: list[str]) -> set[str]:
    """The names of the files in `folder` that an earlier conversion wrote, which are never labels."""
    output_names = set()
    for name in names:
        if not name.endswith(MANIFEST_NAME):
            continue
        with suppress(StudioError):  # A damaged manifest is reported by whoever needs it.
            manifest = read_manifest(folder / name)
            if manifest:
                output_names |= {name, *manifest.file_names}
    return output_names


def files_in(folder: Path) -> list[Path]:
    """The files right in a folder, sorted, but for images, hidden files and our own output. Empty if it is unreadable."""
    with suppress(OSError):
        names = sorted(name for name, _ in disk.names_in(folder) if name[0] != "." and not has_image_suffix(name))
        output_names = _own_output(folder, names)
        return [folder / name for name in names if name not in output_names and disk.is_file(folder / name)]
    return []


class Listing:
    """The files under `root`, but for hidden files, system files and our own output.

    Names are relative to `root`, with "/", in sorted order. After `limit` files and folders the walk stops, and the
    listing is not `complete`.
    """

    def __init__(self, root: Path, progress: Progress | None = None, limit: int | None = None) -> None:
        self.root = root
        self.images: list[str] = []
        self.other_files: dict[str, list[str]] = {}  # Base names by folder, which is "" or ends in "/".
        self.folder_names: set[str] = set()  # The base name of every folder, case-folded.
        self.undecodable: set[str] = set()  # The images whose real names are not valid text.
        self.passed_over: list[
            str
        ] = []  # What is hidden and no litter, and other files whose names are not valid text.
        self.closed: list[OSError] = []  # An error for each folder that could not be listed.
        self.complete = True
        self._entries_left = limit or -1  # Counting down from -1 never reaches 0.
        for folder, names in self._walk(""):
            self._add_files(folder, names)
            if progress:
                progress.report("read")

    def as_incomplete(self) -> "Listing":
        """The same files, for a parse that is to give only its first rows."""
        listing = copy.copy(self)
        listing.complete = False
        return listing

    def _add_files(self, folder: str, names: list[str]) -> None:
        other_names = []
        for name in names:
            if not name.lower().endswith(_IMAGE_SUFFIXES):  # `has_image_suffix`, without a call for each file.
                other_names.append(name)
                continue
            image = folder + name
            if not image.isascii() and printable(image) != image:
                image = printable(image)
                self.undecodable.add(image)
            self.images.append(image)
        output_names = _own_output(self.root / folder, other_names)
        decodable_names = [name for name in other_names if printable(folder + name) == folder + name]
        if len(decodable_names) < len(other_names):
            self.passed_over += sorted(folder + name for name in {*other_names} - {*decodable_names})
        possible_labels = [name for name in decodable_names if name not in output_names]
        if possible_labels:
            self.other_files[folder] = possible_labels

    def _walk(self, folder: str, real_parents: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str]]]:
        """`folder` and each folder under it, with the names of its files. Links are followed."""
        real_path = disk.real_path(self.root / folder)
        links_back_up = real_path in real_parents  # Following it would never end.
        if links_back_up or not self.complete:
            return
        files, subfolders, hidden = self._scan(real_path)
        self.passed_over += [folder + name for name in hidden if not _HIDDEN_LITTER.fullmatch(name)]
        yield folder, files
        for name in subfolders:
            self.folder_names.add(name.casefold())
            yield from self._walk(f"{folder}{name}/", (*real_parents, real_path))

    def _scan(self, path: str) -> tuple[list[str], list[str], list[str]]:
        """The sorted names of a folder's files, its subfolders and what is hidden in it, as far as the limit allows."""
        files = []
        subfolders = []
        hidden = []
        try:
            for name, is_folder in disk.names_in(path):
                if name[0] == ".":
                    hidden.append(name)
                    continue
                if name.lower() in _SYSTEM_NAMES:
                    continue
                if is_folder:
                    subfolders.append(name)
                else:
                    files.append(name)
                self._entries_left -= 1
                if self._entries_left == 0:
                    self.complete = False
                    break
        except OSError as error:
            self.closed.append(error)
        return sorted(files), sorted(subfolders), sorted(hidden)
