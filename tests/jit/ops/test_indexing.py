"""Subscripts and assignment against NumPy."""

import itertools

import numpy as np
import pytest
from harness import sample
from shape_checks import check_each, check_refused, check_types, numbered

ARRAYS = {
    "v": numbered(7),
    "m": numbered(4, 6),
    "x": numbered(3, 4, 5),
    "s": numbered(),
    "none": numbered(0, 3),
    "deep": numbered(2, 1, 2, 3, 1, 2, 2, 3),
    "i": np.array([2, -1, 0, 2], "int32"),
    "j": np.array([[1], [0], [2]], "uint8"),
    "one": np.array(1),
    "nothing": np.zeros(0, "int64"),
    "rows": np.array([True, False, True, True]),
    "yes": np.array(True),
}
HUGE = 2**63 - 1


def test_every_slice_of_a_short_axis(cx):
    bounds = ("", -HUGE, -8, -7, -2, 0, 3, 6, 7, HUGE)
    steps = ("", 2, 7, HUGE, -1, -3, -HUGE)
    slices = [f"v[{a}:{b}:{step}]" for a, b, step in itertools.product(bounds, bounds, steps)]
    check_types(cx, slices, ARRAYS)
    for text in slices:
        cx.check(text, {"v": ARRAYS["v"]})


def test_integers_new_axes_and_ellipses(cx):
    expressions = [
        *("x[1]", "x[-1, 2, -5]", "x[..., 1]", "x[None, 1:, ..., None, ::-2]", "x[0, ..., 1, 2]"),
        *("s[...]", "s[None]", "deep[1, None, :, ::-1, 1:]", "none[:, 1]", "x[1:][::-1][0, 1::2]"),
    ]
    check_each(cx, expressions, **ARRAYS)


def test_result_shapes_follow_numpys_placement(cx):
    parts = (":", "1", "i", "j", "None", "...", "one")
    lists = [", ".join(group) for group in itertools.product(parts, repeat=4)]
    inputs = {**ARRAYS, "w": numbered(3, 5, 6, 7)}
    check_types(cx, [f"w[{text}]" for text in lists if text.count("...") < 2], inputs)


def test_integer_arrays(cx):
    expressions = [
        *("v[i]", "m[:, j]", "m[j, i]", "x[:, j, i]", "x[j, :, i]", "x[1, ::-1, i]", "x[:, 1, i]"),
        *("x[:, i, ..., i]", "x[None, i, None, i]", "x[one]", "x[1:, one, i]", "m[nothing]"),
        *("none[nothing]", "deep[..., i]", "deep[one, :, :, i]", "v[v[i] - 1]", "take(m, i)"),
        *("take(x, j, axis=-2)", "take(x, -2, axis=1)", "take_along_axis(m, i[:, None], axis=1)"),
        *("take_along_axis(m, j, axis=0)", "take_along_axis(m, i, axis=None)"),
        "take_along_axis(m[:1], j, axis=1)",
    ]
    check_each(cx, expressions, **ARRAYS)


def test_masks(cx):
    expressions = [
        *("m[m % 5 > 2]", "m[rows]", "x[:, rows, 1:]", "x[x[..., 0] > 20]", "m[m < 0]"),
        *("x[1, :, x[0, 0] > 2]", "m[rows, j]", "v[yes]", "v[~yes]", "s[yes]"),
    ]
    check_each(cx, expressions, **ARRAYS)


def assignments(*cases):
    return [f"$ = copy({case[0]}); ${case[1:]}" for case in cases]


def test_assignment_to_slices(cx):
    cases = assignments(
        *("v[2:5] = 0", "v[::-2] = i", "m[1] = v[1:]", "m[1:, None, ::2] = j[:, None]"),
        *("x[..., 2] = 2.9", "x[1, 2, 3] = s", "m[:] = v[None, None, 1:]", "v[5:2] = 1"),
        *("v[1:] = v[:-1]", "v[::-1] = v", "s[...] = 4", "m[1:3, 1:] += 100"),
    )
    check_each(cx, cases, **ARRAYS)


