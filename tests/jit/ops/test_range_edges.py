"""Sequences, bins and random numbers at the ends of a type's range, and in their last bits."""

import re

import numpy as np
import pytest
from harness import LazuliError, assert_same, run_numpy

FLOATS = ("float16", "float32", "float64")


def check_bits(context, calls, inputs=None):
    program = "".join(f"y{k} = {call}\n" for k, call in enumerate(calls))
    result = context.check(program, inputs, tolerance=0)
    for name, want in run_numpy(program, inputs).items():
        zeros = want.real == 0
        assert_same(np.signbit(result[name].real[zeros]), np.signbit(want.real[zeros]), label=name)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("math", ["default", "fast"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_linspace_computes_in_the_type_of_its_bounds(contexts, dtype, math):
    tiny, huge = np.finfo(dtype).smallest_subnormal, np.finfo(dtype).max
    pairs = [(0.1, 0.9), (0, 3 * tiny), (-tiny, 50 * tiny), (-huge, huge), (huge, 0), (7, -1.3)]
    calls = ("linspace(a, b, 33)", "linspace(a, 0.7, 33, False)", "linspace(b, a, 33, dtype='f8')")
    for a, b in np.array(pairs, dtype):
        check_bits(contexts(math=math), calls, {"a": a, "b": b})


def test_linspace_of_plain_numbers(cx):
    bounds = ("0, 1.5e-323", "5e-324, -1e-322", "-1e308, 1e308", "1e308, 1e-308", "-0.0, -1")
    check_bits(cx, [f"linspace({pair}, 12)" for pair in (*bounds, "1, 3 - 2j", "0, 2**63")])


def test_linspace_between_arrays(cx):
    inputs = {"a": np.float32([[0.1], [2]]), "b": np.float32([0.7, 2, -5]), "i": np.int8([1, 99])}
    calls = ("linspace(a, b, 7)", "linspace(b, a + 9, 7)", "linspace(a * 1j, b, 7)")
    check_bits(cx, (*calls, "linspace(i, -100, 7, dtype=int, axis=1)"), inputs)


def test_arange_computes_in_the_type_of_its_bounds(cx):
    for a, b in np.float32([(0.1, 0.7), (0.3, 0.9), (1000.1, 1000.7)]):
        check_bits(cx, ["arange(a, b, 0.1)"], {"a": a, "b": b})
    for call in ("-0.0, 6", "0.0, -6, -1", "0, 3e-323, 5e-324", "1e308, -7e307, -3e307"):
        check_bits(cx, [f"arange({call})"])


@pytest.mark.parametrize(
    "dtype",
    [
        "float32",
        *(pytest.param(name, marks=pytest.mark.long) for name in ("float16", "float64", "int8")),
    ],
)
def test_elements_on_edges_fall_where_numpy_puts_them(cx, dtype):
    tenths = np.arange(-30, 71) / (10 if dtype in FLOATS else 1)
    ranges = ("None", "(min(x), max(x))", "(-3, 7)", "(-2.3, 6.1)", "(x[7], 6.1)", "x[7::90]")
    ranges += ("(float32(-2.3), float32(6.1))", "(float64(-2.3), 6.1)", "(x[9], x[9])")
    # One range at a time, so that most share their kernels.
    for ends in ranges:
        cx.check(f"y, y2 = histogram(x, 50, {ends})", {"x": tenths.astype(dtype)}, tolerance=0)


@pytest.mark.parametrize(
    ("x", "ends"),
    [
        (np.arange(101) * 1e306, "None"),
        (np.arange(101) * 5e-324, "None"),
        (np.arange(101) * 1e-310, "(1e-309, 9e-309)"),
        (1 + np.arange(101) * 2.0**-52, "None"),
        (np.arange(101) + 2**53 - 50, "(0, 2**53)"),
        (np.arange(101) + -(2**63), "(-2**63 + 7, 2**63 - 1)"),
    ],
    ids=["huge", "subnormal", "tiny", "narrow", "beyond-doubles", "all-of-int64"],
)
def test_histograms_of_extreme_ranges(cx, x, ends):
    cx.check(f"y, y2 = histogram(x, 50, {ends})", {"x": x}, tolerance=0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", FLOATS)
def test_random_numbers_up_to_the_largest(cx, dtype):
    top = float(np.finfo(dtype).max)
    program = f"""
y = random.uniform(-top, top, 999, {dtype}, key=1)
y2 = random.uniform({dtype}(-top), {dtype}(top), 999, {dtype}, key=1)
y3 = random.normal(-top, top / 2, 999, {dtype}, key=1)
y4 = random.random(999, {dtype}, key=1)
y5 = random.standard_normal(999, {dtype}, key=1)
"""
    result = cx.run(program, {"top": top})
    unit, normal = result["y4"].astype(float), result["y5"].astype(float)
    assert_same(result["y"], ((2 * unit - 1) * top).astype(dtype))
    assert_same(result["y2"], result["y"], 0)
    fits = (normal > 0.01) & (normal < 3.9)
    assert normal[fits].max() > 2
    assert_same(result["y3"][fits], ((normal[fits] / 2 - 1) * top).astype(dtype))


def test_random_integers_through_the_largest(cx):
    program = """
y = random.integers(0xFFFFFFFFFFFFFFFE, 0xFFFFFFFFFFFFFFFF, 99, uint64, True, key=1)
y2 = random.integers(126, 127, 99, int8, endpoint=True, key=1)
y3 = random.integers(0, 0xFFFFFFFFFFFFFFFF, 99, uint64, endpoint=True, key=1)
y4 = random.bits(99, uint64, key=1)
y5 = random.integers(-5, -5, 99, endpoint=True, key=1)
"""
    result = cx.run(program)
    found = [set(result[name].tolist()) for name in ("y", "y2", "y5")]
    assert found == [{2**64 - 2, 2**64 - 1}, {126, 127}, {-5}]
    assert_same(result["y3"], result["y4"])


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("arange(100, 400, 100, dtype=int8)", "second element is out of range for int8"),
        ("arange(0, -3, -1, dtype=uint8)", "second element is out of range for uint8"),
        ("random.uniform(0, 1e39, 3, float32, key=1)", "out of range for float32"),
        ("random.normal(7e4, 1, 3, float16, key=1)", "out of range for float16"),
        ("random.uniform(0, inf, 3, key=1)", "must be finite"),
        ("random.integers(0, 128, 3, int8, endpoint=True, key=1)", "from low to high"),
        ("histogram(ones(3), 4, (-1e308, 1e308))", "too wide for float64"),
    ],
)
def test_refusals(contexts, program, words):
    with pytest.raises(LazuliError, match=re.escape(words)):
        contexts(device="none").types(program)
