"""lazuli warm and lazuli check, and the CMake function."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command_line import complaint, lazuli
from harness import COMMAND, LIBRARY, ROOT
from system_tools import output_of

PROGRAM = "x: int32[n]\nk: int\ny = x * k + 1\n"
ONE_SIZE = "x: int32[5]\nk: int\ny = x * k + 1\n"
SOURCE = """#include <lazuli.h>
#include "texts.h"
void f(lz_array x, lz_array y, int k, const char *text)
{
    lz_expr(DECLARED "x * k" " + 1", x, k);
    lz_expr("x + y", x, y);
    lz_expr(text, x);
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LAZULI_CACHE_DIR", str(tmp_path / "cache"))
    Path("any.lz").write_text(PROGRAM)
    Path("five.lz").write_text(ONE_SIZE)


def stats_of(command, *arguments, **options):
    lazuli(command, *arguments, "--stats", "stats.json", **options)
    return json.loads(Path("stats.json").read_text())


def run_without_compiling(program, size, **environment):
    x = np.arange(size, dtype="int32")
    np.save("x.npy", x)
    environment |= {"LAZULI_NO_COMPILE": 1}
    stats = stats_of("run", program, "x=x.npy", "k=3", "-o", "y=y.npy", environment=environment)
    np.testing.assert_array_equal(np.load("y.npy"), x * 3 + 1)
    assert stats["source_builds"] == 0


# ---- Warming ----
@pytest.mark.slow_sanitized
def test_a_warmed_cache_serves_any_size_from_another_path(tmp_path):
    first = stats_of("warm", "any.lz", environment={"LAZULI_NO_COMPILE": 1})
    assert first["source_builds"] == first["kernels"] > 1
    again = lazuli("warm", "any.lz")
    assert f"0 built, {first['kernels']} already cached" in again.stdout
    assert not again.stderr
    moved = shutil.move("cache", "moved")
    driver = {"POCL_CACHE_DIR": tmp_path / "pocl", "CUDA_CACHE_PATH": tmp_path / "cuda"}
    for size in (0, 1, 2, 1000, 5_000_001):
        run_without_compiling("any.lz", size, LAZULI_CACHE_DIR=moved, **driver)


def test_a_bundle_needs_no_cache_on_either_side():
    done = lazuli("warm", "five.lz", "--bundle", "a.lzb", environment={"LAZULI_NO_DISK_CACHE": 1})
    assert "Building: 1 of 1" in done.stderr
    assert "a.lzb has " in done.stdout
    assert not Path("cache").exists()
    run_without_compiling("five.lz", 5, LAZULI_BUNDLES="a.lzb")
    Path("a.lzb").chmod(0o600)
    assert not lazuli("warm", "-q", "five.lz", "--bundle", "a.lzb").stdout
    assert Path("a.lzb").stat().st_mode & 0o777 == 0o600
    assert not [name for name in os.listdir() if "lzb" in name and name != "a.lzb"]


@pytest.mark.slow_sanitized
def test_a_range_of_sizes_and_a_dry_run():
    assert stats_of("warm", "any.lz", "--size", "n=2..1000", "--dry-run")["kernels"] == 1
    assert "to build" in lazuli("warm", "any.lz", "--dry-run", "--device", "none").stdout
    assert not Path("cache").exists()


@pytest.mark.parametrize("asked", [True, pytest.param(False, marks=pytest.mark.long)])
def test_a_recording_serves_other_sizes(asked):
    program = "y = sum((x[1:] - x[:-1]).reshape(-1, 3), axis=1)"
    for count in (20,) if asked else (20, 33):
        recording = {"LAZULI_RECORD": f"{count}.lz", "LAZULI_NO_DISK_CACHE": 1}
        lazuli("run", program, f"x=int32[{3 * count + 1}]", environment=recording)
    if asked:
        lazuli("warm", "20.lz", "--size", "20=1..3000")
    else:
        assert stats_of("warm", "20.lz", "33.lz", "--exact", "--dry-run")["kernels"] == 1
        lazuli("warm", "20.lz", "33.lz")
    for count in (1, 2, 3000):
        x = np.arange(3 * count + 1, dtype="int32") ** 2
        np.save("x.npy", x)
        strict = {"LAZULI_NO_COMPILE": 1, "LAZULI_TIER": "compiled"}
        lazuli("run", program, "x=x.npy", "-o", "y=y.npy", environment=strict)
        np.testing.assert_array_equal(np.load("y.npy"), np.diff(x).reshape(-1, 3).sum(axis=1))


@pytest.mark.long
def test_a_bundle_serves_fewer_cores():
    program = "y = sum(x, axis=1)"
    lazuli("warm", f"x: int32[5, 200000]; {program}", "--bundle", "a.lzb")
    x = np.arange(1_000_000, dtype="int32").reshape(5, -1)
    np.save("x.npy", x)
    sealed = {"LAZULI_NO_COMPILE": 1, "LAZULI_NO_DISK_CACHE": 1, "LAZULI_BUNDLES": "a.lzb"}
    one_core = {"POCL_MAX_PTHREAD_COUNT": 1}
    lazuli("run", program, "x=x.npy", "-o", "y=y.npy", environment=sealed | one_core)
    np.testing.assert_array_equal(np.load("y.npy"), x.sum(axis=1))


def test_evaluate_names_the_outputs():
    text = "x: int32[5]; a = x + 1; b = x * 2; "
    lazuli("warm", text + "evaluate(a, b)")
    strict = {"LAZULI_NO_COMPILE": 1}
    lazuli("run", text, "x=int32[5]", "-o", "a=a.npy", "-o", "b=b.npy", environment=strict)
    assert "LAZULI_NO_COMPILE" in complaint(text, status=1, environment=strict)


def test_a_cache_too_small_for_the_kernels_is_a_failure():
    done = lazuli("warm", "five.lz", status=1, environment={"LAZULI_CACHE_MAX": 100})
    assert "LAZULI_CACHE_MAX" in done.stderr


@pytest.mark.slow_sanitized
def test_a_worker_that_dies_costs_one_kernel(tmp_path):
    empty = {"POCL_CACHE_DIR": str(tmp_path / "pocl"), "TMPDIR": str(tmp_path)}
    line = [COMMAND, "warm", "any.lz", "--size", "n=1..2", "-j", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, env=os.environ | empty, **pipes) as warm:
        children = Path(f"/proc/{warm.pid}/task/{warm.pid}/children")
        if not children.exists():
            pytest.skip("the kernel does not list a process's children")
        while not (workers := children.read_text().split()):
            time.sleep(0.002)
        os.kill(int(workers[0]), signal.SIGKILL)
        output, errors = warm.communicate(timeout=300)
    assert warm.returncode == 1
    assert "a worker ended (Killed)" in errors
    assert "1 built, 0 already cached, 1 failed" in output
    assert not list(tmp_path.glob("lazuli-scratch-*"))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "no input"),
        (["missing.lz"], 1, "missing.lz: No such file"),
        (["x + 1"], 2, "'x' needs a declaration"),
        (["notes.txt"], 2, "notes.txt: an input is a .lz file"),
        (["any.lz", "-o", "y.npy"], 2, "no -o"),
        (["any.lz", "-j", "0"], 2, "--jobs takes"),
        (["any.lz", "--size", "n=9..1"], 2, "--size takes"),
        (["any.lz", "--size", "m=1"], 2, "no input has an extent named 'm'"),
        (["five.lz", "--size", "77=1..9"], 2, "has the size 77"),
        (["five.lz", "--size", "5=1..9", "--exact"], 2, "--exact varies no"),
        (["any.lz", "--device", "none"], 2, "needs a device"),
        (["any.lz", "--bundle", "notes.txt"], 1, "notes.txt"),
        (["any.lz", "--bundle", "no/such.lzb"], 1, "no/such.lzb"),
        (["any.lz", "--bundle", "-"], 2, "not standard output"),
        (["any.lz", "--bundle", "both", "--stats", "./both"], 2, "two outputs"),
        (["any.lz", "x: int8[n, 2]; x + ones(3)"], 2, "do not broadcast"),
    ],
)
def test_bad_input_is_refused_before_anything_is_built(arguments, status, cause):
    Path("notes.txt").write_text("mine")
    assert cause in lazuli("warm", *arguments, status=status).stderr
    assert Path("notes.txt").read_text() == "mine"
    assert not list(Path().glob("cache/*"))


