"""Each remedy makes its problem go, as one step that can be undone."""

import numpy as np
import pytest
from PIL import Image

from making import classified, encoded, exif, photo, run_command, write, write_photos
from tfrecord_studio.core.model.causes import CAUSES
from tfrecord_studio.core.model.errors import UsageError
from tfrecord_studio.core.model.language import word_for_window
from tfrecord_studio.core.model.status import Status
from tfrecord_studio.core.workspace.convert.editable import ImageRef
from tfrecord_studio.core.workspace.convert.remedies import DatasetRemedies
from tfrecord_studio.core.workspace.convert.shares import parse_shares, show_shares
from tfrecord_studio.core.workspace.viewer.remedies import remedies_for

BOX_HEADER = "filename,class,xmin,ymin,xmax,ymax"


class Mending:
    """A user who opens a small dataset and clicks its remedies. `asked` has the settings and images that those ask for."""

    def __init__(self, converting, folder):
        self.converting = converting
        self.folder = folder
        self.images = folder / "images"
        self.asked = []
        self.remedies = DatasetRemedies(converting.workspace, self.asked.append, self.asked.append)

    @property
    def view(self):
        return self.converting.preview.view

    def open(self, labels, header="filename,label", **options):
        """Each label is for the image of its number, which is made unless it is there."""
        names = [f"{number}.jpg" for number in range(len(labels))]
        for seed, name in enumerate(names):
            if not (self.images / name).exists():
                write(self.images / name, encoded(photo(seed=seed)))
        self.open_rows([header, *(f"{name},{label}" for name, label in zip(names, labels, strict=True))], **options)

    def open_rows(self, rows, **options):
        self.converting.workspace.choose(self.images, [write(self.folder / "labels.csv", "\n".join(rows))])
        self.converting.choices.set(**options)
        self.settle()

    def settle(self):
        """The problems are known before the charts and the plan, which take a process."""
        self.converting.loop.wait(lambda: not self.converting.preview.checking)

    def count(self, code):
        return len(self.view.problems.groups().get(code, ()))

    def written(self):
        return [index for index in range(len(self.view)) if self.view.status(index) is Status.WRITTEN]

    def offer(self, code, number=None):
        return self.remedies.offer(code, None if number is None else self.view.problems.groups()[code][number])

    def click(self, title, code, number=None, left=0):
        """Afterwards so many problems of the code are `left`. One undo brings the others back, and one redo ends here."""
        before = self.count(code)
        assert before > left
        history = self.converting.history
        for step, expected in ((self.offer(code, number)[title], left), (history.undo, before), (history.redo, left)):
            step()
            self.settle()
            assert self.count(code) == expected
        assert self.count("wrong-usage") == 0


@pytest.fixture
def mending(converting, tmp_path):
    return Mending(converting, tmp_path)


def test_classes_that_look_alike_are_merged_one_by_one_or_all_at_once(mending):
    mending.open(["person"] * 3 + ["preson"] * 2 + ["Preson", "dog", "dog", "Dog"])
    mending.click("Merge into “dog”", "class-similar", 0, left=2)
    mending.click("Merge into the likely classes", "class-similar")
    assert mending.view.sample_index.class_counts == {"person": 6, "dog": 3}


def test_the_filter_for_classes_that_look_alike_shows_every_image_of_the_rarer_ones(mending):
    mending.open(["dog", "Dog", "dog", "cat", "Dog", "dog", "Cat", "cat"])
    browsing = mending.converting.workspace.browsing
    browsing.choose_only("problem", "class-similar")
    mending.converting.loop.wait(lambda: not browsing.busy)
    assert browsing.shown.tolist() == [1, 4, 6]


def test_a_class_that_only_an_edit_has_is_merged_too(mending):
    mending.open(["person"] * 3)
    mending.converting.editing.relabel([0], "Person")
    mending.settle()
    mending.click("Merge into “person”", "class-similar")
    assert mending.view.classes == {"person": 0}


def test_a_class_outside_the_label_map_is_merged_or_left_out_and_can_be_kept_again(mending, tmp_path):
    mending.open(["cat", "catt", "catt", "zebra"], label_map=write(tmp_path / "map.txt", "cat\ndog\n"))
    assert "Merge into “cat”" not in mending.offer("class-unknown", 2)
    mending.click("Merge into the likely classes", "class-unknown", left=1)
    assert mending.written() == [0, 1, 2]
    mending.click("Leave out “zebra”", "class-unknown")
    mending.click("Keep “zebra”", "left-out")


def test_an_odd_number_is_merged_into_the_one_that_it_spells(mending):
    mending.open(["1", "1", "2", "2", "2", "02"])
    mending.click("Merge into “2”", "class-odd")
    assert mending.view.sample_index.class_counts == {"1": 2, "2": 4}


