"""What a mask selects is worked on, reduced and written back without being counted."""

import numpy as np
import pytest
from harness import LazuliError, sample

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SHAPES = {"x": (7, 9), "c": (7, 9), "p": (7, 3), "v": (7, 3), "w": (7,), "t": (2, 7, 9, 3)}
INPUTS = {name: sample("float64", shape, k) for k, (name, shape) in enumerate(SHAPES.items())}
INPUTS |= {"m": INPUTS["x"] > 0.6, "a": np.array([1, 0, 0, 1, 0, 1, 0], bool)}
INPUTS |= {"i": sample("int16", (7, 9))}


def program_of(lines):
    """Statements are given a copy, $, of the array that they start with."""
    return "\n".join(
        f"y{k} = "
        + (f"{line[0]}.copy(); {line[3:]}" if "$" in line else line).replace("$", f"y{k}")
        for k, line in enumerate(lines)
    )


def check_unwaited(context, lines, inputs=INPUTS, launches=None):
    program, before = program_of(lines), context.count("launches")
    context.types(program, inputs)
    assert context.count("launches") == before, "something was evaluated to learn a size"
    context.check(program, inputs, launches=launches)


def test_a_write_of_what_was_selected_is_a_choice(both_forms):
    lines = [
        "x: k = $ < 0.7; $[k] = $[k] ** 2 + c[k]; k = $ > 0.9; $[k] -= c[k]",
        "x: $[$ > 0.5] = sqrt($[$ > 0.5] - 0.5)",
        "x: $[(c > 0.3) & ~m] *= c[(c > 0.3) & ~m] + 1",
        "x: $[m] = where(c[m] > 0.5, clip(i[m], 0, None), round(c[m], 1).astype(float32))",
        "x: $[m] = w[i[m] % 7] * w[:1]",
        "x: add.at($, m, i[m])",
        "x: $[1:, a[:1].repeat(9) & m[0]] = c[:-1, a[:1].repeat(9) & m[0]]",
        "i: $[m] = x[m] * 10",
    ]
    check_unwaited(both_forms, lines, launches=1)


def test_rows_are_selected_like_elements(cx):
    lines = [
        "p: $[a] = $[a] + v[a] * 0.1 + p[0]",
        "p: $[a] /= sqrt(sum(v[a] ** 2, axis=1, keepdims=True))",
        "p: $[a] = v[a][:, ::-1] * w[a][:, None]",
        "p: $[a, 1] = v[a][..., 0] + argmax(v[a], axis=1)",
        "p: $[a] = v[a][:, [2, 0, 1]] + v[i[a, 0] % 7]",
        "p: $[a] = w[a, None] + v[a][:, i[0, 0] % 3, None]",
        "t: $[:, m] = $[:, m][::-1, :, :1] * x[m][:, None]",
        "t: $[0, m] = max(t[:, m], axis=0)",
        "t: $[1, m, 2] = t[:, m][[1, 0], :, [0, 2]][0]",
    ]
    check_unwaited(cx, lines)


TOTALS = [
    "sum",
    "prod",
    "any",
    "all",
    "count_nonzero",
    "mean",
    "var",
    "std",
    "nansum",
    "nanprod",
    "nanmean",
    "nanvar",
    "nanstd",
]
EXTREMES = ["min", "max", "nanmin", "nanmax"]


def test_reductions_never_see_what_is_left_out(both_forms):
    x = np.where(INPUTS["m"], INPUTS["x"], np.resize([np.nan, np.inf, -np.inf, 0], (7, 9)))
    lines = [f"{name}(x[m])" for name in TOTALS + EXTREMES]
    lines += [
        "sum(x[m] * c[m])",
        "x[m].std(ddof=1)",
        "max(x[m], initial=5)",
        "prod(x[m], initial=2)",
    ]
    check_unwaited(both_forms, lines, INPUTS | {"x": x})


def test_reductions_take_any_axes(cx):
    lines = ["mean(p[a], axis=0)", "min(t[:, m], axis=(1, 2), keepdims=True)"]
    check_unwaited(cx, [*lines, "sum(sum(t[:, m], axis=2), axis=1)"])


