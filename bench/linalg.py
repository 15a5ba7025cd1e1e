#!/usr/bin/env python3
"""Times solves, inverses and factorisations beside torch on a GPU, or NumPy on a CPU."""

import functools
import importlib
import math
import statistics
import sys
from typing import Any

from beside import lazuli_measure
from peers import seconds_per_call


def operands(xp: Any, record: dict[str, str]) -> tuple[Any, ...]:
    count, n = int(record["count"]), int(record["rows"])
    i = xp.arange(count * n * n).reshape(count, n, n)
    a = xp.asarray(i * i % 1000003 % 251, dtype=xp.float64) / 251 - 0.5 + 2 * n**0.5 * xp.eye(n)
    a = xp.asarray(
        xp.roll(a, int(record["call"] != "cholesky"), 1), dtype=getattr(xp, record["type"])
    )
    a = a[0] if count == 1 else a
    return (a, a[..., :1] + 1) if record["call"] == "solve" else (a,)


def peer_time(xp: Any, record: dict[str, str], gpu: bool) -> float:
    """Milliseconds a call, once the result is found to be Lazuli's."""
    call = functools.partial(getattr(xp.linalg, record["call"]), *operands(xp, record))
    mean_square = float((xp.asarray(call(), dtype=xp.float64) ** 2).mean())
    if not math.isclose(mean_square, float(record["mean_square"]), rel_tol=1e-3):
        sys.exit(
            f"{record['workload']}: the mean square is {record['mean_square']}, not {mean_square}"
        )

    def wait(_: Any) -> None:
        if gpu:
            xp.cuda.synchronize()

    return 1e3 * statistics.median(
        seconds_per_call(call, wait, 3 if gpu else 1)[0] for _ in range(7)
    )


def main() -> None:
    ours = lazuli_measure("linalg", __doc__, columns=7)
    gpu = ours.facts["kind"] == "gpu"
    xp = importlib.import_module("torch" if gpu else "numpy")
    if gpu:
        xp.set_default_device("cuda")
    print(f"{ours.facts['device']}\n")
    print(f"| Workload | Matrices | Lazuli, ms | {xp.__name__}, ms | Share of its speed |")
    print("|---|---|---:|---:|---:|")
    for record in ours.records:
        own, theirs = float(record["ms"]), peer_time(xp, record, gpu)
        matrices = "`{type}[{count}, {rows}, {rows}]`".format(**record)
        cells = (matrices, f"{own:.3f}", f"{theirs:.3f}", f"{theirs / own:.2f}")
        print(f"| `{record['workload']}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
