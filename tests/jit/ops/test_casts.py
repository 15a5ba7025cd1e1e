"""Casts between all the types, and operations on operands of different types."""

import numpy as np
import pytest
from harness import DTYPES
from operations import (
    THOROUGH,
    assert_no_complaints,
    awkward_operands,
    complaint,
    mismatches,
    special_values,
)

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def edge_values(dtype):
    """Floats at the ends of each integer range, and at and beside float16's ties."""
    with np.errstate(all="ignore"):
        ties = [2.0**-25, 3 * 2.0**-25, 2.0**-14 - 2.0**-25, 1 + 2.0**-11, 2049, 2051, 65520]
        sizes = np.array([2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64)] + ties).astype(
            dtype
        )
        sizes = np.concatenate([sizes, np.nextafter(sizes, 0), np.nextafter(sizes, np.inf)])
    return np.concatenate([sizes, -sizes])


def cast_source(dtype):
    values = awkward_operands(dtype)[0]
    if values.dtype.kind in "fc":
        edges = edge_values(values.real.dtype)
        values[: 2 * len(edges) : 2] = edges
    return values


def cast_reference(values, dtype):
    """NumPy's, except where it leaves a float outside an integer type to the platform."""
    if values.dtype.kind == "c" and np.dtype(dtype).kind in "iuf":
        values = values.real
    if values.dtype.kind == "f" and np.dtype(dtype).kind in "iu":
        info = np.iinfo(dtype)
        wholes = (int(x) for x in np.nan_to_num(values.astype(np.float64)))
        return np.array([min(max(x, info.min), info.max) for x in wholes], dtype)
    with np.errstate(all="ignore"):
        return values.astype(dtype)


def cast_complaints(context, source):
    x = cast_source(source)
    targets = [dtype for dtype in DTYPES if dtype != source]
    program = "\n".join(f"y_{dtype} = astype(x, {dtype})" for dtype in targets)
    result = context.run(program, {"x": x})
    for dtype in targets:
        got, want = result[f"y_{dtype}"], cast_reference(x, dtype)
        yield complaint(dtype, [x], got, want, mismatches(got, want))


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("source", DTYPES)
def test_every_cast(cx, source):
    assert_no_complaints(cast_complaints(cx, source))


@pytest.mark.parametrize("source", DTYPES if THOROUGH else ("int16", "float32", "complex128"))
def test_every_cast_in_the_other_kernel_form(cx, contexts, source):
    other = contexts(kernel_form="cpu" if cx.is_gpu else "gpu")
    assert_no_complaints(cast_complaints(other, source))


@pytest.mark.parametrize("source", ["int32", "float32", "float64"])
def test_a_cast_to_float16_rounds_inside_a_kernel(cx, source):
    x = cast_source(source)
    got = cx.value("astype(astype(x, float16), float64)", x=x)
    assert not mismatches(got, cast_reference(x, "float16").astype(np.float64)).any()


def test_a_cast_rounds_a_pending_float16(cx):
    h = np.linspace(1, 300, 1001).astype(np.float16)
    cx.check("astype(astype(h * h, float16), float32)", {"h": h}, tolerance=0)


@pytest.mark.parametrize("signed", ["int8", "int64"])
def test_signed_integers_compare_exactly_with_uint64(cx, signed):
    u = np.concatenate([special_values("uint64"), np.array([2**63 - 1, 2**63 - 2], np.uint64)])
    program = "\n".join(f"y{n} = i {op} u; yr{n} = u {op} i" for n, op in enumerate(COMPARISONS))
    cx.check(program, {"i": special_values(signed)[:, None], "u": u}, launches=1)


def test_numbers_out_of_range_still_compare(cx):
    program = "\n".join(
        f"y{n}_{m} = (u {op} {number}) + 2 * ({number} {op} u)"
        for n, op in enumerate(COMPARISONS)
        for m, number in enumerate((-1, 256, 2**63))
    )
    cx.check(program, {"u": special_values("uint8")})


def test_operands_of_different_types(cx):
    inputs = {
        "m": np.array([True, False, True, False] * 5),
        "i": np.arange(-10, 10, dtype=np.int8) * 12,
        "u": np.arange(20, dtype=np.uint8) * 13,
        "x": np.linspace(-2, 2, 20, dtype=np.float32),
    }
    program = """
y1 = m // m[::-1]; y2 = i * u; y3 = sin(i); y4 = arctan2(i, u); y5 = u / 300; y6 = i / u
y7 = where(x, i, u); y8 = x * 1j + u; y9 = logical_and(x, 1e-300); y10 = angle(m); y11 = round(m)
y12 = clip(u, -5, 300); y13 = clip(u, None, 99); y14 = clip(i, x, None); y15 = clip(u, 0.5, 300)
y16 = m << m; y17 = square(m); y18 = hypot(u, 300); y19 = clip(i, -200, 5)
"""
    cx.check(program, inputs, launches=1)


@pytest.mark.parametrize("dtype", ["int32", "float16", "float32", "complex128"])
def test_rounding_to_decimals(cx, dtype):
    x = np.random.default_rng(0).uniform(-300, 300, 1001)
    x = (x + 1j * x[::-1] if dtype == "complex128" else x).astype(dtype)
    cx.check("y1 = round(x, 2); y2 = round(x, -1); y3 = round(x, 0)", {"x": x}, tolerance=0)
