"""Why a dataset's images are skipped, in one sentence."""

from ..model.causes import CAUSES
from ..model.language import Text, join_texts, tr_lazy
from .checked import CheckedDataset


def likely_cause(checked: CheckedDataset) -> Text | None:
    """The commonest reason for skipping that is not the user's own edit, with an example and its remedy."""
    group = checked.problems.main_reason_for_skipping()
    if group is None:
        return None
    example = group[0]
    cause = CAUSES[example.code]
    remedy = tr_lazy(cause.remedy)
    better_folder = checked.dataset.labels.detected.better_folder
    if better_folder and example.code in ("image-missing", "image-outside"):
        remedy = tr_lazy("Choose {folder} as the image folder.", folder=better_folder)
    return tr_lazy(
        "{cause} ({count:,}). {details}",
        cause=tr_lazy(cause.title),
        count=len(group),
        details=join_texts(example.unworded_description, remedy),
    )
