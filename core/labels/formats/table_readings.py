"""The ways in which a table could be read: its columns' roles, with a box convention or a way to split classes."""

from collections.abc import Iterator
from statistics import StatisticsError, correlation

from ...model.language import Text, join_texts, tr_lazy
from ...model.options import OPTIONS
from ..context import ParseContext, Reading
from ..image_sizes import ImageSizes
from .box_convention import box_format_supports
from .class_lists import MIN_SUPPORT_TO_OFFER, separators_in, support_for_lists
from .columns import Column, Columns, RoleGuess, boxes_in
from .label_columns import guess_roles
from .table_sample import TableSample

PLURAL_TITLES = {"labels", "classes", "categories", "tags"}

# In the points of `evidence`.
_SUPPORT_FOR_PLURAL_TITLE = {"tags": 5, "labels": 1.5, "classes": 1.5, "categories": 1.5}
_SUPPORT_FOR_ROWS_ADDING_UP = 4
_SUPPORT_FOR_TEXTS = -1

_MAX_VALUES_NAMED = 4
_MIN_TEXTS = 6
_MIN_SHARE_OF_DISTINCT_TEXTS = 0.6
_MIN_CORRELATION = 0.6


def table_readings(context: ParseContext, table: TableSample) -> list[Reading]:
    """Each reading that agrees with the job, the best supported first. Raises StudioError as `guess_roles` does."""
    guesses = [RoleGuess(table.columns)] if context.options.columns else guess_roles(context, table)
    readings = []
    for guess in guesses:
        roles = tuple(column.role for column in guess.columns.all)
        for variant in _variants(context, table, guess.columns):
            roles_go_without_saying = len(guesses) == 1 and variant.title
            roles_title = None if roles_go_without_saying else _describe_roles(guess.columns)
            reading = Reading(
                title=join_texts(roles_title, variant.title, separator=" · "),
                options={"columns": context.options.columns or roles, **variant.options},
                support=guess.support + variant.support,
                needs_consent=guess.needs_consent,
            )
            readings.append(reading)
    return sorted(readings, key=lambda reading: -reading.support)


def _variants(context: ParseContext, table: TableSample, columns: Columns) -> Iterator[Reading]:
    """The ways to read the cells under these roles. Each title says only what is special about it."""
    options = context.options
    box_columns = columns.box()
    if box_columns and not options.box_format:
        titles = [column.normalised_title for column in box_columns]
        supports = box_format_supports(titles, boxes_in(box_columns, table.numbers))
        for box_format in supports:
            title = tr_lazy(OPTIONS["box_format"].choices[box_format])
            yield Reading(title, {"box_format": box_format}, supports[box_format])
        return
    yield Reading("")
    value_columns = columns.with_role("value")
    are_guessed = len(value_columns) == 1 and not (options.task or options.columns)
    if are_guessed and _are_transcriptions(context, table, columns, value_columns[0]):  # As of a meter's display.
        roles = tuple("text" if column.role == "value" else column.role for column in columns.all)
        yield Reading(tr_lazy("The text in the image"), {"columns": roles}, _SUPPORT_FOR_TEXTS)
    class_columns = columns.with_role("class")
    is_settled = options.columns or options.multi_label or options.task == "ocr"
    if is_settled or len(class_columns) != 1 or columns.has("x1", "box", "point"):
        return
    support = _support_for_several_classes(columns, class_columns[0])
    if support is not None and support > MIN_SUPPORT_TO_OFFER:
        yield Reading(tr_lazy("Several classes per image"), {"multi_label": True}, support)
    if not options.task and _are_transcriptions(context, table, columns, class_columns[0]):
        yield Reading(tr_lazy("The text in the image"), {"task": "ocr"}, _SUPPORT_FOR_TEXTS)


def _support_for_several_classes(columns: Columns, class_column: Column) -> float | None:
    if columns.has("confidence") and _has_image_with_several_classes(columns):
        return _SUPPORT_FOR_ROWS_ADDING_UP
    title = class_column.normalised_title
    if title in PLURAL_TITLES and separators_in(class_column.cells):
        return None  # These are split in any case.
    support = support_for_lists(class_column.cells)
    return None if support is None else support + _SUPPORT_FOR_PLURAL_TITLE.get(title, 0)


def _has_image_with_several_classes(columns: Columns) -> bool:
    """Whether a table that says of each class if it is present, as Open Images does, says so twice for some image."""
    names = [name for column in columns.with_role("image") for name in column.cells]
    confidences = columns.with_role("confidence")[0].cells
    present = [name for name, cell in zip(names, confidences, strict=False) if cell.strip("0.")]
    return len(set(present)) < len(present)


def _are_transcriptions(context: ParseContext, table: TableSample, columns: Columns, class_column: Column) -> bool:
    """Whether the cells hardly repeat, and the longer ones belong to the wider images."""
    texts = class_column.cells
    if len(texts) < _MIN_TEXTS or len(set(texts)) < _MIN_SHARE_OF_DISTINCT_TEXTS * len(texts):
        return False
    names = [name for column in columns.with_role("image") for name in column.cells]
    sizes = ImageSizes.shared(context, table.path)
    if not sizes.are_word_crops(names):
        return False
    lengths = []
    aspects = []
    for name, text in zip(names, texts, strict=False):
        if size := sizes.of(name):
            lengths.append(len(text))
            aspects.append(size[0] / size[1])
    try:
        return correlation(lengths, aspects) >= _MIN_CORRELATION
    except StatisticsError:  # All are equally long, or equally wide.
        return False


def _describe_roles(columns: Columns) -> Text:
    parts: list[Text] = []
    for column in columns.with_role("class", "text")[:1]:
        parts.append(tr_lazy("Label in {column}", column=column.shown_name))
    if value_columns := columns.with_role("value"):
        names = [column.shown_name for column in value_columns[:_MAX_VALUES_NAMED]]
        ending = "…" if len(value_columns) > _MAX_VALUES_NAMED else None
        parts.append(tr_lazy("Numbers to predict in {columns}", columns=join_texts(*names, ending, separator=", ")))
    if columns.has("onehot"):
        parts.append(tr_lazy("A class in each column, marked 0 or 1"))
    shape = columns.box() or columns.with_role("point")
    if len(shape) == 1:
        parts.append(tr_lazy("Box in {column}", column=shape[0].shown_name))
    elif shape:
        parts.append(tr_lazy("Box in {first} to {last}", first=shape[0].shown_name, last=shape[-1].shown_name))
    if shape and not columns.has("class"):
        parts.append(tr_lazy("No class"))
    return join_texts(*parts, separator=" · ")
