"""One walk over a folder: its images, and the other files that might be labels."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..model.errors import StudioError
from ..model.files import printable
from ..model.manifest import MANIFEST_NAME, read_manifest
from ..model.progress import Progress

IMAGE_EXTENSIONS = (
    "jpg", "jpeg", "jpe", "jfif", "png", "bmp", "gif", "webp", "tif", "tiff", "avif", "heic", "heif", "ppm", "pgm", "jp2",
)  # fmt: skip
_IMAGE_SUFFIXES = tuple(f".{extension}" for extension in IMAGE_EXTENSIONS)
_CLUTTER = {
    "__macosx",
    "thumbs.db",
    "desktop.ini",
    "@eadir",
    "$recycle.bin",
    "system volume information",
    "__pycache__",
}


def has_image_suffix(name: str) -> bool:
    return name.lower().endswith(_IMAGE_SUFFIXES)


def own_output(folder: Path, names: list[str] | None = None) -> set[str]:
    """The files in `folder` that we wrote ourselves, which are never labels."""
    ours = set()
    for name in os.listdir(folder) if names is None else names:
        if name.endswith(MANIFEST_NAME):
            with suppress(StudioError):  # A damaged manifest is reported by whoever needs it.
                if manifest := read_manifest(folder / name):
                    ours |= {name, *manifest.file_names}
    return ours


def files_in(folder: Path) -> list[Path]:
    """The files right in a folder, without clutter and our own output. None if it cannot be listed."""
    with suppress(OSError), os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries if not entry.name.startswith(".") and entry.is_file())
        ours = own_output(folder, names)
        return [folder / name for name in names if name not in ours and not has_image_suffix(name)]
    return []


class Listing:
    """Names are relative, with "/", in sorted order. With `limit`, the walk stops early and is not `complete`."""

    def __init__(self, root: Path, progress: Progress | None = None, limit: int | None = None) -> None:
        self.root = root
        self.images: list[str] = []
        self.others: dict[str, list[str]] = {}  # By folder, which is "" or ends in "/".
        self.folder_names: set[str] = set()
        self.undecodable: set[str] = set()
        self.closed: list[OSError] = []
        self.complete = True
        self._room = limit or -1
        for folder, names in self._walk(""):
            others = []
            for name in names:
                if not name.lower().endswith(_IMAGE_SUFFIXES):
                    others.append(name)
                elif (image := folder + name).isascii() or printable(image) == image:
                    self.images.append(image)
                else:
                    self.images.append(printable(image))
                    self.undecodable.add(printable(image))
            ours = own_output(root / folder, others)
            if others := [name for name in others if name not in ours and printable(folder + name) == folder + name]:
                self.others[folder] = others
            if progress:
                progress.report("read")

    def _walk(self, folder: str, above: tuple[str, ...] = ()) -> Iterator[tuple[str, list[str]]]:
        real = os.path.realpath(self.root / folder)
        if real in above or not self.complete:  # A link back up would never end.
            return
        files: list[str] = []
        folders: list[str] = []
        try:
            with os.scandir(real) as entries:
                for entry in entries:
                    if entry.name[0] != "." and entry.name.lower() not in _CLUTTER:
                        (folders if entry.is_dir() else files).append(entry.name)
                        self._room -= 1
                        if not self._room:
                            self.complete = False
                            break
        except OSError as error:
            self.closed.append(error)
        yield folder, sorted(files)
        for name in sorted(folders):
            self.folder_names.add(name.casefold())
            yield from self._walk(f"{folder}{name}/", (*above, real))
