import pickle

import pytest

from tfrecord_studio.core.model.packed import PackedList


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
