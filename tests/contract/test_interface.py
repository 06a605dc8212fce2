"""Every released flag, JSON key, problem code and Python name is still there.

`interface.json` only ever grows: add to it what a release adds, and remove nothing.
"""

import inspect
import json
import re

import pytest

from making import ROOT, classified, photo, run_command, run_json, write
from tfrecord_studio import core

RELEASED = json.loads((ROOT / "tests" / "contract" / "interface.json").read_bytes())


def key_paths(value, prefix=""):
    """Each key of a JSON value, with dots between the levels. Names that come from the data become `*`."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict):
        return set()
    holds_names = prefix in (
        "features.",
        "health.classes.",
        "health.image_sizes.",
        "health.boxes.",
        "health.box_sizes.",
    )
    paths = set()
    for key, item in value.items():
        path = prefix + ("*" if holds_names else key)
        paths |= {path} | key_paths(item, f"{path}.")
    return paths


def json_keys(folder):
    images, _ = classified(folder, 3)
    labels = write(
        folder / "boxes.csv", "file,xmin,ymin,xmax,ymax,class\n0000.jpg,1,2,30,99,cat\ngone.jpg,1,2,3,4,cat\n"
    )
    records = folder / "out"
    commands = {
        "check": ["check", images, "--labels", labels],
        "convert": ["convert", images, "--labels", labels, "-o", records],
        "convert, failed": ["convert", images, "--labels", labels, "-o", records],
        "inspect": ["inspect", records],
        "inspect, failed": ["inspect", folder / "nothing"],
        "verify": ["verify", records, "--images", images],
        "export": ["export", records, "-o", folder / "exported"],
        "repair": ["repair", records, "-o", folder / "repaired.tfrecord"],
    }
    keys = {name: key_paths(run_json(*words)[1]) for name, words in commands.items()}
    keys["show"] = key_paths(json.loads(run_command("show", records).stdout))
    keys["manifest"] = key_paths(json.loads((records / "manifest.json").read_bytes()))
    return keys


def flags_and_choices(command):
    """What the command's help offers."""
    text = run_command(command, "--help", env={"COLUMNS": "500"}).stdout
    flags = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))
    for flag, choices in re.findall(r"(--[a-z-]+) \{?([a-z-]+(?:[|,][a-z-]+)+)", text):
        flags |= {f"{flag} {choice}" for choice in re.split("[|,]", choices)}
    return flags


def parameters(name):
    """Each parameter as a caller sees it: its name, whether it can be given by position, and its default."""
    described = []
    for parameter in inspect.signature(getattr(core, name)).parameters.values():
        text = ("*" if parameter.kind is parameter.KEYWORD_ONLY else "") + parameter.name
        described.append(text if parameter.default is parameter.empty else f"{text}={parameter.default!r}")
    return described


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags_and_their_choices_stay(command):
    assert set(RELEASED["flags"][command]) - flags_and_choices(command) == set()


def test_json_keys_stay(tmp_path):
    found = json_keys(tmp_path)
    assert {name: set(keys) - found[name] for name, keys in RELEASED["json"].items()} == {name: set() for name in found}


def test_problem_codes_keep_their_actions():
    assert {code: core.Problem(code, "").action for code in RELEASED["codes"]} == RELEASED["codes"]


def test_python_names_stay():
    assert set(RELEASED["names"]) - set(core.__all__) == set()
    assert all(issubclass(kind, core.StudioError) for kind in (core.UsageError, core.Cancelled, core.Refused))
    assert issubclass(core.UsageError, ValueError)


@pytest.mark.parametrize("name", RELEASED["parameters"])
def test_parameters_keep_their_names_places_and_defaults(name):
    released, found = RELEASED["parameters"][name], parameters(name)
    positional = [text for text in released if not text.startswith("*")]
    assert found[: len(positional)] == positional
    assert set(released) <= set(found)


def test_the_documented_attributes_stay(tmp_path):
    images, _ = classified(tmp_path, 2)
    labels = write(tmp_path / "boxes.csv", "file,xmin,ymin,xmax,ymax,class\n0000.jpg,1,2,30,40,cat\n")
    events = []
    report = core.convert(core.Job(images, labels, tmp_path / "out"), progress=events.append)
    core.convert(core.Job(images, tmp_path / "labels.csv", tmp_path / "classes"))
    records = core.open_records(tmp_path / "out")
    record_report = core.inspect(records)
    values = {
        "Report": report,
        "Report.boxes": report.boxes,
        "Report.files": report.files[0],
        "RecordReport": record_report,
        "RecordReport.files": record_report.files[0],
        "RecordReport.features": record_report.features["image/encoded"],
        "Problem": report.problems[0],
        "progress": events[0],
        "records": records,
        "records.files": records.files[0],
        "record": records[0],
        "feature": records[0].features["image/height"],
        "sample": records[0].sample,
        "box": records[0].sample.boxes[0],
        "class": core.open_records(tmp_path / "classes")[0].sample.classes[0],
    }
    missing = [
        f"{kind}.{name}"
        for kind, names in RELEASED["attributes"].items()
        for name in names
        if not hasattr(values[kind], name)
    ]
    assert missing == []
    assert isinstance(report.problems[0].message, str) and report.task == "detection"
    assert (records.layout, records[0].picture().size) == ("detection", photo().size)


def test_a_record_without_an_image_has_a_size_of_0(tmp_path):
    import tensorflow as tf

    with tf.io.TFRecordWriter(str(tmp_path / "x.tfrecord")) as writer:
        writer.write(
            tf.train.Example(features={"feature": {"label": {"int64_list": {"value": [1]}}}}).SerializeToString()
        )
    sample = core.open_records(tmp_path / "x.tfrecord")[0].sample
    assert (sample.width, sample.height) == (0, 0)


def test_the_windows_named_widgets_stay(qtbot):
    from PySide6.QtWidgets import QWidget

    from tfrecord_studio.gui.window import MainWindow

    qtbot.addWidget(window := MainWindow())
    assert [name for name in RELEASED["widgets"] if not window.findChild(QWidget, name)] == []
