"""Finding the masks or the target images of a job, and telling which of the two they are."""

import os
from collections.abc import Iterable
from copy import copy
from pathlib import Path
from typing import NamedTuple

from ..images.colours import read_if_small
from ..model.errors import StudioError
from ..model.language import join_texts, tr_lazy
from ..model.stage_options import ReadOptions
from ..tasks import TASKS
from .candidates import GENERIC_FORMATS, Choice, group_splits
from .context import ParseContext, Source
from .image_pairs import Pair, find_pair
from .listing import Listing
from .mask_legend import seems_a_legend
from .ranking import overlap
from .sampling import sample_evenly
from .target_files import TARGET_FORMATS, best_kind, names_under, other_kinds, several_sets, targets_among
from .target_names import MASK_WORDS, RESTORED_WORDS, TARGET_WORDS, folder_of, is_named_for_targets, is_target_folder

_MAX_PREVIEW_FILES = 20_000
_FILES_EXAMINED = 8
_MAX_USUAL_CLASSES = 40  # In one mask. A dim grey photograph has more levels.
_FORMAT_BY_LABEL = {"mask": "masks", "target_image": "pairs"}


class Targets(NamedTuple):
    """Files that go with the images. `is_among_images` says that they lie in the image folder, like class folders."""

    folder: Path
    files: list[str]
    example: Pair | None
    is_among_images: bool = False


def list_folder(context: ParseContext, folder: Path) -> Listing:
    """A folder's listing, which is cut short if that of the images is."""
    if folder == context.listing.root:
        return context.listing
    limit = None if context.listing.complete else _MAX_PREVIEW_FILES
    return context.remember(("listing", folder), lambda: Listing(folder, limit=limit))


def wanted_format(options: ReadOptions) -> str | None:
    """The one of the TARGET_FORMATS that the job's format or task asks for, if any."""
    if options.format or not options.task:
        return options.format if options.format in TARGET_FORMATS else None
    row_labels = TASKS[options.task].row_labels
    return next((name for label, name in _FORMAT_BY_LABEL.items() if label in row_labels), None)


def _could_be_wanted(options: ReadOptions) -> bool:
    return not options.format or options.format in TARGET_FORMATS


def named_targets(context: ParseContext, listing: Listing) -> list[Targets]:
    """The targets in the folder that the job names as its labels."""
    images = context.listing
    if not _could_be_wanted(context.options):
        return []
    if listing is images:
        return _inside(context)
    is_wanted = bool(wanted_format(context.options))
    is_dataset_root = images.root.is_relative_to(listing.root)
    if is_dataset_root:
        listing = _without_image_folder(listing, images.root)
    example = find_pair(images, listing, are_labels=is_wanted or not is_dataset_root)
    holds_mostly_images = len(listing.images) > sum(map(len, listing.other_files.values()))
    is_clear = example or (holds_mostly_images and is_named_for_targets(listing.root.name))
    if not listing.images or not (is_clear or is_wanted):
        return []
    return [Targets(listing.root, _paths(context, listing, listing.images), example)]


def _without_image_folder(listing: Listing, image_folder: Path) -> Listing:
    """Of the other images, only those in folders that are named for targets are kept, if there are such."""
    prefix = f"{image_folder.relative_to(listing.root).as_posix()}/"
    others = [name for name in listing.images if not name.startswith(prefix)]
    listing = copy(listing)
    listing.images = [name for name in others if is_target_folder(folder_of(name))] or others
    return listing


def unnamed_targets(context: ParseContext, siblings: Iterable[Path]) -> list[Targets]:
    """The targets in the image folder, or else in these folders beside it."""
    if not _could_be_wanted(context.options):
        return []
    if inside := _inside(context):
        return inside
    found = {}
    for folder in siblings:
        listing = list_folder(context, folder)
        example = find_pair(context.listing, listing, are_labels=bool(wanted_format(context.options)))
        if example:
            found[folder.name + "/"] = Targets(folder, _paths(context, listing, listing.images), example)
    return [found[name] for name in best_kind(list(found))]


def _inside(context: ParseContext) -> list[Targets]:
    listing = context.listing
    example = find_pair(listing, listing)
    names = targets_among(listing, example) if example or wanted_format(context.options) else []
    if not names:
        return []
    files = _paths(context, listing, names)
    folder = Path(os.path.commonpath({os.path.dirname(file) for file in files}))
    return [Targets(folder, files, example, is_among_images=True)]


