"""Wrong classes: the ranking, the model, and how it is fetched."""

import hashlib
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image
from planting import search_spoiled, spoil_classes, voc_boxes
from safetensors.numpy import save_file

from making import encoded, run_json, shapes, write
from tfrecord_studio.core import Job, check, convert, inspect
from tfrecord_studio.core.findings import features
from tfrecord_studio.core.findings.crops import CROP_SIDE
from tfrecord_studio.core.findings.ranking import rank_labels
from tfrecord_studio.core.findings.weights import REVISION
from tfrecord_studio.core.model.progress import Progress

WRONG = ["wrong-labels"]


def clustered(classes):
    random = np.random.default_rng(0)
    centres = random.normal(0, 12, (max(classes) + 1, 768))
    return (centres[classes] + random.normal(0, 25, (len(classes), 768))).clip(-127, 127).astype(np.int8)


def test_spoiled_labels_rank_first_with_their_true_class_suggested():
    truth = np.arange(9000) % 30  # More than one part.
    spoiled, places = spoil_classes(truth.tolist(), seed=0)
    doubts = rank_labels(clustered(truth), np.arange(len(truth)), np.array(spoiled), Progress())
    worst = np.argsort(-doubts.scores)[: len(places)]
    assert set(worst.tolist()) == places
    assert doubts.suggestions[worst].tolist() == truth[worst].tolist()


def test_an_image_is_not_offered_a_class_that_it_has():
    items = np.array([0, 0, 1, 1, 1, *range(2, 30)])
    classes = np.array([0, 1, 0, 1, 2, *(np.arange(2, 30) % 3)])
    doubts = rank_labels(clustered(np.arange(30) % 3), items, classes, Progress())
    assert doubts.suggestions[:2].tolist() == [2, 2]
    assert np.isneginf(doubts.scores).tolist() == [False] * 2 + [True] * 3 + [False] * 28


def test_the_forward_pass_gives_what_the_reference_implementation_does(model_folder):
    from tfrecord_studio.core.findings.dinov2 import features_of_crops

    y, x = np.indices((CROP_SIDE, CROP_SIDE))
    pattern = np.stack([x * y % 256, (x // 14 + y // 21) % 2 * 200, x + y // 2], axis=-1).astype(np.uint8)
    [found] = features_of_crops(model_folder / "model.safetensors", pattern[None])
    from_transformers = [[-4.37, 2.53, -1.6, -1.92, -1.18, 0.57], [-2.16, 2.32, -1.16, -2.53, -1.36, 1.01]]
    np.testing.assert_allclose(found[:, :6], from_transformers, atol=0.06)


def test_spoiled_boxes_of_real_photos_are_in_the_most_doubtful_tenth(tmp_path, corpus, model_folder):
    boxes = list(voc_boxes(corpus / "voc100" / "voc"))
    for seed in range(5):
        spoiled, suspects = search_spoiled(corpus / "voc100" / "images", boxes, tmp_path / "boxes.csv", seed)
        assert (len(spoiled), len(suspects)) == (14, 27)
        assert len(suspects & spoiled) >= 0.9 * len(spoiled)


def test_records_have_the_same_suspect_and_a_second_search_starts_no_model(tmp_path, model_folder, monkeypatch):
    images, labels = shapes(tmp_path, wrong={7: "ring"})
    job = Job(images, labels, tmp_path / "records", find=WRONG)
    first, second = convert(job).suspects
    assert first.to_json() | {"score": 1} == {
        "image": "7.jpg",
        "box": None,
        "class": "ring",
        "suggestion": "stripes",
        "score": 1,
    }
    assert 1 >= first.score > 0.5 > second.score >= 0
    assert inspect(job.output, find=WRONG).suspects[0].image == "7.jpg"
    monkeypatch.setattr(features, "Child", None)
    assert check(job).suspects == [first, second]
    assert check(Job(images, labels, find=WRONG, relabel={"7.jpg": "stripes"})).suspects[0].score < 0.5


def test_a_box_is_named_by_its_index_in_the_labels_also_after_a_dropped_one(tmp_path, model_folder):
    images, labels = shapes(tmp_path, wrong={7: "ring"})
    rows = [line.split(",") for line in labels.read_text().splitlines()[1:]]
    lines = [f"{name},{box},{label}\n" for name, label in rows for box in ("900,900,950,950", "4,4,124,124")]
    write(labels, "".join(["image,xmin,ymin,xmax,ymax,class\n", *lines]))
    worst = check(Job(images, labels, find=WRONG, resize=(64, 48), fit="pad", model=model_folder)).suspects[0]
    assert (worst.image, worst.box, worst.suggestion) == ("7.jpg", 1, "stripes")


class Hub(BaseHTTPRequestHandler):
    """Stands in for the model hub. It serves `server.content`, or an error if that is None."""

    def do_HEAD(self):
        content = self.server.content
        self.server.requests.append((self.command, self.path, self.headers.get("Authorization")))
        self.send_response(200 if content else 403)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """For the commands that are started from now on, with an empty cache of models."""
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content = None
        server.requests = []
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        for name in [name for name in os.environ if name.startswith("HF_") or name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", "secret")
        yield server
        server.shutdown()
        thread.join()


def searched(images, labels, *words):
    status, result = run_json("check", images, "--labels", labels, *words)
    assert status == 0
    return result, {problem["code"]: problem["message"] for problem in result["problems"]}


def test_the_pinned_weights_are_fetched_once_and_nothing_is_sent(tmp_path, model_folder, seen_shapes, hub):
    hub.content = (model_folder / "model.safetensors").read_bytes()
    dataset = shapes(tmp_path, wrong={7: "ring"})
    result, _ = searched(*dataset, "--find", "wrong-labels")
    assert result["suspects"][0]["image"] == "7.jpg"
    path = f"/facebook/dinov2-small/resolve/{REVISION}/model.safetensors"
    assert set(hub.requests) == {("HEAD", path, None), ("GET", path, None)}
    hub.requests.clear()
    assert (searched(*dataset, "--find", "wrong-labels")[0]["suspects"], hub.requests) == (result["suspects"], [])


def test_a_failed_download_is_reported_and_the_other_findings_are_made(tmp_path, hub):
    images, labels = shapes(tmp_path)
    write(images / "3.jpg", encoded(Image.new("RGB", (128, 128))))
    result, messages = searched(images, labels, "--find", "wrong-labels,quality")
    assert "suspects" not in result
    assert re.search("could not be downloaded: .*403", messages["model-unavailable"])
    assert "image-blank" in messages


def test_nothing_is_downloaded_unless_it_is_asked_for_and_can_be_of_use(tmp_path, hub):
    images, labels = shapes(tmp_path)
    searched(images, labels, "--find", "quality,near-duplicates")
    result, messages = searched(images, labels, "--find", "wrong-labels", "--drop-class", "ring")
    assert (result["suspects"], hub.requests) == ([], [])
    assert "two classes" in messages["search-incomplete"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "has no file model.safetensors"), (b"<html>", "cannot be read"), ({}, "another model")],
)
def test_a_wrong_model_folder_is_named_and_nothing_is_downloaded_instead(tmp_path, hub, content, cause):
    if content == {}:
        save_file({"weight": np.zeros(3)}, tmp_path / "model.safetensors")
    elif content:
        write(tmp_path / "model.safetensors", content)
    _, messages = searched(*shapes(tmp_path), "--find", "wrong-labels", "--model", tmp_path)
    assert cause in messages["model-unavailable"]
    assert hub.requests == []
