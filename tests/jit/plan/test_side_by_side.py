"""Kernels that share a launch give the values, the bits and the errors that they give alone."""

import numpy as np
import pytest
from harness import LazuliError, assert_same, sample

INPUTS = {
    "a": sample("float32", (300, 200)),
    "b": sample("float64", 777),
    "c": sample("int32", (5, 9)),
    "d": sample("complex64", (40, 33)),
    "e": sample("float16", 1001),
}
OUTPUTS = {
    "y": "sum(a / 3, axis=1)",
    "y2": "b - mean(b)",
    "y3": "abs(c) + 2",
    "y4": "sum(d * 2j, axis=0)",
    "y5": "sqrt(e) * 3",
}
PROGRAM = "; ".join(f"{name} = {value}" for name, value in OUTPUTS.items())


def test_outputs_of_any_shape_and_type_share_a_launch(both_forms):
    both_forms.check(PROGRAM, INPUTS, launches=1)


@pytest.mark.long
def test_sharing_changes_no_bit(both_forms):
    together = both_forms.run(PROGRAM, INPUTS)
    for name, value in OUTPUTS.items():
        assert_same(together[name], both_forms.value(value, **INPUTS), 0)


def test_a_member_stores_the_ragged_end_of_its_rows_after_a_barrier(both_forms):
    program = "y = sum(x, axis=0); y2 = cumsum(x, axis=1)"
    both_forms.check(program, {"x": sample("float32", (40, 50))}, launches=1)


def test_a_fault_spoils_only_its_own_output(cx):
    inputs = {"x": sample("float32", 50), "i": np.array([3, 49, 0]), "b": INPUTS["b"]}
    program = "y = x[i]; y2 = b + 1"
    cx.check(program, inputs, launches=1)
    with pytest.raises(LazuliError, match="index 50 is out of range"):
        cx.run(program, inputs | {"i": np.array([3, 50, 0])})


def test_reductions_of_one_array_in_two_shapes(cx):
    program = (
        "y = sum(x); y2 = max(ravel(x)); y3 = argmin(ravel(x) * 2); y4 = var(x.reshape(61, -1))"
    )
    cx.check(program, {"x": sample("float32", (61, 6, 11))}, launches=1)
