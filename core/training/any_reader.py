"""The reading script for any records. Those that can be trained on get the training pipeline too."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from ..model.errors import StudioError
from ..model.load_options import LoadOptions
from ..recordset.key_shapes import KeyShape
from ..recordset.record_set import RecordFile
from .feature_code import feature_code
from .inference import infer_dataset_info, input_files
from .reader_code import default_load_options, features_reader_code, reader_code


def any_reader_code(
    files: list[RecordFile],
    shapes: Mapping[str, KeyShape],
    class_ids: Mapping[str, int],
    folder: Path | None,
    load_options: LoadOptions | None = None,
) -> str:
    """`shapes` are those of all the files' records. Without `folder`, the script is to lie beside the files."""
    parsing = feature_code(shapes, sum(file.records for file in files))
    beside = None if folder else files[0].path.parent
    if not _lacks_a_corner(files[0], shapes):
        # Unless they hold no images, or none that one pipeline can decode. The Training page says which.
        with suppress(StudioError):
            info = replace(infer_dataset_info(files), class_ids=dict(class_ids))
            return reader_code(info, load_options or default_load_options(info), folder, parsing, beside)
    return features_reader_code(input_files(files), dict(class_ids), folder, parsing, beside)


def _lacks_a_corner(file: RecordFile, shapes: Mapping[str, KeyShape]) -> bool:
    boxes = file.schema.boxes
    return boxes is not None and len({key in shapes for key in boxes.corner_keys}) > 1
