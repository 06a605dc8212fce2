"""The classes' colours can be told apart, and be seen and written on in both themes."""

import numpy as np
import pytest
from colour_science import ciede2000, contrast, smallest_distance

from tfrecord_studio.core.model.colours import PALETTE, ClassColours, class_colour, text_colour_on
from tfrecord_studio.gui import theme


@pytest.mark.parametrize(
    "first, second, distance",
    [
        ((50, 2.6772, -79.7751), (50, 0, -82.7485), 2.0425),
        ((50, 2.5, 0), (73, 25, -18), 27.1492),
        ((50, 2.5, 0), (56, -27, -3), 31.9030),
        ((60.2574, -34.0099, 36.2677), (60.4626, -34.1751, 39.4387), 1.2644),
    ],
)
def test_the_distance_is_ciede2000(first, second, distance):
    """The pairs are from the test data of Sharma, Wu and Dalal, 2005."""
    assert ciede2000(np.array(first), np.array(second)) == pytest.approx(distance, abs=1e-4)


@pytest.mark.parametrize("count, usual, colour_blind", [(4, 34, 20), (6, 29, 15), (10, 22, 9), (20, 19, 6)])
def test_the_colours_are_far_apart_and_the_first_ones_furthest(count, usual, colour_blind):
    assert len(PALETTE) >= count
    assert smallest_distance(PALETTE[:count]) > usual
    for vision in ("protanopia", "deuteranopia", "tritanopia"):
        assert smallest_distance(PALETTE[:count], vision) > colour_blind


@pytest.mark.parametrize("colours, least", [(theme._LIGHT, 1.5), (theme._DARK, 2)])
def test_every_colour_stands_out_from_the_backgrounds_of_a_theme(colours, least):
    for background in (colours.window, colours.base):
        assert min(contrast(colour, background) for colour in PALETTE) > least


def test_text_on_every_colour_is_legible():
    greys = [f"#{level:02x}{level:02x}{level:02x}" for level in range(256)]
    assert min(contrast(colour, text_colour_on(colour)) for colour in [*PALETTE, *greys]) > 4.5


@pytest.mark.parametrize(
    "ids", [range(20), range(1, 21), range(10, 410, 20), range(1, 91, 4)[:20], [None] * 20, [7] * 20]
)
def test_twenty_classes_have_twenty_colours_whatever_their_ids(ids):
    class_ids = {f"class {number}": class_id for number, class_id in enumerate(ids)}
    colours = ClassColours(class_ids)
    assert {colours.of(title, class_id) for title, class_id in class_ids.items()} == set(PALETTE)


def test_a_class_has_the_same_colour_by_title_and_by_id_and_beside_a_new_class():
    before = ClassColours({"dog": 30, "cat": 10})
    after = ClassColours({"cat": 10, "dog": 30, "ant": 40})
    assert before.of("cat") == after.of("cat") == class_colour("cat", 10)
    assert before.of("dog") == after.of("dog") == after.of("", 30) != after.of("cat")


def test_classes_after_the_twentieth_and_unknown_ones_have_a_colour_too():
    colours = ClassColours({str(class_id): class_id for class_id in range(30)})
    assert (colours.of("25"), colours.of("new", 33)) == (PALETTE[5], PALETTE[13])
