"""“Verify with TensorFlow”, and what it said."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from ...core.model.language import tr
from .. import jobs
from ..widgets.notices import Banner
from .session import Session

if TYPE_CHECKING:
    from ...core.training.tensorflow_check import TensorFlowReport


class TensorFlowBanner(Banner):
    """`spoke` has the files, the text and its tone, for the Convert tab's own tick."""

    spoke = Signal(object, str, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def verify(self) -> None:
        if (records := self._session.records) is not None:
            self.tell(tr("TensorFlow is reading them…"), "info")
            self._session.tensorflow.start(
                jobs.verify,
                records.files,
                done=self._take_verdict,
                failed=lambda error: self.tell(str(error), "error"),
            )

    def _take_verdict(self, verdict: "TensorFlowReport") -> None:
        if verdict.problems:
            text = tr(
                "TensorFlow {version} failed {count:time|times}. First: {first}",
                version=verdict.version,
                count=len(verdict.problems),
                first=verdict.problems[0].describe(),
            )
            self.tell(text, "error")
            return
        text = tr(
            "✓ TensorFlow {version} read {records:record|records} and decoded {images:image|images}.",
            version=verdict.version,
            records=verdict.records,
            images=verdict.images,
        )
        self.tell(text, "good")

    def tell(self, text: str, tone: str) -> None:
        self.say(text, tone)
        self.spoke.emit(self._session.paths, text, "good" if tone == "info" else tone)
