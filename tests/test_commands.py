"""The command line of converting; reading records has its own tests."""

import os
import subprocess
import sys

import pytest

from making import COMMAND, classified, json_here, run_command, run_here, run_json, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.cli.parser import COMMANDS
from tfrecord_studio.gui.launch import main

FIELDS = {"task", "format", "total", "written", "skipped", "verified", "classes", "boxes", "files", "problems"}
needs_no_display = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


@needs_no_display
def test_the_demo_converts_without_a_display_and_can_be_repeated(tmp_path):
    for _ in range(2):
        finished = run_command("demo", tmp_path / "demo")
        assert finished.returncode == 0 and "36 of 37 written and verified" in finished.stdout
    assert len(tf_records(tmp_path / "demo" / "records")) == 36
    assert run_command("demo", tmp_path).returncode == 1


def test_check_and_convert_print_the_same_counts_and_every_problem(tmp_path):
    images = write_photos(tmp_path / "in", ["a.jpg", "b.jpg"])
    labels = write(tmp_path / "l.csv", "a.jpg,1,1,70,9,猫\na.jpg,5,5,5,9,猫\nb.jpg,2,2,9,9,dog\nc.jpg,1,1,9,9,dog\n")
    _, checked = run_json("check", images, "--labels", labels)
    status, report = run_json("convert", images, "--labels", labels, "-o", tmp_path / "x.record")
    assert status == 0 and set(report) >= FIELDS
    assert all(checked[key] == report[key] for key in FIELDS - {"verified", "files"})
    assert (report["total"], report["written"], report["skipped"], report["verified"], checked["verified"]) == (
        3,
        2,
        1,
        True,
        False,
    )
    assert (report["boxes"], report["classes"]) == ({"total": 4, "written": 2, "dropped": 2}, {"dog": 1, "猫": 2})
    assert report["files"] == [{"path": str(tmp_path / "x.record"), "split": "train", "records": 2}]
    assert sorted((one["line"], one["action"], one["file"]) for one in report["problems"]) == [
        (1, "repaired", str(labels)), (2, "dropped", str(labels)), (4, "skipped", str(labels))
    ]  # fmt: skip
    assert checked["health"]["classes"] == {"猫": 1, "dog": 1}


@pytest.mark.parametrize(
    ("extra", "status"),
    [
        (["--resize", "big"], 2),
        (["--shards", "0"], 2),
        (["--nonsense"], 2),
        (["--label-pattern", "("], 2),
        (["--start", "99"], 1),
        (["--label-map", "gone"], 1),
    ],
)
def test_a_failure_still_prints_one_whole_object(tmp_path, extra, status):
    images, labels = classified(tmp_path, 2)
    found, report = run_json("convert", images, "--labels", labels, "-o", tmp_path / "out", *extra)
    assert found == status and set(report) >= FIELDS and report["problems"][-1]["message"]
    assert not (tmp_path / "out").exists()


def test_a_table_beside_the_images_beats_their_folders_only_if_it_covers_them(tmp_path):
    images = write_photos(tmp_path / "images", ["day1/a.jpg", "day2/b.jpg"])
    write(tmp_path / "labels.csv", "day1/a.jpg,cat\n")
    assert json_here("check", images)[1]["classes"] == {"day1": 0, "day2": 1}
    write(tmp_path / "labels.csv", "day1/a.jpg,cat\nday2/b.jpg,dog\n")
    assert json_here("check", images)[1]["classes"] == {"cat": 0, "dog": 1}


@pytest.mark.parametrize(("code_page", "piped_as"), [("cp1252", "utf-8"), ("gbk", "gbk")])
def test_piped_output_keeps_chinese(tmp_path, code_page, piped_as):
    images, labels = classified(tmp_path, 2, classes=("猫", "狗"))
    finished = run_command("check", images, "--labels", labels, env={"PYTHONIOENCODING": code_page}, encoding=piped_as)
    assert finished.returncode == 0 and "猫" in finished.stdout


