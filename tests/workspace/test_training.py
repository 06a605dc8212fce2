"""The Training page's state, with a stand-in for the process that runs TensorFlow."""

import numpy as np
import pytest

from making import classified
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.model.language import word_for_window
from tfrecord_studio.core.workspace.viewer.overrides import Overrides
from tfrecord_studio.core.workspace.viewer.training import Training, TrainingChoices


class WaitingTensorFlow:
    def start(self, *arguments, done, failed):
        self.deliver = lambda: done((np.zeros((1, 8, 8, 3)), np.zeros(1), None))


@pytest.fixture
def tensorflow():
    return WaitingTensorFlow()


@pytest.fixture
def training(viewing, tensorflow, tmp_path):
    convert(Job(*classified(tmp_path, 2), tmp_path / "out"))
    viewing.records.open([tmp_path / "out"], Overrides())
    viewing.loop.wait(lambda: viewing.records.is_indexed)
    made = Training(viewing.loop.asyncio, viewing.records, tensorflow)
    made.set_shown(True)
    yield made
    made.close()


def test_an_invalid_crop_shows_its_error_and_nothing_of_the_earlier_choices(training, tensorflow, loop):
    word_for_window(True)
    for crop in ("wide", "0x5", "300x20"):
        training.choose(TrainingChoices(size="32x32", crop="8x8"))
        loop.wait(lambda: training.code)
        assert training.error is None
        training.choose(TrainingChoices(size="32x32", crop=crop))
        assert (training.code, training.batch) == ("", None)
        tensorflow.deliver()
        assert (training.code, training.batch) == ("", None)
        assert crop in str(training.error)
