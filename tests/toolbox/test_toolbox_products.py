"""Matrix products and norms against NumPy."""

import numpy as np
import pytest
from harness import LAST, run_numpy, sample


def test_a_small_product_fuses(tb_each_form):
    inputs = {"x": sample("float32", (40, 7)), "w": sample("float32", (5, 7)), "k": 0.25}
    tb_each_form.check("maximum((x * k) @ w.T - 0.5, 0)", inputs, launches=1)


def test_vectors_and_stacks(tb):
    inputs = {"a": sample("int32", (2, 1, 3, 4)), "b": sample("int32", (5, 4, 2), 1)}
    program = "y1 = a @ b; y2 = a[0, 0, 0] @ b; y3 = a @ b[0, :, 0]; y4 = dot(a, b)"
    tb.check(program + "; y5 = a[..., :0] @ b[:, :0]", inputs)


@pytest.mark.long
def test_other_types_and_conjugates(tb):
    inputs = {"i": sample("int8", (4, 4)), "z": sample("complex64", (4, 4))}
    program = "y1 = i @ i; y2 = (i > 0) @ (i > 50); y3 = z @ i; y4 = outer(z[0], i[1])"
    tb.check(program + "; y5 = vecdot(z, z.T, axis=0); y6 = vdot(z, z.T)", inputs)


@pytest.mark.parametrize(
    "program",
    ["h @ h", "h @ i", "i @ d", "dot(h, h[0])", "dot(h[0, 0], h)", "vecdot(h, h)", "d[:0] @ d"],
)
def test_types_and_shapes(tb, program):
    inputs = {name: sample(t, (3, 3)) for name, t in {"h": "f2", "i": "u2", "d": "f8"}.items()}
    want = run_numpy(program, inputs)[LAST]
    assert tb.types(program, inputs)[LAST] == (want.dtype, want.shape)


def test_eight_axes(tb):
    tb.check("x @ x[:1]", {"x": sample("int32", (2, 1, 1, 1, 1, 3, 2, 2))})


def test_gemm(tb):
    a, c = sample("float32", (4, 4)), sample("float32", (4, 4), 1)
    wanted = {"gemm(2, a, c, 0.5, c)": 2 * a @ c + 0.5 * c, "gemm(3, a, a, 0, holes)": 3 * a @ a}
    assert tb.expect({"a": a, "c": c, "holes": c * np.nan}, wanted) == 1


def test_gemm_rounds_float16_once(tb):
    a = np.float16([[300, 300], [1, 2048]])
    c = np.float16([[0, 0], [0, -4096]])
    want = a.astype("f8") @ a / 1024 + c
    tb.expect({"a": a, "c": c}, {"gemm(1 / 1024, a, a, 1, c)": want}, "f2", tolerance=0)


def test_vector_norms(tb):
    x = sample("complex64", (4, 6))
    x[1, 2] = 0
    orders = ("None", 0, 1, 3, 0.5, "inf", "-inf")
    program = "\n".join(f"y{k} = linalg.norm(x, {order}, 1)" for k, order in enumerate(orders))
    tb.check(program, {"x": x}, launches=1)
    tb.check("linalg.vector_norm(x.real * 2, keepdims=True) + 1", {"x": x}, launches=1)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_norms_reach_the_ends_of_the_range(tb, dtype):
    kind, x = np.finfo(dtype), sample(dtype, 6)
    scales = np.array(
        [kind.max / 8, kind.max**0.5, 1, kind.tiny**0.55, kind.tiny * 16, 0], kind.dtype
    )
    orders = (2, 5, -3)
    values, launches = tb.values(
        {"x": scales[:, None] * x}, [f"linalg.norm(x, {order}, 1)" for order in orders]
    )
    for got, order in zip(values, orders, strict=True):
        np.testing.assert_allclose(got, scales * np.linalg.norm(x, order), rtol=50 * kind.eps)
    assert launches == 1


def test_matrix_norms(tb):
    x = sample("float32", (3, 4, 5)) - 0.6
    orders = ("'fro'", "'nuc'", 1, -1, 2, -2, "inf", "-inf")
    wanted = {
        f"linalg.matrix_norm(x, ord={order})": run_numpy(
            f"linalg.norm(x, {order}, (1, 2))", {"x": x}
        )[LAST]
        for order in orders
    }
    wanted["linalg.norm(x, (3, 2), (1, 2))"] = np.linalg.norm(np.linalg.norm(x, 3, 1), 2, 1)
    tb.expect({"x": x}, wanted)


@pytest.mark.parametrize(
    "program", ["norm(i)", "norm(h, 1)", "norm(i, 2, (1, 0), True)", "norm(h[:0], inf, 0)"]
)
def test_types_of_norms(tb, program):
    inputs = {"i": sample("int8", (3, 4)), "h": sample("float16", (3, 4))}
    want = run_numpy(f"linalg.{program}", inputs)[LAST]
    assert tb.types(f"linalg.{program}", inputs)[LAST] == (want.dtype, want.shape)


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("x @ x", "SHAPE", "4 columns, and 3 rows"),
        ("x @ 2", "SHAPE", "0-d"),
        ("stack([x, x]) @ stack([x.T] * 3)", "SHAPE", "do not broadcast"),
        ("dot(x, x)", "SHAPE", "dot: the shapes"),
        ("dot(x, stack([x, x]))", "SHAPE", "dot: the shapes"),
        ("gemm(1, x, x, 0, 0)", "SHAPE", "gemm: the shapes"),
        ("gemm(1, x, x[0, 0], 0, 0)", "SHAPE", "gemm: it takes vectors"),
        ("gemm(1, stack([x, x]), stack([x.T] * 3), 0, 0)", "SHAPE", "gemm: the stacks"),
        ("vecdot(x, x[:, :1])", "SHAPE", "4 and 1"),
        ("ones((2**30, 16), float32) @ ones((16, 2**30), float32)", "LIMIT", "2^56"),
        ("linalg.norm(x, 3)", "ARGUMENT", "'fro'"),
        ("linalg.norm(x[0], nan)", "ARGUMENT", "NaN"),
        ("linalg.norm(x[None], 1)", "SHAPE", "one axis or two"),
        ("linalg.norm(x[0], 'fro')", "PROGRAM", "ord"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": sample("float32", (3, 4))}, expression, status, words)
