#!/usr/bin/env python3
"""Times whole programs in Lazuli and in the peers that this Python has, on one device, and prints a
Markdown table. It fails if a run does, or if the checksums of a program differ.

Run the copy that the build puts beside build/bench/programs.
"""

import argparse
import contextlib
import csv
import importlib.util
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from compare import PEERS, Run, run
from results import PEER_TITLES

HERE = Path(__file__).resolve().parent

WITHOUT_PRODUCTS = (
    *("cavity", "heat", "wave", "lattice", "thomas"),
    *("escape", "pendulums", "shortest_paths", "sparse_cg"),
)
PROGRAMS = (*WITHOUT_PRODUCTS, "kmeans", "attention", "training")
FORM_TITLES = {"graph": "Graph loops", "plain": "Plain loops"}
TITLES = FORM_TITLES | {"python": "From Python"} | PEER_TITLES
CACHES = ("LAZULI_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
FIGURES = ("ms", "first_call_ms", "checksum", "launches", "peak_mb", "second_call_ms")
TOLERANCE = 1e-3


@dataclass
class Comparison:
    # By program, and then by Lazuli's form or by peer.
    rows: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    device: str = ""
    failures: list[str] = field(default_factory=list)

    def add(self, who: str, done: Run) -> None:
        for record in done.records:
            figures = {name: float(record[name]) for name in FIGURES if name in record}
            self.rows.setdefault(record["program"], {})[who] = figures
            print(who, record["program"], *figures.values(), file=sys.stderr, flush=True)
        if done.failure:
            self.failures.append(done.failure)
        else:
            self.versions[PEER_TITLES.get(who, "Lazuli")] = done.facts["version"]

    def present(self, titles: dict[str, str]) -> list[str]:
        return [who for who in titles if any(who in row for row in self.rows.values())]

    def ratio(self, program: str, form: str) -> float | None:
        """How many times faster Lazuli is than the best peer."""
        row = self.rows[program]
        best = min((row[peer]["ms"] for peer in PEER_TITLES if peer in row), default=None)
        return best / row[form]["ms"] if best and form in row else None

    def disagreements(self) -> Iterator[str]:
        for program, row in self.rows.items():
            sums = {who: figures["checksum"] for who, figures in row.items()}
            first = next(iter(sums.values()))
            if not all(math.isclose(first, s, rel_tol=TOLERANCE) for s in sums.values()):
                listed = ", ".join(f"{TITLES[who]} {s:.6g}" for who, s in sums.items())
                yield f"The checksums of `{program}` differ: {listed}"

    def save(self, path: Path) -> None:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(
                file, ("device", "who", "program", *FIGURES), lineterminator="\n"
            )
            writer.writeheader()
            for program, row in self.rows.items():
                for who, figures in row.items():
                    writer.writerow(
                        {"device": self.device, "who": who, "program": program, **figures}
                    )


@contextlib.contextmanager
def fresh_caches(installed: str) -> Iterator[list[str]]:
    """The start of a command. The drivers' caches are empty, and Lazuli's is a copy."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        caches = {name: tempfile.mkdtemp(dir=folder) for name in CACHES}
        shutil.copytree(installed, caches["LAZULI_CACHE_DIR"], dirs_exist_ok=True)
        yield ["env", *(f"{name}={path}" for name, path in caches.items())]


def run_lazuli(title: str, installed: str, *arguments: str) -> Run:
    with fresh_caches(installed) as env:
        return run(title, [*env, HERE / "programs", *arguments], 2 + len(FIGURES))


def run_package(title: str, installed: str, *arguments: str) -> Run:
    """As in C, the later calls come from a second context, so that no build runs beside them."""
    with fresh_caches(installed) as env:
        command = [*env, sys.executable, str(HERE / "program_peers.py"), *arguments]
        first = run(title, command)
        later = first if first.failure else run(title, command)
    for cold, warm in zip(first.records, later.records, strict=False):
        warm["first_call_ms"] = cold["first_call_ms"]
    return later


def measure(request: argparse.Namespace, installed: str) -> Comparison:
    if not request.cold:
        warming = [str(HERE.parent / "lazuli"), "warm", "--interpreter", "--quiet"]
        subprocess.run(warming, env=os.environ | {"LAZULI_CACHE_DIR": installed}, check=True)
    probe = run_lazuli("Lazuli", installed, "--only", "")
    if probe.failure:
        sys.exit(probe.failure)
    comparison, kind = Comparison(device=probe.facts["device"]), probe.facts["kind"]
    size = ["--size", request.size or kind]
    for program in request.only:
        for form in request.forms:
            chosen = ["--only", program, "--form", form, *size]
            comparison.add(form, run_lazuli(f"`{program}`, {form}", installed, *chosen))
        if request.python:
            chosen = [kind, "lazuli", program, *size]
            comparison.add("python", run_package(f"`{program}`, from Python", installed, *chosen))
    present = [
        peer
        for peer, (module, kinds) in PEERS.items()
        if kind in kinds and importlib.util.find_spec(module)
    ]
    for peer in present if request.peers is None else request.peers:
        command = [sys.executable, HERE / "program_peers.py", kind, peer, *request.only, *size]
        comparison.add(peer, run(PEER_TITLES[peer], command))
    comparison.failures += comparison.disagreements()
    return comparison


def cell(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def table(comparison: Comparison) -> Iterator[str]:
    forms, timed = comparison.present(FORM_TITLES), comparison.present(TITLES)
    each = ", ".join(forms)
    titles = [f"{TITLES[who]}, ms" for who in timed]
    titles += [f"{title}: {each}" for title in ("Over the best peer", "First call, s", "Launches")]
    titles += ["JAX's first call, s"] * ("jax" in timed)
    yield f"| Program | {' | '.join(titles)} |"
    yield "|---|" + "---:|" * len(titles)
    for program, row in comparison.rows.items():
        times = [row[who]["ms"] if who in row else None for who in timed]
        cells = [cell(ms, "{:.2f}" if ms and ms < 100 else "{:.0f}") for ms in times]
        ours = [row.get(form) for form in forms]
        cells += [
            ", ".join(cell(comparison.ratio(program, form), "{:.2f}x") for form in forms),
            ", ".join(cell(r["first_call_ms"] / 1000 if r else None, "{:.2f}") for r in ours),
            ", ".join(cell(r["launches"] if r else None, "{:.0f}") for r in ours),
        ]
        if "jax" in timed:
            cells.append(
                cell(row["jax"]["first_call_ms"] / 1000 if "jax" in row else None, "{:.2f}")
            )
        yield f"| `{program}` | {' | '.join(cells)} |"


def whole_summary(comparison: Comparison, form: str) -> Iterator[str]:
    title = FORM_TITLES[form]
    rows = {name: row for name, row in comparison.rows.items() if form in row}
    ratios = {name: r for name in rows if (r := comparison.ratio(name, form))}
    if set(ratios) - set(WITHOUT_PRODUCTS):
        worst = min(ratios, key=lambda name: ratios[name])
        yield (
            f"{title}, over all {len(ratios)}: {statistics.geometric_mean(ratios.values()):.2f}x; "
            f"the worst is `{worst}`, at {ratios[worst]:.2f}x"
        )
    if waits := [
        max(row[form]["first_call_ms"], 1) / max(row["jax"]["first_call_ms"], 1)
        for row in rows.values()
        if "jax" in row
    ]:
        second = max(row[form]["second_call_ms"] / row[form]["ms"] for row in rows.values())
        yield (
            f"{title}: first calls take {statistics.geometric_mean(waits):.2f} times as long as "
            f"JAX's, and at most {max(waits):.2f}; {sum(wait < 1 for wait in waits)} are quicker. "
            f"Second calls take at most {second:.2f} times as long as the later ones"
        )


def summary(comparison: Comparison) -> Iterator[str]:
    counted = [program for program in comparison.rows if program in WITHOUT_PRODUCTS]
    for form, title in FORM_TITLES.items():
        if ratios := {name: r for name in counted if (r := comparison.ratio(name, form))}:
            worst = min(ratios, key=lambda name: ratios[name])
            first_call = max(comparison.rows[name][form]["first_call_ms"] for name in ratios)
            yield (
                f"{title}, over the {len(ratios)} without a matrix product: a geometric mean of "
                f"{statistics.geometric_mean(ratios.values()):.2f}x the best peer; the worst is "
                f"`{worst}`, at {ratios[worst]:.2f}x; first calls take up to "
                f"{first_call / 1000:.1f} s"
            )
        yield from whole_summary(comparison, form)
    if shares := {
        name: row["python"]["ms"] / row["plain"]["ms"]
        for name, row in comparison.rows.items()
        if {"python", "plain"} <= row.keys()
    }:
        worst = max(shares, key=lambda name: shares[name])
        yield (
            f"From Python: {statistics.geometric_mean(shares.values()):.2f} times as long as plain "
            f"loops in C; the worst is `{worst}`, at {shares[worst]:.2f}"
        )
    yield f"Device: {comparison.device}"
    yield "Versions: " + ", ".join(" ".join(pair) for pair in comparison.versions.items())


def request_parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)

    def add_list(flag: str, choices: list[str], default: list[str] | None, words: str) -> None:
        def names(text: str) -> list[str]:
            chosen = [name for name in text.split(",") if name]
            if unknown := [name for name in chosen if name not in choices]:
                raise argparse.ArgumentTypeError(f"{unknown[0]} is none of {', '.join(choices)}")
            return chosen

        description = f"of {', '.join(choices)}; default: {words}"
        parser.add_argument(flag, type=names, default=default, metavar="A,B", help=description)

    add_list("--only", list(PROGRAMS), list(PROGRAMS), "all")
    add_list("--forms", list(FORM_TITLES), list(FORM_TITLES), "all")
    add_list("--peers", list(PEERS), None, "those that are installed")
    add = parser.add_argument
    add("--device", choices=["gpu", "cpu"], help="default: the one that Lazuli chooses")
    add("--size", choices=["small", "cpu", "gpu"], help="default: the one for the device")
    add("--python", action="store_true", help="also time the installed package, used as NumPy is")
    add("--cold", action="store_true", help="start without even the interpreter in the cache")
    add("--csv", type=Path, metavar="FILE", help="save every figure")
    return parser.parse_args()


def main() -> None:
    request = request_parse()
    if request.device:
        os.environ["LAZULI_DEVICE"] = request.device
    with tempfile.TemporaryDirectory() as installed:
        comparison = measure(request, installed)
    print(*table(comparison), "", *(f"- {line}" for line in summary(comparison)), sep="\n")
    if request.csv:
        try:
            comparison.save(request.csv)
        except OSError as failure:
            comparison.failures.append(f"cannot write {request.csv}: {failure.strerror}")
    if comparison.failures:
        sys.exit("\n".join(comparison.failures))


if __name__ == "__main__":
    main()
