"""One colour per class, the same in the window and in reports, and legible under white text."""

from zlib import crc32

PALETTE = (
    "#2563eb", "#c2410c", "#15803d", "#a21caf", "#475569", "#8a6d00", "#0e7f90", "#d61f69", "#4c1d95", "#5c2e0e",
    "#4d7c0f", "#1e3a8a", "#991b1b", "#7c3aed", "#134e4a", "#a85d2a", "#0369a1", "#831843", "#3f4a12", "#7d6390",
)  # fmt: skip


def class_colour(title: str, class_id: int | None = None) -> str:
    """A class's colour as "#rrggbb". It follows the id, so that the first twenty classes all differ, or else the name."""
    number = crc32(title.encode()) if class_id is None else class_id
    return PALETTE[number % len(PALETTE)]
