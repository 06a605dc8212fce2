import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tfrecord_studio.core.records.columns import decode_examples
from tfrecord_studio.core.records.encoding import encode_before_image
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


@given(RECORDS, st.sampled_from([0, 1, 120, 127, 128, 16_380, 16_384]))
def test_a_record_is_what_tensorflow_serialises_with_the_image_last(features, image_bytes):
    image = bytes(image_bytes)
    with_image = features | {"image": Feature("bytes", [image])}
    payload = encode_before_image(with_image, "image", image_bytes) + image
    assert tf.train.Example.FromString(payload) == tensorflow_example(with_image)
    assert tensorflow_example(features).features.SerializeToString(deterministic=True) in payload


@given(st.lists(RECORDS, max_size=4))
def test_records_that_are_decoded_together_keep_their_own_features(records):
    payloads = [tensorflow_example(features).SerializeToString() for features in records]
    assert decode_examples(payloads) == records
    assert decode_examples([*payloads, b"\xff no example"]) == [*records, {}]
