"""Workers on a Dask cluster that shares our file system."""

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from ..model.errors import StudioError
from ..model.language import Text, tr_lazy
from .pool import Workers

_SECONDS_TO_CONNECT = 5
# A shard's bytes depend on these.
_LIBRARIES = ("tfrecord-studio", "pillow", "simplejpeg", "protobuf", "zlib-ng", "imagecodecs", "pycocotools")


@cache
def library_versions() -> dict[str, str]:
    """The installed versions of the libraries that decide what a shard holds."""
    return {name: metadata.version(name) for name in _LIBRARIES}


def _inspect_worker(paths: list[str]) -> tuple[dict[str, str], list[str]]:
    """Runs on a worker, and returns its library versions and those of `paths` that it cannot see."""
    missing_paths = [path for path in paths if not os.path.exists(path)]
    return library_versions(), missing_paths


def _cluster_error(message: Text) -> StudioError:
    return StudioError(message, "cluster-unusable")


def _import_dask() -> Any:
    try:
        import distributed
    except ImportError as error:
        message = tr_lazy("A cluster needs Dask: install TFRecord Studio with the extra “cluster”.")
        raise _cluster_error(message) from error
    return distributed


def _require_usable_workers(client: Any, address: str, shared_paths: list[Path]) -> None:
    """Raise StudioError unless there are workers, and each has our versions and sees `shared_paths`."""
    try:
        replies = client.run(_inspect_worker, [str(path) for path in shared_paths])
    except Exception as error:  # Whatever a worker raised on loading our code.
        raise _cluster_error(tr_lazy("A worker cannot run TFRecord Studio: {error}", error=error)) from error
    if not replies:
        raise _cluster_error(tr_lazy("The scheduler at {address} has no workers.", address=address))
    for worker, (versions, missing_paths) in replies.items():
        if missing_paths:
            message = tr_lazy("The worker {worker} cannot see {path}.", worker=worker, path=missing_paths[0])
            raise _cluster_error(message)
        if versions != library_versions():
            message = tr_lazy("The worker {worker} has other versions: {versions}", worker=worker, versions=versions)
            raise _cluster_error(message)


@contextmanager
def join_cluster(workers: Workers, address: str, shared_paths: list[Path]) -> Iterator[None]:
    """Within this context, `workers` sends its units to the cluster at `address`. Raises StudioError if it cannot."""
    dask = _import_dask()
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise _cluster_error(tr_lazy("No Dask scheduler answers at {address}.", address=address)) from error
    with client:
        executor = client.get_executor(pure=False)
        try:
            _require_usable_workers(client, address, shared_paths)
            thread_count = sum(client.nthreads().values())
            workers.use(executor, size=thread_count, crash_error=dask.KilledWorker)
            yield
        except Exception as error:  # Dask has a different one for each call that finds the scheduler gone.
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            message = tr_lazy(
                "The Dask scheduler at {address} was lost. Resume[[ (--resume)]] keeps the finished shards.",
                address=address,
            )
            raise _cluster_error(message) from error
        finally:
            executor.shutdown(wait=False)
