"""np.name is NumPy's, even where the toolbox's bare name means something else."""

import subprocess

import numpy as np
import pytest
from harness import COMMAND, DTYPES, run_numpy, sample
from ml_dtypes import bfloat16

INPUTS = {
    "x": sample("float32", (4, 6)),
    "c": sample("float64", (3, 4, 6), seed=1),
    "u": sample("uint8", (4, 6)),
    "t": np.cumsum(sample("float64", 6, seed=2)),
}


def check(context, calls, inputs=INPUTS, **options):
    context.check("".join(f"y{k} = {call}\n" for k, call in enumerate(calls)), inputs, **options)


def test_resize(tb):
    calls = ("np.resize(u, 50)", "np.resize(x, (5, 10))", "np.resize(x, [2, 2])", "np.resize(3, 4)")
    check(tb, (*calls, "np.resize(u[:0], 4)", "np.resize(x, (0, 2))"), tolerance=0)
    tb.refuses(INPUTS, "np.resize(x, -1)", "SHAPE", "negative")
    assert tb.types("y = resize(c, (2, 2))", INPUTS)["y"][1] == (2, 2, 6)


def test_gradient(tb):
    even = ("np.gradient(u)[0]", "np.gradient(x, 0.3)[1]", "np.gradient(x, 2, 0.7)[1]")
    even += ("np.gradient(x, 0.3, axis=0, edge_order=2)", "np.gradient(x, t[0], axis=-1)")
    check(tb, (*even, "np.gradient(x[:2], axis=0)"), tolerance=0, launches=2)
    uneven = ("np.gradient(x, t, axis=1)", "np.gradient(u, 2, t, edge_order=2)[1]")
    check(tb, (*uneven, "np.gradient(x, [0, 2, 4, 6], axis=0)"))
    tb.refuses(INPUTS, "np.gradient(x[:1])", "SHAPE", "more elements than edge_order")
    tb.refuses(INPUTS, "np.gradient(x, t)", "SHAPE", "a coordinate for each place")
    tb.refuses(INPUTS, "np.gradient(c, 1, 2)", "ARGUMENT", "one for each axis")
    assert tb.types("y = gradient(u, axis=0)", INPUTS)["y"][0] == np.float32


@pytest.mark.long
def test_matrices_of_less_than_full_rank(tb):
    a = np.float32([[1, 2, 3], [2, 4, 6], [1, 0, 1], [0, 2, 2]])
    inputs = {"a": a, "b": a[:, 0] + 1, "d": np.diag(np.float32([1, 1, 1e-8]))}
    calls = [f"np.linalg.lstsq({m}, b)[{k}]" for m in ("a", "a[:, :2]") for k in range(4)]
    calls += ["np.linalg.pinv(a)", "np.linalg.pinv(d)", "np.linalg.pinv(d, rtol=None)"]
    calls += ["np.linalg.lstsq(d, b[:3])[0]", "np.linalg.svd(a[:3], False, False, True)"]
    check(tb, [*calls, "np.linalg.matrix_rank(b)"], inputs)


def test_single_precision_matrices_are_factorised_in_double(tb):
    hilbert = 1 / (np.arange(1, 6, dtype="f4")[:, None] + np.arange(5, dtype="f4"))
    calls = ("inv(h)", "solve(h, h[0] + 1)", "det(h)", "svdvals(h)[-1]", "cholesky(h)[-1, -1]")
    check(tb, [f"np.linalg.{call}" for call in calls], {"h": hilbert}, tolerance=1e-6)


PRODUCTS = ("dot(x, x.T)", "dot(x, 2)", "vdot(x, x)", "outer(x, x)", "vecdot(x, x)", "matmul(x, x)")
TRANSFORMS = (
    *(f"fft.{name}(x)" for name in ("fft", "ifft", "fft2", "fftn", "irfft", "irfft2", "irfftn")),
    *("fft.rfft(x.real)", "fft.rfftn(x.real)", "fft.fftshift(x)", "fft.ifftn(x, (-1, 5), (0, 1))"),
    *("fft.fft2(x[None], (2, 3, 4), None)", "fft.irfft2(x, (2, -1))"),
)
NORMS = ("linalg.norm(x)", "linalg.norm(x, 0, 1)", "linalg.vector_norm(x)", "linalg.matrix_norm(x)")
FACTORS = (
    *(f"linalg.{name}(x)" for name in ("inv", "det", "pinv", "matrix_rank", "cholesky", "svdvals")),
    *(f"linalg.{name}(x)[{k}]" for name in ("slogdet", "qr", "svd") for k in (0, 1)),
    *("linalg.solve(x, x[0])", "linalg.solve(x, float32(x.real))", "linalg.lstsq(x, x)[0]"),
)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("dtype", DTYPES)
def test_types_and_shapes(tb, dtype):
    inputs = {"x": np.eye(3, dtype=dtype)}
    calls = PRODUCTS + TRANSFORMS + NORMS + (FACTORS if dtype != "float16" else ())
    wrong = []
    for call in calls + (("gradient(x)[0]",) if dtype != "bool" else ()):
        want = run_numpy(f"y = np.{call}", inputs)["y"]
        if (got := tb.types(f"y = np.{call}", inputs)["y"]) != (want.dtype, want.shape):
            wrong.append((call, got, want.dtype, want.shape))
    assert not wrong


def test_bfloat16_has_the_types_that_float16_has(tb):
    others = ("convolve(x, x)", "median_filter(x, 3)", "gaussian_filter(x, 1)", "gemm(2, x, x)")
    for call in PRODUCTS + TRANSFORMS + NORMS + FACTORS + others:
        half, _ = tb.types(f"y = {call}", {"x": np.eye(3, dtype=np.float16)})["y"]
        got, _ = tb.types(f"y = {call}", {"x": np.eye(3, dtype=bfloat16)})["y"]
        assert got == (bfloat16 if half == np.float16 else half), call


def test_a_function_of_the_users_does_not_hide_numpys(tmp_path):
    source = tmp_path / "own.cl"
    source.write_text("float outer(float a, float b) { return a - b; }")
    program = "stack((outer(5, 3), np.outer(5, 3)[0, 0], np.dot(2, 2)))"
    output = tmp_path / "y.npy"
    subprocess.run([COMMAND, "run", program, "--define", source, "-o", output], check=True)
    assert np.load(output).tolist() == [2, 15, 4]
