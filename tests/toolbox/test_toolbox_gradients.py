"""The toolbox's derivatives, against finite differences."""

import numpy as np
import pytest
from differences import check_derivatives, noise
from harness import LazuliError


@pytest.fixture(scope="module")
def tb(toolboxes):
    return toolboxes(tier="interpreted")


def arrays(dtype, **shapes):
    generator = np.random.default_rng(0)
    return {name: noise(generator, np.zeros(shape, dtype)) for name, shape in shapes.items()}


@pytest.mark.long
@pytest.mark.parametrize(
    ("expression", "dtype"),
    [
        ("fft.fft(x) ** 2", complex),
        ('fft.ifft(x, 8, norm="ortho")', complex),
        ("fft.ifft(x, axis=0)", float),
        ("fft.rfft(x)", float),
        ("fft.rfft(x, 5)", float),
        ("fft.irfft(x, 6)", complex),
        ('fft.irfft(x, 5, norm="forward")', complex),
    ],
)
def test_transforms(tb, expression, dtype):
    check_derivatives(tb, expression, arrays(dtype, x=(3, 6)))


@pytest.mark.long
@pytest.mark.parametrize(
    ("expression", "x", "w"),
    [
        ("convolve(x, w)", (9,), (3,)),
        ("convolve(x, w)", (7, 8), (3, 4)),
        ('correlate(x, w, mode="full", border="reflect")', (7, 8), (3, 4)),
        ('convolve(x, w, border="wrap", axes=1)', (1, 20), (2, 9)),
        ('convolve(x, w, method="fft")', (9,), (4,)),
    ],
)
def test_convolutions(tb, expression, x, w):
    check_derivatives(tb, expression, arrays(float, x=x, w=w), thorough=len(x) == 1)


@pytest.mark.long_but_one_in(8)
@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("rows", [3, 9])
@pytest.mark.parametrize(
    "expression",
    [
        "linalg.solve(a, b)",
        "linalg.solve(a, b[:, 0])",
        *(
            f'linalg.solve(a, b, assume_a="{structure}")'
            for structure in (
                "lower triangular",
                "unit upper triangular",
                "symmetric",
                "positive definite",
                "tridiagonal",
            )
        ),
        "linalg.inv(a)",
        "linalg.det(a / 8) + b[0, 0]",
        "linalg.slogdet(a)[0] * linalg.slogdet(a)[1]",
        "linalg.cholesky(a)",
        "linalg.cholesky(a, upper=True)",
    ],
)
def test_matrices(tb, expression, rows, dtype):
    inputs = arrays(dtype, a=(2, rows, rows), b=(rows, 2))
    inputs["a"] += 12 * np.eye(rows)
    check_derivatives(tb, f"({expression}) * b[0, 1]", inputs)


@pytest.mark.long_but_one_in(4)
@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("rows", [1, 3, 8, 9])
def test_the_determinants_of_singular_matrices(tb, rows, dtype):
    a = arrays(dtype, a=(5, rows, rows))["a"] / 2
    a[0, 0], a[1, :, -1], a[2, 1:, 1:], a[3] = a[0, -1], 0, 1, 0
    check_derivatives(tb, "linalg.det(a)", {"a": a}, thorough=rows == 3)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    "expression",
    ["interp(p, arange(9.0), v)", 'interpolate(v, p, method="cubic")', "interpolate(v, p)"],
)
def test_interpolation(tb, expression):
    check_derivatives(tb, expression, arrays(float, v=(9,)) | {"p": np.array([0.3, 2.6, 7.1])})


@pytest.mark.parametrize(
    "expression",
    ["interp(p, arange(9.0), v)", 'interpolate(v, p, method="cubic")', "interpolate(v, p)"],
)
def test_a_fit_can_start_from_a_flat_table_or_from_no_shift(tb, expression):
    program = f"yv, yp = grad(sum({expression}), (v, p))"
    flat = tb.run(program, {"v": np.zeros(9), "p": np.array([3.25])})
    np.testing.assert_allclose(flat["yv"] @ np.arange(9), 3.25)
    unshifted = tb.run(program, {"v": 2 * np.arange(9.0), "p": np.array([2.0, 5.0])})
    np.testing.assert_allclose(unshifted["yp"], 2)


@pytest.mark.parametrize("expression", ["resize(v, (5, 7))", "rotate(v, 0.3)"])
def test_a_flat_image(tb, expression):
    check_derivatives(tb, expression, {"v": np.ones((4, 4))}, thorough=False)


@pytest.mark.long
def test_sparse_products(tb):
    program = "matmul(sparse.csr_array((v, [0, 2, 1, 2], [0, 2, 2, 4]), (3, 3)), x)"
    check_derivatives(tb, program, arrays(float, v=(4,), x=(3, 2)))


@pytest.mark.long
def test_a_convolution_by_checked_transforms(toolboxes):
    tb = toolboxes()
    check_derivatives(tb, "convolve(x, w)", arrays(float, x=(70000,), w=(2100,)), thorough=False)


def test_what_has_no_rule_says_so(tb):
    with pytest.raises(LazuliError, match=r"lapack\.qr.*has no derivative"):
        tb.types("grad(sum(linalg.qr(a)[1]), a)", arrays(float, a=(9, 9)))