def run_with_no_reader(*words):
    """The command's status and standard error, when the reader of its standard output has left."""
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with open(writing_end, "wb") as pipe:
        finished = subprocess.run([*COMMAND, *map(str, words)], stdout=pipe, stderr=subprocess.PIPE, text=True)
    return finished.returncode, finished.stderr


def test_a_reader_that_leaves_changes_no_exit_status(tmp_path):
    sound = tmp_path / "sound.tfrecord"
    convert(Job(*classified(tmp_path, 30), sound))
    damaged = write(tmp_path / "damaged.tfrecord", sound.read_bytes()[:-9])
    assert run_with_no_reader("verify", damaged) == (1, "")
    assert run_with_no_reader("inspect", damaged, "--json") == (1, "")
    assert run_with_no_reader("show", sound) == (0, "")
    assert run_with_no_reader("convert", "--help") == (0, "")
    status, said = run_with_no_reader("verify", tmp_path / "gone", "--json")
    assert (status, said) == (1, "tfrecord-studio: gone: There is no such file or folder.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_standard_output_that_is_full_or_closed_gives_no_traceback(tmp_path):
    images, labels = classified(tmp_path, 2)
    words = [*COMMAND, "convert", images, "--labels", labels, "--json", "--workers", "1", "-o"]
    with open("/dev/full", "wb") as full:
        finished = subprocess.run([*words, tmp_path / "a"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert finished.returncode == 1 and finished.stderr.count("\n") == 1 and "<stdout>" in finished.stderr
    assert subprocess.run([*words, tmp_path / "b"], preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert len(tf_records(tmp_path / "b")) == 2


def test_commands_run_without_standard_streams_as_under_pythonw(tmp_path, monkeypatch):
    images, labels = classified(tmp_path, 2)
    for words, status in [
        (["convert", images, "--labels", labels, "-o", tmp_path / "out"], 0),
        (["show", tmp_path / "out"], 0),
        (["verify", tmp_path / "gone"], 1),
        (["covnert"], 2),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["tfrecord-studio", *map(str, words)])
            patch.setattr(sys, "stdout", None)
            patch.setattr(sys, "stderr", None)
            assert main() == status


def test_help_names_every_command_and_a_typo_is_wrong_usage():
    text = run_command("--help").stdout
    assert all(name in text for name in COMMANDS)
    assert run_command("covnert").returncode == 2


@needs_no_display
def test_the_window_says_that_it_has_no_display():
    assert "no display" in run_command(env={"QT_QPA_PLATFORM": ""}).stderr


def test_a_report_is_one_self_contained_page_that_keeps_names_as_text(tmp_path):
    images, labels = classified(tmp_path, 4, classes=("<script>x</script>", "dog"))
    run_here("convert", images, "--labels", labels, "-o", tmp_path / "out", "--report", tmp_path / "r.html")
    run_command("inspect", tmp_path / "out", "--report", tmp_path / "audit.html")
    for name in ("r.html", "audit.html"):
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert page.count('src="data:image/jpeg') == 4 and "&lt;script&gt;" in page
        assert "<script" not in page and "http" not in page.split("<figure>")[0]
    assert run_here("check", images, "--labels", labels, "--report", labels).returncode == 1
    assert "0000.jpg" in labels.read_text()


def test_a_script_needs_no_main_guard_and_imports_neither_qt_nor_tensorflow(tmp_path):
    images, labels = classified(tmp_path, 4)
    script = f"""
import sys
from tfrecord_studio.core import *
print(convert(Job({str(images)!r}, {str(labels)!r}, "out", workers=2)).written, {{"PySide6", "tensorflow"}} & set(sys.modules))
"""
    finished = subprocess.run(
        [sys.executable, write(tmp_path / "s.py", script)], capture_output=True, text=True, cwd=tmp_path
    )
    assert finished.stdout.strip() == "4 set()"


def test_a_conversion_starts_without_the_decoders_of_masks():
    code = "import sys, tfrecord_studio.core.conversion.run; print({'PIL', 'imagecodecs'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
