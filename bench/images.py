#!/usr/bin/env python3
"""Times the toolbox's work on images beside CuPy and torch on a GPU, or SciPy on a CPU."""

import argparse
import importlib
import importlib.util
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from compare import Run, run
from peers import seconds_per_call

Call = Callable[[], Any]


class Peer(NamedTuple):
    calls: dict[str, Call]
    wait: Callable[[Any], Any]


def pattern(module: Any, side: int) -> Any:
    j = module.arange(side, dtype="int32")
    i = j[:, None]
    return ((i * 37 + j * 101 + i * j + 1) % 251).astype("float32") / 251


def ndimage_calls(module: Any, ndimage: Any, side: int) -> dict[str, Call]:
    x = pattern(module, side)

    def convolve(window: int) -> Call:
        weights = pattern(module, window)
        return lambda: ndimage.convolve(x, weights, mode="constant")

    def resize(factor: float) -> Call:
        return lambda: ndimage.zoom(x, factor, order=1, mode="nearest", grid_mode=True)

    mask = pattern(module, 5) != 0
    return {
        **{f"convolve_{n}x{n}": convolve(n) for n in (3, 5, 9)},
        **{f"resize_{percent}": resize(percent / 100) for percent in (200, 125, 50)},
        "rotate": lambda: ndimage.rotate(
            x, math.degrees(0.3), reshape=False, order=1, mode="nearest"
        ),
        "gaussian_2": lambda: ndimage.gaussian_filter(x, 2),
        "median_3x3": lambda: ndimage.median_filter(x, 3),
        "median_5x5": lambda: ndimage.median_filter(x, 5),
        "erode_5x5": lambda: ndimage.grey_erosion(x, footprint=mask),
        "label": lambda: ndimage.label(x > 0.45)[0],
    }


def load_scipy(side: int) -> Peer:
    modules = map(importlib.import_module, ("numpy", "scipy.ndimage"))
    return Peer(ndimage_calls(next(modules), next(modules), side), lambda _: None)


def load_cupy(side: int) -> Peer:
    cupy, ndimage = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage"))
    return Peer(ndimage_calls(cupy, ndimage, side), lambda _: cupy.cuda.Device().synchronize())


def load_torch(side: int) -> Peer:
    torch, numpy = map(importlib.import_module, ("torch", "numpy"))
    functional = torch.nn.functional
    x = torch.from_numpy(pattern(numpy, side)).cuda()[None, None]

    def convolve(window: int) -> Call:
        weights = torch.from_numpy(pattern(numpy, window)).cuda().flip(0, 1)[None, None]
        return lambda: functional.conv2d(x, weights, padding=window // 2)

    def resize(factor: float) -> Call:
        return lambda: functional.interpolate(x, scale_factor=factor, mode="bilinear")

    calls = {f"convolve_{n}x{n}": convolve(n) for n in (3, 5, 9)}
    calls |= {f"resize_{percent}": resize(percent / 100) for percent in (200, 125, 50)}
    return Peer(calls, lambda _: torch.cuda.synchronize())


PEERS = {"gpu": {"cupy": load_cupy, "torch": load_torch}, "cpu": {"scipy": load_scipy}}


def peer_time(peer: Peer, ours: dict[str, str], calls: int) -> str:
    """Milliseconds a call, once the result is found to be Lazuli's."""
    call = peer.calls.get(ours["workload"])
    if not call:
        return "-"
    result = call()
    mean_square = float((abs(result * 1.0) ** 2).mean())
    if not math.isclose(mean_square, float(ours["mean_square"]), rel_tol=2e-3):
        sys.exit(f"{ours['workload']}: the mean square is {ours['mean_square']}, not {mean_square}")
    batches = sorted(seconds_per_call(call, peer.wait, calls)[0] for _ in range(7))
    return f"{1e3 * batches[3]:.3f}"


def lazuli_measure(program: str, description: str | None, columns: int = 5) -> Run:
    """Runs a program of bench/ as the command line asks."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("workloads", nargs="*", help="default: all")
    parser.add_argument("--device", help="as LAZULI_DEVICE")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    options = parser.parse_args()
    if options.device:
        os.environ["LAZULI_DEVICE"] = options.device
    ours = run("Lazuli", [options.build.resolve() / "bench" / program, *options.workloads], columns)
    if ours.failure or not ours.records:
        sys.exit(ours.failure or "there is no such workload")
    return ours


def main() -> None:
    ours = lazuli_measure("images", __doc__)
    kind, side = ours.facts["kind"], int(ours.records[0]["side"])
    peers = {
        name: load(side) for name, load in PEERS[kind].items() if importlib.util.find_spec(name)
    }
    print(f"{ours.facts['device']}, {ours.facts['copy rate']}; float32[{side}, {side}]\n")
    print("| Workload | Lazuli, ms |", *(f"{name}, ms |" for name in peers), "Share of copy |")
    print("|---|" + "---:|" * (len(peers) + 2))
    for record in ours.records:
        times = [peer_time(peer, record, 3 if kind == "gpu" else 1) for peer in peers.values()]
        cells = (f"`{record['workload']}`", f"{float(record['ms']):.3f}", *times)
        print("|", " | ".join(cells), f"| {record['percent_of_copy']}% |", flush=True)


if __name__ == "__main__":
    main()
