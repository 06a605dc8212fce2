"""Which of a table's rows is its header, and what each column holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from ...model.language import tr
from ...model.options import OPTIONS
from ..documents import BadValue, number
from ..listing import has_image_suffix
from ..reading import Reading
from ..splits import SPLIT_WORDS

# Within a role, an earlier name beats a later one. Names are compared without case, spaces and punctuation.
_NAMES = {
    "image": "filename filepath imagepath imagename imagefile imagefilename imageuri imgpath imgname path file image img "
    "imageid imgid picture photo frame fname uri url imageurl 文件名 文件名称 图片路径 图像路径 文件路径 图片名 图片名称 图像名 "
    "图像名称 图片文件名 图片 图像 路径 文件 照片 檔名 圖片 圖像 路徑 ファイル名 画像",
    "class": "classname labelname categoryname label class category labels classes categories tags tag target species breed "
    "type object 类别名称 类别名 类名 标签名 类别 标签 分类 种类 类型 品种 類別 標籤 分類 ラベル",
    "text": "text transcript transcription words word caption sentence groundtruth gt ocr 文本 文字 内容 文本内容 识别结果 內容",
    "split": "split subset set partition usage phase dataset 划分 数据集 集合 用途",
    "id": "classid labelid categoryid classindex labelindex 类别编号 类别id 标签id",
    "x1": "xmin x1 left xtl minx bboxxmin bboxx x0 x xcenter centerx cx xc xcentre 左 左上x 左上角x x最小值 最小x 中心x",
    "y1": "ymin y1 top ytl miny bboxymin bboxy y0 y ycenter centery cy yc ycentre 上 左上y 左上角y y最小值 最小y 中心y",
    "x2": "xmax x2 right xbr maxx bboxxmax bboxwidth boxwidth bboxw boxw 右 右下x 右下角x x最大值 最大x 框宽",
    "y2": "ymax y2 bottom ybr maxy bboxymax bboxheight boxheight bboxh boxh 下 右下y 右下角y y最大值 最大y 框高",
    "box": "bbox box boundingbox 边界框 坐标",
    "width": "w width 宽 宽度 寬 寬度 imagewidth imgwidth imgw 图片宽度 图像宽度",
    "height": "h height 高 高度 imageheight imgheight imgh 图片高度 图像高度",
    "confidence": "confidence",
    "difficult": "difficult",
    "crowd": "iscrowd crowd isgroupof",
}
_RANKS = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_VAGUE = {"id", "name", "index", "no", "名称", "编号", "序号", ""}
_PLURALS = {"labels", "classes", "categories", "tags"}
_CENTRES = {"xcenter", "centerx", "cx", "xc", "xcentre", "中心x"}
_BOX = ("x1", "y1", "x2", "y2")
MARKS = {
    "1": True,
    "1.0": True,
    "true": True,
    "yes": True,
    "0": False,
    "0.0": False,
    "false": False,
    "no": False,
    "": False,
}


def _plain(title: str) -> str:
    return re.sub(r"\s*[(（\[].*|[\W_]", "", title.casefold())


def role_named(title: str) -> str | None:
    return _RANKS.get(_plain(title), (None,))[0]


def is_header(cells: list[str]) -> bool:
    roles = {role_named(cell) or "vague" for cell in cells if cell and (role_named(cell) or _plain(cell) in _VAGUE)}
    known = len(roles) > 1 or ("image" in roles and len(list(filter(None, cells))) > 1)
    return known and not any(map(has_image_suffix, cells))


def _as_number(cell: str) -> float | None:
    try:
        return number(cell)
    except BadValue:
        return None


def box_numbers(cell: str) -> list[str]:
    return re.split(r"[\s,;]+", cell.strip("[]() "))


@dataclass
class Columns:
    """`header_line` is 0 without a header; rows before `first_line` are a title."""

    header_line: int = 0
    first_line: int = 1
    titles: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    box_format: str = "corners"
    box_units: str = "pixels"
    class_marks: str = ""  # What parts several classes in one cell.
    doubts: list[str] = field(default_factory=list)


class _Guesser:
    def __init__(self, reading: Reading, rows: list[tuple[int, list[str]]]) -> None:
        self.job, self.knows, self.result = reading.job, reading.matcher.knows, Columns()
        self._find_header(rows)
        body = [cells for line, cells in rows if line >= self.result.first_line and cells != self.result.titles]
        usual = Counter(map(len, body)).most_common(1)[0][0] if body else 0
        width = max(len(self.result.titles), len(self.job.columns), 0 if self.result.titles else usual)
        if not self.result.titles and any(len(cells) >= 6 for cells in body) and usual < 5:
            width = max(map(len, body))  # Most rows are images without boxes.
        self.values = [[cells[at] for cells in body if at < len(cells) and cells[at]] for at in range(width)]
        self.names = [_plain(title) for title in self.result.titles] + [""] * (width - len(self.result.titles))
        self.roles = self.result.roles = [*self.job.columns, *["ignore"] * (width - len(self.job.columns))]
        self.row_count = len(body)

    def _names_image(self, cell: str) -> bool:
        return has_image_suffix(cell) or self.knows(cell)

    def _find_header(self, rows: list[tuple[int, list[str]]]) -> None:
        header_line, top = self.job.header_line, rows[:30]
        named = next(
            (at for at, (_, cells) in enumerate(top) if len(cells) > 1 and any(map(self._names_image, cells))), None
        )
        if header_line is None:
            header_line = next(
                (line for line, cells in reversed(top[: named or (30 if named is None else 0)]) if is_header(cells)), 0
            )
            header_line = header_line or (top[0][0] if is_header(top[0][1]) and not named else 0)
            if (
                not header_line
                and named
                and self._is_unknown_header(top[named - 1][1], [cells for _, cells in rows[named:]])
            ):
                header_line = top[named - 1][0]
                self.result.doubts.append(tr("Line {line} is taken as the header.", line=header_line))
            if not header_line and named:  # Narrower rows on top are a title.
                wide = len(list(filter(None, top[named][1])))
                self.result.first_line = next(
                    line for line, cells in top if len(list(filter(None, cells))) >= min(2, wide)
                )
        if header_line:
            self.result.header_line, self.result.first_line = header_line, header_line + 1
            self.result.titles = next((cells for line, cells in rows if line == header_line), [])

    @staticmethod
    def _is_unknown_header(cells: list[str], below: list[list[str]]) -> bool:
        if (
            len(cells) != len(below[0])
            or len(list(filter(None, cells))) < 2
            or any(_as_number(cell) is not None for cell in cells)
        ):
            return False
        return not any(cell and cell == other for row in below for cell, other in zip(cells, row, strict=False))

    def _share(self, column: int, test: Callable[..., object]) -> float:
        values = self.values[column][:200]
        return sum(bool(test(value)) for value in values) / len(values) if values else 0

    def _free(self) -> list[int]:
        return [at for at, role in enumerate(self.roles) if role == "ignore" and self.values[at]]

    def _numeric(self, column: int) -> bool:
        return self._share(column, lambda cell: _as_number(cell) is not None) >= 0.6

    def by_names(self) -> None:
        ranked = sorted((_RANKS[name][1], at, _RANKS[name][0]) for at, name in enumerate(self.names) if name in _RANKS)
        for _, at, role in ranked:
            if role not in self.roles:
                self.roles[at] = role
        for at, name in enumerate(self.names):
            if (
                re.fullmatch(r"(label|class|tag|标签|类别)\d+", name)
                and self._share(at, lambda cell: cell.lower() in MARKS) < 1
            ):
                self.roles[at] = "class"
        if {"x0", "y0", "x1", "y1"} <= set(self.names) and "x2" not in self.names:
            for name, role in zip(("x0", "y0", "x1", "y1"), _BOX, strict=True):
                self.roles[self.names.index(name)] = role
        if "x1" in self.roles and "x2" not in self.roles:  # Then width and height are the box's.
            for size, role in (("width", "x2"), ("height", "y2")):
                if size in self.roles:
                    self.roles[self.roles.index(size)] = role
        for at, role in enumerate(self.roles):
            unknown_split = role == "split" and self.names[at] != "split" and not self._is_split(at)
            if unknown_split or (role in _BOX and not set(_BOX) <= set(self.roles) and len(self.roles) < 5):
                self.roles[at] = "ignore"
        if (
            "id" in self.roles
            and "class" not in self.roles
            and not any(self.names[at] in ("name", "名称") for at in self._free())
        ):
            self.roles[self.roles.index("id")] = "class"

    def _is_split(self, column: int) -> bool:
        return self._share(column, lambda cell: cell.lower() in SPLIT_WORDS) >= 0.9

    def by_content(self) -> None:
        roles = self.roles

        def merit(at: int) -> tuple[float, bool]:
            return round(self._share(at, has_image_suffix) + self._share(at, self.knows), 1), roles[at] == "image"

        candidates = [at for at, role in enumerate(roles) if role in ("ignore", "image")]
        if "image" in roles:  # A named column yields only to one that holds file names where it holds none.
            candidates = [at for at in candidates if roles[at] == "image" or self._share(at, has_image_suffix) > 0.5]
        if candidates:
            image = max(candidates, key=merit)
            roles[:] = [
                "image" if at == image else "ignore" if role == "image" else role for at, role in enumerate(roles)
            ]
        if "split" not in roles and len(self._free()) + ("class" in roles or "text" in roles) > 1:
            for at in [at for at in self._free() if self._is_split(at)][:1]:
                roles[at] = "split"
        marked = [
            at for at in self._free() if self.names[at] and self._share(at, lambda cell: cell.lower() in MARKS) >= 0.9
        ]
        if len(marked) > 1 and not {"class", "text", "x1", "box"} & set(roles):
            for at in marked:
                roles[at] = "onehot"
            return
        if (
            not {"x1", "box"} & set(roles)
            and self.job.task in (None, "detection")
            and (not self.result.titles or self.job.task or "class" not in roles)
        ):
            self._find_box()
        if self.job.task == "classification" and {"class", "text"} <= set(roles):
            roles[roles.index("text")] = "ignore"
        if "class" not in roles and ("text" not in roles or {"x1", "box"} & set(roles)):
            self._find_class()

    def _find_box(self) -> None:
        numeric = [
            at for at in self._free() if self._numeric(at) and (self.names[at] not in _VAGUE or not self.result.titles)
        ]
        runs = [
            numeric[first : first + 4] for first in range(len(numeric) - 3) if numeric[first + 3] - numeric[first] == 3
        ]
        if not runs:
            return
        # Beside a class number, the box is the four whose corners are in order, and that vary most.
        run = max(
            runs,
            key=lambda run: (
                round(self._ordered_share(run), 1),
                min(len(set(self.values[at])) for at in run),
                run[0] if len(numeric) > 5 else -run[0],
            ),
        )
        for at, role in zip(run, _BOX, strict=True):
            self.roles[at] = role
        if len(runs) > 1 and all(map(self._numeric, self._free())):
            self.result.doubts.append(
                tr("Columns {first} to {last} are taken as the box.", first=run[0] + 1, last=run[3] + 1)
            )

    def _find_class(self) -> None:
        free = self._free()
        if len(free) > 1:  # A column of row numbers is no class.
            free = [
                at for at in free if not (self._numeric(at) and len(set(self.values[at])) == self.row_count)
            ] or free
        if free:
            chosen = max(free, key=lambda at: (not self._numeric(at), -at))
            self.roles[chosen] = "class"
            if len(free) > 1 and ("x1" not in self.roles or self._numeric(chosen)):
                title = self.result.titles[chosen] if self.names[chosen] else chosen + 1
                self.result.doubts.append(tr("The label is taken from column “{title}”.", title=title))

    def _boxes(self, columns: list[int]) -> list[list[float]]:
        rows = (
            map(box_numbers, self.values[columns[0]])
            if len(columns) == 1
            else zip(*(self.values[at] for at in columns), strict=False)
        )
        numbers = ([value for value in map(_as_number, cells) if value is not None] for cells in rows)
        return [row for row in numbers if len(row) == 4]

    def _ordered_share(self, columns: list[int]) -> float:
        boxes = self._boxes(columns)
        return sum(box[2] > box[0] and box[3] > box[1] for box in boxes) / max(1, len(boxes))

    def box_convention(self) -> None:
        result, roles = self.result, self.roles
        columns = (
            [roles.index(role) for role in _BOX]
            if set(_BOX) <= set(roles)
            else [roles.index("box")]
            if "box" in roles
            else []
        )
        if not columns:
            return
        boxes = self._boxes(columns)
        values = [value for box in boxes for value in box]
        fractions = any(value % 1 for value in values) and sum(value <= 1.5 for value in values) >= 0.9 * len(values)
        result.box_units = self.job.box_units or ("fractions" if fractions else "pixels")
        first, third = self.names[columns[0]], self.names[columns[len(columns) // 2]]
        if self.job.box_format:
            result.box_format = self.job.box_format
        elif first in _CENTRES:
            result.box_format = "center"
        elif third in _RANKS and len(columns) == 4:
            is_size = _RANKS[third][0] == "width" or third.endswith(("width", "w", "宽"))
            result.box_format = "xywh" if is_size else "corners"
            if is_size and first == "x" and fractions:
                self._centres_or_corner(boxes)
        elif len(boxes) >= 4 and self._ordered_share(columns) <= 0.5:
            result.box_format = "xywh"
            self._centres_or_corner(boxes if fractions else [])
        elif len(columns) == 1:
            result.box_format = "xywh" if self._ordered_share(columns) < 1 else "corners"
            self._doubt_box_format()

    def _centres_or_corner(self, fractions: list[list[float]]) -> None:
        if any(x + width > 1.01 or y + height > 1.01 for x, y, width, height in fractions) and all(
            x - width / 2 > -0.01 and y - height / 2 > -0.01 for x, y, width, height in fractions
        ):
            self.result.box_format = "center"
        self._doubt_box_format()

    def _doubt_box_format(self) -> None:
        meaning = tr(OPTIONS["box_format"].choices[self.result.box_format])
        self.result.doubts.append(tr("The box numbers are taken as: {meaning}.", meaning=meaning))

    def class_marks(self) -> None:
        if "class" in self.roles and not {"x1", "box"} & set(self.roles) and self.job.task != "ocr":
            at = self.roles.index("class")
            if self.job.multi_label or self.names[at] in _PLURALS:
                marks = "".join(mark for mark in ";|,，；、" if self._share(at, lambda cell, mark=mark: mark in cell))
                self.result.class_marks = marks or (" " if self.job.multi_label and not self._is_repeating() else "")
            elif self._share(at, lambda cell: re.search("[;|]", cell)):
                self.result.doubts.append(tr("Some cells seem to hold several classes. If so, turn on --multi-label."))

    def _is_repeating(self) -> bool:
        """Whether images come on several rows or classes in several columns, so that a space is part of a name."""
        images = self.values[self.roles.index("image")] if "image" in self.roles else []
        return len(set(images)) < len(images) or self.roles.count("class") > 1


def guess_columns(reading: Reading, rows: list[tuple[int, list[str]]]) -> Columns:
    """From a table's first rows. What the job says is never overruled."""
    guesser = _Guesser(reading, rows)
    if not reading.job.columns:
        guesser.by_names()
        guesser.by_content()
    guesser.box_convention()
    guesser.class_marks()
    return guesser.result
