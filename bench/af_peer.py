#!/usr/bin/env python3
"""Times the workloads of peers.py through ArrayFire's C ABI, called as a binding calls it.

    AF_PATH=build/arrayfire bench/af_peer.py gpu af [WORKLOAD]...

AF_PATH may also name a real ArrayFire. Row-major axis k of r is dimension r - 1 - k.
"""

import ctypes as ct
import functools
import os
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import peers

library = ct.CDLL(f"{os.environ.get('AF_PATH', 'build/arrayfire')}/lib/libafopencl.so.3")
FLOAT32, POPULATION = 0, 2


def call(name: str, *arguments: Any) -> None:
    if code := getattr(library, f"af_{name}")(*arguments):
        sys.exit(f"af_{name} returned {code}")


def dimensions(shape: Sequence[int]) -> tuple[int, Any]:
    return 4, (ct.c_longlong * 4)(*reversed(shape), *[1] * (4 - len(shape)))


class Array:
    """The last of the `results` of a call. The others are released at once."""

    def __init__(self, shape: Sequence[int], name: str, *arguments: Any, results: int = 1) -> None:
        *others, self.handle = handles = [ct.c_void_p() for _ in range(results)]
        self.shape = tuple(shape)
        call(name, *map(ct.byref, handles), *arguments)
        for other in others:
            call("release_array", other)

    def __del__(self) -> None:
        library.af_release_array(self.handle)

    @property
    def T(self) -> "Array":
        return Array(self.shape[::-1], "transpose", self.handle, False)

    def reshape(self, shape: Sequence[int]) -> "Array":
        return Array(shape, "moddims", self.handle, *dimensions(shape))

    def __getitem__(self, key: tuple[int | slice | None, ...]) -> "Array":
        if None in key:
            extents = iter(self.shape)
            return self.reshape([1 if part is None else next(extents) for part in key])
        slices = [part if isinstance(part, slice) else slice(part, (part or 0) + 1) for part in key]
        ranges = [range(extent)[part] for part, extent in zip(slices, self.shape, strict=True)]
        numbers = [number for taken in reversed(ranges) for number in (taken[0], taken[-1], 1)]
        seqs = (ct.c_double * len(numbers))(*numbers)
        return Array([len(taken) for taken in ranges], "index", self.handle, len(key), seqs)

    def combine(self, other: "Array | float", name: str, swapped: bool) -> "Array":
        if not isinstance(other, Array):
            number = ct.c_double(other)
            other = Array(self.shape, "constant", number, *dimensions(self.shape), FLOAT32)
        rank = max(len(self.shape), len(other.shape))
        shapes = [(1,) * (rank - len(x.shape)) + x.shape for x in (self, other)]
        pair = (other.handle, self.handle) if swapped else (self.handle, other.handle)
        return Array(list(map(max, *shapes)), name, *pair, True)

    def reduce(self, axis: int | None = None, *, name: str) -> "Array":
        if axis is None:
            return Array((), f"{name}_all_array", self.handle)
        shape, dim = self.shape[:axis] + self.shape[axis + 1 :], len(self.shape) - 1 - axis
        arguments = (POPULATION, dim) if name == "var_v2" else (dim,)
        count = 2 if name == "imin" else 1
        return Array(shape, name, self.handle, *arguments, results=count).reshape(shape)


for python, c in {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}.items():
    for prefix in ("", "r"):
        method = functools.partialmethod(Array.combine, name=c, swapped=bool(prefix))
        setattr(Array, f"__{prefix}{python}__", method)


def apply(name: str, x: Array) -> Array:
    return Array(x.shape, name, x.handle)


def upload(host: peers.Array) -> Array:
    return Array(host.shape, "create_array", host.ctypes, *dimensions(host.shape), FLOAT32)


def evaluating(function: peers.Function) -> peers.Function:
    def run(*inputs: Array) -> Any:
        result = function(*inputs)
        handles = [x.handle for x in (result if isinstance(result, tuple) else (result,))]
        call("eval_multiple", len(handles), (ct.c_void_p * len(handles))(*handles))
        return result

    return run


def load(gpu: bool) -> peers.Peer:
    """LAZULI_DEVICE chooses the device; `gpu` only sets the sizes."""
    unary = ("sqrt", "log", "exp", "sin", "cos", "tanh", "abs", "erf", "asin")
    reductions = {"sum": "sum", "mean": "mean", "max": "max", "var": "var_v2", "argmin": "imin"}
    ops = SimpleNamespace(
        **{name: functools.partial(apply, name) for name in unary},
        **{ours: functools.partial(Array.reduce, name=name) for ours, name in reductions.items()},
        cumsum=lambda x, axis: Array(x.shape, "accum", x.handle, len(x.shape) - 1 - axis),
    )
    library.af_get_revision.restype = ct.c_char_p
    revision = library.af_get_revision().decode()
    return peers.Peer(revision, ops, upload, evaluating, lambda result: call("sync", -1))


if __name__ == "__main__":
    peers.LOADERS["af"] = load
    peers.main()
