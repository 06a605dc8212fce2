"""The order in which people expect names: in any letter case, and with 2 before 10."""

import re

_NUMBER = re.compile(r"([0-9]+)")
_MAX_DIGITS = 99


def natural_key(name: str) -> str:
    """A text that sorts in the name's natural place. Each number is preceded by how many digits it has."""
    parts = _NUMBER.split(name.casefold())
    for place in range(1, len(parts), 2):
        digits = parts[place].lstrip("0")
        parts[place] = f"{min(len(digits), _MAX_DIGITS):02}{digits}"
    return "".join(parts)
