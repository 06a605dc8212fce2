"""Names with a "=" survive the window's fields, its copied command line and its job file."""

import shlex

from PySide6.QtWidgets import QApplication

from making import by_name, posix_shell, tf_records, write_photos
from tfrecord_studio.core import convert, load_job
from tfrecord_studio.core.cli.job_arguments import job_from
from tfrecord_studio.core.cli.parser import build_parser


@posix_shell
def test_edits_of_names_with_an_equals_sign_can_be_repeated(user, tmp_path, saving_to):
    user.pick(write_photos(tmp_path / "in", ["cat/x=1.jpg", "k=a/y.jpg"]))
    editing = user.convert.workspace.editing
    editing.rename_class(editing.class_rows()[1], "k=b")
    editing.relabel([0], "dog=1")
    old_key, new_key = user.convert.options.writing.editors["rename_keys"].widget.rows[0]
    old_key.setText("image/class/text")
    new_key.setText("a=b")
    new_key.editingFinished.emit()
    user.settle()
    saving_to(tmp_path / "job.toml")
    user.convert.saving.save_job()
    user.convert.saving.copy_command()

    job = job_from(build_parser().parse_args(shlex.split(QApplication.clipboard().text())[1:]))
    assert job == load_job(tmp_path / "job.toml")
    convert(job)
    classes = {name: record["a=b"] for name, record in by_name(tf_records(job.output)).items()}
    assert classes == {"cat/x=1.jpg": [b"dog=1"], "k=a/y.jpg": [b"k=b"]}
