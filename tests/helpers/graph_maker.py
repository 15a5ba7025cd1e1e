"""Makes a random Graph from a seed, one move at a time.

A move proposes a step. If NumPy refuses it, or its result is too large or could not be judged
fairly, it is forgotten and another is tried.
"""

import math
import random

import numpy as np
from graph_model import Graph, Rule, Step, UnfitError, Value, evaluate
from harness import DTYPES

MAX_SIZE = 1_300_000
SMALL = (1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9)
MEDIUM = (11, 13, 15, 16, 17, 31, 32, 33, 63, 64, 65, 97, 127, 128, 129)
LARGE = (255, 256, 257, 511, 512, 513, 769, 1023, 1024, 1025, 2048, 4095, 4096, 4099)
HUGE = (8191, 16384, 32771, 65535, 65536, 65537, 100_003, 131_072, 262_147, 300_007)
# Each layout lists the classes of its extents, in any order, and then its weight.
LAYOUTS = (
    ((), 1),
    ((SMALL,), 2),
    ((MEDIUM,), 3),
    ((LARGE,), 4),
    ((HUGE,), 5),
    ((SMALL, SMALL), 3),
    ((SMALL, MEDIUM), 6),
    ((MEDIUM, MEDIUM), 7),
    ((SMALL, LARGE), 5),
    ((MEDIUM, LARGE), 7),
    ((LARGE, LARGE), 2),
    ((SMALL, HUGE), 5),
    ((SMALL, SMALL, MEDIUM), 6),
    ((SMALL, MEDIUM, MEDIUM), 5),
    ((SMALL, SMALL, LARGE), 3),
    ((SMALL, SMALL, SMALL, MEDIUM), 4),
    ((SMALL,) * 5, 1),
    (((1, 2, 3),) * 8, 1),
)
TYPES = DTYPES + ("float32",) * 9 + ("int32",) * 3 + ("float64",) * 2


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.data = np.random.default_rng(seed)
        self.graph = Graph()
        self.values = {}
        self.last_axis = -1

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, low, high):
        return self.random.randint(low, high)

    def array(self, name):
        return self.values[name].array

    def shape(self, name):
        return self.array(name).shape

    def fresh_shape(self):
        layouts, weights = zip(*LAYOUTS, strict=True)
        while True:
            shape = [self.pick(*sizes) for sizes in self.random.choices(layouts, weights)[0]]
            if shape and self.chance(0.03):
                shape[0] = 0
            self.random.shuffle(shape)
            if math.prod(shape) <= MAX_SIZE:
                return tuple(shape)

    def add_input(self, array):
        name = f"x{len(self.values)}"
        self.graph.inputs[name] = np.asarray(array)
        self.values[name] = Value(self.graph.inputs[name])
        return name

    def fresh(self, shape, dtype=None):
        """A new input. A narrow range gives ties, and a wide one extremes that occur once."""
        if math.prod(shape) > MAX_SIZE or len(shape) > 8:
            raise UnfitError("too large")
        dtype = np.dtype(dtype or self.pick(*TYPES))
        reach = self.pick(2, 9, 9, 100) if dtype.itemsize > 2 else self.pick(2, 9)
        data = self.data.integers(0 if dtype.kind == "u" else -reach, reach + 1, shape)
        data = np.array(data, dtype=float)
        for _ in range(self.pick(0, 2) if data.size else 0):
            data.flat[self.between(0, data.size - 1)] = reach + self.between(1, 20)
        if dtype.kind == "b":
            data = self.data.random(shape) < self.pick(0.02, 0.5, 0.5, 0.98)
        elif dtype.kind == "c":
            data = data + 1j * self.data.integers(-reach, reach + 1, shape)
        elif dtype.kind == "f":
            data = data / self.pick(1, 1, 4)
            if self.chance(0.1):
                rate = self.pick(0.2, 2 / max(np.size(data), 4))
                data = np.where(self.data.random(shape) < rate, np.nan, data)
        return self.add_input(np.asarray(data).astype(dtype))

    def operand(self, rank=0, kinds="biufc"):
        """An earlier value with at least that rank, most often the latest."""
        names = [name for name in self.values if name[0] == "v" or name == "x0"]
        names = [n for n in names if self.array(n).ndim >= rank and self.kind(n) in kinds]
        if not names:
            raise UnfitError("no such value")
        return names[-1] if self.chance(0.65) else self.pick(*names)

    def kind(self, name):
        return self.array(name).dtype.kind

    def partner(self, shape, dtype=None, grows=True):
        """A value that broadcasts with the shape, or to it: an earlier one if possible."""

        def fits(array):
            pairs = list(zip(array.shape[::-1], shape[::-1], strict=False))
            if not grows and (array.ndim > len(shape) or any(a not in (1, b) for a, b in pairs)):
                return False
            size = math.prod(map(max, pairs)) * math.prod(shape[: len(shape) - len(pairs)])
            size *= math.prod(array.shape[: array.ndim - len(pairs)])
            matches = all(a == b or 1 in (a, b) for a, b in pairs)
            return matches and size <= MAX_SIZE and array.dtype == (dtype or array.dtype)

        names = [name for name in self.values if fits(self.array(name))]
        if names and self.chance(0.7):
            return self.pick(*names)
        if self.chance(0.5):
            shape = [self.pick(1, n, n) for n in shape[self.between(0, len(shape) // 2) :]]
        return self.fresh(tuple(shape), dtype)

    def mask(self, shape):
        """A bool value of just that shape."""
        names = [n for n, v in self.values.items() if v.array.shape == shape and not v.error]
        if names and self.chance(0.7):
            return self.add(f"{self.pick(*names)} > {self.pick(0, 1)}", Rule.DECIDES)
        return self.fresh(shape, "bool")

    def indices(self, shape, extent):
        """Integers from -extent to extent - 1: data, or computed from data."""
        if extent == 0 or math.prod(shape) > MAX_SIZE:
            raise UnfitError("nothing to index")
        if self.chance(0.3):
            earlier = [n for n in self.values if self.shape(n) == shape and self.kind(n) in "iu"]
            source = self.pick(*earlier) if earlier else self.fresh(shape, "int32")
            return self.add(f"{source} * 37 % {extent}", Rule.DECIDES)
        dtype = np.dtype(self.pick("int32", "int64", "uint32", "int16", "uint8"))
        low, high = max(-extent, np.iinfo(dtype).min), min(extent, np.iinfo(dtype).max)
        return self.add_input(np.asarray(self.data.integers(low, high, shape)).astype(dtype))

    def axis(self, name, extra=0):
        """Often the one last used: steps along one axis share a loop, where they may clash."""
        rank = self.array(name).ndim + extra
        if not -rank <= self.last_axis < rank or self.chance(0.6):
            self.last_axis = self.between(-rank, rank - 1)
        return self.last_axis

    def axes(self, name):
        rank = self.array(name).ndim
        if rank == 0 or self.chance(0.15):
            return None
        if self.chance(0.75):
            return self.axis(name)
        return tuple(self.random.sample(range(rank), self.between(1, rank)))

    def number(self, name):
        return self.pick(1, 2, 3, 0.5, 1.25) if self.kind(name) in "fc" else self.pick(1, 2, 3)

    def add(self, text, rule=Rule.COPIES, magnitude="", chain=1):
        """Appends an expression, or statements in which $ is the result, and returns its name."""
        name = f"v{len(self.values)}"
        text, magnitude = (
            (part if "$" in part or not part else f"$ = {part}").replace("$", name)
            for part in (text, magnitude)
        )
        step = Step(name, text, rule, magnitude, chain)
        value = evaluate(step, self.values)
        if value.array.size > MAX_SIZE or value.array.ndim > 8:
            raise UnfitError("too large")
        if value.array.size == 0 and self.chance(0.6):
            raise UnfitError("emptiness spreads, and tests little")
        self.graph.steps.append(step)
        self.values[name] = value
        return name

    def attempt(self, move):
        saved = dict(self.values), dict(self.graph.inputs), list(self.graph.steps)
        try:
            move(self)
        except UnfitError:
            self.values, self.graph.inputs, self.graph.steps = saved


def make_graph(seed, moves):
    """`moves` maps each function of a Maker to its weight."""
    maker = Maker(seed)
    maker.fresh(maker.fresh_shape())
    length = maker.between(2, 8)
    while len(maker.graph.steps) < length:
        maker.attempt(maker.random.choices(list(moves), list(moves.values()))[0])
    graph = maker.graph
    names = [step.name for step in graph.steps]
    used = {name for step in graph.steps for name in step.operands}
    graph.outputs = [name for name in names if name not in used][-3:]
    if maker.chance(0.25):
        graph.outputs = sorted({*graph.outputs, maker.pick(*names)})
    return graph.pruned()
