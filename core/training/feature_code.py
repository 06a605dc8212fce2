"""Code that parses every key of any records, with the type and the shape that all of them allow."""

from collections.abc import Mapping

from ..layouts.target_code import literal
from ..records.example import LIST_PREFIX, PAYLOAD_KEY, Kind
from ..recordset.key_shapes import KeyShape
from .preprocessing_code import indented

_DTYPES: dict[Kind, str] = {"bytes": "tf.string", "float": "tf.float32", "int64": "tf.int64"}

_FOR_EXAMPLES = '''\
ALL_FEATURES = {context}


def parse_features(records):
    """A batch of records as a tensor for each key, which is sparse where records differ in length or lack it."""
    return tf.io.parse_example(records, ALL_FEATURES)'''

_FOR_SEQUENCES = '''\
ALL_FEATURES = {context}
FEATURE_LISTS = {lists}


def parse_features(records):
    """A batch of records as their context, their feature lists, and how many steps each padded list really has."""
    return tf.io.parse_sequence_example(records, ALL_FEATURES, FEATURE_LISTS)'''

_FOR_OTHER_PAYLOADS = '''\
def parse_features(records):
    """{reason}, so a batch is their bytes."""
    return records'''


def _context_feature(shape: KeyShape, record_count: int) -> str:
    dtype = _DTYPES[shape.usual_kind]
    least, most = shape.values or (0, 0)
    if shape.records < record_count or least != most or not most:
        return f"tf.io.VarLenFeature({dtype})"
    return f"tf.io.FixedLenFeature([{most if most > 1 else ''}], {dtype})"


def _list_feature(shape: KeyShape, record_count: int) -> str:
    dtype = _DTYPES[shape.usual_kind]
    least, most = shape.step_values or (0, 0)
    if least != most or not most:
        return f"tf.io.VarLenFeature({dtype})"
    missing = ", allow_missing=True" if shape.records < record_count else ""
    return f"tf.io.FixedLenSequenceFeature([{most if most > 1 else ''}], {dtype}{missing})"


def _entry(key: str, shape: KeyShape, feature: str) -> str:
    if len(shape.kinds) > 1:
        return f"# {literal(key)} is {' in some records, and '.join(shape.kinds)} in others, which TensorFlow refuses."
    return f"{literal(key)}: {feature},"


def _dictionary(entries: list[str]) -> str:
    return f"{{\n{indented(entries)}\n}}" if entries else "{}"


def feature_code(shapes: Mapping[str, KeyShape], record_count: int) -> str:
    """Code that defines `parse_features(records)`. `shapes` are those of all `record_count` records."""
    if PAYLOAD_KEY in shapes:
        return _FOR_OTHER_PAYLOADS.format(reason="Not all of these records are Examples")
    context = []
    lists = []
    for key, shape in sorted(shapes.items()):
        if shape.is_sequence:
            stored_key = key.removeprefix(LIST_PREFIX) if key.removeprefix(LIST_PREFIX) in shapes else key
            lists.append(_entry(stored_key, shape, _list_feature(shape, record_count)))
        else:
            context.append(_entry(key, shape, _context_feature(shape, record_count)))
    if all(entry.startswith("#") for entry in (*context, *lists)):
        return _FOR_OTHER_PAYLOADS.format(reason="These records have no key that TensorFlow can parse")
    template = _FOR_SEQUENCES if lists else _FOR_EXAMPLES
    return template.format(context=_dictionary(context), lists=_dictionary(lists))
