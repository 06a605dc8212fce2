"""Reviewing a million samples with boxes: filters, sorts, the editor, stalls and memory."""

import os
import random
from statistics import median

from measuring import print_row, workload
from size import probe

SAMPLES = 1_000_000
PHOTOS = 200
CLASSES = 20
WORD_BOX = "1,1,20,20"


def reviewed(data):
    """Photos with their boxes, for the editor to step through, and then hard links to word images with a box each."""
    folder = data / "reviewed"
    images, labels = folder / "images", folder / "boxes.csv"
    if labels.exists():
        return images, labels
    chance, lines = random.Random(0), []
    photos = sorted((workload(data, "photos") / "images").rglob("*.jpg"))[:PHOTOS]
    words = sorted((workload(data, "words") / "images").rglob("*.jpg"))[:5000]
    for number in range(SAMPLES):
        split = "val" if number % 10 == 9 else "train"
        name = f"{number // 1000:04}/{chance.randrange(10**6):06}_{number}.jpg"
        if not number % 1000:
            (images / name).parent.mkdir(parents=True)
        os.link(photos[number] if number < PHOTOS else words[number % len(words)], images / name)
        boxes = [f"{40 * box},30,{40 * box + 90},200" for box in range(4)] if number < PHOTOS else [WORD_BOX]
        lines += [f"{name},{box},class{chance.randrange(CLASSES)},{split}\n" for box in boxes]
    labels.write_text("filename,xmin,ymin,xmax,ymax,class,split\n" + "".join(lines), "utf-8")
    return images, labels


def main(data):
    figures = probe("review", *reviewed(data))
    rows = {
        "filter_ms": ("a filter", 300),
        "sort_ms": ("a sort", 300),
        "next_image_ms": ("the next image in the editor", 100),
        "box_edit_ms": ("moving a box", 100),
    }
    for key, (title, target) in rows.items():
        times = f"{median(figures[key]):.0f} ms, at worst {max(figures[key]):.0f} ms"
        print_row(f"A million samples: {title}", times, "", "", f"within {target} ms")
    print_row(
        "A million samples: longest stall while reviewing", f"{figures['stall_ms']:.0f} ms", "", "", "under 100 ms"
    )
    waits = f"{figures['search_ready_s']:.1f} s, {figures['names_ready_s']:.1f} s"
    print_row("A million samples: after the check, until names can be searched, and sorted", waits, "", "", "")
    memory = f"{figures['together_mb']:.0f} MB"
    print_row("A million samples: all processes while reviewing", memory, "", "", "under 1 GB")
