"""An image's labels: what label files and records both turn into."""

from typing import Literal

from msgspec import Struct

Task = Literal["classification", "detection", "ocr"]
Corners = tuple[float, float, float, float]


class Label(Struct, frozen=True, array_like=True, gc=False):
    """A class. Other people's records may hold only the name or only the id."""

    name: str | None
    id: int | None = None

    @property
    def title(self) -> str:
        return self.name or ("?" if self.id is None else str(self.id))


class Box(Struct, frozen=True, array_like=True, gc=False):
    """Corners from the top left, in pixels unless the sample says `fractions`."""

    xmin: float
    ymin: float
    xmax: float
    ymax: float
    name: str | None = None
    id: int | None = None
    line: int | None = None
    difficult: bool | None = None
    is_crowd: bool | None = None
    area: float | None = None

    @property
    def corners(self) -> Corners:
        return self.xmin, self.ymin, self.xmax, self.ymax

    @property
    def title(self) -> str:
        return Label(self.name, self.id).title


class Sample(Struct, frozen=True, array_like=True, gc=False):
    """One image with its classes, boxes or text. A size of 0 is unknown."""

    name: str
    classes: tuple[Label, ...] = ()
    boxes: tuple[Box, ...] = ()
    text: str | None = None
    split: str | None = None
    width: int = 0
    height: int = 0
    fractions: bool = False
    file: str | None = None
    line: int | None = None

    @property
    def labelled(self) -> tuple[Label | Box, ...]:
        """Everything that has a class."""
        return self.classes + self.boxes

    @property
    def caption(self) -> str:
        """The text, or the distinct class names."""
        if self.text is not None:
            return self.text
        titles = [label.title for label in self.classes] or [box.title for box in self.boxes]
        return ", ".join(dict.fromkeys(titles))

    def normalised(self, box: Box) -> Corners:
        """The box's corners as fractions of the image."""
        if self.fractions or not (self.width and self.height):
            return box.corners
        return box.xmin / self.width, box.ymin / self.height, box.xmax / self.width, box.ymax / self.height


def show_corners(corners: Corners) -> str:
    return "({:.6g}, {:.6g}, {:.6g}, {:.6g})".format(*corners)
