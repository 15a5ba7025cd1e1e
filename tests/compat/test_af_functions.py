"""What the recorded cases do not reach, against NumPy. Results of one shape share a kernel."""

import ctypes as ct
import itertools
import math

import numpy as np
import pytest
from af_abi import (
    ARG,
    B8,
    DIFF_TYPE,
    DTYPES,
    F32,
    SIZE,
    SPAN,
    TYPE,
    U8,
    U32,
    refuses,
)
from numpy.testing import assert_allclose, assert_array_equal
from philox_reference import philox
from scipy import stats

RANDOM = np.random.default_rng(8)
PROMOTION = [np.dtype(t) for t in ("?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2")]
PROMOTION += [np.dtype(t) for t in ("f4", "f8", "c8", "c16")]
ADD, MUL, MIN, MAX = range(4)
PHILOX, THREEFRY, MERSENNE = 100, 200, 300


def check(af, *pairs, tolerance=2e-5):
    """Each handle has the values of its array, and its type too if that is a NumPy one."""
    values = af.together([handle for handle, _ in pairs])
    for number, (got, (_, want)) in enumerate(zip(values, pairs, strict=True)):
        note = f"pair {number}"
        assert got.dtype == getattr(want, "dtype", got.dtype), note
        assert got.shape == np.shape(want), note
        if got.dtype.kind in "fc":
            assert_allclose(got, want, 2e-3 if got.dtype == "f2" else tolerance, err_msg=note)
        else:
            assert_array_equal(got, want, note)


def type_of(af, handle):
    return DTYPES[af.get_type(handle)]


# ---- Types, which need no kernel ----


def test_promotion_takes_the_higher_type(af):
    for a, b in itertools.product(PROMOTION, repeat=2):
        want = "c16" if {a.name, b.name} == {"complex64", "float64"} else None
        want = np.dtype(want or max(a, b, key=PROMOTION.index))
        x, y = af.array([1, 2], a), af.constant(1, 1, [2], DTYPES.index(b))
        names = ["add", "sub", "mul", "div", "minof", "maxof", "pow"]
        for name in names + ["mod", "rem"] * (want.kind != "c"):
            for pair in ((x, y), (y, x), (y, y) if want == b else (x, x) if want == a else (x, y)):
                assert type_of(af, af.call(name, *pair, False)) == want, (name, a, b)
        for name in ("lt", "le", "gt", "ge", "eq", "neq", "and", "or"):
            assert af.get_type(af.call(name, y, x, False)) == B8


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_function_takes_every_type(af, dtype):
    x, kind = af.array(np.ones((4, 3)), dtype), DTYPES.index(dtype)
    keys, mask = np.zeros((4, 3), "i4"), np.ones((4, 3), bool)
    floating = dtype if dtype.kind in "fc" else np.dtype("f4")
    summed = {"b": "u4", "u": "u4", "i": "i4", "f": "f4"}.get(dtype.kind)
    statistic = np.dtype("f8") if dtype in ("i8", "u8") else floating
    results = {
        "same": [
            *(af.call(name, x, 1) for name in ("min", "max", "flip", "diff1", "diff2")),
            *(af.call(name, x, True) for name in ("lower", "upper", "transpose")),
            *(af.call(name, x) for name in ("flat", "conjg", "max_all_array", "copy_array")),
            *(af.call(name, 2, [2, 2], kind) for name in ("identity", "randu", "create_handle")),
            *(af.imin(x, 0)[0], af.imax(x, 1)[0], af.max_ragged(x, keys[:1], 0)[0]),
            *(af.sort(x, 0, True), *af.sort_by_key(x, x, 1, False), af.topk(x, 2, 0, 0)[0]),
            *(af.range(1, [3], 0, kind), af.iota(1, [3], 1, [2], kind), af.tile(x, 2, 1, 2, 1)),
            *(af.diag_create(x, -1), af.diag_extract(x, 1), af.shift(x, 1, 1, 0, 0)),
            *(af.pad(x, 1, [1], 1, [1], 0), af.join(2, x, x), af.lookup(x, keys[0], 0)),
            *(
                af.select(mask, x, x),
                af.select_scalar_l_long(mask, -1, x),
                af.clamp(x, x, x, False),
            ),
            af.assign_gen(x, 2, [keys[0], keys[0]], np.float32([1])),
        ],
        "floating": [af.call(name, x) for name in ("exp", "sqrt", "sin", "log2", "pow2")],
        "summed": [
            *(af.sum(x, 0), af.sum_nan(x, 1, 0), af.sum_all_array(x), af.accum(x, 0)),
            *(af.scan(x, 0, op, False) for op in range(4)),
            *(af.scan_by_key(keys, x, 1, op, True) for op in range(4)),
        ],
        "statistic": [
            *(af.mean(x, 0), af.var_v2(x, 0, 0), af.median(x, 0)),
            *(af.var_weighted(x, mask, 0), *af.meanvar(x, None, 0, 0)),
            *((af.stdev(x, 1), af.cov_v2(x, x, 0)) if dtype.kind != "c" else ()),
        ],
    }
    wanted = {"same": dtype, "floating": floating, "statistic": statistic}
    wanted["summed"] = np.dtype(summed) if dtype.itemsize < 4 else dtype
    for group, handles in results.items():
        assert [type_of(af, h) for h in handles] == [wanted[group]] * len(handles), group
    assert (af.get_type(af.count(x, 0)), af.get_type(af.all_true(x, 0))) == (U32, B8)
    assert af.get_size_of(kind) == dtype.itemsize
    facts = (af.is_complex(x), af.is_integer(x), af.is_realfloating(x), af.is_bool(x))
    assert facts == tuple(dtype.kind in kinds for kinds in ("c", "iu", "f", "b"))


