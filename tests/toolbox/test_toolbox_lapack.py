"""Solvers and factorisations against NumPy and SciPy, at sizes that a CPU leaves to LAPACK."""

import numpy as np
import pytest
from command_line import complaint
from harness import LAST, LazuliError, assert_same, run_numpy, sample
from linalg_references import structured
from scipy import linalg

TYPES = ("float32", "float64", "complex64", "complex128")
SHAPES = ((5, 5), (7, 3), (3, 7), (70, 45), (1, 1))


def parts(tb, count, call, a):
    names = [f"y{k}" for k in range(count)]
    result = tb.run(f"{', '.join(names)} = linalg.{call}", {"a": a}, names)
    assert result.launches == 1 or tb.is_gpu
    return [result[name] for name in names]


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


@pytest.mark.parametrize("dtype", TYPES)
def test_each_structure(tb, dtype):
    b = sample(dtype, (9, 3), 1)
    for name, (whole, given) in structured(dtype, 9).items():
        if name != "orthogonal" or dtype == "complex64":
            want = {f"linalg.solve(a, b, assume_a='{name}')": np.linalg.solve(whole, b)}
            assert tb.expect({"a": given, "b": b}, want) == 1 or tb.is_gpu


def test_stacks_vectors_and_inverses(tb):
    a, b = sample("float64", (2, 1, 9, 9)) + np.eye(9), sample("float64", (3, 9, 2))
    program = "y1 = linalg.solve(a, b); y2 = linalg.solve(a, v); y3 = linalg.solve(a[0, 0], b)"
    tb.check(program + "; y4 = linalg.inv(a)", {"a": a, "b": b, "v": b[0, :, 0]})


@pytest.mark.parametrize("dtype", TYPES)
def test_lu(tb, dtype):
    for shape in SHAPES:
        a = sample(dtype, shape)
        for got, want in zip(parts(tb, 2, "lu_factor(a)", a), linalg.lu_factor(a), strict=True):
            assert_same(got, want, 1e-3)
    a, b = sample(dtype, (2, 5, 5)), sample(dtype, (5, 2))
    wanted = {"linalg.lu_solve(linalg.lu_factor(a), b)": np.linalg.solve(a, b)}
    tb.expect({"a": a, "b": b}, wanted)


def test_lu_with_its_permutation(tb):
    for shape in ((6, 4), (6, 8)):
        a = sample("float32", shape)
        tb.expect({"a": a}, {f"linalg.lu(a)[{k}]": part for k, part in enumerate(linalg.lu(a))})


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", TYPES)
def test_qr_and_svd(tb, dtype):
    for shape in SHAPES:
        a = sample(dtype, (2, *shape))
        for mode in ("reduced", "complete"):
            found = parts(tb, 2, f"qr(a, '{mode}')", a)
            for got, want in zip(found, np.linalg.qr(a, mode), strict=True):
                assert_same(got, want)
        for full in (False, True):
            u, s, vh = parts(tb, 3, f"svd(a, {full})", a)
            want, k = np.linalg.svd(a, full), min(shape)
            assert (u.shape, vh.shape) == (want.U.shape, want.Vh.shape)
            assert_same(u[..., :k] * s[:, None] @ vh[:, :k], a)
            for square in (adjoint(u) @ u, vh @ adjoint(vh)):
                assert_same(square[1], np.eye(len(square[1]), dtype=dtype))
        program = "y1 = linalg.svdvals(a); y2 = linalg.qr(a, 'r'); y3 = linalg.qr(a, 'raw')[1]"
        tb.check(program, {"a": a})


@pytest.mark.parametrize("dtype", TYPES)
def test_cholesky_and_determinants(tb, dtype):
    whole, upper = structured(dtype, 9)["positive definite"]
    lower = np.linalg.cholesky(whole)
    wanted = {"linalg.cholesky(l)": lower, "linalg.cholesky(u, upper=True)": adjoint(lower)}
    tb.expect({"u": upper, "l": adjoint(upper)}, wanted)
    a = sample(dtype, (6, 9, 9))
    a[3, :, 2] = 0
    tb.check("y1 = linalg.det(a); y2, y3 = linalg.slogdet(a)", {"a": a})


def test_a_determinant_overflows_only_at_the_end(tb):
    a = np.diag([1e200, 1e200, *[1] * 7, -1e-200, 1e-199])
    assert tb.value("linalg.det(a)", a=a) == pytest.approx(-10)
    assert tb.value("linalg.det(a)", a=a[:9, :9]) == np.inf
    assert tb.value("linalg.slogdet(a)[1]", a=a[:9, :9]) == pytest.approx(400 * np.log(10))


