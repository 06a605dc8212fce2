"""With a base, images keep their splits and classes their ids. TensorFlow reads what was written."""

import random
import shutil
from collections import Counter

import pytest

from making import ROOT, codes, encoded, json_here, photo, run_here, run_json, tf_records, write
from tfrecord_studio import core
from tfrecord_studio.core.model.folders import cache_folder

SHARES = {"train": 70, "val": 20, "test": 10}


def jpeg(seed):
    return encoded(photo(24, 16, seed))


class Project:
    """`images` has each name's seed and class, and is what `convert` puts on the disk."""

    def __init__(self, folder, boxes=False):
        self.folder = folder
        self.output = folder / "out"
        self.boxes = boxes
        self.images = {}
        self.seeds = iter(range(10_000))

    def add(self, count, *classes, prefix="img"):
        for number in range(count):
            seed = next(self.seeds)
            self.images[f"{prefix}{seed}.jpg"] = (seed, classes[number % len(classes)])
        return self

    def job(self, **options):
        shutil.rmtree(self.folder / "images", ignore_errors=True)
        rows = ["image,label,xmin,ymin,xmax,ymax" if self.boxes else "image,label"]
        for name, (seed, label) in sorted(self.images.items()):
            write(self.folder / "images" / name, jpeg(seed))
            rows.append(f"{name},{label}" + (",1.3,2,9.7,11" if self.boxes else ""))
        labels = write(self.folder / "labels.csv", "\n".join(rows))
        task = "detection" if self.boxes else "classification"
        return core.Job(self.folder / "images", labels, **{"output": self.output, "task": task, **options})

    def convert(self, **options):
        return core.convert(self.job(**options))

    def grow(self, **options):
        return self.convert(**{"base": self.output, "overwrite": True, **options})

    def forget_sample_list(self):
        """As if the output came from another machine, or from a release without that list."""
        shutil.rmtree(cache_folder())


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def stored(report, compression=""):
    """Each image's split, and each class's id."""
    splits, ids = {}, {}
    for file in report.files:
        for record in tf_records(file.path, compression=compression):
            splits[record["image/filename"][0].decode()] = file.split
            (text,) = record.get("image/class/text") or record["image/object/class/text"]
            (ids[text.decode()],) = record.get("image/class/label") or record["image/object/class/label"]
    return splits, ids


@pytest.mark.parametrize("seed", range(6))
def test_over_many_rounds_no_image_changes_its_split_and_no_class_its_id(tmp_path, seed):
    rng = random.Random(seed)
    project = Project(tmp_path, boxes=seed % 2).add(30, "m", "n", "o")
    options = {"resize": (8, 8)} if seed % 3 == 2 else {}
    splits, all_ids = stored(project.convert(split=SHARES, **options))
    if seed >= 3:
        project.forget_sample_list()
    for round_number in range(8):
        split_of_seed = {project.images[name][0]: split for name, split in splits.items()}
        images = project.images
        for name in rng.sample(sorted(images), rng.randrange(4)):
            del images[name]
        if rng.random() < 0.3:
            gone = rng.choice([label for _, label in images.values()])
            project.images = images = {name: image for name, image in images.items() if image[1] != gone}
        project.add(rng.randrange(6, 15), *rng.sample("abcmnoxyz", 3), prefix=rng.choice("agz"))
        for name in rng.sample(sorted(images), 3):
            images[name] = (images[name][0], rng.choice("abcmnoxyz"))
        for name in rng.sample(sorted(images), 2):
            images[f"r{round_number}/{name}"] = images.pop(name)
        one, other = rng.sample(sorted(images), 2)
        images[one], images[other] = images[other], images[one]

        report = project.grow(seed=rng.randrange(99), split=rng.choice([SHARES, {}]), **options)
        splits, ids = stored(report)
        assert splits.keys() == images.keys()
        assert [
            name for name, (image, _) in images.items() if split_of_seed.get(image, splits[name]) != splits[name]
        ] == []
        assert ids.items() <= report.classes.items() and all_ids.items() <= report.classes.items()
        assert len(set(report.classes.values())) == len(report.classes)
        assert (report.changes.moved, report.changes.classes) == ([], {})
        all_ids = report.classes


