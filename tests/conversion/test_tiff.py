"""A TIFF is written as what it is, and what is not kept of it is named."""

import numpy as np
import pytest
from conversion.deep_files import convert_file, ramp, tiff
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from making import encoded, photo, tf_pixels
from tfrecord_studio.core.images.probe import probe_image
from tfrecord_studio.core.images.render import stored_bytes
from tfrecord_studio.core.model.image_info import ImageInfo
from tfrecord_studio.core.model.transform import ResizeOptions

EXTRA_SAMPLES = 338
PHOTOMETRIC = 262
SUBFILE_TYPE = 254
BANDS = ramp(0, 255, 8, np.uint8)
IMAGE = photo()


@pytest.mark.parametrize("options", [{}, {"planar": True, "deflate": True}])
@pytest.mark.parametrize(("bands", "kept"), [(2, 1), (4, 3), (8, 3)])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_bands_that_are_not_alpha_are_left_out_and_named(tmp_path, scale, bands, kept, options):
    data = tiff(BANDS[..., :bands] * scale, tags={EXTRA_SAMPLES: [0] * (bands - kept)}, **options)
    problems, pixels = convert_file(tmp_path, data)
    assert problems["image-partial"].message == f"It has {bands} bands, and the image is made of the first {kept}."
    assert (pixels == BANDS[..., :kept]).all()


def test_alpha_is_found_among_further_bands(tmp_path):
    values = np.dstack([BANDS[..., :4], np.zeros_like(BANDS[..., :1])])
    problems, pixels = convert_file(tmp_path, tiff(values, tags={EXTRA_SAMPLES: [0, 2]}))
    assert "5 bands" in problems["image-partial"].message and (pixels == 255).all()


@pytest.mark.parametrize(
    ("bands", "tags"),
    [
        (4, {EXTRA_SAMPLES: [2]}),
        (4, {EXTRA_SAMPLES: [1]}),
        (4, {}),
        (2, {EXTRA_SAMPLES: [2]}),
        (2, {EXTRA_SAMPLES: [1]}),
    ],
)
def test_a_band_that_is_taken_as_alpha_is_said_to_be_flattened(tmp_path, bands, tags):
    problems, pixels = convert_file(tmp_path, tiff(np.zeros_like(BANDS[..., :bands]), tags=tags))
    assert list(problems) == ["image-converted"] and (pixels == 255).all()
    assert "flattened on white" in problems["image-converted"].message


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(("bands", "dtype"), [(3, np.uint16), (4, np.uint8), (8, np.uint8), (13, np.float32)])
def test_bands_that_name_no_colours_are_skipped_as_such(tmp_path, bands, dtype, planar):
    tags = {PHOTOMETRIC: [1], EXTRA_SAMPLES: [0] * (bands - 1)}
    problems, pixels = convert_file(tmp_path, tiff(ramp(0, 255, bands, dtype), planar=planar, tags=tags))
    assert pixels is None and list(problems) == ["image-multispectral"]
    assert f"has {bands} bands" in problems["image-multispectral"].message


DEEP = ramp(0, 65535, 3)
SKIPPED = {
    "complex numbers": (tiff(DEEP[..., :1].astype(np.float64), tags={339: [6]}), "image-unsupported"),
    "unknown compression": (tiff(DEEP, tags={259: [34887]}), "image-unsupported"),
    "cut": (tiff(DEEP)[:-100], "image-cut"),
    "cut and compressed": (tiff(DEEP, deflate=True)[:-100], "image-cut"),
    "cut before its tags": (encoded(IMAGE, "TIFF", compression="tiff_lzw")[:1000], "image-cut"),
    "wiped": (tiff(DEEP, deflate=True)[:2048].ljust(9000, b"\0"), "image-damaged"),
    "too few strips": (tiff(DEEP, tags={257: [500]}), "image-damaged"),
    "too many pixels": (tiff(DEEP, tags={256: [20000], 257: [20000]}), "image-too-large"),
    "too many bytes": (tiff(DEEP, tags={256: [900000], 277: [60000]}), "image-too-large"),
}


@pytest.mark.parametrize("case", SKIPPED)
def test_a_tiff_that_cannot_be_read_has_its_true_cause(tmp_path, case):
    data, code = SKIPPED[case]
    problems, pixels = convert_file(tmp_path, data)
    assert pixels is None and list(problems) == [code]


@pytest.mark.parametrize("compression", ["raw", "jpeg"])
def test_further_pages_are_named(tmp_path, compression):
    data = encoded(IMAGE, "TIFF", save_all=True, append_images=[photo(seed=1)], compression=compression)
    problems, pixels = convert_file(tmp_path, data)
    assert "only the first is kept" in problems["image-partial"].message
    assert np.abs(pixels - np.asarray(IMAGE, int)).mean() < 6


def test_a_smaller_copy_is_no_further_page(tmp_path):
    overview = IMAGE.reduce(2)
    overview.encoderinfo = {"tiffinfo": {SUBFILE_TYPE: 1}}
    problems, _ = convert_file(tmp_path, encoded(IMAGE, "TIFF", save_all=True, append_images=[overview]))
    assert list(problems) == ["image-converted"]


@pytest.mark.parametrize("options", [{"quality": 80}, {"lossless": True}])
def test_an_animation_says_that_one_frame_is_kept(tmp_path, options):
    problems, _ = convert_file(
        tmp_path, encoded(IMAGE, "WEBP", save_all=True, append_images=[photo(seed=1)], **options)
    )
    assert "Only the first frame is kept" in problems["image-converted"].message


def test_the_bytes_of_a_large_image_do_not_count_as_pixels(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", DEEP[..., 0].size)
    assert isinstance(probe_image(tiff(DEEP, deflate=True)), ImageInfo)


SOUND = [
    tiff(DEEP, deflate=True, predictor=2, tile=16),
    tiff(DEEP.astype(np.float32), ">", planar=True),
    tiff(BANDS[..., :4], tags={EXTRA_SAMPLES: [0]}),
    tiff(BANDS[..., :4], big=True),
]


@given(st.sampled_from(SOUND), st.randoms(use_true_random=False))
def test_whatever_damage_to_the_tags_we_let_through_tensorflow_decodes(data, chance):
    for _ in range(15):
        at = chance.randrange(4, 200)
        damaged = data[:at] + chance.randbytes(1) + data[at + 1 :]
        if isinstance(info := probe_image(damaged, measure=True), ImageInfo) and info.width * info.height < 10**6:
            pixels = tf_pixels({"image/encoded": [stored_bytes(damaged, info, ResizeOptions())]})
            assert pixels.shape == (info.height, info.width, 3)
