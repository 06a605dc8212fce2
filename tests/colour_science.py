"""How different colours look. A colour is "#rrggbb", or a row of linear red, green and blue from 0 to 1."""

import numpy as np

_XYZ_PER_RGB = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
# What is seen with one kind of cone missing, as matrices on linear RGB (Machado, Oliveira and Fernandes, 2009).
VISIONS = {
    "normal": np.eye(3),
    "protanopia": np.array([[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]]),
    "deuteranopia": np.array([[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]]),
    "tritanopia": np.array([[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]]),
}


def linear(colours):
    values = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def contrast(first, second):
    """The contrast ratio of WCAG 2, from 1 to 21."""
    darker, lighter = sorted(linear([first, second]) @ _XYZ_PER_RGB[1])
    return (lighter + 0.05) / (darker + 0.05)


def lab(colours, vision="normal"):
    seen = np.clip(linear(colours) @ VISIONS[vision].T, 0, 1)
    xyz = seen @ _XYZ_PER_RGB.T / _XYZ_PER_RGB.sum(axis=1)
    x, y, z = np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz / (3 * (6 / 29) ** 2) + 4 / 29).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def ciede2000(first, second):
    """The distance between colours in CIELAB. About 1 can just be seen, and from about 10 they are different colours."""
    l1, a1, b1 = np.moveaxis(first, -1, 0)
    l2, a2, b2 = np.moveaxis(second, -1, 0)
    stretch = 1.5 - _vividness((np.hypot(a1, b1) + np.hypot(a2, b2)) / 2) / 2
    c1, h1 = np.hypot(a1 * stretch, b1), np.degrees(np.arctan2(b1, a1 * stretch))
    c2, h2 = np.hypot(a2 * stretch, b2), np.degrees(np.arctan2(b2, a2 * stretch))
    turn = (h2 - h1 + 180) % 360 - 180
    hue = (h1 + turn / 2) % 360
    chroma = (c1 + c2) / 2
    from_grey = ((l1 + l2) / 2 - 50) ** 2
    waves = 1 - 0.17 * _cos(hue - 30) + 0.24 * _cos(2 * hue) + 0.32 * _cos(3 * hue + 6) - 0.2 * _cos(4 * hue - 63)
    by_lightness = (l2 - l1) / (1 + 0.015 * from_grey / np.sqrt(20 + from_grey))
    by_chroma = (c2 - c1) / (1 + 0.045 * chroma)
    by_hue = 2 * np.sqrt(c1 * c2) * np.sin(np.radians(turn / 2)) / (1 + 0.015 * chroma * waves)
    rotation = -2 * _vividness(chroma) * np.sin(np.radians(60 * np.exp(-(((hue - 275) / 25) ** 2))))
    return np.sqrt(by_lightness**2 + by_chroma**2 + by_hue**2 + rotation * by_chroma * by_hue)


def smallest_distance(colours, vision="normal"):
    seen = lab(colours, vision)
    firsts, seconds = np.triu_indices(len(colours), 1)
    return ciede2000(seen[firsts], seen[seconds]).min()


def _vividness(chroma):
    return np.sqrt(chroma**7 / (chroma**7 + 25**7))


def _cos(degrees):
    return np.cos(np.radians(degrees))
