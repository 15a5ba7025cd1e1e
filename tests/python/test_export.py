"""From Python to C."""

import math
import os
import subprocess
import sys
from pathlib import Path

import lazuli as lz
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"
WEIGHTS = np.float32([0.25, 0.75])
STEPS = 6


def blend(u):
    return WEIGHTS[0] * np.roll(u, 1) + WEIGHTS[1] * u


def diffuse(u, gain=math.e):
    for _ in range(STEPS):
        u = blend(u).astype(lz.float32)
    return u * gain, lz.linalg.norm(u)


def through_a_view(x):
    y = x * 2
    part = y[:2]
    part += 1
    return y


def comprehending(x):
    return lz.stack([x * k for k in range(2)])


def test_the_text_has_what_the_function_refers_to(tmp_path):
    lz.save_function(diffuse, tmp_path / "f.lz", u="float32[n]")
    u = np.arange(9, dtype=np.float32)
    results = lz.run((tmp_path / "f.lz").read_text(), "y0", "y1", u=u)
    for _ in range(STEPS):
        u = blend(u)
    np.testing.assert_allclose(results[0], u * math.e, 1e-6)
    np.testing.assert_allclose(results[1], np.linalg.norm(u), 1e-6)


@pytest.mark.parametrize(
    ("function", "words"),
    [(through_a_view, "something else"), (comprehending, "comprehension"), (lambda x: x, "plain")],
)
def test_what_would_not_mean_the_same_is_not_saved(function, words, tmp_path):
    with pytest.raises(lz.UsageError, match=words):
        lz.save_function(function, tmp_path / "f.lz", x=np.ones(4))
    assert not list(tmp_path.iterdir())


@pytest.mark.long
def test_c_runs_the_example_with_no_compiler(tmp_path):
    def output_of(*command):
        env = {name: value for name, value in os.environ.items() if name != "LAZULI_TIER"}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    output_of(sys.executable, EXAMPLES / "entropy.py")
    folder = lz.get_library_dir()
    flags = [f"-I{lz.get_include()}", f"-L{folder}", f"-Wl,-rpath,{folder}", "-llazuli", "-lm"]
    output_of("cc", EXAMPLES / "entropy.c", *flags)
    assert output_of("./a.out").endswith("builds 0\n")
