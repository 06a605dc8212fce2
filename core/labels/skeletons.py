"""The keypoints of each class in a label file, and the one skeleton that they make together."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..model.keypoints import HIDDEN, NO_KEYPOINT, UNLABELLED, VISIBLE, Keypoint, Skeleton
from ..model.known_skeletons import COCO_SKELETON, skeleton_named
from ..model.language import tr_lazy
from .context import ParseContext
from .values import BadValue, parse_name

_MAX_KEYPOINTS = 10_000
_MAYBE_A_PERSON = re.compile(r"\d*|class_\d+|persons?|people|human|pedestrian|player|行?人", re.IGNORECASE)
_MIN_CONFIDENCE = 0.5  # Below it, Ultralytics takes a predicted point as not seen.


class ClassKeypoints(NamedTuple):
    """Where each keypoint of one class has its place in the dataset's skeleton."""

    places: tuple[int, ...]

    def parse(self, values: Sequence[float], dimensions: int) -> tuple[Keypoint, ...]:
        """An object's keypoints from each one's x and y, and with three `dimensions` its visibility. Raises BadValue."""
        if len(values) != dimensions * len(self.places):
            message = tr_lazy(
                "The keypoints are {found} numbers, where {expected} are expected.",
                found=len(values),
                expected=dimensions * len(self.places),
            )
            raise BadValue(message)
        xs = values[0::dimensions]
        ys = values[1::dimensions]
        visibilities = _visibilities(values[2::3]) if dimensions == 3 else map(_implied_visibility, xs, ys)
        keypoints = [NO_KEYPOINT] * (max(self.places) + 1)
        for place, x, y, visibility in zip(self.places, xs, ys, visibilities, strict=True):
            if visibility != UNLABELLED:
                keypoints[place] = Keypoint(x, y, visibility)
        return tuple(keypoints)


def are_confidences(visibilities: Iterable[float]) -> bool:
    """Whether a model has written how sure it is of each point, in place of its visibility."""
    return any(0 < value < 1 for value in visibilities)


def _visibilities(values: Sequence[float]) -> Iterable[int]:
    if are_confidences(values) and max(values) <= 1:
        return (VISIBLE if value >= _MIN_CONFIDENCE else UNLABELLED for value in values)
    for value in values:
        if value not in (UNLABELLED, HIDDEN, VISIBLE):
            raise BadValue(tr_lazy("A keypoint's visibility is 0, 1 or 2, and not {value}.", value=f"{value:g}"))
    return map(int, values)


def _implied_visibility(x: float, y: float) -> int:
    return UNLABELLED if min(x, y) < 0 or x == y == 0 else VISIBLE


def _require_usable_count(count: int) -> None:
    if count > _MAX_KEYPOINTS:
        raise BadValue(tr_lazy("An object can have at most {count} keypoints.", count=_MAX_KEYPOINTS))


def parse_names(names: Any) -> tuple[str, ...]:
    """The names of a class's keypoints, all different. Raises one of the MALFORMED_ERRORS."""
    if not isinstance(names, list):
        raise TypeError(type(names).__name__)
    _require_usable_count(len(names))
    distinct: dict[str, None] = {}
    for place, name in enumerate(map(parse_name, names)):
        name = name or str(place)
        while name in distinct:
            name += f"_{place}"
        distinct[name] = None
    return tuple(distinct)


def parse_flip(context: ParseContext, path: Path, places: Any, count: int) -> tuple[int, ...] | None:
    """A `flip_idx`, which must swap the points in pairs. One that does not is noted."""
    if not places:
        return None
    is_complete = isinstance(places, list) and len(places) == count
    if is_complete and set(map(str, places)) == set(map(str, range(count))):
        flip = tuple(map(int, places))
        if all(flip[other] == place for place, other in enumerate(flip)):
            return flip
    message = tr_lazy("“flip_idx” does not swap {count} keypoints in pairs, and is not used.", count=count)
    context.note("guess-uncertain", message, path)
    return None


def named_skeleton(
    names: tuple[str, ...], edges: tuple[tuple[int, int], ...] = (), flip: tuple[int, ...] | None = None
) -> Skeleton:
    """A skeleton with what its names imply, where the labels do not say."""
    implied = skeleton_named(names)
    if len(names) == 1:
        flip = (0,)
    return Skeleton(names=names, edges=edges or implied.edges, flip=flip or implied.flip)


def unnamed_skeleton(
    context: ParseContext, path: Path, count: int, class_name: str, flip: tuple[int, ...] | None = None
) -> Skeleton:
    """A skeleton of numbered points, or COCO's if it looks like that. Some animals have 17 points in another order."""
    _require_usable_count(count)
    if flip == COCO_SKELETON.flip:
        return COCO_SKELETON
    if not flip and count == len(COCO_SKELETON.names) and _MAYBE_A_PERSON.fullmatch(class_name):
        message = tr_lazy("The 17 keypoints have no names, and are taken as those of a person in COCO.")
        if not context.details.skeleton:
            context.note("guess-uncertain", message, path)
        return COCO_SKELETON
    return named_skeleton(tuple(map(str, range(count))), flip=flip)


def add_skeleton(context: ParseContext, added: Skeleton) -> ClassKeypoints:
    """Join a class's skeleton to the dataset's, by the points' names. The places given out before stay as they are."""
    known = context.details.skeleton or Skeleton(names=(), flip=())
    names = tuple(dict.fromkeys(known.names + added.names))
    place_of = {name: place for place, name in enumerate(names)}
    places = tuple(place_of[name] for name in added.names)
    edges = known.edges + tuple((places[start], places[end]) for start, end in added.edges)
    joined = Skeleton(names=names, edges=tuple(dict.fromkeys(edges)), flip=_joined_flip(known, added, places))
    context.details = replace(context.details, skeleton=joined)
    return ClassKeypoints(places)


def _joined_flip(known: Skeleton, added: Skeleton, places: tuple[int, ...]) -> tuple[int, ...] | None:
    """None if the sides of some point are not known, or if the two disagree about one."""
    if known.flip is None:
        return None
    if added.flip is None:
        return known.flip if max(places) < len(known.names) else None
    counterparts = dict(enumerate(known.flip))
    for place, other in zip(places, added.flip, strict=True):
        if counterparts.setdefault(place, places[other]) != places[other]:
            return None
    return tuple(counterparts[place] for place in range(len(counterparts)))
