import io

import numpy as np
from PIL import Image
from records.foreign import jpeg, write_records

from making import photo
from tfrecord_studio.core import open_records


def test_each_image_is_a_file_of_its_very_bytes(tmp_path):
    [record] = open_records(write_records(tmp_path / "a", [{"left/frames": [jpeg(1), jpeg(2)], "right": jpeg(3)}]))
    assert [record.image_in(slot).as_file() for slot in record.image_slots()] == [jpeg(1), jpeg(2), jpeg(3)]


def test_raw_pixels_are_a_png(tmp_path):
    [record] = open_records(write_records(tmp_path / "a", [{"img_raw": photo().tobytes(), "height": 48, "width": 64}]))
    image = Image.open(io.BytesIO(record.image.as_file()))
    assert image.format == "PNG" and np.array_equal(image, photo())
