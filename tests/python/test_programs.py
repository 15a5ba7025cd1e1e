"""What NumPy lacks: loops of the graph, explanations, texts, the user's functions and profiles."""

import inspect

import lazuli as lz
import numpy as np
import pytest


def test_a_loop_is_traced_once_and_carries_a_tree():
    calls = []

    def body(i, state):
        calls.append(i)
        state["x"][i % 4] += i
        return {"rounds": state["rounds"] + 1, "x": state["x"]}

    x = lz.zeros(4, int)
    final = lz.fori_loop(2, 10, body, {"x": x, "rounds": 0})
    assert (final["x"].tolist(), int(final["rounds"])) == ([12, 14, 8, 10], 8)
    assert (len(calls), x.tolist()) == (1, [0] * 4)


def test_loops_nest_and_may_have_no_round():
    def body(state):
        return state[0] + 1, lz.fori_loop(0, 3, lambda _, v: v * 2, state[1])

    rounds, value = lz.while_loop(lambda state: state[1] < 500, body, (0, 1.0))
    assert (int(rounds), float(value)) == (3, 512)
    assert int(lz.fori_loop(0, 0, lambda _, v: v + 1, 5)) == 5


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        (lambda i, x: 1 / 0, ZeroDivisionError, "zero"),
        (lambda i, x: x[1:], ValueError, "before the body"),
        (lambda i, x: x if i > 2 else -x, lz.Error, "body of a loop"),
    ],
)
def test_a_failure_in_a_body_leaves_all_usable(body, kind, words):
    x = lz.ones(3)
    with pytest.raises(kind, match=words):
        lz.fori_loop(0, 5, body, x)
    assert float(x.sum()) == 3


def test_a_gradient_passes_through_reads_writes_and_a_long_loop():
    def loss(parameters, scale):
        x = parameters["x"] * 1
        x[0] *= scale
        assert x.sum().item() > 0
        for _ in range(300):
            x = x * parameters["rate"]
        return x.sum()

    x = lz.asarray([1.0, 2.0])
    value, slopes = lz.value_and_grad(loss)({"x": x, "rate": 1.001}, 3)
    growth = 1.001**300
    assert float(value) == pytest.approx(5 * growth)
    assert slopes["x"].tolist() == pytest.approx([3 * growth, growth])
    assert float(slopes["rate"]) == pytest.approx(5 * 300 * growth / 1.001)


@pytest.mark.parametrize(
    "on_host", [np.asarray, np.from_dlpack, lz.vectorize(abs), lambda a: [float(v) for v in a]]
)
def test_a_gradient_is_not_lost_on_the_host(on_host):
    x = lz.asarray([1.0, 2.0])
    with pytest.raises(TypeError, match="derivative is lost"):
        lz.grad(lambda t: lz.sum(t * on_host(t * x)))(x)
    slope = lz.grad(lambda t: lz.sum(t * on_host(lz.stop_gradient(t)) * on_host(x)))
    assert slope(x).tolist() == [1, 4]


def test_gradients_nest_and_tell_equal_arguments_apart():
    x = lz.asarray(2.0)
    assert float(lz.grad(lz.grad(lambda t: t**3))(x)) == 12
    assert [float(g) for g in lz.grad(lambda a, b: a * a * b * x, (0, 1))(x, x)] == [16, 8]
    with lz.keep_history():
        y = lz.sin(x * x)
        assert float(y) < 0
        assert float(lz.grad(y, x)) == pytest.approx(4 * np.cos(4))


def test_an_explanation_runs_nothing(launches):
    x = lz.asarray(np.ones((8, 8)))
    plan = lz.explain(total=lz.sum(lz.exp(x), axis=1), x=x)
    assert ("total = sum(exp(x)" in str(plan), len(plan.sources), launches()) == (True, 1, 0)


def test_a_text_and_a_defined_function_fuse_with_the_rest(launches):
    smooth = lz.define("float smooth(float x, float k) { return x / (k + fabs(x)); }")
    x = lz.asarray(np.float32([-3, 1]))
    low, high = lz.run("a = smooth(x, k); b = a + 1", "a", "b", x=x, k=1.0)
    plan = lz.explain(smooth(x, 3) + low + high)
    assert (len(plan.sources), launches()) == (1, 0)
    assert (smooth(x, 3) + low + high).tolist() == [-1, 2.25]
    with pytest.raises(lz.UsageError, match="did you mean 'sqrt'"):
        lz.run("sqr(x)", x=x)


def test_a_profile_names_python_lines_and_shows_in_a_notebook():
    x = lz.asarray(np.ones(64))
    view = x[::2]
    with lz.profile(ceiling="none") as report:
        line = inspect.currentframe().f_lineno + 1
        view += lz.sin(view)
        lz.wait(x)
    place = f"test_programs.py:{line}"
    assert place in str(report.records["kernels"]) and place in str(report)
    assert report._repr_html_().startswith("<iframe") and "lz.sin(view)" in report._repr_html_()
    assert x[:2].tolist() == pytest.approx([1 + np.sin(1), 1])


@pytest.mark.parametrize("derive", [lambda x: x * x, lambda x: x.copy()])
@pytest.mark.parametrize("moves_first", [False, True])
def test_a_gradient_is_not_lost_between_contexts(derive, moves_first):
    x, data = lz.asarray([1.0, 2.0]), lz.asarray([3.0, 4.0]) * 2
    y = derive(x)
    with lz.profile():
        if moves_first:
            assert lz.grad((x * data).sum(), x).tolist() == [6, 8]
        with pytest.raises(ValueError, match="forgotten how it was made"):
            lz.grad((y + x).sum(), x)


def test_the_context_cannot_change_under_a_gradient():
    with pytest.raises(RuntimeError, match="outside grad"):
        lz.grad(lambda x: lz.configure(fast_math=True))(1.0)
    assert lz.grad(lambda x: x * x)(3.0) == 6


def test_a_plot_is_an_image():
    heights = lz.arange(6.0).reshape(2, 3)
    image = lz.plot.image(heights, title="Heights")
    assert (image.dtype, image.ndim) == (np.uint8, 3)
    assert (image == lz.run("plot.image(h, title='Heights')", h=heights)).all()
    assert (image != lz.plot.image(-heights, title="Heights")).any()


def test_the_toolbox_keeps_the_names_that_numpy_also_has():
    image = lz.arange(4.0).reshape(2, 2)
    assert lz.resize(image, (1, 2)).tolist() == [[0, 1]]
    assert lz.toolbox.resize(image, (1, 2)).tolist() == [[1, 2]]
    assert lz.toolbox.correlate(image, lz.ones((2, 1))).tolist() == [[2, 4]]


def test_sparse_matrices_are_the_toolboxs():
    dense = np.array([[0, 2.0], [3, 0]])
    a = lz.sparse.csr_array(dense)
    np.testing.assert_array_equal(lz.sparse.toarray(a), dense)
    assert ((a @ lz.ones(2)).tolist(), (lz.ones(2) @ a).tolist()) == ([2, 3], [3, 2])
