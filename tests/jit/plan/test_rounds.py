"""Loops whose rounds run inside one kernel: in registers, along an axis, and on tiles."""

import numpy as np
import pytest
from harness import assert_same, sample


def loop(count, body, before="", after=""):
    lines = "".join(f"    {line.strip()}\n" for line in body.split(";"))
    return f"{before}\nfor i in range({count}):\n{lines}{after}"


def test_a_pointwise_loop_is_one_launch_with_its_initial_values(both_forms):
    body = "a = d[:, None] - sin(x) * cos(t); v = v + 0.01 * a; x = x + 0.01 * v; t = t + 0.01"
    program = loop(300, body, "v = 0 * x; t = float64(0)", "y = x; y2 = a; y3 = t")
    inputs = {"x": sample("float64", (37, 53)), "d": sample("float64", (37,))}
    both_forms.check(program, inputs, launches=1)


def test_small_types_and_a_swap_survive_the_rounds(both_forms):
    body = "a, b = b, (a + b) % 97; odd = odd ^ (a > 50); h = h * float16(0.5) + float16(1)"
    inputs = {"a": sample("uint8", (1003,)), "b": sample("uint8", (1003,), 1)}
    inputs |= {"odd": sample("bool", (1003,)), "h": sample("float16", (1003,))}
    both_forms.check(loop(41, body, after="y = a; y2 = odd; y3 = h"), inputs, launches=1)


@pytest.mark.parametrize("at", ["..., {}", "{}", pytest.param(":, {}", marks=pytest.mark.long)])
def test_a_recurrence_writes_in_place_along_any_axis(both_forms, at):
    here, before = at.format("i + 1"), at.format("i")
    body = (
        f"c[{here}] = a[{here}] / (3 + a[{before}] - c[{before}]);"
        f"d[{here}] = c[{here}] * d[{before}] + c[{before}]"
    )
    program = loop(20, body, "c = zeros_like(a); d = ones_like(a)", "y = c; y2 = d")
    both_forms.check(program, {"a": sample("float64", (21, 23, 21))}, launches=1)


def test_a_condition_that_all_elements_share_ends_the_rounds(both_forms):
    program = "t = x[0] * 0\nwhile t < 1:\n    x = x + 0.03 * cos(x * t)\n    t = t + 0.03\ny = x"
    both_forms.check(program, {"x": sample("float64", (70001,))}, launches=1)


def test_a_long_loop_goes_on_from_launch_to_launch(both_forms):
    x = np.arange(40, dtype="int64")
    result = both_forms.run(loop(60_000_000, "x = x + i", "x = x + 1", "y = x"), {"x": x})
    assert_same(result["y"], x + 1 + 60_000_000 * 59_999_999 // 2)
    assert 1 < result.launches < 100


# Integers wrap round, so a stray value from a halo never fades.
STENCILS = {
    "walls": (
        (70, 110),
        "u[1:-1, 1:-1] = u[1:-1, 2:] - u[1:-1, :-2] + u[2:, 1:-1] + u[:-2, 1:-1] + v[1:-1, 1:-1];"
        "u[:, -1] = u[:, -2]; u[0] = -u[1]; u[-1] = i",
    ),
    "torus": ((131, 77), "u, v = roll(u, 1, 0) + 3 * roll(u, (-1, 2), (0, 1)) - v, u"),
    "upwind": ((9001,), "u[2:] = u[2:] + 2 * u[:-2]; v = v + pad(u, 1, mode='reflect')[2:]"),
    "columns": ((3000, 3), "u = stack([u[:, 1], u[:, 2] + v[:, 0], u[:, 0] - u[:, 1]], axis=1)"),
    "whole": ((19, 23), "u = u[::-1] + 2 * u[3] + roll(v, 5, 1); v = u - v"),
    "box": ((4, 40, 50), "u = roll(u, 1, 0) + roll(u, -1, 1) + roll(u, 1, 2) + v"),
}


@pytest.mark.parametrize("name", STENCILS)
def test_a_stencil_takes_several_rounds_for_each_launch(contexts, name):
    shape, body = STENCILS[name]
    inputs = {"u": sample("int32", shape), "v": sample("int32", shape, 1)}
    program = loop(37, body, after="y = u; y2 = v")
    contexts(kernel_form="gpu").check(program, inputs, launches=20)


def test_a_body_too_large_for_a_kernel_runs_round_by_round(cx):
    body = "; ".join(f"x = (x * {k} + 1) % 1009" for k in range(3, 150))
    cx.check(loop(20, body, after="y = x"), {"x": sample("int32", (5,))})


def test_a_large_recurrence_along_the_last_axis_is_turned_and_turned_back(both_forms):
    program = loop(15, "c[..., i + 1] = a[..., i] - 3 * c[..., i]", "c = full_like(a, 7)")
    program += loop(16, "a[..., 15 - i] += c[..., i] * a[..., 3]", after="y = a")
    both_forms.check(program, {"a": sample("int32", (257, 256, 16))}, launches=5)
