from collections import Counter

import pytest

from making import by_name, classified, codes, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.conversion.splitting import split_anew
from tfrecord_studio.core.model.sample import Box, Label, Sample
from tfrecord_studio.core.model.sample_index import IndexEntry, SampleIndex

SHARES = {"train": 80, "val": 20}


def split(samples, shares=SHARES, seed=0, pattern=None, images=None):
    digests = [image.to_bytes(8) for image in images or range(1, len(samples) + 1)]
    entries = [IndexEntry(sample=sample, digest=digest) for sample, digest in zip(samples, digests, strict=True)]
    sample_index = SampleIndex.joined([SampleIndex.of(entries)])
    splits, _ = split_anew(sample_index, shares, seed, pattern)
    assert sorted(index for indices in splits.values() for index in indices) == list(range(len(samples)))
    return {name: [samples[index] for index in indices] for name, indices in splits.items()}


def of_classes(counts):
    return [
        Sample(name=f"{name}/{number}", classes=(Label(name),))
        for name, count in counts.items()
        for number in range(count)
    ]


def class_counts(samples):
    return Counter(label.name for sample in samples for label in sample.labelled)


@pytest.mark.parametrize(
    ("counts", "shares"),
    [
        ({"a": 100, "b": 10, "c": 5}, SHARES),
        ({"a": 33, "b": 17, "c": 101}, {"train": 0.7, "val": 0.2, "test": 0.1}),
        ({str(number): 3 for number in range(100)}, SHARES),
        ({str(number): 1 for number in range(60)} | {"few": 10, "many": 100}, SHARES),
    ],
)
def test_each_class_is_divided_in_proportion_and_is_always_trained_on(counts, shares):
    splits = split(of_classes(counts), shares)
    assert set(class_counts(splits["train"])) == set(counts)
    for name, share in shares.items():
        found = class_counts(splits[name])
        assert all(abs(found[one] - count * share / sum(shares.values())) < 1.5 for one, count in counts.items())


@pytest.mark.parametrize("each", [2, 3, 7])
def test_many_small_classes_still_give_the_totals_asked_for(each):
    assert len(split(of_classes({str(number): each for number in range(100)}))["val"]) == pytest.approx(
        20 * each, abs=1
    )


def test_a_seed_decides_the_split():
    samples = of_classes({"a": 50})
    assert split(samples, seed=1) == split(samples, seed=1) != split(samples, seed=2)


@pytest.mark.parametrize("seed", range(3))
def test_detection_is_divided_by_each_images_rarest_class(seed):
    names = [["car"] * 3 + ["bus"] * (number < 20) + ["tram"] * (number % 20 == 0) for number in range(100)] + [[]] * 10
    samples = [
        Sample(name=str(number), boxes=tuple(Box(xmin=0, ymin=0, xmax=1, ymax=1, name=name) for name in some))
        for number, some in enumerate(names)
    ]
    val = split(samples, seed=seed)["val"]
    assert (class_counts(val)["tram"], sum(not sample.boxes for sample in val), len(val)) == (1, 2, 22)


def test_groups_stay_whole_even_when_a_shared_image_chains_them():
    samples = [
        Sample(name=f"video{video}_{frame}", classes=(Label("a"),))
        for video in range(12)
        for frame in range(20 + video)
    ]
    images = [1 if sample.name in ("video0_0", "video1_0") else number + 2 for number, sample in enumerate(samples)]
    outcomes = set()
    for seed in range(8):
        splits = split(samples, seed=seed, pattern=r"video(\d+)", images=images)
        train, val = (frozenset(sample.name.split("_")[0] for sample in splits[name]) for name in SHARES)
        assert not train & val
        assert ("video0" in val) == ("video1" in val)
        assert len(splits["val"]) / len(samples) == pytest.approx(0.2, abs=0.06)
        outcomes.add(val)
    assert len(outcomes) > 4


def test_unknown_digests_and_names_outside_the_pattern_bind_nothing():
    assert len(split(of_classes({"a": 50}), pattern="(video)", images=[0] * 50)["val"]) == 10


def names_in(output, split_name):
    return set(by_name(tf_records(*output.glob(f"{split_name}-*.tfrecord"))))


@pytest.mark.parametrize("check", ["full", "quick"])
def test_identical_files_are_never_on_both_sides(tmp_path, check):
    images, labels = classified(tmp_path, 20)
    for number in range(10):  # The copy has the other class.
        write(images / f"{number + 10:04}.jpg", (images / f"{number:04}.jpg").read_bytes())
    convert(Job(images, labels, tmp_path / "out", split={"train": 1, "val": 1}, check=check))
    val = names_in(tmp_path / "out", "val")
    assert (len(val), len({name[3] for name in val})) == (10, 5)


@pytest.mark.parametrize(("shares", "val", "code"), [({}, 3, "split-leak"), (SHARES, 1, "split-changed")])
def test_declared_splits_change_only_when_asked_and_a_leak_is_noted(tmp_path, shares, val, code):
    images = write_photos(tmp_path / "images", [f"{number}.jpg" for number in range(6)])
    write(images / "5.jpg", (images / "0.jpg").read_bytes())
    rows = "".join(f"{number}.jpg,cat,{'train' if number < 3 else 'VAL'}\n" for number in range(6))
    labels = write(tmp_path / "labels.csv", "filename,label,split\n" + rows)
    report = convert(Job(images, labels, tmp_path / "out", split=shares))
    assert (report.written, len(names_in(tmp_path / "out", "val"))) == (6, val)
    assert [one for one in codes(report) if one.startswith("split")] == [code]
