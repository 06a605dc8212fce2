"""What the inspector says of the labels that a picture cannot show."""

from collections import Counter
from pathlib import PurePath

from ..model.geometry import show_size
from ..model.keypoints import HIDDEN, VISIBLE
from ..model.label_details import LabelDetails
from ..model.language import tr
from ..model.masks import MaskFile
from ..model.sample import Sample
from ..model.source_file import SourceFile

_MAX_VALUES = 20


def _with_folder(file: SourceFile) -> str:
    """Its name alone is often that of its image."""
    return PurePath(PurePath(file.folder).name, file.name).as_posix()


def label_facts(sample: Sample, details: LabelDetails) -> list[str]:
    """A line for the mask or target image, the keypoints, each named value, each kept column, and the group."""
    facts = []
    if isinstance(sample.mask, MaskFile):
        facts.append(tr("Mask: {file}", file=_with_folder(sample.mask.file)))
    if target := sample.target_image:
        size = f", {show_size(target.transform.size)}" if target.transform else ""
        facts.append(tr("Target image: {file}", file=_with_folder(target.file) + size))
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
