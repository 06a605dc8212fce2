"""What the window remembers between runs, in one versioned JSON file."""

import logging
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from ..core.model.files import write_whole
from ..core.model.folders import config_folder

SETTINGS_VERSION = 1
_RECENT = 10
_REMEMBERED_FILES = 100


class Recent(Struct, frozen=True):
    """For "dataset", the image folder and then its labels."""

    kind: Literal["dataset", "records", "job"]
    paths: tuple[str, ...]


class RecordChoices(Struct):
    raw_shape: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    label_map: str | None = None


class Settings(Struct):
    """An empty `language` or `theme` follows the system."""

    version: int = SETTINGS_VERSION
    language: str = ""
    theme: str = ""
    geometry: bytes = b""
    thumbnail_side: int = 150
    recent: list[Recent] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    record_choices: dict[str, RecordChoices] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Settings":
        path = config_folder() / "settings.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except FileNotFoundError:
            return cls()
        except (OSError, msgspec.DecodeError) as error:
            logging.getLogger(__name__).warning("Starting with fresh settings, as %s is unreadable: %s", path, error)
            return cls()

    def save(self) -> None:
        if self.version > SETTINGS_VERSION:  # We would drop what a newer release has stored.
            return
        try:
            write_whole(config_folder() / "settings.json", msgspec.json.format(msgspec.json.encode(self)))
        except (OSError, UnicodeEncodeError) as error:  # No reason to keep a window from closing.
            logging.getLogger(__name__).warning("The settings were not saved: %s", error)

    def add_recent(self, item: Recent) -> None:
        others = (other for other in self.recent if (other.kind, other.paths[:1]) != (item.kind, item.paths[:1]))
        self.recent = [item, *others][:_RECENT]

    def remember_choices(self, path: str, choices: RecordChoices) -> None:
        others = [pair for pair in self.record_choices.items() if pair[0] != path]
        self.record_choices = dict([*others[1 - _REMEMBERED_FILES :], (path, choices)])
