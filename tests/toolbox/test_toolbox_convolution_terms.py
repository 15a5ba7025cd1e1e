"""Each result of a convolution depends only on its own terms, whichever method `auto` takes."""

import numpy as np
import pytest
from harness import assert_same, sample
from scipy import ndimage, signal

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Long enough for the FFT. Tests share these sizes, and so their kernels.
LENGTH, TAPS = 70000, 2000
FFT_LAUNCHES = 12  # the least that three transforms and their checks take


def normal(dtype, shape, seed=0):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def changed(x, values):
    x = x.copy()
    for place, value in values.items():
        x[place] = value
    return x


def wide(x):
    return x.astype(np.promote_types(x.dtype, "f8"))


def terms_sum(x, w, mode="full"):
    """The convolution by its definition, with no padding."""
    full = np.zeros(np.add(x.shape, w.shape) - 1)
    for tap in np.ndindex(w.shape):
        full[tuple(slice(k, k + n) for k, n in zip(tap, x.shape, strict=True))] += w[tap] * x
    if mode == "full":
        return full
    starts = np.subtract(w.shape, 1) // (2 if mode == "same" else 1)
    extents = x.shape if mode == "same" else x.shape - starts
    return full[tuple(map(slice, starts, starts + extents))]


def assert_own_terms(got, reference, x, w, label=""):
    """Each error must be small beside the magnitudes of that result's terms alone."""
    want, sizes = reference(wide(x), wide(w)), reference(abs(wide(x)), abs(wide(w)))
    finite = np.isfinite(want)
    assert (got.dtype, got.shape) == (x.dtype, want.shape), label
    np.testing.assert_array_equal(np.isfinite(got), finite, label)
    if x.dtype.kind == "f":
        np.testing.assert_array_equal(got[~finite], want[~finite], label)
    kind = np.finfo(x.dtype)
    allowed = (4 if kind.bits == 32 else 1000) * (kind.eps * sizes + kind.smallest_subnormal)
    assert (abs(got - want) <= allowed)[finite].all(), label


def by_fft(tb, program, x, w):
    result = tb.run(f"y = {program}", {"x": x, "w": w})
    assert result.launches >= FFT_LAUNCHES
    return result["y"]


def hard_pairs(dtype):
    x, w = normal(dtype, LENGTH), normal(dtype, TAPS, 1)
    time, lag = np.arange(LENGTH), np.arange(TAPS)
    huge = np.finfo(dtype).max / 1e6
    holes = {100: np.inf, 1500: -np.inf, 9000: np.nan, 20000: huge, 30000: 1e9, -1: np.nan}
    pairs = {
        "ordinary": (x, w),
        "outliers": (changed(x, holes), changed(abs(w), {7: 0})),
        "outlying weights": (changed(x, {5: 1e20}), changed(w, {0: np.inf, 1900: 1e15})),
        "a NaN weight": (x, changed(w, {1000: np.nan})),
        "a step": (np.where(time < LENGTH / 2, 1e12, 1.1), w),
        "tails": (np.exp(-time / 900), np.exp(-(((lag - 1000) / 100) ** 2))),
        "an impulse": (changed(0 * x, {777: 0.3}), w),
        "opposed tones": (np.full(LENGTH, 0.1), 0.3 * (-1.0) ** lag),
        "huge by tiny": (x * huge, w / huge),
        "zeros": (0 * x, w),
    }
    return {name: (a.astype(dtype), b.astype(dtype)) for name, (a, b) in pairs.items()}


@pytest.mark.parametrize(
    "dtype", ["f4", *(pytest.param(t, marks=pytest.mark.long) for t in ("f8", "c8", "c16"))]
)
def test_long_signals(tb_each_form, dtype):
    for name, (x, w) in hard_pairs(dtype).items():
        assert_own_terms(by_fft(tb_each_form, "convolve(x, w)", x, w), np.convolve, x, w, name)


@pytest.mark.long
def test_whole_numbers_stay_exact(tb):
    x, w = np.rint(999 * normal("f8", LENGTH)), np.rint(999 * normal("f8", TAPS, 1))
    for scale in (1, 2**19):
        got = by_fft(tb, "convolve(x, w)", x * scale, w)
        assert_same(got, np.convolve(x * scale, w), tolerance=0)


@pytest.mark.long
def test_long_causal_filters(tb):
    x, b = hard_pairs("f4")["outliers"]
    for program in ("fir(x, w)", "iir(x, w, [1])"):
        got = by_fft(tb, program, x, b)
        assert_own_terms(got, lambda x, w: np.convolve(x, w)[:LENGTH], x, b, program)


