"""OCR: each image has the text that it shows."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE_AND_CHANNELS, ConstantField, ImageField
from ..layouts.layout import Layout
from ..layouts.text_fields import CharacterIdsField, TextField
from ..model.label_row import LabelRow
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .contexts import CheckContext, MergeContext
from .spec import TaskSpec

# An image and its text, as ASTER reads them; with character ids, also as attention_ocr does.
_LAYOUT = Layout(
    name="ocr",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE_AND_CHANNELS,
        ConstantField(key="image/colorspace", value=b"rgb"),
        TextField(text_key="image/transcript"),
        CharacterIdsField(
            ids_key="image/unpadded_class",
            padded_ids_key="image/class",
            text_copy_key="image/text",
            width_copy_key="image/orig_width",
        ),
    ),
)


def _text_length(sample: Sample) -> list[float]:
    return [] if sample.text is None else [len(sample.text)]


class Ocr(TaskSpec):
    name = "ocr"
    layouts = (_LAYOUT,)
    label_field = TextField
    row_labels = frozenset({"text"})
    edited_field = "text"
    measurements = (Measurement("text_length", N_("Text length"), _text_length),)
    has_text = True

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        if parsed_as.has_boxes:
            return tr_lazy("These labels have boxes, not texts.")
        return None if parsed_as.row_labels in ({"text"}, {"classes"}) else tr_lazy("These labels have no texts.")

    def adopt(self, row: LabelRow) -> None:
        if row.text is None and row.classes:
            row.text = row.classes[0]
            row.classes = ()

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        text = rows[0].text
        if context.edit and context.edit.text is not None:
            text = context.edit.text
        elif len(rows) > 1:
            context.require_agreement(rows, [row.text or "" for row in rows])
        if not text:
            context.report("label-blank", tr_lazy("The text is empty."), rows[0])
        return replace(sample, text=text)

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        text = sample.text or ""
        limit = context.max_text_length
        if context.charset and not context.charset.issuperset(text):
            characters = "".join(sorted(set(text) - context.charset))
            context.report("text-unfit", tr_lazy("“{characters}” is not in the character set.", characters=characters))
        elif limit and len(text) > limit:
            message = tr_lazy("The text has {count} characters, over {limit}.", count=len(text), limit=limit)
            context.report("text-unfit", message)
        return sample

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        image = find_field(fields, ImageField)
        classes = find_field(fields, ClassField)
        has_image = image and image.image_key
        image_has_id = classes and classes.label_key
        return _LAYOUT if has_image and find_field(fields, TextField) and not image_has_id else None

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        return ["text"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        return [[sample.text]]
