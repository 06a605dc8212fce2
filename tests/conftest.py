import os

import pytest
from hypothesis import HealthCheck, settings

from making import ROOT

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's settings or cache, or another test's."""
    monkeypatch.setenv("TFRECORD_STUDIO_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("TFRECORD_STUDIO_LANGUAGE", "en")


@pytest.fixture
def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of real files is not beside the checkout")
    return folder