@pytest.mark.long
@pytest.mark.parametrize(
    ("shape", "window", "mode", "border"),
    [
        ((300, 310), (41, 42), "full", "constant"),
        ((300, 310), (41, 42), "same", "wrap"),
        ((50, 45, 48), (12, 13, 14), "same", "constant"),
        ((5000, 40), (1001, 1), "valid", "constant"),
    ],
)
def test_images_and_volumes(tb_each_form, shape, window, mode, border):
    x, w = normal("f4", shape), normal("f4", window, 1)
    x[: shape[0] // 3] = 0
    x.flat[[x.size // 2 + 7, x.size - 1, x.size - 5000]] = np.nan, 1e30, np.inf

    def reference(x, w):
        if border == "constant":
            return terms_sum(x, w, mode)
        return terms_sum(np.pad(x, [(k // 2, (k - 1) // 2) for k in window], border), w, "valid")

    got = by_fft(tb_each_form, f"convolve(x, w, '{mode}', '{border}')", x, w)
    assert_own_terms(got, reference, x, w)


@pytest.mark.long
def test_each_member_of_a_batch_is_judged_alone(tb):
    x, w = normal("f4", (2, 1, 12000)), normal("f4", (1, 3, TAPS), 1)
    x[0] *= 1e20
    x[1, 0, 6000] = np.nan
    w[0, 1] *= 1e-20

    def reference(x, w):
        return np.array([[np.correlate(a[0], b, "full") for b in w[0]] for a in x])

    assert_own_terms(by_fft(tb, "correlate(x, w, 'full', axes=2)", x, w), reference, x, w)


@pytest.mark.long
def test_a_wide_gaussian_keeps_a_nan_within_its_reach(tb):
    x = changed(abs(normal("f4", 200000)), {50000: np.nan, 150000: 1e20})
    got, want = by_fft(tb, "gaussian_filter(x, 150)", x, x), ndimage.gaussian_filter(wide(x), 150)
    np.testing.assert_allclose(got, want, rtol=1e-5)


@pytest.mark.long
def test_more_terms_than_could_be_summed(tb):
    """2^42 of them, which `direct` refuses."""
    length, taps = 2**22, 2**20
    x = changed(np.ones(length, "f4"), {0: 1e30, 3 * taps + 9: np.nan})
    x[taps : 5 * taps // 2] = 0
    running = np.r_[np.zeros(taps), np.cumsum(x == 1), np.full(taps - 1, np.sum(x == 1))]
    want = running[taps:] - running[:-taps]
    want[:taps], want[3 * taps + 9 : 4 * taps + 9] = 1e30, np.nan
    got = by_fft(tb, "convolve(x, w)", x, np.ones(taps, "f4"))
    np.testing.assert_array_equal(got, want.astype("f4"))


# ---- Direct sums ----


def test_a_weight_past_the_border_is_no_term(tb_each_form):
    x, wanted = sample("float32", (9, 21)), {}
    weights = {"u": (2, 2), "v": (3, 4), "w": (10, 9)}
    weights = {name: sample("float32", shape) for name, shape in weights.items()}
    for name, w in weights.items():
        w[0, 0], w[-1, -1] = np.nan, np.inf
        wanted[f"convolve(x, {name})"] = terms_sum(x, w)
    wanted["fir(x[0], w[-1])"] = np.convolve(x[0], weights["w"][-1])[:21]
    tb_each_form.expect({"x": x, **weights}, wanted, "f4")


def test_feedback_has_no_terms_before_the_start(tb):
    x, a = sample("float64", 12), np.array([1, 0.5, 0.25, np.nan])
    tb.expect({"x": x, "a": a}, {"iir(x, [1], a)": signal.lfilter([1], a, x)})


@pytest.mark.compiled
def test_a_long_direct_sum_keeps_its_later_terms(tb):
    x, w = np.ones(102000, "f4"), np.full(100000, 0.1, "f4")
    wanted = {
        "correlate(x, w, method='direct')": np.full(2001, 10000),
        "correlate(x[:100000], w)": [10000],
    }
    tb.expect({"x": x, "w": w}, wanted, "f4", tolerance=1e-5)


# ---- NumPy's own ----


def test_numpys_modes_and_swapped_lengths(tb):
    inputs = {"a": sample("complex64", 4), "v": sample("complex64", 9, 1)}
    calls = [
        f"np.{name}({pair}{mode})"
        for name in ("convolve", "correlate")
        for pair, modes in (("a, v", ("", ", 'same'", ", 0", ", 2")), ("v, a", (", mode='same'",)))
        for mode in modes
    ]
    tb.check("\n".join(f"y{k} = {call}" for k, call in enumerate(calls)), inputs)


def test_numpys_types(tb):
    inputs = {t: sample(t, 12) for t in ("i1", "u1", "u8", "f2", "f8")}
    inputs["u8"] *= np.uint64(0x0123456789ABCDEF)
    pairs = ("i1, i1", "i1, u1", "u8, u8", "i1 > 60, u1 > 90", "f2, f2", "i1, f8", "[1, 2], 3")
    tb.check("\n".join(f"y{k} = np.convolve({pair})" for k, pair in enumerate(pairs)), inputs)


@pytest.mark.compiled
def test_long_integers_are_exact(tb):
    random = np.random.default_rng(0)
    small, w = random.integers(-999, 999, LENGTH), random.integers(-999, 999, TAPS)
    for x in (small, changed(small, {9: 2**62 + 1}), small * (2**50 + 1)):
        assert_same(by_fft(tb, "np.convolve(x, w)", x, w), np.convolve(x, w))


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("np.convolve(x[None], x)", "SHAPE", "1-D"),
        ("np.correlate(x, 2)", "SHAPE", "1-D"),
        ("np.convolve(x[:0], x)", "SHAPE", "empty"),
        ("np.convolve(x, x, 3)", "ARGUMENT", "mode"),
    ],
)
def test_numpys_refusals(tb, expression, status, words):
    tb.refuses({"x": sample("float32", 5)}, expression, status, words)
