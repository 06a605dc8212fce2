"""What the window saves never replaces what it reads."""

import pytest

from making import classified, write
from tfrecord_studio.core import Job, StudioError, convert, load_job, save_job
from tfrecord_studio.core.model.folders import config_folder


def refused_in(user, banner):
    user.wait(lambda: "is an input" in banner.text)
    banner.say("")


def test_a_job_or_a_report_replaces_no_input_but_a_job_replaces_its_own_file(user, tmp_path, saving_to):
    images, labels = classified(tmp_path, 4)
    job_file = tmp_path / "job.toml"
    save_job(Job(images), job_file)
    saving = user.convert.saving
    saving.open_job(job_file)
    user.settle()
    for save, path in [
        (saving.save_job, labels),
        (saving.save_job, images / "0002.jpg"),
        (saving.save_report, labels),
        (saving.save_report, job_file),
    ]:
        before = path.read_bytes()
        saving_to(path)
        save()
        refused_in(user, user.convert.saving.banner)
        assert path.read_bytes() == before
    user.convert.choices.set(seed=7)
    saving.save_job()
    assert load_job(job_file).seed == 7


def test_the_viewer_saves_nothing_over_its_records(user, tmp_path, saving_to):
    shard = convert(Job(*classified(tmp_path, 4), tmp_path / "out")).files[0].path
    user.view(tmp_path / "out")
    for path in (shard, tmp_path / "out" / "manifest.json"):
        before = path.read_bytes()
        saving_to(path)
        for save in (user.viewer.saving.save_report, user.viewer.saving.repair):
            save()
            refused_in(user, user.viewer.saving.banner)
        with pytest.raises(StudioError, match="is an input"):
            user.viewer.browser.save_image()
        with pytest.raises(StudioError, match="is an input"):
            user.viewer.workspace.training.save_code(path)
        assert path.read_bytes() == before


def test_the_viewer_says_that_an_output_is_incomplete(user, tmp_path):
    shard = convert(Job(*classified(tmp_path, 4), tmp_path / "out")).files[0].path
    write(tmp_path / ".out.stage" / "journal.json", f'{{"old": [], "new": ["{shard.name}"], "backup": null}}')
    user.view(tmp_path / "out")
    assert "incomplete" in user.viewer.banner.text


@pytest.fixture
def cut_settings():
    write(config_folder() / "settings.json", '{"version": 1, "the')


def test_the_window_names_damaged_settings(cut_settings, user):
    assert "settings.json" in user.convert.saving.banner.text and user.convert.saving.banner.isVisible()
