"""Each program runs with `np` as NumPy and as Lazuli, and must leave the same variables."""

import copy
import pickle
import random

import lazuli
import numpy
import pytest

SETTING = "x = np.arange(12.0); m = np.arange(24).reshape(2, 3, 4); f = np.ones(3, np.float32)\n"

EXPRESSIONS = """
a = (x + 1) * x / 3 - x // 2 % 5 + -x + abs(+x) ** 2; b = 2 ** f + 1j
a = (m & 5 | 8 ^ m) << 1 >> 2; b = ~m; c = divmod(m, 5)[1]; d = 7 - m
a = x < 3; b = x >= x[::-1]; c = 4 == x
a = f * 2.0; b = f * np.float64(2); c = f * np.sqrt(2); d = f + [1, 2, 3]; e = f * 10**30
a = m[0] @ m[1].T; b = [[1, 2, 3]] @ m[0]; c = m.dot([1, 0, 0, 1])
a = m[1, ::-1, None, -3:]; b = m[..., 1]; c = m[[1, 0], :, [0, 3]]; d = m[m % 5 == 0]; e = x[[]]
a = x[np.int64(2) : np.argmax(x)]; b = x[range(3)]; c = x[True]; d = x[5:-100:-2]; e = x[:10**30]
a = m.sum(axis=(0, 2), keepdims=True); b = m.mean(1); c = x.std(ddof=1); d = m.argmax(-1)
a = np.add.outer(x, f); b = np.maximum.accumulate(x % 5); c = np.power.outer(f, f)
a = [np.shares_memory(x[:6:2], v) for v in (x[1::2], x[4:], +x)], m.T.flags.f_contiguous
a = np.vectorize(lambda v: max(v, 3.0))(x); b = np.transpose(a=m); c = np.require(x, "f4")
a = np.mgrid[:2, 1:4]; b = np.r_[x, 1]; c = np.fromfunction(lambda i, j: i * j, (2, 3))
a = np.array([x[0], 2]); b = np.array([x, x]); c = np.array(f, ndmin=3); d = np.ndarray((0, 2), int)
a = np.linalg.slogdet(np.eye(2) * 3).logabsdet; b = np.unique_counts(m % 3).counts
a = np.apply_along_axis(lambda v: v[:2] * v.sum(), 1, m); b = np.zeros(np.array([2, 1]))
a = [(f * np.dtype(t).type(3)).dtype for t in "?bHLefdFD"]; b = m * np.float32(0.1)
a = np.uint64(2**63 + 1) + m.astype("u1"); b = np.True_ + (x > 3); c = np.int8(-3) * f
a = [float(v) for v in f]; b = len(m), 3 in m, f"{x[1]:.2f}", str(m), repr(f), {m[0, 0, 1]: 2}[1]
n = np.int64(200); u = np.full(2, 2, "u1"); a = np.clip(u, -n, None); b = np.add.outer(u, n)
n = np.int64(3); a = np.add(f, n, dtype=None); b = np.full(n, n); c = np.roll(x, shift=n)
n = m[0, 0, 2]; a = [0] * n; b = n * (1, 2); c = x * [2]; d = np.array(2) * [1, 2]
a = x == None; b = m != "a"; c = m < 10**30; d = m.astype("u8") >= -(2**70); e = x[0] == None
a = m.T.ravel("K"); b = m.T.flatten("A"); c = m.T.reshape(-1, order="A"); d = m.T.tobytes("A")
a = np.eye(2, k=2**70); b = np.eye(2, 3, -(2**63)); c = x[2].is_integer(); d = x[3].__floor__()
a = m.max(1); b = np.min(m, axis=-1, keepdims=True); c = m.any(None); d = m.prod(0, float)
a = m.var(1); b = np.std(f); c = np.argmin(-m, keepdims=True); d = np.reshape(m.T, [4, 6])
np.random.seed(1); a = np.random.randn(3); np.random.shuffle(x)
a = np.random.default_rng(2).random(4); b = np.random.RandomState(3).randint(9, size=2)
"""

