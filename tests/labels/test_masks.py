"""What the pixels of mask files are stored as."""

from collections import Counter
from threading import Event

import imagecodecs
import numpy as np
import pytest
from making_masks import blocks, mask_png, tf_class_mask
from PIL import Image, ImageDraw, ImageFilter

from making import by_name, codes, encoded, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.labels import mask_reading, parse
from tfrecord_studio.core.model.errors import Cancelled, StudioError
from tfrecord_studio.core.model.manifest import MANIFEST_NAME, read_manifest
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions

IDS = blocks()
BINARY = blocks(values=(1,))
BLACK, RED, GREEN = (0, 0, 0), (200, 0, 0), (0, 128, 0)


def saved(pixels, kind="PNG", mode=None, **options):
    image = Image.fromarray(pixels)
    return encoded(image.convert(mode) if mode else image, kind, **options)


def painted(ids, *colours):
    return np.array(colours, np.uint8)[ids]


def with_palette(ids, *colours, **options):
    image = Image.fromarray(ids)
    image.putpalette(np.array(colours, np.uint8).tobytes())
    return encoded(image, "PNG", **options)


def smoothed(pixels):
    return np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(1.5)))


class Converted:
    """`masks` are as TensorFlow decodes them, by their number."""

    def __init__(self, job):
        self.report = convert(job)
        self.codes = codes(self.report)
        self.classes = self.report.classes
        records = by_name(tf_records(*job.output.glob("*.tfrecord")))
        self.masks = {int(name.partition(".")[0]): tf_class_mask(record) for name, record in records.items()}
        self.details = read_manifest(job.output / MANIFEST_NAME).details

    def message(self, code):
        return next(problem.message for problem in self.report.problems if problem.code == code)


@pytest.fixture
def job_of(tmp_path):
    def make(*masks, **options):
        write_photos(tmp_path / "images", [f"{number}.jpg" for number in range(len(masks))])
        for number, data in enumerate(masks):
            write(tmp_path / "masks" / f"{number}.png", data)
        return Job(tmp_path / "images", tmp_path / "masks", tmp_path / "out", workers=1, **options)

    return make


@pytest.fixture
def run(job_of):
    return lambda *masks, **options: Converted(job_of(*masks, **options))


def same(converted, *expected):
    return [mask.tolist() for _, mask in sorted(converted.masks.items())] == [mask.tolist() for mask in expected]


def test_ids_are_kept_whatever_file_holds_them(run):
    ids = blocks(values=(3, 255))
    files = [
        mask_png(ids),
        mask_png(ids, palette=True),
        saved(ids, mode="RGB"),
        saved(ids, mode="RGBA"),
        saved(ids, mode="LA"),
        saved(ids.astype(np.uint16)),
        saved(ids, "BMP"),
        saved(ids, "GIF"),
        saved(ids, "TIFF", compression="tiff_lzw"),
        saved(ids.astype(np.float32), "TIFF"),
        saved(np.where(ids == 255, -1, ids.astype(np.int32)), "TIFF"),
        saved(ids, "WEBP", lossless=True),
    ]
    converted = run(*files)
    assert same(converted, *[ids] * len(files))
    assert (converted.classes, converted.codes) == ({"0": 0, "3": 3}, [])


def test_a_small_palette_gives_its_indices(run):
    assert same(run(with_palette(IDS, RED, GREEN, BLACK, bits=2)), IDS)


def test_black_and_white_become_0_and_1_whatever_file_holds_them(run):
    white = BINARY * 255
    files = [
        saved(white),
        saved(white, mode="1"),
        saved(white, mode="RGB"),
        saved(white, "GIF"),
        saved(BINARY.astype(np.uint16) * 65535),
        mask_png(white, palette=True),
        with_palette(1 - BINARY, (255, 255, 255), BLACK),
        saved(painted(BINARY, (0, 0, 0, 0), (0, 0, 0, 255))),
        saved(painted(BINARY, (255, 255, 255, 0), (255, 255, 255, 255))),
    ]
    converted = run(*files, saved(white * 0))
    assert same(converted, *[BINARY] * len(files), BINARY * 0)
    assert (converted.classes, converted.codes) == ({"background": 0, "foreground": 1}, ["mask-binary"])


