"""Records to query, rewrite and compare."""

from records.foreign import feature

from making import encoded, photo


def sequence_example(context, lists):
    import tensorflow as tf

    return tf.train.SequenceExample(
        context={"feature": {key: feature(one) for key, one in context.items()}},
        feature_lists={"feature_list": {key: {"feature": list(map(feature, steps))} for key, steps in lists.items()}},
    ).SerializeToString()


def payloads(*paths, compression=""):
    import tensorflow as tf

    return list(tf.data.TFRecordDataset(list(map(str, paths)), compression).as_numpy_iterator())


def pets(count=12):
    """Cats, dogs and birds in turn, which grow wider. Their size is not stored."""
    return [
        {
            "image/encoded": encoded(photo(40 + 10 * number, 30, number)),
            "image/filename": f"{number}.jpg",
            "image/class/label": number % 3,
            "image/class/text": ("cat", "dog", "bird")[number % 3],
            "score": number / 10,
        }
        for number in range(count)
    ]


def with_boxes(name, *classes):
    """As the Object Detection API has them. Box N starts at a tenth of N, and is N + 1 hundredths wide."""
    numbers = range(len(classes))
    return {
        "image/encoded": encoded(photo(100, 100, len(name) + len(classes))),
        "image/filename": name,
        "image/object/bbox/xmin": [number / 10 for number in numbers],
        "image/object/bbox/xmax": [number / 10 + (number + 1) / 100 for number in numbers],
        "image/object/bbox/ymin": [0.25] * len(classes),
        "image/object/bbox/ymax": [0.75] * len(classes),
        "image/object/class/text": list(classes),
        "image/object/class/label": [{"cat": 1, "dog": 2, "bird": 3}[one] for one in classes],
        "image/object/view": [f"view {number}" for number in numbers],
    }
