#!/usr/bin/env python3
"""Times work on images beside OpenCV on a CPU, or CuPy and torch on a GPU.

It needs the package `lazuli`. Each figure is the median of 7 batches after a first call, and the
libraries take turns, batch by batch. OpenCV is given the array for its result. A peer whose result
is not Lazuli's ends the run.
"""

import argparse
import functools
import importlib
import importlib.util
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any
Work = Callable[[Array], Array]
ANGLE = 0.3
TILE = 512


class Library(NamedTuple):
    upload: Work
    download: Work
    wait: Callable[[Array], object]
    work: dict[str, Work]
    start: Callable[[Array], object] = lambda _: None


def scene(side: int) -> Array:
    """RGB bytes with the edges of a photograph: discs that hide each other, and noise."""
    random = np.random.default_rng(1)
    tile = np.zeros((TILE, TILE, 3))
    rows, columns = np.ogrid[:TILE, :TILE]
    for radius in np.sort(4 / random.uniform(0.0005, 1, 400) ** 0.5)[::-1]:
        row, column = random.uniform(0, TILE, 2)
        tile[np.hypot(rows - row, columns - column) < radius] = random.uniform(10, 245, 3)
    tile = np.clip(tile + random.normal(0, 3, tile.shape), 0, 255).astype(np.uint8)
    return np.tile(tile, (side // TILE, side // TILE, 1))


def weights(size: int) -> Array:
    values = np.random.default_rng(size).random((size, size), np.float32)
    return values / values.sum()


MASKS = {"3x3": np.ones((3, 3), bool), "5x5": np.ones((5, 5), bool)}
MASKS["disc_9"] = np.hypot(*np.mgrid[-4:5, -4:5]) < 4.5
FACTORS = {"200": 2, "125": 1.25, "50": 0.5}


def lazuli_load() -> Library:
    lz = importlib.import_module("lazuli")

    correlate = functools.partial(lz.toolbox.correlate, mode="same")

    def chain(x: Array) -> Array:
        smooth = lz.gaussian_filter(lz.convert_color(x, "rgb", "gray").astype("float32"), 1)
        return lz.hypot(lz.sobel(smooth, 0), lz.sobel(smooth, 1)) > 100

    def given(function: Callable[[Array, Array], Array], array: Array) -> Work:
        held = lz.asarray(array)
        return lambda x: function(x, held)

    work: dict[str, Work] = {
        **{f"blur_{s}": functools.partial(lz.gaussian_filter, sigma=s) for s in (1, 2)},
        **{f"filter_{n}x{n}": given(correlate, weights(n)) for n in (3, 5, 9)},
        "sobel": lambda x: lz.sobel(x, 1),
        **{
            f"median_{n}x{n}": functools.partial(lz.median_filter, size=n, border="edge")
            for n in (3, 5)
        },
        **{f"erode_{name}": given(lz.erode, mask) for name, mask in MASKS.items()},
        **{f"resize_{name}": functools.partial(lz.scale, down=f) for name, f in FACTORS.items()},
        "rotate": lambda x: lz.rotate(x, ANGLE, border="edge"),
        **{
            f"rgb_to_{space}": functools.partial(lz.convert_color, source="rgb", target=space)
            for space in ("gray", "hsv", "ycbcr")
        },
        "canny": lambda x: lz.canny(x, 50, 150),
        "fast": lambda x: lz.fast_corners(x, 20),
        "label": lambda x: lz.label(x > 115),
        "chain": chain,
    }
    return Library(lz.asarray, np.asarray, lz.wait, work, lz.evaluate)


def opencv_load() -> Library:
    cv = importlib.import_module("cv2")

    def step(function: Callable[..., Array], *arguments: Any, **options: Any) -> Work:
        results: dict[object, Array] = {}

        def call(x: Array) -> Array:
            key = x.shape, x.dtype
            results[key] = function(x, *arguments, results.get(key), **options)
            return results[key]

        return call

    def blur(sigma: int, border: int = cv.BORDER_REFLECT) -> Work:
        return step(cv.GaussianBlur, (8 * sigma + 1,) * 2, sigma, borderType=border)

    def sobel(across: int) -> Work:
        return step(cv.Sobel, cv.CV_32F, across, 1 - across, borderType=cv.BORDER_REFLECT)

    @functools.cache
    def rotation(side: int) -> Work:
        matrix = cv.getRotationMatrix2D(((side - 1) / 2,) * 2, math.degrees(ANGLE), 1)
        return step(cv.warpAffine, matrix, (side, side), borderMode=cv.BORDER_REPLICATE)

    gray, soften, down, across = step(cv.cvtColor, cv.COLOR_RGB2GRAY), blur(1), sobel(0), sobel(1)
    smooth, edges = blur(1, cv.BORDER_REPLICATE), step(cv.Canny, 50, 150, L2gradient=True)
    detector = cv.FastFeatureDetector_create(20)

    def chain(x: Array) -> Array:
        soft = soften(gray(x).astype(np.float32))
        return cv.magnitude(down(soft), across(soft)) > 100

    work: dict[str, Work] = {
        **{f"blur_{s}": blur(s) for s in (1, 2)},
        **{
            f"filter_{n}x{n}": step(
                cv.filter2D, cv.CV_32F, weights(n), borderType=cv.BORDER_CONSTANT
            )
            for n in (3, 5, 9)
        },
        "sobel": across,
        **{f"median_{n}x{n}": step(cv.medianBlur, n) for n in (3, 5)},
        **{f"erode_{name}": step(cv.erode, mask.astype(np.uint8)) for name, mask in MASKS.items()},
        **{f"resize_{name}": step(cv.resize, None, fx=f, fy=f) for name, f in FACTORS.items()},
        "rotate": lambda x: rotation(len(x))(x),
        "rgb_to_gray": gray,
        "rgb_to_hsv": step(cv.cvtColor, cv.COLOR_RGB2HSV_FULL),
        "rgb_to_ycbcr": step(cv.cvtColor, cv.COLOR_RGB2YCrCb),
        "canny": lambda x: edges(smooth(x)),
        "fast": detector.detect,
        "label": lambda x: cv.connectedComponents((x > 115).view(np.uint8), connectivity=4)[1],
        "chain": chain,
    }
    return Library(np.asarray, np.asarray, lambda _: None, work)


def cupy_load() -> Library:
    cupy, nd = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage"))

    def given(function: Callable[..., Array], name: str, array: Array, **options: Any) -> Work:
        return functools.partial(function, **{name: cupy.asarray(array)}, **options)

    def zoom(factor: float) -> Work:
        return lambda x: nd.zoom(
            x, (factor, factor, 1)[: x.ndim], order=1, mode="nearest", grid_mode=True
        )

    def median(size: int) -> Work:
        return lambda x: nd.median_filter(x, (size, size, 1)[: x.ndim], mode="nearest")

    def blur(sigma: int) -> Work:
        return lambda x: nd.gaussian_filter(x, (sigma, sigma, 0)[: x.ndim])

    work: dict[str, Work] = {
        **{f"blur_{s}": blur(s) for s in (1, 2)},
        **{
            f"filter_{n}x{n}": given(
                nd.correlate, "weights", weights(n), mode="constant", output="float32"
            )
            for n in (3, 5, 9)
        },
        "sobel": lambda x: nd.sobel(x, 1, output="float32"),
        **{f"median_{n}x{n}": median(n) for n in (3, 5)},
        **{f"erode_{name}": given(nd.grey_erosion, "footprint", m) for name, m in MASKS.items()},
        **{f"resize_{name}": zoom(factor) for name, factor in FACTORS.items()},
        "rotate": lambda x: nd.rotate(
            x, math.degrees(ANGLE), reshape=False, order=1, mode="nearest"
        ),
        "label": lambda x: nd.label(x > 115)[0],
    }
    return Library(cupy.asarray, cupy.asnumpy, lambda _: cupy.cuda.Device().synchronize(), work)


def torch_load() -> Library:
    """It has these for gray floats only."""
    torch = importlib.import_module("torch")
    nn = torch.nn.functional

    def on_floats(function: Work) -> Work:
        return lambda x: (
            function(x[None, None])[0, 0] if x.ndim == 2 and x.is_floating_point() else None
        )

    def upload(array: Array) -> Array:
        return torch.from_numpy(array).cuda()

    calls: dict[str, Work] = {
        **{
            f"filter_{n}x{n}": functools.partial(
                nn.conv2d, weight=upload(weights(n))[None, None], padding="same"
            )
            for n in (3, 5, 9)
        },
        **{
            f"resize_{name}": functools.partial(nn.interpolate, scale_factor=f, mode="bilinear")
            for name, f in FACTORS.items()
        },
    }
    work = {name: on_floats(call) for name, call in calls.items()}
    return Library(upload, lambda x: x.cpu().numpy(), lambda _: torch.cuda.synchronize(), work)


PEERS = {"cpu": {"cv2": opencv_load}, "gpu": {"cupy": cupy_load, "torch": torch_load}}
GRAY, RGB = ("float32", "uint8"), ("float32 RGB", "uint8 RGB")
INPUTS = {
    **dict.fromkeys(("blur_2", "median_3x3", "resize_125", "rotate"), (*GRAY, RGB[1])),
    **dict.fromkeys(("rgb_to_gray", "rgb_to_hsv", "rgb_to_ycbcr"), RGB),
    **dict.fromkeys(("canny", "fast", "label"), GRAY[1:]),
    "chain": RGB[1:],
}


def difference(name: str, ours: Array, theirs: Array) -> float:
    """As a share of what is allowed. OpenCV has other shares of the colours in gray, other scales
    for some channels, and other rules for ties among edges and corners."""
    if name == "fast":
        return abs(len(ours) / len(theirs) - 1) / 0.2
    if name in ("canny", "chain"):
        return float(abs(np.count_nonzero(ours) / np.count_nonzero(theirs) - 1) / 0.2)
    if name == "rgb_to_hsv":
        ours, theirs = ours[..., 2], theirs[..., 2]
    if name == "rgb_to_ycbcr":
        ours, theirs = ours[..., 0], theirs[..., 0]
    corner = np.s_[:TILE, :TILE]
    apart = np.abs(ours[corner].astype(np.float32) - theirs[corner]).mean()
    return float(apart / (20 if name == "rgb_to_gray" else 1.5))


def seconds_measure(library: Library, name: str, x: Array, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        result = None  # so that its memory can serve again
        result = library.work[name](x)
        library.start(result)
    library.wait(result)
    return (time.perf_counter() - start) / calls


def milliseconds_measure(
    libraries: dict[str, Library], name: str, image: Array
) -> dict[str, float]:
    inputs: dict[str, Array] = {}
    for title, library in libraries.items():
        x = library.upload(image)
        result = library.work[name](x) if name in library.work else None
        if result is None:
            continue
        if not inputs:
            ours = library.download(result)
        elif not difference(name, ours, library.download(result)) <= 1:
            sys.exit(f"{name}: the result of {title} is not Lazuli's")
        inputs[title] = x
    batches: dict[str, list[float]] = {title: [] for title in inputs}
    for _ in range(7):
        for title, x in inputs.items():
            batches[title].append(seconds_measure(libraries[title], name, x, 5))
    return {title: 1e3 * statistics.median(times) for title, times in batches.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="the beginnings of names; default: all")
    parser.add_argument("--device", choices=PEERS, default="cpu")
    options = parser.parse_args()
    os.environ |= {"LAZULI_DEVICE": options.device, "LAZULI_TIER": "compiled"}
    peers = PEERS[options.device]
    libraries = {"Lazuli": lazuli_load()}
    libraries |= {name: load() for name, load in peers.items() if importlib.util.find_spec(name)}
    rgb = scene(8192 if options.device == "gpu" else 2048)
    print("| Workload | Image |", *(f"{title}, ms |" for title in libraries), "Ratio |")
    print("|---|---|" + "---:|" * (len(libraries) + 1))
    for name in libraries["Lazuli"].work:
        if not name.startswith(tuple(options.workloads) or ""):
            continue
        for kind in INPUTS.get(name, GRAY):
            image = (rgb if kind in RGB else rgb[..., 1]).astype(kind.split()[0])
            times = milliseconds_measure(libraries, name, image)
            ours, *theirs = times.values()
            cells = [f"{times[title]:.3f}" if title in times else "-" for title in libraries]
            cells.append(f"{ours / min(theirs):.2f}" if theirs else "-")
            print(f"| `{name}` | {kind} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
