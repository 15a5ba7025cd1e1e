"""The whole programs of bench/, at their small size, against the same programs in NumPy."""

import csv
import shutil
import subprocess
import sys

import pytest
from harness import LIBRARY

BENCH = LIBRARY.parent / "bench"
COSTLY = (
    *("cavity", "wave", "lattice", "thomas", "escape", "pendulums", "shortest_paths"),
    *("sparse_cg", "kmeans", "attention", "training"),
)

pytestmark = pytest.mark.unsanitized


def compare(*arguments, folder=BENCH):
    command = [sys.executable, "-B", folder / "compare_programs.py", "--size", "small"]
    command += ["--device", "cpu", "--peers", "numpy", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "name",
    ["heat", *(pytest.param(n, marks=pytest.mark.long) for n in COSTLY)],
)
def test_checksums_equal_numpys(name, tmp_path):
    done = compare("--only", name, "--csv", tmp_path / "figures.csv")
    assert done.returncode == 0, done.stderr
    assert f"| `{name}` |" in done.stdout
    rows = csv.DictReader((tmp_path / "figures.csv").read_text().splitlines())
    sums = {row["who"]: float(row["checksum"]) for row in rows}
    expected = pytest.approx(sums.pop("numpy"), rel=1e-5)
    assert sums == {"graph": expected, "plain": expected}


def test_a_checksum_that_differs_fails_the_run(tmp_path):
    for script in BENCH.glob("*.py"):
        shutil.copy(script, tmp_path)
    (tmp_path / "programs").write_text(
        "#!/bin/sh\n"
        "printf 'device: some\\nkind: cpu\\nversion: 1\\n' >&2\n"
        "echo form,program,ms,first_call_ms,checksum,launches,peak_mb,second_call_ms\n"
        "echo plain,heat,1,1,0.6,1,1,1\n"
    )
    (tmp_path / "programs").chmod(0o755)
    done = compare("--only", "heat", "--forms", "plain", "--cold", folder=tmp_path)
    assert done.returncode == 1
    assert "The checksums of `heat` differ: Plain loops 0.6, NumPy 0.598695" in done.stderr
