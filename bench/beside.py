"""What the scripts share that set a program of bench/ beside its peers."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from compare import Run, run
from peers import seconds_per_call

Call = Callable[[], Any]


class Peer(NamedTuple):
    calls: dict[str, Call]
    wait: Callable[[Any], Any]


def pattern(module: Any, side: int) -> Any:
    j = module.arange(side, dtype="int32")
    i = j[:, None]
    return ((i * 37 + j * 101 + i * j + 1) % 251).astype("float32") / 251


def peer_time(peer: Peer, ours: dict[str, str], calls: int) -> str:
    """Milliseconds a call, once the result is found to be Lazuli's."""
    call = peer.calls.get(ours["workload"])
    if not call:
        return "-"
    result = call()
    mean_square = float((abs(result * 1.0) ** 2).mean())
    if not math.isclose(mean_square, float(ours["mean_square"]), rel_tol=2e-3):
        sys.exit(f"{ours['workload']}: the mean square is {ours['mean_square']}, not {mean_square}")
    batches = sorted(seconds_per_call(call, peer.wait, calls)[0] for _ in range(7))
    return f"{1e3 * batches[3]:.3f}"


def lazuli_measure(program: str, description: str | None, columns: int = 5) -> Run:
    """Runs a program of bench/ as the command line asks."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("workloads", nargs="*", help="default: all")
    parser.add_argument("--device", help="as LAZULI_DEVICE")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    options = parser.parse_args()
    if options.device:
        os.environ["LAZULI_DEVICE"] = options.device
    ours = run("Lazuli", [options.build.resolve() / "bench" / program, *options.workloads], columns)
    if ours.failure or not ours.records:
        sys.exit(ours.failure or "there is no such workload")
    return ours
