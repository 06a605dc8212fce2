"""Every text that a user can read has its Chinese, with the same fields."""

import ast
import json
import re
from functools import cache
from string import Formatter

from making import ROOT
from tfrecord_studio.core.model.causes import CAUSES
from tfrecord_studio.core.model.language import set_language, tr
from tfrecord_studio.core.model.options import OPTIONS

CATALOGUE = json.loads((ROOT / "resources" / "i18n" / "zh_CN.json").read_bytes())
# Calls whose literal arguments are shown as they are.
SHOWING = {
    "label",
    "button",
    "tool",
    "switch",
    "named",
    "say",
    "tell",
    "ask",
    "setText",
    "setToolTip",
    "setPlaceholderText",
    "addMenu",
}
LANGUAGE_NEUTRAL = {"BGR", "HxWxC", "Language / 语言"}


def calls(*packages):
    for path in (path for package in packages for path in sorted((ROOT / package).rglob("*.py"))):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and node.args:
                yield getattr(node.func, "id", getattr(node.func, "attr", "")), node.args[0]


@cache
def english_texts():
    marked = [
        text.value
        for name, text in calls("core", "gui")
        if name in ("tr", "tr_lazy", "N_") and isinstance(text, ast.Constant)
    ]
    in_tables = [text for cause in CAUSES.values() for text in cause[1:]]
    in_tables += [text for option in OPTIONS.values() for text in (option.title, option.help)]
    return dict.fromkeys(marked + in_tables)


def fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_no_text_is_untranslated_and_no_translation_is_stale():
    assert [text for text in english_texts() if not CATALOGUE.get(text)] == []
    assert [text for text in CATALOGUE if text not in english_texts()] == []


def test_translations_keep_their_fields():
    assert [text for text, chinese in CATALOGUE.items() if fields(text) != fields(chinese)] == []


def test_no_text_escapes_the_catalogue():
    assert [
        ast.unparse(text)
        for name, text in calls("core", "gui")
        if name in ("tr", "tr_lazy") and isinstance(text, ast.JoinedStr)
    ] == []
    shown = {text.value for name, text in calls("gui") if name in SHOWING - {"tool"} and isinstance(text, ast.Constant)}
    assert {text for text in shown if re.search("[A-Za-z]", str(text))} <= LANGUAGE_NEUTRAL


def test_counts_take_their_plural_in_english_only():
    assert [tr("{count:box|boxes}", count=count) for count in (1, 1200)] == ["1 box", "1,200 boxes"]
    set_language("zh_CN")
    assert tr("{count:box|boxes}", count=1200) == "1,200 个框"
