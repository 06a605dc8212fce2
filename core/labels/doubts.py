"""What can only be doubted once a whole table or list has been read, since its one reading had no rival."""

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from ..model.language import Text, tr_lazy
from ..model.problem import MAX_QUOTED_CHARACTERS
from .context import ParseContext
from .evidence import are_mostly_decimals
from .formats.class_columns import is_id_title, support_of_title
from .formats.columns import NUMBER_SERIES
from .formats.header import role_of_title
from .formats.value_columns import leave_gaps
from .listing import has_image_suffix
from .sampling import most
from .text import unreadable

_MISSING_MARKS = {"nan", "null", "n/a", "#n/a", "-", "?"}
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")
_MIN_IMAGES = 20
_MAX_SHARE_OF_CLASSES = 0.9
_CLASSES_LOOKED_AT = 1000
_MAX_ID_DIGITS = 3  # A few images of ImageNet have a class each.


def doubt_about_classes(
    context: ParseContext, class_counts: Mapping[str, int], has_other_columns: bool, may_list_classes: bool
) -> Text | None:
    """Why these may be no classes at all. `class_counts` has the uses of each.

    `may_list_classes` is false if the user is asked about that anyway, or if a label can have only one class.
    """
    names = list(islice(class_counts, _CLASSES_LOOKED_AT))
    if not names:
        return None
    example = names[0][:MAX_QUOTED_CHARACTERS]
    is_large = sum(class_counts.values()) >= _MIN_IMAGES
    if are_mostly_decimals(names) or most(map(NUMBER_SERIES.search, names)) or _are_amounts(context, names):
        return tr_lazy(
            "The labels are numbers such as {example}. Each is written as a class. "
            "To write them as values, choose [[--task regression||the task “Regression”]].",
            example=example,
        )
    mark = next((name for name in names if name.lower() in _MISSING_MARKS), None)
    if mark and not any(map(str.isdecimal, names)):  # Among numbers it has a problem of its own.
        return tr_lazy("“{name}” is written as a class, though it may only mark a missing label.", name=mark)
    if may_list_classes and (joined := next((name for name in names if ";" in name or "|" in name), None)):
        return tr_lazy(
            "“{name}” is written as one class. If it is several, turn on [[--multi-label||“Several classes per image”]].",
            name=joined,
        )
    if is_large and len(names) == 1 and has_other_columns:
        return tr_lazy("Every image has the class “{name}”. The label may be in another column.", name=example)
    are_class_ids = all(name.isdecimal() and len(name) <= _MAX_ID_DIGITS for name in names)
    if is_large and not are_class_ids and len(class_counts) > _MAX_SHARE_OF_CLASSES * sum(class_counts.values()):
        return tr_lazy(
            "Nearly every label, such as “{example}”, is a class of its own. They may be ids, values or texts.",
            example=example,
        )
    return None


def _are_amounts(context: ParseContext, names: list[str]) -> bool:
    """Whether whole numbers leave wide gaps, as ages do and class ids do not, under a title that is not a label's."""
    roles = context.settings.get("columns", ())
    if "class" not in roles or not context.settings["header_line"]:
        return False
    title = context.column_titles[roles.index("class")]
    if support_of_title(title) > 0 or is_id_title(title) or not all(map(_WHOLE_NUMBER.fullmatch, names)):
        return False
    return leave_gaps(names) or support_of_title(title) < 0


def require_image_names(context: ParseContext, path: Path, names: list[str]) -> None:
    """Raises StudioError unless a file none of whose `names` was found is at least meant to name images."""
    has_titled_images = "image" in map(role_of_title, context.column_titles)
    if not names or has_titled_images or any(map(has_image_suffix, names)) or not context.listing.images:
        return
    message = tr_lazy(
        "Nothing in this file, such as “{example}”, is the name of an image in {folder}. Either it is in a format that "
        "is not read, or it is about other images.",
        example=names[0][:MAX_QUOTED_CHARACTERS],
        folder=context.listing.root,
    )
    raise unreadable(path, message)
