"""Kernels with an interior version, on rows that end inside a vector and rows that do not."""

import pytest
from command_line import lazuli
from harness import sample

SHIFTS = (
    "y = roll(x, 1, 0) + roll(x, (-2, 3), (0, -1)) - roll(x, -17, -1) + roll(x, 40);"
    "y2 = pad(x, 2, mode='reflect')[(SAME)] + pad(x, 2, mode='edge')[(LATER)] + pad(x, 2)[(LATER)];"
    "y3 = concatenate([x[..., -3:], x[..., 3:-1] * 2, x[..., :1]], axis=-1); y3[0] = -y3[1]"
)


@pytest.mark.parametrize(
    ("dtype", "shape"),
    [("int32", (9, 1283)), ("float64", (5, 6, 1152)), ("uint8", (41, 70, 3)), ("int16", (9001,))],
)
def test_shifts_agree_inside_and_outside_the_box(both_forms, dtype, shape):
    program = SHIFTS.replace("(SAME)", "2:-2, " * len(shape))
    program = program.replace("(LATER)", "4:, " * len(shape))
    both_forms.check(program, {"x": sample(dtype, shape)}, tolerance=0)


def test_loops_over_a_padded_window(contexts):
    program = "y = sum(sliding_window_view(pad(x, 2, mode='wrap'), (5, 5)) * w, axis=(2, 3))"
    inputs = {"x": sample("int32", (50, 131)), "w": sample("int32", (5, 5))}
    contexts(kernel_form="cpu").check(program, inputs, launches=1)


@pytest.mark.parametrize("shape", [(70, 131), (300, 1024)])
def test_reductions_of_a_stencil(contexts, shape):
    program = (
        "y = copy(x); y[1:-1, 1:-1] = x[2:, 1:-1] - x[1:-1, :-2]; y[0] = y[1]; y2 = sum(y * x);"
        "y3 = argmax(x + roll(x, (1, -1), (0, 1)), axis=1); y4 = sum(x * roll(x, 1, 1), axis=0)"
    )
    contexts(kernel_form="cpu").check(program, {"x": sample("int32", shape)})


def source_of(program):
    text = lazuli("explain", program, "-o", "y", "--device", "none", "--source").stdout
    return text[text.index("kernel void") :]


def test_the_interior_has_plain_loads_and_none_for_the_borders():
    writes = "p = x * x; p[0] = 2 * p[1] - p[2]; p[:, -1] = 2 * p[:, -2] - p[:, -3]; y = p"
    interior, general = source_of(f"x: float32[300, 300]; {writes}").split("> begun")
    assert (interior.count("in0 +"), interior.count("(in0,")) == (1, 0)
    assert general.count("in0") > 3


def test_a_new_size_has_the_same_source():
    program = "x: float32[{}, {}]; y = roll(x, 1, 0) + roll(x, -1, 1)"
    assert source_of(program.format(300, 333)) == source_of(program.format(217, 450))
