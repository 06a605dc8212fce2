"""The editor: one image across the whole tab, with its labels to be changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QKeyEvent

from ...core.model.geometry import Corners
from ...core.model.language import tr
from ...core.workspace.convert.editable import UprightImage
from ...core.workspace.convert.open_image import OpenImage
from ...core.workspace.convert.stops import Stop, Stops
from ...core.workspace.convert.undo_watcher import UndoWatcher
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.class_picker import ask_class
from ..widgets.controls import button, column, holder, row, switch, tool
from . import keys
from .canvas import Canvas
from .classes_panel import ClassesPanel
from .image_loader import ImageLoader
from .keys import Commands
from .objects_panel import ObjectsPanel
from .sample_panel import SamplePanel
from .stepping_page import SteppingPage, keep_focus_on_click
from .text_field import TextField

__all__ = ["Editor", "Stop"]

_PANEL_WIDTH_PX = 320
_MS_BEFORE_SAVING = 400
_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)


class Editor(SteppingPage):
    """Shows the controls that the task needs. Every edit goes to the workspace at once, so there is nothing to confirm."""

    def __init__(self, workspace: ConvertWorkspace) -> None:
        image = OpenImage(workspace)
        canvas = Canvas(image)
        super().__init__(canvas)
        self.image = image
        self.canvas = canvas
        self._preview = workspace.preview
        self._history = workspace.choices.history
        self._stops: Stops | None = None
        self._notice = ""
        self._loader = ImageLoader(canvas, image)
        self._undo_watcher = UndoWatcher(self._history, image)
        self._save_timer = QTimer(self, singleShot=True, interval=_MS_BEFORE_SAVING)
        self._build()
        self._connect()
        for change in (self._preview.view_changed, self._preview.summarised, self._preview.edit_follower.busy_changed):
            change.connect(image.refresh)
        for replaced in (workspace.choices.sources_chosen, self._preview.labels_parsed, self._preview.failed):
            replaced.connect(self._close_outdated)

    def open(self, count: int, stop_at: Callable[[int], Stop], position: int) -> None:
        """Step through `count` stops, which must not change while the editor is open."""
        self._let_go()
        view = self._preview.view
        if view is None or not count:
            self._begin(0, 0)
            return
        self._stops = Stops(view, stop_at)
        self.draw_button.setVisible(self.image.has_boxes)
        self.objects.setVisible(self.image.has_boxes)
        self.classes.setVisible(self.image.has_own_classes)
        self.overlays.setVisible(view.has_fixed_labels)
        self.text.setVisible(self.image.has_text)
        self.canvas.setFocusProxy(self.text if self.image.has_text else None)  # type: ignore[arg-type] # None removes it.
        self._begin(count, position)

    def save_pending(self) -> None:
        """Hand the workspace what has just been typed."""
        self.objects.finish_typing()
        self.text.finish_typing()

    def event(self, event: QEvent) -> bool:
        """Save before a shortcut of the window can convert, save or quit."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:  # noqa: SIM102
            if event.key() not in _MODIFIER_KEYS and not self._binding_of(event):
                self.save_pending()
        return super().event(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if self.image.has_boxes and not event.isAutoRepeat():
            self.image.save_draft()

    def _build(self) -> None:
        self.draw_button = button(tr("Draw a box"), self._toggle_drawing, keys.with_keys(keys.DRAW), "draw-box")
        self.draw_button.setCheckable(True)
        self.undo_button = tool("step-undo", keys.with_keys(keys.UNDO), partial(self._travel, self._history.undo))
        self.redo_button = tool("step-redo", keys.with_keys(keys.REDO), partial(self._travel, self._history.redo))
        self.overlays = switch(tr("Overlays"), self.canvas.show_labels, tr("Draw masks, keypoints and values."), True)
        keep_focus_on_click(self.overlays, self.draw_button, self.undo_button, self.redo_button)
        self.text = TextField(self.image)
        self.objects = ObjectsPanel(self.image)
        self.classes = ClassesPanel(self.image)
        self.details = SamplePanel(self.image)
        for task_part in (self.text, self.objects, self.classes):
            task_part.hide()  # Until `open`, as together they would make the window taller.
        side = column((self.objects, 1), (self.classes, 1), self.details)
        side.addStretch(0)  # Without a list, the details stay at the top.
        self._panel = holder(side)
        self._panel.setFixedWidth(_PANEL_WIDTH_PX)
        top_row = self._top_row(self.overlays, self.draw_button)
        top_row.addLayout(row(self.undo_button, self.redo_button))
        self.setLayout(column(top_row, (row((column((self.canvas, 1), self.text), 1), self._panel), 1), self.hint))

    def _connect(self) -> None:
        self.image.changed.connect(self._show_state)
        self.image.drafted.connect(self._save_soon)
        self._undo_watcher.noticed.connect(self._show_undo)
        self._save_timer.timeout.connect(self.image.save_draft)
        self._loader.shown.connect(self._select_box_of_stop)
        self.canvas.box_drawn.connect(self._name_new_box)
        self.canvas.drawing_changed.connect(self._show_state)
        self.objects.table.picked.connect(self.canvas.reveal)
        for asker in (self.canvas, self.objects, self.classes):
            asker.class_asked.connect(self._ask_class)
        self.canvas.menu_asked.connect(self._show_menu)
        self.objects.table.menu_asked.connect(self._show_menu)

    def _commands(self) -> Commands:
        image = self.image
        commands: Commands = {}
        if image.selected:  # These come first, since Left and Right otherwise step.
            commands |= {binding: partial(image.nudge, *nudge) for binding, nudge in keys.NUDGES.items()}
        commands |= super()._commands()
        commands[keys.ESCAPE] = self._escape
        commands[keys.UNDO] = partial(self._travel, self._history.undo)
        commands[keys.REDO] = partial(self._travel, self._history.redo)
        if self.image.has_text:
            commands[keys.ACCEPT] = partial(self._accept_text, 1)
            commands[keys.ACCEPT_AND_BACK] = partial(self._accept_text, -1)
        elif self.image.has_boxes:
            commands[keys.DRAW] = self._toggle_drawing
            commands[keys.SELECT_ALL] = lambda: image.select(range(len(image.sample.boxes)))
            commands[keys.CHANGE_CLASS] = self._ask_class
            commands[keys.DUPLICATE] = image.duplicate
            commands[keys.DELETE] = image.delete
            commands[keys.ENTER] = self.canvas.draw_in_middle if self.canvas.is_drawing else self.setFocus
        elif self.image.has_own_classes:
            commands[keys.CHANGE_CLASS] = commands[keys.ENTER] = self._ask_class
            commands |= {digit: partial(self.classes.choose_number, number) for number, digit in enumerate(keys.DIGITS)}
        return commands

    def _show_position(self) -> None:
        self.save_pending()
        self.setFocus()
        self.canvas.cancel()
        self._notice = ""
        if self._preview.view is not None and self._stops is not None:
            refs = [self._stops.ref_at(position) for position in self._positions_to_load()]
            self._loader.show(self._preview.view, refs, self._side_to_load())
            self._undo_watcher.arrive(self.position)

    def _select_box_of_stop(self, upright: UprightImage) -> None:
        self._undo_watcher.arrive(self.position)
        box = self._stops.box_at(self.position, upright) if self._stops else None
        if box:
            position = self.image.position_of(box)
            self.image.select([] if position is None else [position])

    def _is_loaded(self, position: int) -> bool:
        return self._stops is not None and self._loader.is_loaded(self._stops.ref_at(position))

    def _sharpen(self, max_side: int) -> None:
        if self._preview.view is not None:
            self._loader.sharpen(self._preview.view, max_side)

    def _let_go(self) -> None:
        self.save_pending()
        self._stops = None
        self._loader.clear()
        self._undo_watcher.forget()

    def _close_outdated(self) -> None:
        self.image.abandon()
        self.close_page()

    def _show_state(self) -> None:
        self.name.setText(self.image.sample.name)
        self.draw_button.setEnabled(self.image.can_shape)
        self.draw_button.setChecked(self.canvas.is_drawing)
        self.undo_button.setEnabled(self._history.next_undo is not None)
        self.redo_button.setEnabled(self._history.next_redo is not None)
        self.hint.setText(self._notice or keys.hint_for(self.image, self.canvas.is_drawing))
        self.hint.set_tone("warning" if self._notice else None)

    def _save_soon(self) -> None:
        """While labels are being parsed, the editor can be closed at any moment, and so does not wait."""
        if self._preview.runner.busy:
            self.image.save_draft()
        else:
            self._save_timer.start()

    def _travel(self, undo_or_redo: Callable[[], object]) -> None:
        self.save_pending()
        undo_or_redo()

    def _show_undo(self, position: int | None, notice: str) -> None:
        if position is not None:
            self.go_to(position)
        self._notice = notice
        self._show_state()

    def _escape(self) -> None:
        if self.canvas.cancel():
            return
        if self.image.selected:
            self.image.select([])
            self.setFocus()
        else:
            self.close_page()

    def _accept_text(self, steps: int) -> None:
        self.save_pending()
        self.step(steps)

    def _toggle_drawing(self) -> None:
        self.canvas.set_drawing(not self.canvas.is_drawing)
        self.setFocus()

    def _name_new_box(self, corners: Corners) -> None:
        image = self.image
        offered = image.last_class or next((box.name for box in reversed(image.sample.boxes) if box.name), "")
        name = self._pick_class(offered)
        if name:
            image.add_box(corners, name)

    def _ask_class(self) -> None:
        image = self.image
        if not image.can_edit or (self.image.has_boxes and not image.selected):
            return
        own = [image.sample.boxes[position].name for position in image.selected] or image.sample.classes
        name = self._pick_class(own[0] if own and own[0] else image.last_class)
        if name and self.image.has_boxes:
            image.relabel(name)
        elif name:
            image.choose_class(name)

    def _pick_class(self, offered: str) -> str | None:
        """The picker stands over the side panel, so that the object can be seen."""
        return ask_class(self, self.image.classes, offered, at=self._panel.mapToGlobal(QPoint()))

    def _show_menu(self, point: QPoint) -> None:
        bindings = [keys.FIT]
        if self.image.has_boxes and self.image.can_edit:
            on_boxes = [keys.CHANGE_CLASS, keys.DUPLICATE, keys.DELETE] if self.image.selected else []
            bindings = [*on_boxes, keys.DRAW, keys.SELECT_ALL, keys.FIT]
        commands = self._commands()
        keys.show_menu(self, point, {binding: commands[binding] for binding in bindings})
