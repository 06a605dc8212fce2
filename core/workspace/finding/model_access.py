"""Where the window gets the model from. Both tabs share this."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass
class ModelAccess:
    """The `folder` that the user has chosen, if any, and whether they have agreed to the download."""

    folder: Path | None = None
    may_download: bool = False

    @property
    def is_settled(self) -> bool:
        """Whether the model can be used without asking."""
        from ...findings.weights import downloaded_weights

        if self.folder:
            return os.path.exists(self.folder)
        return self.may_download or downloaded_weights() is not None

    def allow_download(self) -> None:
        self.folder = None
        self.may_download = True
