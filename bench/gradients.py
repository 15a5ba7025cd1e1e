#!/usr/bin/env python3
"""Times values with their gradients beside JAX and torch.compile.

The peers compile at once, each program in a process of its own, and are then timed one by one.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from compare import run
from results import PEER_TITLES

COMPARED = ("network", "attention", "greeks", "wave")
HERE = Path(__file__).parent


class Figures(NamedTuple):
    ms: float
    peak_mib: float
    checksum: float  # the sum of the logarithms of each result's mean magnitude


def options_parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(COMPARED)} and training")
    parser.add_argument(
        "--peers",
        default="jax,torch-compile",
        help="each may be followed by =PYTHON, the interpreter that has it; default: %(default)s",
    )
    parser.add_argument("--device", help="as LAZULI_DEVICE")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    return parser.parse_args()


def peers_time(
    peers: dict[str, str], kind: str, names: list[str], warming: list[str | Path]
) -> dict[tuple[str, str], Figures]:
    """By peer and workload. Lazuli builds its kernels while they compile."""
    started = {
        (peer, name): subprocess.Popen(
            [python or sys.executable, HERE / "gradient_peers.py", peer, kind, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for peer, python in peers.items()
        for name in names
    }
    subprocess.run(warming, capture_output=True, check=False)
    for process in started.values():
        if process.stdout:
            process.stdout.readline()
    figures = {}
    for key, process in started.items():
        words = process.communicate("\n")[0].split()
        if process.returncode == 0:
            figures[key] = Figures(*map(float, words[-3:]))
    return figures


def main() -> None:
    options = options_parse()
    os.environ.setdefault("LAZULI_TIER", "compiled")
    if options.device:
        os.environ["LAZULI_DEVICE"] = options.device
    peers = dict(peer.partition("=")[::2] for peer in options.peers.split(",") if peer)
    if not set(peers) <= {"jax", "torch-compile"}:
        sys.exit("the peers are jax and torch-compile")
    command = [options.build.resolve() / "bench" / "gradients", *options.workloads]
    device = run("nothing, to find the device", [command[0], "none"])
    if device.failure:
        sys.exit(device.failure)
    names = [name for name in options.workloads or COMPARED if name in COMPARED]
    theirs = peers_time(peers, device.facts["kind"], names, command)
    ours = run("Lazuli", command)

    print(f"{device.facts['device']}; milliseconds for the value and its gradient, and peak MiB\n")
    titles = [PEER_TITLES[peer] for peer in peers]
    print("|", " | ".join(["Program", "Lazuli", "Over the value alone", *titles, "Speed"]), "|")
    print("|---|" + "---:|" * (len(peers) + 3))
    ratios = []
    for record in ours.records:
        name, ms = record["workload"], float(record["ms"])
        cells = [f"{ms:.3f}; {record['peak_mib']}", f"{ms / float(record['value_ms']):.2f}x"]
        times = []
        for peer in peers:
            found = theirs.get((peer, name))
            if found and abs(found.checksum - float(record["checksum"])) < 0.01:
                cells.append(f"{found.ms:.3f}; {found.peak_mib:.0f}".removesuffix("; nan"))
                times.append(found.ms)
            else:
                cells.append(
                    f"checksum {found.checksum}, not {record['checksum']}" if found else "-"
                )
        ratios += [min(times) / ms] if times else []
        print(f"| `{name}` |", " | ".join(cells), f"| {ratios[-1]:.2f}x |" if times else "| - |")
    if ratios:
        print(f"\nGeometric mean against the better peer: {statistics.geometric_mean(ratios):.2f}x")
    print("`training` is set against its form with the derivatives written out.")
    sys.exit(ours.failure)


if __name__ == "__main__":
    main()
