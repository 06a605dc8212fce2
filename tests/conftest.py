import gc
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
import warm_children
from filelock import FileLock
from hypothesis import HealthCheck, settings

from making import ROOT, new_folder, shapes
from tfrecord_studio.core import Job, check
from tfrecord_studio.core.findings.weights import downloaded_weights
from tfrecord_studio.core.model.folders import cache_folder
from tfrecord_studio.core.model.language import word_for_window
from tfrecord_studio.core.processes import child
from tfrecord_studio.core.processes.pool import collect_rarely, core_count

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The workers take all cores, and idle threads would spin.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background jobs ignore SIGINT, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
collect_rarely()  # Already while the tests import TensorFlow.


def pytest_addoption(parser):
    parser.addoption("--fresh-children", action="store_true", help="Start every child process as the app does.")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits for a child or a timer. Each takes over 1 GB."""
    return min(core_count() + 1, 8)


def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")
    if sys.platform == "linux" and not is_worker and not config.getoption("fresh_children"):
        running = ExitStack()
        config.add_cleanup(running.close)
        os.environ["WARM_TEMPLATES"] = running.enter_context(warm_children.templates())
    if "WARM_TEMPLATES" in os.environ:
        child.subprocess = warm_children.in_place_of_subprocess(os.environ["WARM_TEMPLATES"])


def pytest_collection_finish():
    """Each search for garbage would go through all of TensorFlow's objects."""
    gc.freeze()


@pytest.fixture
def fresh_children(monkeypatch):
    monkeypatch.setattr(child, "subprocess", subprocess)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def own_home(homes, monkeypatch):
    """No test sees the user's settings or cache, or another test's."""
    monkeypatch.setenv("TFRECORD_STUDIO_HOME", str(new_folder(homes)))
    monkeypatch.setenv("TFRECORD_STUDIO_LANGUAGE", "en")
    word_for_window(False)


@pytest.fixture
def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("the corpus of real files is not beside the checkout")
    return folder


@pytest.fixture
def real_record_files(corpus):
    candidates = [
        path
        for path in corpus.rglob("*")
        if path.is_file() and path.stat().st_size and "record" in str(path.relative_to(corpus))
    ]
    files = [path for path in candidates if path.suffix not in (".json", ".txt", ".pbtxt") and path.name != "LICENSE"]
    assert len(files) >= 12
    return sorted(files)


@pytest.fixture
def model_folder():
    weights = downloaded_weights()
    if weights is None:
        pytest.skip("the model has not been downloaded")
    return weights.parent


@pytest.fixture
def seen_shapes(model_folder, own_home, tmp_path_factory, worker_id, monkeypatch):
    """The cache has the model's features of `shapes`, as after an earlier search. They are computed once in a run."""
    of_this_worker = tmp_path_factory.getbasetemp()
    seen = (of_this_worker if worker_id == "master" else of_this_worker.parent) / "seen-shapes"
    with FileLock(seen.with_suffix(".lock")), monkeypatch.context() as patched:
        patched.setenv("TFRECORD_STUDIO_HOME", str(seen))
        if not seen.exists():
            assert check(Job(*shapes(seen, 30), find=["wrong-labels"], model=model_folder)).suspects
        cache = cache_folder()
    shutil.copytree(cache, cache_folder(), dirs_exist_ok=True)


@pytest.fixture
def fault(monkeypatch):
    """`fault(kind, file name)` for the processes started from now on.

    crash: whoever opens the image dies. die, hang: the worker that writes it does. publish: the job dies as it
    moves that file into place. blind: the folder seems not to exist, as on a machine that does not share it.
    """
    folder = str(ROOT / "tests" / "faults")
    monkeypatch.setenv("PYTHONPATH", folder)
    monkeypatch.syspath_prepend(folder)
    return lambda kind, target="": monkeypatch.setenv("PLANTED_FAULT", f"{kind or ''}:{target}")