def test_shapes_are_described_without_evaluating(af):
    for dims, rank, form in (
        ([0], 0, "empty"),
        ([1], 1, "scalar"),
        ([5], 1, "column vector"),
        ([1, 5], 2, "row vector"),
        ([1, 1, 5], 3, "vector"),
        ([2**20, 2**20, 1, 2], 4, ""),
    ):
        x = af.create_handle(len(dims), dims, F32)
        assert (af.get_numdims(x), af.get_elements(x)) == (rank, math.prod(dims))
        names = ("empty", "scalar", "column", "row", "vector", "sparse")
        assert [name for name in names if af.call(f"is_{name}", x)] == form.split()
    assert af.get_dims(af.create_handle(0, None, F32)) == (0, 1, 1, 1)


def test_bad_arguments_get_their_codes(af):
    x, z = np.ones((4, 3), "f4"), np.ones((4, 3), "c8")
    refuses(SIZE, af.pow, x, x[:1], False)
    refuses(SIZE, af.add, x, x[:2], True)
    refuses(SIZE, af.constant, 1, 2, [2**40, 2**40], F32)
    refuses(SIZE, af.constant, 1, 1, [-1], F32)
    refuses(SIZE, af.reorder, x, 0, 0, 1, 2)
    refuses(SIZE, af.join, 0, x, x[:, :2])
    refuses(SIZE, af.assign_seq, x, 2, [SPAN, SPAN], x[:2])
    refuses(SIZE, af.mean_weighted, x, x[:2], 0)
    refuses(SIZE, af.sum_by_key, np.int32([1, 2]), x, 0)
    refuses(TYPE, af.floor, z)
    refuses(TYPE, af.cplx2, z, z, False)
    refuses(TYPE, af.lookup, x, z, 0)
    refuses(TYPE, af.scan_by_key, x, x, 0, ADD, True)
    refuses(TYPE, af.randn, 1, [3], U8)
    refuses(TYPE, af.constant_complex, 1, 1, 1, [3], F32)
    refuses(DIFF_TYPE, af.select, x > 0, x, z)
    refuses(DIFF_TYPE, af.set_union, x, z, False)
    refuses(DIFF_TYPE, af.corrcoef, x, z)
    refuses(TYPE, af.assign_seq, x, 2, [SPAN, SPAN], z)
    refuses(ARG, af.constant, 1, 5, [1] * 5, F32)
    refuses(ARG, af.create_array, None, 1, [3], F32)
    refuses(ARG, af.index, x, 1, [(0, math.nan, 1)])
    refuses(ARG, af.index, x, 5, [SPAN] * 5)
    refuses(ARG, af.scan, x, 0, 4, True)
    refuses(ARG, af.topk, x, 5, 0, 0)
    refuses(ARG, af.var_v2, x, 3, 0)
    refuses(ARG, af.pad, x, 0, None, 0, None, 4)
    refuses(ARG, af.histogram, x, 0, 0, 1)
    refuses(ARG, af.sin, None, x)
    refuses(ARG, af.sin, None)
    refuses(ARG, af.assign_seq, x, 0, [SPAN], x)
    refuses(ARG, af.index, x, 0, [SPAN])
    refuses(SIZE, af.randu, 4, [1, 2, 3, 0], F32)
    refuses(SIZE, af.pad, None, 1, [-1], 1, [1], 0)
    refuses(SIZE, af.pad, None, 2**32 - 1, [1], 1, [1], 0)
    refuses(TYPE, af.stdev, z, 0)
    refuses(TYPE, af.stdev_all, z)
    refuses(TYPE, af.cov_v2, z, z, 0)


