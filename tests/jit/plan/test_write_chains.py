"""Chains of slice writes are one kernel, also where they read what an earlier one wrote."""

import pytest
from harness import sample

SWEEP = "{0}[1:-1, 1:-1] = 0.25 * ({0}[1:-1, 2:] + {0}[1:-1, :-2] + {0}[2:, 1:-1] + {0}[:-2, 1:-1])"
COPIED = "p[:, -1] = p[:, -2]; p[0] = p[1]; p[:, 0] = p[:, 1]; p[-1] = 0"
MIRRORED = "p[0] = -p[1]; p[:, 0] = 2 - p[:, 1]; p[-1, 1:-1] = -p[-2, 1:-1]; p[:, -1] += q[:, 0]"
EXTRAPOLATED = (
    "p[0] = 2 * p[1] - p[2]; p[-1] = 2 * p[-2] - p[-3];"
    "p[:, 0] = 2 * p[:, 1] - p[:, 2]; p[:, -1] = 2 * p[:, -2] - p[:, -3]"
)
PERIODIC = "p[:2] = p[-4:-2]; p[-2:] = p[2:4]; p[:, :2] = p[:, -4:-2]; p[:, -2:] = p[:, 2:4]"
TWISTED = "p[0] = p[1, ::-1]; p[:40, 0] = p[3, :40]; p[::2, -1] = p[::2, 5]; p[20, 30] = p[0, 0]"
LONG = "; ".join(f"p[{k}] = p[{k + 1}]; p[:, -{k + 1}] = -p[:, -{k + 2}]" for k in range(7))


def grids():
    return {"p": sample("float64", (67, 131), 1), "q": sample("float64", (67, 131), 2)}


@pytest.mark.parametrize(
    "writes",
    [COPIED, MIRRORED, EXTRAPOLATED, PERIODIC, TWISTED, LONG],
    ids=["copied", "mirrored", "extrapolated", "periodic", "twisted", "long"],
)
def test_a_sweep_and_its_boundaries(both_forms, writes):
    program = f"{SWEEP.format('p')}; {writes}; y = p"
    both_forms.check(program, grids(), launches=1, tolerance=0)


def test_boundaries_before_a_sweep(cx):
    cx.check(f"{COPIED}; {SWEEP.format('p')}; y = p", grids(), launches=1, tolerance=0)


def test_fields_that_read_each_others_boundaries(cx):
    sweeps = f"{SWEEP.format('q')}; {SWEEP.format('p')}"
    program = f"{sweeps}; q[0] = q[1]; q[:, 0] = 1; {MIRRORED}; p[-1] = q[-2]; y = p; y2 = q"
    cx.check(program, grids(), launches=1, tolerance=0)


def test_fields_with_different_boundaries_share_their_work(cx):
    shared = "g = exp(p * q) * sin(p) + sqrt(q); p = g * p; q = g * q"
    cx.check(f"{shared}; {COPIED}; q[0] = -q[1]; y = p; y2 = q", grids(), launches=1)


def test_a_field_that_reads_the_neighbours_in_another(cx):
    program = "q[1:] -= p[1:] - p[:-1]; p[:-1] -= q[1:] - q[:-1]; y = p; y2 = q"
    cx.check(program, grids(), launches=1, tolerance=0)


def test_what_the_writes_hide_is_not_computed(cx):
    program = "p[[3, 1]] = sort(q[:2]); y = stack([p, q * 2])[1]"
    cx.check(program, grids(), launches=1, tolerance=0)


def test_each_round_is_one_launch(cx):
    program = f"{SWEEP.format('p')}; {COPIED}; " * 12 + "y = p"
    assert cx.check(program, grids(), launches=12, tolerance=0).launches > 1


def test_a_value_that_was_written_is_still_itself_elsewhere(cx):
    program = "p = p * q; row = -p[1]; p[0] = row; y = p + row"
    cx.check(program, grids(), launches=1, tolerance=0)
