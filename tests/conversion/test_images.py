"""Whatever we write, TensorFlow decodes with the right colours; what we skip has its own cause."""

import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from making import by_name, codes, encoded, exif, photo, tf_pixels, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.images.probe import probe_image
from tfrecord_studio.core.images.render import stored_bytes
from tfrecord_studio.core.model.image_info import ImageInfo
from tfrecord_studio.core.model.transform import ResizeOptions

IMAGE = photo()
JPEG, PNG = encoded(IMAGE, quality=95), encoded(IMAGE, "PNG")
GREY = IMAGE.convert("L")
PALETTE = IMAGE.quantize(64)


def chunk(kind, body, checksum=None):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", checksum or zlib.crc32(kind + body))


def png(width, height, rows, interlace=0):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlace))
    return PNG[:8] + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def with_orientation(image, orientation):
    return encoded(image, exif=exif(orientation), quality=95)


def convert_one(tmp_path, data, **options):
    """Beside a sound image, so that the job has something to write."""
    write_photos(tmp_path / "in" / "dog", ["sound.jpg"])
    write(tmp_path / "in" / "cat" / "a.jpg", data)
    report = convert(Job(tmp_path / "in", output=tmp_path / "out", **options))
    return report, by_name(tf_records(tmp_path / "out")).get("cat/a.jpg")


def distance(record, image):
    return np.abs(tf_pixels(record).astype(int) - np.asarray(image.convert("RGB"))).mean()


