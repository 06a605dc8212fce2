"""Real processes are killed, and real files stop growing."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from PIL import Image

from making import (
    COMMAND,
    classified,
    codes,
    encoded,
    json_here,
    photo,
    run_command,
    run_here,
    run_json,
    tf_records,
    write,
)
from tfrecord_studio import core
from tfrecord_studio.core import Job, StudioError, convert, inspect, verify

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def shards(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.tfrecord")}


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def words(tmp_path):
    images, labels = classified(tmp_path, 60)
    return [
        "convert",
        images,
        "--labels",
        labels,
        "--shards",
        3,
        "--no-shuffle",
        "--workers",
        2,
        "-o",
        tmp_path / "out",
    ]


def unbroken(words, tmp_path):
    assert run_here(*words[:-1], tmp_path / "unbroken").returncode == 0
    return shards(tmp_path / "unbroken")


@contextmanager
def stuck_in_the_last_shard(words, tmp_path, fault):
    fault("hang", "0059.jpg")
    with subprocess.Popen([*COMMAND, *map(str, words)], stderr=subprocess.PIPE, text=True) as process:
        fault(None)
        try:
            wait_for(lambda: len(list(tmp_path.glob(".*/finished/*.json"))) == 2)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_stopped_job_takes_its_workers_along_and_resumes_to_the_same_bytes(words, tmp_path, fault, how):
    run_here(*words, "--count", 5)
    earlier = shards(tmp_path / "out")
    with stuck_in_the_last_shard([*words, "--overwrite"], tmp_path, fault) as process:
        workers = psutil.Process(process.pid).children()
        process.send_signal(getattr(signal, how))
        assert "Traceback" not in process.communicate()[1]
    assert len(workers) == 2
    wait_for(lambda: all(map(is_gone, workers)))
    assert shards(tmp_path / "out") == earlier
    assert json_here(*words, "--overwrite", "--resume")[1]["resumed_shards"] == 2
    assert shards(tmp_path / "out") == unbroken(words, tmp_path)
    assert not list(tmp_path.glob(".*"))


def test_two_jobs_cannot_mix_and_a_changed_input_is_not_resumed(words, tmp_path, fault):
    with stuck_in_the_last_shard(words, tmp_path, fault):
        status, report = json_here(*words, "--overwrite")
        assert (status, report["problems"][0]["code"]) == (1, "output-busy")
    write(tmp_path / "images" / "0000.jpg", encoded(photo(seed=999)))
    assert json_here(*words, "--resume")[1]["resumed_shards"] == 1
    assert shards(tmp_path / "out") == unbroken(words, tmp_path)


def test_a_shard_whose_sample_has_since_been_edited_is_not_resumed(words, tmp_path, fault):
    with stuck_in_the_last_shard(words, tmp_path, fault):
        pass
    job = write(tmp_path / "job.toml", 'version = 2\nimages = "images"\n[edits."0000.jpg"]\nclasses = ["dog"]\n')
    assert json_here(*words, "--job", job, "--resume")[1]["resumed_shards"] == 1


def test_a_worker_that_keeps_dying_fails_the_job_and_it_resumes(words, tmp_path, fault):
    fault("die", "0059.jpg")
    status, report = json_here(*words)
    assert (status, report["problems"][-1]["code"], (tmp_path / "out").exists()) == (1, "worker-died", False)
    fault(None)
    assert json_here(*words, "--resume")[1]["resumed_shards"] == 2
    assert shards(tmp_path / "out") == unbroken(words, tmp_path)


def test_an_image_that_crashes_its_worker_is_skipped_by_name(words, fault):
    fault("crash", "0031.jpg")
    status, report = run_json(*words)
    assert (status, report["written"]) == (0, 59)
    assert [(problem["code"], problem["image"]) for problem in report["problems"]] == [("image-crashed", "0031.jpg")]


def test_a_disk_that_fills_keeps_the_finished_shards(words, tmp_path):
    import resource

    write(tmp_path / "images" / "0059.jpg", encoded(photo(900, 900), "PNG"))
    status, report = run_json(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    assert (status, report["problems"][-1]["code"], (tmp_path / "out").exists()) == (1, "disk-full", False)
    assert json_here(*words, "--resume")[1]["resumed_shards"] == 2
    assert shards(tmp_path / "out") == unbroken(words, tmp_path)


def assert_incomplete(records):
    for look in (inspect, verify):
        try:
            report = look(records)
        except StudioError as error:
            assert error.problem.code == "output-incomplete"
        else:
            assert not report.verified and "output-incomplete" in codes(report)


@pytest.mark.parametrize(
    ("output", "killed_at"),
    [
        ("out", "out/train-00000-of-00001.tfrecord"),
        ("out/x.tfrecord", "out/x.tfrecord"),
        ("out/x.tfrecord", "out/x.manifest.json"),
    ],
)
def test_output_is_incomplete_until_its_killed_publish_is_resumed(tmp_path, fault, output, killed_at):
    images, labels = classified(tmp_path, 4)
    (tmp_path / "out").mkdir()
    fault("publish", killed_at)
    assert run_command("convert", images, "--labels", labels, "-o", tmp_path / output).returncode == -signal.SIGKILL
    fault(None)
    assert_incomplete(tmp_path / output)
    assert_incomplete(tmp_path / "out")
    convert(Job(images, labels, tmp_path / "out" / "neighbour.tfrecord"))
    assert verify(tmp_path / "out" / "neighbour.tfrecord").verified
    assert convert(Job(images, labels, tmp_path / output, resume=True)).written == 4
    assert verify(tmp_path / output).verified


def test_a_publish_that_was_killed_half_way_is_completed_by_the_next_run(words, tmp_path, fault):
    run_here(*words, "--count", 5)
    fault("publish", "out/train-00001-of-00003.tfrecord")
    assert run_command(*words, "--overwrite").returncode == -signal.SIGKILL
    assert not (tmp_path / "out" / "manifest.json").exists()
    fault(None)
    assert_incomplete(tmp_path / "out")
    assert_incomplete(tmp_path / "out" / "train-00000-of-00003.tfrecord")
    assert json_here(*words)[1]["problems"][0]["code"] == "output-exists"
    assert shards(tmp_path / "out") == unbroken(words, tmp_path)
    assert run_here("verify", tmp_path / "out").returncode == 0


def test_giant_images_are_decoded_one_at_a_time(monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    from tfrecord_studio.core.images import limits

    inside, most = [], []

    def decode(_):
        with limits.memory_for(10_000, 10_000):
            inside.append(1)
            time.sleep(0.02)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(decode, range(4)))
    assert most == [1, 1, 1, 1]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dask(tmp_path, *words):
    log = tmp_path / f"dask-{os.urandom(3).hex()}.log"
    options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (
        log.open("w") as file,
        subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, words), *options], stderr=file, cwd=tmp_path
        ) as process,
    ):
        try:
            wait_for(lambda: any(sign in log.read_text() for sign in ("Scheduler at", "Registered to")))
            yield process
        finally:
            process.kill()


def test_a_scheduler_that_is_lost_is_named_and_the_job_resumes(words, tmp_path, fault):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with dask(tmp_path, "scheduler", "--port", port) as scheduler:
        fault("hang", "0059.jpg")
        with (
            dask(tmp_path, "worker", address, "--no-nanny", "--nthreads", 4),
            stuck_in_the_last_shard([*words, "--scheduler", address], tmp_path, fault) as process,
        ):
            scheduler.kill()
            said = process.communicate(timeout=90)[1]
    assert process.returncode == 1 and f"{address} was lost" in said and said.count("\n") == 1
    assert json_here(*words, "--resume")[1]["resumed_shards"] == 2


def test_a_cluster_writes_the_same_bytes_also_when_a_worker_is_killed(words, tmp_path, fault):
    words[words.index("--shards") + 1] = 20  # Enough units that each worker gets some.
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    remote, worker = [*words, "--scheduler", address, "--overwrite"], ["worker", address, "--no-nanny", "--nthreads", 1]
    status, report = run_json(*remote)
    assert (status, report["problems"][0]["code"]) == (1, "cluster-unusable") and address in report["error"]
    with dask(tmp_path, "scheduler", "--port", port):
        assert "has no workers" in json_here(*remote)[1]["error"]
        fault("die", ".jpg")
        with dask(tmp_path, *worker) as doomed:
            fault(None)
            with dask(tmp_path, *worker):
                assert run_json(*remote)[0] == 0
                assert doomed.poll() == -signal.SIGKILL
                assert shards(tmp_path / "out") == unbroken(words, tmp_path)
                fault("blind", "images")
                with dask(tmp_path, *worker):
                    fault(None)
                    assert f"cannot see {tmp_path / 'images'}" in json_here(*remote)[1]["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="it counts the bytes that this process reads")
def test_on_a_cluster_no_image_passes_through_the_client(tmp_path):
    for number in range(24):
        write(
            tmp_path / "images" / "ab"[number % 2] / f"{number}.png", encoded(Image.effect_noise((700, 700), 60), "PNG")
        )
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = ["worker", address, "--no-nanny", "--nthreads", 1]
    job = {"images": tmp_path / "images", "shards": 4, "index": True}
    with dask(tmp_path, "scheduler", "--port", port), dask(tmp_path, *worker), dask(tmp_path, *worker):
        core.convert(core.Job(**job, output=tmp_path / "imports", count=1, scheduler=address))
        before = psutil.Process().io_counters()
        report = core.convert(core.Job(**job, output=tmp_path / "remote", scheduler=address))
        after = psutil.Process().io_counters()
    passed = after.read_chars - before.read_chars + after.write_chars - before.write_chars
    assert passed < sum(file.path.stat().st_size for file in report.files) / 10
    core.convert(core.Job(**job, output=tmp_path / "local"))
    for path in (tmp_path / "local").glob("train*"):
        assert path.read_bytes() == (tmp_path / "remote" / path.name).read_bytes()
    assert len(tf_records(tmp_path / "remote")) == 24
