"""Every row of the op table on every type, with special values among ordinary ones."""

import numpy as np
import pytest
from harness import DTYPES
from operations import (
    ARITY,
    THOROUGH,
    assert_no_complaints,
    awkward_operands,
    call,
    complaint,
    mismatches,
    precise_reference,
    reference,
)
from shape_checks import check_refused

# OpenCL's bounds in units of the last place, or ours for what it lacks. The rest must be exact.
UNITS = {
    **dict.fromkeys(("cbrt", "rsqrt", "log1p", "degrees", "radians"), 2),
    **dict.fromkeys(("exp", "exp2", "expm1", "log", "log2", "log10"), 3),
    **dict.fromkeys(("sin", "cos", "asin", "acos", "sinh", "cosh", "asinh", "acosh", "hypot"), 4),
    **dict.fromkeys(("tan", "atan", "tanh", "atanh"), 5),
    **dict.fromkeys(("atan2", "angle", "sigmoid", "logaddexp"), 6),
    **dict.fromkeys(("pow", "erf", "erfc", "gamma", "lgamma"), 16),
}
# These cancel near their roots, so their errors are measured against at least 1.
ABSOLUTE = ("lgamma", "logaddexp")
# Which of two equal zeros these give differs between NumPy's own builds.
EITHER_ZERO = ("maximum", "minimum", "fmax", "fmin", "clip")
COMPLEX_ARITHMETIC = ("multiply", "fma", "divide", "square", "reciprocal", "abs", "sign", "sqrt")
COMPLEX_UNITS = 16
SOME_DTYPES = DTYPES if THOROUGH else ("bool", "int8", "uint16", "int64", "float32", "complex64")


def rows_computed_in(dtype):
    """The rows that take the type as it is. The others cast it first, or refuse it."""
    for name, arity in ARITY.items():
        try:
            result = reference(name, *[np.ones(1, dtype)] * arity).dtype
        except TypeError:
            continue
        if result in (dtype, bool) or np.dtype(dtype).kind in "fc":
            yield name


def integer_reference(name, operands):
    """NumPy refuses negative exponents, and leaves the reciprocal of 0 to the platform."""
    if name == "reciprocal":
        return np.where(np.isin(operands[0], (1, -1)), operands[0], 0)
    if name == "pow":
        base, exponent = operands
        return base ** np.where(exponent < 0, np.where(abs(base) == 1, exponent & 1, 0), exponent)
    return reference(name, *operands)


def judge_real(name, operands, got):
    if name not in UNITS:
        want = reference(name, *operands)
        return want, mismatches(got, want, zero_signs=name not in EITHER_ZERO)
    want = precise_reference(name, *operands)
    units = 1 if want.dtype == np.float16 else UNITS[name]
    if name == "gamma":  # PoCL's is rough where it underflows
        floor = np.finfo(want.dtype).tiny * 2**10
        return want, mismatches(got, want, units, floor, zero_signs=False)
    return want, mismatches(
        got, want, units, floor=int(name in ABSOLUTE), zero_signs=name not in ABSOLUTE
    )


def judge_complex(name, operands, got):
    if name not in UNITS and name not in COMPLEX_ARITHMETIC:
        want = reference(name, *operands)
        if name == "clip":  # as NumPy documents it; its own loop overlooks NaN in a bound
            want = reference("minimum", reference("maximum", *operands[:2]), operands[2])
        return want, mismatches(got, want, zero_signs=name not in EITHER_ZERO)
    want, units = precise_reference(name, *operands), COMPLEX_UNITS
    # The exponential magnifies the rounding of its argument, which these two compute.
    with np.errstate(all="ignore"):
        if name == "exp2":
            units *= 1 + np.nan_to_num(np.abs(operands[0]), posinf=0)
        if name == "pow":
            units *= 1 + np.nan_to_num(np.abs(operands[1] * np.log(operands[0])), posinf=0)
    # NumPy's log1p rounds 1 + z, which extended precision hides only so far.
    floor = 1e-3 if name == "log1p" else 0
    if name == "fma":  # the sum may cancel
        floor = np.nan_to_num(np.abs(operands[2]), posinf=0)
    wrong = mismatches(got, want, units, floor, zero_signs=name not in ("pow", "fma"))
    if name in ("pow", "fma"):
        wrong &= np.isfinite(operands[0]) & np.isfinite(operands[1]) & np.isfinite(want)
    return want, wrong