def test_bad_images_are_left_out_and_brought_back_with_their_other_edits(mending):
    write(mending.images / "1.jpg", b"")
    write(mending.images / "2.jpg", b"")
    mending.open(["cat", "dog", "dog"])
    mending.click("Leave out “dog”", "class-vanished")
    mending.converting.history.undo()
    mending.settle()
    mending.click("Leave these images out", "image-empty")
    mending.converting.editing.relabel([0], "fox")
    mending.converting.editing.leave_out([0])
    mending.settle()
    mending.click("Bring it back", "left-out", 0, left=2)
    assert mending.view.sample(0).classes[0].name == "fox"
    mending.click("Bring them back", "left-out")
    mending.click("Leave this image out", "image-empty", 1, left=1)
    mending.click("Take back the edit", "class-changed")


def test_copies_are_dropped_or_left_out_of_one_split(mending):
    for name, seed in (("1.jpg", 0), ("3.jpg", 2)):
        write(mending.images / name, encoded(photo(seed=seed)))
    mending.open(["cat,train", "cat,val", "dog,val", "dog,train", "cat,train"], "filename,label,split")
    mending.click("Keep one of each duplicate", "image-duplicate")
    mending.click("Keep all duplicates", "left-out", 0)
    mending.click("Leave it out of val", "split-leak", 0, left=1)
    assert mending.written() == [0, 2, 3, 4]
    mending.click("Bring it back", "left-out")
    mending.click("Leave them out of train", "split-leak")
    assert mending.written() == [1, 2, 4]
    mending.click("Bring them back", "left-out")
    mending.click("Make new splits", "split-leak")


def test_conflicting_lines_become_several_classes(mending):
    write_photos(mending.images, [f"{number}.jpg" for number in range(30)])
    rows = [f"{number}.jpg,{'cat' if number % 2 else 'dog'}" for number in range(30)]
    mending.open_rows(["filename,label", *rows, "0.jpg,cat"])
    mending.click("Several classes per image", "label-conflict")
    assert [label.name for label in mending.view.sample(0).classes] == ["dog", "cat"]


def test_boxes_on_a_turned_photo_are_read_as_stored(mending):
    write(mending.images / "0.jpg", encoded(photo(), exif=exif(6)))
    mending.open(["cat,50,2,62,20", "dog,1,2,30,20"], BOX_HEADER)
    offered = mending.offer("box-outside")
    offered["Fix it in the editor"]()
    offered["Box numbers…"]()
    assert mending.asked == [[ImageRef(0)], "box_format"]
    mending.click("Labels ignore EXIF rotation", "box-outside")
    mending.converting.choices.set(drop_classes=["dog", "cat"])
    mending.settle()
    mending.click("Keep “dog”", "left-out", 1, left=1)
    mending.click("Keep “cat”", "box-left-out")


def test_a_dim_image_gets_its_own_range(mending):
    values = np.linspace(100, 850, 64 * 48).reshape(48, 64).astype(np.uint16)
    write(mending.images / "0.png", encoded(Image.fromarray(values), "PNG"))
    mending.open_rows(["filename,label", "0.png,cat"])
    mending.click("Use the images' own range", "depth-lost")
    assert mending.converting.choices.values.levels == (100, 850)


def test_a_label_map_nearby_is_used_and_the_full_check_is_run(mending, tmp_path):
    write(tmp_path / "label_map.pbtxt", 'item { id: 1 name: "dog" }\nitem { id: 2 name: "cat" }')
    mending.open(["cat,1,2,30,20", "dog,1,2,30,20"], BOX_HEADER, check="quick")
    mending.click("Run the full check", "check-quick")
    mending.click("Use that label map", "label-map-differs")
    assert mending.view.classes == {"dog": 1, "cat": 2}


def test_the_folder_that_has_the_images_is_used(mending, tmp_path):
    write_photos(tmp_path / "other", ["0.jpg", "1.jpg"])
    write_photos(mending.images, ["x.jpg"])
    mending.open_rows(["filename,label", "other/0.jpg,cat", "other/1.jpg,dog"])
    mending.offer("image-outside")["Use that folder"]()
    mending.settle()
    assert mending.written() == [0, 1]


def test_an_unlabelled_image_opens_in_the_editor_unless_it_is_hidden(mending):
    write_photos(mending.images, [".hidden.jpg", "y.jpg", "z.jpg"])
    mending.open(["cat", "dog"])
    assert mending.offer("image-unlabelled", 0) == {}
    mending.offer("image-unlabelled", 2)["Label it"]()
    mending.offer("image-unlabelled")["Label them"]()
    first, second = ImageRef(0, is_unlabelled=True), ImageRef(1, is_unlabelled=True)
    assert mending.asked == [[second], [first, second]]


