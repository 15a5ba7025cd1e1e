"""Sorts and what is built on them, against NumPy, in both kernel forms."""

import warnings

import numpy as np
import pytest
from harness import DTYPES, LazuliError, assert_same


def awkward(dtype, shape, seed=0):
    """Values over the type's whole range, among many repeats of its special ones."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    if dtype.kind == "c":
        values = np.empty(shape, dtype)
        values.real, values.imag = (awkward(values.real.dtype, shape, random) for _ in range(2))
        return values
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        tiny = limits.smallest_subnormal
        special = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, limits.max, tiny, -tiny, 1, -1]
        ordinary = random.normal(0, 100, shape).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        special = [limits.min, limits.max, 0, 1, limits.max - 1]
        ordinary = random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    chosen = random.choice(np.array(special, dtype), shape)
    return np.where(random.random(shape) < 0.3, chosen, ordinary)


def stable_order(x, axis=-1, descending=False):
    if not descending:
        return np.argsort(x, axis, kind="stable")
    backwards = np.argsort(np.flip(x, axis), axis, kind="stable")
    return np.flip(x.shape[axis] - 1 - backwards, axis)


def assert_sorts(cx, x, axis=-1, descending=False):
    options = f"x, axis={axis}, descending={descending}"
    result = cx.run(f"y = sort({options}); y2 = argsort({options})", {"x": x})
    order = stable_order(x, axis, descending)
    assert_same(result["y2"], order)
    want = np.take_along_axis(x, order, axis)
    assert_same(result["y"], want, 0)
    numbers = ~np.isnan(want)
    assert result["y"][numbers].tobytes() == want[numbers].tobytes(), "a zero changed its sign"


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_sorts_stably_in_both_directions(cx, dtype):
    x = awkward(dtype, 20011)
    assert_sorts(cx, x)
    assert_sorts(cx, x, descending=True)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ["float32", "int64", "complex128"])
def test_records_of_every_width(each_form, dtype):
    assert_sorts(each_form, awkward(dtype, (2, 20011)), descending=True)
    assert_sorts(each_form, awkward(dtype, (99, 11)))


@pytest.mark.parametrize(
    "length", [1, 2, 3, 4, 5, 8, 9, 48, 49, 257, 2047, 2048, 2049, 4096, 4097, 6145]
)
def test_rows_of_every_class_of_length(each_form, length):
    assert_sorts(each_form, awkward("float32", (20000 // length + 1, length), length))


@pytest.mark.compiled
def test_a_row_of_many_runs(each_form):
    assert_sorts(each_form, awkward("float32", 2_300_003))


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [
        ("int8", (3, 8193)),
        ("float32", (2, 70001)),
        ("float64", 2**20 + 1),
        ("complex64", 2**20 + 1),
    ],
)
def test_rows_that_a_gpu_sorts_by_digits(contexts, dtype, shape):
    assert_sorts(contexts(kernel_form="gpu"), awkward(dtype, shape), descending=True)


def test_ordered_reversed_and_constant_rows(each_form):
    ramp = np.arange(20011, dtype=np.float32)
    for x in (ramp, -ramp, ramp * 0, ramp % 2):
        assert_sorts(each_form, x)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_any_axis(cx, axis):
    assert_sorts(cx, awkward("int64", (5, 61, 7)), axis)


def test_a_pending_view_sorts_and_feeds_other_work(cx):
    cx.check("y = sort((x * 2).T[::-1], axis=0)[1:] + 1", {"x": awkward("int32", (9, 70)) >> 3})


def test_values_and_positions_share_one_sort(cx):
    inputs = {"x": awkward("float32", 20011)}
    both = cx.run("y = sort(x); y2 = argsort(x)", inputs).launches
    assert both <= cx.run("y = sort(x)", inputs).launches + 1


def test_no_elements(cx):
    for shape in ((0,), (3, 0), (0, 3)):
        cx.check("y = sort(x); y2 = argsort(x); y3 = unique(x)", {"x": np.empty(shape)}, launches=0)


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("k", [0, 1, 7, 49, 512, 513, 3000, 70001])
def test_top_k(each_form, dtype, k):
    x = awkward(dtype, (1 + k % 2, 70001), k)
    for mode in ("largest", "smallest"):
        result = each_form.run(f"y, y2 = top_k(x, {k}, mode='{mode}')", {"x": x}, ["y", "y2"])
        order = stable_order(x, descending=mode == "largest")[:, :k]
        assert_same(result["y2"], order)
        assert_same(result["y"], np.take_along_axis(x, order, -1), 0)


def test_top_k_of_short_columns(each_form):
    x = awkward("float32", (10, 999))
    result = each_form.run("y, y2 = top_k(x, 3, axis=0)", {"x": x}, ["y2"])
    assert_same(result["y2"], stable_order(x, 0, descending=True)[:3])


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64", "complex64"])
def test_unique(cx, dtype):
    x = awkward(dtype, (31, 29))
    program = (
        "y, y2, y3, y4 = unique(x, return_index=True, return_inverse=True, return_counts=True)"
    )
    cx.check(program, {"x": x}, ["y", "y2", "y3", "y4"], tolerance=0)


def test_unique_of_many_and_of_one(cx):
    program = "y, y2, y3 = unique(x, return_inverse=True, return_counts=True)"
    many = np.random.default_rng(0).integers(0, 9000, 20011, np.int32)
    for x in (many, many[:1]):
        cx.check(program, {"x": x}, ["y", "y2", "y3"])


SEARCH = "y = searchsorted(a, v); y2 = searchsorted(a, v, side='right')"


@pytest.mark.parametrize("dtype", ["bool", "int16", "uint64", "float16", "float32", "complex128"])
def test_searchsorted(cx, dtype):
    cx.check(SEARCH, {"a": np.sort(awkward(dtype, 1000)), "v": awkward(dtype, (7, 99), 1)})


def test_searchsorted_in_tables_of_any_length(each_form):
    values = awkward("float32", 5003, 1)
    for length in (0, 1, 2, 3, 64, 65):
        each_form.check(SEARCH, {"a": np.sort(awkward("float32", length)), "v": values})


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("int16", 2), ("int16", 70000), ("int16", 1.5), ("float32", 0.1), ("float32", 2)],
)
def test_a_number_is_searched_for_exactly(cx, dtype, value):
    cx.check(SEARCH, {"a": np.array([0.1, 1, 2, 2, 3]).astype(dtype), "v": value})


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("axis", [None, 0, -1, (0, 2)])
def test_median_over_axes(cx, axis):
    x = np.random.default_rng(0).normal(size=(4, 9, 7)).astype(np.float32)
    if axis is not None:
        x[1, 2, 3] = x[2, 2, :] = np.nan
    program = f"y = median(x, axis={axis}); y2 = nanmedian(x, axis={axis}, keepdims=True)"
    with warnings.catch_warnings(action="ignore"):
        cx.check(program, {"x": x}, tolerance=0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ["bool", "int64", "float16", "complex64"])
def test_median_types(cx, dtype):
    x = awkward(dtype, (50, 6))
    cx.check(
        "y = median(x, axis=1)", {"x": np.where(abs(x) < np.float64(1e19), x, x.dtype.type(1))}
    )


def test_median_of_long_rows(each_form):
    x = np.random.default_rng(0).normal(size=(2, 20012)).astype(np.float32)
    each_form.check("y = median(x, axis=1)", {"x": x}, tolerance=0)


def test_the_median_of_nothing_is_nan(cx):
    assert_same(cx.value("median(x, axis=0)", x=np.empty((0, 2))), np.full(2, np.nan))


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("sort(x, axis=2)", "axis 2"),
        ("top_k(x, 4)[0]", "k is 4, but axis 1 has 3"),
        ("searchsorted(x, 1)", "must be 1-D"),
        ("median(x, axis=(0, 0))", "axis 0"),
    ],
)
def test_mistakes_are_named(cx, program, message):
    with pytest.raises(LazuliError, match=message):
        cx.value(program, x=np.ones((2, 3)))
