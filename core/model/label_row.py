"""What one place in a label file says about one image."""

from msgspec import Struct

from .language import Text
from .masks import MaskFile
from .sample import Box
from .source_file import SourceFile

Note = tuple[str, Text]  # A problem's code and message.


class LabelRow(Struct, kw_only=True, array_like=True, omit_defaults=True, gc=False):
    """One line, shape or item of a label file. All the rows about an image make up its sample.

    `source_text` is the row as it stands in the file, and `declared_size` is the image's size as the row states it, right
    or wrong. A note whose code means "skipped" rules the image out. Only formats with a file per image set `file`; the
    image is then the one named like the file, and `name` is only what the file declares. `unused` names the row's columns or
    fields that hold something and are not written. `meta` has its cells in each kept column, and `group` those in the
    group column: none for a blank, and several if the row stands for several objects.
    """

    name: str = ""
    line: int | None = None
    source_text: str = ""
    classes: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()
    text: str | None = None
    split: str | None = None
    declared_size: tuple[int, int] | None = None
    fractions: bool = False
    notes: tuple[Note, ...] = ()
    file: str | None = None
    unused: tuple[str, ...] = ()
    target: tuple[float, ...] | None = None
    mask: MaskFile | None = None
    target_image: SourceFile | None = None
    meta: tuple[tuple[str, ...], ...] = ()
    group: tuple[str, ...] | None = None
    stored_frame: bool | None = None  # A further source's own option, in place of the job's.

    def note(self, code: str, message: Text) -> None:
        self.notes += ((code, message),)