@pytest.mark.parametrize("has_list", [True, False])
@pytest.mark.parametrize("options", [{}, {"resize": (8, 8)}, {"compression": "gzip", "shards": 2}], ids=str)
def test_the_changes_are_what_diff_finds(tmp_path, has_list, options):
    project = Project(tmp_path, boxes=True).add(30, "cat", "dog")
    before, _ = stored(project.convert(split=SHARES, **options), options.get("compression", "").upper())
    if not has_list:
        project.forget_sample_list()
    images = project.add(5, "ant").images
    in_val = next(name for name in sorted(before, reverse=True) if before[name] == "val" and int(name[3:-4]) > 2)
    images["renamed.jpg"] = images.pop(in_val)
    del images["img0.jpg"]
    images["img1.jpg"] = (1, "cat")
    images["img2.jpg"] = (999, "cat")
    job = project.job(base=project.output, output=tmp_path / "new", **options)
    report = core.convert(job)
    changes = report.to_json()["changes"]
    assert changes == core.diff(project.output, tmp_path / "new").to_json() == core.check(job).changes.to_json()
    assert (len(changes["added"]), len(changes["removed"]), len(changes["changed"]), changes["moved"]) == (6, 2, 2, [])
    assert stored(report, options.get("compression", "").upper())[0]["renamed.jpg"] == "val"
    assert core.verify(tmp_path / "new", core.Job(job.images)).verified


def test_other_writing_options_change_every_record(project):
    project.add(4, "cat", "dog").convert()
    changed = project.grow(resize=(8, 8)).changes.changed
    assert [change.keys for change in changed] == [["image/encoded", "image/height", "image/width"]] * 4


def test_new_images_bring_each_class_towards_the_shares(project):
    project.add(40, "cat", "dog").convert()
    splits, _ = stored(project.add(60, "cat", "dog", "ant").grow(split={"train": 75, "val": 25}))
    counts = Counter((project.images[name][1], split) for name, split in splits.items())
    assert [counts[label, "val"] for label in ("cat", "dog", "ant")] == [10, 10, 5]


def test_many_small_classes_still_give_the_totals(project):
    project.add(10, "a").convert(split={"train": 80, "val": 20})
    for _ in range(3):
        report = project.add(30, *"bcdefghijk").grow()
    assert {file.split: file.records for file in report.files} == {"train": 80, "val": 20}


def test_a_new_image_follows_its_group_and_its_copy(project):
    for patient in range(12):
        project.add(2, "cat", prefix=f"p{patient}_")
    options = {"group_pattern": r"^(p\d+)_"}
    before, _ = stored(project.convert(split={"train": 50, "val": 50}, **options))
    project.images |= {f"copy-{name}": image for name, image in project.images.items()}
    for patient in range(20):
        project.add(3, "cat", prefix=f"p{patient}_")
    splits, _ = stored(project.grow(**options))
    by_patient = {(name.removeprefix("copy-").partition("_")[0], split) for name, split in splits.items()}
    assert before.items() <= splits.items() and len(by_patient) == 20
    assert abs(Counter(splits.values())["val"] - 54) <= 2


def test_a_group_that_the_base_has_parted_stays_so_and_is_noted(project):
    before, _ = stored(project.add(10, "cat", prefix="p1_").convert(split=SHARES))
    report = project.grow(group_pattern=r"^(p\d+)_")
    assert stored(report)[0] == before
    assert any("in another split than a copy, or its group" in problem.message for problem in report.problems)


def test_the_base_goes_before_the_labels_own_splits_but_an_edit_goes_before_the_base(tmp_path):
    for seed, name in enumerate(["train/cat/a.jpg", "train/dog/b.jpg", "val/cat/c.jpg", "val/dog/d.jpg"]):
        write(tmp_path / "set" / name, jpeg(seed))
    job = {"images": tmp_path / "set", "output": tmp_path / "out"}
    core.convert(core.Job(**job))
    (tmp_path / "set" / "val").rename(tmp_path / "set" / "valid")
    (tmp_path / "set/valid/cat/c.jpg").rename(tmp_path / "set/train/cat/c.jpg")
    write(tmp_path / "set/valid/cat/e.jpg", jpeg(9))
    report = core.convert(
        core.Job(**job, base=job["output"], overwrite=True, edits={"train/dog/b.jpg": {"split": "val"}})
    )
    splits, _ = stored(report)
    assert sorted(name[-5] for name in splits if splits[name] == "val") == ["b", "c", "d", "e"]
    assert report.changes.to_json()["moved"] == [{"name": "train/dog/b.jpg", "from": "train", "to": "val"}]
    assert codes(report) == ["earlier-not-kept", "sample-edited", "split-changed"]


