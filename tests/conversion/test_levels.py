"""A 16-bit or float image loses nothing in silence, and `--levels` chooses what is kept of it."""

import base64
import io
import math
import re
import struct
from dataclasses import replace

import numpy as np
import pytest
from conversion.deep_files import convert_file, levelled, netpbm, png, ramp, tiff
from PIL import Image

from making import by_name, codes, encoded, json_here, photo, tf_pixels, tf_records, write
from tfrecord_studio.core import Job, UsageError, check, convert, verify
from tfrecord_studio.core.cli.job_arguments import job_from
from tfrecord_studio.core.cli.parser import build_parser

GREY = ramp(100, 850)
COLOUR = ramp(100, 850, 3)
SIGNED = ramp(-1000, 3000, dtype=np.int16)
SIGNED_COLOUR = ramp(-1000, 3000, 3, np.int16)
FLOAT = ramp(-0.03125, 0.0625, dtype=np.float32)
FLOAT_COLOUR = ramp(-0.03125, 0.0625, 3, np.float32)
OPAQUE = np.full_like(GREY, 65535)


def by_pillow(values, kind, **options):
    return encoded(Image.fromarray(values[..., 0]), kind, **options)


DIM = {
    "grey png": (GREY, png(GREY)),
    "colour png": (COLOUR, png(COLOUR)),
    "grey png with alpha": (GREY, png(np.dstack([GREY, OPAQUE]))),
    "colour png with alpha": (COLOUR, png(np.dstack([COLOUR, OPAQUE]))),
    "pgm": (GREY, netpbm(GREY, 65535)),
    "pgm of 14 bits": (GREY, netpbm(GREY, 16383)),
    "pgm as text": (GREY, netpbm(GREY, 65535, text=True)),
    "ppm": (COLOUR, netpbm(COLOUR, 65535)),
    "pfm": (FLOAT, by_pillow(FLOAT, "PPM")),
    "jpeg 2000": (GREY, by_pillow(GREY, "JPEG2000")),
    "grey tiff": (GREY, by_pillow(GREY, "TIFF")),
    "lzw with differences": (GREY, by_pillow(GREY, "TIFF", compression="tiff_lzw", tiffinfo={317: 2})),
    "float with differences": (FLOAT, by_pillow(FLOAT, "TIFF", compression="tiff_lzw", tiffinfo={317: 3})),
    "packbits": (GREY, by_pillow(GREY, "TIFF", compression="packbits")),
    "colour tiff": (COLOUR, tiff(COLOUR)),
    "colour tiff with alpha": (COLOUR, tiff(np.dstack([COLOUR, OPAQUE]), tags={338: [2]})),
    "planes": (COLOUR, tiff(COLOUR, planar=True)),
    "tiles": (COLOUR, tiff(COLOUR, ">", deflate=True, predictor=2, tile=16)),
    "tiled planes": (COLOUR, tiff(COLOUR, planar=True, tile=16)),
    "big tiff": (COLOUR, tiff(COLOUR, ">", deflate=True, big=True)),
    "signed": (SIGNED, tiff(SIGNED, ">", deflate=True)),
    "signed colour": (SIGNED_COLOUR, tiff(SIGNED_COLOUR, deflate=True, predictor=2)),
    "32 bits": (GREY, tiff(GREY.astype(np.uint32))),
    "float colour": (FLOAT_COLOUR, tiff(FLOAT_COLOUR, ">", deflate=True, predictor=3)),
    "double": (FLOAT, tiff(FLOAT.astype(np.float64))),
}


@pytest.mark.parametrize("case", DIM)
def test_a_dim_image_is_noted_with_its_range_and_those_levels_bring_it_out(tmp_path, case):
    values, data = DIM[case]
    low, high = values.min(), values.max()
    problems, pixels = convert_file(tmp_path, data)
    assert f"from {low:g} to {high:g}." in problems["depth-lost"].message
    assert f"stored as {pixels.min()} to {pixels.max()}," in problems["depth-lost"].message
    assert "--levels" in problems["depth-lost"].remedy

    problems, pixels = convert_file(tmp_path, data, levels=(low, high))
    assert list(problems) == ["image-converted"]
    assert np.array_equal(pixels, levelled(values, low, high))


