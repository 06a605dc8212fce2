import json

import pytest
from records.foreign import detection, flip, jpeg, write_records

from making import run_here, run_json, write, write_photos

REPORT_FIELDS = {"records", "layout", "compression", "verified", "files", "features", "problems"}
PROBLEM_FIELDS = {"code", "action", "message", "file", "line", "image", "record", "offset"}


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line in a folder with one file of each kind."""
    monkeypatch.chdir(tmp_path)
    records = [detection(seed=0), detection(ids=[2], names=["dog"], seed=1), detection(seed=2)]
    write_records(tmp_path / "good.record", records, "GZIP")
    flip(write_records(tmp_path / "damaged.record", records), 50)
    write(tmp_path / "cut.record", write_records(tmp_path / "cut.record", records).read_bytes()[:-5])
    write_records(tmp_path / "odd.record", [detection([(4, 4, 30, 30)], [0], ["\x1b[2J"])])
    write_records(tmp_path / "broken.record", [{"image/encoded": jpeg()[:700]}])
    write_records(tmp_path / "extra.record", [detection(more={"patient": "p7"})])
    write(tmp_path / "page.record", "<html>Sign in</html>")
    write(tmp_path / "empty.record", "")
    write_photos(tmp_path / "images", ["0.jpg", "1.jpg", "2.jpg"])
    for name, second in (("right.csv", "dog"), ("wrong.csv", "cat")):
        rows = "".join(f"{n}.jpg,{title},16,12,32,36\n" for n, title in enumerate(["cat", second, "cat"]))
        write(tmp_path / name, "filename,class,xmin,ymin,xmax,ymax\n" + rows)

    def status_and_streams(line):
        finished = run_here(*line.split())
        return finished.returncode, finished.stdout, finished.stderr

    return status_and_streams


LINES = [
    ("inspect good.record --report page.html", 0, 3, None),
    ("inspect good.record --quick --report page.html", 0, 3, None),
    ("inspect odd.record", 0, 1, "box-in-pixels"),
    ("inspect broken.record", 0, 1, "picture-undecodable"),
    ("inspect damaged.record", 1, 2, "record-damaged"),
    ("inspect good.record cut.record --quick", 1, 5, "file-cut"),
    ("inspect page.record", 1, 0, "not-tfrecord"),
    ("inspect empty.record", 1, 0, "file-empty"),
    ("inspect absent.record", 1, 0, "file-error"),
    ("inspect good.record --label-map absent.pbtxt", 1, 0, "labels-unreadable"),
    ("inspect good.record --raw-shape big", 2, 0, "wrong-usage"),
    ("inspect good.record --key image", 2, 0, "wrong-usage"),
    ("inspect", 2, 0, "wrong-usage"),
    ("verify good.record --images images --labels right.csv", 0, 3, None),
    ("verify good.record --images images --labels wrong.csv", 1, 3, "record-differs"),
    ("verify page.record --images images --labels right.csv", 1, 0, "not-tfrecord"),
    ("verify broken.record", 1, 1, "picture-undecodable"),
    ("verify good.record --labels right.csv", 2, 0, "wrong-usage"),
    ("export good.record -o out --format coco", 0, 3, None),
    ("export good.record -o out --class cat --start 1", 0, 1, None),
    ("export damaged.record -o out", 0, 2, "record-damaged"),
    ("export good.record -o out --class hen", 1, 0, "nothing-to-write"),
    ("export page.record -o out --format voc", 1, 0, "nothing-to-write"),
    ("export good.record -o images", 1, 0, "output-exists"),
    ("export good.record -o out --format folders", 2, 0, "wrong-usage"),
    ("repair damaged.record -o new.record", 0, 2, "record-damaged"),
    ("repair damaged.record -o good.record --overwrite", 0, 2, "record-damaged"),
    ("repair good.record odd.record -o new.record", 0, 4, "records-doubled"),
    ("repair damaged.record -o good.record", 1, 0, "output-exists"),
    ("repair damaged.record -o images --overwrite", 1, 0, "file-error"),
    ("repair page.record -o new.record", 1, 0, "nothing-to-write"),
]


@pytest.mark.parametrize(("line", "status", "records", "code"), LINES, ids=[row[0] for row in LINES])
def test_one_json_object_and_the_status_on_failure_too(command, line, status, records, code):
    got, out, _ = command(f"{line} --json")
    report = json.loads(out)
    assert (got, report["records"]) == (status, records)
    assert report.keys() >= REPORT_FIELDS
    assert all(problem.keys() >= PROBLEM_FIELDS for problem in report["problems"])
    assert code in ([problem["code"] for problem in report["problems"]] or [None])
    assert not (status and report["verified"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("inspect good.record", "image/object/bbox/xmin"),
        ("inspect damaged.record", "damaged.record, record 0, offset 0: "),
        ("inspect odd.record", "\\x1b[2J"),
        ("inspect page.record", "a web page"),
        ("verify good.record --images images --labels wrong.csv", "wrong.csv, line 3"),
        ("export good.record -o out", "Exported to"),
        ("export extra.record -o out", "Not written: patient (1)"),
        ("repair cut.record -o new.record", "Saved and read back"),
    ],
)
def test_the_text_says_what_was_found_and_cannot_steer_the_terminal(command, line, words):
    out = command(line)[1]
    assert words in out
    assert "\x1b" not in out


def test_show_prints_a_line_per_record_and_damage_to_standard_error(command, tmp_path):
    status, out, err = command("show damaged.record --start 0 --count 1")
    [shown] = map(json.loads, out.splitlines())
    features = shown.pop("features")
    assert shown == {
        "index": 0,
        "record": 1,
        "file": str(tmp_path / "damaged.record"),
        "name": "1.jpg",
        "image": {"format": "jpeg", "width": 64, "height": 48},
        "classes": [],
        "boxes": [{"xmin": 16, "ymin": 12, "xmax": 32, "ymax": 36, "id": 2, "name": "dog"}],
        "text": None,
    }
    assert features["image/encoded"] == {"type": "bytes", "count": 1, "values": [{"bytes": len(jpeg(1))}]}
    assert features["image/object/bbox/xmin"] == {"type": "float", "count": 1, "values": [0.25]}
    assert (status, "record 0, offset 0" in err) == (0, True)


@pytest.mark.parametrize(
    ("words", "status", "lines"),
    [
        ("good.record", 0, 3),
        ("good.record --start 9", 0, 0),
        ("good.record --count -1", 2, 0),
        ("page.record --json", 1, 0),
    ],
)
def test_show_prints_nothing_but_records(command, words, status, lines):
    got, out, _ = command(f"show {words}")
    assert (got, len(out.splitlines())) == (status, lines)


def test_the_real_command_describes_a_file(command, tmp_path):
    status, report = run_json("inspect", path := tmp_path / "good.record")
    assert (status, report["layout"], report["compression"], report["verified"]) == (0, "detection", "gzip", True)
    assert report["files"] == [{"path": str(path), "records": 3}]
    assert report["features"]["image/height"].items() >= {"type": "int64", "records": 3}.items()
