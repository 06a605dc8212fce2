"""Filters that combine, their counts, and sorting."""

import random
import threading

import numpy as np
import pytest
from making_indexes import boxed, indexed, labelled
from msgspec.structs import replace

from tfrecord_studio.core.model.errors import StudioError
from tfrecord_studio.core.model.problem_list import ProblemList
from tfrecord_studio.core.model.sample import Label
from tfrecord_studio.core.workspace.browsing import column, columns, finder, name_order, name_search
from tfrecord_studio.core.workspace.browsing.browsing import Browsing
from tfrecord_studio.core.workspace.browsing.facets import value_title
from tfrecord_studio.core.workspace.browsing.query import Span
from tfrecord_studio.core.workspace.runner import Runner

PETS = [
    labelled("img10.jpg", "dog", split="train", size=(640, 480)),
    labelled("IMG2.jpg", "cat", split="val", size=(64, 48)),
    labelled("img1.jpg", "cat", split="train", size=(640, 640)),
    labelled("img3.jpg", "ant", split="train", size=(48, 64)),
    labelled("img02.jpg", "dog", split="val", size=None),
]
STREET = [
    boxed("a.jpg", ("car", 100), ("bus", 200), ("car", 10), split="train"),
    boxed("b.jpg", split="train"),
    boxed("c.jpg", ("bus", 10), split="val"),
    boxed("d.jpg", ("car", 200), ("bus", 100), split="val"),
]


class Looking:
    """A Browsing whose answers are waited for."""

    def __init__(self, loop):
        self.loop = loop
        self.browsing = Browsing(loop.asyncio)
        self.kept_places = []
        self.browsing.shown_changed.connect(self.kept_places.append)

    def load(self, samples, *causes, same_images=False, **more):
        self.browsing.set_data(*indexed(samples, *causes), same_images=same_images, **more)
        return self.shown

    def edit(self, samples, *causes, **more):
        return self.load(samples, *causes, same_images=True, **more)

    @property
    def shown(self):
        self.loop.wait(lambda: not self.browsing.busy)
        return None if self.browsing.shown is None else self.browsing.shown.tolist()

    def rows(self, facet):
        self.loop.wait(lambda: not self.browsing.busy)
        listed = self.browsing.facets[facet]
        return [(value_title(facet, value), count) for value, count in zip(listed.values, listed.counts, strict=True)]

    def toggle(self, facet, value):
        self.browsing.toggle(facet, value)
        return self.shown

    def find(self, text):
        self.browsing.set_name(text)
        return self.shown

    def sort(self, key, descending=False):
        self.browsing.set_sort(key, descending)
        return self.shown


@pytest.fixture
def looking(loop):
    made = Looking(loop)
    yield made
    made.browsing.close()


def test_values_of_one_facet_add_up_and_facets_narrow_each_other(looking):
    assert looking.load(PETS) is None
    assert looking.toggle("class", "cat") == [1, 2]
    assert looking.toggle("class", "dog") == [0, 1, 2, 4]
    assert looking.toggle("split", "val") == [1, 4]
    assert looking.find("02") == [4]
    looking.browsing.clear()
    assert looking.shown is None


def test_counts_follow_the_other_facets_and_rows_stay(looking):
    looking.load(PETS)
    looking.toggle("split", "val")
    looking.toggle("class", "cat")
    assert looking.rows("class") == [("ant", 0), ("cat", 1), ("dog", 1)]
    assert looking.rows("split") == [("train", 1), ("val", 1)]


def test_an_image_with_two_boxes_of_a_class_counts_once(looking):
    looking.load(STREET)
    assert looking.rows("class") == [("bus", 3), ("car", 2)]
    assert looking.rows("boxes") == [("No boxes", 1), ("1 box", 1), ("2 boxes", 1), ("3–5 boxes", 1)]


def test_facets_that_tell_nothing_are_empty(looking):
    looking.load([labelled("a.jpg", "cat"), labelled("b.jpg", "cat")])
    assert [facet for facet in looking.browsing.facets if looking.rows(facet)] == ["class"]
    assert looking.browsing.sort_keys == ["order", "name", "class", "problem", "size"]


def test_a_filter_that_an_edit_empties_stays_and_its_row_outlasts_it(looking):
    looking.load(PETS)
    looking.toggle("class", "ant")
    without_ants = [*PETS[:3], labelled("img3.jpg", "cat"), PETS[4]]
    assert looking.edit(without_ants) == []
    assert looking.rows("class") == [("ant", 0), ("cat", 3), ("dog", 2)]
    assert looking.toggle("class", "ant") is None
    assert looking.rows("class") == [("ant", 0), ("cat", 3), ("dog", 2)]
    looking.edit(without_ants)
    assert looking.rows("class") == [("cat", 3), ("dog", 2)]


