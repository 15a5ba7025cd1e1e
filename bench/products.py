#!/usr/bin/env python3
"""Times matrix products beside torch on a GPU, or NumPy on a CPU, at the same precision."""

import importlib
import math
import statistics
import sys
from typing import Any

from beside import lazuli_measure
from peers import seconds_per_call

EXTENTS = ("count", "rows", "depth", "columns")


def operand(xp: Any, dtype: str, count: int, rows: int, columns: int, transposed: bool) -> Any:
    i = xp.arange(count * rows * columns)
    x = xp.asarray(i * i % 1000003 % 251, dtype=xp.float64) / 251 - 0.5
    x = xp.asarray(x, dtype=getattr(xp, dtype))
    x = x.reshape(count, columns, rows).mT if transposed else x.reshape(count, rows, columns)
    return x[0] if count == 1 else x


def peer_time(xp: Any, record: dict[str, str], gpu: bool) -> float:
    """Milliseconds a call, once the result is found to be Lazuli's."""
    count, rows, depth, columns = (int(record[name]) for name in EXTENTS)
    a = operand(xp, record["type"], count, rows, depth, record["left_transposed"] == "1")
    b = operand(xp, record["type"], count, depth, columns, record["right_transposed"] == "1")
    mean_square = float((xp.asarray(a @ b, dtype=xp.float64) ** 2).mean())
    if not math.isclose(mean_square, float(record["mean_square"]), rel_tol=1e-3):
        sys.exit(
            "{workload}: the mean square is {mean_square}, not {}".format(mean_square, **record)
        )

    def wait(_: Any) -> None:
        if gpu:
            xp.cuda.synchronize()

    batches = [seconds_per_call(lambda: a @ b, wait, 10 if gpu else 1)[0] for _ in range(7)]
    return 1e3 * statistics.median(batches)


def main() -> None:
    ours = lazuli_measure("products", __doc__, columns=10)
    gpu = ours.facts["kind"] == "gpu"
    xp = importlib.import_module("torch" if gpu else "numpy")
    if gpu:
        xp.set_default_device("cuda")
        xp.set_float32_matmul_precision("highest")
    print(f"{ours.facts['device']}\n")
    print(f"| Workload | Product | Lazuli, ms | {xp.__name__}, ms | Share of its speed |")
    print("|---|---|---:|---:|---:|")
    for record in ours.records:
        own, theirs = float(record["ms"]), peer_time(xp, record, gpu)
        product = "`{type}[{count}, {rows}, {depth}] @ [{depth}, {columns}]`".format(**record)
        cells = (product, f"{own:.3f}", f"{theirs:.3f}", f"{theirs / own:.2f}")
        print(f"| `{record['workload']}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
