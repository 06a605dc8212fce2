"""One colour per class, the same in the window and in reports, and legible under white text."""

from zlib import crc32

PALETTE = (
    "#2563eb", "#c2410c", "#15803d", "#be185d", "#7c3aed", "#0e7490", "#a16207", "#dc2626", "#4d7c0f", "#a21caf",
    "#0369a1", "#92400e", "#0f766e", "#9f1239", "#4338ca", "#047857", "#1e3a8a", "#b45309", "#166534", "#86198f",
)  # fmt: skip


def class_colour(title: str, class_id: int | None = None) -> str:
    """By id, so that the first twenty classes all differ; by name where there is none."""
    return PALETTE[(crc32(title.encode()) if class_id is None else class_id) % len(PALETTE)]
