"""OCR: each image has the text that it shows."""

from msgspec.structs import replace

from ..layouts import LAYOUTS
from ..model.label_row import LabelRow
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .contexts import CheckContext, MergeContext
from .spec import TaskSpec


def _text_length(sample: Sample) -> list[float]:
    return [] if sample.text is None else [len(sample.text)]


class Ocr(TaskSpec):
    name = "ocr"
    layouts = (LAYOUTS["ocr"],)
    measurements = (Measurement("text_length", N_("Text length"), _text_length),)
    has_text = True

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        return tr_lazy("These labels have boxes, not texts.") if parsed_as.has_boxes else None

    def adopt(self, row: LabelRow) -> None:
        if row.text is None and row.classes:
            row.text = row.classes[0]
            row.classes = ()

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        if len(rows) > 1:
            context.require_agreement(rows, [row.text or "" for row in rows])
        if not rows[0].text:
            context.report("label-blank", tr_lazy("The text is empty."), rows[0])
        return replace(sample, text=rows[0].text)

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
