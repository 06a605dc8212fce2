"""How often each class is used, once the edits of single samples are applied."""

from collections import Counter

import numpy as np

from ...dataset import Dataset


def class_uses(dataset: Dataset) -> Counter[str]:
    """The labels or boxes of each class, by its spelling. Samples that are not written count too."""
    labels = dataset.labels
    uses = Counter(labels.classes.counts)
    edits = dataset.placed.by_image.as_dict()
    if not (edits or dataset.new_classes):
        return uses

    is_replaced = np.zeros(len(labels) + len(labels.unlabelled), bool)
    is_replaced[[*edits, *dataset.new_classes]] = True
    replaced = [np.zeros(0, np.int32)]
    for spelling, samples in labels.class_samples.items():
        replaced.append(samples[is_replaced.take(samples)])
        uses[spelling] -= len(replaced[-1])
    box_counts = Counter(np.concatenate(replaced).tolist()) if dataset.task.has_boxes else None

    for image, name in dataset.new_classes.items():
        if image not in edits:
            uses[name] += 1 if box_counts is None else box_counts[image]
    names: list[str] = []
    for image, edit in edits.items():
        names += edit.class_names
        if sources := [box.source for box in edit.boxes or () if box.name is None and box.source is not None]:
            box_classes = labels.summary(image).box_classes
            names += [dataset.new_classes.get(image) or box_classes[source] for source in sources]
    uses.update(names)
    del uses[""]
    return uses
