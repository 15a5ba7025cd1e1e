#!/usr/bin/env python3
"""Times one peer on the whole programs of programs.c, and prints CSV.

Each peer runs them in its own best idiom: JAX compiles the whole program with its loops,
torch.compile each loop's body, and CuPy, NumPy and Lazuli's package nothing.
Products keep full precision.

Method: inputs are on the device; one first call; then the least of 5 calls by the wall clock, each
with a final wait. Lazuli's builds in the background end between calls, as in programs.c. The
checksum is the sum of the results' mean magnitudes.
"""

import functools
import importlib
import sys
import time
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from peers import LOADERS, Array, Function, Ops, Peer, Shape, peer_parser

State: TypeAlias = Any  # a sequence of arrays

ALL, INNER = slice(None), slice(1, -1)
SIZES = ("small", "cpu", "gpu")


def cavity(m: Ops, p: Array, b: Array) -> State:
    """Pressure sweeps on a small grid, with four boundary writes each: all launch cost."""

    def sweep(p: Array) -> State:
        around = p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1]
        p = m.put(p, (INNER, INNER), 0.25 * around - 1e-4 * b[1:-1, 1:-1])
        p = m.put(p, (ALL, -1), p[:, -2])
        p = m.put(p, (0, ALL), p[1, :])
        p = m.put(p, (ALL, 0), p[:, 1])
        return (m.put(p, (-1, ALL), 0.0),)

    return m.repeat(2000, sweep, m.copy(p))


def heat(m: Ops, u: Array) -> State:
    """A large 2-D stencil."""

    def step(u: Array) -> State:
        around = u[1:-1, 2:] + u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1]
        return (m.put(u, (INNER, INNER), 0.2 * (around + u[1:-1, 1:-1])),)

    return m.repeat(48, step, m.copy(u))


def wave(m: Ops, u: Array, speed: Array) -> State:
    """A periodic 3-D stencil with two time levels."""

    def step(now: Array, before: Array) -> State:
        around = sum(m.roll(now, shift, axis) for axis in range(3) for shift in (1, -1))
        return 2 * now - before + 0.1 * speed * (around - 6 * now), now

    return m.repeat(24, step, u, u)[:1]


def lattice(m: Ops, noise: Array) -> State:
    """D2Q9 lattice Boltzmann flow round obstacles; the populations are one array."""
    moves = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
    weights = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4
    solid = noise > 1.08

    def step(f: Array) -> State:
        density = m.sum(f, 0)
        ux = (f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) / density
        uy = (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) / density
        after = []
        for i, (x, y) in enumerate(moves):
            along = 3 * (x * ux + y * uy)
            speed = ux * ux + uy * uy
            rest = weights[i] * density * (1 + along + 0.5 * along * along - 1.5 * speed)
            relaxed = m.where(solid, f[moves.index((-x, -y))], f[i] + 1.2 * (rest - f[i]))
            after.append(m.roll(relaxed, (y, x), (0, 1)))
        return (m.stack(after),)

    return m.repeat(40, step, m.stack([w * (1 + 0.01 * noise) for w in weights]))


def thomas(m: Ops, low: Array, middle: Array, high: Array, right: Array) -> State:
    """A tridiagonal solve along the last axis, for every column of a 3-D grid."""

    def forward(c: Array, d: Array, low: Array, middle: Array, high: Array, right: Array) -> State:
        pivot = 1 / (middle + 3 - low * c)
        return high * pivot, (right - low * d) * pivot

    zero = 0 * low[..., 0]
    c, d = m.sweep(forward, (zero, zero), (low, middle, high, right), False)
    return m.sweep(lambda x, c, d: (d - c * x,), (zero,), (c, d), True)


def escape(m: Ops, re: Array, im: Array) -> State:
    """Mandelbrot's counts."""
    cx, cy = 2.5 * re[None, :] - 2.25, 2.5 * im[:, None] - 1.5

    def step(x: Array, y: Array, count: Array) -> State:
        alive = x * x + y * y < 4
        return (
            m.where(alive, x * x - y * y + cx, x),
            m.where(alive, 2 * x * y + cy, y),
            count + alive,
        )

    zero = 0 * (cx + cy)
    return m.repeat(200, step, zero, zero, zero)[2:]


