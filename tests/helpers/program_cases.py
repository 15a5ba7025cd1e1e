"""The programs of data/programs.txt, and inputs for them."""

import re

import numpy as np
import pytest
from harness import ROOT, sample

LINES = (ROOT / "tests" / "data" / "programs.txt").read_text().splitlines()
CASES = [
    pytest.param(*(part.strip() for part in line.split("|", 2)), id=f"line{number}")
    for number, line in enumerate(LINES, 1)
    if not line.startswith("#")
]


def inputs_for(declarations):
    """Samples for "a b: float32[3, 4]; i: int32[]"."""
    random, inputs = np.random.default_rng(2), {}
    for declaration in declarations.split(";"):
        names, dtype, *extents = re.split(r": |\[|, |\]", declaration.strip(" ]"))
        for name in names.split():
            inputs[name] = sample(dtype, [int(extent) for extent in extents if extent], random)
    return inputs