def test_an_empty_file_may_become_the_bundle():
    """As mktemp leaves one."""
    Path("empty.lzb").touch()
    lazuli("warm", "five.lz", "--bundle", "empty.lzb")
    assert "1 warmed" in lazuli("cache", "stats", "empty.lzb").stdout


def test_a_cache_that_others_can_write_is_refused():
    Path("cache").mkdir()
    Path("cache").chmod(0o777)
    assert "other users" in lazuli("warm", "five.lz", status=1).stderr


# ---- C sources ----


def write_sources():
    Path("headers").mkdir()
    Path("headers/texts.h").write_text('#define DECLARED "x: int32[5]; "\n')
    Path("app.c").write_text(SOURCE)


def test_c_sources_are_warmed_or_listed():
    write_sources()
    assert "texts.h" in lazuli("warm", "app.c", status=2).stderr
    entry = {"directory": os.getcwd(), "file": "app.c", "command": "cc -Iheaders -c app.c"}
    Path("compile_commands.json").write_text(json.dumps([entry]))
    output = lazuli("warm", "app.c").stdout
    assert "app.c:6: needs a recording: 'x' has no declared type" in output
    assert "app.c:7: needs a recording: its text is not a constant" in output
    run_without_compiling("five.lz", 5)


def test_a_program_gets_the_definition_before_it():
    Path("twice.c").write_text(
        """#include <lazuli.h>
        void both(lz_context *cx, lz_array x) {
            lz_define(cx, "int f(int x) { return 2 * x; }");
            lz_expr("x: int32[5]; f(x)", x);
            lz_define(cx, "int f(int x, int y) { return x * y; }");
            lz_expr("x: int32[5]; f(x, x)", x);
        }"""
    )
    assert "2 kernels for 2 graphs" in lazuli("warm", "twice.c", "--dry-run").stdout
    assert "No mistakes" in lazuli("check", "twice.c").stdout


