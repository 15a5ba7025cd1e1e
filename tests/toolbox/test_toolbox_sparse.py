"""Sparse matrices against SciPy's."""

import numpy as np
import pytest
from harness import LazuliError, assert_same, sample
from scipy import sparse

SHAPE = (37, 23)
COO = f"a = sparse.coo_array((v, (r, c)), shape={SHAPE})\n"
CSR = f"a = sparse.csr_array((v, c, p), shape={SHAPE})\n"


def coordinates(dtype="float64"):
    """In no order, with repeated cells and empty rows."""
    random = np.random.default_rng(0)
    rows, columns = random.integers(0, 18, 300) * 2, random.integers(0, SHAPE[1], 300)
    inputs = {"v": sample(dtype, 300), "r": rows, "c": columns.astype("uint8")}
    return inputs, sparse.coo_array((inputs["v"], (rows, columns)), shape=SHAPE)


def compressed(dtype="float64"):
    a = coordinates(dtype)[1].tocsr()
    return {"v": a.data, "c": a.indices, "p": a.indptr}, a


def expect(tb, program, inputs, wanted):
    got = tb.run(program, inputs, list(wanted))
    for name, want in wanted.items():
        assert_same(got[name], want, label=name)


def parts_of(a):
    return {"y": a.data, "y2": a.indices.astype("int32"), "y3": a.indptr.astype("int32")}


@pytest.mark.parametrize(
    ("start", "make"), [(COO, coordinates), (CSR, compressed)], ids=["coo", "csr"]
)
def test_products_transposes_and_dense_forms(tb, start, make):
    inputs, a = make()
    x, w = sample("float64", (23, 5)), sample("float32", 37)
    program = (
        start + "y = a @ x[:, 0]; y2 = a @ x; y3 = w @ a; y4 = sparse.toarray(sparse.transpose(a))"
    )
    wanted = {"y": a @ x[:, 0], "y2": a @ x, "y3": w @ a, "y4": a.T.toarray()}
    expect(tb, program, inputs | {"x": x, "w": w}, wanted)


def test_duplicates_are_summed_in_scipys_order(tb):
    inputs, a = coordinates()
    program = COO + "y, y2, y3, _ = sparse.sum_duplicates(sparse.csr_array(a))"
    expect(tb, program, inputs, parts_of(a.tocsr()))


def test_arithmetic(tb):
    inputs, a = coordinates()
    x = np.arange(1.0, 24)
    program = COO + (
        "b = sparse.csr_array(sparse.multiply(a, x)); y, y2, y3, _ = sparse.add(b, a)\n"
        "y4 = sparse.toarray(sparse.subtract(a, sparse.divide(b, 4)))"
    )
    b = a.multiply(x).tocsr()
    expect(tb, program, inputs | {"x": x}, parts_of(b + a) | {"y4": (a - b / 4).toarray()})


def test_from_dense_and_between_formats(tb):
    x = coordinates()[1].toarray()
    program = "a = sparse.csr_array(x); y, y2, y3, _ = a; _, y4, y5, _ = sparse.coo_array(a)"
    rows, columns = np.array(x.nonzero(), "int32")
    expect(tb, program, {"x": x}, parts_of(sparse.csr_array(x)) | {"y4": rows, "y5": columns})


@pytest.mark.long_but_one_in(4)
@pytest.mark.parametrize("dtype", ["bool", "int8", "float32", "complex64"])
def test_a_product_has_scipys_type(tb, dtype):
    inputs, a = compressed(dtype)
    x, w = sample(dtype, 23), sample(dtype, (3, 37))
    expect(tb, CSR + "y = a @ x; y2 = w @ a", inputs | {"x": x, "w": w}, {"y": a @ x, "y2": w @ a})


