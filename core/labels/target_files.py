"""Which of the image files in a folder are masks or target images, and which of those are read."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..model.errors import StudioError
from ..model.language import tr_lazy
from .context import ParseContext, Source
from .image_pairs import Pair
from .listing import Listing
from .target_names import (
    RESTORED_WORDS,
    folder_of,
    is_target_folder,
    rank_as_class_mask,
    stem_of,
    target_mark,
    without_image_mark,
    without_target_mark,
    words_in,
)

TARGET_FORMATS = ("masks", "pairs")


def targets_among(listing: Listing, example: Pair | None = None) -> list[str]:
    """The targets in a folder that also holds their images. Their names tell, or else their likeness to the example."""
    tests = [_in_target_folder, _marked_as_target(listing), _in_restored_folder]
    if example:
        tests += _like_example(listing, example)
    # The first test counts that parts the files in two, with the example's target and image on their right sides.
    for test in tests:
        targets = list(filter(test, listing.images))
        paths = {listing.root / name for name in targets if example and name.endswith(_base_names(example))}
        if 0 < len(targets) < len(listing.images) and (not example or paths & set(example) == {example.target}):
            return targets
    return []


def _base_names(pair: Pair) -> tuple[str, str]:
    return pair.image.name, pair.target.name


def _in_target_folder(name: str) -> bool:
    return is_target_folder(folder_of(name))


def _in_restored_folder(name: str) -> bool:
    return bool(words_in(folder_of(name)) & RESTORED_WORDS)


def _marked_as_target(listing: Listing) -> Callable[[str], bool]:
    """A mark such as _mask counts if some file with it has a namesake without."""
    stems = set(map(stem_of, listing.images))
    plain_stems = stems | set(map(without_image_mark, stems))
    marks = {mark for stem in stems if (mark := target_mark(stem)) and without_target_mark(stem) in plain_stems}
    return lambda name: target_mark(stem_of(name)) in marks


def _like_example(listing: Listing, example: Pair) -> list[Callable[[str], bool]]:
    """Tests for the folders that only the example's target is in, and for its extension."""
    own_folders = set(example.target.relative_to(listing.root).parent.parts) - set(example.image.parent.parts)
    suffix = example.target.suffix.lower()
    return [
        lambda name: not own_folders.isdisjoint(folder_of(name).split("/")),
        lambda name: name.lower().endswith(suffix),
    ]


def best_kind(names: list[str]) -> list[str]:
    """The class masks, where a set also has masks of single objects or pictures of its masks."""
    ranks = list(map(rank_as_class_mask, names))
    best_rank = min(ranks, default=0)
    return [name for name, rank in zip(names, ranks, strict=True) if rank == best_rank]


def several_sets(first: str, second: str, path: Path) -> StudioError:
    """The error for two folders of targets, which are versions of the same labels, or labels of different things."""
    message = tr_lazy(
        "Both {first} and {second} go with the images. Choose one of the two as the labels.", first=first, second=second
    )
    return StudioError(message, "labels-unreadable", path)


def other_kinds(context: ParseContext) -> list[str]:
    """The paths of the masks that `best_kind` has ruled out so far."""
    return context.remember("other kinds of mask", list)


def names_under(root: Path, paths: Iterable[str]) -> Iterable[str]:
    """Those of the paths that are under `root`, as a listing of it names them."""
    prefix = f"{root.as_posix().rstrip('/')}/"
    posix_paths = (path.replace("\\", "/") if root.drive else path for path in paths)
    return (path.removeprefix(prefix) for path in posix_paths if path.startswith(prefix))


def targets_among_images(context: ParseContext, sources: Iterable[Source]) -> set[str]:
    """The listed images that are these sources' targets, or further targets beside them."""
    listing = context.listing
    targets = {name for source in sources for name in names_under(listing.root, source.files)}
    if targets:
        named = context.remember("named targets", lambda: set(targets_among(listing)))
        leaves_their_images = 2 * (len(listing.images) - len(named)) >= len(targets)  # Not so with seg_images.
        if targets <= named and leaves_their_images:
            return named
    return targets


def note_targets_passed_over(context: ParseContext) -> None:
    """Note each folder with targets that are not read, as VOC's SegmentationObject."""
    listing = context.listing
    read = {name for source in context.sources for name in names_under(listing.root, source.files)}
    paths = [listing.root / name for name in sorted(targets_among_images(context, context.sources) - read)]
    paths += map(Path, other_kinds(context))
    if paths:
        message = tr_lazy(
            "Not read: {count:file|files} like this one, which seem to be further masks or target images.",
            count=len(set(paths)),
        )
        context.note("labels-passed-over", message, paths[0])
