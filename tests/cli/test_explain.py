"""`lazuli explain`. Most plans are made without a device, so they are the same everywhere."""

import json
import re
import shlex
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from command_line import lazuli
from harness import ROOT
from random_graphs import random_graph
from system_tools import output_of

MATRIX = "x=float32[4096,768]"
SOFTMAX = "e = exp(x - max(x, axis=1, keepdims=True)); y = e / sum(e, axis=1, keepdims=True)"


def explain(*arguments, **options):
    return lazuli("explain", "--device", "none", *arguments, **options).stdout


def kernels_of(text):
    """For each kernel, the lines under each heading."""
    found = []
    for block in re.findall(r"^Kernel \d+: .*\n((?:  .*\n)+)", text, re.M):
        sections = re.findall(r"^  (\w+) +(.*\n(?: {10}.*\n)*)", block, re.M)
        found.append({name: [*map(str.strip, lines.splitlines())] for name, lines in sections})
    return found


def names_in(lines):
    return [line.split(":")[0] for line in lines]


def cuts_of(text):
    return [re.split("[:,]", kernel["cut"][0])[0] for kernel in kernels_of(text) if "cut" in kernel]


def assert_sound(text, inputs):
    """Each kernel but the last has a reason, and reads only what is there by then."""
    kernels, stored = kernels_of(text), set(inputs)
    assert len(kernels) == int(text.split()[0])
    for kernel in kernels:
        assert ("cut" in kernel) == (kernel is not kernels[-1])
        assert kernel["does"]
        assert set(names_in(kernel.get("reads", []))) <= stored
        assert not set(names_in(kernel["writes"])) & stored
        stored |= set(names_in(kernel["writes"]))


def test_a_kernel_in_the_programs_own_names():
    text = explain(SOFTMAX, MATRIX)
    (kernel,) = kernels_of(text)
    assert kernel["does"] == SOFTMAX.split("; ")
    assert kernel["reads"] == ["x: float32[4096, 768], 12 MiB"]
    assert kernel["writes"] == ["y: float32[4096, 768], 12 MiB"]
    assert kernel["work"] == ["12 MiB read, 12 MiB written, 15.7M operations"]
    assert "line 1, column 5: exp" in kernel["from"]
    assert "cut" not in kernel
    assert "Memory traffic: 24 MiB, against 96.1 MiB without fusion" in text


def test_nothing_runs_or_is_allocated(tmp_path):
    stats, cache = tmp_path / "stats.json", {"LAZULI_CACHE_DIR": tmp_path / "cache"}
    arguments = ("sort(x[x > 0])", "x=float32[1000000,100000]", "--stats", stats)
    text = lazuli("explain", *arguments, environment=cache).stdout
    assert "x: float32[1000000, 100000], 372.5 GiB, too large for the device" in text
    assert "Sizes that depend on data are guesses" in text
    counts = json.loads(stats.read_text())
    assert counts.pop("device") in text
    assert set(counts.values()) == {0}


@pytest.mark.parametrize(
    ("program", "outputs"),
    [("a = x + 1; b = cumsum(a)[::-1]; c = x[1:] + 1", "bc"), ("a = x[x > 50]", "a")],
)
def test_the_plan_is_what_runs(program, outputs, tmp_path):
    flags = [f"--output={name}={tmp_path / name}.npy" for name in outputs]
    text = lazuli("explain", program, "x=int32[100]", *flags).stdout
    assert not list(tmp_path.iterdir())
    done = lazuli("run", program, "x=int32[100]", *flags, "--stats", "-")
    assert len(kernels_of(text)) == json.loads(done.stdout)["kernel_launches"] > 1


@pytest.mark.parametrize(
    ("body", "shape", "manner"),
    [
        ("sin(x)", "9", "at a launch, without storing"),
        ("x / sum(x)", "9", "at a launch, in one work-group"),
        ("x + roll(x, 1, 0)", "4096,768", "at two launches, band by band"),
        ("x + x[::-1]", "4096,768", "a launch in each round"),
    ],
)
def test_a_loop_tells_how_its_rounds_run(body, shape, manner):
    program = f"for i in range(100):\n    x = {body}\ny = x"
    (kernel,) = kernels_of(explain(program, f"x=float32[{shape}]"))
    assert manner in kernel["loop"][0]
    assert kernel["loop"][1:] == ["t1 is carried, starts as x, goes on as x_2, ends as y"]


