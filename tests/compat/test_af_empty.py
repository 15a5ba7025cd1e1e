"""Arrays without elements, in every function of libafopencl that takes an array."""

import numpy as np
import pytest
from af_abi import (
    ARG,
    F32,
    NOT_SUPPORTED,
    SIZE,
    SPAN,
    Handle,
    Refused,
    prototypes,
    refuses,
)
from numpy.testing import assert_array_equal

NONE = 0
ONES = np.ones(4, "f4")
ORDINARY = {
    **dict.fromkeys(("dim_t", "unsigned", "double", "float"), 1),
    **dict.fromkeys(("af_seq*", "af_index_t*"), [SPAN]),  # noqa: RUF024
    "void*": ONES.ctypes,
    "dim_t*": [0],
    "af_connectivity": 4,
    "af_ycc_std": 601,
}
REFUSED = {
    SIZE: "get_scalar match_template resize save_image save_image_native scale skew transform "
    "transform_v2 translate canny inverse_deconv iterative_deconv wrap wrap_v2 "
    "fast harris",
    ARG: "hamming_matcher max_ragged nearest_neighbour topk confidence_cc transform_coordinates "
    "unwrap convolve2_nn convolve2_gradient_nn susan orb sift gloh homography "
    "create_sparse_array create_sparse_array_from_dense sparse_convert_to sparse_to_dense "
    "sparse_get_info sparse_get_values sparse_get_row_idx sparse_get_col_idx sparse_get_nnz "
    "sparse_get_storage",
}
NUMBERS = {
    0: "any_true_all count_all dot_all sum_all sum_nan_all norm rank cholesky_inplace "
    "moments moments_all",
    1: "all_true_all det product_all product_nan_all",
    np.inf: "imin_all min_all",
    -np.inf: "imax_all max_all",
    np.nan: "corrcoef cov cov_v2 mean_all mean_all_weighted median_all stdev_all stdev_all_v2 "
    "var_all var_all_v2 var_all_weighted",
}


def by_name(table):
    return {name: key for key, names in table.items() for name in names.split()}


def call_with(af, name, array, path):
    special = {
        "reorder": (1, 0, 2, 3),
        "sobel_operator": (3,),
        "moments": (1,),
        "moments_all": (1,),
    }
    if name in special:
        return af.call(name, array, *special[name])
    types, given = prototypes()[f"af_{name}"], {**ORDINARY, "af_array": array, "char*": path}
    first = next(k for k, t in enumerate(types) if not t.endswith("*") or t == "char*")
    return af.call(name, *(given.get(t, 0) for t in types[first:]))


def test_every_function_gives_nothing_or_the_value_of_nothing(af, tmp_path):
    codes, numbers, refused = by_name(REFUSED), by_name(NUMBERS), {}
    for symbol, types in prototypes().items():
        name = symbol.removeprefix("af_")
        if "af_array" not in types or name.startswith(("aflz", "release", "set_array", "save_arr")):
            continue
        if "af_window" in types:
            continue
        try:
            found = call_with(af, name, af.create_handle(0, None, F32), tmp_path / "empty.png")
        except Refused as refusal:
            if refusal.code != NOT_SUPPORTED:
                refused[name] = refusal.code
            continue
        results = found if isinstance(found, tuple) else (found,)
        if (number := numbers.get(name.removesuffix("_array"))) is not None:
            first = results[0].numpy() if isinstance(results[0], Handle) else [results[0]]
            assert_array_equal(first, [number], name)
        else:
            assert all(r.numpy().size == 0 for r in results if isinstance(r, Handle)), name
    assert refused == codes


@pytest.mark.parametrize("dims", [[0], [3, 0], [0, 3], [0, 0], [2, 2, 0]])
def test_linear_algebra_of_any_empty_shape(af, dims):
    x = af.create_handle(len(dims), dims, F32)
    results = [af.inverse(x, NONE), af.pinverse(x, 0, NONE), af.solve(x, x, NONE), *af.lu(x)]
    results += [*af.qr(x), *af.svd(x), af.dot(x, x, NONE, NONE), af.qr_inplace(x)]
    assert [af.get_elements(result) for result in results] == [0] * len(results)
    assert [af.norm(x, kind, 2, 2) for kind in range(8)] == [0] * 8


def test_empty_arrays_beside_others(af):
    empty, x = af.create_handle(0, None, F32), np.float32([[1, 2], [3, 4]])
    results = [empty + 1, af.index(x, 1, [(1, 0, 1)]), af.index_gen(empty, 1, [(0, 3, 1)])]
    results += [af.lookup(empty, np.uint32([1]), 0), af.lookup(ONES, empty, 0)]
    results += [af.approx1(x, empty, 0, 0), af.approx1(empty, x, 0, 0), af.randu(1, [0], F32)]
    results += [af.matmul(x, empty, NONE, NONE), af.matmul(empty, x, NONE, NONE)]
    results += [af.diag_create(empty, 1), af.pad(empty, 1, [2], 1, [2], 0)]
    assert [af.get_dims(result) for result in results] == [(0, 1, 1, 1)] * len(results)
    same = [af.join(0, empty, x), af.convolve2(x, empty, 0, 0), af.fir(empty, x)]
    same += [af.assign_seq(x, 1, [(1, 0, 1)], empty), af.assign_gen(x, 2, [SPAN] * 2, x[:, :0])]
    for result in same:
        assert_array_equal(result.numpy(), x)
    assert_array_equal(af.matmul(x[:, :0], x[:0], NONE, NONE).numpy(), 0 * x, strict=True)
    refuses(SIZE, af.matmul, x[:, :0], x, NONE, NONE)
    refuses(SIZE, af.solve, x, empty, NONE)


def test_the_extremes_of_no_integers_are_the_ends_of_the_type(af):
    assert (af.min_all(np.int16([]))[0], af.max_all(np.int16([]))[0]) == (2**15 - 1, -(2**15))
