"""Views against NumPy: values, types, errors and fusion."""

import itertools

import numpy as np
import pytest
from harness import DTYPES, sample
from shape_checks import check_each, check_refused, check_types, numbered

ARRAYS = {
    "v": numbered(7),
    "m": numbered(4, 6),
    "x": numbered(3, 4, 5),
    "u": numbered(1, 3, 1),
    "s": numbered(),
    "none": numbered(0, 3),
    "deep": numbered(2, 1, 2, 3, 1, 2, 2, 3),
}
HUGE = 2**63 - 1


def test_shapes_and_orders(cx):
    expressions = [
        *("reshape(x, (5, -1))", "reshape(x.T, (2, -1, 3))", "ravel(m.T)", "reshape(s, (1, 1))"),
        *("squeeze(u)", "squeeze(u, axis=-1)", "expand_dims(m, (0, -1))", "expand_dims(s, 0)"),
        *("broadcast_to(u, (2, 2, 3, 4))", "transpose(x, (1, -1, 0))", "deep.T", "s.T"),
        *("swapaxes(x, 0, -1)", "swapaxes(x, 1, -2)", "moveaxis(x, 0, -1)", "flip(deep)"),
        *("moveaxis(deep, (0, 3), (-1, 1))", "flip(x, axis=(0, 2))", "flip(s)", "roll(s, 3)"),
        *("roll(m, 5)", "roll(m, -13, axis=1)", "roll(m, 4, axis=0)", "roll(m, (1, 2))"),
        *("roll(x, (1, -2), axis=(0, 2))", "roll(x, 2, axis=(1, 2))", "roll(v, (1, 2), (0, 0))"),
        *(f"roll(v, {HUGE})", f"roll(v, {-HUGE})", "roll(none, 1, axis=0)", "reshape(none, -1)"),
    ]
    check_each(cx, expressions, **ARRAYS)


def test_tile_and_repeat(cx):
    expressions = [
        *("tile(v, 3)", "tile(m, (2, 1, 3))", "tile(u, (2, 2))", "tile(s, 4)", "tile(m, (0, 2))"),
        *("tile(deep, (2, 1))", "repeat(m, 2)", "repeat(x, 3, axis=1)", "repeat(s, 2)"),
        *("repeat(deep, 2, axis=3)", "repeat(m, 0, axis=0)", "repeat(none, 2, axis=1)"),
        *("repeat(m, counts, axis=1)", "repeat(m, counts * 0, axis=1)", "repeat(v, counts[2:3])"),
    ]
    check_each(cx, expressions, counts=np.array([0, 0, 3, 1, 2, 0], "uint8"), **ARRAYS)


@pytest.mark.parametrize("mode", ("constant", "edge", "symmetric", "reflect", "wrap"))
def test_pad(cx, mode):
    cases = ("v, 2", "v, (30, 17)", "v[:2], (5, 6)", "u, 2", "m, ((0, 9), (3, 0))", "x, 0")
    cases += ("none, ((0, 0), (1, 1))", "deep, (0, 1)")
    check_each(cx, [f'pad({case}, mode="{mode}")' for case in cases], **ARRAYS)


def test_pad_with_a_constant(cx):
    expressions = ["pad(m, 1, constant_values=-3)", "pad(none, 1, constant_values=7)"]
    check_each(cx, [*expressions, "pad(v, 2, constant_values=s)"], **ARRAYS)


def test_joining(cx):
    expressions = [
        *("concatenate((m, m * 2, m[:1]))", "concatenate((m[:, :1], m, m[:, :0]), axis=-1)"),
        *("concatenate((x, v, s), axis=None)", "concatenate((none, none))", "concatenate((m,))"),
        *("stack((m, -m, m + 1), axis=1)", "stack((s, s + 1))", "stack((v,), axis=-1)"),
        *("concatenate((deep, -deep), axis=4)", "stack((none, none), axis=2)"),
    ]
    check_each(cx, expressions, **ARRAYS)


