"""read_dataset.py: a short script that reads one set of records with TensorFlow alone."""

from collections import defaultdict
from pathlib import Path

from ..layouts.target_code import literal
from ..model.load_options import LoadOptions
from .dataset_info import DatasetInfo, compression_type
from .preprocessing_code import indented, preprocessing_code

_DEFAULT_SPLIT = "train"
_DEFAULT_BATCH_SIZE = 32
_MAX_NAMES_IN_A_LINE = 2
_SHOW_IMAGES = 'print("images", images.shape, images.dtype.name)'

_SCRIPT = '''\
"""Reads these records with TensorFlow alone. Run it to see one batch, or import load()."""

from pathlib import Path

import tensorflow as tf

FOLDER = {folder}
FILES = {{
{files}
}}
{preprocessing}


def load(split={split}, batch_size={batch_size}, shuffle={shuffle}):
    paths = [str(FOLDER / name) for name in FILES[split]]
{reading}
    if shuffle:  # Before batching, or only the order of whole batches would change.
        dataset = dataset.shuffle(shuffle)
    dataset = dataset.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
    return make_batches(dataset, batch_size).prefetch(tf.data.AUTOTUNE)


if __name__ == "__main__":
    {batch} = next(iter(load()))
{show}
'''


def _file_list(names: list[str]) -> str:
    """A list of file names as code. A whole run of numbered shards is written as a loop."""
    count = len(names)
    if count <= _MAX_NAMES_IN_A_LINE:
        return f"[{', '.join(map(literal, names))}]"
    pattern = names[0].replace(f"00000-of-{count:05}", f"{{number:05}}-of-{count:05}", 1)
    has_braces = "{" in names[0] or "}" in names[0]  # In an f-string, they would be run as code.
    if not has_braces and names == [pattern.format(number=number) for number in range(count)]:
        return f"[f{literal(pattern)} for number in range({count})]"
    entries = indented(f"{literal(name)}," for name in names)
    return f"[\n{entries}\n]"


def _read_files(compressions: dict[str, str]) -> list[str]:
    """Lines that set `dataset` to the records of `paths`. `compressions` has TensorFlow's name for each file's."""
    distinct = set(compressions.values())
    if len(distinct) == 1:
        compression = distinct.pop()
        arguments = f"paths, {literal(compression)}" if compression else "paths"
        return [f"dataset = tf.data.TFRecordDataset({arguments}, num_parallel_reads=4 if shuffle else None)"]
    entries = ", ".join(f"{literal(name)}: {literal(compression)}" for name, compression in compressions.items())
    return [
        f"compression = {{{entries}}}",
        "dataset = tf.data.Dataset.from_tensor_slices((paths, [compression[name] for name in FILES[split]]))",
        "dataset = dataset.flat_map(tf.data.TFRecordDataset)",
    ]


def _relative_name(path: str, folder: Path | None) -> str:
    if folder and Path(path).is_relative_to(folder):
        return Path(path).relative_to(folder).as_posix()
    return path


def reader_code(info: DatasetInfo, load_options: LoadOptions, folder: Path | None) -> str:
    """The script's text. Without `folder`, the files are names beside the script. Epochs and seed are left to its user."""
    splits = defaultdict(list)
    compressions = {}
    for file in info.files:
        name = _relative_name(file.path, folder)
        splits[file.split or _DEFAULT_SPLIT].append(name)
        compressions[name] = compression_type(file.compression)
    return _SCRIPT.format(
        folder=f"Path({literal(str(folder))})" if folder else "Path(__file__).resolve().parent",
        files=indented(f"{literal(split)}: {_file_list(names)}," for split, names in splits.items()),
        preprocessing=preprocessing_code(info, load_options),
        split=literal(_DEFAULT_SPLIT if _DEFAULT_SPLIT in splits else next(iter(splits))),
        batch_size=load_options.batch_size or _DEFAULT_BATCH_SIZE,
        shuffle=load_options.shuffle,
        reading=indented(_read_files(compressions)),
        batch="images, target" if info.target.decode else "images",
        show=indented([_SHOW_IMAGES, info.target.show]),
    )
