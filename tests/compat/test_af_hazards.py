"""Situations in which lazy libraries have given wrong values, crashed or stalled."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from af_abi import F32, F64, INVALID_ARRAY, S32, S64, SPAN, U8, Refused
from numpy.testing import assert_allclose, assert_array_equal


def holds(handle, values):
    assert_array_equal(handle.numpy(), values)


def test_the_same_operations_wired_differently(af):
    a, b, c = (af.array([value], "f4") for value in (3, 5, 2))
    for last, want in ((c, 35), (b, 32)):
        holds((a + b) * (a + c) - (a + last), [want])


def test_the_same_graph_with_another_inner_type(af):
    x, n = af.array([200.75, 3.5], "f4"), af.array([300, 5], "i4")
    holds(af.cast(af.cast(x, S32), F64), [200, 3])
    holds(af.cast(af.cast(x, F64) * 1, F64), [200.75, 3.5])
    holds(af.cast(af.cast(n, S64), F64), [300, 5])
    holds(af.cast(af.cast(n, U8), F64), [44, 5])


def test_a_cast_there_and_back_rounds(af):
    holds(af.cast(af.cast(af.array([2**24], "i4") + 1, F32), S32), [2**24])


def test_a_pending_value_beside_its_transpose(af):
    line = af.range(1, [5], 0, F32) * 0.5 - 1
    x, y = af.tile(line, 1, 5, 1, 1), af.tile(af.transpose(line, False), 5, 1, 1, 1)
    squares = np.linspace(-1, 1, 5) ** 2
    assert_allclose((x * x + y * y).numpy(), squares[:, None] + squares)


def test_a_pending_value_does_not_see_a_later_assignment(af):
    x = af.array([1, 2], "f4")
    pending = x + 10
    x = af.assign_seq(x, 1, [(0, 0, 1)], np.float32([9]))
    holds(x, [9, 2])
    holds(pending, [11, 12])


def test_an_assignment_that_overlaps_its_source(af):
    x = af.array(np.arange(100_000), "f4")
    x = af.assign_seq(x, 1, [(1, -1, 1)], af.index(x, 1, [(0, -2, 1)]))
    holds(x, np.maximum(np.arange(100_000) - 1, 0))


def test_a_stepped_range_beside_an_index_array(af):
    row = np.float32([np.arange(10)])
    holds(af.index_gen(row, 2, [np.uint32([0]), (0, 9, 2)]), [[0, 2, 4, 6, 8]])


def test_an_integer_power_is_exact(af):
    holds(af.pow(np.int64([3, -5]), np.int64([39, 2]), False), [3**39, 25])


def test_a_negative_power_of_an_integer_rounds_toward_zero(af):
    bases, exponents = np.int64([2, 0, 1, -1, -1]), np.int64([-1, -2, -5, -3, -4])
    holds(af.pow(bases, exponents, False), [0, 0, 1, -1, 1])


def test_integer_division_never_traps(af):
    x, y = np.int32([-5, 4, -(2**31)]), np.int32([0, 0, -1])
    left, quotient = af.together([af.mod(x, y, False), af.div(x, y, False)])
    assert (list(left), list(quotient)) == ([0, 0, 0], [0, 0, -(2**31)])


@pytest.mark.long
def test_thousands_of_operands(af):
    terms = [af.array(np.full(4, k), "f4") for k in range(1, 2001)]
    while len(terms) > 1:
        terms = [sum(terms[k + 1 : k + 2], terms[k]) for k in range(0, len(terms), 2)]
    holds(terms[0], [2001000] * 4)


@pytest.mark.slow_sanitized
def test_a_long_loop_without_eval(af):
    ones = af.array(np.ones((10, 10)))
    u = v = af.constant(0, 1, [10], F64)
    for _ in range(20_000):
        u = u + af.sum(ones, 1)
        v = v + u
    holds(v, [10 * 20_000 * 20_001 // 2] * 10)


def test_outputs_of_different_shapes_and_types(af):
    p, q = af.together([af.array([1, 2], "f4") * 2, af.array([[1, 2], [3, 4]], "i4") + 1])
    assert (p.tolist(), q.tolist()) == ([2, 4], [[2, 3], [4, 5]])


@pytest.mark.long
def test_more_than_two_billion_elements(af):
    ones = af.constant(1, 1, [2**31 + 8], U8)
    af.eval(ones)
    assert af.sum_all(ones)[0] == 2**31 + 8
    del ones
    af.device_gc()


def test_threads_share_a_cold_kernel(af):
    x = af.array(np.ones(1000), "i2")

    def add_often(k):
        return all(((x + k).numpy() == 1 + k).all() for _ in range(200))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(add_often, range(8)))


def test_a_released_handle_is_refused(af):
    x = af.array([1, 2], "f4")
    assert af.c.af_release_array(x.pointer) == 0
    successor = af.array([3, 4], "f4")
    with pytest.raises(Refused, match=f"{INVALID_ARRAY}: af_index: .*released"):
        af.index(x, 1, [SPAN])
    assert af.c.af_release_array(x.pointer) == INVALID_ARRAY
    holds(successor, [3, 4])
