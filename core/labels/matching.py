"""Finding the image that a label names."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cache, partial
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ..model import disk
from ..model.language import Text, tr_lazy
from .listing import Listing, has_image_suffix
from .name_index import NameIndex, fold_case, lookup_key
from .name_search import NameSearch
from .target_names import INPUT_WORDS, folder_of, is_target_folder, words_in

_NO_IMAGE = -1
_ABSOLUTE_PATH_OR_URL = re.compile(r"/|[A-Za-z]:/|\w+://")
_URL_SCHEME_LENGTH = len("http://")
_PARENT_LEVELS = 3  # How far above the image folder a relative path may start.
_MAX_CANDIDATES_SHOWN = 10


class Match(Struct, frozen=True, gc=False):
    """The image that a name means: its position in `Matcher.names`, or -1 if there is none.

    `code` and `message` are a problem's. With an image they are a remark; without one, they say why.
    """

    image: int
    code: str = ""
    message: Text = ""


class Matcher:
    """Matches the names in labels with the images of a listing.

    `names` is the listing's own list of images, and grows when a label names a file that the listing passed over.
    `outside_folders` collects where labels found images outside the image folder.
    """

    def __init__(self, listing: Listing) -> None:
        self.names = listing.images
        self.outside_folders: set[str] = set()
        self._root = listing.root
        self._image_by_name = {name: image for image, name in enumerate(self.names)}
        self._index = NameIndex(self.names)
        self._search = NameSearch(listing, self._index, self._image_by_name)
        # Both ask the file system, and many rows ask the same. Cached methods would make a cycle that keeps all names.
        self._folders_on_disk = cache(partial(_find_folders_on_disk, listing.root))
        self._prefix_of = cache(partial(_find_prefix, listing.root, disk.real_path(listing.root)))

    def find(self, written: str, label_folder: str) -> Match:
        """The image meant by a name in a label file that is in `label_folder`.

        The name is tried as a path in the listing, then as a path on disk, and then by its last parts.
        """
        if "\\" in written and written in self._image_by_name:  # The listing escapes bytes that are no text.
            return Match(self._image_by_name[written])
        name = written.replace("\\", "/").removeprefix("./")
        if "./" in name or "//" in name[_URL_SCHEME_LENGTH:]:
            name = posixpath.normpath(name)
        # Labels inside the image folder speak of their own neighbours first.
        prefix = self._prefix_of(label_folder)
        image = self._image_by_name.get(prefix + name) if prefix else None
        if image is None:
            image = self._image_by_name.get(name)
        if image is not None:
            return Match(image)
        folder, _, base_name = name.rpartition("/")
        for folder_on_disk in self._folders_on_disk(folder, label_folder):
            path = os.path.join(folder_on_disk, base_name)
            if disk.is_file(path):
                return self._match_file(path, name)
        return self._match_tail(name, label_folder)

    def find_for_label_file(self, label_file: str, declared: str | None) -> Match:
        """The image named like the label file; failing that, the one whose name the file declares."""
        if has_image_suffix(label_file):  # A mask or a target image, which `pairing` has given its image or none.
            return Match(self._image_by_name.get(declared or "", _NO_IMAGE))
        *folders, stem = os.path.splitext(label_file)[0].replace("\\", "/").split("/")
        declared = (declared or "").replace("\\", "/")
        declared_base_name = declared.rpartition("/")[2]
        images = self._search.for_label_file(folders, stem, declared_base_name)
        if len(images) != 1:
            if declared:
                declared_match = self.find(declared, os.path.dirname(label_file))
                if declared_match.image != _NO_IMAGE or not images:
                    return declared_match
            return self._missing_or_ambiguous(stem, images)
        image = images[0]
        found = self.names[image]
        if declared and lookup_key(declared_base_name) != lookup_key(found.rpartition("/")[2]):
            message = tr_lazy("The file names “{name}”; “{found}”, named like it, is used.", name=declared, found=found)
            return Match(image, "name-matched", message)
        return Match(image)

    def knows(self, name: str) -> bool:
        """Whether any image has this name, in whatever folder and with whatever extension."""
        return self._search.knows(name)

    def has_image(self, name: str) -> bool:
        """Whether this is exactly the name of a listed image, or of a file that a label has named."""
        return name in self._image_by_name

    def could_name_image(self, text: str) -> bool:
        """Whether a text looks like an image's name, be that image here or not."""
        return has_image_suffix(text) or self._search.knows(text)

    def _match_file(self, path: str, name: str) -> Match:
        """The match for a name that leads to the existing file at `path`."""
        folder, base_name = os.path.split(path)
        prefix = self._prefix_of(folder)
        if prefix is None:
            return self._match_outside_file(path, name)
        relative_path = prefix + base_name
        if relative_path in self._image_by_name:
            return Match(self._image_by_name[relative_path])
        # Where the file system ignores case, this may be a listed file under another spelling.
        for image in self._index.find(lookup_key(base_name)):
            if fold_case(self.names[image]) == fold_case(relative_path) and self._is_same_file(image, path):
                return self._inexact_match(image, name)
        # It is hidden, or has an extension that we do not list.
        new_image = len(self.names)
        self.names.append(relative_path)
        self._image_by_name[relative_path] = new_image
        return Match(new_image)

    def _match_outside_file(self, path: str, name: str) -> Match:
        """A file outside the image folder matches only if a link in the image folder leads to it."""
        link = self._match_tail(name, label_folder="")
        if link.image != _NO_IMAGE and self._is_same_file(link.image, path):
            return link
        folder = os.path.dirname(path)
        self.outside_folders.add(folder)
        message = tr_lazy("“{name}” is in {folder}, outside the image folder.", name=name, folder=folder)
        return Match(_NO_IMAGE, "image-outside", message)

    def _match_tail(self, name: str, label_folder: str) -> Match:
        """The match for a name by its last parts, as for a path from another computer."""
        parts = [part for part in name.split("/") if part != ".."] or [""]
        images, shared_parts = self._search.for_path(parts)
        if len(images) > 1 and label_folder:
            images = self._prefer_inside(self._without_masks(images), label_folder)
        if len(images) != 1:
            return self._missing_or_ambiguous(name, images)
        image = images[0]
        found = self.names[image]
        same_base_name = found.rpartition("/")[2] == parts[-1]
        one_path_ends_the_other = shared_parts == len(parts) or found.count("/") < shared_parts
        if same_base_name and (one_path_ends_the_other or _ABSOLUTE_PATH_OR_URL.match(name)):
            return Match(image)
        return self._inexact_match(image, name)

    def _without_masks(self, images: list[int]) -> list[int]:
        """Those in a folder of images, if all the others are in a folder of masks, as annotations/trimaps is."""
        photos = [image for image in images if not is_target_folder(folder_of(self.names[image]))]
        are_named_as_images = all(words_in(folder_of(self.names[image])) & INPUT_WORDS for image in photos)
        return photos if photos and are_named_as_images else images

    def _prefer_inside(self, images: list[int], label_folder: str) -> list[int]:
        """Those under the label file's folder, if any: train/labels.csv means train/images/1.jpg, not val/images/1.jpg."""
        prefix = self._prefix_of(label_folder)
        if not prefix:
            return images
        return [image for image in images if self.names[image].startswith(prefix)] or images

    def _is_same_file(self, image: int, path: str) -> bool:
        image_path = self._root / self.names[image]
        return image_path.exists() and os.path.exists(path) and image_path.samefile(path)

    def _inexact_match(self, image: int, name: str) -> Match:
        message = tr_lazy("“{name}” was taken to mean “{found}”.", name=name, found=self.names[image])
        return Match(image, "name-matched", message)

    def _missing_or_ambiguous(self, name: str, images: list[int]) -> Match:
        if not images:
            return Match(_NO_IMAGE, "image-missing", tr_lazy("“{name}” is not in the image folder.", name=name))
        return Match(_NO_IMAGE, "image-ambiguous", could_be_any_of(name, (self.names[image] for image in images)))


