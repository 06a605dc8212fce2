from records.foreign import write_records
from training.sets import PNG

from tfrecord_studio.core import load_dataset, open_records
from tfrecord_studio.core.workspace.viewer.batch_view import BatchView


def captions(path):
    [(images, target)] = load_dataset(path, batch_size=2).as_numpy_iterator()
    has_classes = open_records(path).schema.task.has_classes
    batch = BatchView(images=images, target=target, normalize=None, class_names={}, has_classes=has_classes)
    return [batch.sample(index).caption for index in range(batch.size)]


def test_a_batch_shows_float_values_as_values_and_float_vectors_as_classes(tmp_path):
    values = write_records(tmp_path / "a", [{"image": PNG, "label": label} for label in (0.23, 0.0)])
    vectors = write_records(tmp_path / "b", [{"image": PNG, "label": [1.0, mark, 1.0]} for mark in (0.0, 1.0)])
    assert captions(values) == ["0.23", "0"]
    assert captions(vectors) == ["0, 2", "0, 1, 2"]
