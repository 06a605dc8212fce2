"""The file of the model's weights: in a folder that the user names, or in the hub's cache, into which it is fetched."""

import io
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from tqdm import tqdm

from ..model.errors import StudioError
from ..model.findings import MODEL_BYTES, MODEL_NAME
from ..model.language import Text, tr_lazy
from ..model.progress import Progress

# The hub's client reads this when it is imported. It is to ask for the file, and to tell the hub nothing else.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WIDTH = 384
LAYERS = 12
_FILE_NAME = "model.safetensors"
_TENSOR_COUNT = 223
_TELLING_SHAPES = {
    "embeddings.position_embeddings": [1, 1370, WIDTH],
    f"encoder.layer.{LAYERS - 1}.layer_scale2.lambda1": [WIDTH],
}


class ModelUnavailable(StudioError):
    """The weights cannot be fetched or read."""

    def __init__(
        self, message: Text, code: str = "model-unavailable", file: object = None, line: int | None = None
    ) -> None:
        super().__init__(message, code, file, line)


def _checked(file: Path) -> Path:
    """The file, if it holds this model. Raises ModelUnavailable."""
    try:
        with safe_open(file, "numpy") as weights:
            shapes = {name: weights.get_slice(name).get_shape() for name in weights.keys()}  # noqa: SIM118 (no dict)
    except (SafetensorError, OSError) as error:
        raise ModelUnavailable(tr_lazy("“{file}” cannot be read: {cause}", file=file, cause=error)) from error
    if len(shapes) != _TENSOR_COUNT or any(shapes.get(name) != shape for name, shape in _TELLING_SHAPES.items()):
        raise ModelUnavailable(tr_lazy("“{file}” holds another model than {model}.", file=file, model=MODEL_NAME))
    return file


def weights_in(folder: Path) -> Path:
    """The weights in a folder that the user has named. Naming the file itself does too. Raises ModelUnavailable."""
    file = folder if os.path.isfile(folder) else folder / _FILE_NAME
    if not os.path.isfile(file):
        raise ModelUnavailable(tr_lazy("“{folder}” has no file {name}.", folder=folder, name=_FILE_NAME))
    return _checked(file)


def downloaded_weights() -> Path | None:
    """The weights, if they have been fetched before. It asks no server."""
    from huggingface_hub import try_to_load_from_cache

    file = try_to_load_from_cache(MODEL_NAME, _FILE_NAME, revision=REVISION)
    return Path(file) if isinstance(file, str) and os.path.getsize(file) == MODEL_BYTES else None


def _download(progress: Progress) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress.report("download", min(int(self.n), MODEL_BYTES), MODEL_BYTES)

    progress.report("download", 0, MODEL_BYTES)
    try:
        # This fails at once without a connection, where the download would go on trying for half a minute.
        get_hf_file_metadata(hf_hub_url(MODEL_NAME, _FILE_NAME, revision=REVISION), token=False)
        # The model is public, so a token that the user has for other things is not sent.
        # Whatever the cache has is cut off, and must be replaced.
        file = hf_hub_download(
            MODEL_NAME, _FILE_NAME, revision=REVISION, token=False, force_download=True, tqdm_class=Bar
        )
    except StudioError:
        raise
    except Exception as error:  # Each of the hub's transports has errors of its own.
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        message = tr_lazy("The model {model} could not be downloaded: {cause}", model=MODEL_NAME, cause=cause)
        raise ModelUnavailable(message) from error
    return Path(file)


def fetch_weights(folder: Path | None, progress: Progress) -> Path:
    """The weights in `folder`, or else the hub's, which are downloaded once. Raises ModelUnavailable and Cancelled."""
    if folder:
        return weights_in(folder)
    return _checked(downloaded_weights() or _download(progress))
