"""lazuli warm --tune on the real clock, so nothing here depends on which schedule wins."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from command_line import lazuli

# Between them they have every kind of rival, at sizes that leave tails.
TRANSPOSE = "x: float32[301, 517]; x.T + 1"
SOFTMAX = "x: float32[900, 1001]; e = exp(x); e / sum(e, axis=1)[:, None]"
COLUMNS = "x: float32[1501, 1100]; sum(x, axis=0)"
PRODUCT = "a: float32[301, 203]; b: float32[203, 517]; tanh(a @ b)"
CASES = {
    "transpose-cpu": TRANSPOSE,
    "transpose-gpu": TRANSPOSE,
    "bytes-gpu": "x: uint8[700, 515]; x.T + 1",
    "stencil-gpu": "x: float32[260, 1030]; x[2:, 1:-1] + x[:-2, 1:-1] - x[1:-1, 2:]",
    "rows-gpu": "x: float32[300, 20001]; sum(x * x, axis=1) + argmax(x, axis=1)",
    "softmax-cpu": SOFTMAX,
    "softmax-gpu": SOFTMAX,
    "columns-cpu": COLUMNS,
    "columns-gpu": COLUMNS,
    "product-cpu": PRODUCT,
    "product-gpu": PRODUCT,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAZULI_CACHE_DIR", str(tmp_path / "cache"))


def tune(program, *flags, **options):
    return lazuli("warm", program, "--bundle", "app.lzb", "--tune", *flags, **options).stdout


@pytest.mark.slow_sanitized
def test_a_tuned_recording_runs_without_a_compiler():
    x = np.arange(600 * 500, dtype="int32").reshape(600, 500)
    np.save("x.npy", x)
    run = ("run", "y = x * 3 + 1", "x=x.npy", "-o", "y=y.npy", "--stats", "stats.json")
    lazuli(*run, environment={"LAZULI_RECORD": "app.lz"})
    report = tune("app.lz", "--tune-seconds", "200")
    assert re.search(r"^Graph 1: .*; tried (\d+) of \1 rivals\.$", report, re.M), report
    deployed = {"LAZULI_BUNDLES": "app.lzb", "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    Path("y.npy").unlink()
    lazuli(*run, environment=deployed)
    np.testing.assert_array_equal(np.load("y.npy"), x * 3 + 1)
    assert json.loads(Path("stats.json").read_text())["source_builds"] == 0
    explained = lazuli("explain", "app.lz", environment=deployed).stdout
    assert ("(tuned)" in explained) == ("the default stays" not in report)


@pytest.mark.long
@pytest.mark.parametrize("name", CASES)
def test_every_rival_gives_the_same_bits(name):
    form = {"LAZULI_KERNEL_FORM": name.split("-")[1]}
    report = tune(CASES[name], "--tune-seconds", "250", environment=form)
    assert re.search(r"^Graph 1: .*; tried (\d+) of \1 rivals\.$", report, re.M), report


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--tune"], "--tune needs --bundle"),
        (["--bundle", "app.lzb", "--tune-seconds", "5"], "needs --tune"),
        (["--bundle", "app.lzb", "--tune", "--tune-seconds", "0"], "takes 1 to"),
    ],
)
def test_wrong_flags_are_refused(flags, words):
    assert words in lazuli("warm", "x: int32[5]; x + 1", *flags, status=2).stderr
    assert not Path("app.lzb").exists()
