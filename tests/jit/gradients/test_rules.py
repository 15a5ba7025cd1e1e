"""Every row of the op table and every kind, against finite differences in float64."""

import random
import re

import numpy as np
import pytest
from differences import check_derivatives
from harness import ROOT, LazuliError
from operations import ARITY


@pytest.fixture(scope="module")
def cx(contexts):
    return contexts(tier="interpreted")


def arrays_for(program, is_complex=False):
    """Those of a fixed set that the program names."""
    generator = np.random.default_rng(0)
    shapes = {"x": (4, 5), "z": (4, 5), "v": (5,), "u": (11,), "m": (5, 3), "s": (2, 4, 5), "k": ()}
    shapes |= {"q": (2, 3, 3), "r": (3, 2), "p": (3,)}
    arrays = {}
    for name, shape in shapes.items():
        values = generator.uniform(-1, 1, shape)
        values = values + 1j * generator.uniform(-1, 1, shape) if is_complex else values
        if re.search(rf"\b{name}\b", program):
            arrays[name] = np.asarray(values + 4 * np.eye(3) if name == "q" else values)
    return arrays


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", ARITY)
def test_every_operation(cx, name, dtype):
    generator = np.random.default_rng(2)
    inputs = {}
    for operand, shape in list(zip("abc", [(3, 4), (4,), (3, 1)], strict=True))[: ARITY[name]]:
        values = generator.uniform(0.1, 0.9, shape) * generator.choice([-1, 1], shape)
        if name in ("sqrt", "rsqrt", "log", "log2", "log10", "pow", "acosh"):
            values = abs(values) + (name == "acosh")
        if name in ("gamma", "lgamma"):
            values = 3 * values
        inputs[operand] = values + 1j * values[::-1] / 2 if dtype == "complex128" else values
    program = f"{name}({', '.join(inputs)})"
    try:
        ((result, _),) = cx.types(program, inputs).values()
    except LazuliError:
        pytest.skip("the operation does not take that type")
    check_derivatives(cx, program if result.kind in "fc" else f"a * {program}", inputs)


PADS = ["constant", "edge", "wrap", "symmetric", "reflect"]
# By kind. Those with "!" are for real numbers only.
PROGRAMS = {
    "apply": ["sin(x * k + v) / (z + 3)", "x ** 3", "!complex128(x) * 2j", "!(x * x) ** 1.5"],
    "view": [
        "x.T",
        "x[::-1, 1::2]",
        "x[1] * x[2] + x[:2, :1]",
        "s.transpose(2, 0, 1)[::-1, :, ::-1]",
        "broadcast_to(v, (3, 2, 5))",
        "diagonal(x, 1)",
        "roll(x, (1, -2), (0, 1))",
        "tile(v, 3)",
        "repeat(x, 2, axis=0)",
        "sliding_window_view(x, (2, 3))",
        "sliding_window_view(tile(u, 9), 40)",
        *(f'pad(x, ((1, 2), (7, 3)), "{mode}")' for mode in PADS),
        *(f'pad(v, 50, "{mode}")' for mode in PADS),
    ],
    "reshape": ["s.reshape(8, 5).T.ravel()"],
    "update": [
        "y = x * x\ny[1:3, ::-2] = v[:3] * z[0, 0]",
        "y = sin(x)\ny[0] = -y[1]",
        "concatenate((x, z * x), axis=1)",
        "stack((v, v * v))",
    ],
    "slice": ["y = v\nfor i in range(1, 20):\n    y = sin(y) * x[i % 4]"],
    "splice": ["y = u * 1\nfor i in range(1, 11):\n    y[i] = y[i - 1] * u[i]"],
    "gather": [
        "x[[3, 0, 3, -1]]",
        "x[[0, 1, 1], [4, 2, 2]]",
        "take_along_axis(x, argsort(real(x), axis=1)[:, :2], axis=1)",
        "sin(x[real(x) > 0])",
        "sum(x[real(x) > 0] ** 2)",
    ],
    "scatter": [
        "y = x * x\ny[[2, 0, 2]] = z[:3]",
        "y = x * x\ny[:, [1, 1]] = k",
        "y = u * u\nadd.at(y, [1, 4, 1, 0, 1], v)",
        "y = x * x\ny[real(z) > 0] = z[real(z) > 0]",
    ],
    "reduce": [
        "sum(s * s, axis=(0, 2))",
        "prod(s, axis=(0, 2))",
        "!max(s, axis=1) * min(x)",
        "mean(x, axis=0) * var(x, axis=0, ddof=1) + std(x)",
        "!nanstd(where(x > 0.5, nan, x)) + nanmax(where(x > 0.5, nan, x))",
    ],
    "scan": ["cumsum(x, axis=0)", "cumprod(u)", "!maximum.accumulate(x, axis=1)"],
    "sort": ["!sort(x, axis=0)", "!sort(u)[::-1][:3]"],
    "select": ["!median(x, axis=0)", "!median(u)"],
    "segments": [
        "add.reduceat(x, [1, 1, 2, 4], axis=1)",
        "multiply.reduceat(u, [0, 4, 9])",
        "!maximum.reduceat(u, [2, 5, 5])",
        "segment_sum(x, [1, 1, 3])",
        "segment_prod(u, [0, 3, 3, 10])",
        "!segment_min(u, [0, 3, 11])",
    ],
    "contract": [
        "x @ m",
        "s @ m",
        "x @ s.transpose(0, 2, 1)",
        "v @ m + x[0] @ v",
        'einsum("bij,ij,jk->kb", s, x, m)',
        *(f"!lz.contract(x, m, op={pairing})" for pairing in range(1, 9)),
    ],
    "eliminate": [
        *(f"lz.eliminate(array(True), q, {b}, op={op})" for op in range(4) for b in "rp"),
        *(f"lz.eliminate(array(True), q, op={op})" for op in range(4, 9)),
    ],
    "loop": [
        "a, y = x, z\nfor i in range(9):\n    a, y = a + 0.1 * y, y - 0.1 * sin(a) * k",
        "!y = x\nfor i in range(6):\n    for j in range(5):\n        y = 0.5 * sin(y + v * j) + k",
        "y = x\nfor i in range(7):\n    y = sin(y @ m @ m.T / 5) + mean(y)",
        "!y = abs(x) + 1\nwhile max(y) < 30:\n    y = y * (1.5 + v * v)",
        "!y = x\nfor i in range(8):\n    y = where(y > 0, sqrt(y + 1) - 1.3, y + z * z)",
    ],
}
# No cotangent reaches these, a loop's rule covers them, or test_gradients.c does.
WITHOUT_PROGRAMS = (
    "array scalar empty constant iota check search tally positions table kernel tiled hole "
    "counter carried next final call launch output"
)