WRITES = """
v = np.lib.stride_tricks.as_strided(x[2:], (4, 3), (8, 16)); v[0, 1] = -1; v[3] += 5; x[3] = 0
v = np.lib.stride_tricks.as_strided(m[1, 2], (2, 2), (-32, 8)); v *= 2; a = v.T.reshape(-1)
z = x * 1j; v = np.lib.stride_tricks.as_strided(z.imag, (3,)); v[1] = 4; a = v.flags.writeable
v = np.lib.stride_tricks.as_strided(x[3:], (), ()); w = np.lib.stride_tricks.as_strided(m.T); v += 1
a = np.add(x, 1, x) is x; np.multiply(x[1:], 2, out=x[:-1]); np.add(f, x[:3], out=f)
v = np.swapaxes(m, 0, axis2=-1); w = np.expand_dims(v, (0, 2)); w[0, 1] = 7; m += 1
v = x[1:4]; before = x * 1; v += 1
v = x[::2]; w = v[1:]; x[4] = -1; w[0] *= 5
x[1:] += x[:-1]; x[:3] = x[3:6]; m[0][1][2] = 99; m[1, :, 0] //= 2
s = x[2]; t = s; s += 1; x[2] = 7
z = np.zeros(()); y = z; z += 2; e = x[3, ...]; e -= 1
t = m.T; t[1] = 0; u = np.moveaxis(m, 0, -1); u[0, 0] = [7, 8]; np.swapaxes(m, 0, 1)[2] += 1
r = m.reshape(6, 4); r[1] = 0; m.ravel()[::5] = -1; m[0, 0, 0] = 50
c = m.T.reshape(-1); c[0] = 9; d = m[:, ::2].ravel(); d[1] = 9; v = m[1].reshape(2, 6); v[1] = 3
c = x[[1, 2]]; c += 1; d = x[x > 5]; d[0] = 0; e = x.copy(); e[0] = 1; g = x.flatten(); g[0] = 2
np.flip(m, 1)[0, 0] = 1; np.rot90(m[1])[0] = [1, 2, 3]; np.squeeze(x[None])[0] = 4
d = np.diagonal(m[0]); b = np.broadcast_to(f, (2, 3)); m += 1; f[0] = 3
z = x * 1j; z.real = 2; i = z.imag; i[:2] = 5; z *= 2
b = f.view(np.int32); b[0] += 1 << 23
for row in m[0]: row[0] = -row[1]
a, b = np.split(x, [5]); a[:] = 0; b += 1; np.unstack(m)[1][...] = 2
x[x > 8] += 100; x[[0, 0]] += 1; np.add.at(f, [0, 0], 1); m[m < 3] = [7, 8, 9]
np.multiply(x, 2, x); np.add(f[:2], 1, out=f[1:]); np.sum(m, 0, out=m[0])
np.sqrt(x, out=x, where=x > 9); v = m[1]; v.shape = -1; v[5] = 0; x.shape = 3, 4
v = x[::-1]; v[:4].sort(); m[0].fill(3); np.fill_diagonal(m[1], 0); f.flat[1:] = 4
i = np.argmax(f); row = m[i]; row += 1; a = np.asarray(x); a[0] = 5; b = np.array(x); b[1] = 5
np.clip(x, 2, 5, x); np.cumsum(f, 0, None, f); m[0].sum(0, None, m[1, 0]); np.round(x / 3, 1, x)
a = np.ones(12); b = +a; np.modf(x / 3, a, b); c = np.divmod(x, 5, out=(x, None))[1]
u = np.full(2, 2, "u1"); np.multiply(u, np.int64(200), out=x[:2]); x[2] = 10**30
x[0] = np.nan; np.nan_to_num(x, copy=False); np.random.default_rng(1).random(3, out=x[1:4])
np.einsum("ii->i", m[0, :, :3])[:] = 0; d = np.diag(m[1]); s = np.einsum("ijk->i", m); m += 1
m.T.ravel("F")[1] = 50; x.ravel("K")[1] = 9; np.linalg.matrix_transpose(m)[1, 0] = 3
a, b = np.broadcast_arrays(x, f[:1]); a[0] = 4; f[0] = 5; np.require(x, None, "C")[1] = 6
v = (m + 0).T; v += 1; v.reshape(-1)[0] = 99; w = (m + 0)[:, ::2]; w[0] = 1; w.ravel()[0] = 99
s = x.sum(); u = s.T; u += 1; np.atleast_1d(s)[0] = 9; np.asarray(s)[...] = 0; s[None][0] = 1
s = x[1].copy(); t = s; s += 1; z = (x * 1j)[2].imag; w = z; z += 1; v = m[np.array(1)]; v += 1
f += x[:3]; m[0, 0] = 2.9; x[:2] = numpy.array([8, 9]); k = np.eye(2); j = k; k @= k + 1
"""


