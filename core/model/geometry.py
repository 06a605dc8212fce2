"""Sizes and corners."""

Corners = tuple[float, float, float, float]  # Left, top, right, bottom.
SomeCorners = tuple[float | None, float | None, float | None, float | None]
Size = tuple[int, int]  # Width, height.


def known_size(width: int, height: int) -> Size | None:
    """The size that a file states, or None if no image can have it."""
    return (width, height) if width > 0 and height > 0 else None


def have_same_proportions(image: Size, target: Size) -> bool:
    """Whether one could be the other scaled, with the smaller one's sides rounded either way."""
    (small_width, small_height), (width, height) = sorted((image, target))
    return abs(small_width / width - small_height / height) < 1 / width + 1 / height


def shared_area(one: Corners, other: Corners) -> float:
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)


def show_corners(corners: Corners) -> str:
    return "({:.6g}, {:.6g}, {:.6g}, {:.6g})".format(*corners)


def show_size(size: Size) -> str:
    return "{}×{}".format(*size)