FULL = ramp(0, 65535, 3)
SPOT = np.pad(np.full((1, 1, 1), 60000, np.uint16), ((1, 200), (1, 200), (0, 0)))
WHOLE_NUMBERS = ramp(0, 3, dtype=np.int32)
FRACTIONS = ramp(-0.01, 1, dtype=np.float32)
BLACK_AND_WHITE = np.where(GREY < 475, 0, 65535).astype(np.uint16)
BORDERED = np.pad(ramp(0, 20000), ((4, 4), (4, 4), (0, 0)), constant_values=65535)
ORDINARY = {
    "16-bit png": (png(FULL), FULL // 256),
    "16-bit tiff": (tiff(FULL), FULL // 256),
    "10-bit ppm": (netpbm(COLOUR, 1023), levelled(COLOUR, 0, 1023)),
    "small numbers in a pgm": (netpbm(WHOLE_NUMBERS, 65535, text=True), WHOLE_NUMBERS),
    "small numbers in 32 bits": (tiff(WHOLE_NUMBERS), WHOLE_NUMBERS),
    "fractions": (tiff(FRACTIONS), (FRACTIONS * 255).clip(0).astype(int)),
    "one bright spot": (png(SPOT), SPOT // 256),
    "black and white": (png(BLACK_AND_WHITE), BLACK_AND_WHITE // 256),
    "a border around a full range": (png(BORDERED), BORDERED // 256),
    "one value": (png(OPAQUE), OPAQUE // 256),
    "no number": (tiff(FLOAT * np.nan), 0),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_an_image_that_survives_8_bits_gains_no_note(tmp_path, case):
    data, expected = ORDINARY[case]
    problems, pixels = convert_file(tmp_path, data)
    assert list(problems) == ["image-converted"]
    assert (pixels == expected).all()


def test_a_hot_pixel_does_not_hide_the_loss(tmp_path):
    values = ramp(100, 850, size=(100, 100))
    values[0, 0] = 65535
    problems, _ = convert_file(tmp_path, png(values))
    assert re.search(r"from 100 to 65535, and nearly all from 10\d to 8\d\d", problems["depth-lost"].message)


@pytest.mark.parametrize(
    ("save", "values", "no_data"),
    [
        (png, ramp(100, 850), 65535),
        (png, ramp(100, 850, 3), 65535),
        (png, ramp(30000, 30700), 0),
        (tiff, ramp(0, 1, dtype=np.float32), np.finfo(np.float32).max),
    ],
)
def test_a_no_data_border_does_not_hide_the_loss(tmp_path, save, values, no_data):
    data = save(np.pad(values, ((4, 4), (4, 4), (0, 0)), constant_values=no_data))
    problems, _ = convert_file(tmp_path, data)
    assert "nearly all from" in problems["depth-lost"].message
    problems, _ = convert_file(tmp_path, data, levels=(values.min(), values.max()))
    assert "depth-lost" not in problems


def test_negative_values_that_turn_black_are_noted(tmp_path):
    problems, _ = convert_file(tmp_path, tiff(ramp(-1, 1, dtype=np.float32)))
    assert problems["depth-lost"].message == "Its values run from -1 to 1. Those below 0 are all stored as black."


@pytest.mark.parametrize("levels", [None, (0, 1)])
def test_nan_is_black_and_infinity_is_clipped(tmp_path, levels):
    values = ramp(0, 1, dtype=np.float32)
    values[1, :3, 0] = [np.nan, np.inf, -np.inf]
    problems, pixels = convert_file(tmp_path, tiff(values), levels=levels)
    assert list(problems) == ["image-converted"]
    assert (pixels[1, :3, 0].tolist(), pixels[-1, -1, 0]) == ([0, 255, 0], 255)


def test_levels_clip_what_is_beyond_them_and_are_noted_if_they_miss_the_image(tmp_path):
    problems, pixels = convert_file(tmp_path, png(GREY), levels=(300, 400.5))
    assert np.array_equal(pixels, levelled(GREY, 300, 400.5))
    assert list(problems) == ["image-converted"] and "300 to 400.5" in problems["image-converted"].message
    problems, _ = convert_file(tmp_path, png(GREY), levels=(1000, 2000))
    assert "stored as 0 to 0" in problems["depth-lost"].message


@pytest.mark.parametrize("options", [{"check": "quick"}, {"resize": (8, 8)}])
def test_every_kind_of_check_notes_the_loss(tmp_path, options):
    problems, _ = convert_file(tmp_path, png(GREY), **options)
    assert "depth-lost" in problems


HALF_CLEAR = np.where(GREY < 475, 0, 65535).astype(np.uint16)
TRANSPARENT = {
    "png": png(np.dstack([GREY, HALF_CLEAR])),
    "png with a clear value": png(np.where(HALF_CLEAR, GREY, 7), [(b"tRNS", struct.pack(">H", 7))]),
    "tiff": tiff(np.dstack([GREY, HALF_CLEAR]), tags={338: [2]}),
}


@pytest.mark.parametrize("case", TRANSPARENT)
def test_transparent_parts_are_white_whatever_the_levels(tmp_path, case):
    problems, pixels = convert_file(tmp_path, TRANSPARENT[case], levels=(100, 850))
    assert np.array_equal(pixels, np.where(HALF_CLEAR, levelled(GREY, 100, 850), 255))
    assert "flattened on white" in problems["image-converted"].message


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "PPM"])
def test_levels_leave_8_bit_images_alone(tmp_path, kind):
    data = encoded(photo(), kind)
    convert_file(tmp_path, data)
    plain = tf_records(tmp_path / "out")
    convert_file(tmp_path, data, levels=(10, 20))
    assert tf_records(tmp_path / "out") == plain


@pytest.fixture
def dim_job(tmp_path):
    write(tmp_path / "in" / "cat" / "a.png", png(GREY))
    write(tmp_path / "in" / "dog" / "b.tif", tiff(COLOUR))
    return Job(tmp_path / "in", output=tmp_path / "out", levels=(100, 850))


def test_raw_pixels_follow_the_levels(dim_job):
    convert(replace(dim_job, layout="raw"))
    record = by_name(tf_records(dim_job.output))["dog/b.tif"]
    assert record["img_raw"] == [levelled(COLOUR, 100, 850).astype(np.uint8).tobytes()]


def test_verifying_takes_the_levels_from_the_manifest_unless_others_are_given(dim_job):
    convert(dim_job)
    assert verify(dim_job.output, Job(dim_job.images)).verified
    assert codes(verify(dim_job.output, Job(dim_job.images, levels=(0, 4095)))) == ["record-differs"] * 2
    (dim_job.output / "manifest.json").unlink()
    assert verify(dim_job.output, dim_job).verified


def test_a_cached_check_follows_the_levels(dim_job):
    plain = replace(dim_job, levels=None)
    assert [codes(check(job)).count("depth-lost") for job in (plain, dim_job, plain)] == [2, 0, 2]


@pytest.mark.parametrize(("levels", "kept_shards"), [((100, 850), 2), ((0, 1000), 0)])
def test_resuming_keeps_only_shards_of_the_same_levels(dim_job, levels, kept_shards):
    job = replace(dim_job, shards=2, shuffle=False)

    def interrupt(event):
        if event.stage == "publish":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        convert(job, progress=interrupt)
    report = convert(replace(job, levels=levels, resume=True))
    assert report.resumed_shards == kept_shards
    assert np.array_equal(tf_pixels(by_name(tf_records(job.output))["cat/a.png"]), levelled(GREY, *levels))


def test_the_command_takes_a_negative_level_and_its_report_shows_the_result(dim_job, tmp_path):
    page = tmp_path / "report.html"
    status, _ = json_here("convert", dim_job.images, "-o", dim_job.output, "--levels", "-0.5:850", "--report", page)
    assert status == 0
    assert np.array_equal(tf_pixels(by_name(tf_records(dim_job.output))["cat/a.png"]), levelled(GREY, -0.5, 850))
    thumbnails = re.findall(r"base64,([\w+/=]+)", page.read_text(encoding="utf-8"))
    assert thumbnails
    assert all(np.asarray(Image.open(io.BytesIO(base64.b64decode(one)))).max() > 200 for one in thumbnails)


@pytest.mark.parametrize("typed", ["5", "1:2:3", "a:b", ":9", "9:1", "3:3", "nan:1", "0:inf", "-1e308:1e308"])
def test_impossible_levels_are_wrong_usage(typed):
    with pytest.raises(UsageError, match="--levels takes"):
        job_from(build_parser().parse_args(["check", ".", "--levels", typed]))


@pytest.mark.parametrize("levels", [5, "09", "0:9", (1,), (None, 2), (0, math.inf), (0, 10**400)])
def test_a_job_refuses_impossible_levels(levels):
    with pytest.raises(UsageError, match="--levels takes"):
        Job(".", levels=levels)
