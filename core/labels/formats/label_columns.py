"""Which columns of a table could hold its labels: one-hot classes, values, or each possible box with each possible class."""

from ...model.language import tr_lazy
from ..context import ParseContext
from ..text import unreadable
from .box_columns import box_guesses
from .class_columns import PLAIN_CLASS_TITLES, class_guesses
from .column_roles import assign_plain_roles
from .columns import FLAG_VALUES, Column, Columns, RoleGuess
from .point_columns import find_point_columns
from .table_sample import TableSample
from .value_columns import asked_value_guesses, settles_labels, values_beside_flags, with_plain_values

_FOR_CLASS_BESIDE_FLAGS = -1.5  # In the points of `evidence`.
_FOR_VALUES_THAT_COULD_BE_A_BOX = -3
_MIN_SURE_ONE_HOT_COLUMNS = 3
_MIN_SURE_ONE_HOT_ROWS = 8


def guess_roles(context: ParseContext, table: TableSample) -> list[RoleGuess]:
    """The ways to give a table's columns their roles. Raises StudioError if its labels are of a kind that is not read."""
    points = find_point_columns(table.columns)
    assign_plain_roles(context, table, points)
    if context.options.task == "regression":
        return asked_value_guesses(table.columns, points)
    one_hot = _with_one_hot_classes(table.columns)
    if one_hot:
        values = [] if settles_labels(context.options) else values_beside_flags(table.columns, one_hot)
        return [RoleGuess(one_hot), *_rivals_of_one_hot(one_hot, points), *values]
    columns = table.columns
    task = context.options.task
    if task == "classification" and columns.has("class"):
        columns.change_role("text", "ignore")

    guesses = []
    for box_guess in box_guesses(table, points, task):
        label_guesses = list(class_guesses(box_guess.columns, points))
        if not settles_labels(context.options) and not box_guess.columns.has("x1", "box", "point"):
            label_guesses = with_plain_values(box_guess.columns, label_guesses)
        for guess in label_guesses:
            support = box_guess.support + guess.support
            if box_guess.support < 0 and guess.columns.has("value"):
                support += _FOR_VALUES_THAT_COULD_BE_A_BOX
            guesses.append(RoleGuess(guess.columns, support, box_guess.needs_consent))
    labelled = [guess for guess in guesses if guess.columns.has("class", "text", "value", "x1", "box")]
    if not labelled and not context.options.label_pattern:
        _refuse_other_labels(table, points)
    return labelled or guesses


def _rivals_of_one_hot(one_hot: Columns, points: list[Column]) -> list[RoleGuess]:
    """Each other column as the class, if the flags could be only remarks, since an image has not exactly one."""
    flag_columns = one_hot.with_role("onehot")
    if _have_one_each(flag_columns):
        return []
    rivals = []
    for guess in class_guesses(one_hot, points):
        if guess.columns.has("class"):
            guess.columns.change_role("onehot", "ignore")
            rivals.append(guess._replace(support=guess.support + _FOR_CLASS_BESIDE_FLAGS))
    return rivals


def _have_one_each(flag_columns: list[Column]) -> bool:
    rows = zip(*(column.cells for column in flag_columns), strict=True)
    return all(sum(bool(FLAG_VALUES.get(cell.lower())) for cell in cells) == 1 for cells in rows)


def _refuse_other_labels(table: TableSample, points: list[Column]) -> None:
    """Raises StudioError if a table without classes, texts or boxes holds labels of another kind."""
    if points:
        message = tr_lazy(
            "The columns “{first}” to “{last}” seem to be landmarks or another series of numbers. "
            "To write them as values, choose [[--task regression||the task “Regression”]]. "
            "If they are a polygon's points or include a box, name the columns' roles[[ (--columns)]].",
            first=points[0].name,
            last=points[-1].name,
        )
        raise unreadable(table.path, message)
    for column in table.columns.unassigned():
        if column.holds_masks():
            message = tr_lazy(
                "The column “{title}” holds masks, which are not read from a table. Save them as PNG files, or as COCO.",
                title=column.name,
            )
            raise unreadable(table.path, message)
        if column.holds_image_names():
            message = tr_lazy(
                "The column “{title}” names further images. If they are masks or target images, choose their folder as the labels.",
                title=column.name,
            )
            raise unreadable(table.path, message)


def _with_one_hot_classes(columns: Columns) -> Columns | None:
    """The columns with a class for each titled column of flags, if that is what they are."""
    others = [column for column in columns.all if column.role not in ("image", "split") and any(column.cells)]
    others = [column for column in others if not column.is_kept]
    flag_columns = [column for column in others if column.normalised_title and column.holds_flags()]
    if len(flag_columns) < 2:
        return None
    labelled = columns.with_role("class", "text", "x1", "box")
    if any(column not in flag_columns for column in labelled):
        return None
    # Among flags, a title such as "target" or "x" is one more class, unless the rest look like remarks on it.
    are_many = len(flag_columns) >= _MIN_SURE_ONE_HOT_COLUMNS
    is_sure = _have_one_each(flag_columns) and (are_many or len(flag_columns[0].cells) >= _MIN_SURE_ONE_HOT_ROWS)
    has_plain_class_title = any(column.normalised_title in PLAIN_CLASS_TITLES for column in labelled)
    has_only_flags = all(column in flag_columns or column.holds_row_numbers() for column in others)
    are_all_used = all(any(FLAG_VALUES.get(cell.lower()) for cell in column.cells) for column in flag_columns)
    if has_plain_class_title and not (is_sure and are_many and are_all_used):
        return None
    if labelled and not (is_sure or (are_many and has_only_flags)):
        return None
    return columns.with_roles(dict.fromkeys(flag_columns, "onehot"))
