"""A new choice unsets the earlier ones that contradict it, and folders of masks are told from folders of images."""

import pytest
from making_masks import masked

from tfrecord_studio.core.model.job import Job
from tfrecord_studio.core.workspace.convert.choices import Choices
from tfrecord_studio.core.workspace.convert.draft import Draft
from tfrecord_studio.core.workspace.paths import image_folder_for


@pytest.mark.parametrize(
    ("earlier", "chosen", "kept"),
    [
        ({"masks": True, "keypoints": True, "seed": 3}, {"task": "segmentation"}, {"seed": 3}),
        ({"task": "segmentation", "layout": "segmentation"}, {"masks": True}, {}),
        ({"task": "detection", "masks": True}, {"keypoints": True}, {"task": "detection", "masks": True}),
        ({"target_columns": ["age"], "columns": ["image", "value"]}, {"task": "classification"}, {}),
        ({"task": "ocr", "pad_text": 9, "group_column": "a"}, {"target_columns": ["age"]}, {"group_column": "a"}),
        ({"layout": "raw", "resize": (8, 8)}, {"task": "regression"}, {}),
        ({"task": "unlabelled", "format": "none"}, {"task": None}, {}),
        ({"task": "unlabelled", "format": "none"}, {"format": "folders"}, {}),
        ({"task": "classification"}, {"format": "masks"}, {}),
        ({"format": "masks"}, {"task": "pairs"}, {}),
        ({"group_pattern": "(.)"}, {"group_column": "patient"}, {}),
        ({"group_column": "patient"}, {"group_pattern": "(.)"}, {}),
        ({"keep_columns": ["site"]}, {"sheet": "Other"}, {}),
    ],
)
def test_a_choice_unsets_what_contradicts_it_and_undo_brings_that_back(tmp_path, earlier, chosen, kept):
    output = tmp_path / "out"
    choices = Choices({})
    choices.take(Draft.of(Job(tmp_path, output=output, **earlier)))
    choices.edit("Choose", **chosen)
    assert choices.values == Job(tmp_path, output=output, **kept, **chosen)
    choices.history.undo()
    assert choices.values == Job(tmp_path, output=output, **earlier)


def test_a_pattern_that_was_just_chosen_replaces_the_group_column_of_a_resumed_dataset():
    resumed = Draft.of(Job(".", group_column="patient")).resumed_from(Draft.of(Job(".", group_pattern="(.)")))
    assert (resumed.values.group_column, resumed.values.group_pattern) == (None, "(.)")


def test_the_images_of_a_mask_folder_are_looked_for_beside_it(tmp_path):
    images, masks = masked(tmp_path)
    assert image_folder_for(masks.rename(tmp_path / "SegmentationClass")) == images
