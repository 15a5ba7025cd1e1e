"""What is warmed for products, transforms and factorisations is all that they need later."""

import json
from pathlib import Path

import numpy as np
import pytest
from command_line import complaint, lazuli
from harness import assert_same, run_numpy, sample


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAZULI_CACHE_DIR", str(tmp_path / "cache"))


def run_checked(program, inputs, **environment):
    """Returns the statistics."""
    for name, values in inputs.items():
        np.save(f"{name}.npy", values)
    arguments = (
        *(f"{name}={name}.npy" for name in inputs),
        "-o",
        "y=y.npy",
        "--stats",
        "stats.json",
    )
    assert not lazuli("run", program, *arguments, environment=environment).stderr
    assert_same(np.load("y.npy"), run_numpy(program, inputs)["y"])
    return json.loads(Path("stats.json").read_text())


def run_from_bundle(program, inputs):
    sealed = {"LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1, "LAZULI_BUNDLES": "app.lzb"}
    stats = run_checked(program, inputs, **sealed)
    assert stats["source_builds"] == 0
    return stats


@pytest.mark.long
def test_a_recording_made_while_free_to_compile():
    program = "y = fft.rfft(linalg.solve(s, (a @ a)[:, :64].reshape(8, -1)).reshape(-1, 8))"
    inputs = {"a": sample("float32", (512, 512)), "s": np.eye(8, dtype="f4") + 0.5}
    run_checked(program, inputs, LAZULI_RECORD="recorded.lz")
    lazuli("warm", "recorded.lz", "--bundle", "app.lzb", environment={"LAZULI_CACHE_DIR": "other"})
    run_from_bundle(program, inputs)


@pytest.mark.long
def test_a_recording_of_factorisations():
    program = "y = linalg.solve(a, a[0] + 1) * linalg.det(a[:3, :3])"
    inputs = {"a": sample("float64", (40, 40)) + 9 * np.eye(40)}
    run_checked(program, inputs, LAZULI_RECORD="recorded.lz")
    assert "lapack" not in Path("recorded.lz").read_text()
    lazuli("warm", "recorded.lz", "--bundle", "app.lzb", environment={"LAZULI_CACHE_DIR": "other"})
    run_from_bundle(program, inputs)


def test_the_kernels_of_a_solve_do_not_grow_with_its_size():
    def kernels(n):
        program = f"a: float32[{n}, {n}]\ny = linalg.solve(a, a[0])"
        lazuli("warm", program, "--dry-run", "--stats", "stats.json")
        return json.loads(Path("stats.json").read_text())["kernels"]

    assert kernels(8448) <= kernels(4352) + 2 < 50


def test_declarations_serve_sizes_that_were_never_planned():
    # A typical length is refused, so only the search meets the transform.
    program = "z: complex64[n, m]\ny = fft.fft(z.reshape(7, -1))"
    np.save("z.npy", sample("complex64", (7, 5)))
    refusal = complaint(program, "z=z.npy", status=1, environment={"LAZULI_NO_COMPILE": 1})
    assert "LAZULI_NO_COMPILE forbids building an FFT kernel" in refusal
    Path("fft.lz").write_text(program)
    Path("product.lz").write_text("a: float32[600, 600]\ny = a @ a")
    lazuli("warm", "fft.lz", "product.lz", "--bundle", "app.lzb")
    for shape in ((7, 5), (7, 10007), (14, 10000)):
        run_from_bundle(program, {"z": sample("complex64", shape)})
    run_from_bundle("y = a @ a", {"a": sample("float32", (600, 600))})


@pytest.mark.long
def test_a_recorded_convolution_serves_other_data():
    program, x, w = "y = convolve(x, w)", sample("float32", 70000), sample("float32", 2000)
    run_checked(program, {"x": x, "w": w}, LAZULI_RECORD="recorded.lz")
    assert "fft" in Path("recorded.lz").read_text()
    lazuli("warm", "recorded.lz", "--bundle", "app.lzb")
    x[5000], x[30000:] = np.nan, 0
    run_from_bundle(program, {"x": x, "w": w})
