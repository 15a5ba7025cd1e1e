"""Derivatives in the language: their stated values, their errors, and what they cost."""

import numpy as np
import pytest
from command_line import lazuli
from differences import check_derivatives
from harness import LazuliError, assert_same
from profiles import records_of

NAN, INF = np.nan, np.inf


@pytest.fixture(scope="module")
def cx(contexts):
    return contexts(tier="interpreted")


@pytest.mark.parametrize(
    ("loss", "x", "want"),
    [
        ("sum(where(x > 0, sqrt(x) + log(x), 0))", [-1, 0, 4], [0, 0, 0.5]),
        ("sum(where(isfinite(x), exp(x) * x, 1))", [NAN, INF, 0], [0, 0, 1]),
        ("sum(grad(sum(where(x > 0, x ** 1.5, 0)), x))", [-1, 0, 4], [0, 0, 0.375]),
        ("sum(jvp(where(x > 0, log(x), 0), x, 1))", [-1, 0, 2], [0, 0, -0.25]),
        ("sum(log(x)[x > 0])", [-1, 0, 2], [0, 0, 0.5]),
        ("sum(sqrt(x)[1:])", [0, 4], [0, 0.25]),
        ("sum(log(x)[::2])", [1, 0, 2], [1, 0, 0.5]),
        ("trace(log(x.reshape(2, 2)))", [1, 0, 0, 2], [1, 0, 0, 0.5]),
        ("sum(clip(log(x), -9, 9))", [0, 2], [0, 0.5]),
        ("real(sign(1j / x)[1])", [0, 2], [0, 0]),
        ("sum(logaddexp2(x, 0))", [0], [0.5]),
        ("sum(grad(sum(logaddexp2(x, 0)), x))", [0], [np.log(2) / 4]),
        ("sum(interp(x, [0, 1, 2], [0, 3, 4]))", [0, 1], [3, 1]),
        ("sum(jvp(sinc(x), x, 1))", [0], [-(np.pi**2) / 3]),
        ("sum(jvp(i0(x), x, 1))", [0], [0.5]),
        ("sum((x * (1 + 2j)).view(float64))", [1], [3]),
        ("nansum(sqrt(x))", [-1, 4], [0, 0.25]),
        ("sum(where([True, False], array([[1, 2], [nan, inf]]) @ x, 0))", [1, 1], [1, 2]),
        ("sum(sqrt(x))", [-1, 0], [NAN, INF]),
        ("sum(abs(x) + hypot(x, 0))", [-2, 0, 2], [-2, 0, 2]),
        ("sum(maximum(x, 0))", [-1, 0, 1], [0, 0.5, 1]),
        ("sum(clip(x, 0, 1))", [-1, 0, 1, 2], [0, 1, 1, 0]),
        ("histogram_bin_edges(x, 4)[1]", [3, 1, 9], [0, 0.75, 0.25]),
        ("max(x)", [3, 1, 3], [0.5, 0, 0.5]),
        ("max(x)", [3, NAN], [NAN, NAN]),
        ("sum(sort(x) * [1, 2, 3])", [5, 5, 0], [2, 3, 1]),
        ("sum(x ** array([0.0, 1, 2]))", [0, 0, 0], [0, 1, 0]),
        ("sum(floor(x) + (x > 0))", [0.5], [0]),
        ("sum(x * stop_gradient(x))", [3], [3]),
        ("sum(grad(sum(3 * x), x))", [1], [0]),
        ("sum(with_slope(floor(x), x, 2 * x))", [1.5], [3]),
    ],
)
def test_stated_values(cx, loss, x, want):
    got = cx.value(f"grad({loss}, x)", x=np.array(x, float))
    np.testing.assert_allclose(got, want, rtol=1e-14)


@pytest.mark.parametrize(
    "use",
    [
        "y[0] = 0",
        "for i in range(20):\n    y[i * 0] = 0",
        "s = float64(0)\nfor i in range(20):\n    s = s + y[1 + i % 2]\ny = s / 10",
    ],
)
def test_what_is_overwritten_or_never_read_contributes_nothing(cx, use):
    got = cx.value(f"y = log(x)\n{use}\ngrad(sum(y), x)", x=np.array([0.0, 1, 4]))
    np.testing.assert_allclose(got, [0, 1, 0.25], rtol=1e-14)


def test_a_short_float_that_is_picked_often_gets_the_whole_sum(cx):
    got = cx.value("grad(sum(float32(x[zeros(5000, int32)])), x)", x=np.ones(2, "f2"))
    assert_same(got, np.array([5000, 0], "f2"))


def test_whether_a_way_leads_from_an_array(cx):
    asked = ("sin(x)", "z", "x > 0", "stop_gradient(x) * z", "evaluate(x * z)")
    program = f"grad(x, x)\narray([{', '.join(f'depends_on({y}, x)' for y in asked)}])"
    got = cx.value(program, x=np.array(1.0), z=np.ones(2))
    assert got.tolist() == [True, False, False, False, True]


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_gradient_has_the_type_of_its_array(cx, dtype):
    x = np.arange(6, dtype=dtype).reshape(2, 3) / 4
    got = cx.value("grad(sum(float64(x @ x.T)) + sum(tanh(x)) + max(x), x)", x=x)
    want = 2 * x.sum(0) + 1 - np.tanh(np.float64(x)) ** 2 + (x == x.max())
    assert got.dtype == dtype
    np.testing.assert_allclose(got, want, rtol=4 * np.finfo(dtype).eps)


