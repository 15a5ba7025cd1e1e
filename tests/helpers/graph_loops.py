"""Random loops, as one step of a random graph.

A body only uses operations that round the same way everywhere, and under which floats grow slowly,
so the result must be exactly NumPy's after any number of rounds.
"""

import math

from graph_model import Rule, UnfitError

MAX_WORK = 6_000_000  # elements, times rounds
TYPES = ("float32", "float32", "float64", "int32", "uint8", "int64")
ROUNDS = (1, 2, 3, 5, 6, 7, 8, 12, 17, 24, 33, 64, 101)


def indented(lines):
    return [f"    {line}" for line in lines]


class Body:
    """Statements on the arrays $a and $b, which have one type and shape, and the number $t."""

    def __init__(self, m, shape, dtype):
        self.m, self.shape, self.dtype = m, shape, dtype
        self.is_float = dtype.startswith("float")
        self.fixed = [m.fresh(shape, dtype), m.partner(shape, dtype, grows=False)]
        self.counts = m.chance(0.6)  # whether it may use the counter
        self.local = m.chance(0.3)  # whether elements stay apart

    def along(self, axis, subscript):
        if axis == len(self.shape) - 1 and self.m.chance(0.5):
            return f"[..., {subscript}]"
        return f"[{':, ' * axis}{subscript}]"

    def axis(self):
        return self.m.between(0, len(self.shape) - 1)

    def state(self):
        return self.m.pick("$a", "$a", "$b")

    def whole(self):
        return self.m.pick("$a", "$a", "$b", self.fixed[0])

    def mixed(self, *terms):
        first, *rest = terms
        for term in rest:
            sums = ("(({} + {}) * 0.5)", "(({} - {}) * 0.375)")
            forms = sums if self.is_float else ("({} + {})", "({} ^ {})", "({} * 3 - {})")
            first = self.m.pick(*forms, *forms, "maximum({}, {})").format(first, term)
        return first

    def term(self, counter):
        m, axis, x = self.m, self.axis(), self.whole()
        forms = [x, self.fixed[1], f"where({x} > {self.whole()}, {x}, 1)"]
        if self.counts:
            forms += [f"{counter} % 7", "$t" if self.is_float else "$t % 5"]
        if not self.local:
            rolled = f"roll({x}, {m.pick(1, -1, 2)}, {axis})"
            forms += [rolled, rolled, rolled, f"flip({x}, {axis})", f"min({x})"]
            forms += [f"max({x}, axis={axis}, keepdims=True)"]
        return f"({m.pick(*forms)})"

    def elementwise(self, counter):
        terms = [self.term(counter) for _ in range(self.m.between(1, 3))]
        value = self.mixed(self.state(), *terms)
        forms = (f"$a = {value}", f"$b = {value}", f"$a, $b = {value}, $a")
        return [self.m.pick(*forms, f"$u = {value}; $a = {self.mixed('$u', '$b')}")]

    def stencil(self, _):
        m, source = self.m, self.state()
        wide = [axis for axis, extent in enumerate(self.shape) if extent >= 3]
        axes = m.random.sample(wide, min(len(wide), m.pick(1, 2, 2, 3)))

        def box(moved, piece):
            parts = ["1:-1" if axis in axes else ":" for axis in range(len(self.shape))]
            return f"[{', '.join(piece if k == moved else part for k, part in enumerate(parts))}]"

        around = [source + box(axis, piece) for axis in axes for piece in ("2:", ":-2")]
        inner = box(None, "")
        return [f"{self.state()}{inner} = {self.mixed(self.whole() + inner, *around)}"]

    def boundary(self, _):
        m, axis, target = self.m, self.axis(), self.state()
        inward = min(1, self.shape[axis] - 1)
        edge, inside = m.pick((0, inward), (-1, -1 - inward), (0, -1 - inward))
        value = m.pick("3", *[self.state() + self.along(axis, inside)] * 2)
        return [f"{target}{self.along(axis, edge)} = {value}"]

    def moving(self, counter):
        """Reads and writes at places that jump about with the counter."""
        m, axis = self.m, self.axis()
        length = m.between(1, min(self.shape[axis], 3))
        room = self.shape[axis] - length + 1
        lines = [f"$p = {counter} % {room}", f"$q = ({counter} * 3 + 1) % {room}"]
        is_index = length == 1 and len(self.shape) > 1
        here, there = (
            self.along(axis, p if is_index else f"{p}:{p} + {length}") for p in ("$p", "$q")
        )
        return [
            *lines,
            f"{self.state()}{here} = {self.mixed(self.whole() + there, self.whole() + here)}",
        ]

    def statements(self, counter):
        kinds = [self.elementwise] * 3
        if not self.local:
            kinds += [self.stencil, self.stencil, self.boundary, self.boundary]
            kinds += [self.moving] * self.counts
        lines = [line for _ in range(self.m.between(1, 4)) for line in self.m.pick(*kinds)(counter)]
        return lines + [f"$t += {0.25 if self.is_float else 1}"] * self.counts

    def sweep(self):
        """A recurrence along one axis."""
        m, axis = self.m, self.axis()
        extent, reach = self.shape[axis], m.pick(1, 1, 2)
        if not reach < extent <= 300:
            raise UnfitError("no sweep of that length")
        header, place, sign = m.pick(
            (f"range({reach}, {extent})", "$k", "-"),
            (f"range({extent - 1 - reach}, -1, -1)", "$k", "+"),
            (f"range({reach}, {extent})", f"{extent - 1} - $k", "+"),
            (f"range({reach}, {extent}, 2)", "$k", "-"),
        )
        here = self.along(axis, place)
        lines = []
        for _ in range(m.between(1, 2)):
            target, behind = self.state(), self.along(axis, f"{place} {sign} {m.between(1, reach)}")
            terms = [self.whole() + m.pick(here, behind) for _ in range(m.between(1, 2))]
            value = self.mixed(target + behind, *terms)
            lines.append(f"{target}{here} {m.pick('=', '=', '-=')} {value}")
        return [f"for $k in {header}:", *indented(lines)]