@pytest.mark.parametrize(("code", "row"), [("label-blank", "x.jpg,"), ("label-conflict", "0.jpg,cat")])
def test_the_editor_mends_a_label_and_the_edit_can_be_taken_back(mending, code, row):
    write_photos(mending.images, ["x.jpg", *(f"{number}.jpg" for number in range(30))])
    mending.open_rows(["filename,label", *(f"{n}.jpg,{'cat' if n % 2 else 'dog'}" for n in range(30)), row])
    mending.offer(code)["Fix it in the editor"]()
    mending.converting.editing.set_classes(mending.asked[0][0], ["Dog"])
    mending.settle()
    assert mending.count(code) == 0
    mending.click("Merge into “dog”", "class-similar")
    edited = next(edit for edit in ("class-changed", "sample-edited") if mending.count(edit))
    mending.offer(edited)["Take back the edit"]()
    mending.settle()
    assert (mending.count(edited), mending.count(code)) == (0, 1)


def test_an_edit_of_labels_that_have_changed_is_discarded(mending):
    mending.open(["cat,1,2,30,20", "dog,1,2,30,20"], BOX_HEADER)
    mending.converting.editing.relabel_boxes([0], [0], "dog")
    mending.settle()
    write(mending.folder / "labels.csv", f"{BOX_HEADER}\n0.jpg,cat,5,5,40,40\n1.jpg,dog,1,2,30,20")
    mending.converting.preview.reload()
    mending.settle()
    mending.click("Discard stale edits", "edit-stale")


def test_errors_have_remedies_and_the_files_are_worded_as_on_the_command_line(mending, tmp_path):
    word_for_window(True)
    write(mending.images / "1.jpg", encoded(photo(seed=0)))
    write(mending.images / "2.jpg", b"")
    write(mending.images / "3.jpg", encoded(photo(32, 32)))
    converting = mending.converting
    mending.open(["cat"] * 4, strict=True, layout="raw")
    converting.settle()
    error = converting.preview.error
    assert str(error) == "Raw pixels need one size, and these images differ. Choose a size."
    mending.remedies.offer(error.problem.code, error.problem)["Resize to…"]()
    assert mending.asked == ["resize"]

    converting.choices.set(layout=None)
    errors = []
    converting.conversion.failed.connect(errors.append)
    assert converting.write(tmp_path / "window") is None
    mending.remedies.offer(errors[0].problem.code, errors[0].problem)["Turn strict mode off"]()
    assert converting.write(tmp_path / "window").written == 3
    run_command("convert", mending.images, "--labels", tmp_path / "labels.csv", "-o", tmp_path / "typed")
    written = (tmp_path / "window" / "problems.csv").read_bytes()
    assert b"--drop-duplicates" in written
    assert written == (tmp_path / "typed" / "problems.csv").read_bytes()


def test_a_button_does_nothing_to_other_labels_and_no_cause_fails_to_list(mending, tmp_path):
    write(mending.images / "0.jpg", b"")
    mending.open(["cat", "dog"])
    outdated = mending.offer("image-empty")["Leave this image out"]
    mending.converting.pick(*classified(tmp_path / "second"))
    outdated()
    assert not mending.converting.choices.sample_edits
    offered = {code for code in CAUSES if mending.offer(code)}
    assert offered == {"output-exists", "output-busy", "disk-full", "worker-died"}


def test_damaged_records_are_repaired(converting, viewing, tmp_path):
    converting.pick(*classified(tmp_path))
    path = converting.write(tmp_path / "a.tfrecord").files[0].path
    cut = write(tmp_path / "cut" / "a.tfrecord", path.read_bytes()[:-9])
    viewing.open(cut)
    copy = tmp_path / "copy" / "a.tfrecord"
    offered = remedies_for(
        "file-cut",
        viewing.records,
        repair=lambda: viewing.writing.repair(copy),
        choose_keys=None,
        export=None,
        rewrite=None,
    )
    assert list(offered) == ["Save a repaired copy…"]
    offered["Save a repaired copy…"]()
    viewing.settle()
    viewing.open(copy)
    assert (viewing.records.count, len(viewing.records.problems)) == (9, 0)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("train 80%, val 20%", "train 80%, val 20%"),
        ("train=8,val=2", "train 8, val 2"),
        ("训练：99.5％，val2 0.5", "训练 99.5%, val2 0.5%"),
    ],
)
def test_shares_are_typed_and_shown_without_an_equals_sign(typed, shown):
    assert show_shares(parse_shares(typed)) == shown
    assert parse_shares(shown) == parse_shares(typed)


@pytest.mark.parametrize("typed", ["80", "train 80,", "train most", "train 80 val 20"])
def test_other_texts_are_no_shares(typed):
    with pytest.raises(UsageError):
        parse_shares(typed)
