"""The GPU form's own ways with bytes: sums that take them by words, and tiles staged in squares."""

import numpy as np
import pytest
from harness import sample


@pytest.fixture
def gpu_form(contexts):
    return contexts(kernel_form="gpu")


def noise(dtype, shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8).view(dtype)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    "shape", [(3001, 3), (501, 7), (300, 32), (70, 1001), (5, 40_003)], ids=str
)
def test_sums(gpu_form, shape, axis):
    inputs = {"u": noise("uint8", shape), "s": noise("int8", shape), "b": sample("bool", shape)}
    terms = ("u", "s", "b", "u > 9")
    gpu_form.check("\n".join(f"y{i} = sum({x}, axis={axis})" for i, x in enumerate(terms)), inputs)


def test_a_sum_that_a_later_run_of_the_row_uses(gpu_form):
    program = "y0 = u - sum(u, axis=1, keepdims=True); y1 = sum(u[:, 1:] , axis=1)"
    gpu_form.check(program, {"u": noise("uint8", (40, 203))})


@pytest.mark.long
def test_a_sum_past_32_bits(gpu_form):
    u = np.full(20_000_003, 255, np.uint8)
    assert gpu_form.value("sum(u[1:])", u=u) == 255 * (u.size - 1)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    "shape", [(260, 131), (259, 256), (11_001, 3), (4000, 10), (18, 2001)], ids=str
)
def test_transposes(gpu_form, shape):
    inputs = {"u": noise("uint8", shape), "s": noise("int8", (shape[0], shape[1] + 3))}
    gpu_form.check("y0 = u.T; y1 = s[:, 2:-1].T - 1", inputs, launches=1)


@pytest.mark.parametrize("rows", [2000, pytest.param(2001, marks=pytest.mark.long)])
def test_a_large_transpose(gpu_form, rows):
    gpu_form.check("u.T", {"u": noise("uint8", (rows, 771))}, launches=1)
