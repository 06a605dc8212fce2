"""Names and texts in the SQL that users type, and that is typed for them."""

import re
from collections.abc import Callable

# A text, a comment, a name in double quotes, or a bare word. The last two are the groups.
_TOKEN = re.compile(r"""'(?:[^']|'')*'|--[^\n]*|"((?:[^"]|"")*)"|(\w+)""")


OWN_COLUMNS = ("index", "file", "split", "name", "width", "height", "classes", "boxes", "text", "min_box_side")
_OPEN_NAME = re.compile(r"""(?:'[^']*'|"[^"]*"|[^'"])*?("[^"]*|[^\W\d]\w*|)""")


def as_typed(name: str) -> str:
    """A key is always quoted, since it may be a word of SQL."""
    return name if name in OWN_COLUMNS else quoted(name)


def name_being_typed(sql: str) -> str | None:
    """The start of a name with which the SQL ends, with its opening quote. None within a text or a number."""
    match = _OPEN_NAME.fullmatch(sql)
    return None if match is None or (not match[1] and sql[-1:].isalnum()) else match[1]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_literal(text: str) -> str:
    return " || chr(0) || ".join("'" + part.replace("'", "''") + "'" for part in text.split("\0"))


def with_names(sql: str, replacement: Callable[[str], str | None]) -> str:
    """The SQL with each name for which `replacement` has another. Texts and comments are left alone."""

    def replaced(token: re.Match[str]) -> str:
        name = token[2] if token[1] is None else token[1].replace('""', '"')
        new_name = None if name is None else replacement(name)
        return token[0] if new_name is None else quoted(new_name)

    return _TOKEN.sub(replaced, sql)


def names_in(sql: str) -> set[str]:
    """The words that may name columns."""
    names: set[str] = set()
    with_names(sql, names.add)
    return names
