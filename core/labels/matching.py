"""Finding the image that a label names, through indexes of the folder."""

import os
import posixpath
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct

from ..model.language import Text, tr_lazy
from .listing import Listing, has_image_suffix
from .splits import same_split, split_of_folders

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|\w+://")
_LABEL_FOLDERS = ("labels", "label", "annotations", "annotation", "xml", "xmls")
_IMAGE_FOLDERS = ("images", "image", "jpegimages", "img", "imgs")


class Match(Struct, frozen=True, gc=False):
    """`image` counts into the listing, or is -1. A code with an image is a note; without, the cause."""

    image: int
    code: str = ""
    message: Text = ""


def _fold(name: str) -> str:
    return (name if name.isascii() else unicodedata.normalize("NFC", name)).casefold()


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if has_image_suffix(name) else name


class _Index:
    """From a key to the images that have it, as sorted hashes: 12 bytes an image."""

    def __init__(self, names: list[str], key: Callable[[str], str]) -> None:
        import numpy as np

        hashes = np.fromiter(map(hash, map(key, names)), np.int64, len(names))
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._images = array("q", hashes[order].tobytes()), array("i", order.astype(np.int32).tobytes())

    def get(self, key: str) -> "array[int]":
        """At most 256, as a name like 1.jpg may be in every folder."""
        wanted = hash(key)
        first = bisect_left(self._hashes, wanted)
        return self._images[first : bisect_left(self._hashes, wanted + 1, first, min(first + 256, len(self._hashes)))]


