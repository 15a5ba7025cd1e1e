"""The functions that are written in the language itself, against NumPy's."""

import ast
from pathlib import Path

import numpy as np
import pytest
from harness import assert_same, sample

ODD = [0.0, -0.0, 1.0, -1.5, 3e-5, 6e-8, 1e-40, 5e-324, 65504.0, 3e38, np.inf, -np.inf, np.nan]
with np.errstate(over="ignore"):
    INPUTS = {
        "v": sample("float64", 7, 1),
        "w": sample("float64", 7, 2),
        "f": sample("float32", (4, 5), 3),
        "m": sample("float64", (4, 4), 4),
        "t": sample("float64", (2, 3, 4), 5),
        "z": sample("complex64", (3, 3), 6),
        "i": sample("int32", (3, 4), 7),
        "u": sample("uint8", 40, 8),
        "k": np.array([3, 1, 3, 0, 2, 3, 1]),
        "o": np.array(ODD),
        "os": np.array(ODD, "float32"),
        "oh": np.array(ODD, "float16"),
        "n": np.array([[1, np.nan, 3, 2], [np.nan] * 4, [4, 6, 5, 9]]),
    }

# By topic. A line is an expression, or statements that leave their outcome in `r`.
CASES = {
    part.splitlines()[0]: part.splitlines()[1:]
    for part in Path(__file__).with_name("numpy_calls.txt").read_text().split("# ")[1:]
}


@pytest.fixture(scope="module")
def tb(toolboxes):
    return toolboxes(tier="interpreted")


def leaves_of(spelling, outcome):
    """An expression for each array in NumPy's outcome, and its value."""
    if isinstance(outcome, tuple | list):
        yield f"len({spelling})", len(outcome)
        for position, item in enumerate(outcome):
            yield from leaves_of(f"{spelling}[{position}]", item)
    elif isinstance(outcome, np.dtype):
        yield f"zeros((), {spelling})", np.zeros((), outcome)
    else:
        yield spelling, outcome


def compare(tb, lines):
    """All the lines are one program."""
    program, wanted = [], {}
    for line in lines:
        statements = f"r = {line}" if isinstance(ast.parse(line).body[0], ast.Expr) else line
        names = {**vars(np), "fft": np.fft, "np": np, **INPUTS}
        with np.errstate(all="ignore"):
            exec(statements, names)
        program.append(statements)
        for spelling, want in leaves_of("r", names["r"]):
            program.append(f"y{len(wanted)} = {spelling}")
            wanted[f"y{len(wanted)}"] = want, f"{spelling} of {line}"
    result = tb.run("\n".join(program), INPUTS, list(wanted))
    for name, (want, label) in wanted.items():
        assert_same(result[name], want, label=label)


@pytest.mark.filterwarnings("ignore:All-NaN slice")
@pytest.mark.parametrize("topic", CASES)
def test_values_are_numpys(tb, topic):
    compare(tb, CASES[topic])
