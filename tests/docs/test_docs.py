"""The README and docs/, as a new user would follow them.

Links, names, compilation and the tutorial are always checked. Running the other examples is long.
"""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from command_line import complaint, lazuli
from doc_pages import (
    FENCED,
    GENERATED_PAGES,
    PAGES,
    anchors_of,
    commands_of,
    examples,
    printed_by,
    program_of,
    prose_of,
)
from harness import COMMAND, LIBRARY, ROOT
from ranks import MPI_SETTINGS
from system_tools import output_of

pytestmark = pytest.mark.unsanitized

BUILD = LIBRARY.parent
TUTORIAL = ROOT / "docs" / "tutorial.md"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-unused", "-Wno-unused-parameter")
# These build, install or time things. test_package.py does their like.
NOT_RUN = re.compile(
    r"\./dev |pkg-config|bench/|tools/|examples/python|^(cmake|micromamba|pip|sudo|\.venv)"
)


def name_of(page):
    return str(page.relative_to(ROOT))


# ---- Prose ----


@pytest.mark.parametrize("page", PAGES + GENERATED_PAGES, ids=name_of)
def test_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\((docs/[\w-]+\.md)", PAGES[0].read_text()))
    assert linked == set(map(name_of, PAGES[1:]))


@pytest.fixture(scope="module")
def known_names():
    sources = [ROOT / "dev", ROOT / "CMakeLists.txt"]
    for folder in ("include", "cmake", "cli", "codegen", "compat", "jit", "mpi", "runtime"):
        sources += (ROOT / folder).rglob("*.*")
    sources += [*ROOT.glob("toolbox/**/*.*"), ROOT / "tests" / "codegen" / "test_small_devices.py"]
    text = "".join(path.read_text() for path in sources if path.is_file())
    codecs = {"LAZULI_PNG", "LAZULI_JPEG"}  # CMake puts these options' names together
    return codecs | set(re.findall(r"(?:lz|LZ|LAZULI)_\w+", text))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_what_a_page_names_exists(page, known_names):
    text = re.sub(r"\S*(NAME|lz_name)\S*", "", page.read_text())  # placeholders
    # A name that ends in an underscore or a digit is a stem, or is made as the library runs.
    names = set(re.findall(r"\b(?:lz|LZ|LAZULI)_\w*[A-Za-z]\b", FENCED.sub("", text)))
    assert not names - known_names
    folders = "bench|cli|cmake|codegen|compat|examples|interpreter|jit|runtime|support|tests"
    folders += "|python|toolbox|tools"
    for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/-]+\.\w+", text):
        assert (ROOT / path).exists()
    commands = re.findall(r"^command_(\w+)\(", (ROOT / "dev").read_text(), re.M)
    assert set(re.findall(r"\./dev ([a-z]+)", text)) <= set(commands)


def test_every_example_is_in_a_known_language():
    # "python" is Lazuli's language. "py" is Python, which tests/python runs.
    known = {"c", "python", "py", "sh", "console", "cmake", "text"}
    assert {example.language for example in examples()} == known


# ---- C ----


