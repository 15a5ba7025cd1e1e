"""User functions with several results: their values, and how often kernels call them."""

import json
import re
from ctypes import c_size_t, c_void_p

import numpy as np
import pytest
from command_line import lazuli, printed
from harness import EXTRAS, ROOT, Context, library, sample

FUNCTIONS = ROOT / "tests" / "data" / "results.cl"
OUTLINE = (ROOT / "tests" / "data" / "definition-format-2.txt").read_text().strip()


def hailstones(n):
    n = n.astype(np.uint32)
    steps, peak = np.zeros(n.shape, np.int32), n
    while (n > 1).any():
        steps += n > 1
        n = np.where(n <= 1, n, np.where(n % 2, 3 * n + 1, n // 2))
        peak = np.maximum(peak, n)
    return steps, peak, steps > 20


EXTRAS.update(
    hailstones=hailstones,
    split=lambda n: (n.astype(np.uint32) // 2, n % 2 == 1),
    whole=lambda x: (
        x.astype("i1"),
        np.complex64(1j - x),
        2 * x.astype("f8"),
        np.zeros(x.shape, int),
    ),
    negate=lambda x: -x.astype(np.int16),
)


@pytest.fixture(scope="module", params=("cpu", "gpu"))
def defined(request):
    """From the stored outline."""
    code, outline = FUNCTIONS.read_bytes(), OUTLINE.encode() + b"\0"
    with Context(kernel_form=request.param) as context:
        handle = c_void_p(context.handle)
        blob = (b"definition-1", code, c_size_t(len(code)), outline, c_size_t(len(outline)))
        assert library().lz_blob_save_at(None, handle, 0, *blob) == 0
        assert library().lz_define_at(None, handle, code) == 0
        yield context


def test_structs_and_pointers_in_one_kernel(defined):
    program = """
y0, y1, y2 = hailstones(n)
y3, y4 = split(n)
y5, y6, y7, y8 = whole(x)
y9 = negate(n) + split(n[0, 0])[0]
"""
    shape = (5, 203)
    defined.check(program, {"n": sample("uint8", shape), "x": sample("float32", shape)}, launches=1)


def test_a_row_keeps_the_results_between_its_runs(defined):
    program = "steps, peak, _ = hailstones(n); y0 = peak + sum(steps, axis=1, keepdims=True)"
    defined.check(program, {"n": sample("uint8", (70, 304))}, launches=1)


def test_results_that_later_kernels_need(defined):
    program = "steps, peak, y0 = hailstones(n); y1 = (peak + sum(steps))[1:] - peak[:-1]"
    defined.check(program, {"n": sample("uint8", 100_003)})


@pytest.mark.parametrize(
    ("uses", "kernels"),
    [
        ("y = steps + peak", 1),
        ("y = steps; z = peak", 1),
        ("y = sum(steps); z = peak", 2),
        ("y = peak / sum(steps)", 3),
        ("y = steps / sum(steps) + peak", 3),
        ("y = steps[1:] + peak[:-1]", 2),
        ("y = steps[1:] * 2; z = peak", 2),
        ("y = steps.T + peak", 2),
    ],
)
def test_one_place_calls_the_function(uses, kernels):
    outputs = ",".join(re.findall(r"\b([yz]) =", uses))
    program = f"steps, peak, _ = hailstones(n); {uses}; evaluate({outputs})"
    arguments = ("n=uint32[4096,4096]", "--define", FUNCTIONS, "--device", "none", "--source")
    shown = lazuli("explain", program, *arguments).stdout
    assert len(re.findall(r" v\d+_0 = k_call", shown)) == 1
    assert shown.count("kernel void") == kernels


def test_a_recording_warms_them_without_libclang(tmp_path):
    recording, stats = tmp_path / "graphs.lz", tmp_path / "stats.json"
    program = "a, b, _ = hailstones(arange(1, 4) * k); c, d = split(k); a * 1000 + b + c - d"
    arguments = (program, "k=3", "--define", FUNCTIONS, "--stats", stats)
    first = {"LAZULI_RECORD": recording, "LAZULI_CACHE_DIR": tmp_path / "first"}
    assert printed(*arguments, environment=first) == "[ 7016  8016 19052]"
    # Costs are estimates, and may be tuned.
    assert re.sub(r" \d+ ", " ", OUTLINE) in re.sub(r" \d+ ", " ", recording.read_text())
    second = {"LAZULI_CACHE_DIR": tmp_path / "second", "LAZULI_LIBCLANG": "/nonexistent"}
    lazuli("warm", recording, environment=second)
    assert printed(*arguments, environment=second) == "[ 7016  8016 19052]"
    assert json.loads(stats.read_text())["source_builds"] == 0
