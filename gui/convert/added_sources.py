"""The list of further sources, with the button that adds one."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from ...core.model.language import tr
from ...core.model.options import FORMATS
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.clamped_label import ClampedLabel
from ..widgets.context_menu import add_commands
from ..widgets.controls import CAPTION_SPACING, button, column, holder, menu_button, row, tool
from .source_dialog import SourceDialog
from .summary import source_title

_MAX_ROWS = 3  # More would leave the classes no room, so they go into a menu.


class AddedSourcesList(QWidget):
    """`add_button` is for the side panel to lay out."""

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._titles: list[str] = []
        tip = tr("More images with their labels, in any format. Classes are merged by name.")
        self.add_button = button(tr("Add source"), partial(self.open_dialog, None), tip)
        self.add_button.setObjectName("addSourceButton")
        self._rows = holder(column())
        self._layout = column(self._rows)
        self.setLayout(self._layout)
        for event in (workspace.choices.options_changed, workspace.preview.labels_parsed, workspace.preview.failed):
            event.connect(self._refresh)
        self.hide()
        self._refresh()

    def open_dialog(self, number: int | None) -> None:
        """For the source with this number, or with None for a new one."""
        sources = self._workspace.added_sources
        draft = sources.draft(number)
        dialog = SourceDialog(draft, self.window())

        def finish(is_accepted: int) -> None:
            source = draft.source
            draft.close()
            dialog.deleteLater()
            if not (is_accepted and source):
                return
            if number is None:
                sources.add(source)
            else:
                sources.change(number, source)

        dialog.finished.connect(finish)
        dialog.open()

    def _present_titles(self) -> list[str]:
        view = self._workspace.preview.view
        sources = self._workspace.choices.values.added_sources
        titles = [f"+ {source_title(source['images'])}" for source in sources]
        read = () if view is None else view.labels.added
        if [one.image_folder for one in read] != [source["images"] for source in sources]:
            return titles
        about = (f"{tr(FORMATS[one.detected.labels.format])}, {one.sample_count:,}" for one in read)
        return [f"{title}  ·  {more}" for title, more in zip(titles, about, strict=True)]

    def _refresh(self) -> None:
        titles = self._present_titles()
        if titles == self._titles:
            return
        self._titles = titles
        if len(titles) > _MAX_ROWS:
            rows: list[QWidget] = [menu_button(tr("{count:,} further sources", count=len(titles)), self._fill_menu)]
        else:
            rows = [self._row(number, title) for number, title in enumerate(titles)]
        layout = column(*rows)
        layout.setSpacing(CAPTION_SPACING)
        self._rows.hide()
        self._rows.deleteLater()
        self._rows = holder(layout)
        self._layout.addWidget(self._rows)
        self.setVisible(bool(titles))

    def _row(self, number: int, title: str) -> QWidget:
        text = ClampedLabel()
        text.setText(title)
        text.set_tip(f"{title}\n{self._workspace.choices.values.added_sources[number]['images']}")
        change = tool("adjust", tr("Change this source"), partial(self.open_dialog, number))
        remove = tool("close", tr("Remove this source"), partial(self._workspace.added_sources.remove, number))
        layout = row((text, 1), change, remove)
        layout.setSpacing(CAPTION_SPACING)
        return holder(layout)

    def _fill_menu(self, menu: QMenu) -> None:
        for number, title in enumerate(self._titles):
            commands = {
                tr("Change this source"): partial(self.open_dialog, number),
                tr("Remove this source"): partial(self._workspace.added_sources.remove, number),
            }
            add_commands(menu.addMenu(title.replace("&", "&&")), commands)