NEVER_REPEATING = "; ".join(f"x = {('sin', 'cos')[i.bit_count() % 2]}(x)" for i in range(400))
MANY = [f"v{i}" for i in range(150)]
CUTS = {
    "kernel size": [NEVER_REPEATING, "x=float32[8]"],
    "arguments": [" + ".join(MANY), *(f"{name}=float32[8]" for name in MANY)],
    "recomputed": ["e = tan(sin(exp(x))); e[2:] + e[1:-1] + e[:-2]", MATRIX],
    "parallelism": ["sum(sum(x, axis=1) ** 2)", MATRIX],
    "order": ["cumsum(x, axis=1)[:, ::-1] + 1", MATRIX],
    "split": ["sum(x)", MATRIX],
    "opaque": ["sort(x + 1)", MATRIX],
    "partly read": ["a = x * 2; b = a[1:] + 1", MATRIX, "-o", "a", "-o", "b"],
    "shapes": ["a = x * 2; b = v * 2", MATRIX, "v=int8[5]", "-o", "a", "-o", "b"],
    "loops": ["a = cumsum(x, axis=0); b = cumsum(x, axis=1)", MATRIX, "-o", "a", "-o", "b"],
    "evaluation": ["x[x > 0]", MATRIX],
}


@pytest.mark.parametrize("form", ["cpu", "gpu"])
@pytest.mark.parametrize("cut", CUTS)
def test_every_boundary_has_a_reason(cut, form):
    text = explain(*CUTS[cut], environment={"LAZULI_KERNEL_FORM": form})
    assert cut in cuts_of(text)
    assert_sound(text, [word.split("=")[0] for word in CUTS[cut][1:] if "=" in word])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_random_graphs(seed):
    graph = random_graph(seed)
    inputs = [f"{name}={x.dtype}{list(x.shape)}" for name, x in graph.inputs.items()]
    outputs = [f"--output={name}" for name in graph.outputs]
    try:
        text = explain(graph.program(), *inputs, *outputs)
    except AssertionError as failure:
        assert "was guessed" in str(failure)
    else:
        assert_sound(text, graph.inputs)


def test_a_reason_names_the_value_and_a_remedy():
    first, second = kernels_of(explain(*CUTS["recomputed"]))
    assert first["writes"] == ["e: float32[4096, 768], 12 MiB (temporary: recomputed)"]
    assert re.match(r"recomputed: e is needed at several .* fuses if", " ".join(first["cut"]))
    assert second["does"] == ["result = e[2:] + e[1:-1] + e[:-2]"]


def test_stages_of_a_reduction():
    first, second = kernels_of(explain("s = sum(x * k)", MATRIX, "k=0.25"))
    assert first["does"] == ["s_parts = sum(x * 0.25), in parts"]
    assert second["does"] == ["s = s_parts, combined"]
    assert second["writes"] == ["s: float32[], 4 B"]


def test_a_long_kernel_is_cut_short_and_shows_its_result():
    (kernel,) = kernels_of(explain("; ".join(["x = x + x"] * 40), "x=int8[4]"))
    assert kernel["does"][0] == "x_2 = x + x"
    assert kernel["does"][-2:] == ["... and 27 more", "x_41 = x_40 + x_40"]


def test_a_view_needs_no_kernel():
    text = explain("y = x.reshape(-1)", MATRIX)
    assert text.startswith("0 kernels")
    assert "y = x.ravel()" in text


def test_only_the_header_of_a_file_counts(tmp_path):
    path = tmp_path / "sparse.npy"
    np.lib.format.open_memmap(path, "w+", np.int16, (30000, 20000), fortran_order=True)
    (kernel,) = kernels_of(explain("x + 1", f"x={path}"))
    assert kernel["writes"] == ["result: int16[30000, 20000], 1.1 GiB"]
    assert ".T" in kernel["does"][0]
    np.save(path, np.zeros(100))
    path.write_bytes(path.read_bytes()[:-8])
    explain("x + 1", f"x={path}", status=1)


def test_source_on_request_is_what_gets_built(tmp_path):
    arguments, cache = ("x + 1", "x=int32[100]"), {"LAZULI_CACHE_DIR": tmp_path}
    assert "kernel void" not in lazuli("explain", *arguments).stdout
    source = lazuli("explain", *arguments, "--source").stdout.split("Kernel 1 ---- */\n\n")[1]
    assert "kernel" in source
    lazuli("run", *arguments, environment=cache)
    (entry,) = tmp_path.rglob("*.lzk")
    assert source.encode() in entry.read_bytes()


