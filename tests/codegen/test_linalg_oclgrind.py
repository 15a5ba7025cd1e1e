"""Eliminations and blocked factorisations on a simulator that finds races and stray accesses."""

import os
import subprocess
import sys

import numpy as np
import pytest
from harness import LazuliError, sample
from linalg_references import awkward, backward_error, definite

from toolbox import Toolbox

pytestmark = pytest.mark.unsanitized


def kernels_check(tb, n, dtype):
    a, b = awkward(dtype, n)[1:3], sample(dtype, (2, n, 9 if n < 40 else 1))
    assert backward_error(a, tb.value("linalg.solve(a, b)", a=a, b=b), b) < 2 + n / 8
    p = definite(dtype, n)[2]
    lower = tb.value("linalg.cholesky(p)", p=p)
    assert backward_error(lower, lower.conj().T, p) < 4
    a[:, 1] = np.nan
    with pytest.raises(LazuliError, match="matrix 0 of the stack holds a NaN"):
        tb.value("linalg.det(a)", a=a)


@pytest.mark.parametrize(
    "case",
    [
        "gpu 11 float32",
        *(
            pytest.param(case, marks=pytest.mark.long)
            for case in ("gpu 3 float32", "cpu 5 complex64", "cpu 35 float64", "gpu 35 complex64")
        ),
    ],
)
def test_kernels_have_no_race_and_stay_inside_their_arrays(case, tmp_path):
    simulator = ["oclgrind", "--data-races", "--build-options", "-cl-opt-disable"]
    command = [*simulator, sys.executable, __file__, *case.split()]
    environment = os.environ | {"LAZULI_CACHE_DIR": str(tmp_path), "LAZULI_LAPACKE": "none"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, "")


if __name__ == "__main__":
    with Toolbox(device="Oclgrind", kernel_form=sys.argv[1]) as context:
        kernels_check(context, int(sys.argv[2]), sys.argv[3])
