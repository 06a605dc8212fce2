"""One colour per class, the same in the window and in reports, and one for each thing that is done about a problem."""

from collections.abc import Mapping
from functools import lru_cache
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

# Found by a search for the largest CIEDE2000 distances among colours that stand out from both themes' backgrounds. The
# first are the furthest apart, also for colour-blind people. tests/test_colours.py holds the measurements.
PALETTE = (
    "#2c6bea", "#e1c300", "#a51e69", "#3c6900", "#00b4d2", "#ff8787", "#00e1b4", "#875a4b", "#96875a", "#877896",
    "#ff2da5", "#4bb400", "#a5c3ff", "#008769", "#0f6978", "#c378ff", "#782dc3", "#ffb478", "#e1b4d2", "#e1002d",
)  # fmt: skip
ACTION_COLOURS = {"skipped": "#e5484d", "dropped": "#f08c00", "repaired": "#30a46c", "noted": "#8b95a7"}
_LUMINANCE_PER_CHANNEL = (0.2126, 0.7152, 0.0722)
_EVEN_LUMINANCE = 0.179  # Here black and white have the same contrast ratio, of 4.58.


class LegendEntry(NamedTuple):
    """A value of a class mask, and its share of the pixels. Without a `colour` it is not drawn, or striped if it is ignored."""

    title: str
    share: float
    colour: str | None = None
    is_ignored: bool = False


def class_colour(title: str, class_id: int | None = None) -> str:
    """A class's colour as "#rrggbb", by its id or else its name. `ClassColours` also knows the other classes."""
    number = crc32(title.encode(errors="replace")) if class_id is None else class_id
    return PALETTE[number % len(PALETTE)]


class ClassColours:
    """The colours of a dataset's classes, of which the first twenty all differ, whatever their ids are.

    A class has its `class_colour` unless one with a lower id has taken that. So a new class changes no other's colour.
    """

    def __init__(self, class_ids: Mapping[str, int | None] | None = None) -> None:
        class_ids = class_ids or {}
        self._by_title: dict[str, str] = {}
        self._by_id: dict[int, str] = {}
        free = list(PALETTE)
        for title, class_id in nsmallest(len(PALETTE), class_ids.items(), key=_by_id_then_title):
            own = class_colour(title, class_id)
            colour = own if own in free else free[0]
            free.remove(colour)
            self._by_title[title] = colour
            if class_id is not None:
                self._by_id[class_id] = colour
        self._class_ids = class_ids

    def of(self, title: str, class_id: int | None = None) -> str:
        """The colour as "#rrggbb". Either the title or the id is enough."""
        if title in self._by_title:
            return self._by_title[title]
        class_id = self._class_ids.get(title, class_id)
        if class_id is not None and class_id in self._by_id:
            return self._by_id[class_id]
        return class_colour(title, class_id)


def _by_id_then_title(title_and_id: tuple[str, int | None]) -> tuple[bool, int, str]:
    title, class_id = title_and_id
    return class_id is None, class_id or 0, title


@lru_cache
def text_colour_on(colour: str) -> str:
    """Black or white, whichever has more contrast with this "#rrggbb", as WCAG 2 measures it."""
    channels = [value / 255 for value in bytes.fromhex(colour[1:])]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    luminance = sum(share * value for share, value in zip(_LUMINANCE_PER_CHANNEL, linear, strict=True))
    return "#000000" if luminance > _EVEN_LUMINANCE else "#ffffff"
