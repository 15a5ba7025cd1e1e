"""General kernels that serve in place of variants which are not stored."""

import json
from pathlib import Path

import numpy as np
import pytest
from command_line import lazuli

STRICT = {"LAZULI_NO_COMPILE": 1}
SOFTMAX = "e = exp(x - max(x, axis=1, keepdims=True)); y = e / sum(e, axis=1, keepdims=True)"
LONG = pytest.mark.long


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAZULI_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("LAZULI_NO_DISK_CACHE", raising=False)


def result_of(program, x, **environment):
    np.save("x.npy", x)
    arguments = [program, "x=x.npy", "-o", "y=y.npy", "--stats", "stats.json"]
    lazuli("run", *arguments, environment=environment)
    return np.load("y.npy"), json.loads(Path("stats.json").read_text())


def sample(shape):
    return np.random.default_rng(0).standard_normal(shape, dtype="float32")


@pytest.mark.parametrize(
    ("form", "shape", "program"),
    [
        ("cpu", (64, 7), "y = sum(x * x + 1, axis=1)"),
        pytest.param("cpu", (64, 3), SOFTMAX, marks=LONG),
        pytest.param("cpu", (40, 768), "y = var(sin(x), axis=1)", marks=LONG),
        pytest.param("cpu", (300, 256), "y = cumsum(x * x, axis=0) + x[0]", marks=LONG),
        pytest.param("cpu", (4096, 4096), "y = tanh(x) * x[0]", marks=LONG),
        pytest.param("gpu", (40, 768), SOFTMAX, marks=LONG),
        pytest.param("gpu", (40, 1024), "y = var(x, axis=1)", marks=LONG),
        pytest.param("gpu", (12, 1024), "y = sum(x * x, axis=0)", marks=LONG),
        pytest.param("gpu", (512, 512), "y = sum(x, axis=0)", marks=LONG),
        pytest.param("gpu", (64, 2048), "y = exp(x) * x[0]", marks=LONG),
    ],
)
def test_a_general_kernel_gives_the_bits_of_its_variant(form, shape, program, monkeypatch):
    monkeypatch.setenv("LAZULI_KERNEL_FORM", form)
    x = sample(shape)
    lazuli("warm", f"x: float32{list(shape)}; {program}", "--general")
    served, stats = result_of(program, x, **STRICT)
    assert stats["source_builds"] == 0
    own, stats = result_of(program, x, LAZULI_TIER="compiled")
    assert stats["source_builds"] > 0
    assert served.tobytes() == own.tobytes()


def test_a_variant_with_a_tail_serves_a_multiple_but_not_the_reverse(monkeypatch):
    monkeypatch.setenv("LAZULI_KERNEL_FORM", "cpu")
    lazuli("warm", "x: float32[9, 767]; y = x * x[0]")
    x = sample((9, 768))
    y, _ = result_of("y = x * x[0]", x, **STRICT)
    np.testing.assert_array_equal(y, x * x[0])
    lazuli("warm", "x: float32[9, 768]; y = x + x[0]")
    refused = lazuli("run", "x + x[0]", "x=float32[9,767]", status=1, environment=STRICT)
    assert "LAZULI_NO_COMPILE" in refused.stderr


@LONG
def test_each_kernel_of_a_plan_finds_its_own_stand_in(monkeypatch):
    monkeypatch.setenv("LAZULI_KERNEL_FORM", "cpu")
    program = "s = sort(x.T * 2, axis=1); y = s.T * x[0]"
    lazuli("warm", f"x: float32[n, 768]; {program}", "--size", "n=100")
    x = sample((112, 768))
    y, _ = result_of(program, x, **STRICT)
    np.testing.assert_array_equal(y, np.sort(x * 2, axis=0) * x[0])
