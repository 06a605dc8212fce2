"""Working something out from each of many images, in workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..images.limits import ImageError
from ..model.batches import batches
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..processes.pool import Workers
from .source import Source

_UNIT_BYTES = 3_000_000
_MAX_UNIT_IMAGES = 64


class _Sized(Protocol):
    @property
    def file_bytes(self) -> int: ...


Item = TypeVar("Item", bound=_Sized)
Result = TypeVar("Result")


def _work_on_unit(work: Callable[[Item], Result], unit: list[Item]) -> list[Result | None]:
    results: list[Result | None] = []
    for item in unit:
        try:
            results.append(work(item))
        except (ImageError, OSError):  # The caller counts it among those that were not searched.
            results.append(None)
    return results


def per_image(work: Callable[[Item], Result], items: Iterable[Item], workers: Workers) -> Iterator[Result | None]:
    """The result of `work` for each item, in order, or None if its image cannot be drawn or kills its worker.

    An item is a SourceImage, or holds one. `work` is a module's function, so that it can be sent to a worker.
    """
    on_unit = partial(_work_on_unit, work)

    def after_crash(unit: list[Item]) -> list[Result | None]:
        """Try its images one at a time, to find the culprit."""
        if len(unit) == 1:
            return [None]
        return [result for [result] in workers.map(on_unit, ([item] for item in unit), after_crash)]

    units = batches(items, lambda item: item.file_bytes, _UNIT_BYTES, _MAX_UNIT_IMAGES)
    for results in workers.map(on_unit, units, after_crash):
        yield from results


def unsearched_problems(source: Source, images: NDArray[np.integer]) -> tuple[Problem, ...]:
    """What to report of the images for which `per_image` had no result."""
    message = tr_lazy("It could not be drawn, or it changed during the search.")
    return tuple(Problem("search-incomplete", message, image=source.name(image)) for image in images.tolist())
