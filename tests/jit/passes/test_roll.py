"""Loops on the host: their repeats are found, and rolled up or cut."""

import pytest
from harness import sample


def unrolled(rounds, body, before="", after=""):
    """The body once for each round, with `{i}` for its number."""
    return "\n".join([before, *(body.format(i=i, j=i + 1) for i in rounds), after])


PENDULUM = "a = d * 0.2 - 0.3 * v - sin(x); x = x + 0.01 * v; v = v + (0.01 + {i}e-5) * a"


def test_any_number_of_rounds_share_one_kernel(both_forms):
    inputs = {name: sample("float64", (301,), seed) for seed, name in enumerate("xvd")}
    both_forms.check(unrolled(range(40), PENDULUM, after="y = x; y2 = v"), inputs, launches=1)
    programs = both_forms.count("builds")
    both_forms.check(unrolled(range(333), PENDULUM, after="y = x; y2 = v"), inputs, launches=1)
    assert both_forms.count("builds") == programs


@pytest.mark.parametrize(
    ("body", "before", "after", "launches"),
    [
        # The last velocity is never used, and the first round starts from one value.
        (PENDULUM, "v = x", "y = x", 3),
        # The state reaches two rounds back, and a value of the last round passes out.
        ("t = cos(x); x, v = 0.5 * x - 0.1 * v + t, x", "", "y = x + t; y2 = v", 2),
        # Every second round differs.
        ("x = sin(x) + v[{i} % 2 :: 2].mean()", "", "y = x", 70),
        # Scalars of several types.
        ("x = cos(x) + float16(float16(v) * {i}e-2) + (int8(d * 9) > {i} % 9)", "", "y = x", 1),
    ],
)
def test_the_ends_of_a_repeat_may_be_ragged(cx, body, before, after, launches):
    inputs = {name: sample("float64", (64,), seed) for seed, name in enumerate("xvd")}
    cx.check(unrolled(range(60), body, before, after), inputs, launches=launches)


def test_conjugate_gradients_roll_though_only_the_solution_is_wanted(cx):
    body = "q = 3 * p + sum(a * p, 1); t = s / sum(p * q); r = r - t * q; n = sum(r * r);"
    body += "x = x + t * p; p = r + n / s * p; s = n"
    program = unrolled(range(20), body, "x = 0 * b; r = b; p = b; s = sum(b * b)", "y = x")
    root = sample("float64", (40, 40))
    inputs = {"a": root @ root.T / 400, "b": sample("float64", (40,), 1)}
    cx.check(program, inputs, ["y"], launches=3)


def test_offsets_that_move_make_a_recurrence(both_forms):
    forward = "p = 1 / (3 + a[:, {i}] * t); t = p * b[:, {i}]; s = s * p + 1;"
    forward += "c[:, {i}] = t; d[:, {i}] = s"
    backward = "t = d[:, {i}] - c[:, {i}] * t; y[:, {i}] = t"
    start = "t = 0 * a[:, 0]; s = t; c = empty_like(a); d = empty_like(a); y = empty_like(a)"
    program = unrolled(range(50), forward, start) + unrolled(range(49, -1, -1), backward)
    inputs = {"a": sample("float64", (33, 50)), "b": sample("float64", (33, 50), 1)}
    both_forms.check(program, inputs, ["y"], launches=3)


def test_boxes_move_by_any_step_on_two_axes(cx):
    body = "a[{i} * 2 : {j} * 2, 90 - {i}] = a[{i}, 3:7:2] + b[99 - 3 * {i}, {i} : {i} + 2][::-1]"
    inputs = {"a": sample("int32", (70, 91)), "b": sample("int32", (100, 40), 1)}
    cx.check(unrolled(range(34), body, after="y = a"), inputs, launches=70)


def test_a_value_that_is_wanted_parts_two_loops(cx):
    step = "x = cos(x) * v + {i}e-3"
    program = unrolled(range(50), step, after="y2 = x") + unrolled(range(70), step, after="y = x")
    inputs = {"x": sample("float64", (50,)), "v": sample("float64", (50,), 1)}
    cx.check(program, inputs, launches=2)


def test_the_pieces_of_a_stack_are_no_loop(cx):
    pieces = ", ".join(f"x * {k} + 1" for k in range(2, 18))
    cx.check(f"y = stack([{pieces}], 1)", {"x": sample("int32", 500)}, launches=1)


def test_a_stencil_is_tiled(contexts):
    body = "u[1:-1] = u[2:] + u[:-2] * {j}; u[0] = u[1]"
    inputs = {"u": sample("int32", (3000,))}
    contexts(kernel_form="gpu").check(unrolled(range(90), body, after="y = u"), inputs, launches=9)


def test_rounds_that_cannot_be_a_loop_are_cut_alike(cx):
    def programs_for(rounds):
        inputs = {f"a{i}": sample("float64", (9,), i) for i in range(rounds)}
        before = cx.count("builds")
        body = "x = sin(x) * a{i} + cos(x) / (2 + exp(x))"
        cx.check(unrolled(range(rounds), body, "x = a0", "y = x"), inputs)
        return cx.count("builds") - before

    assert programs_for(50) + programs_for(111) + programs_for(200) <= 6


@pytest.mark.parametrize(
    "inner",
    [
        # The outer rounds look alike, and differ in their shapes.
        "a[{k}, :{k}] += b[{k}, {i}] * b[:{k}, {i}]",
        # They are alike, and long.
        "a[{k}, {j}] += a[{k}, {i}]; a[{k}, {j}] %= 9",
    ],
)
def test_an_inner_loop_is_rolled_in_each_round_of_the_outer(cx, inner):
    program = "".join(
        unrolled(range(35), inner.replace("{k}", str(k)), after=f"a[{k}] *= 3") for k in range(2, 8)
    )
    inputs = {"a": sample("int32", (8, 36)), "b": sample("int32", (8, 36), 1)}
    cx.check(program + "\ny = a", inputs, launches=20)
