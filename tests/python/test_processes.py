"""The installed package, among threads, signals and other processes."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lazuli as lz
import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = Path(lz.__file__).parent


def test_threads_share_arrays():
    counts = lz.zeros(4)

    def work(place):
        own = counts[place : place + 1]
        for _ in range(20):
            own += 1
            assert float(counts.sum()) > 0
        return float(own[0])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [20] * 4


def test_threads_that_write_apart_lose_nothing():
    counts = lz.zeros(4, int)

    def work(place):
        for _ in range(30):
            lz.flip(counts)[3 - place] += 1
            lz.add.at(counts, [place], 1)
            counts[place] += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert counts.tolist() == [90] * 4


WAITS = {
    "read": "print(endless)",
    "element": "float(endless[0])",
    "much_is_pending": "while True: endless += 1",
    "operator_on_a_mask": "x[endless > 0] + x",
    "write_under_a_mask": "x[endless > 0] = lz.arange(4)",
    "view_of_a_mask": "x[endless > 0].reshape(2, 2)",
    "released_arrays": "while True: endless = endless + lz.asarray(numpy.ones(1 << 21))[:4]",
}


@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_lets_other_threads_run_and_answers_ctrl_c(python, wait):
    done = python(
        f"""
import os, signal, threading, numpy, lazuli as lz
x = lz.ones(4)
print(x.sum())
endless = lz.while_loop(lambda v: v[0] > 0, lambda v: v + 1, x)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {WAITS[wait]}
except KeyboardInterrupt:
    del endless
    print("stopped", (x * 2).sum())
"""
    )
    assert done.stdout == "4.0\nstopped 8.0\n", done.stderr


def test_workers_run_unless_forked_from_a_device_and_then_say_so(python):
    done = python(
        """
import multiprocessing, lazuli as lz
def work(n):
    return lz.arange(n) * 2
if __name__ == "__main__":
    for method in ("fork", "spawn", "fork"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            try:
                print(pool.apply(work, (3,)))
            except lz.Error as error:
                print(error)
"""
    )
    assert re.fullmatch(r"(\[0 2 4\]\n){2}.*get_context\('spawn'\).*\n", done.stdout), done.stderr


def test_without_a_driver_the_message_says_how_to_get_one(python, tmp_path):
    nowhere = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": "", "LAZULI_DEVICE": ""}
    done = python("import lazuli\nprint('imported')\nlazuli.ones(1)", **nowhere)
    assert done.stdout == "imported\n"
    assert re.search("NoDeviceError.*pocl-opencl-icd", done.stderr)


def test_the_command_is_installed():
    command = [Path(sys.executable).parent / "lazuli", "run", "sum(arange(5))"]
    assert subprocess.check_output(command, text=True).split() == ["10"]


@pytest.mark.parametrize("name", ["_core.abi3.so", "bin/lazuli", "lib/liblazuli/lazuli-builder"])
def test_the_package_carries_what_it_links(name):
    listing = subprocess.check_output(["ldd", PACKAGE / name], text=True)
    found = dict(re.findall(r"(\S+) => (\S+)", listing))
    assert "libOpenCL.so.1" in found
    outside = {
        lib.split(".")[0] for lib, path in found.items() if not path.startswith(str(PACKAGE))
    }
    assert outside <= {"libc", "libm", "libz", "libbz2", "liblzma", "libcrypto"}


def test_the_stubs_serve_a_type_checker(tmp_path):
    (tmp_path / "user.py").write_text(
        "import lazuli as lz\n"
        "x: lz.ndarray = lz.sum(lz.linspace(0, 1)[1:] * 2, axis=0) + lz.zeros(3).T\n"
        "lz.cumsum(x, axes=0)\n"
        "size: str = x.reshape(-1).size\n"
    )
    cache = ["--cache-dir", ROOT / ".mypy_cache" / "wheel"]
    check = [sys.executable, "-m", "mypy", "--strict", *cache, "user.py"]
    report = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True).stdout
    assert re.findall(r"^user.py:(\d): error", report, re.M) == ["3", "4"], report


def examples():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        blocks = re.findall(r"^```py\n(.*?)^```", page.read_text(), re.S | re.M)
        if text := "\n".join(blocks):
            marks = [pytest.mark.long] * ("bundle=" in text)
            yield pytest.param(text, id=page.name, marks=marks)


@pytest.mark.parametrize("text", list(examples()))
def test_a_page_prints_what_it_says(text, python):
    done = python(text)
    assert done.returncode == 0, done.stderr
    for shown in re.findall(r"^print\(.*\)  # (.*)", text, re.M):
        assert shown in done.stdout.splitlines()


def test_the_systems_icd_loader_is_preferred():
    with open("/proc/self/maps", encoding="utf-8") as maps:
        loaders = {line.split()[-1] for line in maps if "libOpenCL.so" in line}
    assert len(loaders) == 1
    assert not loaders.pop().startswith(lz.get_library_dir())


@pytest.mark.long
def test_a_wait_for_builds_leaves_nothing_to_interpret(python, tmp_path):
    done = python(
        """
import lazuli as lz
x = lz.ones(200_000)
counts = []
for _ in range(3):
    lz.wait(lz.sin(x) + x, builds=True)
    counts.append(lz.counters()["interpreted_launches"])
print(counts[0] > 0, counts[1] == counts[2])
""",
        LAZULI_TIER="auto",
        LAZULI_CACHE_DIR=str(tmp_path / "cache"),
    )
    assert done.stdout == "True True\n", done.stderr
