"""Why a dataset's images are skipped, in one sentence."""

from ..model.causes import CAUSES
from ..model.language import Text, tr_lazy
from .checked import CheckedDataset


def likely_cause(checked: CheckedDataset) -> Text | None:
    """The commonest reason for skipping that is not the user's own edit, with an example and its remedy."""
    groups = [group for code, group in checked.problems.groups().items() if code != "left-out"]
    if not groups or groups[0][0].action != "skipped":
        return None
    group = groups[0]
    if group[0].code == "boxes-lost":  # Then the reason is why its boxes were dropped.
        group = next((other for other in groups if other[0].action == "dropped"), group)
    example = group[0]
    cause = CAUSES[example.code]
    remedy = tr_lazy(cause.remedy)
    better_folder = checked.dataset.labels.detected.better_folder
    if better_folder and example.code in ("image-missing", "image-outside"):
        remedy = tr_lazy("Choose {folder} as the image folder.", folder=better_folder)
    return tr_lazy(
        "{cause} ({count:,}). {example} {remedy}",
        cause=tr_lazy(cause.title),
        count=len(group),
        example=example.unworded_description,
        remedy=remedy,
    )