def test_255_is_ignored_if_any_mask_has_a_class_even_outside_the_slice(run):
    converted = run(*[saved(BINARY * 255)] * 3, saved(IDS), count=1)
    assert same(converted, BINARY * 255)
    assert "255 means “ignore”" in converted.message("guess-uncertain")


def test_stray_files_do_not_spoil_a_black_and_white_set(run):
    strays = [saved(painted(IDS, BLACK, RED, GREEN)), encoded(photo(), "PNG"), saved(IDS)[:-30], b""]
    converted = run(*[saved(BINARY * 255)] * 2, *strays)
    assert same(converted, BINARY, BINARY)
    assert converted.codes == ["mask-binary", "mask-colour-unknown", *["mask-unusable"] * 3]


def test_colours_count_up_in_sorted_order_over_the_whole_set(run):
    converted = run(saved(painted(BINARY, BLACK, RED)), saved(painted(IDS, BLACK, GREEN, RED)), count=1)
    assert same(converted, BINARY * 2)
    assert converted.details.mask_colours == {"background": (BLACK,), "#008000": (GREEN,), "#c80000": (RED,)}


def test_a_set_in_colours_takes_a_palette_by_its_colours_and_refuses_numbers(run):
    in_colours = saved(painted(IDS, BLACK, GREEN, RED))
    converted = run(*[in_colours] * 3, with_palette(BINARY, BLACK, RED), saved(IDS))
    assert same(converted, IDS, IDS, IDS, BINARY * 2)
    assert converted.codes == ["mask-colour-unknown"]


def test_a_set_of_palettes_takes_a_mask_in_their_colours(run):
    assert same(run(with_palette(IDS, BLACK, RED, GREEN), saved(painted(IDS, BLACK, RED, GREEN))), IDS, IDS)


def test_palettes_that_disagree_are_noted(run):
    converted = run(with_palette(IDS, BLACK, RED, GREEN), with_palette(IDS, BLACK, GREEN, RED))
    assert same(converted, IDS, IDS)
    assert "different palette indices" in converted.message("guess-uncertain")


def test_an_id_beyond_a_byte_skips_its_mask(run):
    converted = run(saved(IDS.astype(np.uint16)), saved(IDS.astype(np.uint16) * 150))
    assert same(converted, IDS)
    assert "class-id-large" in converted.codes


def test_16_bit_colours_are_refused_and_not_cut_to_zeros(run):
    deep = bytes(imagecodecs.png_encode(np.dstack([IDS.astype(np.uint16)] * 3)))
    assert "16 bits" in run(saved(IDS), deep).message("mask-unusable")


def disc():
    image = Image.new("L", (64, 48))
    ImageDraw.Draw(image).ellipse((9, 7, 41, 36), fill=1)
    return np.asarray(image)


@pytest.mark.parametrize(
    "data",
    [
        saved(disc() * 255, "JPEG", quality=60),
        saved(disc() * 128, "JPEG"),
        saved(painted(disc(), BLACK, RED), "JPEG"),
        saved(smoothed(disc() * 255)),
        saved(smoothed(painted(disc(), BLACK, RED))),
        encoded(Image.fromarray(disc() * 255).resize((128, 96), 0).rotate(0, translate=(1, 1)).reduce(2), "PNG"),
    ],
    ids=["jpeg", "grey jpeg", "red jpeg", "blurred", "blurred red", "halved"],
)
def test_two_blended_levels_are_thresholded(run, data):
    converted = run(data, saved(BINARY * 0, "JPEG"))
    assert set(np.unique(converted.masks[0])) == {0, 1}
    assert (converted.masks[0] != disc()).mean() < 0.02
    assert not converted.masks[1].any()
    assert converted.codes == ["mask-binary", "mask-thresholded"]


