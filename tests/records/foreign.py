"""Other people's record files, written by the real TensorFlow."""

import numpy as np

from making import encoded, photo
from tfrecord_studio.core import open_records

CORNERS = "xmin", "ymin", "xmax", "ymax"


def feature(value):
    """The kind follows from the values; an empty list needs an array's type."""
    import tensorflow as tf

    values = value if isinstance(value, list | np.ndarray) else [value]
    if len(values) and isinstance(values[0], str | bytes):
        return tf.train.Feature(bytes_list={"value": [one.encode() if isinstance(one, str) else one for one in values]})
    kind = "float_list" if np.asarray(values).dtype.kind == "f" else "int64_list"
    return tf.train.Feature(**{kind: {"value": np.asarray(values).tolist()}})


def example(values):
    import tensorflow as tf

    return tf.train.Example(
        features={"feature": {key: feature(one) for key, one in values.items()}}
    ).SerializeToString()


def write_records(path, records, compression=""):
    """A record is a dictionary of values, or a payload."""
    import tensorflow as tf

    path.parent.mkdir(parents=True, exist_ok=True)
    with tf.io.TFRecordWriter(str(path), compression) as writer:
        for record in records:
            writer.write(record if isinstance(record, bytes) else example(record))
    return path


def opened_with(folder, *records, **options):
    return open_records(write_records(folder / "a.tfrecord", records), **options)


def tensor(values):
    import tensorflow as tf

    return tf.io.serialize_tensor(values).numpy()


def jpeg(seed=0, size=(64, 48)):
    return encoded(photo(*size, seed))


def labelled(count=10):
    return [{"image": jpeg(seed), "label": seed} for seed in range(count)]


def detection(boxes=((0.25, 0.25, 0.5, 0.75),), ids=(1,), names=("cat",), seed=0, more=None):
    """As the Object Detection API's tutorial writes it. A key of `more` with None is left out."""
    columns = np.array(boxes, float).reshape(-1, 4).T
    record = {f"image/object/bbox/{corner}": column for corner, column in zip(CORNERS, columns, strict=True)}
    record |= {"image/encoded": jpeg(seed), "image/format": "jpg", "image/height": 48, "image/width": 64}
    record |= {"image/filename": f"{seed}.jpg", "image/source_id": f"{seed}.jpg"}
    record |= {"image/object/class/label": np.array(ids, int), "image/object/class/text": list(names) or None}
    return {key: value for key, value in (record | (more or {})).items() if value is not None}


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x55
    path.write_bytes(data)