# ---- Values ----


def test_arithmetic_on_every_type_of_number(af):
    pairs = []
    for kind, dtype in enumerate(DTYPES):
        if kind == B8:
            continue
        a, b = np.array([7, 9, 0, 5]).astype(dtype), np.array([2, 3, 4, 5]).astype(dtype)
        quotient = a / b if dtype.kind in "fc" else a // b
        three = af.constant(3, 1, [4], kind)
        want = (np.maximum(quotient, a * dtype.type(3)) + b).astype(dtype)
        pairs.append((af.maxof(af.div(a, b, False), af.mul(a, three, False), False) + b, want))
    check(af, *pairs)


def test_rules_that_are_not_numpys(af):
    x = np.float32([0.5, -2.5, 0.49999997, -0.0, 7.5, 2**23 + 1])
    y = np.float32([1, -1, 0.25, 3, 3, 2])
    z, w = np.complex64([3j, -2, 1, 0, 1j, 5]), np.complex64([1, 1, 2j, 1, -2, 4])
    mask, whole = x > 0, np.int64([1, 2, 3, 4, 5, 6])
    check(
        af,
        (af.round(x), [1, -3, 0, 0, 8, 2**23 + 1]),
        (af.sign(x), [0, 1, 0, 1, 0, 0]),
        (af.rem(x, y, False), np.float32([*map(math.remainder, x, y)])),
        (af.lt(z, w, False), abs(z) < abs(w)),
        (af.minof(z, w, False), np.where(abs(z) < abs(w), z, w)),
        (af.constant(-1, 1, [6], U8), np.full(6, 255, "u1")),
        (af.cast(np.float32([0.25, 0, 256, -1, np.nan, 0]), B8), np.bool_([1, 0, 1, 1, 1, 0])),
        (af.select_scalar_r_long(mask, whole, 2**62 + 1), np.where(mask, whole, 2**62 + 1)),
        (af.select_scalar_l_ulong(mask, 2**64 - 1, whole), np.where(mask, -1, whole)),
        (af.pow(y, af.constant_long(3, 1, [6]), False), y**3),
        (af.example_function(y, 0), y + y),
        (af.lookup(y, np.float32([0.9, 7, -1, -7, 5, 12]), 0), y[[0, 4, 0, 0, 5, 5]]),
    )


def test_a_bool_is_any_byte_but_zero(af):
    x, out = af.array(np.ones((2, 3), "f4")), ct.c_void_p()
    row = af.index(x, 2, [(0, 0, 1), SPAN])
    assert af.c.af_lt(ct.byref(out), x.pointer, row.pointer, 0x7FFF00) == SIZE
    assert af.c.af_lt(ct.byref(out), x.pointer, row.pointer, 0x40) == 0
    assert af.c.af_release_array(out) == 0
    for flag, wanted in ((0x7FFF00, False), (0x40, True), (0x7FFF02, True)):
        assert af.c.af_set_manual_eval_flag(flag) == 0
        assert af.get_manual_eval_flag() == wanted
    af.set_manual_eval_flag(False)