@pytest.mark.long
def test_deficient_rank(tb):
    a, b = sample("complex128", (6, 3)) @ sample("complex128", (3, 5), 1), sample("c16", (6, 2))
    program = "y1 = linalg.pinv(a); y2 = linalg.lstsq(a, b)[0]; y3 = linalg.matrix_rank(a)"
    assert tb.check(program, {"a": a, "b": b})["y3"] == 3
    values = np.linalg.svdvals(a)
    assert tb.value("linalg.matrix_rank(a, rtol=k)", a=a, k=float(values[1] / values[0] / 2)) >= 2
    assert tb.value("linalg.matrix_rank(a, k)", a=a, k=float(values[:2].mean())) == 1
    tb.check("y1, y2, _, y3 = linalg.lstsq(a, b)", {"a": sample("c16", (6, 5)), "b": b})


@pytest.mark.parametrize(
    "call", ["det(e)", "inv(e)", "solve(e, w)", "qr(t, 'complete')[0]", "svd(w)[2]", "cholesky(e)"]
)
def test_empty_matrices(tb, call):
    tb.check(f"linalg.{call}", {"e": np.ones((0, 0)), "w": np.ones((0, 3)), "t": np.ones((3, 0))})


@pytest.mark.parametrize(
    "call", ["det(i)", "solve(f, i)", "solve(f, z[0])", "pinv(i)", "svdvals(z)"]
)
def test_types(tb, call):
    inputs = {name: sample(t, (3, 3)) for name, t in {"i": "i1", "f": "f4", "z": "c8"}.items()}
    want = run_numpy(f"linalg.{call}", inputs)[LAST]
    assert tb.types(f"linalg.{call}", inputs)[LAST] == (want.dtype, want.shape)


def failure(tb, call, **inputs):
    with pytest.raises(LazuliError) as caught:
        tb.value(f"linalg.{call}", **inputs)
    return caught.value


def test_singular_matrices(tb, capfd):
    good, b = structured("float64", 9), sample("float64", (9, 1))
    for name, (whole, _) in good.items():
        if "unit" not in name and name != "orthogonal":
            a = np.stack([whole, whole])
            a[1, 4] = a[1, :, 4] = 0
            error = failure(tb, f"solve(a, b, assume_a='{name}')", a=a, b=b)
            assert error.status == "LZ_ERROR_ARGUMENT"
            cause = "not positive definite" if "definite" in name else "singular"
            assert f"matrix 1 of the stack is {cause}" in error.message
    flat = np.ones((9, 9))
    assert "not positive definite" in failure(tb, "cholesky(a)", a=flat).message
    assert "singular" in failure(tb, "lu_solve(linalg.lu_factor(a), b)", a=flat, b=b).message
    stray = failure(tb, "lu_solve((a, p), b)", a=flat, p=np.full(9, 9, "i4"), b=b)
    assert stray.status == "LZ_ERROR_INDEX"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_numbers_that_are_not_finite(tb, dtype, value, capfd):
    good = np.eye(9, dtype=dtype)
    bad = good.copy()
    bad[3, 3] = value
    calls = ("svd(a)[0]", "svdvals(a)", "qr(a)[0]", "det(a)", "cholesky(a)", "lu_factor(a)[0]")
    for call in (*calls, "solve(a, b)", "solve(b, a)"):
        assert "NaN or an infinity" in failure(tb, call, a=bad, b=good).message
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", TYPES)
def test_extreme_numbers_finish_quietly(tb, dtype, capfd):
    limits = np.finfo(dtype)
    for scale in (limits.max / 4, limits.smallest_subnormal):
        a = (np.sign(sample("int8", (40, 30))) * scale).astype(dtype)
        assert tb.value("linalg.svd(a)[0]", a=a).shape == (40, 40)
        assert tb.value("linalg.qr(a)[0]", a=a).shape == (40, 30)
        assert tb.value("linalg.slogdet(a)[0]", a=a[:30]).shape == ()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("solve(x, x)", "SHAPE", "square"),
        ("det(x[0])", "SHAPE", "matrices"),
        ("solve(x[:, :3], x.T)", "SHAPE", "differ in rows"),
        ("lstsq(x, 1)", "SHAPE", "differ in rows"),
        ("inv(x[:, :3], assume_a='sparse')", "PROGRAM", "assume_a"),
        ("lu_solve((x[:, :3], x[0]), x)", "TYPE", "pivots"),
        ("lu_solve((x[:, :3], [0, 1]), x)", "SHAPE", "3 pivots"),
        ("lu_solve(x, x)", "PROGRAM", ""),
        ("pinv(x, nan)", "ARGUMENT", "cutoff"),
        ("matrix_rank(x, 1, rtol=1)", "ARGUMENT", "not both"),
        ("svd(ones((2**16, 2**16)))[0]", "LIMIT", "2^31"),
        ("svd(ones((2**20, 2)))[0]", "LIMIT", "2^31"),
    ],
)
def test_refusals(tb, call, status, words):
    tb.refuses({"x": sample("float32", (3, 4))}, f"linalg.{call}", status, words)


def test_without_lapack():
    message = complaint("linalg.qr(eye(2))", status=1, environment={"LAZULI_LAPACKE": "none"})
    assert "install liblapacke" in message
