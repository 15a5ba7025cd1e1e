"""Checks of many expressions at the price of few kernels, for the tests of views and reductions."""

import numpy as np
import pytest
from harness import LazuliError, assert_same, run_numpy

FUSED_PARTS = 8


def numbered(*shape, dtype="int32"):
    """An array in which every element is different, and none is 0."""
    return np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape).astype(dtype)


def as_outputs(expressions):
    """A program that names them y0, y1, ... In statements, $ stands for that name."""
    lines = (text if "$" in text else f"$ = {text}" for text in expressions)
    return "\n".join(line.replace("$", f"y{k}") for k, line in enumerate(lines))


def check_types(cx, expressions, inputs):
    """Compares types and shapes with NumPy's, evaluating nothing. Returns NumPy's values."""
    program = as_outputs(expressions)
    types, wanted = cx.types(program, inputs), run_numpy(program, inputs)
    for k, text in enumerate(expressions):
        assert types[f"y{k}"] == (wanted[f"y{k}"].dtype, wanted[f"y{k}"].shape), text
    return [wanted[f"y{k}"] for k in range(len(expressions))]


def check_each(cx, expressions, **inputs):
    """Compares each with NumPy exactly. Their elements are read end to end, several to a kernel."""
    wanted = check_types(cx, expressions, inputs)
    for first in range(0, len(expressions), FUSED_PARTS):
        texts = expressions[first : first + FUSED_PARTS]
        names = "".join(f"y{k}, " for k in range(len(texts)))
        got = cx.value(f"{as_outputs(texts)}\nconcatenate(({names}), axis=None)", **inputs)
        for text, want in zip(texts, wanted[first:], strict=False):
            assert_same(got[: want.size], want.ravel().astype(got.dtype), 0, text)
            got = got[want.size :]


def check_refused(cx, program, status, words, **inputs):
    with pytest.raises(LazuliError) as caught:
        cx.run(program, inputs)
    assert (caught.value.status, words in caught.value.message) == (f"LZ_ERROR_{status}", True), (
        caught.value.message
    )
