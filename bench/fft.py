#!/usr/bin/env python3
"""Times FFTs beside CuPy and torch on a GPU, or SciPy on a CPU."""

import functools
import importlib
import importlib.util
import os
from collections.abc import Callable
from typing import Any

from beside import Peer, lazuli_measure, pattern, peer_time

# Of the peer's module of transforms, and a square array.
WORK: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("fft_rows", "fft_rows_prime", "fft_rows_double"), lambda fft, x: fft.fft(x)),
    "fft_long": lambda fft, x: fft.fft(x.ravel()),
    "fft2": lambda fft, x: fft.fft2(x),
    "rfft2": lambda fft, x: fft.rfft2(x),
}
PEERS = {"gpu": ("cupy", "torch"), "cpu": ("scipy",)}


def peer_for(name: str, record: dict[str, str]) -> Peer:
    """SciPy's transforms get every core."""
    module, fft = map(importlib.import_module, (name, f"{name}.fft"))
    on_device = name != "scipy" and importlib.util.find_spec("cupy")
    x = pattern(importlib.import_module("cupy" if on_device else "numpy"), int(record["side"]))
    x = x.astype(record["type"])
    if name == "torch":
        x = module.as_tensor(x, device="cuda")
    work = functools.partial(WORK[record["workload"]], fft, x)

    def on_every_core() -> Any:
        with fft.set_workers(os.cpu_count()):
            return work()

    if name == "scipy":
        return Peer({record["workload"]: on_every_core}, lambda _: None)
    device = module.cuda if name == "torch" else module.cuda.Device()
    return Peer({record["workload"]: work}, lambda _: device.synchronize())


def main() -> None:
    ours = lazuli_measure("fft", __doc__)
    kind = ours.facts["kind"]
    names = [name for name in PEERS[kind] if importlib.util.find_spec(name)]
    print(f"{ours.facts['device']}\n")
    print("| Workload | Array | Lazuli, ms |", *(f"{name}, ms |" for name in names))
    print("|---|---|" + "---:|" * (len(names) + 1))
    for record in ours.records:
        calls = 3 if kind == "gpu" else 1
        times = [peer_time(peer_for(name, record), record, calls) for name in names]
        array = "`{type}[{side}, {side}]`".format(**record)
        cells = (f"`{record['workload']}`", array, f"{float(record['ms']):.3f}", *times)
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
