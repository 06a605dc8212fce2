"""Prints the table in docs/performance.md. Needs the workloads and baselines in ../shared/bench."""

import argparse
import compileall
from importlib import import_module
from pathlib import Path

import conversion_speed
import datumaro_speed
import finding_speed
import growing_speed
import label_speed
import query_speed
import review_speed
import size
from measuring import print_row, workload

PARTS = {
    "conversion": conversion_speed.main,
    "growing": growing_speed.main,
    "start": lambda data, rounds: size.start_up(rounds),
    "labels": lambda data, rounds: label_speed.main(),
    "loader": lambda data, rounds: import_module("loader_speed").main(workload(data, "photos")),
    "samples": lambda data, rounds: size.samples(data),
    "window": lambda data, rounds: size.window(data),
    "edits": lambda data, rounds: size.edits(data),
    "review": lambda data, rounds: review_speed.main(data),
    "records": size.records,
    "queries": query_speed.main,
    "grouping": lambda data, rounds: finding_speed.grouping(),
    "wrong-classes": lambda data, rounds: import_module("wrong_classes").main(),
    "model": lambda data, rounds: finding_speed.model(data, rounds),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder for about 8 GB of workloads, which are made once and kept.")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--datumaro", metavar="PYTHON", help="The Python of an environment with datumaro[tf].")
    parser.add_argument("--cleanvision", metavar="PYTHON", help="The Python of an environment with cleanvision.")
    arguments = parser.parse_args()
    for package in ("core", "gui"):  # As an installed copy is.
        compileall.compile_dir(Path(__file__).resolve().parents[2] / package, quiet=1)
    print_row("Work", "Ours", "Theirs", "Ratio", "Target")
    print_row(*["---"] * 5)
    for part in arguments.only:
        PARTS[part](arguments.data.resolve(), arguments.rounds)
    if arguments.cleanvision:
        finding_speed.against_cleanvision(arguments.data.resolve(), arguments.rounds, arguments.cleanvision)
    if arguments.datumaro:
        datumaro_speed.main(arguments.data.resolve(), arguments.datumaro)
