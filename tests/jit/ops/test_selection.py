"""Medians and top-k by every method of selection, against NumPy's stable sort, bit for bit."""

import numpy as np
import pytest
from harness import LazuliError, assert_same
from ml_dtypes import bfloat16
from test_sorting import awkward, stable_order

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Rows that one work-item holds, or a team; that one group reads; and that are cut into chunks.
LENGTHS = (1, 2, 7, 8, 9, 32, 33, 64, 65, 200, 1024, 1025, 4096, 4097, 32769, 70001)
TYPES = ("bool", "int8", "uint16", "int32", "uint64", "float16", "bfloat16", "float64")


def hard_rows(dtype, length):
    """Special values, few values, one value, and ramps that put all that is wanted at one end."""
    wide = "float32" if dtype == "bfloat16" else dtype
    x = awkward(wide, (max(2000 // length, 7), length), length)
    x[1], x[2] = x[1, :3][np.arange(length) * 7 % min(length, 3)], x[2, 0]
    x[3], x[4] = np.sort(x[3]), np.sort(x[4])[::-1]
    x[5] = np.random.default_rng(length).normal(100, 9, length)
    return x.astype(bfloat16) if dtype == "bfloat16" else x


def comparable(x):
    return x.astype(np.float32) if x.dtype == bfloat16 else x


def assert_top_k(cx, x, k, mode="largest"):
    result = cx.run(f"y, y2 = top_k(x, {k}, mode='{mode}')", {"x": x}, ["y", "y2"])
    order = stable_order(comparable(x), descending=mode == "largest")[:, :k]
    assert_same(result["y2"], order)
    got, want = comparable(result["y"]), comparable(np.take_along_axis(x, order, -1))
    assert_same(got, want, 0)
    assert (np.signbit(got) == np.signbit(want))[want == 0].all()


def assert_selects(cx, x):
    rows, length = x.shape
    ranks = np.random.default_rng(rows).integers(-1, length + 1, (rows, 1))
    ranks[0], ranks[-1] = length - 1, 0
    pairs = np.minimum(np.maximum(ranks, 0) + np.arange(2), length - 1)
    got = comparable(cx.value("lz.select(x, r)", x=x, r=ranks))
    assert_same(got, np.take_along_axis(np.sort(comparable(x)), pairs, 1), 0)


@pytest.mark.long_but_one_in(5)
@pytest.mark.parametrize("length", LENGTHS)
def test_rows_of_every_class_of_length(both_forms, length):
    x = hard_rows("float32", length)
    assert_selects(both_forms, x)
    for k in {max(length // 16, 1), min(length, 3)}:
        assert_top_k(both_forms, x, k)
        assert_top_k(both_forms, x, k, "smallest")


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("row", range(6))
def test_one_long_row(both_forms, row):
    x = hard_rows("float32", 150001)[row : row + 1]
    assert_same(both_forms.value("nanmedian(x, 1)", x=x), np.nanmedian(x, 1), 0)
    for k in (1, 50, 9372):
        assert_top_k(both_forms, x, k, "smallest" if k % 4 else "largest")


@pytest.mark.long
@pytest.mark.parametrize("dtype", TYPES)
def test_every_type(each_form, dtype):
    for length, rows in ((17, 99), (801, 99), (5003, 99), (70001, 1)):
        x = hard_rows(dtype, length)[:rows]
        assert_selects(each_form, x)
        assert_top_k(each_form, x, length // 16)


def test_a_median_is_the_last_nan_of_its_row_and_never_a_negative_zero(cx):
    nans = np.uint32([0x7FC00001, 0xFFC00002]).view(np.float32)
    x = np.float32([[1, 2, 3, 4], [1, 2, 3, 4], [-0.0, -0.0, -0.0, 1], [np.inf, -np.inf] * 2])
    x[0, 1:3], x[1] = nans, np.tile(nans, 2)
    result = cx.run("y = median(x, 1); y2 = nanmedian(x, 1)", {"x": x})
    assert result["y"][:3].tobytes() == np.array([nans[1], nans[1], 0], np.float32).tobytes()
    assert result["y2"][:3].tobytes() == np.array([2.5, nans[0], 0], np.float32).tobytes()
    assert np.isnan(result["y"][3])


@pytest.mark.long
def test_values_and_positions_share_one_selection(both_forms):
    inputs = {"x": awkward("float32", 150001)}
    both = both_forms.run("y, y2 = top_k(x, 50)", inputs).launches
    assert both <= both_forms.run("y = top_k(x, 50)[0]", inputs).launches + 1


@pytest.mark.long
def test_selections_start_afresh_in_each_round_of_a_loop(each_form):
    x = np.random.default_rng(0).integers(0, 2**20, 150001).astype(np.float32)
    program = "for i in range(n):\n    x = abs(x - median(x))\ny = x"
    each_form.check(program, {"x": x, "n": 9}, tolerance=0)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("lz.select(x[0], r)", "must be 2-D"),
        ("lz.select(x[:, :0], r)", "elements in each row"),
        ("lz.select(x, int32(r))", "must be int64"),
        ("lz.select(x, r[:2])", "one for each row"),
    ],
)
def test_mistakes_are_named(cx, program, message):
    with pytest.raises(LazuliError, match=message):
        cx.value(program, x=np.ones((3, 4)), r=np.ones((3, 1), np.int64))
