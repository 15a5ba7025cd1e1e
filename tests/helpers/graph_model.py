"""A straight-line program, and NumPy's answer to it with a bound on what rounding may change.

Most values are integers, or floats with few enough bits that every order of evaluation gives the
same result: their bound is 0 and they must match exactly. A value that may have been rounded
carries a bound, and never reaches a step, such as a comparison, that could magnify it.
"""

import enum
import math
import re
from dataclasses import dataclass, field

import numpy as np
from harness import EXTRAS

NAME = re.compile(r"\b[xv]\d+\b")
# The error of one step, relative to the size of its terms, by the bytes in a real part. That of
# float64 also covers the reference, which adds some sums in sequence.
ROUNDING = {2: 2e-3, 4: 4e-6, 8: 1e-10}


class RandomNumbers:
    """The language's `random`: Philox4x32-10 of each element's flat position."""

    @staticmethod
    def draw(size, key):
        counter = np.arange(math.prod(size), dtype=np.uint64)
        a, b, c, d = counter, counter * 0, counter * 0, counter * 0
        for index in range(10):
            low_key = (key + index * 0x9E3779B9) % 2**32
            high_key = ((key >> 32) + index * 0xBB67AE85) % 2**32
            p, q = a * 0xD2511F53, c * 0xCD9E8D57
            a, b, c, d = q >> 32 ^ b ^ low_key, q % 2**32, p >> 32 ^ d ^ high_key, p % 2**32
        return b.reshape(size), a.reshape(size)

    def random(self, size, key, dtype):
        return ((self.draw(size, key)[0] >> 8) / 2**24).astype(dtype)

    def integers(self, low, high, size, dtype, key):
        upper, lower = self.draw(size, key)
        span = high - low
        return (upper * span + (lower * span >> 32) >> 32).astype(dtype) + low


NUMPY_NAMES = {
    **vars(np),
    **EXTRAS,
    "random": RandomNumbers(),
    "cummin": np.minimum.accumulate,
    "cummax": np.maximum.accumulate,
    "top_k": lambda x, k, axis: [np.flip(np.sort(x, axis), axis).take(range(k), axis)],
}


class UnfitError(Exception):
    """A step whose result could not be judged fairly, or which NumPy refuses."""


class Rule(enum.Enum):
    """How a step treats rounding."""

    COPIES = "picks among its operands' elements"
    DECIDES = "is exact, but only on exact operands"
    ADDS = "adds; exact while the sum of magnitudes fits"
    MULTIPLIES = "multiplies; exact while the product fits"
    SMOOTH = "rounds, and does not magnify an error"
    ROUNDS = "rounds, and needs exact operands"


@dataclass(frozen=True)
class Value:
    array: np.ndarray
    error: float = 0.0


@dataclass(frozen=True)
class Step:
    name: str
    text: str  # statements that leave the result in `name`
    rule: Rule
    magnitude: str = ""  # what to run on magnitudes, if `text` subtracts
    chain: int = 1  # additions that may be made in sequence

    @property
    def operands(self):
        return sorted(set(NAME.findall(self.text)) - {self.name})


def peak(array):
    magnitudes = np.abs(widened(array, always=True))
    return float(magnitudes[~np.isnan(magnitudes)].max(initial=0))


def widened(array, always=False):
    if array.dtype.kind in "fc" or always:
        return array.astype(np.promote_types(array.dtype, np.float64))
    return array


def grain(array):
    """A power of two, at most 1, that divides every element; 0 if it would be tiny."""
    if array.dtype.kind not in "fc":
        return 1.0
    parts = np.nan_to_num(np.concatenate([array.real.ravel(), array.imag.ravel()]).astype(float))
    for bits in (0, 2, 4, 8, 16):
        scaled = parts * 2**bits
        if (scaled == np.rint(scaled)).all():
            return 2.0**-bits
    return 0.0


def execute(name, text, arrays):
    names = {**NUMPY_NAMES, **arrays}
    try:
        with np.errstate(all="ignore"):
            exec(text, names)
    except (TypeError, ValueError, IndexError, OverflowError) as refusal:
        raise UnfitError(f"{text}: {refusal}") from refusal
    return np.asarray(names[name])


