"""Calls that write into an array of the caller's, which may be a view of another."""

import ctypes as ct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from af_abi import DIFF_TYPE, F32, SIZE, SPAN, refuses
from harness import assert_same, sample
from scipy import linalg

NONE, NEAREST, LINEAR = 0, 0, 1
EYE = np.eye(2, dtype="f4")
BASE, PART = sample("float32", (5, 4)), sample("float32", (2, 2), 1)
MIDDLE, PLACE = [(1, 2, 1), (2, 3, 1)], np.s_[1:3, 2:4]


def gemm(af, target, values, beta=0):
    one, kept = np.float32([1]), np.float32([beta])
    eye = np.eye(len(values), dtype="f4")
    af.gemm(ct.byref(target.pointer), NONE, NONE, one.ctypes, eye, values, kept.ctypes)


def with_part(whole, place, values):
    changed = whole.copy()
    changed[place] = values
    return changed


def expect(af, *pairs):
    values = af.together([handle for handle, _ in pairs])
    for index, (got, (_, want)) in enumerate(zip(values, pairs, strict=True)):
        assert_same(got, want, label=f"result {index}")


ROWS, COLUMNS = np.indices((2, 2), "f4")
WRITERS = {
    "approx1_v2": (PART, ROWS, LINEAR, 0),
    "approx1_uniform_v2": (PART, 2 * COLUMNS + 1, 1, 1, 2, LINEAR, 0),
    "approx2_v2": (PART, ROWS, COLUMNS, LINEAR, 0),
    "approx2_uniform_v2": (PART, ROWS + 1, 0, 1, 1, COLUMNS, 1, 0, 1, LINEAR, 0),
    "transform_v2": (PART, np.eye(3, 2, dtype="f4"), 2, 2, NEAREST, True),
}


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("name", [*WRITERS, "gemm"])
def test_a_write_to_a_view_reaches_the_array_and_nothing_made_earlier(af, name):
    base = af.array(BASE)
    view = af.index(base, 2, MIDDLE)
    earlier = [base + 0, af.retain_array(base), af.copy_array(base), af.index(base, 2, [SPAN] * 2)]
    before = view.pointer.value
    if name == "gemm":
        gemm(af, view, PART)
    else:
        af.call(name, ct.byref(view.pointer), *WRITERS[name])
    assert view.pointer.value == before
    expect(af, (view, PART), (base, with_part(BASE, PLACE, PART)), *((h, BASE) for h in earlier))


def test_writes_to_several_views_add_up(af):
    base = af.constant(1, 2, [5, 4], F32)
    places = {(0, 1, 1): np.s_[0:2], (1, 2, 1): np.s_[1:3], (4, 0, -4): np.s_[::-4]}
    views = [af.index_gen(base, 2, [rows, (0, 2, 2)]) for rows in places]
    want = np.ones((5, 4), "f4")
    for view, rows in zip(views, places.values(), strict=True):
        gemm(af, view, PART, beta=2)
        want[rows, ::2] = PART + 2 * want[rows, ::2]
    expect(af, (base + 0, want))


def test_views_of_views_and_of_released_ones(af):
    base = af.array(BASE)
    columns = af.index(base, 2, [SPAN, (2, 3, 1)])
    inner = af.retain_array(af.index(columns, 2, [(1, 2, 1), SPAN]))
    gemm(af, inner, PART)
    want = with_part(BASE, PLACE, PART)
    expect(af, (base, want), (columns, want[:, 2:]))
    gemm(af, af.moddims(af.index(af.flat(base), 1, [(0, 3, 1)]), 2, [2, 2]), PART)
    want[:4, 0] = PART.ravel("F")
    pages = af.reorder(af.moddims(base, 3, [5, 2, 2]), 0, 2, 1, 3)
    gemm(af, af.index(pages, 3, [(3, 4, 1), SPAN, (1, 1, 1)]), PART)
    want[3:, 1::2] = PART
    expect(af, (base, want))
    del base
    gemm(af, inner, EYE)
    expect(af, (columns, with_part(BASE, PLACE, EYE)[:, 2:]))


