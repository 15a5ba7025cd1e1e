"""Lazuli as other projects get it: installed, found, linked, and included."""

import os
import re
import shutil
import subprocess

import pytest
from harness import LIBRARY, ROOT

BUILD = LIBRARY.parent
CONSUMER = ROOT / "tests" / "consumer"
HEADERS = sorted((ROOT / "include").rglob("*.h"))
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror")
STRICT_CHECK = (*WARNINGS, "-fsyntax-only", "-I", ROOT / "include")
COMPILERS = {"gcc": "c11", "clang": "c11", "g++": "c++17", "clang++": "c++17"}


def output_of(*command, **environment):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_consumer_works(program, shared, **environment):
    assert output_of(program, **environment) == "5 13\n"
    assert ("[liblazuli.so.0]" in output_of("readelf", "-d", program)) == shared


@pytest.fixture(scope="module")
def local_build():
    cache = BUILD / "CMakeCache.txt"
    if not cache.exists() or f"CMAKE_HOME_DIRECTORY:INTERNAL={ROOT}\n" not in cache.read_text():
        pytest.skip("the build was configured somewhere else")


@pytest.fixture(scope="module")
def prefix(local_build, tmp_path_factory):
    """An installation, moved after it was made."""
    folder = tmp_path_factory.mktemp("package")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def check_cmake_consumer(folder, definition):
    output_of("cmake", "-G", "Ninja", "-S", CONSUMER, "-B", folder, definition)
    output_of("cmake", "--build", folder, "--parallel", "2")
    assert_consumer_works(folder / "with_shared", shared=True)
    assert_consumer_works(folder / "with_static", shared=False)


def test_find_package(prefix, tmp_path):
    check_cmake_consumer(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_fetch_content_builds_only_the_product(local_build, tmp_path):
    check_cmake_consumer(tmp_path, f"-DLAZULI_SOURCE={ROOT}")
    built = {path.name for path in (tmp_path / "_deps" / "lazuli-build").iterdir()}
    assert "lazuli" in built
    assert not built & {"tests", "examples", "bench"}


@pytest.mark.parametrize("shared", [True, False])
def test_pkg_config(prefix, tmp_path, shared):
    folder = next(prefix.rglob("lazuli.pc")).parent
    query = ["--cflags", "--libs"] + ([] if shared else ["--static"])
    flags = output_of("pkg-config", *query, "lazuli", PKG_CONFIG_PATH=str(folder))
    if not shared:
        flags = flags.replace("-llazuli", "-l:liblazuli.a")
    output_of("cc", CONSUMER / "main.c", "-o", tmp_path / "main", *flags.split())
    assert_consumer_works(tmp_path / "main", shared, LD_LIBRARY_PATH=str(folder.parent))


def test_installed_command_finds_its_library(prefix):
    folder = next(prefix.rglob("lazuli.pc")).parent
    version = output_of("pkg-config", "--modversion", "lazuli", PKG_CONFIG_PATH=str(folder))
    assert output_of(prefix / "bin" / "lazuli", "--version") == f"lazuli {version}"


@pytest.mark.parametrize(("library", "table"), [("liblazuli.so", "-D"), ("liblazuli.a", "-g")])
def test_exports_are_what_the_headers_declare(library, table):
    text = "".join(header.read_text() for header in HEADERS)
    declared = set(re.findall(r"^LZ_API [^(]*?(\w+)\(", text, re.MULTILINE))
    symbols = output_of("nm", table, "--defined-only", BUILD / library)
    exported = set(re.findall(r"^\w+ \w (\S+)$", symbols, re.MULTILINE))
    assert exported == declared
    assert {name[:3] for name in exported} == {"lz_"}


def test_shared_library_needs_little_and_stays_loaded():
    dynamic = output_of("readelf", "-d", LIBRARY)
    needed = set(re.findall(r"\(NEEDED\).*\[lib(\w+)", dynamic))
    assert {"OpenCL"} <= needed <= {"OpenCL", "c", "m", "pthread"}
    assert "NODELETE" in dynamic


@pytest.mark.parametrize("compiler", COMPILERS)
def test_macros_nest_without_warnings(compiler):
    language = ("-x", "c++" if "++" in compiler else "c", f"-std={COMPILERS[compiler]}")
    output_of(compiler, *language, *STRICT_CHECK, CONSUMER / "macros.c")


def test_each_header_compiles_alone():
    # ISO C forbids a file with nothing but macros.
    output_of("gcc", "-std=c11", *STRICT_CHECK, *(h for h in HEADERS if h.name != "macros.h"))
