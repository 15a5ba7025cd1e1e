"""ArrayFire's b8 is C's char: it holds any byte, which sums and masks take as true or false."""

import numpy as np
import pytest
from af_abi import ARG, B8, DIFF_TYPE, F32, S8, SPAN, TYPE, refuses
from numpy.testing import assert_array_equal

CHARS = np.int8([[0, 5], [-3, 1], [2, 0]])
MASK = np.bool_([[1, 0], [0, 0], [1, 1]])
HOST = 1


def b8_of(af, chars):
    return af.array(chars.view(bool))


def check(af, *pairs, kind=B8):
    for number, (handle, want) in enumerate(pairs):
        assert af.get_type(handle) == kind, number
        assert_array_equal(handle.numpy().view("i1"), want, f"pair {number}")


@pytest.fixture
def x(af):
    return b8_of(af, CHARS)


def test_arithmetic_on_masks_counts(af):
    sign, want = af.sub(MASK, ~MASK, False), np.where(MASK, 1, -1)
    check(af, (sign, want), (af.add(MASK, MASK, False), 2 * MASK))
    check(af, (af.array(MASK) * 100, 100 * MASK), (af.diff1(MASK, 0), np.diff(1 * MASK, axis=0)))
    assert_array_equal(af.cast(sign, F32).numpy(), want)
    assert (af.is_bool(sign), af.is_integer(sign)) == (True, False)


def test_moving_elements_keeps_their_bytes(af, x, tmp_path):
    af.save_array("x", x, tmp_path / "x.af", False)
    check(
        af,
        (af.read_array_key(tmp_path / "x.af", "x"), CHARS),
        (af.retain_array(af.copy_array(x)), CHARS),
        (af.join(1, MASK, af.flip(x, 0)), np.hstack([MASK, CHARS[::-1]])),
        (af.select(np.int8(MASK), MASK, x), np.where(MASK, 1, CHARS)),
        (af.select_scalar_r(MASK, MASK, 7), np.where(MASK, 1, 7)),
        (af.lookup(x, np.int8([2, 0]), 0), CHARS[[2, 0]]),
        (af.assign_seq(MASK, 2, [SPAN, SPAN], x), CHARS),
        (af.assign_seq(x, 2, [SPAN, SPAN], CHARS), CHARS != 0),
    )


def test_a_handle_stays_b8_when_written_or_locked(af, x):
    mask, data = af.array([0, 1, 0], bool), np.int8([9])
    af.write_array(mask, data.ctypes.data, 1, HOST)
    af.lock_array(x)
    af.unlock_array(x)
    locked = af.array(MASK)
    af.lock_array(locked)
    af.replace(locked, MASK, x)
    assert af.is_locked_array(locked)
    af.unlock_array(locked)
    check(af, (mask, [9, 1, 0]), (x, CHARS), (locked, MASK | (CHARS != 0)))


def test_reductions_see_only_truth(af, x):
    truths = CHARS != 0
    assert af.sum_all(x)[0] == truths.sum()
    assert_array_equal(af.accum(x, 0).numpy(), truths.cumsum(0))
    check(af, (af.min(x, 1), truths.min(1)), (af.cast(x, B8), truths))


def test_s8_stays_apart(af, x):
    keys, values = af.sort_by_key(x, CHARS, 0, True)
    check(af, (keys, np.sort(CHARS, 0)))
    check(
        af,
        (values, np.sort(CHARS, 0)),
        (af.cast(x, S8), CHARS),
        (af.add(x, CHARS, False), 2 * CHARS),
        (af.select(x, CHARS, CHARS), CHARS),
        (af.assign_seq(CHARS, 2, [SPAN, SPAN], x), CHARS),
        kind=S8,
    )
    refuses(TYPE, af.lookup, CHARS, x, 0)
    refuses(ARG, af.join, 0, MASK, CHARS)
    refuses(DIFF_TYPE, af.select, MASK, MASK, CHARS)
