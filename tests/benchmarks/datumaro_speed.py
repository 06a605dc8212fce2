"""Detection records from COCO, against Datumaro's export. It recompresses every image, so the work differs."""

import csv
import json

from measuring import STUDIO, clear, print_row, timed, workload

EXPORT = """
import sys, time, datumaro, tensorflow
started = time.perf_counter()
datumaro.Dataset.import_from(sys.argv[1], "coco_instances").export(sys.argv[2], "tf_detection_api", save_media=True)
print(time.perf_counter() - started)
"""


def write_coco(photos, folder):
    with (photos / "boxes.csv").open(encoding="utf-8") as file:
        rows = [(name, *map(int, corners), label) for name, *corners, label in csv.reader(file)]
    images, classes = (
        {key: number for number, key in enumerate(sorted({row[at] for row in rows}), 1)} for at in (0, 5)
    )
    document = {
        "images": [{"id": number, "file_name": name, "width": 500, "height": 375} for name, number in images.items()],
        "categories": [{"id": number, "name": name} for name, number in classes.items()],
        "annotations": [
            {"id": number, "image_id": images[name], "category_id": classes[label], "iscrowd": 0, "segmentation": []}
            | {"bbox": [left, top, right - left, bottom - top]}
            for number, (name, left, top, right, bottom, label) in enumerate(rows, 1)
        ],
    }
    for part in ("annotations", "images"):
        (folder / part).mkdir(parents=True)
    (folder / "images" / "train").symlink_to(photos / "images")
    (folder / "annotations" / "instances_train.json").write_text(json.dumps(document), encoding="utf-8")


def main(data, python):
    photos, coco, outputs = workload(data, "photos"), data / "coco", (data / "theirs", data / "ours")
    clear(coco, *outputs)
    write_coco(photos, coco)
    theirs = float(timed([python, "-c", EXPORT, coco, outputs[0]]).output.split()[-1])
    assert sum(path.stat().st_size for path in outputs[0].iterdir()) > 50e6, "Datumaro wrote no images"
    ours = timed([*STUDIO, "convert", photos / "images", "--labels", coco / "annotations", "-o", outputs[1]]).seconds
    clear(coco, *outputs)
    print_row(
        "`photos` from COCO, against Datumaro",
        f"{ours:.2f} s",
        f"{theirs:.2f} s",
        f"{theirs / ours:.1f}× as fast",
        "10×",
    )
