"""Sizes and corners."""

Corners = tuple[float, float, float, float]  # Left, top, right, bottom.
SomeCorners = tuple[float | None, float | None, float | None, float | None]
Size = tuple[int, int]  # Width, height.


def known_size(width: int, height: int) -> Size | None:
    """The size that a file states, or None if no image can have it."""
    return (width, height) if width > 0 and height > 0 else None


def show_corners(corners: Corners) -> str:
    return "({:.6g}, {:.6g}, {:.6g}, {:.6g})".format(*corners)


def show_size(size: Size) -> str:
    return "{}×{}".format(*size)
