"""Deciding what a Label Studio project is for, and which of its controls gives the label. The others are unused."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ..context import ParseContext
from ..fields import has_information
from .header import rank_of_title, role_of_title
from .label_studio_results import Answers
from .label_studio_tasks import note_several_annotations

_ByControl = dict[str, tuple[str, ...]]

_MIN_VALUES_TO_REPEAT = 6
_MAX_SHARE_OF_DISTINCT_CLASSES = 0.8


def settle_rows(context: ParseContext, path: Path, all_answers: list[Answers]) -> list[LabelRow]:
    """The rows, each with its label. Sets the context's task: boxes come before choices, and choices before texts."""
    chosen_task = context.options.task
    has_boxes = any(answers.row.boxes for answers in all_answers)
    if not has_boxes or chosen_task == "classification":
        _sort_flat_values(context, path, all_answers, has_boxes)
    choice_controls = _best_first([answers.choices for answers in all_answers], role="class")
    text_controls = _best_first([answers.texts for answers in all_answers], role="text")

    if has_boxes and not (chosen_task == "classification" and choice_controls):
        return list(_detection_rows(all_answers))
    if choice_controls and not (chosen_task == "ocr" and text_controls):
        _take_classes(context, path, all_answers, choice_controls)
    elif text_controls:
        _take_texts(context, path, all_answers, text_controls)
    else:
        for answers in all_answers:  # Where nothing is read, an image with other results is no background.
            if answers.row.unused and not answers.row.notes and not answers.why_blank:
                answers.why_blank = tr_lazy("The task has no box, choice or text.")
        return list(_detection_rows(all_answers))
    for answers in all_answers:
        row = answers.row
        row.fractions = False
        if answers.why_blank and not (row.classes or row.text):
            row.note("label-blank", answers.why_blank)
        _list_remaining(answers)
    return [answers.row for answers in all_answers]


def _list_remaining(answers: Answers) -> None:
    """List the controls that were not taken as unused."""
    for by_control in (answers.choices, answers.texts):
        if by_control:
            answers.row.unused += tuple(control for control, entries in by_control.items() if entries)
    if answers.values:
        answers.row.unused += tuple(
            name for name, entries in answers.values.items() if any(map(has_information, entries))
        )


def _detection_rows(all_answers: list[Answers]) -> Iterator[LabelRow]:
    """A row for each task. The boxes of further annotations would be the same objects again."""
    for answers in all_answers:
        row = answers.row
        if answers.is_further:
            row = LabelRow(name=row.name, line=row.line, source_text=row.source_text, split=row.split)
            note_several_annotations(row)
        elif answers.why_blank:
            row.note("label-blank", answers.why_blank)
        _list_remaining(answers)
        yield row


def _sort_flat_values(context: ParseContext, path: Path, all_answers: list[Answers], has_boxes: bool) -> None:
    """Take the bare values of a flat export as choices or texts: by their control's other results, its name, or their variety."""
    values_by_name: dict[str, list[str]] = defaultdict(list)
    for answers in all_answers:
        for name, entries in answers.values.items():
            values_by_name[name] += entries
    choice_controls = {control for answers in all_answers for control in answers.choices}
    text_controls = {control for answers in all_answers for control in answers.texts}
    for name in values_by_name.keys() - choice_controls - text_controls:
        if role_of_title(name) == "class":
            choice_controls.add(name)
        elif role_of_title(name) == "text":
            text_controls.add(name)

    other_names = [
        name for name, values in values_by_name.items() if values and name not in choice_controls | text_controls
    ]
    repeating_names = [name for name in other_names if _repeat_like_classes(values_by_name[name])]
    if not choice_controls and (not text_controls or context.options.task == "classification"):
        choice_controls.update(repeating_names)
    if other_names and not (choice_controls or text_controls or has_boxes):
        text_controls.update(other_names)
        if not context.options.task:
            message = tr_lazy(
                "“{name}” hardly repeats, so it is taken as texts and not as classes.", name=other_names[0]
            )
            context.note("guess-uncertain", message, path)

    for answers in all_answers:
        for name in [name for name in answers.values if name in choice_controls]:
            answers.choices[name] = answers.values.pop(name)
        for name in [name for name in answers.values if name in text_controls]:
            answers.texts[name] = answers.values.pop(name)


def _repeat_like_classes(values: list[str]) -> bool:
    return len(values) < _MIN_VALUES_TO_REPEAT or len(set(values)) <= _MAX_SHARE_OF_DISTINCT_CLASSES * len(values)


def _best_first(answers_of_each: list[_ByControl], role: str) -> list[str]:
    """The controls in use: first those named for the role, then those that tell images apart, then the most answered."""
    counts = Counter(control for by_control in answers_of_each for control, entries in by_control.items() if entries)

    def rank(control: str) -> tuple[bool, int, bool, int]:
        has_role = role_of_title(control) == role
        is_constant = len({by_control.get(control) for by_control in answers_of_each} - {None}) == 1
        return not has_role, rank_of_title(control) if has_role else 0, is_constant, -counts[control]

    return sorted(counts, key=rank) if len(counts) > 1 else list(counts)


def _take_classes(context: ParseContext, path: Path, all_answers: list[Answers], controls: list[str]) -> None:
    context.task = "classification"
    if len(controls) > 1 and not context.options.multi_label:
        message = tr_lazy(
            "The classes are taken from “{used}”, not from “{other}”. "
            "To take both, turn on [[--multi-label||“Several classes per image”]].",
            used=controls[0],
            other=controls[1],
        )
        context.note("guess-uncertain", message, path)
        controls = controls[:1]
    shared_names = _names_in_several(all_answers, controls)
    for answers in all_answers:
        for control in controls:
            names = answers.choices.pop(control, ())
            answers.row.classes += tuple(f"{control}: {name}" if name in shared_names else name for name in names)
        if len(answers.row.classes) > 1:
            context.multi_label = True
        if answers.row.boxes:  # They would be taken as the classes of an image without a choice.
            answers.row.boxes = ()
            answers.row.unused += ("boxes",)


def _names_in_several(all_answers: list[Answers], controls: list[str]) -> set[str]:
    """The choices, such as "yes", that mean one thing in one of the controls and something else in another."""
    pairs = {
        (control, name) for answers in all_answers for control in controls for name in answers.choices.get(control, ())
    }
    control_counts = Counter(name for _, name in pairs)
    return {name for name, count in control_counts.items() if count > 1}


def _take_texts(context: ParseContext, path: Path, all_answers: list[Answers], controls: list[str]) -> None:
    context.task = "ocr"
    control = controls[0]
    if len(controls) > 1:
        message = tr_lazy("The texts are taken from “{used}”, not from “{other}”.", used=control, other=controls[1])
        context.note("guess-uncertain", message, path)
    for answers in all_answers:
        texts = answers.texts.pop(control, ())
        if texts:
            answers.row.text = texts[0]
        if len(set(texts)) > 1:
            answers.row.note("row-repeated", tr_lazy("“{name}” holds several texts; the first is used.", name=control))
            answers.row.unused += (control,)
