import pickle

import pytest

from tfrecord_studio.core.model import sample_index
from tfrecord_studio.core.model.packed import PackedList
from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.core.model.sample_index import IndexEntry, SampleIndex


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("count", [0, 1, 1024, 1025, 3000])
def test_a_packed_list_equals_a_plain_one_across_block_edges(count, compressed):
    items = [f"名字 {number}" * (number % 3) for number in range(count)]
    packed = PackedList(str, items[:700], compressed)
    packed.extend(PackedList(str, items[700:], compressed))
    packed = pickle.loads(pickle.dumps(packed))
    assert list(packed) == [packed[index] for index in range(-count, 0)] == list(packed.for_random_access()) == items
    assert list(packed.take(range(count)[::-7])) == items[::-7]
    with pytest.raises(IndexError):
        packed[count]


@pytest.mark.parametrize("many", [0, 1500, 5000])
def test_an_index_keeps_its_names_and_texts_wherever_it_starts_to_compress_them(monkeypatch, many):
    monkeypatch.setattr(sample_index, "MANY_ITEMS", many)
    entries = [IndexEntry(sample=Sample(name=f"{number}.jpg", text=f"字{number % 3}")) for number in range(3300)]
    index = SampleIndex.joined(SampleIndex.of(entries[first : first + 700]) for first in range(0, len(entries), 700))
    assert list(index.names_and_texts) == [(entry.sample.name, entry.sample.text) for entry in entries]
    assert index.characters == {"字": 3300, "0": 1100, "1": 1100, "2": 1100}
