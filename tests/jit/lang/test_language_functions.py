"""Each built-in takes NumPy's parameters, and hands them to the right operation.

The operations have tests of their own, so most cases here need no kernel: their arguments are
chosen so that a wrong one changes the type or the shape.
"""

import re

import numpy as np
import pytest
from harness import ROOT, LazuliError, assert_same, run_numpy, sample

INPUTS = {
    "x": sample("float32", (4, 6)),
    "c": sample("float32", (2, 3, 5), seed=1),
    "v": sample("float32", 7, seed=2),
    "z": sample("complex64", 7),
    "i": np.array([3, 0, 1, 3, 3, 2, 0], np.int32),
}
REDUCTIONS = "sum prod mean min max argmin argmax any all var std"
SKIPPING = "nansum nanprod nanmean nanmin nanmax nanargmin nanargmax nanvar nanstd nanmedian"

CALLS = [
    *(f"c.{name}(1, keepdims=True)" for name in REDUCTIONS.split()),
    *(f"{name}(c, axis=-1)" for name in f"{SKIPPING} amin amax count_nonzero median".split()),
    *(f"{name}(c, 1, float64)" for name in ("cumsum", "cumprod", "nancumsum", "nancumprod")),
    *(f"{name}.reduce(c)" for name in ("add", "multiply", "minimum", "maximum")),
    *(f"np.{name}.accumulate(c)" for name in ("add", "multiply", "minimum", "maximum")),
    *("sum(c, (0, 2), 'float64')", "sum(a=c, axis=())", "c.cumsum()", "mean([1, 2])"),
    *("zeros(3)", "ones((2, 3), int)", "empty([2], dtype=bool)", "full((2,), 7)", "full(2, v[0])"),
    *("zeros_like(x)", "ones_like(i, float)", "empty_like(x, shape=3)", "full_like(i, 2.5)"),
    *("arange(5)", "arange(2, 9)", "arange(1, 2, 0.25)", "arange(stop=9, step=4, dtype=uint8)"),
    *("linspace(0, 1)", "linspace(0, 1, num=4, dtype=single)", "eye(2, 3)", "identity(2, int8)"),
    *("float32(i)", "half(2)", "np.uint8([1, 2])", "bool(x)", "astype(x, i.dtype)"),
    *("x.astype('int16')", "asarray(x, double)", "ones(1, promote_types(int8, uint8))"),
    *("z.real", "z.imag", "z.conj()", "(i > 1).conjugate()", "x.copy()", "copy(2)"),
    *("reshape(c, (5, -1))", "c.reshape(3, 10)", "c.reshape((30,))", "c.ravel()", "c.flatten()"),
    *("c.T", "c.mT", "c.transpose(1, 0, 2)", "c.transpose()", "permute_dims(c, axes=(2, 0, 1))"),
    *("c.swapaxes(0, 1)", "moveaxis(c, 0, -1)", "matrix_transpose(c)", "c[:1, :1].squeeze(1)"),
    *("expand_dims(x, (0, 2))", "broadcast_to(v, (2,) + v.shape)", "tile(x, (2, 1, 3))"),
    *("x.repeat(2, axis=1)", "repeat(x, 3)", "x.take([0, 1], axis=1)", "take(x, 5)"),
    *("pad(x, 1)", "pad(x, (1, 2), 'edge')", "pad(x, ((1, 2), (0, 5)), mode='wrap')"),
    *("pad(x, [(1,), (2,)])", "pad(x, ((1, 2),))", "take_along_axis(v, i, 0)"),
    *("concatenate([x, x[:1]])", "concat((x, c), axis=None)", "stack((v, i), -1)"),
    *("vstack((v, v))", "hstack((v, 1))", "hstack((x, x))", "diff(x, 2, 0)", "diff(x)"),
    *("c.diagonal(1, 1, 2)", "np.lib.stride_tricks.sliding_window_view(x, 3, axis=0)"),
    *("sort(x, None)", "x.argsort(axis=0, kind='stable')", "v.searchsorted(x)"),
    *("arctan2(i, v)", "np.absolute(z)", "power(i, 2)", "where(i, v, 0)", "divmod(i, 2)[1]"),
]