def test_only_c_sources_and_the_parse_need_libclang():
    write_sources()
    without = {"LAZULI_LIBCLANG": "libclang-missing.so"}
    assert "libclang" in lazuli("warm", "app.c", status=1, environment=without).stderr
    assert "not parsed" in lazuli("check", "any.lz", status=1, environment=without).stderr
    assert "1 kernel " in lazuli("warm", "five.lz", "--dry-run", environment=without).stdout


# ---- Checking ----


def test_check_needs_no_device():
    write_sources()
    Path("loose.lz").write_text("zeros(n) + x[:k]")
    no_drivers = {"OCL_ICD_VENDORS": "nowhere", "OCL_ICD_FILENAMES": ""}
    inputs = ("any.lz", "loose.lz", "app.c", "--", "-Iheaders")
    output = lazuli("check", *inputs, environment=no_drivers).stdout
    assert "No mistakes in 4 programs" in output
    assert "2 of the programs have undeclared inputs" in output
    assert "app.c:7: not checked" in output


def test_check_reports_every_mistake_once_at_its_place():
    calls = {
        '"sqr(x)", x': "no function named 'sqr'",
        '"x + z", x': "'z' is not defined",
        '"x + * 2", x': "expected a value",
        '"sum(x, axs=1)", x': "no parameter 'axs'",
        '"x: int8[n, 3]; x + ones(4)", x': "do not broadcast",
        '"x: int8[n]; y: int8[n]; x + y", x': "no input has that name",
    }
    lines = ["#include <lazuli.h>", "void f(lz_array x) {", *(f"lz_expr({c});" for c in calls), "}"]
    Path("bad.c").write_text("\n".join(lines))
    Path("bad.lz").write_text("a = x[:, 1]\nb = a + cosinus(y)\n")
    errors = lazuli("check", "bad.c", "bad.lz", status=2).stderr.splitlines()
    errors = [line for line in errors if line.startswith("lazuli: ")]
    assert len(errors) == len(calls) + 1
    for line, cause in enumerate(calls.values(), 3):
        assert any(f"bad.c:{line}: " in error and cause in error for error in errors), cause
    assert "bad.lz:2:9: " in errors[-1]


def test_check_parses_the_kernels():
    """A whole kernel is the one way for a mistake to reach the OpenCL C."""
    sample = ROOT / "tests" / "data" / "recording-format-1.lz"
    assert "No mistakes" in lazuli("check", sample).stdout
    Path("broken.lz").write_text(sample.read_text().replace("get_global_id", "get_globl_id"))
    assert "get_globl_id" in lazuli("check", "broken.lz", status=2).stderr


# ---- CMake ----

PROJECT = """cmake_minimum_required(VERSION 3.21)
project(app C)
find_package(lazuli REQUIRED)
foreach(name early late)
    add_library(${name} app.c)
    target_include_directories(${name} PRIVATE headers)
    target_link_libraries(${name} PRIVATE lazuli::lazuli)
endforeach()
lazuli_warm(early DESTINATION share DEVICES cpu)
lazuli_warm(late AT_INSTALL NO_SCAN INPUTS five.lz BUNDLE five.lzb OPTIONS --device cpu)
"""


@pytest.mark.slow_sanitized
def test_cmake_warms_at_build_and_install_time(tmp_path):
    if not (LIBRARY.parent / "cmake_install.cmake").exists():
        pytest.skip("the build was configured somewhere else")
    write_sources()
    Path("CMakeLists.txt").write_text(PROJECT)
    output_of("cmake", "--install", LIBRARY.parent, "--prefix", "lazuli here")
    output_of("cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={tmp_path}/lazuli here")
    assert "Warming early.lzb" in output_of("cmake", "--build", "build")
    assert "Warming" not in output_of("cmake", "--build", "build")
    assert not list(Path("build").glob("five.lzb"))
    output_of("cmake", "--install", "build", "--prefix", tmp_path / "app")
    for bundle in ("app/share/early.lzb", "app/share/late/five.lzb"):
        only = {"LAZULI_BUNDLES": bundle, "LAZULI_NO_DISK_CACHE": 1, "LAZULI_DEVICE": "cpu"}
        run_without_compiling("five.lz", 5, **only)
