"""Scatter, counting and selection, against NumPy, in both kernel forms."""

import numpy as np
import pytest
from harness import DTYPES, Context, LazuliError, assert_same, sample

# (shape, axis, number of indices): between them they reach every kernel of both forms.
FEW_INDICES = ((5, 11, 3), 1, 7)
FEW_CELLS = ((13,), 0, 50021)
MANY_CELLS = ((20011,), 0, 30011)
FEW_ROWS = ((3, 13, 5), 1, 3001)
MANY_ROWS = ((2, 3001, 3), -2, 2003)
WIDE_ROWS = ((9, 70001), 0, 40)
LAYOUTS = (FEW_INDICES, FEW_CELLS, MANY_CELLS, FEW_ROWS, MANY_ROWS, WIDE_ROWS)


def scatter_case(dtype, layout):
    """The inputs, and the same indices as a NumPy subscript."""
    shape, axis, count = layout
    indices = np.random.default_rng(0).integers(-shape[axis], shape[axis], count)
    where = (slice(None),) * (axis % len(shape)) + (indices,)
    base = sample(dtype, shape, 1)
    return {"x": base, "i": indices, "v": sample(dtype, base[where].shape, 2)}, where


def assert_scatters(cx, dtype, layout):
    inputs, where = scatter_case(dtype, layout)
    want = inputs["x"].copy()
    want[where] = inputs["v"]
    assert_same(cx.value(f"scatter(x, i, v, axis={layout[1]})", **inputs), want, 0)


