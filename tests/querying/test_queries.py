"""SQL over records: its columns, what it cannot reach, and what it says it has not seen."""

import json
import math
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from querying.made import pets, sequence_example, with_boxes
from records.foreign import example, write_records

from making import json_here, run_command, run_here, write
from tfrecord_studio.core import UsageError, inspect, open_records, query
from tfrecord_studio.core.model.folders import cache_folder
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.sql import quoted
from tfrecord_studio.core.querying import building, table
from tfrecord_studio.core.querying.feature_statistics import histogram_of, statistics_of
from tfrecord_studio.core.records.columns import as_records, decode_columns
from tfrecord_studio.core.records.example import features_or_payload
from tfrecord_studio.core.recordset import remembered


@pytest.fixture
def file(tmp_path):
    return write_records(tmp_path / "it's [1]" / "val.tfrecord", pets())


@pytest.mark.parametrize(
    ("where", "indices"),
    [
        ('"image/class/label" = 1 AND width < 100', [1, 4]),
        ("score = 0.3 OR SCORE > 1.05", [3, 11]),
        ("'bird' IN classes AND index > 5 -- a comment", [8, 11]),
        ("name LIKE '1_.jpg' AND height = 30 AND boxes = 0 AND text IS NULL", [10, 11]),
        ("file = 'val.tfrecord' AND split = 'val' AND index = 2", [2]),
        ("score > (SELECT avg(score) + 0.4 FROM records)", [10, 11]),
        ('"image/encoded" BETWEEN 1 AND 100000 AND index = 0', [0]),
        ("false", []),
    ],
)
def test_an_expression_chooses_records(file, where, indices):
    assert query(file, where) == (indices, [])


def test_equal_records_keep_their_order(file):
    assert query(file, "index < 7", order_by='"image/class/text" DESC').indices == [1, 4, 0, 3, 6, 2, 5]


def test_boxes_are_counted_and_measured(tmp_path):
    file = write_records(tmp_path / "a.tfrecord", [with_boxes("a", "cat", "dog"), with_boxes("b", "dog")])
    assert query(file, "boxes = 2 AND classes = ['cat', 'dog'] AND round(min_box_side) = 1").indices == [0]
    assert query(file, "\"image/object/view\"[2] = 'view 1'").indices == [0]


def test_a_feature_is_a_list_if_any_record_has_two_values_however_late(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "_FEW_RECORDS", 0)
    monkeypatch.setattr(building, "_STAGED_BYTES", 1)
    records = [{"a": number, "b": number} for number in range(2500)]
    file = write_records(tmp_path / "a.tfrecord", [*records, {"a": [7, 8], "b": 1, "late": "x"}], "GZIP")
    assert query(file, "list_contains(a, 7) OR b = 2499").indices == [7, 2499, 2500]
    assert query(file, "late = 'x'").indices == [2500]


@pytest.mark.parametrize(
    "key",
    [
        "width",
        "index",
        "Width",
        "select",
        'a"b',
        "x'; DROP TABLE records; --",
        "猫 狗",
        "",
        "a\0b",
        "#row",
        "{lines}",
        "a.b",
        "{}",
    ],
)
def test_a_features_name_stays_a_name(tmp_path, key):
    file = write_records(tmp_path / "a.tfrecord", [{key: 5, "other": 1}, {key: 3, "other": 2}])
    assert query(file, f"{quoted(key)} = 3 AND boxes = 0").indices == [1]
    assert query(file, order_by=quoted(key)).indices == [1, 0]
    assert inspect(file).features[key].max == 5


def test_keys_that_differ_in_case_are_two_columns(tmp_path):
    file = write_records(tmp_path / "a.tfrecord", [{"a": 1, "A": 2, "t": "a"}, {"a": 2, "A": 1, "t": "A"}])
    assert [query(file, where).indices for where in ("a = 1", '"A" = 1', "t = 'a'")] == [[0], [1], [0]]


@pytest.mark.parametrize(
    "sql",
    [
        "colour = 3",
        "score >",
        "name = 3",
        "true) OR (true",
        "true; COPY records TO '{made}'",
        "true) UNION SELECT 99 WHERE (true",
        "(SELECT content FROM read_text('{secret}')) = 'x'",
        "(SELECT count(*) FROM glob('{folder}/*')) > 0",
        "(SELECT count(*) FROM '{secret}') > 0",
        "(SELECT count(*) FROM read_csv('http://127.0.0.1:9/a.csv')) > 0",
        "(SELECT count(*) FROM sqlite_scan('{secret}', 'a')) > 0",
        "name = '\udcff'",
    ],
)
def test_a_wrong_expression_names_the_columns_and_reaches_no_file(file, tmp_path, sql):
    sql = sql.format(secret=write(tmp_path / "secret.csv", "x"), made=tmp_path / "made.csv", folder=tmp_path)
    for arguments in ({"where": sql}, {"order_by": sql}):
        with pytest.raises(UsageError, match=r'The columns are: index, file, .*"image/class/label"'):
            query(file, **arguments)
    assert not (tmp_path / "made.csv").exists()