def arithmetic_error(step, operands, dtype):
    def largest(slack):
        sizes = {}
        for name, value in operands.items():
            array = value.array
            if array.dtype.kind in "fc":
                parts = np.nan_to_num(widened(array))
                array = np.abs(parts.real) + np.abs(parts.imag) + slack * value.error
            elif "add.at" not in step.text:  # where integers are indices
                array = np.abs(array.astype(float))
            sizes[name] = array
        return execute(step.name, step.magnitude or step.text, sizes)

    magnitudes = largest(0)
    if peak(magnitudes) > float(np.finfo(dtype).max) / 2:
        raise UnfitError("a partial result may overflow")
    inherited = 0.0
    if any(value.error for value in operands.values()):
        inherited = peak(largest(1) - magnitudes)
    grains = [grain(operands[name].array) for name in NAME.findall(step.text) if name in operands]
    grains.append(0.25 if re.search(r"\d\.\d", step.text) else 1.0)
    unit = math.prod(grains) if step.rule is Rule.MULTIPLIES else min(grains)
    if peak(magnitudes) < unit * 2.0 ** np.finfo(dtype).nmant and not inherited:
        return 0.0
    growth = max(1, step.chain / 64)
    return inherited + ROUNDING[np.finfo(dtype).dtype.itemsize] * growth * peak(magnitudes)


def evaluate(step, values):
    """The step's Value, given those before it."""
    operands = {name: values[name] for name in step.operands}
    inherited = max((value.error for value in operands.values()), default=0.0)
    if inherited and step.rule in (Rule.DECIDES, Rule.ROUNDS):
        raise UnfitError("an operand is not exact")
    array = execute(step.name, step.text, {name: v.array for name, v in operands.items()})
    if array.dtype.kind not in "fc":
        return Value(array)
    error = inherited
    if step.rule not in (Rule.COPIES, Rule.DECIDES):
        wide = {name: widened(value.array) for name, value in operands.items()}
        with np.errstate(all="ignore"):
            array = execute(step.name, step.text, wide).astype(array.dtype)
        if step.rule in (Rule.ADDS, Rule.MULTIPLIES):
            error = arithmetic_error(step, operands, array.dtype)
        else:
            scale = max([peak(array), *(peak(value.array) for value in operands.values())])
            error += ROUNDING[array.real.itemsize] * scale
    if np.isinf(array).any() or (array.dtype.kind == "c" and np.isnan(array).any()):
        raise UnfitError("what follows from an infinity depends on the order of evaluation")
    if error > 0.01 * max(peak(array), 1) or peak(array) > 1e15:
        raise UnfitError("the result would say too little")
    return Value(array, error)


def difference(got, want):
    """What is wrong with an array, given the Value wanted, or None."""
    array = want.array
    if (got.dtype, got.shape) != (array.dtype, array.shape):
        return f"is {got.dtype}{list(got.shape)}, want {array.dtype}{list(array.shape)}"
    same = np.asarray(got == array)
    if array.dtype.kind in "fc":
        with np.errstate(all="ignore"):
            same |= np.abs(widened(got) - widened(array)) <= want.error
        same |= np.isnan(got) & np.isnan(array)
    if same.all():
        return None
    at = tuple(map(int, np.unravel_index(np.argmin(same), same.shape)))
    return (
        f"has {got[at]} at {list(at)}, want {array[at]} within {want.error:.2g}"
        f" ({np.count_nonzero(~same)} of {same.size} differ)"
    )


@dataclass
class Graph:
    inputs: dict = field(default_factory=dict)  # arrays by name
    steps: list = field(default_factory=list)
    outputs: list = field(default_factory=list)

    def values(self):
        values = {name: Value(array) for name, array in self.inputs.items()}
        for step in self.steps:
            values[step.name] = evaluate(step, values)
        return values

    def pruned(self):
        """The graph without what no output needs."""
        needed, steps = set(self.outputs), []
        for step in reversed(self.steps):
            if step.name in needed:
                needed.update(step.operands)
                steps.insert(0, step)
        inputs = {name: array for name, array in self.inputs.items() if name in needed}
        return Graph(inputs, steps, self.outputs)

    def program(self):
        lines = [f"{name}: {a.dtype}{list(a.shape)}" for name, a in self.inputs.items()]
        return "\n".join(lines + [step.text for step in self.steps])
