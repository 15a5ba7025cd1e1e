"""Segmented reductions against NumPy's reduceat, and loops over slices."""

from itertools import pairwise

import numpy as np
import pytest
from harness import DTYPES, LazuliError, assert_same, sample


def ragged_offsets(seed=0, giant=70_000):
    """Empty, short and long segments side by side, with elements left over at both ends."""
    random = np.random.default_rng(seed)
    lengths = [*random.integers(0, 6, 3000), giant, *[0] * 2500, *random.integers(0, 900, 40), 2048]
    return 3 + np.cumsum([0, *lengths, 0])


def by_slices(reduce, x, offsets, axis=0):
    x = np.moveaxis(x, axis, 0)
    rows = [reduce(x[low:high]) for low, high in pairwise(offsets)]
    return np.moveaxis(np.array(rows), 0, axis)


def summed(x):
    return x.sum(axis=0)


def test_what_feeds_a_segment_fuses(both_forms):
    inputs = {"v": sample("f8", 7000), "j": sample("u1", 7000), "x": sample("f8", 256)}
    both_forms.check("y = add.reduceat(v * x[j], cumsum(arange(110)))", inputs, launches=2)


def test_a_feed_with_a_reduction_or_a_second_use_is_right(cx):
    inputs = {"x": sample("f4", (300, 7)), "i": np.array([0, 5, 200])}
    program = "s = sum(x, axis=1); y2 = exp(s - max(s)); y = add.reduceat(y2 * 2, i) + 1"
    cx.check(program, inputs)


def test_lengths_of_every_size_cross_tiles(both_forms):
    offsets = ragged_offsets(giant=300_000)
    x = sample("int32", offsets[-1] + 5000)
    result = both_forms.run("y = segment_sum(x * 3, o)", {"x": x, "o": offsets})
    assert_same(result["y"], by_slices(summed, x * 3, offsets))
    assert result.launches == 4


