"""Names for exported files. Stored names are untrusted, and no two may be the same file on any system."""

import re
import unicodedata

from ..labels.listing import has_image_suffix
from ..model.files import safe_name

_MAX_PATH_PARTS = 6
_LABEL_FILE = re.compile(r"\.(xml|txt|pbtxt)$", re.IGNORECASE)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _folder_name(name: str) -> str:
    """A name for a folder that no image or label file can have."""
    name = safe_name(name)
    return f"{name}_" if has_image_suffix(name) or _LABEL_FILE.search(name) else name


def split_name(stored: str, fallback: str) -> tuple[list[str], str, str]:
    """The folders, stem and image extension of a stored name, with nothing that leads elsewhere."""
    parts = [safe_name(part) for part in re.split(r"[/\\]", stored) if part.strip(". ")]
    *folders, base = parts[-_MAX_PATH_PARTS:] or [fallback]
    stem, _, extension = base.rpartition(".") if has_image_suffix(base) else (base, "", "")
    return folders, stem, extension


class FileNames:
    """Hands out paths that differ in more than case, the form of accents, or extension.

    No folder in them is called `reserved_folder`.
    """

    def __init__(self, reserved_folder: str | None) -> None:
        self._reserved_folder = reserved_folder
        self._uses: dict[str, int] = {}
        self._spellings: dict[str, str] = {}
        self._class_folders: dict[str, str] = {}

    def _unused(self, wanted: str) -> str:
        name = wanted
        while _folded(name) in self._uses:
            self._uses[_folded(wanted)] += 1
            name = f"{wanted}-{self._uses[_folded(wanted)]}"
        self._uses[_folded(name)] = 1
        return name

    def reserve(self, folders: list[str], stem: str, extension: str) -> str:
        """A path that no other file has. A folder keeps the spelling in which it came first."""
        path = ""
        for folder in folders:
            path += f"{folder}_/" if folder == self._reserved_folder else f"{_folder_name(folder)}/"
            path = self._spellings.setdefault(_folded(path), path)
        return f"{self._unused(path + stem)}.{extension}"

    def class_folder(self, title: str) -> str:
        """The folder for a class. `Cat` and `cat` must stay two classes on Windows too."""
        if title not in self._class_folders:
            self._class_folders[title] = self._unused(_folder_name(title))
        return self._class_folders[title]
