#!/usr/bin/env python3
"""Times one peer on the workloads of workloads.c, and prints the same CSV.

Method: float32, inputs uniform in [0.1, 1.1) and already on the device; one first call; then the
median of 7 batches, each timed by the wall clock around its calls and one final wait.
"""

import argparse
import importlib
import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Array: TypeAlias = Any
Ops: TypeAlias = SimpleNamespace
Function: TypeAlias = Callable[..., Any]
Shape: TypeAlias = tuple[int, ...]


def triad(m: Ops, a: Array, b: Array, c: Array) -> Array:
    return a * b + c


def black_scholes(m: Ops, spot: Array, strike: Array, years: Array) -> tuple[Array, ...]:
    rate, vol = 0.02, 0.3
    spread = vol * m.sqrt(years)
    d1 = (m.log(spot / strike) + (rate + 0.5 * vol * vol) * years) / spread
    n1 = 0.5 + 0.5 * m.erf(d1 * math.sqrt(0.5))
    n2 = 0.5 + 0.5 * m.erf((d1 - spread) * math.sqrt(0.5))
    discounted = strike * m.exp(-rate * years)
    call = spot * n1 - discounted * n2
    return call, call - spot + discounted


def haversine(m: Ops, lat: Array, lon: Array) -> Array:
    a, b = m.sin(0.5 * (lat - 0.7)), m.sin(0.5 * (lon - 0.2))
    return 12742.0 * m.asin(m.sqrt(a * a + math.cos(0.7) * m.cos(lat) * b * b))


def gelu_bias(m: Ops, x: Array, bias: Array) -> Array:
    y = x + bias
    return 0.5 * y * (1.0 + m.tanh(0.7978846 * (y + 0.044715 * y * y * y)))


def adam(m: Ops, weight: Array, grad: Array, mean: Array, var: Array) -> tuple[Array, ...]:
    mean = 0.9 * mean + 0.1 * grad
    var = 0.999 * var + 0.001 * grad * grad
    return weight - 0.001 * mean / (m.sqrt(var) + 1e-8), mean, var


def squared_distance(m: Ops, a: Array, b: Array) -> Array:
    d = a - b
    return m.sum(d * d)


def column_stats(m: Ops, x: Array) -> tuple[Array, ...]:
    return m.mean(x, 0), m.var(x, 0)


def softmax(m: Ops, x: Array) -> Array:
    e = m.exp(x - m.max(x, 1)[:, None])
    return e / m.sum(e, 1)[:, None]


def layer_norm(m: Ops, x: Array, gain: Array, bias: Array) -> Array:
    d = x - m.mean(x, 1)[:, None]
    return d / m.sqrt(m.mean(d * d, 1)[:, None] + 1e-5) * gain + bias


def jacobi_residual(m: Ops, u: Array) -> tuple[Array, ...]:
    new = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return new, m.max(m.abs(new - u[1:-1, 1:-1]))


def transpose_add(m: Ops, a: Array, b: Array) -> Array:
    return a + b.T


def nbody(m: Ops, x: Array, y: Array, z: Array, mass: Array) -> tuple[Array, ...]:
    dx, dy, dz = (p[None, :] - p[:, None] for p in (x, y, z))
    r2 = dx * dx + dy * dy + dz * dz + 1e-3
    pull = mass[None, :] / (r2 * m.sqrt(r2))
    return m.sum(dx * pull, 1), m.sum(dy * pull, 1), m.sum(dz * pull, 1)


def nearest_centre(m: Ops, points: Array, centres: Array) -> Array:
    d = points[:, None, :] - centres[None, :, :]
    return m.argmin(m.sum(d * d, 2), 1)


def running_sum(m: Ops, a: Array, b: Array) -> Array:
    return m.cumsum(a - b, 0)


def rgb_to_gray(m: Ops, rgb: Array) -> Array:
    return 0.2126 * rgb[:, 0] + 0.7152 * rgb[:, 1] + 0.0722 * rgb[:, 2]


def small_chain(m: Ops, x: Array, y: Array) -> Array:
    for _ in range(5):
        x = m.sqrt(x * y + 0.5) - 0.25
    return x


