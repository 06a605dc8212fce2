"""Our own files, cut, mutated or given wrong types: a cache is rebuilt, and the others are named."""

import json
import os
import random
import shutil
import sqlite3
import sys
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from making import classified, codes, encoded, photo, write
from tfrecord_studio.core import Job, StudioError, check, convert, inspect, verify
from tfrecord_studio.core.images import source
from tfrecord_studio.core.model.folders import cache_folder, config_folder
from tfrecord_studio.gui.settings import Recent, Settings

WRONG_VALUES = [None, True, -1, 1.5, 10**30, "", "a\0b", "../x", [], [[]], {}, {"a": []}]


def cut_and_mutated(content, count):
    """Seeded copies of `content`, half of them cut short and half with a few other bytes."""
    rng = random.Random(0)
    for _ in range(count // 2):
        yield content[: rng.randrange(len(content))]
        mutated = bytearray(content)
        used = [position for position, byte in enumerate(content) if byte]
        for position in rng.sample(used, 3):
            mutated[position] = rng.choice([rng.randrange(256), mutated[position] ^ 1])
        yield bytes(mutated)


def with_a_wrong_value(value, rng):
    """A copy of a JSON value in which one value, at any depth, is another."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(WRONG_VALUES)
    changed = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed[key] = with_a_wrong_value(value[key], rng)
    return changed


def damaged_json(content, count):
    rng = random.Random(0)
    yield from cut_and_mutated(content, count)
    for _ in range(count):
        yield json.dumps(with_a_wrong_value(json.loads(content), rng)).encode()
    yield content[:-3] + b', "deep": ' + b"[" * 100_000


@pytest.fixture
def job(tmp_path):
    return Job(*classified(tmp_path, 4), tmp_path / "out", resize=(16, 16), rename_keys={"image/format": "kind"})


def cache_file():
    [path] = cache_folder().glob("*.sqlite")
    return path


def findings(job):
    return check(job).to_json()


@pytest.fixture
def images_read(monkeypatch):
    names = []
    read = source.FolderImages.read
    monkeypatch.setattr(source.FolderImages, "read", lambda self, name: names.append(name) or read(self, name))
    return names


def test_a_damaged_cache_changes_no_result(job):
    expected = findings(job)
    path = cache_file()
    for content in cut_and_mutated(path.read_bytes(), 100):
        write(path, content)
        assert findings(job) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="there every check reads the images")
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE images SET probed = 5",
        "UPDATE images SET probed = 'text'",
        "UPDATE images SET probed = CAST(x'ff' AS TEXT)",
        "UPDATE images SET probed = x'c1'",
        "UPDATE images SET probed = NULL",
        "DROP TABLE images; CREATE TABLE images (other)",
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'nonsense'",
    ],
)
def test_a_cache_with_wrong_types_is_rebuilt(job, images_read, damage):
    expected = findings(job)
    with closing(sqlite3.connect(cache_file())) as database:
        database.executescript(damage)
    assert findings(job) == expected
    images_read.clear()
    assert findings(job) == expected and images_read == []


@pytest.mark.parametrize(("platform", "created_ns"), [("win32", 2**62), ("win32", 1), ("linux", 1)])
def test_a_rewritten_image_is_noticed_where_ctime_is_the_time_of_creation(job, monkeypatch, platform, created_ns):
    def with_creation_time(stat):
        def simulated(file):
            status = stat(file)
            return SimpleNamespace(st_size=status.st_size, st_mtime_ns=status.st_mtime_ns, st_ctime_ns=created_ns)

        return simulated

    simulated_os = vars(os) | {"stat": with_creation_time(os.stat), "fstat": with_creation_time(os.fstat)}
    monkeypatch.setattr(source, "os", SimpleNamespace(**simulated_os))
    monkeypatch.setattr(source, "sys", SimpleNamespace(platform=platform))
    assert check(job).written == 4
    image = job.image_folder / "0001.jpg"
    before = image.stat()
    image.write_bytes(encoded(photo())[:200].ljust(before.st_size, b"\0"))
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check(job).written == 3


def test_a_damaged_manifest_gives_no_traceback(job):
    convert(job)
    path = job.output / "manifest.json"
    for content in damaged_json(path.read_bytes(), 60):
        write(path, content)
        assert verify(job.output).records == 4
        with suppress(StudioError):
            verify(job.output, Job(job.images, job.labels))


def test_a_manifest_that_no_longer_says_who_wrote_it_is_known_by_the_script_beside_it(job):
    convert(job)
    path = job.output / "manifest.json"
    manifest = json.loads(path.read_bytes())
    contents = ["[]", "\0\0\0", json.dumps(manifest | {"generator": 3})]
    for content in contents:
        write(path, content)
        [problem] = inspect(job.output).problems
        assert problem.file == str(path) and "damaged" in problem.message
    write(path, json.dumps(manifest | {"generator": "another program"}))
    assert inspect(job.output).verified
    write(job.output / "read_dataset.py", "import tensorflow")
    for content in contents:
        write(path, content)
        assert inspect(job.output).verified


def test_a_manifest_that_is_cut_or_has_a_wrong_type_is_named(job):
    convert(job)
    path = job.output / "manifest.json"
    whole = path.read_bytes()
    wrong_options = [{"rename_keys": 5}, {"rename_keys": {"image/format": 1}}, {"pad_text": "x"}, {"labels": 5}]
    wrong = [{"format_version": "1"}, {"shards": {}}, *({"options": options} for options in wrong_options)]
    contents = [whole[:length] for length in (0, 1, 20, 40, len(whole) - 2)]
    contents += [json.dumps(json.loads(whole) | change).encode() for change in wrong]
    for content in contents:
        write(path, content)
        report = inspect(job.output)
        [problem] = report.problems
        assert not report.verified and problem.file == str(path) and "damaged" in problem.message


def test_a_damaged_journal_is_named_and_nothing_moves(job, tmp_path):
    convert(job)
    path = tmp_path / ".out.stage" / "journal.json"
    whole = json.dumps({"old": ["gone.txt"], "new": ["new.txt"], "backup": None}).encode()
    before = sorted(os.listdir(job.output))
    refusals = 0
    for content in damaged_json(whole, 40):
        write(path, content)
        found = codes(verify(job.output))
        with pytest.raises(StudioError) as caught:
            convert(job)
        if caught.value.problem.code == "output-incomplete":
            refusals += 1
            assert caught.value.problem.file == str(path) and found == ["output-incomplete"]
        assert sorted(os.listdir(job.output)) == before
        shutil.rmtree(path.parent, ignore_errors=True)
    assert refusals > 40


def test_damaged_settings_are_named_and_give_way_to_the_defaults():
    Settings(recent=[Recent("job", ("job.toml",))], options={"quality": 90, "index": True, "workers": None}).save()
    path = config_folder() / "settings.json"
    whole = path.read_bytes()
    for content in damaged_json(whole, 200):
        write(path, content)
        settings = Settings.load()
        if error := settings.take_load_error():
            assert error.problem.file == str(path) and settings == Settings()
        else:
            assert not whole.startswith(content)
            assert type(settings.options.get("quality") or 0) is int and all(item.paths for item in settings.recent)
        settings.save()
        assert Settings.load().take_load_error() is None
