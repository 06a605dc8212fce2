import io
import pickle

import numpy as np
import pytest
from PIL import Image
from records.foreign import jpeg, write_records

from making import photo
from tfrecord_studio.core import open_records
from tfrecord_studio.core.recordset.image_source import RecordImages


def test_each_image_is_a_file_of_its_very_bytes_in_any_process(tmp_path):
    records = open_records(write_records(tmp_path / "a", [{"left/frames": [jpeg(1), jpeg(2)], "right": jpeg(3)}]))
    source = RecordImages(records)
    names = [source.name_of(records[0], slot) for slot in records[0].image_slots()]
    copy = pickle.loads(pickle.dumps(source))
    assert [copy.read(name).data for name in names] == [jpeg(1), jpeg(2), jpeg(3)]
    assert copy.stamp(names[0])[0] == len(jpeg(1))
    assert str(tmp_path / "a") in copy.locate(names[0])


def test_raw_pixels_are_a_png(tmp_path):
    records = open_records(write_records(tmp_path / "a", [{"img_raw": photo().tobytes(), "height": 48, "width": 64}]))
    image = Image.open(io.BytesIO(RecordImages(records).read("0/img_raw/0").data))
    assert image.format == "PNG" and np.array_equal(image, photo())


@pytest.mark.parametrize("name", ["1/image/0", "0/image/1", "0/label/0", "a.jpg"])
def test_a_name_that_no_image_has_is_not_found(tmp_path, name):
    records = open_records(write_records(tmp_path / "a", [{"image": jpeg(), "label": 1}]))
    with pytest.raises(FileNotFoundError):
        RecordImages(records).read(name)
