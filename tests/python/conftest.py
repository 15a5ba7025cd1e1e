"""These tests run where the wheel is installed, and use nothing else of the build."""

import os
import subprocess
import sys

import pytest

os.environ.setdefault("LAZULI_TIER", "interpreted")
os.environ["SCIPY_ARRAY_API"] = "1"


@pytest.fixture
def launches():
    """A function that gives the number of launches since it was last called."""
    import lazuli

    def count():
        counts.append(lazuli.counters()["kernel_launches"])
        return counts[-1] - counts[-2]

    counts = [0]
    count()
    return count


@pytest.fixture
def python(tmp_path):
    """Runs a script in a process of its own."""

    def run(text, **environment):
        (tmp_path / "script.py").write_text(text)
        return subprocess.run(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
