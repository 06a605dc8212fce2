"""What the window remembers between runs, in one versioned JSON file.

The names of the fields below are the keys of that file, which is a released format.
"""

import logging
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from ..core.model.errors import DECODE_ERRORS, StudioError
from ..core.model.files import write_whole
from ..core.model.folders import config_folder
from ..core.model.job_file import require_value_types
from ..core.model.language import tr_lazy
from ..core.workspace.viewer.overrides import Overrides

SETTINGS_VERSION = 1
_MAX_RECENT = 10
_MAX_SIDE_PX = 10_000


def _settings_path() -> Path:
    return config_folder() / "settings.json"


class Recent(Struct, frozen=True):
    """Something that was opened lately. The `paths` of a dataset are its image folder and then its labels."""

    kind: Literal["dataset", "records", "job"]
    paths: Annotated[tuple[str, ...], Meta(min_length=1)]


class Settings(Struct, dict=True):
    """The user's preferences and history.

    An empty `language` or `theme` follows the system. `geometry` is the window's, as Qt saves it, and `thumbnail_side`
    is in pixels. `recent` has the newest first. `record_choices` has the Viewer's overrides by path, the newest last.
    `model_folder` is where the user keeps the model that finds wrong classes, if that is not downloaded.
    """

    version: int = SETTINGS_VERSION
    language: str = ""
    theme: str = ""
    geometry: bytes = b""
    thumbnail_side: Annotated[int, Meta(ge=0, le=_MAX_SIDE_PX)] = 150
    recent: list[Recent] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    record_choices: dict[str, Overrides] = field(default_factory=dict)
    model_folder: str = ""

    @classmethod
    def load(cls) -> "Settings":
        """The saved settings, or the defaults if there are none or they cannot be read. See `take_load_error`."""
        path = _settings_path()
        try:
            settings = msgspec.json.decode(path.read_bytes(), type=cls)
            require_value_types(settings.options)
        except FileNotFoundError:
            return cls()
        except (OSError, *DECODE_ERRORS) as error:
            logging.getLogger(__name__).warning("Starting with fresh settings, as %s is unreadable: %s", path, error)
            message = tr_lazy("The settings cannot be read, so the defaults are used: {error}", error=error)
            settings = cls()
            vars(settings)["load_error"] = StudioError(message, "file-error", path)  # No field, since those are saved.
        return settings

    def take_load_error(self) -> StudioError | None:
        """Why the saved settings were not used, if they were not. It is given once."""
        error: StudioError | None = vars(self).pop("load_error", None)
        return error

    def save(self) -> None:
        """Write the settings. A failure is only logged."""
        if self.version > SETTINGS_VERSION:  # We would drop what a newer release has stored.
            return
        try:
            indented = msgspec.json.format(msgspec.json.encode(self))
            write_whole(_settings_path(), indented)
        except (OSError, UnicodeEncodeError) as error:  # No reason to keep a window from closing.
            logging.getLogger(__name__).warning("The settings were not saved: %s", error)

    def add_recent(self, item: Recent) -> None:
        """Put an item first. It replaces an earlier one of the same kind and first path."""
        others = [other for other in self.recent if other.kind != item.kind or other.paths[:1] != item.paths[:1]]
        self.recent = [item, *others][:_MAX_RECENT]
