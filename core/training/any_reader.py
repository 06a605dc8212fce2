"""The reading script for any records. Those that can be trained on get the training pipeline too."""

from collections.abc import Mapping
from pathlib import Path

from ..model.errors import StudioError
from ..model.load_options import LoadOptions
from ..recordset.key_shapes import KeyShape
from ..recordset.record_set import RecordFile
from .feature_code import feature_code
from .inference import class_ids_of, infer_dataset_info, input_files
from .reader_code import default_load_options, features_reader_code, reader_code


def any_reader_code(
    files: list[RecordFile],
    shapes: Mapping[str, KeyShape],
    folder: Path | None,
    load_options: LoadOptions | None = None,
) -> str:
    """`shapes` are those of all the files' records. Without `folder`, the script is to lie beside the files."""
    parsing = feature_code(shapes, sum(file.records for file in files))
    beside = None if folder else files[0].path.parent
    try:
        info = infer_dataset_info(files)
        return reader_code(info, load_options or default_load_options(info), folder, parsing, beside)
    except StudioError:  # They hold no images, or none that one pipeline can decode. The Training page says which.
        return features_reader_code(input_files(files), class_ids_of(files), folder, parsing, beside)