def repeated(m, body, rounds, counter, depth):
    """The lines of a loop, in one of the ways to write it."""
    lines = body.statements(counter)
    if depth == 0 and rounds <= 12 and m.chance(0.35):
        if m.chance(0.3):
            inner = [f"for $j in range({counter}):", *indented(body.statements("$j"))]
        else:
            inner = body.sweep() if m.chance(0.4) else repeated(m, body, m.pick(5, 6), "$j", 1)
        lines = m.pick(lines + inner, inner + lines, inner)
    moved = f"max($a) != min({body.fixed[0]}) + {counter} % 5"
    form = m.pick("for", "for", "for", "while", "data", "break", "host", "text", "text")
    if form == "text" and (depth > 0 or len(lines) * rounds > 400):
        form = "for"
    if form == "text":
        return [line for k in range(rounds) for line in (f"{counter} = {k}", *lines)]
    if form in ("while", "data"):
        test = f"{counter} < {rounds}" + (f" and {moved}" if form == "data" else "")
        return [f"{counter} = 0", f"while {test}:", *indented([*lines, f"{counter} += 1"])]
    last = {"for": [], "break": [f"if not {moved}: break"], "host": [f"(0, 1)[{counter} % 2]"]}
    return [f"for {counter} in range({rounds}):", *indented(lines + last[form])]


def loop(m):
    source = m.operand(rank=1, kinds="biuf")
    shape, own = m.shape(source), m.array(source).dtype.name
    size = math.prod(shape)
    if size == 0 or size * 12 > MAX_WORK:
        raise UnfitError("too small or too large")
    dtype = own if own in TYPES else m.pick("float32", "float64")
    body = Body(m, shape, dtype)
    rounds = m.pick(*(count for count in ROUNDS if count * size <= MAX_WORK))
    lines = [f"$a = {source}.astype({dtype}); $b = copy({body.fixed[0]})"]
    lines.append(f"$t = {m.pick(0, 0.0, 0.5) if body.is_float else 0}")
    for _ in range(m.pick(1, 1, 1, 2)):
        lines += body.sweep() if m.chance(0.25) else repeated(m, body, rounds, "$i", 0)
    result = m.pick("$a", "$a", "$b", "stack([$a, $b])", "$a - $b", "$a + $t % 8")
    m.add("\n".join([*lines, f"$ = {result}"]), Rule.DECIDES)
