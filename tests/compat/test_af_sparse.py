"""ArrayFire's sparse arrays against SciPy's."""

import gc

import numpy as np
import pytest
from af_abi import ARG, C32, DIFF_TYPE, F32, NOT_SUPPORTED, S32, SIZE, TYPE, Refused, refuses
from harness import assert_same
from numpy.testing import assert_array_equal
from scipy import sparse

DENSE, CSR, CSC, COO = range(4)
NONE, TRANS, CTRANS, UPPER = 0, 1, 2, 32
ON_HOST = 1


def matrix(seed, shape=(7, 5), density=0.4):
    random = np.random.default_rng(seed)
    return (random.integers(1, 9, shape) * (random.random(shape) < density)).astype("f4")


def parts(a, storage):
    if storage == COO:
        a = sparse.coo_array(a.T)
        return a.data, a.col, a.row
    a = sparse.csr_array(a) if storage == CSR else sparse.csc_array(a)
    return (a.data, a.indptr, a.indices) if storage == CSR else (a.data, a.indices, a.indptr)


def made(af, a, storage):
    return af.create_sparse_array(*a.shape, *parts(a, storage), storage)


def dense(af, a):
    return af.sparse_to_dense(a).numpy()


@pytest.mark.parametrize("storage", [CSR, CSC, COO])
def test_every_way_to_make_one_gives_the_same_parts(af, storage):
    a = matrix(0)
    want = parts(a, storage)
    pointers = [part.ctypes.data for part in want]
    copied = af.create_sparse_array_from_ptr(7, 5, want[0].size, *pointers, F32, storage, ON_HOST)
    ways = [made(af, a, storage), copied, af.copy_array(copied), af.retain_array(copied)]
    if storage != CSC:
        ways += [af.create_sparse_array_from_dense(a, storage), af.sparse_convert_to(a, storage)]
    for s in ways:
        af.eval(s)
        *got, kind = af.sparse_get_info(s)
        got += [af.sparse_get_values(s), af.sparse_get_row_idx(s), af.sparse_get_col_idx(s)]
        for part, wanted in zip(got, want * 2, strict=True):
            assert_array_equal(part.numpy(), wanted, strict=True)
        assert (kind, af.sparse_get_storage(s)) == (storage, storage)
        assert (af.is_sparse(s), af.sparse_get_nnz(s)) == (True, want[0].size)
        assert af.get_dims(s) == (7, 5, 1, 1)
    assert_same(af.sparse_convert_to(copied, DENSE).numpy(), a)
    for other in (CSR, COO):
        assert_same(dense(af, af.sparse_convert_to(copied, other)), a)


@pytest.mark.parametrize("storage", [CSR, pytest.param(CSC, marks=pytest.mark.long), COO])
def test_arithmetic(af, storage):
    a, b, x = matrix(1), matrix(2), matrix(3, density=1)
    s, other = made(af, a, storage), made(af, b, CSR)
    for got, want in ((s + x, a + x), (s - x, a - x), (af.sub(x, s, False), x - a)):
        assert_same(got.numpy(), want)
    for got, want in ((s * x, a * x), (af.mul(x, s, False), a * x), (s / 2, a / 2)):
        assert af.sparse_get_nnz(got) == np.count_nonzero(a)
        assert_same(dense(af, got), want)
    assert af.sparse_get_nnz(s + other) == np.count_nonzero(a + b)
    assert_same(dense(af, s - other), a - b)


@pytest.mark.parametrize("storage", [CSR, pytest.param(COO, marks=pytest.mark.long)])
def test_products(af, storage):
    a = (matrix(4) * (1 + 2j)).astype("c8")
    x, w = (matrix(5, shape, 1).astype("c8") for shape in ((5, 3), (7, 2)))
    s = af.cast(made(af, matrix(4), storage), C32) * np.complex64([1 + 2j])
    assert_same(af.matmul(s, x, NONE, NONE).numpy(), a @ x)
    assert_same(af.matmul(s, w, TRANS, NONE).numpy(), a.T @ w)
    assert_same(af.matmul(s, w[:, 0], CTRANS, NONE).numpy(), a.conj().T @ w[:, 0])
    assert_same(af.matmul(w, s, TRANS, NONE).numpy(), w.T @ a)


