"""The Qt style sheet. `$icons` is the folder of icons, and every other variable is one of the theme's colours."""

from string import Template

STYLE_SHEET = Template("""
/* Fields and buttons */
QLineEdit, QComboBox, QAbstractSpinBox { background: $base; border: 1px solid $line; border-radius: 6px;
    padding: 4px 6px; min-height: 18px; }
QComboBox { padding-right: 4px; combobox-popup: 0; }
QComboBox QLineEdit { border: none; padding: 0; min-height: 0; background: transparent; }
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: none; width: 20px; }
QComboBox::down-arrow, QAbstractSpinBox::down-arrow { image: url("$icons/down.svg"); width: 13px; height: 13px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 13px; height: 13px; }
QPushButton, QToolButton { background: $base; border: 1px solid $line; border-radius: 6px; padding: 5px 11px;
    min-height: 16px; }
QToolButton { padding: 4px; }
QLineEdit QToolButton { border: none; padding: 0; background: none; }
QToolButton[flat="true"] { background: none; border-color: transparent; padding: 2px; }
QPushButton:hover, QToolButton:hover { background: $raised; }
QPushButton:checked, QToolButton:checked, QPushButton:pressed { background: $selection; }
QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus, QPushButton:focus, QToolButton:focus,
    QAbstractItemView:focus { border-color: $accent; }
QPushButton::menu-indicator { image: url("$icons/down.svg"); width: 13px; height: 13px;
    subcontrol-origin: padding; subcontrol-position: center right; right: 6px; }
QToolButton[split="true"] { padding: 2px 24px 2px 6px; }
QToolButton::menu-button { border: none; border-left: 1px solid $line; width: 20px; }
QToolButton::menu-arrow { image: url("$icons/down.svg"); width: 13px; height: 13px; }
QPushButton[menu="true"] { padding-right: 22px; }
QPushButton[primary="true"] { background: $accent; border-color: $accent; color: white; font-weight: 600;
    padding: 7px 22px; }
QPushButton[primary="true"]:focus, QPushButton[primary="true"]:hover { border-color: $text; }
QPushButton:disabled, QComboBox:disabled, QLineEdit:disabled { background: $window; border-color: $line; color: $faint; }
QCheckBox::indicator, QAbstractItemView::indicator { width: 14px; height: 14px; border: 1px solid $faint; border-radius: 4px;
    background: $base; }
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked { background: $accent; border-color: $accent;
    image: url("$icons/tick.svg"); }

/* Tabs */
QTabWidget::pane { border: none; border-top: 1px solid $line; }
QTabBar::tab { padding: 6px 14px; border: none; border-bottom: 2px solid transparent; color: $quiet; }
QTabBar::tab:selected { color: $text; border-color: $accent; }
QTabBar::tab:hover, QTabBar::tab:selected:focus { background: $raised; }

/* Views */
QTableView, QListView, QPlainTextEdit, QGraphicsView { background: $base; border: 1px solid $line; border-radius: 6px; }
QTableView, QListView { selection-background-color: $selection; selection-color: $text; outline: none; }
QListWidget::item { padding: 5px; }
QHeaderView { background: transparent; }
QHeaderView::section { background: transparent; color: $quiet; border: none; border-bottom: 1px solid $line;
    padding: 4px; }
QHeaderView::down-arrow { image: url("$icons/down.svg"); width: 13px; height: 13px; }
QHeaderView::up-arrow { image: url("$icons/up.svg"); width: 13px; height: 13px; }

/* Scroll bars, splitters and progress bars */
QScrollArea { border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $line; border-radius: 4px; margin: 2px; min-height: 28px; min-width: 8px; }
QScrollBar::handle:hover { background: $faint; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: transparent; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }

/* Labels and notices */
QLabel[look="quiet"] { color: $quiet; }
QLabel[look="strong"] { font-weight: 600; }
QLabel[look="title"] { font-size: 17px; font-weight: 600; }
QFrame[tone] { border-radius: 6px; background: $selection; }
QFrame[tone="good"] { background: $good; }
QFrame[tone="warning"] { background: $warning; }
QFrame[tone="error"] { background: $error; }

/* Dialogs and tooltips */
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QFileDialog #backButton { qproperty-icon: url("$icons/previous.svg"); }
QFileDialog #forwardButton { qproperty-icon: url("$icons/next.svg"); }
QFileDialog #toParentButton { qproperty-icon: url("$icons/up.svg"); }
QToolTip { background: $base; color: $text; border: 1px solid $line; padding: 4px; }
""")