def test_a_complex_gradient_points_uphill(cx):
    z = np.array([1 + 2j, -3j])
    assert_same(cx.value("grad(sum(real(z * conj(z))), z)", z=z), 2 * z)


def test_by_a_value_on_the_way_and_by_its_source(cx):
    x = np.array([1.0, 2.0])
    got = cx.run("h = x * x\nyh, yx = grad(sum(h * x), (h, x))", {"x": x})
    assert_same(got["yh"], x)
    assert_same(got["yx"], 3 * x * x)


def test_equal_fresh_arrays_are_told_apart(cx):
    program = "a, b = zeros(2), zeros(2)\nc = ones(3)\nc[[2, 0]] = a\ngrad(sum(c) + 2 * sum(b), a)"
    assert_same(cx.value(program), np.ones(2))


def test_a_copy_has_a_gradient_of_its_own(cx):
    got = cx.run("b = a.copy()\nya, yb = grad(a + 2 * b, (a, b))", {"a": np.array(1.0)})
    assert (got["ya"], got["yb"]) == (3, 2)


def test_a_program_keeps_its_history(cx):
    program = "h = x * x\nh[0] = 0\nif sum(h) > 0:\n    h = h * x\nevaluate(h)\ngrad(sum(h + x), x)"
    assert_same(cx.value(program, x=np.array([1.0, 2.0])), np.array([1.0, 13.0]))


def test_a_loop_leaves_the_history_its_initial_state(cx):
    program = (
        "y = evaluate(x * x)\nfor i in range(1, 20):\n    y[i] = y[i - 1] * y[i]\n"
        "grad(evaluate(y)[-1], x)"
    )
    x = np.linspace(0.9, 1.1, 20)
    np.testing.assert_allclose(cx.value(program, x=x), 2 * np.prod(x * x) / x, rtol=1e-12)


@pytest.mark.parametrize("step", ["", "    evaluate(w)\n"], ids=["graph", "host"])
def test_descent_in_a_loop(cx, step):
    program = f"for i in range(40):\n    w = w - 0.25 * grad(sum((w - 3) ** 2), w)\n{step}w"
    np.testing.assert_allclose(cx.value(program, w=np.zeros(2)), 3, rtol=1e-10)


@pytest.mark.parametrize("rounds", [pytest.param(36, marks=pytest.mark.long), 41])
def test_loops_with_checkpoints(cx, rounds):
    program = (
        f"a = y = x\nfor i in range({rounds}):\n"
        "    a, y = y, y + 0.1 * sin(roll(y, 1) - a) * c + v[i] * 0.01"
    )
    generator = np.random.default_rng(0)
    x, c = generator.uniform(0.5, 1, (2, 2100))
    check_derivatives(cx, program, {"x": x, "c": c, "v": generator.random(rounds)}, rounds == 36)


@pytest.mark.parametrize("growth", [1.5, pytest.param(1.02, marks=pytest.mark.long)])
def test_a_condition_inside_another_loop(cx, growth):
    """The inner loop runs no round at first, and then more each time."""
    program = (
        "y = x\nfor i in range(6):\n    y = y / (1 + i)\n    while max(y) < 0.9:\n"
        f"        y = y * ({growth} + c * sin(y) / 99)"
    )
    check_derivatives(cx, program, {"x": np.array([1, 0.7]), "c": np.array(0.4)}, growth == 1.5)


@pytest.mark.parametrize(
    ("program", "status", "words"),
    [
        ("grad(x, x)", "SHAPE", "one real number"),
        ("grad(sum(x) * 1j, x)", "TYPE", "one real number"),
        ("n = int32(x)\ngrad(sum(x * n), n)", "TYPE", "float or complex type, not int32"),
        ("k = 2.0\ngrad(sum(x * k), k)", "PROGRAM", "such as float64(1.5)"),
        ("loss = sum(x)\nx = x + 1\ngrad(loss, x)", "ARGUMENT", "was not made from"),
        ("h = x[x > 0]\ngrad(sum(h * h) + sum(sort(h)), h)", "ARGUMENT", "what a mask selects"),
        ("vjp(x, x, ones(4))", "SHAPE", "does not broadcast"),
        ("jvp(x, (x, x), 1)", "ARGUMENT", "a tangent for each"),
        ("grad(sum(x), ())", "ARGUMENT", "no array"),
        ("grad(sum(add.reduceat(x, [1, 0])), x)", "INDEX", "offsets"),
    ],
)
def test_refusals(cx, program, status, words):
    with pytest.raises(LazuliError) as caught:
        cx.value(program, x=np.ones(3))
    assert caught.value.status == f"LZ_ERROR_{status}", caught.value.message
    assert words in caught.value.message