def test_every_kind_has_programs():
    table = (ROOT / "jit" / "ir" / "kinds.h").read_text()
    kinds = set(re.findall(r"(?:FUSED|STORED|EXPANDED)\([A-Z]+, (\w+),", table))
    assert kinds == set(PROGRAMS) | set(WITHOUT_PROGRAMS.split())


@pytest.mark.long_but_one_in(6)
@pytest.mark.parametrize(
    ("program", "is_complex"),
    [
        (program.lstrip("!"), is_complex)
        for programs in PROGRAMS.values()
        for program in programs
        for is_complex in (False, True)[: 1 + (program[0] != "!")]
    ],
)
def test_every_kind(cx, program, is_complex):
    check_derivatives(cx, program, arrays_for(program, is_complex))


@pytest.mark.long_but_one_in(4)
@pytest.mark.parametrize(
    "program", ["prod(x, axis=1)", "cumprod(x, axis=1)", "segment_prod(x.T, [0, 5])"]
)
def test_products_with_zeros(cx, program):
    x = arrays_for("x")["x"]
    x[0, 2] = x[1, 0] = x[1, 3] = x[2, :3] = 0
    check_derivatives(cx, program, {"x": x})


MOVES = [
    "sin({a}) * {b}",
    "{a} / (2 + tanh({b}))",
    "where({a} > 0.1, {b}, exp(-{a} * {a}))",
    "maximum({a}, {b} + 0.1)",
    "{a}.T - {b}[::-1]",
    "roll({a}, {i}, axis=1) + {b}[{i}]",
    "{a} @ {b} / 5",
    "{a} - mean({b}, axis=0) * max({a}, axis=1, keepdims=True)",
    "{a} * std({b}) + prod(tanh({b}), axis=1)",
    "cumsum({a}, axis=0) / 3",
    "sort({a} + {b} / 7, axis=0)",
    "{a}[[{i}, 0, 2, 2, 1]]",
    'pad({a}[1:-1, {i}:], ((1, 1), (0, {i})), "reflect") + {b} / 3',
    "concatenate(({a}[:{i}], {b}[{i}:]))",
    "{a}.reshape(25)[::-1].reshape(5, 5)",
    "{a} * 1\n{y}[{i}, 1:] = {b}[:-1, {i}] ** 2",
    "{a}\nfor i in range(5, 11):\n    {y} = cos({y}.T + {b}[i % 5]) / 2",
]


def random_program(seed):
    generator, names, lines = random.Random(seed), ["a", "b"], []
    for step in range(generator.randint(3, 9)):
        a, b, y = names[-1], generator.choice(names), f"v{step}"
        move = generator.choice(MOVES).format(a=a, b=b, y=y, i=generator.randint(1, 3))
        lines.append(f"{y} = {move}")
        names.append(y)
    return "\n".join([*lines, f"y = {names[-1]} + a * b"])


@pytest.mark.long_but_one_in(10)
@pytest.mark.parametrize("seed", range(40))
def test_random_graphs(cx, seed):
    a, b = np.random.default_rng(seed).uniform(-1, 1, (2, 5, 5))
    check_derivatives(cx, random_program(seed), {"a": a, "b": b}, thorough=seed % 2 == 0)
