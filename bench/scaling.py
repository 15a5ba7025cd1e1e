#!/usr/bin/env python3
"""Checks that ten times the input costs ten times the work, in instructions counted by Valgrind."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Tables double and sorts take logarithms, so the ratio is never exactly ten.
HIGHEST_RATIO = 15
X = "x: float32[64, 64]\n"
Maker = Callable[[int], str]


def each(pattern: str, count: int, joint: str = "\n") -> str:
    """The pattern with @ standing for 0, 1, 2 and so on."""
    return joint.join(pattern.replace("@", str(number)) for number in range(count))


def inputs(count: int) -> str:
    return each("x@: float32[64]", count) + "\n"


PROGRAMS: dict[str, Maker] = {
    "statements": lambda n: X + each("x = x * x + @.5", n),
    "names": lambda n: X + each("a@ = x + @", n),
    "one line": lambda n: X + each("x", n, " + "),
    "comments": lambda n: X + each("# größe @\r", 10 * n) + "\nx + 1",
    "long name": lambda n: X + "é" * 20 * n + " = x + 1",
    "targets": lambda n: X + each("a@", n, " = ") + " = x + 1",
    "unpacking": lambda n: X + each("a@", n, ", ") + " = " + each("@", n, ", ") + "\nx + a0",
    "list": lambda n: "array([" + each("@.5", 5 * n, ", ") + "]) + 1",
    "inputs": lambda n: inputs(n) + each("x@", n, " + "),
    "outputs": lambda n: X + "evaluate(" + each("x + @", n, ", ") + ")",
    "shapes": lambda n: "evaluate(" + each("arange(@ + 2) * 2", n, ", ") + ")",
    "reductions": lambda n: X + each("sum(x + @)", n, " + "),
    "row sums": lambda n: X + each("x = x - sum(x, axis=1, keepdims=True)", n),
    "views": lambda n: X + each("x = x.T[::-1] + 1", n),
    "stencils": lambda n: X + each("x = roll(x, 1, 0) + roll(x, -1, 1)", n // 2),
    "slices": lambda n: "v: float32[100000]\n" + each("v[@]", n, " + "),
    "assignments": lambda n: "v: float32[100000]\n" + each("v[@] = @", n),
    "gathers": lambda n: "i: int32[64]\n" + each("i = i[i]", n),
    "sorts": lambda n: X + each("x = sort(-x)", n // 4),
    "joining": lambda n: inputs(n) + "concatenate([" + each("x@", n, ", ") + "])",
    "evaluations": lambda n: X + each("x = evaluate(x + @)", n // 2),
    "graphs": lambda n: each("lz.graph()\nx: float32[@]\nevaluate(x + 1)", n // 4),
    "diff": lambda n: f"v: float32[100000]\ndiff(v, {n // 2})",
    "code": lambda n: (
        X
        + 'lz.call(("'
        + each("float f@(float x) { return x; }", n, " ")
        + '", "version 1; names '
        + each("f@", n, " ")
        + "; macros; fields; doubles 0; "
        + each("function f@ float32 1 x float32;", n, " ")
        + '"), "f0", [x])'
    ),
}


def profile(count: int) -> str:
    sample = json.loads((ROOT / "tests" / "data" / "profile-format-1.json").read_text())
    sample["events"] *= count // 10
    sample["kernels"] *= max(count // 20, 1)
    return json.dumps(sample)


PLAN = ["warm", "--dry-run", "--device", "none", "input.lz"]
EXPLAIN = ["explain", "--device", "none", "input.lz"]
SHOW = ["profile", "--ceiling", "none", "--trace", "trace.json", "input.json"]
CASES = {name: (make, PLAN) for name, make in PROGRAMS.items()}
CASES |= {f"explain {name}": (PROGRAMS[name], EXPLAIN) for name in ["inputs", "row sums", "shapes"]}
CASES |= {"profile": (profile, SHOW)}


def instructions(command: Path, name: str, size: int) -> int:
    make, arguments = CASES[name]
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, arguments[-1]).write_text(make(size))
        done = subprocess.run([*counter, command, *arguments], cwd=folder, capture_output=True)
    found = re.search(rb"I\s+refs:\s+([\d,]+)", done.stderr)
    if done.returncode != 0 or not found:
        sys.exit(f"{name}: {done.stderr.decode()}")
    return int(found[1].replace(b",", b""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--size", type=int, default=1000, help="of the smaller input")
    parser.add_argument("--command", type=Path, default=ROOT / "build" / "lazuli")
    asked = parser.parse_args()
    for name in set(asked.names) - set(CASES):
        parser.error(f"there is no case named {name}")
    if not shutil.which("valgrind"):
        parser.error("this needs valgrind, which is not installed")
    if not asked.command.exists():
        parser.error(f"there is no {asked.command}: run ./dev build")
    ratios = []
    print(f"{'Millions of instructions':24} {'once':>8} {'ten times':>10} {'ratio':>6}")
    for name in asked.names or CASES:
        # Less the cost of starting, which would hide the growth.
        sizes = [asked.size // 10, asked.size, 10 * asked.size]
        least, small, large = (instructions(asked.command.resolve(), name, size) for size in sizes)
        ratios.append((large - small) / (small - least))
        print(f"{name:24} {small / 1e6:8.1f} {large / 1e6:10.1f} {ratios[-1]:6.1f}", flush=True)
    return int(max(ratios) > HIGHEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
