"""Reads the data back from a picture of a flat chart."""

import numpy as np

FRAME, BLUE, ORANGE = (0x8C, 0x95, 0x9F), (0x26, 0x60, 0xC4), (0xE0, 0x70, 0x1A)


def inked(picture, color):
    """Where a pixel is at least half covered by the colour, on white."""
    found = picture[..., 0] != picture[..., 2]
    full, ink = 255.0 - np.array(color), 255.0 - picture[found]
    share = ink @ full / (full @ full)
    found[found] = (share > 0.5) & (np.abs(ink - share[:, None] * full).max(-1) < 12)
    return found


def marks(picture, color=BLUE):
    """The x and y of the pixels of that colour, from 0 to 1 across the chart's frame."""
    frame = (picture[..., 0] == FRAME[0]) & (picture[..., 2] == FRAME[2])
    left, right = np.flatnonzero(frame.sum(0) > 20)[[0, -1]]
    top, bottom = np.flatnonzero(frame.sum(1) > 20)[[0, -1]]
    rows, columns = np.nonzero(inked(picture, color))
    return (columns - left) / (right - left), (bottom - rows) / (bottom - top)