def test_calls_in_place_change_only_their_own_handle(af):
    a = RANDOM.random((3, 3), "f4")
    first = af.array(a)
    handles = [af.retain_array(first) for _ in range(5)]
    assert af.get_data_ref_count(first) == 6
    af.replace(handles[0], a > 0.5, -a)
    af.replace_scalar(handles[1], a > 0.5, 7)
    af.transpose_inplace(handles[2], False)
    af.write_array(handles[3], np.float32([8, 9]).ctypes, 8, 1)
    before = handles[4].pointer.value
    af.assign_seq(ct.byref(handles[4].pointer), handles[4], 2, [(1, 1, 1), SPAN], np.int32([5]))
    assert handles[4].pointer.value == before
    written, assigned = a.copy(), a.copy()
    written[:2, 0], assigned[1] = (8, 9), 5
    wanted = (np.where(a > 0.5, a, -a), np.where(a > 0.5, a, 7), a.T, written, assigned)
    check(af, (first, a), *zip(handles, wanted, strict=True))
    assert af.get_data_ref_count(first) == 1


def test_indexers_and_outer_products(af):
    a = RANDOM.random((4, 5, 3), "f4")
    rows, pages = af.array([3, 1], "i4"), np.uint8([2, 0])
    indexers = ct.c_void_p(af.create_indexers())
    af.set_array_indexer(indexers, rows, 0)
    af.set_seq_param_indexer(indexers, 4, 0, -2, 1, False)
    af.set_seq_indexer(indexers, [(1, 2, 1)], 2, False)
    part = af.index_gen(a, 4, indexers)
    af.release_indexers(indexers)
    values, changed = RANDOM.random((2, 3, 2), "f4"), a.copy()
    changed[np.ix_([3, 1], [4, 2, 0], pages)] = values
    assigned = af.assign_gen(a, 3, [rows, (4, 0, -2), pages], values)
    check(af, (part, a[[3, 1], 4::-2, 1:]), (assigned, changed))


@pytest.mark.long
def test_diagonals_of_batches(af):
    v = RANDOM.random((2, 3), "f4")
    matrices = np.stack([np.diag(column, -1) for column in v.T], 2)
    check(af, (af.diag_create(v, -1), matrices), (af.lower(matrices, False), matrices))
    check(af, (af.diag_extract(matrices, -1), v[:, None]))


def runs_of(keys):
    return np.split(np.arange(len(keys)), np.flatnonzero(np.diff(keys)) + 1)


@pytest.mark.long
def test_scans_by_key_cross_blocks_and_keep_small_runs_exact(af):
    keys = np.repeat([4, 1, 4, 0, 2], [3, 290, 1, 20, 6]).astype("i4")
    x = RANDOM.random(len(keys), "f4") * np.where(keys == 1, 1e9, 1).astype("f4")
    runs = runs_of(keys)
    sums = np.concatenate([np.cumsum(x[run], dtype="f8") for run in runs]).astype("f4")
    check(af, (af.scan_by_key(keys, x, 0, ADD, True), sums))


@pytest.mark.long
def test_exclusive_scans_start_from_the_neutral_value(af):
    x, keys = np.int16([[3, -1, 4, -5, 2], [0, 2, 1, 9, 9]]), np.uint32([[1, 1, 1, 2, 2]] * 2)
    top = 2**31 - 1
    check(
        af,
        (af.scan(x, 1, MIN, False), np.int32([[top, 3, -1, -1, -5], [top, 0, 0, 0, 0]])),
        (af.scan_by_key(keys, x, 1, MUL, False), np.int32([[1, 3, -3, 1, -5], [1, 0, 0, 1, 9]])),
    )


