"""Literals, precedence and arithmetic on plain numbers, against Python itself."""

import ast
import itertools
import math
import random

import numpy as np
import pytest
from harness import LazuliError

OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
EDGES = (
    *("True", "False", "0", "1", "-1", "2", "-3", "7", "63", "64", "2**32", "2**53 + 1"),
    *("2**63 - 1", "2**63", "-2**63", "0xffffffffffffffff"),
    *("0.0", "-0.0", "0.1", "-2.5", "2.0**53", "1e308", "1e999", "-1e999", "1j", "2 - 3j"),
)


def in_python(tree):
    """Python's value, or an ArithmeticError if any step of it leaves 64 bits."""
    parts = [in_python(part) for part in ast.iter_child_nodes(tree) if isinstance(part, ast.expr)]
    grows = isinstance(getattr(tree, "op", None), ast.Pow | ast.LShift)
    if grows and all(isinstance(part, int) for part in parts):
        least = 2 if isinstance(tree.op, ast.Pow) else 1
        if parts[1] > 64 and abs(parts[0]) >= least:
            raise OverflowError
    value = eval(compile(ast.Expression(tree), "<number>", "eval"))
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise OverflowError
    return value


def assert_as_python(cx, expression):
    # A list of numbers is uploaded as it stands, so reading it needs no kernel.
    program = f"[{expression}]"
    try:
        want = np.array([in_python(ast.parse(expression, mode="eval").body)])
    except (ArithmeticError, TypeError, ValueError):
        with pytest.raises(LazuliError) as caught:
            cx.value(program)
        assert caught.value.status == "LZ_ERROR_PROGRAM", expression
        return
    got = cx.value(program)
    assert got.dtype == want.dtype, expression
    if want.dtype.kind == "c":
        np.testing.assert_allclose(got, want, rtol=1e-12, err_msg=expression)
    else:
        assert repr(got.item()) == repr(want.item()), expression


@pytest.mark.parametrize("operator", OPERATORS + COMPARISONS)
def test_operators_at_the_edges(cx, operator):
    for a, b in itertools.product(EDGES, repeat=2):
        # Versions of Python disagree about infinite and enormous parts of complex numbers.
        sizes = abs(eval(a)), abs(eval(b))
        is_complex = "j" in a + b or (operator == "**" and eval(a) < 0 and b in ("0.1", "-2.5"))
        if not (is_complex and max(sizes) > 100):
            assert_as_python(cx, f"({a}) {operator} ({b})")


def test_signs_at_the_edges(cx):
    for sign, a in itertools.product("+-~", EDGES[2:]):
        assert_as_python(cx, f"{sign}({a})")


def random_expression(generator, depth):
    terms = []
    for _ in range(generator.randint(2, 4)):
        nested = depth > 0 and generator.random() < 0.3
        term = f"({random_expression(generator, depth - 1)})" if nested else generator.randint(1, 5)
        sign = generator.choice(("", "", "", "", "-", "~", "-+"))
        terms += [f"{sign}{term}", generator.choice(OPERATORS)]
    if generator.random() < 0.2:
        terms[generator.randrange(1, len(terms), 2)] = generator.choice(COMPARISONS)
    return generator.choice(("", " ")).join(terms[:-1])


@pytest.mark.filterwarnings("ignore:Bitwise inversion")
def test_precedence(cx):
    generator = random.Random(1)
    for _ in range(3000):
        assert_as_python(cx, random_expression(generator, 2))


@pytest.mark.parametrize(
    "literal",
    [
        *("0", "00", "0_0", "1_000_000", "0xFF_ff", "0X_1e", "0x1e+1", "0o17", "0b1_01"),
        *("9223372036854775807", "18446744073709551615", "-9223372036854775808"),
        *("1.", ".5", "1.e2", "1E-3", "1_0.2_5e+0_1", "007.5", "1e400", "1e-400", "5e-324"),
        *("0.1", "2.2250738585072011e-308", "1e99999999999999999999999", "0e999999999999"),
        *("9007199254740993.0000000000000000000001", "0." + "0" * 400 + "1e400"),
        *("1j", "2.5J", "1e3j", "07j", "1 .real", "2.5j.imag", "(3).imag"),
        *("int(-2.9)", "int(1e19)", "float(3)", "int(True)", "complex(1, 2)", "complex(2)"),
    ],
)
def test_literals(cx, literal):
    assert_as_python(cx, literal)


@pytest.mark.parametrize(
    "literal", ["1_", "1__0", "0x", "0b2", "012", "1e", "1e+", "1.2.3", "2x", "1._5", "1.5f", "1jj"]
)
def test_what_python_refuses(cx, literal):
    with pytest.raises(SyntaxError):
        ast.parse(literal)
    with pytest.raises(LazuliError) as caught:
        cx.value(literal)
    assert (caught.value.status, caught.value.line) == ("LZ_ERROR_PROGRAM", 1)


def test_constants(cx):
    got = cx.value("[pi, e, np.inf, -inf, nan, euler_gamma]")
    np.testing.assert_array_equal(got, [math.pi, math.e, np.inf, -np.inf, np.nan, np.euler_gamma])


def test_numbers_stay_weak_until_a_function_takes_them(cx):
    x = np.ones(3, np.float32)
    program = "y1 = x * (2 * pi / k); y2 = x * sqrt(2); y3 = x * float64(2); y4 = x * x.size"
    types = cx.types(program, {"x": x, "k": 3})
    assert [dtype.name for dtype, _ in types.values()] == ["float32", *["float64"] * 2, "float32"]
