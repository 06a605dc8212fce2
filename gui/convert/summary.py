"""What was recognised, in a few words."""

from ...core.model.dataset import Dataset, LabelSet
from ...core.model.language import tr
from ...core.model.options import FORMATS
from ...core.model.problem_list import ProblemList


def labels_title(labels: LabelSet) -> str:
    names = ", ".join(path.name for path in labels.paths[:3])
    return f"{tr(FORMATS[labels.format])}: {names}" if names else tr(FORMATS[labels.format])


def summary_of(dataset: Dataset) -> str:
    parts = [tr("{count:image|images}", count=len(dataset.entries))] if dataset.detected.whole else []
    if dataset.task == "detection" and parts:
        parts.append(tr("{count:box|boxes}", count=dataset.box_count))
    if dataset.task != "ocr" and parts:
        parts.append(tr("{count:class|classes}", count=len(dataset.classes)))
    encoding = dataset.detected.settings.get("encoding", "utf-8")
    source = labels_title(dataset.detected.labels) + ("" if encoding == "utf-8" else f" ({encoding})")
    return f"{source}  ·  {', '.join(parts) or tr('the first rows; reading on…')}"


def problems_title(problems: ProblemList) -> str:
    """Notes change nothing that is written, so they are counted apart."""
    notes = problems.count("noted")
    counts = [f"{len(problems) - notes:,}"] if len(problems) > notes else []
    if notes:
        counts.append(tr("{count:note|notes}", count=notes))
    return f"{tr('Problems')} ({' + '.join(counts)})" if counts else tr("Problems")
