"""A ZIP archive against its folder, and a conversion with a base against one without."""

import shutil
import subprocess
import sys

from measuring import BENCH, STUDIO, alternate, clear, print_row, timed, workload

SPLIT = ["--split", "train=80,val=10,test=10"]


def many_words(data):
    folder = data / "words100k"
    if not folder.exists():
        subprocess.run([sys.executable, BENCH / "workloads.py", "words", folder, "100000"], check=True)
    return folder


def main(data, rounds):
    output = data / "output"

    home = data / "home"

    def convert(folder, labels, *options):
        """No image check is remembered, but the list of the base's samples is, while it is there."""
        clear(output, *home.glob("cache/*.sqlite*"), *home.glob("cache/*-base-*"))
        for file in folder.rglob("*.jpg") if folder.is_dir() else [folder]:  # A system may drop idle files from memory.
            file.read_bytes()
        return timed([*STUDIO, "convert", folder / "images", "--labels", labels, "-o", output, *options], home).seconds

    def race(title, limit, ours, theirs):
        times = alternate(rounds, ours=lambda: convert(*ours), theirs=lambda: convert(*theirs))
        ratio = f"{times['ours'] / times['theirs']:.2f}× as long"
        print_row(title, f"{times['ours']:.2f} s", f"{times['theirs']:.2f} s", ratio, f"at most {limit}×")

    words = many_words(data)
    for folder, labels in ((workload(data, "photos"), "labels.csv"), (words, "labels.txt")):
        archive = folder.with_suffix(".zip")
        if not archive.exists():
            shutil.make_archive(folder, "zip", folder)
        race(
            f"`{folder.name}` from a ZIP, against its folder",
            1.3,
            (archive, archive / labels),
            (folder, folder / labels),
        )

    # The base lacks a tenth of the images, and has another text for one in a hundred.
    base = data / "base"
    names = [line.split()[0] for line in (words / "labels.txt").read_text().splitlines()]
    rows = [f"{name}\t{name.split('_')[1]}" for name in names]
    earlier = [row + "x" * (number % 100 == 1) for number, row in enumerate(rows) if number % 10]
    for name, lines in (("earlier.txt", earlier), ("later.txt", rows)):
        (data / name).write_text("\n".join(lines))
    options = ["--task", "ocr", *SPLIT]
    convert(words, data / "earlier.txt", *options)
    clear(base)
    output.rename(base)
    later = (words, data / "later.txt", *options)
    race("`words100k` with `--base`, against without", 1.1, (*later, "--base", base), later)
    clear(home)
    race("The same, if the base's list of samples is lost", 1.1, (*later, "--base", base), later)
    clear(output, base, home)
