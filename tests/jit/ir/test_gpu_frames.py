"""Every shape of tile in the GPU's frames, and which products get tensor cores.

The elements are small whole numbers, so every sum is exact in any order and on any engine.
"""

import numpy as np
import pytest
from harness import assert_same, library
from kernel_corpus import Program, explanation
from ml_dtypes import bfloat16

ENGINES = {
    "float32": ("float32", "default"),
    "fast": ("float32", "fast"),
    "float64": ("float64", "default"),
    "float16": ("float16", "default"),
    "bfloat16": (bfloat16, "default"),
}
# Rows and columns that suit each shape, in whole vectors.
EXTENTS = ((136, 16), (16, 136), (32, 32), (64, 56), (136, 64), (136, 128), (136, 264))
LAYOUTS = {
    "plain": ("p = a @ b", False, 0),
    "turned": ("p = a.mT @ b.mT", True, 0),
    "odd": ("p = -a @ b", False, 3),
    "odd and turned": ("p = a.mT @ -b.mT", True, 1),
}


def whole_numbers(dtype, *shape):
    return np.random.default_rng(shape).integers(-1, 2, shape, np.int8).astype(dtype)


def check_exactly(cx, program, a, b):
    want = {"a": a.astype("f4"), "b": b.astype("f4"), "argmin": np.argmin}
    exec(program, want)
    got = cx.run(program, {"a": a, "b": b}, ["p", "y"])
    assert_same(got["p"], want["p"].astype(a.dtype), 0)
    assert_same(got["y"], want["y"], 0)


@pytest.mark.long_but_one_in(47)
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("rows", "columns"), EXTENTS)
def test_each_shape_and_its_edges(contexts, engine, layout, rows, columns):
    (dtype, math), (product, turned, short) = ENGINES[engine], LAYOUTS[layout]
    cx = contexts(kernel_form="gpu", math=math)
    # With fewer, a smaller shape would be chosen to keep the device busy.
    count = max(library().lz_device_units(cx.handle) * 4 // (1 + rows * columns // 8192) + 1, 9)
    rows, depth, columns = rows - short, 200 - short, columns - short
    a = whole_numbers(dtype, count, *((depth, rows) if turned else (rows, depth)))
    b = whole_numbers(dtype, count, *((columns, depth) if turned else (depth, columns)))
    check_exactly(cx, f"{product}; y = argmin(p, axis=2)", a, b)


@pytest.mark.long
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("depth", [1032, 1027])
def test_a_part_of_a_split_ends_where_the_next_begins(contexts, engine, depth):
    dtype, math = ENGINES[engine]
    a, b = whole_numbers(dtype, 2, 24, depth), whole_numbers(dtype, 2, depth, 32)
    check_exactly(contexts(kernel_form="gpu", math=math), "p = a @ b; y = argmin(p, axis=2)", a, b)


@pytest.mark.long
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("depth", [72, 69])
def test_an_infinity_in_the_last_step_meets_no_padding(contexts, engine, depth):
    dtype, math = ENGINES[engine]
    a, b = np.ones((72, depth), dtype), np.ones((depth, 80), dtype)
    a[-1, -1] = b[-1, -1] = np.inf
    want = np.full((72, 80), depth, dtype)
    want[-1] = want[:, -1] = np.inf
    assert_same(contexts(kernel_form="gpu", math=math).value("a @ b", a=a, b=b), want, 0)


@pytest.mark.long
@pytest.mark.parametrize("engine", ENGINES)
def test_a_product_has_the_same_bits_each_time(contexts, engine):
    """Whole numbers would hide an error in the last bits."""
    dtype, math = ENGINES[engine]
    cx = contexts(kernel_form="gpu", math=math)
    side = 1024 if cx.is_gpu else 128
    a, b = np.random.default_rng(0).normal(size=(2, side, side)).astype(dtype)
    first, *others = (cx.value("a @ b", a=a, b=b) for _ in range(4))
    assert all(np.array_equal(first, other) for other in others)
    error = {"float64": 1e-13, "float32": 1e-5, "bfloat16": 3e-2}.get(engine, 4e-3)
    assert abs(first.astype("f8") - a.astype("f8") @ b.astype("f8")).max() < error * side**0.5


@pytest.mark.long
def test_a_long_epilogue_is_right_in_a_loop(contexts):
    program = "p = a @ b / 64\n" + "p = tanh(p) + sin(p)\n" * 4 + "y = p"
    inputs = {"a": whole_numbers("f4", 256, 40), "b": whole_numbers("f4", 40, 128)}
    contexts(kernel_form="gpu").check(program, inputs, launches=1)


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("dtype", "device", "expected"),
    [
        ("float16", "h100", True),
        ("bfloat16", "h100", True),
        ("float64", "h100", True),
        ("float32", "h100", False),
        ("int32", "h100", False),
        ("float16", "gpu", False),
    ],
)
def test_tensor_cores_take_only_what_keeps_its_precision(dtype, device, expected):
    program = Program("product", f"a: {dtype}[999, 999]\ny = a @ a", ("y",))
    assert ("mma.sync" in explanation(program, device)) == expected