def _find_prefix(root: Path, real_root: str, folder: str) -> str | None:
    """A folder's path from the image folder, "" or ending in "/". None if it is not in there."""
    prefix = None if _archive_of(folder) else _prefix_under(root, folder)  # A path in an archive has two spellings.
    if prefix is None:  # Links may still lead there.
        prefix = _prefix_under(real_root, disk.real_path(folder))
    return prefix


def _find_folders_on_disk(root: Path, folder: str, label_folder: str) -> list[str]:
    """The existing folders that the folder part of a name could mean, the likeliest first."""
    starts: list[str | Path] = [root, label_folder]
    if folder:
        starts += root.parents[:_PARENT_LEVELS]
    paths = [os.path.normpath(os.path.join(start, folder)) for start in starts]
    # An archive often lies beside the folder that it was made from, and a name means neither's files for the other.
    archive = _archive_of(root)
    return [path for path in dict.fromkeys(paths) if _archive_of(path) == archive and disk.is_folder(path)]


def _archive_of(path: str | Path) -> str | None:
    parts = disk.split_at_archive(path)
    return parts[0] if parts else None


def _prefix_under(root: str | Path, folder: str) -> str | None:
    path = Path(folder)
    if not path.is_relative_to(root):
        return None
    return "".join(f"{part}/" for part in path.relative_to(root).parts)


def could_be_any_of(name: str, candidates: Iterable[str]) -> Text:
    shown = ", ".join(islice(candidates, _MAX_CANDIDATES_SHOWN))
    return tr_lazy("“{name}” could be any of {candidates}.", name=name, candidates=shown)