def test_the_id_of_a_class_that_has_gone_was_dropped_or_was_merged_is_never_given_away(project):
    project.add(8, "a", "b", "y", "z").convert()
    project.images = {name: image for name, image in project.images.items() if image[1] != "a"}
    assert project.grow(drop_classes=["z"], rename_classes={"y": "b"}).classes == {"a": 0, "b": 1}
    report = project.add(2, "c").grow(drop_classes=["z"], rename_classes={"y": "b"})
    assert report.classes == {"a": 0, "b": 1, "c": 4}
    assert (project.output / "classes.txt").read_text() == "a\nb\n\n\nc\n"
    assert project.add(2, "a").grow().classes == {"a": 0, "b": 1, "y": 2, "z": 3, "c": 4}


def test_a_renamed_class_keeps_its_id(project):
    project.add(4, "cat", "dog").convert()
    assert project.grow(rename_classes={"cat": "tabby"}).classes == {"tabby": 0, "dog": 1}
    assert project.grow(rename_classes={"cat": "猫"}).classes == {"猫": 0, "dog": 1}


def test_a_chosen_id_wins_a_number_is_its_own_id_and_a_label_map_yields(project):
    project.add(4, "1", "5").convert()
    assert project.add(2, "3").grow().classes == {"1": 1, "3": 3, "5": 5}
    report = project.grow(class_ids={"1": 9})
    assert (report.changes.classes, codes(report)) == ({"1": (1, 9)}, ["earlier-not-kept", "label-map-differs"])

    project.images = {}
    project.add(4, "cat", "dog").convert(overwrite=True)
    report = project.add(2, "ant").grow(label_map=write(project.folder / "names.txt", "ant\ncat\ndog\n"))
    assert (report.classes, codes(report)) == ({"cat": 0, "dog": 1, "ant": 2}, ["earlier-kept"])
    assert core.verify(project.output, core.Job(project.folder / "images")).verified


def test_characters_keep_their_ids(tmp_path):
    def convert(texts, **options):
        for seed, text in enumerate(texts):
            write(tmp_path / "images" / f"{text}.jpg", jpeg(seed))
        labels = write(tmp_path / "gt.txt", "".join(f"{text}.jpg\t{text}\n" for text in texts))
        report = core.convert(
            core.Job(tmp_path / "images", labels, tmp_path / "out", task="ocr", pad_text=4, **options)
        )
        return {record["image/text"][0].decode(): record["image/class"] for record in tf_records(report.files[0].path)}

    before = convert(["x y", "zx"])
    after = convert(["x y", "zx", "ab"], base=tmp_path / "out", overwrite=True)
    assert before.items() <= after.items() and after["ab"] == [5, 6, 4, 4]


@pytest.mark.parametrize("base", ["set.tfrecord", "set-val.tfrecord", "set.manifest.json", "."])
def test_one_file_with_splits_is_a_base_by_any_of_its_names(project, base):
    output = project.folder / "records" / "set.tfrecord"
    before, _ = stored(project.add(20, "cat", "dog").convert(output=output, split=SHARES))
    after, _ = stored(project.add(10, "ant", prefix="a").grow(output=output, base=output.parent / base))
    assert before.items() <= after.items() and Counter(after.values()) == {"train": 21, "val": 6, "test": 3}


def test_one_file_may_replace_its_own_base(project):
    output = project.folder / "set.tfrecord"
    project.add(4, "dog").convert(output=output)
    assert project.add(2, "cat").grow(output=output, base=output).classes == {"dog": 0, "cat": 1}


def test_records_without_a_manifest_are_a_base_and_give_their_proportions(project):
    report = project.add(20, "cat", "dog").convert(split={"train": 50, "val": 50})
    before, _ = stored(report)
    for file in report.files:
        write(project.folder / "theirs" / f"{file.split}.record", file.path.read_bytes())
    after, ids = stored(project.add(10, "ant", prefix="a").grow(base=project.folder / "theirs"))
    assert before.items() <= after.items() and Counter(after.values()) == {"train": 15, "val": 15}
    assert ids == {"cat": 0, "dog": 1, "ant": 2}


def test_records_without_names_are_known_by_their_images(project):
    before, _ = stored(project.add(10, "cat", "dog").convert(split=SHARES))
    bare = project.folder / "bare"
    core.rewrite(project.output, bare, drop_keys=["image/filename", "image/class/text"])
    for name in ("manifest.json", "classes.txt"):
        (bare / name).unlink()
    report = project.grow(base=bare, seed=5)
    assert (stored(report)[0], report.changes.added, codes(report)) == (before, [], ["guess-uncertain"])


