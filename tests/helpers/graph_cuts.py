"""Checks that a graph's elementwise values have the same bits wherever it is cut into kernels."""

import random
import re

import numpy as np
from graph_model import Graph, Rule, Step
from harness import LazuliError
from operations import ARITY, call, complaint, mismatches, reference

# The order in which these combine their terms belongs to the schedule.
REDUCES = re.compile(
    r"\b(nan)?(cum)?(sum|prod|mean|var|std|min|max|median)\(|\.(accumulate|reduce)"
)
SHAPES = ((19, 37), (19, 37), (19, 1), (37,), ())
ARITHMETIC = ("add", "subtract", "multiply")


def keeps_floats(name):
    try:
        return reference(name, *[np.ones(1)] * ARITY[name]).dtype == np.float64
    except TypeError:
        return False


def elementwise_graph(seed):
    """Functions and arithmetic on floats, some of which are the same along a row or everywhere."""
    chance, data = random.Random(seed), np.random.default_rng(seed)
    types = chance.choice((["float32"], ["float64"], ["float16"], ["float32", "float64"]))
    functions = [name for name in ARITY if keeps_floats(name)]
    graph = Graph()
    for number, shape in enumerate(SHAPES):
        graph.inputs[f"x{number}"] = np.asarray(data.normal(size=shape), chance.choice(types))
    names = list(graph.inputs)
    for number in range(len(names), len(names) + 30):
        operands = [chance.choice(chance.choice((names[-3:], names, ["0.3"]))) for _ in "abc"]
        operands[0] = chance.choice(names)
        text = call(chance.choice(chance.choice((ARITHMETIC, functions))), *operands)
        names.append(f"v{number}")
        # A NaN would hide whatever followed it.
        graph.steps.append(
            Step(names[-1], f"_t = {text}; {names[-1]} = where(isfinite(_t), _t, 0.7)", Rule.SMOOTH)
        )
    used = {name for step in graph.steps for name in step.operands}
    graph.outputs = [step.name for step in graph.steps if step.name not in used]
    return graph


def roughened(array, data):
    """Floats with all their bits in use, so that every operation on them rounds."""
    if array.dtype.kind not in "fc":
        return array
    return np.asarray(array * data.uniform(1, 1.1, array.shape), array.dtype)


def values_of(context, graph):
    graph = graph.pruned()
    return context.run(graph.program(), graph.inputs, graph.outputs).values


def cut_fault(context, graph, seed):
    """How the outputs change when some steps are evaluated first, or None."""
    chance, data = random.Random(seed), np.random.default_rng(seed)
    inputs = {name: roughened(array, data) for name, array in graph.inputs.items()}
    reduced = [step.name for step in graph.steps if REDUCES.search(step.text)]
    try:
        whole = values_of(context, Graph(inputs, graph.steps, sorted({*graph.outputs, *reduced})))
    except LazuliError:  # a mask selects another number of the rough elements
        inputs = graph.inputs
        whole = values_of(context, Graph(inputs, graph.steps, sorted({*graph.outputs, *reduced})))
    known = inputs | {name: whole[name] for name in reduced}
    left = [step for step in graph.steps if step.name not in reduced]
    early = [step.name for step in left if chance.random() < 0.4]
    for names in (early, [name for name in graph.outputs if name not in {*reduced, *early}]):
        if names:
            known |= values_of(context, Graph(known, left, names))
            left = [step for step in left if step.name not in names]
    for name in graph.outputs:
        got, want = known[name].ravel(), whole[name].ravel()
        if fault := complaint(name, [], got, want, mismatches(got, want)):
            return f"cut at {', '.join(early)}: {fault}"
    return None
