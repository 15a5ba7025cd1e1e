#!/usr/bin/env python3
"""Times what a pending operation costs from Python, the release of its result included.

Method: the least of 7 runs of 100,000 calls, on small arrays. Nothing is evaluated.
"""

import importlib
import timeit

CALLS = 100_000
STATEMENTS = (
    *("x + y", "x * 2.0", "-x", "x < y", "lz.sin(x)", "lz.maximum(x, 0)", "x[1:-1]", "x[0, 1]"),
    *("lz.where(mask, x, y)", "lz.sum(x, axis=1)", "x.sum()", "x @ y", "x.T", "x.reshape(-1)"),
    *("x.argmax()", "lz.reshape(x, -1)", "lz.dot(x, y)", "x.astype(int)", "lz.flip(x)"),
    *("x * half", "lz.swapaxes(x, 0, 1)", "lz.roll(x, 1, 0)", "lz.cumsum(x, 0)", "lz.zeros(3)"),
    *("lz.stack([x, y])", "lz.clip(x, 0, 1)"),
)


def main() -> None:
    lz = importlib.import_module("lazuli")
    x, y = lz.random.random((2, 16, 16)).astype("float32")
    names = {"lz": lz, "x": x.copy(), "y": y.copy(), "mask": x > y, "half": lz.float64(0.5)}
    lz.wait(*names.values())
    print("statement,ns")
    for statement in STATEMENTS:
        seconds = min(timeit.repeat(statement, globals=names, number=CALLS, repeat=7))
        print(f'"{statement}",{seconds / CALLS * 1e9:.0f}')


if __name__ == "__main__":
    main()