def test_assignment_to_masks(cx):
    cases = assignments(
        *("m[m > 9] = -1", "m[rows] = v[1:]", "x[1:, rows, ::2] = 0", "v[yes] = 3"),
        *("x[1, :, x[0, 0] > 2] = i", "m[m % 6 == 1] = i", "m[rows] = j", "m[m < 0] = nothing"),
    )
    check_each(cx, cases, **ARRAYS)


def test_assignment_to_integer_arrays(cx):
    cases = assignments(
        *("v[i] = -i * i - v[:4]", "m[:, i] = -m[:, :4]", "m[j, i] = 0", "m[nothing] = 1"),
        *("x[i, ::-2, i] = -m[:, :2]", "x[1, None, i] = -x[0, 0]", "m[one] = 5", "m[rows, j] = j"),
    )
    check_each(cx, cases, **ARRAYS)


def test_adding_counts_every_duplicate(cx):
    cases = ("v, i, i", "m, (j, i), 100", "x, (1, i), 7", "m, rows, 50", "m, 2, 9")
    check_each(cx, [f"$ = copy({case[0]}); add.at(${case[1:]})" for case in cases], **ARRAYS)


def test_what_was_made_earlier_never_sees_a_write(cx):
    result = cx.run("y = v[1:] * 2; v[i] = 0; v[3:] = 9; y2 = v", ARRAYS)
    assert result["y"].tolist() == [4, 6, 8, 10, 12, 14]
    assert result["y2"].tolist() == [0, 2, 0, 9, 9, 9, 9]


@pytest.mark.parametrize(
    "program",
    (
        "(a * 2)[picks % 300] + 1",
        "a[picks % 300, picks % 5] * a[0, 0]",
        "y = a * 1; y[1:-1, 1:] = a[2:, :-1] + a[:-2, 1:]",
        "y = exp(a); y[a > 0.5] = 0; y[a[:, 0] < 0.3] = a[0]",
    ),
)
def test_gathers_and_updates_fuse(each_form, program):
    inputs = {"a": sample("float32", (300, 5)), "picks": sample("int32", 1001)}
    each_form.check(program, inputs, launches=1)


@pytest.mark.parametrize(
    ("program", "status", "words"),
    (
        ("m[4]", "INDEX", "index 4 is out of range for axis 0, of extent 4"),
        ("m[0, -7]", "INDEX", "index -7 is out of range for axis 1"),
        ("m[0, 0, 0]", "INDEX", "too many subscripts"),
        ("m[..., 0, ...]", "INDEX", "only one ellipsis"),
        ("v[::0]", "ARGUMENT", "must not be 0"),
        ("deep[None]", "LIMIT", "9 axes"),
        ("deep[j]", "LIMIT", "9 axes"),
        ("v[i * 0.5]", "TYPE", "integers or bools, not float64"),
        ("v[rows]", "INDEX", "a mask of shape [4] does not match [7]"),
        ("m[i, v]", "INDEX", "[4] and [7] do not broadcast"),
        ("none[i]", "INDEX", "out of range"),
        ("v[i + 5]", "INDEX", "out of range"),
        ("sum(v[i - 7] * 0)", "INDEX", "out of range"),
        ("v[:1][i]", "INDEX", "out of range"),
        ("zeros(2)[i]", "INDEX", "out of range"),
        ("m[i * 0, i + 4]", "INDEX", "out of range"),
        ("v[astype(i, uint64)]", "INDEX", "out of range"),
        ("y = copy(v); y[i + 5] = 0", "INDEX", "out of range"),
        ("y = copy(m); y[i + 2, 1:] = 0", "INDEX", "out of range"),
        ("take_along_axis(m, i[:, None] + 4, axis=1)", "INDEX", "out of range"),
        ("take_along_axis(m, i, axis=1)", "SHAPE", "do not match"),
        ("take(v, [0.5])", "TYPE", "indices must be integers, not float64"),
        ("y = copy(m); y[1:] = v", "SHAPE", "[7] does not broadcast to [3, 6]"),
        ("y = copy(m); y[m > 20] = v", "SHAPE", "[7] does not broadcast to [4]"),
    ),
)
def test_errors(cx, program, status, words):
    check_refused(cx, program, status, words, **ARRAYS)