def pendulums(m: Ops, angle: Array, drive: Array) -> State:
    """Many small ODEs by Runge-Kutta: the state never needs to leave registers."""

    def force(x: Array, v: Array) -> Array:
        return drive * 0.2 - 0.3 * v - m.sin(x)

    def step(x: Array, v: Array) -> State:
        a = force(x, v)
        b = force(x + 0.005 * v, v + 0.005 * a)
        return x + 0.01 * (v + 0.005 * a), v + 0.01 * b

    return m.repeat(500, step, angle, 0 * angle)


def shortest_paths(m: Ops, lengths: Array) -> State:
    """Min-plus squaring: a contraction that no BLAS has."""
    return m.repeat(3, lambda d: (m.min(d[:, :, None] + d[None, :, :], 1),), (lengths - 0.1) ** 2)


def sparse_cg(m: Ops, noise: Array, b: Array) -> State:
    """Conjugate gradients on a diagonal plus a band of 16 scattered entries a row."""
    n = b.shape[0]
    offsets = [s * k for k in (1, 2, 5, 31, 200, 1021, 5003, 40009) for s in (1, -1)]
    columns = m.stack([(m.arange(n) + k) % n for k in offsets], 1)
    values = -0.05 * (noise[:, None] + noise[columns])

    def step(x: Array, r: Array, p: Array, rr: Array) -> State:
        q = 2 * p + m.sum(values * p[columns], 1)
        alpha = rr / m.sum(p * q)
        r = r - alpha * q
        new = m.sum(r * r)
        return x + alpha * p, r, r + new / rr * p, new

    return m.repeat(20, step, 0 * b, b, b, m.sum(b * b))[:1]


def kmeans(m: Ops, points: Array, centres: Array) -> State:
    """Lloyd's rounds in 128 dimensions: products, argmin, and a sum by label."""
    labels = m.arange(centres.shape[0])

    def step(centres: Array) -> State:
        nearest = m.argmin(m.sum(centres * centres, 1) - 2 * (points @ centres.T), 1)
        member = m.where(nearest[:, None] == labels[None, :], 1 + 0 * points[:, :1], 0.0)
        return ((member.T @ points + centres) / (m.sum(member, 0)[:, None] + 1),)

    return m.repeat(10, step, centres)


def attention(m: Ops, q: Array, k: Array, v: Array) -> State:
    """Scores need never be stored."""
    scores = (q - 0.6) @ m.swapaxes(k, -1, -2) * 0.125
    e = m.exp(scores - m.max(scores, -1)[..., None])
    return (e / m.sum(e, -1)[..., None] @ v,)


def training(m: Ops, x: Array, target: Array, first: Array, second: Array) -> State:
    """Gradient descent on a two-layer network, with the derivatives written out."""
    rate = 1e-3 / x.shape[0]

    def step(first: Array, second: Array) -> State:
        hidden = m.tanh(x @ first)
        miss = hidden @ second - target
        back = (miss @ second.T) * (1 - hidden * hidden)
        return first - rate * (x.T @ back), second - rate * (hidden.T @ miss)

    return m.repeat(10, step, 0.1 * (first - 0.6), 0.1 * (second - 0.6))


def programs(size: str) -> list[tuple[Function, str, Sequence[Shape]]]:
    """Each program with its type and the shapes of its inputs."""

    def by_size(*extents: int) -> int:
        return extents[SIZES.index(size)]

    channel, grid, rows = by_size(24, 512, 2048), by_size(10, 160, 512), by_size(300, 4096, 65536)
    return [
        (cavity, "float64", [(by_size(21, 201, 201),) * 2] * 2),
        (heat, "float32", [(by_size(100, 3072, 8192),) * 2]),
        (wave, "float32", [(by_size(20, 160, 384),) * 3] * 2),
        (lattice, "float32", [(channel, 2 * channel)]),
        (thomas, "float64", [(grid, grid, 96)] * 4),
        (escape, "float32", [(by_size(50, 768, 4096),)] * 2),
        (pendulums, "float32", [(by_size(100, 1 << 16, 1 << 22),)] * 2),
        (shortest_paths, "float32", [(by_size(40, 384, 1536),) * 2]),
        (sparse_cg, "float64", [(by_size(1000, 1 << 18, 1 << 22),)] * 2),
        (kmeans, "float32", [(4 * rows, 128), (256, 128)]),
        (attention, "float32", [(by_size(2, 6, 48), by_size(32, 1024, 2048), 64)] * 3),
        (training, "float32", [(rows, 256), (rows, 16), (256, 512), (512, 16)]),
    ]


