"""Giving each mask or target image its image, by their names and folders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from .context import ParseContext, Source
from .target_files import names_under, several_sets, targets_among_images
from .target_names import folder_of, place_of, stem_of, without_image_mark, without_target_mark

_FIRST_LINKS = 300  # Only these masks are decoded for the first rows of a large set.

_Place = tuple[str, ...]


class Link(NamedTuple):
    """An image with its target, or one of them alone. `target` is a name under its source's path.

    A target that fits several images equally well has no `image`, and those are its `candidates`.
    """

    image: str = ""
    target: str = ""
    candidates: tuple[str, ...] = ()


def links_by_source(context: ParseContext) -> dict[Path, list[Link]]:
    """The links of each source that is being read, in the order of the images. Targets without an image come last."""
    return context.remember("links", lambda: _link_all(context))


def _link_all(context: ParseContext) -> dict[Path, list[Link]]:
    listing = context.listing
    not_images = targets_among_images(context, context.sources)
    images = [name for name in listing.images if name not in not_images]
    targets = {source.path: list(names_under(source.path, source.files)) for source in context.sources}
    index = _ImageIndex(listing.root, images, targets)

    links: dict[Path, list[Link]] = {}
    for source in context.sources:
        links[source.path] = [link for name in targets[source.path] for link in _link(index, source, name)]
        _require_one_set(source, links[source.path])
    _add_images_without_target(images, links)
    positions = {name: position for position, name in enumerate(images)}
    for source_links in links.values():
        source_links.sort(key=lambda link: positions.get(link.image, len(images)))
        if not listing.complete:
            del source_links[_FIRST_LINKS:]
    return links


def _link(index: "_ImageIndex", source: Source, target: str) -> Iterator[Link]:
    images = index.find(source.path, target)
    # One target may serve several inputs, as 1.png does 1x2.png and 1x4.png.
    is_shared = source.format == "pairs" and len(set(map(stem_of, images))) == len(images)
    if len(images) == 1 or (images and is_shared):
        yield from (Link(image, target) for image in images)
    else:
        yield Link(target=target, candidates=tuple(images))


def _require_one_set(source: Source, links: list[Link]) -> None:
    """Raises StudioError if most images have targets in several folders, which are then versions of the same labels."""
    first_targets: dict[str, str] = {}
    seconds = []
    for image, target, _ in links:
        if image and folder_of(first_targets.setdefault(image, target)) != folder_of(target):
            seconds.append((image, target))
    if 2 * len(seconds) > len(first_targets):
        image, second = seconds[0]
        raise several_sets(folder_of(first_targets[image]) or ".", folder_of(second) or ".", source.path)


def _add_images_without_target(images: list[str], links: dict[Path, list[Link]]) -> None:
    """Each goes to the source that most of its folder belongs to."""
    linked = set()
    sources_by_folder: dict[str, Counter[Path]] = defaultdict(Counter)
    for path, source_links in links.items():
        for link in source_links:
            linked.add(link.image)
            sources_by_folder[folder_of(link.image)][path] += bool(link.image)
    for image in images:
        if image not in linked:
            counts = sources_by_folder[folder_of(image)]
            links[max(links, key=counts.__getitem__)].append(Link(image))


class _ImageIndex:
    """The images by stem and place. A place has only those folders' names that occur for images and targets alike.

    So cat/1.jpg is never given dog/1.png, but a flat folder of masks serves images in subfolders.
    """

    def __init__(self, root: Path, images: list[str], targets: dict[Path, list[str]]) -> None:
        levels = zip(root.parts, *(path.parts for path in targets), strict=False)
        self._shared_depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        image_places = self._places(root, images)
        target_places: dict[tuple[Path, str], list[str]] = {}
        for path, names in targets.items():
            target_places |= self._places(path, names)
        shared = set().union(*image_places.values()) & set().union(*target_places.values())
        self._place = {
            key: tuple(part for part in place if part in shared)
            for key, place in (image_places | target_places).items()
        }
        self._exact: dict[tuple[str, _Place], list[str]] = defaultdict(list)
        self._unmarked: dict[tuple[str, _Place], list[str]] = defaultdict(list)
        for name in images:
            stem = stem_of(name)
            place = self._place[root, folder_of(name)]
            self._exact[stem, place].append(name)
            if (unmarked := without_image_mark(stem)) != stem:
                self._unmarked[unmarked, place].append(name)

    def _places(self, root: Path, names: Iterable[str]) -> dict[tuple[Path, str], list[str]]:
        above = root.parts[self._shared_depth :]
        return {(root, folder): place_of([*above, *folder.split("/")]) for folder in set(map(folder_of, names))}

    def find(self, root: Path, target: str) -> list[str]:
        """The images that fit a target best."""
        place = self._place[root, folder_of(target)]
        stem = stem_of(target)
        if images := self._exact.get((stem, place)):
            return images
        key = (without_target_mark(stem), place)
        return self._exact.get(key) or self._unmarked.get(key) or []