@pytest.mark.long
def test_reductions_by_key(af):
    keys = np.int32([5, 5, 2, 2, 2, 5, 7])
    x = np.float32([[1, 2, 0, np.nan, 3, 0, 4], [5, 0, 6, 7, 8, 9, np.nan]])
    filled = np.nan_to_num(x, nan=2)

    def each_run(function, values, dtype):
        return np.stack([function(values[:, run], 1) for run in runs_of(keys)], 1).astype(dtype)

    found, totals = af.sum_by_key_nan(keys, x, 1, 2)
    check(
        af,
        (found, np.int32([5, 2, 5, 7])),
        (totals, each_run(np.sum, filled, "f4")),
        (af.product_by_key(keys, x, 1)[1], each_run(np.prod, x, "f4")),
        (af.product_by_key_nan(keys, x, 1, 2)[1], each_run(np.prod, filled, "f4")),
        (af.min_by_key(keys, x, 1)[1], each_run(np.min, np.where(x == x, x, np.inf), "f4")),
        (af.count_by_key(keys, x, 1)[1], each_run(np.count_nonzero, x, "u4")),
        (af.any_true_by_key(keys, x, 1)[1], each_run(np.any, x, "?")),
        (af.all_true_by_key(keys, x, 1)[1], each_run(np.all, x, "?")),
    )


def test_reductions_and_statistics_of_columns(af):
    x, y, w = RANDOM.random((3, 5, 5), "f4")
    w, z, lengths = w[:, :1], (x - 1j * y).astype("c8"), np.uint32([[1, 5, 2, 4, 3]])
    mean = np.average(x, 0, w[:, 0])
    squares = np.average((x - mean) ** 2, 0, w[:, 0])
    ragged = np.where(np.arange(5)[:, None] < lengths, x, -1)
    pairs = [
        (af.mean_weighted(x, w, 0), mean),
        (af.var_weighted(x, w, 0), squares),
        (af.meanvar(x, w, 1, 0)[1], squares * w.sum() / (w.sum() - 1)),
        (af.meanvar(x, None, 0, -1)[1], x.var(0, ddof=1)),
        (af.var(x, False, 0), x.var(0)),
        (af.stdev_v2(x, 0, 0), x.std(0)),
        (af.var_v2(z, 2, 0), z.var(0).astype("c8")),
        (af.cov(x, y, True), np.diag(np.cov(x.T, y.T), 5).astype("f4")),
        (af.max(z, 0), z[abs(z).argmax(0), range(5)]),
        (af.product_nan(np.where(y > 0.5, np.nan, x), 0, 2), np.where(y > 0.5, 2, x).prod(0)),
        *zip(
            af.max_ragged(x, lengths, 0), (ragged.max(0), np.uint32(ragged.argmax(0))), strict=True
        ),
    ]
    check(af, *((handle, want[None]) for handle, want in pairs), tolerance=2e-4)


def test_reductions_of_everything(af):
    x = np.float32([[2, np.nan, 0], [-1, 3, -1]])
    names = ("sum_nan", "product_nan", "min", "max", "count", "any_true", "all_true")
    handles = [af.call(f"{name}_all_array", x, *[0.5] * ("nan" in name)) for name in names]
    check(af, *zip(handles, ([3.5], [0], [-1], [3], [5], [True], [False]), strict=True))
    assert af.imin_all(x) == (-1, 0, 5)
    assert af.sum_nan_all(x, 1) == (4, 0)
    known = np.nan_to_num(x)
    assert af.var_all_v2(known, 0)[0] == pytest.approx(known.var()) == af.var_all(known, False)[0]
    first = ct.c_float()
    af.get_scalar(ct.byref(first), x)
    assert first.value == 2


