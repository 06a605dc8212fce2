"""The window's preview and its records follow the levels."""

import numpy as np
from PIL import Image

from making import codes, encoded, tf_pixels, tf_records, write


def brightest(thumbnail):
    image = thumbnail.image
    return image.pixelColor(image.width() - 1, image.height() - 1).red()


def test_typed_levels_brighten_the_preview_and_the_records(user, tmp_path):
    values = np.linspace(100, 850, 48 * 64).reshape(48, 64)
    write(tmp_path / "in" / "cat" / "a.png", encoded(Image.fromarray(values.astype(np.uint16)), "PNG"))
    write(tmp_path / "in" / "dog" / "b.tif", encoded(Image.fromarray((values / 3 - 40).astype(np.float32)), "TIFF"))
    view = user.pick(tmp_path / "in")
    assert "depth-lost" in codes(view) and view.covering_levels == (-6.66667, 850)
    assert brightest(user.thumbnail("previewGrid")) == 3

    edit = user.convert.options.reading.editors["levels"].widget.lineEdit()
    edit.setText("-6.66667:850")
    edit.editingFinished.emit()
    view = user.settle()
    assert "depth-lost" not in codes(view) and view.covering_levels is None
    user.wait(lambda: brightest(user.thumbnail("previewGrid")) == 255)
    report = user.write()
    assert max(tf_pixels(record).max() for record in tf_records(report.files[0].path)) == 255
