"""The shares of splits as the window shows and takes them: "train 80%, val 20%"."""

import math
import re
from collections.abc import Mapping

from ...model.options import OPTIONS

# The command line's "train=80" is taken too.
_NAME_AND_SHARE = re.compile(r"(?P<name>[^\s=:：]+)[\s=:：]+(?P<share>[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?)\s*[%％]?")


def show_shares(shares: Mapping[str, float]) -> str:
    """Shares that do not add up to 100, such as 8 and 2, have no percent sign."""
    unit = "%" if math.isclose(sum(shares.values()), 100) else ""
    return ", ".join(f"{name} {share:.15g}{unit}" for name, share in shares.items())


def parse_shares(text: str) -> dict[str, float]:
    """The reverse of `show_shares`. Raises UsageError."""
    shares = {}
    for part in re.split("[,，、]", text):
        match = _NAME_AND_SHARE.fullmatch(part.strip())
        if not match:
            raise OPTIONS["split"].wrong_form(text)
        shares[match["name"]] = float(match["share"])
    return shares
