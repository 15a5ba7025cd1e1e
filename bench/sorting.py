#!/usr/bin/env python3
"""Times sort, argsort, median and top_k along rows, beside torch on a GPU or NumPy on a CPU."""

import importlib
import math
import statistics
import sys
from typing import Any

from beside import lazuli_measure
from peers import Function, seconds_per_call

PRIME = 2147483647


def numpy_top_k(np: Any, x: Any, k: int) -> Any:
    places = np.argpartition(x, -k)[:, -k:]
    places = np.take_along_axis(places, np.argsort(-np.take_along_axis(x, places, 1)), 1)
    return np.take_along_axis(x, places, 1)


def peer_calls(xp: Any, x: Any, k: int, gpu: bool) -> dict[str, Function]:
    """Torch's sort also gives the positions, and its median is the lower of the middle two."""
    if gpu:
        return {
            "sort": lambda: xp.sort(x).values,
            "argsort": lambda: xp.argsort(x, stable=True),
            "median": lambda: xp.median(x) if len(x) == 1 else xp.median(x, 1).values,
            "top_k": lambda: xp.topk(x, k).values,
        }
    return {
        "sort": lambda: xp.sort(x),
        "argsort": lambda: xp.argsort(x, stable=True),
        "median": lambda: xp.median(x, 1),
        "top_k": lambda: numpy_top_k(xp, x, k),
    }


def peer_time(xp: Any, record: dict[str, str], gpu: bool) -> float:
    """Milliseconds a call, once the result is found to be Lazuli's."""
    rows, length, k = (int(record[name]) for name in ("rows", "length", "k"))
    h = xp.arange(rows * length) * 48271 % PRIME
    x = xp.asarray(h * h % PRIME, dtype=xp.float64) / PRIME - 0.25
    x = xp.asarray(x, dtype=getattr(xp, record["type"])).reshape(rows, length)
    calls, operation = peer_calls(xp, x, k, gpu), record["operation"]
    y = calls[operation]()
    if gpu and operation == "median":
        y = (y + calls["sort"]()[:, length // 2]) / 2
    y = xp.asarray(y, dtype=xp.float64).ravel()
    mean = float((y * (xp.arange(len(y)) % 7 + 1)).mean())
    if not math.isclose(mean, float(record["mean"]), rel_tol=1e-9):
        sys.exit("{operation} of {shape}: the mean is {mean}, not {}".format(mean, **record))

    def wait(_: Any) -> None:
        if gpu:
            xp.cuda.synchronize()

    batches = [seconds_per_call(calls[operation], wait, 3 if gpu else 1)[0] for _ in range(7)]
    return 1e3 * statistics.median(batches)


def main() -> None:
    ours = lazuli_measure("sorting", __doc__, columns=8)
    gpu = ours.facts["kind"] == "gpu"
    xp = importlib.import_module("torch" if gpu else "numpy")
    if gpu:
        xp.set_default_device("cuda")
    print(f"{ours.facts['device']}\n")
    print(f"| Operation | Rows | Lazuli, ms | {xp.__name__}, ms | Share of its speed |")
    print("|---|---|---:|---:|---:|")
    for record in ours.records:
        own, theirs = float(record["ms"]), peer_time(xp, record, gpu)
        name = "`{operation}`" + (", k = {k}" if record["operation"] == "top_k" else "")
        cells = (name, "`{type}[{rows}, {length}]`", f"{own:.3f}", f"{theirs:.3f}")
        print("|", " | ".join(cells).format(**record), f"| {theirs / own:.2f} |", flush=True)


if __name__ == "__main__":
    main()
