import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfrecord_studio.core.records.columns import as_columns, as_records, decode_columns
from tfrecord_studio.core.records.encoding import encode_before_images
from tfrecord_studio.core.records.example import Feature

VALUES = {
    "bytes": st.binary(max_size=200),
    "int64": st.integers(-(2**63), 2**63 - 1),
    "float": st.floats(width=32, allow_nan=False),
}
FEATURES = st.one_of(st.builds(Feature, st.just(kind), st.lists(one, max_size=2)) for kind, one in VALUES.items())
RECORDS = st.dictionaries(st.text("ab/猫", min_size=1, max_size=3), FEATURES, max_size=6)


def tensorflow_example(features):
    messages = {key: {f"{one.kind}_list": {"value": one.values}} for key, one in features.items()}
    return tf.train.Example(features={"feature": messages})


@given(st.lists(RECORDS, min_size=1, max_size=3), st.sampled_from([0, 1, 120, 127, 128, 16_380, 16_384]))
def test_a_record_is_what_tensorflow_serialises_with_the_image_last(records, image_bytes):
    image = bytes(image_bytes)
    heads = encode_before_images(as_columns(records), "image", [image_bytes] * len(records))
    for features, head in zip(records, heads, strict=True):
        with_image = features | {"image": Feature("bytes", [image])}
        assert tf.train.Example.FromString(head + image) == tensorflow_example(with_image)
        assert tensorflow_example(features).features.SerializeToString(deterministic=True) in head


@given(FEATURES)
def test_a_column_of_single_values_is_encoded_as_its_records_are(column):
    sizes = [1] * len(column.values)
    one_by_one = as_columns(as_records({"a": column}, len(sizes)))
    assert encode_before_images({"a": column}, "image", sizes) == encode_before_images(one_by_one, "image", sizes)


@given(st.lists(RECORDS, max_size=4), st.integers(1, 3))
def test_records_that_are_decoded_together_keep_their_own_features(records, times):
    records = records * times
    payloads = [tensorflow_example(features).SerializeToString() for features in records]
    assert as_records(decode_columns(payloads), len(records)) == records
    with_other = decode_columns([*payloads, b"\xff no example"])
    assert as_records(with_other, len(records) + 1) == [*records, {"(payload)": Feature("bytes", [b"\xff no example"])}]
