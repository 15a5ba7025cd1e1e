"""The runner of ArrayFire's tests, on a script that answers as GoogleTest does."""

import runpy

import pytest
from harness import ROOT

PROGRAM = r"""#!/bin/sh
if [ "$1" = --gtest_list_tests ]; then
    printf 'A/0.  # TypeParam = float\n  good\n  crash\n  DISABLED_x\n  bad\n  hang\n  skip\n'
    exit
fi
for name in $(cut -d= -f2 "${1#*=}" | tr : ' '); do
    echo "[ RUN      ] $name"
    case $name in
    *good) echo "[       OK ] $name (1 ms)" ;;
    *bad) echo "[  FAILED  ] $name, where TypeParam = float (0 ms)" ;;
    *skip) echo "[  SKIPPED ] $name (0 ms)" ;;
    *hang) exec sleep 600 ;;
    *) exit 3 ;;
    esac
done
"""


@pytest.mark.long
def test_every_case_gets_a_verdict_past_a_crash_and_a_hang(tmp_path):
    program = tmp_path / "bin" / "sample"
    program.parent.mkdir()
    program.write_text(PROGRAM)
    program.chmod(0o755)
    run = runpy.run_path(str(ROOT / "tools" / "arrayfire_tests.py"))["run"]
    assert run("sample", tmp_path, "*", 2) == {
        "A/0.good": "passed",
        "A/0.crash": "crashed",
        "A/0.bad": "failed",
        "A/0.hang": "timed out",
        "A/0.skip": "skipped",
    }