def test_the_place_is_kept_only_when_the_data_changes_under_the_same_query(looking):
    looking.load(PETS)
    looking.kept_places.clear()
    looking.toggle("class", "cat")
    looking.edit(PETS)
    looking.browsing.toggle("class", "dog")
    looking.edit(PETS)
    assert looking.kept_places == [False, True, False]


def test_other_images_start_without_filters_or_sort(looking):
    looking.load(PETS, splits=(np.array([0, 1, 1, 1, 1]), ["a", "b"]))
    looking.toggle("class", "cat")
    looking.sort("name")
    assert looking.load(STREET) is None
    assert not looking.browsing.is_filtered
    assert looking.rows("split") == [("train", 2), ("val", 2)]


def test_the_last_answer_stays_while_the_same_images_are_checked_again(looking):
    looking.load(PETS)
    looking.toggle("class", "cat")
    looking.browsing.set_data(None, ProblemList(), same_images=True)
    assert looking.shown == [1, 2]


def test_problems_are_listed_gravest_first_and_count_images(looking):
    causes = [("name-matched", 0), ("box-clipped", 3), ("box-clipped", 3), ("image-missing", 4), ("file-ignored", None)]
    looking.load(PETS, *causes)
    assert looking.rows("problem") == [
        ("With any problem", 3),
        ("Image not found", 1),
        ("Box partly outside", 1),
        ("Not an image file", 1),
        ("Name matched loosely", 1),
    ]
    assert looking.browsing.facets["problem"].others == {"file-ignored"}
    assert looking.sort("problem") == [4, 3, 0, 1, 2]
    assert looking.toggle("problem", "any") == [4, 3, 0]


def test_the_status_does_not_repeat_a_problem(looking):
    looking.load(PETS, ("image-missing", 4), ("left-out", 0), ("class-changed", 1), edited=[1, 2])
    assert looking.rows("problem") == [("Image not found", 1)]
    assert looking.rows("status") == [("Left out", 1), ("Edited by you", 2)]
    looking.browsing.choose_only("problem", "left-out")
    assert looking.shown == [0]
    assert looking.browsing.query.filters == (("status", "left-out"),)
    looking.load(PETS, ("image-missing", 4), ("image-cut", 2), ("left-out", 0), edited=[0])
    assert looking.rows("problem") == [("Image not found", 1), ("Image cut short", 1)]
    assert looking.rows("status") == [("Will be skipped", 2), ("Left out", 1)]


def test_the_user_s_own_edits_are_no_problems(looking):
    looking.load(STREET, ("sample-edited", 0), ("box-deleted", 0), ("box-left-out", 2), edited=[0])
    assert looking.rows("problem") == [("Box of a class left out by you", 1)]
    assert looking.rows("status") == [("Edited by you", 1)]


def test_causes_are_listed_before_there_is_an_index(looking):
    _, problems = indexed([], ("not-tfrecord", None))
    looking.browsing.set_data(None, problems, same_images=False)
    assert looking.rows("problem") == [("Not a TFRecord file", 1)]


def test_the_planned_splits_hold_until_new_ones_come(looking):
    looking.load(PETS, splits=(np.array([0, 0, 1, 2, 1], np.uint8), ["test", "train"]))
    assert looking.rows("split") == [("train", 2), ("test", 2)]
    assert looking.toggle("split", "test") == [0, 1]
    longer = [*PETS, labelled("new.jpg", "cat")]
    assert looking.edit(longer) == [0, 1]
    assert looking.edit(longer, splits=(np.array([0, 1, 1, 1, 1, 0], np.uint8), ["test", "train"])) == [0, 5]
    assert looking.edit(PETS) == [0]