def test_matrices_without_entries(af):
    nothing = af.create_sparse_array_from_ptr(0, 0, 0, None, None, None, F32, CSR, ON_HOST)
    assert af.sparse_get_nnz(af.copy_array(nothing)) == 0
    zeros = af.create_sparse_array_from_dense(np.zeros((3, 2), "f4"), CSR)
    assert_same(dense(af, zeros + zeros * 2), np.zeros((3, 2), "f4"))
    assert_same(af.matmul(zeros, np.ones(2, "f4"), NONE, NONE).numpy(), np.zeros(3, "f4"))


def test_printing_shows_the_parts(af):
    text = af.array_to_string("s", made(af, np.float32([[0, 2]]), COO), 1, True).decode()
    assert [line.strip() for line in text.splitlines() if line] == [
        *("s", "Storage Format : AF_STORAGE_COO", "[1 2 1 1]"),
        *("s: Values", "[1 1 1 1]", "2.0", "s: RowIdx", "[1 1 1 1]", "0"),
        *("s: ColIdx", "[1 1 1 1]", "1"),
    ]


def test_a_wrong_index_is_named_when_read(af):
    s = af.create_sparse_array(2, 2, np.float32([1]), np.int32([0]), np.int32([9]), COO)
    with pytest.raises(Refused, match=f"{ARG}: .*9"):
        dense(af, s)


def test_refusals_leak_nothing(af):
    gc.collect()
    before = af.device_mem_info()
    a = matrix(0)
    s, (values, offsets, columns) = made(af, a, CSR), parts(a, CSR)
    for code, function, *arguments in (
        (SIZE, af.create_sparse_array, 7, 5, values, offsets, columns, COO),
        (SIZE, af.create_sparse_array, 7, 5, values, offsets, columns, CSC),
        (SIZE, af.create_sparse_array, 7, -5, values, offsets, columns, CSR),
        (SIZE, af.create_sparse_array, 7, 2**31, values, offsets, columns, CSR),
        (ARG, af.create_sparse_array, 7, 5, values, offsets.astype("i8"), columns, CSR),
        (ARG, af.create_sparse_array, 7, 5, values, offsets, columns, DENSE),
        (TYPE, af.create_sparse_array, 7, 5, columns, offsets, columns, CSR),
        (ARG, af.create_sparse_array_from_ptr, 7, 5, 1, None, None, None, F32, CSR, ON_HOST),
        (SIZE, af.create_sparse_array_from_ptr, 7, 5, -1, None, None, None, F32, CSR, ON_HOST),
        (ARG, af.create_sparse_array_from_dense, a, CSC),
        (SIZE, af.create_sparse_array_from_dense, np.ones((2, 2, 2)), CSR),
        (ARG, af.sparse_convert_to, s, CSC),
        (ARG, af.sparse_to_dense, a),
        (ARG, af.sparse_get_nnz, a),
        (TYPE, af.cast, s, S32),
        (NOT_SUPPORTED, af.div, a, s, False),
        (NOT_SUPPORTED, af.mul, s, s, False),
        (SIZE, af.add, s, a.T, False),
        (SIZE, af.mul, s, a.T, False),
        (SIZE, af.add, s, made(af, a.T, CSR), False),
        (SIZE, af.matmul, s, a, NONE, NONE),
        (ARG, af.matmul, s, s, TRANS, NONE),
        (DIFF_TYPE, af.matmul, s, np.ones(5), NONE, NONE),
        (NOT_SUPPORTED, af.matmul, s, a.T, UPPER, NONE),
        (ARG, af.sqrt, s),
        (ARG, af.get_data_ptr, a.ctypes.data, s),
        (ARG, af.get_device_ptr, s),
        (ARG, af.get_raw_ptr, s),
    ):
        refuses(code, function, *arguments)
    del s, arguments
    gc.collect()
    assert af.device_mem_info() == before
