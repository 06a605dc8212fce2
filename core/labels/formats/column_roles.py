"""Guessing the role of each column of a table: first from the titles, then from the cells."""

import re

from ...model.language import Text, tr_lazy
from ..context import ParseContext
from ..listing import has_image_suffix
from .box_convention import share_valid_as_corners
from .columns import BOX_ROLES, Column, Columns, boxes_in
from .header import VAGUE_TITLES, rank_of_title, role_of_title
from .numerals import NumberParser

# Titles of a role that, among one-hot columns, are more likely the name of a class.
_ALSO_CLASS_NAMES = {"text", "type", "object", "word", "caption", "picture", "photo", "frame", "tag"}
_NUMBERED_CLASS_TITLE = re.compile(r"(label|class|tag|标签|类别)\d+")
_ZERO_BASED_BOX_TITLES = ("x0", "y0", "x1", "y1")
_BOX_COLUMNS = len(BOX_ROLES)


class RoleGuesser:
    """Sets the roles of columns that have none yet. `doubts` are the guesses that the user should confirm."""

    def __init__(self, context: ParseContext, columns: Columns, numbers: NumberParser, has_header: bool) -> None:
        self.doubts: list[Text] = []
        self._task = context.options.task
        self._matcher = context.matcher
        self._columns = columns
        self._numbers = numbers
        self._has_header = has_header

    def assign_roles(self) -> None:
        self._assign_by_titles()
        self._complete_titled_box()
        self._use_id_as_class()
        self._find_image()
        self._find_split()
        if not self._find_one_hot_classes():
            self._find_label()

    def _has(self, *roles: str) -> bool:
        """Whether some column has one of the roles."""
        return bool(self._columns.with_role(*roles))

    def _change_role(self, old_role: str, new_role: str) -> None:
        for column in self._columns.with_role(old_role):
            column.role = new_role

    def _assign_by_titles(self) -> None:
        flag_columns = [column for column in self._columns.all if column.holds_flags()]
        for column in sorted(self._columns.all, key=lambda column: rank_of_title(column.title)):
            title = column.normalised_title
            role = role_of_title(column.title)
            if role == "split" and title != "split" and not column.holds_splits():
                continue  # A column called "dataset" may just say where the image came from.
            if len(flag_columns) > 1 and column in flag_columns and title in _ALSO_CLASS_NAMES:
                continue
            if role and not self._has(role):
                column.role = role
            elif _NUMBERED_CLASS_TITLE.fullmatch(title) and column not in flag_columns:
                column.role = "class"

    def _complete_titled_box(self) -> None:
        """Settle the titles whose meaning depends on the other titles of the box."""
        by_title = {column.normalised_title: column for column in self._columns.all}
        if all(title in by_title for title in _ZERO_BASED_BOX_TITLES) and "x2" not in by_title:
            for title, role in zip(_ZERO_BASED_BOX_TITLES, BOX_ROLES, strict=True):
                by_title[title].role = role
        if self._has("x1") and not self._has("x2"):  # Then width and height are the box's.
            self._change_role("width", "x2")
            self._change_role("height", "y2")
        box_parts = self._columns.with_role(*BOX_ROLES)
        if len(box_parts) < _BOX_COLUMNS:
            has_room_for_box = len(self._columns.all) > _BOX_COLUMNS
            if not has_room_for_box or all(column.holds_flags() for column in box_parts):
                for column in box_parts:  # A lone "y" or "top" is a label.
                    column.role = "ignore"

    def _use_id_as_class(self) -> None:
        """Take the class ids as the classes, if no column has their names."""
        has_names = any(column.normalised_title in ("name", "名称") for column in self._columns.unassigned())
        if not self._has("class") and not has_names:
            self._change_role("id", "class")

    def _find_image(self) -> None:
        def score(column: Column) -> float:
            return round(column.share(has_image_suffix) + column.share(self._matcher.knows), 1)

        titled = self._columns.with_role("image")
        others = self._columns.with_role("ignore")
        if titled:  # It yields only to a column of file names.
            others = [column for column in others if column.share(has_image_suffix) > 0.5]
        self._change_role("image", "ignore")
        if titled or others:
            best = max(titled + others, key=score)
            best.role = "image"

    def _find_split(self) -> None:
        unassigned = self._columns.unassigned()
        leaves_a_label = len(unassigned) > 1 or self._has("class", "text")
        if self._has("split") or not leaves_a_label:
            return
        for column in unassigned:
            if column.holds_splits():
                column.role = "split"
                return

    def _find_one_hot_classes(self) -> bool:
        """Take titled columns of flags as a class each, if the table has no other labels. Says whether it did."""
        flag_columns = [
            column for column in self._columns.unassigned() if column.normalised_title and column.holds_flags()
        ]
        if len(flag_columns) < 2 or self._has("class", "text", "x1", "box"):
            return False
        for column in flag_columns:
            column.role = "onehot"
        return True

    def _find_label(self) -> None:
        """Find the box and the class, as far as the titles have not named them."""
        # Under a header that names a class, four more numbers are some other data.
        may_have_boxes = self._task == "detection" or not (self._task or self._has("class"))
        if may_have_boxes and not self._has("x1", "box"):
            self._find_box()
        if self._task == "classification" and self._has("class"):
            self._change_role("text", "ignore")
        if not self._has("class") and (self._columns.box() or not self._has("text")):
            self._find_class()

    def _find_box(self) -> None:
        """Take four neighbouring columns of numbers as the box."""
        numeric = [column for column in self._columns.unassigned() if column.holds_numbers()]
        if self._has_header:
            numeric = [column for column in numeric if column.normalised_title not in VAGUE_TITLES]
        runs = _runs_of_four(numeric)
        if not runs:
            return
        # An image's width and height come before the box, but a single class id comes after it.
        prefer_last = len(numeric) >= _BOX_COLUMNS + 2

        def score(run: list[Column]) -> tuple[float, int, int]:
            valid_share = round(share_valid_as_corners(boxes_in(run, self._numbers)), 1)
            variety = min(len(set(column.cells)) for column in run)
            position = run[0].index if prefer_last else -run[0].index
            return valid_share, variety, position

        best = max(runs, key=score) if len(runs) > 1 else runs[0]
        for column, role in zip(best, BOX_ROLES, strict=True):
            column.role = role
        if len(runs) > 1 and all(column.holds_numbers() for column in self._columns.unassigned()):
            first = best[0].index + 1
            last = best[-1].index + 1
            self.doubts.append(tr_lazy("Columns {first} to {last} are taken as the box.", first=first, last=last))

    def _find_class(self) -> None:
        """Take the first column of words as the class, or else the first of numbers."""
        unassigned = self._columns.unassigned()
        candidates = [column for column in unassigned if not column.holds_row_numbers()] or unassigned
        if not candidates:
            return
        with_words = (column for column in candidates if not column.holds_numbers())
        chosen = next(with_words, candidates[0])
        chosen.role = "class"
        if len(candidates) > 1 and (not self._columns.box() or chosen.holds_numbers()):
            title = chosen.title or chosen.index + 1
            self.doubts.append(tr_lazy("The label is taken from column “{title}”.", title=title))


def _runs_of_four(columns: list[Column]) -> list[list[Column]]:
    """Every four of these columns that are neighbours in the table."""
    runs = []
    for start in range(len(columns) - _BOX_COLUMNS + 1):
        run = columns[start : start + _BOX_COLUMNS]
        if run[-1].index - run[0].index == _BOX_COLUMNS - 1:
            runs.append(run)
    return runs