def test_more_blended_levels_are_refused(run):
    files = [
        saved(IDS, "JPEG"),
        saved(IDS * 127, "JPEG"),
        saved(painted(IDS, BLACK, RED, GREEN), "JPEG"),
        saved(painted(np.where(np.indices(IDS.shape)[0] // 3 == 10, 2, BINARY), BLACK, GREEN, RED), "JPEG"),
        saved(smoothed(IDS * 127)),
        saved(smoothed(painted(IDS, BLACK, RED, GREEN))),
        saved(smoothed(blocks(values=(255, 2)))),
    ]
    converted = run(saved(BINARY * 255), *files)
    assert same(converted, BINARY)
    assert converted.codes == ["mask-binary", *["mask-smoothed"] * len(files)]


def test_thin_and_scattered_classes_are_not_taken_for_blending(run):
    thin = IDS * 0
    thin[5, :], thin[:, 9], thin[20, 20], thin[30, 30] = 40, 90, 140, 200
    scattered = np.random.default_rng(0).integers(0, 60, IDS.shape, np.uint8)
    assert same(run(saved(thin), saved(scattered)), thin, scattered)


COLOUR_MAPS = {
    "labelmap.txt": "# label:color_rgb:parts:actions\nvoid:0,0,0::\nred car:200,0,0::\ntree:0,128,0::\n",
    "label_map.txt": "\ufeffMy classes\r\n\r\nvoid: 0, 0, 0\r\nred car: 200, 0, 0\r\ntree: 0, 128, 0\r\n",
    "class_dict.csv": "name, r, g, b\nvoid, 0, 0, 0\nred car, 200, 0, 0\n,,,\ntree, 0, 128, 0\n",
    "classes.csv": "Classes\nID;Name;Red;Green;Blue\n2;tree;0;128;0\n0;void;0;0;0\n1;red car;200;0;0\n",
    "classes.tsv": "class\tcolor\nvoid\t#000000\nred car\t#C80000\ntree\t(0, 128, 0)\n",
    "colormap.csv": 'void,0,0,0\n"red car",200,0,0\ntree,0,128,0\n',
    "label_colors.txt": "0 0 0\t\tvoid\n200 0 0\tred car\n0 128 0\ttree\n",
    "classes.json": '{"void": [0, 0, 0], "red car": "#c80000", "tree": [0, 128, 0]}',
}
NAME_MAPS = {
    "classes.txt": "void\nred car\ntree\n",
    "labelmap.txt": "void:::\nred car:::\ntree:::\n",
    "_classes.csv": "Pixel Value, Class\n0, void\n1, red car\n2, tree\n",
    "id2label.json": '{"2": "tree", "0": "void", "1": "red car"}',
    "classes.json": '["void", "red car", "tree"]',
    "label_map.pbtxt": "".join(f'item {{ id: {n} name: "{x}" }}\n' for n, x in enumerate(["void", "red car", "tree"])),
}


@pytest.mark.parametrize("name, text", COLOUR_MAPS.items(), ids=COLOUR_MAPS)
def test_a_map_nearby_names_the_colours(run, tmp_path, name, text):
    write(tmp_path / name, text)
    converted = run(saved(painted(IDS, BLACK, RED, GREEN)))
    assert same(converted, IDS)
    assert (converted.classes, converted.codes) == ({"void": 0, "red car": 1, "tree": 2}, [])


@pytest.mark.parametrize("name, text", [*NAME_MAPS.items(), ("colours.txt", COLOUR_MAPS["labelmap.txt"])])
def test_a_given_map_names_the_numbers(run, tmp_path, name, text):
    converted = run(saved(IDS), saved(IDS * 2), label_map=write(tmp_path / name, text))
    assert same(converted, IDS)
    assert (converted.classes, converted.codes) == ({"void": 0, "red car": 1, "tree": 2}, ["class-unknown"])


@pytest.mark.parametrize(
    "text, pixels", [("car\ntree\n", IDS), ("car:200,0,0\ntree:0,128,0\n", painted(IDS, BLACK, RED, GREEN))]
)
def test_a_map_without_a_background_counts_from_1(run, tmp_path, text, pixels):
    converted = run(saved(pixels), label_map=write(tmp_path / "names.txt", text))
    assert same(converted, IDS)
    assert (converted.classes, converted.codes) == ({"background": 0, "car": 1, "tree": 2}, ["guess-uncertain"])


def test_a_colour_outside_the_map_skips_its_mask(run, tmp_path):
    label_map = write(tmp_path / "map.txt", "void:0,0,0\ncar:200,0,0\n")
    converted = run(saved(painted(BINARY, BLACK, RED)), saved(painted(IDS, BLACK, RED, GREEN)), label_map=label_map)
    assert same(converted, BINARY)
    assert "map.txt does not name: 0,128,0" in converted.message("mask-colour-unknown")


def test_a_map_can_make_white_a_class_and_a_colour_ignored(run, tmp_path):
    label_map = write(tmp_path / "map.csv", "0,void,0,0,0\n255,edge,128,128,128\n1,cup,255,255,255\n")
    converted = run(saved(blocks(values=(255, 128))), label_map=label_map)
    assert same(converted, blocks(values=(1, 255)))
    assert converted.classes == {"void": 0, "cup": 1}


def test_a_palette_keeps_its_indices_under_a_map_in_another_order(run, tmp_path):
    converted = run(
        with_palette(IDS, BLACK, GREEN, RED), label_map=write(tmp_path / "m.txt", COLOUR_MAPS["labelmap.txt"])
    )
    assert same(converted, IDS)
    assert converted.classes == {"void": 0, "tree": 1, "red car": 2}


def test_a_map_nearby_that_does_not_fit_is_not_used(run, tmp_path):
    write(tmp_path / "classes.txt", "cat\ndog\n")
    write(tmp_path / "labelmap.txt", "void:0,0,0\ncar:200,0\n")
    write(tmp_path / "labels.csv", "0.jpg,cat\n")
    converted = run(saved(IDS * 5))
    assert (converted.classes, converted.codes) == ({"0": 0, "5": 5, "10": 10}, ["labels-passed-over"] * 2)


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("map.txt", "void:0,0,0\ncar:200,0\n", "line 2.*no name with a colour"),
        ("map.txt", "void:0,O,0\ncar:200,0,0\n", "line 1.*no name with a colour"),
        ("map.csv", "name,r,g,b\nvoid,,0,0\n", "line 2: This row needs"),
        ("map.txt", "void:0,0,300\n", "no label map"),
        ("map.json", '{"car": {"id": 1}}', "no label map"),
        ("map.txt", "", "names no class"),
    ],
)
def test_a_broken_map_is_an_error(run, tmp_path, name, text, cause):
    with pytest.raises(StudioError, match=cause):
        run(saved(IDS), label_map=write(tmp_path / name, text))


def test_only_changed_masks_are_decoded_again(job_of, tmp_path, monkeypatch):
    options = ReadOptions.of(job_of(saved(IDS), saved(IDS)))
    parse.parse_labels(options, Progress())
    changed = write(tmp_path / "masks/1.png", saved(IDS * 7))
    decoded = []
    examine = mask_reading.examine_mask
    monkeypatch.setattr(mask_reading, "examine_mask", lambda data: decoded.append(data) or examine(data))
    labels = parse.parse_labels(options, Progress())
    assert decoded == [changed.read_bytes()]
    assert list(labels.classes.own_ids.values()) == [0, 1, 2, 7, 14]
    assert str(changed) in [path for path, _, _ in labels.stamps]


def test_decoding_can_be_cancelled(job_of):
    cancel = Event()
    progress = Progress(lambda event: event.total and cancel.set(), cancel)
    with pytest.raises(Cancelled):
        list(mask_reading.read_masks(job_of(saved(IDS)).label_paths[0], ["0.png"], progress))


def test_a_large_set_shows_its_first_rows_early(job_of, monkeypatch):
    monkeypatch.setattr(parse, "_MANY_MASKS", 2)
    monkeypatch.setattr(parse, "_FIRST_ROWS", 2)
    offered = []
    labels = parse.parse_labels_for_preview(ReadOptions.of(job_of(*[saved(IDS)] * 3)), Progress(), None, offered.append)
    assert [(len(part), part.is_complete) for part in (*offered, labels)] == [(2, False), (3, True)]


@pytest.mark.parametrize(
    "folder, split, count, pixels",
    [
        ("labelformat/voc-masks", "train", 2, {0: 273_413, 1: 35_671, 15: 866, 255: 13_550}),
        ("camvid", "train", 5, {1: 334_340, 7: 0}),
        ("camvid", "test", 3, {12: 0}),
    ],
)
def test_real_sets_convert_unasked(corpus, tmp_path, folder, split, count, pixels):
    report = convert(Job(corpus / folder, output=tmp_path / "out", workers=1))
    masks = list(map(tf_class_mask, tf_records(*(tmp_path / "out").glob(f"{split}-*.tfrecord"))))
    found = Counter(np.concatenate(masks, axis=None).tolist())
    assert (len(masks), {value: found[value] for value in pixels}, codes(report)) == (count, pixels, [])
