"""LU, Cholesky and triangular solves in panels and blocks, which have 32 and 256 columns."""

import numpy as np
import pytest
from harness import LazuliError, assert_same, sample
from linalg_references import awkward, backward_error, definite, structured
from scipy import linalg

from toolbox import Toolbox

# Each type and class of sizes has kernels of its own, so a short run keeps to one.
CASES = [
    (70, "float64"),
    *(
        pytest.param(*case, marks=pytest.mark.long)
        for case in [(9, "complex128"), (32, "float32"), (33, "complex64"), (545, "float32")]
    ),
]


@pytest.fixture(scope="module", params=["cpu", pytest.param("gpu", marks=pytest.mark.long)])
def blocked(request, tmp_path_factory):
    """A context that records leaves none of these to LAPACK."""
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("LAZULI_RECORD", str(tmp_path_factory.mktemp("record") / "graphs.lz"))
        context = Toolbox(kernel_form=request.param)
    with context:
        yield context


@pytest.mark.parametrize(("n", "dtype"), CASES)
def test_solves_are_as_stable_as_numpys(blocked, n, dtype):
    a, b = awkward(dtype, n), sample(dtype, (5, n, 11))
    result = blocked.run("x = linalg.solve(a, b)", {"a": a, "b": b}, ["x"])
    assert result.launches > 1
    theirs = np.stack([linalg.lu_solve(linalg.lu_factor(a[k]), b[k]) for k in range(5)])
    assert backward_error(a, result["x"], b) < 2 + 4 * backward_error(a, theirs, b)


@pytest.mark.parametrize(("n", "dtype"), CASES)
def test_cholesky(blocked, n, dtype):
    p = definite(dtype, n)
    lower = blocked.value("linalg.cholesky(p)", p=np.where(np.tri(n), p, np.nan).astype(dtype))
    assert_same(np.tril(lower), lower, 0)
    assert backward_error(lower, lower.conj().mT, p) < 4


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:Diagonal number")
@pytest.mark.parametrize("shape", [(40, 40), (300, 37), (37, 300), (270, 290), (2, 1), (2100, 70)])
def test_lu_has_lapacks_pivots(blocked, shape):
    a = np.random.default_rng(1).normal(size=shape)
    a[:, 33:34] = 0
    wanted = {f"linalg.lu_factor(a)[{k}]": x for k, x in enumerate(linalg.lu_factor(a))}
    parts = enumerate(linalg.lu(a, p_indices=True))
    wanted |= {f"linalg.lu(a, p_indices=True)[{k}]": part for k, part in parts}
    blocked.expect({"a": a}, wanted, tolerance=1e-9)


@pytest.mark.long
@pytest.mark.parametrize("n", [12, 260])
def test_each_structure(blocked, n):
    b = sample("complex128", (n, 70), 1)
    for name, (whole, given) in structured("complex128", n).items():
        x = blocked.value(f"linalg.solve(a, b, assume_a='{name}')", a=given, b=b)
        assert backward_error(whole, x, b) < 8, name


@pytest.mark.long
def test_stacks_vectors_and_determinants(blocked):
    a, b = sample("float64", (2, 1, 10, 10)) + np.eye(10), sample("float64", (3, 10, 2))
    program = "y1 = linalg.solve(a, b); y2 = linalg.solve(a, v); y3 = linalg.solve(a[0, 0], b)"
    blocked.check(program + "; y4 = linalg.inv(a)", {"a": a, "b": b, "v": b[0, :, 0]})
    wanted = {"linalg.lu_solve(linalg.lu_factor(a), b)": np.linalg.solve(a, b)}
    blocked.expect({"a": a, "b": b}, wanted)
    a = sample("float64", (6, 10, 10))
    a[3, :, 2] = 0
    a[4] = np.diag([1e200] * 5 + [-1e-200] * 5)
    blocked.check("y1 = linalg.det(a); y2, y3 = linalg.slogdet(a)", {"a": a})


@pytest.mark.long
def test_a_repeated_solve_allocates_nothing():
    """Its temporaries have more sizes than the pool has room for."""
    a = (sample("float32", (2048, 2048)) + 200 * np.eye(2048)[::-1]).astype("float32")
    with Toolbox() as context:
        runs = [context.run("y = linalg.solve(a, a[0])", {"a": a}) for _ in range(3)]
    assert runs[2].allocations == 0
    assert backward_error(a, runs[2]["y"][:, None], a[:1].T) < 50


def complaint(context, call, **inputs):
    with pytest.raises(LazuliError) as caught:
        context.value(f"linalg.{call}", **inputs)
    return caught.value.status.removeprefix("LZ_ERROR_"), caught.value.message.split(": ")[-1]


def test_the_first_flaw_is_reported(blocked):
    a, b = awkward("float64", 70), sample("float64", (5, 70, 11))
    flaws = {
        "matrix 4 of the stack is singular": (a[4, :, 69], 0),
        "matrix 2 of the stack is singular": (a[2], 0.3),
        "matrix 2 of the stack has a NaN or an infinity on its right-hand side": (b[2, 9], np.inf),
        "matrix 2 of the stack holds a NaN or an infinity": (a[2, 40], np.nan),
    }
    for cause, (part, value) in flaws.items():
        part[...] = value
        assert complaint(blocked, "solve(a, b)", a=a, b=b) == ("ARGUMENT", cause)
    p = definite("float64", 70)
    p[1, 66, 66] = 0
    cause = "matrix 1 of the stack is not positive definite"
    assert complaint(blocked, "cholesky(p)", p=p) == ("ARGUMENT", cause)
    assert complaint(blocked, "cholesky(p)[2]", p=p) == ("ARGUMENT", cause)


@pytest.mark.long
def test_flaws_of_factors(blocked):
    flat, stray = np.ones((9, 9)), np.full(9, 9, "i4")
    found = complaint(blocked, "lu_solve(linalg.lu_factor(a), a)", a=flat)
    assert found == ("ARGUMENT", "the matrix is singular")
    found = complaint(blocked, "lu_solve((a, p), a)", a=flat, p=stray)
    assert found == ("INDEX", "the matrix has a pivot that is not one of its rows")
    found = complaint(blocked, "lu_factor(a)[1]", a=flat * np.inf)
    assert found == ("ARGUMENT", "the matrix holds a NaN or an infinity")
