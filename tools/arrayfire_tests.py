"""Builds ArrayFire's GoogleTest files over its own C++ wrapper, and runs them on libafopencl.

It needs clang++, lld, Ninja, GoogleTest, Boost's headers and OpenCL's C++ header. Nothing is
written into the copy of ArrayFire. The work folder gets a log and a list of verdicts for each file.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

LEFT_OUT = {
    "rng_match",  # compares back ends, through the unified one
    "jit_test_api",  # needs calls that are not in the ABI
    "matrixmarket",  # needs matrices from the network
    "interop_opencl_custom_kernel_snippet",  # these two are plain programs
    "interop_opencl_external_context_snippet",
}

# What the wrapper takes from the rest of ArrayFire, and the header that is compiled once.
GLUE = {
    "common/err_common.hpp": """
        #include <af/defines.h>
        #include <stdexcept>
        #define DIM_ASSERT(argument, sound) if (!(sound)) throw std::logic_error(#sound)
        """,
    "type_util.hpp": """
        #include <af/util.h>
        inline size_t size_of(af_dtype type) { return af::getSizeOf(type); }
        """,
    "af/version.h": """
        #define AF_VERSION "3.10.0"
        #define AF_VERSION_MAJOR 3
        #define AF_VERSION_MINOR 10
        #define AF_VERSION_PATCH 0
        #define AF_API_VERSION_CURRENT 310
        """,
    "all.hpp": "".join(
        f"#include <{name}>\n"
        for name in ("arrayfire.h", "gtest/gtest.h", "half.hpp", "algorithm", "complex", "numeric")
    ),
}

RULES = """
rule header
  command = clang++ $flags -fpch-instantiate-templates -x c++-header $in -o $out
rule compile
  command = clang++ $flags $header -c $in -o $out
rule library
  command = clang++ -fuse-ld=lld -shared -Wl,-soname,$out -x c++ $mmio -x none $in -o $out
rule program
  command = clang++ -fuse-ld=lld $in -lgtest -lOpenCL -pthread $library -o $out
build all.pch: header include/all.hpp
"""

VERDICTS = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
ENDING = re.compile(r"\[ *(OK|FAILED|SKIPPED) *\] ([^\s,]+).* \(\d+ ms\)$", re.M)
START = re.compile(r"\[ RUN +\] (\S+)$", re.M)


def files_of(source: Path) -> list[str]:
    """The files that ArrayFire's own build makes tests of."""
    listed = (source / "test" / "CMakeLists.txt").read_text()
    return sorted(set(re.findall(r"^ *make_test\(SRC (\w+)\.cpp", listed, re.M)) - LEFT_OUT)


