"""Small inputs on which array libraries are often wrong, under the default settings.

Each case of data/values.txt has demands, statements that make its inputs, and a program. A demand
is an expression that must be true in every element, or a comparison of each output with NumPy's:

    exact      equal values            relative   each close for its own size
    signed     and zeros' signs too    close      each close for the size of the largest
"""

import numpy as np
import pytest
from harness import ROOT, TOLERANCES, assert_same, run_numpy

pytestmark = pytest.mark.unsampled

LINES = (ROOT / "tests" / "data" / "values.txt").read_text().splitlines()
CASES = [
    pytest.param(*(part.strip() for part in line.split("|", 2)), id=f"line{number}")
    for number, line in enumerate(LINES, 1)
    if line and not line.startswith("#")
]


def inputs_for(statements):
    random, made = np.random.default_rng(1), {}
    makers = {name: getattr(random, name) for name in ("normal", "uniform", "integers")}
    exec(statements, vars(np) | makers, made)
    return {name: np.array(value) for name, value in made.items()}


def assert_compares(demand, got, want):
    assert_same(got, want, 0 if demand in ("exact", "signed") else None)
    if demand == "signed":
        assert (np.signbit(got) == np.signbit(want)).all()
    if demand == "relative":
        slack = 16 * np.finfo(want.dtype).smallest_subnormal
        np.testing.assert_allclose(got, want, TOLERANCES[want.itemsize], slack)


@pytest.mark.parametrize(("demands", "statements", "program"), CASES)
def test_value(tb_each_form, demands, statements, program):
    inputs = inputs_for(statements)
    outputs = tb_each_form.run(program, inputs).values
    for demand in map(str.strip, demands.split(";")):
        if demand in ("exact", "signed", "relative", "close"):
            for name, want in run_numpy(program, inputs).items():
                assert_compares(demand, outputs[name], want)
        else:
            holds = np.asarray(eval(demand, vars(np) | inputs | outputs))
            assert holds.size
            assert holds.all(), demand
