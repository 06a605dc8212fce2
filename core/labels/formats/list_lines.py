"""Splitting a line of a list into the image's name and its label, which is all that follows the name."""

import re
from collections.abc import Iterable

from ..listing import IMAGE_EXTENSIONS, has_image_suffix
from ..sampling import most

IMAGE_PATH_PATTERN = rf".+?\.(?i:{'|'.join(IMAGE_EXTENSIONS)})"
_NAME_AND_LABEL = re.compile(
    rf"""(?:"(?P<quoted>[^"]+)"|(?P<path>{IMAGE_PATH_PATTERN})|(?P<word>\S+))(?:\s+(?P<label>.*))?"""
)


def split_line(text: str) -> tuple[str, str]:
    """The name and the label. A name ends at a tab, else at an image's extension, so it may hold spaces."""
    text = text.strip()
    name, tab, label = text.partition("\t")
    if tab:
        return name.strip(), label.strip()
    name, _, label = text.partition(" ")
    if has_image_suffix(name):  # Most lines are like this, and are spared the slower pattern.
        return name, label.lstrip()
    match = _NAME_AND_LABEL.fullmatch(text)
    if not match:
        return text, ""
    name = match["quoted"] or match["path"] or match["word"]
    return name, match["label"] or ""


def is_comment(text: str) -> bool:
    """Whether a line starts with a # that is not part of an image's name."""
    if not text.startswith("#"):
        return False
    name, _ = split_line(text)
    return not has_image_suffix(name)


def are_spaced_characters(labels: Iterable[str]) -> bool:
    """Whether the labels have a space after each character, and <space> for a real one: "a <space> c a t"."""
    token_lists = [label.replace("<space>", "_").split(" ") for label in labels if label]
    has_single_characters = most(max(map(len, tokens)) == 1 for tokens in token_lists)
    has_several_tokens = most((len(tokens) > 1 for tokens in token_lists), min_share=0.5)
    return has_single_characters and has_several_tokens
