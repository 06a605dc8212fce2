"""Workers on a Dask cluster that shares our file system."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

from ..model.errors import StudioError
from ..model.language import Text, tr_lazy
from .pool import Workers

_SECONDS_TO_CONNECT = 5
# A shard's bytes depend on these.
_LIBRARIES = "tfrecord-studio", "pillow", "simplejpeg", "protobuf", "zlib-ng"


def library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _LIBRARIES}


def _survey(paths: list[str]) -> tuple[dict[str, str], list[str]]:
    return library_versions(), [path for path in paths if not os.path.exists(path)]


def _refuse(message: Text) -> StudioError:
    return StudioError(message, "cluster-unusable")


@contextmanager
def join_cluster(workers: Workers, address: str, shared: list[Path]) -> Iterator[None]:
    """Send the units to the cluster, once each of its workers has our versions and sees the `shared` paths."""
    try:
        import distributed
    except ImportError as error:
        raise _refuse(tr_lazy("A cluster needs Dask: install TFRecord Studio with the extra “cluster”.")) from error
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _refuse(tr_lazy("No Dask scheduler answers at {address}.", address=address)) from error
    with client:
        try:
            surveys: Mapping[str, Any] = client.run(_survey, [str(path) for path in shared])
        except Exception as error:  # Whatever a worker raised on loading our code.
            raise _refuse(tr_lazy("A worker cannot run TFRecord Studio: {error}", error=error)) from error
        if not surveys:
            raise _refuse(tr_lazy("The scheduler at {address} has no workers.", address=address))
        for worker, (versions, unseen) in surveys.items():
            if unseen:
                raise _refuse(tr_lazy("The worker {worker} cannot see {path}.", worker=worker, path=unseen[0]))
            if versions != library_versions():
                raise _refuse(
                    tr_lazy("The worker {worker} has other versions: {versions}", worker=worker, versions=versions)
                )
        executor = client.get_executor(pure=False)
        workers.use(executor, sum(client.nthreads().values()), dask.KilledWorker)
        try:
            yield
        finally:
            executor.shutdown(wait=False)