@pytest.mark.long
def test_sorts_sets_and_histograms(af):
    x = np.float32([[3, 1, 3, 0], [2, 2, 9, -4]])
    values, places = af.topk(x, 2, 1, 5)
    check(af, (values, np.float32([[0, 1], [-4, 2]])), (places, np.uint32([[3, 1], [3, 0]])))
    check(af, (af.set_unique(np.int32([1, 1, 2, 5, 5]), True), [1, 2, 5]))
    check(af, (af.set_intersect(np.int32([1, 2, 7]), np.int32([2, 7]), True), [2, 7]))
    counts = np.uint32([[2, 1], [2, 3]])[:, None]
    check(af, (af.histogram(x.T.reshape(2, 2, 2), 2, 0, 4), counts))


def test_histograms_at_the_ends_of_a_types_range(af):
    wide = np.float32([-3e38, -1e38, 1e38, 1.4e38, 3e38])
    pairs = [(af.histogram(wide, 4, -3.2e38, 3.2e38), np.uint32([1, 1, 2, 1]))]
    for dtype, start in (("i4", -(2**31) + 3), ("u4", 2**32 - 12), ("i8", 2**52 + 1)):
        x = np.array([start + k for k in (-2, 0, 1, 2, 5, 7, 9)], dtype)
        pairs.append((af.histogram(x, 4, start, start + 8), np.uint32([3, 1, 1, 2])))
    check(af, *pairs)


# ---- Random numbers ----


