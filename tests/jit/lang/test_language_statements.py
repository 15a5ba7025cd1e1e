"""Statements, declarations and the layout of a program's text."""

import numpy as np
import pytest
from harness import LAST, assert_same, run_numpy, sample

X = sample("float32", (4, 6))


def assert_types_as_numpy(cx, program, inputs):
    want = {name: (y.dtype, y.shape) for name, y in run_numpy(program, inputs).items()}
    assert cx.types(program, inputs) == want


@pytest.mark.parametrize(
    "program",
    [
        "a = b = 2; a += 3; b **= a; [a, b]",
        "a, b = 1,2; a, b = b, a; [a, b]",
        "(a, b), [c], d = [1, 2], (3,), 4; [a, b, c, d]",
        "a, = [5]; (b) = 6; (c, d,) = t = 7, 8; [a, b, c, d, t[-1]]",
        "a = 7; a //= 2; a <<= 3; a %= 5; a |= 8; a ^= 1; a &= 13; a >>= 1; a -= 9; a /= 2; [a]",
        "t = (1, 2, 3, 4, 5); t[::-2] + t[1:-1] + t[9:] + t[-9:2] + t[3:0:-1] + 2 * t[:1]",
        "t = [1]; t += [2]; t * 2 + t * -1",
        "n, m = x.shape; [n, m, x.ndim, x.size, len(x), x.T.shape[0], size(x, 1)]",
        "[[1, 2.5], [True, 4]]",
        "array([[1, 2], [3, 4]], dtype='uint8')",
        "array([1.9, -2], int16)",
        "[[], []]",
        "[1j, 2]",
        "[2 ** 63, 2 ** 63 + 1]",
        "exp = 3; pi = 4; [exp, pi]",
        "größe = 2; θ = 3; 長さ = 4; [größe * θ, 長さ]",
        "import numpy as np\nfrom numpy import *\n'''Says\nnothing.'''\n[np.pi]",
    ],
)
def test_as_python(cx, program):
    cx.check(program, {"x": X}, [LAST], tolerance=0)


CLEAN = "a = 1 + 2\nb = (a * 4, 5)\n[a, b[0]]"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n") + "\r\n",
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace("\n", "  \n\n \f\n    ") + "\n\n",
        CLEAN.replace("\n", ";") + ";",
        CLEAN.replace("\n", " # größe \u2212 'x' (\\\n") + "#",
        CLEAN.replace("\n", " # größe\n").encode("latin-1"),
        "import numpy as np\n" + CLEAN.replace("1 + 2", "np.ndim([[[0]]])"),
        CLEAN.replace("+", "\\\n+"),
        CLEAN.replace("+", "+ \\ \r\n"),
        CLEAN.replace(",", ", # inside\n\n"),
    ],
)
def test_layout_changes_nothing(cx, text):
    assert cx.value(text).tolist() == [3, 12]


def test_operators_on_arrays(cx):
    operators = ("+", "-", "*", "/", "//", "%", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=")
    program = "".join(f"y{k} = i {operator} j\n" for k, operator in enumerate(operators))
    program += "ya = -i ** 2; yb = ~i << 2 >> 1; yc = +i - -j; yd = 3 - i; ye = 2 ** (j & 7)"
    j = np.arange(1, 25, dtype=np.int32)
    cx.check(program, {"i": sample("int32", 24), "j": j}, launches=1)


def test_augmented_assignment_keeps_the_type(cx):
    program = "y = x * 1; y += w; y /= 3; y2 = i + 0; y2 *= int64(70000); y3 = w[0]; y3 += x"
    cx.check(program, {"x": X, "w": sample("float64", 6), "i": sample("int16", (4, 6))})


def test_assignment_to_parts(cx):
    program = """
y = x * 1
y[0] = 5
y[1:, ::2] *= 2
y[y < 0.3] = -1
y[0, :2], y[3, 5] = [7, 8], 9
y2 = zeros(6, float32)
y2[i] = 1
y2[i] += 1
np.add.at(y2, i, x[0, :4])
"""
    cx.check(program, {"x": X, "i": np.array([1, 1, -1, 3])})


def test_assignment_changes_only_its_own_name(cx):
    result = cx.run("y = x; y2 = x[:2]; y[0] = 0; y2 += 1", {"x": X}, ["x", "y", "y2"])
    assert_same(result["x"], X, 0)
    assert_same(result["y"], np.concatenate([0 * X[:1], X[1:]]), 0)
    assert_same(result["y2"], X[:2] + 1, 0)


@pytest.mark.parametrize(
    "program",
    [
        "x[1]",
        "x[-1, 2]",
        "x[:, None, ::-2]",
        "x[..., newaxis]",
        "x[()]",
        "x[1:, :-1:][::3]",
        "x[5:2]",
        "x[[0, 2]]",
        "x[[0, 2], [1, 1]]",
        "x[(0, 2),]",
        "x[[]]",
        "x[True]",
        "at = (1, None); x[at]",
        "x[:2 ** 62, -2 ** 63:]",
        "a, b, c, d = x; d",
        "[x[0], x[1] * 2]",
        "[x[0, 0], 1]",
        "x + [1, 2, 3, 4, 5, 6]",
        "y = x; y[0] = 1",
        "f = np.sum; f(x, 0)",
    ],
)
def test_shapes_and_types(cx, program):
    assert_types_as_numpy(cx, program, {"x": X})


def test_a_computed_size_is_read_from_the_device(cx):
    cx.check("n = sum(m); y = zeros((n, int(n) + 1), bool)[:n - 1]", {"m": X > 0.5})


def test_an_input_hides_a_builtin(cx):
    assert cx.value("[e + sum + gamma, np.e]", e=1, sum=2, gamma=3).tolist() == [6, np.e]


def test_declarations(cx):
    program = "x: float32[n, 6]\nv: np.int8[n]; w: bool; s: float64[]; [n, 2 * n]"
    inputs = {"x": X, "v": sample("int8", 4), "w": X > 0, "s": np.float64(1)}
    assert cx.value(program, **inputs).tolist() == [4, 8]
    assert cx.value(program, **inputs, n=4).tolist() == [4, 8]


def test_a_declared_number_takes_its_type(cx):
    program = "a: float64; b: float; c: int8[()]; y = x * a; y2 = x * b; y3 = c"
    types = cx.types(program, {"x": X, "a": 1, "b": 1, "c": 1})
    assert [dtype.name for dtype, _ in types.values()] == ["float64", "float32", "int8"]


@pytest.mark.slow_sanitized
@pytest.mark.parametrize(
    ("program", "want"),
    [
        pytest.param("a = 0\n" + "a += 1\n" * 100_000 + "[a]", 100_000, id="statements"),
        pytest.param("[" + "+".join(["1"] * 100_000) + "]", 100_000, id="terms"),
        pytest.param("".join(f"a{k} = {k};" for k in range(100_000)) + "[a777]", 777, id="names"),
        pytest.param("[len([" + "0," * 100_000 + "])]", 100_000, id="items"),
        pytest.param("=".join(["a"] * 100_000) + "= 4; [a]", 4, id="targets"),
        pytest.param("t = 0\n" + "t = (t,)\n" * 100_000 + "[len(t)]", 1, id="tuples"),
        pytest.param("[" + "1+(" * 199 + "1" + ")" * 199 + "]", 200, id="brackets"),
    ],
)
def test_long_programs(cx, program, want):
    assert cx.value(program).tolist() == [want]


def test_a_long_sum_of_arrays(cx):
    assert cx.types("+".join(["x"] * 100_000), {"x": X}) == {LAST: (X.dtype, X.shape)}
