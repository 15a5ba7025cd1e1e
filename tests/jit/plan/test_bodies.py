"""Loops whose bodies become one kernel: in turn if they are small, and skewed on a CPU."""

import pytest
from harness import LazuliError, sample

NEWTON = """
x = a + 1
while max(abs(x * x - a)) > 1e-13:
    x = (x + a / x) / 2
y = x
"""
GRID = """
for i in range(n):
    p[1:-1, 1:-1] = 0.25 * (p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1]) - b[1:-1, 1:-1]
    p[:, 0] = p[:, 1]
    p[0] = p[1]
y = p
"""
CONJUGATE_GRADIENTS = """
x = 0 * b
r = b
p = b
rr = sum(b * b)
while rr > 1e-20:
    q = 50 * p + sum((m + m.T) * p, axis=1)
    alpha = rr / sum(p * q)
    x = x + alpha * p
    r = r - alpha * q
    new = sum(r * r)
    p = r + new / rr * p
    rr = new
y = x
"""
# The states swap, rotate, share a next value, take an invariant and stay as they are.
STATES = """
a, b, c, d, e, f = x, 2 * x, 3 * x, x + 1, x - 1, x
for i in range(n):
    new = (a + 2 * b + 3 * c + 5 * d + 7 * e + f + sum(roll(a, 1)) + i) % 1009
    a, b, c, d, e = new, a, b, new, x
y = stack([a, b, c, d, e, f])
"""
TABLE = """
for i in range(1, 30):
    old = t
    t = t.copy()
    t[i] = (t[i - 1] + sum(t[i - 1, ::2])) % 1009
    s[i] = sum(old[i]) + sum(t[i])
y = t
y2 = s
"""
NESTED = """
for i in range(20):
    for j in range(31):
        x = (roll(x, 1) + sum(x) + 10 * i + j) % 1009
y = x
"""


def test_a_while_tests_its_condition_inside_the_launch(both_forms):
    both_forms.check(NEWTON, {"a": sample("float64", 3000)}, launches=3)


def test_a_small_grid_takes_one_launch(both_forms):
    inputs = {"p": sample("float64", (41, 41), 1), "b": 1e-3 * sample("float64", (41, 41), 2)}
    for count in (0, 1, 500):
        both_forms.check(GRID, inputs | {"n": count}, launches=1)


def test_small_conjugate_gradients_take_one_launch(both_forms):
    inputs = {"m": sample("float64", (70, 70)), "b": sample("float64", 70)}
    both_forms.check(CONJUGATE_GRADIENTS, inputs, launches=3, tolerance=1e-8)


def test_states_change_places(both_forms):
    for count in range(7):
        both_forms.check(STATES, {"x": sample("int64", 37), "n": count}, launches=3)


@pytest.mark.long
def test_writes_go_in_place_or_to_a_copy(both_forms):
    both_forms.check(TABLE, {"t": sample("int64", (30, 20)), "s": sample("int64", 30)}, launches=1)


def test_an_inner_loop_counts_only_its_own_rounds(cx):
    cx.check(NESTED, {"x": sample("int64", 37)}, launches=20)


def test_a_fault_in_a_late_round_is_reported(cx):
    with pytest.raises(LazuliError, match="index 37 is out of range"):
        cx.run(
            "for i in range(38):\n    x = x + sum(roll(x, 1)) * x[i]\ny = x",
            {"x": sample("int64", 37)},
        )


# ---- Skewed ----

# In integers, so that one stale element shows however many rounds follow.
STENCILS = {
    "borders": (
        "u[1:-1, 1:-1] = u[1:-1, 2:] + 3 * u[1:-1, :-2] + 5 * u[2:, 1:-1] + u[:-2, 1:-1] + i;"
        "u[:, -1] = u[:, -2]; u[0] = u[1]; u[:, 0] = u[:, 1]; u[-1] = 1",
        (701, 203),
    ),
    "three levels": (
        "around = roll(u, 1, 0) + roll(u, -2, 0) + roll(u, 1, 1) + roll(u, -1, 2);"
        "u, v = 2 * u - v + w * around, u",
        (300, 11, 37),
    ),
    "flat": ("u = roll(u, 3) + 3 * roll(u, -50) + w", (200_003,)),
    "merged": ("u[1:-1] = u[2:] + 3 * u[:-2] + w[1:-1]", (30_001, 5)),
    "planes": (
        "u = stack([roll(u[0] + u[1], 1, 0), roll(3 * u[1] + u[0], (-1, 1), (0, 1))])",
        (2, 700, 130),
    ),
    "two kernels": (
        "v = (v + roll(u, 1, 0) * u) % 1009 % 1003 % 997;"
        "u = u + roll(v, -1, 0) + 3 * roll(v, 1, 1) + roll(v, 2, 0)",
        (900, 128),
    ),
}


def stencil_check(cx, body, shape, counts):
    inputs = {name: sample("int32", shape, seed) for seed, name in enumerate("uvw")}
    program = f"for i in range(n):\n    {body}\ny = u; y2 = v"
    return [cx.check(program, inputs | {"n": count}).launches for count in counts][-1]


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("name", STENCILS)
def test_a_stencil_takes_several_rounds_at_a_launch(contexts, name):
    cx = contexts(kernel_form="cpu")
    assert stencil_check(cx, *STENCILS[name], (1, 2, 71)) < 71


def test_two_grids_that_take_turns_are_skewed_with_their_sources(contexts):
    body = (
        "u[0] = w[i, 0]; u[1:] -= v[1:] - 3 * v[:-1];"
        "v[1:-1, 1:-1] = u[2:, 1:-1] + 3 * u[:-2, 1:-1] + 5 * u[1:-1, 2:] + u[1:-1, :-2]"
    )
    assert stencil_check(contexts(kernel_form="cpu"), body, (900, 600), (71,)) < 71


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("body", ["u = u + u[0]", "u = u[::-1] + w", "u = u + roll(u, 500, 0)"])
def test_what_reaches_far_is_not_skewed(contexts, body):
    assert stencil_check(contexts(kernel_form="cpu"), body, (1500, 300), (20,)) >= 20
