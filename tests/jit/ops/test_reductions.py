"""Reductions and scans against NumPy: values, types, accuracy, errors and fusion."""

import numpy as np
import pytest
from harness import DTYPES, assert_same, sample
from shape_checks import as_outputs, check_each, check_refused, check_types, numbered

TOTALS = ("sum", "prod", "mean", "var", "std")
EXTREMES = ("min", "max", "argmin", "argmax")
TRUTHS = ("any", "all", "count_nonzero")
PLAIN = TOTALS + EXTREMES + TRUTHS
SKIPPING = tuple(f"nan{name}" for name in TOTALS + EXTREMES)
SCANS = ("cumsum", "cumprod", "minimum.accumulate", "maximum.accumulate")

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def check_calls(cx, names, arguments, launches=None, **inputs):
    return cx.check(as_outputs(f"{name}({arguments})" for name in names), inputs, None, launches)


def test_result_types_and_shapes(cx):
    options = ("", ", axis=0", ", axis=-1, keepdims=True", ", keepdims=True")
    calls = [f"{name}(x{option})" for name in PLAIN + SKIPPING for option in options]
    calls += [f"{name}(x, axis=1)" for name in (*SCANS, "nancumsum", "nancumprod")]
    for dtype in DTYPES:
        check_types(cx, calls, {"x": np.ones((2, 3), dtype)})


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    "dtype", ("bool", "int8", "uint16", "int64", "uint64", "float16", "float32", "complex64")
)
def test_each_kind_of_type_in_one_pass(cx, dtype):
    x = sample(dtype, (5, 19))
    x[1, 3] = 0
    check_calls(cx, PLAIN, "x, axis=1", launches=1, x=x)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ("bool", "int8", "uint64", "float16", "float64", "complex64"))
def test_scans(cx, dtype):
    check_calls(cx, SCANS, "x, axis=-1", x=sample(dtype, (3, 7)))


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("shape", "axes", "names"),
    (
        ((100_003,), None, ("sum", "argmin")),
        ((1031, 5), 1, ("var", "max")),
        ((3, 70_001), 1, ("min", "mean")),
        ((5003, 37), 0, ("var", "argmax")),
        ((13, 11, 7, 5), (0, 2), ("sum", "max")),
        ((2, 1, 2, 3, 1, 2, 2, 3), (1, 3, -1), ("std",)),
    ),
)
def test_shapes_in_each_form(each_form, shape, axes, names):
    x = np.floor(sample("float64", shape) * 50)
    check_calls(each_form, names, f"x, axis={axes}", launches=2, x=x)


@pytest.mark.parametrize(("shape", "axis"), (((200_003,), 0), ((301, 67), 0), ((67, 301), 1)))
def test_scans_fuse_in_each_form(each_form, shape, axis):
    inputs = {"a": sample("int32", shape, 1), "b": sample("int32", shape, 2)}
    each_form.check(f"cumsum(a - b, axis={axis}) * 2", inputs, launches=3)


def test_what_follows_a_scan_sees_nothing_past_the_end_of_a_row(each_form):
    inputs = {"x": np.ones((3, 21), "int32"), "table": numbered(22)}
    each_form.check("c = cumsum(x, axis=1); y = max(c, axis=1); y2 = table[c]", inputs)


def test_positions_count_through_several_axes(cx):
    x = sample("float32", (4, 5, 6))
    want = np.argmax(x.transpose(1, 0, 2).reshape(5, 24), axis=1)
    assert_same(cx.value("argmax(x, axis=(2, 0))", x=x), want)


def with_nans(dtype):
    x = sample(dtype, (6, 21))
    x[1, 0] = x[2, -1] = x[3, ::2] = x[4, 1:] = x[5] = np.nan
    return x


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ("float32", "complex128"))
def test_nan_wins_or_is_skipped(cx, dtype):
    x = with_nans(dtype)
    check_calls(cx, TOTALS + EXTREMES, "x, axis=1", launches=1, x=x)
    check_calls(cx, SKIPPING[:-2], "x, axis=1", launches=1, x=x)
    check_calls(cx, SKIPPING[-2:], "x, axis=1", launches=1, x=x[:5])
    check_calls(cx, (*SCANS[2:], "nancumsum", "nancumprod"), "x, axis=1", x=x)


def test_infinities(cx):
    x = np.ones((5, 9), "float32")
    x[0, 0] = x[1, -1] = x[2, 4] = x[3] = np.inf
    x[2, 5] = x[4] = -np.inf
    check_calls(cx, ("sum", "mean", "var", "nanvar", "nanmin", *EXTREMES), "x, axis=1", x=x)


