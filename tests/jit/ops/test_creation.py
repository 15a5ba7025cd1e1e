"""Arrays made from a rule equal NumPy's exactly, and take no storage."""

import re

import numpy as np
import pytest
from harness import DTYPES, LazuliError, sample


def check_exactly(context, *expressions):
    program = "\n".join(f"y{n} = {expression}" for n, expression in enumerate(expressions))
    return context.check(program, tolerance=0)


def test_full_in_every_type(cx):
    check_exactly(cx, *(f"full((3, 7), 5.7, {dtype})" for dtype in DTYPES))


def test_full_takes_the_type_of_its_value(cx):
    values = ("True", "-3", "2**63", "0.1", "1 - 2j", "arange(7)")
    check_exactly(cx, "zeros((3, 7))", "ones((3, 7))", *(f"full((3, 7), {x})" for x in values))


def test_like(cx):
    program = "y1 = zeros_like(x); y2 = ones_like(x); y3 = full_like(x, -2.5)"
    cx.check(program, {"x": sample("int16", (3, 7))}, tolerance=0)


@pytest.mark.parametrize(
    "dtype", ["None", "int8", "uint64", "float16", "float32", "float64", "complex64"]
)
def test_arange(cx, dtype):
    ranges = ("37", "3, 400, 7", "100, 2, -3", "0.1, 9, 0.1", "1, 1.3, 0.1", "0.5, 50, 1.5", "5, 2")
    for arguments in ranges:
        cx.check(f"arange({arguments}, dtype={dtype})", tolerance=0)


@pytest.mark.parametrize(
    "expression",
    [
        "arange(-2**63, 2**63 - 1, 2**62 + 1)",
        "arange(2**62, 2**62 + 3)",
        "arange(0xFFFFFFFFFFFFFFF7, 0xFFFFFFFFFFFFFFFF, 3, dtype=uint64)",
        "arange(-1, 5, 1.001, dtype=float32)",
        "arange(0, 1, inf)",
        "arange(2, dtype=bool)",
    ],
)
def test_arange_at_the_edges(cx, expression):
    cx.check(expression, tolerance=0)


@pytest.mark.parametrize("dtype", ["None", "int32", "float16", "float32"])
def test_linspace(cx, dtype):
    ranges = ("-1, 1, 11", "0.1, 99.7, 1001", "5, -7, 37, False", "2, 3, 1", "2, 3, 0", "4, 4, 3")
    for arguments in ranges:
        cx.check(f"linspace({arguments}, dtype={dtype})", tolerance=0)


def test_complex_linspace(cx):
    cx.check("linspace(1, 3 - 2j, 21)", tolerance=1e-15)


def test_eye(cx):
    for arguments in ("5", "4, 19", "19, 4, -2", "4, 19, 3", "4, 5, 99", "4, 5, -2**40", "0", "1"):
        cx.check(f"eye({arguments})", tolerance=0)
    check_exactly(cx, *(f"eye(6, dtype={dtype})" for dtype in ("bool", "int8", "complex64")))


@pytest.mark.compiled
def test_new_values_and_lengths_build_nothing(each_form):
    program = "x + arange(a, a + n * s, s) * linspace(a, s, n) + full(n, a) + eye(n, n, s)"
    for index, (n, a, s) in enumerate([(101, 0, 1), (103, 7, 3), (117, 2, 2)]):
        result = each_form.check(program, {"x": np.ones(n), "n": n, "a": a, "s": s}, launches=1)
        assert index == 0 or result.builds == result.loads == 0


def test_no_storage(cx):
    program = "(arange(2**40) + linspace(0, 1, 2**40) + ones(2**40))[2**39 : 2**39 + 3]"
    np.testing.assert_allclose(cx.value(program), 2**39 + np.arange(3) + 1.5, rtol=1e-15)


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("arange(0, 5, 0)", "the step is 0"),
        ("arange(nan)", "NaN"),
        ("arange(inf)", "more than 2^56 elements"),
        ("arange(-2**63, 0xFFFFFFFFFFFFFFFF)", "more than 2^56 elements"),
        ("arange(-3, 3, dtype=uint8)", "-3 is out of range for uint8"),
        ("arange(3, dtype=bool)", "at most 2"),
        ("arange(1j)", "real numbers"),
        ("linspace(0, 1, -1)", "negative"),
        ("full(3, 300, uint8)", "300 is out of range for uint8"),
        ("full(3, nan, int32)", "NaN or out of range for int32"),
        ("full(3, 1j, float32)", "complex number does not fit in float32"),
        ("full(3, ones(2))", "broadcast"),
        ("eye(-1)", "negative"),
    ],
)
def test_errors(contexts, program, words):
    with pytest.raises(LazuliError, match=re.escape(words)):
        contexts(device="none").types(program)
