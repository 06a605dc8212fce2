"""Narrowing down which images a name could mean, when it is not the path of any."""

from .listing import Listing, has_image_suffix
from .name_index import NameIndex, fold_case, lookup_key
from .splits import same_split, split_of_folders

_LABEL_FOLDERS = ("labels", "label", "annotations", "annotation", "xml", "xmls", "label_2", "labeltxt", "gt")
_IMAGE_FOLDERS = ("images", "image", "jpegimages", "img", "imgs", "image_2")
_LABEL_FOLDER_LEVELS = 4  # How far above a label file a folder such as "labels" is looked for.
_SPLIT_FOLDER_LEVELS = 3  # The same for a folder such as "train".


class NameSearch:
    """Gives the candidates for a name, as positions in the listing's images."""

    def __init__(self, listing: Listing, index: NameIndex, image_by_name: dict[str, int]) -> None:
        self._names = listing.images
        self._folder_names = listing.folder_names
        self._index = index
        self._image_by_name = image_by_name

    def knows(self, name: str) -> bool:
        """Whether any image has this name, in whatever folder and with whatever extension."""
        if name.removeprefix("./") in self._image_by_name:
            return True
        base_name = name.replace("\\", "/").rpartition("/")[2]
        return bool(self._index.find(lookup_key(base_name)))

    def for_path(self, parts: list[str]) -> tuple[list[int], int]:
        """The images whose path ends most like the one of these parts, and how many parts they share with it."""
        base_name = parts[-1]
        images, depth = self._index.find_longest_tail(parts)
        if not images and has_image_suffix(base_name):  # Roboflow and others keep the old extension: a.jpg.png.
            images = self._index.find(fold_case(base_name))
        if depth < len(parts):
            shared_tail = "/".join(parts[-depth:])
            differing_part = parts[-depth - 1]
            if shared_tail in self._image_by_name:
                images = [self._image_by_name[shared_tail]]
            elif fold_case(differing_part) in self._folder_names:  # cat/1 is never dog/1.
                images = self._within_depth(images, depth)
        images = self._not_in_other_split(images, parts[:-1])
        if same_base_name := self._with_base_name(images, base_name):
            return same_base_name, depth
        folded_base_name = fold_case(base_name)
        same_but_for_case = [image for image in images if fold_case(self._names[image]).endswith(folded_base_name)]
        return same_but_for_case or images, depth

    def for_label_file(self, folders: list[str], stem: str, declared_base_name: str) -> list[int]:
        """The images named like a label file, which is given as its folders and its name without the suffix.

        The name that the file declares for its image only decides between several of them.
        """
        image_name = stem
        if stem.startswith("gt_") and not self.knows(stem):  # ICDAR's habit.
            image_name = stem.removeprefix("gt_")
        if not has_image_suffix(image_name) or self._is_only_a_stem(image_name):
            image_name += ".jpg"  # Any extension will do: only the last one is ever dropped.
        images = self._index.find(lookup_key(image_name))
        if len(images) > 1:
            images = self._in_matching_folder(folders, image_name)
        images = self._not_in_other_split(images, folders)
        if len(images) > 1:
            images = self._with_base_name(images, declared_base_name) or images
            images = self._with_base_name(images, stem) or images
        return images

    def _is_only_a_stem(self, name: str) -> bool:
        """Whether a name such as a.jpg is no image's, but the stem of one such as a.jpg.png."""
        return bool(self._index.find(fold_case(name))) and not self._with_base_name(
            self._index.find(lookup_key(name)), name
        )

    def _in_matching_folder(self, label_folders: list[str], image_name: str) -> list[int]:
        """The images of this name whose folders are most like the label file's."""

        def score(result: tuple[list[int], int]) -> tuple[int, int]:
            images, depth = result
            return depth, -len(images)

        paths = [[*folders, image_name] for folders in _possible_image_folders(label_folders)]
        images, depth = max(map(self._index.find_longest_tail, paths), key=score)
        return self._within_depth(images, depth) or images

    def _within_depth(self, images: list[int], depth: int) -> list[int]:
        """Those whose whole path has at most `depth` parts."""
        return [image for image in images if self._names[image].count("/") < depth]

    def _with_base_name(self, images: list[int], base_name: str) -> list[int]:
        return [image for image in images if self._names[image].rpartition("/")[2] == base_name]

    def _not_in_other_split(self, images: list[int], folders: list[str]) -> list[int]:
        """Without those that are in the folder of another split than the one that `folders` name."""
        split = split_of_folders(reversed(folders[-_SPLIT_FOLDER_LEVELS:]))
        if not split:
            return images
        kept = []
        for image in images:
            image_split = split_of_folders(self._names[image].split("/")[:-1])
            if not image_split or same_split(image_split, split):
                kept.append(image)
        return kept


def _possible_image_folders(label_folders: list[str]) -> list[list[str]]:
    """Where the images of labels in a/labels/b may be: in a/labels/b, in a/images/b and the like, or in a/b."""
    possible = [label_folders]
    first_level = max(0, len(label_folders) - _LABEL_FOLDER_LEVELS)
    for level in range(first_level, len(label_folders)):
        if label_folders[level].lower() in _LABEL_FOLDERS:
            above = label_folders[:level]
            below = label_folders[level + 1 :]
            possible += [[*above, image_folder, *below] for image_folder in _IMAGE_FOLDERS]
            possible.append(above + below)
    return possible