def every_row(context, arrays, scalar=False):
    """A value that is the same all along a row is computed in scalars, and any other in vectors."""
    names = list(rows_computed_in(arrays[0].dtype))
    form = f"broadcast_to({{}}[:, None], ({len(arrays[0])}, 64))" if scalar else "{}"
    calls = {name: call(name, "a", "b", "c") for name in names}
    if arrays[0].dtype.kind == "i":
        calls["pow"] = "pow(a, where(abs(a) == 1, b, maximum(b, 0)))"
    program = "\n".join(f"y_{name} = {form.format(text)}" for name, text in calls.items())
    result = context.run(program, dict(zip("abc", arrays, strict=True)))
    return {name: result[f"y_{name}"][:, -1] if scalar else result[f"y_{name}"] for name in names}


def complaints_about(context, dtype, arrays=None):
    arrays = arrays or awkward_operands(dtype)
    for name, got in every_row(context, arrays).items():
        operands = arrays[: ARITY[name]]
        if np.dtype(dtype).kind in "biu":
            want = integer_reference(name, operands)
            wrong = got != want
        else:
            judge = judge_complex if np.dtype(dtype).kind == "c" else judge_real
            want, wrong = judge(name, operands, got)
        yield complaint(name, operands, got, want, wrong)


def test_every_row_is_tested_on_some_type():
    assert len(ARITY) > 80
    assert {name for dtype in DTYPES for name in rows_computed_in(dtype)} == set(ARITY)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.compiled
def test_every_operation(cx, dtype):
    assert_no_complaints(complaints_about(cx, dtype))


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", SOME_DTYPES)
def test_every_operation_in_the_other_kernel_form(cx, contexts, dtype):
    other = contexts(kernel_form="cpu" if cx.is_gpu else "gpu")
    assert_no_complaints(complaints_about(other, dtype))


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("dtype", sorted({*SOME_DTYPES, "float64"}))
def test_scalars_have_the_bits_of_vectors(cx, dtype):
    arrays = awkward_operands(dtype)
    vectors = every_row(cx, arrays)
    assert_no_complaints(
        complaint(name, arrays, got, vectors[name], mismatches(got, vectors[name]))
        for name, got in every_row(cx, arrays, scalar=True).items()
    )


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_every_operation_at_the_ends_of_the_range(cx, dtype):
    """The operands lie around those at which some function overflows or underflows."""
    info = np.finfo(dtype)
    ends = np.array([info.max, info.tiny, info.smallest_subnormal], np.longdouble)
    logarithms = np.log(ends), np.log(2 * ends), np.log2(ends), np.sqrt(abs(np.log(ends)))
    others = np.sqrt(ends), np.cbrt(ends), ends / abs(np.log(ends)), [1, 35.04, 171.62]
    steps = np.geomspace(info.eps, 0.1, 30)
    near = np.concatenate([ends, *logarithms, *others])[:, None] * [*(1 - steps), 1, *(1 + steps)]
    values = np.concatenate([near, -near], axis=None)
    values = values[abs(values) <= info.max].astype(dtype)
    arrays = [values, *(np.random.default_rng(seed).permutation(values) for seed in (0, 1))]
    assert_no_complaints(complaints_about(cx, dtype, arrays))


@pytest.mark.parametrize(
    "program", ["y = 10 ** k", "y = sum(int32(k) ** k[77])", "y = k ** int8(-3)"]
)
def test_a_negative_power_of_an_integer_is_refused(cx, program):
    exponents = np.where(np.arange(101) == 77, -3, 2).astype(np.int8)
    check_refused(cx, program, "ARGUMENT", "to the negative power -3; make one", k=exponents)
