"""Checked gathers: one test for a vector of indices, and rows that are read along their length."""

import numpy as np
import pytest
from harness import COMMAND, LazuliError, sample
from system_tools import output_of


def explanation(program, *inputs):
    return output_of(COMMAND, "explain", program, *inputs, "--device", "none", "--source")


def test_each_lane_is_wrapped_or_refused(both_forms):
    x = sample("float32", 50)
    i = np.random.default_rng(0).integers(-50, 50, 1001)
    i[100:200] = np.arange(100) % 50
    both_forms.check("y = x[i] + (x * 2)[i]", {"x": x, "i": i})
    for place, index in [(0, 50), (103, -51), (150, -(2**63)), (1000, 2**32)]:
        wrong = i.copy()
        wrong[place] = index
        with pytest.raises(LazuliError, match=f"index {index} is out of range"):
            both_forms.run("y = x[i] + (x * 2)[i]", {"x": x, "i": wrong})


def test_a_checked_position_is_not_clamped_too():
    assert "max(" not in explanation("x[i]", "x=float32[50]", "i=int64[1000]")


@pytest.mark.parametrize(("rows", "length", "kernels"), [(2**20, 16, 3), (2**20, 3, 2)])
def test_rows_that_fill_a_cache_line_are_not_nested(rows, length, kernels):
    inputs = f"a=float64[{rows},{length}]", f"p=float64[{rows}]"
    assert explanation("sum(p * sum(a, axis=1))", *inputs).startswith(f"{kernels} kernels")


@pytest.mark.parametrize("length", [5, 12])
def test_short_rows_have_no_tail(cx, length):
    shapes = f"a=float32[999,{length}]", f"j=uint8[999,{length}]", "x=float32[256]"
    assert "tail" not in explanation("sum(a * x[j], axis=1)", *shapes)
    a, j = sample("float32", (999, length)), sample("uint8", (999, length))
    cx.check(
        "y = sum(a * x[j], axis=1); y2 = max(a, axis=1)", {"a": a, "j": j, "x": sample("f4", 256)}
    )
