"""The command line's grammar and help."""

import argparse
import re
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any, NoReturn

from ..model.errors import UsageError
from ..model.job import Job
from ..model.language import for_command_line
from ..model.option import REPEATED, Option
from ..model.options import FINDING, OPTIONS, READING, RUNNING, WRITING
from ..model.rewriting import JOB_FIELDS
from .streams import write_lines

COMMANDS = {
    "demo": "Make a small dataset, convert it, and open the window on it.",
    "check": "Say what converting would write and skip, and show the dataset's statistics.",
    "convert": "Write labelled images as TFRecord files, and read them back.",
    "inspect": "Say what is in record files, and what is wrong with them.",
    "show": "Print one line of JSON per record.",
    "verify": "Check records, against their labels and with TensorFlow if asked.",
    "export": "Turn records back into image files and labels.",
    "repair": "Save every sound record into a new file.",
    "rewrite": "Write records anew: filtered, split, merged, resharded, or with other classes or keys.",
    "diff": "Say what was added, removed, changed or moved between two sets of records.",
}
_EPILOG = """\
With no command, the window opens; a PATH opens it on an image folder, record files or a job file.

examples:
  tfrecord-studio convert photos --labels labels.csv -o records --split train=80,val=20
  tfrecord-studio convert photos -o train.tfrecord --layout raw --resize 227x227
  tfrecord-studio inspect records
  tfrecord-studio rewrite records -o small --where "width < 100" --drop-class cat

exit status: 0 done, skips and findings included; 1 nothing written, or damage or a difference found; 2 wrong usage"""


_RANGE_FLAGS = [option.flag for option in OPTIONS.values() if option.kind == "range"]


