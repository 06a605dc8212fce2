"""The command line's grammar and help."""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn

from ..model.errors import UsageError
from ..model.job import Job
from ..model.options import OPTIONS, READING, REPEATED, RUNNING, WRITING, Option, parse_option

COMMANDS = {
    "demo": "Make a small dataset, convert it, and open the window on it.",
    "check": "Say what converting would write and skip, and how healthy the dataset is.",
    "convert": "Write labelled images as TFRecord files, and read them back.",
    "inspect": "Say what is in record files, and what is wrong with them.",
    "show": "Print one line of JSON per record.",
    "verify": "Check records, against their labels and with TensorFlow if asked.",
    "export": "Turn records back into image files and labels.",
    "repair": "Save every sound record into a new file.",
}
_EPILOG = """\
With no command, the window opens; a PATH opens it on an image folder, record files or a job file.

examples:
  tfrecord-studio convert photos --labels labels.csv -o records --split train=80,val=20
  tfrecord-studio convert photos -o train.tfrecord --layout raw --resize 227x227
  tfrecord-studio inspect records

exit status: 0 done, skips and findings included; 1 nothing written, or damage or a difference found; 2 wrong usage"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see “{self.prog} --help”)")


def _add_options(parser: argparse.ArgumentParser, title: str, options: Iterable[Option]) -> None:
    group, default = parser.add_argument_group(title), Job(".")
    for option in options:
        usual = getattr(default, option.field)
        settings: dict[str, Any] = {"dest": option.field, "default": None, "help": option.help}
        if option.kind == "switch":
            settings["action"] = argparse.BooleanOptionalAction if usual else "store_true"
        else:
            settings["metavar"] = option.metavar or ("|".join(option.choices) if option.kind == "choice" else "N")
            settings["action"] = "append" if option.kind in REPEATED else "store"
        if option.kind == "list":
            settings["help"] += f" Roles: {', '.join(option.choices)}."
        if usual or option.field == "seed":
            settings["help"] += f" Default: {'on' if usual is True else usual}."
        group.add_argument(option.flag, **settings)


def _add_labels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--labels", action="append", metavar="PATH",
        help="A label file, or a folder of them. Given several times, each is a split. Without it, labels are looked for.",
    )  # fmt: skip


def _add_records(parser: argparse.ArgumentParser, label_map: bool) -> None:
    parser.add_argument("records", nargs="+", metavar="RECORDS", help="Files, patterns or folders.")
    group = parser.add_argument_group("overruling what is recognised")
    group.add_argument(
        "--raw-shape", metavar="HxWxC", help="The shape of raw pixels; add ,float32 ,bgr or ,planar if so."
    )
    group.add_argument(
        "--key", action="append", metavar="ROLE=KEY", help="The key of the image, name, label, text, xmin and so on."
    )
    if label_map:
        group.add_argument("--label-map", metavar="FILE", help="Names for the class ids.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tfrecord-studio",
        usage="%(prog)s [PATH] | %(prog)s COMMAND ...",
        description="Turn labelled images into TFRecord files, and look inside any TFRecord file.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="Print the version.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog=parser.prog)
    sub = {
        name: commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        for name, text in COMMANDS.items()
    }
    sub["demo"].add_argument(
        "folder", nargs="?", default="tfrecord-studio-demo", metavar="FOLDER", help="A new or empty folder."
    )
    for name in ("check", "convert"):
        sub[name].add_argument(
            "images", nargs="?", metavar="IMAGES", help="The image folder, or the dataset's top folder."
        )
        _add_labels(sub[name])
        sub[name].add_argument(
            "-o", "--output", help="A folder, or one file if it ends in .tfrecord, .tfrecords or .record."
        )
        sub[name].add_argument("--job", metavar="FILE", help="Repeat a saved job. Options given here win.")
        sub[name].add_argument("--save-job", metavar="FILE", help="Save this job as a new TOML file.")
    for name in ("inspect", "show", "verify", "export", "repair"):
        _add_records(sub[name], label_map=name != "verify")
    sub["inspect"].add_argument(
        "--quick", action="store_true", help="Only count the records and check their checksums."
    )
    sub["verify"].add_argument(
        "--images", metavar="IMAGES", help="Compare the records with these images and their labels."
    )
    _add_labels(sub["verify"])
    sub["verify"].add_argument("--tensorflow", action="store_true", help="Read and decode everything with TensorFlow.")
    for name in ("show", "export"):
        sub[name].add_argument("--start", type=int, default=0, metavar="N", help="The first record, counted from 0.")
        sub[name].add_argument("--count", type=int, metavar="N", help="How many records. Default: all.")
    sub["export"].add_argument("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
    sub["export"].add_argument(
        "--format", default="csv", choices=("csv", "coco", "voc", "yolo", "folders"), help="Default: csv."
    )
    sub["export"].add_argument(
        "--class", dest="class_name", metavar="NAME", help="Only the records that have this class."
    )
    sub["repair"].add_argument("-o", "--output", required=True, metavar="FILE", help="The new file.")
    sub["repair"].add_argument("--overwrite", action="store_true", help="Replace FILE if it exists.")
    for name in ("check", "convert", "inspect", "verify"):
        sub[name].add_argument(
            "--report", metavar="FILE", help="Also write a web page with counts, charts, images and problems."
        )
    for name, command in sub.items():
        command.add_argument(
            "--json", action="store_true", help=argparse.SUPPRESS if name == "show" else "Print one JSON object."
        )
    sub["check"].usage = "%(prog)s IMAGES [--labels PATH] [options]"
    sub["convert"].usage = "%(prog)s IMAGES [--labels PATH] -o OUTPUT [options]"
    sub["verify"].usage = "%(prog)s RECORDS... [--images IMAGES [--labels PATH]] [--tensorflow] [options]"
    for name in ("check", "convert", "verify"):
        _add_options(sub[name], "reading options", READING)
    for name in ("check", "convert"):
        _add_options(sub[name], "writing options", WRITING)
        _add_options(sub[name], "running", RUNNING)
    return parser


def job_from(arguments: argparse.Namespace) -> Job:
    typed = {field: value for field in OPTIONS if (value := getattr(arguments, field, None)) is not None}
    values = {field: parse_option(OPTIONS[field], value) for field, value in typed.items()}
    values |= {key: value for key in ("images", "labels", "output") if (value := getattr(arguments, key, None))}
    if getattr(arguments, "job", None):
        from ..model.job_file import load_job

        return replace(load_job(arguments.job), **values)
    if "images" not in values:
        raise UsageError("Name the image folder, or a job file (--job).")
    return Job(**values)
