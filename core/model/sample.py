"""An image's labels: what label files and records both turn into."""

from msgspec import Struct

from .geometry import Corners, Size, SomeCorners
from .keypoints import Keypoint
from .masks import ClassMask, ObjectMask
from .source_file import TargetImage
from .transform import Transform

# The attributes of Sample that hold a label as a plain value, which is compared and shown as it is.
PLAIN_LABELS = ("text", "target")
DEFAULT_CLASS = "object"  # Of all boxes, where none has a class.
DEFAULT_SPLIT = "train"  # Of a sample or a record file that names none.
USUAL_SPLITS = ("train", "val", "test")
_MAX_VALUES_IN_CAPTION = 8


def _id_as_title(class_id: int | None) -> str:
    return "?" if class_id is None else str(class_id)


class Label(Struct, frozen=True, array_like=True, gc=False):
    """A class. Other people's records may hold only the name or only the id."""

    name: str | None
    id: int | None = None

    @property
    def title(self) -> str:
        """What the class is called when it is shown: its name, or else its id."""
        return self.name or _id_as_title(self.id)


class Box(Struct, frozen=True, kw_only=True, array_like=True, omit_defaults=True, gc=False):
    """An object's bounding box, with its class.

    Corners count from the top left, in pixels unless the sample says `fractions`. `line` is its line in the label file.
    `edited_corners` are those that an edit names, in pixels of the upright image. They replace the others when the box is
    fitted to its image, since only then are the two in one unit. No edit moves its `mask` or its `keypoints`.
    """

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
    edited_corners: SomeCorners | None = None
    mask: ObjectMask | None = None
    keypoints: tuple[Keypoint, ...] = ()

    @property
    def is_redrawn(self) -> bool:
        """Whether an edit names all four corners."""
        return self.edited_corners is not None and None not in self.edited_corners

    @property
    def corners(self) -> Corners:
        return self.xmin, self.ymin, self.xmax, self.ymax

    @property
    def title(self) -> str:
        return self.name or _id_as_title(self.id)


class Sample(Struct, frozen=True, kw_only=True, array_like=True, omit_defaults=True, gc=False):
    """One image with its classes, boxes, text, values, mask or target image.

    `target` holds a label that is a measurement, such as an age. The `classes` of a sample with a `mask` are those in it.
    Masks stay as they were drawn, and `transform` takes them into the record once the sample is fitted to its image.
    `size` is None while it is unknown. `file` and `line` say where the labels stand. `meta` has the cells of each kept
    column, and samples with the same `group` stay in one split.
    """

    name: str
    classes: tuple[Label, ...] = ()
    boxes: tuple[Box, ...] = ()
    text: str | None = None
    split: str | None = None
    size: Size | None = None
    fractions: bool = False
    file: str | None = None
    line: int | None = None
    target: tuple[float, ...] | None = None
    mask: ClassMask | None = None
    transform: Transform | None = None
    target_image: TargetImage | None = None
    meta: tuple[tuple[str, ...], ...] = ()
    group: str | None = None
    stored_frame: bool | None = None  # As its rows have it.

    @property
    def width(self) -> int:
        """0 while the size is unknown."""
        return self.size[0] if self.size else 0

    @property
    def height(self) -> int:
        return self.size[1] if self.size else 0

    @property
    def labelled(self) -> tuple[Label | Box, ...]:
        """Everything that has a class."""
        return self.classes + self.boxes

    @property
    def plain_label(self) -> object:
        """The label that is neither a class nor a box, such as a text. None if there is none."""
        for name in PLAIN_LABELS:
            value = getattr(self, name)
            if value is not None:
                return value
        return None

    @property
    def caption(self) -> str:
        """The plain label, or else the distinct class names."""
        if self.target and self.text is None:
            shown = ", ".join(f"{value:g}" for value in self.target[:_MAX_VALUES_IN_CAPTION])
            return f"{shown}, …" if len(self.target) > _MAX_VALUES_IN_CAPTION else shown
        if self.plain_label is not None:
            return str(self.plain_label)
        titles = [label.title for label in self.classes or self.boxes]
        return ", ".join(dict.fromkeys(titles))

    @property
    def extent(self) -> Size:
        """The image's width and height in the units of its boxes and keypoints. It is 1 by 1 while unknown."""
        return self.size if self.size and not self.fractions else (1, 1)

    def normalised(self, box: Box) -> Corners:
        """The box's corners as fractions of the image. They stay as they are if its size is unknown."""
        width, height = self.extent
        return box.xmin / width, box.ymin / height, box.xmax / width, box.ymax / height
