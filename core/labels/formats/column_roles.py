"""The roles that a table's titles and cells leave no doubt about. `label_columns` weighs the others."""

import re
from collections.abc import Collection
from itertools import pairwise

from ..context import ParseContext
from ..image_sizes import ImageSizes
from ..listing import has_image_suffix
from ..sampling import most
from .box_convention import lists_boxes
from .columns import BOX_ROLES, FLAG_VALUES, Column
from .header import rank_of_title, role_of_title
from .table_sample import TableSample

# Titles of a role that, among one-hot columns, are more likely the name of a class.
_ALSO_CLASS_NAMES = {"text", "type", "object", "word", "caption", "picture", "photo", "frame", "tag"}
_NUMBERED_CLASS_TITLE = re.compile(r"(label|class|tag|标签|类别)\d+")
_LABEL_ROLES = ("class", "text", "id")
_ZERO_BASED_BOX_TITLES = ("x0", "y0", "x1", "y1")
_BOX_COLUMNS = len(BOX_ROLES)
_ROWS_MEASURED = 5


def assign_plain_roles(context: ParseContext, table: TableSample, points: Collection[Column]) -> None:
    """Give the table's columns the roles that are plain to see. The columns of `points` get none."""
    assigner = _RoleAssigner(context, table, points)
    assigner.assign_by_titles()
    assigner.settle_box_cells()
    assigner.complete_titled_box()
    assigner.settle_class_ids()
    assigner.settle_confidence()
    assigner.find_image()
    assigner.find_split()
    assigner.find_image_size()


class _RoleAssigner:
    def __init__(self, context: ParseContext, table: TableSample, points: Collection[Column]) -> None:
        self._matcher = context.matcher
        self._sizes = ImageSizes.shared(context, table.path)
        self._columns = table.columns
        self._passed_over = [*points, *table.columns.with_role("value")]

    def assign_by_titles(self) -> None:
        columns = [column for column in self._columns.all if column not in self._passed_over]
        flag_columns = [column for column in columns if column.holds_flags()]
        for column in sorted(columns, key=lambda column: rank_of_title(column.title)):
            title = column.normalised_title
            role = role_of_title(column.title)
            if column.is_kept and role in _LABEL_ROLES:
                continue
            if role == "split" and title != "split" and not column.holds_splits():
                continue  # A column called "dataset" may just say where the image came from.
            if title in _ALSO_CLASS_NAMES and len(flag_columns) > 1 and column in flag_columns:
                continue
            if title in _ALSO_CLASS_NAMES and len(columns) > 2 and column.holds_splits():
                continue  # A "type" may be train or test.
            if role and not self._columns.has(role):
                column.role = role
        for column in self._columns.with_role("ignore"):
            is_numbered_class = _NUMBERED_CLASS_TITLE.fullmatch(column.normalised_title)
            if is_numbered_class and column not in flag_columns and not column.is_kept:
                column.role = "class"

    def settle_box_cells(self) -> None:
        """A column holds whole boxes if its cells do, whatever its title."""
        for column in self._columns.with_role("box"):
            if column.holds_numbers():  # A title such as "Bbox [x,y,w,h]" has been split at its commas.
                column.role = "x1" if self._columns.has("y1") and not self._columns.has("x1") else "ignore"
        if not self._columns.has("box", "x1"):
            with_boxes = [column for column in self._columns.unassigned() if column.share(lists_boxes) >= 0.3]
            for column in with_boxes[:1]:
                column.role = "box"

    def complete_titled_box(self) -> None:
        """Settle the titles whose meaning depends on the other titles of the box."""
        columns = self._columns
        by_title = {column.normalised_title: column for column in columns.all if column not in self._passed_over}
        if all(title in by_title for title in _ZERO_BASED_BOX_TITLES) and "x2" not in by_title:
            for title, role in zip(_ZERO_BASED_BOX_TITLES, BOX_ROLES, strict=True):
                by_title[title].role = role
        if columns.has("x1") and not columns.has("x2"):  # Then width and height are the box's.
            columns.change_role("width", "x2")
            columns.change_role("height", "y2")
        box_parts = columns.with_role(*BOX_ROLES)
        has_room_for_box = len(columns.all) > _BOX_COLUMNS
        # A "y" or a "top" without the rest of a box is a label or some other data.
        are_flags = all(column.holds_flags() for column in box_parts)
        are_coordinates = not are_flags and all(column.holds_numbers() for column in box_parts)
        lacks_one_part = len(box_parts) == _BOX_COLUMNS - 1 and has_room_for_box and are_coordinates
        if len(box_parts) < _BOX_COLUMNS and not lacks_one_part:
            for column in box_parts:
                column.role = "ignore"
        if not (columns.has("width") and columns.has("height")):  # One alone measures something else.
            columns.change_role("width", "ignore")
            columns.change_role("height", "ignore")

    def settle_class_ids(self) -> None:
        """Class ids are the classes if no column has their names, and are no ids of classes that they do not match."""
        columns = self._columns
        if not columns.has("id"):
            return
        has_names = any(column.normalised_title in ("name", "名称") for column in columns.unassigned())
        if not columns.has("class") and not has_names:
            columns.change_role("id", "class")
        elif columns.has("class"):
            pairs = set(zip(columns.with_role("class")[0].cells, columns.with_role("id")[0].cells, strict=True))
            filled_pairs = [pair for pair in pairs if all(pair)]
            class_count = len({name for name, _ in filled_pairs})
            if len(filled_pairs) >= 2 * class_count:
                columns.change_role("id", "ignore")

    def settle_confidence(self) -> None:
        """A confidence says "present" or "absent" only in Open Images, or if it is always 1 or 0. Else it is a score."""
        is_open_images = any(column.title == "LabelName" for column in self._columns.all)
        for column in self._columns.with_role("confidence"):
            says_present = any(FLAG_VALUES.get(cell.lower()) for cell in column.cells)
            if not is_open_images and not (says_present and column.holds_flags()):
                column.role = "ignore"

    def find_image(self) -> None:
        def score(column: Column) -> float:
            return round(column.share(has_image_suffix) + column.share(self._matcher.knows), 1)

        titled = self._columns.with_role("image")
        others = self._columns.with_role("ignore")
        if titled and score(titled[0]):  # Then it yields only to a column of file names.
            others = [column for column in others if column.holds_image_names()]
        elif titled:  # Row numbers name images such as 1.jpg only by chance.
            others = [column for column in others if column.title and score(column) > 0.5]
        self._columns.change_role("image", "ignore")
        if titled or others:
            best = max(titled + others, key=score)
            best.role = "image"

    def find_split(self) -> None:
        unassigned = self._columns.unassigned()
        leaves_a_label = len(unassigned) > 1 or self._columns.has("class", "text")
        if self._columns.has("split") or not leaves_a_label:
            return
        for column in unassigned:
            if column.holds_splits():
                column.role = "split"
                return

    def find_image_size(self) -> None:
        """Two neighbours without a known title are the image's size if they are what the first images measure."""
        columns = self._columns
        numeric = [column for column in columns.unassigned() if column.holds_numbers()]
        has_titled_label = columns.has("class", "text", "x1", "box")
        if has_titled_label or columns.has("width") or not columns.has("image") or len(numeric) in (1, _BOX_COLUMNS):
            return
        names = columns.with_role("image")[0].cells[:_ROWS_MEASURED]
        for width, height in pairwise(numeric):
            rows = zip(names, width.cells, height.cells, strict=False)
            if most(tuple(map(str, self._sizes.of(name) or ())) == tuple(size) for name, *size in rows):
                width.role = "width"
                height.role = "height"
                return