def test_reversing_too_deep_a_nest_is_refused(cx):
    loops = "".join(f"{' ' * depth}for i{depth} in range(99):\n" for depth in range(5))
    with pytest.raises(LazuliError, match="at most 8 deep"):
        cx.types(f"y = x = ones(9999)\n{loops}     y = sin(y)\ngrad(sum(y), x)")


def test_backward_work_fuses(cx):
    x = np.linspace(0.1, 1, 1000, dtype="f4")
    result = cx.run("y = sum(exp(-x * x) * log(x))\nyg = grad(y, x)", {"x": x})
    assert result.launches == 1
    np.testing.assert_allclose(result["yg"], np.exp(-x * x) * (1 / x - 2 * x * np.log(x)), 1e-5)


@pytest.mark.parametrize(("length", "passes"), [(99, 1), (99999, 2)])
def test_the_pass_that_gives_a_value_saves_its_states(length, passes):
    program = (
        "u = x\nfor i in range(36):\n    u = u + sqrt(roll(u, 1))\n"
        "loss = sum(u * u)\nevaluate(loss, grad(loss, x))"
    )
    shown = lazuli("explain", program, f"x=float32[{length}]", "--device", "none").stdout
    assert shown.count("sqrt(") == passes + 1  # the last is the slope's


def test_a_loop_keeps_its_value_and_its_derivatives_once_reversed(cx):
    program = (
        "u = x\nfor i in range(30):\n    u = u * c\nya = grad(sum(u), x)\nyb = grad(sum(u), c)\n"
        "y = evaluate(u)\nyc = grad(sum(u * ya), c)"
    )
    x, c = np.array([1.0, 2.0]), np.array(1.01)
    got = cx.run(program, {"x": x, "c": c})
    want = {"y": x * c**30, "ya": [c**30] * 2, "yb": 90 * c**29, "yc": 180 * c**59}
    for name, value in want.items():
        np.testing.assert_allclose(got[name], value, rtol=1e-13)


def test_a_network_costs_no_more_than_its_written_derivative(cx):
    generator = np.random.default_rng(0)
    shapes = {"x": (12, 6), "t": (12, 3), "a": (6, 7), "b": (7, 3)}
    inputs = {name: generator.random(shape) for name, shape in shapes.items()}
    forward = "h = tanh(x @ a)\nmiss = h @ b - t\n"
    written = cx.check(
        f"{forward}ya = x.T @ (miss @ b.T * (1 - h * h))\nyb = h.T @ miss", inputs, tolerance=1e-9
    )
    derived = cx.run(f"{forward}ya, yb = grad(sum(miss ** 2) / 2, (a, b))", inputs)
    assert derived.launches <= written.launches
    for name in written.values:
        np.testing.assert_allclose(derived[name], written[name], rtol=1e-9)


FIT = "h = tanh(x * w)\nloss = sum(h * h)\ngrad(loss, w)"


def test_backward_work_is_put_down_to_the_forward_line():
    shown = lazuli("explain", FIT, "x=float32[99]", "w=float32[99]", "--device", "none").stdout
    assert "line 2, column 8: derivative of sum" in shown


def test_a_profile_puts_it_there_too():
    program = (
        "h = tanh(x)\nfor i in range(20):\n    h = sin(roll(h, 1))\nloss = sum(cumsum(h))\n"
        "grad(loss, x)"
    )
    records = records_of(program, "x=float32[99]", environment={"LAZULI_TIER": "interpreted"})
    lines = [line for kernel in records["kernels"] for line in kernel["lines"]]
    blamed = {(line["line"], line["operation"]) for line in lines}
    forward = [(1, "tanh"), (2, "for"), (3, "sin"), (3, "roll"), (4, "cumsum")]
    assert {(line, f"derivative of {operation}") for line, operation in forward} <= blamed
    assert 5 not in {line for line, _ in blamed}


@pytest.mark.long
def test_a_recorded_gradient_warms(tmp_path):
    program = f"x = linspace(0, 1, 99)\nw = x[::-1]\nfor i in range(9):\n    x = sin(x) * w\n{FIT}"
    recording, bundle = tmp_path / "fit.lz", tmp_path / "fit.lzb"
    compiled = {"LAZULI_TIER": "compiled"}
    first = lazuli("run", program, environment=compiled | {"LAZULI_RECORD": recording})
    lazuli("warm", recording, "--bundle", bundle)
    warmed = {"LAZULI_BUNDLES": bundle, "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    assert lazuli("run", program, environment=compiled | warmed).stdout == first.stdout


@pytest.mark.long
def test_compiled_kernels(both_forms):
    program = (
        "y = x\nfor i in range(41):\n    y = y + 0.1 * sin(roll(y, 1, axis=1) - y) * c\n"
        "y = sort(tanh(y @ y.T / 70), axis=1)[[3, 1, 3]]"
    )
    x, c = np.random.default_rng(0).uniform(-1, 1, (2, 64, 70))
    check_derivatives(both_forms, program, {"x": x, "c": c}, thorough=False)
