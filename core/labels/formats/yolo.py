"""YOLO: a text file per image. A line is a class id, then a box's centre and size or a polygon's points, as fractions."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...model.keypoints import Keypoint
from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Reading, Source
from ..object_parts import keeps_masks
from ..rows import add_bounding_box, note_unknown_class
from ..sampling import most
from ..split_lists import find_split_lists, with_listed_splits
from ..values import BadValue, parse_number
from .line_files import read_line_files, sample_lines
from .yolo_config import YoloConfig, describes_dataset, is_yaml, read_config
from .yolo_lines import (
    BOX_VALUES,
    MIN_POLYGON_VALUES,
    Values,
    are_fractions,
    count_values_after_polygons,
    guess_keypoint_shape,
    name_extra_values,
    parse_readable_lines,
    possible_box_formats,
)
from .yolo_pose import PoseParser
from .yolo_splits import label_files_of, with_declared_splits

_LABEL_LINE = re.compile(r"^\s*\d+(\.0+(e\+0+)?)?([ \t]+[-+]?[\d.,]+([eE][-+]?\d+)?){4,}\s*$", re.MULTILINE)
_LABEL_LINE_WITHIN_CHARACTERS = 300
_SUPPORT_FOR_PIXELS = -4  # KITTI and DOTA have such lines, if their classes are numbers.


def _sniff(path: Path, head: str) -> bool:
    if is_yaml(path):
        return describes_dataset(head)
    start = head[:_LABEL_LINE_WITHIN_CHARACTERS].replace("\r", "\n")
    return path.suffix.lower() == ".txt" and bool(_LABEL_LINE.search(start))


def _open_set(context: ParseContext, source: Source) -> tuple[YoloConfig, Source]:
    """The set's description, and the source with its label files, also if the job names only the data.yaml."""

    def open_set() -> tuple[YoloConfig, Source]:
        config = read_config(context.for_trial({}), source)
        return config, label_files_of(context, source, config)

    return context.remember(("yolo", source.path, len(source.files), *source.files[:1]), open_set)


def _readings(context: ParseContext, source: Source) -> Iterator[Reading]:
    is_described = is_yaml(source.path)
    lines = parse_readable_lines(sample_lines(context, _open_set(context, source)[1] if is_described else source))
    if not lines:
        return
    have_right_units = context.options.box_units or most(are_fractions(values[:BOX_VALUES]) for values in lines)
    support = 0 if have_right_units else _SUPPORT_FOR_PIXELS
    box_formats = possible_box_formats(lines)
    # A job that asks for masks or keypoints has said which of the two the long lines are.
    is_settled = context.options.keypoints or (keeps_masks(context.options) and "polygon" in box_formats)
    if "center" not in box_formats or is_settled or _open_set(context, source)[0].has_keypoints:
        yield Reading(tr_lazy("YOLO boxes or polygons"), support=support)
        return
    yield Reading(tr_lazy("YOLO boxes with further values"), {"box_format": "center"}, support)
    if "polygon" in box_formats:
        yield Reading(tr_lazy("YOLO polygons"), {"box_format": "polygon"}, support)


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    is_described = is_yaml(source.path)
    config, source = _open_set(context, source)
    config.report(context)
    context.declare_classes(config.class_ids)
    context.settings["box_units"] = context.options.box_units or "fractions"
    if context.options.box_format:
        context.settings["box_format"] = context.options.box_format

    reader = _LineReader(context, config, source.path, parse_readable_lines(sample_lines(context, source)))
    rows = read_line_files(context, source, reader.add_line, allows_comments=True)
    if config.split_paths:
        return with_declared_splits(context, rows, config, only_declared=is_described)
    lists = find_split_lists([source.path, source.path.parent])
    lists = {split: path for split, path in lists.items() if not _labels_an_image(context, source, path)}
    return with_listed_splits(context, rows, lists)


def _labels_an_image(context: ParseContext, source: Source, path: Path) -> bool:
    """Whether a test.txt is the label file of a test.jpg, and no split's list."""
    return context.matcher.knows(path.stem) and str(path) in source.files


class _LineReader:
    """Reads the lines of one set, of which `sample` has some."""

    def __init__(self, context: ParseContext, config: YoloConfig, path: Path, sample: list[Values]) -> None:
        self._offers = context.offers
        self._class_names = {class_id: name for name, class_id in config.class_ids.items()}
        self._keypoint_values = config.keypoint_shape.values if config.keypoint_shape else None
        self._fractions = context.options.box_units != "pixels"
        self._box_format = context.options.box_format or ("center" if config.has_keypoints else "polygon")
        may_have_keypoints = context.options.keypoints or self._box_format != "polygon"
        shape = (config.keypoint_shape or guess_keypoint_shape(sample)) if may_have_keypoints else None
        self._has_keypoints = shape is not None
        self._pose = None
        if shape and context.options.keypoints:
            self._pose = PoseParser(context, config, shape, config.files[0] if config.has_keypoints else path)
            self._box_format = context.options.box_format or "center"
        self._values_after_polygon = count_values_after_polygons(sample)

    def add_line(self, row: LabelRow, text: str) -> None:
        row.fractions = self._fractions
        first, *values = map(parse_number, text.split())
        is_polygon = len(values) >= MIN_POLYGON_VALUES and self._box_format == "polygon"
        shape_values = len(values) - self._values_after_polygon if is_polygon else BOX_VALUES
        has_half_a_point = shape_values % 2
        if not first.is_integer() or first < 0 or len(values) < BOX_VALUES or has_half_a_point:
            raise BadValue(tr_lazy("A YOLO line has a class number and then four numbers, or a polygon's points."))
        class_id = int(first)
        class_name = self._class_names.get(class_id, "") if self._class_names else str(class_id)
        if not class_name:
            note_unknown_class(row, class_id)
        keypoints: tuple[Keypoint, ...] = ()
        if len(values) > shape_values:
            keypoints = self._take_extras(row, values[shape_values:], class_id, is_polygon)
            del values[shape_values:]
        if is_polygon:
            add_bounding_box(row, tr_lazy("polygon"), zip(values[::2], values[1::2], strict=True), class_name)
            return
        if self._box_format == "corners":
            left, top, right, bottom = values
        elif self._box_format == "xywh":
            left, top, width, height = values
            right = left + width
            bottom = top + height
        else:
            centre_x, centre_y, width, height = values
            left = centre_x - width / 2
            top = centre_y - height / 2
            right = centre_x + width / 2
            bottom = centre_y + height / 2
        row.boxes = (
            Box(xmin=left, ymin=top, xmax=right, ymax=bottom, name=class_name, line=row.line, keypoints=keypoints),
        )

    def _take_extras(self, row: LabelRow, extras: Values, class_id: int, is_polygon: bool) -> tuple[Keypoint, ...]:
        """The keypoints among the values after a shape, if they are written. The rest is unused."""
        if self._pose and not is_polygon:
            return self._pose.parse(row, extras, class_id)
        row.unused = name_extra_values(extras, 0 if is_polygon else self._keypoint_values)
        if self._has_keypoints and "keypoints" in row.unused:
            self._offers.add("keypoints")
        return ()


FORMAT = LabelFormat(name="yolo", sniff=_sniff, read=_read, file_suffix=".txt", readings=_readings)
