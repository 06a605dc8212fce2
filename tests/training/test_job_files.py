import shlex
from dataclasses import replace

import pytest

from making import classified, posix_shell, run_command, write
from tfrecord_studio.core import Job, StudioError, convert, load_job, save_job
from tfrecord_studio.core.cli.job_arguments import job_from
from tfrecord_studio.core.cli.parser import build_parser
from tfrecord_studio.core.model.job_file import chosen_options, command_line, quote_for_windows
from tfrecord_studio.core.model.options import FINDING, READING, WRITING


def jobs(folder):
    """Between them, they set every option."""
    first = Job(
        folder / "it's [1]", [folder / "猫.csv", folder.parent / "b $c.csv"], folder / "out", task="ocr", format="table",
        encoding="gb18030", separator="tab", header_line=0, sheet="-1", columns=["image", "text"], box_format="xywh",
        box_units="pixels", stored_frame=True, multi_label=True, label_pattern=r'^(\w+)"|_', label_map=folder / "map",
        drop_classes=["--x", "a,b"], rename_classes={"=1+1": "a=b", "a.b": "猫"}, class_ids={"007": 3, "a=1": 4},
        leave_out=["a b.jpg"], relabel={"x/y.jpg": "'", "x=1.jpg": "k=v"},
        drop_duplicates=True, start=1, count=2, check="quick", strict=True,
        layout="ocr", resize=(3, 4), fit="pad", quality=80, shuffle=False, seed=5, split={"val": 0.1, "train": 0.9},
        group_pattern="(.*)/", shards=2, index=True, charset=folder / "set", pad_text=9, rename_keys={"image/encoded": "x"},
        levels=(-0.1, 1e-3 / 3),
    )  # fmt: skip
    second = Job(folder, output=folder / "x.record", max_side=9, compression="gzip", masks=True, keypoints=True)
    third = Job(folder, output=folder / "y", target_columns=["b, c", "a"], keep_columns=["-x"], group_column="病人")
    finding = {"find": ["quality", "wrong-labels"], "drop_near_duplicates": True, "model": folder / "dino"}
    growing = {"add": [folder / "a b.zip", (folder / "more", folder / "猫.csv")], "base": folder / "z"}
    return first, second, third, Job(folder, output=folder / "z", **finding, **growing)


def test_every_option_survives_a_job_file(tmp_path):
    assert {option.field for job in jobs(tmp_path) for option, _ in chosen_options(job)} == {
        one.field for one in READING + WRITING + FINDING
    }
    for job in jobs(tmp_path):
        save_job(replace(job, workers=3, overwrite=True), tmp_path / "job.toml")
        assert load_job(tmp_path / "job.toml") == job
        assert list(load_job(tmp_path / "job.toml").split) == list(job.split)
        assert tmp_path.name not in (tmp_path / "job.toml").read_text(encoding="utf-8")


@posix_shell
def test_the_copied_command_line_gives_the_same_job(tmp_path):
    for job in jobs(tmp_path):
        assert job_from(build_parser().parse_args(shlex.split(command_line(job))[1:])) == job


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\猫\a.csv", r"C:\猫\a.csv"),
        (r"^(a|\d)", r'"^(a|\d)"'),
        ("a=1,b=2", '"a=1,b=2"'),
        ('a "b"\\', r'"a \"b\"\\"'),
    ],
)
def test_words_are_shielded_from_a_windows_shell(word, quoted):
    assert quote_for_windows(word) == quoted


@pytest.mark.parametrize(("options", "version"), [({"resize": (9, 9)}, 1), ({"levels": (0, 4095)}, 2)])
def test_a_job_is_saved_as_the_lowest_version_that_has_its_keys(tmp_path, options, version):
    save_job(Job(tmp_path, **options), tmp_path / "job.toml")
    assert (tmp_path / "job.toml").read_text().startswith(f"version = {version}\n")


def test_a_moved_project_repeats_its_job_byte_for_byte(tmp_path):
    project = tmp_path / "before"
    corrections = {"rename_classes": {"cat": "猫"}, "leave_out": ["0001.jpg"], "relabel": {"0002.jpg": "dog"}}
    job = Job(
        *classified(project), project / "out", split={"train": 80, "val": 20}, seed=3, resize=(9, 9), **corrections
    )
    convert(job)
    save_job(job, project / "job.toml")
    first = (project / "out").rename(tmp_path / "first")
    moved = project.rename(tmp_path / "after [1]")
    finished = run_command("convert", "--job", moved / "job.toml", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    before, after = ({path.name: path.read_bytes() for path in out.iterdir()} for out in (first, moved / "out"))
    before["problems.csv"] = before["problems.csv"].replace(bytes(project), bytes(moved))  # It says where files are.
    assert after == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version = ", "cannot be read"),
        (b"\xff\xfe\x00", "cannot be read"),
        ("[project]", "no job file"),
        ("version = 3", "newer"),
        ('version = 2\nimages = "."\nlevels = [9, 1]', "the lower one first"),
        ('version = 2\nimages = "."\nlevels = "0:9"', "levels: Expected `array`"),
        ("version = 1", "no image folder"),
        ('version = 1\nimages = "."\nshufle = true', "no option called “shufle”"),
        ('version = 1\nimages = "."\nseed = "x"', "seed: Expected `int`"),
        ('version = 1\nimages = "."\nfit = "x"', "stretch, pad, crop"),
    ],
)
def test_a_faulty_job_file_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(StudioError, match=rf"job\.toml.*{message}"):
        load_job(write(tmp_path / "job.toml", content))