def assert_adds(cx, dtype, layout, exactly=True):
    inputs, where = scatter_case(dtype, layout)
    wide = dtype if exactly or np.dtype(dtype).kind in "biu" else np.result_type(dtype, float)
    want = inputs["x"].astype(wide)
    np.add.at(want, where, inputs["v"])
    got = cx.value(f"scatter_add(x, i, v, axis={layout[1]})", **inputs)
    assert_same(got, want.astype(dtype), 0 if exactly else None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(each_form, layout):
    assert_scatters(each_form, "float32", layout)
    assert_adds(each_form, "float32", layout)


@pytest.mark.parametrize("dtype", ["bool", "float16", "int64", "complex128"])
def test_elements_of_every_width_are_written(each_form, dtype):
    assert_scatters(each_form, dtype, MANY_CELLS)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_type_adds(each_form, dtype):
    assert_adds(each_form, dtype, FEW_CELLS)
    assert_adds(each_form, dtype, MANY_CELLS)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("form", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
def test_fast_sums_are_close(contexts, form, dtype):
    for layout in (FEW_CELLS, MANY_CELLS):
        assert_adds(contexts(math="fast", kernel_form=form), dtype, layout, exactly=False)


def test_sums_in_the_gpu_form_have_the_bits_of_a_loop(contexts):
    for layout in (FEW_CELLS, MANY_ROWS):
        assert_adds(contexts(kernel_form="gpu"), "float32", layout)


def test_sums_of_64_bits_carry_and_wrap(each_form):
    for layout in (FEW_CELLS, MANY_CELLS):
        inputs, _ = scatter_case("uint64", layout)
        inputs["v"] = np.random.default_rng(3).integers(0, 2**64, layout[2], np.uint64)
        each_form.check("y = x + 0; add.at(y, i, v)", inputs)


def test_untouched_zeros_keep_their_sign_and_nan_stays_in_its_cell(each_form):
    inputs, _ = scatter_case("float32", FEW_CELLS)
    inputs["x"][:] = -0.0
    inputs["i"] %= 5
    inputs["v"][inputs["i"] == 2] = np.nan
    got = each_form.value("scatter_add(x, i, v)", **inputs)
    assert np.signbit(got[5:]).all()
    assert np.flatnonzero(np.isnan(got)).tolist() == [2]


@pytest.mark.parametrize("value", [2, 1 + 2j])
def test_one_value_serves_indices_of_any_shape(each_form, value):
    x, i = sample("complex64", (13, 2)), sample("uint8", (9, 401)) % 13
    want = x.copy()
    np.add.at(want, i, value)
    assert_same(each_form.value("scatter_add(x, i, v)", x=x, i=i, v=value), want)


def test_the_base_keeps_its_value(cx):
    x, i = sample("float32", 9), np.array([1, 1, 4])
    result = cx.run("y = scatter(x, i, 7); y2 = x + 0", {"x": x, "i": i})
    assert_same(result["y2"], x, 0)
    assert_same(result["y"], np.where(np.isin(np.arange(9), i), np.float32(7), x), 0)


@pytest.mark.parametrize("function", ["scatter", "scatter_add"])
@pytest.mark.parametrize("stray", [13, -14, 2**40])
def test_an_index_out_of_range_is_an_error(each_form, function, stray):
    inputs, _ = scatter_case("float32", FEW_CELLS)
    inputs["i"][777] = stray
    with pytest.raises(LazuliError) as raised:
        each_form.value(f"{function}(x, i, v)", **inputs)
    assert raised.value.status == "LZ_ERROR_INDEX"


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(("dtype", "top"), [("int32", 7), ("int32", 30000), ("uint8", 256)])
def test_bincount(each_form, dtype, top):
    x = np.random.default_rng(0).integers(0, top, 50021, dtype)
    program = "y = bincount(x); y2 = bincount(x, weights=w, minlength=300)"
    each_form.check(program, {"x": x, "w": sample("float32", x.shape)})


def test_bincount_of_bools_whose_bytes_are_not_0_or_1(cx):
    x = np.uint8([0, 1, 255, 0, 64]).view(bool)
    np.testing.assert_array_equal(cx.run("y = bincount(x)", {"x": x})["y"], [2, 3])


def test_bincount_of_nothing(cx):
    cx.check("y = bincount(x); y2 = bincount(x, minlength=3)", {"x": np.empty(0, np.int32)})


def check_histogram(cx, arguments, **inputs):
    result = cx.check(f"y, y2 = histogram({arguments})", inputs, ["y", "y2"])
    return result["y2"]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("bins", "bounds"), [(1, (0, 1)), (10, (-0.3, 0.7)), (997, (0.1, 1e3))])
def test_elements_on_and_beside_the_edges_fall_as_in_numpy(cx, dtype, bins, bounds):
    edges = np.linspace(*bounds, bins + 1).astype(dtype)
    x = np.concatenate([edges, np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    assert_same(check_histogram(cx, f"x, {bins}", x=x), np.histogram_bin_edges(x, bins), 0)
    x = np.append(x, np.array([np.nan, np.inf, -np.inf], dtype))
    assert_same(check_histogram(cx, f"x, {bins}, range={bounds}", x=x), edges, 0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16"])
def test_histogram_of_other_types(cx, dtype):
    check_histogram(cx, "x, 17", x=sample(dtype, (31, 33)))


def test_histogram_with_weights_and_with_edges(cx):
    x, w = sample("float32", 50021), sample("float32", 50021, 1)
    edges = np.array([0.2, 0.25, 0.25, x[0], x[0] + 0.01, 2], np.float32)
    check_histogram(cx, "x, 17, weights=w", x=x, w=w)
    check_histogram(cx, "x, 17, weights=w", x=x, w=sample("int32", 50021))
    check_histogram(cx, "x, edges", x=x, edges=np.sort(edges))


def test_histogram_of_degenerate_data(cx):
    narrow = (1e6 + sample("float32", 500)).astype(np.float32)
    for x in (np.empty(0, np.float32), np.full(500, 3, np.float32), narrow):
        check_histogram(cx, "x, 5", x=x)


@pytest.mark.parametrize("size", [1, 15, 16, 17, 4096, 4097, 200003])
def test_flatnonzero(each_form, size):
    for density in (0, 0.01, 0.5, 1):
        mask = np.random.default_rng(size).random(size) < density
        each_form.check("y = flatnonzero(m)", {"m": mask})


@pytest.mark.parametrize("size", [4097, 65536])
def test_a_short_mask_is_counted_in_one_launch(size):
    with Context(kernel_form="cpu") as cx:
        cx.check("y = flatnonzero(m)", {"m": sample("bool", size)}, launches=2)


def test_positions_on_each_axis(cx):
    x = np.where(sample("bool", (5, 6, 7)), sample("float32", (5, 6, 7)), np.float32(-0.0))
    x[0, 0, 0] = np.nan
    cx.check("y, y2, y3 = nonzero(x); y4 = argwhere(x)", {"x": x}, ["y", "y2", "y3", "y4"])
    for small in (np.float32(1), np.float32(0), np.empty((0, 2))):
        cx.check("y = argwhere(x)", {"x": small})


def test_selection(cx):
    program = "y = extract(x > 0.5, x * 2); y2 = compress(m, x, axis=1); y3 = x[x < 0.3]"
    cx.check(program, {"x": sample("float32", (5, 40, 3)), "m": sample("bool", 37)})


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("scatter(x, x, 1)", "indices must be integers"),
        ("scatter(x, i, x[:2])", "does not broadcast"),
        ("bincount(i)", "negative element, -2"),
        ("bincount(x)", "must be of integers"),
        ("bincount(abs(i), weights=x)", "the weights are"),
        ("bincount(abs(i), minlength=-1)", "negative"),
        ("histogram(x, 0)[0]", "positive whole number"),
        ("histogram(x, 3, range=(2, 1))[0]", "above the high end"),
        ("histogram(x / 0, 3)[0]", "not finite"),
        ("histogram(x, i)[0]", "must not decrease"),
        ("extract(i, x)", "the mask is"),
        ("compress(x, i, axis=0)", "the mask is"),
    ],
)
def test_mistakes_are_named(cx, program, message):
    with pytest.raises(LazuliError, match=message):
        cx.value(program, x=sample("float32", 5), i=np.array([1, -2, 0], np.int32))


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("base", "values"),
    [
        ("int32", "float64"),
        ("float32", "float64"),
        pytest.param("bool", "int8", marks=pytest.mark.long),
        pytest.param("float16", "float32", marks=pytest.mark.long),
        pytest.param("complex64", "complex128", marks=pytest.mark.long),
    ],
)
def test_add_at_converts_each_sum_and_not_the_values(both_forms, base, values):
    random = np.random.default_rng(0)
    inputs = {"x": sample(base, 9), "i": random.integers(0, 9, 200)}
    inputs["v"] = random.normal(size=200).astype(values)
    program = "y = x.copy(); add.at(y, i, v); y2 = x.copy(); add.at(y2, ..., v[:9])"
    both_forms.check(program, inputs, tolerance=0)


def test_add_at_of_a_fraction_to_integers(cx):
    cx.check("y = arange(9, dtype=int32); add.at(y, [3, 3, 5, 0], -0.5)")


def test_long_runs_of_one_index_are_summed_in_order(both_forms):
    """Runs of every length around those that a work-group fetches together."""
    chance = np.random.default_rng(0)
    lengths = [1, 511, 513, 512, 2, 1023, 1024, 1025, 0, 3000, 700, 513]
    i = chance.permutation(np.repeat(np.arange(len(lengths)), lengths))
    x = chance.normal(size=(2, len(lengths), 3)).astype("float32")
    v = chance.normal(size=(2, len(i), 3)).astype("float32")
    want = x.copy()
    np.add.at(want, (slice(None), i), v)
    got = both_forms.value("scatter_add(x, i, v, axis=1)", x=x, i=i, v=v)
    np.testing.assert_array_equal(got, want)
