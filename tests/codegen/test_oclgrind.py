"""Small kernels of every kind, in both forms, on a simulator that finds races and stray accesses.

Each test runs this file as a program under Oclgrind, which then stands in for the OpenCL driver.
"""

import os
import subprocess
import sys

import numpy as np
import pytest
from contractions import check_random_contraction
from harness import EXTRAS, Context, LazuliError, sample

pytestmark = pytest.mark.unsanitized

# The simulator's own optimiser miscompiles some vector conditions.
FLAGS = ("--data-races", "--uniform-writes", "--check-api", "--build-options", "-cl-opt-disable")


def floats(*shape):
    return sample("float32", shape, seed=sum(shape))


def indices(count, extent):
    return np.random.default_rng(count).integers(-extent, extent, count, np.int32)


def split_length():
    """Just past the length from which one loop is divided among groups."""
    return 33001 if sys.argv[2] == "gpu" else 66001


def elementwise(cx):
    for length in (1, 3, 64, 67, 1031):
        cx.check("y = x * 2 + sqrt(x); y2 = x > 0.5", {"x": floats(length)})
    for dtype in ("uint8", "int16", "float16", "float64", "complex64"):
        cx.check("x + x[::-1]", {"x": sample(dtype, 259)})
    cx.check("a * b + c", {"a": floats(7, 13), "b": floats(13), "c": floats(7, 1)})


def views(cx):
    x = {"x": floats(37, 35)}
    cx.check("x.T + 1", x)
    cx.check("x.T + 1", {"x": floats(181, 731)})  # large enough for tiles
    cx.check("y = x.T; y2 = sum(x, axis=0)", {"x": sample("uint8", (181, 191))})  # by words
    cx.check("x[1::2, ::-3] * 2", x)
    cx.check("x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2]", x)
    cx.check("y = roll(x, 3, axis=1); y2 = concatenate((x[:, :5], x * 2), axis=1)", x)
    cx.check('y = pad(x, 2); y2 = pad(x, 2, mode="reflect")', x)
    cx.check("y = x + 0; y[1:-1, 3:9] = x[2:, :6]", x)
    cx.check("x[3:6] = x[2:5]; x", {"x": floats(70001)})


def interiors(cx):
    x = {"x": floats(5, 1031)}
    cx.check("y = roll(x, 1, 0) + roll(x, -1, 1); y[:, 0] = y[:, 1]", x)
    cx.check("stack([roll(x * 2, 1, 1), -x, x], axis=-1)", x)
    windows = 'sliding_window_view(pad(x, ((0, 0), (9, 9)), mode="edge"), 19, axis=1)'
    cx.check(f"sum({windows}, axis=2)", x)
    cx.check("sum(x * roll(x, 1, 1))", x)


def rows(cx):
    softmax = "e = exp(x - max(x, axis=1, keepdims=True)); y = e / sum(e, axis=1, keepdims=True)"
    for shape in ((67, 3), (9, 37), (3, 1031)):
        cx.check(softmax, {"x": floats(*shape)})
    cx.check("y = argmax(x, axis=1); y2 = var(x, axis=1)", {"x": floats(5, 301)})
    nearest = "argmin(sum((p[:, None] - c) ** 2, axis=2), axis=1)"
    cx.check(nearest, {"p": floats(41, 3), "c": floats(5, 3)})


def columns(cx):
    for shape in ((131, 3), (37, 67)):
        cx.check("y = sum(x, axis=0); y2 = argmin(x, axis=0)", {"x": floats(*shape)})
    cx.check("(x - mean(x, axis=0)) / std(x, axis=0)", {"x": floats(45, 21)})
    cx.check("max(x, axis=1)", {"x": floats(3, 29, 7)})


