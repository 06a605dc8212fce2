"""The rival readings of a label file, each drawn on the same few images, for the user to choose one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ...core.model.rivals import Rival, Tie, describe_label
from ..background import Background
from ..widgets.controls import button, column, holder, label, named, row
from ..widgets.image_view import ImageView
from ..widgets.thumbnails import Thumbnail, thumbnail_of

_IMAGE_SIDE_PX = 600
_MIN_ROW_HEIGHT_PX = 100
_TEXT_WIDTH_PX = 300


def _thumbnails(image_folder: Path, tie: Tie) -> list[Thumbnail]:
    """The images of the first rival, then those of the second, and so on."""
    from ...core.workspace.convert.rival_images import draw_rivals

    rows = draw_rivals(image_folder, tie, _IMAGE_SIDE_PX)
    return [thumbnail_of(drawn, ClassColours()) for drawn_samples in rows for drawn in drawn_samples]


class RivalsPage(QScrollArea):
    """A row for each rival: what it is, a button that chooses it, and what it makes of the images."""

    def __init__(self, choose: Callable[[Rival], object]) -> None:
        super().__init__()
        self._choose = choose
        self._background = Background(self)
        self._background.ready.connect(self._show_thumbnails)
        self.image_views: list[ImageView] = []
        self.setWidgetResizable(True)

    def show_tie(self, tie: Tie, image_folder: Path) -> None:
        self.image_views = []
        rows = [(self._rival_row(rival), 1) for rival in tie.rivals]
        self.setWidget(holder(column(*rows)))
        self._background.replace(partial(_thumbnails, image_folder, tie))

    def _rival_row(self, rival: Rival) -> QWidget:
        title = str(rival.title)
        first = rival.samples[0]
        example = tr("{image} has {label}.", image=first.name, label=describe_label(first))
        choose = button(tr("Read it this way"), partial(self._choose, rival))
        named(choose, tr("Read it this way: {reading}", reading=title))
        texts = (label(title, "strong", wrap=True), label(example, "quiet", wrap=True))
        description = holder(column(None, *texts, row(choose, None), None))
        description.setFixedWidth(_TEXT_WIDTH_PX)

        views = []
        for sample in rival.samples:
            view = named(ImageView(), sample.name)
            view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # So that the wheel scrolls the page.
            view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            view.setMinimumHeight(_MIN_ROW_HEIGHT_PX)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            view.show_thumbnail(Thumbnail(sample=sample))
            views.append(view)
        self.image_views += views
        return holder(row(description, *((view, 1) for view in views)))

    def _show_thumbnails(self, _: object, thumbnails: list[Thumbnail]) -> None:
        for view, thumbnail in zip(self.image_views, thumbnails, strict=True):
            view.show_thumbnail(thumbnail)
