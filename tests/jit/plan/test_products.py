"""What fuses into the kernel of a matrix product, by the number of launches, and its values."""

import math
import re

import numpy as np
import pytest
from command_line import lazuli
from contractions import check_random_program
from harness import LazuliError, sample

SHAPES = {"a": (100, 70), "b": (70, 90), "c": (90,), "d": (100, 90), "s": (3, 100, 70)}


def floats(**shapes):
    return {name: sample("f4", shape, seed=i) for i, (name, shape) in enumerate(shapes.items())}


def check(cx, program, launches, **shapes):
    result = cx.check(program, floats(**(shapes or SHAPES)))
    assert result.launches == launches


def test_work_on_both_operands_and_on_the_result_fuses(both_forms):
    program = "p = (a * 2) @ (w.T - c); y = maximum(p - 9 * c, 0); y2 = (p > d) * 2; y3 = p"
    check(both_forms, program, 1, a=(100, 70), w=(90, 70), c=(90,), d=(100, 90))


def test_reductions_of_rows_fuse(each_form):
    program = "p = c - 2 * (a @ b); y = argmin(p, axis=1) + 1; y2 = sqrt(sum(p * p, axis=1))"
    check(each_form, program, 1, a=(300, 70), b=(70, 21), c=(21,))


def test_long_rows_are_reduced_in_parts(each_form):
    program = "p = a @ b; y = argmax(p, axis=1); y2 = max(p, axis=1)"
    check(each_form, program, 2, a=(40, 20), b=(20, 9001))


def test_a_long_depth_is_split_and_what_follows_fuses_into_the_merge(each_form):
    check(each_form, "y = 1 + a.T @ tanh(b)", 2, a=(20000, 24), b=(20000, 16))


@pytest.mark.parametrize("total", ["mean(p * p)", "max(p[None], axis=(0, 2))", "argmin(p, axis=1)"])
@pytest.mark.parametrize("columns", [40, 90000])
def test_a_product_whose_rows_are_reduced_is_never_stored(total, columns):
    program = f"a: float32[90000, 64]; b: float32[64, {columns}]; p = a @ b - 1; y = {total}"
    written = re.findall(r"writes +\w+: \w+\[(.*?)\]", lazuli("explain", program).stdout)
    assert max(math.prod(eval(f"[{shape}]")) for shape in written) <= 90000 * columns / 32


@pytest.mark.parametrize("operand", ["float32[90000, 12]", "int32[90000, 64]"])
def test_a_vast_shallow_product_nests_in_any_reduction(operand):
    plan = lazuli("explain", f"a: {operand}; y = max(a @ a.T, axis=0)").stdout
    assert "does" in plan
    assert not re.search(r"writes .*90000, 90000", plan)


CASES = {
    "total": ("y = sum(((a @ b)[None] - d) ** 2); y2 = max(s @ b, axis=(1, 2))", 4),
    "transposed": ("y = (a @ b).T + d.T", 1),
    "flattened": ("y = ravel(a @ b) * 2", 1),
    "heads": ("y = transpose(reshape(s @ b, (3, 100, 9, 10)), (0, 2, 1, 3)) + 1", 1),
    "stacks": ("y = (s @ (b * s[:, :70, :1])).mT", 1),
    "gathered": ("i = arange(100) * 7 % 100; y = a[i] @ b[::-1] + d[i]", 1),
    "padded": ("y = pad(a, 3) @ pad(b, 3, mode='edge')", 1),
    "complex result": ("y = exp(1j * (a @ b) / 20)", 1),
    "variance": ("y = var(a @ b[:, :50] + d[:, :50], axis=1)", 2),
    "side reduction": ("p = a @ b; y = p + sum(b, axis=0) + sum(a, axis=1)[:, None]", 2),
    "reduced operand": ("y = (a - mean(a, axis=1, keepdims=True)) @ b", 2),
    "softmax": ("p = a @ b; e = exp(p - max(p, axis=1)[:, None]); y = e / sum(e, 1)[:, None]", 2),
    "columns": ("y = sum(tanh(a @ b / 20), axis=0)", 2),
    "two products": ("y = a @ b + (a + 1) @ (b - 1)", 2),
    "layers": ("y = tanh(a @ b / 20); y2 = y @ b.T", 2),
    "shifted": ("p = a @ b; y = p[1:] + p[:-1]", 2),
    "scanned": ("y = cumsum(a @ b, axis=1)", 2),
    "written": ("y = d * 1; y[10:, 5:] -= a[10:] @ b[:, 5:]", 2),
}


@pytest.mark.long_but_one_in(18)
@pytest.mark.parametrize("name", CASES)
def test_launches(each_form, name):
    check(each_form, *CASES[name])


@pytest.mark.long
def test_a_product_in_a_loop(each_form):
    program = "for i in range(n):\n    x = tanh(x @ w / 40 - i / 9) + x\ny = x"
    each_form.check(program, floats(x=(90, 80), w=(80, 80)) | {"n": 9}, launches=9)


@pytest.mark.long
def test_an_index_out_of_range_in_an_operand_is_a_fault(each_form):
    inputs = floats(a=(100, 70), b=(70, 90)) | {"i": np.arange(1, 101)}
    with pytest.raises(LazuliError, match="100"):
        each_form.run("y = a[i] @ b", inputs)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12))
def test_random_programs(each_form, seed):
    check_random_program(each_form, seed)
