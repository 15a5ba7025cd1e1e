"""Solves, determinants and Cholesky factors of matrices that are small enough to fuse."""

import numpy as np
import pytest
from harness import LazuliError, assert_same, sample
from linalg_references import awkward, backward_error, definite, structured

TYPES = ("float32", "float64", "complex64", "complex128")


def stack_of(count, n, dtype="float32"):
    return (sample(dtype, (count, n, n)) + 3 * np.eye(n)[::-1]).astype(dtype)


def test_a_solve_fuses_with_what_feeds_and_consumes_it(tb_each_form):
    inputs = {"a": sample("float64", (1001, 6, 6)), "b": sample("float64", (1001, 6, 1))}
    tb_each_form.check("linalg.solve(a + 6 * eye(6)[::-1], b) * 2", inputs, launches=1)


@pytest.mark.long_but_one_in(5)
@pytest.mark.parametrize(
    ("program", "launches"),
    [
        ("y = linalg.solve(a, v) + 1", 1),
        ("y1 = linalg.inv(a); y2 = abs(y1)", 1),
        ("y = sum(linalg.solve(a, b) ** 2, axis=1)", 1),
        ("y = linalg.solve(a, linalg.solve(a.mT, b))", 1),
        ("y = linalg.solve(a[:7, None], b[:50])", 1),
        ("y = linalg.solve(a[0], b[..., 0].T)", 1),
        ("y = linalg.inv(a[0]).T", 1),
        ("y = linalg.inv(a)[5:9, ::-1]", 2),
        ("y1, y2 = linalg.slogdet(a); y3 = 1 / linalg.det(a)", 1),
        ("y = 2 * linalg.cholesky(a + 9 * eye(3))", 1),
        ("y = linalg.cholesky(a[0] + 9 * eye(3), upper=True)[::-1]", 1),
        ("y = sum(linalg.det(a))", 2),
        ("y = linalg.solve(a @ a.mT, b)", 2),
        ("y = linalg.det(a).reshape(37, 27) @ a.reshape(27, 333)", 2),
        ("m = a.reshape(111, 81); y = (m[:27] @ m[:37].T) * linalg.det(a).reshape(27, 37)", 3),
        ("y = linalg.inv(a).mT", 2),
        ("y = linalg.inv(linalg.inv(a))", 2),
        ("x = linalg.inv(a); y = x[1:] - x[:-1]", 2),
        ("y = linalg.det(a)[:, None] * arange(3000, dtype=float32)", 2),
        ("y = b\nfor i in range(40):\n    y = 2 * linalg.solve(a, y) + b", 42),
    ],
)
def test_each_matrix_is_eliminated_once(tb_each_form, program, launches):
    inputs = {"a": stack_of(999, 3), "b": sample("float32", (999, 3, 2)), "v": sample("f4", (3,))}
    outputs = [name for name in ("y1", "y2", "y3") if name in program] or ["y"]
    tb_each_form.check(program, inputs, outputs, launches)


@pytest.mark.long_but_one_in(32)
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("n", range(1, 9))
def test_backward_errors(tb_each_form, n, dtype):
    a, b, p = awkward(dtype, n), sample(dtype, (5, n, 3)), definite(dtype, n)
    assert backward_error(a, tb_each_form.value("linalg.solve(a, b)", a=a, b=b), b) < 4
    lower = tb_each_form.value("linalg.cholesky(p)", p=p)
    assert_same(np.tril(lower), lower, 0)
    assert backward_error(lower, lower.conj().mT, p) < 4
    tb_each_form.check("y1 = linalg.det(a); y2, y3 = linalg.slogdet(a)", {"a": a[[0, 2]]})


@pytest.mark.long_but_one_in(12)
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize("name", list(structured("float64", 4)))
def test_each_structure(tb, name, dtype):
    (whole, given), b = structured(dtype, 4)[name], sample(dtype, (4, 3), 1)
    want = {f"linalg.solve(a, b, assume_a='{name}')": np.linalg.solve(whole, b)}
    assert tb.expect({"a": given, "b": b}, want) == 1


def test_a_determinant_is_zero_or_overflows_only_at_the_end(tb):
    diagonals = ([1e200, 1e200, -1e-200], [1e200, 1e200, 1], [1e200, 0, -1e200], [1e-200] * 3)
    a = np.stack([np.diag(diagonal)[::-1] for diagonal in diagonals])
    with np.errstate(over="ignore"):
        found = tb.check("y1 = linalg.det(a); y2, y3 = linalg.slogdet(a)", {"a": a})
    assert found["y1"][0] == pytest.approx(1e200)
    assert not np.signbit(found["y1"][2])


def test_empty_stacks_and_sides(tb):
    inputs = {"e": np.ones((0, 3, 3)), "a": np.eye(3), "w": np.ones((3, 0))}
    program = "y1 = linalg.inv(e); y2 = linalg.det(e); y3 = linalg.solve(a, w)"
    tb.check(program + "; y4 = linalg.cholesky(e)", inputs, launches=0)


def complaint(tb, program, **inputs):
    with pytest.raises(LazuliError) as caught:
        tb.value(program, **inputs)
    assert caught.value.status == "LZ_ERROR_ARGUMENT"
    return caught.value.message


def test_the_first_flaw_is_reported(tb_each_form):
    a, b = stack_of(70001, 2), sample("float32", (70001, 2, 1))
    flaws = {
        "matrix 70000 of the stack is singular": (a[70000], 0),
        "matrix 300 of the stack is singular": (a[300:], 0.3),
        "matrix 300 of the stack has a NaN or an infinity on its right-hand side": (
            b[300, 1],
            np.inf,
        ),
        "matrix 300 of the stack holds a NaN or an infinity": (a[300, 1], np.nan),
        "matrix 0 of the stack is singular": (a[0, 1], 0),
    }
    for cause, (part, value) in flaws.items():
        part[...] = value
        assert complaint(tb_each_form, "linalg.solve(a, b)", a=a, b=b).endswith(f"solve: {cause}")
    assert "matrix 0 of" in complaint(tb_each_form, "linalg.solve(a, b)[1:9]", a=a, b=b)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    ("call", "value", "cause"),
    [
        ("inv(a)", 1, "is singular"),
        ("inv(a, assume_a='lower triangular')", 0, "is singular"),
        ("inv(a, assume_a='positive definite')", 1, "is not positive definite"),
        ("cholesky(a)", -1, "is not positive definite"),
        ("cholesky(a)", np.inf, "holds a NaN or an infinity"),
        ("det(a)", np.nan, "holds a NaN or an infinity"),
    ],
)
def test_flaws_of_one_matrix(tb, call, value, cause):
    a = np.array([[1.0, 1], [1, value]])
    assert complaint(tb, f"linalg.{call}", a=a).endswith(f"the matrix {cause}")


@pytest.mark.long
def test_flaws_in_loops(tb):
    """The matrix is singular only in rounds that the condition rules out."""
    program = "y = b\nwhile k > end:\n    y = linalg.solve(k * a, y)\n    k = k - 1\ny"
    inputs = {"a": stack_of(5000, 2), "b": sample("float32", (5000, 2, 1)), "k": np.array(3, "f4")}
    tb.check(program, inputs | {"end": 0})
    assert "is singular" in complaint(tb, program, **inputs, end=-5)
    endless = "while not max(b) < -1e30:\n    b = linalg.solve(0 * a, b)\nb"
    assert "matrix 0 of the stack is singular" in complaint(tb, endless, **inputs)
    tb.check(program, inputs | {"end": 0})