def _paths(context: ParseContext, listing: Listing, names: list[str]) -> list[str]:
    """The paths of those that are read. The others are remembered, to be noted."""
    prefix = os.path.join(listing.root, "")
    best = best_kind(names)
    other_kinds(context).extend(prefix + name for name in sorted({*names} - {*best}))
    return [prefix + name.replace("/", os.sep) for name in best]


def with_targets(context: ParseContext, choices: list[Choice], found: list[Targets]) -> list[Choice]:
    """The choices, with these targets in front or behind. Raises StudioError if only the user can say what they are.

    Label files come first unless the job asks for targets, and so do class folders if the targets lie outside them.
    """
    if not found:
        return choices
    wanted = wanted_format(context.options)
    first = found[0]
    choices = [one for one in choices if one[0].format not in GENERIC_FORMATS or not seems_a_legend(one[0].path)]
    leader = choices[0][0].format if choices else None
    has_label_files = leader not in (None, "folders") and overlap(context, choices[0]).image_count > 0
    if first.is_among_images:
        choices = [choice for choice in choices if choice[0].format != "folders"]
    if has_label_files and wanted != "pairs":  # Photos among label files are copies of the images.
        masks = group_splits(Source("masks", one.folder, one.files) for one in found if _format_of(one) == "masks")
        return masks + choices if wanted else choices + masks

    formats = [wanted or _format_of(targets) for targets in found]
    sources = (Source(name, one.folder, one.files) for name, one in zip(formats, found, strict=True) if name)
    if leader == "folders" and not first.is_among_images:
        return choices + group_splits(sources)
    needs_other_labels = context.options.task and TASKS[context.options.task].row_labels
    may_be_classes = first.is_among_images and not wanted and (needs_other_labels or _could_be_classes(first))
    if not formats[0] or may_be_classes:
        raise _question(context, first)
    target_choices = group_splits(sources)
    if len(target_choices) > 1:
        raise several_sets(target_choices[0][0].path.name, target_choices[1][0].path.name, context.listing.root)
    return target_choices + choices


def _could_be_classes(targets: Targets) -> bool:
    """Whether the folders' names could be those of classes, as photo and document are, or blurred and sharp."""
    example = targets.example
    if example is None:
        return False
    _, words = example.own_words()
    is_apart = example.image.parent != example.target.parent
    return not words & TARGET_WORDS and bool(is_apart or words & RESTORED_WORDS)


def _format_of(targets: Targets) -> str | None:
    """Whether they are masks or pairs. None if the names and the pixels disagree, or neither tells."""
    from ..images.mask_content import BadMask, Kind, examine_mask

    words = targets.example.own_words()[1] if targets.example else MASK_WORDS
    if words & RESTORED_WORDS and not words & MASK_WORDS:
        return "pairs"
    contents = [examine_mask(read_if_small(Path(file))) for file in sample_evenly(targets.files, _FILES_EXAMINED)]
    photo_count = sum(isinstance(content, BadMask) and content.is_photo for content in contents)
    if words & MASK_WORDS:
        return None if 2 * photo_count > len(contents) else "masks"
    if 2 * photo_count > len(contents):
        return "pairs"
    exact = [content for content in contents if not isinstance(content, BadMask) and content.kind is not Kind.BLENDED]
    mask_count = sum(len(content.values) <= _MAX_USUAL_CLASSES for content in exact)
    return "masks" if 2 * mask_count > len(contents) else None


def _question(context: ParseContext, targets: Targets) -> StudioError:
    root = context.listing.root
    pair = targets.example or Pair(root, targets.folder)
    shared_folder = Path(os.path.commonpath([root, targets.folder]))
    image, target = names_under(shared_folder, map(str, pair))
    question = tr_lazy(
        "These seem to be images with masks, or image pairs: {target} goes with {image}. "
        "Say which[[ (--format masks, or --format pairs)]].",
        target=target,
        image=image,
    )
    as_classes = tr_lazy(
        "[[To take the folders as classes anyway, give --format folders.||You can take the folders as classes anyway.]]"
    )
    return StudioError(join_texts(question, as_classes if targets.is_among_images else None), "labels-ambiguous", root)
