"""Random numbers: their bits against a reference Philox, and their distributions with SciPy."""

import numpy as np
import pytest
from harness import LazuliError, assert_same
from philox_reference import philox
from scipy import stats

KEY = 0xDEADBEEF_01234567
COUNT = 200_000
# The keys are fixed, so a test that passes always does.
UNLIKELY = 1e-3


def draw(position, key, use=0):
    words = philox(use << 64 | position, key)
    return words[1] << 32 | words[0]


def test_the_reference_gives_the_known_answers_of_random123():
    assert philox(0, 0) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert philox(2**128 - 1, 2**64 - 1) == [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]
    digits_of_pi = philox(0x03707344_13198A2E_85A308D3_243F6A88, 0x299F31D0_A4093822)
    assert digits_of_pi == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]


@pytest.mark.parametrize("key", [0, KEY, 2**64 - 1])
def test_bits_are_philox_of_the_flat_position(each_form, key):
    want = np.array([draw(position, key) for position in range(7 * 37)], np.uint64)
    assert_same(each_form.value("random.bits((7, 37), uint64, key=k)", k=key), want.reshape(7, 37))


def test_positions_beyond_32_bits(cx):
    want = np.array([draw(2**40 - 3 + i, KEY) for i in range(3)], np.uint64)
    assert_same(cx.value("random.bits(n, uint64, key=k)[-3:]", n=2**40, k=KEY), want)


def test_subkeys_are_philox_too(cx):
    got = cx.value("random.bits(1, uint64, key=random.subkey(k, i))", k=KEY, i=2**33 + 5)
    assert int(got[0]) == draw(0, draw(2**33 + 5, KEY, use=2))


@pytest.mark.parametrize(("dtype", "bits"), [("float16", 11), ("float32", 24), ("float64", 53)])
def test_uniform_is_the_top_bits(cx, dtype, bits):
    want = np.array([(draw(i, KEY) >> 64 - bits) / 2**bits for i in range(99)], dtype)
    assert_same(cx.value(f"random.uniform(0, 1, 99, key=k, dtype={dtype})", k=KEY), want, 0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [
        ("bool", 0, 2),
        ("int8", -128, 128),
        ("uint32", 0, 2**32),
        ("int64", -7, -6),
        ("int64", -5, 2**32),
        ("int64", -(2**63), 2**63),
        ("uint64", 5, 2**64 - 1),
        ("uint64", 2**63, 2**63 + 3 * 2**61),
    ],
)
def test_integers_scale_a_fraction_exactly(cx, dtype, low, high):
    span = high - low
    fractions = (draw(i, KEY) << 64 | (draw(i, KEY, 1) if span > 2**32 else 0) for i in range(500))
    want = np.array([low + (fraction * span >> 128) for fraction in fractions], dtype)
    got = cx.value(f"random.integers(a, b, 500, {dtype}, key=k)", a=low, b=high, k=KEY)
    assert_same(got, want)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_distributions(cx, dtype):
    options = f"{COUNT}, dtype={dtype}, key"
    result = cx.run(
        f"y = random.uniform(-2, 3, {options}=1); y2 = random.normal(5, 2, {options}=2)"
    )
    flat, bell = result["y"].astype(float), result["y2"].astype(float)
    assert stats.kstest(flat, stats.uniform(-2, 5).cdf).pvalue > UNLIKELY
    assert stats.kstest(bell, stats.norm(5, 2).cdf).pvalue > UNLIKELY
    assert stats.normaltest(bell).pvalue > UNLIKELY
    tails = int(np.count_nonzero(abs(bell - 5) > 6))
    assert stats.binomtest(tails, COUNT, 2 * stats.norm.sf(3)).pvalue > UNLIKELY
    for a, b in ((flat, bell), (flat[1:], flat[:-1]), (bell[1:], bell[:-1])):
        assert stats.pearsonr(a, b).pvalue > UNLIKELY


@pytest.mark.parametrize("span", [6, 3 * 2**62])
def test_integers_are_even(cx, span):
    """With 64 bits, the long span would favour a third of the values two to one."""
    values = cx.value(f"random.integers(0, n, {COUNT}, uint64, key=3)", n=span)
    for classes in (values % 3, values // (span // 6)):
        assert stats.chisquare(np.bincount(classes.astype(int))).pvalue > UNLIKELY


def test_parameters_broadcast(cx):
    mean, spread = np.array([[-100], [100]], np.float32), np.array([0, 1, 2], np.float32)
    program = "random.normal(m, s, (2, 3), key=4, dtype=float32)"
    unit = cx.value(program, m=0, s=1)
    assert_same(cx.value(program, m=mean, s=spread), mean + spread * unit)


@pytest.mark.compiled
def test_numbers_are_made_in_the_kernel_that_uses_them(cx):
    made = "random.uniform(0, 1, (40, 50), key=k, dtype=float32)"
    stored = cx.value(made, k=5)
    fused = cx.run(f"y = max({made}.T[::-2], axis=1)", {"k": 5})
    assert_same(fused["y"], stored.T[::-2].max(axis=1), 0)
    assert fused.launches == 1
    again = cx.run(f"y = max({made}.T[::-2], axis=1)", {"k": 6})
    assert (again.builds, again.loads) == (0, 0)
    assert not np.array_equal(again["y"], fused["y"])


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("random.uniform(0, 1, 3, key=1, dtype=int32)", "real float type"),
        ("random.uniform(zeros(4), 1, 3, key=1)", "does not broadcast"),
        ("random.normal(0, -1, 3, key=1)", "deviation is negative"),
        ("random.normal(1j, 1, 3, key=1)", "must be real"),
        ("random.integers(3, 3, 3, key=1)", "less than high"),
        ("random.integers(0, 257, 3, uint8, key=1)", "uint8 does not hold"),
        ("random.integers(-1, 5, 3, uint64, key=1)", "uint64 does not hold"),
        ("random.integers(0, 3, 3, bool, key=1)", "bool does not hold"),
        ("random.integers(0, 2.5, 3, key=1)", "whole numbers"),
        ("random.bits(3, float32, key=1)", "integer type"),
    ],
)
def test_mistakes_are_named(cx, program, message):
    with pytest.raises(LazuliError, match=message):
        cx.value(program)