def split_reductions(cx):
    cx.check("y = sum(x); y2 = argmax(x)", {"x": floats(split_length())})
    cx.check("sum(x, axis=0)", {"x": floats(split_length() // 8, 9)})


def scans(cx):
    cx.check("cumsum(x, axis=1) * 2", {"x": floats(5, 301)})
    cx.check("cumsum(x, axis=0)", {"x": floats(67, 11)})
    cx.check("cumsum(x, dtype=int32)", {"x": sample("int32", split_length())})


def gathers(cx):
    cx.check("x[i] + 1", {"x": floats(64), "i": indices(67, 64)})
    cx.check("sum(x[i], axis=1)", {"x": floats(11, 13), "i": indices(19, 11)})
    for program in ("x[i]", "add.at(x, i, 1); x"):
        with pytest.raises(LazuliError, match="out of range"):
            cx.value(program, x=floats(64), i=indices(67, 100000))


def scatters(cx):
    for cells in (7, 1031):
        given = {"x": floats(cells), "i": indices(601, cells), "v": floats(601)}
        cx.check("x[i] = v; x", given)
        cx.check("add.at(x, i, v); x", given)
    cx.check("add.at(x, i, v); x", {"x": floats(2), "i": indices(2401, 2), "v": floats(2401)})
    cx.check("bincount(k)", {"k": sample("uint8", 601)})
    cx.check("x[x > 0.6]", {"x": floats(4501)})


def segments(cx):
    for shape in ((301,), (split_length() // (1 + (sys.argv[2] == "gpu")),), (1100, 8)):
        starts = np.array([0, 0, 7, 200, 3, 290, *range(100, 280), shape[0] - 1])
        cx.check(
            "add.reduceat(x[j], i)",
            {"x": floats(9, *shape[1:]), "j": indices(shape[0], 9), "i": starts},
        )


def sorts(cx):
    EXTRAS["argsort"] = lambda x, axis=-1: np.argsort(x, axis, kind="stable")
    cx.check("sort(x, axis=1)", {"x": floats(5, 37)})
    cx.check("argsort(x)", {"x": sample("int32", 4501)})


def radix_sorts(cx):
    cx.check("sort(x)", {"x": sample("uint8", 8301)})


def selections(cx):
    EXTRAS["top_k"] = lambda x, k: [np.flip(np.sort(x), -1)[..., :k]]
    for shape in ((9, 5), (2, 801), (1, 4101), (1, 33001)):
        x = {"x": sample("uint8" if shape[1] > 5000 else "int16", shape)}
        cx.check(f"y = median(x, 1); y2 = top_k(x, {min(shape[1] // 4, 50)})[0]", x)


def products(cx):
    x = {"a": floats(131, 33), "b": floats(67, 33)}
    cx.check("p = c - (a * 2) @ b.T; y = p.T; y2 = argmin(p, axis=1)", x | {"c": floats(67)})
    cx.check("a.T @ b", {"a": floats(531, 31), "b": floats(531, 16)})


def chained_products(cx):
    softmax = "s = q @ k.T; e = exp(s - max(s, axis=1)[:, None]); e / sum(e, axis=1)[:, None] @ v"
    cx.check(softmax, {"q": floats(67, 33), "k": floats(127, 33), "v": floats(127, 31)})


def contractions(cx):
    for seed in range(8):
        check_random_contraction(cx, seed, "product" if seed % 2 else "network")


def composites(cx):
    cx.check("y = sum(a, axis=1); y2 = b * 2", {"a": floats(9, 301), "b": floats(67)}, launches=1)
    settle = "while max(abs(x - mean(x))) > 0.1:\n    x = (x + roll(x, 1) + mean(x)) / 3\ny = x"
    cx.check(settle, {"x": floats(2101)}, launches=4)
    rotate = "for i in range(n):\n    a, b, c = b + sum(c) / 99, a, a\n    a[i] = 0\ny = a"
    cx.check(rotate, {name: floats(67) for name in "abc"} | {"n": 11}, launches=2)


def interpreter(_):
    with Context(device="Oclgrind", kernel_form=sys.argv[2], tier="interpreted") as cx:
        cx.check("y = cumsum(x * 2)", {"x": floats(67)})
        assert cx.count("interpreted") == 1


KINDS = (
    composites,
    elementwise,
    views,
    interiors,
    rows,
    columns,
    split_reductions,
    scans,
    gathers,
    scatters,
    segments,
    sorts,
    products,
    chained_products,
)
LONG_KINDS = (contractions, interpreter, radix_sorts, selections)


# Only the GPU form has barriers to get wrong.
@pytest.mark.parametrize("form", (pytest.param("cpu", marks=pytest.mark.long_but_one_in(3)), "gpu"))
@pytest.mark.parametrize(
    "kind",
    [kind.__name__ for kind in KINDS]
    + [pytest.param(kind.__name__, marks=pytest.mark.long) for kind in LONG_KINDS],
)
def test_kernels_are_clean_under_oclgrind(kind, form, tmp_path):
    done = subprocess.run(
        ["oclgrind", *FLAGS, "--max-errors", "5", sys.executable, __file__, kind, form],
        env=os.environ | {"LAZULI_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not done.stderr, done.stderr
    assert done.returncode == 0


if __name__ == "__main__":
    with Context(device="Oclgrind", kernel_form=sys.argv[2]) as context:
        globals()[sys.argv[1]](context)
