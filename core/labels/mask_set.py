"""All the masks of a job: decoded, given their classes, and told to the user."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from ..images.mask_content import BadMask, Kind, MaskContent
from ..model.label_details import Colour
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.masks import BACKGROUND, IGNORE, MaskFile
from ..model.source_file import SourceFile
from .context import ParseContext
from .label_map import with_distinct_names
from .mask_classes import choose_rule
from .mask_legend import find_legends
from .mask_reading import read_masks
from .pairing import links_by_source
from .rows import note_unknown_class
from .sampling import most
from .target_names import INSTANCE_WORDS, words_in

_MAX_COLOURS_SHOWN = 4
_MIN_PAINTED_GREY = 50  # A set whose only values are this high, such as 128 and 255, was painted in greys.


class MaskSet:
    """Making one decodes every mask that has an image, declares the classes, and notes what holds for the whole set."""

    def __init__(self, context: ParseContext) -> None:
        self._context = context
        self._folder = context.sources[0].path
        self._contents: dict[SourceFile, MaskContent | BadMask] = {}
        for folder, links in links_by_source(context).items():
            names = [link.target for link in links if link.image and link.target]
            files = (SourceFile(str(folder), name) for name in names)
            self._contents.update(zip(files, read_masks(folder, names, context.progress), strict=True))

        masks = [content for content in self._contents.values() if isinstance(content, MaskContent)]
        legends = list(find_legends(context))
        self._rule = choose_rule(masks, legends)
        for legend in () if self._rule.legend else legends:
            context.note("labels-passed-over", tr_lazy("This label map does not fit the masks."), legend.path)
        self._names = self._class_names(masks)
        context.declare_classes({name: class_id for class_id, name in self._names.items()})
        context.details = replace(context.details, mask_colours=self._colours())
        self._note_guesses(masks)

    def fill(self, row: LabelRow, file: SourceFile) -> None:
        """Give a row this mask and its classes, or a note that says why not."""
        content = self._contents[file]
        if isinstance(content, BadMask):
            row.note(content.code, content.message)
            return
        ids = self._rule.class_ids(content)
        unknown = [number for number, class_id in enumerate(ids) if class_id != IGNORE and class_id not in self._names]
        if unknown:
            self._note_unknown(row, content, unknown, ids)
            return
        if content.kind is Kind.BLENDED:
            row.note(
                "mask-thresholded",
                tr_lazy("It was cut into two levels, at the grey level {level}.", level=content.threshold),
            )
        classes = {
            value: self._names[class_id]
            for value, class_id in zip(content.values, ids, strict=True)
            if class_id in self._names
        }
        row.classes = tuple(classes.values())
        row.mask = MaskFile(
            file=file,
            digest=content.digest,
            size=content.size,
            values=tuple(classes),
            is_coloured=content.kind is Kind.COLOURS,
            threshold=content.threshold,
            hides_values=any(value not in classes and value != IGNORE for value in content.values),
        )

    def _class_names(self, masks: Sequence[MaskContent]) -> dict[int, str]:
        """By id. A number without a name is its own name, unless the job's label map should have named it."""
        rule = self._rule
        names = dict(rule.names)
        if not (rule.legend and rule.legend.is_given):
            for mask in masks:
                ids = rule.class_ids(mask)
                names |= {class_id: str(class_id) for class_id in ids if class_id is not None and class_id not in names}
        named_ids = [(name, class_id) for class_id, name in sorted(names.items()) if 0 <= class_id != IGNORE]
        return {class_id: name for name, class_id in with_distinct_names(named_ids).items()}

    def _colours(self) -> dict[str, tuple[Colour, ...]]:
        rule = self._rule
        if rule.is_binary and not (rule.legend and rule.legend.ids):
            return {}
        colours: dict[str, tuple[Colour, ...]] = {}
        for colour, class_id in sorted(rule.ids.items(), key=lambda item: item[1]):
            if name := self._names.get(class_id):
                colours[name] = (*colours.get(name, ()), colour)
        return colours

    def _note_unknown(self, row: LabelRow, mask: MaskContent, unknown: list[int], ids: list[int | None]) -> None:
        colours = [",".join(map(str, mask.colours[number])) for number in unknown]
        shown = "; ".join(colours[:_MAX_COLOURS_SHOWN]) + ("; …" if len(colours) > _MAX_COLOURS_SHOWN else "")
        legend = self._rule.legend
        if mask.kind is Kind.BLENDED:
            row.note("mask-smoothed", tr_lazy("Its edges are blended, and the set has more than its two levels."))
        elif not self._rule.goes_by_colour and ids[unknown[0]] is not None:
            note_unknown_class(row, ids[unknown[0]])
        elif legend:
            message = tr_lazy(
                "It has colours that {name} does not name: {colours}.", name=legend.path.name, colours=shown
            )
            row.note("mask-colour-unknown", message)
        else:
            message = tr_lazy(
                "It is of another kind than the other masks, which have none of {colours}.", colours=shown
            )
            row.note("mask-colour-unknown", message)

    def _note_guesses(self, masks: Sequence[MaskContent]) -> None:
        context = self._context
        rule = self._rule
        if rule.is_binary and set(rule.ids.values()) == {0, 1}:
            context.note(
                "mask-binary", tr_lazy("The masks have two levels, which are stored as 0 and 1."), self._folder
            )
        if rule.legend:
            self._note_legend(rule.legend.path)
        if not rule.goes_by_colour and not rule.legend:
            self._note_doubtful_white(masks)
        if not rule.goes_by_colour and self._palettes_disagree(masks):
            message = tr_lazy(
                "One colour has different palette indices in different masks. The indices are stored. "
                "If the colours are the classes, save the masks in RGB."
            )
            context.note("guess-uncertain", message, self._folder)
        if words_in(self._folder.name) & INSTANCE_WORDS:
            message = tr_lazy("By their folder's name, these masks number single objects. They are read as classes.")
            context.note("guess-uncertain", message, self._folder)

    def _note_legend(self, path: Path) -> None:
        context = self._context
        rule = self._rule
        context.record_stamp(path)
        if rule.is_shifted:
            message = tr_lazy("It names no background, so that is 0 and its classes count from 1.")
            context.note("guess-uncertain", message, path)
        if rule.goes_by_colour and not rule.is_binary and rule.legend and not rule.legend.ids:
            message = tr_lazy("It gives no colours, so its names go to the masks' colours in sorted order.")
            context.note("guess-uncertain", message, path)

    def _note_doubtful_white(self, masks: Sequence[MaskContent]) -> None:
        """Where 255 is ignored, but looks like a class."""
        with_white = [mask for mask in masks if IGNORE in mask.values and mask.kind is not Kind.PALETTE]
        is_painted = all(class_id == BACKGROUND or class_id >= _MIN_PAINTED_GREY for class_id in self._names)
        is_mostly_binary = most(({BACKGROUND, IGNORE}.issuperset(mask.values) for mask in masks), min_share=0.6)
        if not with_white or not (is_painted or is_mostly_binary):
            return
        for file, content in self._contents.items():
            if isinstance(content, BadMask) or content.kind in (Kind.BLENDED, Kind.COLOURS):
                continue
            if not {BACKGROUND, IGNORE}.issuperset(content.values):
                message = tr_lazy(
                    "This mask has other values than 0 and 255, so 255 means “ignore” in all masks. "
                    "If white is a class, give a label map with a line such as “object:255,255,255”."
                )
                self._context.note("guess-uncertain", message, Path(file.path))
                return

    def _palettes_disagree(self, masks: Sequence[MaskContent]) -> bool:
        """Whether indices and colours are paired differently from file to file, as after an optimiser."""
        pairs = {
            pair for mask in masks if mask.kind is Kind.PALETTE for pair in zip(mask.values, mask.colours, strict=True)
        }
        return len(pairs) > max(len({index for index, _ in pairs}), len({colour for _, colour in pairs}))