def variables(text, module):
    given = {"np": module, "numpy": numpy}
    scope = dict(given)
    exec(SETTING + text, scope)
    return {name: value for name, value in scope.items() if name not in given and name[0] != "_"}


def assert_alike(text):
    ours, theirs = variables(text, lazuli), variables(text, numpy)
    for name, expected in theirs.items():
        if isinstance(expected, numpy.ndarray | numpy.floating):
            assert isinstance(ours[name], lazuli.ndarray | numpy.generic), name
            numpy.testing.assert_allclose(numpy.asarray(ours[name]), expected, 1e-6, strict=True)
        else:
            assert ours[name] == expected, name


@pytest.mark.parametrize("text", EXPRESSIONS.strip().splitlines())
def test_an_expression_is_numpys(text):
    assert_alike(text)


@pytest.mark.parametrize("text", WRITES.strip().splitlines())
def test_a_write_shows_where_it_does_in_numpy(text):
    assert_alike(text)


@pytest.mark.parametrize("seed", range(8))
def test_random_views_and_writes(seed):
    choose = random.Random(seed).choice
    views = [
        "{}[::-1]",
        "{}[1:]",
        "{}.T",
        "{}[..., ::2]",
        "{}.reshape(-1)",
        "{}[None][0]",
        "{}.copy()",
    ]
    writes = ["{} += 1", "{}[:1] = 0", "{}[..., -1:] *= 2"]
    names, lines = ["m"], []
    for name in "abcghij":
        lines.append(f"{name} = {choose(views).format(choose(names))}")
        names.append(name)
        lines.append(choose(writes).format(choose(names)))
    assert_alike("\n".join(lines))


def test_a_write_passes_down_a_long_chain_of_views():
    root = view = lazuli.zeros(2001)
    for _ in range(2000):
        view = view[1:]
    root[-1] = 3
    assert view.tolist() == [3]


def test_a_loop_that_views_its_last_view_keeps_no_long_chain():
    x = lazuli.arange(6).reshape(2, 3)
    for _ in range(101):
        x = x.T
    chain = [x]
    while origin := chain[-1]._origin:
        chain.append(origin[0])
    assert len(chain) < 20
    assert x.tolist() == [[0, 3], [1, 4], [2, 5]]


def test_the_standard_decides_where_numpy_has_followed_or_gives_nan():
    assert type(lazuli.finfo(lazuli.float32).eps) is float
    assert lazuli.finfo(lazuli.complex64).max == numpy.finfo(numpy.float32).max
    assert lazuli.linalg.eigvals(lazuli.eye(2)).dtype == numpy.complex128
    inf, nan = numpy.inf, numpy.nan
    given = [complex(inf, 0), complex(-inf, inf), complex(inf, nan), complex(nan, 0)]
    parts = numpy.asarray(lazuli.expm1(lazuli.asarray(given))).view(float)
    numpy.testing.assert_array_equal(parts, [inf, 0, -1, 0, inf, nan, nan, 0])


def test_numpys_array_may_change_after_it_is_handed_over():
    host = numpy.arange(4.0)
    converted, mixed = lazuli.asarray(host) * 2, lazuli.ones(4) + host
    host[:] = 0
    numpy.asarray(converted)[:] = 0
    assert (converted.tolist(), mixed.tolist()) == ([0, 2, 4, 6], [1, 2, 3, 4])


