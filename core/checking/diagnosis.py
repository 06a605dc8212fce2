"""Why a dataset's images are skipped, in one sentence."""

from ..model.causes import CAUSES
from ..model.labels import DetectedFormat, LabelSet
from ..model.language import Text, join_texts, tr_lazy
from .checked import CheckedDataset

_NOT_FOUND = ("image-missing", "image-outside")


def class_folders_to_offer(detected: DetectedFormat, code: str) -> LabelSet | None:
    """The class folders that lost to labels whose images are not found, which may be those of another dataset.

    They are not taken unasked, since they may be only batches of images.
    """
    if code not in (*_NOT_FOUND, "image-ambiguous"):
        return None
    return next((other for other in detected.alternatives if other.format == "folders"), None)


def likely_cause(checked: CheckedDataset) -> Text | None:
    """The commonest reason for skipping that is not the user's own edit, with an example and its remedy."""
    group = checked.problems.main_reason_for_skipping()
    if group is None:
        return None
    example = group[0]
    cause = CAUSES[example.code]
    detected = checked.dataset.labels.detected
    remedy = tr_lazy(cause.remedy)
    if detected.better_folder and example.code in _NOT_FOUND:
        remedy = tr_lazy("Choose {folder} as the image folder.", folder=detected.better_folder)
    if class_folders_to_offer(detected, example.code):
        offer = tr_lazy("If these labels are about other images, take the folders as classes[[ (--format folders)]].")
        remedy = join_texts(remedy, offer)
    return tr_lazy(
        "{cause} ({count:,}). {details}",
        cause=tr_lazy(cause.title),
        count=len(group),
        details=join_texts(example.unworded_description, remedy),
    )
