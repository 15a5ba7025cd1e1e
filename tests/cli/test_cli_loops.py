"""The command on programs with loops: stopping them, and planning those that need data."""

import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from command_line import lazuli
from harness import COMMAND

ENDLESS = {
    "numbers": "while True: pass",
    "on the host": "while True: x = sin(x)",
    "counted": "for i in range(10 ** 15): x = sin(x)",
    "on the device": "while max(x) < 9: x = sin(x)",
}


def seconds_used(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_ends_any_loop(name, tmp_path):
    command = [COMMAND, "run", ENDLESS[name] + "\nx", "x=float32[64]", "-o", tmp_path / "x.npy"]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            while process.poll() is None and seconds_used(process) < 0.6:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
    assert not list(tmp_path.iterdir())


UNREADABLE = {
    "a break": "while True:\n  if max(x) > 3: break\n  x = x * 2",
    "a number": "e = 1.0\nwhile e > 0.1:\n  e = float(max(x))\n  x = x / 2 if e > 2 else x * 0.9",
    "a recursion": "def f(v): return f(v / 2) if max(v) > 1 else v\nx = f(x)",
    "a count": "k = 0\nwhile max(x) > 1:\n  x = x / 2; k += 1\nx = x[:k] * 2",
}


@pytest.mark.parametrize("program", (ENDLESS | UNREADABLE).values(), ids=[*ENDLESS, *UNREADABLE])
def test_planning_copes_with_every_loop(program):
    text = f"x: float32[64]\n{program}\nx + 1"
    assert "kernel" in lazuli("explain", text, "--device", "none").stdout
    assert "No mistakes" in lazuli("check", text).stdout
    assert "to build" in lazuli("warm", text, "--dry-run").stdout


def test_a_profile_names_the_lines_of_a_function_in_a_loop(tmp_path):
    program = tmp_path / "model.lz"
    program.write_text("def f(v):\n    return sin(v)\nfor i in range(50):\n    x = f(x) * 2\n")
    report = lazuli("profile", program, "x=float32[64]").stdout
    assert "model.lz:2, 3, 4" in report
    assert re.search(r"(t\d+) = sin\(\1\) \* 2", report)


RECURRENCE_AND_ROOT = """
for i in range(1, n):
    x[i] += x[i - 1] / 2
root = x + 1
while max(abs(root * root - x)) > 1e-12:
    root = (root + x / root) / 2
y = root
"""


def test_a_recorded_loop_is_warmed_for_any_count(tmp_path):
    x = 1 + np.random.default_rng(0).random((60, 40))
    np.save(tmp_path / "x.npy", x)
    run = ("run", RECURRENCE_AND_ROOT, "x=x.npy", "-o", "y=y.npy")
    lazuli(*run, "n=9", cwd=tmp_path, environment={"LAZULI_RECORD": "loops.lz"})
    assert (tmp_path / "loops.lz").read_text().count("lz.counter") == 2
    lazuli("warm", "loops.lz", "--bundle", "loops.lzb", cwd=tmp_path)
    warmed = {"LAZULI_BUNDLES": "loops.lzb", "LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1}
    lazuli(*run, "n=60", cwd=tmp_path, environment=warmed)
    wanted = np.sqrt(scipy.signal.lfilter([1], [1, -0.5], x, axis=0))
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), wanted, rtol=1e-11)
