"""The textbook formulas, for what SciPy does not have."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

MATCHES = ("sad", "zsad", "lsad", "ssd", "zssd", "lssd", "ncc", "zncc", "shd")


def keys(distance, a):
    d = np.abs(distance)
    near, far = (a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d**3 - 5 * d**2 + 8 * d - 4)
    return np.where(d <= 1, near, np.where(d < 2, far, 0))


# The weight of an element, by how far the position lies past it.
KERNELS = {
    "linear": lambda d: np.maximum(1 - np.abs(d), 0),
    "nearest": lambda d: (d >= -0.5) & (d < 0.5),
    "previous": lambda d: (d >= 0) & (d < 1),
    "cosine": lambda d: np.where(np.abs(d) < 1, (1 + np.cos(np.pi * d)) / 2, 0),
    "cubic": lambda d: keys(d, -0.5),
    "sharp_cubic": lambda d: keys(d, -1),
}


def weights_at(positions, extent, method, border="edge"):
    """The weight of each element of a line at each position, along a new last axis."""
    reach = 40
    elements = np.pad(np.arange(extent), reach, border)
    distances = np.asarray(positions, "f8")[..., None] - np.arange(-reach, extent + reach)
    return KERNELS[method](distances) @ np.eye(extent)[elements]


def sampled(image, rows, columns, method):
    down, across = weights_at(rows, len(image), method), weights_at(columns, len(image.T), method)
    return np.einsum("...i,ij,...j->...", down, image, across)


def scores(p, q, match):
    """Compares along the last axis."""
    if match == "shd":
        return np.bitwise_count(p ^ q).sum(-1, "i8")
    p, q = p.astype("f8"), q.astype("f8")
    if match[0] == "z":
        p, q = p - p.mean(-1, keepdims=True), q - q.mean(-1, keepdims=True)
    if match[0] == "l":
        q = q * p.mean(-1, keepdims=True) / q.mean(-1, keepdims=True)
    if match.endswith("ncc"):
        lengths = np.sqrt((p * p).sum(-1) * (q * q).sum(-1))
        return (p * q).sum(-1) / np.where(lengths == 0, np.inf, lengths)
    return (np.abs(p - q) ** (1 if match.endswith("sad") else 2)).sum(-1)


def matched(image, pattern, match):
    patches = sliding_window_view(image, pattern.shape)
    return scores(patches.reshape(*patches.shape[:2], -1), pattern.ravel(), match)


def mean_shifted(image, radius, value_radius, iterations):
    """Of an image [rows, columns, channels]."""
    places = np.indices(image.shape[:2]).reshape(2, -1).T
    colors = image.reshape(len(places), -1).astype("f8")
    result = []
    for start, first_color in zip(places, colors, strict=True):
        place, color = start, first_color
        for _ in range(iterations):
            near = np.abs(places - place).max(1) <= radius
            near &= np.linalg.norm(colors - color, axis=1) <= value_radius
            if not near.any():
                break
            last, place, color = place, np.floor(places[near].mean(0) + 0.5), colors[near].mean(0)
            if (last == place).all():
                break
        result.append(color)
    return np.reshape(result, image.shape)


def spiral(side):
    """One line, a pixel wide, that winds from a corner to the centre."""
    picture, place, step = np.zeros((side, side), bool), np.array([0, 0]), np.array([0, 1])
    for length in (side - 1, *np.repeat(np.arange(side - 1, 0, -2), 2)):
        for _ in range(length):
            picture[tuple(place)] = True
            place = place + step
        step = np.array([step[1], -step[0]])
    return picture
