"""Finding bad data: against cleanvision, a million hashes, and the model. Run by itself, it groups the hashes."""

import json
import sys
import tempfile
import time
from functools import partial

import numpy as np
from measuring import STUDIO, alternate, print_row, timed, workload

from tfrecord_studio.core.findings import pixel_search
from tfrecord_studio.core.findings.grouping import linked_groups
from tfrecord_studio.core.findings.measures import MEASURES, MIRRORED_BITS, THUMBNAIL
from tfrecord_studio.core.findings.ranking import rank_labels
from tfrecord_studio.core.model.progress import Progress

CLEANVISION = """
import sys, time
from cleanvision import Imagelab
started = time.perf_counter()
kinds = ("near_duplicates", "exact_duplicates", "blurry", "dark", "light", "low_information", "odd_size")
Imagelab(data_path=sys.argv[1]).find_issues({kind: {} for kind in kinds}, n_jobs=2, verbose=False)
print(time.perf_counter() - started)
"""
MILLION = 1_000_000
COPIES = 50_000
MODEL_IMAGES = 600


def search(folder, kinds, *words, home=None):
    return timed([*STUDIO, "check", folder / "images", "--find", kinds, "--json", *words], home)


def against_cleanvision(data, rounds, python):
    photos = workload(data, "photos")
    ours = partial(search, photos, "near-duplicates,quality", "--labels", photos / "labels.csv")
    with tempfile.TemporaryDirectory() as home:
        ours(home=home)
        seconds = alternate(
            rounds,
            ours=lambda: ours().seconds,
            again=lambda: ours(home=home).seconds,
            theirs=lambda: float(timed([python, "-c", CLEANVISION, photos / "images"]).output.split()[-1]),
        )
    ratio = seconds["theirs"] / seconds["ours"]
    title = "Near-duplicates and quality on `photos`, against cleanvision"
    print_row(title, f"{seconds['ours']:.1f} s", f"{seconds['theirs']:.1f} s", f"{ratio:.1f}× as fast", "3×")
    print_row("The same, a second time", f"{seconds['again']:.1f} s", "", "", "")


def planted_hashes(shared_share):
    """Random hashes, of which the last are copies of the first. All have `shared_share` of their bits in common."""
    random = np.random.default_rng(0)
    varying = np.packbits(random.permutation(np.arange(256) >= 256 * shared_share)).view(np.uint64)
    hashes = random.integers(0, 2**64, (MILLION, 4), np.uint64) & varying
    noise = np.packbits(random.random((COPIES, 256)) < 0.05, axis=1).view(np.uint64)
    hashes[-COPIES:] = hashes[:COPIES] ^ noise
    hashes[-COPIES::2] ^= MIRRORED_BITS
    return hashes


def group_a_million(shared_share):
    """Prints the time, and the share of the copies that were found. It includes comparing their thumbnails."""
    measures = np.zeros(MILLION, MEASURES)
    measures["hash"] = planted_hashes(shared_share)
    measures["has_detail"] = True
    with tempfile.TemporaryFile() as file:
        for part in range(MILLION // COPIES):
            is_copies = part == MILLION // COPIES - 1
            thumbnails = np.zeros(COPIES, THUMBNAIL)
            thumbnails["grey"] = np.random.default_rng(0 if is_copies else part).integers(
                0, 256, thumbnails["grey"].shape, np.uint8
            )
            if is_copies:
                thumbnails["grey"][::2] = thumbnails["grey"][::2, :, ::-1]
            file.write(thumbnails.tobytes())
        started = time.perf_counter()
        groups = linked_groups(MILLION, pixel_search.alike_pairs(measures, np.arange(MILLION), file, Progress()))
    print(time.perf_counter() - started, (groups[-COPIES:] == np.arange(COPIES)).mean())


def grouping():
    for title, shared_share in (("A million hashes", 0), ("A million hashes that share half their bits", 0.5)):
        run = timed([sys.executable, __file__, shared_share])
        seconds, found = map(float, run.output.split())
        print_row(
            title, f"{seconds:.0f} s, {run.largest_mb:.0f} MB, {found:.1%} of copies found", "", "", "2 min, 1 GB"
        )


def ranking_seconds(count):
    random = np.random.default_rng(0)
    features = random.integers(-127, 128, (count, 768), np.int8)
    started = time.perf_counter()
    rank_labels(features, np.arange(count), random.integers(0, 80, count), Progress())
    return time.perf_counter() - started


def model(data, rounds):
    photos = workload(data, "photos")
    run = search(photos, "wrong-labels", "--labels", photos / "labels.csv", "--count", MODEL_IMAGES)
    assert len(json.loads(run.output)["suspects"]) == MODEL_IMAGES // 10
    print_row(
        f"Wrong classes of {MODEL_IMAGES} `photos`",
        f"{MODEL_IMAGES / run.seconds:.0f} images/s, {run.together_mb:.0f} MB",
        "",
        "",
        "",
    )
    seconds = alternate(rounds, few=lambda: ranking_seconds(10_000), many=lambda: ranking_seconds(100_000))
    ratio = seconds["many"] / seconds["few"]
    print_row(
        "Ranking 100,000 boxes, against 10,000",
        f"{seconds['many']:.1f} s",
        f"{seconds['few']:.2f} s",
        f"{ratio:.1f}× as long",
        "",
    )


if __name__ == "__main__":
    group_a_million(float(sys.argv[1]))
