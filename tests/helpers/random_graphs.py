"""Runs random programs through Lazuli and through NumPy, and shrinks those that disagree.

Each is also run in pieces, on data that rounds, and must give the same elementwise bits.
Every run is repeated on the interpreter, which must give the same bits too.

    python tests/helpers/random_graphs.py --seed 0 --count 2000 --jobs 2

Graph number N is always the same program on the same data, so `--seed N --count 1` repeats it.
"""

import argparse
import itertools
import multiprocessing
import queue
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from graph_cuts import cut_fault
from graph_loops import loop
from graph_maker import make_graph
from graph_model import Graph, UnfitError, difference
from graph_moves import MOVES
from harness import Context, LazuliError, TierError

SECONDS_FOR_ONE_GRAPH = 300


def random_graph(seed):
    return make_graph(seed, MOVES)


def loop_graph(seed):
    """A graph with at least one loop."""
    moves = MOVES | {loop: sum(MOVES.values()) // 2}
    graphs = (make_graph(seed * 1000 + attempt, moves) for attempt in itertools.count())
    return next(graph for graph in graphs if any("\n" in step.text for step in graph.steps))


def judge(context, graph):
    """What is wrong with Lazuli's answer, or None; and the number of launches."""
    wanted = graph.values()
    try:
        result = context.run(graph.program(), graph.inputs, graph.outputs)
        changed = cut_fault(context, graph, len(graph.steps))
    except LazuliError as failure:
        return f"{failure.status}: {failure.message[:2000]}", 0
    except TierError as failure:
        return str(failure), 0
    for name in graph.outputs:
        if fault := difference(result[name], wanted[name]):
            return f"{name} {fault}", result.launches
    return changed, result.launches


def smaller_graphs(graph):
    """The graph with one output, with one less, or with a step's value given as an input."""
    for step in graph.steps:
        yield Graph(graph.inputs, graph.steps, [step.name])
    for name in graph.outputs if len(graph.outputs) > 2 else ():
        yield Graph(graph.inputs, graph.steps, [other for other in graph.outputs if other != name])
    values = graph.values()
    for step in reversed(graph.steps):
        if step.name not in graph.outputs:
            inputs = {**graph.inputs, step.name: np.array(values[step.name].array, order="C")}
            yield Graph(inputs, [other for other in graph.steps if other != step], graph.outputs)


def shrink(graph, fault, fault_of):
    """A graph that still fails and from which nothing more can be taken, and its fault."""
    while True:
        for candidate in map(Graph.pruned, smaller_graphs(graph)):
            if (len(candidate.steps), len(candidate.outputs)) >= (
                len(graph.steps),
                len(graph.outputs),
            ):
                continue
            try:
                candidate.values()
            except UnfitError:
                continue
            if found := fault_of(candidate):
                graph, fault = candidate, found
                break
        else:
            return graph, fault


def describe(seed, graph, fault):
    return f"graph {seed}, outputs {', '.join(graph.outputs)}: {fault}\n{graph.program()}"


def save(folder, graph):
    """Writes the program and its inputs, and returns a command that runs them."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "graph.lz").write_text(graph.program() + "\n")
    for name, array in graph.inputs.items():
        np.save(folder / f"{name}.npy", array)
    words = [f"{name}={name}.npy" for name in graph.inputs]
    words += [f"-o {name}={name}.npy" for name in graph.outputs]
    return f"cd {folder} && lazuli run graph.lz {' '.join(words)}"


def device_named(options):
    try:
        with Context(**options) as context:
            return context.device_name
    except LazuliError as failure:
        raise LookupError(failure.message) from None


def serve(connection, options):
    warnings.simplefilter("ignore", RuntimeWarning)
    with Context(**options) as context:
        while (graph := connection.recv()) is not None:
            connection.send(judge(context, graph))


class Worker:
    """Judges graphs in a process of its own, so that a crash or a hang fails only one of them."""

    def __init__(self, options):
        self.options, self.process, self.connection = options, None, None

    def judge(self, graph):
        if not self.process:
            processes = multiprocessing.get_context("spawn")
            self.connection, theirs = processes.Pipe()
            self.process = processes.Process(target=serve, args=(theirs, self.options), daemon=True)
            self.process.start()
            theirs.close()
        try:
            self.connection.send(graph)
            if self.connection.poll(SECONDS_FOR_ONE_GRAPH):
                return self.connection.recv()
            self.process.kill()
            fault = f"no answer in {SECONDS_FOR_ONE_GRAPH} s"
        except (EOFError, OSError):
            self.process.join()
            fault = f"the process ended with status {self.process.exitcode}"
        self.process = None
        return fault, 0

    def close(self):
        if self.process:
            self.connection.send(None)
            self.process.join()


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0, help="the number of the first graph")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1, help="processes to run graphs in")
    parser.add_argument("--device", help="as for LAZULI_DEVICE")
    parser.add_argument("--kernel-form", choices=("cpu", "gpu"))
    parser.add_argument(
        "--tier", choices=("both", "auto", "interpreted", "compiled"), default="both"
    )
    parser.add_argument("--cache-dir", help="default: no disk cache")
    parser.add_argument("--failures", type=Path, help="a folder to save failing graphs in")
    parser.add_argument("--loops", action="store_true", help="in every graph, not one in four")
    parser.add_argument("--no-shrink", action="store_true")
    return parser.parse_args()


def run_graphs(arguments, options):
    """Prints each failure as it is found. Returns (fault, launches) for every graph."""
    idle = queue.SimpleQueue()
    for _ in range(arguments.jobs):
        idle.put(Worker(options))

    def run_one(seed):
        make = loop_graph if arguments.loops or seed % 4 == 3 else random_graph
        graph, worker = make(seed), idle.get()
        try:
            fault, launches = worker.judge(graph)
            if fault and not arguments.no_shrink:
                graph, fault = shrink(graph, fault, lambda smaller: worker.judge(smaller)[0])
        finally:
            idle.put(worker)
        if fault:
            command = save(arguments.failures / str(seed), graph) if arguments.failures else ""
            print(f"FAIL {describe(seed, graph, fault)}\n{command}\n", flush=True)
        elif (seed - arguments.seed) % 100 == 99:
            print(f"reached graph {seed}", flush=True)
        return fault, launches

    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(run_one, range(arguments.seed, arguments.seed + arguments.count)))
    while not idle.empty():
        idle.get().close()
    return outcomes


def main():
    arguments = parse_arguments()
    warnings.simplefilter("ignore", RuntimeWarning)
    options = {name: getattr(arguments, name) for name in ("device", "kernel_form", "tier")}
    options["cache_dir"] = arguments.cache_dir
    try:
        # Asked of a child, so that this process leaves the drivers to its workers.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            device = pool.apply(device_named, (options,))
    except LookupError as failure:
        return str(failure)
    outcomes = run_graphs(arguments, options)
    failed = sum(fault is not None for fault, _ in outcomes)
    launches = sum(count for _, count in outcomes) / max(len(outcomes), 1)
    print(f"{len(outcomes) - failed} passed, {failed} failed on {device}", end="")
    print(f", with {launches:.1f} launches a graph")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
