"""Random contractions, with NumPy's values. As a program: FIRST_SEED COUNT KERNEL_FORM.

The elements are small whole numbers, so every sum is exact in any order, and so is the comparison.
"""

import sys

import numpy as np
from harness import Context, assert_same

TYPES = ("f4", "f4", "f4", "f8", "f2", "c8", "i4", "i8", "u1", "?")
THIN = (0, 1, 1, 2, 3, 5)
# Around the edges of vectors and tiles. Any three make a product that is large enough for tiles.
WIDE = (65, 67, 72, 80, 96, 127, 129, 136)
PAIRS = ("({a} - {b}) ** 2", "abs({a} - {b})", "{a} * {b}")
EXTREMES = ("min({a} + {b}", "max({a} + {b}", "max(minimum({a}, {b})", "min(maximum({a}, {b})")
EXTREMES += ("min({a} * {b}", "max({a} * {b}")
EPILOGUES = ("{}", "{}", "({}).T", "ravel({})", "maximum({}, 1)", "argmax({}, axis=-1)")
EPILOGUES += ("min({}, axis=-1)", "({})[..., ::-1]")
# Statements on square matrices, for the planner to fuse or to cut around products.
STEPS = ("{a} @ {b}",) * 7 + (
    *("{a} + {b}", "{a} * 3 - v", "maximum({a}, {b})", "{a} % 7", "{a}.T", "{a}.T", "{a}[::-1]"),
    *("roll({a}, 1, 1)", "{a}[v % N]", "cumsum({a}, axis=1)", "{a} - max({b}, axis=1)[:, None]"),
    *("{a} + sum({b}, axis=0)", "{a} * {b}[:, :1]", "concatenate(({a}[:5], {b}[5:]))"),
    "reshape(swapaxes(reshape({a}, (N, 2, -1)), 0, 1), (N, N))",
)
ENDINGS = ("{a}", "{a}", "ravel({a}) + 1", "{a}[3:]", "sum({a})", "min({a}, axis=0)")
ENDINGS += (
    "max({a})",
    "argmin({a}, axis=1)",
    "max({a}, axis=1) - sum({b}, axis=1)",
    "sum({a}, axis=1) * v",
)
ENDINGS += ("argmax(reshape({a}, (2, -1, N)), axis=2)", "max(reshape({a}, (N, 2, -1)), axis=2)")