def test_extremes_reach_the_ends_of_their_types(cx):
    inputs = {"k": np.array([False, True, False]), "b": np.array([True, False, True])}
    inputs["z"] = np.array([0, complex(np.inf, 1), 0])
    lines = ["max(b[k])", "min(~b[k])", "min(z[k])", "max(-z[k])"]
    for name in ("int8", "int64", "uint8", "uint64"):
        inputs[f"ends_{name}"] = np.array(
            [[1, np.iinfo(name).max, 1], [1, np.iinfo(name).min, 1]], name
        )
        lines += [f"min(ends_{name}[0, k])", f"max(ends_{name}[1, k])"]
    check_unwaited(cx, lines, inputs)


def test_an_empty_selection_has_totals_but_no_extreme(cx):
    inputs = INPUTS | {"m": np.zeros((7, 9), bool), "n": np.array([np.nan])}
    lines = [f"{name}(x[m])" for name in TOTALS]
    check_unwaited(cx, [*lines, "min(x[m], initial=3)", "var(n[n > 0], ddof=-1)"], inputs)
    with pytest.raises(LazuliError, match="max: there are no elements") as failure:
        cx.value("max(x[m]) + 1", **inputs)
    assert failure.value.status == "LZ_ERROR_SHAPE"


@pytest.mark.parametrize(
    ("value", "complaint"), [("3 ** {}", "negative power -100"), ("w[{}]", "index -100 is out")]
)
def test_only_what_is_selected_can_fault(cx, value, complaint):
    inputs = INPUTS | {"j": np.array([1, -100, 6, 0])}
    check_unwaited(cx, [f"sum({value.format('j[j > -1]')})"], inputs)
    with pytest.raises(LazuliError, match=complaint):
        cx.value(f"sum({value.format('j[j > -101]')})", **inputs)


def test_anything_else_gets_the_elements_themselves(cx):
    lines = [
        "w[a] * 2",
        "w[a] + arange(3)",
        "w[a] + w[w == w[1]]",
        "w[a][:, None] - w[a]",
        "w[a][1:] + w[a][argmax(w) % 3]",
        "w[a][w[a] > 0.5]",
        "argmax(w[a])",
        "p: $[a] = w[a]",
        "w: $[a] = w[roll(a, 1)]",
        "w: $[a] = w[w == w[1]]",
    ]
    cx.check(program_of(lines), INPUTS)


def test_masks_that_differ_in_a_number_are_not_one(cx):
    with pytest.raises(LazuliError, match=r"shape \[3\] does not broadcast to \[4\]"):
        cx.value("j[j > 0] = j[j > 1]", j=np.arange(5))


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        ("p[a] + t[0, a, 0, :2]", r"shapes \[3, 3\] and \[3, 2\]"),
        ("p[a][:, 3]", "index 3 is out of range"),
        ("p[a, 0] += w[a, None]", r"cannot change shape \[3\] to \[3, 3\]"),
    ],
)
def test_an_error_names_the_true_shapes(cx, program, complaint):
    with pytest.raises(LazuliError, match=complaint):
        cx.value(program, **INPUTS)


def test_masks_that_change_stay_inside_one_loop(cx):
    program = """
z = c * 0; y = zeros(c.shape, int32)
for k in range(300):
    alive = abs(z) < 2
    inside = z[alive]
    z[alive] = inside**2 + c[alive] - 0.6
    y[alive] += 1
"""
    before = cx.count("launches")
    cx.types(program, INPUTS)
    assert cx.count("launches") == before
    cx.check(program, INPUTS)


def test_a_count_that_changes_runs_the_loop_on_the_host(cx):
    cx.check("y = x * 1\nfor k in range(20):\n    y = y + len(y[y > 3]) * 0.01 + 0.2", INPUTS)


@pytest.mark.parametrize("use", ["len({})", "{}.shape", "{}.nbytes", "zeros_like({})", "[{}]"])
def test_a_fault_in_the_mask_is_met_by_the_count(cx, use):
    with pytest.raises(LazuliError, match="index 7 is out of range"):
        cx.value(use.format("w[w[arange(1, 8)] > 0]"), **INPUTS)
