"""Segmentation, restoration, layers and features, as their definitions read in NumPy."""

import numpy as np
from harness import ROOT
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

RECORDED = dict(np.load(ROOT / "tests" / "data" / "vision.npz"))  # by vision_recorder.py
PHOTO = RECORDED["photo"]
EIGHT = np.ones((3, 3))


def grown(x, seeds, radius, multiplier, iterations):
    marks = np.zeros(x.shape, bool)
    marks[tuple(seeds.T)] = True
    squares = [x[tuple(slice(max(k - radius, 0), k + radius + 1) for k in at)] for at in seeds]
    values = np.concatenate(squares, None)
    for _ in range(iterations + 1):
        reach = multiplier * values.std(ddof=1)
        low = min(values.mean() - reach, x[marks].min())
        high = max(values.mean() + reach, x[marks].max())
        region = ndimage.binary_propagation(marks, EIGHT, (x >= low) & (x <= high))
        values = x[region]
    return region


def diffused(x, iterations, conductance, step, kind):
    """Finds the flux through each face between two pixels, and takes its divergence."""
    for _ in range(iterations):
        unit = 2 * conductance**2 * np.mean(np.sum(np.square(np.gradient(x)), 0))
        change, up, down = 0, 0, 0
        for turn in (np.asarray, np.transpose):
            padded = np.pad(turn(x), 1, "edge")
            along = np.diff(padded[:, 1:-1], axis=0)
            central = (padded[:, 2:] - padded[:, :-2]) / 2
            squared = along**2 + ((central[1:] + central[:-1]) / 2) ** 2
            flux = along * (
                1 / (1 + squared / unit) if kind == "quadratic" else np.exp(-squared / unit)
            )
            if kind == "curvature":
                flux /= np.sqrt(squared + 1e-10)
            change += turn(np.diff(flux, axis=0))
            up += turn(np.minimum(along[:-1], 0) ** 2 + np.maximum(along[1:], 0) ** 2)
            down += turn(np.maximum(along[:-1], 0) ** 2 + np.minimum(along[1:], 0) ** 2)
        x = x + step * change * (
            np.sqrt(np.where(change > 0, up, down)) if kind == "curvature" else 1
        )
    return x


def deconvolved(x, psf, method, amount, margins):
    """Without transforms, on the image as it is padded. Tikhonov's is found by plain descent."""
    seen = sharp = np.pad(x, margins, "edge")

    def blur(image):
        return ndimage.convolve(image, psf, mode="wrap")

    def back(image):
        return ndimage.correlate(image, psf, mode="wrap")

    for _ in range(300 if method == "tikhonov" else amount):
        if method == "richardson_lucy":
            sharp = sharp * back(seen / blur(sharp))
        else:
            sharp = sharp + back(seen - blur(sharp)) - (method == "tikhonov") * amount * sharp
    return sharp[tuple(slice(before, -after) for before, after in margins)]


def unfolded(x, window, stride, padding, dilation):
    padded = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(p, p) for p in padding])
    spans = [(w - 1) * d + 1 for w, d in zip(window, dilation, strict=True)]
    steps = (slice(None, None, step) for step in (*stride, *dilation))
    return sliding_window_view(padded, spans, (-2, -1))[(..., *steps)]


def folded(patches, shape, *steps):
    """Each pixel has a number from 1, so that the padding's terms fall into bin 0."""
    lead = patches.shape[:-4]
    numbers = np.arange(1, np.prod(lead + shape) + 1).reshape(lead + shape)
    bins = unfolded(numbers, patches.shape[-2:], *steps).ravel()
    return np.bincount(bins, patches.ravel(), numbers.size + 1)[1:].reshape(numbers.shape)


def layer(x, weights, outer, *steps):
    """The result, and the derivatives of sum(outer * result) by x and by the weights."""
    patches = unfolded(x, weights.shape[2:], *steps)
    return (
        np.einsum("ncyxij,fcij->nfyx", patches, weights),
        folded(np.einsum("nfyx,fcij->ncyxij", outer, weights), x.shape[2:], *steps),
        np.einsum("ncyxij,nfyx->fcij", patches, outer),
    )


def peaks(scores):
    ring = EIGHT - np.pad([[1]], 1)
    return scores > ndimage.maximum_filter(scores, footprint=ring)


def corners(chosen, scores, margin):
    """As a table of keypoints."""
    chosen = np.pad(chosen[margin:-margin, margin:-margin], margin)
    order = np.argsort(-scores[chosen], kind="stable")
    return np.float32([(*at, scores[tuple(at)], 0, 1) for at in np.argwhere(chosen)[order]])


def fast_scores(x, threshold, arc):
    offsets = [(i, j) for i in range(-3, 4) for j in range(-3, 4) if 8 <= i * i + j * j <= 10]
    offsets.sort(key=lambda at: np.arctan2(*at))
    ring = np.stack([np.roll(x, (-i, -j), (0, 1)) - x for i, j in offsets], -1)
    excess = np.maximum(np.stack([ring, -ring]) - threshold, 0)
    runs = sliding_window_view(np.tile(excess > 0, 2), arc, -1).all(-1)
    return np.pad((runs.any((0, -1)) * excess.sum(-1).max(0))[3:-3, 3:-3], 3)


def harris_scores(x, smooth, k):
    down, across = np.gradient(x)
    a, b, c = smooth(down * down), smooth(across * across), smooth(down * across)
    return a * b - c * c - k * (a + b) ** 2


def susan_scores(x, radius, threshold, area):
    disc = np.hypot(*np.mgrid[-9:10, -9:10]) < radius
    patches = sliding_window_view(np.pad(x, 9, "edge"), disc.shape)[..., disc]
    return area - np.exp(-(((patches - x[..., None]) / threshold) ** 6)).sum(-1)


def turned(image, angle, scale):
    """The image turned and scaled about its middle, and the matrix that takes its points there."""
    middle = (np.array(image.shape) - 1) / 2
    linear = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shape = tuple(round(extent * scale) for extent in image.shape)
    matrix = np.r_[np.c_[linear, (np.array(shape) - 1) / 2 - linear @ middle], [[0, 0, 1]]]
    return ndimage.affine_transform(image.astype("f4"), np.linalg.inv(matrix), 0, shape), matrix


def projected(points, matrix):
    moved = np.c_[points, np.ones(len(points))] @ matrix.T
    return moved[:, :2] / moved[:, 2:]