class Maker:
    """One program, whose inputs are strided, reversed and transposed views."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.inputs = {}
        self.dtype = np.dtype(self.pick(TYPES))
        self.has_specials = self.dtype.kind == "f" and self.random.random() < 0.4

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def values(self, shape):
        values = self.random.integers(-2, 3, shape)
        if self.dtype.kind == "c":
            values = values + 1j * self.random.integers(-2, 3, shape)
        if self.dtype.kind == "b":
            values = self.random.random(shape) < 0.1
        values = np.array(values).astype(self.dtype)
        for special in (np.nan, np.inf, -np.inf) * (self.has_specials and values.size > 0):
            values.flat[self.random.integers(values.size)] = special
        return values

    def operand(self, shape):
        name, rank = f"x{len(self.inputs)}", len(shape)
        order = self.random.permutation(rank) if self.random.random() < 0.5 else np.arange(rank)
        cuts = [self.pick([(0, 1)] * 5 + [(1, 1), (0, 2), (0, -1)]) for _ in shape]
        whole = [start + n * abs(step) for n, (start, step) in zip(shape, cuts, strict=True)]
        self.inputs[name] = self.values([whole[axis] for axis in np.argsort(order)])
        slices = ", ".join(f"{start or ''}::{step}" for start, step in cuts)
        return f"transpose({name}, {order.tolist()})[{slices}]" if shape else name

    def shuffled(self, letters):
        return "".join(self.random.permutation(list(letters))) if letters else ""

    def einsum(self, terms, result, extents):
        operands = ", ".join(self.operand([extents[letter] for letter in term]) for term in terms)
        return f"einsum('{','.join(terms)}->{result}', {operands})"

    def network(self):
        """Up to four small operands, with diagonals and letters that are summed alone."""
        self.has_specials = False  # their products depend on the order
        extents = {letter: self.pick(THIN[self.random.random() < 0.8 :]) for letter in "abcde"}
        terms = [
            "".join(self.random.choice(list(extents), self.random.integers(5)))
            for _ in range(self.random.integers(1, 5))
        ]
        kept = [letter for letter in sorted(set("".join(terms))) if self.random.random() < 0.5]
        return self.einsum(terms, self.shuffled(kept), extents)

    def product(self):
        """Two operands, usually in tiles, with perhaps one more letter in some role."""
        extents = {letter: self.pick(WIDE) for letter in "ijk"} | {"e": self.pick(THIN[1:-1])}
        if self.random.random() < 0.15:
            extents[self.pick("ijk")] = self.pick(THIN)
        elif self.random.random() < 0.15:
            extents |= {"i": 24, "j": 17, "k": 1100}
        extra = self.pick([(0, 0, 0), (0, 0, 0), (1, 1, 1), (1, 0, 1), (0, 1, 1), (1, 1, 0)])
        *terms, result = (
            self.shuffled(letters + "e" * more)
            for letters, more in zip(("ik", "kj", "ij"), extra, strict=True)
        )
        product = self.einsum(terms, result, extents)
        ordered = self.dtype.kind != "c" and 0 not in extents.values()
        return self.pick(EPILOGUES[: None if ordered else 4]).format(product)

    def broadcast(self):
        """Another pair of operations, written as a reduction over a broadcast."""
        self.dtype = np.dtype(self.pick(("f4", "f8") if self.has_specials else ("f4", "i8")))
        rows, depth, columns = (self.pick(WIDE) + 100 for _ in range(3))
        sides = {"a": self.operand([rows, depth, 1]), "b": self.operand([depth, columns])}
        reduction = self.pick([f"sum({terms}" for terms in PAIRS] + list(EXTREMES))
        return reduction.format(**sides) + ", axis=1)"


def check_random_program(cx, seed):
    """Products among other work, in integers, which wrap alike in any order."""
    maker = Maker(seed)
    side, maker.dtype, maker.has_specials = maker.pick((66, 72, 270)), np.dtype("i8"), False
    inputs = {name: maker.values((side, side)) for name in "pq"} | {"v": maker.values(side)}
    names, lines = ["p", "q"], []

    def filled(forms):
        return maker.pick(forms).format(a=maker.pick(names[-2:]), b=maker.pick(names))

    for step in range(maker.random.integers(2, 7)):
        lines.append(f"t{step} = {filled(STEPS)}")
        if maker.random.random() < 0.1:
            lines[-1] += f" + 0; t{step}[2:] -= {maker.pick(names)}[2:] @ q"
        names.append(f"t{step}")
    if maker.random.random() < 0.2:
        lines = ["for i in range(N // 20):", *(f"    {line}" for line in lines)]
        lines.append(f"    p = {names[-1]} + i")
        names = ["q", "p", "p"]
    lines += [f"y{i} = {filled(ENDINGS)}" for i in range(maker.random.integers(1, 4))]
    cx.check("\n".join([f"N = {side}", *lines]), inputs)


def check_random_contraction(cx, seed, kind=None):
    maker = Maker(seed)
    expression = getattr(
        maker, kind or maker.pick(["network", "product", "product", "broadcast"])
    )()
    names = {**vars(np), "einsum": exact_einsum, **maker.inputs}
    with np.errstate(all="ignore"):
        want = eval(expression, names)
    assert_same(cx.value(expression, **maker.inputs), want, 0, f"seed {seed}: {expression}")


def exact_einsum(subscripts, *operands):
    """NumPy's own rounds float16 at each step."""
    dtype = operands[0].dtype
    widened = [x.astype("f8") if dtype == "f2" else x for x in operands]
    return np.asarray(np.einsum(subscripts, *widened)).astype(dtype)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    with Context(kernel_form=sys.argv[3]) as context:
        for number in range(first, first + count):
            check_random_contraction(context, number)
            check_random_program(context, number)