UNCHANGED = {
    "jpeg": (JPEG, "jpeg", IMAGE),
    "grey jpeg": (encoded(GREY), "jpeg", GREY),
    "progressive": (encoded(IMAGE, progressive=True, quality=95), "jpeg", IMAGE),
    "trailing bytes": (JPEG + b"junk", "jpeg", IMAGE),
    "png named jpg": (PNG, "png", IMAGE),
    "opaque rgba": (encoded(IMAGE.convert("RGBA"), "PNG"), "png", IMAGE),
    "palette png": (encoded(PALETTE, "PNG"), "png", PALETTE),
    "one bit": (encoded(GREY.convert("1"), "PNG"), "png", GREY.convert("1")),
    "interlaced": (png(2, 2, b"\0\x09" * 2 + b"\0\x09\x09", 1), "png", Image.new("L", (2, 2), 9)),
}
REPAIRED = {
    "cmyk": (encoded(IMAGE.convert("CMYK"), quality=95), "jpeg", IMAGE),
    "stray bytes": (JPEG[:20] + b"\1\2\3" + JPEG[20:], "jpeg", IMAGE),
    "padding before the end": (JPEG[:-2] + bytes(40) + JPEG[-2:], "jpeg", IMAGE),
    "jfif version": (JPEG[:11] + b"\7" + JPEG[12:], "jpeg", IMAGE),
    "only the end marker lost": (JPEG[:-2], "jpeg", IMAGE),
    "lossy webp": (encoded(IMAGE, "WEBP", quality=100), "jpeg", IMAGE),
    "lossless webp": (encoded(IMAGE, "WEBP", lossless=True), "png", IMAGE),
    "avif": (encoded(IMAGE, "AVIF", quality=100, subsampling="4:4:4"), "jpeg", IMAGE),
    "palette bmp": (encoded(PALETTE, "BMP"), "png", PALETTE),
    "gif": (encoded(PALETTE, "GIF", save_all=True, append_images=[GREY]), "png", PALETTE),
    "tiff": (encoded(IMAGE, "TIFF"), "png", IMAGE),
    "16-bit grey": (encoded(Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257), "PNG"), "png", GREY),
    "bad text chunk": (PNG[:33] + chunk(b"tEXt", b"a\0b", 1) + PNG[33:], "png", IMAGE),
}
SKIPPED = {
    "empty": (b"", "image-empty"),
    "web page": (b"<!DOCTYPE html><html></html>", "image-not-picture"),
    "cut jpeg": (JPEG[: len(JPEG) // 2], "image-cut"),
    "cut in the header": (JPEG[:100], "image-cut"),
    "cut, with an end marker": (JPEG[: len(JPEG) // 2] + b"\xff\xd9", "image-damaged"),
    "tail wiped": (JPEG[:1200].ljust(len(JPEG) * 3, b"\0") + b"\xff\xd9", "image-damaged"),
    "bytes removed": (JPEG[:900] + JPEG[1400:], "image-damaged"),
    "cut png": (PNG[:-2], "image-cut"),
    "flipped png bit": (PNG[:100] + bytes([PNG[100] ^ 1]) + PNG[101:], "image-damaged"),
    "too few rows": (png(2, 2, b"\0ab"), "image-damaged"),
    "bad filter": (png(2, 1, b"\7ab"), "image-damaged"),
    "too many pixels": (png(24000, 24000, b"\0"), "image-too-large"),
    "cut bmp": (encoded(IMAGE, "BMP")[:2000], "image-cut"),
}


@pytest.mark.parametrize("case", UNCHANGED)
def test_sound_images_are_stored_byte_for_byte(tmp_path, case):
    data, kind, looks = UNCHANGED[case]
    report, record = convert_one(tmp_path, data)
    assert (record["image/encoded"], record["image/format"], codes(report)) == ([data], [kind.encode()], [])
    assert distance(record, looks) < 5


@pytest.mark.parametrize("case", REPAIRED)
def test_other_images_are_repaired_to_the_right_colours(tmp_path, case):
    data, kind, looks = REPAIRED[case]
    report, record = convert_one(tmp_path, data)
    assert (record["image/format"], codes(report)) == ([kind.encode()], ["image-converted"])
    assert distance(record, looks) <= (0 if kind == "png" else 6)


@pytest.mark.parametrize("case", SKIPPED)
def test_bad_images_are_skipped_by_name_with_their_cause(tmp_path, case):
    data, code = SKIPPED[case]
    report, record = convert_one(tmp_path, data)
    assert (record, report.total, report.written, report.skipped) == (None, 2, 1, 1)
    assert [(one.code, one.image) for one in report.problems if one.action == "skipped"] == [(code, "cat/a.jpg")]


def test_black_text_on_a_transparent_png_is_black_on_white(tmp_path):
    image = Image.new("RGBA", (20, 10), (0, 0, 0, 0))
    ImageDraw.Draw(image).rectangle((0, 0, 5, 5), "black")
    pixels = tf_pixels(convert_one(tmp_path, encoded(image, "PNG"))[1])
    assert (pixels[2, 2].tolist(), pixels[8, 15].tolist()) == ([0, 0, 0], [255, 255, 255])


def test_an_all_black_raw_image_keeps_every_zero(tmp_path):
    _, record = convert_one(tmp_path, encoded(Image.new("RGB", (30, 30))), layout="raw", resize=(227, 227))
    assert record["img_raw"] == [bytes(154_587)]


def test_the_quick_check_says_so_and_still_sees_a_cut(tmp_path):
    report, _ = convert_one(tmp_path, JPEG[: len(JPEG) // 2], check="quick")
    assert {"check-quick", "image-cut"} <= set(codes(report))


def test_a_reduced_decode_stays_within_two_levels_of_a_full_one_and_is_as_strict(tmp_path):
    grain = np.random.default_rng(0).integers(-20, 20, (1203, 1605, 3))
    data = encoded(Image.fromarray((np.asarray(photo(1605, 1203)) + grain).clip(0, 255).astype(np.uint8)), quality=93)
    write(tmp_path / "in" / "cat" / "cut.jpg", data[: len(data) // 2] + b"\xff\xd9")
    report, record = convert_one(tmp_path, data, layout="raw", resize=(100, 100))
    with Image.open(tmp_path / "in" / "cat" / "a.jpg") as image:
        full = np.asarray(image.resize((100, 100), Image.Resampling.BICUBIC)).ravel()
    assert np.abs(np.frombuffer(record["img_raw"][0], np.uint8).astype(int) - full).mean() < 2
    assert codes(report) == ["image-damaged"]
    assert record["img_raw"][0] == stored_bytes(data, probe_image(data), ResizeOptions((100, 100), raw=True))


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_reduced_decode_of_a_turned_photo_does_not_shift_it(orientation):
    data = with_orientation(photo(1201, 1001), orientation)
    full = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).resize((40, 40), Image.Resampling.BICUBIC)
    reduced = np.frombuffer(stored_bytes(data, probe_image(data), ResizeOptions((40, 40), raw=True)), np.uint8)
    assert np.abs(reduced.astype(int) - np.asarray(full).ravel()).mean() < 1


def test_a_heic_photo_is_converted_upright(tmp_path):
    pillow_heif = pytest.importorskip("pillow_heif")
    path = tmp_path / "photo.heic"
    pillow_heif.from_pillow(IMAGE).save(
        path, quality=100, exif=Image.open(write(tmp_path / "t.jpg", with_orientation(IMAGE, 6))).info["exif"]
    )
    report, record = convert_one(tmp_path, path.read_bytes())
    assert (record["image/format"], codes(report)) == ([b"jpeg"], ["image-converted"])
    assert distance(record, IMAGE.transpose(Image.Transpose.ROTATE_270)) < 8


@given(st.sampled_from([JPEG, PNG, UNCHANGED["progressive"][0], REPAIRED["gif"][0]]), st.randoms(use_true_random=False))
def test_whatever_damage_we_let_through_tensorflow_decodes(data, chance):
    for _ in range(15):
        at = chance.randrange(len(data))
        damaged = data[:at] + chance.randbytes(chance.randrange(4)) + data[at + chance.randrange(4) :]
        if isinstance(info := probe_image(damaged), ImageInfo) and info.width * info.height < 10**6:
            pixels = tf_pixels({"image/encoded": [stored_bytes(damaged, info, ResizeOptions())]})
            assert pixels.shape == (info.height, info.width, 3)


def test_real_odd_and_turned_photos(corpus, tmp_path):
    for folder, sizes in (("exif", {(1800, 1200)}), ("odd-jpeg", {(250, 400), (111, 300), (256, 256), (180, 320)})):
        report = convert(Job(corpus / folder, output=tmp_path / folder, label_pattern="^(.)"))
        assert report.skipped == 0
        assert {tf_pixels(record).shape[:2] for record in tf_records(tmp_path / folder)} == sizes
