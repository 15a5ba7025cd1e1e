"""The functions that are written in the language itself, against NumPy's."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, LazuliError, assert_same, run_numpy, sample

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
    for line in (line.replace("\\n", "\n") for line in lines):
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


def test_every_function_has_a_case():
    sources = "".join(path.read_text() for path in ROOT.glob("jit/lang/prelude/*.lz"))
    names = {name.removeprefix("ufunc") for name in re.findall(r"^def ([^_][\w.]*)", sources, re.M)}
    calls = str(CASES)
    assert len(names) > 150
    assert not {name for name in names if not re.search(rf"{re.escape(name)}[([]", calls)}


@pytest.mark.parametrize(
    ("program", "launches"),
    [
        ("a, b = meshgrid(v, w); y = nan_to_num(sinc(a) / (b > 0.5)); y2 = isclose(a, b, 0.1)", 1),
        ("y = kron(m, m).view(uint64) >> 52", 1),
        ("y = polyval(v, cross(m[:, :3], m[:, 1:])) + diag(v)[:4, :3]", 1),
        ("y = trace(rot90(m) * 2)", 1),
    ],
)
def test_compositions_fuse(cx, program, launches):
    cx.check(program, INPUTS, launches=launches)


def test_a_loop_around_them_stays_in_the_graph(tb):
    program = "y = m\nfor j in range(500):\n    y = sinc(y) + trace(y) / 9 + isclose(y, j)"
    assert tb.check(program, {"m": INPUTS["m"]}).plans == 1


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("ptp(v, 3)", "SHAPE", "ptp: max: axis 3 is out of range"),
        ("split(v, 2)", "SHAPE", "split: 7 does not divide into 2 equal parts"),
        ("percentile(v, [5, 101])", "ARGUMENT", "percentile: q must be from 0 to 100"),
        ("quantile(v, k)", "ARGUMENT", "quantile: q must be from 0 to 1"),
        ("quantile(v, 0.5, method='near')", "PROGRAM", "quantile: method must be 'inverted_cdf', "),
        ("diag(t)", "SHAPE", "diag: v cannot have shape [2, 3, 4]: it needs at most 2 axes"),
        ("gcd(v, 2)", "TYPE", "gcd: it takes integers, not float64"),
        ("v.view(complex128)", "SHAPE", "view: the last axis of float64 with shape [7] is not"),
        ("delete(v, 7)", "INDEX", "delete: index 7 is out of range for an axis of length 7"),
        ("digitize(v, [1, 3, 2])", "ARGUMENT", "digitize: the bins must rise or fall"),
        ("subtract.reduce(m, None)", "ARGUMENT", "subtract.reduce: its order matters"),
        ("cov(v, rowvars=1)", "PROGRAM", "did you mean 'rowvar'?"),
        ("put(v, 0, 1)", "PROGRAM", "put changes its first argument"),
        ("_axis(0, 1)", "PROGRAM", "there is no function named '_axis'"),
        ("block(deep)", "LIMIT", "block: calls, loops or lists are nested too deeply"),
    ],
)
def test_a_refusal_is_at_the_callers_line(tb, call, status, words):
    with pytest.raises(LazuliError) as caught:
        tb.types(f"deep = [1]; {'deep = [deep]; ' * 99}\ny = {call}", INPUTS)
    assert (caught.value.status, caught.value.line) == (f"LZ_ERROR_{status}", 2)
    assert words in caught.value.message
    assert caught.value.message.count("line ") == 1


def test_a_position_out_of_range_fails_when_it_is_read(tb):
    for program in ("unravel_index(k, (3,))[0]", "choose(k, [1, 2])", "maximum.at(v, k * 3, 1)"):
        with pytest.raises(LazuliError) as caught:
            tb.value(program, **INPUTS)
        assert caught.value.status == "LZ_ERROR_INDEX"


def test_their_names_are_free_for_inputs_and_functions(tb):
    tb.check("y = take(trace, indices)", {"trace": INPUTS["v"], "indices": INPUTS["k"]})
    tb.check("def place(a, b):\n    return a + b\nplace(v, 1)", INPUTS)
    tb.check("def max(a):\n    return 0\nmin = 1; y = ptp(v)", INPUTS)


def test_the_manual_lists_the_names_that_are_missing(tb):
    def lacks(spelling):
        try:
            return not tb.types(f"x = zeros((2, 2)); f = {spelling}; y = 0")
        except LazuliError:
            return True

    public = [f"x.{name}" for name in dir(np.ndarray)] + [f"np.{name}" for name in np.__all__]
    public += [
        f"np.{part}.{name}" for part in ("linalg", "fft") for name in getattr(np, part).__all__
    ]
    missing = {name.removeprefix("np.") for name in public if "._" not in name and lacks(name)}
    manual = (ROOT / "docs" / "numpy.md").read_text().split("## What is missing")[1]
    rows = "".join(line for line in manual.splitlines() if line.startswith("|"))
    assert missing == set(re.findall(r"`([\w.]+)`", rows))


def test_a_bit_cast_in_generated_code(each_form):
    program = "y = (a * 2).view(int32) >> 3; y2 = (b + 1).view(float64)"
    inputs = {"a": sample("float32", 999), "b": sample("float64", 999).view("uint64")}
    each_form.check(program, inputs, tolerance=0)


SMOOTH = (
    *(
        "sinc(m)",
        "i0(m)",
        "cov(m)",
        "corrcoef(m)",
        "kron(m, m)",
        "trace(m) * diag(m[0])",
        "ptp(m, 0)",
    ),
    *("quantile(m, [0.3, 0.8], 1)", "interp(m, [0, 0.5, 2], m[0, :3])", "polyval(m[0], m)"),
    *("cross(m[:, :3], m[:, 1:])", "average(m, 0, m[0])", "trapezoid(m, m[0])", "vander(m[0])"),
    *("linalg.matrix_power(m, 3)", "ldexp(m, 3)", "frexp(m)[0]", "insert(m, [0, 2], m[0, 0], 0)"),
    *("logaddexp2(m, m.T * 2)", "hypot.reduce(m)", "fmax.reduce(m)", "divide.accumulate(m + 1)"),
    *("select([m < 0.5], [m * m], m)", "geomspace(m[0], 3, 4)", "unwrap(m * 9)", "raised(m)"),
)


def test_they_have_gradients(tb):
    """Against central differences of NumPy's functions, along one direction."""
    given = {"m": INPUTS["m"], "d": sample("float64", (4, 4), 9)}
    raised = "def raised(a):\n    b = a[0].copy(); maximum.at(b, [0, 0, 3, 1], a[1]); return b\n"
    slopes, changes = raised, raised
    for number, call in enumerate(SMOOTH):
        slopes += f"y{number} = sum(grad(sum(sin({call})), m) * d)\n"
        changes += f"def f(m):\n    return sum(sin({call}))\n"
        changes += f"y{number} = (f(m + 1e-6 * d) - f(m - 1e-6 * d)) / 2e-6\n"
    result, wanted = tb.run(slopes, given), run_numpy(changes, given)
    for number, call in enumerate(SMOOTH):
        assert_same(result[f"y{number}"], wanted[f"y{number}"], 1e-5, call)