def _with_ranges_attached(words: Iterable[str]) -> list[str]:
    """Joins `--levels -1:1` into one word, since argparse would take the value for a flag."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in _RANGE_FLAGS and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


class _ExtendList(argparse.Action):
    """A list that is given twice is one list, where argparse would silently keep the last."""

    def __call__(
        self, parser: ArgumentParser, namespace: argparse.Namespace, values: Any, option_string: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest)
        setattr(namespace, self.dest, f"{earlier},{values}" if earlier else values)


class _Parser(ArgumentParser):
    """A parser that raises UsageError instead of exiting."""

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        return super().parse_known_args(_with_ranges_attached(sys.argv[1:] if args is None else args), namespace)

    def format_help(self) -> str:
        return super().format_help().replace("[LABELS ...]", "[LABELS]")  # argparse cannot say "one or two".

    def print_help(self, file: Any = None) -> None:
        """In some versions of Python, argparse itself fails if the reader leaves early."""
        write_lines(self.format_help().splitlines(), file or sys.stdout)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see “{self.prog} --help”)")


def _option_help(option: Option, default: object) -> str:
    sentences = [for_command_line(option.help)]
    if option.kind == "list":
        sentences.append(f"Each is one of: {', '.join(option.choices)}.")
    if default is True:
        sentences.append("Default: on.")
    elif default or option.field == "seed":
        sentences.append(f"Default: {default}.")
    return " ".join(sentences)


def _metavar(option: Option) -> str:
    if option.metavar:
        return option.metavar
    return "|".join(option.choices) if option.kind == "choice" else "N"


def _action(option: Option) -> str | type[argparse.Action]:
    if option.field == "find":
        return _ExtendList
    return "append" if option.kind in REPEATED else "store"


def _add_job_options(parser: ArgumentParser, title: str, options: Iterable[Option]) -> None:
    """Add a group of options from the table. Each is None unless given, so that it can override a job file."""
    group = parser.add_argument_group(title)
    default_job = Job(".")
    for option in options:
        default = getattr(default_job, option.field)
        settings: dict[str, Any] = {"dest": option.field, "default": None, "help": _option_help(option, default)}
        if option.kind == "switch":
            settings["action"] = argparse.BooleanOptionalAction if default else "store_true"
        elif option.kind == "sources":
            settings |= {"action": "append", "nargs": "+", "metavar": ("IMAGES", "LABELS")}
        else:
            settings["action"] = _action(option)
            settings["metavar"] = _metavar(option)
        group.add_argument(option.flag, **settings)


def _add_labels(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--labels",
        action="append",
        metavar="PATH",
        help="A label file, or a folder or ZIP of them. Given several times, each is a split. Without it, labels are looked for.",
    )


def _add_records(parser: ArgumentParser, *, label_map: bool = True) -> None:
    """Add the record files, and the options that say how to read them."""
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


def _add_record_range(parser: ArgumentParser) -> None:
    example = "width < 100 AND 'cat' IN classes"
    parser.add_argument("--where", metavar="SQL", help=f"Only the records for which this holds, such as: {example}")
    parser.add_argument("--order-by", metavar="SQL", help="Their order, such as: boxes DESC, name")
    parser.add_argument("--start", type=int, default=0, metavar="N", help="The first of those, counted from 0.")
    parser.add_argument("--count", type=int, metavar="N", help="How many records. Default: all.")


def _add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--report", metavar="FILE", help="Also write a web page with counts, charts, images and problems."
    )


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")


def _add_job(parser: ArgumentParser) -> None:
    """Add all the arguments of `check` and `convert`, which take the same."""
    parser.add_argument(
        "images", nargs="?", metavar="IMAGES", help="The image folder, the dataset's top folder, or a ZIP of either."
    )
    _add_labels(parser)
    parser.add_argument("-o", "--output", help="A folder, or one file if it ends in .tfrecord, .tfrecords or .record.")
    parser.add_argument("--job", metavar="FILE", help="Repeat a saved job. Options given here win.")
    parser.add_argument("--save-job", metavar="FILE", help="Save this job as a new TOML file.")
    _add_report(parser)
    _add_json(parser)
    _add_job_options(parser, "reading options", READING)
    _add_job_options(parser, "writing options", WRITING)
    _add_job_options(parser, "finding bad data", FINDING)
    _add_job_options(parser, "running", RUNNING)


def _define_demo(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default="tfrecord-studio-demo", metavar="FOLDER", help="A new or empty folder."
    )
    _add_json(parser)


def _define_check(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGES [--labels PATH] [options]"
    _add_job(parser)
    group = parser.add_argument_group("saving corrected labels")
    group.add_argument(
        "--save-labels", metavar="PATH", help="Save the labels with their edits, as a new file or folder."
    )
    group.add_argument(
        "--save-format",
        choices=("coco", "voc", "yolo", "csv", "ocr"),
        help="Their format. It can be left out if PATH ends in .json, .csv or .txt.",
    )


def _define_convert(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s IMAGES [--labels PATH] -o OUTPUT [options]"
    _add_job(parser)


def _define_inspect(parser: ArgumentParser) -> None:
    _add_records(parser)
    parser.add_argument("--quick", action="store_true", help="Only count the records and check their checksums.")
    _add_job_options(parser, "finding bad data", [OPTIONS["find"], OPTIONS["model"]])
    parser.add_argument(
        "--save-reader", metavar="FILE", help="Also write a new Python script that parses every key with TensorFlow."
    )
    _add_report(parser)
    _add_json(parser)


def _define_show(parser: ArgumentParser) -> None:
    _add_records(parser)
    _add_record_range(parser)
    parser.add_argument("--json", action="store_true", help=argparse.SUPPRESS)  # It prints JSON anyway.


def _define_verify(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s RECORDS... [--images IMAGES [--labels PATH]] [--tensorflow] [options]"
    _add_records(parser, label_map=False)  # It is among the reading options.
    parser.add_argument("--images", metavar="IMAGES", help="Compare the records with these images and their labels.")
    _add_labels(parser)
    parser.add_argument("--tensorflow", action="store_true", help="Read and decode everything with TensorFlow.")
    _add_report(parser)
    _add_json(parser)
    _add_job_options(parser, "reading options", READING)


def _define_export(parser: ArgumentParser) -> None:
    _add_records(parser)
    _add_record_range(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="A new or empty folder.")
    parser.add_argument(
        "--format",
        default="csv",
        choices=("csv", "coco", "voc", "yolo", "folders", "masks", "pairs", "none"),
        help="Default: csv. Each object's mask and keypoints need coco or yolo.",
    )
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="Only the records that have this class.")
    _add_json(parser)


def _define_repair(parser: ArgumentParser) -> None:
    _add_records(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="The new file.")
    parser.add_argument("--overwrite", action="store_true", help="Replace FILE if it exists.")
    _add_json(parser)


def _define_rewrite(parser: ArgumentParser) -> None:
    _add_records(parser)
    parser.add_argument(
        "-o", "--output", required=True, help="A folder, or one file if it ends in .tfrecord, .tfrecords or .record."
    )
    _add_record_range(parser)
    parser.add_argument("--sample", type=int, metavar="N", help="So many of those, drawn at random by --seed.")
    parser.add_argument("--drop-key", dest="drop_keys", action="append", metavar="KEY", help="Leave a feature out.")
    parser.add_argument(
        "--shuffle", action=argparse.BooleanOptionalAction, help="Mix the records. By default they keep their order."
    )
    _add_job_options(parser, "as in convert", [OPTIONS[name] for name in JOB_FIELDS if name != "shuffle"])
    _add_json(parser)


def _define_diff(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="A file, a pattern or a folder.")
    parser.add_argument("new", metavar="NEW", help="The same.")
    _add_json(parser)


def build_parser() -> ArgumentParser:
    """The parser of the whole command line. It raises UsageError."""
    parser = _Parser(
        prog="tfrecord-studio",
        usage="%(prog)s [PATH] | %(prog)s COMMAND ...",
        description="Turn labelled images into TFRecord files, and look inside any TFRecord file.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="Print the version.")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", prog=parser.prog)

    def add_command(name: str) -> ArgumentParser:
        return subparsers.add_parser(name, help=COMMANDS[name], description=COMMANDS[name], allow_abbrev=False)

    _define_demo(add_command("demo"))
    _define_check(add_command("check"))
    _define_convert(add_command("convert"))
    _define_inspect(add_command("inspect"))
    _define_show(add_command("show"))
    _define_verify(add_command("verify"))
    _define_export(add_command("export"))
    _define_repair(add_command("repair"))
    _define_rewrite(add_command("rewrite"))
    _define_diff(add_command("diff"))
    return parser
