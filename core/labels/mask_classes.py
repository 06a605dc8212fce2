"""What the values in a set of masks stand for. The rule is chosen once, from all the masks and their label map."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..images.mask_content import Kind, MaskContent
from ..images.mask_edges import is_same_level
from ..model.label_details import Colour
from ..model.masks import BACKGROUND, IGNORE
from .mask_legend import Legend
from .sampling import most

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
_WHITES = (WHITE, (0xFFFF,) * 3)  # Of 8 and of 16 bits.
_SMALL_IDS = range(1, 32)  # Nobody paints with these greys, which look black.
_BACKGROUND_NAMES = ("background", "bg", "void", "unlabeled", "unlabelled", "none", "other", "背景")


@dataclass
class MaskRule:
    """How a set's values become class ids: as they are, or by their colours if it `goes_by_colour`.

    `ids` has the id of each known colour. A set of numbers uses it only for a stray file in colours.
    """

    goes_by_colour: bool
    ids: dict[Colour, int]
    is_binary: bool = False
    names: dict[int, str] = field(default_factory=dict)
    legend: Legend | None = None
    is_shifted: bool = False  # Whether the label map has no line for the background, so that its classes count from 1.

    def class_ids(self, mask: MaskContent) -> list[int | None]:
        """The id for each of the mask's values, which may be IGNORE. None for a colour that is not known."""
        if mask.kind is Kind.BLENDED:
            return [self._nearest_id(colour) for colour in mask.colours]
        if self.is_binary and mask.kind is Kind.PALETTE and not _is_black_and_white(mask):
            return [min(value, 1) for value in mask.values]
        if self.goes_by_colour or mask.kind is Kind.COLOURS:
            return [self.ids.get(colour) for colour in mask.colours]
        return [IGNORE if value < 0 else value for value in mask.values]

    def _nearest_id(self, colour: Colour) -> int | None:
        if not self.is_binary:
            return None
        return next((class_id for known, class_id in self.ids.items() if is_same_level(colour, known)), None)


def choose_rule(masks: Sequence[MaskContent], legends: Iterable[Legend]) -> MaskRule:
    """The rule for these masks, under the first label map that is the job's or that fits them."""
    rule = _own_rule(masks)
    for legend in legends:
        named_rule = _with_legend(rule, masks, legend)
        fits = (
            all(class_id in (*named_rule.names, IGNORE) for class_id in named_rule.class_ids(mask)) for mask in masks
        )
        orders_colours = rule.goes_by_colour and not rule.is_binary and not legend.ids
        if legend.is_given or (not orders_colours and most(fits, min_share=0.5)):
            return named_rule
    return rule


def _is_black_and_white(mask: MaskContent) -> bool:
    return all(colour == BLACK or colour in _WHITES for colour in mask.colours)


def _holds_numbers(mask: MaskContent) -> bool:
    """Whether the file speaks for a set of numbers. One that is black and white would fit any set."""
    if mask.kind is Kind.GREY_AS_RGB:
        return any(value in _SMALL_IDS for value in mask.values)
    return mask.kind in (Kind.GREY, Kind.PALETTE) and mask.values != (0,)


def _own_rule(masks: Sequence[MaskContent]) -> MaskRule:
    """The rule without a label map. The commoner kind of file decides, so that a stray one costs only itself."""
    coloured = [mask for mask in masks if mask.kind is Kind.COLOURS]
    if len(coloured) > sum(map(_holds_numbers, masks)):
        in_rgb = [mask for mask in masks if mask.kind is Kind.GREY_AS_RGB and not _holds_numbers(mask)]
        colours = sorted({BLACK}.union(*(mask.colours for mask in coloured + in_rgb)))
        ids = {colour: number + (number >= IGNORE) for number, colour in enumerate(colours)}
        names = {class_id: f"#{bytes(colour).hex()}" for colour, class_id in ids.items()}
        return MaskRule(goes_by_colour=True, ids=ids, names=names | {BACKGROUND: "background"})
    if binary_ids := _binary_ids(masks):
        return MaskRule(goes_by_colour=True, ids=binary_ids, is_binary=True, names={0: "background", 1: "foreground"})
    palette: dict[Colour, int] = {}
    for mask in masks:
        if mask.kind is Kind.PALETTE:
            palette.update(zip(mask.colours, mask.values, strict=True))
    return MaskRule(goes_by_colour=False, ids=palette)


