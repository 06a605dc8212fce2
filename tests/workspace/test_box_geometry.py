import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfrecord_studio.core.workspace.convert import box_geometry as geometry
from tfrecord_studio.core.workspace.convert.box_geometry import INSIDE, Grip, Hit

SIZE = (200, 100)
anywhere = st.floats(-500, 500)
spans = st.tuples(anywhere, anywhere).map(sorted)
any_box = st.builds(lambda x, y: (x[0], y[0], x[1], y[1]), spans, spans)
good_box = any_box.map(lambda box: geometry.mended(box, SIZE))
distances = st.tuples(anywhere, anywhere)
edges = st.sampled_from([-1, 0, 1])


@given(any_box)
def test_a_mended_box_has_no_fault(box):
    assert geometry.fault_of(geometry.mended(box, SIZE), SIZE) is None


@given(good_box, edges, edges, distances)
def test_resizing_never_spoils_a_box(box, x, y, distance):
    resized = geometry.resized(box, Grip(x, y), distance, SIZE)
    assert geometry.fault_of(resized, SIZE) is None
    assert x or resized[::2] == box[::2]
    assert y or resized[1::2] == box[1::2]


@given(good_box, distances)
def test_moving_keeps_a_box_inside_and_its_size(box, distance):
    [(left, top, right, bottom)] = geometry.moved([box], distance, SIZE)
    assert 0 <= left < right <= 200
    assert 0 <= top < bottom <= 100
    assert (right - left, bottom - top) == pytest.approx((box[2] - box[0], box[3] - box[1]), abs=1e-5)


@given(good_box, st.integers(0, 3), anywhere)
def test_a_typed_coordinate_never_spoils_a_box(box, which, value):
    assert geometry.fault_of(geometry.with_coordinate(box, which, value, SIZE), SIZE) is None


def test_an_edge_dragged_past_the_opposite_one_turns_the_box_over():
    assert geometry.resized((10, 10, 20, 20), Grip(x=-1), (30, 5), SIZE) == (20, 10, 40, 20)
    assert geometry.resized((10, 10, 20, 20), Grip(x=-1), (10, 5), SIZE) == (19, 10, 20, 20)


def test_a_box_that_sticks_out_can_only_move_inwards():
    assert geometry.moved([(190, 10, 230, 20)], (5, 0), SIZE) == [(190, 10, 230, 20)]
    assert geometry.moved([(190, 10, 230, 20)], (-5, 0), SIZE) == [(185, 10, 225, 20)]


def test_the_edge_of_a_selected_box_wins_over_a_smaller_box():
    boxes = [(10, 10, 100, 90), (90, 40, 110, 60)]
    assert geometry.held_at(boxes, [], (100, 50), 2) == Hit(1, INSIDE)
    assert geometry.held_at(boxes, [0], (100, 50), 2) == Hit(0, Grip(x=1))


def test_a_tiny_box_can_still_be_moved():
    assert geometry.held_at([(10, 10, 14, 14)], [0], (12, 12), 6) == Hit(0, INSIDE)