@pytest.mark.compiled
def test_joining_many_parts(cx):
    parts = ", ".join(f"m[:, {k % 3}:] * {k}" for k in range(2, 42))
    assert cx.check(f"concatenate(({parts}), axis=1)", ARRAYS).builds <= 6


def test_joined_types_are_numpys(cx):
    inputs = {f"a_{dtype}": np.ones(2, dtype) for dtype in DTYPES}
    trios = itertools.permutations(("a_int8", "a_uint8", "a_float16"))
    groups = [*itertools.product(inputs, repeat=2), *trios]
    check_types(cx, [f"concatenate(({', '.join(group)}))" for group in groups], inputs)


def test_neighbours_and_diagonals(cx):
    expressions = [
        *("diff(m * m)", "diff(x * x, n=2, axis=1)", "diff(v, n=0)", "diff(v, n=9)"),
        *("diff(v % 3 > 0)", "sliding_window_view(v, 3)", "sliding_window_view(m, (2, 6))"),
        *("sliding_window_view(x, 2, axis=1)", "sliding_window_view(v, (2, 3), axis=(0, 0))"),
        *("diagonal(m)", "diagonal(m, 3)", "diagonal(m, -2)", "diagonal(m, 6)", "tril(m)"),
        *("diagonal(x, 1, 2, 0)", "tril(x, -1)", "triu(m, 2)", "triu(v)", "tril(m > 3, 50)"),
    ]
    check_each(cx, expressions, **ARRAYS)


def test_offsets_far_outside(cx):
    m = ARRAYS["m"]
    program = f"y = tril(m, {HUGE}); y2 = triu(m, {HUGE}); y3 = diagonal(m, {-HUGE})"
    result = cx.run(program, {"m": m})
    assert (result["y"] == m).all()
    assert not result["y2"].any()
    assert result["y3"].shape == (0,)


@pytest.mark.parametrize(
    "program",
    (
        "reshape(transpose(sin(a))[::-2], (-1, 11)) + 1",
        "roll(a, 3, axis=0) - flip(a, axis=1) + tile(a[:11], (3, 1))",
        "pad(concatenate((a + 1, repeat(a, 2, axis=1)), axis=1), 2) * 3",
        "tril(stack((a, exp(a))))[:, 1:] + diff(a, axis=0)",
        'sum(sliding_window_view(pad(a, 1, mode="reflect"), (3, 3)), axis=(2, 3))',
    ),
)
def test_views_fuse_into_one_kernel(each_form, program):
    each_form.check(program, {"a": sample("float32", (33, 17))}, launches=1)


@pytest.mark.compiled
def test_new_sizes_and_offsets_build_nothing(cx):
    program = "tril(pad(concatenate((a, roll(a, {0}, axis=0))), {0}), {0})"
    cx.check(program.format(2), {"a": sample("float32", (101, 203))})
    assert cx.check(program.format(6), {"a": sample("float32", (109, 211))}).builds == 0


