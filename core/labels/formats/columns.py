"""What each column of a table holds, judged from its first rows. What the job says is never overruled."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, zip_longest

from ...model.language import tr_lazy
from ...model.options import OPTIONS
from ..context import ParseContext
from ..listing import has_image_suffix
from ..splits import SPLIT_WORDS
from .box_convention import Boxes, are_fractions, guess_box_format, ordered_share, readable_boxes
from .cells import Cells
from .header import RANKS, VAGUE_NAMES, find_header, plain, role_named
from .numerals import Numerals, is_numeral

MARKS = dict.fromkeys(["1", "1.0", "true", "yes"], True) | dict.fromkeys(["0", "0.0", "false", "no", ""], False)
BOX_ROLES = ("x1", "y1", "x2", "y2")
_ALSO_CLASS_NAMES = {"text", "type", "object", "word", "caption", "picture", "photo", "frame", "tag"}
_PLURALS = {"labels", "classes", "categories", "tags"}
_NUMBERED_CLASS = re.compile(r"(label|class|tag|标签|类别)\d+")


@dataclass(eq=False)
class Column:
    place: int
    title: str
    cells: list[str]
    role: str

    @property
    def name(self) -> str:
        return plain(self.title)

    def share(self, test: Callable[[str], object]) -> float:
        """Of the cells that are not blank."""
        verdicts = [bool(test(cell)) for cell in islice(filter(None, self.cells), 200)]
        return sum(verdicts) / max(1, len(verdicts))

    def holds_numbers(self) -> bool:
        return self.share(is_numeral) >= 0.6

    def holds_splits(self) -> bool:
        return self.share(lambda cell: cell.lower() in SPLIT_WORDS) >= 0.9

    def holds_marks(self) -> bool:
        return self.share(lambda cell: cell.lower() in MARKS) >= 0.9

    def counts_rows(self) -> bool:
        return self.holds_numbers() and len(set(self.cells)) == len(self.cells)


class Columns:
    """`class_marks` part several classes in one cell. `doubts` are guesses for the user to confirm."""

    def __init__(self, context: ParseContext, rows: list[Cells]) -> None:
        self._options, self._matcher = context.options, context.matcher
        self.header = find_header(rows, self._options.header_line, context.matcher.could_name_image)
        self.doubts = [tr_lazy("Line {line} is taken as the header.", line=self.header.line)] * self.header.doubtful
        body = [cells for line, cells in rows if line >= self.header.first_line and cells != self.header.titles]
        self.numerals = Numerals({cell for cells in body for cell in cells}, context.settings.get("separator"))
        given = zip_longest(range(self._width(body)), self.header.titles, self._options.columns)
        self.all = [
            Column(at, title or "", [cells[at] if at < len(cells) else "" for cells in body], role or "ignore")
            for at, title, role in given
        ]
        if not self._options.columns:
            self._assign_by_names()
            self._assign_by_content()
        self.box_format, self.box_units = self._box_convention() if self.box else ("", "")
        self.class_marks = self._class_marks()

    def having(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.all if column.role == role]

    @property
    def box(self) -> list[Column]:
        """Four columns, one that holds all four numbers, or none."""
        four = self.having(*BOX_ROLES)
        return four if tuple(column.role for column in four) == BOX_ROLES else self.having("box")[:1]

    def _free(self) -> list[Column]:
        return [column for column in self.having("ignore") if any(column.cells)]

    def _width(self, body: list[list[str]]) -> int:
        named = max(len(self.header.titles), len(self._options.columns))
        if self.header.titles or not body:
            return named
        widths = Counter(map(len, body))
        usual = widths.most_common(1)[0][0]
        mostly_without_boxes = usual < 5 < max(widths) and any(
            sum(map(is_numeral, cells)) >= 4 for cells in body if len(cells) > 5
        )
        return max(named, max(widths) if mostly_without_boxes else usual)

    def _assign_by_names(self) -> None:
        marked = [column for column in self.all if column.holds_marks()]
        for column in sorted(self.all, key=lambda column: RANKS.get(column.name, 0)):
            role = role_named(column.title)
            if role == "split" and column.name != "split" and not column.holds_splits():
                continue  # A column called "dataset" may just say where the image came from.
            if len(marked) > 1 and column in marked and column.name in _ALSO_CLASS_NAMES:
                continue
            if role and not self.having(role):
                column.role = role
            elif _NUMBERED_CLASS.fullmatch(column.name) and not column.holds_marks():
                column.role = "class"
        self._complete_box()
        has_names = any(column.name in ("name", "名称") for column in self._free())
        if not self.having("class") and not has_names:
            for column in self.having("id"):
                column.role = "class"

    def _complete_box(self) -> None:
        named = {column.name: column for column in self.all}
        if {"x0", "y0", "x1", "y1"} <= set(named) and "x2" not in named:
            for name, role in zip(("x0", "y0", "x1", "y1"), BOX_ROLES, strict=True):
                named[name].role = role
        if self.having("x1") and not self.having("x2"):  # Then width and height are the box's.
            for column in self.having("width", "height"):
                column.role = "x2" if column.role == "width" else "y2"
        parts = self.having(*BOX_ROLES)
        if len(parts) < 4 and (len(self.all) < 5 or all(column.holds_marks() for column in parts)):
            for column in parts:  # A lone "y" or "top" is a label.
                column.role = "ignore"

    def _assign_by_content(self) -> None:
        self._find_image()
        if not self.having("split") and (len(self._free()) > 1 or self.having("class", "text")):
            for column in islice(filter(Column.holds_splits, self._free()), 1):
                column.role = "split"
        marked = [column for column in self._free() if column.name and column.holds_marks()]
        if len(marked) > 1 and not self.having("class", "text", "x1", "box"):
            for column in marked:
                column.role = "onehot"
            return
        # Under a header that names a class, four more numbers are some other data.
        may_have_boxes = self._options.task == "detection" or not (self._options.task or self.having("class"))
        if may_have_boxes and not self.having("x1", "box"):
            self._find_box()
        if self._options.task == "classification" and self.having("class"):
            for column in self.having("text"):
                column.role = "ignore"
        if not self.having("class") and (self.box or not self.having("text")):
            self._find_class()

    def _find_image(self) -> None:
        def merit(column: Column) -> float:
            return round(column.share(has_image_suffix) + column.share(self._matcher.knows), 1)

        named, others = self.having("image"), self.having("ignore")
        if named:  # It yields only to a column of file names.
            others = [column for column in others if column.share(has_image_suffix) > 0.5]
        for column in named:
            column.role = "ignore"
        if candidates := named + others:
            max(candidates, key=merit).role = "image"

    def _boxes(self, columns: list[Column]) -> Boxes:
        return readable_boxes(zip(*(column.cells for column in columns), strict=True), self.numerals)

    def _find_box(self) -> None:
        numeric = [column for column in self._free() if column.holds_numbers()]
        if self.header.titles:
            numeric = [column for column in numeric if column.name not in VAGUE_NAMES]
        runs = [
            numeric[at : at + 4] for at in range(len(numeric) - 3) if numeric[at + 3].place - numeric[at].place == 3
        ]

        def merit(run: list[Column]) -> tuple[float, int, int]:
            """Corners in order, then most variety. An image's size comes before the box, a class number after it."""
            variety = min(len(set(column.cells)) for column in run)
            return round(ordered_share(self._boxes(run)), 1), variety, run[0].place * (1 if len(numeric) > 5 else -1)

        if not runs:
            return
        best = max(runs, key=merit) if len(runs) > 1 else runs[0]
        for column, role in zip(best, BOX_ROLES, strict=True):
            column.role = role
        if len(runs) > 1 and all(map(Column.holds_numbers, self._free())):
            first = best[0].place + 1
            self.doubts.append(tr_lazy("Columns {first} to {last} are taken as the box.", first=first, last=first + 3))

    def _find_class(self) -> None:
        free = [column for column in self._free() if not column.counts_rows()] or self._free()
        if free:
            chosen = min(free, key=Column.holds_numbers)
            chosen.role = "class"
            if len(free) > 1 and (not self.box or chosen.holds_numbers()):
                title = chosen.title or chosen.place + 1
                self.doubts.append(tr_lazy("The label is taken from column “{title}”.", title=title))

    def _box_convention(self) -> tuple[str, str]:
        boxes = self._boxes(self.box)
        box_format, sure = guess_box_format([column.name for column in self.box], boxes)
        if not sure and not self._options.box_format:
            meaning = tr_lazy(OPTIONS["box_format"].choices[box_format])
            self.doubts.append(tr_lazy("The box numbers are taken as: {meaning}.", meaning=meaning))
        units = "fractions" if are_fractions(boxes) else "pixels"
        return self._options.box_format or box_format, self._options.box_units or units

    def _class_marks(self) -> str:
        classes = self.having("class")
        if not classes or self.box or self._options.task == "ocr":
            return ""
        everything = "".join(classes[0].cells)
        if not self._options.multi_label and classes[0].name not in _PLURALS:
            if re.search("[;|]", everything):
                self.doubts.append(tr_lazy("Some cells seem to hold several classes. If so, turn on --multi-label."))
            return ""
        # Where images come on several rows or classes in several columns, a space is part of a name.
        spread_out = len(classes) > 1 or any(len(set(one.cells)) < len(one.cells) for one in self.having("image"))
        marks = "".join(mark for mark in ";|,，；、" if mark in everything)
        return marks or (" " if self._options.multi_label and not spread_out else "")
