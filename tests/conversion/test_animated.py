"""An animated image is noted, since training sees only its first frame."""

import pytest
from conversion.deep_files import convert_file

from making import encoded, photo, tf_records


def animated(kind):
    return encoded(photo(), kind, save_all=True, append_images=[photo(seed=1)])


@pytest.mark.parametrize("check", ["full", "quick"])
def test_an_animated_png_is_noted_and_stored_as_it_is(tmp_path, check):
    data = animated("PNG")
    problems, _ = convert_file(tmp_path, data, check=check, strict=True)
    assert list(problems) == ["image-partial"] and "first frame" in problems["image-partial"].message
    assert [data] in [record["image/encoded"] for record in tf_records(tmp_path / "out")]


def test_an_animation_that_is_converted_is_noted_once(tmp_path):
    problems, _ = convert_file(tmp_path, animated("GIF"))
    assert list(problems) == ["image-converted"]
    assert "Only the first frame is kept" in problems["image-converted"].message