def test_rows_that_differ_ten_thousandfold(tb_each_form):
    n, random = 20_000, np.random.default_rng(1)
    offsets = np.cumsum([0, *(n // (random.permutation(n) + 1))])
    inputs = {"v": sample("f8", offsets[-1]), "c": random.integers(0, n, offsets[-1]), "p": offsets}
    x, a = sample("f8", n), sparse.csr_array(tuple(inputs.values()), shape=(n, n))
    program = f"y = sparse.csr_array((v, c, p), shape=({n}, {n})) @ x"
    result = tb_each_form.run(program, inputs | {"x": x})
    assert_same(result["y"], a @ x)
    assert result.launches == 4


def test_entries_outside_the_offsets_are_zeros(tb):
    program = "a = sparse.csr_array(([9.0, 1, 2, 9], [0, 1, 0, 1], [1, 2, 3]), shape=(2, 2))\n"
    wanted = {"y": np.array([[0.0, 1], [2, 0]]), "y2": np.array([1.0, 2])}
    expect(tb, program + "y = sparse.toarray(a); y2 = a @ [1, 1]", {}, wanted)


@pytest.mark.parametrize("shape", [(3, 4), (0, 4), (3, 0)])
def test_a_matrix_without_entries(tb, shape):
    x = np.zeros(shape)
    program = """a = sparse.sum_duplicates(sparse.csr_array(x))
y = sparse.toarray(sparse.transpose(a)); y2 = sparse.coo_array(a) @ ones(x.shape[1])"""
    expect(tb, program, {"x": x}, {"y": x.T, "y2": np.zeros(shape[0])})


@pytest.mark.parametrize(
    ("start", "part", "number", "message"),
    [
        (COO, "r", 37, "index 37 is out of range for an axis of extent 37"),
        (COO, "c", 23, "index 23 is out of range for an axis of extent 23"),
        (CSR, "c", -1, "index -1 is out of range"),
        (CSR, "p", 1, "must not fall, but the one at position 5"),
        (CSR, "p", 9999, "offset 9999 is out of range"),
    ],
    ids=["row", "column", "negative", "falling", "offset"],
)
def test_a_wrong_index_is_named(tb, start, part, number, message):
    inputs = (coordinates if start == COO else compressed)()[0]
    inputs[part][5] = number
    for use in ("a @ x[:, 0]", "sparse.toarray(sparse.transpose(a))"):
        with pytest.raises(LazuliError, match=message):
            tb.value(start + use, x=sample("float64", (23, 5)), **inputs)


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        (
            "sparse.csr_array((v, c, p[1:]), shape=(37, 23))",
            "SHAPE",
            "offsets must have shape [38]",
        ),
        ("sparse.csr_array((v, v, p), shape=(37, 23))", "TYPE", "columns must be integers"),
        ("sparse.csr_array((v, c, p), shape=(37, -1))", "SHAPE", "37 rows and -1 columns"),
        ("sparse.csr_array((v, c, p), shape=37)", "SHAPE", "must have 2 axes"),
        ("sparse.csr_array((v, c, p))", "PROGRAM", "needs shape="),
        ("sparse.csr_array(([1, 2], [0, 1], [0, 1, 2]))", "PROGRAM", "needs shape="),
        ("sparse.coo_array(([1, 2], ([0, 1], [0, 1])))", "PROGRAM", "needs shape="),
        ("sparse.coo_array((v, c, p), shape=(37, 23))", "PROGRAM", "(data, (row, col))"),
        ("sparse.coo_array(v)", "SHAPE", "must have 2 axes, not 1"),
        ("sparse.toarray(v)", "PROGRAM", "takes a sparse matrix"),
        ("a @ ones(37)", "SHAPE", "cannot have an array of shape [37] on its right"),
        ("a @ a", "UNSUPPORTED", "only one factor may be sparse"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses(compressed()[0], CSR + expression, status, words)


def test_a_matrix_in_place_of_an_array_is_not_taken_for_a_decimal_comma(tb):
    with pytest.raises(LazuliError, match=r"a tuple whose items differ in shape\n"):
        tb.types(CSR + "a * v", compressed()[0])