def test_damage_and_differing_keys_are_passed_over_and_named(tmp_path):
    file = write_records(
        tmp_path / "a.tfrecord", [{"x": 1}, {"x": 2}, {"x": 2.5}, {"x": "a"}, {"y": 1}, b"\xff no Example"]
    )
    content = bytearray(file.read_bytes())
    content[14] ^= 1
    indices, problems = query(write(file, bytes(content)), "x > 0")
    assert indices == [0, 1]
    assert [problem.message for problem in problems] == [
        "The record's data does not match its checksum.",
        "“x” is NULL in the 2 records without that key.",
        "“x” is NULL in the 1 record where it has another type.",
    ]


def test_sequences_odd_numbers_and_long_lists(tmp_path):
    first = sequence_example(
        {"f": math.nan, "long": [0.5] * 2000, "big": 2**63 - 1}, {"steps": [[1, 2], [3, 4]], "f": [1]}
    )
    second = sequence_example({"f": -math.inf, "long": [0.5] * 1500, "big": -(2**63)}, {"steps": [[9, 9]], "f": [2]})
    file = write_records(tmp_path / "a.tfrecord", [first, second])
    assert query(file, f"isnan(f) AND steps = [1, 2, 3, 4] AND long = 2000 AND big = {2**63 - 1}").indices == [0]
    assert query(file, 'isinf(f) AND "feature_lists/f" = 2').indices == [1]


def test_the_table_is_kept_until_the_file_changes_and_mends_itself(file, monkeypatch):
    assert query(file, "score > 1").indices == [11]
    with monkeypatch.context() as patch:
        patch.setattr(table, "build_features", None)
        assert query(file, "score < 0.1").indices == [0]
    [cached] = cache_folder().glob("*.duckdb")
    cached.write_bytes(cached.read_bytes()[:5000])
    assert query(file, "score > 1").indices == [11]
    times = file.stat()
    write_records(file, pets()[::-1])
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns + 100))  # The finest step of NTFS.
    assert query(file, "score > 1").indices == [0]


def test_a_large_file_is_scanned_once_for_queries_and_again_when_it_changes(file, monkeypatch):
    monkeypatch.setattr(remembered, "_MIN_FILE_BYTES", 0)
    assert query(file, "score > 1").indices == [11]
    with monkeypatch.context() as patch:
        patch.setattr(remembered, "scan", None)
        assert query(file, "width = 50").indices == [1]
    write(file, file.read_bytes()[:-1])
    for _ in range(2):
        assert [problem.code for problem in query(file, "score > 1").problems] == ["file-cut"]


def test_a_cache_folder_with_an_odd_name_works(file, monkeypatch):
    monkeypatch.setenv("TFRECORD_STUDIO_HOME", str(file.parent / "家*"))
    assert query(file, "width = 40").indices == [0]


def test_show_and_export_take_a_query_before_their_range(file, tmp_path):
    words = ["--where", "width > 60", "--order-by", "score DESC", "--start", 1, "--count", 2]
    assert [json.loads(line)["index"] for line in run_command("show", file, *words).stdout.splitlines()] == [10, 9]
    assert json_here("export", file, *words, "-o", tmp_path / "out")[1]["files"][0]["records"] == 2
    wrong = run_here("show", file, "--where", "colour = 1")
    assert (wrong.returncode, wrong.stdout, '"score"' in wrong.stderr) == (2, "", True)


def test_inspect_gives_statistics_where_they_apply(file):
    features = json_here("inspect", file)[1]["features"]
    gained = {
        key: {name: one[name] for name in ("min", "max", "mean", "distinct") if name in one}
        for key, one in features.items()
    }
    assert gained == {
        "image/encoded": {},
        "image/filename": {"distinct": 12},
        "image/class/text": {"distinct": 3},
        "image/class/label": {"min": 0, "max": 2, "mean": 1, "distinct": 3},
        "score": {"min": 0, "max": 1.1, "mean": pytest.approx(0.55), "distinct": 12},
    }


def test_each_bar_of_a_histogram_is_a_query_and_no_record_is_missed(tmp_path):
    records = [
        {
            "whole": number**3 - 500,
            "float": number / 30 - 1,
            "tiny": number * 1e-9,
            "few": number % 2 * 1e-7,
            "huge": 2**62 + number,
            "text": ("it's {}", "a\0b", "x" * 300)[number % 3],
            "list": [number / 7] * 2,
        }
        for number in range(61)
    ]
    with table.RecordTable(open_records(write_records(tmp_path / "a.tfrecord", records)), Progress()) as opened:
        for column in opened.features.values():
            bars = histogram_of(opened, column, statistics_of(opened, column))
            found = [opened.select(bar.condition, None, Progress()).indices.tolist() for bar in bars]
            assert list(map(len, found)) == [bar.records for bar in bars]
            assert sorted(index for indices in found for index in indices) == list(range(61)), column.key
            assert len(bars) <= 20


VALUES = st.one_of(
    st.lists(st.integers(-(2**63), 2**63 - 1), max_size=2),
    st.lists(st.floats(width=32, allow_nan=False), max_size=2),
    st.lists(st.binary(max_size=3), max_size=2),
)


@given(
    st.lists(
        st.one_of(st.dictionaries(st.sampled_from(["a", "b", ""]), VALUES), st.binary(max_size=6)),
        min_size=1,
        max_size=4,
    )
)
def test_columns_hold_what_each_record_does(records):
    stored = [record if isinstance(record, bytes) else example(record) for record in records]
    assert as_records(decode_columns(stored), len(stored)) == list(map(features_or_payload, stored))