def lane_bytes(count, size, start, block):
    """The bytes of each of `count` elements, from block(counter), which is four words."""
    turns = (np.arange(count) >> 8) % (16 // size)
    lanes = [
        np.uint32(block(start + i - 256 * int(turn))).tobytes() for i, turn in enumerate(turns)
    ]
    return b"".join(lane[turn * size :][:size] for lane, turn in zip(lanes, turns, strict=True))


def threefry(counter, key, rounds=16):
    keys = [key % 2**32, key >> 32, 0x1BD11BDA ^ key % 2**32 ^ key >> 32]
    a, b = (counter + keys[0]) % 2**32, ((counter >> 32) + keys[1]) % 2**32
    for number in range(1, rounds + 1):
        left = (13, 15, 26, 6, 17, 29, 16, 24)[(number - 1) % 8]
        a = (a + b) % 2**32
        b = (b << left | b >> 32 - left) % 2**32 ^ a
        if number % 4 == 0:
            turn = number // 4
            a, b = (a + keys[turn % 3]) % 2**32, (b + keys[(turn + 1) % 3] + turn) % 2**32
    return [a, b]


def test_engines_give_their_generators_bits(af):
    assert threefry(0, 0, rounds=20) == [0x6B200159, 0x99BA4EFE]
    count, seed = 4500, 2**40 + 9
    engine = af.create_random_engine(PHILOX, seed)
    pairs = []
    for number, dtype in enumerate(map(np.dtype, ("u1", "i2", "u8"))):
        data = lane_bytes(count, dtype.itemsize, number * count, lambda c: philox(c, seed))
        drawn = af.random_uniform(1, [count], DTYPES.index(dtype), engine)
        pairs.append((drawn, np.frombuffer(data, dtype)))
    handle = ct.byref(ct.c_void_p(engine))
    af.random_engine_set_type(handle, THREEFRY)
    af.random_engine_set_seed(handle, 5)
    data = lane_bytes(count, 4, 0, lambda c: threefry(c, 5) + threefry(c + 512, 5))
    check(af, *pairs, (af.random_uniform(1, [count], U32, engine), np.frombuffer(data, "u4")))
    assert (af.random_engine_get_type(engine), af.random_engine_get_seed(engine)) == (THREEFRY, 5)
    af.release_random_engine(engine)
    refuses(ARG, af.random_uniform, 1, [1], F32, engine)


@pytest.mark.long
def test_the_mersenne_engine(af):
    engine = af.create_random_engine(MERSENNE, 7)
    words = af.random_uniform(1, [40000], U32, engine).numpy()
    # Back in the order of their making, each twister's words obey MT19937's recurrence.
    made = words[: 2**15].reshape(-1, 4, 256).swapaxes(1, 2).reshape(2, -1)
    for stream in made:
        twister = np.random.MT19937()
        twister.state = twister.state | {"state": {"key": untempered(stream[:624]), "pos": 624}}
        assert (twister.random_raw(stream.size - 624) == stream[624:]).all()
    later = af.random_uniform(1, [40000], U32, engine).numpy()
    assert np.unique([words, later]).size > 79990
    normal = af.random_normal(1, [40000], DTYPES.index(np.dtype("c16")), engine).numpy().view("f8")
    assert abs(normal.mean()) < 0.02 > abs(normal.std() - 1)
    af.random_engine_set_seed(ct.byref(ct.c_void_p(engine)), 7)
    assert (af.random_uniform(1, [300], U32, engine).numpy() == words[:300]).all()
    af.release_random_engine(engine)


def untempered(words):
    for shift, mask in ((-18, 2**32 - 1), (15, 0xEFC60000), (7, 0x9D2C5680), (-11, 2**32 - 1)):
        tempered = words
        for _ in range(5):
            words = tempered ^ (words << shift if shift > 0 else words >> -shift) & mask
    return words


def test_a_retained_engine_shares_its_stream(af):
    twin = af.retain_random_engine(af.get_default_random_engine())
    af.random_engine_set_seed(ct.byref(ct.c_void_p(twin)), 77)
    af.release_random_engine(twin)
    af.release_random_engine(af.get_default_random_engine())
    assert af.get_seed() == 77
    refuses(ARG, af.create_random_engine, 1, 0)


@pytest.mark.long
def test_floats_have_their_distributions(af):
    af.set_seed(3)
    draws = [("randn", "f4"), ("randn", "c16"), ("randu", "c8"), ("randu", "f2"), ("randu", "?")]
    handles = [af.call(name, 1, [8192], DTYPES.index(np.dtype(t))) for name, t in draws]
    *floats, coins = af.together(handles)
    for (name, _), x in zip(draws, floats, strict=False):
        parts = x.view(x.real.dtype).astype("f8")
        assert stats.kstest(parts, "norm" if name == "randn" else "uniform").pvalue > 1e-3
        assert name == "randn" or 0 <= parts.min() <= parts.max() < 1
        for lag in (1, 256, 512):
            assert abs(np.corrcoef(parts[lag:], parts[:-lag])[0, 1]) < 0.05
    assert abs(coins.mean() - 0.5) < 0.03


def test_the_place_of_an_extreme_is_that_of_a_number(af):
    x = np.float32(list(itertools.product([np.nan, -np.inf, 0, 1, np.inf], repeat=3))).T
    least, greatest = np.fmin.reduce(x), np.fmax.reduce(x)
    (low, last), (high, first) = af.imin(x, 0), af.imax(x, 0)
    check(
        af,
        (low, np.where(np.isnan(least), np.inf, least)[None]),
        (last, np.uint32([2 - np.argmax(x[::-1] == least, 0)])),
        (high, np.where(np.isnan(greatest), -np.inf, greatest)[None]),
        (first, np.uint32([np.argmax(x == greatest, 0)])),
    )


def test_whole_ragged_and_complex_extremes_skip_nan(af):
    assert af.imin_all(np.float32([np.inf, np.nan])) == (np.inf, 0, 0)
    assert af.imax_all(np.complex64([np.nan, 0])) == (0, 0, 1)
    x = np.float32([[np.nan, -np.inf, 5], [np.nan, np.nan, 5]]).T
    values, places = af.max_ragged(x, np.uint32([[2, 2]]), 0)
    check(af, (values, np.float32([[-np.inf, -np.inf]])), (places, np.uint32([[1, 0]])))


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("numbers", [(np.inf, np.inf), (np.inf, 3), (3, np.inf)])
def test_extremes_skip_nan_across_the_parts_of_a_large_array(af, numbers):
    x = np.full((700, 500), np.nan, np.float32)
    x[3, 100], x[5, 400] = numbers
    flat, least = x.ravel("F"), min(numbers)
    places = np.flatnonzero(flat == least)
    assert af.imin_all(x) == (least, 0, places[-1])
    assert af.imax_all(-x) == (-least, 0, places[0])
