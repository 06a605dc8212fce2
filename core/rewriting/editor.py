"""Making the changes that were asked for in one record."""

from collections.abc import Sequence

from ..model.errors import StudioError, UsageError
from ..model.language import tr_lazy
from ..model.rewriting import Rewriting
from ..model.sample import Label, Sample
from ..records.changing import changed_example, feature_digests
from ..records.example import Features
from ..recordset.opening import first_records
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .classes import ClassChanges
from .labels import BoxLists, with_classes


def labels_in(sample: Sample) -> list[Label]:
    """Its classes and then those of its boxes, which is how edits count them."""
    return [Label(label.name, label.id) for label in sample.labelled]


def keeps_a_label(sample: Sample, has_boxes: bool, labels: Sequence[Label | None], edited: bool) -> bool:
    """As in a conversion, a record goes with the last of its classes. One whose boxes the user has deleted is a background."""
    own = labels[len(sample.classes) :] if has_boxes else labels[: len(sample.classes)]
    return not own or any(own) or (edited and has_boxes)


class RecordEditor:
    def __init__(self, records: RecordSet, options: Rewriting, classes: ClassChanges) -> None:
        self._options = options
        self._classes = classes
        self._records = records
        self._box_lists: dict[int, BoxLists] = {}

    def payload_of(self, record: Record) -> bytes:
        """The very same bytes, unless something in the record changes."""
        options = self._options
        if not (options.changes_classes or options.drop_keys or options.rename_keys) or not record.is_example:
            return record.payload
        features = record.packed_features
        kept = {key: feature for key, feature in features.items() if key not in options.drop_keys}
        replaced = self._relabelled(record, kept) if options.changes_classes else {}
        renamed = {key: new for key, new in options.rename_keys.items() if key in kept and new != key}
        if not (replaced or renamed) and len(kept) == len(features):
            return record.payload
        new_keys = [renamed.get(key, key) for key in kept]
        for key in renamed.values():
            if new_keys.count(key) > 1:
                raise UsageError(tr_lazy("Two features would get the key “{key}”.", key=key))
        payload = changed_example(record.payload, replaced, renamed, options.drop_keys)
        _require_rest_unchanged(record, payload, [key for key in kept if key not in replaced])
        return payload

    def _relabelled(self, record: Record, features: Features) -> Features:
        schema = record.schema
        if schema.label and schema.label is schema.class_mask:  # Its classes are only named anew, in the manifest.
            return {}
        sample = schema.decode(record.packed_features, None)
        before = labels_in(sample)
        after = self._classes.new_labels(before, self._options.label_edits.get(record.index, {}))
        first_box = len(sample.classes)
        changed: Features = {}
        if schema.classes and after[:first_box] != before[:first_box]:
            changed |= with_classes(schema.classes, features, list(dict.fromkeys(filter(None, after[:first_box]))))
        if after[first_box:] != before[first_box:]:
            changed |= self._boxes_of(record).with_boxes(features, after[first_box:], before[first_box:])
        changed = {key: feature for key, feature in changed.items() if feature != features[key]}
        for key, feature in changed.items():
            if feature.steps is not None:
                raise UsageError(tr_lazy("“{key}” is a feature list, whose classes cannot be changed.", key=key))
        return changed

    def _boxes_of(self, record: Record) -> BoxLists:
        schema = record.schema
        assert schema.boxes  # It has some.
        if id(schema) not in self._box_lists:
            file = self._records.file_of(record.index)
            self._box_lists[id(schema)] = BoxLists(schema, schema.boxes, first_records(file.path, file.compression))
        return self._box_lists[id(schema)]


def _require_rest_unchanged(record: Record, payload: bytes, keys: list[str]) -> None:
    """The values under these keys must all still be there, whatever they are called now."""
    before = feature_digests(record.payload)
    if not set(map(before.__getitem__, keys)) <= set(feature_digests(payload).values()):
        raise StudioError(tr_lazy("The new file was not read back as written."), "record-differs", record.file)