@pytest.mark.parametrize(
    ("program", "status", "words"),
    (
        ("reshape(m, (5, 5))", "SHAPE", "24 elements cannot take the shape [5, 5]"),
        ("reshape(m, (5, -1))", "SHAPE", "24 elements cannot take the shape [5, -1]"),
        ("reshape(none, (0, -1))", "SHAPE", "0 elements cannot take"),
        ("reshape(m, (-1, -1))", "SHAPE", "only one extent may be -1"),
        ("squeeze(u, axis=1)", "SHAPE", "axis 1 has extent 3, not 1"),
        ("expand_dims(deep, 0)", "LIMIT", "9 axes"),
        ("broadcast_to(m, (4, 5))", "SHAPE", "[4, 6] does not broadcast to [4, 5]"),
        ("transpose(x, (0, 1))", "SHAPE", "the array has 3 axes, and the list has 2"),
        ("transpose(m, (1, -1))", "SHAPE", "axis 1 is repeated"),
        ("swapaxes(m, 0, 2)", "SHAPE", "axis 2 is out of range"),
        ("moveaxis(x, (0, 1), 2)", "ARGUMENT", "2 axes cannot move to 1"),
        ("roll(x, (1, 2), axis=(0, 1, 2))", "ARGUMENT", "2 shifts do not match 3 axes"),
        ("tile(v, -1)", "ARGUMENT", "must not be negative"),
        (f"tile(v, {HUGE})", "LIMIT", "an axis would have more than"),
        (f"repeat(v, {HUGE})", "LIMIT", "an axis would have more than"),
        (f"repeat(v, astype(v, int64) * 0 + {HUGE // 2})", "LIMIT", "an axis would have more"),
        ("repeat(v, v - 2)", "ARGUMENT", "a count is -1"),
        ("repeat(m, v, axis=0)", "SHAPE", "[7] does not broadcast to [4]"),
        ("repeat(v, v * 0.5)", "TYPE", "counts must be integers"),
        ("pad(s, -2)", "ARGUMENT", "a width is -2"),
        ("pad(v, (1, -1))", "ARGUMENT", "a width is -1"),
        (f"pad(v, {HUGE})", "LIMIT", "an axis would have more than"),
        ('pad(none, 1, mode="edge")', "SHAPE", "axis 0 is empty"),
        ("concatenate((m, m.T))", "SHAPE", "[4, 6] and [6, 4] cannot be joined along axis 0"),
        ("concatenate((m, v))", "SHAPE", "cannot be joined"),
        ("concatenate((s, s))", "SHAPE", "a 0-d array has no axis to join along"),
        ("stack((v, v[1:]))", "SHAPE", "[7] and [6] must be equal"),
        ("stack((deep, deep))", "LIMIT", "9 axes"),
        ("diff(v, n=-1)", "ARGUMENT", "must not be negative"),
        ("sliding_window_view(v, 8)", "SHAPE", "does not fit"),
        ("sliding_window_view(m, 2)", "SHAPE", "an extent for each of 2 axes"),
        ("diagonal(v)", "SHAPE", "at least two axes"),
        ("diagonal(m, 0, 1, -1)", "SHAPE", "axis 1 is repeated"),
        ("tril(s)", "SHAPE", "at least one axis"),
    ),
)
def test_errors(cx, program, status, words):
    check_refused(cx, program, status, words, **ARRAYS)


def test_an_index_with_more_terms_than_a_sum_holds(cx):
    # Each is a shape, an order of its axes, and an axis to roll.
    shuffles = [
        ((2, 3, 3, 7, 2, 5, 5, 2), (4, 0, 3, 7, 2, 1, 6, 5), None),
        ((6, 21, 2, 5, 2, 5), (1, 5, 4, 2, 3, 0), 1),
        ((2, 5, 3, 3, 5, 7, 2, 2), (6, 5, 0, 4, 7, 3, 2, 1), 1),
        ((84, 150), (1, 0), None),
        ((15, 21, 4, 5, 2), (1, 2, 4, 0, 3), 1),
        ((210, 60), (1, 0), None),
        ((90, 140), (1, 0), None),
        ((21, 10, 6, 2, 5), (2, 4, 3, 1, 0), None),
        ((15, 21, 2, 5, 2, 2), (3, 1, 5, 2, 4, 0), 2),
        ((15, 6, 10, 14), (2, 1, 3, 0), None),
        ((2, 7, 2, 3, 2, 3, 5, 5), (4, 7, 0, 3, 2, 6, 1, 5), None),
    ]
    program = "v = x * 2\n"
    for shape, order, rolled in shuffles:
        program += f"v = transpose(reshape(v, {shape}), {order})\n"
        if rolled is not None:
            program += f"v = roll(v, 1, {rolled})\n"
    cx.check(program + "y = v + 1", {"x": numbered(12600)})