@pytest.mark.parametrize("length", [900, 90_000])
def test_indices_may_repeat_and_fall(both_forms, length):
    random, x = np.random.default_rng(1), sample("int64", length)
    starts = np.arange(700) * (length // 1000)
    cases = [
        random.integers(0, length, 1400),
        np.sort(random.integers(0, length, 1400)),
        np.sort(random.integers(0, length, 1400))[::-1],
        np.stack([starts, starts + length // 5], axis=1).ravel(),
        np.repeat([0, length - 1, 0, length // 2], 350),
    ]
    for indices in cases:
        both_forms.check("y = add.reduceat(x, i)", {"x": x, "i": indices})


SHAPES = [
    pytest.param((20_000, 12), 0),
    pytest.param((3, 70_000), -1, marks=pytest.mark.long),
    pytest.param((2, 30_000, 3), 1),
    pytest.param((40, 50, 131), 1, marks=pytest.mark.long),
    pytest.param((3000, 9), 1),
    pytest.param((1, 5), 0, marks=pytest.mark.long),
]


@pytest.mark.parametrize(("shape", "axis"), SHAPES)
def test_any_axis(both_forms, shape, axis):
    length = shape[axis]
    indices = np.random.default_rng(2).integers(0, length, 60) ** 3 // length**2
    indices[:50].sort()
    inputs = {"x": sample("float32", shape), "i": indices}
    both_forms.check(f"y = add.reduceat(x - 0.5, i, axis={axis})", inputs)


EXACT = ("bitwise_and", "bitwise_or", "bitwise_xor")
LOGICAL = ("logical_and", "logical_or", "logical_xor")
ARITHMETIC = ("add", "multiply", "minimum", "maximum", "fmin", "fmax")


def test_types_are_numpys(cx):
    for dtype in DTYPES:
        inputs = {"x": sample(dtype, 9), "i": np.array([0, 4], "uint8")}
        for name in (*ARITHMETIC, *LOGICAL, *(EXACT if np.dtype(dtype).kind in "biu" else ())):
            want = getattr(np, name).reduceat(inputs["x"], inputs["i"])
            assert cx.types(f"y = {name}.reduceat(x, i)", inputs)["y"] == (want.dtype, (2,))


@pytest.mark.long_but_one_in(24)
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex128"])
@pytest.mark.parametrize("name", [*ARITHMETIC, *LOGICAL, *EXACT])
def test_every_operation(both_forms, name, dtype):
    if name in EXACT and np.dtype(dtype).kind in "fc":
        with pytest.raises(LazuliError, match="needs integers or bool"):
            both_forms.run(f"{name}.reduceat(x, [0])", {"x": sample(dtype, 5)})
        return
    x = sample(dtype, 400)
    if x.dtype.kind in "fc":
        x[[3, 7, 390]] = np.nan, 0, np.nan
    both_forms.check(f"y = {name}.reduceat(x, [0, 3, 4, 9, 9, 30, 20, 31, 380])", {"x": x})


def test_extremes_in_both_forms(both_forms):
    both_forms.check("y = maximum.reduceat(x, [0, 3, 4, 9, 30, 380])", {"x": sample("int32", 400)})


def test_a_type_may_be_asked_for(cx):
    inputs = {"x": sample("int8", 500), "i": np.array([0, 100])}
    cx.check(
        "y = add.reduceat(x, i, dtype=int8); y2 = np.maximum.reduceat(x, i, 0, float32)", inputs
    )


def test_an_empty_segment_gives_the_identity(cx):
    names = ("sum", "prod", "min", "max", "any", "all")
    program = "\n".join(f"y_{name} = segment_{name}(x, [0, 0, 1, 3, 3])" for name in names)
    got = cx.run(program, {"x": np.array([-0.0, 2, 3])})
    assert got["y_sum"].tobytes() == np.array([0.0, -0.0, 5, 0]).tobytes()
    assert got["y_prod"].tolist() == [1, 0, 6, 1]
    assert got["y_min"].tolist() == [np.inf, 0, 2, np.inf]
    assert got["y_max"].tolist() == [-np.inf, 0, 3, -np.inf]
    assert got["y_any"].tolist() == [False, False, True, False]
    assert got["y_all"].tolist() == [True, False, True, True]


def test_arrays_without_elements(cx):
    assert cx.value("segment_sum(x, [0, 0, 0])", x=np.zeros(0)).tolist() == [0, 0]
    assert cx.value("segment_sum(x, [0])", x=np.ones((4, 2))).shape == (0, 2)
    cx.check("y = add.reduceat(x, []); y2 = add.reduceat(x[:, :0], [0, 1])", {"x": np.ones((4, 2))})


def test_sums_are_accurate_and_repeat_their_bits(both_forms):
    x = np.full(3_000_000, 0.1, "float32")
    x[0], offsets = 1e12, np.array([0, 1, 4, 2000, len(x)])
    first, second = (both_forms.value("segment_sum(x, o)", x=x, o=offsets) for _ in range(2))
    np.testing.assert_allclose(first, by_slices(summed, x.astype("f8"), offsets), rtol=2e-6)
    assert first.tobytes() == second.tobytes()


@pytest.mark.long
def test_partial_products_do_not_overflow(both_forms):
    x = np.concatenate([np.arange(80_000.0), [1e-300, 1e200, 1e200]])
    got = both_forms.value("multiply.reduceat(x, [0, 80000])", x=x)
    np.testing.assert_allclose(got, [0, 1e100], rtol=1e-14)


@pytest.mark.parametrize(
    ("program", "bounds", "status", "message"),
    [
        ("add.reduceat(x, b)", [0, 8, 2], "INDEX", "add.reduceat: index 8 is out of range .* 8$"),
        ("add.reduceat(x, b)", [0, -1, 2], "INDEX", "index -1 is out of range"),
        ("segment_sum(x, b)", [0, 2, 9], "INDEX", "offset 9 is out of range for 8 elements"),
        ("segment_sum(x, b)", [-2, 2, 8], "INDEX", "offset -2 is out of range"),
        ("segment_sum(x, b)", [0, 5, 4], "INDEX", "must not fall, but the one at position 2"),
        ("add.reduceat(x[b * 3], [0])", [0, 1, 3], "INDEX", "index 9 is out of range"),
        ("add.reduceat(x[:0], b)", [0], "INDEX", "axis of extent 0"),
        ("add.reduceat(x, b)", [0.5], "TYPE", "must be integers, not float64"),
        ("add.reduceat(x, b)", [[0]], "SHAPE", "must have 1 axis, not 2"),
        ("segment_sum(x, b[:0])", [0], "SHAPE", "one more offset than segments"),
    ],
)
def test_wrong_bounds_are_named(cx, program, bounds, status, message):
    with pytest.raises(LazuliError, match=message) as caught:
        cx.value(program, x=np.arange(8.0), b=np.array(bounds))
    assert caught.value.status == f"LZ_ERROR_{status}"


def test_the_primitive_clamps_any_bounds(cx):
    bounds = np.array([-(2**62), 3, 2**62, 1])
    got = cx.value("lz.segments(x, b, axis=0)", x=np.arange(8.0), b=bounds)
    assert got.tolist() == [3, 25, 7, 28]


@pytest.mark.parametrize("looped", [True, False], ids=["graph", "unrolled"])
def test_segments_run_in_loops(cx, looped):
    step = "x = x / 2 + add.reduceat(v * x[j], i) * 1e-4\n"
    program = f"for _ in range(30):\n    {step}y = x" if looped else step * 30 + "y = x"
    starts = np.sort(np.random.default_rng(3).integers(0, 70_000, 256))
    inputs = {"v": sample("f8", 70_000), "j": sample("u1", 70_000), "x": sample("f8", 256)}
    cx.check(program, inputs | {"i": starts}, launches=3 * 30 + 4)