class Matcher:
    def __init__(self, listing: Listing) -> None:
        self.names = listing.images
        self.outside_folders: set[str] = set()
        self._listing = listing
        self._root = listing.root
        self._real_root = os.path.realpath(listing.root)
        self._exact = {name: image for image, name in enumerate(self.names)}
        self._tails = cache(self._index_of_tails)
        self._places = cache(self._folders_as_written)
        self._inside = cache(self._prefix_inside)

    def find(self, written: str, label_folder: str) -> Match:
        name = written.replace("\\", "/").removeprefix("./")
        if "./" in name or "//" in name[7:]:
            name = posixpath.normpath(name)
        # Labels inside the image folder speak of their own neighbours first.
        if (prefix := self._inside(label_folder)) and (image := self._listed(prefix + name)) >= 0:
            return Match(image)
        if (image := self._exact.get(name, -1)) >= 0:
            return Match(image)
        folder, _, base = name.rpartition("/")
        for place in self._places(folder, label_folder):
            if os.path.isfile(path := os.path.join(place, base)):
                return self._as_written(path, name)
        return self._by_tail(name, label_folder)

    def find_for_label_file(self, label_file: str, declared: str | None) -> Match:
        """The image named like the label file; failing that, the one that the file declares."""
        own = os.path.splitext(label_file)[0].replace("\\", "/")
        declared = declared and declared.replace("\\", "/")
        match = self._named_like(own, declared.rpartition("/")[2] if declared else "")
        if not declared:
            return match
        if match.image < 0:
            other = self.find(declared, os.path.dirname(label_file))
            return other if other.image >= 0 or match.code == "image-missing" else match
        found = self.names[match.image]
        if _fold(_stem(declared.rpartition("/")[2])) != _fold(_stem(found.rpartition("/")[2])):
            message = tr_lazy("The file names “{name}”; “{found}”, named like it, is used.", name=declared, found=found)
            return Match(match.image, "name-matched", message)
        return match

    def knows(self, name: str) -> bool:
        """Whether any image has this name, in whatever folder and with whatever extension."""
        return name.removeprefix("./") in self._exact or bool(
            self._tails(1).get(_fold(_stem(name.replace("\\", "/").rpartition("/")[2])))
        )

    def could_name_image(self, text: str) -> bool:
        return has_image_suffix(text) or self.knows(text)

    def _listed(self, name: str) -> int:
        return self._exact.get(name, -1)

    def _index_of_tails(self, depth: int) -> _Index:
        return _Index(self.names, lambda name: _fold(_stem("/".join(name.rsplit("/", depth)[-depth:]))))

    def _prefix_inside(self, folder: str) -> str | None:
        """A folder's path from the image folder, "" or ending in "/"; None if it is not in there."""
        for path, root in ((folder, str(self._root)), (os.path.realpath(folder), self._real_root)):
            if Path(path).is_relative_to(root):
                return "".join(f"{part}/" for part in Path(path).relative_to(root).parts)
        return None

    def _folders_as_written(self, folder: str, label_folder: str) -> list[str]:
        bases: list[str | Path] = [self._root, label_folder, *(self._root.parents[:3] if folder else ())]
        places = dict.fromkeys(os.path.normpath(os.path.join(base, folder)) for base in bases)
        return [place for place in places if os.path.isdir(place)]

    def _as_written(self, path: str, name: str) -> Match:
        folder, base = os.path.split(path)
        if (prefix := self._inside(folder)) is not None:
            if (image := self._listed(prefix + base)) >= 0:
                return Match(image)
            # Where the file system ignores case, this may be a listed file under another spelling.
            for image in self._tails(1).get(_fold(_stem(base))):
                if _fold(self.names[image]) == _fold(prefix + base) and self._is(image, path):
                    return self._loose(image, name)
            self._exact[prefix + base] = len(self.names)  # Hidden, or with an extension that we do not list.
            self.names.append(prefix + base)
            return Match(len(self.names) - 1)
        if (linked := self._by_tail(name, "")).image >= 0 and self._is(linked.image, path):
            return linked
        self.outside_folders.add(folder)
        return Match(
            -1, "image-outside", tr_lazy("“{name}” is in {folder}, outside the image folder.", name=name, folder=folder)
        )

    def _is(self, image: int, path: str) -> bool:
        ours = self._root / self.names[image]
        return ours.exists() and ours.samefile(path)

    def _loose(self, image: int, name: str) -> Match:
        return Match(
            image, "name-matched", tr_lazy("“{name}” was taken to mean “{found}”.", name=name, found=self.names[image])
        )

    def _longest_tail(self, parts: list[str]) -> tuple[list[int], int]:
        """The images that share the most trailing parts with a path, and how many."""
        images: list[int] = []
        for depth in range(1, len(parts) + 1):
            if not (deeper := self._tails(depth).get(_fold(_stem("/".join(parts[-depth:]))))):
                return images, depth - 1
            images = list(deeper)
        return images, len(parts)

    def _by_tail(self, name: str, label_folder: str) -> Match:
        parts = [part for part in name.split("/") if part != ".."] or [""]
        images, depth = self._longest_tail(parts)
        if has_image_suffix(name) and not images:  # Roboflow and others keep the old extension: a.jpg.png.
            images = list(self._tails(1).get(_fold(parts[-1])))
        if depth < len(parts) and (whole := self._listed("/".join(parts[-depth:]))) >= 0:
            images = [whole]
        elif depth < len(parts) and _fold(parts[-depth - 1]) in self._listing.folder_names:
            images = [image for image in images if self.names[image].count("/") < depth]  # cat/1 is never dog/1.
        images = [image for image in images if not self._in_other_split(image, parts[:-1])]
        spelt = [image for image in images if self.names[image].rpartition("/")[2] == parts[-1]]
        images = spelt or [image for image in images if _fold(self.names[image]).endswith(_fold(parts[-1]))] or images
        if len(images) > 1 and label_folder:
            images = self._nearest(images, label_folder)
        if len(images) != 1:
            return self._failure(name, images)
        fits_whole = depth == len(parts) or self.names[images[0]].count("/") < depth or bool(_ABSOLUTE.match(name))
        return Match(images[0]) if spelt and fits_whole else self._loose(images[0], name)

    def _nearest(self, images: list[int], label_folder: str) -> list[int]:
        """train/labels.csv means train/images/1.jpg, not val/images/1.jpg."""
        prefix = self._inside(label_folder)
        return [image for image in images if prefix and self.names[image].startswith(prefix)] or images

    def _in_other_split(self, image: int, folders: list[str]) -> bool:
        theirs = split_of_folders(reversed(folders[-3:]))
        ours = theirs and split_of_folders(self.names[image].split("/")[:-1])
        return bool(ours and theirs and not same_split(ours, theirs))

    def _named_like(self, own: str, declared: str) -> Match:
        *folders, stem = own.split("/")
        spellings = [folders] + [
            [*folders[:place], *([name] if name else []), *folders[place + 1 :]]
            for place, folder in list(enumerate(folders))[-4:]
            if folder.lower() in _LABEL_FOLDERS
            for name in (*_IMAGE_FOLDERS, "")
        ]
        if stem.startswith("gt_") and not self.knows(stem):  # ICDAR's habit.
            stem = stem.removeprefix("gt_")
        stem += "" if has_image_suffix(stem) else ".jpg"  # Any extension: only the last one is ever dropped.
        images = list(self._tails(1).get(_fold(_stem(stem))))
        if len(images) > 1:
            tails = [self._longest_tail([*spelling, stem]) for spelling in spellings]
            images, depth = max(tails, key=lambda tail: (tail[1], -len(tail[0])))
            images = [image for image in images if self.names[image].count("/") < depth] or images
        images = [image for image in images if not self._in_other_split(image, folders)]
        for name in (declared, own.rpartition("/")[2]):
            images = [image for image in images if self.names[image].rpartition("/")[2] == name] or images
        return Match(images[0]) if len(images) == 1 else self._failure(own.rpartition("/")[2], images)

    def _failure(self, name: str, images: list[int]) -> Match:
        if not images:
            return Match(-1, "image-missing", tr_lazy("“{name}” is not in the image folder.", name=name))
        candidates = ", ".join(self.names[image] for image in images[:10])
        return Match(
            -1, "image-ambiguous", tr_lazy("“{name}” could be any of {candidates}.", name=name, candidates=candidates)
        )