def test_work_waits_and_fuses(launches):
    x = lazuli.asarray(numpy.ones((4, 8)))
    e = lazuli.exp(x - x.max(axis=-1, keepdims=True))
    y = e / e.sum(axis=-1, keepdims=True)
    assert (y.shape, y.dtype, launches()) == ((4, 8), numpy.float64, 0)
    assert (y.tolist(), launches()) == ([[0.125] * 8] * 4, 1)


def test_a_plain_loop_needs_no_evaluate_and_stays_small():
    u = lazuli.zeros(1000)
    view = u[1:-1]
    before = lazuli.counters()["device_bytes"]
    for _ in range(300):
        view += 1
        u[0] = u[1] * 2
    assert lazuli.counters()["device_bytes"] - before < 5 * u.nbytes
    assert u[:2].tolist() == [600, 300]


def test_the_rounds_of_a_plain_loop_share_launches(launches):
    def swing(x, v):
        for _ in range(400):
            force = -x - 0.1 * v
            x, v = x + 0.01 * v, v + 0.01 * force
        return x

    for _ in range(2):
        ours = swing(lazuli.ones(8), lazuli.zeros(8))
        assert ours.tolist() == swing(numpy.ones(8), numpy.zeros(8)).tolist()
        assert launches() <= 4


def test_a_loop_is_found_though_its_last_run_left_a_result(launches):
    def relax(b):
        x = sum(b * k for k in range(40))
        for _ in range(60):
            x = (x + b) / (x * x).sum()
        return x

    b, results, counts = lazuli.asarray(numpy.ones(8)), [], []
    for _ in range(3):
        results.append(relax(b))
        lazuli.evaluate(results[-1])
        counts.append(launches())
    assert max(counts) == counts[0] <= 4


def test_a_sweep_and_the_sweep_back_share_their_kernels(launches):
    def solve(np, a):
        kept, result, t = np.empty_like(a), np.empty_like(a), a[:, 0]
        for k in range(60):
            kept[:, k] = t = (t * 3 + a[:, k]) % 101
        for k in reversed(range(60)):
            result[:, k] = t = (t * kept[:, k] + a[:, k]) % 103
        return result

    a = numpy.arange(40 * 60).reshape(40, 60)
    result = solve(lazuli, lazuli.asarray(a))
    assert launches() == 0
    numpy.testing.assert_array_equal(result, solve(numpy, a))
    assert launches() <= 6


@pytest.mark.parametrize(
    "body",
    [
        "a[i, j] += a[i, j - 1]; a[i, j] %= 9",
        "a[i, : i + 2] += 3 * b[i, j] * b[: i + 2, j]",
        "a[:i, j] += b[i, j] * b[i, :i]; t[j] = b[:i, j] @ b[i, :i]",
    ],
)
def test_inner_loops_roll_and_a_later_call_needs_no_new_plan(launches, body):
    def run(np):
        a = np.asarray(numpy.arange(1600).reshape(40, 40) % 7)
        names = {"a": a, "b": a.copy(), "t": np.zeros(40, int)}
        exec(f"for i in range(2, 30):\n for j in range(1, 40): {body}\n a[i] += t", names)
        return numpy.asarray(a)

    numpy.testing.assert_array_equal(run(lazuli), run(numpy))
    assert launches() < 28 * 39 // 2
    plans = lazuli.counters()["plans_made"]
    run(lazuli)
    assert lazuli.counters()["plans_made"] == plans


def test_a_loop_that_tests_one_array_leaves_no_other_behind():
    def relax(np):
        u, v = np.asarray(numpy.ones(50)), np.asarray(numpy.zeros(50))
        while True:
            for _ in range(5):
                v[1:-1] = (v[2:] + v[:-2]) * 0.4 + 0.01 * u[1:-1]
            change = sum(0.01 * (v[2:] - u[1:-1]) / k for k in range(1, 40))
            u[1:-1] += change
            v[0] = v[1]
            del change
            if u.sum() < 25:
                return numpy.asarray(u + v)

    plans = lazuli.counters()["plans_made"]
    numpy.testing.assert_allclose(relax(lazuli), relax(numpy))
    assert lazuli.counters()["plans_made"] - plans <= 2