def write_if_changed(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def configure(source: Path, work: Path, library: Path) -> None:
    for name, text in GLUE.items():
        write_if_changed(work / "include" / name, "#pragma once\n" + text)
    shutil.copy2(source / "CMakeModules" / "compilers.h", work / "include" / "af")

    # Ninja sees both through links, so that their paths may have any characters.
    for name, target in (("source", source), ("library", library)):
        (work / name).unlink(missing_ok=True)
        (work / name).symlink_to(target)

    folders = ("include", "extern/half/include", "src/backend", "test", "test/mmio", ".")
    flags = [
        *("-std=c++14", "-O0", "-g0", "-w", "-fPIC", "-Iinclude"),
        *(f"-Isource/{folder}" for folder in folders),
        *("-DAF_OPENCL", "-DOS_LNX", "-DUSE_MTX", '-DTEST_DIR="source/test/data"'),
        '-DTEST_RESULT_IMAGE_DIR="./"',
    ]
    shared = [
        "test/arrayfire_test.cpp",
        "src/backend/common/dim4.cpp",
        "src/backend/common/constants.cpp",
        *(f"src/api/cpp/{p.name}" for p in sorted(source.glob("src/api/cpp/*.cpp"))),
    ]
    objects = {f"shared/{Path(p).stem}.o": p for p in shared if Path(p).stem not in LEFT_OUT}
    lines = [
        f"flags = {shlex.join(flags)}",
        "mmio = -w -fPIC -Isource/test/mmio -x c source/test/mmio/mmio.c",
        "library = library/lib/libafopencl.so.3",
        RULES,
        *(f"build {made}: compile source/{path}" for made, path in objects.items()),
        f"build libwrapper.so: library {' '.join(objects)}",
    ]
    for name in files_of(source):
        lines.append(f"build objects/{name}.o: compile source/test/{name}.cpp | all.pch")
        lines.append("  header = -include-pch all.pch")
        lines.append(f"build bin/{name}: program objects/{name}.o libwrapper.so")
    write_if_changed(work / "build.ninja", "\n".join(lines) + "\n")


def cases_of(program: str, work: Path, pattern: str) -> list[str]:
    command = [program, "--gtest_list_tests", f"--gtest_filter={pattern}"]
    listing = subprocess.run(command, cwd=work, capture_output=True, text=True, check=True).stdout
    cases, suite = [], ""
    for line in filter(str.strip, listing.splitlines()):
        if line.startswith(" "):
            cases.append(suite + line.split()[0])
        else:
            suite = line.split()[0]
    return [case for case in cases if "DISABLED_" not in case]


def output_of(command: list[str], work: Path, log: Path, limit: float) -> tuple[str, bool]:
    """Adds to the log, and gives what it added, and whether that stood still for the limit."""
    with log.open("ab") as sink:
        start = size = sink.tell()
        process = subprocess.Popen(command, cwd=work, stdout=sink, stderr=sink)
        stalled = False
        while process.poll() is None:
            try:
                process.wait(limit)
            except subprocess.TimeoutExpired:
                before, size = size, log.stat().st_size
                if size == before:
                    stalled = True
                    process.kill()
    return log.read_bytes()[start:].decode(errors="replace"), stalled


def run(name: str, work: Path, pattern: str, limit: float) -> dict[str, str]:
    """Gives every case a verdict, by starting again after one that crashes or hangs."""
    program, log, flags = f"bin/{name}", work / f"logs/{name}.log", work / f"logs/{name}.flags"
    log.parent.mkdir(exist_ok=True)
    log.write_text("")
    cases = cases_of(program, work, pattern)
    verdicts: dict[str, str] = {}
    while left := [case for case in cases if case not in verdicts]:
        flags.write_text(f"--gtest_filter={':'.join(left)}\n")
        text, stalled = output_of([program, f"--gtest_flagfile={flags}"], work, log, limit)
        verdicts |= {case: VERDICTS[word] for word, case in ENDING.findall(text)}
        for case in START.findall(text) or left:
            verdicts.setdefault(case, "timed out" if stalled else "crashed")
    log.with_suffix(".tsv").write_text("".join(f"{v}\t{case}\n" for case, v in verdicts.items()))
    return verdicts


def summary(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="ArrayFire 3.10, with its data in test/data")
    parser.add_argument("files", nargs="*", help="such as sparse, for test/sparse.cpp; or all")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "arrayfire-tests")
    parser.add_argument("--af-path", type=Path, default=ROOT / "build" / "arrayfire")
    parser.add_argument("--filter", default="*", help="GoogleTest's pattern for cases")
    parser.add_argument("--limit", type=float, default=300, help="seconds that any case may take")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="compilers at a time")
    options = parser.parse_args()

    source, work, library = (p.resolve() for p in (options.source, options.work, options.af_path))
    if not any(source.glob("test/data/*")):
        parser.error(f"{source}/test/data lacks ArrayFire's test data")
    names = options.files or files_of(source)
    configure(source, work, library)
    targets = [f"bin/{name}" for name in names]
    subprocess.run(["ninja", "--quiet", f"-j{options.jobs}", *targets], cwd=work, check=True)

    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join([str(work), str(library / "lib")])
    total: Counter[str] = Counter()
    for name in names:
        verdicts = run(name, work, options.filter, options.limit)
        counts = Counter(verdicts.values())
        total += counts
        print(f"{name}: {summary(counts)}", flush=True)
        for case, verdict in verdicts.items():
            if verdict not in ("passed", "skipped"):
                print(f"    {verdict}: {case}")
    print(f"In all: {summary(total)}")


if __name__ == "__main__":
    main()
