"""The order in which people expect names: in any letter case, and with 2 before 10."""

import re

_NUMBER = re.compile(r"([0-9]+)")


def natural_key(name: str) -> str:
    """A text that sorts in the name's natural place."""
    parts = _NUMBER.split(name.casefold())
    for place in range(1, len(parts), 2):
        digits = parts[place].lstrip("0")
        parts[place] = "1" * len(digits) + "0" + digits  # A longer number starts with more ones.
    return "".join(parts)