@pytest.mark.parametrize(
    ("sides", "titles"),
    [
        ([32, 32, 224, 0], ["32 px", "224 px", "Unknown size"]),
        (range(40, 200), ["30–59 px", "60–99 px", "100–149 px", "150–299 px"]),
        ([500] * 90 + [12, 330, 400, 450, 480, 4000], ["Under 200 px", "200–499 px", "500–999 px", "1000 px or more"]),
        (range(1001, 1011), ["1000–1001 px", "1002–1003 px", "1004–1005 px", "1006–1007 px", "1008–1999 px"]),
    ],
)
def test_the_ranges_of_size_suit_the_images(looking, sides, titles):
    looking.load([labelled("a.jpg", size=(side, side // 2) if side else None) for side in sides])
    assert [title for title, _ in looking.rows("size")] == titles
    assert sum(count for _, count in looking.rows("size")) == len(sides)


def test_the_ranges_stay_while_one_is_chosen(looking):
    looking.load(PETS)
    assert looking.toggle("size", Span(64, 64)) == [1, 3]
    assert looking.edit([replace(sample, size=(300, 300)) for sample in PETS]) == []
    assert looking.rows("size") == [("64 px", 0), ("65–639 px", 5)]


@pytest.mark.parametrize(
    ("key", "ascending", "descending"),
    [
        ("order", None, [4, 3, 2, 1, 0]),
        ("name", [2, 1, 4, 3, 0], [0, 3, 1, 4, 2]),
        ("class", [3, 1, 2, 0, 4], [0, 4, 1, 2, 3]),
        ("split", [0, 2, 3, 1, 4], [1, 4, 0, 2, 3]),
        ("size", [4, 1, 3, 0, 2], [2, 0, 1, 3, 4]),
    ],
)
def test_equal_images_keep_their_order_in_both_directions(looking, key, ascending, descending):
    looking.load(PETS)
    assert looking.sort(key) == ascending
    assert looking.sort(key, descending=True) == descending


def test_objects_are_grouped_by_class_and_filtered_one_by_one(looking):
    looking.load(STREET)
    assert looking.sort("boxes", descending=True) == [0, 3, 2, 1]
    looking.browsing.set_objects(True)
    assert looking.shown == [1, 3, 5, 0, 2, 4]
    assert looking.rows("class") == [("bus", 3), ("car", 3)]
    assert looking.toggle("class", "car") == [0, 2, 4]
    assert looking.rows("split") == [("train", 2), ("val", 1)]
    assert looking.rows("size") == [("10 px", 1), ("100 px", 1), ("200 px", 1)]
    assert looking.sort("size") == [2, 0, 4]
    assert looking.toggle("size", Span(10, 10)) == [2]
    looking.browsing.set_objects(False)
    assert looking.shown == [0, 3]


def test_a_box_without_area_gives_no_other_box_a_wrong_size(looking):
    looking.browsing.set_objects(True)
    looking.load([boxed("a.jpg", ("car", 0), ("car", 50)), boxed("b.jpg", ("car", 20)), boxed("c.jpg", ("car", 30))])
    assert looking.rows("size") == [("20 px", 1), ("30 px", 1), ("Unknown size", 2)]
    assert looking.toggle("size", Span(20, 20)) == [2]


def test_a_class_of_the_whole_image_is_no_object(looking):
    looking.browsing.set_objects(True)
    assert looking.load([replace(STREET[3], classes=(Label(name="street"),)), STREET[2]]) == [2, 3, 1]
    assert looking.rows("class") == [("bus", 2), ("car", 1)]


def test_without_boxes_images_are_shown(looking):
    looking.browsing.set_objects(True)
    assert looking.load(PETS) is None
    assert not looking.browsing.shows_objects
    assert looking.sort("class") == [3, 1, 2, 0, 4]


def test_a_narrowing_combines_with_the_rest_and_follows_edits(looking):
    looking.load(PETS)
    looking.browsing.narrow("Wide", lambda sample_index: np.flatnonzero(sample_index.width > 100))
    assert looking.toggle("class", "cat") == [2]
    assert looking.edit([replace(sample, size=(300, 300)) for sample in PETS]) == [1, 2]
    looking.browsing.widen()
    assert looking.browsing.query.narrowing is None


def test_a_stale_answer_is_never_shown(looking):
    started = threading.Event()
    go_on = threading.Event()

    def slowly(_sample_index):
        started.set()
        go_on.wait()
        return np.array([0])

    looking.load(PETS)
    looking.kept_places.clear()
    looking.browsing.narrow("Slow", slowly)
    started.wait()
    looking.browsing.choose_only("class", "cat")
    go_on.set()
    assert looking.shown == [1, 2]
    assert looking.kept_places == [False]


WORDS = [
    labelled("Straße/1.png", text="Hello"),
    labelled("路牌/2.png", text="北京市ＡＢＣ"),
    labelled("3.png", text="CAFE\u0301 hello"),
    labelled("", text=""),
]


@pytest.mark.parametrize(
    ("needle", "found"),
    [
        (" HELLO ", [0, 2]),
        ("strasse", [0]),
        ("北京", [1]),
        ("路", [1]),
        ("abc", [1]),
        ("café", [2]),
        (".", [0, 1, 2]),
        ("pnghello", []),  # It does not run on from a name into a text.
        ("x" * 500, []),
        ("\ud800", []),
    ],
)
def test_the_search_finds_names_and_texts_in_any_case(looking, needle, found):
    looking.load(WORDS)
    assert looking.find(needle) == found


def test_the_search_agrees_with_python_s_own(looking):
    chance = random.Random(3)
    words = ["".join(chance.choices("aab", k=chance.randrange(20))) for _ in range(50)]
    looking.load([labelled(word) for word in words])
    for _ in range(40):
        needle = "".join(chance.choices("aab", k=chance.randint(1, 8)))
        assert looking.find(needle) == [index for index, word in enumerate(words) if needle in word]


def test_the_search_and_the_order_of_names_follow_edits(looking, monkeypatch):
    monkeypatch.setattr(name_search, "_BLOCK_SAMPLES", 4)
    monkeypatch.setattr(name_order, "_RUN_SAMPLES", 3)
    chance = random.Random(1)

    def word():
        return labelled(f"{chance.randrange(12)}.png", text=chance.choice(["ab", "AB", "b", ""]))

    samples = [word() for _ in range(8)]
    looking.load(samples)
    looking.sort("name", descending=True)
    for _ in range(40):
        samples = samples[: chance.randint(3, 12)] + [word() for _ in range(chance.randrange(6))]
        samples[1] = replace(samples[1], text=word().text)
        by_name = sorted(range(len(samples)), key=lambda index: -int(samples[index].name.removesuffix(".png")))
        with_a = [index for index in by_name if "a" in samples[index].text.lower()]
        assert looking.edit(samples) == (with_a if looking.browsing.is_filtered else by_name)
        looking.find(chance.choice(["a", ""]))


def test_many_names_are_prepared_by_a_child_while_other_filters_work(looking, monkeypatch):
    monkeypatch.setattr(finder, "MAX_PREPARED_HERE", 2)
    looking.load(PETS)
    assert looking.toggle("class", "dog") == [0, 4]
    assert looking.find("G1") == [0]
    looking.find("img")
    assert looking.sort("name") == [4, 0]


def test_while_memory_is_spared_names_are_prepared_only_when_asked_for(looking, monkeypatch):
    started = []
    start = Runner.start
    monkeypatch.setattr(finder, "MAX_PREPARED_HERE", 2)
    monkeypatch.setattr(Runner, "start", lambda *arguments, **listeners: started.append(start(*arguments, **listeners)))
    looking.browsing.spare_memory(True)
    looking.load(PETS)
    assert looking.toggle("class", "dog") == [0, 4] and not started
    assert looking.find("G1") == [0] and started


def test_names_are_found_even_if_the_child_dies(looking, monkeypatch):
    def fail(_runner, *_arguments, failed, **_listeners):
        looking.loop.asyncio.call_soon(failed, StudioError("Killed"))

    monkeypatch.setattr(finder, "MAX_PREPARED_HERE", 2)
    monkeypatch.setattr(Runner, "start", fail)
    looking.load(PETS)
    assert looking.find("G1") == [0, 2]


@pytest.mark.parametrize("objects", [False, True])
def test_every_count_is_what_a_click_on_it_shows(looking, monkeypatch, objects):
    monkeypatch.setattr(column, "STEP_ROWS", 7)
    monkeypatch.setattr(columns, "STEP_ROWS", 7)
    chance = random.Random(2)
    samples = [
        boxed(
            f"{number}.jpg",
            *[(chance.choice("abc"), chance.randrange(5, 300)) for _ in range(chance.choice([0, 1, 2, 3, 9]))],
            size=(chance.randrange(300, 2000), 300),
            split=chance.choice(["train", "val", None]),
        )
        for number in range(60)
    ]
    causes = [(chance.choice(["box-clipped", "image-cut", "label-blank"]), chance.randrange(60)) for _ in range(40)]
    browsing = looking.browsing
    browsing.set_objects(objects)
    looking.load(samples, *causes, edited=range(0, 60, 3))
    looking.find("jpg")
    listed = {facet: rows.values for facet, rows in browsing.facets.items()}
    for facet, values in listed.items():
        for value, count in zip(values, browsing.facets[facet].counts, strict=True):
            assert len(looking.toggle(facet, value)) == count
            assert {facet: rows.values for facet, rows in browsing.facets.items()} == listed
            browsing.toggle(facet, value)
        assert looking.toggle(facet, values[-1 if facet == "boxes" else 0])
