#!/usr/bin/env python3
"""One program of gradients.c on one peer: gradient_peers.py PEER cpu|gpu WORKLOAD

It compiles, prints a line, and waits for one before it times. Then it prints milliseconds for the
value and its gradient, the peak in MiB or nan, and the checksum.
"""

import functools
import math
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from peers import LOADERS, Array, Function, Ops, Shape, seconds_per_call


def network(m: Ops, a: Array, b: Array, c: Array, d: Array) -> Array:
    return m.mean((m.tanh(a @ (c / 8)) @ (d / 8) - b) ** 2)


def attention(m: Ops, a: Array, b: Array, c: Array, d: Array) -> Array:
    return m.mean((m.softmax(a @ b.mT / 8, -1) @ c - d) ** 2)


def greeks(m: Ops, spot: Array, strike: Array, years: Array, sigma: Array) -> Array:
    width = sigma * m.sqrt(years)
    up = (m.log(spot / strike) + 0.02 * years) / width + width / 2
    paid = strike * m.exp(-0.02 * years) * (1 + m.erf((up - width) * 0.5**0.5))
    return m.sum(spot * (1 + m.erf(up * 0.5**0.5)) - paid) / 2


def wave(m: Ops, a: Array, b: Array, c: Array, _: Array) -> Array:
    def step(u: Array, v: Array, k: Array) -> tuple[Array, Array]:
        bend = m.roll(u, 1, 0) + m.roll(u, -1, 0) + m.roll(u, 1, 1) + m.roll(u, -1, 1) - 4 * u
        return 2 * u - v + k * bend, u

    return m.sum((m.repeat(500, step, b, (0.5 + 0.1 * a) ** 2) - c) ** 2)


def workloads(gpu: bool) -> dict[str, tuple[Function, tuple[int, ...], list[Shape]]]:
    """Each with the inputs to differentiate by, and the shapes of all."""
    rows = 65536 if gpu else 4096
    return {
        "network": (network, (2, 3), [(rows, 256), (rows, 16), (256, 512), (512, 16)]),
        "attention": (attention, (0, 1, 2), [(48, 2048, 64) if gpu else (6, 1024, 64)] * 4),
        "greeks": (greeks, (0, 2, 3), [(1 << (26 if gpu else 22),)] * 4),
        "wave": (wave, (0,), [(1024 if gpu else 256,) * 2] * 4),
    }


def inputs_make(name: str, shapes: Sequence[Shape]) -> list[Array]:
    inputs = []
    for number, shape in enumerate(shapes):
        period = np.float32((np.arange(1000003) + 77 * number + 999) ** 2 % 1000003)
        inputs.append(np.resize(period / 1000003 - 0.5, shape))
    if name == "greeks":
        return [100 + 40 * inputs[0], 100 + 40 * inputs[1], 1 + inputs[2], 0.3 + 0.2 * inputs[3]]
    return inputs


Prepared = tuple[Callable[[], list[Array]], Callable[[], float]]


def jax_prepare(m: Ops, loss: Function, by: Sequence[int], inputs: list[Array]) -> Prepared:
    """The call, and what then gives its peak in bytes."""
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    m.softmax, m.roll = jax.nn.softmax, jax.numpy.roll
    m.repeat = lambda n, step, u, k: jax.lax.fori_loop(0, n, lambda _, s: step(*s, k), (u, u))[0]
    compiled = jax.jit(jax.value_and_grad(functools.partial(loss, m), by)).lower(*inputs).compile()
    used = compiled.memory_analysis()
    peak = used.temp_size_in_bytes + used.output_size_in_bytes + sum(x.nbytes for x in inputs)
    return lambda: jax.tree.leaves(compiled(*inputs)), lambda: peak


def torch_prepare(m: Ops, loss: Function, by: Sequence[int], inputs: list[Array]) -> Prepared:
    """torch.compile would unroll a loop, so of that it gets one step."""
    import torch

    wanted = [inputs[i].requires_grad_() for i in by]
    steps: list[Any] = []

    def repeat(count: int, step: Function, start: Array, k: Array) -> Array:
        if not steps:
            steps.append(torch.compile(lambda *x: step(*x)[0], dynamic=False))
        u, v = start.clone().requires_grad_(), start.clone().requires_grad_()
        for _ in range(count):
            u, v = steps[0](u, v, k), u
        return u

    m.softmax, m.roll, m.repeat = torch.softmax, torch.roll, repeat
    whole: Function = functools.partial(loss, m)
    if loss is not wave:
        whole = torch.compile(whole, dynamic=False)

    def call() -> list[Array]:
        value = whole(*inputs)
        return [value.detach(), *torch.autograd.grad(value, wanted)]

    def peak() -> float:
        if not inputs[0].is_cuda:
            return math.nan
        torch.cuda.reset_peak_memory_stats()
        call()
        return float(torch.cuda.max_memory_allocated())

    return call, peak


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    name, kind, workload = sys.argv[1:]
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "3"
    peer = LOADERS[name](kind == "gpu")
    loss, by, shapes = workloads(kind == "gpu")[workload]
    inputs = [peer.upload(x) for x in inputs_make(workload, shapes)]
    call, peak = (jax_prepare if name == "jax" else torch_prepare)(peer.ops, loss, by, inputs)
    checksum = sum(math.log(float(abs(result).mean())) for result in call())
    print(peer.version, flush=True)
    sys.stdin.readline()
    calls = 3 if kind == "gpu" else 1
    times = sorted(seconds_per_call(call, peer.wait, calls)[0] for _ in range(7))
    print(1e3 * times[3], peak() / 2**20, checksum)


if __name__ == "__main__":
    main()
