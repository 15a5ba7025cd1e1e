"""Lazuli as other projects get it: installed, found, fetched, linked, and included."""

import re
import shutil
import sys

import pytest
from command_line import has_platform
from harness import LIBRARY, ROOT
from system_tools import output_of

pytestmark = pytest.mark.unsanitized

BUILD = LIBRARY.parent
CONSUMER = ROOT / "tests" / "cmake" / "consumer"
SYMBOLS = ROOT / "tests" / "data" / "symbols"
HEADERS = sorted((ROOT / "include").rglob("*.h"))
WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wpedantic", "-Werror")
STRICT_CHECK = (*WARNINGS, "-fsyntax-only", "-I", ROOT / "include")
DIALECTS = [(compiler, standard) for compiler in ("gcc", "clang") for standard in ("c11", "c17")]
DIALECTS += [("g++", "c++17"), ("clang++", "c++17")]


def assert_example_works(program, shared, **environment):
    assert output_of(program, **environment) == "0.090 0.245 0.665\n"
    assert ("[liblazuli.so.0]" in output_of("readelf", "-d", program)) == shared


@pytest.fixture
def project(tmp_path):
    """The README's example, as a project outside the checkout."""
    folder = shutil.copytree(CONSUMER, tmp_path / "project")
    example = re.search(r"```c\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    (folder / "main.c").write_text(example)
    return folder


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


def check_with_cmake(project, definition):
    build = project / "build"
    output_of("cmake", "-G", "Ninja", "-S", project, "-B", build, definition)
    output_of("cmake", "--build", build, "-j2", "--target", "with_shared", "with_static")
    assert_example_works(build / "with_shared", shared=True)
    assert_example_works(build / "with_static", shared=False)


def check_with_pkg_config(project, prefix, shared):
    folder = next(prefix.rglob("lazuli.pc")).parent
    query = ["--cflags", "--libs"] + ([] if shared else ["--static"])
    flags = output_of("pkg-config", *query, "lazuli", PKG_CONFIG_PATH=folder)
    if not shared:
        flags = flags.replace("-llazuli", "-l:liblazuli.a")
    output_of("cc", project / "main.c", project / "clash.c", "-o", project / "app", *flags.split())
    assert_example_works(project / "app", shared, LD_LIBRARY_PATH=folder.parent)


# ---- Ways to get it ----


def test_find_package(prefix, project):
    check_with_cmake(project, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.parametrize("shared", [True, False])
def test_pkg_config(prefix, project, shared):
    check_with_pkg_config(project, prefix, shared)


def test_the_mpi_component(prefix, project):
    example = ROOT / "examples" / "heat_mpi.c"
    build, folder = project / "build", next(prefix.rglob("lazuli-mpi.pc")).parent
    definitions = (f"-DCMAKE_PREFIX_PATH={prefix}", f"-DMPI_EXAMPLE={example}")
    output_of("cmake", "-G", "Ninja", "-S", project, "-B", build, *definitions)
    output_of("cmake", "--build", build, "--target", "with_mpi")
    flags = output_of("pkg-config", "--cflags", "--libs", "lazuli-mpi", PKG_CONFIG_PATH=folder)
    output_of("mpicc", example, "-o", project / "app", *flags.split(), "-lm")
    for program in (build / "with_mpi", project / "app"):
        assert "[liblazuli-mpi.so.0]" in output_of("readelf", "-d", program)


@pytest.mark.long
def test_fetch_content_from_git(local_build, project, tmp_path):
    """The repository holds the working tree, which need not be committed, or in git at all."""
    repository = tmp_path / "lazuli.git"
    output_of("git", "init", "--bare", "--initial-branch=main", repository)
    git = ("git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-C", ROOT)
    settings = ("user.name=test", "user.email=", "commit.gpgsign=false")
    output_of(*git, "add", "--all", ".", ":(exclude)shared")
    output_of(*git, *(word for setting in settings for word in ("-c", setting)), "commit", "-m.")
    check_with_cmake(project, f"-DLAZULI_URL={repository.as_uri()}")
    built = {path.name for path in (project / "build" / "_deps" / "lazuli-build").iterdir()}
    assert "liblazuli.so" in built
    assert not built & {"tests", "examples", "bench", "compat", "CPackConfig.cmake"}
    output_of("cmake", "--install", project / "build", "--prefix", tmp_path / "first")
    shutil.rmtree(project / "build")
    installed = (tmp_path / "first").rename(tmp_path / "moved")
    assert_example_works(installed / "bin" / "with_shared", shared=True)
    assert_example_works(installed / "bin" / "with_static", shared=False)
    assert sorted(path.name for path in installed.iterdir()) == ["bin", "lib"]


@pytest.mark.long
def test_debian_package(local_build, project, tmp_path):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("lazuli_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert "libopencl" in depends
    assert all(name in depends for name in ("libjansson", "libzip", "libcsv"))
    assert "ldconfig" in output_of("dpkg-deb", "--info", package, "postinst")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    version = output_of("dpkg-deb", "--field", package, "Version")
    assert output_of(prefix / "bin" / "lazuli", "--version") == f"lazuli {version}"
    check_with_cmake(project, f"-DCMAKE_PREFIX_PATH={prefix}")
    check_with_pkg_config(project, prefix, shared=True)


def test_installed_command_finds_its_library(prefix):
    folder = next(prefix.rglob("lazuli.pc")).parent
    version = output_of("pkg-config", "--modversion", "lazuli", PKG_CONFIG_PATH=folder)
    assert output_of(prefix / "bin" / "lazuli", "--version") == f"lazuli {version}"


def run_paths(*files):
    return ":".join(re.findall(r"r(?:un)?path: \[(.*)\]", output_of("readelf", "-d", *files)))


def test_nothing_looks_for_libraries_in_the_current_folder(prefix):
    installed = run_paths(prefix / "bin" / "lazuli", *prefix.rglob("*.so.*"))
    built = run_paths(BUILD / "lazuli", *BUILD.glob("*.so"), *BUILD.glob("arrayfire/lib/*.so"))
    folders = f"{installed}:{built}".split(":")
    assert all(folder.startswith(("$ORIGIN", "/")) for folder in folders), folders


def test_a_preset_brings_back_what_an_earlier_configuration_left_out(tmp_path):
    options = ("LAZULI_TESTS", "LAZULI_EXAMPLES", "LAZULI_BENCH")
    configure = ("cmake", "-S", ROOT, "-B", tmp_path, "-L", "--preset")
    without = output_of(*configure, "default", *(f"-D{option}=OFF" for option in options))
    again = output_of(*configure, "ci")
    for option in options:
        assert f"{option}:BOOL=OFF" in without
        assert f"{option}:BOOL=ON" in again


def test_manuals_are_installed(prefix):
    pages = (
        "man/man1/lazuli.1",
        "man/man3/lazuli.3",
        "doc/lazuli/reference/README.md",
        "doc/lazuli/CHANGELOG.md",
    )
    assert [page for page in pages if not (prefix / "share" / page).is_file()] == []


# ---- What the libraries hold ----


def exports_of(library, table="-D"):
    symbols = output_of("nm", table, "--defined-only", library)
    return set(re.findall(r"^\w+ \w (\S+)$", symbols, re.M))


def listed(name):
    return set((SYMBOLS / f"{name}.txt").read_text().split())


def test_exports_are_those_listed():
    """`./dev reference` updates the lists."""
    for library in BUILD.glob("liblazuli*.so"):
        assert exports_of(library) == listed(library.stem)
    assert exports_of(BUILD / "liblazuli.a", "-g") == listed("liblazuli")


def test_the_lists_are_what_the_headers_declare():
    text = "".join(header.read_text() for header in HEADERS)
    declared = re.findall(r"^LZ_API [^(]*?(\w+)\(", text, re.M)
    names = [name for path in SYMBOLS.iterdir() for name in listed(path.stem)]
    assert set(names) == set(declared)
    assert {name[:3] for name in names} == {"lz_"}


@pytest.mark.skipif(sys.maxsize < 2**32, reason="the layouts are those of 64-bit machines")
@pytest.mark.parametrize("library", ["", "-toolbox", "-mpi"])
def test_what_compiled_programs_rely_on_still_holds(library, tmp_path):
    facts = (SYMBOLS.parent / "interface" / f"liblazuli{library}.txt").read_text().splitlines()
    lines = [f'#include "{path}"' for path in HEADERS if path.stem != "mpi" or library == "-mpi"]
    lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    (tmp_path / "facts.c").write_text("\n".join(lines) + "\n")
    output_of("mpicc" if library == "-mpi" else "cc", *STRICT_CHECK, tmp_path / "facts.c")
    assert listed(f"liblazuli{library}") <= set(re.findall(r"&(\w+)", "".join(facts)))


def test_shared_library_needs_little_and_stays_loaded():
    dynamic = output_of("readelf", "-d", LIBRARY)
    needed = set(re.findall(r"\(NEEDED\).*\[lib(\w+)", dynamic))
    assert {"OpenCL"} <= needed <= {"OpenCL", "c", "m", "pthread", "dl"}
    assert "NODELETE" in dynamic


# Keeps its context open until the builder that saves its kernel shows among the processes.
BUILDER_WATCH = """
import contextlib, pathlib, sys, time
from harness import Context

def lines():
    for path in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            yield path.read_bytes()

with Context(cache_dir=sys.argv[1]) as cx:
    cx.value("arange(3) * 2")
    deadline = time.monotonic() + 120
    while not any(line.startswith(sys.argv[2].encode()) for line in lines()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
"""


def test_an_installed_library_finds_its_builder(prefix, tmp_path):
    if not has_platform("Portable"):
        pytest.skip("only PoCL's kernels are saved by a builder")
    library, builder = (next(prefix.rglob(name)) for name in ("liblazuli.so", "lazuli-builder"))
    settings = {"LAZULI_DEVICE": "Portable", "LAZULI_TIER": "compiled", "LAZULI_BUILDER": ""}
    line = (sys.executable, "-c", BUILDER_WATCH, tmp_path, builder.resolve())
    output_of(*line, LAZULI_LIBRARY=library, **settings)
    assert len(list(tmp_path.glob("*.lzk"))) == 1


def test_the_stripped_core_is_under_two_megabytes(tmp_path):
    cache = BUILD / "CMakeCache.txt"
    if cache.exists() and "CMAKE_BUILD_TYPE:STRING=Debug" in cache.read_text():
        pytest.skip("the build is not optimised")
    output_of("strip", LIBRARY, "-o", tmp_path / "stripped.so")
    assert (tmp_path / "stripped.so").stat().st_size < 2_000_000


# ---- The headers ----


@pytest.fixture(scope="module")
def flags():
    """What lets every header be included."""
    folders = re.findall(r"-I(\S+)", output_of("mpicc", "-show"))
    return ["-DOMPI_SKIP_MPICXX", *(f"-isystem{folder}" for folder in folders)]


@pytest.mark.parametrize(("compiler", "standard"), DIALECTS)
def test_headers_compile_and_macros_nest(flags, compiler, standard):
    source = "".join(f'#include "{path}"\n' for path in (*HEADERS, CONSUMER / "macros.c"))
    language = ("-x", standard[:-2], f"-std={standard}")
    output_of(compiler, *language, *STRICT_CHECK, *flags, "-", stdin=source)


def test_each_header_compiles_alone(flags):
    # ISO C forbids a file with nothing but macros.
    output_of(
        "gcc", "-std=c11", *STRICT_CHECK, *flags, *(h for h in HEADERS if h.name != "macros.h")
    )
