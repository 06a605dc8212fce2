"""Reading a file again, after it was checked."""

from pathlib import Path

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..model.source_file import SourceFile
from .limits import ImageError
from .probe import digest_of
from .source import ImageSource, open_images


def read_checked_image(source: ImageSource, name: str, digest: bytes, size: int | None = None) -> bytes:
    """The file's bytes. Raises StudioError if they no longer have this digest. Their `size` only saves time."""
    try:
        data = source.read(name).data if size is None else source.read_again(name, size)
    except (FileNotFoundError, ImageError):
        data = b""
    if digest_of(data) != digest:
        message = tr_lazy("The image has changed since it was checked.")
        raise StudioError(message, "source-changed", source.locate(name))
    return data


def read_unchanged(file: SourceFile, digest: bytes) -> bytes:
    """The same for a mask or a target image."""
    return read_checked_image(open_images(Path(file.folder)), file.name, digest)
