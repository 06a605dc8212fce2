"""The top of the side panel: the two picks, and what was recognised in them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.model.labels import LabelSet
from ...core.model.language import tr
from ...core.workspace.convert.offers import OFFERS, Offer, offers_for
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.clamped_label import ClampedLabel
from ..widgets.controls import CAPTION_SPACING, column, holder, label, row, switch
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice
from .added_sources import AddedSourcesList
from .summary import labels_title, summary_of, unused_sentence, unused_tip


class Sources(QWidget):
    """The fields for the image folder and the labels, with the button for the `import_settings` below them."""

    def __init__(self, workspace: ConvertWorkspace, import_settings: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.images = PathField(
            tr("Image folder"), tr("A folder or a ZIP archive"), "imagesPath", folder=True, archive=True
        )
        self.labels = PathField(tr("Labels"), tr("Looked for if left empty"), "labelsPath", files=True, folder=True)
        self.labels.near = self.images
        self.kind = ClampedLabel()
        self.counts = ClampedLabel(look="quiet")
        self.unused = ClampedLabel(look="quiet")
        self.other_labels = Choice(tr("Other labels"), self._switch_labels, tr("These labels fit the images too."), 6)
        self.offers = {
            kind: switch(tr(title), partial(self._toggle_offer, kind), tr(tip)) for kind, (title, tip) in OFFERS.items()
        }
        self.added = AddedSourcesList(workspace)
        buttons = column(row((import_settings, 1), (self.added.add_button, 1)), self.other_labels)
        buttons.setSpacing(CAPTION_SPACING)
        recognised = column(self.kind, self.added, self.counts, *self.offers.values(), self.unused, buttons)
        recognised.setSpacing(CAPTION_SPACING)
        self._recognised = holder(recognised)
        captions = (label(tr("Image folder"), "strong"), label(tr("Labels"), "strong"))
        layout = column(captions[0], self.images, captions[1], self.labels, self._recognised)
        layout.setSpacing(CAPTION_SPACING)
        self.setLayout(layout)

        self.images.chosen.connect(self._take_images)
        self.labels.chosen.connect(self._take_labels)
        workspace.choices.options_changed.connect(self._show_paths)
        for event in (workspace.preview.view_changed, workspace.preview.failed):
            event.connect(self._show_recognised)
        workspace.choices.options_changed.connect(self._show_offers)
        self._show_paths()
        self._show_recognised()

    def _take_images(self, paths: list[Path]) -> None:
        self._workspace.choose_folder(paths[0] if paths else None)

    def _take_labels(self, paths: list[Path]) -> None:
        self._workspace.choose_labels(paths, next(iter(self.images.paths), None))

    def _switch_labels(self, labels: LabelSet | None) -> None:
        if labels:
            self._workspace.switch_labels(labels)

    def _present_offers(self) -> dict[str, Offer]:
        view = self._workspace.preview.view
        return {} if view is None else offers_for(view.labels, self._workspace.choices.values)

    def _toggle_offer(self, kind: str, _is_ticked: bool) -> None:
        title, _ = OFFERS[kind]
        self._workspace.choices.edit(title, **self._present_offers()[kind].toggle)

    def _show_offers(self) -> None:
        offers = self._present_offers()
        for kind, box in self.offers.items():
            box.setVisible(kind in offers)
            box.setChecked(kind in offers and offers[kind].is_taken)

    def _show_paths(self) -> None:
        choices = self._workspace.choices
        self.images.show_paths([choices.job.images] if choices.job else [])
        self.labels.show_paths(choices.values.label_paths)
        self._recognised.setVisible(choices.job is not None)

    def _show_recognised(self) -> None:
        view = self._workspace.preview.view
        kind, counts = ("", "") if view is None else summary_of(view)
        self.kind.setText(kind)
        self.counts.setText(counts)

        is_settled = view is not None and view.labels.is_complete and not view.labels.detected.is_ambiguous
        unused = view.labels.unused if view is not None and is_settled else ()
        self.unused.setText(unused_sentence(unused))
        self.unused.set_tip(unused_tip(unused))
        self.unused.setVisible(bool(unused))
        self._show_offers()

        alternatives = () if view is None else view.labels.detected.alternatives
        self.other_labels.offer({None: tr("Other labels")} | {labels: labels_title(labels) for labels in alternatives})
        self.other_labels.setVisible(bool(alternatives))
