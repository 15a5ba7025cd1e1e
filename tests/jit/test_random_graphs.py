"""A quick batch of the property test; random_graphs.py runs any number."""

import numpy as np
import pytest
from graph_cuts import cut_fault, elementwise_graph
from graph_model import Graph, Rule, Step, Value, difference
from random_graphs import describe, judge, loop_graph, random_graph, shrink

BATCH = 36
SEEDS = [pytest.param(k, marks=[pytest.mark.long] * (k % BATCH >= 6)) for k in range(2 * BATCH)]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_graph_agrees_with_numpy(contexts, seed):
    graph = random_graph(seed)
    fault, _ = judge(contexts(kernel_form="cpu" if seed < BATCH else "gpu", tier="both"), graph)
    assert fault is None, describe(seed, graph, fault)


@pytest.mark.parametrize(
    "seed", [pytest.param(k, marks=[pytest.mark.long] * (k > 1)) for k in range(16)]
)
def test_a_random_graph_with_loops_agrees_with_numpy(contexts, seed):
    graph = loop_graph(seed)
    fault, _ = judge(contexts(kernel_form=("cpu", "gpu")[seed % 2], tier="both"), graph)
    assert fault is None, describe(seed, graph, fault)


@pytest.mark.parametrize(
    "seed", [pytest.param(k, marks=[pytest.mark.long] * (k > 2)) for k in range(24)]
)
def test_functions_give_the_same_bits_however_they_are_cut(each_form, seed):
    graph = elementwise_graph(seed)
    fault = cut_fault(each_form, graph, seed)
    assert fault is None, describe(seed, graph, fault)


def test_contraction_would_be_seen(contexts):
    steps = [Step("v2", "v2 = x0 * x0", Rule.MULTIPLIES), Step("v3", "v3 = v2 - x1", Rule.ADDS)]
    graph = Graph({"x0": np.ones(99, "float16"), "x1": np.ones(99, "float16")}, steps, ["v3"])
    assert "cut at v2" in cut_fault(contexts(math="fast"), graph, 1)


def test_a_seed_always_gives_the_same_graph():
    first, second = random_graph(7), random_graph(7)
    assert first.program() == second.program() != random_graph(8).program()
    assert all(first.inputs[name].tobytes() == x.tobytes() for name, x in second.inputs.items())


def test_exact_values_get_no_tolerance():
    steps = [Step("v1", "v1 = sum(x0)", Rule.ADDS), Step("v2", "v2 = x0 / 3", Rule.SMOOTH)]
    values = Graph({"x0": np.full(1000, 0.25, "float32")}, steps).values()
    assert difference(np.array(250, "float32"), values["v1"]) is None
    assert difference(np.nextafter(values["v1"].array, 0), values["v1"])
    assert difference(np.nextafter(values["v2"].array, 0), values["v2"]) is None
    assert difference(values["v2"].array * 1.001, values["v2"])
    assert difference(np.array(np.nan), Value(np.array(1.0), error=5))


def test_shrinking_keeps_only_the_step_at_fault():
    texts = ("v1 = -x0", "v2 = flip(v1)", "v3 = abs(v2)")
    steps = [Step(text[:2], text, Rule.COPIES) for text in texts]
    graph = Graph({"x0": np.arange(3)}, steps, ["v1", "v3"])
    small, _ = shrink(graph, "wrong", lambda g: "wrong" if "flip" in g.program() else None)
    assert small.program() == "v1: int64[3]\nv2 = flip(v1)"
