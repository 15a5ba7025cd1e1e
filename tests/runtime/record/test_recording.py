"""Recordings: round trips between devices, the primitives that they use, and `lazuli run`."""

import ast
import json
import os
import random
import re
import subprocess
import warnings

import numpy as np
import pytest
import scipy.special
from command_line import complaint, lazuli, printed
from harness import COMMAND, ROOT, LazuliError, assert_same
from program_cases import CASES, inputs_for
from random_graphs import random_graph
from ranks import MPI_SETTINGS

SAMPLE = ROOT / "tests" / "data" / "recording-format-1.lz"


def round_trips(graphs, folder, share=1.0):
    """Has test_replay.c record each graph on three devices and replay it on each."""
    path = folder / "graphs.lz"
    path.write_text("\n".join(graphs) + "\n")
    checker = COMMAND.parent / "tests" / "test_replay"
    done = subprocess.run([checker, path], capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, f"{path}, {done.stdout[-100:]}{done.stderr[-6000:]}"
    assert done.stdout.count("\nline ") >= share * len(graphs)


def graphs_of(recording):
    return re.split(r"\n(?=lz\.graph)", recording)[1:]


def in_stages(seed):
    """A random graph, some of whose steps are evaluated early, or kept."""
    graph, chance = random_graph(seed), random.Random(seed)
    names = [step.name for step in graph.steps]

    def some(population, share):
        return ", ".join(name for name in population if chance.random() < share)

    lines = [f"lz.graph(math='{chance.choice(['default', 'strict', 'fast'])}')", graph.program()]
    for wanted in filter(None, [some(names, 0.1), ", ".join(graph.outputs)]):
        lines += [
            f"evaluate({wanted}, keep=[{some(names, 0.1)}], spare=[{some(graph.inputs, 0.5)}])"
        ]
    return "\n".join(lines)


@pytest.mark.slow_sanitized
def test_random_graphs_give_each_device_its_own_kernels(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        round_trips([in_stages(seed) for seed in range(200)], tmp_path, share=0.8)


def test_whole_programs_give_each_device_its_own_kernels(tmp_path):
    graphs = []
    for _, declarations, program in (case.values for case in CASES):
        lines = [
            f"{name}: {x.dtype}{list(x.shape)}" for name, x in inputs_for(declarations).items()
        ]
        outputs = ", ".join(dict.fromkeys(re.findall(r"\b(y\w*) = ", program)))
        graphs.append("\n".join(["lz.graph()", *lines, program, f"evaluate({outputs})"]))
    round_trips(graphs, tmp_path)


def test_mixed_sums_and_numpys_keywords_give_each_device_its_own_kernels(tmp_path):
    head = "lz.graph()\nx: float32[999]\nv: float64[999]\ni: int32[999]\n"
    programs = (
        "y = x; add.at(y, i, v)",
        "y = i; add.at(y, i, float64(i))",
        "y = scatter_add(i, i, 0.5)",
        "y = maximum.reduceat(x[i], i[:9]) + segment_sum(tile(v, 99), i[:10])",
        "y = i ** int8(i) + 2 ** i + i ** 7",
        "y = float16(x).reshape(3, 333); add.at(y, (1, i[:99]), x[:99])",
        "y = linspace(x[0], x[:3], 9) + linspace(0, 1.5e-323, 3)",
        "y = var(x, where=i > 0) + prod(x, initial=2, where=i > 0)",
        "y = random.uniform(x, 3e38, 999, float32, key=1)",
    )
    round_trips([f"{head}{program}\nevaluate(y)" for program in programs], tmp_path)


def test_derivatives_give_each_device_its_own_kernels(tmp_path):
    head = "lz.graph()\nx: float32[96, 96]\nw: float32[96, 96]\n"
    programs = (
        "z = tanh(x @ w)",
        "z = exp(x * w - stop_gradient(max(x, axis=1, keepdims=True)))",
        "z = sort(x * w)[::2] + cumprod(w, axis=0)[1]",
        "z = x\nfor i in range(50):\n    z = z + w * sin(roll(z, 1, axis=0))",
    )
    tail = "loss = sum(z * z)\nevaluate(loss, grad(loss, w))"
    round_trips([f"{head}{program}\n{tail}" for program in programs], tmp_path)


def test_the_first_format_is_read_and_uses_every_primitive(tmp_path):
    text = SAMPLE.read_text()
    ast.parse(text)
    round_trips(graphs_of(text), tmp_path)
    manual = (ROOT / "docs" / "recording.md").read_text()
    unused = {name for name in re.findall(r"lz\.\w+", manual) if name not in text}
    kinds = re.findall(r"\w+, (\w+), \w+, PRIMITIVE\)", (ROOT / "jit/ir/kinds.h").read_text())
    assert unused == {"lz.foreign", "lz.bitcast", *(f"lz.{kind}" for kind in kinds)}


def test_a_product_that_version_0_1_recorded_as_a_kernel_still_warms(tmp_path):
    bundle = tmp_path / "product.lzb"
    lazuli("warm", SAMPLE.with_stem("recording-format-1-product"), "--bundle", bundle)
    program = "e = exp(a @ b); s = sum(e, axis=1, keepdims=True); y = evaluate(e / s, keep=[s])"
    a, b = np.random.default_rng(0).random((2, 100, 80), np.float32) / 4
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b.T.copy())
    warmed = {"LAZULI_BUNDLES": bundle, "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    lazuli("run", program, "a=a.npy", "b=b.npy", "-o", "y.npy", cwd=tmp_path, environment=warmed)
    wanted = scipy.special.softmax(a @ b.T, axis=1)
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, rtol=1e-5)


def test_the_manual_gives_each_primitive_as_it_is(cx):
    table = (ROOT / "docs" / "recording.md").read_text().split("## Primitives")[1]
    signatures = re.findall(r"^\| `(lz\.\w+)(\(.*?\))`", table, re.MULTILINE)
    assert len(signatures) > 14
    for name, parameters in signatures:
        with pytest.raises(LazuliError, match=re.escape(f" in {name}{parameters}")):
            cx.types(f"{name}(unknown=0)")


def test_primitives_compute_what_the_manual_says(cx):
    x = np.arange(12, dtype=np.float32).reshape(3, 4) % 5
    written = x.copy()
    written[2, 3:0:-2] = x[0, :2]
    squares = ((x - x.mean(0)) ** 2).sum(0, keepdims=True)
    wanted = {
        "lz.view(x, (3, 4), (0, -1), [0, (0, 1)], (1, 1), ['wrap', 'edge'])": x[
            (np.arange(3)[:, None] + np.arange(4)) % 3, [0, 0, 1, 2]
        ],
        "lz.update(x, x[0, :2], start=(2, 3), axes=[1], steps=(-2,))": written,
        "lz.gather(x, lz.iota(4, int32)[None] * 2 - 1, axis=1)": x[:, [0, 1, 3, 3]],
        "x + lz.reduce('moments', [ones_like(x), x], axis=0, part=2)": x + squares,
        "lz.rounded_product(x, lz.constant(-3, float32))": x * -3 + 0,
    }
    got = cx.value(f"stack([{', '.join(wanted)}])", x=x)
    assert_same(got, np.stack(list(wanted.values())))


def test_unchecked_primitives_are_safe_on_any_data(cx):
    mask = np.array([0, 1, 0, 1, 1], bool)
    for count, wanted in ((2, [1, 3]), (3, [1, 3, 4]), (5, [1, 3, 4, 4, 4])):
        assert cx.value("lz.positions(mask, n)", mask=mask, n=count).tolist() == wanted
    base, scatter = np.zeros(3, np.int32), "lz.scatter_add(base, i, base[:2] + 1, axis=0)"
    assert cx.value(scatter, base=base, i=np.array([2, 2])).tolist() == [0, 0, 2]
    with pytest.raises(LazuliError, match="index 9999999 is out of range"):
        cx.value(scatter, base=base, i=np.array([2, 9999999]))


@pytest.mark.parametrize(
    ("program", "part"),
    [
        ("lz.view(x, (4,), (0, 0), [0], (1,))", "reaches outside axis 0 of [3, 4]"),
        ("lz.view(x, (2,), (0, 0), [1], (-1,))", "reaches outside axis 1"),
        ("lz.view(x, (9,), (0, 0), [0], (2 ** 62,), ['wrap', 'none'])", "reaches outside"),
        ("lz.view(x[:0], (2,), (0, 0), [0], (1,), ['edge', 'edge'])", "reaches outside"),
        ("lz.view(x, (2,), (0,), [0], (1,))", "an entry for each axis of the source"),
        ("lz.view(x, (2,), (0, 0), [2], (1,))", "no axis 2"),
        ("lz.view(x, (-2,), (0, 0), [0], (1,))", "negative extent"),
        ("lz.update(x, x[0], (0, 1), [1], (1,))", "reaches outside axis 1"),
        ("lz.update(x, x[0], (0, 0), [1], (0,))", "its own axis"),
        ("lz.update(x, i, (0, 0), [0], (1,))", "the base's type"),
        ("lz.gather(x, x, 0)", "int32 or int64"),
        ("lz.gather(x, i, 0)", "as many axes"),
        ("lz.check(x, 3)", "must be integers"),
        ("lz.check(i, -1)", "negative"),
        ("lz.scatter(x, i, x[0], 0)", "one for each element"),
        ("lz.scatter(x, i, i, 0)", "the base's type"),
        ("lz.scatter(x, x, x, 0)", "1-D integers"),
        ("lz.reduce('argmin', [x])", "two arrays"),
        ("lz.reduce('moments', [i, i])", "float32 or float64"),
        ("lz.reduce('argmin', [x, i])", "one shape"),
        ("lz.reduce('sum', [x], part=1)", "from 0 to 0"),
        ("lz.reduce('median', [x])", "'sum', 'prod'"),
        ("lz.constant(-1, uint8)", "fit the type"),
        ("lz.iota(3, float32)", "int64, or int32"),
        ("lz.philox(i, i, i)", "uint64"),
        ("lz.tally(x)", "must be bool"),
        ("lz.positions(x > 0, 13)", "the mask's size"),
        ("lz.veiw(x)", "did you mean 'lz.view'"),
        ("evaluate()", "at least one array"),
        ("k: scalar", "scalar[float32]"),
        ("lz.recording(format=2)", "recordings of format 1"),
        ("lz.graph(math='quick')", "'default', 'strict' or 'fast'"),
        ("lz.graph(); x; lz.graph(); x", "lz_program_graph"),
    ],
)
def test_a_wrong_primitive_is_refused(cx, program, part):
    with pytest.raises(LazuliError, match=re.escape(part)):
        cx.types(program, {"x": np.zeros((3, 4), np.float32), "i": np.arange(3)})


def test_run_repeats_a_recording_on_sample_data(tmp_path):
    path, stats = tmp_path / "app.lz", tmp_path / "stats.json"
    recording = {"LAZULI_RECORD": path}
    lazuli("run", "x * 1234.5", "x=float32[4]", environment=recording)
    assert "1234" not in path.read_text().partition("#")[2]
    assert printed(path) == printed("x0 * 1.0", "x0=float32[4]")
    lazuli("run", "x * 2.0", "x=float32[5]", environment=recording)
    frozen = {"LAZULI_NO_COMPILE": 1}
    lines = printed(path, "--stats", stats, environment=frozen).splitlines()
    assert lines == ["line 3: 1 launch", "line 11: 1 launch"]
    assert json.loads(stats.read_text())["kernel_launches"] == 2
    assert "has 2 graphs" in complaint(path, "-o", tmp_path / "y.npy", status=2)


def test_an_extent_can_be_edited_into_a_name(cx, tmp_path):
    path, program = tmp_path / "app.lz", "(x[2:] - x[:-2]).T[:, None] / sum(x[-1])"
    environment = {"LAZULI_RECORD": path, "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    complaint(program, "x=float32[500,300]", status=1, environment=environment)
    edited = path.read_text().replace("[500, 300]", "[n, m]")
    x = np.arange(35, dtype=np.float32).reshape(7, 5) ** 2
    assert_same(cx.value(edited, x0=x), (x[2:] - x[:-2]).T[:, None] / x[-1].sum())


def test_a_graph_that_may_not_be_compiled_is_still_recorded(tmp_path):
    path = tmp_path / "app.lz"
    environment = {"LAZULI_RECORD": path, "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    complaint("cbrt(x)", "x=float32[4]", status=1, environment=environment)
    assert path.read_text().endswith("x0: float32[4]\ny0 = cbrt(x0)\nevaluate(y0)\n")


@pytest.mark.slow_sanitized
@pytest.mark.long_but_one_in(6)
@pytest.mark.parametrize(
    "source", sorted((ROOT / "examples").glob("*.c")), ids=lambda path: path.stem
)
def test_an_example_never_compiles_after_warming_its_recording(source, tmp_path):
    recording, warmed = tmp_path / "app.lz", {"LAZULI_CACHE_DIR": str(tmp_path / "warmed")}
    command = [COMMAND.parent / "examples" / source.stem]
    command += ["100003"] if source.stem == "black_scholes" else []

    def run(**environment):
        done = subprocess.run(
            command,
            env=os.environ | MPI_SETTINGS | environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == 0, done.stderr

    run(LAZULI_RECORD=str(recording))
    first = recording.read_text()
    lazuli("warm", recording, environment=warmed)
    run(**warmed, LAZULI_NO_COMPILE="1", LAZULI_RECORD=str(recording))
    assert recording.read_text() == first
    round_trips(graphs_of(first), tmp_path)
