"""The host program's locale is its own."""

import json
import os
import re
import subprocess
import sys

import pytest
from harness import LIBRARY

# Parses, computes, prints, fails and records, all with fractions.
HOST_PROGRAM = """
import ctypes, locale
import numpy as np
from harness import Array, Context, LazuliError, library

locale.setlocale(locale.LC_ALL, "")
print(locale.localeconv()["decimal_point"])
format_at = library().lz_format_at
format_at.restype, format_at.argtypes = ctypes.c_char_p, (ctypes.c_char_p, Array)
with Context(cache_dir="cache") as cx:
    inputs = {"x": np.float32([0.25, 1234.5]), "k": 1e-7, "z": np.complex128(1.5 - 2.5e20j)}
    with cx._applied("y = x ** 0.5 * 1.5e-1 + k; yz = z", inputs, None) as arrays:
        print([format_at(None, array) for array in arrays.values()])
    for wrong in ("x[1.5]", "arange(0.5, 1e300, 0.25)", "x.astype(int8) + 300.5 << 1"):
        try:
            cx.run(wrong, inputs)
        except LazuliError as failure:
            print(failure.message)
    print("builds", cx.count("builds"))
"""


@pytest.fixture
def comma_locale(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    return {"LOCPATH": str(tmp_path), "LC_ALL": "de"}


def test_a_decimal_comma_changes_nothing(comma_locale, tmp_path):
    def run(name, variables):
        files = {"LAZULI_RECORD": f"{name}.lz", "LAZULI_PROFILE": f"{name}.json"}
        return subprocess.check_output(
            [sys.executable, "-c", HOST_PROGRAM],
            env=os.environ | variables | files,
            cwd=tmp_path,
            text=True,
            timeout=300,
        ).splitlines()

    german, plain = run("german", comma_locale), run("plain", {"LC_ALL": "C"})
    assert (german[0], plain[0]) == (",", ".")
    assert german[1:-1] == plain[1:-1]
    assert "(1.5-2.5e+20j)" in german[1]
    # The second run finds the first one's kernel, so their sources are the same.
    assert (german[-1], plain[-1]) == ("builds 1", "builds 0")
    assert (tmp_path / "german.lz").read_text() == (tmp_path / "plain.lz").read_text()
    assert json.loads((tmp_path / "german.json").read_text())


def test_the_library_cannot_set_a_locale_or_end_the_process():
    symbols = subprocess.check_output(["nm", "-D", "--undefined-only", LIBRARY], text=True)
    used = set(re.findall(r" [Uw] (\w+)", symbols))
    assert "malloc" in used
    if b".gcda" in LIBRARY.read_bytes():
        pytest.skip("the library has gcov's code, which prints and exits")
    assert not used & {"setlocale", "exit", "_exit", "abort", "stdout", "stderr"}
