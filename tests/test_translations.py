"""Every text that a user can read has its Chinese, with the same fields, and has no command-line syntax in the window."""

import ast
import json
import re
from functools import cache
from string import Formatter

import pytest

from making import ROOT
from tfrecord_studio.core.model.causes import CAUSES
from tfrecord_studio.core.model.language import (
    for_command_line,
    join_sentences,
    join_texts,
    set_language,
    tr,
    tr_lazy,
    word_for_window,
)
from tfrecord_studio.core.model.options import OPTIONS

CATALOGUE = json.loads((ROOT / "resources" / "i18n" / "zh_CN.json").read_bytes())
# Calls whose literal arguments are shown as they are.
SHOWING = {
    "label",
    "button",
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
FLAG = re.compile(r"(?<![\w-])--?[a-z][-a-z]*", re.ASCII)
COMMAND_IN_BRACKETS = re.compile(r"[(（](?:check|convert|demo|export|inspect|repair|show|verify)[)）]")
KEY_AND_VALUE = re.compile(r"\w=|\b[A-Z]+:[A-Z]+\b|\bWxH|\[\[|\]\]|\|\|")


@cache
def calls(package):
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in sorted((ROOT / package).rglob("*.py")))
    nodes = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
    return [(getattr(node.func, "id", getattr(node.func, "attr", "")), node.args[0]) for node in nodes]


@cache
def english_texts():
    marked = [
        text.value
        for name, text in calls("core") + calls("gui")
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
        for name, text in calls("core") + calls("gui")
        if name in ("tr", "tr_lazy") and isinstance(text, ast.JoinedStr)
    ] == []
    shown = {text.value for name, text in calls("gui") if name in SHOWING and isinstance(text, ast.Constant)}
    assert {text for text in shown if re.search("[A-Za-z]", str(text))} <= LANGUAGE_NEUTRAL


def test_counts_take_their_plural_in_english_only():
    assert [tr("{count:box|boxes}", count=count) for count in (1, 1200)] == ["1 box", "1,200 boxes"]
    set_language("zh_CN")
    assert tr("{count:box|boxes}", count=1200) == "1,200 个框"


def has_syntax(text):
    return any(pattern.search(text) for pattern in (FLAG, COMMAND_IN_BRACKETS, KEY_AND_VALUE))


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_no_text_has_command_line_syntax_in_the_window(language):
    set_language(language)
    word_for_window(True)
    texts = [*map(tr, english_texts()), *(str(option.mention) for option in OPTIONS.values())]
    texts += [str(option.wrong_form("?")) for option in OPTIONS.values()]
    assert [text for text in texts if has_syntax(text)] == []


def test_no_flag_reaches_the_window_in_a_field():
    """Only the command line's own code, and the Python functions' checks of their arguments, may pass one on."""
    passed_on = [
        ast.unparse(argument)
        for path in (ROOT / "core").rglob("*.py")
        if path.parent.name != "cli" and path.name != "api.py"
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("tr", "tr_lazy", "wrong_option_value")
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]
        if re.fullmatch(r"'--[-a-z]+'|\w+\.(flag|metavar)", ast.unparse(argument))
    ]
    assert passed_on == []


def test_translations_keep_their_flags():
    def flags(text):
        return FLAG.findall(for_command_line(text))

    assert [text for text, chinese in CATALOGUE.items() if flags(text) != flags(chinese)] == []


def test_one_message_names_the_flag_or_the_control_and_keeps_the_users_own_text():
    message = OPTIONS["resize"].wrong_form("[[--big||x]]")
    assert str(message) == "--resize takes WxH, not “[[--big||x]]”."
    word_for_window(True)
    assert str(message) == "“Resize to” takes a width and a height, such as 227x227, not “[[--big||x]]”."
    assert str(tr_lazy("Replace {name}[[ (--overwrite)]].", name="a (--b)")) == "Replace a (--b)."


def test_the_chinese_uses_none_of_the_rejected_terms():
    table = (ROOT / "docs" / "translating.md").read_text(encoding="utf-8").partition("| Not |")[2]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert len(rows) > 20
    assert [
        (chinese, word)
        for term, _, _, rejected in rows
        for word in filter(None, rejected.split(", "))
        for english, chinese in CATALOGUE.items()
        if word in chinese and re.search(rf"\b{term}(e?s)?\b", english, re.IGNORECASE)
    ] == []


def test_sentences_are_joined_as_their_language_does():
    assert join_sentences(["One.", "", "Two."]) == "One. Two."
    assert join_sentences(["一。", "Disk full.", "二。"]) == "一。Disk full. 二。"
    assert str(join_texts("一。", None, tr_lazy("Cancelled."), "二。")) == "一。Cancelled. 二。"
    assert str(join_texts("一。", "二。", separator="; ")) == "一。; 二。"
