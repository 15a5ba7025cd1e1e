"""A stack or concatenation of equal pieces is one kernel, which does their shared work once."""

import itertools

import pytest
from command_line import lazuli
from harness import sample

PLANE = list(itertools.product((0, 1, -1), repeat=2))
SPACE = list(itertools.product((0, 1, -1), repeat=3))


def flow(moves):
    axes = tuple(range(len(moves[0])))
    pieces = (f"roll(f[{k}] / d + f[{-k}], {move}, {axes})" for k, move in enumerate(moves))
    return f"d = sqrt(sum(f, axis=0)); f = stack([{', '.join(pieces)}]); "


@pytest.mark.parametrize(("moves", "shape"), [(PLANE, (70, 131)), (SPACE, (5, 6, 32))])
def test_rounds_of_rolled_pieces_are_a_launch_each(both_forms, moves, shape):
    f = sample("float32", (len(moves), *shape))
    both_forms.check(flow(moves) * 3 + "y = f", {"f": f}, ["y"], launches=3)


def test_shared_work_and_loads_appear_once():
    program = f"f: float64[9, 3, 5]; {flow(PLANE)} y = f"
    source = lazuli("explain", program, "-o", "y", "--device", "none", "--source").stdout
    body = source[source.index("kernel void") :]
    assert body.count("sqrt(") == 1
    assert sum("in0" in line and " = " in line for line in body.splitlines()) == 9


@pytest.mark.parametrize(
    "program",
    [
        "y = stack([COLUMNS], axis=1)",
        "y = stack([COLUMNS], axis=2) * 2",
        "y = concatenate([COLUMNS], axis=1); y2 = -y; y3 = x * 3",
        "y = max(stack([COLUMNS]), axis=0)",
        "y = concatenate([" + ", ".join(f"x[{k}:]" for k in range(12)) + "])",
        "y = copy(x[:12]); " + "; ".join(f"y[{k}] = roll(y[{k}] * x[20], {k})" for k in range(12)),
    ],
    ids=["middle", "last", "siblings", "reduced", "unequal", "assigned"],
)
def test_many_pieces_are_one_launch(both_forms, program):
    columns = ", ".join(f"roll(x, {k - 5}, {k % 2})" for k in range(16))
    both_forms.check(program.replace("COLUMNS", columns), {"x": sample("int32", (33, 70))}, None, 1)


@pytest.mark.parametrize(
    ("dtype", "shape"), [("uint8", (5001,)), ("complex64", (7, 32)), ("float64", (3, 2101))]
)
def test_columns_are_woven_into_whole_vectors(both_forms, dtype, shape):
    costly = "w = x" + " + x - 1" * 12  # or a GPU would pick a piece for each element
    program = f"{costly}; y = stack([x, -w, roll(x, 1, -1)], -1); y2 = stack([w + x, x] * 2, -1)"
    both_forms.check(program, {"x": sample(dtype, shape)}, launches=1)


def test_windows_of_a_padded_array(cx):
    windows = ", ".join(f"g[{i + 1}:{i + 34}, {j + 1}:{j + 71}]" for i, j in PLANE)
    program = f"g = pad(x, 1); y = stack([{windows}], axis=-1)"
    cx.check(program, {"x": sample("float32", (33, 70))}, launches=1)


def test_a_write_after_costly_pieces_stores_them_first(cx):
    program = flow(PLANE) + "f[1, :, 0] = f[3, :, 0]; f[2, 0] = 0; y = f"
    cx.check(program, {"f": sample("float32", (9, 70, 131))}, ["y"], launches=2)
