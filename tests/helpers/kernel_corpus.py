"""Writes the plans and kernels of a fixed set of programs, or compares them with a commit's.

    python tests/helpers/kernel_corpus.py --against HEAD~1
    python tests/helpers/kernel_corpus.py --into kernels --device h100

The programs are the benchmarks and others of their size, data/programs.txt and seeded random
graphs. Each is planned for the devices of tests/helpers/mock/datasheet.c. Nothing is built or run.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import COMMAND, LIBRARY, ROOT
from random_graphs import random_graph
from system_tools import output_of

DEVICES = ("avx512", "avx2", "gpu", "h100")
KERNEL_HEADING = re.compile(r"^/\* ---- Kernel \d+ ---- \*/$", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    outputs: tuple


def listed_programs(file):
    """Those of a file with lines such as `1 | a b: float32[3] | y = a + b`."""
    for number, line in enumerate((ROOT / "tests" / "data" / file).read_text().splitlines(), 1):
        if not line.startswith("#"):
            first, inputs, text = (part.strip() for part in line.split("|", 2))
            groups = [group.split(":") for group in inputs.split(";")]
            lines = [f"{name}:{kind}" for names, kind in groups for name in names.split()]
            outputs = dict.fromkeys(re.findall(r"\b(y\d*)\b", text))
            name = f"line{number}" if first.isdigit() else first
            yield Program(name, "\n".join([*lines, text]), tuple(outputs))


def corpus(graphs):
    yield from listed_programs("large-programs.txt")
    yield from listed_programs("programs.txt")
    for seed in range(graphs):
        with warnings.catch_warnings(action="ignore"):
            graph = random_graph(seed)
        yield Program(f"graph{seed}", graph.program(), tuple(graph.outputs))


def explanation(program, device, command=COMMAND):
    """The plan, and then each kernel's source."""
    outputs = [word for name in program.outputs for word in ("-o", name)]
    mock = LIBRARY.parent / "tests" / "libmock_datasheet.so"
    settings = {
        "LD_PRELOAD": mock,
        "DATASHEET": device,
        "LAZULI_DEVICE": "",
        "LAZULI_KERNEL_FORM": "",
    }
    return output_of(command, "explain", program.text, *outputs, "--source", **settings)


def kernels_of(text):
    return KERNEL_HEADING.split(text)[1:]


def write(folder, programs, devices, command=COMMAND, plans=True):
    def write_one(program, device):
        try:
            text = explanation(program, device, command)
            text = text if plans else "".join(kernels_of(text))
        except AssertionError as failure:
            text = f"{failure}\n"
        (folder / f"{program.name}.{device}.txt").write_text(text)

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        for job in [
            pool.submit(write_one, each, device) for each in programs for device in devices
        ]:
            job.result()


def command_at(commit):
    """Builds that commit's command, and keeps it under build/ for the next time."""
    name = output_of("git", "-C", ROOT, "rev-parse", "--short", commit).strip()
    tree = ROOT / "build" / "commits" / name
    if not (tree / "build" / "lazuli").exists():
        tree.mkdir(parents=True, exist_ok=True)
        output_of("git", "-C", ROOT, "archive", "-o", tree / "tree.tar", name)
        output_of("tar", "-xf", tree / "tree.tar", "-C", tree)
        output_of(
            "cmake", "-G", "Ninja", "-S", tree, "-B", tree / "build", "-DCMAKE_BUILD_TYPE=None"
        )
        output_of("cmake", "--build", tree / "build", "--target", "lazuli_command")
    return tree / "build" / "lazuli"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--against", metavar="COMMIT", help="show what differs from that commit")
    goal.add_argument("--into", type=Path, metavar="FOLDER", help="write a file for each program")
    parser.add_argument("--device", action="append", choices=DEVICES, help="default: all")
    parser.add_argument("--graphs", type=int, default=200, help="how many random graphs")
    parser.add_argument("--no-plans", action="store_true", help="leave out all but the sources")
    parser.add_argument("--stat", action="store_true", help="only count the lines that differ")
    arguments = parser.parse_args()
    programs, devices = list(corpus(arguments.graphs)), arguments.device or DEVICES
    if arguments.into:
        write(arguments.into, programs, devices, plans=not arguments.no_plans)
        return 0
    with tempfile.TemporaryDirectory() as scratch:
        for side, command in (("old", command_at(arguments.against)), ("new", COMMAND)):
            write(Path(scratch, side), programs, devices, command, not arguments.no_plans)
        diff = [
            "git",
            "--no-pager",
            "diff",
            "--no-index",
            *["--stat"] * arguments.stat,
            "old",
            "new",
        ]
        status = subprocess.run(diff, cwd=scratch, check=False).returncode
    if status == 0:
        print(f"{len(programs)} programs have the same kernels on {len(devices)} devices")
    return status


if __name__ == "__main__":
    sys.exit(main())
