import re

import pytest

from tfrecord_studio.core.workspace.convert.name_patterns import (
    NameRule,
    first_characters,
    piece_of_name,
    recognise_pattern,
)


@pytest.mark.parametrize(
    ("pattern", "name", "label"),
    [
        (first_characters(3), "007x.jpg", "007"),
        (piece_of_name(1, "."), "cat.12.jpg", "cat"),
        (piece_of_name(2, "_"), "12_dog.jpg", "dog"),
        (piece_of_name(2, "-"), "a-1.5-b.jpg", "1.5"),
    ],
)
def test_plain_choices_find_their_part_of_a_name(pattern, name, label):
    assert re.search(pattern, name)[1] == label


@pytest.mark.parametrize("rule", [NameRule("first", 40), NameRule("piece", 2, " "), NameRule("pattern")])
def test_a_rule_is_recognised_in_its_pattern(rule):
    assert recognise_pattern(rule.to_pattern()) == rule
