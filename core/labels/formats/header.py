"""The usual names of a table's columns, and which row is its header."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..documents import is_number
from ..listing import has_image_suffix
from .cells import Cells

# Within a role, an earlier name beats a later one. Names are compared without case, spaces and punctuation.
_NAMES = {
    "image": "filename filepath imagepath imagename imagefile imagefilename imageuri imgpath imgname path file image img "
    "imageid imgid picture photo frame fname uri url imageurl 文件名 文件名称 图片路径 图像路径 文件路径 图片名 图片名称 图像名 "
    "图像名称 图片文件名 图片 图像 路径 文件 照片 檔名 圖片 圖像 路徑 ファイル名 画像",
    "class": "classname labelname categoryname label class category labels classes categories tags tag target species breed "
    "type object choice 类别名称 类别名 类名 标签名 类别 标签 分类 种类 类型 品种 類別 標籤 分類 ラベル",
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
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
RANKS = {name: rank for rank, name in enumerate(_ROLES)}
VAGUE_NAMES = {"id", "name", "index", "no", "名称", "编号", "序号", ""}  # Typical of a header, but of no one role.
_TOP_ROWS = 30


class Header(NamedTuple):
    """`line` is 0 if there is none. The other rows before `first_line` are a title."""

    line: int
    titles: list[str]
    first_line: int
    doubtful: bool = False


def plain(title: str) -> str:
    """Without case, punctuation, and a unit in brackets."""
    return re.sub(r"\s*[(（\[].*|[\W_]", "", title.casefold())


def role_named(title: str) -> str | None:
    return _ROLES.get(plain(title))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def is_header(cells: list[str]) -> bool:
    roles = {role_named(cell) for cell in cells if cell and (plain(cell) in RANKS or plain(cell) in VAGUE_NAMES)}
    return (len(roles) > 1 or "image" in roles) and _filled(cells) > 1 and not any(map(has_image_suffix, cells))


def _is_unlike(cells: list[str], below: list[Cells]) -> bool:
    """A header in words we do not know is as wide as the rows below, has no number and shares no value with them."""
    if len(cells) != len(below[0][1]) or _filled(cells) < 2 or any(map(is_number, cells)):
        return False
    return not any(cell and cell == other for _, row in below for cell, other in zip(cells, row, strict=False))


def find_header(rows: list[Cells], given_line: int | None, names_image: Callable[[str], bool]) -> Header:
    if given_line is not None:
        return Header(given_line, dict(rows).get(given_line, []), given_line + 1)
    top = rows[:_TOP_ROWS]
    with_image = (at for at, (_, cells) in enumerate(top) if len(cells) > 1 and any(map(names_image, cells)))
    first = next(with_image, None)
    above = top[:first] or top[:1]  # The first row may be a header although there is an image called "image".
    for line, cells in reversed(above):
        if is_header(cells):
            return Header(line, cells, line + 1)
    if not first:
        return Header(0, [], 1)
    line, cells = above[-1]
    if _is_unlike(cells, rows[first:]):
        return Header(line, cells, line + 1, doubtful=True)
    narrowest = min(2, _filled(top[first][1]))
    return Header(0, [], next(line for line, cells in top if _filled(cells) >= narrowest))
