#!/usr/bin/env python3
"""Times Lazuli and the peers that this Python has on one device, and prints a Markdown table."""

import argparse
import csv
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from results import PEER_TITLES, SMALL, Results, Row

HERE = Path(__file__).resolve().parent

# The module that each peer needs, and the devices that it runs on.
PEERS = {
    "torch-compile": ("torch", ("gpu", "cpu")),
    "jax": ("jax", ("gpu", "cpu")),
    "cupy": ("cupy", ("gpu",)),
    "numpy": ("numpy", ("cpu",)),
}

# Their arithmetic takes far longer than their traffic, so a share of the copy rate says nothing.
NOT_MEMORY_BOUND = ("nbody", "nearest_centre", SMALL)


class Run(NamedTuple):
    records: list[dict[str, str]]  # the CSV on its standard output
    facts: dict[str, str]  # the "name: value" lines on its standard error
    failure: str | None

    def rows(self, device: str) -> Iterator[Row]:
        for record in self.records:
            version = self.facts.get("driver" if record["peer"] == "opencl" else "version", "")
            yield Row.parse({**record, "device": device, "version": version})


def run(title: str, command: Sequence[str | Path], columns: int = 5) -> Run:
    """Each program has a process of its own, so that it returns the device's memory."""
    print(f"Timing {title}", file=sys.stderr, flush=True)
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    # Libraries print their own remarks among the rows.
    lines = [line for line in done.stdout.splitlines() if line.count(",") == columns - 1]
    remarks = done.stderr.strip().splitlines()
    facts = dict(line.split(": ", 1) for line in remarks if ": " in line)
    failure = None
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
        failure = f"{title} failed with status {done.returncode}: {''.join(remarks[-1:])}"
    return Run(list(csv.DictReader(lines)), facts, failure)


def measure(build: Path, only: list[str]) -> tuple[Results, list[str]]:
    """The rows, and a note on each peer that lacks some."""
    program = build.resolve() / "bench" / "workloads"
    if not program.is_file():
        sys.exit(f"there is no {program}: run ./dev build, or give --build")
    ours = run("Lazuli", [program, *(["ceilings", *only] if only else [])])
    if ours.failure:
        sys.exit(ours.failure)
    device, kind = ours.facts["device"], ours.facts["kind"]
    results, notes = Results(list(ours.rows(device))), []
    if unknown := [name for name in only if name not in results.of("lazuli")]:
        sys.exit(f"no workload is named {' or '.join(unknown)}")
    for peer, (module, kinds) in PEERS.items():
        if kind not in kinds:
            continue
        if not importlib.util.find_spec(module):
            notes.append(f"{PEER_TITLES[peer]} is not installed.")
            continue
        theirs = run(PEER_TITLES[peer], [sys.executable, HERE / "peers.py", kind, peer, *only])
        results.rows += theirs.rows(device)
        if theirs.failure:
            notes.append(theirs.failure)
    return results, notes


def milliseconds(row: Row | None) -> str:
    if not row:
        return "-"
    return f"{row.ms:.{4 if row.ms < 0.1 else 3 if row.ms < 10 else 1}f}"


def table(results: Results) -> Iterator[str]:
    peers = [peer for peer in PEER_TITLES if results.of(peer)]
    ratios, copy_rate = results.ratios(), results.copy_rate()
    titles = ["Lazuli, ms", *(f"{PEER_TITLES[peer]}, ms" for peer in peers)]
    yield f"| Workload | {' | '.join(titles)} | Over the best peer | Share of the copy rate |"
    yield "|---|" + "---:|" * (len(titles) + 2)
    for name, row in results.of("lazuli").items():
        times = [milliseconds(results.of(peer).get(name)) for peer in ("lazuli", *peers)]
        ratio = f"{ratios[name]:.2f}x" if name in ratios else "-"
        share = "-"
        if copy_rate and name not in NOT_MEMORY_BOUND:
            share = f"{row.gb_per_s / copy_rate:.0%}"
        yield f"| `{name}` | {' | '.join(times)} | {ratio} | {share} |"


def summary(results: Results) -> Iterator[str]:
    if ratios := results.large_ratios():
        worst = min(ratios, key=lambda name: ratios[name])
        count = f"{len(ratios)} large workload{'s' * (len(ratios) > 1)}"
        yield f"Geometric mean over the best peer, {count}: {results.mean_ratio():.2f}x"
        yield f"Worst of them: `{worst}`, {ratios[worst]:.2f}x"
    ours, ceilings = results.of("lazuli"), results.of("opencl")
    for name, ceiling, words in (
        (SMALL, "bare_launch", "a bare queued launch"),
        ("triad", "kernel_triad", "a hand-written kernel"),
    ):
        if name in ours and ceiling in ceilings:
            ratio = ours[name].ms / ceilings[ceiling].ms
            yield (
                f"`{name}` takes {ratio:.2f}x the time of {words} "
                f"({milliseconds(ceilings[ceiling])} ms)"
            )
    if copy_rate := results.copy_rate():
        yield f"Copy rate, read plus written: {copy_rate:.1f} GB/s"
    titles = {"lazuli": "Lazuli", "opencl": "OpenCL driver", **PEER_TITLES}
    versions = {titles[row.peer]: row.version for row in results.rows if row.peer in titles}
    yield f"Device: {results.device}"
    yield "Versions: " + ", ".join(f"{title} {version}" for title, version in versions.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, default=HERE.parent / "build", metavar="DIR", help="the build folder")
    add("--device", choices=["gpu", "cpu"], help="default: the one that Lazuli chooses")
    add("--only", nargs="+", default=[], metavar="NAME", help="time only these workloads")
    add("--csv", type=Path, metavar="FILE", help="save the rows, with the device and versions")
    add("--from-csv", type=Path, metavar="FILE", help="time nothing, and print saved rows")
    request = parser.parse_args()
    if request.device:
        os.environ["LAZULI_DEVICE"] = request.device
    notes: list[str] = []
    if request.from_csv:
        results = Results.load(request.from_csv)
    else:
        results, notes = measure(request.build, request.only)
    print(*table(results), "", *(f"- {line}" for line in (*summary(results), *notes)), sep="\n")
    if request.csv:
        try:
            results.save(request.csv)
        except OSError as failure:
            sys.exit(f"cannot write {request.csv}: {failure.strerror}")


if __name__ == "__main__":
    main()