@pytest.mark.parametrize("call", CALLS)
def test_type_and_shape(cx, call):
    want = run_numpy(f"y = {call}", INPUTS)["y"]
    assert cx.types(f"y = {call}", INPUTS)["y"] == (want.dtype, want.shape)


@pytest.mark.parametrize(
    "calls",
    [
        (
            *("clip(v, 0.3, 0.6)", "v.clip(max=0.5)", "clip(v, a_min=0.5, a_max=None)"),
            *("round(v * 9)", "v.round(1)", "angle(z, deg=True)", "z.imag", "z.conj()"),
            *("linspace(0, 1, 7, False)", "arange(3, 17, 2)", "zeros_like(v)", "ones(7)"),
        ),
        (
            *("flipud(x)", "fliplr(x)", "flip(x)", "roll(x, (1, 2), (0, 1))", "tril(x, 1)"),
            *("triu(x, k=-1)", "eye(4, 6, 1)", "pad(x[1:, 3:], ((1, 0), (2, 1)), 'reflect')"),
            "pad(x[2:, 2:], 1, constant_values=((1, 2), (3, 4)))",
            "pad(x[2:, 2:], 1, constant_values=7)",
        ),
        ("var(x, 1, ddof=1)", "std(x, 1, correction=2)", "x.min(1)", "x.argmax(1)"),
        ("searchsorted(arange(4), i, side='right')", "maximum.accumulate(v)"),
        ("nonzero(i)[0]", "where(i)[0]", "extract(i, v)", "compress(i, v)", "argwhere(i)"),
    ],
    ids=["elementwise", "views", "reductions", "searches", "selections"],
)
def test_values(cx, calls):
    cx.check("".join(f"y{k} = {call}\n" for k, call in enumerate(calls)), INPUTS)


def test_several_results(cx):
    program = """
y1, y2, y3 = unique(i, return_index=True, return_counts=True)
y4, y5 = histogram(v, 3, (0, 2), density=True)
y6 = bincount(i, minlength=6)
"""
    cx.check(program, INPUTS)


def test_top_k(cx):
    result = cx.run("y, y2 = top_k(v, 3); y3, _ = top_k(v, 3, mode='smallest')", INPUTS)
    order = np.argsort(INPUTS["v"])
    assert_same(result["y"], INPUTS["v"][order[:-4:-1]], 0)
    assert_same(result["y2"], order[:-4:-1])
    assert_same(result["y3"], INPUTS["v"][order[:3]], 0)


def test_random_numbers_follow_their_key(cx):
    program = """
y = random.uniform(2, 3, 999, key=5)
y2 = 2 + np.random.random(999, key=5)
y3 = random.random(999, key=random.subkey(5, 1))
y4 = random.integers(3, size=999, dtype=int8, key=-1)
"""
    result = cx.run(program)
    assert_same(result["y"], result["y2"])
    assert not np.isclose(result["y"], 2 + result["y3"], 0, 1e-9).any()
    assert (result["y4"].dtype, set(result["y4"])) == (np.int8, {0, 1, 2})
    types = cx.types("y = random.normal(x, key=0); y2 = random.bits((2, 3), key=0)", INPUTS)
    assert types == {"y": (np.float64, (4, 6)), "y2": (np.uint32, (2, 3))}


def test_the_manual_gives_each_signature_as_it_is(cx):
    manual = (ROOT / "docs" / "language.md").read_text().split("\n## Functions")[1]
    rows = [line for line in manual.split("\n## ")[0].splitlines() if line.startswith("| `")]
    assert len(rows) > 40
    for row in rows:
        names, parameters = row.split(" | ")[:2]
        for name in re.findall(r"`([\w.]+)`", names):
            with pytest.raises(LazuliError) as caught:
                cx.types(f"x = 0; {name}(x, unknown=0)")
            stated = name + parameters.strip("`| ").replace("\\|", "|")
            assert f" in {stated}" in caught.value.message
