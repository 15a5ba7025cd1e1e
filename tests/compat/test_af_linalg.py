"""ArrayFire's transforms and linear algebra: its recorded results, and else SciPy's."""

import ctypes as ct

import numpy as np
import pytest
from af_abi import ARG, DIFF_TYPE, SIZE, TYPE, Refused
from af_cases import THIRDS, check_group
from harness import assert_same, sample
from linalg_references import structured
from scipy import fft, linalg

NONE, TRANS, CTRANS, CONJ, UPPER, LOWER, UNIT = 0, 1, 2, 4, 32, 64, 128
SYM, POSDEF, ORTHOG, TRI_DIAG, BLOCK_DIAG = 512, 1024, 2048, 4096, 8192
PROPERTIES = {
    "general": NONE,
    "upper triangular": UPPER,
    "lower triangular": LOWER,
    "unit upper triangular": UPPER | UNIT,
    "unit lower triangular": LOWER | UNIT,
    "symmetric": SYM,
    "positive definite": POSDEF,
    "orthogonal": ORTHOG,
    "tridiagonal": TRI_DIAG,
    "block diagonal": BLOCK_DIAG,
}
A, B = sample("complex64", (7, 7)), sample("complex64", (7, 7), 1)
TALL = sample("float32", (6, 5)) - 0.5


def same(handle, want):
    assert_same(handle.numpy(), want)


@pytest.mark.parametrize("part", THIRDS)
def test_recorded_results(af, part):
    check_group(af, "linalg", part=part)
    check_group(af, "signal", lambda case: "fft" in case and "conv" not in case, part)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_transforms(af, rank):
    z, axes, digit = sample("complex64", (5, 4, 3, 2)), range(rank), str(rank).strip("1")
    points, halved_last = np.prod(z.shape[:rank]), axes[::-1]
    same(af.call(f"ifft{digit}", z, 1 / points, *[0] * rank), fft.ifftn(z, axes=axes))
    half = af.call(f"fft{digit}_r2c", z.real, 1, *[0] * rank)
    same(half, fft.rfftn(z.real, axes=halved_last))
    same(af.call(f"fft{digit}_c2r", half, 1 / points, True), z.real)
    changed = af.array(z)
    retained = af.retain_array(changed)
    af.call(f"fft{digit}_inplace", changed, 1)
    same(changed, fft.fftn(z, axes=axes))
    af.call(f"ifft{digit}_inplace", changed, 1)
    same(changed, z * np.float32(points))
    same(retained, z)


def test_transforms_without_a_cache_of_plans(af):
    af.set_fft_plan_cache_size(0)
    same(af.fft(A, 1, 0), fft.fft(A, axis=0))
    af.set_fft_plan_cache_size(32)


@pytest.mark.long
def test_solving_with_each_property(af):
    for name, properties in PROPERTIES.items():
        whole, given = structured("complex64")[name]
        same(af.solve(given, B, properties), np.linalg.solve(whole, B))
        if properties != ORTHOG:
            same(af.solve(given, B, properties | TRANS), np.linalg.solve(whole.T, B))
        same(af.inverse(given, properties), np.linalg.inv(whole))
    whole, given = structured("complex64")["positive definite"]
    same(af.solve(given.conj().T, B, POSDEF | LOWER), np.linalg.solve(whole, B))
    same(af.solve(A, B, CTRANS), np.linalg.solve(A.conj().T, B))
    same(af.solve(A, B, CONJ), np.linalg.solve(A.conj(), B))


