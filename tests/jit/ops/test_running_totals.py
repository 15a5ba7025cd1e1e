"""What products and running sums promise, across lanes, teams, parts and work-groups."""

import numpy as np
import pytest
from harness import assert_same

# A few lanes, many steps, parts of one row, parts of several rows, and whole and split columns.
LAYOUTS = [
    ((45,), 0),
    ((300, 1031), 1),
    ((1_200_003,), 0),
    ((3, 150_001), 1),
    pytest.param((70_001, 3), 0, marks=pytest.mark.long),
    ((40, 37), 0),
    ((20_011, 40), 0),
]


def sparse(shape, low, high, otherwise):
    """Uniform values, among single elements and long runs of another."""
    random = np.random.default_rng(5)
    values = random.uniform(low, high, shape)
    values[random.random(shape) < 0.5] = otherwise
    for axis, extent in enumerate(shape):
        values.swapaxes(0, axis)[extent // 3 : extent // 2] = otherwise
    return values


def assert_steps(terms, running, axis, still, direction=0):
    """No step of the running total follows a term that is `still`, or goes the wrong way."""
    steps, terms = np.diff(running, axis=axis), np.delete(terms, 0, axis)
    assert not np.count_nonzero(steps[terms == still])
    assert not np.count_nonzero(steps * direction < 0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(("shape", "axis"), LAYOUTS)
def test_a_running_sum_never_falls_and_ignores_zeros(both_forms, shape, axis):
    x = (sparse(shape, 0, 1, 0) ** 20).astype(np.float32)
    signed = sparse(shape, -1, 1.2, 0)
    program = f"y = cumsum(x, axis={axis}); y2 = cumsum(signed, axis={axis})"
    result = both_forms.run(program, {"x": x, "signed": signed})
    assert_same(result["y"], np.cumsum(x, axis, np.float64).astype(np.float32))
    assert_same(result["y2"], np.cumsum(signed, axis))
    assert_steps(x, result["y"], axis, 0, 1)
    assert_steps(signed, result["y2"], axis, 0)


def test_the_stages_of_a_sum_agree_whatever_is_fused_with_them(each_form):
    x = sparse((700_001,), 0, 1, 0).astype(np.float32)
    program = "y = cumsum(x) * 1j; y2 = cumsum(x * (1 - 1j)); y3 = cumsum(astype(x / 64, float16))"
    result = each_form.run(program, {"x": x})
    assert_steps(x, result["y"].imag, 0, 0, 1)
    assert_steps(x, result["y2"].real, 0, 0, 1)
    assert_steps(x, result["y2"].imag, 0, 0, -1)
    assert_steps(x, result["y3"], 0, 0, 1)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(("shape", "axis"), LAYOUTS[2:4] + LAYOUTS[-1:])
def test_a_running_product_of_chances_never_rises_and_ignores_ones(each_form, shape, axis):
    x = sparse(shape, 1 - 100 / shape[axis], 1, 1).astype(np.float32)
    y = each_form.value(f"cumprod(x, axis={axis})", x=x)
    np.testing.assert_allclose(y, np.cumprod(x, axis, np.float64), rtol=2e-2)
    assert_steps(x, y, axis, 1, -1)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "shape", "axis"),
    [
        ("float32", (4, 200), 1),
        ("float32", (4, 100_002), 1),
        ("float64", (9002, 40), 0),
        ("complex64", (4, 70_002), 1),
        pytest.param("complex128", (302, 4), 0, marks=pytest.mark.long),
        pytest.param("float16", (4, 302), 1, marks=pytest.mark.long),
    ],
)
def test_no_partial_product_overflows(each_form, dtype, shape, axis):
    huge = 2.0 ** (np.finfo(dtype).maxexp - 2)
    x = np.full(shape, huge, dtype)
    lines = x.swapaxes(0, axis).T
    lines[0, 0] = 0
    lines[1, 1::2] = -1 / huge
    lines[2, 0::2] = 1 / huge
    lines[2, 7] *= 3
    lines[3:, 1] = -0.0
    program = f"y = prod(x, axis={axis}); y2 = cumprod(x, axis={axis})"
    each_form.check(program, {"x": x}, tolerance=0)


def test_a_product_is_that_of_its_factors_wherever_they_stand(cx):
    x = np.full((6, 1000), 1e30, np.float32)
    x[0, -1] = 0
    x[1, [5, -1]] = np.inf, 0
    x[2, [5, -1]] = np.nan, 0
    x[3] = np.repeat([2.0**100, 2.0**-100], 500)
    x[4] = 1
    x[4, :3] = 2.0**-149, 2.0**100, -3
    x[5] = 1
    x[5, :3] = 2.0**-100, 2.0**-49, 3
    want = np.float32([0, np.nan, np.nan, 1, -3 * 2.0**-49, 3 * 2.0**-149])
    result = cx.run("y = prod(x, axis=1); y2 = cumprod(x, axis=1)", {"x": x})
    assert_same(result["y"], want, 0)
    assert_same(result["y2"][:, -1], want, 0)


def test_special_values_cross_between_parts(each_form):
    x = np.ones((4, 140_001), np.float32)
    x[0] = -0.0
    x[1, 50_000] = np.inf
    x[2, [50_000, 100_000]] = np.inf, -np.inf
    x[3, 70_000] = np.nan
    y = each_form.check("y = cumsum(x, axis=1)", {"x": x}, tolerance=0)["y"]
    assert np.signbit(y[0]).all()