def program_build(example, path):
    compiler, libraries = "cc", ["-llazuli-toolbox", "-llazuli", "-lOpenCL", "-lm"]
    if example.page.stem == "mpi":
        compiler, libraries = "mpicc", ["-llazuli-mpi", *libraries]
    flags = ["-std=c11", *WARNINGS, "-I", ROOT / "include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    output_of(compiler, *flags, "-o", path, "-xc", "-", *libraries, stdin=program_of(example))
    return path


def shell_run(command, folder, **environment):
    env = os.environ | MPI_SETTINGS | {"OMPI_MCA_rmaps_base_oversubscribe": "1"} | environment
    env["PATH"] = f"{COMMAND.parent}:{os.path.dirname(sys.executable)}:{env['PATH']}"
    env["SDL_VIDEODRIVER"] = "dummy"  # no window opens on the tester's desktop
    bash = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(bash, cwd=folder, env=env, capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize("example", examples("c"), ids=str)
def test_c_compiles_and_links(example, tmp_path):
    assert program_build(example, tmp_path / "app").exists()


@pytest.mark.long
@pytest.mark.parametrize("example", examples("c"), ids=str)
def test_c_prints_what_it_says(example, tmp_path):
    program_build(example, tmp_path / "app")
    done = shell_run("./app", tmp_path)
    assert done.returncode == 0, done.stderr
    shown = printed_by(example)
    lines = re.sub(r"<stdin>:\d+", "main.c:12", done.stdout + done.stderr).splitlines()
    for line in shown:
        pattern = re.escape(line).replace(re.escape("..."), ".*")
        assert any(re.fullmatch(pattern, printed) for printed in lines), lines
    shows_an_error = any(": " in line or "LZ_ERROR" in line for line in shown)
    assert shows_an_error or not done.stderr


# ---- The language ----


def source_save(example, folder):
    """A lone declaration is given a use."""
    use = "" if " = " in example.text else example.text.partition(":")[0]
    (folder / "example.lz").write_text(example.text + use)
    return folder / "example.lz"


@pytest.mark.parametrize("example", examples("python"), ids=str)
def test_a_program_is_sound(example, tmp_path):
    assert "warning" not in lazuli("check", source_save(example, tmp_path)).stderr


@pytest.mark.long
@pytest.mark.parametrize("example", examples("python"), ids=str)
def test_a_program_runs(example, tmp_path):
    declared = re.findall(r"^(\w+): (\w+\[[^]]*\])", example.text.replace("[n,", "[5,"), re.M)
    inputs = [f"{name}={'1' if 'scalar' in kind else kind}" for name, kind in declared]
    assert lazuli("run", source_save(example, tmp_path), *inputs).stdout


def test_messages_are_as_shown(tmp_path):
    shown = "".join(example.text for example in examples("text"))
    mistake = complaint("y = sqr(x)", "x=1", "--device", "none", status=2)
    assert mistake.removeprefix("lazuli: ") in shown
    impure = "float smooth(float x)\n{\n    return x + get_global_id(0);\n}\n"
    (tmp_path / "smooth.cl").write_text(impure)
    refusal = lazuli("check", "--define", "smooth.cl", "smooth(x)", status=2, cwd=tmp_path).stderr
    assert refusal[refusal.index("smooth.cl:") :] in shown


# ---- The shell ----


def runnable(example):
    return [pair for pair in commands_of(example) if not NOT_RUN.search(pair[0])]


@pytest.mark.parametrize("example", examples("sh", "console"), ids=str)
def test_no_command_that_is_run_names_the_testers_home(example):
    assert not [command for command, _ in runnable(example) if re.search(r"~/|\$HOME", command)]


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """The files that the commands take for granted."""
    folder = tmp_path_factory.mktemp("reader")
    random = np.random.default_rng(1)
    for name in ("data", "elevation", "image", "a", "b"):
        np.save(folder / f"{name}.npy", random.random((8, 8), dtype=np.float32))
    lazuli("run", "uint8(x * 255)", "x=image.npy", "-o", "photo.jpg", cwd=folder)
    for name, size in (("app", 20), ("small", 5), ("large", 300)):
        shell_run(f"LAZULI_RECORD={name}.lz lazuli run 'x * 2' 'x=float32[{size}]'", folder)
    (folder / "model.lz").write_text("x: float32[64, 8]\ny = sum(exp(x), axis=1)\n")
    (folder / "smooth.cl").write_text("float smooth(float x, float k) { return x / (k + x); }\n")
    (folder / "src").mkdir()
    mistaken = 'lz_array f(lz_array x, lz_array y) { return lz_expr("sqr(x) + y", x, y); }\n'
    (folder / "src" / "main.c").write_text("#include <lazuli.h>" + "\n" * 40 + mistaken)
    (folder / "client.py").write_text("import arrayfire as af\nprint(af.sum(af.range(4)))\n")
    (folder / "build").symlink_to(BUILD)
    shutil.copy(program_build(examples("c")[0], folder / "app"), folder / "solver")
    return folder


def headings_of(report):
    return [line for line in report.splitlines() if line.isalpha()]


@pytest.mark.long
@pytest.mark.parametrize(
    "example", [e for e in examples("sh", "console") if runnable(e) and e.page != TUTORIAL], ids=str
)
def test_commands_print_what_is_shown(example, readers_files, tmp_path):
    folder = shutil.copytree(readers_files, tmp_path / "reader", symlinks=True)
    if example.page.stem == "mpi":
        program_build(next(e for e in examples("c") if e.page == example.page), folder / "noise")
    for command, shown in runnable(example):
        for tool in re.findall(r"\b(mpirun|dot) ", command):
            output_of(tool, "-V")
        done = shell_run(command, folder, CPATH=str(ROOT / "include"))
        if shown.startswith("lazuli: "):
            assert done.returncode == 2
            assert shown in done.stderr
            continue
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        # What these two print depends on the machine.
        if command.startswith("lazuli profile"):
            assert set(headings_of(shown)) <= set(headings_of(done.stdout + done.stderr))
        elif command.startswith("lazuli devices"):
            assert "(default)" in done.stdout
        elif example.language == "console":
            assert done.stdout == shown


# ---- First steps ----


def checkout_imitate(folder):
    (folder / "build").symlink_to(BUILD)
    (folder / "include").symlink_to(ROOT / "include")


def test_the_tutorial_goes_as_shown(tmp_path):
    checkout_imitate(tmp_path)
    (program,) = (e.text for e in examples("c") if e.page == TUTORIAL)
    (tmp_path / "entropy.c").write_text(program)
    steps = [step for e in examples("console") if e.page == TUTORIAL for step in runnable(e)]
    advised = []
    for command, shown in steps:
        done = shell_run(
            f"exec 2>&1; {command}", tmp_path, LAZULI_CACHE_DIR=str(tmp_path / "cache")
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}"
        pattern = re.escape(shown).replace(re.escape("..."), ".*")
        assert re.fullmatch(pattern, done.stdout, re.S), f"{command}\n{done.stdout}"
        if "lazuli profile" in command:
            advised.append("Advice" in headings_of(done.stdout))
    assert advised == [True, False]
    assert "x / sqrt(768)" in (tmp_path / "entropy.html").read_text().replace("\\/", "/")


@pytest.mark.long
def test_the_readmes_first_steps(tmp_path):
    checkout_imitate(tmp_path)
    (tmp_path / "app.c").write_text(examples("c")[0].text)
    building, trying = re.findall(r"`((?:cc|build/lazuli) [^`]*)`", prose_of(PAGES[0]))
    assert (
        shell_run(f"{building} && ./a.out", tmp_path).stdout.split("\n")[0] == "0.090 0.245 0.665"
    )
    assert len(shell_run(trying, tmp_path).stdout.split()) >= 5
