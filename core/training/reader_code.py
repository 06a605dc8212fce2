"""read_dataset.py: a short script that reads one set of records with TensorFlow alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..layouts.target_code import literal
from ..model.load_options import DEFAULT_SHUFFLE, LoadOptions
from ..model.sample import DEFAULT_SPLIT
from .dataset_info import DatasetInfo, InputFile, compression_type
from .preprocessing_code import indented, preprocessing_code

_DEFAULT_BATCH_SIZE = 32
_MAX_NAMES_IN_A_LINE = 2
_SHOW_IMAGES = 'print("images", images.shape, images.dtype.name)'
_DEFAULT_TRAINING_SIZE = (224, 224)
_MAX_LISTED_ID = 100_000
_LINE_CHARACTERS = 110

_HEAD = '''\
"""Reads these records with TensorFlow alone. Run it to see one batch, or import load()."""

from pathlib import Path

import tensorflow as tf

FOLDER = {folder}
FILES = {{
{files}
}}
COUNTS = {{{counts}}}
CLASS_NAMES = {class_names}
'''

_TRAINING = """\
{preprocessing}


def load(split={split}, batch_size={batch_size}, shuffle={shuffle}):
{reading}
    dataset = dataset.map(parse, num_parallel_calls=tf.data.AUTOTUNE)
    return make_batches(dataset, batch_size).prefetch(tf.data.AUTOTUNE)


{features}if __name__ == "__main__":
    {batch} = next(iter(load()))
{show}
"""

_FEATURES = """\
{parsing}


def {name}(split={split}, batch_size={batch_size}, shuffle=0):
{reading}
    return dataset.batch(batch_size).map(parse_features, num_parallel_calls=tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)


"""

_SHOW_FEATURES = """\
if __name__ == "__main__":
    batch = next(iter(load()))
    print(tf.nest.map_structure(lambda tensor: f"{tensor.dtype.name} {tensor.shape}", batch))
"""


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


def _class_names(class_ids: Mapping[str, int]) -> str:
    """As code: a list by id, with an empty name where an id is unused. Ids that no list should reach give a dict."""
    names = {class_id: name for name, class_id in class_ids.items()}
    if all(0 <= class_id <= _MAX_LISTED_ID for class_id in names):
        opening, closing = "[]"
        entries = [literal(names.get(class_id, "")) for class_id in range(max(names, default=-1) + 1)]
    else:
        opening, closing = "{}"
        entries = [f"{class_id}: {literal(name)}" for class_id, name in sorted(names.items())]
    lines = [""]
    for entry in entries:
        if lines[-1] and len(lines[-1]) + len(entry) > _LINE_CHARACTERS - len("CLASS_NAMES = "):
            lines.append("")
        lines[-1] += f"{entry}, "
    body = lines[0].removesuffix(", ") if len(lines) == 1 else f"\n{indented(map(str.rstrip, lines))}\n"
    return opening + body + closing


class _Files:
    """What a script says of its files. Without `folder`, they are beside the script, and their paths start with `beside`."""

    def __init__(self, files: Iterable[InputFile], folder: Path | None, beside: Path | None) -> None:
        self._folder = folder
        self._names: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()
        compressions = {}
        for file in files:
            name = _relative_name(file.path, folder or beside)
            self._names[file.split or DEFAULT_SPLIT].append(name)
            self._counts[file.split or DEFAULT_SPLIT] += file.records
            compressions[name] = compression_type(file.compression)
        self.split = literal(DEFAULT_SPLIT if DEFAULT_SPLIT in self._names else next(iter(self._names)))
        self.reading = indented(
            [
                "paths = [str(FOLDER / name) for name in FILES[split]]",
                *_read_files(compressions),
                "if shuffle:  # Before batching, or only the order of whole batches would change.",
                "    dataset = dataset.shuffle(shuffle)",
            ]
        )

    def head(self, class_ids: Mapping[str, int]) -> str:
        return _HEAD.format(
            folder=f"Path({literal(str(self._folder))})" if self._folder else "Path(__file__).resolve().parent",
            files=indented(f"{literal(split)}: {_file_list(names)}," for split, names in self._names.items()),
            counts=", ".join(f"{literal(split)}: {count}" for split, count in self._counts.items()),
            class_names=_class_names(class_ids),
        )

    def features(self, parsing: str, name: str) -> str:
        return _FEATURES.format(
            parsing=parsing, name=name, split=self.split, batch_size=_DEFAULT_BATCH_SIZE, reading=self.reading
        )


def default_load_options(info: DatasetInfo) -> LoadOptions:
    can_be_batched = info.image.size or info.target.batch_any_size
    return LoadOptions(size=None if can_be_batched else _DEFAULT_TRAINING_SIZE, shuffle=DEFAULT_SHUFFLE)


def reader_code(
    info: DatasetInfo, load_options: LoadOptions, folder: Path | None, parsing: str = "", beside: Path | None = None
) -> str:
    """The script's text. Epochs and seed are left to its user. With the `parsing` of all keys, it has `load_features` too."""
    files = _Files(info.files, folder, beside)
    return files.head(info.class_ids) + _TRAINING.format(
        preprocessing=preprocessing_code(info, load_options),
        split=files.split,
        batch_size=load_options.batch_size or _DEFAULT_BATCH_SIZE,
        shuffle=load_options.shuffle,
        reading=files.reading,
        features=parsing and files.features(parsing, "load_features"),
        batch="images, target" if info.target.decode else "images",
        show=indented([_SHOW_IMAGES, info.target.show]),
    )


def features_reader_code(
    inputs: Iterable[InputFile], class_ids: Mapping[str, int], folder: Path | None, parsing: str, beside: Path | None
) -> str:
    """A script whose `load` gives all keys as they are stored."""
    files = _Files(inputs, folder, beside)
    return files.head(class_ids) + files.features(parsing, "load") + _SHOW_FEATURES
