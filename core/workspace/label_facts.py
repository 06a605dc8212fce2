"""What the inspector says of the labels that a picture cannot show."""

from collections import Counter

from ..model.keypoints import HIDDEN, VISIBLE
from ..model.label_details import LabelDetails
from ..model.language import tr
from ..model.sample import Sample

_MAX_VALUES = 20


def label_facts(sample: Sample, details: LabelDetails) -> list[str]:
    """A line for the keypoints, each named value, each kept column, and the group."""
    facts = []
    visibilities = Counter(point.visibility for box in sample.boxes for point in box.keypoints)
    if visibilities:
        counts = {"visible": visibilities[VISIBLE], "hidden": visibilities[HIDDEN]}
        facts.append(tr("Keypoints: ● {visible:,} visible, ○ {hidden:,} hidden", **counts))
    values = zip(details.target_names[:_MAX_VALUES], sample.target or (), strict=False)
    facts += [f"{name} = {value:.7g}" for name, value in values]
    facts += [f"meta/{name} = {', '.join(cells)}" for name, cells in zip(details.meta, sample.meta, strict=False)]
    if sample.group:
        facts.append(tr("Group: {group}", group=sample.group))
    return facts