def test_an_element_of_a_stored_array_is_read_without_a_kernel(launches):
    host = numpy.arange(24, dtype="i2").reshape(2, 3, 4)
    m = lazuli.asarray(host)
    assert [int(m[at]) for at in numpy.ndindex(2, 3, 4)] == list(range(24))
    assert (float(m[-1, 0, -2]), launches()) == (14, 0)


def test_a_mask_is_counted_once_for_all_that_it_selects(launches):
    x = lazuli.asarray(numpy.arange(50))
    mask = x % 3 == 0
    assert (len(x[mask]), launches() > 0) == (17, True)
    doubled = (2 * x)[mask]
    assert (len(doubled), launches()) == (17, 0)
    assert doubled.tolist() == list(range(0, 100, 6))


@pytest.mark.parametrize(
    ("strides", "words"), [((16,), "covers bytes 8 to 80"), ((-8,), "bytes -24"), ((4,), "whole")]
)
def test_strides_must_stay_among_the_elements(strides, words):
    with pytest.raises(ValueError, match=words):
        lazuli.lib.stride_tricks.as_strided(lazuli.arange(9)[1:], (5,), strides)


def test_released_arrays_give_back_their_memory():
    before = lazuli.counters()["device_bytes"]
    x = lazuli.asarray(numpy.ones(1000))
    results = [x[lazuli.argmax(x), ...], x[[1, 2]], x.T, lazuli.concatenate([x, x]), x[x > 0]]
    lazuli.evaluate(results)
    with pytest.raises(TypeError):
        lazuli.stack([x, object()])
    del x, results
    assert lazuli.counters()["device_bytes"] <= before + 1


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_clone_is_an_array_of_its_own(clone):
    x = lazuli.arange(4, dtype=lazuli.int8)[::-1]
    twin = clone(x)
    twin[0] = 9
    assert (twin.dtype, twin.tolist(), x.tolist()) == (numpy.int8, [9, 2, 1, 0], [3, 2, 1, 0])


@pytest.mark.parametrize(
    "text",
    [
        "x + f",
        "x[12]",
        "x[0, 0]",
        "x[1.5]",
        "x[f]",
        "np.matmul(f, f, out=m[0, 0, 0, ...])",
        "x.reshape()",
        "x.reshape(5, -1)",
        "x @ f",
        "x[f > 0]",
        "x.sum(axis=1)",
        "np.sum(x, unheard_of=1)",
        "m += 0.5",
        "f += m",
        "x + 'a'",
        "bool(x)",
        "len(x[0])",
        "np.zeros(2, np.uint8) + 300",
        "np.broadcast_to(f, (2, 3))[0] = 1",
        "np.asarray([1], copy=False)",
        "m.T.reshape(-1, copy=False)",
        "np.linalg.inv(np.zeros((2, 2))).tolist()",
        "x[[12]].tolist()",
    ],
)
def test_an_error_is_of_numpys_kind(text):
    with pytest.raises(Exception) as theirs:
        variables(text, numpy)
    public = next(kind for kind in theirs.type.__mro__ if "._" not in kind.__module__)
    with pytest.raises(public):
        variables(text, lazuli)


def test_a_failed_write_changes_nothing():
    x = lazuli.arange(3)
    with pytest.raises(ValueError, match="shape"):
        x[:2] = [1, 2, 3]
    assert x.tolist() == [0, 1, 2]


def test_a_fault_that_a_kernel_finds_names_the_line_that_made_it():
    scope = {"x": lazuli.arange(3)}
    exec(compile("\ny = x[x + 5]", "model.py", "exec"), scope)
    with pytest.raises(IndexError, match=r"model\.py:2: .*out of range"):
        print(scope["y"])