def test_degrees_of_freedom(cx):
    names = ("var", "std", "nanvar", "nanstd")
    for ddof in (1, 2.5, 21, 30):
        check_calls(cx, names, f"x, axis=1, ddof={ddof}", x=with_nans("float32"))


def test_a_dtype_is_what_is_computed_in(cx):
    calls = ("sum(u, dtype=uint8)", "prod(u, dtype=float64)", "mean(u, dtype=float32)")
    calls += ("mean(u, dtype=int32)", "var(u, dtype=float32)", "sum(u / 7, dtype=int16)")
    cx.check(as_outputs((*calls, "cumsum(u, dtype=int8)")), {"u": sample("uint8", (3, 4))})


def test_no_elements_one_element_and_no_axes(cx):
    inputs = {"none": numbered(0, 3, dtype="float32"), "m": numbered(3, 1, dtype="float32")}
    calls = [f"{name}(none, axis=0)" for name in TOTALS + TRUTHS + SKIPPING[:5]]
    calls += [f"{name}(none, axis=1)" for name in (*PLAIN, "cumsum")]
    calls += [f"{name}(m, axis=1)" for name in (*PLAIN, "nanvar", "nanargmin", "cumprod")]
    calls += ["sum(m, axis=())", "var(m, axis=())", "argmax(m[0, 0])", "cumsum(m[1, 0])"]
    check_each(cx, calls, **inputs)


def test_a_long_sum_is_as_accurate_as_a_pairwise_one(each_form):
    count, tenth = 2**24, np.float32(0.1)
    x = np.full(count, tenth)
    result = each_form.run("y = sum(x); y2 = sum(reshape(x, (-1, 4)), axis=0)", {"x": x})
    assert result["y"] == pytest.approx(count * float(tenth), rel=2e-6)
    assert result["y2"] == pytest.approx(count / 4 * float(tenth), rel=2e-6)


def test_float16_accumulates_in_float32(cx):
    result = cx.run(
        "y = sum(x); y2 = mean(x * 60); y3 = cumsum(x)", {"x": np.ones(5000, "float16")}
    )
    assert (result["y"], result["y2"], result["y3"][-1]) == (5000, 60, 5000)


def far_from_zero():
    return (1e6 + np.random.default_rng(0).normal(size=(3, 100_003))).astype("float32")


def test_variance_at_a_large_offset(each_form):
    x = far_from_zero()
    want = np.var(x.astype(float), axis=1)
    assert each_form.value("var(x, axis=1)", x=x) == pytest.approx(want, rel=1e-5)


def test_variance_at_a_large_offset_with_both_ends_missing(cx):
    x = far_from_zero()
    x[:, ::7] = np.nan
    want = np.nanstd(x.astype(float), axis=1)
    assert cx.value("nanstd(x, axis=1)", x=x) == pytest.approx(want, rel=1e-5)


def test_every_run_gives_the_same_bits(each_form):
    inputs = {"x": np.random.default_rng(0).normal(size=300_007).astype("float32")}
    for program in ("sum(x)", "cumsum(x)"):
        assert len({each_form.value(program, **inputs).tobytes() for _ in range(5)}) == 1


@pytest.mark.parametrize(
    "program",
    (
        "e = exp(x - max(x, axis=-1, keepdims=True)); y = e / sum(e, axis=-1, keepdims=True)",
        "y = (x - mean(x, axis=1, keepdims=True)) / std(x, axis=1, keepdims=True)",
        "y = argmin(sum((x[:, None, :16] - x[:7, :16]) ** 2, axis=2), axis=1)",
    ),
)
def test_chains_are_one_kernel(each_form, program):
    each_form.check(program, {"x": sample("float32", (515, 101))}, launches=1)


def test_a_variance_does_not_store_a_costly_producer(cx):
    cx.check("var(sin(x) ** 2.2, axis=1)", {"x": sample("float32", (100, 100))}, launches=1)


@pytest.mark.parametrize(
    ("program", "status", "words"),
    (
        ("sum(m, axis=2)", "SHAPE", "axis 2 is out of range"),
        ("mean(m, axis=(1, -1))", "SHAPE", "axis 1 is repeated"),
        ("max(m[:0])", "SHAPE", "no elements along the axes of [0, 3]"),
        ("argmin(m[:, :0], axis=1)", "SHAPE", "no elements"),
        ("nanmin(m[:0], axis=0)", "SHAPE", "no elements"),
        ("nanargmax(m * nan, axis=1)", "INDEX", "all NaN"),
        ("var(m, dtype=int32)", "TYPE", "must be a float type"),
        ("cumsum(m, axis=-3)", "SHAPE", "axis -3 is out of range"),
    ),
)
def test_errors(cx, program, status, words):
    check_refused(cx, program, status, words, m=numbered(2, 3, dtype="float32"))