@pytest.mark.long
def test_multiplying_with_each_property(af):
    kinds = structured("float32")
    b = kinds["general"][0]
    for name in ("unit upper triangular", "tridiagonal", "symmetric", "orthogonal"):
        whole, given = kinds[name]
        same(af.matmul(given, b, PROPERTIES[name] | UPPER * (name == "symmetric"), NONE), whole @ b)
    assert complex(*af.dot_all(A[0], B[0], CONJ, NONE)) == pytest.approx(np.vdot(A[0], B[0]), 1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_gemm(af, dtype):
    a, c = sample(dtype, (4, 4)), sample(dtype, (4, 4), 1)
    alpha, beta = (sample(dtype, 1, seed) for seed in (2, 3))
    target = af.array(c)
    af.gemm(ct.byref(target.pointer), NONE, TRANS, alpha.ctypes.data, a, c, beta.ctypes.data)
    same(target, alpha * (a @ c.T) + beta * c)
    if dtype == "float32":
        same(af.gemm(NONE, TRANS, alpha.ctypes.data, a, c, beta.ctypes.data), alpha * (a @ c.T))


def test_a_float16_gemm_is_rounded_once(af):
    # Whole numbers, whose sums float32 holds exactly. Some products are beyond float16's range.
    a, b, c = np.random.default_rng(0).integers(0, 256, (3, 4, 4)).astype("f2")
    alpha, beta = np.float16([0.375]), np.float16([-77])
    scaled = 0.375 * (a.astype("f8") @ b)
    target = af.array(c)
    af.gemm(ct.byref(target.pointer), NONE, NONE, alpha.ctypes.data, a, b, beta.ctypes.data)
    np.testing.assert_array_equal(
        target.numpy(), np.float16(scaled - 77.0 * c.astype("f8")), strict=True
    )
    fresh = af.gemm(NONE, NONE, alpha.ctypes.data, a, b, beta.ctypes.data)
    np.testing.assert_array_equal(fresh.numpy(), np.float16(scaled), strict=True)


def test_lu(af):
    lower, upper, order = (part.numpy() for part in af.lu(TALL))
    assert_same(lower @ upper, TALL[order])
    packed = af.array(TALL)
    same(af.lu_inplace(packed, False), order)
    same(packed, linalg.lu_factor(TALL)[0])
    packed = af.array(A)
    pivots = af.lu_inplace(packed, True)
    same(pivots, linalg.lu_factor(A)[1] + 1)
    same(af.solve_lu(packed, pivots, B, NONE), np.linalg.solve(A, B))


@pytest.mark.long
def test_qr_and_svd(af):
    (raw, factors), _ = linalg.qr(TALL, mode="raw")
    for got, want in zip(af.qr(TALL), (*linalg.qr(TALL), factors), strict=True):
        same(got, want)
    packed = af.array(TALL)
    same(af.qr_inplace(packed), factors)
    same(packed, raw)
    u, s, vt = (part.numpy() for part in af.svd_inplace(TALL))
    assert_same(u @ linalg.diagsvd(s, 6, 5) @ vt, TALL)
    same(af.pinverse(TALL, 1e-6, NONE), np.linalg.pinv(TALL))
    assert af.norm(TALL, 6, 0, 0) == pytest.approx(s[0])
    assert af.norm(TALL, 7, 1, 1) == pytest.approx(abs(TALL).sum())
    for p, q in ((2, 1), (3, 2)):
        want = np.linalg.norm(np.linalg.norm(TALL, p, axis=0), q)
        assert af.norm(TALL, 7, p, q) == pytest.approx(want, 1e-5)
    assert af.rank(TALL, float(s[2:4].mean())) == 3
    assert af.is_lapack_available()


def test_cholesky_reports_where_it_stopped(af):
    whole = structured("complex64")["positive definite"][0]
    packed = af.array(whole)
    assert af.cholesky_inplace(packed, True) == 0
    same(packed, linalg.cholesky(whole) + np.tril(whole, -1))
    whole[2, 2] = -1
    assert af.cholesky(whole, True)[1] == 3


@pytest.mark.parametrize(
    ("name", "arguments", "code", "words"),
    [
        ("solve", (A * 0, B, NONE), ARG, "singular"),
        ("inverse", (A * 0, UPPER), ARG, "singular"),
        ("svd", (A * np.nan,), ARG, "NaN"),
        ("solve", (A, B, UPPER | LOWER), ARG, "exclude"),
        ("solve", (A, B.real, NONE), DIFF_TYPE, ""),
        ("solve", (A, B[:3], NONE), SIZE, "rows"),
        ("inverse", (TALL, NONE), SIZE, "square"),
        ("det", (np.eye(3, dtype="i4"),), TYPE, ""),
        ("matmul", (TALL, TALL, NONE, NONE), SIZE, "[6 5 1 1] times"),
        ("matmul", (A, B, 8, NONE), ARG, "af_mat_prop"),
        ("dot", (A, B, NONE, NONE), SIZE, ""),
        ("norm", (A, 8, 1, 1), ARG, "af_norm_type"),
        ("pinverse", (A, -1, NONE), ARG, "tolerance"),
        ("fft", (A, 1, -1), SIZE, "negative"),
        ("fft", (TALL > 0, 1, 0), TYPE, "floating"),
        ("fft2", (A[:, 0], 1, 0, 0), SIZE, "fewer than 2"),
        ("ifft3", (TALL, 1, 0, 0, 0), SIZE, "fewer than 3"),
        ("svd_inplace", (TALL.T,), SIZE, "use af_svd"),
        ("qr_inplace", (None, TALL), ARG, "NULL"),
        ("fft_inplace", (TALL, 1), TYPE, "complex"),
        ("fft_c2r", (TALL, 1, False), TYPE, "complex"),
        ("fft_r2c", (A, 1, 0), TYPE, "real"),
    ],
)
def test_refusals(af, name, arguments, code, words):
    with pytest.raises(Refused) as caught:
        af.call(name, *arguments)
    assert caught.value.code == code, caught.value.message
    assert words in caught.value.message