def test_copies_are_not_views(af):
    base = af.array(PART)
    assigned, locked = (af.index(base, 2, [SPAN, SPAN]) for _ in range(2))
    af.write_array(assigned, EYE.ctypes, EYE.nbytes, 1)
    af.lock_array(locked)
    copies = [assigned, locked, af.lookup(base, np.uint32([0, 1]), 0), af.reorder(base, 1, 0, 2, 3)]
    copies += [af.copy_array(af.index(base, 2, [SPAN, SPAN])), af.moddims(base, 2, [2, 2])]
    for copy in copies:
        gemm(af, copy, 2 * EYE)
    af.unlock_array(locked)
    expect(af, (base, PART), *((copy, 2 * EYE) for copy in copies))


def test_a_view_of_a_locked_array_writes_its_buffer(af):
    base = af.array(BASE)
    memory = af.get_device_ptr(base)
    gemm(af, af.index(base, 2, MIDDLE), PART)
    assert af.get_device_ptr(base) == memory
    af.unlock_array(base)
    expect(af, (base, with_part(BASE, PLACE, PART)))


def test_a_refused_write_changes_nothing(af):
    base = af.array(BASE)
    view = af.index(base, 2, MIDDLE)
    refuses(SIZE, af.approx1_v2, ct.byref(view.pointer), BASE, ROWS[:, 0], LINEAR, 0)
    doubles = PART.astype("f8"), ROWS.astype("f8")
    refuses(DIFF_TYPE, af.approx1_v2, ct.byref(view.pointer), *doubles, LINEAR, 0)
    expect(af, (base, BASE), (view, BASE[PLACE]))


def test_threads_write_different_views_of_one_array(af):
    base = af.constant(0, 2, [2, 8], F32)

    def accumulate(number):
        view = af.index(base, 2, [SPAN, (2 * number, 2 * number + 1, 1)])
        for _ in range(2):
            gemm(af, view, PART, beta=1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accumulate, range(4)))
    expect(af, (base, np.tile(2 * PART, 4)))


SQUARE = np.complex64([[4, 1 - 1j], [1 + 1j, 3]])
IN_PLACE = {
    "fft_inplace": ((1,), np.fft.fft(SQUARE, axis=0)),
    "ifft2_inplace": ((0.25,), np.fft.ifft2(SQUARE)),
    "transpose_inplace": ((False,), SQUARE.T),
    "lu_inplace": ((True,), linalg.lu_factor(SQUARE)[0]),
    "qr_inplace": ((), linalg.qr(SQUARE, mode="raw")[0][0]),
    "cholesky_inplace": ((True,), linalg.cholesky(SQUARE) + np.tril(SQUARE, -1)),
}


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("name", IN_PLACE)
def test_calls_in_place_reach_the_array_unless_arrayfires_view_is_a_copy(af, name):
    arguments, want = IN_PLACE[name]
    whole = with_part(BASE.astype("c8"), PLACE, SQUARE)
    base, upturned = af.array(whole), af.array(whole[::-1])
    pending = base + 0
    views = af.index(base, 2, MIDDLE), af.index(upturned, 2, [(3, 2, -1), MIDDLE[1]])
    for view in views:
        af.call(name, view, *arguments)
    changed = (base, with_part(whole, PLACE, want))
    expect(af, changed, (pending, whole), (upturned, whole[::-1]), *((v, want) for v in views))


def test_assignments_change_only_the_view(af):
    base, zeros = af.array(BASE), 0 * EYE
    views = [af.index(base, 2, MIDDLE) for _ in range(3)]
    af.write_array(views[0], zeros.ctypes, zeros.nbytes, 1)
    af.replace(views[1], zeros > 0, zeros)
    af.assign_seq(ct.byref(views[2].pointer), views[2], 2, [SPAN, SPAN], zeros)
    expect(af, (base, BASE), *((view, zeros) for view in views))