def test_the_graph_has_each_kernel_array_and_access(tmp_path):
    arguments = ("größe = (x & 3) << v; sort(größe) < 2", "x=int32[9,9]", "v=int32[9]")
    kernels = kernels_of(explain(*arguments, "--dot", tmp_path / "plan.dot"))
    assert explain(*arguments, "--dot", "-") == (tmp_path / "plan.dot").read_text()
    picture = ET.fromstring(output_of("dot", "-Tsvg", tmp_path / "plan.dot"))
    edges = {edge.findtext("{*}title") for edge in picture.findall(".//*[@class='edge']")}
    wanted = set()
    for number, kernel in enumerate(kernels, 1):
        wanted |= {f"array {name}->kernel{number}" for name in names_in(kernel["reads"])}
        wanted |= {f"kernel{number}->array {name}" for name in names_in(kernel["writes"])}
    assert edges == wanted
    assert "größe = (x & 3) << v" in [text.text for text in picture.findall(".//{*}text")]


def test_a_recording_is_explained_graph_by_graph(tmp_path):
    path = tmp_path / "recorded.lz"
    for program in ("x + 1", "x[x > 50]"):
        lazuli("run", program, "x=int32[100]", environment={"LAZULI_RECORD": path})
    text = explain(path)
    assert re.findall(r"^Graph (\d), at line", text, re.M) == ["1", "2", "3"]
    assert "int32[100]" in kernels_of(text)[0]["writes"][0]


def test_the_math_flag_overrides_a_recording_as_it_does_for_run(tmp_path):
    path = tmp_path / "strict.lz"
    path.write_text("lz.recording(format=1)\nlz.graph(math='strict')\nx: float32[5]\nx * x + x\n")
    assert "FP_CONTRACT OFF" in explain(path, "--source")
    assert "FP_CONTRACT OFF" not in explain(path, "--source", "--math", "fast")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["x +"], 2, "line 1"),
        (["x + v", MATRIX, "v=int8[5]"], 2, "do not broadcast"),
        (["x[x > 0] = v", MATRIX, "v=float32[5]"], 2, "was guessed"),
        (["a = 1", "-o", "b"], 2, "'b'"),
        (["x: float32[n]\nx"], 2, "'x' is missing"),
        (["1", "--source=yes"], 2, "takes no value"),
        (["1", "--dot"], 2, "needs a value"),
        (["1", "--dot", "no/such/folder.dot"], 1, "no/such"),
    ],
)
def test_mistakes(arguments, status, cause):
    done = lazuli("explain", "--device", "none", *arguments, status=status)
    assert cause in done.stderr
    assert not done.stdout


def test_the_manual_shows_todays_output():
    page = (ROOT / "docs" / "explain.md").read_text()
    command, shown = re.search(r"```console\n\$ lazuli (.*?)\n(.*?)```", page, re.S).groups()
    assert lazuli(*shlex.split(command), environment={"LAZULI_KERNEL_FORM": ""}).stdout == shown


def test_a_defined_function_fuses_and_is_in_the_source(tmp_path):
    (tmp_path / "f.cl").write_text("float smooth(float x, float k) { return x / (1 + k * x); }")
    text = explain("sum(smooth(x, 2), 1)", MATRIX, "--define", tmp_path / "f.cl", "--source")
    (kernel,) = kernels_of(text)
    assert kernel["does"] == ["result = sum(smooth(x, 2.0), axis=1)"]
    assert "x / (1 + k * x)" in text


@pytest.mark.parametrize(
    "program, interpreted",
    [
        ("dilate(x, ones((7, 7), bool))", True),
        ("dilate(x, ones((41, 41), bool))", False),
        ("median_filter(x, 31)", False),
        ("mean_shift(x[..., None], 9, 0.3)", False),
        ("iir(x[0], x[1, :1], x.ravel()[:300])", False),
    ],
)
def test_a_large_window_on_a_small_array_is_not_interpreted(program, interpreted, tmp_path):
    default = {"LAZULI_TIER": "auto", "LAZULI_CACHE_DIR": tmp_path}
    shown = lazuli("explain", program, "x=float32[32,32]", environment=default).stdout
    assert ("compiled: it has OpenCL C" not in shown) == interpreted