def eager(xp: Any, compile_body: Function = lambda f: f, **overrides: Function) -> Ops:
    """The namespace of a library whose arrays are written in place and whose loops are Python's."""

    def put(a: Array, index: Any, value: Array) -> Array:
        a[index] = value
        return a

    def repeat(count: int, step: Function, *state: Array) -> State:
        step = compile_body(step)
        for _ in range(count):
            state = step(*state)
        return state

    def sweep(step: Function, state: State, arrays: State, backwards: bool) -> State:
        step, results = compile_body(step), [xp.empty_like(arrays[0]) for _ in state]
        for k in range(arrays[0].shape[-1])[:: -1 if backwards else 1]:
            state = step(*state, *(a[..., k] for a in arrays))
            for result, value in zip(results, state, strict=True):
                result[..., k] = value
        return results

    names = "sin exp tanh where roll stack sum min max argmin arange swapaxes copy"
    own = {"put": put, "repeat": repeat, "sweep": sweep, "download": np.asarray, **overrides}
    return SimpleNamespace(**{k: getattr(xp, k) for k in names.split() if k not in own}, **own)


def jax_namespace() -> Ops:
    import jax
    from jax import lax
    from jax import numpy as jnp

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")

    def repeat(count: int, step: Function, *state: Array) -> State:
        return lax.fori_loop(0, count, lambda _, s: step(*s), state)

    def sweep(step: Function, state: State, arrays: State, backwards: bool) -> State:
        rows = [jnp.moveaxis(a, -1, 0) for a in arrays]
        _, results = lax.scan(lambda s, row: (step(*s, *row),) * 2, state, rows, reverse=backwards)
        return [jnp.moveaxis(r, 0, -1) for r in results]

    return eager(
        jnp, put=lambda a, index, value: a.at[index].set(value), repeat=repeat, sweep=sweep
    )


def torch_namespace(gpu: bool) -> Ops:
    import torch

    return eager(
        torch,
        lambda step: torch.compile(step, dynamic=False),
        min=torch.amin,
        max=torch.amax,
        copy=torch.clone,
        arange=lambda n: torch.arange(n, device="cuda" if gpu else "cpu"),
        download=lambda a: a.cpu().numpy(),
    )


def load_peer(name: str, gpu: bool) -> Peer:
    peer = LOADERS[name](gpu)
    if name == "jax":
        return peer._replace(ops=jax_namespace())
    if name == "torch-compile":
        return peer._replace(ops=torch_namespace(gpu))
    xp = importlib.import_module(name)
    return peer._replace(ops=eager(xp, download=xp.asnumpy) if name == "cupy" else eager(xp))


def measure(peer: Peer, run: Function, dtype: Any, shapes: Sequence[Shape]) -> str:
    """Milliseconds, first-call milliseconds and the checksum, as CSV."""
    random = np.random.default_rng(1)
    inputs = [peer.upload(random.random(shape, dtype) + 0.1) for shape in shapes]
    peer.wait(inputs)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        results = run(*inputs)
        peer.wait(results)
        times.append(time.perf_counter() - start)
        peer.settle()
    checksum = sum(np.abs(peer.ops.download(r)).mean(dtype="float64") for r in results)
    return f"{min(times[1:]) * 1e3:.3f},{times[0] * 1e3:.0f},{checksum:.8g}"


def main() -> None:
    parser = peer_parser(__doc__, "programs")
    parser.add_argument("--size", choices=SIZES, help="default: the one for the device")
    request = parser.parse_args()
    peer = load_peer(request.peer, request.device == "gpu")
    print(f"version: {peer.version}", file=sys.stderr)
    print("peer,program,ms,first_call_ms,checksum")
    for program, dtype, shapes in programs(request.size or request.device):
        if not request.programs or program.__name__ in request.programs:
            run: Function = functools.partial(program, peer.ops)
            # torch.compile would unroll a loop, so it gets a whole program only if that has none.
            if request.peer != "torch-compile" or program is attention:
                run = peer.compile(run)
            figures = measure(peer, run, dtype, shapes)
            print(f"{request.peer},{program.__name__},{figures}", flush=True)


if __name__ == "__main__":
    main()
