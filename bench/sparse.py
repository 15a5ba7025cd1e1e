#!/usr/bin/env python3
"""Times products of sparse matrices beside CuPy on a GPU, or SciPy on a CPU."""

import importlib
from typing import Any

from beside import Peer, lazuli_measure, peer_time

# The modules of arrays and of sparse matrices.
PEERS = {"gpu": ("cupy", "cupyx.scipy.sparse"), "cpu": ("numpy", "scipy.sparse")}


def matrix_parts(xp: Any, workload: str, n: int) -> tuple[Any, Any, Any]:
    """The values, columns and offsets that sparse.c makes."""
    i = xp.arange(n)
    banded = workload.startswith("banded")
    rank = i if workload.endswith("sorted") else i * 2654435761 % n
    lengths = 0 * i + 17 if banded else 2 * n // (rank + 40)
    offsets = xp.concatenate((xp.zeros(1, "int64"), xp.cumsum(lengths)))
    k = xp.arange(int(offsets[-1]))
    columns = k // 17 + k % 17 - 8 if banded else k * k % 1000003 * 7919 + k * 104729
    values = (k * 37 % 251).astype("float32") / 251 - 0.25
    return values, (columns % n).astype("int32"), offsets.astype("int32")


def peer_for(kind: str, record: dict[str, str]) -> tuple[Peer, str]:
    """With the size of the matrix, in words."""
    xp, sparse = map(importlib.import_module, PEERS[kind])
    n, breadth = map(int, record["rows and breadth"].split())
    values, columns, offsets = matrix_parts(xp, record["workload"], n)
    a = sparse.csr_matrix((values.astype(record["type"]), columns, offsets), shape=(n, n))
    # Otherwise CuPy would sort the entries and merge those of one cell, which changes the work.
    a.has_canonical_format = True
    x = (xp.arange(n * max(breadth, 1)) * 101 % 241).astype("float32") / 241
    x = x.astype(record["type"]).reshape((n, breadth) if breadth else n)
    calls = {record["workload"]: lambda: a @ x}
    peer = Peer(calls, lambda _: xp.cuda.Device().synchronize() if kind == "gpu" else None)
    return peer, f"{n:,} | {len(values):,}"


def main() -> None:
    ours = lazuli_measure("sparse", __doc__)
    kind = ours.facts["kind"]
    print(f"{ours.facts['device']}\n")
    name = "CuPy" if kind == "gpu" else "SciPy"
    print(f"| Workload | Type | Rows | Entries | Lazuli, ms | {name}, ms | Speed |")
    print("|---|---|" + "---:|" * 5)
    for record in ours.records:
        peer, sizes = peer_for(kind, record)
        theirs = peer_time(peer, record, 10 if kind == "gpu" else 1)
        ms = float(record["ms"])
        cells = (f"`{record['workload']}`", record["type"], sizes, f"{ms:.3f}", theirs)
        print("|", " | ".join(cells), f"| {float(theirs) / ms:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