def _binary_ids(masks: Sequence[MaskContent]) -> dict[Colour, int] | None:
    """The ids of the two levels, if the whole set has only 0 and 255, or only blended masks of two levels."""
    exact = [mask for mask in masks if mask.kind not in (Kind.COLOURS, Kind.BLENDED)]
    has_white = False
    for mask in exact:
        has_two_values = {0, IGNORE}.issuperset(mask.values)
        if not has_two_values and not _is_black_and_white(mask):
            return None
        has_white |= mask.values != (0,) if has_two_values else mask.kind is not Kind.PALETTE
    levels = Counter(mask.colours for mask in masks if mask.kind is Kind.BLENDED)
    if not has_white and not levels:
        return None
    ids = {BLACK: 0, **dict.fromkeys(_WHITES, 1)}
    if not has_white:
        dark, bright = levels.most_common(1)[0][0]
        ids = {dark: 0, bright: 1} | ({} if is_same_level(bright, WHITE) else {BLACK: 0}) | ids
    return ids


def _with_legend(rule: MaskRule, masks: Sequence[MaskContent], legend: Legend) -> MaskRule:
    if legend.ids and _goes_by_legend_colours(rule, masks, legend):
        return _by_legend_colours(rule, masks, legend)
    if rule.is_binary and IGNORE in legend.names:  # It names the white as the files have it.
        legend = legend._replace(names={1: legend.names[IGNORE]} | legend.names)
    values = {class_id for mask in masks for class_id in rule.class_ids(mask)} - {None, IGNORE}
    first_name = legend.names.get(0, "").strip("_ ").lower()
    lacks_background = max(filter(None, values), default=0) == len(legend.names) and first_name not in _BACKGROUND_NAMES
    is_shifted = lacks_background and not legend.has_own_ids
    if is_shifted:
        legend = legend.counted_from_one()
    names = ({BACKGROUND: "background"} if BACKGROUND in values else {}) | legend.names
    if not rule.goes_by_colour:
        names = _names_by_palette(rule.ids, legend) or names
    ids = rule.ids if rule.goes_by_colour else legend.ids | rule.ids
    return MaskRule(rule.goes_by_colour, ids, rule.is_binary, names, legend, is_shifted)


def _names_by_palette(palette: Mapping[Colour, int], legend: Legend) -> dict[int, str]:
    """The name of each index by its colour, if the label map has the palette's colours in another order."""
    indices = {colour: index for colour, index in palette.items() if index != IGNORE}
    if not indices.keys() <= legend.ids.keys() or indices.items() <= legend.ids.items():
        return {}
    return {index: legend.names[legend.ids[colour]] for colour, index in indices.items()}


def _goes_by_legend_colours(rule: MaskRule, masks: Sequence[MaskContent], legend: Legend) -> bool:
    """Whether the set is in colours, or in greys that the label map lists as colours."""
    if rule.goes_by_colour and not rule.is_binary:
        return True
    if rule.is_binary:
        bright = next(colour for colour, class_id in rule.ids.items() if class_id)
        return any(is_same_level(bright, colour) for colour in legend.ids)
    greys = [mask for mask in masks if mask.kind is not Kind.PALETTE and mask.values != (0,)]
    return not rule.ids and most((set(mask.colours) - {BLACK} <= legend.ids.keys() for mask in greys), min_share=0.5)


def _by_legend_colours(rule: MaskRule, masks: Sequence[MaskContent], legend: Legend) -> MaskRule:
    has_black = (mask.kind is Kind.BLENDED or BLACK in mask.colours for mask in masks)
    lacks_background = BLACK not in legend.ids and most(has_black, min_share=0.5)
    is_shifted = lacks_background and not legend.has_own_ids
    if is_shifted:
        legend = legend.counted_from_one()
    if lacks_background and BACKGROUND not in legend.names:
        legend = legend._replace(names={BACKGROUND: "background"} | legend.names, ids={BLACK: BACKGROUND} | legend.ids)
    return MaskRule(True, legend.ids, rule.is_binary, legend.names, legend, is_shifted)