def workloads(gpu: bool) -> list[tuple[Function, Sequence[Shape]]]:
    """Each workload with the shapes of its inputs (row-major)."""
    n = 1 << (27 if gpu else 24)
    side = 8192 if gpu else 4096
    flat, rows, row = (n,), (n // 4096, 4096), (4096,)
    return [
        (triad, [flat] * 3),
        (black_scholes, [flat] * 3),
        (haversine, [flat] * 2),
        (gelu_bias, [rows, row]),
        (adam, [flat] * 4),
        (squared_distance, [flat] * 2),
        (column_stats, [rows]),
        (softmax, [rows]),
        (layer_norm, [rows, row, row]),
        (jacobi_residual, [(side, n // side)]),
        (transpose_add, [(side, n // side), (n // side, side)]),
        (nbody, [(2 * side if gpu else side,)] * 4),
        (nearest_centre, [(n // 64, 16), (32, 16)]),
        (running_sum, [flat] * 2),
        (rgb_to_gray, [(n // 2, 3)]),
        (small_chain, [(1024,)] * 2),
    ]


class Peer(NamedTuple):
    version: str
    ops: Ops
    upload: Function
    compile: Callable[[Function], Function]
    wait: Function
    settle: Function = lambda: None  # waits for what it does in the background


def namespace(module: Any, **overrides: Function) -> Ops:
    names = "sqrt log exp sin cos tanh abs sum mean var max argmin cumsum"
    return SimpleNamespace(**{**{k: getattr(module, k) for k in names.split()}, **overrides})


def load_numpy(gpu: bool) -> Peer:
    from scipy.special import erf

    if gpu:
        sys.exit("NumPy runs only on the CPU")
    ops = namespace(np, erf=erf, asin=np.arcsin)
    return Peer(np.__version__, ops, np.asarray, lambda f: f, lambda r: None)


def load_cupy(gpu: bool) -> Peer:
    import cupy
    from cupyx.scipy.special import erf

    if not gpu:
        sys.exit("CuPy runs only on a GPU")
    ops = namespace(cupy, erf=erf, asin=cupy.arcsin)
    return Peer(
        cupy.__version__, ops, cupy.asarray, lambda f: f, lambda r: cupy.cuda.Device().synchronize()
    )


def load_jax(gpu: bool) -> Peer:
    if not gpu:
        os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    from jax.scipy.special import erf

    # It would fall back to the CPU, and pass for a slow GPU.
    if gpu and jax.default_backend() == "cpu":
        sys.exit("JAX found no GPU")
    ops = namespace(jax.numpy, erf=erf, asin=jax.numpy.arcsin)
    return Peer(jax.__version__, ops, jax.device_put, jax.jit, jax.block_until_ready)


def load_torch(gpu: bool) -> Peer:
    import torch

    ops = namespace(
        torch,
        erf=torch.erf,
        asin=torch.asin,
        max=lambda x, axis=(): torch.amax(x, axis),
        var=lambda x, axis: torch.var(x, axis, correction=0),
    )

    def compile_afresh(function: Function) -> Any:
        torch.compiler.reset()
        return torch.compile(function, dynamic=False)

    return Peer(
        torch.__version__,
        ops,
        lambda a: torch.from_numpy(a).to("cuda" if gpu else "cpu"),
        compile_afresh,
        lambda r: torch.cuda.synchronize() if gpu else None,
    )


def load_lazuli(gpu: bool) -> Peer:
    """The Python package, used as NumPy is."""
    lazuli = importlib.import_module("lazuli")
    lazuli.configure(device="gpu" if gpu else "cpu")
    ops = namespace(lazuli, erf=lazuli.erf, asin=lazuli.asin)

    def evaluating(function: Function) -> Function:
        def call(*inputs: Array) -> Any:
            results = function(*inputs)
            lazuli.evaluate(results)
            return results

        return call

    def settle() -> None:
        lazuli.wait(builds=True)

    return Peer(lazuli.__version__, ops, lazuli.asarray, evaluating, lazuli.wait, settle)


LOADERS = {
    "torch-compile": load_torch,
    "jax": load_jax,
    "cupy": load_cupy,
    "numpy": load_numpy,
    "lazuli": load_lazuli,
}


def seconds_per_call(call: Function, wait: Function, calls: int) -> tuple[float, Any]:
    start = time.perf_counter()
    for _ in range(calls):
        result = call()
    wait(result)
    return (time.perf_counter() - start) / calls, result


def measure(
    peer: Peer, function: Function, shapes: Sequence[Shape], noise: Array, calls: int
) -> str:
    """Milliseconds, GB/s of compulsory traffic and first-call milliseconds, as CSV."""
    ops, wait = peer.ops, peer.wait
    inputs = [
        peer.upload(noise[1024 * i :][: math.prod(s)].reshape(s)) for i, s in enumerate(shapes)
    ]
    wait(inputs)
    compiled = peer.compile(lambda *arrays: function(ops, *arrays))
    first, result = seconds_per_call(lambda: compiled(*inputs), wait, 1)
    outputs = result if isinstance(result, tuple) else (result,)
    traffic = 4 * sum(math.prod(a.shape) for a in (*inputs, *outputs))
    median = statistics.median(
        seconds_per_call(lambda: compiled(*inputs), wait, calls)[0] for _ in range(7)
    )
    return f"{median * 1e3:.5f},{traffic / median / 1e9:.1f},{first * 1e3:.0f}"


def peer_parser(description: str | None, subjects: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("device", choices=["gpu", "cpu"])
    parser.add_argument("peer", choices=LOADERS)
    parser.add_argument(subjects, nargs="*", help="default: all")
    return parser


def main() -> None:
    request = peer_parser(__doc__, "workloads").parse_args()
    gpu = request.device == "gpu"
    peer = LOADERS[request.peer](gpu)
    print(f"version: {peer.version}", file=sys.stderr)
    largest = max(math.prod(s) for _, shapes in workloads(gpu) for s in shapes)
    noise = np.random.default_rng(1).random(largest + 4096, np.float32) + np.float32(0.1)
    print("peer,workload,ms,gb_per_s,first_call_ms")
    for function, shapes in workloads(gpu):
        if not request.workloads or function.__name__ in request.workloads:
            calls = 1000 if function is small_chain else 10 if gpu else 1
            figures = measure(peer, function, shapes, noise, calls)
            print(f"{request.peer},{function.__name__},{figures}", flush=True)


if __name__ == "__main__":
    main()
