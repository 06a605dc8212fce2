"""Which column of a table could be its class, and how much its title, cells and place speak for each.

Every support here is in the points of `evidence`.
"""

import re
from collections.abc import Iterator

from ..evidence import are_mostly_decimals
from .columns import Column, Columns, RoleGuess
from .header import role_of_title

# Words of a title, in lower case. A Chinese one may stand anywhere within a word.
_LABEL_WORDS = re.compile(r"\b(level|grade|tags?)\b|label|class|categor|diagnos|disease|emotion|类别|标签|分类|诊断")
_ID_WORDS = re.compile(r"\b(id|uid|uuid)$|编号$")
_METADATA_WORDS = re.compile(
    r"\b(patient|subject|user|worker|annotator|author|date|time|timestamp|year|source|origin"
    r"|file|url|licen[cs]e|comments?|notes?|remarks?|description|k?fold|score|conf|confidence|probability|area"
    r"|domain|site|camera|video|sequence|frame)\b"
    r"|患者|日期|时间|来源|备注|标注员"
)
_PERSONAL_WORDS = re.compile(r"\b(age|sex|gender|male|female|race)\b|年龄|性别")
_WORD_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
# No class is called so, and no other column is more likely the class.
PLAIN_CLASS_TITLES = {
    "label",
    "labels",
    "class",
    "labelname",
    "classname",
    "类别",
    "标签",
    "分类",
    "类别名称",
    "标签名",
}
_VAGUE_CLASS_TITLES = {"type", "tag", "object", "类型"}

_FOR_CLASS_TITLE = 5.5
_FOR_VAGUE_CLASS_TITLE = 4
_FOR_LABEL_TITLE = 3.5
_FOR_ID_TITLE = -4
_FOR_METADATA_TITLE = -3
_FOR_PERSONAL_TITLE = -2  # In a set of faces, these are the labels.
_FOR_NUMBERS_OR_FLAGS = -1
_FOR_REMARKS_BESIDE_WORDS = -3.5
_FOR_UNUSUAL_PLACE = -2
_FOR_NO_CLASS = -3
_MAX_CLASS_COLUMNS_TRIED = 6


def class_guesses(columns: Columns, points: list[Column]) -> Iterator[RoleGuess]:
    """The columns with each class column that they could have, and with none if they have boxes."""
    titled = columns.with_role("class")
    has_boxes = columns.has("x1", "box", "point")
    is_plain = any(column.normalised_title in PLAIN_CLASS_TITLES for column in titled)
    has_only_text = columns.has("text") and not titled and not has_boxes
    if (is_plain and not are_mostly_decimals(set(titled[0].cells))) or has_only_text:
        yield RoleGuess(columns)
        return
    point_indices = {column.index for column in points}
    unassigned = [column for column in columns.unassigned() if column.index not in point_indices]
    unassigned = [column for column in unassigned if not (column.holds_image_names() or column.holds_masks())]
    candidates = [column for column in unassigned if not column.holds_row_numbers()]
    if not titled:
        candidates = candidates or unassigned
    supports = _supports_as_class(columns, candidates)
    if titled:  # Its only rivals are other columns with a label's title, and that say something else.
        yield RoleGuess(columns)
        lead = _FOR_VAGUE_CLASS_TITLE if titled[0].normalised_title in _VAGUE_CLASS_TITLES else _FOR_CLASS_TITLE
        rivals = [column for column in candidates if supports[column] > 0 and not _go_together(column, titled[0])]
        supports = {column: supports[column] - lead for column in rivals}
    for column in sorted(supports, key=lambda column: -supports[column])[:_MAX_CLASS_COLUMNS_TRIED]:
        yield RoleGuess(columns.with_roles({**dict.fromkeys(titled, "ignore"), column: "class"}), supports[column])
    has_plausible_words = any(supports.get(column, -1) >= 0 and not column.holds_numbers() for column in candidates)
    if not titled and not has_plausible_words and (has_boxes or not candidates):
        yield RoleGuess(columns, _FOR_NO_CLASS if candidates else 0)


def _supports_as_class(columns: Columns, candidates: list[Column]) -> dict[Column, float]:
    """What speaks for each column: its title and, among those whose title is not against them, its cells and its place."""
    supports = {column: support_of_title(column.title) for column in candidates}
    plausible = [column for column in candidates if supports[column] >= 0]
    with_words = [column for column in plausible if not column.holds_numbers()]
    numeric = [column for column in plausible if with_words and column not in with_words]
    remarks = [column for column in numeric if _is_remark(column, with_words)]
    # Without titles, the label follows the image or stands next to the box, by an old habit.
    usual_places = {column.index + 1 for column in columns.with_role("image", "split", "height", "y2")}
    usual_places |= {column.index - 1 for column in columns.with_role("x1")}
    untitled = [column for column in with_words or plausible if not column.title]
    in_usual_place = [column for column in untitled if column.index in usual_places]
    for column in plausible:
        if column in remarks:
            supports[column] += _FOR_REMARKS_BESIDE_WORDS
        elif in_usual_place and column not in in_usual_place:
            supports[column] += _FOR_UNUSUAL_PLACE
        elif column in numeric or (len(candidates) > 1 and column.holds_flags()):
            supports[column] += _FOR_NUMBERS_OR_FLAGS
    return supports


def _is_remark(numbers: Column, with_words: list[Column]) -> bool:
    """Whether numbers are only flags, a constant, or the ids of the words in another column."""
    is_constant = len(set(numbers.cells)) == 1
    return is_constant or numbers.holds_flags() or any(_go_together(numbers, words) for words in with_words)


def _go_together(first: Column, second: Column) -> bool:
    """Whether each value of one column always comes with the same value of the other, as an id with its name."""
    pairs = set(zip(first.cells, second.cells, strict=True))
    return len(pairs) == len(set(first.cells)) == len(set(second.cells))


def support_of_title(title: str) -> float:
    """How much a title speaks for or against being the class. It is 0 for one that we do not know."""
    words = words_of(title)
    if _LABEL_WORDS.search(words) or words in ("name", "名称", "dx") or role_of_title(title) == "class":
        return _FOR_LABEL_TITLE
    if is_id_title(title):
        return _FOR_ID_TITLE
    if _PERSONAL_WORDS.search(words):
        return _FOR_PERSONAL_TITLE
    return _FOR_METADATA_TITLE if _METADATA_WORDS.search(words) else 0


def is_id_title(title: str) -> bool:
    return bool(_ID_WORDS.search(words_of(title)))


def words_of(title: str) -> str:
    """A title as words in lower case: "patientId" gives "patient id"."""
    return _WORD_BOUNDARY.sub(" ", title).strip().lower()
