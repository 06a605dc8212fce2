import os
import tempfile
from concurrent.futures import wait
from dataclasses import replace

import pytest
from PIL import Image

from making import classified, codes, encoded, photo, write, write_photos
from tfrecord_studio.core import Job, check, convert
from tfrecord_studio.core.checking.ahead import ProbesAhead
from tfrecord_studio.core.conversion.early_start import start_workers_early
from tfrecord_studio.core.images.source import FolderImages
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.processes.pool import FEW_IMAGES, Workers


@pytest.fixture
def job(tmp_path):
    return Job(*classified(tmp_path, FEW_IMAGES + 2), tmp_path / "out", workers=2)


@pytest.fixture
def slow_labels(monkeypatch):
    """Has the workers get through the whole folder. Gives what they have found, each time."""
    found, honest = [], ProbesAhead.stop

    def stop_late(ahead):
        wait(ahead._futures)
        entries = honest(ahead)
        found.append(set(entries))
        return entries

    monkeypatch.setattr(ProbesAhead, "stop", stop_late)
    return found


def test_probing_ahead_changes_neither_the_report_nor_the_records(job, tmp_path, slow_labels):
    write(job.image_folder / "0003.jpg", encoded(photo())[:-40])
    write(job.image_folder / "unlabelled.jpg", encoded(photo()))
    ahead = convert(job)
    assert slow_labels == [set(os.listdir(job.image_folder))]
    plain = convert(replace(job, output=tmp_path / "plain"))
    assert len(slow_labels) == 1, "The second job has the cache."
    assert codes(ahead) == codes(plain) and "image-cut" in codes(ahead)
    assert ahead.files[0].path.read_bytes() == plain.files[0].path.read_bytes()


def test_a_file_that_changes_after_it_was_probed_ahead_is_checked_again(job, slow_labels, monkeypatch):
    stop_late = ProbesAhead.stop

    def stop_and_spoil(ahead):
        entries = stop_late(ahead)
        write(job.image_folder / "0003.jpg", b"")
        return entries

    monkeypatch.setattr(ProbesAhead, "stop", stop_and_spoil)
    report = convert(job)  # Only the writer sees the change, and has the image checked again.
    assert (report.written, codes(report)) == (FEW_IMAGES + 1, ["image-empty"])
    assert check(job).written == FEW_IMAGES + 1


def test_all_but_giant_and_hidden_jpegs_are_found_by_name_and_no_file_is_left(tmp_path, monkeypatch, slow_labels):
    names = {"a.JPG", "猫/b.jpg", "猫/deeper/c.jpeg"}
    images = write_photos(tmp_path / "images", [*names, ".git/d.jpg"])
    write(images / "giant.jpg", encoded(Image.new("L", (8000, 8000))))
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    with Workers(Progress()) as workers:
        workers.start(2)
        assert set(ProbesAhead(FolderImages(str(images)), workers).stop()) == names
    assert not os.listdir(tmp_path / "temporary")


@pytest.mark.parametrize("options", [{"check": "quick"}, {"start": 1}, {"count": FEW_IMAGES + 1}], ids=str)
def test_a_job_that_decodes_only_some_images_does_not_probe_ahead(job, options):
    with Workers(Progress()) as workers:
        assert start_workers_early(replace(job, **options), workers, probes_ahead=True) is None