def test_the_released_version_s_output_is_a_base(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "version-1", tmp_path / "stored")
    job = core.Job(
        folder / "images", folder / "labels.csv", folder / "records", base=folder / "records", overwrite=True
    )
    report = core.convert(job)
    assert (report.classes, report.changes.added) == ({"cat": 1, "dog": 7}, ["c.jpg"])


def test_the_list_of_samples_and_the_records_stand_in_for_each_other(project):
    before, _ = stored(project.add(20, "cat", "dog").convert(split=SHARES))
    assert not (project.output / "samples.msgpack").exists()
    project.grow()
    write(project.output / "samples.msgpack", (project.output / "samples.msgpack").read_bytes()[:-1])
    report = project.grow(seed=1)
    assert (stored(report)[0], codes(report)) == (before, ["manifest-mismatch"])
    report.files[0].path.unlink()
    project.images = {name: (seed, "cat") for name, (seed, _) in project.images.items()}
    report = project.grow(seed=2)
    assert (stored(report)[0], len(report.changes.changed)) == (before, 10)


def test_a_base_that_cannot_tell_its_splits_is_refused_and_can_still_be_replaced(project):
    shard = project.add(20, "cat", "dog").convert(split=SHARES).files[0].path
    project.forget_sample_list()
    write(shard, shard.read_bytes()[:-100])
    for base, words in [(project.output, "not whole"), (project.folder / "typo", "no such file")]:
        with pytest.raises(core.StudioError, match=words) as refused:
            project.grow(base=base)
        assert refused.value.problem.code == "base-unusable"
    assert project.convert(overwrite=True).written == 20


def test_a_base_of_another_task_gives_only_its_splits(project):
    before, _ = stored(project.add(10, "cat", "dog").convert(split=SHARES))
    theirs = shutil.copytree(project.output, project.folder / "theirs", ignore=shutil.ignore_patterns("*.json"))
    project.boxes = True
    report = project.grow(seed=7)
    assert stored(report) == (before, {"cat": 1, "dog": 2}) and "earlier-not-kept" in codes(report)
    with pytest.raises(core.UsageError, match="background"):
        project.grow(base=theirs)


def test_a_grouping_that_is_not_repeated_is_noted(project):
    project.add(4, "cat", prefix="p1_").add(4, "cat", prefix="p2_").convert(split=SHARES, group_pattern="^(p.)")
    assert any("only with --group-pattern" in problem.message for problem in project.grow().problems)


@pytest.mark.parametrize("has_list", [True, False])
def test_replacing_without_a_base_writes_the_same_and_says_what_moved(project, has_list):
    before, _ = stored(project.add(40, "cat", "dog").convert(split=SHARES))
    assert codes(project.convert(split=SHARES, overwrite=True)) == []
    if not has_list:
        project.forget_sample_list()
    fresh = project.add(9, "ant", prefix="a").convert(split=SHARES, output=project.folder / "fresh")
    report = project.convert(split=SHARES, overwrite=True)
    assert [file.path.read_bytes() for file in report.files] == [file.path.read_bytes() for file in fresh.files]
    moved = len(before.items() - stored(report)[0].items())
    (note,) = [problem for problem in report.problems if problem.code == "earlier-not-kept"]
    assert moved > 1 and f"{moved} images have moved to another split, and 2 class ids have changed" in note.message
    assert note.action == "noted" and "changes" not in report.to_json()


def test_the_command_needs_consent_to_replace_its_base_and_prints_the_changes(project):
    project.add(10, "cat", "dog").convert(split=SHARES)
    job = project.add(1, "ant").job()
    words = [job.images, "--labels", *job.label_paths, "--base", project.output, "-o", project.output]
    assert json_here("convert", *words)[1]["problems"][0]["code"] == "output-exists"
    assert "Added: 1\n    img10.jpg" in run_here("check", *words).stdout
    status, report = run_json("convert", *words, "--overwrite", "--workers", 2)
    expected = {"same": 10, "added": ["img10.jpg"], "removed": [], "changed": [], "moved": [], "classes": {}}
    assert (status, report["changes"]) == (0, expected)


def test_saved_labels_have_the_splits_of_the_base(project):
    before, _ = stored(project.add(20, "cat", "dog").convert(split=SHARES, seed=3))
    job = project.job(base=project.output)
    core.check(job, save_labels=project.folder / "saved.csv")
    assert stored(core.convert(core.Job(job.images, project.folder / "saved.csv", project.folder / "new")))[0] == before
